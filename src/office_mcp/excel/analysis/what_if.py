"""Trying other inputs without writing them."""

import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from pydantic import Field, model_validator

from office_mcp.errors import Code, OfficeError
from office_mcp.excel.analysis.root_finding import find_root
from office_mcp.excel.analysis.survey import CellContent, LazyGrid
from office_mcp.excel.cells.addresses import Ref
from office_mcp.excel.cells.values import Stored, Value, as_json, is_number, tidy, to_stored_value, to_typed_value
from office_mcp.excel.package.calculation.dependencies.graph import DynamicReads, rows_of
from office_mcp.excel.package.calculation.solver import Result
from office_mcp.excel.package.workbook import Workbook
from office_mcp.excel.primitives.shared.resolving import one_cell
from office_mcp.model.arguments import Arguments, Json
from office_mcp.model.document import Document

_SECONDS = 40
_MOST_CASES = 2_500


class _FewCells(LazyGrid):
    """Decodes single cells, where a label is all that is wanted of a sheet."""

    def at(self, row: int, column: int) -> CellContent:
        workbook = self.sheet.workbook
        value = workbook.calculation.result(Ref.cell(self.sheet.name, row, column)).value
        code = workbook.styles.number_format(self.sheet.cell(row, column).style)
        return CellContent(None if value == "" else to_typed_value(value, code, workbook.date1904))


class Trials:
    """Calculates a model's outputs for trial inputs, without writing them."""

    def __init__(self, document: Document, inputs: Sequence[Ref], outputs: Sequence[Ref]) -> None:
        self.workbook = document.file(Workbook)
        self.outputs = outputs
        self.estimated = False
        self._deadline = time.monotonic() + _SECONDS
        graph = self.workbook.calculation.graph()
        for ref in inputs:
            if any(graph.runs_in(ref)):
                fix = "Vary a typed value. The trace view lists those that it depends on."
                raise OfficeError(Code.INVALID_ARGUMENT, "That input holds a formula.", quote=str(ref), fix=fix)
        for ref in outputs:
            if not any(graph.runs_in(ref)):
                fix = "Name the cell that calculates the result."
                raise OfficeError(Code.INVALID_ARGUMENT, "That output holds no formula.", quote=str(ref), fix=fix)
        self._cells = {ref: self.workbook.sheet(ref.sheet).cell(*ref.area[:2]) for ref in (*inputs, *outputs)}

    @cached_property
    def labels(self) -> dict[Ref, str]:
        return {ref: _FewCells(self.workbook.sheet(ref.sheet)).label(ref.area) or str(ref) for ref in self._cells}

    def present(self, ref: Ref) -> Stored:
        return self._cells[ref].value

    def number_format(self, ref: Ref) -> str:
        return self.workbook.styles.number_format(self._cells[ref].style)

    def display_value(self, ref: Ref, value: Stored) -> Value:
        return to_typed_value(value, self.number_format(ref), self.workbook.date1904)

    def results(self, inputs: Mapping[Ref, Value]) -> list[Stored]:
        if time.monotonic() > self._deadline:
            raise OfficeError(
                Code.LIMIT_EXCEEDED,
                f"Recalculating for each case took more than {_SECONDS} seconds.",
                fix="Try fewer values, or narrower bounds.",
            )
        values = {ref: to_stored_value(value, self.workbook.date1904) for ref, value in inputs.items()}
        calculation = self.workbook.calculation
        results = calculation.try_inputs(values, self.outputs) if values else map(calculation.result, self.outputs)
        return [self._sure(ref, result) for ref, result in zip(self.outputs, results, strict=True)]

    def _sure(self, ref: Ref, result: Result) -> Stored:
        if result.doubt == "not_calculated":
            raise OfficeError(
                Code.UNSUPPORTED_OPERATION,
                "That output cannot be calculated outside Excel.",
                quote=str(ref),
                fix="With the workbook open in Excel, set each input, read the result and undo.",
            )
        self.estimated |= result.doubt == "estimate"
        return result.value

    def typed_precedents(self, tried: Mapping[Ref, Sequence[Value]]) -> dict[Ref, float]:
        """The typed numbers that the outputs depend on in any trial, apart from the inputs and long lists."""
        graph = self.workbook.calculation.graph()
        work = graph.work_in(map(graph.region, self.outputs))
        work |= graph.upstream(work, lambda *_: True)
        read = {
            (link.sheet, run.read(link, *rows))
            for run, *rows in rows_of(work)
            for link in run.parsed.links
            if not link.loose
        }
        steered = {place: run for place, run in work.items() if run.parsed.has_loose_links}
        for ref, value in ((ref, value) for ref, values in tried.items() for value in values if steered):
            cell = self.workbook.sheet(ref.sheet), ref.area.top, ref.area.left
            reads = DynamicReads(graph, steered.values(), {cell: to_stored_value(value, self.workbook.date1904)})
            links = (link for place, run in steered.items() for link in reads.at(run, place[1]).links)
            read |= {(link.sheet, link.reference.area()) for link in links}
        numbers = {
            Ref.cell(sheet.name, row, column): cell.value
            for sheet, area in read
            if area.size <= _MOST_CASES
            for row, column, cell in sheet.cells(area)
            if isinstance(cell.value, int | float) and is_number(cell.value)
        }
        return {
            ref: value for ref, value in sorted(numbers.items()) if ref not in tried and not any(graph.runs_in(ref))
        }

    def warnings(self) -> list[Json]:
        message = "The calculation could not be checked against Excel's own results, so these figures are estimates."
        return [{"kind": "results_estimated", "message": message}] if self.estimated else []


