"""Setting and replacing text."""

from collections.abc import Iterator, Sequence

from pydantic import Field, field_validator

from office_mcp.common.matching import TextPattern
from office_mcp.errors import Code, OfficeError
from office_mcp.model.arguments import Json
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation, Recipe
from office_mcp.powerpoint.addressing import copy_is_quicker, find_shape, slide_of, slides_in_scope
from office_mcp.powerpoint.analysis.search import Hit, hits_in
from office_mcp.powerpoint.analysis.text_changes import markdown_changes, text_or_markdown
from office_mcp.powerpoint.arguments import ShapeName, SlideNumber, SlideText, strip_levels
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.primitives.base import DeckEdit
from office_mcp.powerpoint.primitives.text import (
    RewriteTemplate,
    RewriteText,
    Search,
    ShapeSplices,
    Splice,
    SpliceText,
    WriteText,
    apply_splices,
)
from office_mcp.powerpoint.primitives.text_formats import StyleText
from office_mcp.powerpoint.probes import SlideAt, TemplateText, walk
from office_mcp.powerpoint.recipes.com_limits import require_reachable_template
from office_mcp.powerpoint.recipes.routes import route_edits


class SetText(Recipe):
    """Replace all the text of a placeholder, text box or shape. It keeps the look of the text that was there."""

    op = "set_text"
    example = {"slide": 2, "shape": "body", "text": "Revenue grew 8%\n\tLed by services"}

    slide: SlideNumber
    """The slide's number."""
    shape: ShapeName
    """An id, a name, or a placeholder type such as `title`, `body` or `body 2`."""
    text: SlideText | None = None
    """A line is a paragraph. Each tab at its start takes it one bullet level deeper. Everything else is literal."""
    markdown: SlideText | None = None
    """Instead of `text`: paragraphs and lists with **bold**, *italic*, [links](https://example.com) and
    `[coloured words]{accent2}`."""

    def lower(self, document: Document) -> Iterator[Operation]:
        path, shape = find_shape(slide_of(document, self.slide), self.shape)
        if shape.text is None:
            fix = "Use update_table for a table and update_chart for a chart, or add a text box."
            raise OfficeError(Code.INVALID_ARGUMENT, f"That {shape.kind} holds no text.", quote=shape.name, fix=fix)
        text, paragraphs = text_or_markdown(self.text, self.markdown)
        edits: list[DeckEdit] = [WriteText(slide=self.slide, path=path, text=text)]
        if paragraphs:
            runs, marks = markdown_changes(document.file(Deck).slide(self.slide).at(path), paragraphs)
            style = StyleText(slide=self.slide, path=path, text=strip_levels(text), runs=runs, paragraphs=marks)
            edits += [style] if runs or marks else []
        document.report.change("text_set", slide=self.slide, shape=shape.id, text=text, previous=shape.text)
        yield from route_edits(document, *edits)


