"""One worksheet of an .xlsb file, with its notes and tables."""

import struct
from collections import Counter

from office_mcp.conversion.binary import Cursor
from office_mcp.conversion.workbooks import content as model
from office_mcp.conversion.workbooks.binary_formulas import FormulaContext
from office_mcp.conversion.workbooks.content import CellValue, Formula, Note, RowOrColumn, SheetContent, Table
from office_mcp.conversion.workbooks.sheet_formulas import SheetFormulas
from office_mcp.conversion.workbooks.xlsb_records import iter_records, read_area, read_tokens
from office_mcp.ooxml.package import Package

_ROW, _BLANK, _RK, _ERROR, _BOOLEAN, _REAL, _TEXT, _SHARED_TEXT, _RICH_TEXT = 0, 1, 2, 3, 4, 5, 6, 7, 62
_RESULT_KINDS = {8: _TEXT, 9: _REAL, 10: _BOOLEAN, 11: _ERROR}
# These are the first seven without their column, which is the next one.
_SHORT_CELLS = range(12, 19)
_COLUMNS, _VIEW, _PANE, _MERGE, _ARRAY, _SHARED, _DATA_TABLE = 60, 137, 151, 176, 426, 427, 428
_SHEET_FORMAT, _HYPERLINK, _PROTECTION = 485, 494, 535
_FEATURES = {64: "validations", 1053: "validations", 461: "conditional_formats", 1046: "conditional_formats"}
_FEATURES |= {161: "filters", 1041: "sparklines", 502: "scenarios", 639: "drawings", 644: "drawings"}
_TABLE, _TABLE_COLUMN, _TABLE_STYLE = 343, 347, 513
_AUTHOR, _NOTE, _NOTE_TEXT = 632, 635, 637


def _rk_number(stored: int) -> float:
    number = stored >> 2 if stored & 2 else struct.unpack("<d", struct.pack("<Ii", 0, stored & ~3))[0]
    return number / 100 if stored & 1 else float(number)


def read_table(package: Package, part: str) -> tuple[int, Table]:
    """A table, with the id by which formulas refer to it."""
    tables = []
    for kind, record in iter_records(package, part):
        if kind == _TABLE:
            area = read_area(record)
            id, header_rows, total_rows = record.unpack("4xIII32x")
            name, shown_name = record.wide_text(), record.wide_text()
            tables.append(Table(shown_name or name, area, header_rows, total_rows, []))
        elif kind == _TABLE_COLUMN:
            record.take(24)
            name, caption = record.wide_text(), record.wide_text()
            tables[0].columns.append(caption or name)
        elif kind == _TABLE_STYLE:
            tables[0] = tables[0]._replace(style=Cursor(record.data, 2).wide_text())
    table = tables[0]
    return id, table


def read_notes(package: Package, part: str | None) -> list[Note]:
    authors, notes = [], []
    for kind, record in iter_records(package, part):
        if kind == _AUTHOR:
            authors.append(record.wide_text())
        elif kind == _NOTE:
            author, area = authors[record.number("I")], read_area(record)
            notes.append(Note(area.top, area.left, author, ""))
        elif kind == _NOTE_TEXT:
            notes[-1] = notes[-1]._replace(text=Cursor(record.data, 1).wide_text())
    return notes


class SheetReader:
    """Fills a sheet from its part."""

    def __init__(
        self, sheet: SheetContent, context: FormulaContext, strings: list[str], left_out: Counter[str]
    ) -> None:
        self._sheet = sheet
        self._formulas = SheetFormulas(context, sheet)
        self._strings = strings
        self._left_out = left_out
        self._row = self._column = 0

    def read(self, package: Package, part: str) -> None:
        for kind, record in iter_records(package, part):
            if kind == _ROW:
                self._read_row(record)
            elif kind < _SHORT_CELLS.stop or kind == _RICH_TEXT:
                self._read_cell(kind, record)
            elif kind in (_ARRAY, _SHARED, _DATA_TABLE):
                self._read_formula_group(kind, record)
            elif kind == _HYPERLINK:
                area, link = read_area(record), package.relationship(part, record.wide_text())
                self._sheet.hyperlinks.append(model.Hyperlink(area, link.target if link else "", record.wide_text()))
            elif kind in _FEATURES:
                self._left_out[_FEATURES[kind]] += 1
            else:
                self._read_setting(kind, record)
        self._formulas.finish()

    def _read_row(self, record: Cursor) -> None:
        row, style, height, flags = record.unpack("IIHxB")
        self._row, self._column = row + 1, 0
        size, own_style = height / 20 if flags & 0x20 else None, style if flags & 0x40 else 0
        if any(settings := RowOrColumn(size, bool(flags & 0x10), flags & 7, own_style)):
            self._sheet.rows[self._row] = settings

    def _read_cell(self, kind: int, record: Cursor) -> None:
        if kind in _SHORT_CELLS:
            kind, self._column = kind - _SHORT_CELLS.start + _BLANK, self._column + 1
        else:
            self._column = record.number("I") + 1
        cell, style = (self._row, self._column), record.number("I") & 0xFFFFFF
        self._sheet.cells[cell] = self._value(_RESULT_KINDS.get(kind, kind), record), style
        if kind in _RESULT_KINDS:
            record.take(2)
            self._formulas.add(cell, read_tokens(record))

    def _value(self, kind: int, record: Cursor) -> CellValue:
        if kind == _SHARED_TEXT:
            return self._strings[record.number("I")]
        if kind == _RK:
            return _rk_number(record.number("i"))
        if kind == _REAL:
            return record.number("d")
        if kind == _ERROR:
            return model.ErrorValue(model.ERROR_CODES.get(record.number("B"), "#VALUE!"))
        if kind == _BOOLEAN:
            return bool(record.number("B"))
        if kind == _RICH_TEXT:
            record.take(1)
        return None if kind == _BLANK else record.wide_text()

    def _read_formula_group(self, kind: int, record: Cursor) -> None:
        area = read_area(record)
        if kind == _SHARED:
            self._formulas.add_shared(read_tokens(record))
        elif kind == _ARRAY:
            record.take(1)
            self._formulas.add_array(area, read_tokens(record))
        else:
            *inputs, flags = record.unpack("4iB")
            first, second = (inputs[0] + 1, inputs[1] + 1), (inputs[2] + 1, inputs[3] + 1)
            if has_deleted_input := flags & 0x0C:
                first = second = (1, 1)
            self._formulas.add_data_table(area, first, second if flags & 2 else None, by_row=bool(flags & 1))
            if has_deleted_input:
                self._sheet.formulas[area.top, area.left] = Formula(None)

    def _read_setting(self, kind: int, record: Cursor) -> None:
        sheet = self._sheet
        if kind == _COLUMNS:
            first, last, width, style, flags = record.unpack("4IH")
            sheet.columns.append(
                (first + 1, last + 1, RowOrColumn(width / 256, bool(flags & 1), flags >> 8 & 7, style))
            )
        elif kind == _MERGE:
            sheet.merges.append(read_area(record))
        elif kind == _VIEW:
            sheet.gridlines = bool(record.number("H") & 0x04)
        elif kind == _PANE:
            columns, rows, flags = record.unpack("dd12xB")
            sheet.frozen = (int(rows), int(columns)) if flags & 3 else (0, 0)
        elif kind == _SHEET_FORMAT:
            sheet.default_width = width / 256 if (width := record.number("i")) > 0 else None
        elif kind == _PROTECTION:
            self._left_out["protection"] += bool(record.number("2xI"))
