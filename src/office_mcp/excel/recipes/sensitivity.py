"""Writing a sensitivity table that follows the model, or says when it no longer does."""

from collections.abc import Iterator, Sequence
from typing import Literal, Self

from office_mcp.excel.analysis.what_if import Sensitivity, Table
from office_mcp.excel.cells.addresses import Ref
from office_mcp.excel.cells.blocks import join_areas
from office_mcp.excel.cells.text import sample_value
from office_mcp.excel.cells.values import Entry, Formula, is_number
from office_mcp.excel.package.calculation.engine.jobs import iteration_of
from office_mcp.excel.primitives.cell_writes import Formats, WriteCells
from office_mcp.excel.primitives.cells import contents_of
from office_mcp.excel.primitives.data_tables import DataTable, DataTables, PutDataTable
from office_mcp.excel.recipes.cleaning.clean_cells import SAMPLES
from office_mcp.excel.recipes.data_tables import AddDataTable, require_data_tables, require_same_sheet
from office_mcp.excel.recipes.shared.placement import destination, require_empty, write_block, write_result
from office_mcp.excel.recipes.writing_results import pass_on_warnings, special_format
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation, Recipe

_STALE = '"OUT OF DATE: the model has changed since this table was written"'
# A formula takes 255 arguments and 8,192 characters, and a text in it 255.
_MOST_AREAS, _MOST_CHARACTERS, _LONGEST_LABEL = 250, 5_000, 120


def _quoted(text: str) -> str:
    return '"{}"'.format(text.replace('"', '""'))


def _self_checking(label: str, table: Table) -> Formula:
    """A heading that shows `label` for as long as the outputs, and the sum of the typed numbers behind them, stay as
    they are. The sum catches a change that shows only in other cases, such as another scenario's growth."""
    trials, iteration = table.trials, iteration_of(table.trials.workbook)
    checks = []
    for ref, result in zip(trials.outputs[:20], trials.results({}), strict=False):
        if isinstance(result, int | float) and is_number(result):
            margin = max(abs(result) * 1e-9, 10 * iteration.change if iteration else 1e-12)
            checks.append(f"ABS({ref.absolute}-({result:.15g}))<={margin:.1E}")
        elif isinstance(result, str) and len(result) <= _LONGEST_LABEL:
            checks.append(f"{ref.absolute}={_quoted(result)}")
    numbers = trials.typed_precedents(dict(zip(table.inputs, table.values, strict=True)))
    sheets = dict.fromkeys(ref.sheet for ref in numbers)
    areas = [
        Ref(name, area).absolute
        for name in sheets
        for area in join_areas(ref.area for ref in numbers if ref.sheet == name)
    ]
    if 0 < len(areas) <= _MOST_AREAS and sum(map(len, areas)) <= _MOST_CHARACTERS:
        margin = max(sum(map(abs, numbers.values())), 1) * 1e-13
        checks.append(f"ABS(SUM({','.join(areas)})-({sum(numbers.values()):.15g}))<={margin:.1E}")
    pieces = [_quoted(label[start : start + _LONGEST_LABEL]) for start in range(0, len(label), _LONGEST_LABEL)]
    return Formula.of(f"=IF(IFERROR(AND({','.join(checks) or 'TRUE'}),FALSE),{'&'.join(pieces)},{_STALE})")


def _showing(label: str) -> str:
    """A number format that shows a label in place of a number."""
    text = '"{}"'.format(label.replace('"', "'")[:_LONGEST_LABEL])
    return f"{text};{text}"


