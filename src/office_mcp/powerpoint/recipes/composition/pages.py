"""What a template offers one slide: its free room, its colours and its fonts, and the measuring of text in them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from office_mcp.common.colours import BLACK, WHITE, contrast_ratio
from office_mcp.common.font_widths import metrics_of
from office_mcp.powerpoint.analysis.layout_choice import LayoutChoice, heading_of
from office_mcp.powerpoint.geometry import Box
from office_mcp.powerpoint.package.drawing import Tile, tile_element
from office_mcp.powerpoint.package.inheritance import ResolvedParagraph, TextFrame
from office_mcp.powerpoint.package.layout.faults import SMALLEST_TEXT, is_line, visible_shapes
from office_mcp.powerpoint.package.layout.measure import Extent, extent_of, words_wider_than
from office_mcp.powerpoint.package.layout.template_choices import inherits_font_size
from office_mcp.powerpoint.package.markup import TREE_HEAD, A, P, fragment, local_name, parse_flag
from office_mcp.powerpoint.package.palette import Palette, is_dark, palette_for, rgb_of, with_status_colours
from office_mcp.powerpoint.package.placeholders import new_placeholder, placeholders_for_new_slide
from office_mcp.powerpoint.package.rich_text import (
    Paint,
    Paragraph,
    ParagraphStyle,
    RunStyle,
    copy_with_text,
    level_formats,
    no_link_ids,
)
from office_mcp.powerpoint.package.slide_parts import Shape, SlidePart
from office_mcp.powerpoint.probes import FOOTER_ROLES

TOO_HIGH = 100_000.0
"""The height of text that cannot be set. It is finite, so that sums and differences of heights stay numbers."""
_SAFE_WIDTH = {True: 0.985, False: 0.92}
"""The share of a line that text may take, by whether its font's widths are known."""


def slide_from(layout: LayoutChoice) -> SlidePart:
    """Returns what a new slide of the layout would be, without adding it to the deck."""
    root = fragment(f"<p:sld><p:cSld><p:spTree>{TREE_HEAD}</p:spTree></p:cSld></p:sld>")
    root[0][0].extend(new_placeholder(each, id) for id, each in enumerate(placeholders_for_new_slide(layout.part), 2))
    slide = SlidePart(layout.part.package, layout.part.part, root)
    slide.parent = layout.part
    return slide


def clear_of(area: Box, obstacle: Box, gap: float) -> Box:
    """Returns the largest part of the area that lies to one side of the obstacle."""
    if min(area.intersection(obstacle)[2:]) <= 1:
        return area
    top, left = obstacle.bottom + gap, obstacle.right + gap
    sides = [
        area._replace(height=obstacle.top - gap - area.top),
        area._replace(top=top, height=area.bottom - top),
        area._replace(width=obstacle.left - gap - area.left),
        area._replace(left=left, width=area.right - left),
    ]
    best = max(sides, key=lambda side: side.width * side.height)
    return best._replace(width=max(best.width, 1), height=max(best.height, 1))


def _iter_artwork(slide: SlidePart) -> Iterator[Shape]:
    """Yields what the layout and the master draw on the slide, from the front."""
    for slide_part, parent in zip(slide.lineage, slide.lineage[1:], strict=False):
        if not parse_flag(slide_part.root.get("showMasterSp", "1")):
            return
        yield from [shape for shape in visible_shapes(parent.shapes) if not shape.role][::-1]


