"""Making, refreshing and removing a document's links to workbooks."""

import itertools
from collections.abc import Hashable, Iterator, Mapping, Sequence

from office_mcp.errors import Code, OfficeError
from office_mcp.links.content import digest
from office_mcp.links.figures import Figure
from office_mcp.links.new_links import ChartToLink, NewChartLink, NewFigureLink, NewTableLink, require_whole_number
from office_mcp.links.places import Passage
from office_mcp.links.records import BOOKMARK, TAG, Link, WordPlace
from office_mcp.links.refreshing import Refresh, Removal
from office_mcp.links.tie_out.views import LinkAgreeing
from office_mcp.model.arguments import Json
from office_mcp.model.charts import Plot
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation
from office_mcp.ooxml.charts.parts import require_replaceable_data
from office_mcp.word.analysis.search import pattern_for
from office_mcp.word.package.charts import LocatedChart
from office_mcp.word.package.controls import CONTROL, ContentControl, controls_of
from office_mcp.word.package.text_map import TextMap
from office_mcp.word.package.word_file import WordFile
from office_mcp.word.primitives.anchors import TextSpan
from office_mcp.word.primitives.bookmarks import Bookmark, BookmarksNamed, SetBookmarks, span_in
from office_mcp.word.primitives.insertions import WrapText
from office_mcp.word.primitives.requirements import require_reachable
from office_mcp.word.primitives.tracking import TrackingOptions, require_unprotected
from office_mcp.word.recipes.addressing import TextTarget
from office_mcp.word.recipes.charts import ChartTarget
from office_mcp.word.recipes.links.places import WordLinkTarget, WordPlaces, texts_of
from office_mcp.word.recipes.placement import require_wrappable
from office_mcp.word.recipes.tables import TableTarget

_WORKBOOK = "Monthly.xlsx"


def _control_around(document: Document, span: TextSpan) -> ContentControl | None:
    """The control that holds exactly this text, or None. Raises if the text is in one that cannot hold another."""
    pieces = TextMap(document.file(WordFile).paragraph(span.story, span.index)).within(span.start, span.end)
    holders = {next(piece.run.iterancestors(CONTROL), None) for piece in pieces}
    controls = [ContentControl(each) for each in holders if each is not None]
    if not controls:
        return None
    control = controls[0]
    if (
        len(holders) == 1
        and control.text == span.quoted
        and control.kind in ("rich_text", "plain_text")
        and control.value
    ):
        return control
    nests = control.kind in ("rich_text", "group", "building_block", "repeating_item") and not control.locked
    if len(holders) == 1 and nests and not control.is_empty and not (control.tag or "").startswith(TAG):
        return None
    message = "That text is part of a content control that cannot hold a link."
    raise OfficeError(Code.INVALID_ARGUMENT, message, quote=control.describe(), fix="Quote all the control's text.")


def _shared_mark(controls: Sequence[ContentControl | None]) -> str | None:
    """The tag or id of the controls that already hold the matches, if any do. Raises if they differ."""
    marks = {each.tag if each.tag and each.tag.startswith(TAG) else str(each.id) for each in controls if each}
    if not marks:
        return None
    mark, *others = marks
    if others or not (all(controls) or mark.startswith(TAG)):
        message, fix = "The matches lie in different content controls.", "Link each by its `occurrence`."
        raise OfficeError(Code.AMBIGUOUS_TARGET, message, fix=fix)
    return mark


def _free_tag(file: WordFile, name: str) -> str:
    """An unused tag for a link. Text that was pasted from another document may have brought the plain one along."""
    taken = {(control.tag or "").lower() for _, control in controls_of(file)}
    tags = itertools.chain([f"{TAG}{name}"], (f"{TAG}{name}#{number}" for number in itertools.count(2)))
    return next(tag for tag in tags if tag.lower() not in taken)


