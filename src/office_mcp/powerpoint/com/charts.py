"""Charts. Their data is in a workbook that Excel opens for as long as it is being changed."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from office_mcp.com.applications import restoring_on_exit
from office_mcp.com.chart_constants import XL_CATEGORY, XL_CHART_TYPES, XL_LEGEND_POSITIONS, XL_VALUE
from office_mcp.com.chart_labels import colour_label
from office_mcp.com.dispatch import ComObject
from office_mcp.com.handlers import on_com
from office_mcp.model.charts import Plot
from office_mcp.model.live import NativeUndo
from office_mcp.ooxml.charts.content import Look, is_on_fill, usual_position
from office_mcp.ooxml.charts.paint import fill_of, readable_on
from office_mcp.ooxml.charts.parts import with_defaults
from office_mcp.ooxml.charts.workbook import with_references
from office_mcp.powerpoint.com.formatting import apply_style, move_shape
from office_mcp.powerpoint.com.objects import shape_at
from office_mcp.powerpoint.com.placeholders import add_to_slide
from office_mcp.powerpoint.com.text_ranges import put_text
from office_mcp.powerpoint.primitives.charts import InsertChart, WriteChart

_SLICED = (5, 68, 69, 70, 71, 80, -4102, -4120)
_PERCENT = (53, 56, 59, 62, 64, 67, 77, 79)
_XL_PRIMARY, _MOST_SLICES = 1, 60
_XL_MAXIMUM, _XL_TICK_LABELS_LOW, _DEFAULT_STYLE = 2, -4134, -1


@contextlib.contextmanager
def data_sheet(chart: ComObject) -> Iterator[ComObject]:
    data = chart.child("ChartData")
    data.get("Activate")
    book = data.child("Workbook")
    # Only the workbook is closed: the Excel that holds it may be the user's.
    with restoring_on_exit(partial(book.get, "Close")):
        yield book.item("Worksheets", 1)


def as_entered(value: str | float | None) -> str | float | None:
    """Excel parses a string as if it were typed, and a leading apostrophe stops that."""
    return f"'{value}" if isinstance(value, str) else value


def _series_of(chart: ComObject, names: list[str]) -> list[ComObject]:
    """Returns a series for each name. If there are too many, those still wanted by name keep their styling."""
    present = chart.items("SeriesCollection")
    unwanted = [at for at, series in enumerate(present) if series.get("Name") not in names]
    surplus = list(dict.fromkeys([*reversed(unwanted), *reversed(range(len(present)))]))
    for at in sorted(surplus[: max(len(present) - len(names), 0)], reverse=True):
        present[at].get("Delete")
    for _ in names[len(present) :]:
        chart.child("SeriesCollection").get("NewSeries")
    return chart.items("SeriesCollection")


def _set_data(chart: ComObject, plot: Plot) -> None:
    """Each series is pointed at its cells. SetSourceData would take categories that are numbers for a series."""
    data = with_references(plot.over())
    rows = [(None, *plot.names), *zip(plot.categories, *plot.values, strict=True)]
    with data_sheet(chart) as sheet:
        owners, prefix = _series_of(chart, plot.names), "='{}'!".format(sheet.get("Name").replace("'", "''"))

        def cells(reference: str | None) -> str:
            return prefix + (reference or "").partition("!")[2]

        # A table would make up headings for the cells that are cleared.
        for table in reversed(sheet.items("ListObjects")):
            table.get("Unlist")
        sheet.child("UsedRange").get("ClearContents")
        corner = (data.series[-1].values_reference or "").rpartition(":")[2]
        sheet.child("Range", f"$A$1:{corner}").put("Value2", tuple(tuple(map(as_entered, row)) for row in rows))
        for owner, series in zip(owners, data.series, strict=True):
            owner.put("Name", cells(series.name_reference))
            owner.put("Values", cells(series.values_reference))
            owner.put("XValues", cells(data.categories_reference))


def axis_of(chart: ComObject, which: int) -> ComObject | None:
    if chart.get("ChartType") in _SLICED or not chart.get("HasAxis", which, _XL_PRIMARY):
        return None
    return chart.child("Axes", which, _XL_PRIMARY)


def titles_of(chart: ComObject) -> list[ComObject]:
    owners = [(chart, "ChartTitle"), *((axis_of(chart, which), "AxisTitle") for which in (XL_CATEGORY, XL_VALUE))]
    return [owner.child(member) for owner, member in owners if owner and owner.get("HasTitle")]


def _set_title(owner: ComObject | None, member: str, text: str) -> None:
    if owner:
        owner.put("HasTitle", bool(text))
        if text:
            put_text(owner.child(member), text)


def _show_values(labels: ComObject, as_shares: bool) -> None:
    # Labels that show nothing are removed, so one part is switched on before the other is switched off.
    shown, hidden = ("ShowPercentage", "ShowValue") if as_shares else ("ShowValue", "ShowPercentage")
    labels.put(shown, True)
    labels.put(hidden, False)


def _ink_on(owner: ComObject) -> str:
    """Black or white, whichever can be read on the fill of a series or a point."""
    number = owner.child("Format").child("Fill").child("ForeColor").get("RGB")
    ground = f"#{(number & 0xFFFFFF).to_bytes(3, 'little').hex().upper()}"
    return readable_on(fill_of(ground), lambda slot: None)


def _make_readable(series: ComObject, labels: ComObject, chart_type: int) -> None:
    kind = next((kind for kind, numbers in XL_CHART_TYPES.items() if chart_type in numbers), "")
    if kind == "doughnut":
        for point in series.items("Points")[:_MOST_SLICES]:
            colour_label(point.child("DataLabel"), _ink_on(point))
    elif is_on_fill(kind, usual_position(kind, [kind])):
        colour_label(labels, _ink_on(series))


def _set_labels(chart: ComObject, look: Look) -> None:
    sliced = chart.get("ChartType") in _SLICED
    for series in chart.items("SeriesCollection"):
        had = series.get("HasDataLabels")
        if look.data_labels not in (None, had):
            series.put("HasDataLabels", look.data_labels)
        if had if look.data_labels is None else look.data_labels:
            labels = series.child("DataLabels")
            if sliced and (look.number_format is not None or not had):
                _show_values(labels, as_shares=look.number_format is None)
            if look.number_format is not None:
                labels.put("NumberFormat", look.number_format)
            if not had:
                _make_readable(series, labels, chart.get("ChartType"))


def _set_look(chart: ComObject, look: Look) -> None:
    if look.title is not None:
        _set_title(chart, "ChartTitle", look.title)
    for which, text in ((XL_CATEGORY, look.category_title), (XL_VALUE, look.value_title)):
        if text is not None:
            _set_title(axis_of(chart, which), "AxisTitle", text)
    if look.legend:
        chart.put("HasLegend", look.legend != "none")
        if look.legend != "none":
            chart.child("Legend").put("Position", XL_LEGEND_POSITIONS[look.legend])
    if look.data_labels is not None or look.number_format is not None:
        _set_labels(chart, look)
    if look.number_format is not None and chart.get("ChartType") not in _PERCENT and (up := axis_of(chart, XL_VALUE)):
        up.child("TickLabels").put("NumberFormat", look.number_format)


@on_com(InsertChart)
def _insert(deck: ComObject, insertion: InsertChart) -> NativeUndo:
    kind, box = insertion.type, insertion.box
    shape = add_to_slide(
        deck, insertion, lambda shapes: shapes.child("AddChart2", _DEFAULT_STYLE, XL_CHART_TYPES[kind][0], *box)
    )
    chart = shape.child("Chart")
    _set_data(chart, insertion.plot)
    # A new chart has a title, which is a prompt or its one series' name.
    look = replace(insertion.look.for_package(), title=insertion.look.title or "")
    _set_look(chart, with_defaults(kind, len(insertion.plot.names), look))
    if kind != "radar" and (across := axis_of(chart, XL_CATEGORY)):
        # Labels stay at the edge, clear of negative values; bars read from the top, like their table.
        across.put("TickLabelPosition", _XL_TICK_LABELS_LOW)
        if kind.endswith("bar"):
            across.put("ReversePlotOrder", True)
            across.put("Crosses", _XL_MAXIMUM)
    move_shape(shape, box)
    apply_style(shape, insertion.style)
    return "unreliable"


@on_com(WriteChart)
def _write(deck: ComObject, change: WriteChart) -> NativeUndo | None:
    """What is changed in the workbook is not in PowerPoint's own undo history."""
    chart = shape_at(deck, change.slide, change.path).child("Chart")
    if change.plot:
        _set_data(chart, change.plot)
    _set_look(chart, change.look.for_package())
    return "unreliable" if change.plot else None
