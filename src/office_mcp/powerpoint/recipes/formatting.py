"""Formatting, moving and resizing a shape."""

from collections.abc import Iterator

from pydantic import Field

from office_mcp.errors import Code, OfficeError
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation, Recipe
from office_mcp.powerpoint.addressing import find_shape, slide_of
from office_mcp.powerpoint.arguments import (
    PAINT_STYLES,
    TEXT_STYLES,
    Crop,
    Length,
    Offset,
    ShapeName,
    ShapeStyle,
    SlideNumber,
    SlideText,
)
from office_mcp.powerpoint.geometry import Box
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.package.effects import cropped_box
from office_mcp.powerpoint.primitives.base import DeckEdit
from office_mcp.powerpoint.primitives.effects import DecorateShape
from office_mcp.powerpoint.primitives.formatting import ShapeChange, StyleShapes
from office_mcp.powerpoint.primitives.text import Search
from office_mcp.powerpoint.probes import ShapeState
from office_mcp.powerpoint.recipes.effects import ShapeEffects


def require_fitting_style(style: ShapeStyle, shape: ShapeState) -> None:
    lacks = set() if shape.text is not None or shape.kind == "table" else set(TEXT_STYLES)
    if shape.kind in ("table", "chart", "smart_art", "other"):
        lacks |= {*PAINT_STYLES, "rotation"}
    elif shape.kind == "group":
        lacks |= PAINT_STYLES
    elif shape.kind in ("connector", "picture", "media"):
        lacks.add("fill_color")
    if refused := sorted(lacks & style.styles().keys()):
        fix = "Leave those out, or name one of a group's members."
        raise OfficeError(Code.INVALID_ARGUMENT, f"A {shape.kind} has no {', '.join(refused)}.", fix=fix)


def resized_box(shape: ShapeState, sides: dict[str, float]) -> Box:
    """A picture that is given only a width or a height keeps its proportions."""
    box = shape.box._replace(**sides)
    if shape.kind == "picture" and len(sides.keys() & {"width", "height"}) == 1 and min(shape.box[2:]):
        scale = box.width / shape.box.width if "width" in sides else box.height / shape.box.height
        box = box._replace(width=shape.box.width * scale, height=shape.box.height * scale)
    return box


class FormatShape(Recipe, ShapeEffects, ShapeStyle):
    """Move, resize, rename, crop, link or format a shape and its text. What is left out stays as it is. A picture that
    is given only a width or a height keeps its proportions."""

    op = "format_shape"
    example = {"slide": 2, "shape": "title", "font_color": "accent1", "top": 40}

    slide: SlideNumber
    """The slide's number."""
    shape: ShapeName
    """An id, a name, or a placeholder type such as `title`, `body` or `body 2`."""
    left: Offset | None = None
    """From the slide's left edge."""
    top: Offset | None = None
    """From the slide's top edge."""
    width: Length | None = None
    """The width."""
    height: Length | None = None
    """The height."""
    words: SlideText | None = Field(default=None, min_length=1)
    """Apply the font and paragraph settings only where these words stand."""
    crop: Crop | None = None
    """For a picture. Its frame shrinks or grows with the crop, and `{}` shows all of it again."""

    def lower(self, document: Document) -> Iterator[Operation]:
        path, shape = find_shape(slide_of(document, self.slide), self.shape)
        sides = {name: value for name in Box._fields if (value := getattr(self, name)) is not None}
        if not (sides or self.styles() or self.effects()):
            raise OfficeError(Code.INVALID_ARGUMENT, "Nothing to change was given.")
        require_fitting_style(self, shape)
        self.require_fitting_effects(shape)
        edits: list[DeckEdit] = []
        if self.crop:
            frame = cropped_box(document.file(Deck).slide(self.slide).at(path), self.crop)
            shape = shape.model_copy(update={"box": frame})
        box = resized_box(shape, sides)
        if self.crop:
            edits.append(DecorateShape(slide=self.slide, path=path, crop=self.crop, box=box))
        spans = None
        if self.words and shape.text is None:
            fix = "Leave out `words` to format all of it."
            raise OfficeError(Code.INVALID_ARGUMENT, f"Single words of a {shape.kind} cannot be formatted.", fix=fix)
        if self.words:
            spans = [
                match.span() for match in Search(find=self.words, match_case=True).pattern.finditer(shape.text or "")
            ]
            if not spans:
                raise OfficeError(Code.ITEM_NOT_FOUND, "The shape lacks those words.", quote=shape.text)
        document.report.change(
            "shape_formatted", slide=self.slide, shape=shape.id, **sides, **self.styles(), **self.effects()
        )
        change = ShapeChange(path=path, box=box if sides else None, spans=spans, **self.styles())
        if sides or self.styles():
            edits.append(StyleShapes(slide=self.slide, shapes=[change]))
        yield from self.route_with_effects(document, self.slide, path, *edits, gradient=self.gradient)
