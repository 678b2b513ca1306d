"""What-if data tables, which Excel calculates again for each trial value along their edges."""

from collections.abc import Sequence
from typing import Any, Self

from office_mcp.excel.cells.addresses import Ref
from office_mcp.excel.primitives.shared.scope import RESULTS, Scope, ScopedPrimitive, ScopedProbe
from office_mcp.model.document import Document, Probe, State
from office_mcp.model.operation import Inverse, not_kept


class DataTable(State):
    """A data table's results and input cells."""

    range: str
    """The results, with their sheet, and without the row above and the column before them."""
    row_input: str | None = None
    """The cell on that sheet which takes the values in the row above."""
    column_input: str | None = None
    """The cell which takes the values in the column before."""


class DataTablesState(State):
    """The answer to `DataTables`."""

    tables: list[DataTable]


class DataTables(ScopedProbe[DataTablesState]):
    """The data tables that touch a range. An open workbook answers from its bytes."""

    probe = "data_tables"
    state = DataTablesState

    range: str

    def reads(self) -> Sequence[Scope]:
        return [Scope.of("contents", self.range)]


class PutDataTable(ScopedPrimitive):
    """Make empty cells a data table, or without inputs empty them again."""

    op = "put_data_table"
    public = False

    table: DataTable

    @property
    def ref(self) -> Ref:
        return Ref.of(self.table.range)

    @property
    def clears(self) -> bool:
        return not (self.table.row_input or self.table.column_input)

    def bind(self, document: Document) -> Self:
        document.report.change("data_table_cleared" if self.clears else "data_table_added", range=self.table.range)
        return self

    def cell_count(self) -> int:
        return self.ref.area.size

    def targets(self) -> Sequence[Probe[Any]]:
        return [DataTables(range=self.table.range)]

    def inverse(self, document: Document) -> Inverse:
        earlier = document.read(DataTables(range=self.table.range)).tables or [DataTable(range=self.table.range)]
        return Inverse([PutDataTable(table=table) for table in earlier])

    def changes(self) -> Sequence[Scope]:
        return [RESULTS, Scope.of("contents", self.table.range)]

    def confirm(self, document: Document) -> None:
        found = document.read(DataTables(range=self.table.range)).tables
        if found != ([] if self.clears else [self.table]):
            raise not_kept(self, range=self.table.range, found=[each.model_dump() for each in found])
