"""A sheet's page set-up in a package."""

from typing import Any

from lxml import etree

from office_mcp.excel.cells.addresses import MAX_COLUMNS, MAX_ROWS, Area, Ref, parse_areas
from office_mcp.excel.cells.header_codes import join_sections, split_sections
from office_mcp.excel.file.names import find_name, store_name
from office_mcp.excel.formulas.spelling import from_file
from office_mcp.excel.formulas.tokens import tokens
from office_mcp.excel.package.markup import X, decode_text, encode_text, is_true
from office_mcp.excel.package.workbook import Sheet, Workbook
from office_mcp.excel.primitives.names import SetName
from office_mcp.excel.primitives.page_setup import (
    MARGINS,
    PRINTERS_PAPER,
    USUAL_MARGINS,
    Page,
    PageBreaks,
    PageBreaksState,
    PageSettings,
    PutPage,
    PutPageBreaks,
    Scaling,
)
from office_mcp.model.app import on_file
from office_mcp.ooxml import xml

_POINTS_PER_INCH = 72
_USUAL_INCHES = {
    name.removesuffix("_margin"): f"{points / _POINTS_PER_INCH:g}" for name, points in USUAL_MARGINS.items()
}
_FLAGS = {
    "center_horizontally": ("printOptions", "horizontalCentered"),
    "center_vertically": ("printOptions", "verticalCentered"),
    "print_gridlines": ("printOptions", "gridLines"),
    "print_headings": ("printOptions", "headings"),
    "black_and_white": ("pageSetup", "blackAndWhite"),
    "different_first_page": ("headerFooter", "differentFirst"),
    "different_even_pages": ("headerFooter", "differentOddEven"),
}
_PAGES = {"all": "odd", "even": "even", "first": "first"}
_HEADER_ORDER = ("oddHeader", "oddFooter", "evenHeader", "evenFooter", "firstHeader", "firstFooter")
_BREAKS = {"rows": ("rowBreaks", MAX_COLUMNS), "columns": ("colBreaks", MAX_ROWS)}
_PRINT_AREA, _PRINT_TITLES = "_xlnm.Print_Area", "_xlnm.Print_Titles"


def _attributes(sheet: Sheet, path: str) -> dict[str, str]:
    return next((dict(each.attrib) for each in sheet.tree.iterfind(X + path)), {})


def _named_areas(sheet: Sheet, name: str) -> list[Area] | str:
    """The areas of one of Excel's own names, or its formula if that is more than a list of areas."""
    entry = find_name(sheet.workbook, name, sheet.name)
    if entry is None or not entry.text:
        return []
    parts = [token for token in tokens(entry.text) if token.text.strip() not in (",", "")]
    if all(token.kind == "reference" for token in parts):
        return [Area.of(token.body) for token in parts]
    return from_file(entry.text)


def _titles(sheet: Sheet) -> dict[str, str]:
    found = _named_areas(sheet, _PRINT_TITLES)
    areas = [] if isinstance(found, str) else found
    return {
        "title_rows": next((str(area) for area in areas if area.whole_rows), ""),
        "title_columns": next((str(area) for area in areas if not area.whole_rows), ""),
    }


def _scaling(sheet: Sheet, setup: dict[str, str]) -> Scaling:
    if is_true(_attributes(sheet, f"sheetPr/{X}pageSetUpPr").get("fitToPage")):
        return Scaling(wide=int(setup.get("fitToWidth", 1)), tall=int(setup.get("fitToHeight", 1)))
    return Scaling(percent=int(setup.get("scale", 100)) or 100)


def _header_tag(key: str) -> str:
    pages, edge, _ = key.split(".")
    return X + _PAGES[pages] + edge.capitalize()


def _sections(sheet: Sheet, key: str) -> dict[str, str]:
    return split_sections(decode_text(sheet.tree.findtext(f"{X}headerFooter/{_header_tag(key)}") or ""))


@on_file(Page)
def _read(workbook: Workbook, probe: Page) -> PageSettings:
    if (sheet := workbook.find(probe.sheet)) is None:
        return PageSettings()
    setup, inches = _attributes(sheet, "pageSetup"), _USUAL_INCHES | _attributes(sheet, "pageMargins")
    area = _named_areas(sheet, _PRINT_AREA)
    settings: dict[str, Any] = {
        "orientation": "landscape" if setup.get("orientation") == "landscape" else "portrait",
        "paper": int(setup.get("paperSize", PRINTERS_PAPER)),
        "scaling": _scaling(sheet, setup),
        "across_first": setup.get("pageOrder") == "overThenDown",
        "first_page_number": int(setup.get("firstPageNumber", 1)) if is_true(setup.get("useFirstPageNumber")) else 0,
        "print_area": area if isinstance(area, str) else ",".join(map(str, area)),
        **_titles(sheet),
        **{name: round(float(inches[name.removesuffix("_margin")]) * _POINTS_PER_INCH, 2) for name in MARGINS},
        **{name: is_true(_attributes(sheet, tag).get(attribute)) for name, (tag, attribute) in _FLAGS.items()},
    }
    sections = {key: _sections(sheet, key)[key.rpartition(".")[2]] for key in probe.sections}
    return PageSettings(**{name: settings[name] for name in probe.settings}, sections=sections or None)


