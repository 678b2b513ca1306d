"""An organisation chart."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from pydantic import Field, model_validator

from office_mcp.powerpoint.analysis.diagrams import shape_name
from office_mcp.powerpoint.geometry import Box
from office_mcp.powerpoint.package.drawing import BOTTOM, LEFT, TOP, Line, Tile, glued
from office_mcp.powerpoint.recipes.composition.canvas import Canvas
from office_mcp.powerpoint.recipes.composition.diagram import (
    MOST_ITEMS,
    Diagram,
    Heading,
    Item,
    Shapes,
    Words,
    even_shares,
    one_paragraph,
    padding,
)


class Person(Item):
    """A person or a unit."""

    name: Heading
    """The box's first line."""
    role: Words = ""
    """Its second line."""
    reports_to: Words | None = None
    """The `name` of the one above. Leave it out at the top."""


@dataclass
class _Branch:
    """A person and all those below, with the place of the person's box."""

    number: int
    depth: int
    reports: list["_Branch"] = field(default_factory=list)
    column: float = 0
    place_in_list: int = 0
    """From 1 for a member of a team that is listed down one column."""

    def walk(self) -> Iterator["_Branch"]:
        yield self
        for report in self.reports:
            yield from report.walk()

    def place(self, first: int, lists_teams: bool) -> int:
        """Gives the branch its columns, from `first`. Returns the next free one."""
        self.column, after = first, first
        if lists_teams and self.depth and not any(report.reports for report in self.reports):
            for place, report in enumerate(self.reports, 1):
                report.column, report.place_in_list = first, place
        elif self.reports:
            for report in self.reports:
                after = report.place(after, lists_teams)
            self.column = (self.reports[0].column + self.reports[-1].column) / 2
        return max(after, first + 1)


def _branches(people: Mapping[int, Person], manager: str | None = None, depth: int = 0) -> list[_Branch]:
    return [
        _Branch(number, depth, _branches(people, person.name, depth + 1))
        for number, person in people.items()
        if (person.reports_to or None) == manager
    ]


def _span_of(branch: _Branch, branches: Sequence[_Branch], columns: int) -> float:
    """Returns how many columns wide all the boxes on the branch's level can be."""
    if branch.place_in_list:
        return 1
    level = [each for each in branches if each.depth == branch.depth]
    if any(report.place_in_list for each in level for report in (each, *each.reports)):
        return 1
    centres = sorted(each.column for each in level)
    between = [right - left for left, right in itertools.pairwise(centres)]
    return min(2 * centres[0] + 1, 2 * (columns - centres[-1]) - 1, *between)


