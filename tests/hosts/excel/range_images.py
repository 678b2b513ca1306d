"""The getImage of ranges and charts, with LibreOffice to do the drawing."""

import io

import openpyxl

from tests.hosts.excel.anchors import cell_at, heights, widths
from tests.hosts.excel.charts import Chart
from tests.hosts.excel.ranges import Range
from tests.hosts.members import members_of
from tests.support.libreoffice import converted
from tests.support.pictures import page_as_base64


@members_of(Range)
class RangeImages:
    def get_image(self):
        book = openpyxl.load_workbook(io.BytesIO(self.workbook.export()), data_only=True)
        book.active = sheet = book[self.sheet.title]
        for other in book.worksheets:
            other.sheet_state = "visible" if other is sheet else "hidden"
        sheet.print_area = self.local_address
        sheet.sheet_properties.pageSetUpPr = openpyxl.worksheet.properties.PageSetupProperties(fitToPage=True)
        book.save(saved := io.BytesIO())
        return page_as_base64(converted(saved.getvalue(), ".xlsx", "pdf"), 0, 800)


@members_of(Chart)
class ChartImages:
    def get_image(self):
        sheet, (left, top, width, height) = self.worksheet.sheet, self.box()
        rows = [cell_at(heights(sheet), edge)[0] + 1 for edge in (top, top + height)]
        columns = [cell_at(widths(sheet), edge)[0] + 1 for edge in (left, left + width)]
        return Range(self.worksheet, rows[0], columns[0], rows[1], columns[1]).get_image()
