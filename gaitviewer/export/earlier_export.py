"""What an earlier export of a clip left in a folder, so that nothing there contradicts a new one."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from gaitviewer.pipeline.analysis import ClipAnalysis

# A record that lists no formats does not say whether these, which other programs write too, are the app's own.
_ANYONES_FORMATS = ("png", "svg", "pdf", "trc", "mot", "c3d", "report", "silhouettes")


class Export(NamedTuple):
    """What `NAME.json` says of the files beside it."""

    formats: list[str]
    results: str | None  # a hash of all that they were made from


def hash_results(analysis: "ClipAnalysis") -> str:
    from gaitviewer.export.record import build_record

    text = json.dumps([build_record(analysis), analysis.corrections.model_dump(mode="json")])
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def read_export(record: Path, known: Mapping[str, Any]) -> Export | None:
    """Return what a record says of the `known` formats, or None if the file is not a clip's record."""
    try:
        content = json.loads(record.read_bytes())
        if "fingerprint" not in content["input"]:
            return None
        export = Export(**content.get("export", {"formats": known.keys() - _ANYONES_FORMATS, "results": None}))
        return export._replace(formats=[key for key in known if key in export.formats])
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return None
