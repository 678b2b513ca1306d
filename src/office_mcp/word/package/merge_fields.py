"""The MERGEFIELDs of a paragraph, and the text that each shows for a value."""

import re
from dataclasses import dataclass
from datetime import datetime

from office_mcp.common.number_formats import format_value, number_format_fault
from office_mcp.ooxml.xml import Element
from office_mcp.word.package.controls import format_date
from office_mcp.word.package.cross_references import field_codes
from office_mcp.word.package.text_map import TextMap, TextPiece
from office_mcp.word.package.wordml import w

_CODE = re.compile(r'\s*MERGEFIELD\s+(?:"([^"]+)"|([^\s\\]+))(.*)', re.IGNORECASE | re.DOTALL)
_SWITCH = re.compile(r'\\([bf*@#])\s*(?:"([^"]*)"|([^\s\\]+))', re.IGNORECASE)
_NUMBER = re.compile(r"-?\d{1,15}(?:\.\d+)?")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_KEEPS_FORMAT = ("mergeformat", "charformat")


@dataclass(frozen=True)
class MergeField:
    """One field, with the place of its result in its paragraph's text."""

    element: Element
    """Its `begin` mark, or its `fldSimple`."""
    name: str
    switches: str
    pieces: list[TextPiece]
    stands_alone: bool
    """False if it is part of another field, such as IF, holds one, or ends in another paragraph."""

    @property
    def start(self) -> int:
        return self.pieces[0].start

    @property
    def end(self) -> int:
        return self.pieces[-1].end

    @property
    def has_own_format(self) -> bool:
        """Whether a switch gives the format of a number or a date."""
        return any(switch[1] in "#@" for switch in _SWITCH.finditer(self.switches))

    def format(self, value: str) -> tuple[str, list[str]]:
        """The text that the field shows for a value, and the switches that could not be applied."""
        before, after, skipped = "", "", []
        for switch in _SWITCH.finditer(self.switches) if value else ():
            kind, argument = switch[1].lower(), switch[2] or switch[3] or ""
            if kind == "b":
                before = argument
            elif kind == "f":
                after = argument
            elif (formatted := _apply_switch(kind, argument, value)) is None:
                skipped.append(switch[0])
            else:
                value = formatted
        return before + value + after, skipped


def _apply_switch(kind: str, argument: str, value: str) -> str | None:
    if kind == "#":
        # Word quotes literal text with apostrophes. Its `x`, and a picture with a decimal comma, are not Excel's.
        code = argument.replace("'", '"')
        is_understood = not re.search(r"x|,[0#]{1,2}(?![0#,])", re.sub('"[^"]*"', "", code))
        is_number = _NUMBER.fullmatch(value) and is_understood and not number_format_fault(code)
        # Word adds the sign without multiplying by a hundred.
        return (
            format_value(float(value), re.sub(r'("[^"]*")|%', lambda found: found[1] or r"\%", code))
            if is_number
            else None
        )
    if kind == "@":
        try:
            return format_date(datetime.fromisoformat(value), argument) if _ISO_DATE.match(value) else None
        except ValueError:
            return None
    cases = {
        "upper": value.upper(),
        "lower": value.lower(),
        "firstcap": value[:1].upper() + value[1:],
        "caps": re.sub(r"(?<!\S)\w", lambda letter: letter[0].upper(), value),
    }
    return value if argument.lower() in _KEEPS_FORMAT else cases.get(argument.lower())


def _nested_fields(text_map: TextMap) -> set[Element | None]:
    """The fields that lie in another or hold one, and those that do not end in this paragraph."""
    opened, nested = list[Element | None](), set[Element | None]()
    for piece in text_map.pieces:
        mark = piece.node.get(w("fldCharType"))
        if mark == "begin":
            opened.append(piece.node)
        if opened and piece.field is not opened[0]:
            nested.update([piece.field, *opened])
        if mark == "end" and opened:
            opened.pop()
    return nested.union(opened)


def merge_fields_in(paragraph: Element) -> list[MergeField]:
    if next(paragraph.iter(w("instrText"), w("fldSimple")), None) is None:
        return []
    text_map, fields = TextMap(paragraph), []
    nested = _nested_fields(text_map)
    for element, (code, _) in field_codes(text_map).items():
        if found := _CODE.match(code):
            own = [piece for piece in text_map.pieces if piece.field is element]
            fields.append(MergeField(element, found[1] or found[2], found[3], own, element not in nested))
    return fields
