"""Edits that a closed file reverses by putting the earlier markup back, and the primitives that do so."""

from collections.abc import Sequence
from typing import Any, ClassVar

from office_mcp.model.arguments import Json
from office_mcp.model.document import Document, Probe, State
from office_mcp.model.operation import Inverse, Primitive, not_kept
from office_mcp.powerpoint.arguments import TemplatePlace
from office_mcp.powerpoint.package.comments import comments_on
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.package.masters import template_part
from office_mcp.powerpoint.package.saved_markup import SavedMarkup, markup_digest, save_markup
from office_mcp.powerpoint.primitives.base import SlideEdit
from office_mcp.powerpoint.probes import ShapeState


class MarkupState(State):
    """A digest of all that a slide holds. Empty if there is no such slide."""

    digest: str = ""


class SlideMarkup(Probe[MarkupState]):
    """Reads the digest of a slide's markup, from the deck's file."""

    probe = "slide_markup"
    state = MarkupState

    slide: int


class TemplateState(MarkupState):
    """The digest of a master or a layout, with its shapes and its own background."""

    shapes: list[ShapeState] = []
    background: Json = {}

    def fingerprint(self) -> str:
        return self.digest


class TemplateAt(Probe[TemplateState]):
    """Reads a master or a layout, from the deck's file."""

    probe = "template"
    state = TemplateState

    place: TemplatePlace


class MarkupEdit(SlideEdit):
    """Changes something of a slide that only its markup shows."""

    def targets(self) -> Sequence[Probe[Any]]:
        return [*super().targets(), SlideMarkup(slide=self.slide)]

    def inverse(self, document: Document) -> Inverse | None:
        return markup_restoration(document, self.slide) or super().inverse(document)


class MarkupOnlyEdit(SlideEdit):
    """Changes no part but the slide's own. So a closed file can reverse it even where the slide cannot be replaced."""

    def inverse(self, document: Document) -> Inverse | None:
        return super().inverse(document) or markup_restoration(document, self.slide)


def markup_restoration(document: Document, number: int, removes_shapes: bool = False) -> Inverse | None:
    """Puts the slide's present markup back, and leaves its comments and links as they are. None in an open deck."""
    if not document.is_closed_file:
        return None
    slide = document.file(Deck).slide(number)
    unties = removes_shapes and any("shape" in thread for thread in comments_on(slide.package, slide.part))
    loses = "the ties of comments to the deleted shapes" if unties else None
    return Inverse([WriteSlideMarkup(slide=number, markup=save_markup(slide))], loses)


class WriteSlideMarkup(MarkupEdit):
    """Gives a slide other markup, in place. An open deck takes that as a rebuilt slide."""

    op = "write_slide_markup"

    markup: SavedMarkup

    def confirm(self, document: Document) -> None:
        if markup_digest(document.file(Deck).slide(self.slide)) != self.markup.digest:
            raise not_kept(self, slide=self.slide)


class TemplateEdit(Primitive):
    """Changes a master or a layout. An open deck can go back only where a subclass knows the opposite edit."""

    public: ClassVar[bool] = False

    place: TemplatePlace

    def targets(self) -> Sequence[Probe[Any]]:
        return [TemplateAt(place=self.place)]

    def inverse(self, document: Document) -> Inverse | None:
        earlier = save_markup(template_part(document.file(Deck), self.place))
        return Inverse([WriteTemplateMarkup(place=self.place, markup=earlier)])


class WriteTemplateMarkup(TemplateEdit):
    """Gives a master or a layout other markup."""

    op = "write_template_markup"

    markup: SavedMarkup

    def confirm(self, document: Document) -> None:
        if markup_digest(template_part(document.file(Deck), self.place)) != self.markup.digest:
            raise not_kept(self, **self.place.model_dump())
