"""What the recipes for diagrams share: their arguments, the search for a size that fits, continuing and refilling."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Annotated, ClassVar, Generic, TypeVar

from pydantic import Field, model_validator

from office_mcp.errors import Code, OfficeError
from office_mcp.model.arguments import Arguments, as_text
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation, Recipe
from office_mcp.powerpoint.addressing import new_position, slide_of
from office_mcp.powerpoint.analysis.diagrams import DIAGRAMS, HIGHLIGHT, is_composed, read_diagram, shape_name
from office_mcp.powerpoint.arguments import SlideNumber, SlideText
from office_mcp.powerpoint.geometry import Box
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.package.drawing import Line, Tile
from office_mcp.powerpoint.package.layout.faults import visible_shapes
from office_mcp.powerpoint.package.markdown_text import inline_paragraphs
from office_mcp.powerpoint.package.rich_text import Paint, Paragraph, ParagraphStyle, hanging_bullet
from office_mcp.powerpoint.package.slide_parts import Shape, SlidePart
from office_mcp.powerpoint.primitives.slides import AnnotateSlide
from office_mcp.powerpoint.recipes.composition.canvas import (
    Canvas,
    Template,
    add_slides,
    does_not_fit,
    numbered_title,
    report_continued,
)
from office_mcp.powerpoint.recipes.composition.pages import Page, clear_of
from office_mcp.powerpoint.recipes.routes import route_edits

MOST_ITEMS = 60
Words = Annotated[SlideText, Field(max_length=2000)]
"""Text in which Markdown's emphasis and links, and `[words]{colour}`, are read."""
Heading = Annotated[Words, Field(pattern=r"\S")]
Points = Annotated[list[Words], Field(max_length=20)]
Shapes = list[Tile | Line]


class Item(Arguments):
    """One element of a diagram."""

    highlight: bool = False
    """Make it stand out."""

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, given: object) -> object:
        """Text alone is the item's one required field, and a number stands for its text."""
        required = [name for name, field in cls.model_fields.items() if field.is_required()]
        if isinstance(given, str) and len(required) == 1:
            return {required[0]: given}
        if not isinstance(given, dict):
            return given
        return {name: as_text(value) if type(value) in (int, float) else value for name, value in given.items()}


ItemT = TypeVar("ItemT", bound=Item)


def one_paragraph(words: str) -> list[Paragraph]:
    """A field is one paragraph, so that it can be told from the next when it is read back."""
    return inline_paragraphs(words.strip().replace("\n", "<br>").replace("\v", "<br>"))


def bullet_points(page: Page, points: Sequence[str], size: float, gap: float) -> tuple[Paragraph, ...]:
    mark = hanging_bullet(ParagraphStyle(bullet="•", bullet_colour=page.palette.accent_text), size)
    return page.styled(
        [replace(each, style=mark) for words in points for each in one_paragraph(words)], size, before=gap
    )


def padding(across: float, down: float | None = None) -> tuple[float, float, float, float]:
    down = across if down is None else down
    return across, down, across, down


