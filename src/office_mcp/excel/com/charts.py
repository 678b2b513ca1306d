"""Charts through COM. A chart's ranges are read from a saved copy, since a series gives only their values."""

import contextlib
from collections.abc import Iterator

from office_mcp.com.chart_constants import XL_CATEGORY, XL_CHART_TYPES, XL_LEGEND_POSITIONS, XL_VALUE
from office_mcp.com.dispatch import ComObject
from office_mcp.com.handlers import on_com
from office_mcp.excel.cells.addresses import Ref
from office_mcp.excel.com.chart_options import CATEGORY_BINS, place_series, set_options, set_title
from office_mcp.excel.com.drawings import ANY_BOX, DEFAULT_STYLE, iter_shapes, place_shape, shape_named
from office_mcp.excel.com.ranges import find_sheet, range_at, sheet_of, undone_on_failure
from office_mcp.excel.primitives.charts import ChartOutline, ChartSource, OutlineState, PutChart, block_of
from office_mcp.model.charts import ChartLook
from office_mcp.ooxml.charts.content import EXTENDED_KINDS


def _kind(chart: ComObject) -> str:
    number = chart.get("ChartType")
    return next((kind for kind, numbers in XL_CHART_TYPES.items() if number in numbers), "other")


@on_com(ChartOutline)
def _outline(book: ComObject, probe: ChartOutline) -> OutlineState:
    for _, kind, shape in iter_shapes(find_sheet(book, probe.sheet), probe.name):
        if kind == "chart":
            chart = shape.child("Chart")
            title = chart.child("ChartTitle").get("Text") if chart.get("HasTitle") else ""
            return OutlineState(kind=_kind(chart), title=title, series=chart.child("SeriesCollection").get("Count"))
    return OutlineState(kind=None, title="", series=0)


def _plot(book: ComObject, chart: ComObject, source: ChartSource) -> None:
    present = chart.items("SeriesCollection")
    for extra in reversed(present[len(source.series) :]):
        extra.get("Delete")
    for position, wanted in enumerate(source.series):
        series = present[position] if position < len(present) else chart.child("SeriesCollection").child("NewSeries")
        series.put("Values", range_at(book, Ref.of(wanted.values)))
        if source.categories:
            series.put("XValues", range_at(book, Ref.of(source.categories)))
        if wanted.sizes:
            series.put("BubbleSizes", f"={Ref.of(wanted.sizes).absolute}")
        if cell := block_of(wanted.name_cell):
            series.put("Name", f"={cell.absolute}")
        elif series.get("Name") != wanted.name:
            # Bare text that starts with = would be taken for a reference.
            series.put("Name", '="{}"'.format(wanted.name.replace('"', '""')))


def _label(series: ComObject, look: ChartLook, sliced: bool) -> None:
    series.put("HasDataLabels", look.data_labels)
    if not look.data_labels:
        return
    labels = series.child("DataLabels")
    if sliced:
        # Turning the only content off would remove the labels.
        shown, hidden = ("ShowValue", "ShowPercentage") if look.number_format else ("ShowPercentage", "ShowValue")
        labels.put(shown, True)
        labels.put(hidden, False)
    if look.number_format:
        labels.put("NumberFormat", look.number_format)


def _style(chart: ComObject, look: ChartLook) -> None:
    kind = _kind(chart)
    sliced, has_axes = kind in ("pie", "doughnut"), kind not in ("pie", "doughnut", "treemap")
    if look.title is not None:
        set_title(chart, "ChartTitle", look.title)
    for axis, text in ((XL_CATEGORY, look.category_title), (XL_VALUE, look.value_title)):
        if text is not None and has_axes and (axis, kind) != (XL_VALUE, "funnel"):
            set_title(chart.child("Axes", axis), "AxisTitle", text)
    if look.legend is not None:
        chart.put("HasLegend", look.legend != "none")
        if look.legend != "none":
            chart.child("Legend").put("Position", XL_LEGEND_POSITIONS[look.legend])
    for series in chart.items("SeriesCollection") if look.data_labels is not None else ():
        _label(series, look, sliced)
    if look.number_format and has_axes and not kind.startswith(("percent", "funnel")):
        chart.child("Axes", XL_VALUE).child("TickLabels").put("NumberFormat", look.number_format)
    if look.totals is not None and kind == "waterfall":
        for number, point in enumerate(chart.item("SeriesCollection", 1).items("Points"), 1):
            point.put("IsTotal", number in look.totals)


@contextlib.contextmanager
def _new_chart(sheet: ComObject, name: str, kind: str) -> Iterator[ComObject]:
    """AddChart2 plots whatever the user has selected, but nothing else makes the kinds of Office 2016."""
    if kind in EXTENDED_KINDS:
        made = sheet.child("Shapes").child("AddChart2", DEFAULT_STYLE, XL_CHART_TYPES[kind][0], *ANY_BOX)
    else:
        made = sheet.child("ChartObjects").child("Add", *ANY_BOX)
    with undone_on_failure(lambda: made.get("Delete")):
        made.put("Name", name)
        chart = made.child("Chart")
        for guessed in reversed(chart.items("SeriesCollection")):
            guessed.get("Delete")
        if kind not in EXTENDED_KINDS:
            chart.put("ChartType", XL_CHART_TYPES[kind][0])
        yield made


@on_com(PutChart)
def _put_chart(book: ComObject, change: PutChart) -> None:
    sheet, kind = sheet_of(book, change.sheet), change.kind
    with (
        _new_chart(sheet, change.name, kind)
        if kind
        else contextlib.nullcontext(shape_named(sheet, change.name)) as shape
    ):
        if change.delete:
            shape.get("Delete")
            return
        chart = shape.child("Chart")
        if change.source:
            _plot(book, chart, change.source)
            if change.source.categories and _kind(chart) in ("histogram", "pareto"):
                chart.item("ChartGroups", 1).put("BinsType", CATEGORY_BINS)
        # Excel may renumber series that change their kind or axis, so all are found first.
        present = chart.items("SeriesCollection") if change.options else []
        if change.options:
            place_series(chart, present, change.options)
        if (kind or "").endswith("bar"):
            chart.child("Axes", XL_CATEGORY).put("ReversePlotOrder", True)
        _style(chart, change.look)
        if change.options:
            set_options(chart, present, change.options)
        if change.box:
            place_shape(sheet, shape, change.box)
