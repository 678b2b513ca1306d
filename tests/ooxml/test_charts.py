"""The shared chart code, judged by the ISO schemas, python-pptx and openpyxl."""

import io
from typing import get_args

import openpyxl
import pptx
import pytest
from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE

from office_mcp.ooxml.charts import parts
from office_mcp.ooxml.charts.content import ONE_SERIES_KINDS, ChartData, ChartKind, Look, Series
from office_mcp.ooxml.package import Package
from tests.support.packages import new_findings
from tests.support.shared import corpus

LOOK = Look("R&D <2026>", "Quarter", "EUR", "right", True, '#,##0 "€"')


def deck_with_chart():
    deck, data = pptx.Presentation(), CategoryChartData()
    data.categories = ["Q1", "Q2"]
    data.add_series("Plan", [1, 2])
    data.add_series("Actual", [3, 4])
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    fill = shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, 0, 0, 9, 9, data).chart.series[1].format.fill
    fill.solid()
    fill.fore_color.rgb = RGBColor(1, 2, 3)
    deck.save(saved := io.BytesIO())
    return saved.getvalue()


@pytest.mark.parametrize("kind", get_args(ChartKind))
def test_each_kind_is_valid_and_reads_back(kind):
    before = deck_with_chart()
    package = Package.open(before)
    sizes = [1, 2, 3] if kind == "bubble" else ()
    series = [Series("A & B", [1.5, None, -3], sizes=sizes), Series("=C", [4, 5, 6], sizes=sizes)]
    series = series[: 1 if kind in ONE_SERIES_KINDS else 2]
    part = parts.add_chart(package, "ppt", kind, ChartData(["x", "y", "z"], series), LOOK)
    parts.graphic_for(package, "ppt/slides/slide1.xml", part)
    assert new_findings(before, package.to_bytes()) == []
    chart = parts.read_chart(Package.open(package.to_bytes()), part)
    assert (chart.kind, chart.look.title, chart.look.legend, chart.look.data_labels) == (
        kind,
        LOOK.title,
        "right",
        True,
    )
    assert [(each.name, each.values) for each in chart.data.series] == [(each.name, each.values) for each in series]
    sheet = openpyxl.load_workbook(io.BytesIO(package.read(package.related(part, "package")))).active
    assert [cell.value for cell in sheet["B"]] == ["A & B", 1.5, None, -3]


def test_a_series_keeps_its_styling_when_others_come_and_go():
    before = deck_with_chart()
    package = Package.open(before)
    part = package.related("ppt/slides/slide1.xml", "chart")
    series = [Series("Actual", [7, 8, 9]), Series("Forecast", [1, 1, 1]), Series("Stretch", [2, 2, 2])]
    parts.set_chart_data(package, "ppt", part, ChartData(["Q1", "Q2", "Q3"], series))
    assert new_findings(before, package.to_bytes()) == []
    chart = pptx.Presentation(io.BytesIO(package.to_bytes())).slides[0].shapes[0].chart
    assert [(each.name, list(each.values)) for each in chart.series] == [(each.name, each.values) for each in series]
    assert chart.series[0].format.fill.fore_color.rgb == RGBColor(1, 2, 3)


@pytest.mark.parametrize("path", corpus("xlsx", "pptx", "docx"))
def test_the_corpus_charts_take_new_data_and_a_new_look(path):
    package = Package.open(before := path.read_bytes())
    for part in [part for part in package if (package.content_type(part) or "").endswith("drawingml.chart+xml")]:
        if parts.read_chart(package, part).kind not in ("bubble", "stock", "surface"):
            parts.set_chart_data(package, part.split("/")[0], part, ChartData([1, 2], [Series("Only", [3, 4])]))
            parts.set_chart_look(package, part, LOOK)
            assert [each.values for each in parts.read_chart(package, part).data.series] == [[3, 4]]
    assert new_findings(before, package.to_bytes()) == []
