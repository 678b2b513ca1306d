"""The options of a chart's series and axes through COM."""

from office_mcp.com.chart_constants import XL_CATEGORY, XL_CHART_TYPES, XL_VALUE
from office_mcp.com.chart_labels import colour_label
from office_mcp.com.dispatch import ComObject, colour_number
from office_mcp.model.chart_options import (
    Axis,
    Bins,
    ChartOptions,
    ErrorBars,
    Labels,
    Line,
    LiveSeries,
    Marker,
    SeriesOptions,
    Trendline,
)
from office_mcp.ooxml.charts.content import GRIDLINES

_AXIS_GROUPS = {"primary": 1, "secondary": 2}
_MARKERS = {
    "circle": 8,
    "square": 1,
    "diamond": 2,
    "triangle": 3,
    "x": -4168,
    "plus": 9,
    "dash": -4115,
    "auto": -4105,
    "none": -4142,
}
_DASHES = {"solid": 1, "dash": 4, "dot": 3, "dash_dot": 5}
_TRENDLINES = {
    "linear": -4132,
    "exponential": 5,
    "logarithmic": -4133,
    "polynomial": 3,
    "power": 4,
    "moving_average": 6,
}
_ERROR_BARS = {"fixed": 1, "percent": 2, "standard_deviation": -4155, "standard_error": 4}
_DIRECTIONS = {"both": 1, "plus": 2, "minus": 3}
_POSITIONS = {
    "outside_end": 2,
    "inside_end": 3,
    "inside_base": 4,
    "center": -4108,
    "above": 0,
    "below": 1,
    "left": -4131,
    "right": -4152,
    "best_fit": 5,
}
_CONTENTS = {
    "value": "ShowValue",
    "category": "ShowCategoryName",
    "series": "ShowSeriesName",
    "percent": "ShowPercentage",
    "size": "ShowBubbleSize",
}
_SCALES = {
    "linear": ("ScaleType", -4132),
    "log": ("ScaleType", -4133),
    "date": ("CategoryType", 3),
    "text": ("CategoryType", 2),
    "auto": ("CategoryType", -4105),
}
_TIME_UNITS = {"days": 0, "months": 1, "years": 2}
_DISPLAY_UNITS = {"thousands": -3, "millions": -6, "billions": -9, "none": -4142}
_AUTOMATIC_BINS, CATEGORY_BINS, _BINS_BY_WIDTH, _BINS_BY_COUNT = 0, 1, 3, 4
_XL_Y, _MSO_TRUE, _MSO_FALSE = 1, -1, 0


def _put_given(owner: ComObject, **members: object) -> None:
    for member, value in members.items():
        if value is not None:
            owner.put(member, value)


def set_title(owner: ComObject, member: str, text: str) -> None:
    owner.put("HasTitle", bool(text))
    if text:
        owner.child(member).put("Text", text)


def _set_number_format(owner: ComObject, code: str) -> None:
    if code == "General":
        owner.put("NumberFormatLinked", True)
    else:
        owner.put("NumberFormat", code)


def _set_axis(chart: ComObject, kind: int, group: int, wanted: Axis) -> None:
    """An axis can be reached only while it is shown."""
    was_shown = chart.get("HasAxis", kind, group)
    if not was_shown:
        chart.put("HasAxis", True, kind, group)
    axis = chart.child("Axes", kind, group)
    if wanted.scale:
        axis.put(*_SCALES[wanted.scale])
    _put_given(axis, MajorUnitScale=_TIME_UNITS.get(wanted.time_unit or ""))
    limits = {"MinimumScale": wanted.min, "MaximumScale": wanted.max}
    for member, value in (limits | {"MajorUnit": wanted.major_unit, "MinorUnit": wanted.minor_unit}).items():
        _put_given(axis, **{f"{member}IsAuto": True} if value == "auto" else {member: value})
    _put_given(axis, DisplayUnit=_DISPLAY_UNITS.get(wanted.display_units or ""), ReversePlotOrder=wanted.reverse)
    if wanted.number_format:
        _set_number_format(axis.child("TickLabels"), wanted.number_format)
    if wanted.gridlines:
        major, minor = GRIDLINES[wanted.gridlines]
        _put_given(axis, HasMajorGridlines=major, HasMinorGridlines=minor)
    if wanted.title is not None:
        set_title(axis, "AxisTitle", wanted.title)
    if not (was_shown if wanted.visible is None else wanted.visible):
        chart.put("HasAxis", False, kind, group)


def _set_bins(group: ComObject, wanted: Bins) -> None:
    if wanted.width not in (None, "auto"):
        _put_given(group, BinsType=_BINS_BY_WIDTH, BinWidthValue=wanted.width)
    elif wanted.count not in (None, "auto"):
        _put_given(group, BinsType=_BINS_BY_COUNT, BinsCountValue=wanted.count)
    elif wanted.width or wanted.count:
        group.put("BinsType", _AUTOMATIC_BINS)
    for tail, value in (("Underflow", wanted.underflow), ("Overflow", wanted.overflow)):
        if value is not None:
            group.put(f"Bins{tail}Enabled", value != "auto")
        if value not in (None, "auto"):
            group.put(f"Bins{tail}Value", value)


