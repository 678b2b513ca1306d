"""Excel 97-2003 workbooks ([MS-XLS]). xlrd reads the values and formats, also of earlier versions."""

import io
from typing import Any

import olefile
import xlrd

from office_mcp.conversion.properties import summary_of
from office_mcp.conversion.result import Conversion, unreadable
from office_mcp.conversion.workbooks import content as model
from office_mcp.conversion.workbooks.content import CellFormat, CellValue, Colour, SheetContent, WorkbookContent
from office_mcp.conversion.workbooks.writer import legal_sheet_names, write_workbook
from office_mcp.conversion.workbooks.xls_records import RecordReader, hiding_records
from office_mcp.excel.cells.addresses import Area
from office_mcp.ooxml.archive import COMPOUND_FILE, damaged_file_error

_EXCEL_97 = 80
_UNREAD_BEFORE_97 = ("formulas", "names", "drawings", "pivots", "comments", "filters", "protection", "connections")
# These built-in formats differ by country, so a file spells them out.
_SPELT_OUT = (5, 6, 7, 8, 41, 42, 43, 44)
_FIRST_SYSTEM_COLOUR = 64
_DEFAULT_FORMAT = 15
_NAMES, _NOTES_AND_LINKS = (0x18,), (0x1C, 0x5D, 0x1B6, 0x1B8, 0x800)


def read(content: bytes) -> Conversion:
    workbook, stream, has_macros = WorkbookContent(), content, False
    if content.startswith(COMPOUND_FILE):
        file = olefile.OleFileIO(io.BytesIO(content))
        stream = file.openstream("Workbook" if file.exists("Workbook") else "Book").read()
        workbook.properties, has_macros = summary_of(file), file.exists("_VBA_PROJECT_CUR")
    book = _open(stream, workbook)
    workbook.date1904 = bool(book.datemode)
    formats = [_format(book, each) for each in book.xf_list]
    # Index 0 is for a cell that has no format of its own, so each of the file's is one further on.
    workbook.formats = [formats[_DEFAULT_FORMAT] if formats[_DEFAULT_FORMAT:] else CellFormat(), *formats]
    workbook.sheets = [_sheet(sheet, len(formats)) for sheet in book.sheets()]
    workbook.left_out["macros"] += has_macros
    if book.biff_version >= _EXCEL_97:
        RecordReader(stream, workbook).read()
    else:
        for sheet, name in zip(workbook.sheets, legal_sheet_names(book.sheet_names()), strict=True):
            sheet.name = name
    conversion = write_workbook(workbook)
    conversion.never_read += _UNREAD_BEFORE_97 if book.biff_version < _EXCEL_97 else ()
    conversion.macro_project = content if has_macros else None
    return conversion


def _open(stream: bytes, workbook: WorkbookContent) -> Any:
    """xlrd gives up on a whole file over one name, note or link that it does not expect, so it is not shown them."""
    for hidden in (_NAMES, _NAMES + _NOTES_AND_LINKS):
        shown = hiding_records(stream, hidden)
        try:
            # Its log would otherwise go to stdout, which carries the protocol.
            return xlrd.open_workbook(
                file_contents=shown, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
            )
        except Exception as error:
            # It has assertions and errors of many kinds.
            failure = error
            workbook.left_out.update(("comments", "hyperlinks"))
    if "encrypted" in str(failure):
        raise unreadable("The file is encrypted by a method that cannot be read here.") from failure
    raise damaged_file_error("its records in the legacy format do not fit together") from failure


def _colour(book: Any, index: int) -> Colour:
    rgb = book.colour_map.get(index) if index < _FIRST_SYSTEM_COLOUR else None
    return f'rgb="FF{bytes(rgb).hex().upper()}"' if rgb else ""


def _number_format(book: Any, key: int) -> int | str:
    code = book.format_map[key].format_str if key in book.format_map else None
    is_built_in = book.biff_version >= 50 and key < 50 and key not in _SPELT_OUT
    if is_built_in or not code:
        return key if key < 164 else 0
    return 0 if code.lower() == "general" else str(code)


