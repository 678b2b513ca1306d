"""Giving the rows of a workbook or a CSV file to another app, with each value as it is shown."""

from pathlib import PurePath

from office_mcp.errors import Code, OfficeError
from office_mcp.excel.analysis.data_sources import TEXT_FILES, DataSource
from office_mcp.excel.analysis.link_sources import scalar_of
from office_mcp.excel.analysis.parsing.column_types import unwrap_text_formula
from office_mcp.excel.analysis.parsing.csv_file import read_csv
from office_mcp.excel.cells.addresses import Area, Ref
from office_mcp.excel.cells.values import Error
from office_mcp.excel.primitives.cells import number_formats_of
from office_mcp.links.value_text import format_linked_value
from office_mcp.model.document import Document
from office_mcp.model.series import MOST_FILES, Row, RowSource
from office_mcp.model.templates import name_key
from office_mcp.ooxml.disk import read_bytes


def _require_usable(names: list[str], count: int) -> None:
    keys = [name_key(name) for name in names if name]
    if repeated := sorted({key for key in keys if keys.count(key) > 1}):
        raise OfficeError(Code.AMBIGUOUS_TARGET, "Several columns have that header.", quote=repeated, fix="Rename one.")
    if count > MOST_FILES:
        message = f"The limit is {MOST_FILES:,} rows; this has {count:,}."
        raise OfficeError(Code.LIMIT_EXCEEDED, message, fix="Take the rows in several calls.")


def _csv_rows(document: Document, source: DataSource, path: str) -> list[Row]:
    """Nothing is converted, so a code keeps its zeros and a date its spelling."""
    content = read_bytes(document.settings.allowed_path(path))
    file = read_csv(content, None, source.encoding, None, True)
    if file.overlong:
        message = "Some lines have more fields than the header, so their values may be in the wrong columns."
        raise OfficeError(Code.INVALID_ARGUMENT, message, quote={"lines": file.overlong[:5]}, fix="Mend those lines.")
    if file.above:
        document.report.warn("lines_skipped", "The lines above the header were left out.", count=len(file.above))
    if not source.encoding and file.encoding == "cp1252" and not content.isascii():
        message = "The file is not Unicode, so it was read as Windows-1252. If that is wrong, pass `encoding`."
        document.report.warn("encoding_assumed", message)
    names, *records = ([unwrap_text_formula(text.strip()) for text in row] for row in file.rows)
    _require_usable(names, len(records))
    named = ({name: text for name, text in zip(names, record, strict=True) if name} for record in records)
    return [Row(line, texts, texts) for line, texts in zip(file.lines[1:], named, strict=True)]


def _sheet_rows(document: Document, source: DataSource, workbook: str) -> list[Row]:
    listed = source.open(document)
    names, (sheet, area) = listed.records.names, listed.records.ref
    columns = listed.read(range(len(names)))
    _require_usable(names, len(filled := listed.filled_rows(columns)))
    for warning in listed.warnings:
        document.report.warn(**warning)
    if not filled:
        return []
    block = Ref(sheet, Area.at(listed.row_numbers[0], area.left, filled[-1] + 1, area.width))
    formats, rows = number_formats_of(document.other(workbook), block), []
    for at in filled:
        if faulty := next((each for each in columns if isinstance(each.values[at], Error)), None):
            cell = listed.records.cell(at, faulty)
            raise OfficeError(Code.INVALID_ARGUMENT, "A cell shows an error.", quote=cell, fix="Mend that cell first.")
        values = {column.name: scalar_of(column.values[at]) for column in columns}
        shown = {name: format_linked_value(values[name], code) for name, code in zip(names, formats[at], strict=True)}
        rows.append(Row(listed.row_numbers[at], shown, values))
    return rows


def read_listed_rows(document: Document, asked: RowSource) -> list[Row]:
    """The rows that are not empty. `document` is the one that asks, and gets the warnings."""
    source = DataSource.parse({"document": asked.data, "range": asked.range, "encoding": asked.encoding}, asked.op)
    is_text = PurePath(asked.data).suffix.lower() in TEXT_FILES
    return (_csv_rows if is_text else _sheet_rows)(document, source, asked.data)
