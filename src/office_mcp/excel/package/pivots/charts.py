"""Pointing a pivot chart at its table's new cells, for readers that do not redraw it as Excel does on opening."""

from copy import deepcopy

from lxml import etree

from office_mcp.excel.cells.addresses import Area, Ref, quoted_sheet
from office_mcp.excel.package.pivots.definition import Definition
from office_mcp.excel.package.reference_updates.sheets import pivot_chart_sources
from office_mcp.excel.package.workbook import Sheet
from office_mcp.ooxml.charts.markup import C
from office_mcp.ooxml.xml import Element


def figures_area(table: Definition) -> Area:
    """Without the grand totals."""
    area, location = table.area, table.location
    rows, columns = (
        sum(line.get("t") != "grand" for line in table.children(f"{axis}Items")) for axis in ("row", "col")
    )
    top, left = area.top + int(location.get("firstDataRow", 0)), area.left + int(location.get("firstDataCol", 0))
    return Area.at(top, left, max(rows, 1), max(columns, 1))


def pivot_charts(sheet: Sheet, name: str) -> list[str]:
    """The parts of the charts that draw a pivot table."""
    package, wanted = sheet.workbook.package, [f"{each}!{name}" for each in (sheet.name, quoted_sheet(sheet.name))]
    sources = pivot_chart_sources(package, [part for part in package if "chart" in part.lower()])
    return [part for part, source in sources if (source.text or "").split("]", 1)[-1] in wanted]


def is_flat(table: Definition) -> bool:
    """Whether each row is a category and each column a series, with no subtotal among them."""
    return len(table.axis("row")) == 1 and len(table.axis("col")) <= 1


def follow_pivot_table(sheet: Sheet, table: Definition) -> None:
    body = figures_area(table)
    for part in pivot_charts(sheet, table.name):
        root = sheet.workbook.package.edit(part)
        for number, series in enumerate(_with_count(list(root.iter(f"{C}ser")), body.width)):
            column = body._replace(left=body.left + number, right=body.left + number)
            places = {"val": column, "cat": body._replace(left=table.area.left, right=table.area.left)}
            places |= {"tx": column.corner.moved(-1, 0)} if table.axis("col") else {}
            for name, area in places.items():
                for formula in series.iterfind(f"{C}{name}/*/{C}f"):
                    formula.text = Ref(sheet.name, area).absolute


def _with_count(series: list[Element], count: int) -> list[Element]:
    """A new series is like the last, in an automatic colour."""
    series.sort(key=lambda each: int(next(each.iter(f"{C}order")).get("val", 0)))
    for surplus in series[count:]:
        next(surplus.iterancestors()).remove(surplus)
    series = series[:count]
    while series and len(series) < count:
        added = deepcopy(series[-1])
        etree.strip_elements(added, f"{C}spPr", f"{C}dPt", f"{C}extLst")
        for name in ("idx", "order"):
            taken = [int(each.get("val", 0)) for one in series for each in one.iterchildren(f"{C}{name}")]
            next(added.iterchildren(f"{C}{name}")).set("val", str(max(taken) + 1))
        series[-1].addnext(added)
        series.append(added)
    return series
