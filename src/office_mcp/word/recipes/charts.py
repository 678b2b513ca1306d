"""Adding and changing charts."""

from collections.abc import Iterator
from typing import Literal

from office_mcp.model.arguments import Arguments, Text
from office_mcp.model.chart_options import settings_of
from office_mcp.model.charts import ChartChange, NewChart, reported, with_dates
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation, Recipe
from office_mcp.ooxml.charts import parts
from office_mcp.ooxml.charts.paint import palette_of
from office_mcp.word.package.charts import LocatedChart, charts_in
from office_mcp.word.package.fragments import Fragment
from office_mcp.word.package.stories import BODY, StoryName, describe_location
from office_mcp.word.package.word_file import WordFile
from office_mcp.word.package.wordml import make
from office_mcp.word.primitives.anchors import out_of_range_error
from office_mcp.word.primitives.charts import plan_chart_update
from office_mcp.word.primitives.requirements import require_reachable
from office_mcp.word.primitives.tracking import require_unprotected, warn_if_tracking
from office_mcp.word.recipes.captions import CaptionedRecipe
from office_mcp.word.recipes.placement import SizeInPoints
from office_mcp.word.recipes.tables import Position

_PROPORTION = 0.55


class InsertChart(CaptionedRecipe, NewChart):
    """Insert a native chart in a paragraph of its own, with a workbook behind it that Edit Data opens."""

    op = "insert_chart"
    example = {
        "categories": ["2025", "2026"],
        "series": [{"name": "Revenue", "values": [1200, 1260]}],
        "alt_text": "Revenue rises by 5%",
        "after": "as the chart shows",
    }

    alt_text: Text = ""
    """A description for people who cannot see the chart."""
    width: SizeInPoints | None = None
    """By default that of the text."""
    height: SizeInPoints | None = None
    """By default a little over half of the width."""
    align: Literal["left", "center", "right"] | None = None
    """Of its paragraph."""

    def insert(self, document: Document) -> Iterator[Operation]:
        plot, fragment = self.plot(), Fragment()
        package, width = fragment.file.package, self.width or self.room(document)[0]
        options = self.options(plot, document.report)

        def palette(slot: str) -> str | None:
            """An open document hands over its file only if labels stand on a theme colour."""
            return palette_of(document.file(WordFile).package)(slot)

        part = parts.add_chart(
            package, "word", self.type, plot.over(), self.look.for_package(), settings_of(options), palette
        )
        graphic = parts.graphic_for(package, fragment.file.main_part, part)
        drawing = fragment.drawing("Chart", graphic, (width, self.height or width * _PROPORTION), self.alt_text)
        run = make(
            "r", parts.with_fallback(drawing, make("pict"), self.type) if parts.is_extended(package, part) else drawing
        )
        fragment.blocks = [fragment.paragraph(run, align=self.align, keep_with_next=self.has_caption or None)]
        fragment.blocks += self.captions(document, fragment, align=self.align)
        if not self.alt_text.strip():
            document.report.warn("no_alt_text", "The chart has no alt_text, so a screen reader cannot describe it.")
        placed = self.plan_insertion(document, fragment)
        self.report(document, "chart_inserted", placed, type=self.type, series=plot.names, **reported(options))
        yield placed


class ChartTarget(Arguments):
    """The arguments that name a chart."""

    chart: Position = 1
    """Its number, as the charts view gives it."""
    story: StoryName = BODY
    """Such as `body` or `header:1:default`."""

    def locate(self, document: Document) -> LocatedChart:
        require_reachable(document, self.story)
        charts = charts_in(document.file(WordFile), self.story)
        if self.chart > len(charts):
            raise out_of_range_error(self.story, len(charts), "chart")
        return charts[self.chart - 1]


class UpdateChart(Recipe, ChartTarget, ChartChange):
    """Change a chart's data, kind, titles, legend, labels, series or axes. All else stays, in the chart and in the
    workbook behind it. Word cannot track this."""

    op = "update_chart"
    example = {"chart": 1, "series": [{"name": "Revenue", "values": [1200, 1310]}]}

    def lower(self, document: Document) -> Iterator[Operation]:
        chart = self.locate(document)
        require_unprotected(document)
        file = document.file(WordFile)
        plot = self.plot(with_dates(shown := chart.read(file)))
        options = self.options(shown, parts.read_options(file.package, chart.part), plot, document.report)
        facts = self.look.model_dump(exclude_none=True) | reported(options)
        facts |= {"series": plot.names, "points": len(plot.categories)} if plot else {}
        warn_if_tracking(document, "a change to a chart")
        document.report.change(
            "chart_updated", chart=self.chart, **describe_location(chart.story, chart.index), **facts
        )
        yield plan_chart_update(document, chart, plot, self.look, options)
