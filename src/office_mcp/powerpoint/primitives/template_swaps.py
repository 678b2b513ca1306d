"""The primitive that moves a deck on to other masters."""

from collections.abc import Sequence
from typing import Any, Self

from pydantic import Field

from office_mcp.model.document import Document, Probe
from office_mcp.model.operation import Inverse, Primitive, not_kept
from office_mcp.model.themes import ThemeAt
from office_mcp.powerpoint.arguments import TemplatePlace
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.package.saved_markup import save_markup
from office_mcp.powerpoint.package.slide_copies import pack_design, unpack_slide
from office_mcp.powerpoint.primitives.markup import SlideMarkup, TemplateAt, WriteSlideMarkup
from office_mcp.powerpoint.probes import Masters, SlideAt, SlideCount, SlideSize


def _layout_places(deck: Deck) -> dict[str, tuple[int, int]]:
    return {
        layout.part: (row, column)
        for row, master in enumerate(deck.masters)
        for column, layout in enumerate(deck.layouts(master))
    }


def _words(document: Document) -> list[str]:
    slides = (document.read(SlideAt(slide=number + 1)) for number in range(document.read(SlideCount()).slides))
    return [slide.wording for slide in slides]


class SwapTemplate(Primitive):
    """Replaces all masters, and gives each slide one of the new layouts."""

    op = "swap_template"
    public = False

    design: str
    """A deck without slides, in base64."""
    layouts: list[tuple[int, int]]
    """Each slide's master and layout in it."""
    colors: dict[str, str] = {}
    fonts: dict[str, str] = {}
    refits: bool = True
    """False for an undo, which then puts each slide's markup back."""
    wordings: list[str] = Field(default=[], exclude=True)
    places: list[TemplatePlace] = []
    """The masters and layouts of the deck before or after, all of which an undo or a plan would discard."""

    def bind(self, document: Document) -> Self:
        places = {
            each for deck in (document.file(Deck), unpack_slide(self.design)) for each in _layout_places(deck).values()
        }
        listed = [TemplatePlace(master=row, layout=column) for row, column in sorted(places)]
        listed += [TemplatePlace(master=row) for row in sorted({row for row, _ in places})]
        return self.model_copy(update={"wordings": _words(document), "places": listed})

    def targets(self) -> Sequence[Probe[Any]]:
        slides = (SlideMarkup(slide=number + 1) for number in range(len(self.layouts)))
        themes = (ThemeAt(master=place.master) for place in self.places if place.layout is None)
        return [
            SlideCount(),
            SlideSize(),
            Masters(),
            *slides,
            *themes,
            *(TemplateAt(place=each) for each in self.places),
        ]

    def inverse(self, document: Document) -> Inverse:
        deck = document.file(Deck)
        places, slides = _layout_places(deck), [deck.slide(number + 1) for number in range(len(deck))]
        layouts = [places.get(slide.parent.part if slide.parent else "", (0, 0)) for slide in slides]
        back = SwapTemplate(design=pack_design(deck), layouts=layouts, refits=False)
        markup = [WriteSlideMarkup(slide=number, markup=save_markup(slide)) for number, slide in enumerate(slides, 1)]
        has_graphics = any(shape.kind in ("chart", "smart_art") for slide in slides for shape in slide.walk())
        return Inverse(
            [back, *markup], "fixed colours, fonts and sizes inside charts and SmartArt" if has_graphics else None
        )

    def confirm(self, document: Document) -> None:
        deck, design = document.file(Deck), unpack_slide(self.design)
        places = _layout_places(deck)
        found = [places.get(deck.package.related(part, "slideLayout") or "") for _, part in deck.entries]
        if found != self.layouts or [each.name for each in deck.masters] != [each.name for each in design.masters]:
            raise not_kept(self, masters=[each.name for each in deck.masters])
        if changed := [
            at for at, (old, new) in enumerate(zip(self.wordings, _words(document), strict=False), 1) if old != new
        ]:
            raise not_kept(self, slides_with_other_text=changed)
