"""One slide while it is being composed, and the operations that make it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from office_mcp.errors import Code, OfficeError
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation
from office_mcp.powerpoint.addressing import find_layout, new_position
from office_mcp.powerpoint.analysis.diagrams import WHOLE_SLIDE, shape_name
from office_mcp.powerpoint.analysis.layout_choice import LayoutChoice, Layouts
from office_mcp.powerpoint.geometry import Box
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.package.drawing import Filling, Line, Table, Tile
from office_mcp.powerpoint.package.inheritance import TextFrame
from office_mcp.powerpoint.package.layout.measure import LINE, line_room
from office_mcp.powerpoint.package.palette import with_status_colours
from office_mcp.powerpoint.package.rich_text import Paragraph, ParagraphStyle, RunStyle, Span, plain_text
from office_mcp.powerpoint.package.slide_parts import Shape
from office_mcp.powerpoint.primitives.composition import ComposeSlide
from office_mcp.powerpoint.primitives.slides import AnnotateSlide, InsertSlide
from office_mcp.powerpoint.probes import FOOTER_ROLES
from office_mcp.powerpoint.recipes.composition.pages import Page, slide_from
from office_mcp.powerpoint.recipes.placement import PlacedObject
from office_mcp.powerpoint.recipes.routes import route_edits

_LARGEST_LONG_TITLE, _SMALLEST_TITLE = 30, 16


def does_not_fit(what: str, text: str, fix: str) -> OfficeError:
    message = f"The {what} does not fit on a slide of this template at a size that can be read."
    return OfficeError(Code.INVALID_ARGUMENT, message, quote=text[:200], fix=fix)


def numbered_title(title: Paragraph, number: int, count: int) -> Paragraph:
    """Marks the slides of continued content in a way that suits every language."""
    return Paragraph((*title.spans, Span(f" ({number}/{count})"))) if count > 1 and title.text else title


class Template:
    """The layouts that new slides are composed on, each examined once."""

    def __init__(self, document: Document, position: int) -> None:
        self._document, deck = document, document.file(Deck)
        self._neighbour = neighbour = deck.slide(min(max(position - 1, 1), len(deck))) if len(deck) else None
        self.layouts = Layouts(deck, neighbour.lineage[-1].part if neighbour else None)
        self._pages: dict[str, Page] = {}

    def named(self, name: str, master: str | None = None) -> LayoutChoice:
        probe = find_layout(self._document, name, master).probe
        return self.layouts.at(probe.master, probe.layout)

    def page(self, layout: LayoutChoice) -> Page:
        if layout.part.part not in self._pages:
            self._pages[layout.part.part] = Page(slide_from(layout), layout, self.layouts.content, self._neighbour)
        return self._pages[layout.part.part]


class Canvas:
    """What has been put on a page so far. `area` is the room that is left."""

    def __init__(self, page: Page) -> None:
        self.page, self.area, self.title = page, page.area, ""
        self.title_size = page.size(_LARGEST_LONG_TITLE)
        self.notes: str | None = None
        self.fillings: list[Filling] = []
        self.tiles: list[Tile] = []
        self.lines: list[Line] = []
        self.tables: list[Table] = []
        self.table_placeholders: dict[str, int] = {}
        self.objects: list[PlacedObject] = []
        """Pictures and charts, which their own operations add once the slide has a number."""
        self.unused = [
            shape
            for shape in page.slide.shapes
            if shape.is_empty_placeholder and shape.role not in FOOTER_ROLES and shape is not page.heading
        ]
        self._closing: list[Tile] = []

    def take_placeholder(self, *roles: str) -> Shape | None:
        """Returns the next of the layout's large placeholders, from the left, and keeps it on the slide."""
        least = max((shape.box.height for shape in self.unused), default=0) / 2
        offered = [shape for shape in self.unused if shape.role in roles and shape.box.height >= least]
        if taken := min(offered, key=lambda shape: (shape.box.left // 20, shape.box.top), default=None):
            self.unused.remove(taken)
        return taken

    def add(self, shapes: Iterable[Tile | Line]) -> None:
        for shape in shapes:
            if isinstance(shape, Tile):
                self.tiles.append(shape)
            else:
                self.lines.append(shape)

    def fill_to_fit(
        self, shape: Shape, paragraphs: Sequence[Paragraph], sizes: Iterable[float], box: Box | None = None
    ) -> float | None:
        """Fills a placeholder at the first of the sizes that fits, and returns that. None if none does.

        With `box`, the placeholder moves there and its text stands at the bottom.
        """
        page, frame = self.page, TextFrame(shape)
        inherited = page.levels(shape)[0].runs[0]
        room = (box or shape.box).height - frame.insets[1] - frame.insets[3]
        paragraphs = with_status_colours(paragraphs, page.palette.backgrounds)
        for size in sizes:
            own = RunStyle(size=None if size == inherited.size else size)
            sized = tuple(paragraph.with_defaults(own) for paragraph in paragraphs)
            height = page.extent(sized, line_room(shape, frame), shape).height
            # A frame that is too low for one line of its own font is the template's choice.
            if height <= room or (own.size is None and height < size * LINE * 1.5):
                self.fillings.append(Filling(shape.path[0], sized, box, "bottom" if box else None))
                return size
        return None

    def set_title(self, title: Paragraph, *, is_cover: bool = False) -> None:
        """A title keeps the template's size if it fits, unless that size is made for a few words.

        Then all titles get one smaller size, so that they do not jump, except a short one among the deck's own.
        """
        page, self.title = self.page, title.text
        if not title.text:
            self.unused += [page.heading] if page.heading else []
            return
        size = self._fill_heading(page.heading, title, is_cover) if page.heading else self._draw_heading(title)
        if size is None:
            raise does_not_fit("title", title.text, "Shorten the title.")
        self.title_size = size

    def _fill_heading(self, heading: Shape, title: Paragraph, is_cover: bool) -> float | None:
        page = self.page
        inherited = page.levels(heading)[0]
        own = inherited.runs[0].size
        if heading.role != "title" and inherited.indent:
            title = replace(title, style=ParagraphStyle(bullet="", margin=0, indent=0))
        is_short = page.extent([title], line_room(heading, TextFrame(heading)), heading).height < own * LINE * 1.5
        keeps_size = (is_short and page.follows_plain_title) or is_cover or own <= page.size(_LARGEST_LONG_TITLE + 2)
        smaller = page.sizes(own / page.unit if keeps_size else _LARGEST_LONG_TITLE, _SMALLEST_TITLE)
        sizes, above_rule = [own, *smaller] if keeps_size else smaller, None if is_short else page.title_box_above_rule
        fitted = self.fill_to_fit(heading, [title], sizes, above_rule) if above_rule else None
        return fitted or self.fill_to_fit(heading, [title], sizes)

    def _draw_heading(self, title: Paragraph) -> float | None:
        page = self.page
        for size in page.sizes(28, _SMALLEST_TITLE):
            tile = Tile("Title", page.title_box, page.styled([title], size, bold=True), is_title=True)
            if page.holds(tile):
                self.tiles.append(tile)
                return size
        return None

    def _cut_from_bottom(self, height: float, gap: float) -> Box:
        strip = self.area._replace(top=self.area.bottom - height, height=height)
        self.area = self.area._replace(height=self.area.height - height - gap)
        return strip

    def set_closing(self, takeaway: Sequence[Paragraph], source: Sequence[Paragraph]) -> None:
        """Puts a band with the conclusion, and a small line with the source, at the bottom of the area."""
        page, unit, width = self.page, self.page.unit, self.area.width
        if source:
            text = page.styled(source, page.size(11), page.palette.muted_text)
            if (height := page.height(text, width)) > self.area.height / 5:
                raise does_not_fit("source", plain_text(source), "Shorten it, or move it to the notes.")
            self._closing.append(Tile(shape_name(WHOLE_SLIDE, "source"), self._cut_from_bottom(height, 8 * unit), text))
        if takeaway:
            texts = [page.styled(takeaway, size, page.palette.accent_text, bold=True) for size in page.sizes(18, 15)]
            # A little smaller is better than a word alone on a second line.
            text = next((each for each in texts if page.natural_width(each[0]) < width - 40 * unit), texts[0])
            if (height := page.height(text, width - 32 * unit) + 22 * unit) > self.area.height / 2.5:
                raise does_not_fit("takeaway", plain_text(takeaway), "Shorten it to a sentence.")
            box, insets = self._cut_from_bottom(height, 16 * unit), (16 * unit, 0, 16 * unit, 0)
            self._closing.insert(
                0, Tile(shape_name(WHOLE_SLIDE, "takeaway"), box, text, page.palette.tint, insets=insets)
            )

    def band(self, height: float) -> Box:
        """Returns a strip of the area. The eye takes a little above the middle for the middle."""
        height = min(height, self.area.height)
        return self.area._replace(top=self.area.top + (self.area.height - height) * 0.4, height=height)

    def band_for_cards(self, height: float) -> Box:
        """Cards that would leave only a thin gap above and below take the whole area."""
        leaves_little = height > self.area.height - 60 * self.page.unit
        return self.area if leaves_little else self.band(max(height, self.area.height * 0.7))

    def primitive(self, slide: int, removed: Iterable[Shape] = ()) -> ComposeSlide:
        return ComposeSlide(
            slide=slide,
            fillings=self.fillings,
            removed=sorted(shape.path[0] for shape in (*self.unused, *removed)),
            tiles=[replace(tile, box=tile.box.rounded()) for tile in (*self.tiles, *self._closing)],
            lines=self.lines,
            tables=self.tables,
            table_placeholders=self.table_placeholders,
        )


def add_slides(document: Document, canvases: Sequence[Canvas], position: int) -> Iterator[Operation]:
    """Yields the operations that add the composed slides, the first of them at `position`."""
    for number, canvas in enumerate(canvases, position):
        layout = canvas.page.layout
        insertion = InsertSlide(
            slide=number,
            total=new_position(document, None),
            master=layout.master,
            layout=layout.number,
            layout_name=layout.part.name,
        )
        notes = [AnnotateSlide(slide=number, notes=canvas.notes)] if canvas.notes else []
        document.report.change("slide_added", slide=number, layout=layout.part.name, title=canvas.title)
        yield from route_edits(document, insertion, canvas.primitive(number), *notes)
        yield from (each.model_copy(update={"slide": number}) for each in canvas.objects)


def report_continued(document: Document, first: int, count: int) -> None:
    if count > 1:
        document.report.effect("content_continued", slides=list(range(first, first + count)))


def columns_of(box: Box, shares: Sequence[float], gap: float) -> list[Box]:
    """Divides a box into columns whose widths are in these proportions."""
    scale, left, columns = (box.width - gap * (len(shares) - 1)) / sum(shares), box.left, []
    for share in shares:
        columns.append(box._replace(left=left, width=share * scale))
        left += share * scale + gap
    return columns


def rows_of(box: Box, count: int, gap: float) -> list[Box]:
    height = (box.height - gap * (count - 1)) / count
    return [box._replace(top=box.top + at * (height + gap), height=height) for at in range(count)]


def below(box: Box, height: float) -> Box:
    """Returns what is left of a box under its first `height` points."""
    return box._replace(top=box.top + height, height=box.height - height)
