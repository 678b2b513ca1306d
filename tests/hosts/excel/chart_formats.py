"""The formats of a chart's series, points, labels and axes. Source: the remarks in the typings."""

from openpyxl.chart.axis import ChartLines, DateAxis, DisplayUnitsLabelList, TextAxis
from openpyxl.chart.data_source import NumFmt
from openpyxl.chart.label import DataLabel, DataLabelList
from openpyxl.chart.marker import Marker
from openpyxl.chart.shapes import GraphicalProperties
from openpyxl.chart.text import RichText
from openpyxl.drawing.text import CharacterProperties, Paragraph, ParagraphProperties

from tests.hosts.excel import extended_charts
from tests.hosts.excel.rules import Part

DASHES = {"Continuous": "solid", "Dash": "dash", "RoundDot": "sysDot", "DashDot": "dashDot"}
POSITIONS = {
    "OutsideEnd": "outEnd",
    "InsideEnd": "inEnd",
    "InsideBase": "inBase",
    "Center": "ctr",
    "BestFit": "bestFit",
    "Top": "t",
    "Bottom": "b",
    "Left": "l",
    "Right": "r",
}
CONTENTS = {
    "show_value": "showVal",
    "show_percentage": "showPercent",
    "show_category_name": "showCatName",
    "show_series_name": "showSerName",
    "show_bubble_size": "showBubbleSize",
}
TRENDLINES = {
    "Linear": "linear",
    "Exponential": "exp",
    "Logarithmic": "log",
    "Polynomial": "poly",
    "Power": "power",
    "MovingAverage": "movingAvg",
}


def stores(owner, name, convert=lambda value: value):
    return lambda value: setattr(owner, name, convert(value))


def properties_of(owner):
    owner.spPr = owner.spPr or GraphicalProperties()
    return owner.spPr


def fill_of(owner):
    def paint(colour):
        properties = properties_of(owner)
        properties.noFill, properties.solidFill = colour is None, colour and colour[1:]

    return Part("ChartFill", set_solid_color=paint, clear=lambda: paint(None))


def line_of(owner):
    def colour(value):
        line = properties_of(owner).ln
        line.noFill, line.solidFill = False, value[1:]

    def dash(style):
        line = properties_of(owner).ln
        line.noFill = style == "None"
        line.solidFill, line.prstDash = (None, None) if line.noFill else (line.solidFill, DASHES[style])

    def weight(points):
        properties_of(owner).ln.w = round(points * 12_700)

    return Part("ChartLineFormat", {"color": colour, "line_style": dash, "weight": weight})


def marker_setters(owner):
    def marker():
        owner.marker = owner.marker or Marker()
        return owner.marker

    return {
        "marker_style": lambda style: setattr(marker(), "symbol", "auto" if style == "Automatic" else style.lower()),
        "marker_size": lambda size: setattr(marker(), "size", size),
        "marker_background_color": lambda colour: fill_of(marker()).set_solid_color(colour),
        "marker_foreground_color": lambda colour: setattr(line_of(marker()), "color", colour),
    }


def label_format(labels):
    def colour(value):
        labels.txPr = RichText(p=[Paragraph(ParagraphProperties(defRPr=CharacterProperties(solidFill=value[1:])))])

    return Part("ChartDataLabelFormat", font=Part("ChartFont", {"color": colour}), fill=fill_of(labels))


def label_setters(*owners):
    """What is set on a series' labels, or on a chart's, reaches every label below."""

    def assign(name, convert=lambda value: value):
        def set(value):
            for owner in owners:
                owner.dLbls = owner.dLbls or DataLabelList()
                for labels in (owner.dLbls, *owner.dLbls.dLbl):
                    setattr(labels, name, convert(value))

        return set

    return {member: assign(name) for member, name in CONTENTS.items()} | {
        "number_format": assign("numFmt"),
        "link_number_format": assign("numFmt", lambda linked: None),
        "position": assign("dLblPos", POSITIONS.get),
    }


def point_label(labels, index):
    if (label := next((each for each in labels.dLbl if each.idx == index), None)) is None:
        shared = {name: getattr(labels, name) for name in (*CONTENTS.values(), "numFmt", "dLblPos")}
        labels.dLbl = sorted([*labels.dLbl, label := DataLabel(idx=index, **shared)], key=lambda each: each.idx)
    return Part("ChartDataLabel", format=label_format(label))


def trendline_of(series):
    line = series.trendline
    members = {"polynomial_order": "order", "moving_average_period": "period", "forward_period": "forward"}
    members |= {"backward_period": "backward", "show_equation": "dispEq", "show_rsquared": "dispRSqr"}
    return Part(
        "ChartTrendline",
        {member: stores(line, name) for member, name in members.items()}
        | {"type": stores(line, "trendlineType", TRENDLINES.get)},
        format=Part("ChartTrendlineFormat", line=line_of(line)),
        delete=lambda: setattr(series, "trendline", None),
    )


class ChartTitle:
    def __init__(self, owner, office_class="ChartTitle"):
        self.owner, self.office_class = owner, office_class

    @property
    def text(self):
        return extended_charts.title_of(self.owner)

    @text.setter
    def text(self, text):
        self.owner.title = text

    @property
    def visible(self):
        return self.owner.title is not None

    @visible.setter
    def visible(self, visible):
        self.owner.title = (self.text or "Title") if visible else None


class TitledAxis:
    title = property(lambda self: self.find().title, lambda self, text: setattr(self.find(), "title", text))

    def __init__(self, find):
        self.find = find


def axis_of(chart, find):
    """`find` gives the stored axis, which a change of `category_type` replaces."""

    def own(name, convert=lambda value: value):
        return lambda value: setattr(find(), name, convert(value))

    def scaling(name, convert):
        return lambda value: setattr(find().scaling, name, convert(value))

    def or_automatic(value):
        return None if value == "" else value

    def retype(kind):
        old, new = find(), DateAxis() if kind == "DateAxis" else TextAxis()
        for name in ("axId", "crossAx", "scaling", "delete", "title", "numFmt", "majorGridlines", "minorGridlines"):
            setattr(new, name, getattr(old, name))
        new.auto = kind == "Automatic"
        if kind != "DateAxis":
            new.scaling.min = new.scaling.max = None
        chart.replace_axis(old, new)

    def gridlines(name):
        return Part("ChartGridlines", {"visible": own(name, lambda shown: ChartLines() if shown else None)})

    setters = {
        "number_format": own("numFmt", lambda code: NumFmt(code, sourceLinked=False)),
        "link_number_format": own("numFmt", lambda linked: NumFmt("General", sourceLinked=linked)),
        "reverse_plot_order": scaling("orientation", lambda on: "maxMin" if on else "minMax"),
        "scale_type": scaling("logBase", lambda kind: 10 if kind == "Logarithmic" else None),
        "minimum": scaling("min", or_automatic),
        "maximum": scaling("max", or_automatic),
        "major_unit": own("majorUnit", or_automatic),
        "minor_unit": own("minorUnit", or_automatic),
        "major_time_unit_scale": own("majorTimeUnit", str.lower),
        "display_unit": own(
            "dispUnits", lambda unit: None if unit == "None" else DisplayUnitsLabelList(builtInUnit=unit.lower())
        ),
        "visible": own("delete", lambda shown: not shown),
        "category_type": retype,
    }
    title = ChartTitle(TitledAxis(find), "ChartAxisTitle")
    grids = {"major_gridlines": gridlines("majorGridlines"), "minor_gridlines": gridlines("minorGridlines")}
    return Part("ChartAxis", setters, title=title, **grids)
