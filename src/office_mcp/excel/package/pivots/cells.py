"""Writing a pivot table's cells. A cell keeps the look that its item's cell had, wherever that has moved."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from office_mcp.errors import Code, OfficeError
from office_mcp.excel.cells.addresses import Area, Ref
from office_mcp.excel.package.cell_markup import Cell
from office_mcp.excel.package.markup import element
from office_mcp.excel.package.pivots.definition import VALUES, Axis, Definition
from office_mcp.excel.package.pivots.lines import stored_lines
from office_mcp.excel.package.pivots.report import PivotReport, Shown, page_places
from office_mcp.excel.package.workbook import Sheet
from office_mcp.limits import Limit


class _Role(NamedTuple):
    """What a row or a column shows."""

    kind: object
    """The same for all items of a field."""
    items: object = None


def _roles(table: Definition, axis: Axis) -> list[_Role]:
    fields, location = table.axis(axis), table.location
    margin = int(location.get("firstDataRow" if axis == "row" else "firstDataCol", 0))
    roles = [_Role(("margin", margin, at)) for at in range(margin)]
    values = [(value, value.get("numFmtId")) for value in table.values]
    has_values = VALUES in fields or (axis == "col" and len(values) == 1)
    items = {field: table.items(field) for field in fields if field != VALUES}
    for line in stored_lines(table, axis):
        pairs = [(field, at) for field, at in zip(fields, line.path, strict=False) if at < len(items.get(field, ()))]
        kind = line.kind, len(line.path), len(fields), tuple(values[line.value : line.value + 1] if has_values else ())
        roles.append(_Role(kind, tuple(items[field][at] for field, at in pairs)))
    return roles


class Footprint:
    """The cells that a pivot table fills before it is computed again, with their styles."""

    def __init__(self, sheet: Sheet, table: Definition, is_new: bool = False) -> None:
        self.area = table.area
        self._pages = {table.fields[field]: place for field, place in page_places(table, self.area).items()}
        self.areas = [] if is_new else [self.area, *(place for place in self._pages.values() if place.on_sheet)]
        self.cells = {(row, column): cell for area in self.areas for row, column, cell in sheet.cells(area)}
        self._lines = {axis: _places_by_role(_roles(table, axis)) for axis in ("row", "col")}

    def holds(self, area: Area) -> bool:
        return any(own.covers(area) for own in self.areas)

    def styles(self, table: Definition) -> dict[tuple[int, int], int]:
        """For the cells that the table now fills, the style of the earlier cell that is most like each."""
        area, earlier = table.area, dict[tuple[int, int], tuple[int, int]]()
        rows, columns = self._earlier(table, "row"), self._earlier(table, "col")
        for down, top in rows.items():
            for across, left in columns.items():
                earlier[area.top + down, area.left + across] = self.area.top + top, self.area.left + left
        for field, place in page_places(table, area).items():
            if old := self._pages.get(table.fields[field]):
                earlier.update(zip(place.cells(), old.cells(), strict=True))
        return {new: self.cells[old].style for new, old in earlier.items() if old in self.cells}

    def _earlier(self, table: Definition, axis: Axis) -> dict[int, int]:
        known = self._lines[axis]
        found = (known.get(role, known.get(_Role(role.kind))) for role in _roles(table, axis) if self.cells)
        return {new: old for new, old in enumerate(found) if old is not None}


def _places_by_role(roles: Sequence[_Role]) -> dict[_Role, int]:
    """A new item looks like the last of its field."""
    return {_Role(role.kind): at for at, role in enumerate(roles)} | {role: at for at, role in enumerate(roles)}


def area_for(table: Definition, report: PivotReport) -> Area:
    """It stays where it is, unless new filters need room above it."""
    area = table.area.resized(*report.size)
    highest = min((place.top for place in page_places(table, area).values()), default=1)
    area = area.moved(max(0, 1 - highest), 0)
    if not area.on_sheet:
        fix = "Choose fields with fewer different values, or put them in rows."
        raise OfficeError(Code.LIMIT_EXCEEDED, "The pivot table would not fit on the sheet.", fix=fix)
    Limit.CELLS.enforce(area.size)
    return area


def no_room(
    needs: Ref, in_use: object, fix: str = "Move those cells, or put the pivot table elsewhere."
) -> OfficeError:
    quote = {"needs": str(needs), "in_use": str(in_use)}
    return OfficeError(
        Code.INVALID_OPERATION, "The pivot table would cover cells that are in use.", quote=quote, fix=fix
    )


def require_room(sheet: Sheet, wanted: Sequence[Area], before: Footprint, others: Sequence[Area]) -> None:
    """`others` are the sheet's other pivot tables."""
    for area in wanted:
        if before.holds(area):
            continue
        filled = (Area.at(row, at) for row, at, cell in sheet.cells(area) if cell.value is not None or cell.formula)
        tables = [table.ref.area for table in sheet.workbook.tables_on(sheet).values()]
        merges = [merge for merge, _ in sheet.merges_touching(area)]
        for obstacle in (*filled, *merges, *tables, *others):
            if obstacle.overlaps(area) and not before.holds(obstacle):
                raise no_room(Ref(sheet.name, area), obstacle)


def new_cells(
    sheet: Sheet, shown: Mapping[tuple[int, int], Shown], earlier_styles: Mapping[tuple[int, int], int]
) -> Iterator[tuple[tuple[int, int], Cell]]:
    styles = sheet.workbook.styles

    @cache
    def style_for(earlier: int | None, format_id: int, indent: int | None) -> int:
        style = earlier or 0
        if format_id and styles.number_format(style) == "General":
            style = styles.derive(style, styles.format_with_id(format_id))
        if indent is not None and earlier is None:
            style = styles.derive(style, alignment=element("alignment", horizontal="left", indent=str(indent)))
        return style

    for place in shown.keys() | earlier_styles.keys():
        value, format_id, indent = shown.get(place, Shown(None))
        yield place, Cell(value, None, style_for(earlier_styles.get(place), format_id, indent))
