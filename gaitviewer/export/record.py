"""The JSON of a clip: what was measured, and what it takes to get the same again."""

import json
import math
from dataclasses import asdict
from pathlib import Path
from typing import Any

from gaitviewer import __version__
from gaitviewer.common.progress import Progress
from gaitviewer.corrections.entries import Corrections
from gaitviewer.pipeline.analysis import ClipAnalysis, WalkAnalysis

_HEADLINE = ("cadence_spm", "speed_mps", "stride_length_m", "speed_heights_per_s", "stride_length_heights")
_DECIMALS = 4


def write(analysis: ClipAnalysis, path: Path, progress: Progress, **more: object) -> None:
    path.write_text(json.dumps(build_record(analysis) | more, indent=1, allow_nan=False) + "\n", encoding="utf-8")


def build_record(analysis: ClipAnalysis) -> dict[str, Any]:
    """Return the record in plain values, with None for whatever is unknown."""
    return _to_plain(
        {
            "version": __version__,
            "input": {"path": analysis.path.resolve(), "fingerprint": analysis.fingerprint},
            "settings": collect_settings(analysis),
            "corrections": count_corrections(analysis.corrections),
            "labels": analysis.corrections.labels.model_dump(mode="json"),
            "frames": len(analysis.times_s),
            "size": analysis.size,
            "source": analysis.search.source,
            "notes": analysis.notes,
            "walks": [_describe_walk(walk) for walk in analysis.walks],
        }
    )


def collect_settings(analysis: ClipAnalysis) -> dict[str, Any]:
    """Return the settings that affect results, with the clip's stored values where the caller gave none."""
    given = {name: value for name, value in asdict(analysis.settings).items() if name != "use_cache"}
    return {name: value or getattr(analysis.corrections, name, None) for name, value in given.items()}


def count_corrections(corrections: Corrections) -> int:
    return len(list(corrections.placed()))


def _describe_walk(walk: WalkAnalysis) -> dict[str, Any]:
    measures = walk.measures
    summaries = map(measures.summary, measures.quantities)
    return {
        "first_frame": walk.first_frame,
        "last_frame": walk.last_frame,
        "direction": walk.direction,
        "gait": walk.fit.gait,
        "backwards": measures.backwards,
        **{key: measures.mean(key) for key in _HEADLINE},
        "source": walk.walk.source,
        "view_deg": walk.walk.view_deg,
        "height_m": measures.scale and measures.scale.height_m,
        "scale_from": measures.scale and measures.scale.source,
        "distance_from": measures.travel.source,
        "corrections": count_corrections(walk.corrections),
        "doubtful_frames": int(walk.fit.doubtful.sum()),
        "strides_left_out": len(measures.strides) - len(measures.counted()),
        "doubts": walk.doubts,
        "notes": measures.notes,
        "events": [{"time_s": e.time_s, "side": e.side, "event": e.event} for e in measures.included_events],
        "measures": {
            quantity.key: {
                "left": left._asdict(),
                "right": right._asdict(),
                "both": both._asdict(),
                "asymmetry_pct": gap,
            }
            for quantity, left, right, both, gap in summaries
        },
        "strides": [
            {"side": s.side, "start_s": s.start.time_s, "end_s": s.end.time_s, "left_out": s.left_out, **s.values}
            | {"first_contact": s.first_contact, "near": s.is_near}
            for s in measures.strides
        ],
    }


def _to_plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _to_plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_to_plain(item) for item in value]
    if hasattr(value, "item"):
        value = value.item()
    if isinstance(value, float):
        return round(value, _DECIMALS) if math.isfinite(value) else None
    return str(value) if isinstance(value, Path) else value
