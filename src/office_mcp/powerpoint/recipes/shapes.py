"""Adding and deleting shapes."""

from collections.abc import Iterator

from pydantic import Field

from office_mcp.model.document import Document
from office_mcp.model.operation import Operation, Recipe
from office_mcp.powerpoint.addressing import count_shapes, find_shape, slide_of
from office_mcp.powerpoint.arguments import (
    Offset,
    ShapeName,
    ShapeStyle,
    Side,
    SlideNumber,
    SlideText,
)
from office_mcp.powerpoint.geometry import Box
from office_mcp.powerpoint.primitives.presets import PRESETS, PresetName
from office_mcp.powerpoint.primitives.shapes import InsertShape, RemoveShape
from office_mcp.powerpoint.recipes.routes import route_edits


class NewShape(Recipe, ShapeStyle):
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

    def insert(self, document: Document, kind: str, text: str, preset: str | None = None) -> Iterator[Operation]:
        at, box = count_shapes(document, self.slide), Box(self.left, self.top, self.width, self.height)
        stored, office = PRESETS[preset] if preset else (None, None)
        document.report.change(kind, slide=self.slide, text=text, **box._asdict())
        style = ShapeStyle(**self.styles())
        shape = InsertShape(
            slide=self.slide, at=at, box=box, style=style, preset=stored, office_preset=office, text=text
        )
        yield from route_edits(document, shape)


class AddTextBox(NewShape):
    """Add a text box. Text that belongs in a placeholder is better set with add_slide or set_text."""

    op = "add_text_box"
    example = {"slide": 2, "text": "Source: annual report", "left": 48, "top": 478, "width": 500, "height": 24}

    text: SlideText
    """A line is a paragraph."""

    def lower(self, document: Document) -> Iterator[Operation]:
        return self.insert(document, "text_box_added", self.text)


class AddShape(NewShape):
    """Add a shape in the theme's first accent colour, with its text in the middle."""

    op = "add_shape"
    example = {"slide": 2, "type": "chevron", "text": "Pilot", "left": 48, "top": 200, "width": 200, "height": 80}

    type: PresetName = Field(default="rectangle", description=f"One of {', '.join(PRESETS)}.")
    text: SlideText = ""
    """A line is a paragraph."""

    def lower(self, document: Document) -> Iterator[Operation]:
        return self.insert(document, "shape_added", self.text, self.type)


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