def _pick(names: tuple[str, ...], index: int, default: int = 0) -> str:
    return names[index if index < len(names) else default]


def _format(book: Any, stored: Any) -> CellFormat:
    font = model.Font()
    if stored.font_index < len(book.font_list):
        face = book.font_list[stored.font_index]
        underline, colour = model.UNDERLINES.get(face.underline_type, ""), _colour(book, face.colour_index)
        flags = face.weight >= 700, bool(face.italic), bool(face.struck_out)
        font = model.Font(face.name, face.height / 20, *flags, underline, colour)
    fill, alignment = stored.background, stored.alignment
    colours = _colour(book, fill.pattern_colour_index), _colour(book, fill.background_colour_index)
    borders = tuple(
        model.Line(
            _pick(model.LINE_STYLES, getattr(stored.border, f"{side}_line_style")),
            _colour(book, getattr(stored.border, f"{side}_colour_index")),
        )
        for side in ("left", "right", "top", "bottom")
    )
    return CellFormat(
        _number_format(book, stored.format_key),
        font,
        model.Fill(_pick(model.PATTERNS, fill.fill_pattern), *colours),
        borders,
        _pick(model.HORIZONTAL, alignment.hor_align),
        _pick(model.VERTICAL, alignment.vert_align, 2),
        bool(alignment.text_wrapped),
        alignment.indent_level,
        alignment.rotation,
        bool(stored.protection.cell_locked),
    )


def _value(kind: int, value: Any) -> CellValue:
    if kind == xlrd.XL_CELL_BOOLEAN:
        return bool(value)
    if kind == xlrd.XL_CELL_ERROR:
        return model.ErrorValue(model.ERROR_CODES.get(value, "#N/A"))
    if kind == xlrd.XL_CELL_TEXT:
        return str(value)
    return None if kind == xlrd.XL_CELL_BLANK else float(value)


def _sheet(stored: Any, format_count: int) -> SheetContent:
    def style(index: int) -> int:
        return index + 1 if 0 <= index < format_count else 0

    sheet = SheetContent(stored.name, _pick(model.SHEET_STATES, stored.visibility))
    for row in range(stored.nrows):
        for column, (kind, value) in enumerate(zip(stored.row_types(row), stored.row_values(row), strict=True)):
            if kind != xlrd.XL_CELL_EMPTY:
                sheet.cells[row + 1, column + 1] = _value(kind, value), style(stored.cell_xf_index(row, column))
    for row, info in stored.rowinfo_map.items():
        height = info.height / 20 if info.height_mismatch else None
        settings = model.RowOrColumn(height, bool(info.hidden), info.outline_level, style(info.xf_index))
        if any(settings):
            sheet.rows[row + 1] = settings
    for column, info in sorted(stored.colinfo_map.items()):
        settings = model.RowOrColumn(info.width / 256, bool(info.hidden), info.outline_level, style(info.xf_index))
        continues = sheet.columns and sheet.columns[-1][1:] == (column, settings)
        sheet.columns.append((sheet.columns.pop()[0] if continues else column + 1, column + 1, settings))
    sheet.default_width = stored.standardwidth / 256 if stored.standardwidth else None
    sheet.merges = [Area(top + 1, left + 1, bottom, right) for top, bottom, left, right in stored.merged_cells]
    sheet.frozen = (stored.horz_split_pos, stored.vert_split_pos) if stored.panes_are_frozen else (0, 0)
    sheet.gridlines = bool(stored.show_grid_lines)
    notes = stored.cell_note_map.values()
    sheet.notes = [model.Note(note.rowx + 1, note.colx + 1, note.author, note.text) for note in notes]
    sheet.hyperlinks = list(map(_hyperlink, stored.hyperlink_list))
    return sheet


def _hyperlink(link: Any) -> model.Hyperlink:
    address = link.url_or_path or ""
    area = Area(link.frowx + 1, link.fcolx + 1, link.lrowx + 1, link.lcolx + 1)
    text = address.decode("cp1252", "replace") if isinstance(address, bytes) else address
    return model.Hyperlink(area, text, link.textmark or "")
