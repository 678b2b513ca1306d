"""The widths of columns and the hidden rows that a sheet's XML states."""

import math
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Mapping
from copy import deepcopy

from office_mcp.common.font_widths import estimate_width
from office_mcp.common.units import POINTS_PER_PIXEL
from office_mcp.excel.cells.addresses import Area
from office_mcp.excel.cells.display_width import shown_text
from office_mcp.excel.package.cell_markup import Cell
from office_mcp.excel.package.colours import Colours
from office_mcp.excel.package.markup import X, element, is_true
from office_mcp.excel.package.rows import Block
from office_mcp.excel.package.sheet_part import SheetPart
from office_mcp.excel.package.style_properties import properties_of
from office_mcp.excel.package.workbook import Sheet, Workbook
from office_mcp.ooxml.xml import Element

PADDING_PIXELS = 5
WIDEST_COLUMN = 255
_HIDDEN_ROW = re.compile(rb"""<row r="(\d+)"[^>]*\s(?:hidden=["'](?:1|true)|ht=["']0(?:\.0*)?["'])""")
_FITTED_ROW = re.compile(rb"""<row r="(\d+)"(?![^>]*\scustomHeight=["'][1t])[^>]*\sht=["']([\d.]+)""")
_LEAST_LINE_SPACING = 1.25


def digit_points(workbook: Workbook) -> float:
    """A file counts widths in digits of its default font, each a whole number of pixels (ECMA-376 18.3.1.13)."""
    font = properties_of(workbook.styles, Colours(workbook), 0)
    pixels = estimate_width("0", str(font["font"])) * float(font["font_size"] or 11) / POINTS_PER_PIXEL
    return max(round(pixels), 1) * POINTS_PER_PIXEL


def standard_width(sheet: Sheet) -> float:
    """The default width in digits. If none is stated, Excel pads the base width and rounds up to a multiple of eight
    pixels.
    """
    given = next((dict(each.attrib) for each in sheet.tree.iter(f"{X}sheetFormatPr")), {})
    if "defaultColWidth" in given:
        return float(given["defaultColWidth"])
    digit = digit_points(sheet.workbook) / POINTS_PER_PIXEL
    return in_256ths(math.ceil((int(given.get("baseColWidth", 8)) * digit + PADDING_PIXELS) / 8) * 8 / digit)


def standard_points(sheet: Sheet) -> float:
    """The width of a column that states none."""
    return round(standard_width(sheet) * digit_points(sheet.workbook) / POINTS_PER_PIXEL) * POINTS_PER_PIXEL


def in_256ths(width: float) -> float:
    return math.floor(width * 256) / 256


def _span(entry: Element) -> tuple[int, int]:
    return int(entry.get("min", 1)), int(entry.get("max", 1))


class _ColumnIndex:
    """A sheet's `col` elements from left to right."""

    def __init__(self, sheet: SheetPart) -> None:
        stored = sheet.tree.findall(f"{X}cols/{X}col")
        self.entries = sorted(stored, key=_span)
        self.is_stored_in_order = self.entries == stored

    def positions(self, first: int, last: int) -> slice:
        """Of the entries that have any of these columns."""
        start = bisect_left(self.entries, first, key=lambda entry: _span(entry)[1])
        return slice(start, bisect_right(self.entries, last, start, key=lambda entry: _span(entry)[0]))


def stated_columns(sheet: Sheet, first: int, last: int) -> list[Element]:
    """The `col` elements that have any of these columns, for reading."""
    index = sheet.remember(_ColumnIndex, "cols")
    return index.entries[index.positions(first, last)]


def column_entries(sheet: Sheet, first: int, last: int) -> list[Element]:
    """`col` elements that cover just these columns, split from wider ones or made as needed."""
    with sheet.maintaining(_ColumnIndex, "cols") as index:
        listed = sheet.child("cols")
        if not index.is_stored_in_order:
            listed[:], index.is_stored_in_order = index.entries, True
        for edge in (first, last + 1):
            at = index.positions(edge, edge)
            for entry in index.entries[at][:1]:
                if _span(entry)[0] < edge:
                    entry.addnext(rest := deepcopy(entry))
                    entry.set("max", str(edge - 1))
                    rest.set("min", str(edge))
                    index.entries.insert(at.start + 1, rest)
        at, reached, covering = index.positions(first, last), first, list[Element]()
        for stated in [*index.entries[at], None]:
            start, end = (last + 1, last) if stated is None else _span(stated)
            if start > reached:
                width = f"{standard_width(sheet):.10g}"
                covering.append(added := element("col", min=str(reached), max=str(start - 1), width=width))
                listed.insert(at.start + len(covering) - 1, added)
            covering += [] if stated is None else [stated]
            reached = end + 1
        index.entries[at] = covering
    return covering


def widen_for_figures(sheet: Sheet, cells: Mapping[tuple[int, int], Cell]) -> None:
    """Widen the columns in which these dates and formatted numbers would show as ####, unless someone sized them."""
    workbook, numbers = sheet.workbook, defaultdict[tuple[int, int], list[float]](list)
    for (_, column), cell in cells.items():
        if isinstance(cell.value, int | float) and workbook.styles.number_format(cell.style) != "General":
            numbers[column, cell.style].append(cell.value)
    for (column, style), values in numbers.items():
        stated = next((dict(entry.attrib) for entry in stated_columns(sheet, column, column)), {})
        width = float(stated.get("width", standard_width(sheet)))
        if not width or (is_true(stated.get("customWidth")) and not is_true(stated.get("bestFit"))):
            continue
        look = properties_of(workbook.styles, Colours(workbook), style)
        texts = (shown_text(value, workbook.styles.number_format(style)) for value in (min(values), max(values)))
        points = max(estimate_width(text, str(look["font"])) for text in texts) * float(look["font_size"] or 11)
        padding, digit = PADDING_PIXELS * POINTS_PER_PIXEL, digit_points(workbook)
        if points + padding > width * digit:
            fitted = min(in_256ths((points + 2 * padding) / digit), WIDEST_COLUMN)
            (entry,) = column_entries(sheet, column, column)
            entry.attrib.update({"width": f"{fitted:.10g}", "bestFit": "1", "customWidth": "1"})


def hidden_rows(sheet: Sheet, area: Area) -> list[int]:
    """The hidden rows of an area. This is quicker than reading every row's size."""
    return [number for block in sheet.blocks_in(area) for number in _hidden_in(block) if number in area.rows]


def _hidden_in(block: Block) -> list[int]:
    if _hidden_in not in block.memo:
        may_have = block.has(b"hidden=", b"h") or block.has(b"ht=", b"h")
        block.memo[_hidden_in] = list(map(int, _HIDDEN_ROW.findall(block.markup))) if may_have else []
    rows: list[int] = block.memo[_hidden_in]
    return rows


def forget_fitted_heights(sheet: Sheet, area: Area, font_size: float | None) -> None:
    """Let rows grow that are too low for a font, or without one all rows, for text that now wraps.

    Excel keeps a stored height when it opens a file, even one that it only fitted, and fits the rows that have none.
    """
    least = font_size * _LEAST_LINE_SPACING if font_size else math.inf
    found = (
        each
        for block in sheet.blocks_in(area)
        for each in _FITTED_ROW.findall(block.markup, *block.span(area.top, area.bottom))
    )
    if numbers := [int(row) for row, height in found if int(row) in area.rows and 0 < float(height) < least]:
        sheet.set_row_attributes(numbers, ht=None)
