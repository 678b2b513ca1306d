"""Charts and their series. Source: the remarks in the typings.

The openpyxl chart on the sheet holds the title, legend and anchor, and its `_charts` are the plots, primary ones first.
"""

import copy

from openpyxl import chart as stored
from openpyxl.chart.axis import NumericAxis
from openpyxl.chart.data_source import AxDataSource, NumDataSource, NumRef, StrRef
from openpyxl.chart.error_bar import ErrorBars
from openpyxl.chart.label import DataLabelList
from openpyxl.chart.legend import Legend
from openpyxl.chart.marker import DataPoint, Marker
from openpyxl.chart.plotarea import PlotArea
from openpyxl.chart.series import Series, SeriesLabel
from openpyxl.chart.trendline import Trendline
from openpyxl.utils import absolute_coordinate

from tests.hosts.excel import chart_formats as formats
from tests.hosts.excel import extended_charts
from tests.hosts.excel.anchors import Placed, anchor_at
from tests.hosts.excel.collections import ChartCollection
from tests.hosts.excel.rules import Part
from tests.hosts.members import members_of
from tests.hosts.officejs.batches import OfficeRefusal

STACKING = {"": "standard", "Clustered": "clustered", "Stacked": "stacked", "Stacked100": "percentStacked"}
TYPES = {
    **{
        f"Column{word}": (stored.BarChart, {"barDir": "col", "grouping": STACKING[word]}) for word in list(STACKING)[1:]
    },
    **{f"Bar{word}": (stored.BarChart, {"barDir": "bar", "grouping": STACKING[word]}) for word in list(STACKING)[1:]},
    **{f"Line{word}": (stored.LineChart, {"grouping": STACKING[word]}) for word in ("", "Stacked", "Stacked100")},
    **{f"Area{word}": (stored.AreaChart, {"grouping": STACKING[word]}) for word in ("", "Stacked", "Stacked100")},
    "Pie": (stored.PieChart, {}),
    "Doughnut": (stored.DoughnutChart, {}),
    "XYScatter": (stored.ScatterChart, {}),
    "Bubble": (stored.BubbleChart, {}),
    "Radar": (stored.RadarChart, {}),
    **{name: (extended_charts.Extended, {"name": name}) for name in extended_charts.LAYOUTS},
}
ERROR_BARS = {"FixedValue": "fixedVal", "Percent": "percentage", "StDev": "stdDev", "StError": "stdErr"}
BIN_MEMBERS = ("type", "width", "count", "allow_underflow", "underflow_value", "allow_overflow", "overflow_value")


def reference_to(range):
    return f"{range.address.rpartition('!')[0]}!{absolute_coordinate(range.local_address)}"


def type_of(plot):
    alike = (name for name, (kind, _) in TYPES.items() if type(plot) is kind)
    return next(name for name in alike if all(getattr(plot, key) == value for key, value in TYPES[name][1].items()))


def setter(set):
    return property(lambda self: None, set)


class ChartTrendlineCollection:
    def __init__(self, owner):
        self.series = owner.series

    def get_count(self):
        return int(self.series.trendline is not None)

    def get_item(self, index):
        if index >= self.get_count():
            raise OfficeRefusal("InvalidArgument")
        return formats.trendline_of(self.series)

    def add(self, type="Linear"):
        assert not self.get_count(), "a second trendline is not modelled"
        self.series.trendline = Trendline(trendlineType=formats.TRENDLINES[type])
        return self.get_item(0)


class ChartPoint:
    def __init__(self, owner, index):
        self.series, self.index = owner.series, index

    @property
    def stored(self):
        if (point := next((each for each in self.series.dPt if each.idx == self.index), None)) is None:
            self.series.dPt = sorted([*self.series.dPt, point := DataPoint(idx=self.index)], key=lambda each: each.idx)
        return point

    format = property(lambda self: Part("ChartPointFormat", fill=formats.fill_of(self.stored)))
    data_label = property(lambda self: formats.point_label(self.series.dLbls, self.index))


