"""Notes, comments, chart data and search, which an open deck answers from its file."""

from pydantic import Field

from office_mcp.model.arguments import Json
from office_mcp.model.document import Document
from office_mcp.model.view import Paging, View
from office_mcp.ooxml.charts.texts import chart_texts
from office_mcp.powerpoint.addressing import slides_in_scope
from office_mcp.powerpoint.analysis.search import Hit, hits_in
from office_mcp.powerpoint.arguments import SlideNumber
from office_mcp.powerpoint.package.charts import chart_in_full, chart_part
from office_mcp.powerpoint.package.comments import comments_on
from office_mcp.powerpoint.package.contents import equations_in
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.package.notes import notes_of, notes_page
from office_mcp.powerpoint.package.passages import passages_of
from office_mcp.powerpoint.package.slide_parts import Shape, SlidePart
from office_mcp.powerpoint.primitives.text import Search
from office_mcp.powerpoint.views.file_details import without_empty


class PerSlide(View, Paging):
    """A paged view that can be limited to one slide."""

    slide: SlideNumber | None = None
    """Only this slide."""


class Notes(PerSlide):
    """Each slide's speaker notes, and any `other_text` on its notes page."""

    view = "notes"

    def render(self, document: Document) -> Json:
        slides, deck = slides_in_scope(document, self.slide), document.file(Deck)
        notes, page = self.page(({"slide": n, **_notes(deck.slide(n))} for n in slides[self.offset :]), len(slides))
        return {"notes": notes, "page": page}


def _notes(slide: SlidePart) -> Json:
    text, page = notes_of(slide), notes_page(slide)
    others = [
        each.text for each in passages_of(slide) if each.place == "notes" and each.text.strip() and each.text != text
    ]
    equations = [each for shape in page.walk() for each in equations_in(shape)] if page else []
    return {"text": text} | without_empty({"other_text": others, "equations": equations})


class Comments(PerSlide):
    """The comments on slides, old and modern, each with its number as `comment`, its `replies`, and where they apply
    `resolved`, `assigned_to` and the `shape` that it is on."""

    view = "comments"

    def render(self, document: Document) -> Json:
        slides, deck = slides_in_scope(document, self.slide), document.file(Deck)
        threads = [
            {"slide": slide, "comment": number, **thread}
            for slide in slides
            for number, thread in enumerate(comments_on(deck.package, deck.slide(slide).part), 1)
        ]
        return self.paged("comments", threads)


class Charts(PerSlide):
    """Each chart's type, titles, categories, series and options, as update_chart takes them. Dates are `{"date": ...}`.
    `other_text` has its labels, text boxes and outer categories."""

    view = "charts"

    def render(self, document: Document) -> Json:
        slides, deck = slides_in_scope(document, self.slide), document.file(Deck)
        charts = [
            {"slide": number, "shape": shape.id, "name": shape.name, **facts, **_other_text(shape, facts)}
            for number in slides
            for shape in deck.slide(number).walk()
            if (facts := chart_in_full(shape))
        ]
        return self.paged("charts", charts)


def _other_text(shape: Shape, facts: Json) -> Json:
    given = [*facts.values(), *facts["categories"], *(series["name"] for series in facts["series"])]
    given += [*facts.get("groups", ()), facts.get("secondary_axis", {}).get("title")]
    known = {each for each in given if isinstance(each, str)}
    texts = chart_texts(shape.slide_part.package, chart_part(shape) or "")
    return without_empty({"other_text": [text for text in texts if text not in known]})


class Find(PerSlide):
    """Where words stand: in shapes, tables, charts, SmartArt, notes, comments or alternative text."""

    view = "find"
    example = {"find": "Acme"}

    find: str = Field(min_length=1)
    """The words."""
    match_case: bool = False
    """Tell capitals from small letters."""
    whole_word: bool = False
    """Leave out matches inside longer words."""

    def render(self, document: Document) -> Json:
        pattern = Search(find=self.find, match_case=self.match_case, whole_word=self.whole_word).pattern
        slides, deck = slides_in_scope(document, self.slide), document.file(Deck)
        matches = [match for hit in hits_in(document, slides, pattern) for match in hit.describe_matches(pattern)]
        for number in slides:
            for thread in comments_on(deck.package, deck.slide(number).part):
                for message in (thread, *thread.get("replies", ())):
                    hit = Hit(number, "notes", thread.get("shape"), (), message["text"])
                    matches += [match | {"place": "comments"} for match in hit.describe_matches(pattern)]
        return self.paged("matches", matches)
