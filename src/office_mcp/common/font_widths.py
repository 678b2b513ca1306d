"""How wide text is, whether or not this machine has the font.

`metrics_of` is as exact as this machine allows. `estimate_width` is rougher, and the same on every machine.
"""

import os
import sys
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from office_mcp.common.font_tables import WIDTHS

_SAME_WIDTHS = {"helvetica": "Arial", "liberation sans": "Arial", "carlito": "Calibri", "calibri light": "Calibri"}
_SAME_WIDTHS |= {"times": "Times New Roman", "liberation serif": "Times New Roman"} | {n.lower(): n for n, _ in WIDTHS}
# Rough widths beside Arial's, for a font that is neither known nor installed.
_WIDTH_BESIDE_ARIAL = {
    "narrow": 0.82,
    "condensed": 0.85,
    "verdana": 1.14,
    "black": 1.18,
    "aptos": 0.96,
    "garamond": 0.86,
}
_WIDTH_BESIDE_ARIAL |= {
    "corbel": 0.91,
    "candara": 0.92,
    "cambria": 0.95,
    "gill sans": 0.9,
    "century gothic": 1.07,
    "script": 0.85,
}
_MONOSPACED = ("courier", "mono", "consolas")
_WIDE = {"—": 1.0, "…": 1.0, "’": 0.22, "‘": 0.22, "“": 0.4, "”": 0.4, "\u00a0": 0.25, "\t": 2.0}

# The width of a digit as a share of the font's size, and of other characters in digits.
_DIGITS = {"calibri": 0.507, "aptos narrow": 0.507, "arial narrow": 0.456, "times new roman": 0.5, "verdana": 0.636}
_USUAL_DIGIT = 0.556
_FIXED_PITCH = {"courier new": 0.6, "consolas": 0.55}
_IN_DIGITS = {
    **dict.fromkeys(" .,:;'!|iIjl", 0.5),
    **dict.fromkeys('-()[]/\\"ftr', 0.7),
    **dict.fromkeys("mwMW%@", 1.7),
}


def is_full_width(character: str) -> bool:
    return unicodedata.east_asian_width(character) in "WF"


def estimate_width(text: str, font: str) -> float:
    """Returns the text's width in font sizes. It errs on the wide side, since a number that does not fit shows ####."""

    def digits(letter: str) -> float:
        if is_full_width(letter):
            return 2
        if font.lower() in _FIXED_PITCH:
            return 1
        return _IN_DIGITS.get(letter, 1.25 if letter.isupper() else 1)

    return sum(map(digits, text)) * (_DIGITS | _FIXED_PITCH).get(font.lower(), _USUAL_DIGIT)


@dataclass(frozen=True)
class Metrics:
    """The widths of one font's characters."""

    advance: Callable[[str], float]
    """A character's width, in font sizes."""
    exact: bool

    def width(self, text: str, size: float) -> float:
        return sum(map(self.advance, text)) * size


def _folders() -> list[Path]:
    home = Path.home()
    if sys.platform == "win32":
        local = Path(os.environ.get("LOCALAPPDATA", home)) / "Microsoft"
        return [Path(os.environ.get("WINDIR", "C:/Windows")) / "Fonts", local / "Windows/Fonts", local / "FontCache/4"]
    if sys.platform == "darwin":
        office = Path("/Applications/Microsoft PowerPoint.app/Contents/Resources/DFonts")
        return [Path("/System/Library/Fonts"), Path("/Library/Fonts"), home / "Library/Fonts", office]
    return [Path("/usr/share/fonts"), Path("/usr/local/share/fonts"), home / ".local/share/fonts", home / ".fonts"]


@cache
def font_files() -> list[Path]:
    """The fonts that are installed, Office's own included."""
    return [path for folder in _folders() for path in sorted(folder.rglob("*.[otOT][tT][fcFC]"))]


def _installed_widths(family: str, bold: bool) -> Callable[[str], float] | None:
    from PIL import ImageFont

    # Opening every font takes seconds. A font's file, or in Office's cache its folder, starts like its name.
    start, found = family[:3], {}
    for path in font_files():
        if path.name.lower().startswith(start) or path.parent.name.lower() == family:
            try:
                font = ImageFont.truetype(path, 1000, layout_engine=ImageFont.Layout.BASIC)
            except OSError:
                continue
            name, style = (str(each).lower() for each in font.getname())
            if family in (name, f"{name} {style}"):
                found["regular" if style in ("book", "roman") or family != name else style] = font
    chosen = (found.get("bold") if bold else None) or found.get("regular")
    return None if chosen is None else lambda character: chosen.getlength(character) / 1000


def _table_widths(family: str, bold: bool, scale: float = 1) -> Callable[[str], float]:
    widths = {chr(code): int(width) / 1000 for code, width in enumerate(WIDTHS[family, bold].split(), 32)}

    def advance(character: str) -> float:
        base = unicodedata.normalize("NFD", character)[0]
        return scale * (widths.get(base) or _WIDE.get(base) or widths["H" if base.isupper() else "n"])

    return advance


@cache
def metrics_of(font: str, bold: bool) -> Metrics:
    family = font.lower()
    measure = _table_widths(_SAME_WIDTHS[family], bold) if family in _SAME_WIDTHS else _installed_widths(family, bold)
    monospaced = any(word in family for word in _MONOSPACED)
    scale = next((scale for word, scale in _WIDTH_BESIDE_ARIAL.items() if word in family), 1)
    narrow = measure or ((lambda character: 0.6) if monospaced else _table_widths("Arial", bold, scale))

    @cache
    def advance(character: str) -> float:
        if unicodedata.combining(character):
            return 0
        # Office takes these from another font, in which each is a square.
        return 1 if is_full_width(character) else narrow(character)

    return Metrics(advance, exact=measure is not None)
