"""A list of known length whose items are fetched when one is first wanted."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeVar

Item = TypeVar("Item")


class LazyList(Sequence[Item]):
    def __init__(self, length: int, fetch: Callable[[], Sequence[Item]]) -> None:
        self._length, self._fetch = length, cache(fetch)

    @classmethod
    def select(cls, items: Sequence[Item], indices: Any) -> "LazyList[Item]":
        return cls(len(indices), lambda: [items[index] for index in indices])

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: Any) -> Any:
        return self._fetch()[index]
