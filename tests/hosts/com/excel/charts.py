"""Charts, on those of the Office.js stand-in. Sources: the pages on Chart, Series, Axis, Trendline and ChartGroup."""

from openpyxl.chart.data_source import StrRef
from openpyxl.chart.series import SeriesLabel

from tests.hosts.com.applications import Collection
from tests.hosts.com.chart_labels import text_frame
from tests.hosts.com.excel.rules import Settable
from tests.hosts.com.object_model import ComRefusal, constant, constant_name
from tests.hosts.excel.charts import ChartSeries
from tests.hosts.members import forwarded

DASHES = {
    "msoLineSolid": "Continuous",
    "msoLineDash": "Dash",
    "msoLineRoundDot": "RoundDot",
    "msoLineDashDot": "DashDot",
}
BINS = {"Automatic": "Auto", "Categorical": "Category", "BinSize": "BinWidth", "BinCount": "BinCount"}
XL_NONE = -4142


def word(enumeration, prefix, **renamed):
    """Converts a constant to the word that Office.js has for it."""

    def convert(number):
        name = constant_name("excel", enumeration, number).removeprefix(prefix)
        return renamed.get(name, name)

    return convert


chart_type = word("XlChartType", "xl")


def hex_colour(number):
    return f"#{number.to_bytes(3, 'little').hex().upper()}"


def assigned(name, convert=lambda value: value):
    return property(fset=lambda self, value: setattr(self.content, name, convert(value)))


def sets(content, name, convert=lambda value: value):
    return lambda value: setattr(content, name, convert(value))


def title(com_type, content):
    if not content.visible:
        raise ComRefusal("This object has no title.")
    return type(com_type, (), {"content": content, "Text": forwarded("text")})()


class FillFormat:
    def __init__(self, content):
        self.content = content

    ForeColor = property(
        lambda self: Settable("ColorFormat", RGB=lambda rgb: self.content.set_solid_color(hex_colour(rgb)))
    )
    Visible = property(fset=lambda self, shown: shown or self.content.clear())

    def Solid(self):
        """The stand-in has no other fills."""


class LineFormat:
    def __init__(self, content):
        self.content = content

    ForeColor = property(lambda self: Settable("ColorFormat", RGB=sets(self.content, "color", hex_colour)))
    Weight = assigned("weight")
    DashStyle = assigned("line_style", lambda number: DASHES[constant_name("office", "MsoLineDashStyle", number)])
    # Showing a line takes effect with the colour or the dash that follows.
    Visible = property(fset=lambda self, shown: shown or setattr(self.content, "line_style", "None"))


class ChartFormat:
    def __init__(self, owner):
        self.content = owner.content.format

    Fill = property(lambda self: FillFormat(self.content.fill))
    Line = property(lambda self: LineFormat(self.content.line))
    TextFrame2 = property(lambda self: text_frame(sets(self.content.font, "color", "#{}".format)))


class Formatted:
    Format = property(ChartFormat)

    def __init__(self, content):
        self.content = content


class Marked(Formatted):
    MarkerStyle = assigned("marker_style", word("XlMarkerStyle", "xlMarkerStyle"))
    MarkerSize = assigned("marker_size")
    MarkerBackgroundColor = assigned("marker_background_color", hex_colour)
    MarkerForegroundColor = assigned("marker_foreground_color", hex_colour)


class DataLabel(Formatted):
    pass


class DataLabels(DataLabel):
    ShowValue, ShowPercentage = assigned("show_value"), assigned("show_percentage")
    ShowCategoryName, ShowSeriesName = assigned("show_category_name"), assigned("show_series_name")
    ShowBubbleSize = assigned("show_bubble_size")
    NumberFormat, NumberFormatLinked = assigned("number_format"), assigned("link_number_format")
    Position = assigned("position", word("XlDataLabelPosition", "xlLabelPosition", Above="Top", Below="Bottom"))


class Point(Marked):
    def __init__(self, series, index):
        self.content, self.plot, self.index = series.points.get_item_at(index), series.plot, index

    DataLabel = property(lambda self: DataLabel(self.content.data_label))
    IsTotal = property(fset=lambda self, on: (self.plot.totals.add if on else self.plot.totals.discard)(self.index))


class Trendline(Formatted):
    Type = assigned("type", word("XlTrendlineType", "xl", MovingAvg="MovingAverage"))
    Order, Period = assigned("polynomial_order"), assigned("moving_average_period")
    Forward2, Backward2 = assigned("forward_period"), assigned("backward_period")
    DisplayEquation, DisplayRSquared = assigned("show_equation"), assigned("show_rsquared")

    def Delete(self):
        self.content.delete()


class Trendlines(Collection):
    def __init__(self, content):
        super().__init__("Trendlines", [Trendline(content.get_item(at)) for at in range(content.get_count())])
        self.content = content

    def Add(self):
        return Trendline(self.content.add())