class ReplaceText(Recipe):
    """Replace words and keep their formatting: in shapes, groups, tables, charts and their data, SmartArt, notes and
    alternative text."""

    op = "replace_text"
    example = {"find": "Acme", "replace": "Globex", "all": True}

    find: SlideText = Field(min_length=1)
    """The words, within one paragraph."""
    replace: SlideText
    """What takes their place. A line feed in it breaks the line."""
    all: bool = False
    """Replace every match. Without it, more than one is refused."""
    slide: SlideNumber | None = None
    """Look only at this slide."""
    match_case: bool = True
    """False ignores case."""
    whole_word: bool = False
    """Leave matches inside longer words."""
    masters: bool = False
    """Also replace in what masters and layouts print, such as a footer. A pane cannot."""

    @field_validator("find")
    @classmethod
    def _within_a_paragraph(cls, find: str) -> str:
        if "\n" in find:
            raise ValueError("a match cannot span paragraphs; use set_text to rewrite a shape")
        return find

    def lower(self, document: Document) -> Iterator[Operation]:
        search = Search(find=self.find, match_case=self.match_case, whole_word=self.whole_word)
        pattern, slides, new = search.pattern, slides_in_scope(document, self.slide), self.replace.replace("\n", "\v")
        hits, printed = self._lone_hit(document, slides, pattern), []
        if not hits:
            hits = hits_in(document, slides, pattern)
            printed = [] if self.slide else list(filter(pattern.search, document.read(TemplateText()).texts))
        matches = [match for hit in hits for match in hit.describe_matches(pattern)]
        count = len(matches)
        if self.masters:
            count += sum(len(pattern.findall(text)) for text in printed)
        self._require_clear_target(count, matches, bool(printed))
        if printed and not self.masters:
            message = "The words also stand in a master or layout, which `masters` would change too."
            document.report.warn("left_in_masters", message, texts=sorted(set(printed))[:5])
        touched: dict[int, list[Hit]] = {}
        for hit in hits:
            touched.setdefault(hit.slide, []).append(hit)
        document.report.change("text_replaced", find=self.find, replace=self.replace, count=count, slides=list(touched))
        if printed and self.masters:
            require_reachable_template(document, pattern)
            yield RewriteTemplate(search=search, replace=new, results=[pattern.sub(lambda _: new, t) for t in printed])
        for slide, found in touched.items():
            yield from route_edits(document, *_edits(slide, found, search, new))

    def _lone_hit(self, document: Document, slides: Sequence[int], pattern: TextPattern) -> list[Hit]:
        """Returns the one shape of an open deck that matches, if there is just one, without fetching the whole file."""
        if self.all or self.masters or document.can.read_file_cheaply or copy_is_quicker(document, slides):
            return []
        states = document.read_all([SlideAt(slide=slide) for slide in slides])
        shapes = [(slide, *found) for slide, state in zip(slides, states, strict=True) for found in walk(state.shapes)]
        shapes = [each for each in shapes if each[2].placeholder not in ("date", "slide_number")]
        hits = [Hit(at, "shapes", s.id, path, s.text) for at, path, s in shapes if s.text and pattern.search(s.text)]
        cells = (cell for _, _, shape in shapes for row in shape.cells or () for cell in row)
        if len(hits) != 1 or any(map(pattern.search, cells)):
            return []
        message = "In an open deck, notes, charts and SmartArt are searched only with `all` or if no shape matches."
        document.report.effect("search_limited_to_shapes", message=message)
        return hits

    def _require_clear_target(self, count: int, matches: list[Json], in_masters: bool) -> None:
        if not count:
            fix = "It stands in a master or layout; add `masters`." if in_masters else "The find view ignores case."
            raise OfficeError(Code.ITEM_NOT_FOUND, "The text was not found.", quote=self.find, fix=fix)
        if count > 1 and not self.all:
            fix = "Add `all`, name the `slide`, or give more of the words."
            raise OfficeError(Code.AMBIGUOUS_TARGET, f"There are {count} matches.", quote=matches[:20], fix=fix)


def _edits(slide: int, hits: Sequence[Hit], search: Search, new: str) -> Iterator[DeckEdit]:
    pattern, shapes = search.pattern, []
    for hit in (hit for hit in hits if hit.place == "shapes"):
        splices = [Splice(start=match.start(), old=match[0], new=new) for match in pattern.finditer(hit.text)]
        shapes.append(ShapeSplices(path=hit.path, splices=splices, result=apply_splices(hit.text, splices)))
    if shapes:
        yield SpliceText(slide=slide, shapes=shapes)
    if others := [hit for hit in hits if hit.place != "shapes"]:
        new = new.replace("\v", " ")
        results = [pattern.sub(lambda _: new, hit.text) for hit in others]
        places = sorted({hit.place for hit in others if hit.place != "shapes"})
        charts = sorted({hit.path for hit in others if hit.place == "charts"})
        yield RewriteText(
            slide=slide, search=search, replace=new, places=places, results=list(filter(None, results)), charts=charts
        )
