"""Finds and writes a deck's linked shapes, each known by its own and its slide's ids.

Tags would be the usual mark, but an open deck takes a changed chart only as a new slide, and tags do not come through
that. Since the new slide has another id, the slide's title and the shape's content are kept as further evidence.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from office_mcp.links.content import Content, digest, digest_of, linked_rows, row_sources
from office_mcp.links.places import LinkPlaces, LinkTarget, Passage
from office_mcp.links.records import DeckPlace, Link
from office_mcp.model.arguments import Json
from office_mcp.model.charts import ChartLook, Plot
from office_mcp.model.operation import Operation
from office_mcp.ooxml.charts.parts import read_chart
from office_mcp.powerpoint.analysis.figure_contexts import Span, context_of, find_figure
from office_mcp.powerpoint.package.charts import chart_part
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.package.passages import passages_of
from office_mcp.powerpoint.package.slide_parts import Shape
from office_mcp.powerpoint.primitives.charts import WriteChart
from office_mcp.powerpoint.primitives.text import ShapeSplices, Splice, SpliceText, apply_splices
from office_mcp.powerpoint.probes import FOOTER_ROLES
from office_mcp.powerpoint.recipes.routes import route_edits
from office_mcp.powerpoint.recipes.tables import UpdateTable


@dataclass(frozen=True)
class DeckLinkTarget(LinkTarget):
    """The shape, or the span of its text, that a link keeps up to date."""

    slide: int
    shape: Shape
    span: Span = (0, 0)
    """A figure's, in `text_with_cells` the shape."""
    recognised: bool = False
    """Whether its content alone shows it to be the link's."""


def text_with_cells(shape: Shape) -> str:
    return shape.text or "\n".join(map("\t".join, shape.cell_texts))


def cell_spans(shape: Shape) -> Iterator[tuple[int, int, int, str]]:
    """Each cell's row and column from 0, where it starts in the wording, and its text."""
    start = 0
    for row, texts in enumerate(shape.cell_texts):
        for column, text in enumerate(texts):
            yield row, column, start, text
            start += len(text) + 1


def plot_of(shape: Shape) -> Plot | None:
    return Plot.of(read_chart(shape.slide_part.package, part).data) if (part := chart_part(shape)) else None


def _title(shape: Shape) -> str:
    title = next((each.text for each in shape.slide_part.shapes if each.role == "title"), None)
    return digest(title) if title else ""


def place_of(deck: Deck, slide: int, shape: Shape, span: Span | None = None) -> DeckPlace:
    return DeckPlace(
        slide_id=deck.slide_id(slide),
        slide=slide,
        title=_title(shape),
        shape_id=shape.id,
        shape_name=shape.name,
        context=context_of(text_with_cells(shape), span) if span else None,
    )


def _target_in(deck: Deck, link: Link, slide: int, shape: Shape) -> DeckLinkTarget | None:
    assert isinstance(link.place, DeckPlace)
    where, content = {"slide": slide, "shape": shape.id}, None
    if link.kind == "figure":
        text = text_with_cells(shape)
        if not link.place.context or (seen := find_figure(text, link.place.context, link.separators)) is None:
            return None
        shown = text[slice(*seen.span)]
        recognised = seen.in_context and digest_of(shown) == link.shown
        return DeckLinkTarget(
            where, shown, place_of(deck, slide, shape, seen.span), slide, shape, seen.span, recognised
        )
    content = plot_of(shape) if link.kind == "chart" else linked_rows(link, shape.cell_texts)
    if content is None:
        return None
    return DeckLinkTarget(
        where, content, place_of(deck, slide, shape), slide, shape, recognised=digest_of(content) == link.shown
    )


def _slides_by_id(deck: Deck) -> dict[str, list[int]]:
    def build() -> dict[str, list[int]]:
        deck.package.memo.note_read(deck.part)
        numbers: dict[str, list[int]] = {}
        for number in range(1, len(deck) + 1):
            numbers.setdefault(deck.slide_id(number), []).append(number)
        return numbers

    return deck.package.memo.get("slides by id", build)


