"""Diagrams of cards side by side: key figures, a comparison and a two-by-two."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace

from pydantic import Field

from office_mcp.powerpoint.analysis.diagrams import shape_name
from office_mcp.powerpoint.geometry import Box
from office_mcp.powerpoint.package.drawing import Line, LineEnd, Tile
from office_mcp.powerpoint.package.layout.measure import LINE
from office_mcp.powerpoint.recipes.composition.canvas import Canvas, below, columns_of, rows_of
from office_mcp.powerpoint.recipes.composition.diagram import (
    MOST_ITEMS,
    Diagram,
    Heading,
    Item,
    Points,
    Shapes,
    Words,
    bullet_points,
    one_paragraph,
    padding,
)
from office_mcp.powerpoint.recipes.composition.pages import Page

_GAP = 16


class Figure(Item):
    """A number and what it measures."""

    value: Heading
    """As it is to be shown, such as `€48.2m`."""
    label: Heading
    """What it measures."""
    note: Words = ""
    """A comparison or a cause, such as `[+12%]{good} on last year`."""


class AddKeyFigures(Diagram[Figure]):
    """Add a slide of key figures or KPIs, each a large number on a card. More than eight continue on another slide."""

    op = "add_key_figures"
    label = "Key figures"
    most_on_a_slide = 8
    example = {
        "title": "Revenue and margin both beat the plan",
        "figures": [
            {"value": "€48.2m", "label": "Revenue", "note": "[+12%]{good} on last year"},
            {"value": "21.4%", "label": "EBITDA margin", "note": "Plan: 20.0%"},
        ],
    }

    figures: list[Figure] = Field(min_length=1, max_length=MOST_ITEMS)
    """From left to right."""

    def attempts(self, canvas: Canvas, items: Mapping[int, Figure]) -> Iterator[Shapes]:
        in_one_row = 4 if canvas.area.width > 760 * canvas.page.unit else 3
        across = len(items) if len(items) <= in_one_row else math.ceil(len(items) / 2)
        for size in canvas.page.sizes(20, 12):
            yield self._cards(canvas, items, across, size)

    def _cards(self, canvas: Canvas, items: Mapping[int, Figure], across: int, size: float) -> Shapes:
        page, palette, gap, bar = canvas.page, canvas.page.palette, _GAP * canvas.page.unit, 4 * canvas.page.unit
        down, pad = math.ceil(len(items) / across), size * 0.6
        width = columns_of(canvas.area, [1] * across, gap)[0].width
        large = _size_of_values(page, items, width - 3 * pad, size * (3 if down == 1 else 2.2), size * 1.2)
        fields = {
            number: {
                "value": page.styled(one_paragraph(each.value), large, palette.accent_text, bold=True, align="center"),
                "label": page.styled(one_paragraph(each.label), size, bold=True, align="center"),
                "note": page.styled(
                    one_paragraph(each.note), size * 0.85, palette.muted_text, align="center", before=size * 0.4
                ),
            }
            for number, each in items.items()
        }
        needed = max(page.height(sum(texts.values(), ()), width - 2 * pad) for texts in fields.values())
        rows = rows_of(canvas.band_for_cards((needed + 9 * pad) * down + gap * (down - 1)), down, gap)
        shapes: Shapes = []
        for at, (number, figure) in enumerate(items.items()):
            in_row = min(across, len(items) - at // across * across)
            row = rows[at // across]
            row = row.centred_box(in_row * (width + gap) - gap, row.height)
            box = columns_of(row, [1] * in_row, gap)[at % across]
            fill = palette.tint if figure.highlight else palette.panel
            card = self.tile(number, figure, below(box, bar), fields[number], fill)
            # All the values stand on one line, however long their notes are.
            insets = (pad, max((card.box.height - needed) / 2 - pad / 4, pad / 2), pad, pad / 2)
            shapes.append(Tile(shape_name(self.label, number, "bar"), box._replace(height=bar), fill=palette.accent))
            shapes.append(replace(card, anchor="top", insets=insets))
        return shapes


def _size_of_values(page: Page, figures: Mapping[int, Figure], width: float, largest: float, smallest: float) -> float:
    """Returns the largest size at which each value takes one line."""
    samples = [page.styled(one_paragraph(figure.value), 100, bold=True) for figure in figures.values()]
    widest = max(page.natural_width(line) for sample in samples for line in sample) / 100
    return max(min(largest, width / max(widest, 1)), smallest) // 1


class Card(Item):
    """A heading over some points."""

    title: Heading
    """The heading."""
    points: Points = []
    """Its bullets."""


class AddComparison(Diagram[Card]):
    """Add a slide that compares options, or pros and cons, in columns side by side. `highlight` marks the one that is
    recommended. More than four continue on another slide."""

    op = "add_comparison"
    label = "Comparison"
    most_on_a_slide = 4
    example = {
        "title": "Buying is quicker than building",
        "options": [
            {"title": "Build", "points": ["€9m over three years", "Live in 2029"]},
            {"title": "Buy", "points": ["€14m at once", "Live in 2027"], "highlight": True},
        ],
    }

    options: list[Card] = Field(min_length=2, max_length=MOST_ITEMS)
    """From left to right."""

    def attempts(self, canvas: Canvas, items: Mapping[int, Card]) -> Iterator[Shapes]:
        for size in canvas.page.sizes(20 if len(items) < 4 else 18, 12):
            yield from (self._columns(canvas, items, size, size * spacing) for spacing in (1.3, 0.9, 0.5))

    def _columns(self, canvas: Canvas, items: Mapping[int, Card], size: float, spacing: float) -> Shapes:
        page, palette, gap, pad = canvas.page, canvas.page.palette, _GAP * canvas.page.unit, size * 0.8
        width = columns_of(canvas.area, [1] * len(items), gap)[0].width - 2 * pad
        has_choice = any(option.highlight for option in self.options)
        accented = {number for number, option in items.items() if option.highlight or not has_choice}
        titles = {
            number: page.styled(
                one_paragraph(option.title), size * 1.1, palette.on_accent if number in accented else None, bold=True
            )
            for number, option in items.items()
        }
        points = {number: bullet_points(page, option.points, size, spacing) for number, option in items.items()}
        head = max(page.height(each, width) for each in titles.values()) + 1.4 * pad
        body = max(page.height(each, width) for each in points.values())
        band = canvas.band_for_cards(head + body + 3 * pad)
        shapes: Shapes = []
        for (number, option), box in zip(items.items(), columns_of(band, [1] * len(items), gap), strict=True):
            fill = palette.accent if number in accented else palette.neutral
            heading = self.tile(number, option, box._replace(height=head), {"title": titles[number]}, fill)
            fill = palette.tint if option.highlight else palette.panel
            panel = self.tile(number, option, below(box, head), {"points": points[number]}, fill)
            shapes += [replace(heading, insets=padding(pad, 0)), replace(panel, anchor="top", insets=padding(pad))]
        return shapes


class AddTwoByTwo(Diagram[Card]):
    """Add a slide with a two-by-two matrix of four quadrants, such as impact against effort, or without axes a SWOT."""

    op = "add_two_by_two"
    label = "Two by two"
    most_on_a_slide = 4
    is_divisible = False
    example = {
        "title": "Pricing comes first",
        "x_axis": "Effort",
        "y_axis": "Impact",
        "quadrants": [{"title": "Do now", "points": ["Pricing"], "highlight": True}, "Plan", "Delegate", "Drop"],
    }

    quadrants: list[Card] = Field(min_length=4, max_length=4)
    """Top left, top right, bottom left and bottom right."""
    x_axis: Words = ""
    """What grows to the right."""
    y_axis: Words = ""
    """What grows upwards."""

    def attempts(self, canvas: Canvas, items: Mapping[int, Card]) -> Iterator[Shapes]:
        page, palette, gap = canvas.page, canvas.page.palette, 8 * canvas.page.unit
        grid, axes = self._axes(page, canvas.area)
        boxes = [box for row in rows_of(grid, 2, gap) for box in columns_of(row, [1, 1], gap)]
        for size in page.sizes(20, 12):
            shapes: Shapes = []
            for (number, quadrant), box in zip(items.items(), boxes, strict=True):
                fields = {
                    "title": page.styled(one_paragraph(quadrant.title), size * 1.2, palette.accent_text, bold=True),
                    "points": bullet_points(page, quadrant.points, size, size * 0.35),
                }
                tile = self.tile(number, quadrant, box, fields, palette.tint if quadrant.highlight else palette.panel)
                shapes.append(replace(tile, anchor="top", insets=padding(size, size * 0.75)))
            yield shapes + axes

    def _axes(self, page: Page, area: Box) -> tuple[Box, Shapes]:
        """Returns the room that is left for the quadrants, and the arrows with their labels."""
        size, gap, colour = page.size(15), 8 * page.unit, page.palette.muted_text
        strip = size * LINE + 6 * page.unit
        left, bottom = (strip + gap if self.y_axis else 0), (strip + gap if self.x_axis else 0)
        grid = Box(area.left + left, area.top, area.width - left, area.height - bottom)
        origin = (grid.left - (gap if left else 0), grid.bottom + (gap if bottom else 0))
        axes = [
            ("x_axis", self.x_axis, grid._replace(top=origin[1], height=strip), (grid.right, origin[1])),
            ("y_axis", self.y_axis, grid._replace(left=area.left, width=strip), (origin[0], grid.top)),
        ]
        shapes: Shapes = []
        for name, words, box, tip in axes:
            if words:
                text = page.styled(one_paragraph(words), size, colour, bold=True, align="center")
                shapes.append(Tile(shape_name(self.label, name), box, text, upward=name == "y_axis"))
                shapes.append(
                    Line(shape_name(self.label, f"{name} arrow"), LineEnd(origin), LineEnd(tip), colour, arrow=True)
                )
        return grid, shapes
