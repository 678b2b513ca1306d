"""Moving a deck on to another template."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal

from pydantic import field_validator

from office_mcp.common.colours import THEME_COLOURS
from office_mcp.errors import Code, OfficeError
from office_mcp.model.colours import Colour
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation, Recipe
from office_mcp.powerpoint.addressing import find_layout, find_masters
from office_mcp.powerpoint.package.contents import printed_text
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.package.layout_matching import best_layout
from office_mcp.powerpoint.package.markup import A, P
from office_mcp.powerpoint.package.slide_copies import pack_design
from office_mcp.powerpoint.package.slide_parts import SlidePart
from office_mcp.powerpoint.primitives.template_swaps import SwapTemplate
from office_mcp.powerpoint.probes import SlideSize

_MOST_LISTED = 12


def _slides(deck: Deck) -> list[SlidePart]:
    return [deck.slide(number) for number in range(1, len(deck) + 1)]


def _printed_by_design(deck: Deck) -> list[str]:
    used = {each.part: each for slide in _slides(deck) for each in slide.lineage[1:]}
    return list(dict.fromkeys(text for each in used.values() for text in printed_text(each)))


def _report_leftovers(document: Document, printed_before: list[str]) -> None:
    """Says what does not follow the new template, so that the caller can map it too."""
    deck, report = document.file(Deck), document.report
    slides = _slides(deck)
    colours = Counter(f"#{each.get('val', '').upper()}" for slide in slides for each in slide.root.iter(f"{A}srgbClr"))
    faces = (each.get("typeface", "") for slide in slides for each in slide.root.iter(f"{A}latin"))
    fonts = Counter(face for face in faces if face and not face.startswith("+"))
    backgrounds = [number for number, slide in enumerate(slides, 1) if slide.root.find(f"{P}cSld/{P}bg") is not None]
    if colours or fonts or backgrounds:
        message = "These stay as they were. `colors` and `fonts` map them to the theme, and set_background resets."
        most_used = {"colors": dict(colours.most_common(_MOST_LISTED)), "fonts": dict(fonts.most_common(_MOST_LISTED))}
        report.warn("formatting_kept", message, **most_used, slides_with_backgrounds=backgrounds)
    printed = _printed_by_design(deck)
    if lost := [text[:200] for text in printed_before if text not in printed]:
        report.effect("template_text_removed", texts=lost[:_MOST_LISTED])


class ApplyTemplate(Recipe):
    """Move the whole deck on to another template: its masters, layouts, theme and slide size. Each slide gets the
    layout that suits its content, placeholders take that layout's look, and colours and fonts that repeated the old
    theme follow the new one. The old masters go. Only for a closed file."""

    op = "apply_template"
    example = {"template": "last-year.pptx", "fonts": {"Arial": "body"}}
    destructive = True

    template: str
    """A .potx or .pptx, given like `document`. Its slides are ignored."""
    master: str | None = None
    """The one of its masters to use for the slides. By default the first."""
    layouts: dict[str, str] = {}
    """For a layout of this deck, the template's layout to use instead of the nearest."""
    colors: dict[Colour, Colour] = {}
    """For a fixed colour on the slides, the theme colour that replaces it, as in `{"#C00000": "accent2"}`."""
    fonts: dict[str, Literal["heading", "body"]] = {}
    """For a fixed font on the slides, the theme font that replaces it."""

    @field_validator("colors")
    @classmethod
    def _maps_fixed_to_theme(cls, colors: dict[str, str]) -> dict[str, str]:
        if any(old in THEME_COLOURS or new not in THEME_COLOURS for old, new in colors.items()):
            raise ValueError('map a fixed colour to a theme colour, as in {"#C00000": "accent2"}')
        return colors

    def _choose_layouts(self, document: Document, template: Document) -> list[tuple[int, int]]:
        design = template.file(Deck)
        offered = {
            (row, column): layout
            for row in find_masters(template, self.master)[:1]
            for column, layout in enumerate(design.layouts(design.masters[row]))
        }
        if not offered:
            raise OfficeError(Code.INVALID_ARGUMENT, "The template has no layouts.", quote=template.name)
        asked = {
            find_layout(document, old, None).name: find_layout(template, new, self.master).probe
            for old, new in self.layouts.items()
        }
        chosen = []
        for slide in _slides(document.file(Deck)):
            given = asked.get(slide.parent.name if slide.parent else "")
            chosen.append(
                (given.master, given.layout) if given else list(offered)[best_layout(slide, list(offered.values()))]
            )
        return chosen

    def lower(self, document: Document) -> Iterator[Operation]:
        template = document.other(self.template)
        deck, design, chosen = document.file(Deck), template.file(Deck), self._choose_layouts(document, template)
        moves: dict[tuple[str, str], list[int]] = {}
        for number, (slide, place) in enumerate(zip(_slides(deck), chosen, strict=True), 1):
            moves.setdefault((slide.parent.name if slide.parent else "", design.layout(*place).name), []).append(number)
        layouts = [{"was": old, "layout": new, "slides": numbers} for (old, new), numbers in moves.items()]
        document.report.change("template_applied", template=template.name, layouts=layouts)
        if (size := template.read(SlideSize())) != document.read(SlideSize()):
            document.report.effect("slide_size_set", **size.model_dump())
        printed = _printed_by_design(deck)
        yield SwapTemplate(design=pack_design(design), layouts=chosen, colors=self.colors, fonts=dict(self.fonts))
        _report_leftovers(document, printed)
