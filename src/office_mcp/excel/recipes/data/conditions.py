"""Deleting and updating the rows that meet conditions."""

from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from office_mcp.excel.analysis.parsing.dates import Order
from office_mcp.excel.analysis.parsing.numbers import Decimal
from office_mcp.excel.analysis.questions import Condition, Question
from office_mcp.excel.analysis.records import Column, DataRange, Records
from office_mcp.excel.cells.text import comparison_key, sample_value
from office_mcp.excel.cells.values import Value
from office_mcp.excel.primitives.cell_writes import WriteCells
from office_mcp.excel.primitives.cells import require_calculated
from office_mcp.excel.recipes.cleaning.clean_cells import SAMPLES, carried_formats, column_writes, warn_of_cells
from office_mcp.excel.recipes.cleaning.row_removal import remove_rows, sample_rows
from office_mcp.model.arguments import Arguments, Json
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation, Recipe


class MatchingRows(DataRange):
    """The arguments that choose rows, as the query view does."""

    where: list[Condition] = Field(min_length=1)
    """Conditions that a row must meet. The query view lists the same rows."""
    match: Literal["all", "any"] = "all"
    """How many of them."""
    date_order: Order | None = None
    """For dates stored as text, where their column does not prove it."""
    decimal: Decimal | None = None
    """Likewise for numbers."""

    def choose(self, document: Document) -> tuple[Records, list[int]]:
        """The records, and the positions of those that match."""
        arguments = {name: getattr(self, name) for name in MatchingRows.model_fields}
        answer = Question(**arguments, columns=[self.where[0].column]).answer(document)
        require_calculated(answer.records.doubts)
        for warning in answer.warnings:
            document.report.warn(**warning)
        first = answer.records.rows.start
        return answer.records, [row - first for row in answer.matched]


class DeleteRowsWhere(MatchingRows, Recipe):
    """Delete the rows of a list that meet conditions, hidden ones too. The rows below move up, as in remove_duplicates,
    and references to the moved cells do not follow."""

    op = "delete_rows_where"
    example = {"range": "Data", "where": [{"column": "Margin", "operator": "<", "value": 0}]}
    destructive = True

    move_to: str | None = None
    """A sheet that keeps the removed rows. It is added if it is absent."""

    def lower(self, document: Document) -> Iterator[Operation]:
        records, chosen = self.choose(document)
        columns = records.read(document, records.positions(None))
        if self.move_to:
            require_calculated(records.doubts)
        reasons = dict.fromkeys(chosen, "Met the conditions")
        remaining = len(records.rows) - len(records.empty_rows(document, columns)) - len(chosen)
        facts = {"count": len(chosen), "remaining": remaining, "samples": sample_rows(records, columns, reasons)}
        moved = {"to": self.move_to} if self.move_to and chosen else {}
        document.report.change("matching_rows_deleted", range=str(records.ref), **facts, **moved)
        if chosen and not remaining:
            document.report.warn("no_rows_left", "Every row meets the conditions.", range=str(records.ref))
        yield from remove_rows(document, records, columns, reasons, self.move_to, self.force)


class FromColumn(Arguments):
    """The value that another column has in the same row."""

    column: str


class UpdateRowsWhere(MatchingRows, Recipe):
    """Set cells in the rows of a list that meet conditions, hidden ones too. Formulas stay, and are listed."""

    op = "update_rows_where"
    example = {"range": "Invoices", "where": [{"column": "Client", "value": "Apex"}], "values": {"Paid": "yes"}}

    values: dict[str, Value | FromColumn] = Field(min_length=1)
    """By header: a value, null to empty the cell, or `{"column": "Other"}` for that column's value before the edit."""

    def lower(self, document: Document) -> Iterator[Operation]:
        records, chosen = self.choose(document)
        writes: list[WriteCells] = []
        samples: list[Json] = []
        count = 0
        for name, given in self.values.items():
            source, wanted = self._new_values(document, records, given)
            (column,) = self.records(document).read(document, [records.position(name)])
            formulas = [at for at in chosen if column.formulas[at]]
            warn_of_cells(
                document, "formulas_kept", "These cells hold formulas, which stay.", records, column, formulas
            )
            changed = [
                at
                for at in chosen
                if not column.formulas[at]
                and comparison_key(wanted[at], True) != comparison_key(column.values[at], True)
            ]
            count += len(changed)
            for at in changed[: SAMPLES - len(samples)]:
                before, after = sample_value(column.values[at]), sample_value(wanted[at])
                samples.append({"cell": records.cell(at, column), "before": before, "after": after})
            codes = carried_formats(document, records, source, column, {at: at for at in changed}) if source else {}
            entries = {records.rows[at]: wanted[at] for at in changed}
            formats = {records.rows[at]: code for at, code in codes.items()}
            writes += column_writes(records.ref.sheet, column.number, entries, formats)
        facts = {"matched": len(chosen), "count": count, "samples": samples}
        document.report.change("matching_rows_updated", range=str(records.ref), **facts)
        yield from writes

    def _new_values(
        self, document: Document, records: Records, given: Value | FromColumn
    ) -> tuple[Column | None, list[Value]]:
        """The column that is copied, if any, and a value for each row."""
        if not isinstance(given, FromColumn):
            return None, [given] * len(records.rows)
        (source,) = records.read(document, [records.position(given.column)])
        require_calculated(records.doubts)
        return source, source.values
