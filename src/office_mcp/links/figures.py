"""Numbers as people write them in a sentence: 1,260,000, £1.26m, +5.0%."""

import calendar
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import get_args

from office_mcp.links.value_text import ENGLISH, Separators, format_linked_value

_SCALES = {"k": 3, "thousand": 3, "m": 6, "mm": 6, "mn": 6, "mio": 6, "million": 6, "b": 9, "bn": 9, "billion": 9}
_SCALES |= {"tn": 12, "trillion": 12}
_SPACES = " \u00a0\u202f"
_MINUS = "-−–"
MONTHS = "|".join(sorted({*calendar.month_name[1:], *calendar.month_abbr[1:], "Sept"}, key=len, reverse=True))
_DATE_BEFORE = re.compile(rf"(?:\d[-/:]|\b(?:{MONTHS})\s)$")
_DATE_AFTER = re.compile(rf"[-/:]\d|\s(?:{MONTHS})\b")


@dataclass(frozen=True)
class Figure:
    """A number found in text, with its value and the way that it is written."""

    start: int
    end: int
    text: str
    value: float
    tolerance: float
    """Half of its last digit."""
    digits: str
    """Without the zeros that only hold a place."""
    has_unit: bool
    format: str
    """The number format that writes other values in the same way."""
    separators: Separators
    scale: int
    """100 for "per cent" in words, which no number format can say."""
    power: int
    """Of ten, in its unit: 6 for "m", and -2 for a percentage."""

    def format_like(self, value: float) -> str:
        return format_linked_value(value * self.scale, self.format, self.separators)


@cache
def _pattern(separators: Separators) -> re.Pattern[str]:
    thousands = {" ": f"[{_SPACES}]", "'": "['’]"}.get(separators[1], re.escape(separators[1]))
    return re.compile(
        rf"(?<![\w.,])(?P<open>\()?(?P<sign>[+{re.escape(_MINUS)}])?(?P<currency>[$£€¥₹][{_SPACES}]?)?"
        rf"(?P<whole>[1-9]\d{{0,2}}(?:{thousands}\d{{3}}){{1,6}}|\d{{1,20}})"
        rf"(?:{re.escape(separators[5])}(?P<fraction>\d{{1,15}}))?(?![.,]?\d)"
        rf"(?P<unit>[{_SPACES}]?(?:%|per ?cent\b|(?:{'|'.join(_SCALES)})\b))?(?!\w)(?(open)\))",
        re.IGNORECASE,
    )


def _figure(found: re.Match[str], separators: Separators) -> Figure:
    sign, currency, whole, fraction, unit = (
        found[name] or "" for name in ("sign", "currency", "whole", "fraction", "unit")
    )
    plain, name = re.sub(r"\D", "", whole), unit.strip().lower()
    power = _SCALES.get(name, -2 if name else 0)
    number = ("0" if len(whole) > 3 and whole == plain else "#,##0") + ("." + "0" * len(fraction) if fraction else "")
    ending = f'"{unit[:-1]}"%' if name == "%" else "," * (max(power, 0) // 3) + f'"{unit}"'
    code = f'"{currency}"{number}{ending}'.replace('""', "")
    if sign == "+":
        code = f"+{code};-{code};{code}"
    elif found["open"] and not sign:
        code = f"{code};({code})"
    elif sign not in ("", "-"):
        code = f'{code};"{sign}"{code}'
    negative = sign in _MINUS if sign else bool(found["open"])
    magnitude = float(f"{plain}.{fraction}0e{power}")
    return Figure(
        *found.span(),
        found[0],
        -magnitude if negative else magnitude,
        0.5 * 10.0 ** (power - len(fraction)),
        (plain + fraction).lstrip("0") if fraction else plain.strip("0"),
        bool(unit or currency),
        code,
        separators,
        100 if power < 0 and name != "%" else 1,
        power,
    )


def figures_in(text: str, separators: Separators = ENGLISH) -> Iterator[Figure]:
    return (_figure(found, separators) for found in _pattern(separators).finditer(text))


def figure_of(text: str, separators: Separators | None = None) -> Figure | None:
    """If the text is one figure and no more. Without `separators`, the first kind that fits."""
    for each in [separators] if separators else get_args(Separators):
        if found := _pattern(each).fullmatch(text.strip()):
            return _figure(found, each)
    return None


def is_date(text: str, figure: Figure) -> bool:
    """Whether the figure is a year, or part of a date or a time."""
    if not figure.text.isdecimal():
        return False
    beside = _DATE_BEFORE.search(text[: figure.start][-12:]) or _DATE_AFTER.match(text, figure.end)
    return 1900 <= figure.value <= 2100 or (beside is not None and figure.value < 60)


def cuts_a_number(text: str, start: int, end: int) -> bool:
    before, quoted, after = text[:start], text[start:end], text[end:]
    return bool(
        (quoted[:1].isdecimal() and re.search(r"\d[.,]?$", before[-2:]))
        or (quoted[-1:].isdecimal() and re.match(r"[.,]?\d", after))
    )
