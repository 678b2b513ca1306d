"""Setting up a copy of a workbook so that LibreOffice prints the right cells, with the values that a read gives."""

import re
from functools import partial

from lxml import etree

from office_mcp.excel.cells.addresses import WHOLE_SHEET, Area, Ref, parse_area
from office_mcp.excel.file.drawings import measure_drawing, place_drawing
from office_mcp.excel.package.cell_markup import Cell
from office_mcp.excel.package.drawings import D, drawing_index
from office_mcp.excel.package.markup import MAIN, R_ID, X, is_true
from office_mcp.excel.package.workbook import Sheet, Workbook
from office_mcp.model.report import Report
from office_mcp.ooxml import xml
from office_mcp.ooxml.package import Package
from office_mcp.ooxml.xml import Element
from office_mcp.rendering import newer_charts
from office_mcp.rendering.chart_cells import chart_labels, chart_points, pin_category_formats
from office_mcp.rendering.row_heights import fit_rows
from office_mcp.rendering.sparklines import draw_sparklines
from office_mcp.rendering.table_styles import paint_table_styles

_PRINTING = ("printOptions", "pageMargins", "pageSetup", "headerFooter", "rowBreaks", "colBreaks")
_PAPER_A3 = "8"
_EMU_PER_ROW, _EMU_PER_COLUMN = 190_500, 609_600
_ELEMENT = rb"<f(?=[\s/>])%s[^>]*?(?:/>|>[^<]*</f>)"
# An empty value is a result only in a cell that says it holds text.
_RESULT = rb"\s*<v(?:\s[^>]*)?>[^<]"
_EMPTY_TEXT = re.compile(rb'(<c\s[^>]*t="str"[^>]*>)<f(?=[\s/>])(?![^>]*"shared")[^>]*>[^<]*</f>(?=<v ?/>|<v></v>)')
_WITHOUT_RESULT = re.compile(rb'<c\s(?![^>]*t="str")[^>]*>\s*(?>%s)(?!%s)' % (_ELEMENT % b"", _RESULT))
_MAY_REFER = re.compile(rb"<(?:\w+:)?(?:f|formula|cfvo)[\s/>]")
_ANY_FORMULA = re.compile(_ELEMENT % b"")
_LONE_FORMULA = re.compile(rb"(?>%s)(?=%s)" % (_ELEMENT % b'(?![^>]*"shared")', _RESULT))


def drawn_areas(sheet: Sheet) -> list[Area]:
    """The cells under charts, pictures and shapes. Where only a size is stored, it assumes default cells."""
    package = sheet.workbook.package
    drawing = package.related(sheet.part, "drawing")
    return [_anchor_area(anchor) for anchor in package.xml(drawing).iterfind(".//{*}from/..")] if drawing else []


