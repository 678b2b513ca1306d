"""What-if data tables through COM."""

from office_mcp.com.dispatch import OMITTED, ComObject
from office_mcp.com.handlers import on_com
from office_mcp.excel.cells.addresses import Area
from office_mcp.excel.com.ranges import range_on, sheet_of
from office_mcp.excel.primitives.data_tables import PutDataTable


@on_com(PutDataTable)
def _put(book: ComObject, put: PutDataTable) -> None:
    sheet, area = sheet_of(book, put.ref.sheet), put.ref.area
    if put.clears:
        range_on(sheet, area).get("ClearContents")
        return
    inputs = [
        range_on(sheet, Area.of(cell)) if cell else OMITTED for cell in (put.table.row_input, put.table.column_input)
    ]
    range_on(sheet, area._replace(top=area.top - 1, left=area.left - 1)).get("Table", *inputs)
