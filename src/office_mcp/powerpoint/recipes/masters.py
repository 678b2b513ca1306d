"""Changing the shapes of masters and layouts, and the size of the slides."""

import copy
from collections.abc import Iterator
from typing import Literal, Self

from pydantic import Field, model_validator

from office_mcp.errors import Code, OfficeError
from office_mcp.model.arguments import Json
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation, Recipe
from office_mcp.powerpoint.addressing import find_layout, find_masters, find_shape
from office_mcp.powerpoint.arguments import (
    TEXT_STYLES,
    Length,
    Offset,
    ShapeName,
    ShapeStyle,
    Side,
    SlideText,
    TemplatePlace,
)
from office_mcp.powerpoint.geometry import Box
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.package.masters import shows_master_shapes, style_placeholder, template_part
from office_mcp.powerpoint.package.saved_markup import save_markup
from office_mcp.powerpoint.package.slide_parts import SlidePart
from office_mcp.powerpoint.primitives.markup import TemplateAt, WriteTemplateMarkup
from office_mcp.powerpoint.primitives.masters import (
    InsertTemplateShape,
    RemoveTemplateShape,
    ResizeSlides,
    StyleTemplateShape,
)
from office_mcp.powerpoint.primitives.presets import PRESETS, PresetName
from office_mcp.powerpoint.probes import ShapeState, SlideSize, SlideState
from office_mcp.powerpoint.recipes.formatting import require_fitting_style, resized_box

_SIZES = {"16:9": (960, 540), "4:3": (720, 540), "16:10": (864, 540), "A4": (780, 540)}
_BODY_LEVELS = range(1, 6)


class TemplateRecipe(Recipe):
    """The arguments that name a master or a layout."""

    layout: str | None = None
    """A name from the layouts view. Without it, the master, which all its layouts follow."""
    master: str | None = None
    """The master's name. By default the first."""

    def place(self, document: Document) -> TemplatePlace:
        if self.layout is None:
            return TemplatePlace(master=find_masters(document, self.master)[0])
        return TemplatePlace(**find_layout(document, self.layout, self.master).probe.model_dump())


def describe_place(document: Document, place: TemplatePlace) -> Json:
    found = template_part(document.file(Deck), place)
    return {"master": found.lineage[-1].name} | ({} if place.layout is None else {"layout": found.name})


def _find_top_shape(document: Document, place: TemplatePlace, name: ShapeName) -> tuple[int, ShapeState]:
    shapes = [shape.model_copy(update={"children": []}) for shape in document.read(TemplateAt(place=place)).shapes]
    path, shape = find_shape(SlideState(shapes=shapes), name, "shape in that master or layout")
    return path[0], shape


class AddToMaster(TemplateRecipe, ShapeStyle):
    """Add a fixed shape or text, such as a band or a legal line, to a master or a layout. It shows on all their
    slides, behind the slides' own shapes."""

    op = "add_to_master"
    example = {"text": "Confidential", "left": 400, "top": 506, "width": 160, "height": 22, "font_size": 10}

    type: PresetName | None = None
    """A shape, as in add_shape. Without it, a text box."""
    text: SlideText = ""
    """A line is a paragraph."""
    left: Offset
    """From the slide's left edge."""
    top: Offset
    """From the slide's top edge."""
    width: Side
    """The width."""
    height: Side
    """The height."""

    def lower(self, document: Document) -> Iterator[Operation]:
        if not (self.type or self.text):
            raise OfficeError(Code.INVALID_ARGUMENT, "Give a `type` or a `text`.", fix="add_logo adds a picture.")
        place, box = self.place(document), Box(self.left, self.top, self.width, self.height)
        stored, office = PRESETS[self.type] if self.type else (None, None)
        document.report.change("master_shape_added", **describe_place(document, place), text=self.text, **box._asdict())
        deck = document.file(Deck)
        layouts = deck.layouts(deck.masters[place.master]) if place.layout is None else []
        if hiding := [each.name for each in layouts if not shows_master_shapes(each)]:
            document.report.effect("layouts_not_following", layouts=hiding)
        yield InsertTemplateShape(
            place=place,
            at=len(document.read(TemplateAt(place=place)).shapes),
            box=box,
            style=ShapeStyle(**self.styles()),
            preset=stored,
            office_preset=office,
            text=self.text.replace("\t", " "),
        )


