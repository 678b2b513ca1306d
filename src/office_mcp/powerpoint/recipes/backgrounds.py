"""Setting backgrounds."""

import io
from collections.abc import Iterator
from typing import Self

from pydantic import model_validator

from office_mcp.common.colours import contrast_ratio
from office_mcp.model.colours import Colour
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation
from office_mcp.ooxml.pictures import Picture, load_picture, picture_of
from office_mcp.powerpoint.addressing import find_masters, slide_of
from office_mcp.powerpoint.arguments import Backdrop, Gradient, SlideNumber, TemplatePlace
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.package.fills import describe_backdrop, read_background
from office_mcp.powerpoint.package.masters import template_part
from office_mcp.powerpoint.package.shape_states import shape_format
from office_mcp.powerpoint.package.slide_parts import SlidePart
from office_mcp.powerpoint.primitives.backgrounds import PaintSlide, PaintTemplate
from office_mcp.powerpoint.probes import FOOTER_ROLES, SlideSize
from office_mcp.powerpoint.recipes.masters import TemplateRecipe, describe_place
from office_mcp.powerpoint.recipes.routes import route_edits

_READABLE_CONTRAST = 3


def _cropped_to(picture: Picture, proportion: float) -> Picture:
    """An open deck can only stretch a background, so the picture itself is cut to the slide's proportions."""
    from PIL import Image, ImageOps

    if abs(picture.width / picture.height / proportion - 1) < 0.01:
        return picture
    image = Image.open(io.BytesIO(picture.content))
    width = min(image.width, round(image.height * proportion))
    cut = ImageOps.fit(image, (max(width, 1), max(round(width / proportion), 1)))
    cut.save(stream := io.BytesIO(), "JPEG" if picture.extension == "jpeg" else "PNG", quality=95)
    return picture_of(stream.getvalue())


def _warn_of_faint_text(document: Document, owner: SlidePart, backdrop: Backdrop, **place: object) -> None:
    """The layout check leaves inherited colours to the template, so it would not tell."""
    names = backdrop.gradient.colors if backdrop.gradient else [backdrop.color or ""]
    behind = [value for name in names if (value := owner.theme.named_colour(name))]
    faint = [
        shape.name
        for shape in owner.shapes
        if shape.role not in (None, *FOOTER_ROLES)
        and shape.fill == "none"
        and (colour := shape_format(shape).font_color)
        and any(contrast_ratio(colour, each) < _READABLE_CONTRAST for each in behind)
    ]
    if faint:
        remedy = "format_shape" if "slide" in place else "format_master"
        message = f"Text will be hard to read on this background. Give it another font_color with {remedy}."
        document.report.warn("low_contrast", message, **place, shapes=faint)


def _report_own_backgrounds(document: Document, place: TemplatePlace) -> None:
    deck = document.file(Deck)
    owner = template_part(deck, place)
    layouts = [each.name for each in deck.layouts(owner) if read_background(each)]
    slides = (deck.slide(number) for number in range(1, len(deck) + 1))
    numbers = [
        number
        for number, slide in enumerate(slides, 1)
        if slide.root.find("{*}cSld/{*}bg") is not None and owner.part in (each.part for each in slide.lineage)
    ]
    if layouts or numbers:
        document.report.effect("own_backgrounds_kept", layouts=layouts, slides=numbers)


class SetBackground(TemplateRecipe):
    """Set the background to a colour, a gradient or a picture: of one slide, of a layout, or by default of every
    master."""

    op = "set_background"
    example = {"slide": 1, "color": "#F4F1EA"}

    slide: SlideNumber | None = None
    """Only this slide."""
    master: str | None = None
    """Only this master, or the master of `layout`."""
    color: Colour | None = None
    """#RRGGBB, a name such as red, or a theme colour such as background2."""
    gradient: Gradient | None = None
    """Two or more colours."""
    path: str | None = None
    """A picture's file. It is cut to the slide's proportions."""
    base64: str | None = None
    """The picture itself, instead of `path`."""
    reset: bool = False
    """Give a slide its layout's background again, or a layout its master's."""

    @model_validator(mode="after")
    def _is_unambiguous(self) -> Self:
        if sum(map(bool, (self.color, self.gradient, self.path, self.base64, self.reset))) != 1:
            raise ValueError("give one of `color`, `gradient`, `path`, `base64` and `reset`")
        if self.slide and (self.layout or self.master):
            raise ValueError("give `slide`, or `layout` and `master`, but not both")
        if self.reset and not (self.slide or self.layout):
            raise ValueError("`reset` needs a `slide` or a `layout`, since a master inherits no background")
        return self

    def _backdrop(self, document: Document) -> Backdrop:
        if not (self.path or self.base64):
            return Backdrop(color=self.color, gradient=self.gradient)
        picture, size = load_picture(document.settings, path=self.path, encoded=self.base64), document.read(SlideSize())
        return Backdrop(picture=_cropped_to(picture, size.width / size.height).base64)

    def lower(self, document: Document) -> Iterator[Operation]:
        backdrop = self._backdrop(document)
        now = describe_backdrop(backdrop)
        if self.slide:
            slide_of(document, self.slide)
            slide = document.file(Deck).slide(self.slide)
            document.report.change("background_set", slide=self.slide, was=read_background(slide), now=now)
            _warn_of_faint_text(document, slide, backdrop, slide=self.slide)
            yield from route_edits(document, PaintSlide(slide=self.slide, backdrop=backdrop))
            return
        masters = [TemplatePlace(master=at) for at in find_masters(document, self.master)]
        for place in [self.place(document)] if self.layout else masters:
            owner, names = template_part(document.file(Deck), place), describe_place(document, place)
            document.report.change("background_set", **names, was=read_background(owner), now=now)
            _warn_of_faint_text(document, owner, backdrop, **names)
            _report_own_backgrounds(document, place)
            yield PaintTemplate(place=place, backdrop=backdrop)
