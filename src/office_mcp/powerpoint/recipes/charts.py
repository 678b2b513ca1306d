"""Adding charts and replacing their data."""

from collections.abc import Iterator

from office_mcp.errors import Code, OfficeError
from office_mcp.model.charts import ChartChange, NewChart, reported, with_dates
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation, Recipe
from office_mcp.ooxml.charts.parts import read_chart
from office_mcp.powerpoint.addressing import find_only, slide_of
from office_mcp.powerpoint.arguments import ShapeName, SlideNumber
from office_mcp.powerpoint.package.charts import chart_options, chart_part
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.primitives.charts import InsertChart, WriteChart
from office_mcp.powerpoint.recipes.placement import PlacedObject
from office_mcp.powerpoint.recipes.routes import route_edits


class AddChart(PlacedObject, NewChart):
    """Add a native chart in the theme's colours, with a workbook behind it that Edit Data opens."""

    op = "add_chart"
    example = {
        "slide": 3,
        "type": "column",
        "categories": ["2025", "2026"],
        "series": [{"name": "Revenue", "values": [1200, 1260]}],
        "alt_text": "Revenue rises by 5%",
    }

    def lower(self, document: Document) -> Iterator[Operation]:
        plot, placement = self.plot(), self.placement(document, "chart")
        options = self.options(plot, document.report)
        document.report.change("chart_added", slide=self.slide, type=self.type, series=plot.names, **reported(options))
        yield from route_edits(
            document, InsertChart(**placement, type=self.type, plot=plot, look=self.look, options=options)
        )


class UpdateChart(Recipe, ChartChange):
    """Change a chart's data, kind, titles, legend, labels, series or axes. All else stays, in the chart and in the
    workbook behind it."""

    op = "update_chart"
    example = {"slide": 3, "series": [{"name": "Revenue", "values": [1200, 1310]}], "title": "Revenue, restated"}

    slide: SlideNumber
    """The slide's number."""
    shape: ShapeName | None = None
    """The chart's id or name, if the slide has several."""

    def lower(self, document: Document) -> Iterator[Operation]:
        path, shape = find_only(slide_of(document, self.slide), self.shape, "chart")
        stored = document.file(Deck).slide(self.slide).at(path)
        if (part := chart_part(stored)) is None:
            raise OfficeError(Code.INVALID_OPERATION, "The chart's own part is missing from the file.")
        chart = read_chart(stored.slide_part.package, part)
        plot, look = self.plot(with_dates(chart)), self.look
        options = self.options(chart, chart_options(stored), plot, document.report)
        document.report.change(
            "chart_updated", slide=self.slide, shape=shape.id, **look.model_dump(exclude_none=True), **reported(options)
        )
        if plot:
            document.report.changes[-1] |= {"series": plot.names, "points": len(plot.categories)}
        yield from route_edits(document, WriteChart(slide=self.slide, path=path, plot=plot, look=look, options=options))
