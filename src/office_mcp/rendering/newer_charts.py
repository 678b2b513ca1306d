"""Charts that LibreOffice cannot draw. Most are rebuilt as classic charts, and the others are named."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from lxml import etree

from office_mcp.model.report import Report
from office_mcp.ooxml import xml
from office_mcp.ooxml.charts import build, colour_style, paint, parts, plots, series
from office_mcp.ooxml.charts.content import Chart, ChartData, Look, Point, Settings
from office_mcp.ooxml.charts.markup import CHART, CX, SHARED, C, fragment, grey
from office_mcp.ooxml.package import Package
from office_mcp.ooxml.text import escape
from office_mcp.ooxml.xml import Element
from office_mcp.rendering.chart_stand_ins import STAND_INS, TREEMAP_ROOM, StandIn

CurrentPoints = Callable[[str], Sequence[Point] | None]
"""What the cells behind a chart's reference hold now, if that is known."""

_CONTENT_TYPE = "application/vnd.openxmlformats-officedocument.drawingml.chart+xml"
_COMPATIBILITY = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"
_SHAPES = "http://schemas.openxmlformats.org/drawingml/2006/chartDrawing"
_SHAPES_TYPE = "application/vnd.openxmlformats-officedocument.drawingml.chartshapes+xml"
_MARGIN, _TITLE_ROOM = 0.02, 0.15


def replace_newer_charts(
    package: Package,
    holders: Collection[str],
    report: Report,
    current: CurrentPoints,
    labels: CurrentPoints | None = None,
) -> None:
    """Replace the newer charts in `holders`, the parts that will be printed, and warn of those that cannot be.

    `labels` gives the categories, where they are shown otherwise than `current` has them.
    """
    for holder in holders:
        if not any(link.kind == "chartEx" for link in package.relationships(holder)):
            continue
        for graphic in package.edit(holder).findall(f".//{CX}chart/../.."):
            if (part := parts.chart_part_of(package, holder, graphic)) is None:
                continue
            chart = _with_current_data(parts.read_chart(package, part), current, labels or current)
            if chart.kind in STAND_INS and any(
                value is not None for each in chart.data.series[:1] for value in each.values
            ):
                options = parts.read_options(package, part)
                options["accents"] = colour_style.read_order(package, part)
                options["inclusive"] = package.xml(part).find(".//*[@quartileMethod='inclusive']") is not None
                _replace(package, holder, graphic, STAND_INS[chart.kind](chart, options), chart.look, options)
                message = "LibreOffice lacks this kind of chart, so it is rebuilt. Office draws its details otherwise."
                report.warn("chart_approximated", message, type=chart.kind, title=chart.look.title)
            else:
                message = "LibreOffice cannot draw this kind of chart. Office can, in an open document."
                report.warn("chart_not_drawn", message, type=chart.kind, title=chart.look.title)


def _with_current_data(chart: Chart, current: CurrentPoints, labels: CurrentPoints) -> Chart:
    """Excel often saves these charts without a copy of their values."""
    lines = []
    for each in chart.data.series:
        points = current(each.values_reference or "") or each.values
        lines.append(replace(each, values=[None if isinstance(point, str) else point for point in points]))
    data, count = replace(chart.data, series=lines), len(lines[0].values) if lines else 0
    names = labels(chart.data.categories_reference or "") or ()
    if len(names) == count:
        data = replace(data, categories=names)
    elif names and count and not len(names) % count and not data.groups:
        levels = len(names) // count
        groups: Iterator[Point] = accumulate(names[::levels], lambda above, group: above if group is None else group)
        data = replace(data, categories=names[levels - 1 :: levels], groups=list(groups))
    return replace(chart, data=data)


def _settings(stand_in: StandIn, options: Settings) -> Settings:
    kept = {name: options[name] for name in ("category_axis", "value_axis", "gap_width") if name in options}
    if stand_in.kind == "stacked_bar":
        kept["category_axis"] = kept.get("category_axis", {}) | {"gridlines": "none"}
    looks = [look | {"number": number} for number, (_, look) in enumerate(stand_in.series, 1)]
    return kept | stand_in.options | {"series": looks}