class WriteSensitivity(Sensitivity, Recipe):
    """Write a sensitivity table, with the inputs' values down its left and along its top. The inputs themselves stay
    as they are. By default the results are values, and the top-left heading turns to OUT OF DATE when the model
    changes."""

    op = "write_sensitivity"
    example = {
        "output": "Valuation!B1",
        "rows": {"input": "DiscountRate", "values": [0.09, 0.1, 0.11]},
        "columns": {"input": "TerminalGrowth", "values": [0.01, 0.02, 0.03]},
        "to": "Valuation!A4",
    }

    to: str
    """A sheet, or its top-left cell. The sheet is added if it is absent."""
    kind: Literal["checked_values", "data_table", "values"] = "checked_values"
    """A `data_table` is Excel's own, and follows the model; it must be on the inputs' sheet. Plain `values` are a
    record that refers to nothing."""

    @classmethod
    def combine(cls, operations: Sequence[Self]) -> Iterator[tuple[Operation, int]]:
        if operations[1:] and not any(each.force for each in operations):
            yield WriteSensitivities.model_construct(tables=operations), len(operations)
        else:
            yield from super().combine(operations)

    def lower(self, document: Document) -> Iterator[Operation]:
        headings: dict[Ref, Formula] = {}
        yield from self.write(document, headings)
        yield from _write_headings(headings)

    def write(self, document: Document, headings: dict[Ref, Formula]) -> Iterator[Operation]:
        """All but a heading that checks itself, which is added to `headings`."""
        table, (corner, exists) = self.table(document), destination(document, self.to)
        cells, formats = self._grid(table)
        ref = Ref(corner.sheet, corner.area.resized(len(cells), len(cells[0])))
        samples = [list(map(sample_value, row[:10])) for row in table.results[:SAMPLES]]
        document.report.change(
            "sensitivity_written", range=str(ref), count=sum(map(len, table.results)), samples=samples
        )
        pass_on_warnings(document, table.warnings)
        if self.kind == "data_table":
            yield from self._write_data_table(document, table, ref, cells, formats)
            return
        label = str(cells[0][0])
        headings.pop(corner, None)
        if self.kind == "checked_values":
            headings[corner] = _self_checking(label, table)
        if exists and _is_heading(contents_of(document, corner)[0][0], label):
            # With its plain heading back, the earlier table is recognised and replaced.
            yield WriteCells(range=str(corner), cells=[[label]])
        yield from write_result(document, corner, exists, cells, formats, self.force)

    def _grid(self, table: Table) -> tuple[list[list[Entry]], Formats]:
        labels, outputs = table.trials.labels, table.trials.outputs
        down, across = table.inputs[0], table.inputs[-1]
        codes = {ref: special_format(table.trials.number_format(ref)) for ref in labels}
        top: list[Entry] = [labels[down], *(labels[ref] for ref in outputs)]
        top_formats: list[str | None] = []
        if self.columns:
            top = [f"{labels[outputs[0]]}: {labels[down]} down, {labels[across]} across", *self.columns.values]
            top_formats = [None, *[codes[across]] * len(self.columns.values)]
            outputs = [outputs[0]] * len(self.columns.values)
        cells = [top]
        cells += [[value, *line] for value, line in zip(self.rows.values, table.results, strict=True)]
        return cells, [top_formats, *[[codes[down], *(codes[ref] for ref in outputs)]] * len(table.results)]

    def _write_data_table(
        self, document: Document, table: Table, ref: Ref, cells: list[list[Entry]], formats: Formats
    ) -> Iterator[Operation]:
        """Excel needs formulas where the headings are, so number formats show the headings."""
        require_data_tables(document)
        for input in table.inputs:
            require_same_sheet(input, ref.sheet)
        top, start = list(cells[0]), 0 if self.columns else 1
        top_formats = formats[0] or [None] * len(top)
        for at, output in enumerate(table.trials.outputs, start):
            top_formats[at] = _showing(str(top[at]) if not self.columns else table.trials.labels[output])
            top[at] = Formula.of(f"={output.absolute}")
        first = Ref(ref.sheet, ref.area.corner.moved(1, 1))
        earlier = [Ref.of(each.range) for each in document.read(DataTables(range=str(first))).tables]
        for body in (body for body in earlier if body.area.corner == first.area):
            yield PutDataTable(table=DataTable(range=str(body)))
            yield write_block(
                Ref(ref.sheet, ref.area.corner), [[None] * (body.area.width + 1)] * (body.area.height + 1)
            )
        require_empty(document, ref, self.force)
        edges = [top, *([row[0], *[None] * (len(top) - 1)] for row in cells[1:])]
        yield write_block(Ref(ref.sheet, ref.area.corner), edges, [top_formats, *formats[1:]])
        row_input = str(table.inputs[1]) if self.columns else None
        yield AddDataTable(range=str(ref), row_input=row_input, column_input=str(table.inputs[0]))


class WriteSensitivities(Recipe):
    """Several in a row. Their headings come last, since each new formula outdates the dependency graph."""

    op = "write_sensitivities"
    public = False

    tables: Sequence[WriteSensitivity]

    def lower(self, document: Document) -> Iterator[Operation]:
        headings: dict[Ref, Formula] = {}
        for table in self.tables:
            yield from table.write(document, headings)
        yield from _write_headings(headings)


def _write_headings(headings: dict[Ref, Formula]) -> Iterator[Operation]:
    return (WriteCells(range=str(corner), cells=[[heading]]) for corner, heading in headings.items())


def _is_heading(content: object, label: str) -> bool:
    return (
        isinstance(content, Formula)
        and _STALE in content.formula
        and _quoted(label[:_LONGEST_LABEL]) in content.formula
    )