class Goal(Arguments):
    """The arguments of a goal seek."""

    output: str
    """The formula's cell or name."""
    target: float
    """The value that it should reach."""
    input: str
    """The typed cell or name to change, on any sheet."""
    min: float | None = None
    """The least that the input may be. Bounds also choose among several solutions."""
    max: float | None = None
    tolerance: float | None = Field(default=None, gt=0)
    """How far from the target will do. By default a ten-millionth of it, or of 1 for a small target."""

    @model_validator(mode="after")
    def _has_room(self) -> Self:
        if self.min is not None and self.max is not None and self.min >= self.max:
            raise ValueError("min must be less than max")
        return self

    def seek(self, document: Document) -> tuple[Json, list[Json]]:
        """The facts, and the warnings. Without a solution, the facts are of the nearest miss."""
        input, output = one_cell(document, self.input), one_cell(document, self.output)
        trials = Trials(document, [input], [output])
        start = trials.present(input) or 0
        if not isinstance(start, int | float) or isinstance(start, bool):
            raise OfficeError(Code.INVALID_ARGUMENT, "That input is not a number.", quote=str(input))
        (before,) = trials.results({})
        results: dict[float, float] = {}

        def miss(value: float) -> float | None:
            (result,) = trials.results({input: tidy(value)})
            if not isinstance(result, int | float) or not is_number(result):
                return None
            results[value] = result
            return result - self.target

        tolerance = self.tolerance or 1e-7 * max(abs(self.target), 1)
        bounds = (-math.inf if self.min is None else self.min, math.inf if self.max is None else self.max)
        best = find_root(miss, start, bounds, tolerance)
        if best is None:
            message = "The output was not a number for any input that was tried."
            raise OfficeError(Code.INVALID_OPERATION, message, quote=as_json(before), fix="Run the audit view.")
        facts: Json = {
            "found": abs(results[best] - self.target) <= tolerance,
            "input": {"range": str(input), "before": as_json(trials.present(input)), "after": tidy(best)},
            "output": {"range": str(output), "before": as_json(before), "after": tidy(results[best])},
        }
        warnings = trials.warnings()
        if not facts["found"] and len(set(results.values())) == 1:
            warnings.append(_no_effect(input))
        return facts, warnings


def _no_effect(input: Ref) -> Json:
    message = "The output was the same for every value of this input. The trace view shows what it depends on."
    return {"kind": "input_has_no_effect", "message": message, "range": str(input)}


class Variation(Arguments):
    input: str
    """A typed cell or name, on any sheet."""
    values: list[Value] = Field(min_length=1, max_length=200)


@dataclass
class Table:
    """The results of a sensitivity analysis, with the inputs that gave them."""

    trials: Trials
    inputs: list[Ref]
    values: list[list[Value]]
    """Those that each input took."""
    results: list[list[Value]]
    warnings: list[Json]


class Sensitivity(Arguments):
    """The arguments of a sensitivity table."""

    output: str | list[str]
    """The formula's cell or name. Without `columns` it may be a list, and each gets a column."""
    rows: Variation
    """The input that changes from row to row."""
    columns: Variation | None = None
    """A second input, which changes from column to column."""

    @model_validator(mode="after")
    def _is_a_table(self) -> Self:
        if not self.output or (self.columns and isinstance(self.output, list) and len(self.output) > 1):
            raise ValueError("two inputs take one output, and one input takes one or more")
        if self.columns and len(self.rows.values) * len(self.columns.values) > _MOST_CASES:
            raise ValueError(f"a table has at most {_MOST_CASES:,} cases")
        return self

    def table(self, document: Document) -> Table:
        outputs = [
            one_cell(document, name) for name in ([self.output] if isinstance(self.output, str) else self.output)
        ]
        inputs = [one_cell(document, varied.input) for varied in (self.rows, self.columns) if varied]
        if len(set(inputs)) < len(inputs):
            raise OfficeError(Code.INVALID_ARGUMENT, "Both inputs are the same cell.", quote=str(inputs[0]))
        trials = Trials(document, inputs, outputs)

        def case(*values: Value) -> list[Value]:
            results = trials.results(dict(zip(inputs, values, strict=True)))
            return [trials.display_value(ref, result) for ref, result in zip(outputs, results, strict=True)]

        results = [
            [case(down, across)[0] for across in self.columns.values] if self.columns else case(down)
            for down in self.rows.values
        ]
        lines = (results, [list(column) for column in zip(*results, strict=True)])
        unmoved = [ref for ref, along in zip(inputs, lines, strict=False) if along[1:] and along[1:] == along[:-1]]
        values = [varied.values for varied in (self.rows, self.columns) if varied]
        return Table(trials, inputs, values, results, trials.warnings() + list(map(_no_effect, unmoved)))
