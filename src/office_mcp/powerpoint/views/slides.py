"""The views that an open deck answers without handing over its file."""

import re
from collections.abc import Iterator, Sequence

from office_mcp.model.app import read_file
from office_mcp.model.arguments import Json
from office_mcp.model.document import Document
from office_mcp.model.view import Paging, View
from office_mcp.powerpoint.addressing import copy_is_quicker, prefetch, slide_of
from office_mcp.powerpoint.arguments import SlideNumber
from office_mcp.powerpoint.package.contents import (
    animations_of,
    describe_contents,
    links_of,
    smart_art_text,
    template_text,
)
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.package.effects import read_effects
from office_mcp.powerpoint.package.fills import read_background
from office_mcp.powerpoint.package.markup import A
from office_mcp.powerpoint.package.shape_states import fonts_of, shape_format
from office_mcp.powerpoint.package.slide_parts import Shape
from office_mcp.powerpoint.package.text import level_of
from office_mcp.powerpoint.probes import (
    Masters,
    Selection,
    ShapeState,
    SlideAt,
    SlideCount,
    SlideSize,
    SlideState,
    walk,
)
from office_mcp.powerpoint.views.file_details import (
    deck_if_available,
    deck_summary,
    slide_flags,
    slide_summary,
    unread_notice,
    without_empty,
)

_AT_ONCE = 50
_MATH_LETTER = re.compile("[\U0001d400-\U0001d7ff]")
_SUMMARY, _MOST_TEXT = 600, 20_000


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}…"


def _slides_from(document: Document, first: int, last: int) -> Iterator[tuple[int, SlideState]]:
    for start in range(first, last + 1, _AT_ONCE):
        yield from _slides_at(document, range(start, min(start + _AT_ONCE, last + 1)))


def _slides_at(document: Document, numbers: Sequence[int]) -> list[tuple[int, SlideState]]:
    if copy_is_quicker(document, numbers):
        return [(number, read_file(document.file(Deck), SlideAt(slide=number))) for number in numbers]
    return list(zip(numbers, document.read_all([SlideAt(slide=number) for number in numbers]), strict=True))


def describe(shape: ShapeState) -> Json:
    facts = {"id": shape.id, "name": shape.name, "kind": shape.kind, "placeholder": shape.placeholder}
    facts |= {"text": shape.text and _cut(shape.text, _MOST_TEXT)}
    return (
        {name: value for name, value in facts.items() if value is not None}
        | shape.box._asdict()
        | ({"cells": shape.cells} if shape.cells else {})
    )


class Overview(View):
    """The slide size, the layouts' names, the first 50 slides' titles, and the deck's hidden slides, sections, custom
    shows and slides with comments."""

    view = "overview"

    details: bool = False
    """An open deck tells the last four only with this, for which it hands over its whole file."""

    def render(self, document: Document) -> Json:
        prefetch(document, SlideCount(), SlideSize(), Masters())
        count = document.read(SlideCount()).slides
        slides = _slides_from(document, 1, min(count, _AT_ONCE))
        deck = deck_if_available(document, self.details)
        return {
            "slide_count": count,
            **document.read(SlideSize()).model_dump(),
            **document.read(Masters()).model_dump(),
            "slides": [{"index": at, "id": slide.id, "title": _cut(slide.title, 120)} for at, slide in slides],
            **(unread_notice(deck, "Add `details`.") if deck is None else deck_summary(deck)),
        }


class Slides(View, Paging):
    """Each slide's id, title and layout, and the start of its other text, SmartArt's too. Where they apply: `hidden`,
    `has_notes`, the number of `comments`, `equations` in LaTeX, `hidden_shapes`, and the kinds of `unread` content."""

    view = "slides"

    details: bool = False
    """Always give `hidden`, `section` and `has_notes`. An open deck hands over its whole file for this, and without it
    tells only the text of its shapes and tables."""

    def render(self, document: Document) -> Json:
        count = document.read(SlideCount()).slides
        last = min(count, self.offset + self.limit) if self.limit else count
        deck = deck_if_available(document, self.details)
        slides, page = self.page(self._iter_slides(document, deck, last), count)
        return {"slides": slides, **unread_notice(deck, "Add `details`."), "page": page}

    def _iter_slides(self, document: Document, deck: Deck | None, last: int) -> Iterator[Json]:
        sections = deck.sections() if deck is not None else {}
        for number, slide in _slides_from(document, self.offset + 1, last):
            texts = slide.texts
            if slide.title:
                texts.remove(slide.title)
            slide_part = None if deck is None else deck.slide(number)
            texts += filter(None, map(smart_art_text, slide_part.walk())) if slide_part else []
            facts: Json = {
                "index": number,
                "id": slide.id,
                "title": _cut(slide.title, _SUMMARY),
                "layout": slide.layout,
            }
            facts |= {"shape_count": len(slide.shapes), "text": _cut("\n".join(texts), _SUMMARY)}
            if self.details:
                facts |= {"hidden": False, "section": sections.get(slide.id), "has_notes": False}
            yield facts | slide_flags(slide_part) | slide_summary(slide_part) if slide_part else facts


