"""The plots of a classic chart, each of one kind and on one pair of axes, and the series in them."""

from collections.abc import Sequence

from lxml import etree

from office_mcp.ooxml import xml
from office_mcp.ooxml.charts.markup import C
from office_mcp.ooxml.xml import Element

SERIES_ORDER = [
    *["idx", "order", "tx", "spPr", "invertIfNegative", "pictureOptions", "marker", "explosion", "dPt", "dLbls"],
    *["trendline", "errBars", "cat", "val", "xVal", "yVal", "smooth", "shape", "bubbleSize", "bubble3D", "extLst"],
]
PLOT_ORDER = [
    *["barDir", "grouping", "scatterStyle", "radarStyle", "ofPieType", "wireframe", "varyColors", "ser", "dLbls"],
    *["dropLines", "hiLowLines", "upDownBars", "gapWidth", "gapDepth", "overlap", "serLines", "shape", "marker"],
    *["smooth", "firstSliceAng", "holeSize", "bubble3D", "bubbleScale", "showNegBubbles", "sizeRepresents", "axId"],
    "extLst",
]
AXIS_ORDER = [
    *["axId", "scaling", "delete", "axPos", "majorGridlines", "minorGridlines", "title", "numFmt", "majorTickMark"],
    *["minorTickMark", "tickLblPos", "spPr", "txPr", "crossAx", "crosses", "crossesAt", "crossBetween", "auto"],
    *["lblAlgn", "lblOffset", "tickLblSkip", "tickMarkSkip", "noMultiLvlLbl", "baseTimeUnit", "majorUnit"],
    *["majorTimeUnit", "minorUnit", "minorTimeUnit", "dispUnits", "extLst"],
]
_STACKINGS = {"stacked": "stacked_", "percentStacked": "percent_"}


def child_value(parent: Element, name: str, default: str = "") -> str:
    child = parent.find(f"{C}{name}")
    return default if child is None else child.get("val", default)


def is_on(parent: Element, name: str) -> bool:
    """Whether a flag is present and true."""
    return parent.find(f"{C}{name}") is not None and child_value(parent, name, "1") in ("1", "true")


def set_value(parent: Element, name: str, value: str | float | None, order: Sequence[str]) -> None:
    """Set the `val` of a child, or with None remove the child."""
    if value is None:
        remove_children(parent, name)
    else:
        text = value if isinstance(value, str) else repr(float(value)).removesuffix(".0")
        xml.child_in_order(parent, f"{C}{name}", order).set("val", text)


def remove_children(parent: Element, *names: str) -> None:
    for child in list(parent.iterchildren(*(f"{{*}}{name}" for name in names))):
        parent.remove(child)


def parent_of(element: Element) -> Element:
    return next(element.iterancestors())


def plots(root: Element) -> list[Element]:
    return [child for child in root.iterfind(f"{C}chart/{C}plotArea/*") if str(child.tag).endswith("Chart")]


def family_of(plot: Element) -> str:
    return etree.QName(plot).localname.removesuffix("Chart").removesuffix("3D")


def kind_of(plot: Element) -> str:
    family = "column" if child_value(plot, "barDir") == "col" else family_of(plot)
    return _STACKINGS.get(child_value(plot, "grouping"), "") + family


def is_three_d(plot: Element) -> bool:
    return "3D" in etree.QName(plot).localname


def all_series(root: Element) -> list[Element]:
    found = [series for plot in plots(root) for series in plot.iterfind(f"{C}ser")]
    return sorted(found, key=lambda series: int(child_value(series, "order", "0")))


def all_axes(area: Element) -> list[Element]:
    return [child for child in area if str(child.tag).endswith("Ax")]


def axis_ids(plot: Element) -> list[str]:
    return [each.get("val", "") for each in plot.iterfind(f"{C}axId")]


def is_secondary(plot: Element) -> bool:
    """Office takes the pair of axes that comes first in the file for the primary one."""
    first = [child_value(axis, "axId") for axis in all_axes(parent_of(plot))[:1]]
    # Some programs give a secondary value axis no category axis of its own.
    primary = next((ids for ids in map(axis_ids, parent_of(plot)) if set(first) & set(ids)), None)
    return bool(primary and axis_ids(plot)) and set(axis_ids(plot)[:2]) != set((primary or [])[:2])


def axis_pair(root: Element, secondary: bool = False) -> tuple[Element | None, Element | None]:
    """The category and value axes of the primary or the secondary plots."""
    for plot in plots(root):
        if len(ids := axis_ids(plot)) > 1 and is_secondary(plot) == secondary:
            by_id = {child_value(axis, "axId"): axis for axis in all_axes(parent_of(plot))}
            return by_id.get(ids[0]), by_id.get(ids[1])
    return None, None


def drop_empty_plots(root: Element) -> None:
    """Remove the plots that have lost their series, and the axes that only they used."""
    for plot in plots(root):
        if plot.find(f"{C}ser") is None and len(plots(root)) > 1:
            parent_of(plot).remove(plot)
    used = {id for plot in plots(root) for id in axis_ids(plot)}
    for area in root.iterfind(f"{C}chart/{C}plotArea"):
        first = all_axes(area)[:1]
        for axis in all_axes(area):
            if child_value(axis, "axId") not in used:
                area.remove(axis)
        across, _ = axis_pair(root)
        if across is not None and all_axes(area)[:1] != first:
            # The secondary pair is all that is left, and its category axis was hidden behind the primary one.
            set_value(across, "delete", 0, AXIS_ORDER)
