"""Adding and deleting shapes."""

from collections.abc import Iterator

from pydantic import Field

from office_mcp.common.colours import WHITE
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation, Recipe
from office_mcp.powerpoint.addressing import count_shapes, find_shape, slide_of
from office_mcp.powerpoint.analysis.text_changes import iter_run_changes, text_or_markdown
from office_mcp.powerpoint.arguments import (
    Offset,
    ShapeName,
    ShapeStyle,
    Side,
    SlideNumber,
    SlideText,
    strip_levels,
)
from office_mcp.powerpoint.geometry import Box
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.package.palette import rgb_of
from office_mcp.powerpoint.package.rich_text import Paint, hanging_bullet
from office_mcp.powerpoint.package.text_formats import ParagraphChange
from office_mcp.powerpoint.primitives.base import DeckEdit
from office_mcp.powerpoint.primitives.presets import PRESETS, PresetName
from office_mcp.powerpoint.primitives.shapes import InsertShape, RemoveShape
from office_mcp.powerpoint.primitives.text_formats import StyleText
from office_mcp.powerpoint.recipes.effects import ShapeEffects
from office_mcp.powerpoint.recipes.routes import route_edits


class NewShape(Recipe, ShapeEffects, ShapeStyle):
    """The position and formatting of a new text box or shape."""

    slide: SlideNumber
    """The slide's number."""
    left: Offset
    """From the slide's left edge."""
    top: Offset
    """From the slide's top edge."""
    width: Side
    """The width."""
    height: Side
    """The height."""

    text: SlideText | None = None
    """A line is a paragraph. Everything in it is literal."""
    markdown: SlideText | None = None
    """Instead of `text`: paragraphs and lists with emphasis, links and colours, as in set_text."""

    def insert(self, document: Document, kind: str, preset: str | None = None) -> Iterator[Operation]:
        is_empty_shape = preset and self.text is None and self.markdown is None
        text, paragraphs = text_or_markdown("" if is_empty_shape else self.text, self.markdown)
        at, box = count_shapes(document, self.slide), Box(self.left, self.top, self.width, self.height)
        stored, office = PRESETS[preset] if preset else (None, None)
        document.report.change(kind, slide=self.slide, text=text, **box._asdict())
        style = ShapeStyle(**self.styles())
        shape = InsertShape(
            slide=self.slide, at=at, box=box, style=style, preset=stored, office_preset=office, text=text
        )
        edits: list[DeckEdit] = [shape]
        if paragraphs:
            slide = document.file(Deck).slide(self.slide)
            fill = self.fill_color or ("accent1" if preset else "none")
            behind = (slide.background or WHITE) if fill == "none" else rgb_of(slide.theme, Paint(fill))
            runs = list(iter_run_changes(paragraphs, behind))
            listed = [(number, each.style) for number, each in enumerate(paragraphs) if each.style.bullet]
            marks = [ParagraphChange(number, hanging_bullet(mark, self.font_size or 18)) for number, mark in listed]
            change = StyleText(slide=self.slide, path=(at,), text=strip_levels(text), runs=runs, paragraphs=marks)
            edits += [change] if runs or marks else []
        yield from self.route_with_effects(document, self.slide, (at,), *edits, gradient=self.gradient)


class AddTextBox(NewShape):
    """Add a text box. Text that belongs in a placeholder is better set with add_slide or set_text."""

    op = "add_text_box"
    example = {"slide": 2, "text": "Source: annual report", "left": 48, "top": 478, "width": 500, "height": 24}

    def lower(self, document: Document) -> Iterator[Operation]:
        return self.insert(document, "text_box_added")


class AddShape(NewShape):
    """Add a shape in the theme's first accent colour, with its text in the middle."""

    op = "add_shape"
    example = {"slide": 2, "type": "chevron", "text": "Pilot", "left": 48, "top": 200, "width": 200, "height": 80}

    type: PresetName = Field(default="rectangle", description=f"One of {', '.join(PRESETS)}.")

    def lower(self, document: Document) -> Iterator[Operation]:
        return self.insert(document, "shape_added", self.type)


class DeleteShape(Recipe):
    """Delete a shape, picture, table, chart, group or unused placeholder, with its animations."""

    op = "delete_shape"
    example = {"slide": 2, "shape": "body 2"}
    destructive = True

    slide: SlideNumber
    """The slide's number."""
    shape: ShapeName
    """An id, a name, or a placeholder type."""

    def lower(self, document: Document) -> Iterator[Operation]:
        path, shape = find_shape(slide_of(document, self.slide), self.shape)
        document.report.change("shape_deleted", slide=self.slide, shape=shape.id, name=shape.name, text=shape.text)
        yield from route_edits(document, RemoveShape(slide=self.slide, path=path))
