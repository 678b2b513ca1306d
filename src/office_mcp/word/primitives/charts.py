"""The primitive that changes a chart, and the probe that reads it back."""

from collections.abc import Sequence
from typing import Any, Self

from pydantic import Field

from office_mcp.errors import Code, OfficeError
from office_mcp.model.chart_options import ChartOptions, is_absent, settings_of
from office_mcp.model.chart_settings import missing_options
from office_mcp.model.charts import ChartLook, Plot
from office_mcp.model.document import Document, Probe, State
from office_mcp.model.operation import Inverse, not_kept
from office_mcp.ooxml.charts import parts
from office_mcp.ooxml.charts.paint import palette_of
from office_mcp.word.package.charts import LocatedChart, chart_at, chart_digest
from office_mcp.word.package.excerpts import make_excerpt, open_excerpt
from office_mcp.word.package.stories import describe_location
from office_mcp.word.package.word_file import WordFile
from office_mcp.word.primitives.removal import RestoreParagraphs, saved_from_excerpt


class ChartState(State):
    """Digests of a chart's data and of its appearance. `gist` is None if there is no such chart."""

    gist: str | None
    look: str = ""


class ChartAt(Probe[ChartState]):
    """One chart of a paragraph. Office.js has no API for Word's charts, so an open document answers from a copy."""

    probe = "chart"
    state = ChartState

    story: str
    index: int
    position: int


class WriteChart(RestoreParagraphs):
    """Replace a chart. An open document gets a new copy of the whole paragraph, and a file only the chart's parts."""

    op = "write_chart"

    position: int
    gist: str
    options: ChartOptions | None = Field(default=None, exclude_if=is_absent)
    """Those that the new copy was given, for reading back."""

    @classmethod
    def from_chart(
        cls,
        file: WordFile,
        chart: LocatedChart,
        plot: Plot | None,
        look: ChartLook,
        options: ChartOptions | None = None,
    ) -> Self:
        holder = file.story(chart.story)
        assert holder
        copy = open_excerpt(make_excerpt(file, [file.paragraph(chart.story, chart.index)], holder.part))
        palette = palette_of(file.package)
        if plot:
            parts.set_chart_data(copy.package, "word", chart.part, plot.over(chart.read(copy).data), palette)
        if look != ChartLook() or options:
            parts.set_chart_look(copy.package, chart.part, look.for_package(), settings_of(options), palette)
        saved = saved_from_excerpt(chart.index, make_excerpt(copy, copy.paragraphs()[:1]))
        gist = chart_digest(chart.read(copy))
        return cls(story=chart.story, saved=[saved], position=chart.position, gist=gist, options=options)

    @property
    def _chart(self) -> ChartAt:
        return ChartAt(story=self.story, index=self.saved[0].index, position=self.position)

    def locate(self, file: WordFile) -> LocatedChart:
        if (chart := chart_at(file, self.story, self.saved[0].index, self.position)) is None:
            raise OfficeError(Code.ITEM_NOT_FOUND, "The chart is no longer there.")
        return chart

    def targets(self) -> Sequence[Probe[Any]]:
        return [*super().targets(), self._chart]

    def inverse(self, document: Document) -> Inverse:
        file = document.file(WordFile)
        return Inverse([self.from_chart(file, self.locate(file), None, ChartLook())])

    def confirm(self, document: Document) -> None:
        super().confirm(document)
        if document.read(self._chart).gist != self.gist:
            raise not_kept(self, **describe_location(self.story, self.saved[0].index))
        if self.options:
            file = document.file(WordFile)
            if missing := missing_options(self.options, parts.read_options(file.package, self.locate(file).part)):
                raise not_kept(self, options=missing)


def plan_chart_update(
    document: Document, chart: LocatedChart, plot: Plot | None, look: ChartLook, options: ChartOptions | None = None
) -> WriteChart:
    """The primitive that gives a chart new data or a new appearance. Warns of what the new data replaces."""
    file = document.file(WordFile)
    data = plot and plot.over(chart.read(file).data)
    for kind, message in parts.data_replacement_warnings(file.package, chart.part, data).items() if data else ():
        document.report.warn(kind, message, **describe_location(chart.story, chart.index))
    return WriteChart.from_chart(file, chart, plot, look, options)
