"""A small bounded cache, so that a change redoes only the work that depends on it."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

T = TypeVar("T")


class Memo:
    """The latest results of each stage of the work. Older ones go, so memory stays level."""

    def __init__(self, kept: int = 2) -> None:
        self._kept = kept
        self._stages: dict[str, list[tuple[Hashable, Any]]] = {}

    def recall(self, stage: str, key: Hashable, build: Callable[[], T]) -> T:
        entries = self._stages.get(stage, [])
        found = [entry for entry in entries if entry[0] == key]
        # The oldest entry goes before its successor is built.
        others = [entry for entry in entries if entry[0] != key][: self._kept - 1]
        del entries
        if not found:
            self._stages[stage] = others
            found = [(key, build())]
        self._stages[stage] = found + others
        return cast(T, found[0][1])
