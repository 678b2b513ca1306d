"""Word's binary properties ([MS-DOC] 2.6, Sprm), and the markup for those that are carried over."""

from datetime import datetime

from office_mcp.conversion.binary import Cursor

Properties = dict[int, bytes]
"""Each property's operand, by its code."""

DELETED, INSERTED, CHARACTER_STYLE, SYMBOL = 0x0800, 0x0801, 0x4A30, 0x6A09
INSERTED_BY, INSERTED_ON, DELETED_BY, DELETED_ON = 0x4804, 0x6805, 0x4863, 0x6864
IN_TABLE, ENDS_ROW, TABLE_DEPTH, ENDS_INNER_CELL, ENDS_INNER_ROW = 0x2416, 0x2417, 0x6649, 0x244B, 0x244C
CELL_DEFINITIONS, IN_DATA_STREAM = 0xD608, 0x6646
FORMAT_CHANGES = (0xCA57, 0xCA89, 0xC63F, 0xC66F, 0xD667, 0xD243)
TOGGLES = {0x0835: "b", 0x0836: "i", 0x083B: "caps", 0x083A: "smallCaps", 0x0837: "strike", 0x083C: "vanish"}
SHORT_CODES = {0x0C: 0x260A, 0x18: IN_TABLE, 0x19: ENDS_ROW, 0x41: DELETED, 0x42: INSERTED, 0x55: 0x0835}
SHORT_CODES |= {0x56: 0x0836, 0x57: 0x0837, 0x5C: 0x083C, 0x78: 0x2640}
"""The codes that a piece of a quickly saved document can name in seven bits."""

_LIST_LEVEL, _LIST, _OUTLINE_LEVEL, _ALIGNMENT, _OLD_ALIGNMENT = 0x260A, 0x460B, 0x2640, 0x2461, 0x2403
_LEFT, _OLD_LEFT, _FIRST_LINE, _OLD_FIRST_LINE = 0x845E, 0x840F, 0x8460, 0x8411
_SIZE, _UNDERLINE, _RAISED = 0x4A43, 0x2A3E, 0x2A48
_OPERAND_BYTES = (1, 1, 2, 4, 2, 2, None, 3)
_AS_THE_STYLE, _UNLIKE_THE_STYLE = 0x80, 0x81


def parse_properties(stored: bytes) -> Properties:
    """Some files pad a list or cut its last property short, which Word ignores."""
    found, position = {}, 0
    while position + 3 <= len(stored):
        code = int.from_bytes(stored[position : position + 2], "little")
        position += 2
        if code == CELL_DEFINITIONS:
            position, size = position + 2, max(int.from_bytes(stored[position : position + 2], "little") - 1, 0)
        elif (fixed := _OPERAND_BYTES[code >> 13]) is None:
            position, size = position + 1, stored[position]
        else:
            size = fixed
        found[code] = stored[position : position + size]
        position += size
    return found


def number(properties: Properties, *codes: int, default: int = 0) -> int:
    """The first of these that is set. A single byte has no sign."""
    operand = next((properties[code] for code in codes if code in properties), None)
    return default if operand is None else int.from_bytes(operand, "little", signed=len(operand) > 1)


def with_toggles_resolved(own: Properties, inherited: Properties) -> Properties:
    """Bold and its kind may be stored as the same as the style's, or as its opposite."""
    relative = [code for code in TOGGLES if number(own, code) in (_AS_THE_STYLE, _UNLIKE_THE_STYLE)]
    return own | {code: bytes([(number(inherited, code) ^ number(own, code)) & 1]) for code in relative}


def character_markup(properties: Properties) -> str:
    """The content of a `w:rPr`."""
    markup = "".join(
        f'<w:{tag} w:val="{number(properties, code) & 1}"/>' for code, tag in TOGGLES.items() if code in properties
    )
    if (size := number(properties, _SIZE)) > 0:
        markup += f'<w:sz w:val="{size}"/>'
    if _UNDERLINE in properties:
        markup += f'<w:u w:val="{"single" if number(properties, _UNDERLINE) else "none"}"/>'
    if raised := {1: "superscript", 2: "subscript"}.get(number(properties, _RAISED)):
        markup += f'<w:vertAlign w:val="{raised}"/>'
    return markup


def indent_markup(properties: Properties) -> str:
    attributes = ""
    if properties.keys() & {_LEFT, _OLD_LEFT}:
        attributes += f' w:left="{number(properties, _LEFT, _OLD_LEFT)}"'
    if properties.keys() & {_FIRST_LINE, _OLD_FIRST_LINE}:
        first = number(properties, _FIRST_LINE, _OLD_FIRST_LINE)
        attributes += f' w:{"hanging" if first < 0 else "firstLine"}="{abs(first)}"'
    return attributes and f"<w:ind{attributes}/>"


def paragraph_markup(own: Properties, inherited: Properties, lists: int) -> str:
    """The content of a `w:pPr` after its style. `lists` is how many the document defines."""
    markup = ""
    if own.keys() & {_LIST, _LIST_LEVEL}:
        both = inherited | own
        id, level = abs(number(both, _LIST)), min(number(both, _LIST_LEVEL), 8)
        markup += f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{id if id <= lists else 0}"/></w:numPr>'
    markup += indent_markup(own)
    alignments = {0: "left", 1: "center", 2: "right", 3: "both"}
    if alignment := alignments.get(number(own, _ALIGNMENT, _OLD_ALIGNMENT, default=-1)):
        markup += f'<w:jc w:val="{alignment}"/>'
    if _OUTLINE_LEVEL in own:
        markup += f'<w:outlineLvl w:val="{min(number(own, _OUTLINE_LEVEL), 9)}"/>'
    return markup


def as_heading(properties: Properties, level: int) -> Properties:
    """Word gives its built-in headings their outline level without storing it."""
    return properties | {_OUTLINE_LEVEL: bytes([level - 1])}


def date_of(packed: bytes) -> str | None:
    """A revision's time, to the minute."""
    bits = Cursor(packed.ljust(4, b"\0")).number("I")
    try:
        fields = 1900 + (bits >> 20 & 0x1FF), bits >> 16 & 0xF, bits >> 11 & 0x1F, bits >> 6 & 0x1F, bits & 0x3F
        return f"{datetime(*fields).isoformat()}Z"
    except ValueError:
        return None
