"""OpenDocument spreadsheets (OpenDocument 1.3, part 3)."""

import re
from datetime import datetime, timedelta

from lxml import etree

from office_mcp.conversion.result import Conversion, unreadable
from office_mcp.conversion.workbooks import content as model
from office_mcp.conversion.workbooks.content import CellValue, ErrorValue, Formula, Name, RowOrColumn, SheetContent
from office_mcp.conversion.workbooks.ods_formulas import formula_text
from office_mcp.conversion.workbooks.ods_styles import OFFICE, TABLE, TEXT, Styles, points
from office_mcp.conversion.workbooks.writer import legal_sheet_names, write_workbook
from office_mcp.errors import Code, OfficeError
from office_mcp.excel.cells.addresses import MAX_COLUMNS, MAX_ROWS, Area, parse_area
from office_mcp.excel.cells.values import ERRORS
from office_mcp.excel.formulas.tokens import moved_reference, tokens
from office_mcp.limits import Limit
from office_mcp.ooxml import xml
from office_mcp.ooxml.archive import damaged_file_error, read_members
from office_mcp.ooxml.xml import Element

_CALC = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}"
_DRAW = "{urn:oasis:names:tc:opendocument:xmlns:drawing:1.0}"
_DUBLIN = "{http://purl.org/dc/elements/1.1/}"
_HREF = "{http://www.w3.org/1999/xlink}href"
_FEATURES = {
    f"{TABLE}content-validation": "validations",
    f"{TABLE}data-pilot-table": "pivots",
    f"{TABLE}database-range": "filters",
    f"{TABLE}table-source": "linked_workbooks",
    f"{TABLE}cell-range-source": "connections",
    f"{TABLE}tracked-changes": "tracked_changes",
    f"{_CALC}conditional-format": "conditional_formats",
    f"{_DRAW}*": "drawings",
}
_PROPERTIES = {"title": "title", "subject": "subject", "author": "initial-creator", "comments": "description"}
_DURATION = re.compile(r"(-?)P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?")
_FORMATS_BY_TYPE = {
    "date": "yyyy-mm-dd",
    "date_time": "yyyy-mm-dd hh:mm:ss",
    "time": "[h]:mm:ss",
    "percentage": "0.00%",
}
# A format that is repeated further than this fills the rest of the row or sheet, and is no part of the data.
_MOST_REPEATED_BLANKS = 100
_POINTS_PER_CHARACTER = 5.25
_LONGEST_TEXT = 32_767


def read(content: bytes) -> Conversion:
    members = read_members(content)
    if "META-INF/manifest.xml" in members and b"encryption-data" in members["META-INF/manifest.xml"].content():
        message = "The file has OpenDocument's own encryption, which cannot be read here."
        raise OfficeError(Code.PASSWORD_PROTECTED, message, fix="Ask the user to save it as .xlsx, with its password.")
    try:
        roots = [xml.parse(members[name].content()) for name in ("styles.xml", "content.xml") if name in members]
    except etree.XMLSyntaxError as error:
        raise damaged_file_error("a part is not well-formed XML") from error
    if (body := roots[-1].find(f"{OFFICE}body/{OFFICE}spreadsheet")) is None:
        raise unreadable("The file is an OpenDocument file, but no spreadsheet.")
    reader = _WorkbookReader(body, Styles(roots))
    workbook = reader.read()
    workbook.left_out["macros"] += any(name.startswith(("Basic/", "Scripts/")) for name in members)
    if "meta.xml" in members:
        workbook.properties = _properties(members["meta.xml"].content())
    conversion = write_workbook(workbook)
    conversion.never_read += ("frozen_panes",)
    return conversion


def _properties(meta: bytes) -> dict[str, str]:
    try:
        root = xml.parse(meta)
    except etree.XMLSyntaxError:
        return {}
    return {name: text for name, tag in _PROPERTIES.items() if (text := root.findtext(f".//{{*}}{tag}"))}


def _inline_text(element: Element) -> str:
    pieces = [element.text or ""]
    for child in element.iterchildren(etree.Element):
        if child.tag == f"{TEXT}s":
            pieces.append(" " * min(int(child.get(f"{TEXT}c", 1)), _LONGEST_TEXT))
        else:
            pieces.append({f"{TEXT}tab": "\t", f"{TEXT}line-break": "\n"}.get(str(child.tag)) or _inline_text(child))
        pieces.append(child.tail or "")
    return "".join(pieces)


def _text(owner: Element) -> str:
    return "\n".join(map(_inline_text, owner.iterchildren(f"{TEXT}p")))


def _count(element: Element, name: str) -> int:
    return max(int(element.get(f"{TABLE}number-{name}", 1)), 1)


def _days(duration: str) -> float:
    if not (match := _DURATION.fullmatch(duration)):
        raise ValueError("not a duration")
    days, hours, minutes, seconds = (float(each or 0) for each in match.groups()[1:])
    total = days + (hours * 3600 + minutes * 60 + seconds) / 86_400
    return -total if match[1] else total


