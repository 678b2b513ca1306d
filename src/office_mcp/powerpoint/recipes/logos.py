"""Putting a logo on every slide."""

import io
from collections.abc import Iterator
from typing import Literal

from office_mcp.common.colours import contrast_ratio, to_hex
from office_mcp.model.arguments import Text
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation
from office_mcp.ooxml.pictures import Picture
from office_mcp.ooxml.svg import load_picture_or_svg
from office_mcp.powerpoint.addressing import find_masters
from office_mcp.powerpoint.arguments import Offset, ShapeStyle, Side, TemplatePlace
from office_mcp.powerpoint.geometry import Box
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.package.masters import shows_master_shapes, template_part
from office_mcp.powerpoint.package.slide_parts import Shape, SlidePart
from office_mcp.powerpoint.primitives.masters import InsertTemplateShape, StyleTemplateShape
from office_mcp.powerpoint.recipes.masters import TemplateRecipe, describe_place

_MOST_WIDTH, _MOST_HEIGHT, _EDGE = 0.13, 0.065, 0.025
"""As shares of the slide's sides."""
_GAP = 8
_LEAST_KEPT = 0.6
_VISIBLE_CONTRAST = 1.8


def _is_visible(picture: Picture, background: str | None) -> bool:
    """Whether most of what the logo draws stands out from a plain background."""
    from PIL import Image

    small = Image.open(io.BytesIO(picture.content)).convert("RGBA").resize((32, 32), Image.Resampling.NEAREST).tobytes()
    drawn = [
        to_hex([each / 255 for each in small[at : at + 3]]) for at in range(0, len(small), 4) if small[at + 3] > 128
    ]
    # An opaque logo brings its own background.
    if background is None or len(drawn) * 4 == len(small):
        return True
    return sum(contrast_ratio(each, background) >= _VISIBLE_CONTRAST for each in drawn) * 3 >= len(drawn) * 2


def _is_under(shape: Shape, logo: Box) -> bool:
    return min(shape.box.intersection(logo)[2:]) > 1


def _beside(box: Box, logo: Box) -> Box | None:
    """The box, narrowed to leave the logo room. None if too little of it would be left."""
    left = box._replace(width=logo.left - _GAP - box.left)
    right = box._replace(left=logo.right + _GAP, width=box.right - logo.right - _GAP)
    wider = max(left, right, key=lambda each: each.width)
    return wider if wider.width >= _LEAST_KEPT * box.width else None


def _make_room(document: Document, place: TemplatePlace, logo: Box) -> Iterator[Operation]:
    """Narrows the placeholders that the logo would cover. Those that inherit their place follow by themselves."""
    shapes, names = template_part(document.file(Deck), place).shapes, describe_place(document, place)
    for at, shape in enumerate(shapes):
        is_logo = shape.kind == "picture" and shape.box.width < shape.slide_part.size.width / 3
        if shape.transform is None or not (shape.role or is_logo) or not _is_under(shape, logo):
            continue
        if shape.role and not shape.rotation and (box := _beside(shape.box, logo)):
            document.report.effect("placeholder_narrowed", **names, name=shape.name, width=round(box.width, 1))
            yield StyleTemplateShape(place=place, at=at, box=box)
        else:
            message = "The logo overlaps this shape. Choose another corner, or move the shape with format_master."
            document.report.warn("logo_overlaps", message, **names, name=shape.name)


