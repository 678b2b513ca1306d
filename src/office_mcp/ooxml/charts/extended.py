"""Charts in the extended format of Office 2016 ([MS-ODRAWXML] 2.24). Sunbursts and maps are only read."""

import copy
from collections.abc import Sequence
from typing import cast
from xml.sax.saxutils import quoteattr

from office_mcp.errors import Code, OfficeError
from office_mcp.ooxml import xml
from office_mcp.ooxml.charts.content import (
    EXTENDED_KINDS,
    LABEL_CODES,
    ONE_SERIES_KINDS,
    Chart,
    ChartData,
    Legend,
    Look,
    Point,
    Series,
    label_positions,
    usual_gap,
)
from office_mcp.ooxml.charts.markup import (
    CHART_EX,
    CHART_STYLE,
    CX,
    LEGEND_SIDES,
    SHARED,
    A,
    accent,
    fragment,
    grey,
    number_of,
    point_text,
    rewrite_text,
    text_of,
)
from office_mcp.ooxml.charts.plots import parent_of, remove_children
from office_mcp.ooxml.charts.series import pair_by_name
from office_mcp.ooxml.text import escape
from office_mcp.ooxml.xml import Element

_PAPER = '<a:solidFill><a:schemeClr val="bg1"/></a:solidFill>'
_TEXT = '<a:schemeClr val="tx1"><a:lumMod val="75000"/><a:lumOff val="25000"/></a:schemeClr>'
_STYLED = [
    *["axisTitle", "categoryAxis", "chartArea", "dataLabel", "dataPoint", "dataPoint3D", "dataPointLine"],
    *["dataPointMarker", "dataPointWireframe", "dataTable", "downBar", "dropLine", "errorBar", "floor"],
    *["gridlineMajor", "gridlineMinor", "hiLoLine", "leaderLine", "legend", "plotArea", "plotArea3D", "seriesAxis"],
    *["seriesLine", "title", "trendline", "trendlineLabel", "upBar", "valueAxis", "wall"],
]
_CHART_ORDER = ["title", "plotArea", "legend", "extLst"]
SERIES_ORDER = [
    *["tx", "spPr", "valueColors", "valueColorPositions", "dataPt", "dataLabels", "dataId", "layoutPr", "axisId"],
    "extLst",
]
AXIS_ORDER = [
    *["title", "units", "majorGridlines", "minorGridlines", "majorTickMarks", "minorTickMarks", "tickLabels"],
    *["numFmt", "spPr", "txPr", "extLst"],
]
LABELS_ORDER = ["numFmt", "spPr", "txPr", "visibility", "separator", "dataLabel", "dataLabelHidden", "extLst"]
_LAYOUTS = {"histogram": "clusteredColumn", "pareto": "clusteredColumn", "box": "boxWhisker"}
_BINNING = '<cx:binning intervalClosed="r"/>'
_LAYOUT_SETTINGS = {
    "waterfall": "<cx:subtotals/>",
    "histogram": _BINNING,
    "pareto": _BINNING,
    "box": '<cx:visibility meanLine="0" meanMarker="1" nonoutliers="0" outliers="1"/>'
    '<cx:statistics quartileMethod="exclusive"/>',
    "treemap": '<cx:parentLabelLayout val="overlapping"/>',
}


def empty_chart(kind: str) -> Element:
    """A chart of one series with no data, as Excel lays out that kind."""
    layout = f"<cx:layoutPr>{_LAYOUT_SETTINGS[kind]}</cx:layoutPr>" if kind in _LAYOUT_SETTINGS else ""
    link, line, axes = "", "", ""
    if kind != "treemap":
        axes = f'<cx:axis id="0"><cx:catScaling gapWidth="{usual_gap(kind) / 100}"/><cx:tickLabels/></cx:axis>'
    if kind not in ("treemap", "funnel"):
        axes += '<cx:axis id="1"><cx:valScaling/><cx:majorGridlines/><cx:tickLabels/></cx:axis>'
    if kind == "pareto":
        link = '<cx:axisId val="1"/>'
        stroke = f'<cx:spPr><a:ln w="28575" cap="rnd">{accent(1)}</a:ln></cx:spPr>'
        line = f'<cx:series layoutId="paretoLine" ownerIdx="0">{stroke}<cx:axisId val="2"/></cx:series>'
        axes += (
            '<cx:axis id="2"><cx:valScaling max="1" min="0"/><cx:units unit="percentage"/><cx:tickLabels/></cx:axis>'
        )
    # A box's whiskers and median, and the gaps between tiles, are drawn in the series' outline.
    outlines = {"box": f'<a:ln w="12700">{grey(75)}</a:ln>', "treemap": f'<a:ln w="19050">{_PAPER}</a:ln>'}
    outline = f"<cx:spPr>{outlines[kind]}</cx:spPr>" if kind in outlines else ""
    return xml.parse(
        f'<cx:chartSpace xmlns:cx="{CHART_EX}" {SHARED}><cx:chartData><cx:data id="0"/></cx:chartData><cx:chart>'
        f'<cx:plotArea><cx:plotAreaRegion><cx:series layoutId="{_LAYOUTS.get(kind, kind)}">{outline}'
        f'<cx:dataId val="0"/>{layout}{link}</cx:series>{line}</cx:plotAreaRegion>{axes}</cx:plotArea></cx:chart>'
        "</cx:chartSpace>"
    )


