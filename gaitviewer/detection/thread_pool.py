"""Threads for work on single frames. OpenCV, the kernels and the network all let go of the GIL."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import islice
from typing import TypeVar

import cv2
import numpy as np

_MOST_WORKERS = 4  # more would only wait for the GIL
_TASK_SIZE = 8  # items that a thread takes at a time

Item = TypeVar("Item")
Result = TypeVar("Result")


_most_threads = _MOST_WORKERS


def limit_threads(cores: int) -> None:
    """Keep this process to its share of a batch's cores."""
    global _most_threads
    _most_threads = min(cores, _MOST_WORKERS)
    cv2.setNumThreads(cores if cores > 1 else 0)  # on macOS, OpenCV heeds only 0, which turns its threads off


def count_workers() -> int:
    """Return as many as OpenCV may use, which heeds containers, and no more than `limit_threads` allows."""
    return int(np.clip(cv2.getNumThreads(), 1, _most_threads))


@cache
def _get_pool(threads: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(threads, "silhouette")


def map_in_threads(
    work: Callable[[Item], Result], items: Iterable[Item], task_size: int = _TASK_SIZE
) -> Iterator[Result]:
    """Yield what `map` would. The items are drawn in the caller's thread, which may therefore decode or cancel."""
    remaining = iter(items)
    while (threads := count_workers()) and (batch := list(islice(remaining, 2 * threads * _TASK_SIZE))):
        if threads == 1:
            yield from map(work, batch)
            continue
        tasks = (batch[start : start + task_size] for start in range(0, len(batch), task_size))
        for results in _get_pool(threads).map(lambda task: list(map(work, task)), tasks):
            yield from results