def _anchor_area(anchor: Element) -> Area:
    def cell(corner: str) -> tuple[int, int]:
        row, column = (int(anchor.findtext(f"{{*}}{corner}/{{*}}{axis}") or 0) + 1 for axis in ("row", "col"))
        return row, column

    top, left = cell("from")
    if (size := anchor.find("{*}ext")) is None:
        bottom, right = cell("to")
        return Area(top, left, max(top, bottom), max(left, right))
    return Area.at(top, left, int(size.get("cy", 0)) // _EMU_PER_ROW + 2, int(size.get("cx", 0)) // _EMU_PER_COLUMN + 2)


def print_only(workbook: Workbook, name: str, area: Area | None) -> None:
    """Make one sheet, or one area of it, all that prints. Without an area the sheet's own print area applies."""
    index = [entry.get("name") for entry in workbook.entries].index(name)
    for entry in workbook.entries:
        entry.set("state", "visible" if entry.get("name") == name else "hidden")
    for view in workbook.edit().iter(f"{X}workbookView"):
        view.set("activeTab", str(index))
    names = workbook.child("definedNames")
    for defined in names.findall("*[@name='_xlnm.Print_Area']"):
        if area or defined.get("localSheetId") != str(index):
            names.remove(defined)
    if area:
        defined = etree.SubElement(names, f"{X}definedName", name="_xlnm.Print_Area", localSheetId=str(index))
        defined.text = Ref(name, area).absolute


def as_on_screen(sheet: Sheet, area: Area) -> None:
    """Set a sheet up to print as one page with headings, its gridlines if shown, and no margins or headers."""
    # LibreOffice prints nothing for cells that have colours and no content.
    if all(cell.value in (None, "") and not cell.formula for _, _, cell in sheet.cells(area)):
        sheet.write([(area.top, area.left, Cell(" ", style=sheet.styles(area.corner)[0][0]))])
    names, root = sheet.workbook.child("definedNames"), sheet.edit()
    for titles in names.findall("*[@name='_xlnm.Print_Titles']"):
        names.remove(titles)
    for element in [element for name in _PRINTING for element in root.findall(X + name)]:
        root.remove(element)
    xml.child_in_order(sheet.child("sheetPr"), f"{X}pageSetUpPr", ["pageSetUpPr"]).set("fitToPage", "1")
    view = root.find(f"{X}sheetViews/{X}sheetView")
    gridlines = "1" if view is None else view.get("showGridLines", "1")
    sheet.child("printOptions").attrib.update({"headings": "1", "gridLines": gridlines})
    margins = ("left", "right", "top", "bottom", "header", "footer")
    sheet.child("pageMargins").attrib.update(dict.fromkeys(margins, "0.1"))
    sheet.child("pageSetup").attrib.update({"paperSize": _PAPER_A3, "orientation": "landscape"})


def with_values(workbook: Workbook, report: Report, area: Area = WHOLE_SHEET) -> Package:
    """The package with results in place of formulas, since LibreOffice lacks newer functions and differs on others.

    What it would not draw is painted in, within `area` of each sheet that is shown.
    """
    package, settings = workbook.package, workbook.tree.find(f"{X}calcPr")
    workbook.flush()
    stale = settings is not None and is_true(settings.get("fullCalcOnLoad"))
    if stale or any(_WITHOUT_RESULT.search(package.read(sheet.part)) for sheet in workbook.sheets):
        _store_our_results(workbook, report)
    for sheet in (each for each in workbook.sheets if _is_shown(each.entry)):
        paint_table_styles(sheet, area)
        fit_rows(sheet, area)
        _anchor_at_both_corners(sheet)
        draw_sparklines(sheet, area)
    workbook.flush()
    parts = {link.id: link.target for link in package.relationships(workbook.part)}
    visible = [parts.get(entry.get(R_ID, ""), "") for entry in workbook.entries if _is_shown(entry)]
    drawings = [drawing for part in visible if (drawing := package.related(part, "drawing"))]
    pin_category_formats(workbook, drawings)
    points, labels = partial(chart_points, workbook), partial(chart_labels, workbook)
    newer_charts.replace_newer_charts(package, drawings, report, points, labels)
    for sheet in workbook.sheets:
        _flatten_pivot_tables(sheet)
        _strip_formulas(package, sheet.part)
    _empty_hidden_sheets(workbook)
    return package


def _anchor_at_both_corners(sheet: Sheet) -> None:
    """LibreOffice's columns are a little wider than Excel's, so a drawing with a fixed size would cover other cells."""
    package = sheet.workbook.package
    if (part := package.related(sheet.part, "drawing")) is None:
        return
    index = drawing_index(package, part)
    for drawn in [*index.named(None), *index.shapes(None)]:
        # A picture would lose its proportions.
        if drawn.anchor.tag == f"{D}oneCellAnchor" and drawn.kind != "image" and not drawn.is_grouped:
            box = measure_drawing(sheet, drawn).box
            drawn.anchor.tag = f"{D}twoCellAnchor"
            place_drawing(sheet, drawn, box)


def _strip_formulas(package: Package, part: str) -> None:
    content = package.read(part)
    if _WITHOUT_RESULT.search(content):
        # A shared formula may be the text for a cell that still needs it.
        package.put(part, _LONE_FORMULA.sub(b"", _EMPTY_TEXT.sub(rb"\1", content)))
    elif _ANY_FORMULA.search(content):
        package.put(part, _ANY_FORMULA.sub(b"", content))


def _empty_hidden_sheets(workbook: Workbook) -> None:
    """Loading cells is most of LibreOffice's time on a large workbook, so drop those that nothing printed needs."""
    shown = [workbook.find(entry.get("name", "")) for entry in workbook.entries if _is_shown(entry)]
    if all(sheet and _is_self_contained(sheet) for sheet in shown):
        for sheet in [sheet for sheet in workbook.sheets if not _is_shown(sheet.entry)]:
            workbook.package.put(sheet.part, f'<worksheet xmlns="{MAIN}"><sheetData/></worksheet>'.encode())


def _flatten_pivot_tables(sheet: Sheet) -> None:
    """Leave only the cells of pivot tables. LibreOffice would refresh them, and show other labels and figures."""
    package = sheet.workbook.package
    for link in package.relationships(sheet.part):
        if link.kind == "pivotTable" and link.target in package:
            location = package.xml(link.target).find(f"{X}location")
            area = None if location is None else parse_area(location.get("ref", ""))
            if area and any(cell.value is not None for _, _, cell in sheet.cells(area)):
                package.unrelate(sheet.part, link.id)


def _is_shown(entry: Element) -> bool:
    return entry.get("state", "visible") == "visible"


def _is_self_contained(sheet: Sheet) -> bool:
    """Whether nothing on the sheet can refer to another sheet."""
    package = sheet.workbook.package
    plain = all(link.kind in ("table", "hyperlink", "printerSettings") for link in package.relationships(sheet.part))
    return plain and not _MAY_REFER.search(package.read(sheet.part))


def _store_our_results(workbook: Workbook, report: Report) -> None:
    workbook.calculation.refresh()
    results = {sheet: workbook.calculation.unstored(sheet, WHOLE_SHEET) for sheet in workbook.sheets}
    doubtful = [
        str(Ref.cell(sheet.name, *place))
        for sheet, found in results.items()
        for place, result in found.items()
        if result.doubt and _is_shown(sheet.entry)
    ]
    for sheet, found in results.items():
        sheet.store_results({place: result.value for place, result in found.items()})
    workbook.flush()
    if doubtful:
        message = "These formulas have no trusted result. What is shown for them may differ from Excel's."
        report.warn("not_calculated", message, count=len(doubtful), cells=doubtful[:20])