def style_part(text_size: float, filled: bool) -> Element:
    """The style part, from which an extended chart takes its whole appearance."""
    rule = f'<a:ln w="9525">{grey(15)}</a:ln>'
    shapes = {
        "chartArea": f"{_PAPER}{rule}" if filled else "<a:noFill/>",
        "dataPoint": '<a:solidFill><a:schemeClr val="phClr"/></a:solidFill>',
        "categoryAxis": rule,
        "gridlineMajor": rule,
        "seriesLine": f'<a:ln w="9525">{grey(35)}</a:ln>',
    }
    entries = []
    for name in _STYLED:
        colour = '<cs:styleClr val="auto"/>' if name.startswith("dataPoint") else ""
        shape = f"<cs:spPr>{shapes[name]}</cs:spPr>" if name in shapes else ""
        size = round((text_size + 4 * (name == "title")) * 100)
        entries.append(
            f'<cs:{name}><cs:lnRef idx="0"/><cs:fillRef idx="0">{colour}</cs:fillRef><cs:effectRef idx="0"/>'
            f'<cs:fontRef idx="minor">{_TEXT}</cs:fontRef>{shape}<cs:defRPr sz="{size}"/></cs:{name}>'
        )
    return xml.parse(f'<cs:chartStyle xmlns:cs="{CHART_STYLE}" {SHARED} id="395">{"".join(entries)}</cs:chartStyle>')


def _points(dimension: Element | None, depth: int = 0) -> list[str | None]:
    """The cached points of one level. The innermost comes first."""
    levels = [] if dimension is None else dimension.findall(f"{CX}lvl")
    if len(levels) <= depth:
        return []
    stored = {int(point.get("idx", "0")): point.text for point in levels[depth].iterfind(f"{CX}pt")}
    return [stored.get(position) for position in range(min(int(levels[depth].get("ptCount", "0")), 1_048_576))]


def title_of(owner: Element | None) -> str:
    text = None if owner is None else owner.find(f"{CX}title/{CX}tx")
    return "" if text is None else text.findtext(f".//{CX}v") or text_of(text)


def _axis(root: Element, scaling: str) -> Element | None:
    return root.find(f".//{CX}axis[{CX}{scaling}Scaling]")


def _source_of(root: Element, series: Element) -> Element | None:
    ids = [pointer.get("val") for pointer in series.iterfind(f"{CX}dataId")]
    return next((data for data in root.iterfind(f"{CX}chartData/{CX}data") if data.get("id") in ids), None)


def all_series(root: Element) -> list[Element]:
    """The series that have data, which a Pareto chart's line has not."""
    return [series for series in root.iter(f"{CX}series") if _source_of(root, series) is not None]


def read_kind(root: Element) -> str:
    layouts = [series.get("layoutId", "") for series in root.iter(f"{CX}series")] or [""]
    if "paretoLine" in layouts:
        return "pareto"
    return next((kind for kind, layout in _LAYOUTS.items() if layout == layouts[0]), layouts[0])


def read_totals(root: Element) -> list[int]:
    return [int(total.get("val", "0")) + 1 for total in root.iterfind(f".//{CX}subtotals/{CX}idx")]


def read_data(root: Element) -> ChartData:
    series = []
    for element in all_series(root):
        data = _source_of(root, element)
        assert data is not None
        values = [number_of(text) for text in _points(data.find(f"{CX}numDim"))]
        name, name_reference = (element.findtext(f"{CX}tx//{CX}{tag}") for tag in "vf")
        code = next((level.get("formatCode") for level in data.iterfind(f"{CX}numDim/{CX}lvl")), None) or "General"
        series.append(Series(name or "", values, name_reference, data.findtext(f"{CX}numDim/{CX}f"), code))
    labels = root.find(f".//{CX}strDim")
    return ChartData(_points(labels), series, root.findtext(f".//{CX}strDim/{CX}f"), groups=_points(labels, 1) or ())


