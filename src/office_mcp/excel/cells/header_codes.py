"""The `&` codes of printed headers and footers, and the plain text with `{fields}` that callers use instead."""

import re

SECTIONS = {"left": "&L", "center": "&C", "right": "&R"}
PICTURE = "{picture}"

_FIELD_CODES = {"page": "P", "pages": "N", "date": "D", "time": "T", "file": "F", "sheet": "A", "folder": "Z"}
_CODE_TEXTS = {code: f"{{{field}}}" for field, code in _FIELD_CODES.items()} | {"&": "&", "G": PICTURE}
_CODE = re.compile(r'&(?:"[^"]*"|K[0-9A-F]{2}[0-9A-F+-]\w{3}|\d+ ?|.)', re.DOTALL)
_FIELD = re.compile(r"\{\{(FIELDS)\}\}|\{(FIELDS)\}".replace("FIELDS", "|".join(_FIELD_CODES)))
_ARITHMETIC = re.compile(r"[+-]?\d")


def encode_section(text: str) -> str:
    """The codes that print this text. `{page}` is a field, and `{{page}}` is those letters in braces."""

    def code(field: re.Match[str]) -> str:
        if field[1]:
            return f"{{{field[1]}}}"
        # `&P-2` would print the page's number less two. Switching bold on and off ends the code.
        is_ambiguous = field[2] in ("page", "pages") and _ARITHMETIC.match(field.string, field.end())
        return f"&{_FIELD_CODES[field[2]]}" + ("&B&B" if is_ambiguous else "")

    return _FIELD.sub(code, text.replace("\r\n", "\n").replace("&", "&&"))


def decode_section(coded: str) -> str:
    """The text that codes print, without its fonts. Tabs separate sections, if there are several."""
    return _CODE.sub(lambda code: "\t" if code[0] in SECTIONS.values() else _CODE_TEXTS.get(code[0][1:], ""), coded)


def split_sections(coded: str) -> dict[str, str]:
    """The codes of each section of a whole header. What comes before any section's mark is centred."""
    names = {mark: name for name, mark in SECTIONS.items()}
    sections, current, start = dict.fromkeys(SECTIONS, ""), "center", 0
    for code in _CODE.finditer(coded):
        if code[0] in names:
            sections[current] += coded[start : code.start()]
            current, start = names[code[0]], code.end()
    sections[current] += coded[start:]
    return sections


def join_sections(sections: dict[str, str]) -> str:
    return "".join(mark + sections[name] for name, mark in SECTIONS.items() if sections.get(name))