class AddLogo(TemplateRecipe):
    """Put a logo on every slide, by adding it to the masters and to the layouts that hide their master's shapes.
    Titles are narrowed to leave it room. A layout on whose background it would not show is left out."""

    op = "add_logo"
    example = {"path": "site.jpg", "alt_text": "Harbour Ltd"}

    layout: str | None = None
    """Only this layout, as for a light logo on a dark cover."""
    master: str | None = None
    """Only this master, or the master of `layout`."""
    path: str | None = None
    """The picture's file, of a kind that add_image takes."""
    base64: str | None = None
    """The picture itself, instead of `path`."""
    corner: Literal["top_right", "top_left", "bottom_right", "bottom_left"] = "top_right"
    """Where it stands, in line with the template's margin."""
    left: Offset | None = None
    """From the slide's left edge, instead of what `corner` gives."""
    top: Offset | None = None
    """From the slide's top edge, instead of what `corner` gives."""
    width: Side | None = None
    """The most width. The logo keeps its proportions."""
    height: Side | None = None
    """The most height."""
    alt_text: Text | None = None
    """A description for people who cannot see it."""

    def _box(self, master: SlidePart, picture: Picture) -> Box:
        size = master.size
        limits = (size.width * _MOST_WIDTH, size.height * _MOST_HEIGHT)
        width, height = picture.fit(*((self.width, self.height) if self.width or self.height else limits))
        title = next((shape.box for shape in master.shapes if shape.role == "title"), size)
        margin = min(max(min(title.left, size.width - title.right), size.width * _EDGE), size.width * 0.07)
        left = margin if self.corner.endswith("left") else size.width - margin - width
        top = size.height * (1 - _EDGE) - height
        if self.corner.startswith("top"):
            beside_title = title.centre[1] - height / 2
            top = beside_title if size.height * _EDGE < beside_title < size.height * 0.12 else size.height * _EDGE * 2
        return Box(
            left if self.left is None else self.left, top if self.top is None else self.top, width, height
        ).rounded()

    def lower(self, document: Document) -> Iterator[Operation]:
        picture, svg = load_picture_or_svg(document.settings, path=self.path, encoded=self.base64)
        if svg and document.is_live:
            document.report.warn("svg_as_png", "In an open deck's master, the SVG drawing is stored as a PNG.")
        masters = [TemplatePlace(master=at) for at in find_masters(document, self.master)]
        for place in [self.place(document)] if self.layout else masters:
            deck = document.file(Deck)
            box = self._box(deck.masters[place.master], picture)
            document.report.change("logo_added", **describe_place(document, place), **box._asdict())
            style = ShapeStyle(name="Logo", alt_text=self.alt_text)
            logo = InsertTemplateShape(
                place=place, at=0, box=box, style=style, picture=picture.base64, svg=None if document.is_live else svg
            )
            yield from _insert(document, logo, place)
            if not _is_visible(picture, template_part(deck, place).background):
                message = "The logo hardly shows on this background."
                document.report.warn("low_contrast", message, **describe_place(document, place))
            if place.layout is None:
                yield from _reach_layouts(document, logo, picture)
            _warn_of_covering_slides(document, place, box)


def _warn_of_covering_slides(document: Document, place: TemplatePlace, logo: Box) -> None:
    deck = document.file(Deck)
    part, slides = template_part(deck, place).part, [deck.slide(number + 1) for number in range(len(deck))]
    covering = [
        number
        for number, slide in enumerate(slides, 1)
        if any(each.part == part for each in slide.lineage)
        and any(shape.transform is not None and _is_under(shape, logo) for shape in slide.shapes)
    ]
    if covering:
        message = "Shapes of these slides reach over the logo. reset_slide returns a placeholder to its layout's place."
        document.report.warn("logo_covered", message, slides=covering)


def _insert(document: Document, logo: InsertTemplateShape, place: TemplatePlace) -> Iterator[Operation]:
    yield from _make_room(document, place, logo.box)
    yield logo.model_copy(update={"place": place, "at": template_part(document.file(Deck), place).count_shapes()})


def _reach_layouts(document: Document, logo: InsertTemplateShape, picture: Picture) -> Iterator[Operation]:
    deck, left_out = document.file(Deck), []
    for at, layout in enumerate(deck.layouts(deck.masters[logo.place.master])):
        place = TemplatePlace(master=logo.place.master, layout=at)
        if shows_master_shapes(layout):
            yield from _make_room(document, place, logo.box)
        elif _is_visible(picture, layout.background):
            yield from _insert(document, logo, place)
        else:
            left_out.append(layout.name)
    if left_out:
        message = "The logo would not show on these layouts' backgrounds. Add another version of it with `layout`."
        document.report.warn("logo_left_out", message, layouts=left_out)