class Series(Marked):
    Values = property(fset=lambda self, cells: self.content.set_values(cells.content))
    XValues = property(fset=lambda self, cells: self.content.set_xaxis_values(cells.content))
    HasDataLabels, Smooth = forwarded("has_data_labels"), assigned("smooth")
    HasErrorBars = property(fset=lambda self, on: setattr(self.content.y_error_bars, "visible", on))
    ChartType, AxisGroup = assigned("chart_type", chart_type), assigned("axis_group", word("XlAxisGroup", "xl"))

    @property
    def Name(self):
        return self.content.name

    @Name.setter
    def Name(self, name):
        if name.startswith('="'):
            self.content.name = name[2:-1].replace('""', '"')
        else:
            self.content.series.tx = SeriesLabel(StrRef(name[1:])) if name.startswith("=") else SeriesLabel(v=name)

    def _set_sizes(self, formula):
        self.content.set_bubble_sizes(self.content.chart.worksheet.workbook.range_at(formula.removeprefix("=")))

    BubbleSizes = property(fset=_set_sizes)

    def DataLabels(self):
        if not self.content.has_data_labels:
            raise ComRefusal("The series has no labels.")
        return DataLabels(self.content.data_labels)

    def Points(self):
        return Collection("Points", [Point(self.content, index) for index in range(self.content.point_count)])

    def Trendlines(self):
        return Trendlines(self.content.trendlines)

    def ErrorBar(self, direction, include, kind, amount=None):
        assert constant_name("excel", "XlErrorBarDirection", direction) == "xlY", "bars across are not modelled"
        bars = self.content.y_error_bars
        bars.visible, bars.include = True, word("XlErrorBarInclude", "xlErrorBarInclude")(include)
        bars.type, self.content.series.errBars.val = word("XlErrorBarType", "xlErrorBarType")(kind), amount

    def Delete(self):
        self.content.delete()


class SeriesCollection(Collection):
    def __init__(self, content):
        super().__init__("SeriesCollection", list(map(Series, content.items)))
        self.content = content

    def NewSeries(self):
        return Series(self.content.add())


class ChartGroup:
    def __init__(self, chart, plot):
        self.series = [ChartSeries(chart, each) for each in plot.ser]

    content = property(lambda self: self.series[0].bin_options)
    GapWidth = property(fset=lambda self, width: setattr(self.series[0], "gap_width", width))
    BinsType = assigned("type", word("XlBinsType", "xlBinsType", **BINS))
    BinWidthValue, BinsCountValue = assigned("width"), assigned("count")
    BinsUnderflowEnabled, BinsUnderflowValue = assigned("allow_underflow"), assigned("underflow_value")
    BinsOverflowEnabled, BinsOverflowValue = assigned("allow_overflow"), assigned("overflow_value")

    def SeriesCollection(self):
        return Collection("SeriesCollection", list(map(Series, self.series)))


def automatic(name):
    return assigned(name, lambda on: "")


class Axis:
    HasTitle = property(fset=lambda self, on: setattr(self.content.title, "visible", on))
    AxisTitle = property(lambda self: title("AxisTitle", self.content.title))
    ReversePlotOrder = assigned("reverse_plot_order")
    MinimumScale, MinimumScaleIsAuto = assigned("minimum"), automatic("minimum")
    MaximumScale, MaximumScaleIsAuto = assigned("maximum"), automatic("maximum")
    MajorUnit, MajorUnitIsAuto = assigned("major_unit"), automatic("major_unit")
    MinorUnit, MinorUnitIsAuto = assigned("minor_unit"), automatic("minor_unit")
    MajorUnitScale = assigned("major_time_unit_scale", word("XlTimeUnit", "xl"))
    ScaleType = assigned("scale_type", word("XlScaleType", "xlScale"))
    CategoryType = assigned(
        "category_type",
        word("XlCategoryType", "xl", TimeScale="DateAxis", CategoryScale="TextAxis", AutomaticScale="Automatic"),
    )
    DisplayUnit = assigned(
        "display_unit",
        lambda unit: "None" if unit == XL_NONE else word("XlDisplayUnit", "xl", ThousandMillions="Billions")(unit),
    )
    HasMajorGridlines = property(fset=lambda self, on: setattr(self.content.major_gridlines, "visible", on))
    HasMinorGridlines = property(fset=lambda self, on: setattr(self.content.minor_gridlines, "visible", on))

    def __init__(self, content):
        self.content = content

    @property
    def TickLabels(self):
        members = {"NumberFormat": "number_format", "NumberFormatLinked": "link_number_format"}
        return Settable("TickLabels", **{member: self.content.setters[name] for member, name in members.items()})


def axis_words(kind, group):
    return word("XlAxisType", "xl")(kind), word("XlAxisGroup", "xl")(group)


class Chart:
    HasTitle = property(
        lambda self: self.content.title.visible, lambda self, on: setattr(self.content.title, "visible", on)
    )
    ChartTitle = property(lambda self: title("ChartTitle", self.content.title))
    HasLegend = property(fset=lambda self, on: setattr(self.content.legend, "visible", on))
    ChartType = forwarded("chart_type", chart_type, lambda name: constant("excel", "XlChartType", f"xl{name}"))

    def __init__(self, content):
        self.content = content

    @property
    def Legend(self):
        return Settable(
            "Legend", Position=sets(self.content.legend, "position", word("XlLegendPosition", "xlLegendPosition"))
        )

    def SeriesCollection(self):
        return SeriesCollection(self.content.series)

    def ChartGroups(self):
        return Collection("ChartGroups", [ChartGroup(self.content, plot) for plot in self.content.plots])

    def HasAxis(self, kind, group):
        return not self.content.stored_axis(*axis_words(kind, group)).delete

    def put_HasAxis(self, kind, group, shown):
        self.content.stored_axis(*axis_words(kind, group)).delete = not shown

    def Axes(self, kind, group=1):
        if not self.HasAxis(kind, group):
            raise ComRefusal("The chart has no such axis.")
        return Axis(self.content.axes.get_item(*axis_words(kind, group)))
