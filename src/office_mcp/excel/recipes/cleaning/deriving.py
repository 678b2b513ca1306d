"""Filling a column from another, adding to text, and tidying headers."""

import re
from collections.abc import Callable, Iterator
from typing import Literal, Self

from pydantic import Field, model_validator

from office_mcp.errors import Code, OfficeError
from office_mcp.excel.analysis.records import Column, DataRange, Records
from office_mcp.excel.cells.addresses import Ref
from office_mcp.excel.cells.text import (
    Case,
    comparison_key,
    fold_case,
    in_case,
    is_blank,
    sample_value,
    text_of,
    trim_text,
)
from office_mcp.excel.cells.values import KEEP, Entry, Value
from office_mcp.excel.primitives.cells import contents_of
from office_mcp.excel.primitives.shared.objects import unique_names
from office_mcp.excel.recipes.cleaning.clean_cells import (
    SAMPLES,
    CleanCells,
    carried_formats,
    column_writes,
    warn_of_cells,
)
from office_mcp.excel.recipes.cleaning.row_removal import require_results
from office_mcp.excel.recipes.shared.placement import new_columns, resize_table, write_block
from office_mcp.excel.recipes.shared.text_fonts import keeping_fonts
from office_mcp.model.arguments import Arguments, Text
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation, Recipe

_PATTERN_SECONDS = 1


class AffixText(CleanCells):
    """Put text before or after each value that does not have it yet. A number becomes text."""

    op = "affix_text"
    reported_as = "text_affixed"
    example = {"range": "Invoices", "columns": ["Id"], "prefix": "INV-"}

    prefix: Text = ""
    suffix: Text = ""

    def clean_column(self, document: Document, records: Records, column: Column) -> dict[int, Value]:
        texts = {at: text_of(v) for at, v in enumerate(column.values) if not is_blank(v) and not column.formulas[at]}
        affixed = {at: self.prefix * (not text.startswith(self.prefix)) + text for at, text in texts.items()}
        affixed = {at: text + self.suffix * (not text.endswith(self.suffix)) for at, text in affixed.items()}
        return {at: text for at, text in affixed.items() if text != texts[at]}


class NormalizeHeaders(DataRange, Recipe):
    """Trim the headers, name the empty ones and number the repeated ones. Headers that are not typed text stay."""

    op = "normalize_headers"
    example = {"range": "Raw", "case": "title"}

    case: Case | Literal["snake"] | None = None
    """`snake` gives `unit_price`. By default the case stays."""

    def _clean_header(self, text: str) -> str:
        text = " ".join(trim_text(text).split())
        if self.case == "snake":
            return re.sub(r"[\s!-/:-@\[-`{-~]+", "_", text).strip("_").lower()
        return in_case(text, self.case) if self.case else text

    def lower(self, document: Document) -> Iterator[Operation]:
        records = self.records(document)
        if records.headers is None:
            raise OfficeError(Code.INVALID_ARGUMENT, "That range has no header row.", quote=str(records.ref))
        sheet, area = records.ref
        (entered,) = contents_of(document, Ref(sheet, area.resized(1, area.width)))
        names = unique_names([self._clean_header(text_of(header)) for header in records.headers])
        cells: list[Entry] = [
            name if isinstance(old, str | None) and name != old else KEEP
            for name, old in zip(names, entered, strict=True)
        ]
        samples = [
            {"cell": str(Ref.cell(sheet, area.top, column)), "before": sample_value(old), "after": sample_value(new)}
            for column, old, new in zip(area.columns, entered, cells, strict=True)
            if new != KEEP
        ]
        document.report.change("headers_normalized", range=str(records.ref), count=len(samples), samples=samples[:20])
        if samples:
            changes = (
                (area.top, column, old, new)
                for column, old, new in zip(area.columns, entered, cells, strict=True)
                if new != KEEP
            )
            write = write_block(Ref.cell(sheet, area.top, area.left), [cells])
            yield from keeping_fonts(document, sheet, changes, [write])


class Lookup(Arguments):
    range: str
    """A sheet, table or range with a header row."""
    key: str
    """The column to search."""
    value: str
    """The column to give."""


