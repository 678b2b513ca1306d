"""The outline levels of a sheet's rows and columns, and the marks of its collapsed groups."""

import re
from typing import NamedTuple

from office_mcp.excel.cells.addresses import WHOLE_SHEET
from office_mcp.excel.cells.axes import Axis, limit_of
from office_mcp.excel.package.markup import X, attributes_of, is_true
from office_mcp.excel.package.sizes import column_entries, stated_columns
from office_mcp.excel.package.workbook import Sheet

SUMMARY_AFTER = {"rows": "summaryBelow", "columns": "summaryRight"}
DEEPEST_LEVEL = {"rows": "outlineLevelRow", "columns": "outlineLevelCol"}

_OUTLINED_ROW = re.compile(rb'<row r="(\d+)"([^>]*\s(?:outlineLevel|collapsed|hidden)\s*=[^>]*)')


class OutlinedLine(NamedTuple):
    """A row's or a column's place in the outline."""

    level: int = 0
    hidden: bool = False
    collapsed: bool = False


def outlined_lines(sheet: Sheet, axis: Axis, first: int, last: int) -> dict[int, OutlinedLine]:
    """By number. Lines that state nothing of the kind may be left out."""
    stated: dict[int, dict[str, str]] = {}
    if axis == "columns":
        for entry in stated_columns(sheet, first, last):
            numbers = range(max(first, int(entry.get("min", 1))), min(last, int(entry.get("max", 1))) + 1)
            stated |= {number: dict(entry.attrib) for number in numbers}
    else:
        for block in sheet.blocks_in(WHOLE_SHEET._replace(top=first, bottom=last)):
            found = _OUTLINED_ROW.findall(block.markup, *block.span(first, last))
            stated |= {int(row): attributes_of(rest) for row, rest in found if first <= int(row) <= last}
    return {
        number: OutlinedLine(
            int(each.get("outlineLevel", 0)), is_true(each.get("hidden")), is_true(each.get("collapsed"))
        )
        for number, each in stated.items()
    }


def has_summaries_after(sheet: Sheet, axis: Axis) -> bool:
    """Whether a group's total, and its button, stand below it or to its right."""
    options = sheet.tree.find(f"{X}sheetPr/{X}outlinePr")
    return options is None or is_true(options.get(SUMMARY_AFTER[axis], "1"))


def set_line_attribute(sheet: Sheet, axis: Axis, first: int, last: int, name: str, value: str | None) -> None:
    if axis == "rows":
        sheet.set_row_attributes(range(first, last + 1), **{name: value})
        return
    for entry in column_entries(sheet, first, last):
        entry.attrib.pop(name, "")
        if value:
            entry.set(name, value)


def mark_collapsed_groups(sheet: Sheet, axis: Axis, first: int, last: int) -> None:
    """After these lines were grouped, hidden or shown. The line beside a hidden group carries its plus sign."""
    if sheet.tree.find(f"{X}sheetFormatPr[@{DEEPEST_LEVEL[axis]}]") is None:
        return
    lines = outlined_lines(sheet, axis, max(first - 2, 1), min(last + 2, limit_of(axis)))
    step = 1 if has_summaries_after(sheet, axis) else -1
    for number in sorted({*lines, *(each + step for each in lines)}):
        own, detail = lines.get(number, OutlinedLine()), lines.get(number - step, OutlinedLine())
        collapsed = detail.hidden and detail.level > own.level
        is_near = max(first - 1, 1) <= number <= min(last + 1, limit_of(axis))
        if is_near and not own.hidden and collapsed != own.collapsed:
            set_line_attribute(sheet, axis, number, number, "collapsed", "1" if collapsed else None)
