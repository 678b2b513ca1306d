"""Row heights and column widths in a package."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from office_mcp.common.font_widths import estimate_width
from office_mcp.common.units import POINTS_PER_PIXEL
from office_mcp.excel.cells.addresses import MAX_COLUMNS, WHOLE_SHEET, Area
from office_mcp.excel.cells.display_width import shown_text
from office_mcp.excel.cells.values import Stored
from office_mcp.excel.package.colours import Colours
from office_mcp.excel.package.markup import X, is_true
from office_mcp.excel.package.outline import mark_collapsed_groups
from office_mcp.excel.package.sizes import (
    PADDING_PIXELS,
    WIDEST_COLUMN,
    column_entries,
    digit_points,
    in_256ths,
    standard_width,
    stated_columns,
)
from office_mcp.excel.package.style_properties import properties_of
from office_mcp.excel.package.workbook import Sheet, Workbook
from office_mcp.excel.primitives.sizes import SetSizes, SizeChange, Sizes, SizeSpan, SizesState
from office_mcp.model.app import on_file
from office_mcp.ooxml.xml import Element

_FILTER_BUTTON_POINTS = 12


def _stated_columns(sheet: Sheet, probe: Sizes) -> Iterator[SizeSpan]:
    digit, standard = digit_points(sheet.workbook), standard_width(sheet)
    for entry in stated_columns(sheet, probe.first, probe.last):
        width = float(entry.get("width", standard))
        pixels, usual = (round(each * digit / POINTS_PER_PIXEL) for each in (width, standard))
        size = None if pixels == usual else pixels * POINTS_PER_PIXEL
        first, last = int(entry.get("min", 1)), min(int(entry.get("max", 1)), MAX_COLUMNS)
        yield SizeSpan(first=first, last=last, size=size, hidden=is_true(entry.get("hidden")) or not width)


def _stated_rows(sheet: Sheet, area: Area) -> Iterator[SizeSpan]:
    usual = next((float(each.get("defaultRowHeight", 15)) for each in sheet.tree.iter(f"{X}sheetFormatPr")), 15)
    for block in sheet.blocks_in(area):
        for head in re.findall(
            rb'<row r="\d+"[^>]*\b(?:ht|hidden)=[^>]*', block.markup[slice(*block.span(area.top, area.bottom))]
        ):
            given = {name.decode(): value.decode() for name, value in re.findall(rb"""(\w+)=["']([^"']*)""", head)}
            height, number = float(given.get("ht", usual)), int(given["r"])
            size, hidden = None if height == usual else height, is_true(given.get("hidden")) or not height
            yield SizeSpan.model_construct(first=number, last=number, size=size, hidden=hidden)


@on_file(Sizes)
def _read(workbook: Workbook, probe: Sizes) -> SizesState:
    if (sheet := workbook.find(probe.sheet)) is None:
        return SizesState(stretches=[])
    rows = WHOLE_SHEET._replace(top=probe.first, bottom=probe.last)
    stated = _stated_rows(sheet, rows) if probe.axis == "rows" else _stated_columns(sheet, probe)
    stretches, reached = [], probe.first
    for stretch in [*sorted(stated, key=lambda stretch: stretch.first), None]:
        start = probe.last + 1 if stretch is None else min(stretch.first, probe.last + 1)
        if start > reached:
            stretches.append(SizeSpan(first=reached, last=start - 1, size=None, hidden=False))
            reached = start
        if stretch and reached <= (last := min(stretch.last, probe.last)):
            stretches.append(stretch.model_copy(update={"first": reached, "last": last}))
            reached = last + 1
    return SizesState.of(stretches)


@on_file(SetSizes)
def _set(workbook: Workbook, sizes: SetSizes) -> None:
    sheet = workbook.sheet(sizes.sheet)
    for sizing in sizes.sizings:
        (_size_rows if sizes.axis == "rows" else _size_columns)(sheet, sizing)
        mark_collapsed_groups(sheet, sizes.axis, sizing.first, sizing.last)


def _size_rows(sheet: Sheet, sizing: SizeChange) -> None:
    """Excel fits a row that states no height when it opens the file."""
    area, to = WHOLE_SHEET._replace(top=sizing.first, bottom=sizing.last), sizing.to
    if to == "hidden":
        sheet.set_row_attributes(area.rows, hidden="1")
    elif not isinstance(to, str):
        sheet.set_row_attributes(area.rows, ht=f"{to:g}", customHeight="1", hidden=None)
    else:
        stated = list(_stated_rows(sheet, area))
        numbers = [stretch.first for stretch in stated if stretch.first in area.rows]
        if to != "shown":
            sheet.set_row_attributes(numbers, ht=None, customHeight=None)
        if to != "fit":
            flat = (
                [row.number for row in sheet.rows(area) if float(row.attributes.get("ht", 1)) == 0] if numbers else []
            )
            sheet.set_row_attributes(flat, ht=None, customHeight=None)
            sheet.set_row_attributes(numbers, hidden=None)


def _size_columns(sheet: Sheet, sizing: SizeChange) -> None:
    digit = digit_points(sheet.workbook)

    def resize(entry: Element, points: float | None) -> None:
        pixels = points and max(round(points / POINTS_PER_PIXEL), 1) * POINTS_PER_PIXEL
        entry.set("width", f"{min(in_256ths(pixels / digit), WIDEST_COLUMN) if pixels else standard_width(sheet):.10g}")
        entry.attrib.pop("bestFit", "")
        entry.set("customWidth", "1" if points else "0")

    if sizing.to == "fit":
        top, bottom = sizing.measuring or (WHOLE_SHEET.top, WHOLE_SHEET.bottom)
        for column, points in _fitting_widths(sheet, Area(top, sizing.first, bottom, sizing.last)).items():
            resize(column_entries(sheet, column, column)[0], points)
        return
    for entry in column_entries(sheet, sizing.first, sizing.last):
        entry.attrib.pop("hidden", "")
        if sizing.to == "hidden":
            entry.set("hidden", "1")
        elif sizing.to != "shown" or not float(entry.get("width", 0)):
            resize(entry, None if isinstance(sizing.to, str) else sizing.to)


def _filter_buttons(workbook: Workbook, sheet: Sheet) -> set[tuple[int, int]]:
    """The row and column of each cell that shows a filter's button."""
    tables = [workbook.package.xml(part) for part, table in workbook.tables().items() if table.sheet == sheet.name]
    filters = [each for root in (sheet.tree, *tables) for each in root.findall(f"{X}autoFilter")]
    areas = [Area.of(each.get("ref", "A1")) for each in filters]
    return {(area.top, column) for area in areas for column in area.columns}


def _fitting_widths(sheet: Sheet, area: Area) -> dict[int, float]:
    """In points, for the columns that have something to show. As in Excel, merged cells do not count."""
    workbook, colours = sheet.workbook, Colours(sheet.workbook)
    workbook.calculation.refresh()
    look = cache(lambda style: properties_of(workbook.styles, colours, style))
    wide = [merge for merge in sheet.merges() if merge.width > 1]
    merged = {(merge.top, merge.left) for merge in wide}
    buttons = _filter_buttons(workbook, sheet)

    @cache
    def points(text: str, style: int) -> float:
        shown = look(style)
        pieces = text.split() if shown["wrap"] else [text.replace("\n", "")]
        ems = max((estimate_width(piece, str(shown["font"])) for piece in pieces), default=0)
        return ems * float(shown["font_size"] or 11) * (1.06 if shown["bold"] else 1) + 6.75 * float(
            shown["indent"] or 0
        )

    # Of the numbers in one format, only the extremes can be the widest, unless the format shows every digit.
    candidates: dict[tuple[int, int, bool], set[Stored]] = defaultdict(set)
    for row, column, cell in sheet.cells(area):
        if (value := cell.value) is not None and (row, column) not in merged:
            if type(value) in (int, float) and look(cell.style)["number_format"] == "General":
                value = "0" * len(f"{value:.10g}")
            candidates[column, cell.style, (row, column) in buttons].add(value)
    widths: dict[int, float] = {}
    for (column, style, button), values in candidates.items():
        numbers = sorted(value for value in values if isinstance(value, int | float))
        for value in values.difference(numbers[1:-1], [""]):
            needed = points(shown_text(value, workbook.styles.number_format(style)), style)
            widths[column] = max(widths.get(column, 0), needed + _FILTER_BUTTON_POINTS if button else needed)
    return {column: width + 2 * PADDING_PIXELS * POINTS_PER_PIXEL for column, width in widths.items()}
