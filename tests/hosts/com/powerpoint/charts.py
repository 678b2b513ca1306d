"""Charts."""

from types import SimpleNamespace

from lxml import etree
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.chart.datalabel import DataLabel as Label
from pptx.chart.datalabel import DataLabels as Labels
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_AXIS_CROSSES, XL_CHART_TYPE, XL_LEGEND_POSITION, XL_TICK_LABEL_POSITION
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls, qn

from tests.hosts.com.applications import Collection
from tests.hosts.com.chart_labels import text_frame
from tests.hosts.com.powerpoint.chart_data import ChartData, with_table
from tests.hosts.com.powerpoint.members import name_of, require, setter
from tests.hosts.com.powerpoint.text import TextRange


def add_chart(shapes, kind, box):
    """With sample data, and by default a title and a legend (the page on Shapes.AddChart2)."""
    kind = XL_CHART_TYPE(kind)
    if kind == XL_CHART_TYPE.XY_SCATTER:
        data = XyChartData()
        data.add_series("Y-Values").add_data_point(0.7, 2.7)
    else:
        data = CategoryChartData()
        data.categories = [f"Category {number}" for number in range(1, 5)]
        for number in range(1, 2 if kind in (XL_CHART_TYPE.PIE, XL_CHART_TYPE.DOUGHNUT) else 4):
            data.add_series(f"Series {number}", (4.3, 2.5, 3.5, 4.5))
    frame = shapes.add_chart(kind, *box, data)
    for labels in frame.chart._chartSpace.xpath(".//c:dLbls"):
        labels.getparent().remove(labels)
    frame.chart.has_legend, frame.chart.chart_title.text_frame.text = True, "Chart Title"
    book = frame.chart.part.chart_workbook.xlsx_part
    book.blob = with_table(book.blob)
    return frame


def own(name, theirs=lambda value: value):
    return setter(lambda self, value: setattr(self._content, name, theirs(value)))


class ChartCharacters:
    def __init__(self, words):
        self._words = words

    Text = setter(lambda self, text: setattr(self._words, "Text", text))


class Title:
    def __init__(self, com_type, content):
        self.com_type, self._content = com_type, content

    Text = property(
        lambda self: TextRange(self._content).Text, lambda self, text: setattr(TextRange(self._content), "Text", text)
    )

    def Characters(self, start, length):
        return ChartCharacters(TextRange(self._content).Characters(start, length))


class Titled:
    """The title can be reached only while HasTitle is true (the pages on Chart.ChartTitle and Axis.AxisTitle)."""

    HasTitle = property(lambda self: self._content.has_title, lambda self, on: setattr(self._content, "has_title", on))

    def title(self, com_type, name):
        require(self.HasTitle, "There is no title.")
        return Title(com_type, getattr(self._content, name))


class TickLabels:
    def __init__(self, content):
        self._content = content

    NumberFormat = own("number_format")


class Axis(Titled):
    def __init__(self, content):
        self._content = content

    AxisTitle = property(lambda self: self.title("AxisTitle", "axis_title"))
    TickLabels = property(lambda self: TickLabels(self._content.tick_labels))
    TickLabelPosition = own("tick_label_position", XL_TICK_LABEL_POSITION)
    ReversePlotOrder = own("reverse_order")

    @setter
    def Crosses(self, where):
        """Where the other axis crosses this one, which is stored on that other."""
        element = self._content._element
        other = element.xpath(f"../*[c:axId/@val='{element.find(qn('c:crossAx')).get('val')}']/c:crosses")[0]
        other.set("val", XL_AXIS_CROSSES(where).xml_value)


class Legend:
    def __init__(self, content):
        self._content = content

    Position = own("position", XL_LEGEND_POSITION)


class DataLabels:
    def __init__(self, content):
        self._content = content

    ShowValue, ShowPercentage, NumberFormat = own("show_value"), own("show_percentage"), own("number_format")
    Format = property(lambda self: label_format(self._content))


def label_format(label):
    frame = text_frame(lambda digits: setattr(label.font.color, "rgb", RGBColor.from_string(digits)))
    return SimpleNamespace(com_type="ChartFormat", TextFrame2=frame)


