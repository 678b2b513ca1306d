"""Primitives that add and change charts."""

from pydantic import Field

from office_mcp.model.arguments import Json
from office_mcp.model.chart_options import ChartOptions, is_absent
from office_mcp.model.chart_settings import missing_options
from office_mcp.model.charts import ChartLook, Plot
from office_mcp.model.document import Document
from office_mcp.model.operation import Inverse, not_kept
from office_mcp.ooxml.charts.content import ChartKind
from office_mcp.powerpoint.arguments import ShapePath
from office_mcp.powerpoint.package.charts import chart_options
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.package.slide_parts import Shape
from office_mcp.powerpoint.primitives.base import SlideEdit
from office_mcp.powerpoint.primitives.shapes import ShapeInsertion
from office_mcp.powerpoint.probes import SlideAt, SlideDetail, walk


def _shape(document: Document, slide: int, path: ShapePath) -> Shape:
    return document.file(Deck).slide(slide).at(path)


class InsertChart(ShapeInsertion):
    """Adds a chart with an embedded workbook."""

    op = "insert_chart"
    kind = "chart"

    type: ChartKind
    plot: Plot
    look: ChartLook
    options: ChartOptions | None = Field(default=None, exclude_if=is_absent)

    def confirm(self, document: Document) -> Json:
        if not self.plot.shown_by(charts := document.read(SlideDetail(slide=self.slide)).charts):
            raise not_kept(self, charts=charts)
        shape = self.options and _shape(document, self.slide, (self.at,))
        if self.options and shape and (missing := missing_options(self.options, chart_options(shape))):
            raise not_kept(self, options=missing)
        return super().confirm(document)


class WriteChart(SlideEdit):
    """Replaces a chart's data, if there is a `plot`, and changes its look and options."""

    op = "write_chart"

    path: ShapePath
    plot: Plot | None
    look: ChartLook
    options: ChartOptions | None = Field(default=None, exclude_if=is_absent)

    def inverse(self, document: Document) -> Inverse | None:
        if not self.needs_opposite(document):
            return super().inverse(document)
        paths = [path for path, shape in walk(document.read(SlideAt(slide=self.slide)).shapes) if shape.kind == "chart"]
        charts = document.read(SlideDetail(slide=self.slide)).charts
        if len(charts) != len(paths):
            return None
        held: Json = {"category_title": "", "value_title": "", "number_format": "General"}
        held |= charts[paths.index(self.path)]
        values = [series["values"] for series in held["series"]]
        if self.plot and {len(each) for each in values} != {len(held["categories"])}:
            return None
        plot = Plot(categories=held["categories"], names=[series["name"] for series in held["series"]], values=values)
        look = ChartLook(**{name: held.get(name) for name, asked in self.look if asked is not None})
        back = self.model_copy(update={"plot": self.plot and plot, "look": look})
        return Inverse([back], "formulas or other cells in the chart's workbook, or the styling of what was removed")

    def confirm(self, document: Document) -> None:
        charts = document.read(SlideDetail(slide=self.slide)).charts
        titled = self.look.title is None or any(chart["title"] == self.look.title for chart in charts)
        if not titled or (self.plot and not self.plot.shown_by(charts)):
            raise not_kept(self, charts=charts)
        if self.options and (
            missing := missing_options(self.options, chart_options(_shape(document, self.slide, self.path)))
        ):
            raise not_kept(self, options=missing)
