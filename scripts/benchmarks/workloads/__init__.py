"""For each app, a document of a given size and the arguments with which each operation is repeated on it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Json = dict[str, Any]
PICTURE, WORKBOOK, TEXT_FILE = "picture.png", "source.xlsx", "rows.csv"
PLAN = "plan.xml"
CHART = {"categories": ["a", "b"], "series": [{"name": "n", "values": [1, 2]}]}
GRID = [["k", "n"], ["a", "1"], ["b", "2"]]


@dataclass(frozen=True)
class Each:
    """As many operations as the document has items. `arguments` gets the item's number, from 0."""

    arguments: Callable[[int], Json]
    after: str | None = None
    """The operation whose resulting document this one starts from."""
    preparation: Callable[[int], Json] | None = None
    """An operation that runs first and is not timed. It gets the number of items."""

    def transaction(self, items: int) -> list[Json]:
        return [self.arguments(item) for item in range(items)]


@dataclass(frozen=True)
class Once(Each):
    """One operation that works on the whole document. `arguments` gets the number of items."""

    def transaction(self, items: int) -> list[Json]:
        return [self.arguments(items)]


@dataclass(frozen=True)
class Workloads:
    extension: str
    build: Callable[[Path, int], list[Json]]
    """Writes a document with that many items, or returns the operations that fill a blank one."""
    operations: Mapping[str, Each]
    needing_office: frozenset[str] = field(default_factory=frozenset)
    """The operations that a closed file refuses."""
