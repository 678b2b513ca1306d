"""A sheet's page set-up through COM."""

from typing import Any

from office_mcp.com.dispatch import ComObject
from office_mcp.com.handlers import on_com
from office_mcp.excel.cells.addresses import parse_areas
from office_mcp.excel.com.ranges import find_sheet, lines_on, sheet_of
from office_mcp.excel.primitives.page_setup import (
    AREAS,
    PRINTERS_PAPER,
    Page,
    PageSettings,
    PutPage,
    PutPageBreaks,
    Scaling,
)

_XL_AUTOMATIC, _XL_PAGE_BREAK_MANUAL, _XL_PAGE_BREAK_NONE = -4105, -4135, -4142
_MEMBERS = {
    "orientation": "Orientation",
    "paper": "PaperSize",
    "left_margin": "LeftMargin",
    "right_margin": "RightMargin",
    "top_margin": "TopMargin",
    "bottom_margin": "BottomMargin",
    "header_margin": "HeaderMargin",
    "footer_margin": "FooterMargin",
    "center_horizontally": "CenterHorizontally",
    "center_vertically": "CenterVertically",
    "print_gridlines": "PrintGridlines",
    "print_headings": "PrintHeadings",
    "black_and_white": "BlackAndWhite",
    "across_first": "Order",
    "first_page_number": "FirstPageNumber",
    "print_area": "PrintArea",
    "title_rows": "PrintTitleRows",
    "title_columns": "PrintTitleColumns",
    "different_first_page": "DifferentFirstPageHeaderFooter",
    "different_even_pages": "OddAndEvenPagesHeaderFooter",
}
_CONSTANTS: dict[str, dict[Any, int]] = {
    "orientation": {"portrait": 1, "landscape": 2},
    "across_first": {False: 1, True: 2},
    "first_page_number": {0: _XL_AUTOMATIC},
}


def _section(setup: ComObject, key: str) -> tuple[ComObject, str]:
    """The object and the property that hold a section's codes."""
    pages, edge, side = key.split(".")
    member = side.capitalize() + edge.capitalize()
    return (setup, member) if pages == "all" else (setup.child(f"{pages.capitalize()}Page").child(member), "Text")


def _setting(setup: ComObject, name: str) -> Any:
    if name == "scaling":
        if percent := setup.get("Zoom"):
            return Scaling(percent=int(percent))
        return Scaling(wide=int(setup.get("FitToPagesWide")), tall=int(setup.get("FitToPagesTall")))
    value = setup.get(_MEMBERS[name])
    return next((ours for ours, theirs in _CONSTANTS.get(name, {}).items() if theirs == value), value)


@on_com(Page)
def _read(book: ComObject, probe: Page) -> PageSettings:
    if (sheet := find_sheet(book, probe.sheet)) is None:
        return PageSettings()
    setup = sheet.child("PageSetup")
    sections = {key: owner.get(member) for key in probe.sections for owner, member in [_section(setup, key)]}
    settings = {name: _setting(setup, name) for name in probe.settings}
    return PageSettings.from_office(settings | {"sections": sections or None})


@on_com(PutPage)
def _put(book: ComObject, put: PutPage) -> None:
    setup = sheet_of(book, put.sheet).child("PageSetup")
    for name, value in put.page.given.items():
        if name == "scaling":
            setup.put("Zoom", value.percent or False)
            if not value.percent:
                setup.put("FitToPagesWide", value.wide or False)
                setup.put("FitToPagesTall", value.tall or False)
        elif name in AREAS:
            setup.put(_MEMBERS[name], ",".join(area.absolute for area in parse_areas(value)))
        elif (name, value) != ("paper", PRINTERS_PAPER):
            setup.put(_MEMBERS[name], _CONSTANTS.get(name, {}).get(value, value))
    for key, coded in (put.page.sections or {}).items():
        owner, member = _section(setup, key)
        owner.put(member, coded)


@on_com(PutPageBreaks)
def _put_breaks(book: ComObject, put: PutPageBreaks) -> None:
    sheet = sheet_of(book, put.sheet)
    for line in sorted(set(put.was) ^ set(put.before)):
        kind = _XL_PAGE_BREAK_MANUAL if line in put.before else _XL_PAGE_BREAK_NONE
        lines_on(sheet, put.axis, line, line).put("PageBreak", kind)
