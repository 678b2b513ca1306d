"""Adding a what-if data table."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Self

from office_mcp.errors import Code, OfficeError
from office_mcp.excel.cells.addresses import Area, Ref, parse_area
from office_mcp.excel.cells.values import Formula
from office_mcp.excel.package.calculation.dependencies.graph import regions_of
from office_mcp.excel.package.workbook import Workbook
from office_mcp.excel.primitives.calculation import CalculationMode
from office_mcp.excel.primitives.cell_writes import WriteCells, uniform_grid
from office_mcp.excel.primitives.cells import contents_of
from office_mcp.excel.primitives.data_tables import DataTable, DataTables, PutDataTable
from office_mcp.excel.primitives.merges import Merges
from office_mcp.excel.primitives.shared.objects import first_filled, require_unprotected
from office_mcp.excel.primitives.shared.resolving import one_cell, resolve
from office_mcp.excel.primitives.tables import table_over
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation, Recipe, needs_force

_MOST_CASES = 2_500


def require_data_tables(document: Document) -> None:
    if not document.can.make_data_tables:
        fix = "Close the workbook and edit it as a file, or let write_sensitivity write values."
        raise OfficeError(Code.UNSUPPORTED_OPERATION, "Office.js cannot make a data table.", fix=fix)


def require_same_sheet(input: Ref, sheet: str) -> None:
    if input.sheet != sheet:
        raise OfficeError(
            Code.INVALID_ARGUMENT,
            "Excel needs a data table on the same sheet as its input cells.",
            quote={"input": str(input), "table_on": sheet},
            fix="Put the table on the input's sheet. Other sheets can show it through formulas.",
        )


class AddDataTable(Recipe):
    """Make a native what-if data table, which follows the model. Write its edges first. With `column_input`, trial
    values go down the first column and formulas along the first row; with `row_input`, the other way round; with both,
    one formula goes in the top-left corner. clear_range removes it."""

    op = "add_data_table"
    example = {"range": "Inputs!H1:I2", "column_input": "Growth"}

    range: str
    """The whole table, with its first row and column."""
    row_input: str | None = None
    """The typed cell or name that takes the first row's values. It must be on the table's sheet."""
    column_input: str | None = None
    """The same for the first column's values."""

    @classmethod
    def combine(cls, operations: Sequence[Self]) -> Iterator[tuple[Operation, int]]:
        yield AddDataTables.model_construct(tables=operations) if operations[1:] else operations[0], len(operations)

    def lower(self, document: Document) -> Iterator[Operation]:
        yield from self.make(document, self.check(document))

    def check(self, document: Document) -> DataTable:
        require_data_tables(document)
        whole = resolve(document, self.range)
        require_unprotected(document, whole.sheet)
        body = Ref(whole.sheet, whole.area._replace(top=whole.area.top + 1, left=whole.area.left + 1))
        if min(whole.area.height, whole.area.width) < 2 or body.area.size > _MOST_CASES:
            message = f"A data table needs its first row and column, and from 1 to {_MOST_CASES:,} cells within them."
            raise OfficeError(Code.INVALID_ARGUMENT, message, quote=str(whole))
        inputs = [self._input(document, whole, name) if name else None for name in (self.row_input, self.column_input)]
        if inputs[0] == inputs[1]:
            raise OfficeError(Code.INVALID_ARGUMENT, "Give `row_input`, `column_input`, or a different cell for each.")
        self._check_edges(document, whole, [cell for cell in inputs if cell])
        if table_over(document, body) or document.read(Merges(range=str(body))).areas:
            message = "A data table cannot lie in a table or over merged cells."
            raise OfficeError(Code.INVALID_OPERATION, message, quote=str(body))
        row_input, column_input = (cell and str(cell.area) for cell in inputs)
        return DataTable(range=str(body), row_input=row_input, column_input=column_input)

    def make(self, document: Document, table: DataTable) -> Iterator[Operation]:
        body = Ref.of(table.range)
        document.report.change("data_table_added", **table.model_dump(exclude_none=True))
        if document.read(CalculationMode()).mode != "automatic":
            message = "This workbook calculates data tables only on request, so Excel will not keep this one current."
            document.report.warn("manual_calculation", message)
        earlier = [
            each
            for each in document.read(DataTables(range=str(body))).tables
            if body.area.covers(Ref.of(each.range).area)
        ]
        yield from (PutDataTable(table=DataTable(range=each.range)) for each in earlier)
        if filled := first_filled(document, body):
            if not self.force:
                raise needs_force("The data table would overwrite other cells.", str(filled))
            yield WriteCells(range=str(body), cells=uniform_grid(body.area, None), force=True)
        yield PutDataTable(table=table)

    @staticmethod
    def _input(document: Document, whole: Ref, name: str) -> Ref:
        cell = one_cell(document, str(Ref(whole.sheet, area)) if (area := parse_area(name)) else name)
        require_same_sheet(cell, whole.sheet)
        if cell.overlaps(whole) or isinstance(contents_of(document, cell)[0][0], Formula):
            message, fix = "An input must be a typed cell outside the table.", "The trace view lists a result's inputs."
            raise OfficeError(Code.INVALID_ARGUMENT, message, quote=str(cell), fix=fix)
        return cell

    def _check_edges(self, document: Document, whole: Ref, inputs: list[Ref]) -> None:
        top, left, bottom, right = whole.area
        first_row, first_column = Area(top, left + 1, top, right), Area(top + 1, left, bottom, left)
        trials = [area for area, name in ((first_row, self.row_input), (first_column, self.column_input)) if name]
        outputs = next((area for area in (first_row, first_column) if area not in trials), whole.area.corner)
        if not any(isinstance(each, Formula) for each in chain(*contents_of(document, Ref(whole.sheet, outputs)))):
            fix = "Write a formula such as =Model!B9 there first, or check which input is the row's and the column's."
            message = "The table's edge has no formula to calculate."
            raise OfficeError(Code.INVALID_ARGUMENT, message, quote=str(Ref(whole.sheet, outputs)), fix=fix)
        graph = document.file(Workbook).calculation.graph()
        for cell in inputs:
            reached = [
                Ref(sheet.name, area)
                for sheet, area in regions_of(graph.downstream([graph.region(cell)], present=graph.present))
            ]
            if moving := next((area for area in trials if any(map(Ref(whole.sheet, area).overlaps, reached))), None):
                message = (
                    "The trial values depend on an input, so they would shift in each trial and give wrong results."
                )
                raise OfficeError(Code.INVALID_ARGUMENT, message, quote=str(moving), fix="Type them as numbers.")
            if not any(map(Ref(whole.sheet, outputs).overlaps, reached)):
                message = "The table's formulas do not depend on this input, so its values will make no difference."
                document.report.warn("input_has_no_effect", message, range=str(cell))


class AddDataTables(Recipe):
    """Several in a row. All are checked first, since each one that is made outdates the dependency graph."""

    op = "add_data_tables"
    public = False

    tables: Sequence[AddDataTable]

    def lower(self, document: Document) -> Iterator[Operation]:
        for operation, table in [(each, each.check(document)) for each in self.tables]:
            yield from operation.make(document, table)
