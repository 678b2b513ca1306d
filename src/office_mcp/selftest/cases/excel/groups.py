"""Groups of rows and columns."""

from typing import Any

from office_mcp.model.arguments import Json
from office_mcp.selftest.case import Case
from office_mcp.selftest.cases.excel.builders import has, op


def facts(workbook: Any, content: bytes) -> Json:
    """The projection of formats, which comes first, has given each column an entry of its own."""
    levels, sides = {}, {}
    for sheet in workbook.worksheets:
        lines, options = (
            [*sheet.row_dimensions.items(), *sheet.column_dimensions.items()],
            sheet.sheet_properties.outlinePr,
        )
        levels[sheet.title] = {str(key): line.outlineLevel for key, line in lines if line.outlineLevel}
        sides[sheet.title] = [
            name for name in ("summaryBelow", "summaryRight") if getattr(options, name, None) is False
        ]
    return {"outline": levels, "summaries_before": sides}


CASES = [
    Case(
        "group and ungroup lines",
        [
            op("group_rows", sheet="sheet1", at=2, count=4),
            op("ungroup_columns", sheet="Sheet1", at="C", count=2),
            op("show_outline_level", sheet="Sheet1", rows=2),
        ],
        has(outline={"2": 1, "3": 2, "4": 2, "5": 1, "B": 1}, heights={3: 0, 4: 0}, widths={"B": 0}),
        setup=[
            op("group_rows", sheet="Sheet1", at=3, count=2),
            op("group_columns", sheet="Sheet1", at="B", count=2, collapsed=True),
        ],
        covers=["set_outline_levels"],
    ),
    Case(
        "put the totals of groups first",
        [
            op("group_rows", sheet="Sheet1", at=2, summary="above"),
            op("group_columns", sheet="Sheet1", at=2, summary="left"),
        ],
        has(summaries_before=["summaryBelow", "summaryRight"]),
        covers=["set_summary_side"],
        file_only="Office.js has no setting for where an outline's totals are.",
    ),
]