class Shapes(View, Paging):
    """A slide's shapes from back to front, with their text and table cells. Positions are on the slide, also where they
    are inherited from the layout or given within a group. A group's members follow it and name it as their `group`.
    Where they apply, a shape has `equations` in LaTeX, `hidden`, `links`, `animations`, and `unread` for a picture or
    another object whose content no view gives. `from_template` is what the layout and the master print."""

    view = "shapes"
    example = {"slide": 2}

    slide: SlideNumber
    """The slide's number."""
    formatting: bool = False
    """Add fonts, colours, bullet `levels` and alternative text as they are inherited, each shape's own `gradient`,
    `shadow` and `crop`, and the slide's own `background`. A setting that varies within the shape is left out. An open
    deck hands over its whole file for this. `fonts` gives the font of each kind of script where the text is not all
    Latin."""

    def render(self, document: Document) -> Json:
        slide = slide_of(document, self.slide)
        deck = deck_if_available(
            document, self.formatting or any(_needs_file(shape) for _, shape in walk(slide.shapes))
        )
        slide_part = None if deck is None else deck.slide(self.slide)
        saved = {shape.path: shape for shape in slide_part.walk()} if slide_part else {}
        animations = animations_of(slide_part) if slide_part else {}
        ids, shapes = {path: shape.id for path, shape in walk(slide.shapes)}, []
        for path, shape in walk(slide.shapes):
            facts = describe(shape) | ({"group": ids[path[:-1]]} if path[:-1] else {})
            if deck is not None and (held := saved.get(path)):
                links = list(map(deck.link_label, links_of(held)))
                facts |= describe_contents(held) | without_empty(
                    {"links": links, "animations": animations.get(held.id)}
                )
                facts |= _describe_format(held) if self.formatting else {}
            shapes.append(facts)
        whole = {"slide": self.slide, "id": slide.id, "layout": slide.layout} | unread_notice(deck, "Add `formatting`.")
        if slide_part:
            printed = [_cut(text, _SUMMARY) for text in template_text(slide_part)[:_AT_ONCE]]
            background = self.formatting and read_background(slide_part)
            whole |= slide_flags(slide_part) | without_empty({"from_template": printed, "background": background})
        return whole | self.paged("shapes", shapes)


def _needs_file(shape: ShapeState) -> bool:
    """Office gives no text for SmartArt, and an equation as a row of mathematical letters."""
    return shape.kind in ("smart_art", "other") or bool(_MATH_LETTER.search(shape.text or ""))


def _describe_format(shape: Shape) -> Json:
    facts = shape_format(shape).model_dump(exclude_none=True, exclude={"fill_type"}) | read_effects(shape)
    if (fonts := fonts_of(shape)).keys() - {"latin"}:
        facts.pop("font", None)
        shared = next(iter(fonts.values())) if len(set(fonts.values())) == 1 else None
        facts |= without_empty({"font": shared}) | {"fonts": fonts}
    if shape.text and shape.body is not None:
        facts["levels"] = [level_of(paragraph) + 1 for paragraph in shape.body.iterfind(f"{A}p")]
    return facts


class SelectionView(View):
    """The slides, shapes and text that the user has selected in an open deck. The first slide is the one on screen."""

    view = "selection"

    def render(self, document: Document) -> Json:
        selected = document.read(Selection())
        slides = _slides_at(document, selected.slides)
        return {
            "slides": [{"index": at, "id": slide.id, "title": _cut(slide.title, 120)} for at, slide in slides],
            "shapes": [
                describe(s) for _, slide in slides[:1] for _, s in walk(slide.shapes) if s.id in selected.shapes
            ],
            "text": _cut(selected.text, _MOST_TEXT),
        }