def _paint(owner: ComObject, part: str, colour: str) -> None:
    """`part` is `Fill` or `Line`."""
    paint = owner.child("Format").child(part)
    paint.put("Visible", _MSO_FALSE if colour == "none" else _MSO_TRUE)
    if colour != "none":
        if part == "Fill":
            paint.get("Solid")
        paint.child("ForeColor").put("RGB", colour_number(colour))


def _set_marker(owner: ComObject, marker: Marker) -> None:
    _put_given(owner, MarkerStyle=_MARKERS.get(marker.shape or ""), MarkerSize=marker.size)
    if marker.color:
        number = colour_number(marker.color)
        _put_given(owner, MarkerBackgroundColor=number, MarkerForegroundColor=number)


def _set_line(series: ComObject, wanted: Line) -> None:
    line = series.child("Format").child("Line")
    _put_given(line, Weight=wanted.width)
    if wanted.style:
        _put_given(
            line, Visible=_MSO_FALSE if wanted.style == "none" else _MSO_TRUE, DashStyle=_DASHES.get(wanted.style)
        )
    _put_given(series, Smooth=wanted.smooth)


def _set_trendline(series: ComObject, wanted: Trendline) -> None:
    present = series.items("Trendlines")
    if wanted.kind == "none":
        for each in reversed(present):
            each.get("Delete")
        return
    trendline = present[0] if present else series.child("Trendlines").child("Add")
    _put_given(trendline, Type=_TRENDLINES[wanted.kind], Order=wanted.order, Period=wanted.period)
    if wanted.kind != "moving_average":
        _put_given(trendline, Forward2=wanted.forward, Backward2=wanted.backward)
        _put_given(trendline, DisplayEquation=wanted.equation, DisplayRSquared=wanted.r_squared)
    if wanted.color:
        _paint(trendline, "Line", wanted.color)


def _set_error_bars(series: ComObject, wanted: ErrorBars) -> None:
    if wanted.kind == "none":
        series.put("HasErrorBars", False)
        return
    amount = () if wanted.amount is None else (wanted.amount,)
    series.get("ErrorBar", _XL_Y, _DIRECTIONS[wanted.direction or "both"], _ERROR_BARS[wanted.kind], *amount)


def _set_labels(series: ComObject, wanted: Labels, live: LiveSeries) -> None:
    if series.get("HasDataLabels") != (wanted.content != []):
        series.put("HasDataLabels", wanted.content != [])
    if wanted.content == []:
        return
    labels = series.child("DataLabels")
    # Labels that show nothing are removed, so parts are switched on before others are switched off.
    _put_given(labels, **{_CONTENTS[part]: True for part in wanted.content or ()})
    _put_given(labels, **{_CONTENTS[part]: False for part in live.hidden_content})
    _put_given(labels, Position=_POSITIONS.get(wanted.position or ""))
    if wanted.number_format:
        _set_number_format(labels, wanted.number_format)
    if wanted.color:
        colour_label(labels, wanted.color)
    if live.label_ground:
        _paint(labels, "Fill", live.label_ground)
    for each in live.label_colors:
        colour_label(series.item("Points", each.point).child("DataLabel"), each.color)


def _set_series(series: ComObject, wanted: SeriesOptions) -> None:
    live = wanted.live or LiveSeries()
    if wanted.color:
        _paint(series, "Line" if live.lined else "Fill", wanted.color)
    if wanted.line:
        _set_line(series, wanted.line)
    if wanted.marker:
        _set_marker(series, wanted.marker)
    for each in wanted.points or ():
        point = series.item("Points", each.point)
        if live.lined:
            _set_marker(point, (live.point_marker or Marker()).model_copy(update={"color": each.color}))
        else:
            _paint(point, "Fill", each.color)
    if wanted.trendline:
        _set_trendline(series, wanted.trendline)
    if wanted.error_bars:
        _set_error_bars(series, wanted.error_bars)
    if wanted.labels:
        _set_labels(series, wanted.labels, live)


def place_series(chart: ComObject, present: list[ComObject], options: ChartOptions) -> None:
    """Set the kind of the chart, then the kind and axis of each series."""
    if options.kind:
        chart.put("ChartType", XL_CHART_TYPES[options.kind][0])
    for wanted in options.series:
        kind = XL_CHART_TYPES[wanted.kind][0] if wanted.kind else None
        _put_given(present[wanted.number - 1], AxisGroup=_AXIS_GROUPS.get(wanted.axis or ""), ChartType=kind)


def set_options(chart: ComObject, present: list[ComObject], options: ChartOptions) -> None:
    """Apply all that `place_series` does not."""
    axes = (
        (XL_CATEGORY, 1, options.category_axis),
        (XL_VALUE, 1, options.value_axis),
        (XL_VALUE, 2, options.secondary_axis),
    )
    for kind, group, axis in axes:
        if axis:
            _set_axis(chart, kind, group, axis)
    if options.bins:
        _set_bins(chart.item("ChartGroups", 1), options.bins)
    if options.gap_width is not None:
        bars = {present[each.number - 1].get("Name") for each in options.series if each.live and each.live.has_bars}
        for plot in chart.items("ChartGroups"):
            if plot.item("SeriesCollection", 1).get("Name") in bars:
                plot.put("GapWidth", options.gap_width)
    for wanted in options.series:
        _set_series(present[wanted.number - 1], wanted)
