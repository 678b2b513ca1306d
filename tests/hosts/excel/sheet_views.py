"""Worksheet.showGridlines and showHeadings (the typings), and the Window's members for the sheet that it shows."""

from tests.hosts.excel.workbook import Worksheet
from tests.hosts.members import com_members_of, members_of


def shown(name):
    return property(
        lambda self: getattr(self.sheet.sheet_view, name) is not False,
        lambda self, on: setattr(self.sheet.sheet_view, name, on),
    )


def of_active_sheet(name):
    return property(fset=lambda self, value: setattr(self.content.active.sheet.sheet_view, name, value))


@members_of(Worksheet)
class _:
    show_gridlines, show_headings = shown("showGridLines"), shown("showRowColHeaders")


@com_members_of("excel", "Window")
class _:
    DisplayGridlines, DisplayHeadings, Zoom = map(of_active_sheet, ("showGridLines", "showRowColHeaders", "zoomScale"))
