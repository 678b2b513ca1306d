"""Rows under named columns from this workbook, another one or a CSV file, behind one interface."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import PurePath
from string import digits

from pydantic import Field

from office_mcp.common.number_formats.kinds import temporal_kind
from office_mcp.errors import Code, OfficeError
from office_mcp.excel.analysis.parsing.column_types import TextColumn, convert_columns, unwrap_text_formula
from office_mcp.excel.analysis.parsing.csv_file import Delimiter, Encoding, read_csv
from office_mcp.excel.analysis.parsing.dates import Order
from office_mcp.excel.analysis.parsing.headers import first_row_is
from office_mcp.excel.analysis.parsing.numbers import Decimal
from office_mcp.excel.analysis.questions import caveats, convert_with_warning
from office_mcp.excel.analysis.records import Column, DataRange, Records, is_total_row
from office_mcp.excel.analysis.stored_as_text import dates_in, numbers_in
from office_mcp.excel.analysis.versions import version_of
from office_mcp.excel.cells.addresses import Area, Ref, column_letters
from office_mcp.excel.cells.text import fold_case, is_blank, text_of, trim_text
from office_mcp.excel.cells.values import Date, Error, Value
from office_mcp.excel.primitives.cells import number_formats_of, require_calculated
from office_mcp.excel.primitives.workbook import Book
from office_mcp.limits import Limit
from office_mcp.model.arguments import Arguments, Json
from office_mcp.model.document import Document
from office_mcp.ooxml.disk import read_bytes

TEXT_FILES = (".csv", ".tsv", ".txt")


def match_key(value: Value) -> str | None:
    """What two lists are matched by: the value as text, without case or stray spaces. None matches nothing."""
    if is_blank(value) or type(value) is Error:
        return None
    return fold_case(trim_text(text_of(value)))


class ColumnPair(Arguments):
    """A column that has another header in each of two lists."""

    left: str
    right: str


def headers_of(pair: str | ColumnPair) -> tuple[str, str]:
    return (pair, pair) if isinstance(pair, str) else (pair.left, pair.right)


class DataSource(Arguments):
    """Where a list of rows is. The options from `delimiter` on are for a CSV file, as in import_csv."""

    document: str | None = None
    """Another workbook, or a .csv, .tsv or .txt file. By default this workbook."""
    range: str | None = None
    """A sheet, table, defined name or address. A workbook with one sheet needs none."""
    header: bool | None = None
    """False if the first row is data. The columns are then named by their letters."""
    date_order: Order | None = None
    """For dates stored as text, where their column does not prove it."""
    decimal: Decimal | None = None
    """Likewise for numbers."""
    delimiter: Delimiter | None = None
    encoding: Encoding | None = None
    text_columns: list[str] = []
    quotes: bool = True
    header_line: int | None = Field(default=None, ge=1)

    def open(self, document: Document) -> "SourceRows":
        if self.document and PurePath(self.document).suffix.lower() in TEXT_FILES:
            return _open_csv(self, read_bytes(document.settings.allowed_path(self.document)))
        workbook = document
        if self.document:
            # This refuses a document of another app.
            version_of(document, self.document)
            workbook = document.other(self.document)
        records = DataRange(range=self.range or _only_sheet(workbook), header=self.header).records(workbook)
        is_own = workbook.name == document.name
        return SheetRows(self, records, records.rows, records.ref if is_own else None, caveats(records), workbook)


def _only_sheet(workbook: Document) -> str:
    names = [sheet.name for sheet in workbook.read(Book()).sheets]
    if len(names) > 1:
        message = "That workbook has several sheets."
        raise OfficeError(Code.AMBIGUOUS_TARGET, message, quote=names[:100], fix="Name one in the source's `range`.")
    return names[0]


@dataclass
class SourceRows:
    """An opened `DataSource`. Columns are read on demand, by position."""

    source: DataSource
    records: Records
    row_numbers: Sequence[int]
    """Each row's number on its sheet, or its line in its file."""
    own_ref: Ref | None
    """Where the rows are, if they are in the workbook that was asked."""
    warnings: list[Json]

    @property
    def label(self) -> str:
        return self.source.document or str(self.records.ref)

    def read(self, positions: Sequence[int]) -> list[Column]:
        """Raises if one of these columns has a result that is not vouched for."""
        raise NotImplementedError

    def filled_rows(self, read: Sequence[Column]) -> Sequence[int]:
        """The positions of the rows that are not empty. Columns that are `read` already may settle it."""
        return range(len(self.row_numbers))

    def number_format(self, position: int) -> str | None:
        """The format that a column's numbers should keep where they are written."""
        raise NotImplementedError

    def as_dates(self, column: Column) -> Column:
        return convert_with_warning(column, dates_in(column, self.source.date_order), "dates", self.warnings)

    def as_numbers(self, column: Column) -> Column:
        meanings = numbers_in(column, self.source.decimal, codes=False)
        return convert_with_warning(column, meanings, "numbers", self.warnings)

    def describe_cells(self, column: Column, positions: Sequence[int]) -> Json:
        rows = [self.row_numbers[at] for at in positions[:5]]
        return {"source": self.label, "column": column.name, "count": len(positions), "rows": rows}

    def labelled_warnings(self) -> list[Json]:
        return [warning | {"source": self.label} for warning in self.warnings]


