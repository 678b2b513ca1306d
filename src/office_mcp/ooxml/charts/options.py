"""Reading and applying the options of a classic chart: those of its series and of its axes."""

from office_mcp.ooxml.charts import axes, combining, dates, labels, look, series_look
from office_mcp.ooxml.charts.content import Look, Settings
from office_mcp.ooxml.charts.markup import C, number_of
from office_mcp.ooxml.charts.paint import Palette
from office_mcp.ooxml.charts.plots import (
    PLOT_ORDER,
    all_series,
    axis_pair,
    child_value,
    family_of,
    is_secondary,
    is_three_d,
    kind_of,
    parent_of,
    plots,
    set_value,
)
from office_mcp.ooxml.charts.series import first_child, read_data, read_points, show_linked_formats
from office_mcp.ooxml.xml import Element

# A change of any of these may put a label on another ground.
_BEHIND_LABELS = {"kind", "color", "points", "labels"}


def _named_axes(root: Element) -> dict[str, Element]:
    found = zip(
        ("category_axis", "value_axis", "secondary_axis"), (*axis_pair(root), axis_pair(root, True)[1]), strict=True
    )
    return {name: axis for name, axis in found if axis is not None}


def read_options(root: Element, palette: Palette) -> Settings:
    series = [
        {
            "number": number,
            "kind": kind_of(parent_of(each)),
            "axis": "secondary" if is_secondary(parent_of(each)) else "primary",
            **series_look.read_series_look(each, palette),
            "labels": labels.read_labels(each, palette),
        }
        for number, each in enumerate(all_series(root), 1)
    ]
    found: Settings = {"kind": look.read_kind(root), "series": series, "three_d": any(map(is_three_d, plots(root)))}
    found |= {name: axes.read_axis(axis) | {"title": look.title_of(axis)} for name, axis in _named_axes(root).items()}
    found["is_pivot"] = root.find(f"{C}pivotSource") is not None
    # A new series joins the first plot.
    found["first_kind"] = next(map(kind_of, plots(root)), "")
    if bars := [plot for plot in plots(root) if family_of(plot) == "bar"]:
        found["gap_width"] = number_of(child_value(bars[0], "gapWidth", "150").removesuffix("%"))
    return found


def _apply_axes(root: Element, options: Settings) -> None:
    for name, axis in _named_axes(root).items():
        wanted = options.get(name, {})
        twin = axis_pair(root, True)[0] if name == "category_axis" else None
        for each in [axis] if twin is None else [axis, twin]:
            if "scale" in wanted:
                axes.set_scale(each, wanted["scale"], dates.base_unit(read_data(root)))
            axes.set_extent(each, wanted)
        axes.apply_axis(axis, wanted)
        if wanted.get("number_format") == "General":
            show_linked_formats(root)
        if "title" in wanted:
            look.set_axis_title(root, axis, wanted["title"])


def apply_options(root: Element, wanted_look: Look, options: Settings, palette: Palette) -> None:
    """Series find their plots first, since what their labels may do depends on those."""
    present = all_series(root)
    given = {present[each["number"] - 1]: each for each in options.get("series", ())}
    if "kind" in options:
        combining.change_kind(root, options["kind"])
    if any(each.keys() & {"kind", "axis"} for each in given.values()):
        combining.place_series(root, [(series, each.get("kind"), each.get("axis")) for series, each in given.items()])
    look.apply_look(root, wanted_look)
    _apply_axes(root, options)
    for plot in plots(root):
        if "gap_width" in options and family_of(plot) == "bar":
            set_value(plot, "gapWidth", options["gap_width"], PLOT_ORDER)
    for series in present:
        wanted = given.get(series, {})
        series_look.apply_series_look(series, wanted)
        if "labels" in wanted:
            labels.apply_labels(series, wanted["labels"])
        affected = wanted_look.data_labels or "kind" in options or wanted.keys() & _BEHIND_LABELS
        if affected and wanted.get("labels", {}).get("color", "auto") == "auto":
            recolour_labels(series, palette)


def recolour_labels(series: Element, palette: Palette) -> None:
    labels.make_readable(series, len(read_points(first_child(series, "val", "yVal"))), palette)
