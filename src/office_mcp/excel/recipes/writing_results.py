"""Writing what the query and goal_seek views show."""

from collections.abc import Iterator

from office_mcp.common.number_formats.kinds import temporal_kind
from office_mcp.errors import Code, OfficeError
from office_mcp.excel.analysis.questions import Answer, Question
from office_mcp.excel.analysis.what_if import Goal
from office_mcp.excel.cells.addresses import Ref
from office_mcp.excel.cells.text import sample_value
from office_mcp.excel.cells.values import Entry
from office_mcp.excel.primitives.cell_writes import Formats, WriteCells
from office_mcp.excel.primitives.cells import number_formats_of, require_calculated
from office_mcp.excel.recipes.cleaning.clean_cells import SAMPLES
from office_mcp.excel.recipes.shared.placement import destination, is_empty_row, write_result
from office_mcp.model.arguments import Json
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation, Recipe


def pass_on_warnings(document: Document, warnings: list[Json]) -> None:
    for warning in warnings:
        if warning["kind"] == "results_estimated":
            message = "The output can only be estimated here, so nothing is written from it."
            raise OfficeError(Code.INVALID_OPERATION, message, fix="The goal_seek and sensitivity views show it.")
        document.report.warn(**warning)


def special_format(code: str) -> str | None:
    return None if code in ("General", "@") else code


class WriteSummary(Question, Recipe):
    """Write the result of a query as values under a header row. Repeating it replaces the earlier result; other cells
    in the way need `force`. For a summary that Excel can refresh, use add_pivot_table."""

    op = "write_summary"
    example = {
        "range": "Sales",
        "group_by": ["Region"],
        "aggregates": [{"function": "sum", "column": "Amount"}],
        "to": "Summary",
    }

    to: str
    """A sheet, or its top-left cell as in `Summary!B2`. The sheet is added if it is absent."""
    total: bool = False
    """Add a last row with each aggregate over all the groups."""

    def _formats(self, document: Document, answer: Answer) -> list[str | None]:
        """An amount keeps the format of its column."""
        records = answer.records
        if not records.rows:
            return []
        (codes,) = number_formats_of(
            document, Ref(records.ref.sheet, records.ref.area._replace(top=records.rows[0], bottom=records.rows[0]))
        )
        sources: list[str | None] = [key if isinstance(key, str) else None for key in self.group_by]
        sources += [None if each.function.startswith("count") else each.column for each in self.aggregates]
        positions = [None if name is None else records.position(name) for name in sources]
        if not self.group_by and not self.aggregates:
            positions = [*records.positions(self.columns)]
        # Dates bring a format of their own.
        return [
            None if at is None or temporal_kind(codes[at]) == "date" else special_format(codes[at]) for at in positions
        ]

    def lower(self, document: Document) -> Iterator[Operation]:
        answer = self.answer(document)
        require_calculated(answer.records.doubts)
        corner, exists = destination(document, self.to)
        cells: list[list[Entry]] = [[*answer.columns]]
        rows = [row for row in answer.rows if not is_empty_row(row)]
        if empty := len(answer.rows) - len(rows):
            message = "Wholly empty rows were left out, since they would split the result."
            document.report.warn("empty_rows_left_out", message, count=empty)
        cells += [[*row] for row in rows]
        if self.total and self.group_by:
            cells.append(["Total", *[None] * (len(self.group_by) - 1), *answer.totals])
        ref = Ref(corner.sheet, corner.area.resized(len(cells), len(answer.columns)))
        if ref.overlaps(answer.records.ref):
            raise OfficeError(Code.INVALID_ARGUMENT, "The summary would overwrite its own data.", quote=str(ref))
        samples = [list(map(sample_value, row[:10])) for row in rows[:SAMPLES]]
        facts = {
            "count": len(rows),
            "matched": len(answer.matched),
            "columns": answer.columns,
            "samples": samples,
        }
        document.report.change("summary_written", range=str(ref), **facts)
        pass_on_warnings(document, answer.warnings)
        formats: Formats = [[], *[self._formats(document, answer)] * (len(cells) - 1)]
        yield from write_result(document, corner, exists, cells, formats, self.force)


class SeekGoal(Goal, Recipe):
    """Set an input to the value at which a formula reaches a target. The goal_seek view finds it without writing."""

    op = "seek_goal"
    example = {"output": "Valuation!B1", "target": 4000, "input": "Growth"}

    def lower(self, document: Document) -> Iterator[Operation]:
        facts, warnings = self.seek(document)
        if not facts.pop("found"):
            raise OfficeError(
                Code.INVALID_OPERATION,
                " ".join(["No value of the input reaches the target.", *(each["message"] for each in warnings)]),
                quote={"nearest": facts},
                fix="Give other bounds in `min` and `max`, a wider `tolerance`, or another input.",
            )
        document.report.change("goal_reached", **facts)
        pass_on_warnings(document, warnings)
        yield WriteCells(range=facts["input"]["range"], cells=[[facts["input"]["after"]]])
