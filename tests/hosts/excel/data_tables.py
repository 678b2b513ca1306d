"""Range.Table (the VBA reference). `results.py` calculates the table."""

from openpyxl.worksheet.formula import DataTableFormula

from tests.hosts.excel.workbook import Workbook
from tests.hosts.members import com_members_of


@Workbook.on("opened")
def _(workbook, content):
    """The other cells of a table hold only its results."""
    for sheet in workbook.book.worksheets:
        for first in [cell for cell in sheet._cells.values() if isinstance(cell.value, DataTableFormula)]:
            for row in workbook.worksheet_of(sheet).get_range(first.value.ref).cells():
                for cell in (cell for cell in row if cell is not first):
                    cell.value = None


@com_members_of("excel", "Range")
class _:
    def Table(self, row_input=None, column_input=None):
        body = self.content.get_cell(1, 1).get_resized_range(self.content.row_count - 2, self.content.column_count - 2)
        inputs = [each.content.local_address for each in (row_input, column_input) if each]
        flags = {"dt2D": str(len(inputs) - 1), "dtr": "1" if row_input else "0"}
        named = {f"r{number}": cell for number, cell in enumerate(inputs, 1)}
        body.cells()[0][0].value = DataTableFormula(body.local_address, **flags, **named)
        body.workbook.changed()