def automatic_format(chart, place):
    """A series or slice with no fill of its own takes the theme's accents in turn. RGB gives the colour as shown."""
    master = chart._content.part.package.presentation_part.presentation.slide_master
    theme = etree.fromstring(master.part.part_related_by(RELATIONSHIP_TYPE.THEME).blob)
    digits = theme.find(f".//{{*}}clrScheme/{{*}}accent{place % 6 + 1}/*").get("val")
    colour = SimpleNamespace(com_type="ColorFormat", RGB=int.from_bytes(bytes.fromhex(digits), "little"))
    return SimpleNamespace(com_type="ChartFormat", Fill=SimpleNamespace(com_type="FillFormat", ForeColor=colour))


class Point:
    def __init__(self, series, place):
        self._series, self._place = series, place

    Format = property(lambda self: automatic_format(self._series._chart, self._place))

    @property
    def DataLabel(self):
        require(self._series.HasDataLabels, "The point has no label.")
        return SimpleNamespace(com_type="DataLabel", Format=label_format(Label(self._series._element, self._place)))


class Series:
    def __init__(self, chart, element):
        self._chart, self._element = chart, element

    def _point_at(self, formula, *tags):
        require(formula.startswith("="), "Only references are modelled.")
        holder = next(self._element.iterchildren(*map(qn, tags)))
        self._chart.ChartData.Workbook.fill(holder, formula[1:])

    Name = property(
        lambda self: "".join(self._element.xpath("./c:tx//c:v/text()")), lambda self, to: self._point_at(to, "c:tx")
    )
    Values = setter(lambda self, formula: self._point_at(formula, "c:val", "c:yVal"))
    XValues = setter(lambda self, formula: self._point_at(formula, "c:cat", "c:xVal"))

    Format = property(lambda self: automatic_format(self._chart, self._element.idx.val))

    def Points(self):
        count = int(self._element.xpath("./c:val//c:ptCount/@val")[0])
        return Collection("Points", [Point(self, place) for place in range(count)])

    def Delete(self):
        self._element.getparent().remove(self._element)

    @property
    def HasDataLabels(self):
        return bool(self._element.xpath("./c:dLbls/*[self::c:showVal or self::c:showPercent][@val='1']"))

    @HasDataLabels.setter
    def HasDataLabels(self, on):
        self._element._remove_dLbls()
        if on:
            Labels(self._element.get_or_add_dLbls()).show_value = True

    def DataLabels(self):
        require(self.HasDataLabels, "The series has no labels.")
        return DataLabels(Labels(self._element.dLbls))


class SeriesCollection(Collection):
    def __init__(self, chart):
        self.com_type, self._chart = "SeriesCollection", chart

    @property
    def items(self):
        return [Series(self._chart, each) for each in self._chart._content._chartSpace.xpath(".//c:ser")]

    def NewSeries(self):
        last = self.items[-1]._element
        number = max(map(int, last.xpath("../..//c:ser/c:idx/@val|../..//c:ser/c:order/@val"))) + 1
        last.addnext(
            new := parse_xml(f'<c:ser {nsdecls("c")}><c:idx val="{number}"/><c:order val="{number}"/><c:tx/></c:ser>')
        )
        for tag in ("c:xVal", "c:yVal") if last.getparent().tag == qn("c:scatterChart") else ("c:cat", "c:val"):
            etree.SubElement(new, qn(tag))


class Chart(Titled):
    def __init__(self, content, open_books):
        self._content = content
        self.ChartData = ChartData(content, open_books)

    ChartType = property(lambda self: int(self._content.chart_type))
    ChartTitle = property(lambda self: self.title("ChartTitle", "chart_title"))
    HasLegend = own("has_legend")

    @property
    def Legend(self):
        require(self._content.has_legend, "There is no legend.")
        return Legend(self._content.legend)

    def SeriesCollection(self):
        return SeriesCollection(self)

    def _axis(self, which):
        require(self._content._chartSpace.valAx_lst, "The chart has no axes.")
        return getattr(
            self._content, {"xlCategory": "category_axis", "xlValue": "value_axis"}[name_of("XlAxisType", which)]
        )

    def HasAxis(self, which, group):
        return self._axis(which).visible

    def Axes(self, which, group):
        return Axis(self._axis(which))
