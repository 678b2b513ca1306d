"""A sheet's gridlines, headings, zoom and active cell in a package."""

from office_mcp.excel.cells.addresses import Area, cell_name, parse_area
from office_mcp.excel.package.markup import X, element, is_true
from office_mcp.excel.package.workbook import Sheet, Workbook
from office_mcp.excel.primitives.sheet_views import (
    Grid,
    GridState,
    SelectCell,
    SetZoom,
    ShowGrid,
    Viewpoint,
    ViewpointState,
)
from office_mcp.model.app import on_file
from office_mcp.ooxml import xml
from office_mcp.ooxml.xml import Element

_VIEW = f"{X}sheetViews/{X}sheetView"
_ZOOMS = {"normal": "Normal", "pageBreakPreview": "SheetLayoutView", "pageLayout": "PageLayoutView"}
# What even a small window shows without scrolling.
_ROWS_IN_SIGHT, _COLUMNS_IN_SIGHT = 20, 8


def _views_to_edit(sheet: Sheet) -> list[Element]:
    """One for each of the workbook's windows."""
    views = sheet.child("sheetViews")
    if views.find(f"{X}sheetView") is None:
        views.insert(0, element("sheetView", workbookViewId="0"))
        if sheet.workbook.tree.find(f"{X}bookViews") is None:
            sheet.workbook.child("bookViews").append(element("workbookView"))
    return views.findall(f"{X}sheetView")


def _active_pane(view: Element) -> str:
    return next((pane.get("activePane", "topLeft") for pane in view.iterfind(f"{X}pane")), "topLeft")


def _selection(view: Element) -> Element | None:
    pane = _active_pane(view)
    return next((each for each in view.iterfind(f"{X}selection") if each.get("pane", "topLeft") == pane), None)


@on_file(Grid)
def _grid(workbook: Workbook, probe: Grid) -> GridState:
    sheet = workbook.find(probe.sheet)
    if sheet is None or (view := sheet.tree.find(_VIEW)) is None:
        return GridState()
    return GridState(
        gridlines=is_true(view.get("showGridLines", "1")), headings=is_true(view.get("showRowColHeaders", "1"))
    )


@on_file(ShowGrid)
def _show_grid(workbook: Workbook, show: ShowGrid) -> None:
    for view in _views_to_edit(workbook.sheet(show.sheet)):
        for attribute, shown in (("showGridLines", show.grid.gridlines), ("showRowColHeaders", show.grid.headings)):
            view.attrib.pop(attribute, "")
            if not shown:
                view.set(attribute, "0")


@on_file(Viewpoint)
def _viewpoint(workbook: Workbook, probe: Viewpoint) -> ViewpointState:
    if (sheet := workbook.find(probe.sheet)) is None:
        return ViewpointState()
    view = next(sheet.tree.iterfind(_VIEW), element("sheetView"))
    selection = _selection(view)
    return ViewpointState(
        zoom=int(view.get("zoomScale", 100)) or 100,
        active_cell="A1" if selection is None else selection.get("activeCell", "A1"),
        is_active=workbook.on_top is sheet,
    )


@on_file(SetZoom)
def _zoom(workbook: Workbook, zooming: SetZoom) -> None:
    for view in _views_to_edit(workbook.sheet(zooming.sheet)):
        view.set("zoomScale", str(zooming.zoom))
        view.set("zoomScale" + _ZOOMS.get(view.get("view", ""), "Normal"), str(zooming.zoom))


def _scroll_to(view: Element, cell: Area) -> None:
    pane, top, left = view.find(f"{X}pane"), 1, 1
    if pane is not None and pane.get("state", "").startswith("frozen"):
        corner = parse_area(view.get("topLeftCell", "")) or Area.at(1, 1)
        top, left = corner.top + int(float(pane.get("ySplit", 0))), corner.left + int(float(pane.get("xSplit", 0)))
    top = cell.top if cell.top >= top + _ROWS_IN_SIGHT else top
    left = cell.left if cell.left >= left + _COLUMNS_IN_SIGHT else left
    (view if pane is None else pane).set("topLeftCell", cell_name(top, left))


def _activate(workbook: Workbook, sheet: Sheet) -> None:
    """Any other sheet that stayed selected would share the user's next edits."""
    for other in workbook.sheets:
        for view in other.tree.iterfind(f"{_VIEW}[@tabSelected]"):
            other.edit_section("sheetViews")
            del view.attrib["tabSelected"]
    for link in workbook.package.relationships(workbook.part, "chartsheet"):
        for view in workbook.package.xml(link.target).iterfind(f"{_VIEW}[@tabSelected]"):
            workbook.package.edit(link.target)
            del view.attrib["tabSelected"]
    for view in _views_to_edit(sheet):
        view.set("tabSelected", "1")
    windows, place = workbook.child("bookViews"), workbook.entries.index(sheet.entry)
    for window in windows.findall(f"{X}workbookView") or [
        xml.child_in_order(windows, f"{X}workbookView", ["workbookView"])
    ]:
        window.set("activeTab", str(place))
        if int(window.get("firstSheet", 0)) > place:
            window.set("firstSheet", str(place))


@on_file(SelectCell)
def _select(workbook: Workbook, selecting: SelectCell) -> None:
    sheet = workbook.sheet(selecting.sheet)
    if cell := selecting.cell:
        for view in _views_to_edit(sheet):
            if (selection := _selection(view)) is None:
                selection = xml.insert_in_order(view, element("selection"), ("selection", "pivotSelection", "extLst"))
            selection.attrib.clear()
            selection.attrib.update({"pane": _active_pane(view), "activeCell": cell, "sqref": cell})
            _scroll_to(view, Area.of(cell))
    if selecting.activate:
        _activate(workbook, sheet)
