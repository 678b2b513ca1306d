"""Stating the heights that Excel would give rows which state none. LibreOffice prints them at the standard height."""

import math
from functools import cache

from office_mcp.excel.cells.addresses import MAX_COLUMNS, Area
from office_mcp.excel.cells.wrapping import count_lines
from office_mcp.excel.package.colours import Colours
from office_mcp.excel.package.markup import RichText, X, is_true
from office_mcp.excel.package.measurements import rulers
from office_mcp.excel.package.rows import Row
from office_mcp.excel.package.style_properties import properties_of, runs_of
from office_mcp.excel.package.workbook import Sheet

# Calibri's rows are 15 points high at 11 points, and 46.5 at 36.
_LINE_SPACING, _PADDING, _TALLEST = 1.26, 1.1, 409
_CELL_INSET = 3


def _largest_run(text: object) -> float:
    sizes = runs_of(text.markup).iter(f"{X}sz") if isinstance(text, RichText) else ()
    return max((float(size.get("val", 0)) for size in sizes), default=0)


def fit_rows(sheet: Sheet, area: Area) -> None:
    """Make the rows of an area as tall as their largest font and their wrapped text need."""
    defaults = next((dict(each.attrib) for each in sheet.tree.iterfind(f"{X}sheetFormatPr")), {})
    if is_true(defaults.get("customHeight")):
        return
    styles, colours = sheet.workbook.styles, Colours(sheet.workbook)
    look = cache(lambda style: properties_of(styles, colours, style))
    columns, merges = rulers(sheet)[0], {(merge.top, merge.left): merge for merge in sheet.merges()}
    usual, needed = float(defaults.get("defaultRowHeight", 15)), dict[int, float]()
    for row, column, cell in sheet.cells(area._replace(left=1, right=MAX_COLUMNS)):
        shown, merge = look(cell.style), merges.get((row, column))
        if merge and merge.height > 1:
            continue
        size, lines = max(float(shown["font_size"] or 0), _largest_run(cell.value)), 1
        # As in Excel, merged cells do not make a row grow with their lines.
        if shown["wrap"] and isinstance(cell.value, str) and not merge:
            width = columns.distance_to(column) - columns.distance_to(column - 1) - _CELL_INSET
            lines = count_lines(cell.value, str(shown["font"]), size, bool(shown["bold"]), width) if width > 0 else 1
        if (height := lines * size * _LINE_SPACING + _PADDING) > needed.get(row, usual + _PADDING):
            needed[row] = height

    def state_height(row: Row) -> None:
        if "ht" not in row.attributes:
            row.attributes |= {"ht": str(min(math.ceil(needed[row.number]), _TALLEST)), "customHeight": "1"}

    sheet.edit_rows(needed, state_height)