class FormatMaster(TemplateRecipe, ShapeStyle):
    """Move, resize, format or reword a shape of a master or a layout. Slides follow its placeholders, so this changes,
    say, the size or colour of every title at once."""

    op = "format_master"
    example = {"shape": "title", "font_size": 26, "font_color": "accent1"}

    shape: ShapeName
    """An id or a name from the masters view, or a placeholder type such as `title`, `body` or `footer`."""
    left: Offset | None = None
    """From the slide's left edge."""
    top: Offset | None = None
    """From the slide's top edge."""
    width: Length | None = None
    """The width."""
    height: Length | None = None
    """The height."""
    text: SlideText | None = None
    """The text of a fixed shape, or a placeholder's prompt."""
    level: int | None = Field(default=None, ge=1, le=9)
    """The one bullet level of a placeholder to format. By default `font_size` is for the first, the rest for five."""

    def lower(self, document: Document) -> Iterator[Operation]:
        place = self.place(document)
        at, shape = _find_top_shape(document, place, self.shape)
        sides = {name: value for name in Box._fields if (value := getattr(self, name)) is not None}
        if not (sides or self.styles() or self.text is not None):
            raise OfficeError(Code.INVALID_ARGUMENT, "Nothing to change was given.")
        require_fitting_style(self, shape)
        if self.text is not None and shape.text is None:
            raise OfficeError(Code.INVALID_ARGUMENT, f"A {shape.kind} has no text.", quote=shape.name)
        facts = {"shape": shape.id, "name": shape.name, **sides, **self.styles()}
        document.report.change("master_formatted", **describe_place(document, place), **facts)
        inherited = {name: value for name, value in self.styles().items() if shape.placeholder and name in TEXT_STYLES}
        own = ShapeStyle(**{name: value for name, value in self.styles().items() if name not in inherited})
        if sides or own.styles() or self.text is not None:
            box = resized_box(shape, sides) if sides else None
            yield StyleTemplateShape(place=place, at=at, box=box, style=own, text=self.text)
        if inherited:
            yield self._style_placeholder(document, place, at, inherited)

    def _style_placeholder(self, document: Document, place: TemplatePlace, at: int, styles: Json) -> Operation:
        present = template_part(document.file(Deck), place)
        changed = SlidePart(present.package, present.part, copy.deepcopy(present.root))
        shape = changed.shapes[at]
        style_placeholder(shape, ShapeStyle(**styles), [self.level or 1])
        if shape.role in ("body", "content") and self.level is None:
            style_placeholder(shape, ShapeStyle(**styles | {"font_size": None}), _BODY_LEVELS)
        return WriteTemplateMarkup(place=place, markup=save_markup(changed, with_pictures=False))


class DeleteFromMaster(TemplateRecipe):
    """Delete a fixed shape, such as an old logo, from a master or a layout."""

    op = "delete_from_master"
    example = {"shape": "Accent"}
    destructive = True

    shape: ShapeName
    """An id or a name from the masters view."""

    def lower(self, document: Document) -> Iterator[Operation]:
        place = self.place(document)
        at, shape = _find_top_shape(document, place, self.shape)
        if shape.placeholder:
            message = "That is a placeholder, from which slides take their place and format."
            fix = "Give the slides another layout with change_layout, or remove footers with set_footer."
            raise OfficeError(Code.INVALID_ARGUMENT, message, quote=shape.name, fix=fix)
        facts = {"shape": shape.id, "name": shape.name, "text": shape.text}
        document.report.change("master_shape_deleted", **describe_place(document, place), **facts)
        yield RemoveTemplateShape(place=place, at=at, leaves=len(document.read(TemplateAt(place=place)).shapes) - 1)


class SetSlideSize(Recipe):
    """Change the size of all slides, such as from 4:3 to widescreen. Masters and placeholders stretch to it. Other
    shapes and all text keep their proportions, and are scaled to fit."""

    op = "set_slide_size"
    example = {"size": "16:10"}

    size: Literal["16:9", "4:3", "16:10", "A4"] | None = None
    """A usual size, in landscape."""
    width: float | None = Field(default=None, ge=72, le=4032)
    """The width, instead of `size`."""
    height: float | None = Field(default=None, ge=72, le=4032)
    """The height, instead of `size`."""

    @model_validator(mode="after")
    def _has_one_size(self) -> Self:
        if bool(self.size) == bool(self.width or self.height):
            raise ValueError("give either `size`, or `width` and `height`")
        return self

    def lower(self, document: Document) -> Iterator[Operation]:
        before = document.read(SlideSize())
        width, height = _SIZES[self.size] if self.size else (self.width or before.width, self.height or before.height)
        scale = min(width / before.width, height / before.height)
        facts = {"width": width, "height": height, "scale": round(scale, 3)}
        document.report.change("slide_size_set", **facts, was=before.model_dump())
        if (width, height) != (before.width, before.height):
            yield ResizeSlides(width=width, height=height, scale=scale)