class _WorkbookReader:
    def __init__(self, body: Element, styles: Styles) -> None:
        self._body = body
        self._styles = styles
        self._workbook = model.WorkbookContent(formats=[styles.cell_format(None)])
        self._style_indexes: dict[tuple[str | None, str | None], int] = {}
        self._tables = body.findall(f"{TABLE}table")
        stored = [table.get(f"{TABLE}name", "") for table in self._tables]
        self._sheet_names = legal_sheet_names(stored)
        self._renamed = dict(zip(stored, self._sheet_names, strict=True))
        self._cell_count = 0

    def read(self) -> model.WorkbookContent:
        workbook, body = self._workbook, self._body
        self._read_settings()
        workbook.sheets = [
            self._sheet(table, name) for table, name in zip(self._tables, self._sheet_names, strict=True)
        ]
        for owner, sheet in ((body, None), *zip(self._tables, self._sheet_names, strict=True)):
            workbook.names += [self._name(each, sheet) for each in owner.iterfind(f"{TABLE}named-expressions/*")]
        for tag, feature in _FEATURES.items():
            workbook.left_out[feature] += next(body.iter(tag), None) is not None
        workbook.left_out["conditional_formats"] += self._styles.has_conditions
        workbook.left_out["protection"] += sum(table.get(f"{TABLE}protected") == "true" for table in self._tables)
        workbook.left_out["sheet_names"] += sum(old != new for old, new in self._renamed.items())
        return workbook

    def _read_settings(self) -> None:
        for origin in self._body.iterfind(f"{TABLE}calculation-settings/{TABLE}null-date"):
            self._workbook.date1904 = origin.get(f"{TABLE}date-value", "").startswith("1904")
        for each in self._body.iterfind(f"{TABLE}calculation-settings/{TABLE}iteration[@{TABLE}status='enable']"):
            rounds, delta = each.get(f"{TABLE}steps", 100), each.get(f"{TABLE}minimum-difference", 0.001)
            self._workbook.iteration = int(rounds), float(delta)

    def _name(self, stored: Element, sheet: str | None) -> Name:
        address = stored.get(f"{TABLE}cell-range-address")
        formula = formula_text(f"[{address}]" if address else stored.get(f"{TABLE}expression", ""), self._renamed)
        base = parse_area(stored.get(f"{TABLE}base-cell-address", "").rpartition(".")[2])
        if formula and base:
            # Excel stores a name's relative references as seen from A1.
            formula = "".join(
                moved_reference(token, 1 - base.top, 1 - base.left, wrap=True)
                if token.kind == "reference"
                else token.text
                for token in tokens(formula)
            )
        return Name(stored.get(f"{TABLE}name", ""), formula, sheet)

    def _style(self, name: str | None, kind: str | None = None) -> int:
        """`kind` gives a date or a percentage a number format where its style has none."""
        kind = kind if kind in _FORMATS_BY_TYPE else None
        if (name, kind) not in self._style_indexes:
            format, formats = self._styles.cell_format(name), self._workbook.formats
            if kind and not format.number_format:
                format = format._replace(number_format=_FORMATS_BY_TYPE[kind])
            self._style_indexes[name, kind] = 0 if format == formats[0] else len(formats)
            formats.append(format)
        return self._style_indexes[name, kind]

    def _sheet(self, table: Element, name: str) -> SheetContent:
        is_hidden = self._styles.properties("table", table.get(f"{TABLE}style-name")).get("display") == "false"
        sheet = SheetContent(name, "hidden" if is_hidden else "visible")
        column_styles: list[str | None] = []
        for column in table.iter(f"{TABLE}table-column"):
            if count := min(_count(column, "columns-repeated"), MAX_COLUMNS - len(column_styles)):
                width = points(
                    self._styles.properties("table-column", column.get(f"{TABLE}style-name")).get("column-width")
                )
                settings = RowOrColumn(width and round(width / _POINTS_PER_CHARACTER, 2), _is_hidden(column))
                sheet.columns.append((len(column_styles) + 1, len(column_styles) + count, settings))
                column_styles += [column.get(f"{TABLE}default-cell-style-name")] * count
        first = 1
        for row in table.iter(f"{TABLE}table-row"):
            # A chart or a frame in a cell can hold a table of its own.
            if next(row.iterancestors(f"{TABLE}table")) is table:
                numbers = range(first, min(first + _count(row, "rows-repeated"), MAX_ROWS + 1))
                self._read_rows(sheet, row, numbers, column_styles)
                first = numbers.stop
        return sheet

    def _read_rows(self, sheet: SheetContent, row: Element, numbers: range, column_styles: list[str | None]) -> None:
        style = self._styles.properties("table-row", row.get(f"{TABLE}style-name"))
        height = points(style.get("row-height")) if style.get("use-optimal-row-height") == "false" else None
        is_filler = len(numbers) > _MOST_REPEATED_BLANKS and row.getnext() is None
        if any(settings := RowOrColumn(height and round(height, 2), _is_hidden(row))) and not is_filler:
            sheet.rows |= dict.fromkeys(numbers, settings) if settings.hidden or len(numbers) < 10_000 else {}
        first = 1
        for cell in row.iterchildren(f"{TABLE}table-cell", f"{TABLE}covered-table-cell"):
            columns = range(first, min(first + _count(cell, "columns-repeated"), MAX_COLUMNS + 1))
            first = columns.stop
            if columns and numbers:
                inherited = row.get(f"{TABLE}default-cell-style-name")
                self._read_cells(sheet, cell, numbers, columns, inherited, column_styles)

    def _read_cells(
        self,
        sheet: SheetContent,
        cell: Element,
        rows: range,
        columns: range,
        row_style: str | None,
        column_styles: list[str | None],
    ) -> None:
        self._read_attachments(sheet, cell, rows[0], columns[0])
        value, kind = self._value(cell)
        formula = cell.get(f"{TABLE}formula")
        is_blank = value is None and formula is None
        if is_blank and max(len(rows), len(columns)) > _MOST_REPEATED_BLANKS:
            return
        self._cell_count += len(rows) * len(columns)
        if self._cell_count > Limit.CELLS.most:
            message = f"A file in this format is read up to {Limit.CELLS.most:,} cells."
            raise OfficeError(Code.LIMIT_EXCEEDED, message, fix="Ask the user to save it as .xlsx.")
        for column in columns:
            inherited = row_style or (column_styles[column - 1] if column <= len(column_styles) else None)
            style = self._style(cell.get(f"{TABLE}style-name", inherited), kind)
            for row in rows if style or not is_blank else ():
                sheet.cells[row, column] = value, style
                if formula is not None:
                    sheet.formulas[row, column] = self._formula(cell, formula, row, column)

    def _formula(self, cell: Element, stored: str, row: int, column: int) -> Formula:
        text = formula_text(stored, self._renamed)
        if text and cell.get(f"{TABLE}number-matrix-rows-spanned"):
            return Formula(text, f' t="array" ref="{_spanned(cell, row, column, "matrix-")}"')
        return Formula(text)

    def _read_attachments(self, sheet: SheetContent, cell: Element, row: int, column: int) -> None:
        if (merged := _spanned(cell, row, column)).size > 1:
            sheet.merges.append(merged)
        for note in cell.iterchildren(f"{OFFICE}annotation"):
            sheet.notes.append(model.Note(row, column, note.findtext(f"{_DUBLIN}creator", ""), _text(note)))
        if (link := cell.find(f"{TEXT}p//{TEXT}a")) is not None:
            address, _, place = link.get(_HREF, "").partition("#")
            place = place if address else "!".join(place.rsplit(".", 1))
            sheet.hyperlinks.append(model.Hyperlink(Area(row, column, row, column), address, place))

    def _value(self, cell: Element) -> tuple[CellValue, str | None]:
        kind, text = cell.get(f"{OFFICE}value-type"), _text(cell)
        is_error = cell.get(f"{_CALC}value-type") == "error" or kind == "error"
        if is_error or (text in ERRORS and cell.get(f"{TABLE}formula") and not cell.get(f"{OFFICE}string-value")):
            # LibreOffice's own errors, such as Err:502, have no code in Excel.
            return ErrorValue(text if text in ERRORS else "#VALUE!"), None
        if kind in ("float", "percentage", "currency"):
            return float(cell.get(f"{OFFICE}value", 0)), kind
        if kind == "boolean":
            return cell.get(f"{OFFICE}boolean-value") == "true", kind
        if kind == "time":
            return _days(cell.get(f"{OFFICE}time-value", "")), kind
        if kind == "date":
            return self._date(cell.get(f"{OFFICE}date-value", ""))
        return cell.get(f"{OFFICE}string-value", text) if kind == "string" or text else None, None

    def _date(self, text: str) -> tuple[CellValue, str | None]:
        """A date before Excel's calendar begins is kept as text."""
        origin = datetime(1904, 1, 1) if self._workbook.date1904 else datetime(1899, 12, 30)
        try:
            days = (datetime.fromisoformat(text).replace(tzinfo=None) - origin) / timedelta(days=1)
        except ValueError:
            return text, None
        # Excel counts a 29 February 1900, so its days before that have numbers one lower.
        days -= not self._workbook.date1904 and 2 <= days < 61
        return (days, "date" if days.is_integer() else "date_time") if days >= 0 else (text, None)


def _is_hidden(row_or_column: Element) -> bool:
    return row_or_column.get(f"{TABLE}visibility", "visible") != "visible"


def _spanned(cell: Element, row: int, column: int, kind: str = "") -> Area:
    height, width = _count(cell, f"{kind}rows-spanned"), _count(cell, f"{kind}columns-spanned")
    return Area(row, column, min(row + height - 1, MAX_ROWS), min(column + width - 1, MAX_COLUMNS))