class Page:
    """A slide to compose on. `unit` scales lengths that were chosen for a slide 540 points high."""

    def __init__(
        self, slide: SlidePart, layout: LayoutChoice, content: LayoutChoice, neighbour: SlidePart | None
    ) -> None:
        """`content` is the template's layout for running text, whose margins hold where `layout` has no body."""
        self.slide, self.layout = slide, layout
        self.unit = min(slide.size.height / 540, slide.size.width / 720)
        self.heading = heading_of(slide)
        beside = heading_of(neighbour) if neighbour else None
        self.follows_plain_title = bool(
            beside and self.heading and inherits_font_size(beside) and beside.box == self.heading.box
        )
        """Whether the slide before has its title in the same place and in the template's size."""
        self._model = content if not layout.places and layout.looks_like(content) else layout
        if len(layout.bodies) == 2 and layout.looks_like(content):
            self._model = content
        self._extents: dict[tuple[tuple[Paragraph, ...], float], Extent] = {}
        self._levels: dict[Shape, Sequence[ResolvedParagraph]] = {}

    def size(self, points: float) -> float:
        """Scales a font size to the slide."""
        return max(round(points * self.unit), SMALLEST_TEXT)

    def sizes(self, largest: float, smallest: float) -> list[float]:
        return list(map(float, range(int(self.size(largest)), int(self.size(smallest)) - 1, -1)))

    @cached_property
    def title_box(self) -> Box:
        size = self.slide.size
        return (
            self.heading.box
            if self.heading
            else Box(size.width * 0.05, 26 * self.unit, size.width * 0.9, 76 * self.unit)
        )

    @cached_property
    def title_box_above_rule(self) -> Box | None:
        """Some templates underline the title within its frame, where the line would cross a second row."""
        box = self.title_box
        lines = (shape.box for shape in _iter_artwork(self.slide) if is_line(shape) and shape.box.height < 2)
        tops = [line.top for line in lines if line.left < box.centre[0] < line.right]
        return next((box._replace(height=top - box.top) for top in tops if box.centre[1] < top < box.bottom - 4), None)

    @cached_property
    def body(self) -> Shape | None:
        """The placeholder whose room and text show how the template wants content."""
        of_master = (shape for shape in self.slide.lineage[-1].shapes if shape.role == "body")
        return self._model.bodies[0] if self._model.body_share > 0.3 else next(of_master, None)

    @cached_property
    def area(self) -> Box:
        """The room for content. Its sides are in line with the text of the template's body."""
        size, gap, title = self.slide.size, 8 * self.unit, self.title_box
        box = self._model.body_room if self._model.body_share > 0.3 else self.body and self.body.box
        if self.body and box and box.height > size.height * 0.4:
            left, _, right, _ = TextFrame(self.body).insets
            area = box._replace(left=box.left + left, width=box.width - left - right)
        else:
            margin = min(max(title.left, size.width * 0.04), size.width * 0.1)
            area = Box(margin, 0, size.width - 2 * margin, size.height * 0.9)
            area = clear_of(area, title._replace(left=0, width=size.width), gap)
        footers = [shape.box for shape in self.layout.part.shapes if shape.role in FOOTER_ROLES]
        logos = [s.box for s in _iter_artwork(self.slide) if s.kind == "picture" or (s.text or "").strip()]
        for obstacle in (title, *footers, *logos):
            smaller = clear_of(area, obstacle, gap)
            # A picture that takes much of the room is a backdrop.
            if obstacle is title or smaller.width * smaller.height > area.width * area.height * 0.75:
                area = smaller
        return area.intersection(size)

    def levels(self, shape: Shape) -> Sequence[ResolvedParagraph]:
        if shape not in self._levels:
            self._levels[shape] = level_formats(shape)
        return self._levels[shape]

    def _background(self, text_colour: str) -> str:
        """The colour behind the content. That of a picture is guessed from the colour that the template writes in."""
        theme = self.slide.theme
        middle = self.area.centred_box(self.area.width * 0.8, self.area.height * 0.8)
        covering = [s for s in _iter_artwork(self.slide) if s.box.contains(middle) and s.kind != "connector"]
        fills = (shape.fill if local_name(shape.element) == "sp" else None for shape in covering)
        if plain := next((fill for fill in fills if fill != "none"), self.slide.background):
            return plain
        stated = next((each for part in self.slide.lineage for each in part.root.iterfind(f"{P}cSld/{P}bg")), None)
        known = [] if stated is None else [theme.colour(each) for each in stated.iter(f"{A}gs", f"{P}bgRef")]
        known += [theme.slot_colour(slot) for slot in ("bg1", "bg2", "tx1", "tx2")]
        fitting = (each for each in known if each and contrast_ratio(each, text_colour) >= 3)
        return next(fitting, WHITE if is_dark(text_colour) else BLACK)

    @cached_property
    def palette(self) -> Palette:
        own = self.levels(self.body)[0].runs[0].colour if self.body else None
        text_colour = own or self.slide.theme.slot_colour("tx1") or BLACK
        return palette_for(self.slide.theme, text_colour, self._background(text_colour))

    @cached_property
    def _font(self) -> str:
        """Some templates name a font in their master and leave the theme's unused."""
        own = self.levels(self.body)[0].runs[0].font if self.body else ""
        return "+mn-lt" if own in ("", self.slide.theme.font("+mn-lt")) else own

    @cached_property
    def _font_name(self) -> str:
        return self.slide.theme.font(self._font)

    def styled(
        self,
        paragraphs: Sequence[Paragraph],
        size: float,
        colour: Paint | None = None,
        *,
        bold: bool = False,
        align: str = "left",
        before: float = 0,
    ) -> tuple[Paragraph, ...]:
        """Returns text for a tile or a cell, with these settings wherever it has none of its own."""
        size = max(round(size), SMALLEST_TEXT)
        run = RunStyle(size=size, colour=colour or self.palette.text, bold=bold, italic=False, font=self._font)
        style = ParagraphStyle(align=align, before=round(before, 1))
        palette = self.palette
        is_on_accent = colour is palette.on_accent
        backgrounds = [rgb_of(self.slide.theme, palette.accent)] if is_on_accent else palette.backgrounds
        return tuple(each.with_defaults(run, style) for each in with_status_colours(paragraphs, backgrounds))

    def extent(self, paragraphs: Sequence[Paragraph], width: float, placeholder: Shape | None = None) -> Extent:
        """Measures text in a tile or a placeholder. Its height is TOO_HIGH if a word would be cut in two."""
        if placeholder:
            return _measure(TextFrame(copy_with_text(placeholder, paragraphs)), width)
        if (key := (tuple(paragraphs), width)) not in self._extents:
            element = tile_element(Tile("", Box(0, 0, 1, 1), key[0]), 1, no_link_ids)
            self._extents[key] = _measure(TextFrame(Shape(self.slide, element, (), None)), width)
        return self._extents[key]

    def height(self, paragraphs: Sequence[Paragraph], width: float) -> float:
        return self.extent(paragraphs, width).height if paragraphs else 0

    def natural_width(self, paragraph: Paragraph) -> float:
        """Returns the width of `styled` text that does not wrap, with a margin for what the widths may be off by.

        The font that stands in for a missing one can be much wider, and a figure must not break.
        """
        lines = [0.0]
        for span in paragraph.spans:
            font = self._font_name if span.style.font == self._font else span.style.font
            metrics = metrics_of(font or "", bool(span.style.bold))
            size = (span.style.size or 0) * (1.03 if metrics.exact else 1.25)
            first, *others = (metrics.width(line, size) for line in span.text.split("\v"))
            lines[-1:] = [lines[-1] + first, *others]
        return max(lines)

    def holds(self, tile: Tile) -> bool:
        """Whether the tile's text fits in it."""
        left, top, right, bottom = tile.insets
        width, height = tile.box.width - left - right, tile.box.height - top - bottom
        length, depth = (height, width) if tile.upward else (width, height)
        return min(tile.box[2:]) > 0 and (not tile.paragraphs or self.height(tile.paragraphs, length) <= depth + 0.01)


def _measure(frame: TextFrame, width: float) -> Extent:
    extent = extent_of(frame, room := width * _SAFE_WIDTH[True])
    if not extent.exact:
        extent = extent_of(frame, room := width * _SAFE_WIDTH[False])
    largest = max(run.size for paragraph in frame.paragraphs for run in paragraph.runs)
    # `words_wider_than` gives a word the benefit of the doubt, and here the doubt has to go the other way.
    cut = (word for word in words_wider_than(frame, room / (1.03 if extent.exact else 1.15)) if "/" not in word)
    return replace(extent, height=TOO_HIGH) if room < largest * 1.2 or any(cut) else extent
