from dataclasses import replace


def with_walk(analysis, **changes):
    """The analysis with other values in its walk, and the same fit."""
    return replace(analysis, tracking=replace(analysis.tracking, walk=replace(analysis.walk, **changes)))
