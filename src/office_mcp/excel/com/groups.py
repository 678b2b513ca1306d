"""Groups of rows and columns through COM."""

from office_mcp.com.dispatch import ComObject
from office_mcp.com.handlers import on_com
from office_mcp.excel.com.ranges import lines_on, sheet_of
from office_mcp.excel.primitives.groups import SetOutlineLevels, SetSummarySide

_XL_SUMMARY_ABOVE, _XL_SUMMARY_BELOW, _XL_SUMMARY_ON_LEFT, _XL_SUMMARY_ON_RIGHT = 0, 1, -4131, -4152


@on_com(SetOutlineLevels)
def _set_levels(book: ComObject, change: SetOutlineLevels) -> None:
    for span in change.spans:
        # A line in no group has level 1.
        lines_on(sheet_of(book, change.sheet), change.axis, span.first, span.last).put("OutlineLevel", span.level + 1)


@on_com(SetSummarySide)
def _set_summary_side(book: ComObject, change: SetSummarySide) -> None:
    outline = sheet_of(book, change.sheet).child("Outline")
    if change.axis == "rows":
        outline.put("SummaryRow", _XL_SUMMARY_BELOW if change.after else _XL_SUMMARY_ABOVE)
    else:
        outline.put("SummaryColumn", _XL_SUMMARY_ON_RIGHT if change.after else _XL_SUMMARY_ON_LEFT)