def read(root: Element) -> Chart:
    legend = root.find(f"{CX}chart/{CX}legend")
    sides = {code: side for side, code in LEGEND_SIDES.items()}
    up = _axis(root, "val")
    numbers = root.find(f".//{CX}dataLabels/{CX}numFmt") if up is None else up.find(f"{CX}numFmt")
    look = Look(
        title_of(root.find(f"{CX}chart")),
        title_of(_axis(root, "cat")),
        title_of(up),
        cast(Legend, "none" if legend is None else sides.get(legend.get("pos", "r"), "right")),
        root.find(f".//{CX}dataLabels") is not None,
        numbers.get("formatCode") if numbers is not None and numbers.get("sourceLinked") == "0" else None,
        read_totals(root),
    )
    return Chart(read_kind(root), read_data(root), look)


def level_markup(points: Sequence[Point], number_format: str | None) -> str:
    formatted = "" if number_format is None else f" formatCode={quoteattr(number_format)}"
    body = "".join(
        f'<cx:pt idx="{position}">{escape(point_text(point))}</cx:pt>'
        for position, point in enumerate(points)
        if point is not None
    )
    return f'<cx:lvl ptCount="{len(points)}"{formatted}>{body}</cx:lvl>'


def replace_data(root: Element, data: ChartData) -> None:
    """Replace all series. Each keeps the styling of the old one with its name, or else of the first left over."""
    kind, spare = read_kind(root), list(zip(all_series(root), read_data(root).series, strict=True))
    if kind not in EXTENDED_KINDS or not spare:
        fix = "Ask the user to change it in Office, or add a chart of another kind."
        raise OfficeError(Code.UNSUPPORTED_OPERATION, "The data of this kind of chart cannot be replaced.", fix=fix)
    if kind in ONE_SERIES_KINDS and len(data.series) != 1:
        raise OfficeError(Code.INVALID_ARGUMENT, f"A {kind} chart has one series.", fix="Give only its values.")
    model, region, sources = spare[0][0], parent_of(spare[0][0]), next(root.iter(f"{CX}chartData"))
    owners = pair_by_name(spare, data.series)
    elements = [owners[at][0] if at in owners else _like(model) for at in range(len(data.series))]
    lines = region.findall(f"{CX}series[@layoutId='paretoLine']")[:1]
    remove_children(region, "series")
    remove_children(sources, "data")
    for id, (element, series) in enumerate(zip(elements, data.series, strict=True)):
        xml.insert_in_order(region, element, ["series", "extLst"])
        source = fragment(f'<cx:data id="{id}">{_dimensions(kind, series, data)}</cx:data>')
        xml.insert_in_order(sources, source, ["data", "extLst"])
        _fill(element, id, kind, series, data)
    for line in lines:
        xml.insert_in_order(region, line, ["series", "extLst"]).set("ownerIdx", "0")
    if kind == "waterfall":
        apply_look(root, Look(totals=[total for total in read_totals(root) if total <= len(data.series[0].values)]))


def _like(model: Element) -> Element:
    """A further series, laid out and labelled like `model` but in the theme's next colour."""
    series = copy.deepcopy(model)
    for name in ("uniqueId", "formatIdx"):
        series.attrib.pop(name, "")
    remove_children(series, "dataPt")
    for properties in series.iterfind(f"{CX}spPr"):
        remove_children(properties, "solidFill", "gradFill")
    return series


def _formula(reference: str | None, by_rows: bool) -> str:
    direction = ' dir="row"' if by_rows else ""
    return f"<cx:f{direction}>{escape(reference)}</cx:f>" if reference else ""


def _dimensions(kind: str, series: Series, data: ChartData) -> str:
    values = _formula(series.values_reference, data.by_rows) + level_markup(series.values, series.number_format)
    numbers = f'<cx:numDim type="{"size" if kind == "treemap" else "val"}">{values}</cx:numDim>'
    if not data.categories:
        return numbers
    levels = "".join(level_markup(points, None) for points in (data.categories, data.groups) if points)
    return f'<cx:strDim type="cat">{_formula(data.categories_reference, data.by_rows)}{levels}</cx:strDim>{numbers}'