class Diagram(Recipe, Generic[ItemT]):
    """A slide that is drawn from a list of items."""

    label: ClassVar[str]
    """Its key in DIAGRAMS."""
    most_on_a_slide: ClassVar[int]
    is_divisible: ClassVar[bool] = True

    title: Words | None = None
    """The slide's title. In every text, Markdown's emphasis and links work, and `[words]{good}` colours."""
    takeaway: Words | None = None
    """The conclusion, in a band at the bottom."""
    source: Words | None = None
    """A small line at the very bottom."""
    notes: SlideText | None = None
    """Speaker notes."""
    position: SlideNumber | None = None
    """The new slide's number. By default it goes last."""
    layout: str | None = None
    """A name from the layouts view. By default, one with only a title."""
    slide: SlideNumber | None = None
    """Draw on this slide instead of adding one. Its earlier diagram is replaced. Its other shapes stay, as do its
    title, takeaway, source and notes unless they are given."""

    def attempts(self, canvas: Canvas, items: Mapping[int, ItemT]) -> Iterator[Shapes]:
        """Yields ways to draw the items, which are keyed by their numbers, from the best to the last resort.

        A way that does not suit these items is empty, so that the slides of a continued diagram keep in step.
        """
        raise NotImplementedError

    def numbered_items(self) -> dict[int, ItemT]:
        return dict(enumerate(getattr(self, DIAGRAMS[self.label].items), 1))

    def divisions(self) -> Iterator[list[dict[int, ItemT]]]:
        """Yields the items shared evenly among ever more slides."""
        items = self.numbered_items()
        for count in range(math.ceil(len(items) / self.most_on_a_slide), len(items) + 1 if self.is_divisible else 2):
            yield [{number: items[number] for number in share} for share in even_shares(list(items), count)]

    def tile(
        self,
        number: int,
        item: ItemT,
        box: Box,
        fields: Mapping[str, Sequence[Paragraph]],
        fill: Paint | None = None,
    ) -> Tile:
        """Returns a shape with those of an item's fields that have text, named so that they can be read back."""
        held = ", ".join(name for name, paragraphs in fields.items() if paragraphs) or "panel"
        name = shape_name(self.label, number, held, *([HIGHLIGHT] if item.highlight else []))
        paragraphs = list(itertools.chain(*fields.values()))
        # LibreOffice keeps the space before a first paragraph, and PowerPoint does not.
        paragraphs[:1] = [replace(each, style=replace(each.style, before=0)) for each in paragraphs[:1]]
        return Tile(name, box, tuple(paragraphs), fill)

    def lower(self, document: Document) -> Iterator[Operation]:
        if self.slide is None:
            return self._add(document)
        if self.position or self.layout:
            fix = "Leave them out, and use move_slide or change_layout."
            raise OfficeError(Code.INVALID_ARGUMENT, "`position` and `layout` are for a new slide.", fix=fix)
        return self._refill(document, self.slide)

    def _draw(self, canvases: Sequence[Canvas], shares: Sequence[Mapping[int, ItemT]]) -> bool:
        """Draws in the first way that fits all the slides, so that they look alike."""
        for drawings in zip(*map(self.attempts, canvases, shares), strict=False):
            if all(map(_fits, canvases, drawings)):
                for canvas, shapes in zip(canvases, drawings, strict=True):
                    canvas.add(shapes)
                return True
        return False

    def _add(self, document: Document) -> Iterator[Operation]:
        position = new_position(document, self.position)
        template = Template(document, position)
        page = template.page(template.named(self.layout) if self.layout else template.layouts.title_only)
        for shares in self.divisions():
            canvases = [self._canvas(page, number, len(shares)) for number in range(1, len(shares) + 1)]
            if self._draw(canvases, shares):
                report_continued(document, position, len(canvases))
                return add_slides(document, canvases, position)
        raise does_not_fit("diagram", self.title or "", "Shorten its longest texts, or move detail to the notes.")

    def _canvas(self, page: Page, number: int, count: int) -> Canvas:
        canvas = Canvas(page)
        canvas.notes = self.notes if number == 1 else None
        canvas.set_title(numbered_title(next(iter(one_paragraph(self.title or "")), Paragraph(())), number, count))
        canvas.set_closing(
            one_paragraph(self.takeaway or "") if number == count else [], one_paragraph(self.source or "")
        )
        return canvas

    def _refill(self, document: Document, number: int) -> Iterator[Operation]:
        slide_of(document, number)
        slide, layouts = document.file(Deck).slide(number), Template(document, number + 1).layouts
        layout = next((each for each in layouts.all if slide.parent and each.part.part == slide.parent.part), None)
        canvas = Canvas(page := Page(slide, layout or layouts.title_only, layouts.content, slide))
        earlier, replaced = read_diagram(slide), _composed_shapes(slide)
        canvas.unused = [shape for shape in canvas.unused if min(shape.box.intersection(canvas.area)[2:]) > 0]
        for shape in visible_shapes([each for each in slide.shapes if each not in replaced]):
            if not shape.is_empty_placeholder and shape.kind != "connector":
                canvas.area = clear_of(canvas.area, shape.box, 12 * page.unit)
        if self.title and self.title.strip():
            canvas.set_title(one_paragraph(self.title)[0])
        closing = {"takeaway": self.takeaway, "source": self.source}
        canvas.set_closing(
            *(one_paragraph(earlier.get(n, "") if text is None else text) for n, text in closing.items())
        )
        items = self.numbered_items()
        if len(items) > self.most_on_a_slide or not self._draw([canvas], [items]):
            fix = "Shorten it, move the slide's other shapes away, or leave out `slide` to get new slides."
            raise does_not_fit("diagram", self.title or "", fix)
        document.report.change("diagram_drawn", slide=number, items=len(items), previous=earlier or None)
        if replaced:
            message = "The diagram is drawn afresh, so places and formatting that were changed by hand are lost."
            document.report.effect("diagram_replaced", slide=number, shapes=len(replaced), message=message)
        notes = [] if self.notes is None else [AnnotateSlide(slide=number, notes=self.notes)]
        yield from route_edits(document, canvas.primitive(number, replaced), *notes)


def _fits(canvas: Canvas, shapes: Shapes) -> bool:
    tiles = [shape for shape in shapes if isinstance(shape, Tile)]
    return bool(tiles) and all(canvas.area.contains(tile.box) and canvas.page.holds(tile) for tile in tiles)


def _composed_shapes(slide: SlidePart) -> list[Shape]:
    """Returns the earlier diagram's shapes, and groups of nothing else. Raises INVALID_OPERATION at a mixed group."""
    found = []
    for shape in slide.shapes:
        marks = [is_composed(member) for member in shape.walk() if not member.children]
        if any(marks) and not all(marks):
            message = "A part of the diagram is grouped with other shapes."
            raise OfficeError(Code.INVALID_OPERATION, message, quote=shape.name, fix="Use ungroup_shapes first.")
        if any(marks):
            found.append(shape)
    return found


def even_shares(numbers: Sequence[int], count: int) -> list[Sequence[int]]:
    """Divides a list into `count` runs, the longer ones first."""
    size, longer = divmod(len(numbers), count)
    starts = [at * size + min(at, longer) for at in range(count + 1)]
    return [numbers[start:end] for start, end in itertools.pairwise(starts)]