class AddOrgChart(Diagram[Person]):
    """Add a slide with an organisation chart or another hierarchy, with glued connectors. A chart that is too wide has
    its teams listed downwards, and then its branches shared among several slides."""

    op = "add_org_chart"
    label = "Org chart"
    most_on_a_slide = MOST_ITEMS
    example = {
        "title": "Two teams report to the chief executive",
        "people": [
            {"name": "Chief executive"},
            {"name": "Finance", "role": "14 people", "reports_to": "Chief executive"},
            {"name": "Operations", "role": "120 people", "reports_to": "Chief executive"},
        ],
    }

    people: list[Person] = Field(min_length=1, max_length=MOST_ITEMS)
    """Those with the same manager stand in this order."""

    @model_validator(mode="after")
    def _is_a_tree(self) -> Self:
        names = [person.name for person in self.people]
        for number, person in enumerate(self.people, 1):
            if person.reports_to and (count := names.count(person.reports_to)) != 1:
                raise ValueError(f"person {number} reports to a name that {count} of the people have, and not one")
        if sum(1 for top in _branches(self.numbered_items()) for _ in top.walk()) != len(names):
            raise ValueError("some of the people report to each other in a circle")
        return self

    def divisions(self) -> Iterator[list[dict[int, Person]]]:
        """The one at the top stands on every slide."""
        people = self.numbered_items()
        tops = _branches(people)
        shared, branches = ([tops[0].number], tops[0].reports) if len(tops) == 1 else ([], tops)
        yield [people]
        for count in range(2, len(branches) + 1):
            shares = even_shares(range(len(branches)), count)
            numbers = [[*shared, *(each.number for at in share for each in branches[at].walk())] for share in shares]
            yield [{number: people[number] for number in each} for each in numbers]

    def attempts(self, canvas: Canvas, items: Mapping[int, Person]) -> Iterator[Shapes]:
        managers = {person.reports_to for person in items.values()}
        is_narrow = (
            sum(person.name not in managers for person in items.values()) * 150 * canvas.page.unit < canvas.area.width
        )
        for largest, smallest in ((18, 15), (14, 12)):
            for lists_teams in (False, True) if is_narrow else (True, False):
                yield from (
                    self._tree(canvas, items, size, lists_teams) for size in canvas.page.sizes(largest, smallest)
                )

    def _box(self, canvas: Canvas, person: Person, branch: _Branch, size: float) -> Tile:
        page, palette = canvas.page, canvas.page.palette
        colour = None if branch.depth else palette.on_accent
        fields = {
            "name": page.styled(one_paragraph(person.name), size, colour, bold=True, align="center"),
            "role": page.styled(one_paragraph(person.role), size * 0.85, colour, align="center"),
        }
        fill = palette.neutral if branch.reports else palette.panel
        fill = palette.tint if person.highlight else fill
        tile = self.tile(branch.number, person, canvas.area, fields, fill if branch.depth else palette.accent)
        return replace(tile, insets=padding(size * 0.35, 2))

    def _tree(self, canvas: Canvas, people: Mapping[int, Person], size: float, lists_teams: bool) -> Shapes:
        page, area, unit = canvas.page, canvas.area, canvas.page.unit
        tops, columns = _branches(people), 0
        for top in tops:
            columns = top.place(columns, lists_teams)
        branches = [branch for top in tops for branch in top.walk()]
        gap, indent = (24 if lists_teams else 14) * unit, 14 * unit
        margin = indent if lists_teams else 0
        pitch = min((area.width - margin + gap) / columns, 250 * unit)
        left = area.centre[0] - (pitch * columns - gap - margin) / 2
        tiles = {each.number: self._box(canvas, people[each.number], each, size) for each in branches}
        spans = {each.number: _span_of(each, branches, columns) for each in branches}
        widths = {
            each.number: min(spans[each.number] * pitch, 250 * unit) - gap - (indent if each.place_in_list else 0)
            for each in branches
        }
        needed = max(page.height(tiles[number].paragraphs, width - size * 0.7) for number, width in widths.items())
        # How many boxes, and how many gaps between levels, stand over each box. A list's gaps are smaller.
        over = {
            each.number: (each.depth - 1 + each.place_in_list, each.depth - 1 + each.place_in_list * 0.35)
            if each.place_in_list
            else (each.depth, each.depth)
            for each in branches
        }
        rows, gaps = max(over.values())
        height = max(min(needed + size * 1.6, (area.height - gaps * 30 * unit) / (rows + 1)), needed + size * 0.4)
        step = min(max((area.height - (rows + 1) * height) / (gaps or 1), 18 * unit), 56 * unit)
        first = canvas.band((rows + 1) * height + gaps * step).top
        for each in branches:
            (boxes_over, gaps_over), shift = over[each.number], indent if each.place_in_list else 0
            top_edge = first + boxes_over * height + gaps_over * step
            place = Box(left + each.column * pitch + shift, top_edge, pitch - gap - shift, height)
            tiles[each.number] = replace(tiles[each.number], box=place.centred_box(widths[each.number], height))
        lines = [
            self._line(canvas, tiles[each.number], tiles[one.number], one) for each in branches for one in each.reports
        ]
        return [*tiles.values(), *lines]

    def _line(self, canvas: Canvas, manager: Tile, report: Tile, branch: _Branch) -> Line:
        name, colour = shape_name(self.label, branch.number, "line"), canvas.page.palette.muted_text
        if branch.place_in_list:
            # It leaves to the left and turns before its start.
            return Line(name, glued(manager, LEFT), glued(report, LEFT), colour, 1, bend=-0.7)
        is_straight = abs(manager.box.centre[0] - report.box.centre[0]) < 0.1
        return Line(name, glued(manager, BOTTOM), glued(report, TOP), colour, 1, bend=None if is_straight else 0.5)
