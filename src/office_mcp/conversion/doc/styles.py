"""The paragraph and character styles of a .doc file."""

from dataclasses import dataclass

from office_mcp.conversion.binary import Cursor
from office_mcp.conversion.doc import properties as sprm
from office_mcp.conversion.doc.markup import attribute_markup
from office_mcp.conversion.doc.properties import Properties
from office_mcp.conversion.doc.streams import Structure, WordStreams

_KINDS = {1: "paragraph", 2: "character"}
# A file has built-in styles' names in its own language. The numbers are the same everywhere.
_BUILT_IN = {0: "Normal", 29: "footnote text", 31: "header", 32: "footer", 34: "caption", 62: "Title", 74: "Subtitle"}
_BUILT_IN |= {level: f"heading {level}" for level in range(1, 10)} | {
    18 + level: f"toc {level}" for level in range(1, 10)
}
_DEEPEST = 20


@dataclass
class _Style:
    kind: str
    name: str
    base: int
    paragraph: Properties
    character: Properties


def _parse_style(stored: bytes, header_size: int) -> _Style | None:
    identity, kind_and_base = Cursor(stored).unpack("HH")
    if (kind := _KINDS.get(kind_and_base & 0xF)) is None:
        return None
    cursor, lists = Cursor(stored, header_size), []
    name = cursor.utf16(cursor.number("H"))
    cursor.position += 2
    for _ in range(2 if kind == "paragraph" else 1):
        length = int.from_bytes(stored[cursor.position : cursor.position + 2], "little")
        lists.append(stored[cursor.position + 2 :][:length])
        cursor.position += 2 + length + length % 2
    paragraph = sprm.parse_properties(lists[0][2:]) if kind == "paragraph" else {}
    if 1 <= (built_in := identity & 0xFFF) <= 9:
        paragraph = sprm.as_heading(paragraph, built_in)
    name = _BUILT_IN.get(built_in) or name.partition(",")[0]
    return _Style(kind, name, kind_and_base >> 4, paragraph, sprm.parse_properties(lists[-1]))


class Styles:
    """By the numbers that paragraphs and runs use. A style's id in the markup is `S` and its number."""

    def __init__(self, streams: WordStreams) -> None:
        self._styles: dict[int, _Style] = {}
        self._resolved: dict[int, Properties] = {}
        cursor = streams.cursor(Structure.STYLES) or Cursor(b"")
        count, header_size = Cursor(cursor.take(cursor.number("H"))).unpack("HH")
        for index in range(count):
            # Some programs state a shorter table than they write.
            stored = cursor.take(cursor.number("H"))
            if stored and (style := _parse_style(stored, header_size)):
                self._styles[index] = style

    def reference(self, tag: str, index: int) -> str:
        """An element that names the style, or nothing if there is none of the tag's kind."""
        style = self._styles.get(index)
        return (
            f'<w:{tag} w:val="S{index}"/>' if index and style and style.kind[0] == {"rStyle": "c"}.get(tag, "p") else ""
        )

    def resolved(self, index: int, depth: int = 0) -> Properties:
        """A style's properties of both kinds, with those that it inherits."""
        if (style := self._styles.get(index)) is None or depth > _DEEPEST:
            return {}
        if index not in self._resolved:
            inherited = self.resolved(style.base, depth + 1)
            self._resolved[index] = inherited | style.paragraph | sprm.with_toggles_resolved(style.character, inherited)
        return self._resolved[index]

    def markup(self, lists: int) -> str:
        """The content of the styles part."""
        return "".join(self._style_markup(index, style, lists) for index, style in self._styles.items())

    def _style_markup(self, index: int, style: _Style, lists: int) -> str:
        inherited = self.resolved(style.base)
        base = f'<w:basedOn w:val="S{style.base}"/>' if style.base in self._styles and style.base != index else ""
        paragraph = sprm.paragraph_markup(style.paragraph, inherited, lists)
        character = sprm.character_markup(sprm.with_toggles_resolved(style.character, inherited))
        return (
            f'<w:style w:type="{style.kind}" w:default="{index == 0:d}" w:styleId="S{index}">'
            f'<w:name w:val="{attribute_markup(style.name)}"/>{base}'
            f"{paragraph and f'<w:pPr>{paragraph}</w:pPr>'}{character and f'<w:rPr>{character}</w:rPr>'}</w:style>"
        )
