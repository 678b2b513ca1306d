"""Diagrams of things that follow each other: a process, a timeline and an agenda."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import replace

from pydantic import Field

from office_mcp.powerpoint.analysis.diagrams import shape_name
from office_mcp.powerpoint.geometry import Box
from office_mcp.powerpoint.package.drawing import BOTTOM, LEFT, RIGHT, TOP, Line, LineEnd, Tile, glued
from office_mcp.powerpoint.package.rich_text import Paragraph
from office_mcp.powerpoint.recipes.composition.canvas import Canvas, below, columns_of, rows_of
from office_mcp.powerpoint.recipes.composition.diagram import (
    MOST_ITEMS,
    Diagram,
    Heading,
    Item,
    Shapes,
    Words,
    one_paragraph,
    padding,
)

_SHORTEST_LINE = 6.5
"""In font sizes. Narrower columns of text are hard to read even if they fit."""


class Step(Item):
    """A step of a process."""

    title: Heading
    """Its name."""
    text: Words = ""
    """What happens in it."""


class AddProcess(Diagram[Step]):
    """Add a slide with a process or flow: numbered steps, joined by glued arrows. They run across, or down if they are
    too wide for that. More than six continue on another slide."""

    op = "add_process"
    label = "Process"
    most_on_a_slide = 6
    example = {
        "title": "The deal closes in three steps",
        "steps": [{"title": "Review", "text": "Accounts and contracts"}, "Sign", "Integrate"],
    }

    steps: list[Step] = Field(min_length=2, max_length=MOST_ITEMS)
    """In order. Text alone is a step's title."""

    def attempts(self, canvas: Canvas, items: Mapping[int, Step]) -> Iterator[Shapes]:
        for largest, smallest in ((20, 17), (16, 15), (14, 12)):
            sizes = canvas.page.sizes(largest, smallest)
            yield from (self._across(canvas, items, size) for size in sizes)
            yield from (self._down(canvas, items, size) for size in sizes)

    def _heading(self, canvas: Canvas, number: int, step: Step, box: Box, size: float, stacked: bool) -> Tile:
        page, palette = canvas.page, canvas.page.palette
        accented = step.highlight or not any(each.highlight for each in self.steps)
        colour = palette.on_accent if accented else None
        fields = {
            "number": page.styled(one_paragraph(str(number) if stacked else ""), size * 1.6, colour),
            "title": page.styled(one_paragraph(step.title), size * 1.05, colour, bold=True),
        }
        tile = self.tile(number, step, box, fields, palette.accent if accented else palette.neutral)
        if stacked:
            return replace(tile, anchor="top", insets=padding(size * 0.7, size * 0.5))
        first = tile.paragraphs[0]
        style = replace(first.style, bullet="1.", start=number, margin=size * 1.6, indent=-size * 1.6)
        return replace(tile, paragraphs=(replace(first, style=style),), insets=padding(size * 0.7, 2))

    def _panel(self, canvas: Canvas, number: int, step: Step, box: Box, size: float) -> Tile:
        page = canvas.page
        fill = page.palette.tint if step.highlight else page.palette.panel
        return self.tile(number, step, box, {"text": page.styled(one_paragraph(step.text), size)}, fill)

    def _arrows(self, canvas: Canvas, headings: Mapping[int, Tile], leaves: int, arrives: int) -> Iterator[Line]:
        for (number, start), (_, end) in itertools.pairwise(headings.items()):
            name, colour = shape_name(self.label, number, "arrow"), canvas.page.palette.accent_text
            yield Line(name, glued(start, leaves), glued(end, arrives), colour, 2 * canvas.page.unit, arrow=True)

    def _across(self, canvas: Canvas, items: Mapping[int, Step], size: float) -> Shapes:
        page, gap, pad = canvas.page, 26 * canvas.page.unit, size * 0.7
        column = columns_of(canvas.area, [1] * len(items), gap)[0]
        width, has_text = column.width - 2 * pad, any(step.text for step in items.values())
        if has_text and width < size * _SHORTEST_LINE:
            return []
        trials = [self._heading(canvas, number, step, column, size, True) for number, step in items.items()]
        head = max(page.height(tile.paragraphs, width) for tile in trials) + size * 1.3
        body = max(page.height(page.styled(one_paragraph(step.text), size), width) for step in items.values())
        band = canvas.band(max(head + body + 4 * pad, canvas.area.height * 0.7) if has_text else head * 1.4)
        shapes: Shapes = []
        headings = {}
        for (number, step), box in zip(items.items(), columns_of(band, [1] * len(items), gap), strict=True):
            headings[number] = self._heading(
                canvas, number, step, box._replace(height=head) if has_text else box, size, True
            )
            shapes.append(headings[number])
            if has_text:
                panel = self._panel(canvas, number, step, below(box, head), size)
                shapes.append(replace(panel, anchor="top", insets=padding(pad)))
        return [*shapes, *self._arrows(canvas, headings, RIGHT, LEFT)]

    def _down(self, canvas: Canvas, items: Mapping[int, Step], size: float) -> Shapes:
        gap, has_text = 17 * canvas.page.unit, any(step.text for step in items.values())
        rows = rows_of(canvas.band(len(items) * (size * 5 + gap)), len(items), gap)
        shapes: Shapes = []
        headings = {}
        for (number, step), row in zip(items.items(), rows, strict=True):
            left, right = columns_of(row, [1, 2], 0)
            headings[number] = self._heading(canvas, number, step, left if has_text else row, size, False)
            shapes.append(headings[number])
            if has_text:
                shapes.append(replace(self._panel(canvas, number, step, right, size), insets=padding(size * 0.8, 2)))
        return [*shapes, *self._arrows(canvas, headings, BOTTOM, TOP)]


