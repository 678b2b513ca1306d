"""A sheet's gridlines, headings, zoom and active cell through COM. They belong to the window that shows it."""

from office_mcp.com.dispatch import ComObject
from office_mcp.com.handlers import on_com
from office_mcp.excel.com.ranges import in_window, sheet_of
from office_mcp.excel.primitives.sheet_views import SelectCell, SetZoom, ShowGrid


@on_com(ShowGrid)
def _show_grid(book: ComObject, show: ShowGrid) -> None:
    with in_window(book, show.sheet) as window:
        window.put("DisplayGridlines", show.grid.gridlines)
        window.put("DisplayHeadings", show.grid.headings)


@on_com(SetZoom)
def _zoom(book: ComObject, zooming: SetZoom) -> None:
    with in_window(book, zooming.sheet) as window:
        window.put("Zoom", zooming.zoom)


@on_com(SelectCell)
def _select(book: ComObject, selecting: SelectCell) -> None:
    sheet = sheet_of(book, selecting.sheet)
    if selecting.cell:
        with in_window(book, selecting.sheet):
            sheet.child("Range", selecting.cell).get("Select")
    if selecting.activate:
        sheet.get("Activate")
