"""How long work reports where it is, and how it is stopped."""

from collections.abc import Callable

# Called often with the fraction done and a few words for the user. It cancels by raising CancelledError.
Progress = Callable[[float, str], None]


def silent(fraction: float, doing: str) -> None:
    """The progress callback of a caller who is not watching."""


def scale_progress(progress: Progress, start: float, end: float) -> Progress:
    """A callback whose 0 to 1 covers `start` to `end` of the whole."""
    return lambda fraction, doing: progress(start + fraction * (end - start), doing)
