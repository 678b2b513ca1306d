"""The text of a .doc file, its tables of positions, and the properties at each position."""

import array
import io
from bisect import bisect_right
from collections.abc import Iterator
from enum import IntEnum
from itertools import accumulate, pairwise
from typing import NamedTuple

import olefile

from office_mcp.conversion.binary import Cursor
from office_mcp.conversion.doc.properties import IN_DATA_STREAM, SHORT_CODES, Properties, number, parse_properties
from office_mcp.conversion.result import unreadable

_WORD_97 = 0xC0
_PAGE = 512
_COMPRESSED = 0x40000000
_STORIES = ("body", "footnotes", "headers", "macros", "comments", "endnotes", "text_boxes", "header_text_boxes")


class Structure(IntEnum):
    """The structures of the table stream, by their places in the file's header (FibRgFcLcb97)."""

    STYLES = 1
    FOOTNOTE_MARKS = 2
    FOOTNOTE_TEXTS = 3
    COMMENT_MARKS = 4
    COMMENT_TEXTS = 5
    SECTIONS = 6
    HEADERS = 11
    CHARACTER_PAGES = 12
    PARAGRAPH_PAGES = 13
    SETTINGS = 31
    PIECES = 33
    COMMENT_AUTHORS = 36
    COMMENT_RANGE_TAGS = 37
    SHAPES = 40
    HEADER_SHAPES = 41
    COMMENT_RANGE_STARTS = 42
    COMMENT_RANGE_ENDS = 43
    ENDNOTE_MARKS = 46
    ENDNOTE_TEXTS = 47
    REVISION_AUTHORS = 51
    TEXT_BOXES = 56
    HEADER_TEXT_BOXES = 58
    LISTS = 73
    LIST_USES = 74


class _Piece(NamedTuple):
    """A stretch of the text that is stored in one place."""

    start: int
    end: int
    offset: int
    width: int
    properties: Properties


class _Formatted(NamedTuple):
    """The properties of the bytes before `end`. `style` is a paragraph's."""

    end: int
    style: int
    properties: Properties


def _split_positions(stored: bytes, size: int) -> tuple[list[int], list[bytes]]:
    if not stored:
        return [], []
    count, cursor = (len(stored) - 4) // (4 + size), Cursor(stored)
    return list(cursor.unpack(f"{count + 1}I")), [cursor.take(size) for _ in range(count)]


