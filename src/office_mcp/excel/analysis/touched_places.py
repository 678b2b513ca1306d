"""The parts of a workbook that can be locked or leased, and which of them each primitive touches."""

from collections.abc import Iterator

from office_mcp.excel.analysis.differences import changed_cells, changed_formats
from office_mcp.excel.cells.addresses import MAX_COLUMNS, MAX_ROWS, WHOLE_SHEET, Area, Ref, parse_area, split_sheet
from office_mcp.excel.cells.axes import limit_of, with_span
from office_mcp.excel.cells.blocks import join_areas
from office_mcp.excel.cells.format_properties import SIDES
from office_mcp.excel.cells.values import KEEP
from office_mcp.excel.package.workbook import Workbook
from office_mcp.excel.primitives.cell_writes import WriteCells
from office_mcp.excel.primitives.conditional_formats import PutConditionalFormat
from office_mcp.excel.primitives.filters import PutFilter
from office_mcp.excel.primitives.formats import SetFormats
from office_mcp.excel.primitives.merges import SetMerges
from office_mcp.excel.primitives.moves import MoveCells
from office_mcp.excel.primitives.names import SetName
from office_mcp.excel.primitives.pivots import ChangePivot, PutPivotTable, RefreshPivot, pivot_places
from office_mcp.excel.primitives.protection import SetProtection
from office_mcp.excel.primitives.row_compaction import CloseUpRows
from office_mcp.excel.primitives.shared.resolving import resolve
from office_mcp.excel.primitives.shared.scope import ANYTHING, RESULTS, Scope, ScopedPrimitive
from office_mcp.excel.primitives.sheet_copies import CopySheet
from office_mcp.excel.primitives.sheets import AddSheet, DeleteSheet, RemoveEmptySheet, SetTab
from office_mcp.excel.primitives.shifts import ShiftLines
from office_mcp.excel.primitives.sizes import SetSizes
from office_mcp.excel.primitives.tables import PutTable, TableNamed
from office_mcp.excel.primitives.workbook import Book
from office_mcp.model.document import Document
from office_mcp.model.operation import Primitive
from office_mcp.model.places import EVERYTHING, Place, Places, Touch


def _place(sheet: str, area: Area = WHOLE_SHEET, name: str | None = None) -> Place:
    folded = name and name.casefold()
    if area == WHOLE_SHEET:
        return Place(sheet, sheet.casefold(), None, folded)
    return Place(str(Ref(sheet, area)), sheet.casefold(), (area.top, area.left, area.bottom, area.right), folded)


def _changes(sheet: str, area: Area = WHOLE_SHEET) -> Touch:
    return Touch("changes", _place(sheet, area))


def _arranges(sheet: str, area: Area = WHOLE_SHEET, name: str | None = None) -> Touch:
    return Touch("arranges", _place(sheet, area, name))


def _redefines(name: str) -> Touch:
    return Touch("arranges", Place(name, name=name.casefold()))


def _shift_touches(lines: ShiftLines) -> Iterator[Touch]:
    band = _place(lines.sheet, lines.shift.band)
    if lines.count > 0:
        # An insertion changes only what it cuts through, which is what overlaps this box of no extent.
        top, left, bottom, right = with_span(WHOLE_SHEET, lines.axis, (lines.at, lines.at - 1))
        band = Place(band.label, band.part, (top, left, bottom, right))
    yield Touch("changes", band)
    yield Touch("moves", _place(lines.sheet, with_span(WHOLE_SHEET, lines.axis, (lines.at, limit_of(lines.axis)))))


def _table(document: Document, put: PutTable) -> Iterator[Touch]:
    before = document.read(TableNamed(name=put.was)).table if put.was else None
    for name, shape in ((put.was, before), (put.name, put.table)):
        if shape:
            yield _arranges(*shape.ref, name)


