"""The kind, titles, legend, labels and number format of a classic chart."""

from typing import cast

from office_mcp.ooxml import xml
from office_mcp.ooxml.charts.content import Legend, Look
from office_mcp.ooxml.charts.labels import format_labels, show_labels
from office_mcp.ooxml.charts.markup import LEGEND_SIDES, A, C, fragment, paragraphs, rewrite_text, text_of
from office_mcp.ooxml.charts.plots import AXIS_ORDER, axis_pair, child_value, is_secondary, kind_of, plots
from office_mcp.ooxml.xml import Element

_CHART_ORDER = [
    *["title", "autoTitleDeleted", "pivotFmts", "view3D", "floor", "sideWall", "backWall", "plotArea", "legend"],
    *["plotVisOnly", "dispBlanksAs", "showDLblsOverMax", "extLst"],
]


def read_kind(root: Element) -> str:
    kinds = set(map(kind_of, plots(root)))
    return kinds.pop() if len(kinds) == 1 else "combination"


def title_of(owner: Element | None) -> str:
    text = None if owner is None else owner.find(f"{C}title/{C}tx")
    return "" if text is None else text_of(text) or text.findtext(f".//{C}v") or ""


def read_look(root: Element) -> Look:
    across, up = axis_pair(root)
    legend = root.find(f"{C}chart/{C}legend")
    sides = {code: side for side, code in LEGEND_SIDES.items()}
    numbers = None if up is None else up.find(f"{C}numFmt[@sourceLinked='0']")
    return Look(
        title=title_of(root.find(f"{C}chart")),
        category_title=title_of(across),
        value_title=title_of(up),
        legend=cast(Legend, "none" if legend is None else sides.get(child_value(legend, "legendPos"), "right")),
        data_labels=any(
            child_value(labels, shown) in ("1", "true")
            for labels in root.iter(f"{C}dLbls")
            for shown in ("showVal", "showPercent")
        ),
        number_format=None if numbers is None else numbers.get("formatCode"),
    )


def apply_look(root: Element, look: Look) -> None:
    chart = root.find(f"{C}chart")
    assert chart is not None
    if look.title is not None:
        _set_title(chart, look.title, _text_size(root) + 4, _CHART_ORDER)
        xml.child_in_order(chart, f"{C}autoTitleDeleted", _CHART_ORDER).set("val", "0" if look.title else "1")
    across, up = axis_pair(root)
    for axis, text in ((across, look.category_title), (up, look.value_title)):
        if axis is not None and text is not None:
            set_axis_title(root, axis, text)
    if look.legend is not None:
        _set_legend(chart, look.legend)
    for plot in plots(root):
        if look.data_labels is not None:
            show_labels(plot, look.data_labels)
        if look.number_format is not None and not is_secondary(plot):
            format_labels(plot, look.number_format)
    if look.number_format is not None and up is not None and not read_kind(root).startswith("percent"):
        number = xml.child_in_order(up, f"{C}numFmt", AXIS_ORDER)
        number.attrib.update({"formatCode": look.number_format, "sourceLinked": "0"})


def _text_size(root: Element) -> float:
    font = root.find(f"{C}txPr//{A}defRPr")
    return int("1000" if font is None else font.get("sz", "1000")) / 100


def set_axis_title(root: Element, axis: Element, text: str) -> None:
    _set_title(axis, text, _text_size(root), AXIS_ORDER)


def _set_title(owner: Element, text: str, size: float, order: list[str]) -> None:
    title = owner.find(f"{C}title")
    body = owner.find(f"{C}title/{C}tx/{C}rich")
    if text and body is not None and body.find(f"{A}p") is not None:
        rewrite_text(body, text)
        return
    if title is not None:
        owner.remove(title)
    if text:
        turned = ' rot="-5400000" vert="horz"' if child_value(owner, "axPos") in ("l", "r") else ""
        words = f"<c:tx><c:rich><a:bodyPr{turned}/><a:lstStyle/>{paragraphs(text, size)}</c:rich></c:tx>"
        xml.insert_in_order(owner, fragment(f'<c:title>{words}<c:overlay val="0"/></c:title>'), order)


def _set_legend(chart: Element, side: Legend) -> None:
    legend = chart.find(f"{C}legend")
    if side == "none":
        if legend is not None:
            chart.remove(legend)
        return
    if legend is None:
        legend = xml.insert_in_order(chart, fragment('<c:legend><c:overlay val="0"/></c:legend>'), _CHART_ORDER)
    # A position set by dragging would win over the side.
    for placed in [*legend.findall(f"{C}legendPos"), *legend.findall(f"{C}layout")]:
        legend.remove(placed)
    legend.insert(0, fragment(f'<c:legendPos val="{LEGEND_SIDES[side]}"/>'))
