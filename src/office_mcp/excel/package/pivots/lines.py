"""The rows and columns of a pivot table's body: which there are, in what order, and how a file lists them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from office_mcp.excel.package.markup import X, element
from office_mcp.excel.package.pivots.definition import VALUES, VALUES_REFERENCE, Axis, Definition, flag, index_of
from office_mcp.excel.package.pivots.figures import Figures
from office_mcp.excel.package.pivots.filters import excluded_items
from office_mcp.limits import Limit
from office_mcp.ooxml.xml import Element

Path = tuple[int, ...]
"""For the outer fields of an axis, each item's place in the cache, or a value's among the values."""
# Stands in a path for the fields within a collapsed item.
SKIPPED = -1
_SKIPPED_IN_FILE = 1048832


class Line(NamedTuple):
    """A row or a column."""

    path: Path
    kind: str = "data"
    """As in a file: `data`, `grand`, `blank`, `default` for a subtotal, or a subtotal's own function."""
    value: int = 0
    """Which of the table's values it shows, if those lie along this axis."""
    has_figures: bool = True


def is_outlined(table: Definition, field: int) -> bool:
    """Whether each item of a row field has a row of its own, above those within it."""
    return flag(table.root, "outlineData") if field == VALUES else flag(table.fields[field], "outline", True)


def shared_length(line: Line, before: Line | None) -> int:
    """How many of a line's outer items it does not repeat."""
    if line.kind != "data":
        return max(len(line.path) - 1, 0)
    earlier = before.path if before else ()
    differing = (at for at, item in enumerate(line.path) if (item,) != earlier[at : at + 1])
    return next(differing, max(len(line.path) - 1, 0))