def _state(sheet: Sheet, tag: str, **attributes: object) -> None:
    """Set attributes of one of the sheet's children. None removes one, and a child goes with its last."""
    child = sheet.child(tag)
    for name, value in attributes.items():
        if value is None:
            child.attrib.pop(name, "")
        else:
            child.set(name, str(value))
    if not child.attrib and not len(child):
        sheet.tree.remove(child)


def _store_scaling(sheet: Sheet, scaling: Scaling) -> None:
    fitting = xml.child_in_order(sheet.child("sheetPr"), f"{X}pageSetUpPr", ["pageSetUpPr"])
    fitting.set("fitToPage", "0" if scaling.percent else "1")
    if scaling.percent:
        _state(sheet, "pageSetup", scale=scaling.percent)
    else:
        _state(sheet, "pageSetup", fitToWidth=scaling.wide, fitToHeight=scaling.tall)


def _store_areas(sheet: Sheet, name: str, areas: str) -> None:
    references = ",".join(Ref(sheet.name, area).absolute for area in parse_areas(areas))
    formula = areas if areas.startswith("=") else references and f"={references}"
    store_name(sheet.workbook, SetName.model_construct(name=name, sheet=sheet.name, formula=formula or None))


def _store_section(sheet: Sheet, key: str, coded: str) -> None:
    text = join_sections(_sections(sheet, key) | {key.rpartition(".")[2]: coded})
    headers = sheet.child("headerFooter")
    header = xml.child_in_order(headers, _header_tag(key), _HEADER_ORDER)
    header.text = encode_text(text)
    if text != text.strip():
        header.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
    if not text:
        headers.remove(header)
        _state(sheet, "headerFooter")


@on_file(PutPage)
def _put(workbook: Workbook, put: PutPage) -> None:
    sheet, given = workbook.sheet(put.sheet), put.page.given
    for name, value in given.items():
        if name in _FLAGS:
            tag, attribute = _FLAGS[name]
            _state(sheet, tag, **{attribute: 1 if value else None})
        elif name in MARGINS:
            inches = {name.removesuffix("_margin"): f"{value / _POINTS_PER_INCH:.10g}"}
            _state(sheet, "pageMargins", **_USUAL_INCHES | _attributes(sheet, "pageMargins") | inches)
        elif name == "orientation":
            _state(sheet, "pageSetup", orientation=value)
        elif name == "paper":
            _state(sheet, "pageSetup", paperSize=value or None, paperWidth=None, paperHeight=None)
        elif name == "across_first":
            _state(sheet, "pageSetup", pageOrder="overThenDown" if value else None)
        elif name == "first_page_number":
            _state(sheet, "pageSetup", firstPageNumber=value or None, useFirstPageNumber=1 if value else None)
        elif name == "scaling":
            _store_scaling(sheet, value)
        elif name == "print_area":
            _store_areas(sheet, _PRINT_AREA, value)
    if given.keys() & {"title_rows", "title_columns"}:
        titles = _titles(sheet) | given
        _store_areas(sheet, _PRINT_TITLES, f"{titles['title_columns']},{titles['title_rows']}")
    for key, coded in (put.page.sections or {}).items():
        _store_section(sheet, key, coded)


@on_file(PageBreaks)
def _breaks(workbook: Workbook, probe: PageBreaks) -> PageBreaksState:
    sheet = workbook.find(probe.sheet)
    entries = sheet.tree.findall(f"{X}{_BREAKS[probe.axis][0]}/{X}brk") if sheet else []
    return PageBreaksState(before=sorted({int(each.get("id", 0)) + 1 for each in entries if is_true(each.get("man"))}))


@on_file(PutPageBreaks)
def _put_breaks(workbook: Workbook, put: PutPageBreaks) -> None:
    sheet, (tag, length) = workbook.sheet(put.sheet), _BREAKS[put.axis]
    breaks = sheet.child(tag)
    breaks.clear()
    for line in put.before:
        etree.SubElement(breaks, f"{X}brk", id=str(line - 1), max=str(length - 1), man="1")
    count = len(breaks) or None
    _state(sheet, tag, count=count, manualBreakCount=count)
