"""The view of what-if data tables."""

from office_mcp.excel.cells.addresses import WHOLE_SHEET, Ref
from office_mcp.excel.primitives.data_tables import DataTables
from office_mcp.excel.primitives.workbook import Book
from office_mcp.model.arguments import Json
from office_mcp.model.document import Document
from office_mcp.model.view import Paging, View


class DataTablesView(View, Paging):
    """The what-if data tables, each with the range of its results and its input cells. The `range` view gives the
    figures."""

    view = "data_tables"

    def render(self, document: Document) -> Json:
        probes = [DataTables(range=str(Ref(sheet.name, WHOLE_SHEET))) for sheet in document.read(Book()).sheets]
        tables = [table for found in document.read_all(probes) for table in found.tables]
        return self.paged("data_tables", [table.model_dump(exclude_none=True) for table in tables])
