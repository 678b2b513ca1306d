"""The list definitions of a .doc file, from which its clause numbers are worked out."""

from office_mcp.conversion.binary import Cursor
from office_mcp.conversion.doc.markup import attribute_markup
from office_mcp.conversion.doc.properties import indent_markup, parse_properties
from office_mcp.conversion.doc.streams import Structure, WordStreams

_FORMATS = {0: "decimal", 1: "upperRoman", 2: "lowerRoman", 3: "upperLetter", 4: "lowerLetter", 5: "ordinal"}
_FORMATS |= {6: "cardinalText", 7: "ordinalText", 14: "decimalFullWidth", 18: "decimalEnclosedCircle"}
_FORMATS |= {22: "decimalZero", 23: "bullet", 37: "chineseCounting", 39: "chineseCountingThousand", 45: "hebrew1"}
_FORMATS |= {11: "japaneseCounting", 58: "russianLower", 59: "russianUpper", 255: "none"}
_LEVELS = 9
_NO_STYLE = 0xFFF


def _level(cursor: Cursor, index: int, style: int = _NO_STYLE) -> str:
    start, format, flags, character_bytes, paragraph_bytes, restart = cursor.unpack("iBB18xBBBx")
    indent = indent_markup(parse_properties(cursor.take(paragraph_bytes)))
    cursor.take(character_bytes)
    text = cursor.utf16(cursor.number("H"))
    # A bullet is mostly a character of a symbol font, and fonts are not carried over.
    text = "•" if _FORMATS.get(format) == "bullet" else text.translate({at: f"%{at + 1}" for at in range(_LEVELS)})
    return (
        f'<w:lvl w:ilvl="{index}"><w:start w:val="{start}"/><w:numFmt w:val="{_FORMATS.get(format, "decimal")}"/>'
        + (f'<w:lvlRestart w:val="{restart}"/>' if flags & 0x08 else "")
        + ("" if style == _NO_STYLE else f'<w:pStyle w:val="S{style}"/>')
        + ("<w:isLgl/>" if flags & 0x04 else "")
        + f'<w:lvlText w:val="{attribute_markup(text)}"/><w:pPr>{indent}</w:pPr></w:lvl>'
    )


def _override(cursor: Cursor) -> str:
    start, flags = cursor.unpack("iI")
    index, has_start, has_format = flags & 0x0F, flags & 0x10, flags & 0x20
    if has_format:
        # The level that follows begins with its own start, which is the one that counts.
        start = Cursor(cursor.data, cursor.position).number("i")
    level = _level(cursor, index) if has_format else ""
    restart = f'<w:startOverride w:val="{start}"/>' if has_start else ""
    return f'<w:lvlOverride w:ilvl="{index}">{restart}{level}</w:lvlOverride>'


def numbering_markup(streams: WordStreams) -> tuple[str, int]:
    """The content of the numbering part, and how many lists it has. Their ids count from 1, as in the file."""
    definitions, uses = streams.cursor(Structure.LISTS), streams.cursor(Structure.LIST_USES)
    if definitions is None or uses is None:
        return "", 0
    markup, positions = "", {}
    headers = [definitions.unpack("i4x9HBx") for _ in range(definitions.number("H"))]
    for position, (id, *styles, flags) in enumerate(headers):
        positions[id] = position
        levels = "".join(_level(definitions, index, styles[index]) for index in range(1 if flags & 1 else _LEVELS))
        markup += f'<w:abstractNum w:abstractNumId="{position}">{levels}</w:abstractNum>'
    entries = [uses.unpack("i8xB3x") for _ in range(uses.number("I"))]
    for number, (id, override_count) in enumerate(entries, 1):
        uses.position += 4
        overrides = "".join(_override(uses) for _ in range(override_count))
        if id in positions:
            markup += f'<w:num w:numId="{number}"><w:abstractNumId w:val="{positions[id]}"/>{overrides}</w:num>'
    return markup, len(entries)
