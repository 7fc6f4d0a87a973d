"""What a search for walks gives."""

from dataclasses import dataclass

from gaitviewer.silhouette.walk import Walk


@dataclass(frozen=True)
class SearchResult:
    """The walks of a clip, in order of their first frames."""

    walks: tuple[Walk, ...]
    source: str  # what made the masks
    notes: tuple[str, ...] = ()  # sentences for the user; with no walks, the first gives the cause
    network_would_help: bool = False  # and it is not installed
    unmeasurable: tuple[Walk, ...] = ()  # with no walks, the silhouettes that can still be identified