class DeckPlaces(LinkPlaces[DeckLinkTarget]):
    """Finds and writes the places of a deck's links."""

    def find(self, link: Link) -> list[DeckLinkTarget]:
        if not isinstance(place := link.place, DeckPlace):
            return []
        deck = self.document.file(Deck)
        for slide in _slides_by_id(deck).get(place.slide_id, ()):
            if shape := next((shape for shape in deck.slide(slide).walk() if shape.id == place.shape_id), None):
                target = _target_in(deck, link, slide, shape)
                # PowerPoint may give a deleted shape's id to another.
                if shape.name == place.shape_name or (target and target.recognised):
                    return [target] if target else []
        return self._find_without_ids(deck, link, place)

    @staticmethod
    def _find_without_ids(deck: Deck, link: Link, place: DeckPlace) -> list[DeckLinkTarget]:
        """Looks for a shape of the recorded name whose slide title or content shows it to be the link's."""
        targets = [
            target
            for slide in range(1, len(deck) + 1)
            for shape in deck.slide(slide).walk()
            if shape.name == place.shape_name and (target := _target_in(deck, link, slide, shape))
        ]

        def evidence(target: DeckLinkTarget) -> tuple[bool, bool, int]:
            titled = bool(place.title) and _title(target.shape) == place.title and target.shape.id == place.shape_id
            return titled, target.recognised, -abs(target.slide - place.slide)

        ranked = sorted((target for target in targets if any(evidence(target)[:2])), key=evidence, reverse=True)
        return [] if ranked[1:] and evidence(ranked[0]) == evidence(ranked[1]) else ranked[:1]

    def write_content(self, link: Link, targets: Sequence[DeckLinkTarget], content: Content) -> Iterator[Operation]:
        (target,) = targets
        slide, shape, (start, end) = target.slide, target.shape, target.span
        table = {"slide": slide, "shape": shape.id}
        if isinstance(content, Plot):
            yield from route_edits(
                self.document, WriteChart(slide=slide, path=shape.path, plot=content, look=ChartLook())
            )
        elif isinstance(content, list):
            assert link.region and isinstance(target.content, list)
            sources, first = row_sources(target.content, content), link.region.row
            gone = [first + row for row in range(len(target.content)) if row not in sources]
            above = [max((each for each in sources[:at] if each is not None), default=-1) for at in range(len(sources))]
            added = [first + before + 1 for before, source in zip(above, sources, strict=True) if source is None]
            rows = {"values": content, "row": first, "column": link.region.column}
            yield UpdateTable.parse(table | rows | {"insert_rows": added, "delete_rows": gone}, "the linked table")
        elif shape.text is None:
            row, column, at, text = [cell for cell in cell_spans(shape) if cell[2] <= start][-1]
            cell = {"row": row + 1, "column": column + 1, "values": [[text[: start - at] + content + text[end - at :]]]}
            yield UpdateTable.parse(table | cell, "the linked cell")
        else:
            splices = [Splice(start=start, old=shape.text[start:end], new=content)]
            change = ShapeSplices(path=shape.path, splices=splices, result=apply_splices(shape.text, splices))
            yield from route_edits(self.document, SpliceText(slide=slide, shapes=[change]))

    def link_after_write(self, link: Link, targets: Sequence[DeckLinkTarget], content: Content) -> Link:
        (target,), deck = targets, self.document.file(Deck)
        span = (target.span[0], target.span[0] + len(content)) if isinstance(content, str) else None
        return link.model_copy(
            update={"place": place_of(deck, target.slide, deck.slide(target.slide).at(target.shape.path), span)}
        )

    def charts(self) -> Iterator[tuple[Json, Plot]]:
        deck = self.document.file(Deck)
        for number in range(1, len(deck) + 1):
            for shape in deck.slide(number).walk():
                if plot := plot_of(shape):
                    yield {"slide": number, "shape": shape.id}, plot

    def passages(self, found: Sequence[tuple[Link, DeckLinkTarget]]) -> Iterator[Passage]:
        deck = self.document.file(Deck)
        for number in range(1, len(deck) + 1):
            slide = deck.slide(number)
            for shape in slide.walk():
                own = [
                    (link, target)
                    for link, target in found
                    if (target.slide, target.shape.path) == (number, shape.path)
                ]
                where, spans = {"slide": number, "shape": shape.id}, [target.span for _, target in own]
                whole = Passage(where, shape.text or "", spans, is_margin=shape.role in FOOTER_ROLES)
                yield from [whole] if shape.table is None else self._cells(shape, whole, [link for link, _ in own])
            for each in passages_of(slide):
                if each.place not in ("shapes", "tables") and not each.is_duplicate:
                    shape_id = {"shape": each.shape.id} if each.shape else {}
                    yield Passage({"slide": number, **shape_id, "place": each.place}, each.text)

    @staticmethod
    def _cells(shape: Shape, whole: Passage, links: Sequence[Link]) -> Iterator[Passage]:
        texts = shape.cell_texts
        places = [[(row, column) for column in range(len(cells))] for row, cells in enumerate(texts)]
        kept = {place for link in links for row in linked_rows(link, places) or () for place in row}
        for row, column, at, text in cell_spans(shape):
            if (row, column) not in kept:
                linked = [(start - at, end - at) for start, end in whole.linked]
                headings = f"{texts[row][0]} | {''.join(texts[0][column : column + 1])}" if row else ""
                where = whole.where | {"row": row + 1, "column": column + 1}
                yield replace(whole, where=where, text=text, linked=linked, headings=headings, corner=texts[0][0])
