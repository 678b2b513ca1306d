"""Showing a value as a share, a difference, a running total or a rank."""

from collections.abc import Mapping

from office_mcp.excel.cells.values import Error, Stored, error_value, tidy
from office_mcp.excel.package.pivots.definition import Definition, index_of
from office_mcp.excel.package.pivots.figures import Figures, Selection
from office_mcp.excel.package.pivots.lines import AxisLines
from office_mcp.ooxml.xml import Element

_PREVIOUS, _NEXT = 1048828, 1048829
_AGAINST_AN_ITEM = ("percent", "difference", "percentDiff")


def calculation_of(value: Element) -> str:
    """As a file spells it. The newer ones are in an extension."""
    newer = (name for each in value.iter("{*}dataField") if (name := each.get("pivotShowAs")))
    return next(newer, value.get("showDataAs", "normal"))


def _ratio(part: Stored, whole: Stored) -> Stored:
    if error := next((each for each in (part, whole) if isinstance(each, Error)), None):
        return error
    return tidy(_number(part) / _number(whole)) if whole else error_value("#DIV/0!")


def _number(figure: Stored) -> float:
    return figure if isinstance(figure, int | float) else 0


def _parent(selection: Selection) -> Selection:
    return dict(list(selection.items())[:-1])


class ShownValue:
    """One of a table's values, as its cells show it."""

    def __init__(self, table: Definition, value: int, figures: Figures, axes: tuple[AxisLines, AxisLines]) -> None:
        self._table, self._value, self._figures = table, value, figures
        self._calculation = calculation_of(entry := table.values[value])
        self._base, self._base_item = int(entry.get("baseField", -1)), int(entry.get("baseItem", 0))
        self._order: list[int] = []
        for axis in (axis for axis in axes if self._base in axis.fields):
            items = dict.fromkeys(axis.selection(line.path).get(self._base) for line in axis.lines)
            self._order = [item for item in items if item is not None]
            if axis.fields[0] != self._base:
                self._order.sort(key=axis.positions[self._base].__getitem__)
        self._known: dict[frozenset[tuple[int, int]], Stored] = {}

    def _plain(self, selection: Selection) -> Stored:
        if (key := frozenset(selection.items())) not in self._known:
            self._known[key] = self._figures.figure(self._value, selection)
        return self._known[key]

    def at(self, row: Selection, column: Selection, function: str | None) -> Stored:
        cell, calculation = {**row, **column}, self._calculation
        figure = self._figures.figure(self._value, cell, function)
        if calculation == "normal":
            return figure
        wholes: Mapping[str, Selection] = {
            "percentOfTotal": {},
            "percentOfRow": row,
            "percentOfCol": column,
            "percentOfParentRow": {**_parent(row), **column},
            "percentOfParentCol": {**row, **_parent(column)},
        }
        if calculation in wholes:
            return _ratio(figure, self._plain(wholes[calculation]))
        if calculation == "index":
            margins = _number(self._plain(row)) * _number(self._plain(column))
            return _ratio(_number(figure) * _number(self._plain({})), margins)
        if not self._order:
            return error_value("#N/A")
        if self._base not in cell:
            return None
        if calculation == "percentOfParent":
            own, other = (row, column) if self._base in row else (column, row)
            outer = dict(list(own.items())[: list(own).index(self._base) + 1])
            return _ratio(figure, self._plain({**outer, **other}))
        return self._against_item(figure, cell) if calculation in _AGAINST_AN_ITEM else self._along_field(figure, cell)

    def _along_field(self, figure: Stored, cell: dict[int, int]) -> Stored:
        figures = [self._plain(cell | {self._base: item}) for item in self._order]
        if self._calculation.startswith("rank"):
            ranked = sorted({_number(each) for each in figures if each is not None})
            ranked = ranked[::-1] if self._calculation == "rankDescending" else ranked
            return None if figure is None else ranked.index(_number(figure)) + 1
        running = tidy(sum(map(_number, figures[: self._order.index(cell[self._base]) + 1])))
        return running if self._calculation == "runTotal" else _ratio(running, sum(map(_number, figures)))

    def _against_item(self, figure: Stored, cell: dict[int, int]) -> Stored:
        own = cell[self._base]
        if self._base_item in (_PREVIOUS, _NEXT):
            place = self._order.index(own) + (1 if self._base_item == _NEXT else -1)
            item = self._order[place] if 0 <= place < len(self._order) else own
        elif self._base_item < len(items := self._table.items(self._base)):
            item = index_of(items[self._base_item])
        else:
            return error_value("#N/A")
        if item == own and (self._calculation != "percent" or figure is None):
            return None
        other = self._plain(cell | {self._base: item})
        if self._calculation == "difference":
            return tidy(_number(figure) - _number(other))
        if figure is None:
            return error_value("#NULL!")
        if other is None:
            return None
        return _ratio(figure if self._calculation == "percent" else _number(figure) - _number(other), other)