class LinkFigure(NewFigureLink, TextTarget):
    """Tie a figure in the text to a workbook's cell. The text stays as it is until refresh_links."""

    op = "link_figure"
    example = {"find": "1.20m", "workbook": _WORKBOOK, "range": "Revenue"}

    def lower(self, document: Document) -> Iterator[Operation]:
        require_unprotected(document)
        places, spans = WordPlaces(document), require_wrappable(document, self.spans(document), may_be_a_value=True)
        for span in spans:
            require_whole_number(span.text, span.start, span.end)
        if len({span.quoted for span in spans}) > 1:
            raise OfficeError(Code.INVALID_ARGUMENT, "The places of one link must all have the same text.")
        around = [_control_around(document, span) for span in spans]
        existing = _shared_mark(around)
        name = self.choose_name(places, lambda link: isinstance(link.place, WordPlace) and link.place.mark == existing)
        mark = existing or _free_tag(document.file(WordFile), name)
        link = self.link(places, name, WordPlace(mark=mark), spans[0].quoted)
        for span in (span for span, control in zip(spans, around, strict=True) if control is None):
            # Each new control changes what Word's search can find in its paragraph.
            fresh = span_in(document.file(WordFile), span.story, span.index, span.start, span.end)
            yield WrapText(span=fresh, tag=mark, title=name)
        yield from self.store_link(places, link)


class LinkFigures(LinkAgreeing):
    __doc__ = LinkAgreeing.__doc__
    op = "link_figures"
    places = WordPlaces

    def link_at(self, document: Document, passage: Passage, figure: Figure, arguments: Json) -> Operation | None:
        starts = [found.start() for found in pattern_for(figure.text, True, False).finditer(passage.text)]
        if figure.start not in starts:
            return None
        link = LinkFigure.parse(arguments | passage.where | {"occurrence": starts.index(figure.start) + 1}, "the link")
        try:
            (span,) = require_wrappable(document, link.spans(document), may_be_a_value=True)
            _control_around(document, span)
        except OfficeError:
            return None
        return link


def _plan_bookmarks(document: Document, spans: Mapping[str, tuple[str, int, int]]) -> Iterator[Operation]:
    """`spans` has the story and the first and last paragraph for the name of each bookmark."""
    require_unprotected(document)
    for story in {story for story, _, _ in spans.values()}:
        require_reachable(document, story)
    if present := list(itertools.compress(spans, document.read(BookmarksNamed(names=list(spans))).present)):
        yield SetBookmarks(remove=present)
    file = document.file(WordFile)
    bookmarks = [
        Bookmark(name=mark, first=span_in(file, story, first, 0, None), last=span_in(file, story, last, 0, None))
        for mark, (story, first, last) in spans.items()
    ]
    yield SetBookmarks(add=bookmarks)


class LinkTable(NewTableLink, TableTarget):
    """Tie a table to a workbook's range. It stays as it is until refresh_links."""

    op = "link_table"
    example = {"table": 1, "workbook": _WORKBOOK, "range": "Actuals", "formats": ["mmm yyyy", "#,##0"]}

    def lower(self, document: Document) -> Iterator[Operation]:
        places, (table, grid) = WordPlaces(document), self.locate(document)
        name = self.choose_name(places, lambda link: any(target.where == self.facts() for target in places.find(link)))
        place = WordPlace(mark=BOOKMARK + digest(name.casefold()))
        link = self.link(places, name, place, texts_of(grid))
        yield from _plan_bookmarks(document, {place.mark: (self.story, table.start, table.start + table.count - 1)})
        yield from self.store_link(places, link)


class LinkChart(NewChartLink, ChartTarget):
    """Tie a chart to a workbook's range. It stays as it is until refresh_links."""

    op = "link_chart"
    example = {"chart": 1, "workbook": _WORKBOOK, "range": "Actuals", "columns": ["Month", "Revenue"]}

    def places(self, document: Document) -> WordPlaces:
        return WordPlaces(document)

    def chart_to_link(self, document: Document) -> ChartToLink:
        chart, file = self.locate(document), document.file(WordFile)
        require_replaceable_data(file.package, chart.part)
        return ChartToLink(
            chart,
            Plot.of(chart.read(file).data),
            lambda name: WordPlace(mark=BOOKMARK + digest(name.casefold()), position=chart.position),
        )

    def identity_of(self, target: WordLinkTarget) -> Hashable:
        return target.held

    def mark(self, document: Document, links: Sequence[tuple[Hashable, Link]]) -> Iterator[Operation]:
        spans = {
            link.place.mark: (chart.story, chart.index, chart.index)
            for chart, link in links
            if isinstance(chart, LocatedChart) and isinstance(link.place, WordPlace)
        }
        return _plan_bookmarks(document, spans)


class RefreshLinks(Refresh, TrackingOptions):
    __doc__ = Refresh.__doc__
    op = "refresh_links"
    example = {"track": True}

    def places(self, document: Document) -> WordPlaces:
        return WordPlaces(document, TrackingOptions(track=self.track, author=self.author))


class Unlink(Removal):
    __doc__ = Removal.__doc__
    op = "unlink"
    places = WordPlaces
