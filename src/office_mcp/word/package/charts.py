"""Finding the charts of a story."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from office_mcp.model.charts import Plot
from office_mcp.ooxml.charts import parts
from office_mcp.ooxml.charts.content import Chart
from office_mcp.ooxml.charts.markup import CX, C
from office_mcp.ooxml.xml import Element
from office_mcp.word.package.digests import digest
from office_mcp.word.package.stories import Story
from office_mcp.word.package.text_map import DELETIONS
from office_mcp.word.package.word_file import WordFile
from office_mcp.word.package.wordml import P


@dataclass(frozen=True)
class LocatedChart:
    """A chart with its paragraph, its part and the element that shows it."""

    story: str
    index: int
    position: int
    """Among its paragraph's charts, from 0."""
    part: str
    frame: Element

    def read(self, file: WordFile) -> Chart:
        return parts.read_chart(file.package, self.part)


def _iter_charts(file: WordFile, story: Story) -> Iterator[LocatedChart]:
    file.package.memo.note_read(story.part)
    frames = story.iter(f"{C}chart", f"{CX}chart")
    indexes = {paragraph: index for index, paragraph in enumerate(file.paragraphs(story.name), 1)} if frames else {}
    counts: dict[Element, int] = {}
    for frame in frames:
        part = parts.chart_part_of(file.package, story.part, frame)
        if part and next(frame.iterancestors(*DELETIONS), None) is None:
            paragraph = next(frame.iterancestors(P))
            counts[paragraph] = position = counts.get(paragraph, -1) + 1
            yield LocatedChart(story.name, indexes[paragraph], position, part, frame)


def charts_in(file: WordFile, story: str) -> Sequence[LocatedChart]:
    """A story's charts in reading order, without those that are tracked as deleted."""
    if (found := file.story(story)) is None:
        return []
    return file.package.memo.get(("charts", story, found.root), lambda: list(_iter_charts(file, found)))


def charts_by_paragraph(file: WordFile, story: str) -> Mapping[Element, Sequence[tuple[int, LocatedChart]]]:
    """The charts of each paragraph that has any, with their numbers in the story."""

    def build() -> dict[Element, list[tuple[int, LocatedChart]]]:
        grouped: dict[Element, list[tuple[int, LocatedChart]]] = {}
        for number, chart in enumerate(charts_in(file, story), 1):
            grouped.setdefault(file.paragraph(story, chart.index), []).append((number, chart))
        return grouped

    found = file.story(story)
    return file.package.memo.get(("charts by paragraph", story, found.root), build) if found else {}


def chart_at(file: WordFile, story: str, index: int, position: int) -> LocatedChart | None:
    charts = charts_in(file, story)
    place = bisect_left(charts, (index, position), key=lambda chart: (chart.index, chart.position))
    return next((each for each in charts[place : place + 1] if (each.index, each.position) == (index, position)), None)


def chart_digest(chart: Chart) -> str:
    """A digest of the kind, title and data, which Word must keep when it inserts the chart."""
    return digest([chart.kind, chart.look.title, Plot.of(chart.data).spelt()])
