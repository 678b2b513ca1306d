"""SettableCellProperties.textRuns (the typings), and Range.Characters (the VBA reference)."""

import copy
from itertools import groupby
from types import SimpleNamespace

from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont

from tests.hosts.excel.formats import (
    UNDERLINES,
    RangeFont,
    html_colour,
    require_permitted,
    stored_colour,
    style_property,
)
from tests.hosts.excel.ranges import Range
from tests.hosts.members import com_members_of, forwarded, members_of

ATTRIBUTES = ("b", "i", "strike", "u", "vertAlign", "sz", "color")


def inline(font):
    return InlineFont(rFont=font.name, **{name: getattr(font, name) for name in ATTRIBUTES})


def characters_of(cell):
    parts = cell.value if isinstance(cell.value, CellRichText) else [cell.value]
    runs = [(part.text, part.font) if isinstance(part, TextBlock) else (part, inline(cell.font)) for part in parts]
    return [(character, copy.copy(font)) for text, font in runs for character in text]


def store(cell, characters):
    """Text in the cell's own font throughout is plain."""

    def look(font):
        return [font.rFont, *(getattr(font, name) or None for name in ATTRIBUTES[:-1]), html_colour(font.color)]

    groups = [list(group) for _, group in groupby(characters, lambda each: (look(each[1]), each[1].color))]
    runs = [TextBlock(group[0][1], "".join(text for text, _ in group)) for group in groups]
    is_plain = all(look(run.font) == look(inline(cell.font)) for run in runs)
    cell._value = "".join(run.text for run in runs) if is_plain else CellRichText(runs)


def of_characters(name, stored=lambda value: value):
    def write(self, value):
        characters = characters_of(self.cell)
        for _, font in characters[self.span]:
            setattr(font, name, stored(value))
        store(self.cell, characters)

    return property(fset=write)


def script(word):
    def write(self, on):
        characters = characters_of(self.cell)
        for _, font in characters[self.span]:
            if on or font.vertAlign == word:
                font.vertAlign = word if on else None
        store(self.cell, characters)

    return property(fset=write)


class CharactersFont:
    """With RangeFont's names, for the characters of a span."""

    bold, italic, strikethrough, name, size = map(of_characters, ("b", "i", "strike", "rFont", "sz"))
    color = of_characters("color", stored_colour)
    underline = of_characters("u", lambda word: {v: k for k, v in UNDERLINES.items()}.get(word, word.lower()))
    superscript, subscript = script("superscript"), script("subscript")

    def __init__(self, range, span):
        require_permitted(range, "formatCells")
        self.cell, self.span = range.sheet.cell(*range.bounds[:2]), span


@members_of(RangeFont)
class _:
    superscript = style_property("font", "vertAlign", lambda word: word == "superscript")
    subscript = style_property("font", "vertAlign", lambda word: word == "subscript")


@members_of(Range)
class _:
    def set_cell_properties(self, rows):
        ((properties,),), start = rows, 0
        self.sheet.cell(*self.bounds[:2])._value = "".join(run["text"] for run in properties["textRuns"])
        for run in properties["textRuns"]:
            font = CharactersFont(self, slice(start, start := start + len(run["text"])))
            for name, value in run["font"].items():
                setattr(font, name, value)


@com_members_of("excel", "Font")
class _:
    Superscript, Subscript = forwarded("superscript"), forwarded("subscript")


@com_members_of("excel", "Range")
class _:
    def Characters(self, start, length):
        """It counts UTF-16 units, as Len does."""
        units = str(self.content.sheet.cell(*self.content.bounds[:2]).value).encode("utf-16-le")
        span = slice(*(len(units[: 2 * at].decode("utf-16-le")) for at in (start - 1, start - 1 + length)))
        return SimpleNamespace(com_type="Characters", Font=type(self.Font)(CharactersFont(self.content, span)))