class Event(Item):
    """A milestone."""

    date: Heading
    """As it is to be shown, such as `Q3 2026`."""
    title: Heading
    """What happens."""
    text: Words = ""
    """More about it."""


class AddTimeline(Diagram[Event]):
    """Add a slide with a timeline or roadmap of milestones, evenly spaced along a line. More than eight continue on
    another slide."""

    op = "add_timeline"
    label = "Timeline"
    most_on_a_slide = 8
    example = {
        "title": "The new site opens in October",
        "events": [{"date": "March", "title": "Lease signed"}, {"date": "October", "title": "Opening"}],
    }

    events: list[Event] = Field(min_length=2, max_length=MOST_ITEMS)
    """In order."""

    def attempts(self, canvas: Canvas, items: Mapping[int, Event]) -> Iterator[Shapes]:
        return (self._along_a_line(canvas, items, size) for size in canvas.page.sizes(20, 12))

    def _along_a_line(self, canvas: Canvas, items: Mapping[int, Event], size: float) -> Shapes:
        """Cards stand above and below the line in turn, so each can be nearly two spaces wide."""
        page, palette, area, count = canvas.page, canvas.page.palette, canvas.area, len(items)
        gap, pad, dot = 16 * page.unit, size * 0.6, 16 * page.unit
        width = min((2 * area.width - gap * (count - 1)) / (count + 1), area.width * 0.4)
        pitch, middle = (area.width - width) / max(count - 1, 1), area.centre[1]
        dates = {
            number: page.styled(one_paragraph(event.date), size * 1.1, palette.accent_text, bold=True, align="center")
            for number, event in items.items()
        }
        fields = {number: self._fields(canvas, event, size) for number, event in items.items()}
        date_height = max(page.height(date, width) for date in dates.values()) + 6 * page.unit
        stem = dot / 2 + date_height + gap * 0.75
        needed = max(page.height(sum(texts.values(), ()), width - 2 * pad) for texts in fields.values())
        height = min(needed + 4 * pad, area.height / 2 - stem)
        shapes: Shapes = []
        dots = {}
        for at, (number, event) in enumerate(items.items()):
            left, is_above = area.left + at * pitch, at % 2 == 0
            box = Box(left, middle - stem - height if is_above else middle + stem, width, height)
            card = self.tile(number, event, box, fields[number], palette.accent if event.highlight else palette.panel)
            mark = Box(left, middle, width, 0).centred_box(dot, dot)
            dots[number] = Tile(shape_name(self.label, number, "dot"), mark, fill=palette.accent, preset="ellipse")
            label = Box(left, mark.bottom if is_above else mark.top - date_height, width, date_height)
            ends = glued(dots[number], TOP if is_above else BOTTOM), glued(card, BOTTOM if is_above else TOP)
            shapes += [
                self.tile(number, event, label, {"date": dates[number]}),
                replace(card, anchor="top", insets=(pad, max((height - needed) / 2, 3), pad, 3)),
            ]
            shapes += [dots[number], Line(shape_name(self.label, number, "stem"), *ends, palette.accent, 1)]
        starts = [LineEnd((area.left, middle)), *(glued(each, RIGHT) for each in dots.values())]
        ends_of_axis = [*(glued(each, LEFT) for each in dots.values()), LineEnd((area.right, middle))]
        for at, (start, end) in enumerate(zip(starts, ends_of_axis, strict=True), 1):
            name = shape_name(self.label, f"axis {at}")
            shapes.append(Line(name, start, end, palette.rule, 2.5 * page.unit, arrow=end.tile is None))
        return shapes

    @staticmethod
    def _fields(canvas: Canvas, event: Event, size: float) -> dict[str, tuple[Paragraph, ...]]:
        page = canvas.page
        colour = page.palette.on_accent if event.highlight else None
        return {
            "title": page.styled(one_paragraph(event.title), size * 1.05, colour, bold=True, align="center"),
            "text": page.styled(one_paragraph(event.text), size * 0.9, colour, align="center", before=size * 0.2),
        }


