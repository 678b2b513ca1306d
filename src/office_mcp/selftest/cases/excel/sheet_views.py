"""How a sheet looks on the screen."""

from typing import Any

from office_mcp.model.arguments import Json
from office_mcp.selftest.case import Case
from office_mcp.selftest.cases.excel.builders import has, op


def facts(workbook: Any, content: bytes) -> Json:
    """Without the selection, which follows the user's clicks."""
    views = {sheet.title: sheet.sheet_view for sheet in workbook.worksheets}
    return {
        "grid": {
            name: [view.showGridLines is not False, view.showRowColHeaders is not False] for name, view in views.items()
        },
        "zoom": {name: view.zoomScale or 100 for name, view in views.items()},
    }


CASES = [
    Case(
        "hide a sheet's grid and select a cell",
        [op("set_sheet_view", sheet="sheet1", gridlines=False, headings=False, active_cell="C3", activate=True)],
        has(grid=[False, False]),
        covers=["show_grid", "select_cell"],
    ),
    Case(
        "zoom a sheet",
        [op("set_sheet_view", sheet="Sheet1", zoom=85)],
        has(zoom=85),
        covers=["set_zoom"],
        file_only="Office.js zooms only the window on top, which may be another workbook's.",
    ),
]
