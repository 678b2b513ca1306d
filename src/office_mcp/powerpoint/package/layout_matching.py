"""Choosing the layout of another template that suits a slide."""

import copy
from collections import Counter
from collections.abc import Sequence

from office_mcp.powerpoint.package.inheritance import TextFrame
from office_mcp.powerpoint.package.markup import A, P
from office_mcp.powerpoint.package.slide_parts import Shape, SlidePart
from office_mcp.powerpoint.probes import FOOTER_ROLES

_FOR_TEXT = ("body", "content", "subtitle")
_LONGEST_TITLE = 150
_TITLE_BAND, _LEAST_TITLE_TYPE = 0.22, 0.037
"""As shares of the slide's height. The second is 20 points on a usual slide."""


def _content_placeholders(slide_part: SlidePart) -> list[Shape]:
    return [shape for shape in slide_part.shapes if shape.role and shape.role not in FOOTER_ROLES]


def typed_title(slide: SlidePart) -> Shape | None:
    """The text box that serves as the title of a slide without one: short, above all else, and in the largest type."""
    shapes = [each for each in slide.shapes if not each.is_empty_placeholder and each.role not in FOOTER_ROLES]
    worded = [shape for shape in shapes if (shape.text or "").strip()]
    if not worded or any(shape.role == "title" for shape in shapes):
        return None
    first = min(worded, key=lambda shape: shape.box.centre[1])
    text, size = (first.text or "").strip(), slide.size

    def largest(shape: Shape) -> float:
        return max(run.size for paragraph in TextFrame(shape).paragraphs for run in paragraph.runs)

    is_heading = (
        first.role is None
        and (first.fill, first.line_colour, first.rotation) == ("none", "none", 0)
        and len(text) <= _LONGEST_TITLE
        and "\n" not in text
        and 0 < first.box.centre[1] < size.height * _TITLE_BAND
        and largest(first) >= max([size.height * _LEAST_TITLE_TYPE, *map(largest, worded)])
    )
    has_rival = any(each is not first and each.box.centre[1] < first.box.bottom for each in worded)
    return first if is_heading and not has_rival else None


def _is_cover(slide_part: SlidePart) -> bool:
    kinds = {each.get("type") for each in slide_part.root.iter(f"{P}ph")}
    return slide_part.root.get("type") == "title" or {"ctrTitle", "subTitle"} <= kinds


def _is_vertical(slide_part: SlidePart) -> bool:
    return any(each.get("vert", "horz") != "horz" for each in slide_part.root.iter(f"{A}bodyPr"))


def _has_title_on_top(slide_part: SlidePart) -> bool:
    return any(each.role == "title" and each.box.centre[1] < slide_part.size.height / 3 for each in slide_part.shapes)


def _misfits(filled: Sequence[Shape], offered: Sequence[Shape]) -> tuple[int, int]:
    """How many of the slide's filled placeholders would have no place, and how many of the layout's stay empty."""
    free, homeless = Counter(shape.role for shape in offered), 0
    for shape in filled:
        if shape.role == "title":
            choices: Sequence[str | None] = ["title"]
        else:
            choices = [shape.role, *_FOR_TEXT] if shape.kind == "placeholder" else [shape.kind, "content"]
        if role := next((role for role in choices if free[role]), None):
            free[role] -= 1
        else:
            # A title without a place spoils a slide more than anything else does.
            homeless += 2 if shape.role == "title" else 1
    return homeless, free.total()


def _distance(filled: Sequence[Shape], offered: Sequence[Shape]) -> float:
    """How far the content would move, in shares of the slide's sides."""

    def shares(shape: Shape) -> list[float]:
        size = shape.slide_part.size
        return [side / whole for side, whole in zip(shape.box, (size.width, size.height) * 2, strict=True)]

    def apart(one: Shape, other: Shape) -> float:
        return sum(abs(mine - theirs) for mine, theirs in zip(shares(one), shares(other), strict=True))

    return sum(
        min((apart(shape, each) for each in offered if (each.role == "title") == (shape.role == "title")), default=0)
        for shape in filled
    )


def best_layout(slide: SlidePart, layouts: Sequence[SlidePart]) -> int:
    """Returns the position of the layout that holds the slide's content and is most like its present one."""
    present = slide.parent or slide
    filled = [shape for shape in _content_placeholders(slide) if not shape.is_empty_placeholder]
    if typed := typed_title(slide):
        (title := copy.copy(typed)).role = "title"
        filled.append(title)
    kind = present.root.get("type", "cust")

    needs_title_on_top = bool(typed) or (_has_title_on_top(slide) and not _is_cover(present) and kind != "secHead")

    def rank(layout: SlidePart) -> tuple[float, ...]:
        offered = _content_placeholders(layout)
        homeless, empty = _misfits(filled, offered)
        return (
            homeless,
            # Templates keep layouts that nobody has adapted, whose title lies where the content is.
            needs_title_on_top and not _has_title_on_top(layout),
            layout.name.casefold() != present.name.casefold(),
            _is_cover(layout) != _is_cover(present),
            kind in ("cust", "tx") or layout.root.get("type") != kind,
            _is_vertical(layout) != _is_vertical(present),
            empty + 2 * _distance(filled, offered),
        )

    return min(range(len(layouts)), key=lambda at: rank(layouts[at]))
