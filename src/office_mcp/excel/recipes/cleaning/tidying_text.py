"""Cleaning the text of cells, and filling and mapping values."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Literal, Self

from pydantic import model_validator

from office_mcp.errors import Code, OfficeError
from office_mcp.excel.analysis.records import Column, Records
from office_mcp.excel.cells.addresses import cell_name
from office_mcp.excel.cells.text import Case, fold_case, in_case, is_blank, text_of, trim_text
from office_mcp.excel.cells.values import Value
from office_mcp.excel.primitives.cells import read_values
from office_mcp.excel.primitives.shared.resolving import resolve, within_used
from office_mcp.excel.recipes.cleaning.clean_cells import CleanCells, carried_formats, transform_texts, warn_of_cells
from office_mcp.model.document import Document


class TrimText(CleanCells):
    """Take spaces of every kind from both ends of text, make those inside single and plain, drop invisible characters,
    and give accented letters one spelling. Line breaks inside stay. Without `columns`, headers are trimmed too,
    except a table's."""

    op = "trim_text"
    reported_as = "text_trimmed"
    example = {"range": "Sales"}

    def target(self, document: Document) -> Records:
        records = super().target(document)
        return records if self.columns or records.table else replace(records, headers=None, titles=records.names)

    def clean_column(self, document: Document, records: Records, column: Column) -> dict[int, Value]:
        return transform_texts(column, trim_text)


class ChangeCase(CleanCells):
    """Change the case of text. Formulas and headers are left alone."""

    op = "change_case"
    reported_as = "case_changed"
    example = {"range": "Sales", "columns": ["Region"], "case": "title"}

    case: Case
    """`title` capitalises each word, and `sentence` each sentence."""

    def clean_column(self, document: Document, records: Records, column: Column) -> dict[int, Value]:
        return transform_texts(column, lambda text: in_case(text, self.case))


class FillBlanks(CleanCells):
    """Fill empty cells, and those that hold only spaces, with a value or from the nearest filled cell in their column.
    Rows that are wholly empty stay so."""

    op = "fill_blanks"
    reported_as = "blanks_filled"
    example = {"range": "Sales", "columns": ["Region"], "source": "above"}

    source: Literal["above", "below"] | None = None
    """Where the value comes from. A formula there gives its result."""
    value: Value = None
    """Instead of `source`, what to put in."""

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.source is None) == is_blank(self.value):
            raise ValueError("give either `source` or `value`")
        return self

    def target(self, document: Document) -> Records:
        return self.records(document, needs_header=bool(self.columns))

    def clean_column(self, document: Document, records: Records, column: Column) -> dict[int, Value]:
        filled, carried = {}, self.value
        for index in range(len(column.values))[:: -1 if self.source == "below" else 1]:
            if self.source and records.doubts and cell_name(records.rows[index], column.number) in records.doubts:
                # Its result is not known, so nothing can be carried past it.
                carried = None
            elif not is_blank(value := column.values[index]):
                carried = value if self.source else carried
            elif carried is not None and not column.formulas[index]:
                filled[index] = carried
        empty = records.empty_rows(document) if filled and records.ref.area.width > 1 else frozenset()
        return {index: filled[index] for index in sorted(filled) if index not in empty}

    def number_formats(
        self, document: Document, records: Records, column: Column, new: Mapping[int, Value]
    ) -> dict[int, str]:
        if not self.source:
            return {}
        origins, nearest = {}, 0
        for index in range(len(column.values))[:: -1 if self.source == "below" else 1]:
            if index in new:
                origins[index] = nearest
            elif not is_blank(column.values[index]):
                nearest = index
        return carried_formats(document, records, column, column, origins)


class MapValues(CleanCells):
    """Replace whole values by a mapping, such as spellings of a region by its code. Values that it lacks stay, and
    are listed in a warning."""

    op = "map_values"
    reported_as = "values_mapped"
    example = {"range": "Sales", "columns": ["Region"], "mapping": {"N": "Nord", "North": "Nord"}}

    mapping: dict[str, Value] | None = None
    """From the old value, as text, to the new. Null clears the cell."""
    lookup: str | None = None
    """Instead of `mapping`, a range with the old values in its first column and the new in its second."""
    match_case: bool = False

    @model_validator(mode="after")
    def _has_one_mapping(self) -> Self:
        if bool(self.mapping) == bool(self.lookup):
            raise ValueError("give either `mapping` or `lookup`")
        return self

    def _key(self, value: Value) -> str:
        return trim_text(text_of(value)) if self.match_case else fold_case(trim_text(text_of(value)))

    def _table(self, document: Document) -> dict[str, Value]:
        pairs: list[list[Value]] = [[old, new] for old, new in (self.mapping or {}).items()]
        if self.lookup:
            ref = resolve(document, self.lookup)
            if ref.area.width < 2 or not (used := within_used(document, ref)):
                raise OfficeError(Code.INVALID_ARGUMENT, "`lookup` needs two filled columns.", quote=str(ref))
            area = ref.area._replace(bottom=used.area.bottom, right=ref.area.left + 1)
            pairs = read_values(document, ref._replace(area=area))
        table: dict[str, Value] = {}
        for old, new in pairs:
            if not is_blank(old) and table.setdefault(self._key(old), new) != new:
                raise OfficeError(
                    Code.AMBIGUOUS_TARGET,
                    "The mapping gives one value two replacements.",
                    quote=text_of(old),
                    fix="Keep one of them, or pass `match_case` if they differ in case.",
                )
        return table

    def clean_column(self, document: Document, records: Records, column: Column) -> dict[int, Value]:
        table = self._table(document)
        if chained := [old for old, new in table.items() if table.get(self._key(new), new) != new]:
            message = "Some new values are themselves mapped, so repeating this would change them again."
            document.report.warn("mapping_chained", message, values=chained[:5])
        results = {self._key(new) for new in table.values()}
        mapped, unknown = {}, []
        for index, value in enumerate(column.values):
            if is_blank(value) or column.formulas[index]:
                continue
            if (key := self._key(value)) not in table:
                if key not in results:
                    unknown.append(index)
            elif (new := table[key]) != value or isinstance(new, bool) != isinstance(value, bool):
                mapped[index] = new
        message = "The mapping lacks these values, so they were left."
        warn_of_cells(document, "values_not_mapped", message, records, column, unknown)
        return mapped
