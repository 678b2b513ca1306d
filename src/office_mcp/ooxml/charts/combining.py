"""Moving series to another kind of plot or to the secondary axis, and changing the kind of a whole classic chart."""

import copy

from office_mcp.ooxml import xml
from office_mcp.ooxml.charts import build, labels, paint, series_look
from office_mcp.ooxml.charts.content import SLICED_KINDS, TREND_KINDS, UPRIGHT_KINDS
from office_mcp.ooxml.charts.markup import A, C
from office_mcp.ooxml.charts.plots import (
    AXIS_ORDER,
    PLOT_ORDER,
    SERIES_ORDER,
    all_axes,
    all_series,
    axis_ids,
    axis_pair,
    child_value,
    drop_empty_plots,
    family_of,
    is_secondary,
    is_three_d,
    kind_of,
    parent_of,
    plots,
    remove_children,
    set_value,
)
from office_mcp.ooxml.charts.series import first_child, read_points, show_linked_formats
from office_mcp.ooxml.xml import Element

# Office draws areas behind bars, and bars behind lines.
_DEPTHS = {"area": 0, "bar": 1}
_OPPOSITE = {"l": "r", "r": "l", "b": "t", "t": "b"}


def _add_secondary_axes(root: Element) -> list[str]:
    """Add a value axis on the far side, with the hidden category axis that it must cross. Returns their ids."""
    pair = [axis for axis in axis_pair(root) if axis is not None]
    area = parent_of(pair[0])
    taken = {child_value(axis, "axId") for axis in all_axes(area)}
    ids = [id for id in map(str, range(333_333_333, 333_333_336 + len(taken))) if id not in taken][:2]
    across, up = map(copy.deepcopy, pair)
    for axis, id, crossed in ((up, ids[1], ids[0]), (across, ids[0], ids[1])):
        remove_children(axis, "majorGridlines", "minorGridlines", "title", "crossesAt", "extLst")
        set_value(axis, "axId", id, AXIS_ORDER)
        set_value(axis, "crossAx", crossed, AXIS_ORDER)
        set_value(axis, "delete", axis is across, AXIS_ORDER)
        all_axes(area)[-1].addnext(axis)
    remove_children(up, "majorUnit", "minorUnit", "dispUnits")
    for scaling in up.iterfind(f"{C}scaling"):
        remove_children(scaling, "logBase", "min", "max")
    number = xml.child_in_order(up, f"{C}numFmt", AXIS_ORDER)
    number.attrib.update({"formatCode": "General", "sourceLinked": "1"})
    set_value(across, "crosses", "autoZero", AXIS_ORDER)
    set_value(up, "crosses", "autoZero" if child_value(pair[1], "crosses") == "max" else "max", AXIS_ORDER)
    set_value(up, "axPos", _OPPOSITE[child_value(pair[1], "axPos", "l")], AXIS_ORDER)
    set_value(up, "tickLblPos", "nextTo", AXIS_ORDER)
    return ids


def _plot_for(root: Element, kind: str, secondary: bool) -> Element:
    """The plot of this kind on the primary or secondary axes, added if there is none."""
    peers = [plot for plot in plots(root) if is_secondary(plot) == secondary]
    if (found := next((plot for plot in peers if kind_of(plot) == kind), None)) is not None:
        return found
    plot = build.empty_plot(kind)
    for link, id in zip(
        plot.iterfind(f"{C}axId"), axis_ids(peers[0]) if peers else _add_secondary_axes(root), strict=False
    ):
        link.set("val", id)
    depth = (secondary, _DEPTHS.get(family_of(plot), 2))
    behind = [each for each in plots(root) if (is_secondary(each), _DEPTHS.get(family_of(each), 2)) <= depth]
    if behind:
        behind[-1].addnext(plot)
    else:
        plots(root)[0].addprevious(plot)
    return plot


def _move(series: Element, plot: Element) -> None:
    old = parent_of(series)
    if old is plot:
        return
    was_sliced, kind = kind_of(old) in SLICED_KINDS, kind_of(plot)
    fill, points = series_look.series_fill(series), {} if was_sliced else series_look.point_fills(series)
    if fill.tag not in (f"{A}solidFill", f"{A}noFill"):
        fill = paint.automatic_fill(int(child_value(series, "idx", "0")))
    if series.find(f"{C}dLbls") is None and (shared := old.find(f"{C}dLbls")) is not None:
        xml.insert_in_order(series, copy.deepcopy(shared), SERIES_ORDER)
    order = int(child_value(series, "order", "0"))
    later = [each for each in plot.iterfind(f"{C}ser") if int(child_value(each, "order", "0")) > order]
    if later:
        later[0].addprevious(series)
    else:
        xml.insert_in_order(plot, series, PLOT_ORDER)
    if family_of(old) != family_of(plot) or is_three_d(old):
        _convert(series, fill, points)
    if kind not in TREND_KINDS:
        remove_children(series, "trendline")
    if kind in (*SLICED_KINDS, "radar"):
        remove_children(series, "errBars")
    series_look.fit_error_bars(series)
    labels.fit_labels(series)