class DeriveColumn(DataRange, Recipe):
    """Fill a column with values made from another: a copy, a part, or what a mapping or a lookup gives. A new header
    adds a column on the right. Formulas in it stay, and so do rows for which there is no result."""

    op = "derive_column"
    example = {"range": "Invoices", "source": "Id", "into": "Year", "pattern": r"\d{4}"}

    source: str
    """Its header or letter."""
    into: Text = Field(min_length=1)
    """The header of the column to fill."""
    pattern: str | None = None
    """A regular expression. The result is its first group, or else its whole match, as text."""
    mapping: dict[str, Value] | None = None
    """From the source's value, as text and without case, to the result."""
    lookup: Lookup | None = None
    trim: bool = False
    """Tidy the spaces of text, as trim_text does."""
    only_blanks: bool = False
    """Leave the cells that are filled."""

    @model_validator(mode="after")
    def _has_one_way(self) -> Self:
        if sum(way is not None for way in (self.pattern, self.mapping, self.lookup)) > 1:
            raise ValueError("give at most one of `pattern`, `mapping` and `lookup`")
        return self

    def _deriver(self, document: Document) -> Callable[[Value], Value]:
        if self.pattern is not None:
            return _extractor(self.pattern)
        if self.lookup:
            records = DataRange(range=self.lookup.range, header=True).records(document)
            keys, values = records.read(document, [*map(records.position, (self.lookup.key, self.lookup.value))])
            require_results(records)
            return _mapper(list(zip(keys.values, values.values, strict=True)))
        return (lambda value: value) if self.mapping is None else _mapper(list(self.mapping.items()))

    def lower(self, document: Document) -> Iterator[Operation]:
        records, derive = self.records(document), self._deriver(document)
        sheet, area = records.ref
        (source,) = records.read(document, [records.position(self.source)])
        require_results(records)
        results = {at: derive(value) for at, value in enumerate(source.values) if not is_blank(value)}
        missing = [at for at, result in results.items() if result is None]
        warn_of_cells(document, "not_derived", "These gave no result, so their rows stay.", records, source, missing)
        (number,) = new_columns(document, records, [self.into], self.force)
        target = Column(self.into, number, [None] * len(records.rows), [False] * len(records.rows))
        if number <= area.right:
            (target,) = records.read(document, [number - area.left])
        new = {
            at: trim_text(result) if self.trim and isinstance(result, str) else result
            for at, result in results.items()
            if result is not None and not target.formulas[at] and (is_blank(target.values[at]) or not self.only_blanks)
        }
        new = {
            at: value
            for at, value in new.items()
            if comparison_key(value, True) != comparison_key(target.values[at], True)
        }
        samples = [
            {
                "cell": records.cell(at, target),
                "before": sample_value(target.values[at]),
                "after": sample_value(new[at]),
            }
            for at in list(new)[:SAMPLES]
        ]
        document.report.change(
            "column_derived", range=str(records.ref), count=len(new), into=self.into, samples=samples
        )
        is_copy = self.pattern is None and self.mapping is None and self.lookup is None
        codes = carried_formats(document, records, source, target, {at: at for at in new}) if is_copy else {}
        if new and number > area.right:
            if records.headers:
                yield write_block(Ref.cell(sheet, area.top, number), [[self.into]])
            yield from resize_table(records.table, area._replace(right=number))
        formats = {records.rows[at]: code for at, code in codes.items()}
        yield from column_writes(sheet, number, {records.rows[at]: value for at, value in new.items()}, formats)


def _mapper(pairs: list[tuple[Value, Value]]) -> Callable[[Value], Value]:
    table: dict[str, Value] = {}
    for old, new in pairs:
        if not is_blank(old) and table.setdefault(fold_case(trim_text(text_of(old))), new) != new:
            message = "One value has two results."
            raise OfficeError(Code.AMBIGUOUS_TARGET, message, quote=text_of(old), fix="Keep one of them.")
    return lambda value: table.get(fold_case(trim_text(text_of(value))))


def _extractor(pattern: str) -> Callable[[Value], Value]:
    # The standard library's expressions cannot be given a deadline.
    import regex

    try:
        compiled = regex.compile(pattern)
    except regex.error as error:
        raise OfficeError(Code.INVALID_ARGUMENT, "`pattern` is no regular expression.", quote=str(error)) from error

    def extract(value: Value) -> Value:
        try:
            found = compiled.search(text_of(value), timeout=_PATTERN_SECONDS)
        except TimeoutError as error:
            fix = "Use a pattern without a repetition inside another."
            raise OfficeError(Code.LIMIT_EXCEEDED, "`pattern` takes too long on one cell.", fix=fix) from error
        return (found and found[min(compiled.groups, 1)]) or None

    return extract
