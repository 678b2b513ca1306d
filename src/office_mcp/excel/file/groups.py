"""Groups of rows and columns in a package."""

from office_mcp.excel.cells.axes import limit_of
from office_mcp.excel.package.markup import X
from office_mcp.excel.package.outline import (
    DEEPEST_LEVEL,
    SUMMARY_AFTER,
    has_summaries_after,
    mark_collapsed_groups,
    outlined_lines,
    set_line_attribute,
)
from office_mcp.excel.package.workbook import Workbook
from office_mcp.excel.primitives.groups import (
    LevelSpan,
    OutlineLevels,
    OutlineLevelsState,
    SetOutlineLevels,
    SetSummarySide,
    SummarySide,
    SummarySideState,
)
from office_mcp.model.app import on_file
from office_mcp.ooxml import xml


@on_file(OutlineLevels)
def _levels(workbook: Workbook, probe: OutlineLevels) -> OutlineLevelsState:
    if (sheet := workbook.find(probe.sheet)) is None:
        return OutlineLevelsState(spans=[])
    lines = outlined_lines(sheet, probe.axis, probe.first, probe.last)
    levels = {number: line.level for number, line in lines.items() if line.level}
    edges = {probe.first, *levels, *(number + 1 for number in levels if number < probe.last)}
    starts = sorted(at for at in edges if at == probe.first or levels.get(at) != levels.get(at - 1))
    ends = [*starts[1:], probe.last + 1]
    spans = [LevelSpan(first=at, last=end - 1, level=levels.get(at, 0)) for at, end in zip(starts, ends, strict=True)]
    return OutlineLevelsState(spans=spans)


@on_file(SetOutlineLevels)
def _set_levels(workbook: Workbook, change: SetOutlineLevels) -> None:
    sheet, axis, attribute = workbook.sheet(change.sheet), change.axis, DEEPEST_LEVEL[change.axis]
    for span in change.spans:
        set_line_attribute(sheet, axis, span.first, span.last, "outlineLevel", str(span.level) if span.level else None)
    # Excel sizes the margin that holds the buttons from this.
    defaults = sheet.child("sheetFormatPr")
    deepest = max(int(defaults.get(attribute, 0)), *(span.level for span in change.spans))
    if any(span.was >= deepest > span.level for span in change.spans) and not _has_level(workbook, change, deepest):
        deepest = max((line.level for line in outlined_lines(sheet, axis, 1, limit_of(axis)).values()), default=0)
    defaults.attrib.update({"defaultRowHeight": defaults.get("defaultRowHeight", "15"), attribute: str(deepest)})
    mark_collapsed_groups(sheet, axis, change.spans[0].first, change.spans[-1].last)


def _has_level(workbook: Workbook, change: SetOutlineLevels, level: int) -> bool:
    """A quick look, which spares most steps of a long transaction from reading every row."""
    sheet, mark = workbook.sheet(change.sheet), b'outlineLevel="%d"' % level
    if change.axis == "columns":
        return bool(sheet.tree.xpath(f"boolean(*/*[@outlineLevel='{level}'][1])"))
    return any(mark in block.markup for block in sheet.blocks)


@on_file(SummarySide)
def _summary_side(workbook: Workbook, probe: SummarySide) -> SummarySideState:
    sheet = workbook.find(probe.sheet)
    return SummarySideState(after=sheet is None or has_summaries_after(sheet, probe.axis))


@on_file(SetSummarySide)
def _set_summary_side(workbook: Workbook, change: SetSummarySide) -> None:
    sheet = workbook.sheet(change.sheet)
    options = xml.child_in_order(sheet.child("sheetPr"), f"{X}outlinePr", ("outlinePr", "pageSetUpPr"))
    options.set(SUMMARY_AFTER[change.axis], str(int(change.after)))
    mark_collapsed_groups(sheet, change.axis, 1, limit_of(change.axis))