def _fill(element: Element, id: int, kind: str, series: Series, data: ChartData) -> None:
    name = f"<cx:txData>{_formula(series.name_reference, data.by_rows)}<cx:v>{escape(series.name)}</cx:v></cx:txData>"
    _put(element, "tx", f"<cx:tx>{name}</cx:tx>", SERIES_ORDER)
    _put(element, "dataId", f'<cx:dataId val="{id}"/>', SERIES_ORDER)
    element.attrib.pop("hidden", "")
    for own in list(element.iter(f"{CX}dataPt", f"{CX}dataLabel", f"{CX}dataLabelHidden")):
        if int(own.get("idx", "0")) >= len(series.values) + len(set(data.groups)):
            parent_of(own).remove(own)
    if kind in ("histogram", "pareto"):
        # With categories, the values of each are added up. Without, they are counted in bins.
        layout = xml.child_in_order(element, f"{CX}layoutPr", SERIES_ORDER)
        if data.categories or layout.find(f"{CX}binning") is None:
            layout[:] = [fragment("<cx:aggregation/>" if data.categories else _BINNING)]


def _put(parent: Element, name: str, markup: str | None, order: list[str]) -> None:
    for old in parent.findall(f"{CX}{name}"):
        parent.remove(old)
    if markup:
        xml.insert_in_order(parent, fragment(markup), order)


def set_title(owner: Element, text: str) -> None:
    """Set or remove the title of a chart or an axis. One that is there keeps its font and place."""
    title, is_chart = owner.find(f"{CX}title"), owner.tag == f"{CX}chart"
    if not text:
        remove_children(owner, "title")
    elif title is not None and (body := title.find(f"{CX}tx/{CX}rich[{A}p]")) is not None:
        rewrite_text(body, text)
    else:
        if title is None:
            place = ' pos="t" align="ctr" overlay="0"' if is_chart else ""
            title = xml.insert_in_order(
                owner, fragment(f"<cx:title{place}/>"), _CHART_ORDER if is_chart else AXIS_ORDER
            )
        words = f"<cx:tx><cx:txData><cx:v>{escape(text)}</cx:v></cx:txData></cx:tx>"
        _put(title, "tx", words, ["tx", "spPr", "txPr", "offset", "extLst"])
        # Office repeats the words beside their font.
        for body in title.iterfind(f"{CX}txPr[{A}p]"):
            rewrite_text(body, text)


def set_number_format(owner: Element, code: str, order: list[str]) -> None:
    markup = f'<cx:numFmt formatCode={quoteattr(code)} sourceLinked="0"/>'
    _put(owner, "numFmt", None if code == "General" else markup, order)


def labels_of(series: Element, kind: str) -> Element:
    """The series' labels, switched on with their usual content and place if there were none."""
    if (labels := series.find(f"{CX}dataLabels")) is not None:
        return labels
    tiled = kind in ("treemap", "sunburst")
    shown = f'<cx:visibility seriesName="0" categoryName="{int(tiled)}" value="1"/>'
    labels = fragment(f"<cx:dataLabels>{shown}<cx:separator>&#10;</cx:separator></cx:dataLabels>")
    for position in ("inside_end",) if kind == "treemap" else label_positions(kind)[:1]:
        labels.set("pos", LABEL_CODES[position])
    return xml.insert_in_order(series, labels, SERIES_ORDER)


def apply_look(root: Element, look: Look) -> None:
    chart, up, kind = root.find(f"{CX}chart"), _axis(root, "val"), read_kind(root)
    assert chart is not None
    for owner, text in ((chart, look.title), (_axis(root, "cat"), look.category_title), (up, look.value_title)):
        if owner is not None and text is not None:
            set_title(owner, text)
    if look.legend == "none":
        remove_children(chart, "legend")
    elif look.legend is not None:
        legend = xml.child_in_order(chart, f"{CX}legend", _CHART_ORDER)
        legend.attrib.update({"pos": LEGEND_SIDES[look.legend], "align": "ctr", "overlay": "0"})
    if look.number_format and up is not None:
        set_number_format(up, look.number_format, AXIS_ORDER)
    for series in all_series(root):
        if look.data_labels:
            labels_of(series, kind)
        elif look.data_labels is not None:
            remove_children(series, "dataLabels")
        for labels in list(series.iter(f"{CX}dataLabels", f"{CX}dataLabel")):
            if look.number_format:
                set_number_format(labels, look.number_format, LABELS_ORDER)
        if look.totals is not None and kind == "waterfall":
            totals = "".join(f'<cx:idx val="{total - 1}"/>' for total in sorted(set(look.totals)))
            layout = xml.child_in_order(series, f"{CX}layoutPr", SERIES_ORDER)
            _put(layout, "subtotals", f"<cx:subtotals>{totals}</cx:subtotals>", ["subtotals", "extLst"])