class Topic(Item):
    """An item of an agenda."""

    title: Heading
    """The topic."""
    text: Words = ""
    """A line under it."""
    detail: Words = ""
    """At the right, such as its time or its speaker."""


class AddAgenda(Diagram[Topic]):
    """Add a slide with a numbered agenda. `highlight` marks the present item. More than nine continue on another
    slide."""

    op = "add_agenda"
    label = "Agenda"
    most_on_a_slide = 9
    example = {"title": "Agenda", "items": [{"title": "Results", "detail": "20 min"}, "Outlook", "Decisions"]}

    items: list[Topic] = Field(min_length=1, max_length=MOST_ITEMS)
    """In order. Text alone is an item's title."""

    def attempts(self, canvas: Canvas, items: Mapping[int, Topic]) -> Iterator[Shapes]:
        return (self._rows(canvas, items, size) for size in canvas.page.sizes(22, 14))

    def _rows(self, canvas: Canvas, items: Mapping[int, Topic], size: float) -> Shapes:
        page, palette, area = canvas.page, canvas.page.palette, canvas.area
        details = {
            number: page.styled(one_paragraph(topic.detail), size * 0.85, palette.muted_text, align="right")
            for number, topic in items.items()
        }
        widest = max((page.natural_width(each[0]) + size for each in details.values() if each), default=0)
        right = min(widest, area.width / 3)
        rows = rows_of(area._replace(height=min(area.height, len(items) * size * 4.2)), len(items), 0)
        shapes: Shapes = []
        for (number, topic), row in zip(items.items(), rows, strict=True):
            first, second, third = columns_of(row, [size * 2.8, row.width - size * 2.8 - right, right], 0)
            fields = {
                "title": page.styled(one_paragraph(topic.title), size, bold=True),
                "text": page.styled(one_paragraph(topic.text), size * 0.8, palette.muted_text),
            }
            digits = page.styled(one_paragraph(str(number)), size * 1.3, palette.accent_text, bold=True, align="center")
            if topic.highlight:
                shapes.append(Tile(shape_name(self.label, number, "panel"), row, fill=palette.tint))
            shapes.append(self.tile(number, topic, first, {"number": digits}))
            shapes.append(replace(self.tile(number, topic, second, fields), insets=padding(0, size * 0.25)))
            if topic.detail:
                detail = self.tile(number, topic, third, {"detail": details[number]})
                shapes.append(replace(detail, insets=(0, 0, size * 0.7, 0)))
            if row is not rows[-1]:
                ends = LineEnd((row.left, row.bottom)), LineEnd((row.right, row.bottom))
                shapes.append(Line(shape_name(self.label, number, "rule"), *ends, palette.rule, 0.75))
        return shapes