def _pivot(document: Document, pivot: PutPivotTable | ChangePivot | RefreshPivot) -> Iterator[Touch]:
    """How far it will reach is not known beforehand."""
    plan = pivot.plan if isinstance(pivot, PutPivotTable) else None
    present = pivot_places(document, pivot.sheet, pivot.name).get(pivot.name)
    planned = Area.of(split_sheet(plan.at)[1]) if plan else WHOLE_SHEET
    area = present.area if present else planned
    if plan:
        area = area._replace(top=max(1, area.top - len(plan.fields.filters) - bool(plan.fields.filters)))
    grows = plan or not isinstance(pivot, PutPivotTable)
    yield _changes(pivot.sheet, area._replace(bottom=MAX_ROWS, right=MAX_COLUMNS) if grows else area)


def _of_scope(scope: Scope) -> Touch:
    if scope.sheet is None:
        return Touch("changes" if scope.aspect in (ANYTHING, "contents") else "arranges", EVERYTHING)
    if scope.area or scope.aspect in (ANYTHING, "contents", "formats"):
        return _changes(scope.sheet, scope.area or WHOLE_SHEET)
    return _arranges(scope.sheet)


class WorkbookPlaces(Places):
    """Tells locks and leases which cells a primitive touches. Formulas that only follow a change, or get new results
    from it, do not count.
    """

    has_ranges = True

    def address_of_part(self, name: str) -> str:
        return "'{}'!A:XFD".format(name.replace("'", "''"))

    def locate(self, document: Document, text: str) -> Place:
        if whole := document.read(Book()).sheet_for_text(text):
            return _place(whole.name)
        place, rest = _place(*resolve(document, text)), split_sheet(text.strip().removeprefix("="))[1]
        return place if parse_area(rest) else Place(text, place.part, place.box, rest.partition("[")[0].casefold())

    def touches(self, document: Document, primitive: Primitive) -> Iterator[Touch]:
        match primitive:
            case WriteCells() if any(KEEP in row for row in primitive.cells):
                written = join_areas(Area.at(row, column) for row, column, _ in primitive.entries())
                yield from (_changes(primitive.ref.sheet, area) for area in written)
            case SetFormats():
                yield from (_changes(primitive.sheet, Area.of(paint.area)) for paint in primitive.paints)
            case SetMerges() | PutConditionalFormat() | CloseUpRows():
                yield _changes(*Ref.of(primitive.range))
            case MoveCells():
                yield from (_changes(*end) for end in primitive.move.ends)
            case ShiftLines():
                yield from _shift_touches(primitive)
            case SetSizes():
                for sizing in primitive.sizings:
                    area = with_span(WHOLE_SHEET, primitive.axis, (sizing.first, sizing.last))
                    yield (_changes if sizing.to == "hidden" else _arranges)(primitive.sheet, area)
            case SetTab(name=str(name)):
                yield Touch("renames", _place(primitive.sheet))
                yield _arranges(name)
            case SetTab() | SetProtection() | PutFilter():
                yield _arranges(primitive.sheet)
            case AddSheet() | CopySheet() | RemoveEmptySheet():
                yield _changes(primitive.name or "")
            case DeleteSheet():
                yield _changes(primitive.sheet)
            case SetName():
                yield _redefines(primitive.name)
            case PutTable():
                yield from _table(document, primitive)
            case PutPivotTable() | ChangePivot() | RefreshPivot():
                yield from _pivot(document, primitive)
            case ScopedPrimitive():
                yield from (_of_scope(scope) for scope in primitive.changes() if scope != RESULTS)
            case _:
                yield from super().touches(document, primitive)

    def differences(self, before: Document, after: Document) -> Iterator[Touch]:
        old, new = before.file(Workbook), after.file(Workbook)
        yield from (_changes(sheet.name) for sheet in new.sheets if not old.find(sheet.name))
        for sheet in old.sheets:
            if (other := new.find(sheet.name)) is None:
                yield _changes(sheet.name)
                continue
            areas = [area for area, _, _ in changed_cells(sheet, other)]
            # A line between two cells shows in both, but only one of them was edited.
            areas += [area for area, found in changed_formats(sheet, other).items() if set(found) - set(SIDES)]
            yield from (_changes(sheet.name, area) for area in join_areas(areas))
        yield from (_redefines(name.name) for name in {*old.names()} ^ {*new.names()})
        tables = [{table.name: table.ref for table in book.tables().values()} for book in (old, new)]
        yield from (_arranges(*ref, name) for name, ref in tables[0].items() ^ tables[1].items())