class AxisLines:
    """Works out the lines of one axis."""

    def __init__(self, table: Definition, axis: Axis, figures: Figures) -> None:
        self._table, self._axis, self._figures = table, axis, figures
        self.fields = table.axis(axis)
        self._value_count = len(table.values)
        real = [field for field in self.fields if field != VALUES]
        self.items = {field: {index_of(item): item for item in table.items(field)} for field in real}
        self.positions = {field: {index: at for at, index in enumerate(self.items[field])} for field in real}
        self._subtotals = {field: table.subtotals(field) for field in real}
        self._excluded = {field: excluded_items(table, field) for field in real}
        self._with_data: dict[Path, list[int]] = defaultdict(list)
        for depth in range(len(real)):
            for key in figures.groups(tuple(real[: depth + 1])):
                self._with_data[key[:-1]].append(key[-1])
        self.lines: list[Line] = []
        for line in self._under((), 0) if self.fields else [Line(())]:
            self.lines.append(line)
            Limit.CELLS.enforce(len(self.lines))
        if real and flag(table.root, f"{axis}GrandTotals", True):
            self.lines += [Line((), "grand", value) for value in self._values_within(-1, 0)]

    def selection(self, path: Path) -> dict[int, int]:
        pairs = zip(self.fields, path, strict=False)
        return {field: item for field, item in pairs if field != VALUES and item != SKIPPED}

    def _values_within(self, depth: int, value: int) -> Sequence[int]:
        return range(self._value_count) if VALUES in self.fields[depth + 1 :] else [value]

    def items_within(self, path: Path) -> list[int]:
        """The items of the next field that are shown, in order."""
        field, outer = self.fields[len(path)], self.selection(path)
        if field == VALUES:
            return list(range(self._value_count))
        owner = self._table.fields[field]
        if flag(owner, "showAll", True):
            items = [index for index in self.items[field] if index not in self._excluded[field]]
        else:
            items = sorted(self._with_data[tuple(outer.values())], key=self.positions[field].__getitem__)
        if (scope := owner.find(f"{X}autoSortScope")) is None or not self._value_count or not owner.get("sortType"):
            return items
        value, across = self._sort_scope(scope)

        def size(item: int) -> float:
            figure = self._figures.figure(value, across | outer | {field: item})
            return figure if isinstance(figure, int | float) else 0

        return sorted(items, key=size, reverse=owner.get("sortType") == "descending")

    def _sort_scope(self, scope: Element) -> tuple[int, dict[int, int]]:
        """The value to sort by, and the items of the other axis at which it is taken."""
        chosen = {
            reference.get("field", ""): int(each.get("v", 0))
            for reference in scope.iter(f"{X}reference")
            for each in reference.iter(f"{X}x")
        }
        value, other = chosen.pop(VALUES_REFERENCE, 0), self._table.axis("col" if self._axis == "row" else "row")
        return value, {
            int(field): index_of(self._table.items(int(field))[at])
            for field, at in chosen.items()
            if int(field) in other
        }

    def _under(self, outer: Path, value: int) -> Iterator[Line]:
        depth = len(outer)
        field, inner = self.fields[depth], self.fields[depth + 1 :]
        for item in self.items_within(outer):
            path, shown = (*outer, item), item if field == VALUES else value
            if not inner:
                yield Line(path, value=shown)
            elif field == VALUES or inner == [VALUES]:
                yield from self._heading(path, shown, False)
                yield from self._under(path, shown)
            elif flag(self.items[field][item], "sd", True):
                yield from self._expanded(path, shown)
            else:
                yield from self._collapsed(path, shown)
            if self._axis == "row" and inner and field != VALUES and flag(self._table.fields[field], "insertBlankRow"):
                yield Line(path, "blank", has_figures=False)

    def _heading(self, path: Path, value: int, has_figures: bool) -> list[Line]:
        is_shown = self._axis == "row" and is_outlined(self._table, self.fields[len(path) - 1])
        return [Line(path, value=value, has_figures=has_figures)] if is_shown else []

    def _expanded(self, path: Path, value: int) -> Iterator[Line]:
        depth = len(path) - 1
        subtotals, values = self._subtotals[self.fields[depth]], self._values_within(depth, value)
        on_top = len(subtotals) == len(values) == 1 and flag(
            self._table.fields[self.fields[depth]], "subtotalTop", True
        )
        yield from (heading := self._heading(path, value, on_top))
        yield from self._under(path, value)
        if not (heading and on_top):
            yield from (Line(path, kind, each) for kind in subtotals for each in values)

    def _collapsed(self, path: Path, value: int) -> Iterator[Line]:
        if VALUES not in self.fields[len(path) :]:
            yield Line(path, value=value)
            return
        yield from self._heading(path, value, False)
        skipped = [SKIPPED] * (self.fields.index(VALUES) - len(path))
        yield from (Line((*path, *skipped, each), value=each) for each in range(self._value_count))

    def elements(self) -> list[Element]:
        """A line names only the items that differ from the line before; `r` counts the others."""
        entries = []
        for line, before in zip(self.lines, [None, *self.lines], strict=False):
            entry, same = element("i"), shared_length(line, before)
            if line.kind != "data":
                entry.set("t", line.kind)
            entry.attrib.update({name: str(number) for name, number in (("r", same), ("i", line.value)) if number})
            positions = [
                item if field == VALUES else self.positions[field].get(item, _SKIPPED_IN_FILE)
                for field, item in zip(self.fields, line.path, strict=False)
            ]
            for position in [0] if line.kind == "grand" else positions[same:]:
                entry.append(element("x", v=str(position)) if position else element("x"))
            entries.append(entry)
        return entries


def stored_lines(table: Definition, axis: Axis) -> Iterator[Line]:
    """The lines that the XML lists. Their paths hold positions among the table's items, not the cache's."""
    path: Path = ()
    for entry in table.children(f"{axis}Items"):
        kind = entry.get("t", "data")
        path = path[: int(entry.get("r", 0))] + tuple(int(each.get("v", 0)) for each in entry.iterfind(f"{X}x"))
        yield Line(() if kind == "grand" else path, kind, int(entry.get("i", 0)))
