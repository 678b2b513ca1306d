"""Sets paragraphs and lists in a placeholder or a text box, and divides what is too long for one slide."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

from office_mcp.powerpoint.geometry import Box
from office_mcp.powerpoint.package.drawing import Filling, Tile
from office_mcp.powerpoint.package.inheritance import TextFrame
from office_mcp.powerpoint.package.layout.measure import LINE
from office_mcp.powerpoint.package.palette import with_status_colours
from office_mcp.powerpoint.package.rich_text import (
    NUMBERINGS,
    Paragraph,
    ParagraphStyle,
    RunStyle,
    hanging_bullet,
    with_template_bullets,
)
from office_mcp.powerpoint.package.slide_parts import Shape
from office_mcp.powerpoint.recipes.composition.canvas import Canvas
from office_mcp.powerpoint.recipes.composition.pages import TOO_HIGH, Page

SMALLEST_BODY = 14


def body_sizes(canvas: Canvas, smallest: float = SMALLEST_BODY) -> list[float]:
    """Returns the sizes to try: from the template's own, kept under the title's and over a slide's usual least."""
    page = canvas.page
    own = page.levels(page.body)[0].runs[0].size if page.body else page.size(22)
    largest = min(max(own, page.size(18)), max(canvas.title_size * 0.82 // 1, page.size(18)))
    return list(dict.fromkeys([largest, *page.sizes(largest / page.unit, smallest)]))


def _sized(page: Page, paragraph: Paragraph, size: float, placeholder: Shape | None) -> Paragraph:
    """In a placeholder, only what differs from the template is set."""
    level = paragraph.style.level or 0
    lower = max(round(size * max(0.85**level, 0.7)), min(size, page.size(12)))
    if placeholder is None:
        style = hanging_bullet(replace(paragraph.style, bullet_colour=page.palette.accent_text), lower)
        return page.styled([replace(paragraph, style=style)], lower, before=size * (0.25 if level else 0.5))[0]
    levels = page.levels(placeholder)
    keeps_size = size == levels[0].runs[0].size and levels[level].runs[0].size >= min(size, page.size(12))
    style = with_template_bullets(paragraph.style, levels[level], lower)
    coloured = with_status_colours([replace(paragraph, style=style)], page.palette.backgrounds)[0]
    return coloured.with_defaults(RunStyle(size=None if keeps_size else lower))


def _inner(box: Box, placeholder: Shape | None) -> Box:
    """The text's sides are those of `box`, which is how they line up with tiles."""
    _, top, _, bottom = TextFrame(placeholder).insets if placeholder else (0, 0, 0, 0)
    return box._replace(top=box.top + top, height=box.height - top - bottom)


def _spread(
    page: Page, paragraphs: Sequence[Paragraph], slack: float, size: float, shape: Shape | None
) -> list[Paragraph]:
    """Shares spare room out between the main points, so that they do not huddle at the top."""
    is_main = [at > 0 and not each.style.level for at, each in enumerate(paragraphs)]
    extra = min(slack * 0.8 / (sum(is_main) + 1), size * 1.8)
    if extra < size * 0.2:
        return list(paragraphs)
    inherited = page.levels(shape)[0].before if shape else None
    usual = inherited.points + inherited.lines * size * LINE if inherited else size * 0.5
    style = ParagraphStyle(before=round(usual + extra))
    return [
        replace(each, style=replace(each.style, before=style.before)) if main and not _is_heading(previous) else each
        for each, previous, main in zip(paragraphs, [paragraphs[0], *paragraphs], is_main, strict=False)
    ]


def _is_heading(paragraph: Paragraph) -> bool:
    return not paragraph.style.bullet and all(span.style.bold for span in paragraph.spans)


def place_text(canvas: Canvas, paragraphs: Sequence[Paragraph], box: Box, size: float, *, alone: bool = True) -> bool:
    """Sets the text in the next placeholder, or else in a text box. Returns whether it fits.

    Text that is `alone` spreads over its room. Other text starts at the top, in line with the columns beside it.
    """
    page, shape = canvas.page, canvas.take_placeholder("body", "content")
    sized, inner = [_sized(page, each, size, shape) for each in paragraphs], _inner(box, shape)
    if (slack := inner.height - page.extent(sized, inner.width, shape).height) < 0:
        return False
    anchor = None
    if alone:
        sized = _spread(page, sized, slack, size, shape)
        # A few points stand in the middle of their room.
        is_sparse = slack > inner.height * 0.45 and any(not each.style.level for each in sized[1:])
        anchor = "middle" if is_sparse else None
    if shape is None:
        canvas.add([Tile(f"Text {len(canvas.tiles) + 1}", box, tuple(sized), anchor=anchor or "top")])
        return True
    left, _, right, _ = TextFrame(shape).insets
    frame = box._replace(left=box.left - left, width=box.width + left + right)
    is_inherited = all(abs(a - b) < 0.5 for a, b in zip(frame, shape.box, strict=True))
    canvas.fillings.append(Filling(shape.path[0], tuple(sized), None if is_inherited else frame.rounded(), anchor))
    return True


def paginate(heights: Sequence[float], room: float) -> list[range] | None:
    """Divides pieces among as few pages as hold them, and as evenly as it can. None if one piece is too high."""

    def pack(limit: float) -> list[range]:
        starts, used = [0], 0.0
        for at, height in enumerate(heights):
            if used and used + height > limit:
                starts.append(at)
                used = 0
            used += height
        return list(itertools.starmap(range, itertools.pairwise([*starts, len(heights)])))

    if max(heights, default=0) > room:
        return None
    fewest = len(pack(room))
    return next(pages for tenths in range(10, 21) if len(pages := pack(room * tenths / 20)) == fewest)


def _with_own_numbers(paragraphs: Sequence[Paragraph], start: int) -> list[Paragraph]:
    """Returns the paragraphs from `start`, with any numbered list that began before it counting on."""
    rest = list(paragraphs[start:])
    style = rest[0].style
    if style.bullet in NUMBERINGS:

        def is_in_list(each: Paragraph) -> bool:
            return each.style == style or (each.style.level or 0) > (style.level or 0)

        earlier = sum(each.style == style for each in itertools.takewhile(is_in_list, reversed(paragraphs[:start])))
        for at, each in enumerate(list(itertools.takewhile(is_in_list, rest))):
            if each.style == style:
                rest[at] = replace(each, style=replace(style, start=(style.start or 1) + earlier))
    return rest


def divide_text(canvas: Canvas, paragraphs: Sequence[Paragraph], size: float) -> list[list[Paragraph]] | None:
    """Divides text among slides like this one. A point stays with its subpoints, and a heading with what follows it.

    None if a single paragraph is too long.
    """
    page, shape = canvas.page, canvas.take_placeholder("body", "content")
    inner = _inner(canvas.area, shape)
    sized = [_sized(page, each, size, shape) for each in paragraphs]
    if page.extent(sized, inner.width, shape).height == TOO_HIGH:
        return None
    # Measured after a line of its own kind, a paragraph's height includes the space before it.
    heights = [
        page.extent([each, each], inner.width, shape).height - page.extent([each], inner.width, shape).height
        for each in sized
    ]
    mains = [
        at for at, each in enumerate(paragraphs) if at and not (each.style.level or _is_heading(paragraphs[at - 1]))
    ]
    for starts in ([0, *mains, len(paragraphs)], list(range(len(paragraphs) + 1))):
        if pages := paginate([sum(heights[start:end]) for start, end in itertools.pairwise(starts)], inner.height):
            ends = [(starts[each.start], starts[each.stop]) for each in pages]
            return [_with_own_numbers(paragraphs[:end], start) for start, end in ends]
    return None
