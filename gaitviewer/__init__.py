"""See, correct and recognise how people walk.

Each name is imported on first use, so that the commands and the window start without loading the whole pipeline.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_HOMES = {
    "analyze": "pipeline.stages",
    "revise": "pipeline.stages",
    "analyze_many": "pipeline.batch",
    "Settings": "settings",
    "Corrections": "corrections.entries",
    "GaitviewerError": "errors",
    "export_results": "export.formats",
    "write_summary": "export.summary",
    "Gallery": "recognition.gallery",
    "evaluate": "recognition.evaluation.experiment",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
