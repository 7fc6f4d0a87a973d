"""Keeping a gallery and its probes comparable when their masks come from different sources or versions.

A matcher would take any difference of outline for build: the network, for one, draws a fuller outline than background
subtraction does. Only the network can segment a stored crop, so it gives the common outline.
"""

from collections.abc import Set
from dataclasses import replace

from gaitviewer.pipeline.stages import analyze_walk
from gaitviewer.pipeline.versions import get_mask_version
from gaitviewer.recognition.matchers.frames import AnyWalk
from gaitviewer.silhouette.model_file import network_installed
from gaitviewer.silhouette.network_crops import segment_with_network
from gaitviewer.silhouette.walk import Walk
from gaitviewer.storage.gallery_records import MaskVersion

OUTDATED = "outdated"  # in place of a source that now draws other masks

_NAMES = {
    "background": "the background model",
    "network": "the person network",
    "given": "ready-made files",
    OUTDATED: "another version of the app or its network",
}


def classify_masks(source: str, version: MaskVersion) -> str:
    """Return the source of stored masks, or OUTDATED if it would now draw them differently."""
    return source if version.matches(get_mask_version(source)) else OUTDATED


def choose_resegmented(sources: Set[str]) -> frozenset[str]:
    """Return the sources whose walks should be outlined again, when walks from all of these are compared.

    The network draws a stored crop a little unlike the video, so beside outdated walks even its own are done again.
    """
    if not (_network_would_help(sources) and network_installed()):
        return frozenset()
    return frozenset({"background", "network", OUTDATED} if OUTDATED in sources else {"background"})


def resegment(walk: AnyWalk, refit: bool) -> AnyWalk:
    """Return the walk as the network outlines its crops. With `refit`, one that had a body gets it again."""
    if isinstance(walk, Walk):
        return segment_with_network(walk)
    if not refit:
        return segment_with_network(replace(walk.walk, seen=walk.walk.seen & ~walk.fit.excluded))
    return analyze_walk(segment_with_network(walk.walk), walk.corrections, walk.settings)


def explain_mismatch(sources: Set[str]) -> tuple[str, ...]:
    """Return a note for the user if the masks still differ after any resegmenting."""
    resegmented = choose_resegmented(sources)
    left = {"network" if source in resegmented else source for source in sources}
    if len(left) < 2:
        return ()
    names = " and ".join(_NAMES.get(source, source) for source in sorted(left))
    advice = " Install the person network to outline them all alike." if _network_would_help(left) else ""
    return (f"The silhouettes compared come from {names}, which makes a true match easier to miss.{advice}",)


def _network_would_help(sources: Set[str]) -> bool:
    return OUTDATED in sources or {"background", "network"} <= sources
