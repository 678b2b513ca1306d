"""Putting a block of results on a sheet: making the sheet, keeping off other work, and growing a table to fit."""

from collections.abc import Iterator, Sequence
from typing import cast

from pydantic import TypeAdapter, ValidationError

from office_mcp.errors import Code, OfficeError
from office_mcp.excel.analysis.records import Records
from office_mcp.excel.cells.addresses import Area, Ref, cell_name, parse_area, split_sheet
from office_mcp.excel.cells.tables import TablePlace
from office_mcp.excel.cells.values import Entry, Formula
from office_mcp.excel.primitives.cell_writes import Formats, WriteCells
from office_mcp.excel.primitives.cells import contents_of
from office_mcp.excel.primitives.sheets import AddSheet, SheetName
from office_mcp.excel.primitives.workbook import Book, UsedRange
from office_mcp.excel.recipes.sizes import Autofit
from office_mcp.excel.recipes.tables import UpdateTable
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation, needs_force

_ROWS_MEASURED = 200


def destination(document: Document, to: str) -> tuple[Ref, bool]:
    """The top-left cell that `Summary` or `Summary!B2` means, and whether its sheet exists."""
    sheet, rest = split_sheet(to)
    name, area = (sheet, parse_area(rest)) if sheet else (to, None)
    if area is None:
        name, area = to, Area.at(1, 1)
    if existing := document.read(Book()).find(name):
        return Ref(existing.name, area.corner), True
    try:
        return Ref(TypeAdapter(SheetName).validate_python(name), area.corner), False
    except ValidationError as error:
        problem = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise OfficeError(Code.INVALID_ARGUMENT, f"That cannot be a new sheet: {problem}.", quote=name) from error


def used_area(document: Document, sheet: str) -> Area | None:
    return document.read(UsedRange(sheet=sheet)).area


def autofit_columns(ref: Ref) -> Autofit:
    """The operation that fits a range's columns, since a date or a long number shows as #### at the standard width."""
    return Autofit(range=str(Ref(ref.sheet, ref.area.resized(min(ref.area.height, _ROWS_MEASURED), ref.area.width))))


def write_block(corner: Ref, cells: Sequence[Sequence[Entry]], formats: Formats | None = None) -> WriteCells:
    return WriteCells.model_construct(range=str(corner), cells=cast(list[list[Entry]], cells), number_formats=formats)


def resize_table(table: TablePlace | None, area: Area) -> Iterator[Operation]:
    """The operations that give a table this area, which is without a totals row. A table keeps one row under its
    header.
    """
    if table:
        area = area._replace(bottom=max(area.bottom, area.top + table.header))
        if area != table.ref.area._replace(bottom=table.ref.area.bottom - table.totals):
            yield UpdateTable(table=table.name, range=str(area))


def require_empty(document: Document, ref: Ref, force: bool) -> None:
    for row, line in zip(ref.area.rows, contents_of(document, ref), strict=True):
        for column, content in zip(ref.area.columns, line, strict=True):
            if content is not None and not force:
                raise needs_force("The result would overwrite other cells.", f"{ref.sheet}!{cell_name(row, column)}")


def is_empty_row(row: Sequence[Entry]) -> bool:
    """Such a row ends a result, so a later run would leave the rows below it standing."""
    return all(cell is None or cell == "" for cell in row)


def _earlier_result(document: Document, corner: Ref, headers: Sequence[Entry]) -> int:
    """The height of the block that an earlier run left here, or 0."""
    used, area = used_area(document, corner.sheet), corner.area.resized(1, len(headers))
    if not used or used.bottom < area.top or contents_of(document, Ref(corner.sheet, area)) != [list(headers)]:
        return 0
    rows = contents_of(document, Ref(corner.sheet, area._replace(bottom=used.bottom)))
    ends = (all(cell is None for cell in row) or any(isinstance(cell, Formula) for cell in row) for row in rows)
    return next((at for at, ended in enumerate(ends) if ended), len(rows))


def write_result(
    document: Document, corner: Ref, exists: bool, cells: list[list[Entry]], formats: Formats, force: bool
) -> Iterator[Operation]:
    """The operations that write a block of results. It replaces an earlier one with the same first row, so that the
    operation can be repeated.
    """
    ref = Ref(corner.sheet, corner.area.resized(len(cells), len(cells[0])))
    if not ref.area.on_sheet:
        raise OfficeError(Code.INVALID_ARGUMENT, "The result would run past the sheet's edge.", quote=str(corner))
    if not exists:
        yield AddSheet(name=corner.sheet)
    blank = not exists or used_area(document, corner.sheet) is None
    earlier = 0 if blank else _earlier_result(document, corner, cells[0])
    if not blank and earlier < len(cells):
        require_empty(document, Ref(ref.sheet, ref.area._replace(top=ref.area.top + earlier)), force)
    padding: list[list[Entry]] = [[None] * ref.area.width] * (earlier - len(cells))
    yield write_block(corner, cells + padding, formats)
    if blank:
        yield autofit_columns(ref)


def new_columns(document: Document, records: Records, names: Sequence[str], force: bool) -> list[int]:
    """The sheet's column for each name: the one with that header, or the next free one on the right."""
    area, columns = records.ref.area, list[int]()
    for name in names:
        found = records.find(name) if records.headers else None
        columns.append(max([area.right, *columns]) + 1 if found is None else area.left + found)
    if (last := max(columns)) > area.right:
        beside = area._replace(left=area.right + 1, right=last)
        if not beside.on_sheet:
            raise OfficeError(Code.LIMIT_EXCEEDED, "The sheet has no columns left for the result.")
        require_empty(document, Ref(records.ref.sheet, beside), force)
    return columns
