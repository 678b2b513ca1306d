"""How a sheet prints."""

from typing import Any

from office_mcp.model.arguments import Json
from office_mcp.selftest.case import Case
from office_mcp.selftest.cases.excel.builders import has, op

_USUAL_INCHES = {"left": 0.7, "right": 0.7, "top": 0.75, "bottom": 0.75, "header": 0.3, "footer": 0.3}
_HEADERS = ("oddHeader", "oddFooter", "firstHeader", "firstFooter", "evenHeader", "evenFooter")


def _page(sheet: Any) -> Json:
    """Without what a new sheet has. Its paper is the printer's, which is Letter or A4."""
    setup, fitting = sheet.page_setup, sheet.sheet_properties.pageSetUpPr
    fits = fitting and fitting.fitToPage
    options = ("horizontalCentered", "verticalCentered", "gridLines", "headings")
    found = {
        "landscape": setup.orientation == "landscape",
        "paper": setup.paperSize not in (1, 9) and setup.paperSize,
        "fit": fits and [1 if pages is None else pages for pages in (setup.fitToWidth, setup.fitToHeight)],
        "scale": not fits and setup.scale != 100 and setup.scale,
        "first_number": setup.useFirstPageNumber and setup.firstPageNumber,
        "across": setup.pageOrder == "overThenDown",
        "plain": setup.blackAndWhite,
        "options": [name for name in options if getattr(sheet.print_options, name)],
        "margins": {
            side: points
            for side, usual in _USUAL_INCHES.items()
            if (points := round(getattr(sheet.page_margins, side) * 72)) != round(usual * 72)
        },
        "areas": sorted(area.coord for area in sheet._print_area),
        "titles": [each for each in (sheet.print_title_rows, sheet.print_title_cols) if each],
        "row_breaks": [each.id for each in sheet.row_breaks.brk],
        "column_breaks": [each.id for each in sheet.col_breaks.brk],
        "different": [name for name in ("differentFirst", "differentOddEven") if getattr(sheet.HeaderFooter, name)],
        **{name: str(item) for name in _HEADERS if (item := getattr(sheet, name))},
    }
    return {name: fact for name, fact in found.items() if fact}


def facts(workbook: Any, content: bytes) -> Json:
    return {"page": {sheet.title: _page(sheet) for sheet in workbook.worksheets}}


CASES = [
    Case(
        "set up a sheet's pages",
        [
            op("set_page", sheet="sheet1", orientation="landscape", paper="A3", pages_wide=1, margins=36, top_margin=72)
            | {"print_area": "A1:F40,H1:J9", "title_rows": "1:2", "title_columns": "", "first_page_number": 3}
            | {"row_breaks": [21, 11], "column_breaks": ["D"], "across_first": True, "black_and_white": True}
            | {"center_horizontally": True, "print_gridlines": True, "first_header": "Cover", "even_footer": "{sheet}"}
            | {"footer": {"left": "R&D", "right": "{page} of {pages}"}}
        ],
        has(
            page={
                "landscape": True,
                "paper": 8,
                "fit": [1, 0],
                "first_number": 3,
                "across": True,
                "plain": True,
                "options": ["horizontalCentered", "gridLines"],
                "margins": {"left": 36, "right": 36, "top": 72, "bottom": 36},
                "areas": ["A1:F40", "H1:J9"],
                "titles": ["$1:$2"],
                "row_breaks": [10, 20],
                "column_breaks": [3],
                "different": ["differentFirst", "differentOddEven"],
                "oddFooter": "&LR&&D&COld&R&P of &N",
                "firstHeader": "&CCover",
                "firstFooter": "&LR&&D&COld&R&P of &N",
                "evenFooter": "&C&A",
            }
        ),
        setup=[op("set_page", sheet="Sheet1", scale=80, title_columns="A", footer="Old", row_breaks=[5, 11])],
        covers=["put_page", "put_page_breaks"],
    )
]
