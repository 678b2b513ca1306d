"""The data of a classic chart: reading it, and replacing it while the styling stays."""

import copy
from collections.abc import Sequence

from lxml import etree

from office_mcp.common.number_formats.kinds import is_date_format
from office_mcp.errors import Code, OfficeError
from office_mcp.ooxml import xml
from office_mcp.ooxml.charts.content import ChartData, Point, Series
from office_mcp.ooxml.charts.markup import C, fragment, number_of, point_text
from office_mcp.ooxml.charts.paint import automatic_fill
from office_mcp.ooxml.charts.plots import (
    PLOT_ORDER,
    SERIES_ORDER,
    all_series,
    axis_pair,
    child_value,
    drop_empty_plots,
    family_of,
    is_secondary,
    parent_of,
    plots,
)
from office_mcp.ooxml.charts.series_look import colour_slices, give_usual_look
from office_mcp.ooxml.text import escape
from office_mcp.ooxml.xml import Element

_MOST_POINTS = 1_048_576


def first_child(series: Element, *names: str) -> Element | None:
    return next(series.iterchildren(*(f"{C}{name}" for name in names)), None)


def read_points(holder: Element | None) -> list[Point]:
    """The cached values under a `tx`, `cat` or `val`. Of categories on several levels, the innermost."""
    if holder is None:
        return []
    if (text := holder.findtext(f"{C}v")) is not None:
        return [text]
    numeric = next(holder.iter(f"{C}numCache", f"{C}numLit"), None) is not None
    level = next(holder.iter(f"{C}lvl"), holder)
    stored = {int(point.get("idx", "0")): point.findtext(f"{C}v") for point in level.iter(f"{C}pt")}
    stated = next((int(count.get("val", "0")) for count in holder.iter(f"{C}ptCount")), max(stored, default=-1) + 1)
    texts = map(stored.get, range(min(stated, _MOST_POINTS)))
    return [number_of(text) if numeric else text for text in texts]


def _reference(holder: Element | None) -> str | None:
    return None if holder is None else holder.findtext(f"*/{C}f")


def _format(holder: Element | None) -> str:
    return (None if holder is None else holder.findtext(f".//{C}formatCode")) or "General"


def _numbers(holder: Element | None) -> list[float | None]:
    return [None if isinstance(point, str) else point for point in read_points(holder)]


def read_data(root: Element) -> ChartData:
    elements, found = all_series(root), []
    for element in elements:
        name, values = first_child(element, "tx"), first_child(element, "val", "yVal")
        words = " ".join(point_text(point) for point in read_points(name) if point is not None)
        sizes = first_child(element, "bubbleSize")
        bubbles = () if sizes is None else _numbers(sizes)
        found.append(
            Series(
                words,
                _numbers(values),
                _reference(name),
                _reference(values),
                _format(values),
                bubbles,
                _reference(sizes),
            )
        )
    categories = next((held for element in elements if (held := first_child(element, "cat", "xVal")) is not None), None)
    code = _format(categories)
    if code == "General":
        shown = (each.get("formatCode", "") for each in root.iterfind(f".//{C}dateAx/{C}numFmt[@sourceLinked='0']"))
        code = next(filter(is_date_format, shown), code)
    date1904 = any(each.get("val", "1") in ("1", "true") for each in root.iterchildren(f"{C}date1904"))
    return ChartData(read_points(categories), found, _reference(categories), code, date1904=date1904)


def points_markup(points: Sequence[Point], reference: str | None, number_format: str | None) -> str:
    """The XML for a series' points: numbers if there is a `number_format`, and otherwise text."""
    kind = "str" if number_format is None else "num"
    body = "" if number_format is None else f"<c:formatCode>{escape(number_format)}</c:formatCode>"
    body += f'<c:ptCount val="{len(points)}"/>' + "".join(
        f'<c:pt idx="{position}"><c:v>{escape(point_text(point))}</c:v></c:pt>'
        for position, point in enumerate(points)
        if point is not None
    )
    if reference is None:
        return f"<c:{kind}Lit>{body}</c:{kind}Lit>"
    return f"<c:{kind}Ref><c:f>{escape(reference)}</c:f><c:{kind}Cache>{body}</c:{kind}Cache></c:{kind}Ref>"


def require_replaceable(root: Element, with_sizes: bool = False) -> None:
    families = set(map(family_of, plots(root)))
    if "bubble" in families and not with_sizes:
        message = "The data of a bubble chart cannot be replaced without the bubbles' sizes."
        raise OfficeError(Code.UNSUPPORTED_OPERATION, message, fix="Use update_chart, and give each series `sizes`.")
    if not families or families & {"stock", "surface"}:
        raise OfficeError(
            Code.UNSUPPORTED_OPERATION,
            "The data of a stock or surface chart cannot be replaced.",
            fix="Ask the user to change it in Office, or add a chart of another kind.",
        )


