"""Refusing the insertions, deletions and moves that Excel refuses."""

from collections.abc import Iterator

from office_mcp.errors import Code, OfficeError
from office_mcp.excel.cells.addresses import Area, Ref, parse_area
from office_mcp.excel.formulas.relocation import Move, Shift
from office_mcp.excel.package.markup import attributes_of
from office_mcp.excel.package.reference_updates import tables
from office_mcp.excel.package.reference_updates.drawings import pivot_areas
from office_mcp.excel.package.workbook import Sheet, Workbook


def _refusal(what: str, sheet: Sheet, area: Area, fix: str) -> OfficeError:
    return OfficeError(Code.INVALID_OPERATION, f"That would {what}.", quote=str(Ref(sheet.name, area)), fix=fix)


def is_cut(area: Area, shift: Shift) -> bool:
    now = shift.area(area)
    return now is not None and now.size != area.size


def what_if_inputs(sheet: Sheet) -> Iterator[tuple[Area, Area]]:
    """Each what-if table with each of its input cells."""
    for area in sheet.formulas.arrays():
        stated = attributes_of((sheet.cell(area.top, area.left).data_table or "").encode())
        yield from ((area, cell) for name in ("r1", "r2") if (cell := parse_area(stated.get(name, ""))))


def require_shiftable(workbook: Workbook, shift: Shift) -> None:
    sheet = workbook.sheet(shift.sheet)
    for area in sheet.formulas.arrays():
        if is_cut(area, shift) and not sheet.cell(area.top, area.left).dynamic:
            fix = f"Choose {shift.axis} outside it, or clear the whole array first."
            raise _refusal("change part of an array formula or a what-if table", sheet, area, fix)
    for table, cell in what_if_inputs(sheet):
        if shift.area(table) and not shift.area(cell):
            raise _refusal("delete the input cell of a what-if table", sheet, table, "Clear that table first.")
        # Excel reads the trial values and the formulas from the row above and the column before the results.
        edged = table._replace(top=max(table.top - 1, 1), left=max(table.left - 1, 1))
        if shift.area(table) and is_cut(edged, shift):
            fix = f"Choose {shift.axis} outside it, or clear that table first."
            raise _refusal("part a what-if table from its first row or column", sheet, edged, fix)
    for area in pivot_areas(sheet).values():
        if is_cut(area, shift) or not shift.area(area):
            fix = f"Choose {shift.axis} outside it, or delete the pivot table first."
            raise _refusal("change a pivot table", sheet, area, fix)
    tables.require_shiftable(workbook, shift)


def require_movable(workbook: Workbook, move: Move) -> None:
    for end in move.ends:
        sheet = workbook.sheet(end.sheet)
        for what, areas in (("merged cells", sheet.merges()), ("an array formula", sheet.formulas.arrays())):
            for area in areas:
                leaves = move.source.overlaps(Ref(sheet.name, area)) and move.source.area.covers(area)
                if end.area.overlaps(area) and not end.area.covers(area) and not leaves:
                    raise _refusal(f"change part of {what}", sheet, area, "Take in all of it, or none.")
        for area in filter(end.area.overlaps, pivot_areas(sheet).values()):
            if not (move.within_sheet and move.source.area.covers(area)):
                raise _refusal("change a pivot table", sheet, area, "A pivot table moves only whole, within its sheet.")
        for table, cell in what_if_inputs(sheet):
            if end.area.overlaps(cell) or end.area.overlaps(table):
                fix = "Clear that table first, or insert and delete rows instead."
                raise _refusal("move a what-if table or its input cell", sheet, table, fix)
    _require_arrays_outside_tables(workbook, move)
    tables.require_movable(workbook, move)


def _require_arrays_outside_tables(workbook: Workbook, move: Move) -> None:
    source = workbook.sheet(move.source.sheet)
    staying = [table.ref for table in workbook.tables().values() if move.ref(table.ref) == table.ref]
    for area in filter(move.source.area.covers, source.formulas.arrays()):
        moved = Ref(move.target.sheet, area.moved(*move.offset))
        if any(map(moved.overlaps, staying)) and not source.cell(area.top, area.left).dynamic:
            raise _refusal("put an array formula into a table", source, area, "Choose a place outside the table.")