@dataclass
class SheetRows(SourceRows):
    """Rows of a workbook."""

    workbook: Document

    def read(self, positions: Sequence[int]) -> list[Column]:
        columns = self.records.read(self.workbook, positions)
        letters, sheet = {column_letters(column.number) for column in columns}, self.records.ref.sheet
        doubts = self.records.doubts.items()
        require_calculated({f"{sheet}!{cell}": doubt for cell, doubt in doubts if cell.rstrip(digits) in letters})
        return columns

    def filled_rows(self, read: Sequence[Column]) -> Sequence[int]:
        empty = self.records.empty_rows(self.workbook, read)
        return [at for at in range(len(self.row_numbers)) if at not in empty]

    def number_format(self, position: int) -> str | None:
        if not self.row_numbers:
            return None
        sheet, area = self.records.ref
        ((code,),) = number_formats_of(self.workbook, Ref.cell(sheet, self.row_numbers[0], area.left + position))
        # Dates bring a format of their own.
        return None if code in ("General", "@") or temporal_kind(code) in ("date", "time") else code


@dataclass
class CsvRows(SourceRows):
    """Rows of a delimited file, typed as import_csv would."""

    columns: list[TextColumn] = field(default_factory=list)

    def read(self, positions: Sequence[int]) -> list[Column]:
        return [Column(self.columns[at].name, at + 1, _typed_values(self.columns[at])) for at in positions]

    def number_format(self, position: int) -> str | None:
        return self.columns[position].number_format


def _typed_values(column: TextColumn) -> list[Value]:
    values: dict[str, Value] = {text: text if text.strip() else None for text in column.counts}
    values |= {text: Date.of(new) if isinstance(new, date) else new for text, new in column.converted.items()}
    return list(map(values.__getitem__, column.texts))


def _open_csv(source: DataSource, content: bytes) -> CsvRows:
    first_line = source.header_line or (1 if source.header is False else None)
    file = read_csv(content, source.delimiter, source.encoding, first_line, source.quotes)
    width = len(file.rows[0])
    Limit.CELLS.enforce(width * len(file.rows))
    if file.overlong:
        message = "Some lines have more fields than the header, so their values may be in the wrong columns."
        fix = "Mend those lines, or bring the file in with import_csv and look at them."
        raise OfficeError(Code.INVALID_ARGUMENT, message, quote={"lines": file.overlong[:5]}, fix=fix)
    has_header = source.header
    if has_header is None:
        has_header = bool(source.header_line) or first_row_is(file.rows) != "record"
    headers: list[Value] | None = [unwrap_text_formula(name.strip()) for name in file.rows[0]] if has_header else None
    records = Records(Ref(PurePath(source.document or "").name, Area.at(1, 1, 1, width)), headers)
    rows, lines = file.rows[has_header:], file.lines[has_header:]
    warnings: list[Json] = []
    if file.above:
        message = "The lines above the header were left out. `header_line` chooses where the rows start."
        warnings.append({"kind": "lines_skipped", "message": message, "count": len(file.above)})
    if len(rows) > 1 and width > 1 and is_total_row(rows[-1]):
        message = "The last row is labelled as a total, so it was left out."
        warnings.append({"kind": "total_row_left_out", "message": message, "row": lines[-1]})
        rows, lines = rows[:-1], lines[:-1]
    if not source.encoding and file.encoding == "cp1252" and not content.isascii():
        message = "The file is not Unicode, so it was read as Windows-1252. If that is wrong, pass `encoding`."
        warnings.append({"kind": "encoding_assumed", "message": message})
    texts = list(zip(*rows, strict=True)) or [()] * width
    columns = [TextColumn(name, own, lines) for name, own in zip(records.names, texts, strict=True)]
    kept = [records.position(name) for name in source.text_columns]
    typed = [column for at, column in enumerate(columns) if at not in kept]
    convert_columns(typed, source.decimal, source.date_order, file.delimiter)
    for column in columns:
        column.unprotect()
    return CsvRows(source, records, lines, None, warnings, columns)
