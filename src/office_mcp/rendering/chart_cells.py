"""What the cells behind a workbook's charts hold and show, for the copy that LibreOffice prints."""

import contextlib
from collections.abc import Iterable

from office_mcp.common.number_formats import FormatError, format_value
from office_mcp.excel.cells.addresses import Area, parse_area, split_sheet
from office_mcp.excel.cells.values import Error
from office_mcp.excel.package.workbook import Sheet, Workbook
from office_mcp.ooxml.charts.content import Point
from office_mcp.ooxml.charts.markup import C

_MOST_POINTS = 10_000


def _cells_of(workbook: Workbook, reference: str) -> tuple[Sheet, Area] | None:
    """Excel gives the newer charts their cells through hidden names."""
    named = {name.name: name.formula[1:] for name in workbook.names()}
    name, address = split_sheet(named.get(reference, reference))
    sheet, area = workbook.find(name or ""), parse_area(address)
    return None if sheet is None or area is None or area.size > _MOST_POINTS else (sheet, area)


def chart_points(workbook: Workbook, reference: str) -> list[Point] | None:
    """The values of a chart's reference, or None unless it is one block of this workbook."""
    if (cells := _cells_of(workbook, reference)) is None:
        return None
    sheet, area = cells
    return [None if isinstance(value, Error) else value for row in sheet.values(area) for value in row]


def _number_formats(workbook: Workbook, reference: str) -> list[str]:
    if (cells := _cells_of(workbook, reference)) is None:
        return []
    sheet, area = cells
    return [workbook.styles.number_format(style) for row in sheet.styles(area) for style in row]


def chart_labels(workbook: Workbook, reference: str) -> list[Point]:
    """The categories of a chart's reference, with dates and other numbers as their cells show them."""
    labels = chart_points(workbook, reference) or []
    for place, (label, code) in enumerate(zip(labels, _number_formats(workbook, reference), strict=False)):
        if isinstance(label, int | float) and code != "General":
            with contextlib.suppress(FormatError):
                labels[place] = format_value(label, code, date1904=workbook.date1904)
    return labels


def pin_category_formats(workbook: Workbook, drawings: Iterable[str]) -> None:
    """Give axes of categories the number format of their cells. LibreOffice would show dates as serial numbers."""
    package = workbook.package
    charts = [link.target for drawing in drawings for link in package.relationships(drawing, "chart")]
    for part in (each for each in charts if each in package):
        codes = _number_formats(workbook, package.xml(part).findtext(f".//{C}cat/{C}numRef/{C}f") or "")
        if codes and codes[0] != "General":
            for linked in package.edit(part).iterfind(f".//{C}catAx/{C}numFmt[@sourceLinked='1']"):
                linked.attrib.update({"formatCode": codes[0], "sourceLinked": "0"})
