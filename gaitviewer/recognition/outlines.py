"""Keeping a gallery and its probes comparable when their masks come from different sources.

The network draws a rounder, fuller outline than background subtraction does, and a matcher would take that for build.
"""

from collections.abc import Set

from gaitviewer.pipeline.analysis import WalkAnalysis
from gaitviewer.pipeline.stages import analyze_walk
from gaitviewer.settings import label_source
from gaitviewer.silhouette.model_file import network_installed
from gaitviewer.silhouette.network import segment_with_network

REDRAWN_SOURCE = "background"  # such a walk has pictures, from which the network can outline it again


def needs_resegmenting(sources: Set[str]) -> bool:
    """Whether walks with masks from these sources are better compared after `resegment`."""
    return {REDRAWN_SOURCE, "network"} <= sources and network_installed()


def resegment(analysis: WalkAnalysis) -> WalkAnalysis:
    """The walk as the network outlines it, fitted again with the same corrections."""
    if analysis.walk.source != REDRAWN_SOURCE:
        return analysis
    return analyze_walk(segment_with_network(analysis.walk), analysis.corrections, analysis.settings)


def explain_mismatch(sources: Set[str]) -> tuple[str, ...]:
    """What the user should know if the sources still differ."""
    left = sources - {REDRAWN_SOURCE} if needs_resegmenting(sources) else sources
    if len(left) < 2:
        return ()
    names = " and ".join(f"the {label_source(source)}" for source in sorted(left))
    advice = " Install the person network to outline them all alike." if {REDRAWN_SOURCE, "network"} <= left else ""
    return (f"The silhouettes compared come from {names}, which makes a true match easier to miss.{advice}",)