class WordStreams:
    """An opened .doc file. A position counts UTF-16 units through all the stories, which follow one another."""

    def __init__(self, content: bytes) -> None:
        self.file = olefile.OleFileIO(io.BytesIO(content))
        self.main: bytes = self.file.openstream("WordDocument").read()
        header = Cursor(self.main)
        version, flags = header.unpack("2xH6xH20x")
        if version < _WORD_97:
            raise unreadable("The file is from Word 95 or earlier.")
        header.take(2 * header.number("H"))
        lengths = header.unpack(f"{header.number('H')}I")[3:11]
        self.stories = dict(zip(_STORIES, (range(*each) for each in pairwise([0, *accumulate(lengths)])), strict=True))
        self._places = [header.unpack("II") for _ in range(header.number("H"))]
        self._table: bytes = self.file.openstream("1Table" if flags & 0x200 else "0Table").read()
        self._data: bytes = self.file.openstream("Data").read() if self.file.exists("Data") else b""
        self._pieces = self._read_pieces()
        self._piece_ends = [piece.end for piece in self._pieces]
        self.text = "".join(map(self._text_of, self._pieces))
        if len(self.text) < self.stories["body"].stop:
            raise ValueError("the text is cut short")
        self._characters = self._read_pages(Structure.CHARACTER_PAGES)
        self._paragraphs = self._read_pages(Structure.PARAGRAPH_PAGES)

    def structure(self, which: Structure) -> bytes:
        offset, length = self._places[which]
        return self._table[offset : offset + length]

    def cursor(self, which: Structure) -> Cursor | None:
        """For a structure that may run on past its stated length. None if the file lacks it."""
        offset, length = self._places[which]
        return Cursor(self._table, offset) if length else None

    def positions(self, which: Structure, size: int = 0) -> tuple[list[int], list[bytes]]:
        """A list of positions, and the data of this size for each but the last."""
        return _split_positions(self.structure(which), size)

    def strings(self, which: Structure) -> list[tuple[str, bytes]]:
        """A table of texts, each with its extra data."""
        if (cursor := self.cursor(which)) is None:
            return []
        count, extra = cursor.unpack("2xHH")
        return [(cursor.utf16(cursor.number("H")), cursor.take(extra)) for _ in range(count)]

    def iter_runs(self, start: int, end: int) -> Iterator[tuple[int, int, Properties]]:
        """The stretches between two positions in which the characters' properties are the same."""
        while start < end:
            piece, formatted = self._at(start, self._characters)
            stop = piece.start - (piece.offset - formatted.end) // piece.width
            stop = min(end, piece.end, stop if stop > start else end)
            yield start, stop, formatted.properties | piece.properties
            start = stop

    def paragraph_at(self, mark: int) -> tuple[int, Properties]:
        """The style and the properties of the paragraph that ends with the character at this position."""
        piece, formatted = self._at(mark, self._paragraphs)
        return formatted.style, formatted.properties | piece.properties

    def _at(self, position: int, formats: list[_Formatted]) -> tuple[_Piece, _Formatted]:
        piece = self._pieces[bisect_right(self._piece_ends, position)]
        offset = piece.offset + (position - piece.start) * piece.width
        index = bisect_right(formats, offset, key=lambda each: each.end)
        return piece, formats[index] if index < len(formats) else _Formatted(0, 0, {})

    def _read_pieces(self) -> list[_Piece]:
        cursor, shared = Cursor(self.structure(Structure.PIECES)), []
        while cursor.number("B") == 1:
            shared.append(parse_properties(cursor.take(cursor.number("H"))))
        positions, descriptors = _split_positions(cursor.take(cursor.number("I")), 8)
        pieces = []
        for (start, end), descriptor in zip(pairwise(positions), descriptors, strict=True):
            offset, change = Cursor(descriptor).unpack("2xIH")
            code = SHORT_CODES.get(change >> 1 & 0x7F)
            short = {code: bytes([change >> 8])} if code else {}
            place = ((offset ^ _COMPRESSED) // 2, 1) if offset & _COMPRESSED else (offset, 2)
            pieces.append(_Piece(start, end, *place, shared[change >> 1] if change & 1 else short))
        if sum(abs(piece.end - piece.start) for piece in pieces) > len(self.main) * 4:
            raise ValueError("there is more text than the file can hold")
        return pieces

    def _text_of(self, piece: _Piece) -> str:
        stored = Cursor(self.main, piece.offset).take((piece.end - piece.start) * piece.width)
        # The two halves of a rare character stay apart, since each has a position.
        return stored.decode("cp1252", "replace") if piece.width == 1 else "".join(map(chr, array.array("H", stored)))

    def _read_pages(self, which: Structure) -> list[_Formatted]:
        formats = []
        for entry in self.positions(which, 4)[1]:
            page = Cursor(self.main, (Cursor(entry).number("I") & 0x3FFFFF) * _PAGE).take(_PAGE)
            cursor = Cursor(page)
            for end in cursor.unpack(f"{page[-1] + 1}I")[1:]:
                if which is Structure.CHARACTER_PAGES:
                    at = 2 * cursor.number("B")
                    formats.append(_Formatted(end, 0, parse_properties(page[at + 1 :][: page[at]]) if at else {}))
                else:
                    formats.append(self._read_paragraph(end, page, 2 * cursor.number("B12x")))
        return sorted(formats, key=lambda each: each.end)

    def _read_paragraph(self, end: int, page: bytes, at: int) -> _Formatted:
        if not at:
            return _Formatted(end, 0, {})
        stored = page[at + 1 :][: 2 * page[at] - 1] if page[at] else page[at + 2 :][: 2 * page[at + 1]]
        properties = parse_properties(stored[2:])
        if IN_DATA_STREAM in properties and self._data:
            cursor = Cursor(self._data, number(properties, IN_DATA_STREAM))
            properties = parse_properties(cursor.take(cursor.number("H")))
        return _Formatted(end, int.from_bytes(stored[:2], "little"), properties)