def _add_captions(line: Element, captions: Sequence[str], size: float) -> None:
    flags = "".join(
        f'<c:show{name} val="{int(name == "Val")}"/>' for name in ("LegendKey", "Val", "CatName", "SerName")
    )
    shown, font = f'<c:dLblPos val="t"/>{flags}', f'<a:rPr sz="{round(size * 100)}">{grey(75)}</a:rPr>'
    labels = "".join(
        f'<c:dLbl><c:idx val="{place}"/><c:tx><c:rich><a:bodyPr/><a:p><a:r>{font}<a:t>{escape(text)}</a:t></a:r></a:p>'
        f"</c:rich></c:tx>{shown}</c:dLbl>"
        for place, text in enumerate(captions)
    )
    xml.insert_in_order(line, fragment(f"<c:dLbls>{labels}{shown}</c:dLbls>"), plots.SERIES_ORDER)


def _markup(element: Element) -> str:
    return etree.tostring(element, encoding="unicode")


def _add_tiles(package: Package, part: str, stand_in: StandIn, has_title: bool, size: float) -> None:
    """Draw a treemap as shapes that belong to the chart."""
    top, palette, shapes = _TITLE_ROOM if has_title else _MARGIN, paint.palette_of(package), []

    def corner(x: float, y: float) -> str:
        across = _MARGIN + (1 - 2 * _MARGIN) * x / TREEMAP_ROOM.width
        return f"<d:x>{across:.5f}</d:x><d:y>{top + (1 - _MARGIN - top) * y / TREEMAP_ROOM.height:.5f}</d:y>"

    for id, (tile, colour, text) in enumerate(stand_in.tiles, 2):
        fill, lines = paint.fill_of(colour), text.split("\n")
        ink = paint.fill_of(paint.readable_on(fill, palette).replace("auto", "text1"))
        font = f'<a:rPr sz="{round(size * 100)}">{_markup(ink)}<a:latin typeface="+mn-lt"/></a:rPr>'
        fits = tile.height > 11 * len(lines) + 4 and tile.width > 4.5 * max(map(len, text.split() or [""])) + 8
        words = (
            "".join(f"<a:p><a:r>{font}<a:t>{escape(line)}</a:t></a:r></a:p>" for line in lines) if fits else "<a:p/>"
        )
        shapes.append(
            f"<d:relSizeAnchor><d:from>{corner(tile.left, tile.top)}</d:from>"
            f"<d:to>{corner(tile.left + tile.width, tile.top + tile.height)}</d:to><d:sp><d:nvSpPr>"
            f'<d:cNvPr id="{id}" name=""/><d:cNvSpPr/></d:nvSpPr><d:spPr><a:prstGeom prst="rect"/>'
            f'{_markup(fill)}<a:ln w="19050">{_markup(paint.fill_of("background1"))}</a:ln></d:spPr><d:txBody>'
            f'<a:bodyPr anchor="b" wrap="square" lIns="45720" rIns="0"/>{words}</d:txBody></d:sp></d:relSizeAnchor>'
        )
    name = package.free_name("standins/shapes{}.xml")
    root = xml.parse(f'<c:userShapes xmlns:c="{CHART}" xmlns:d="{_SHAPES}" {SHARED}>{"".join(shapes)}</c:userShapes>')
    package.put(name, root, _SHAPES_TYPE)
    package.edit(part).append(fragment(f'<c:userShapes r:id="{package.relate(part, name, "chartUserShapes")}"/>'))


def _replace(package: Package, holder: str, graphic: Element, stand_in: StandIn, look: Look, options: Settings) -> None:
    part = package.free_name("standins/chart{}.xml")
    text_size, opaque = 14 if holder.startswith("ppt/") else 9, holder.startswith("xl/")
    package.put(part, build.empty_chart(stand_in.kind, text_size, opaque), _CONTENT_TYPE)
    series.replace_data(package.edit(part), ChartData(stand_in.categories, [each for each, _ in stand_in.series]))
    parts.set_chart_look(package, part, Look(title=look.title, legend="none"), _settings(stand_in, options))
    drawn = plots.all_series(package.edit(part))
    for properties in (each for line in drawn[1 : 1 + stand_in.outlined] for each in line.iter(f"{C}spPr")):
        paint.set_line_fill(properties, fragment(grey(75)))
    if stand_in.captions:
        _add_captions(drawn[-1], stand_in.captions, text_size)
    if stand_in.tiles:
        _add_tiles(package, part, stand_in, bool(look.title), text_size)
    graphic[:] = list(parts.graphic_for(package, holder, part))
    # LibreOffice would take the fallback, which only says that the chart needs a newer Office.
    for choice in list(graphic.iterancestors(f"{_COMPATIBILITY}Choice")):
        alternatives = choice.getparent()
        if alternatives is not None and (owner := alternatives.getparent()) is not None:
            place = owner.index(alternatives)
            owner[place : place + 1] = list(choice)