class ChartSeries:
    trendlines = property(ChartTrendlineCollection)
    smooth = setter(lambda self, on: setattr(self.series, "smooth", on))
    gap_width = setter(lambda self, width: setattr(self.plot, "gapWidth", width))
    chart_type = setter(lambda self, name: self.chart.move(self.series, name, self.chart.is_secondary(self.plot)))
    axis_group = setter(lambda self, group: self.chart.move(self.series, type_of(self.plot), group == "Secondary"))

    def __init__(self, chart, series):
        self.chart, self.series = chart, series
        self.across, self.up = ("xVal", "yVal") if chart.chart_type in ("XYScatter", "Bubble") else ("cat", "val")

    @property
    def plot(self):
        return next(plot for plot in self.chart.plots if any(each is self.series for each in plot.ser))

    @property
    def name(self):
        label = self.series.tx
        if label and label.strRef:
            return self.chart.worksheet.workbook.range_at(label.strRef.f).text[0][0]
        return label.v if label else f"Series{self.series.idx + 1}"

    @name.setter
    def name(self, name):
        self.series.tx = SeriesLabel(v=name)

    def set_values(self, range):
        setattr(self.series, self.up, NumDataSource(NumRef(reference_to(range))))

    def set_xaxis_values(self, range):
        setattr(self.series, self.across, AxDataSource(NumRef(reference_to(range))))

    def set_bubble_sizes(self, range):
        self.series.bubbleSize = NumDataSource(NumRef(reference_to(range)))

    def delete(self):
        self.plot.ser = [each for each in self.plot.ser if each is not self.series]

    @property
    def format(self):
        return Part("ChartSeriesFormat", fill=formats.fill_of(self.series), line=formats.line_of(self.series))

    @property
    def point_count(self):
        return self.chart.worksheet.workbook.range_at(getattr(self.series, self.up).numRef.f).cell_count

    @property
    def points(self):
        def at(index):
            if index >= self.point_count:
                raise OfficeRefusal("InvalidArgument")
            return ChartPoint(self, index)

        return Part("ChartPointsCollection", get_item_at=at)

    @property
    def has_data_labels(self):
        labels = self.series.dLbls or self.plot.dLbls
        return bool(labels) and any(getattr(labels, name) for name in formats.CONTENTS.values())

    @has_data_labels.setter
    def has_data_labels(self, on):
        if on and self.has_data_labels:
            self.series.dLbls = self.series.dLbls or copy.deepcopy(self.plot.dLbls)
        else:
            self.series.dLbls = DataLabelList(showVal=on)

    @property
    def data_labels(self):
        self.has_data_labels = self.has_data_labels
        return Part(
            "ChartDataLabels", formats.label_setters(self.series), format=formats.label_format(self.series.dLbls)
        )

    @property
    def y_error_bars(self):
        def show(visible):
            self.series.errBars = (self.series.errBars or ErrorBars(errDir="y")) if visible else None

        def include(parts):
            self.series.errBars.errBarType = parts.removesuffix("Values").lower()

        def measure(kind):
            self.series.errBars.errValType = ERROR_BARS[kind]

        return Part("ChartErrorBars", {"visible": show, "type": measure, "include": include})

    @property
    def bin_options(self):
        bins = self.plot.bins
        return Part(
            "ChartBinOptions", {name: lambda value, name=name: bins.update({name: value}) for name in BIN_MEMBERS}
        )


for member in formats.marker_setters(None):
    for owner, held in ((ChartSeries, "series"), (ChartPoint, "stored")):
        setattr(
            owner,
            member,
            setter(
                lambda self, value, member=member, held=held: formats.marker_setters(getattr(self, held))[member](value)
            ),
        )


class ChartSeriesCollection:
    def __init__(self, chart):
        self.chart = chart

    @property
    def items(self):
        every = sorted((series for plot in self.chart.plots for series in plot.ser), key=lambda series: series.order)
        return [ChartSeries(self.chart, series) for series in every]

    def get_item_at(self, index):
        if index >= len(self.items):
            raise OfficeRefusal("InvalidArgument")
        return self.items[index]

    def add(self, name=None):
        position = len(self.items)
        series = Series(position, position, SeriesLabel(v=name) if name else None, marker=Marker("none"))
        if self.chart.chart_type == "XYScatter":
            series.marker, series.spPr.ln.noFill = Marker("circle"), True
        self.chart.plots[0].ser.append(series)
        return self.items[-1]


