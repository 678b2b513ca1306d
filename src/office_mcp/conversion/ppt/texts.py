"""The texts on a slide or a notes page, with their places."""

import contextlib
import struct
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from office_mcp.conversion.binary import Cursor
from office_mcp.conversion.ppt.records import Record
from office_mcp.powerpoint.geometry import Box

UNITS_PER_POINT = 8
TITLES, BODIES, NOTES = (0, 6), (1, 5, 7, 8), 2

_OUTLINE_REFERENCE, _TEXT_HEADER, _WIDE_TEXT, _TEXT_STYLES, _NARROW_TEXT, _SLIDE_NUMBER = (
    3998,
    3999,
    4000,
    4001,
    4008,
    4056,
)
# Each stands for an asterisk in the text, where PowerPoint shows a date, a header or a footer.
_OTHER_FIELDS = (4087, 4088, 4089, 4090, 4117)
_DRAWING, _SHAPES, _GROUP, _SHAPE, _GROUP_SPACE, _TEXT_BOX = 1036, 0xF002, 0xF003, 0xF004, 0xF009, 0xF00D
_OPTIONS, _CHILD_ANCHOR, _ANCHOR, _WORD_ART_TEXT = 0xF00B, 0xF00F, 0xF010, 0xC0
# The bits of a paragraph format's mask that each add a field of two bytes. Tab stops come between the two lists.
_BEFORE_TABS = (0xF, 0x80, 0x10, 0x40, 0x20, 0x20, 0x800, 0x1000, 0x2000, 0x4000, 0x100, 0x400, 0x8000)
_TABS, _AFTER_TABS = 0x100000, (0x10000, 0xE0000, 0x200000)


@dataclass
class Text:
    """The text of one shape. Paragraphs end in a carriage return, and lines in a vertical tab."""

    role: int
    text: str = ""
    levels: list[tuple[int, int]] = field(default_factory=list)
    """Where each run of paragraphs ends, and its indent level."""
    fields: dict[int, bool] = field(default_factory=dict)
    """By position, whether the field there is the slide's number."""
    box: Box | None = None

    def paragraphs(self, slide: int) -> Iterator[tuple[str, int]]:
        """Each one's text and level."""
        start = 0
        for stored in self.text.split("\r"):
            shown = {at - start: str(slide) if is_number else "" for at, is_number in self.fields.items()}
            text = "".join(shown.get(at, each) if each == "*" else each for at, each in enumerate(stored))
            yield text, next((min(level, 8) for end, level in self.levels if start < end), 0)
            start += len(stored) + 1


def _levels(styles: Cursor, length: int) -> list[tuple[int, int]]:
    levels, end = [], 0
    with contextlib.suppress(struct.error):
        while end <= length:
            count, level, mask = styles.unpack("IHI")
            levels.append((end := end + count, level))
            styles.take(2 * sum(bool(mask & bits) for bits in _BEFORE_TABS))
            styles.take(4 * styles.number("H") if mask & _TABS else 0)
            styles.take(2 * sum(bool(mask & bits) for bits in _AFTER_TABS))
    return levels


def read_texts(records: Iterable[Record]) -> list[Text]:
    """Each text is a header and the records that follow it."""
    texts: list[Text] = []
    for record in records:
        if record.kind == _TEXT_HEADER:
            texts.append(Text(record.fields.number("I")))
        elif texts and record.kind in (_WIDE_TEXT, _NARROW_TEXT):
            texts[-1].text = str(record.content, "utf-16-le" if record.kind == _WIDE_TEXT else "latin-1", "replace")
        elif texts and record.kind == _TEXT_STYLES:
            texts[-1].levels = _levels(record.fields, len(texts[-1].text))
        elif texts and record.kind in (_SLIDE_NUMBER, *_OTHER_FIELDS):
            texts[-1].fields[record.fields.number("i")] = record.kind == _SLIDE_NUMBER
    return texts


def _rectangle(left: float, top: float, right: float, bottom: float) -> Box:
    return Box(min(left, right), min(top, bottom), abs(right - left), abs(bottom - top))


def _box(shape: Record, group: Box | None, space: Box | None) -> Box | None:
    """In points on the slide. A group's members are placed in its own `space`, which fills its box."""
    if anchor := shape.find(_ANCHOR):
        top, left, right, bottom = anchor.fields.unpack("4h" if len(anchor.content) == 8 else "4i")
        return _rectangle(*(each / UNITS_PER_POINT for each in (left, top, right, bottom)))
    if (anchor := shape.find(_CHILD_ANCHOR)) and group and space and space.width and space.height:
        own, across, down = (
            _rectangle(*anchor.fields.unpack("4i")),
            group.width / space.width,
            group.height / space.height,
        )
        left, top = group.left + (own.left - space.left) * across, group.top + (own.top - space.top) * down
        return Box(left, top, own.width * across, own.height * down)
    return None


def _word_art(shape: Record) -> list[Text]:
    """WordArt keeps its text among the shape's options, whose long values follow the list."""
    if (options := shape.find(_OPTIONS)) is None:
        return []
    cursor, offset = options.fields, 6 * options.instance
    for _ in range(min(options.instance, len(options.content) // 6)):
        id, length = cursor.unpack("HI")
        if id & 0x8000 and id & 0x3FFF == _WORD_ART_TEXT:
            text = str(options.content[offset : offset + length], "utf-16-le", "replace")
            return [Text(4, text.rstrip("\0").replace("\r\n", "\r").replace("\n", "\r"))]
        offset += length if id & 0x8000 else 0
    return []


def _iter_texts(group: Record, outline: Sequence[Text], box: Box | None, space: Box | None) -> Iterator[Text]:
    for member in group.children(_GROUP, _SHAPE):
        if member.kind == _GROUP and (head := member.find(_SHAPE)):
            inner = head.find(_GROUP_SPACE)
            yield from _iter_texts(
                member, outline, _box(head, box, space), _rectangle(*inner.fields.unpack("4i")) if inner else None
            )
        elif member.kind == _SHAPE:
            holder = member.find(_TEXT_BOX)
            texts = read_texts(holder.children()) if holder else _word_art(member)
            if holder and (reference := holder.find(_OUTLINE_REFERENCE)):
                texts = list(outline[reference.fields.number("I") :][:1])
            yield from (replace(text, box=_box(member, box, space)) for text in texts)


def texts_on(page: Record, outline: Sequence[Text]) -> list[Text]:
    """From back to front. `outline` has the page's texts that the document's own record holds."""
    shapes = page.find(_DRAWING, _SHAPES, _GROUP)
    found = list(_iter_texts(shapes, outline, None, None)) if shapes else []
    placed = {text.text for text in found}
    return [text for text in (*found, *(each for each in outline if each.text not in placed)) if text.text.strip()]
