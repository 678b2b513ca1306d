"""OpenFormula, in which an .ods file stores formulas, as Excel spells it."""

import re
from collections.abc import Mapping

from office_mcp.excel.cells.addresses import quoted_sheet
from office_mcp.excel.formulas.functions import KNOWN, file_name_of

_TOKEN = re.compile(
    r"""(?P<text>"(?:[^"]|"")*") | \[(?P<reference>(?:'(?:[^']|'')*'|[^]'])*)\] | (?P<function>[A-Za-z_][\w.]*)\( |
        (?P<array>\{(?:"(?:[^"]|"")*"|[^}"])*\}) | (?P<error>\#[A-Z/0]+[!?]?) | (?P<symbol>[;~!']|\$\$)""",
    re.VERBOSE,
)
_CORNER = r"\$?('(?:[^']|'')*'|[^.:'\]]*)\.(\$?[A-Z]*\$?[0-9]*)"
_RANGE = re.compile(rf"{_CORNER}(?::{_CORNER})?")
_IN_AN_ARRAY = re.compile(r'"(?:[^"]|"")*"|[;|]|\(\)')
_SYMBOLS = {";": ",", "~": ",", "!": " ", "$$": ""}
_RENAMED = {"FORMULA": "FORMULATEXT", "SKEWP": "SKEW.P", "FDIST": "F.DIST", "FINV": "F.INV", "CHISQINV": "CHISQ.INV"}
# OpenFormula's functions of these names treat negative numbers, or take arguments, in another way than Excel's.
_DIFFERENT = ("CEILING", "FLOOR")
_VENDOR = re.compile(r"^(?:COM\.MICROSOFT|LEGACY)\.")


def reference_text(reference: str, sheets: Mapping[str, str]) -> str:
    """From one such as `$Sheet1.A1:.B2`. `sheets` gives each one's new name. Raises KeyError if Excel has none."""
    if "#REF!" in reference:
        return "#REF!"
    if not (match := _RANGE.fullmatch(reference)):
        raise KeyError(reference)
    first_sheet, first, last_sheet, last = match.groups()
    stored = (name[1:-1].replace("''", "'") if name[0] == "'" else name for name in (first_sheet, last_sheet) if name)
    names = list(dict.fromkeys(sheets[name] for name in stored))
    cells = first if last is None or (names[1:] and last == first) else f"{first}:{last}"
    if all(quoted_sheet(name) == name for name in names):
        return f"{':'.join(names)}!{cells}" if names else cells
    return "'" + ":".join(names).replace("'", "''") + f"'!{cells}"


def _function(name: str) -> str:
    plain = _RENAMED.get(name) or _VENDOR.sub("", name)
    if plain not in KNOWN or name in _DIFFERENT:
        raise KeyError(name)
    return f"{file_name_of(plain)}("


def formula_text(stored: str, sheets: Mapping[str, str]) -> str | None:
    """None if it has something that Excel lacks, or refers to another file."""

    def translate(token: re.Match[str]) -> str:
        if token.lastgroup == "reference":
            return reference_text(token["reference"], sheets)
        if token.lastgroup == "function":
            return _function(token["function"].upper())
        if token.lastgroup == "array":
            return _IN_AN_ARRAY.sub(lambda each: {";": ",", "|": ";", "()": ""}.get(each[0], each[0]), token[0])
        return _SYMBOLS[token[0]] if token.lastgroup == "symbol" else token[0]

    # Excel writes its own syntax, under this prefix.
    if stored.startswith("msoxl:="):
        return stored.removeprefix("msoxl:=")
    try:
        return _TOKEN.sub(translate, re.sub(r"^(?:(?:of|oooc):)?=?", "", stored))
    except KeyError:
        return None