class Chart(Placed):
    series = property(ChartSeriesCollection)
    title = property(lambda self: formats.ChartTitle(self.drawn))
    plots = property(lambda self: self.drawn._charts)

    @property
    def chart_type(self):
        return type_of(self.plots[0])

    @chart_type.setter
    def chart_type(self, name):
        if not self.series.items:
            self._set_plots([self._new_plot(name, secondary=False)])
        for each in self.series.items:
            self.move(each.series, name, self.is_secondary(each.plot))

    def is_secondary(self, plot):
        return hasattr(plot, "y_axis") and plot.y_axis is not getattr(self.plots[0], "y_axis", None)

    def _set_plots(self, plots):
        # openpyxl would save again the axes that it has once saved.
        self.drawn._charts, self.drawn.plot_area = plots, PlotArea()
        # It would also renumber the series plot by plot, where Excel keeps their order.
        for series in (series for plot in plots for series in plot.ser):
            series.to_tree = lambda tagname=None, idx=None, series=series: Series.to_tree(series, tagname)

    def _new_plot(self, name, secondary):
        kind, settings = TYPES[name]
        plot, peers = kind(**settings), [each for each in self.plots if self.is_secondary(each) == secondary]
        if not hasattr(plot, "y_axis") or not hasattr(self.plots[0], "y_axis"):
            return plot
        if not peers:
            plot.x_axis = copy.deepcopy(self.plots[0].x_axis)
            plot.x_axis.axId, plot.x_axis.crossAx, plot.x_axis.delete, plot.x_axis.title = 700, 701, True, None
            plot.y_axis = NumericAxis(axId=701, crossAx=700, crosses="max")
            plot.y_axis.majorGridlines = None
        elif isinstance(plot.x_axis, NumericAxis) == isinstance(peers[0].x_axis, NumericAxis):
            plot.x_axis, plot.y_axis = peers[0].x_axis, peers[0].y_axis
        return plot

    def move(self, series, name, secondary):
        plots, old = list(self.plots), ChartSeries(self, series).plot
        alike = (plot for plot in plots if type_of(plot) == name and self.is_secondary(plot) == secondary)
        sides = {id(plot): self.is_secondary(plot) for plot in plots}
        if (plot := next(alike, None)) is None:
            plots.append(plot := self._new_plot(name, secondary))
            sides[id(plot)], plot.dLbls = secondary, copy.deepcopy(old.dLbls)
        old.ser = [each for each in old.ser if each is not series]
        plot.ser = sorted([*plot.ser, series], key=lambda each: each.order)
        if (name == "XYScatter") != (type_of(old) == "XYScatter"):
            series.cat, series.val, series.xVal, series.yVal = series.xVal, series.yVal, series.cat, series.val
        self._set_plots(sorted((each for each in plots if each.ser), key=lambda each: sides[id(each)]))

    def replace_axis(self, old, new):
        for plot in (plot for plot in self.plots if plot.x_axis is old):
            plot.x_axis = new
        self._set_plots(self.plots)

    @property
    def legend(self):
        def show(visible):
            self.drawn.legend = (self.drawn.legend or Legend()) if visible else None

        return Part(
            "ChartLegend",
            {"visible": show, "position": lambda side: setattr(self.drawn.legend, "position", side[0].lower())},
        )

    @property
    def data_labels(self):
        labelled = [each.series for each in self.series.items if each.series.dLbls]
        return Part("ChartDataLabels", formats.label_setters(*self.plots, *labelled))

    def stored_axis(self, kind, group):
        plot = next((plot for plot in self.plots if self.is_secondary(plot) == (group == "Secondary")), None)
        if not hasattr(plot, "y_axis"):
            raise OfficeRefusal("InvalidArgument")
        return plot.x_axis if kind == "Category" else plot.y_axis

    @property
    def axes(self):
        def item(kind, group="Primary"):
            return formats.axis_of(self, lambda: self.stored_axis(kind, group))

        return Part("ChartAxes", category_axis=item("Category"), value_axis=item("Value"), get_item=item)

    def delete(self):
        self.worksheet.sheet._charts = [each for each in self.worksheet.sheet._charts if each is not self.drawn]


@members_of(ChartCollection)
class _:
    items = property(lambda self: [Chart(self.worksheet, chart) for chart in self.worksheet.sheet._charts])

    def add(self, type, source, series_by):
        """Text before a line's numbers names it, and a first line of text labels the others (support.microsoft.com,
        "Select data for a chart"). A scatter chart's first line is its x values."""
        kind, settings = TYPES[type]
        drawn, sheet = kind(**settings), self.worksheet.sheet
        drawn.anchor, drawn.label, drawn.title = (
            anchor_at(sheet, 0, 0, 360, 216),
            f"Chart {self.get_count() + 1}",
            "Chart Title",
        )
        sheet._charts.append(drawn)
        by_rows, chart = series_by == "Rows", Chart(self.worksheet, drawn)
        lines = (
            [*map(source.get_row, range(source.row_count))]
            if by_rows
            else [*map(source.get_column, range(source.column_count))]
        )
        headed = lines[-1].value_types[0][0] == "String"

        def points(line):
            return line.get_cell(headed and not by_rows, headed and by_rows).get_bounding_rect(
                line.get_cell(line.row_count - 1, line.column_count - 1)
            )

        labels = (
            lines.pop(0)
            if len(lines) > 1 and (type == "XYScatter" or lines[0].value_types[-1][-1] == "String")
            else None
        )
        for line in lines:
            (series := chart.series.add()).set_values(points(line))
            series.series.tx = SeriesLabel(StrRef(reference_to(line.get_cell(0, 0)))) if headed else None
            if labels:
                series.set_xaxis_values(points(labels))
        return chart