def pair_by_name(spare: list[tuple[Element, Series]], wanted: Sequence[Series]) -> dict[int, tuple[Element, Series]]:
    """Take from `spare` an old series for each wanted one: that of its name, or else the first left over."""
    owners: dict[int, tuple[Element, Series]] = {}
    for by_name in (True, False):
        for position, series in enumerate(wanted):
            match = next((old for old in spare if not by_name or old[1].name == series.name), None)
            if position not in owners and match is not None:
                owners[position] = match
                spare.remove(match)
    return owners


def replace_data(root: Element, data: ChartData) -> None:
    """Replace all series. Each keeps the styling of the old one with its name, or else of the first left over."""
    require_replaceable(root, all(each.sizes for each in data.series))
    spare = list(zip(all_series(root), read_data(root).series, strict=True))
    owners = pair_by_name(spare, data.series)
    for position, series in enumerate(data.series):
        element, old = owners.get(position) or (_new_series(root), None)
        kept_format = old.number_format if old and series.number_format == "General" else series.number_format
        _fill(element, position, series, data, kept_format)
    for element, _ in spare:
        parent_of(element).remove(element)
    if spare:
        drop_empty_plots(root)
    show_linked_formats(root)


def show_linked_formats(root: Element) -> None:
    """An axis that follows its cells' number format keeps a copy of it, which is all that some readers look at."""
    for secondary in (False, True):
        up = axis_pair(root, secondary)[1]
        drawn = (each for each in all_series(root) if is_secondary(parent_of(each)) == secondary)
        for number in [] if up is None else up.findall(f"{C}numFmt[@sourceLinked='1']"):
            number.set("formatCode", next((_format(first_child(each, "val", "yVal")) for each in drawn), "General"))


def _put(series: Element, name: str, markup: str | None) -> None:
    for old in series.findall(f"{C}{name}"):
        series.remove(old)
    if markup is not None:
        xml.insert_in_order(series, fragment(f"<c:{name}>{markup}</c:{name}>"), SERIES_ORDER)


def _fill(element: Element, position: int, series: Series, data: ChartData, number_format: str) -> None:
    plot = element.getparent()
    assert plot is not None
    across, up = ("xVal", "yVal") if family_of(plot) in ("scatter", "bubble") else ("cat", "val")
    xml.child_in_order(element, f"{C}order", SERIES_ORDER).set("val", str(position))
    if series.name_reference:
        _put(element, "tx", points_markup([series.name], series.name_reference, None))
    else:
        _put(element, "tx", f"<c:v>{escape(series.name)}</c:v>" if series.name else None)
    worded = any(isinstance(category, str) for category in data.categories)
    categories_format = data.categories_format
    if categories_format == "General":
        categories_format = _format(first_child(element, across))
    categories = points_markup(data.categories, data.categories_reference, None if worded else categories_format)
    _put(element, across, categories if data.categories else None)
    _put(element, up, points_markup(series.values, series.values_reference, number_format))
    if family_of(plot) == "bubble":
        _put(element, "bubbleSize", points_markup(series.sizes, series.sizes_reference, "General"))
    for own in [*element.iterfind(f"{C}dPt"), *element.iterfind(f"{C}dLbls/{C}dLbl")]:
        if int(child_value(own, "idx", "0")) >= len(series.values) and (parent := own.getparent()) is not None:
            parent.remove(own)
    if family_of(plot) in ("pie", "doughnut") and (element.find(f"{C}dPt") is not None or not _has_own_style(element)):
        colour_slices(element, len(series.values))


def _has_own_style(series: Element) -> bool:
    return series.find(f"{C}spPr") is not None


def _new_series(root: Element) -> Element:
    """Add a series to the first plot, with the labels of the series before it and the theme's next colour."""
    plot = plots(root)[0]
    index = max((int(child_value(series, "idx", "0")) for series in all_series(root)), default=-1) + 1
    models = plot.findall(f"{C}ser")[-1:]
    series = xml.insert_in_order(plot, fragment(f'<c:ser><c:idx val="{index}"/></c:ser>'), PLOT_ORDER)
    give_usual_look(series, automatic_fill(index))
    for model in (labels for each in models for labels in each.iterfind(f"{C}dLbls")):
        labels = xml.insert_in_order(series, copy.deepcopy(model), SERIES_ORDER)
        etree.strip_elements(labels, f"{C}dLbl", f"{C}extLst")
    return series
