"""What-if data tables in a package."""

from office_mcp.excel.cells.addresses import Area, Ref
from office_mcp.excel.package.cell_markup import Cell
from office_mcp.excel.package.markup import attributes_of, is_true, tag_of
from office_mcp.excel.package.workbook import Sheet, Workbook, after_entry
from office_mcp.excel.primitives.data_tables import DataTable, DataTables, DataTablesState, PutDataTable
from office_mcp.model.app import on_file


def _describe(sheet: Sheet, area: Area) -> DataTable:
    stated = attributes_of((sheet.cell(area.top, area.left).data_table or "").encode())
    first, second = ("#REF!" if is_true(stated.get(f"del{number}")) else stated.get(f"r{number}") for number in (1, 2))
    if is_true(stated.get("dt2D")):
        return DataTable(range=str(Ref(sheet.name, area)), row_input=first, column_input=second)
    return DataTable(
        range=str(Ref(sheet.name, area)), **{"row_input" if is_true(stated.get("dtr")) else "column_input": first}
    )


@on_file(DataTables)
def _read(workbook: Workbook, probe: DataTables) -> DataTablesState:
    name, area = Ref.of(probe.range)
    if (sheet := workbook.find(name)) is None:
        return DataTablesState(tables=[])
    return DataTablesState(
        tables=[_describe(sheet, each) for each in sheet.formulas.data_tables() if each.overlaps(area)]
    )


@on_file(PutDataTable)
def _put(workbook: Workbook, put: PutDataTable) -> None:
    sheet, area = workbook.sheet(put.ref.sheet), put.ref.area
    styles = [style for row in sheet.styles(area) for style in row]
    cells = [(row, column, Cell(style=style)) for (row, column), style in zip(area.cells(), styles, strict=True)]
    if inputs := [cell for cell in (put.table.row_input, put.table.column_input) if cell]:
        stated = {"dt2D": str(len(inputs) - 1), "dtr": "1" if put.table.row_input else "0"}
        stated |= {f"r{number}": cell for number, cell in enumerate(inputs, 1)}
        cells[0] = area.top, area.left, Cell(style=styles[0], array=area, data_table=tag_of(stated).decode())
    sheet.write(cells)
    after_entry.emit(sheet, area)