def _convert(series: Element, fill: Element, points: dict[int, Element]) -> None:
    """Redraw a series for its new plot, in the colours that it had."""
    kind = kind_of(parent_of(series))
    for plain, paired in (("cat", "xVal"), ("val", "yVal")):
        if (holder := first_child(series, plain, paired)) is not None:
            holder.tag = f"{C}{paired if kind == 'scatter' else plain}"
    for veil in fill.findall(f"*/{A}alpha"):
        parent_of(veil).remove(veil)
    series_look.give_usual_look(series, fill)
    for position, own in {} if kind.endswith("area") else points.items():
        series_look.colour_point(series, position, own)
    if kind in SLICED_KINDS:
        series_look.colour_slices(series, len(read_points(first_child(series, "val"))))


def _fit_value_axes(root: Element, was_percent: dict[bool, bool]) -> None:
    """Bars need room beside the first and last category, and only shares are labelled in percent."""
    for secondary in (False, True):
        if (up := axis_pair(root, secondary)[1]) is None:
            continue
        if any(family_of(plot) == "bar" for plot in plots(root)):
            set_value(up, "crossBetween", "between", AXIS_ORDER)
        if (percent := _shows_shares(root, secondary)) != was_percent[secondary]:
            number = xml.child_in_order(up, f"{C}numFmt", AXIS_ORDER)
            number.attrib.update({"formatCode": "0%" if percent else "General", "sourceLinked": str(int(not percent))})


def _shows_shares(root: Element, secondary: bool) -> bool:
    return any(kind_of(plot).startswith("percent") and is_secondary(plot) == secondary for plot in plots(root))


def place_series(root: Element, places: list[tuple[Element, str | None, str | None]]) -> None:
    """Give each series a kind and an axis, `primary` or `secondary`. None leaves either as it is."""
    was_percent = {secondary: _shows_shares(root, secondary) for secondary in (False, True)}
    for series, kind, axis in places:
        plot = parent_of(series)
        secondary = is_secondary(plot) if axis is None else axis == "secondary"
        if (kind or kind_of(plot), secondary) != (kind_of(plot), is_secondary(plot)):
            _move(series, _plot_for(root, kind or kind_of(plot), secondary))
    drop_empty_plots(root)
    _fit_value_axes(root, was_percent)
    show_linked_formats(root)


def change_kind(root: Element, kind: str) -> None:
    """Draw every series as `kind`. Axes keep their settings unless the new kind has other axes."""
    old = plots(root)
    kinds = {kind, *map(kind_of, old)}
    flat = not any(map(is_three_d, old))
    if flat and (len(kinds) == 1 or kinds <= set(UPRIGHT_KINDS) or all(each.endswith("bar") for each in kinds)):
        place_series(root, [(series, kind, None) for series in all_series(root)])
        return
    area, earlier_axes = parent_of(old[0]), axis_pair(root)
    plot, axes = build.empty_plot(kind), build.empty_axes(kind)
    old[0].addprevious(plot)
    for series in all_series(root):
        _move(series, plot)
    for each in (*old, *all_axes(area)):
        area.remove(each)
    remove_children(parent_of(area), "view3D", "floor", "sideWall", "backWall")
    if kind in (*SLICED_KINDS, "radar", "scatter"):
        remove_children(area, "dTable")
    for axis, earlier in reversed(list(zip(axes, earlier_axes, strict=False))):
        plot.addnext(axis)
        if earlier is not None:
            _carry_over(earlier, axis, kind)


def _carry_over(earlier: Element, axis: Element, kind: str) -> None:
    """Give a new axis the title and the font of the one that it replaces, and a value axis its scale too."""
    names = ["txPr"] if kind == "radar" else ["txPr", "title"]
    if earlier.tag == axis.tag == f"{C}valAx" and not kind.startswith("percent"):
        in_percent = earlier.find(f"{C}numFmt[@formatCode='0%']") is not None
        names += [] if in_percent else ["scaling", "numFmt", "majorUnit", "minorUnit", "dispUnits"]
    for kept in list(earlier.iterchildren(*(f"{C}{name}" for name in names))):
        for old in axis.findall(str(kept.tag)):
            axis.remove(old)
        xml.insert_in_order(axis, kept, AXIS_ORDER)
    for title in axis.iterfind(f"{C}title"):
        remove_children(title, "layout")
        for body in title.iter(f"{A}bodyPr"):
            body.set("rot", "-5400000" if child_value(axis, "axPos") == "l" else "0")
