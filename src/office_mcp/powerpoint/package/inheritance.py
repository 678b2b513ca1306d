"""Resolves the formatting that text inherits from its layout, master and theme."""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from office_mcp.common.scripts import script_of, scripts_in
from office_mcp.ooxml.xml import Element
from office_mcp.powerpoint.package.markup import A, P, parse_flag, parse_percentage, points
from office_mcp.powerpoint.package.slide_parts import Shape
from office_mcp.powerpoint.package.text import RUNS, level_of, run_text
from office_mcp.powerpoint.package.theme import FONT_ELEMENTS, fill_in
from office_mcp.powerpoint.probes import FOOTER_ROLES

ALIGNMENTS = {"left": "l", "center": "ctr", "right": "r", "justify": "just"}
ANCHORS = {"top": "t", "middle": "ctr", "bottom": "b"}
# The codes by which a theme lists its fonts: by the first word of a letter's Unicode name, and for Han by language.
_SCRIPT_CODES = {"HIRAGANA": "Jpan", "KATAKANA": "Jpan", "HANGUL": "Hang", "ARABIC": "Arab", "HEBREW": "Hebr"}
_SCRIPT_CODES |= {"THAI": "Thai", "DEVANAGARI": "Deva", "BENGALI": "Beng", "TAMIL": "Taml", "TELUGU": "Telu"}
_HAN_CODES = {"ja": "Jpan", "ko": "Hang", "zh-TW": "Hant", "zh-HK": "Hant", "zh-MO": "Hant"}


@dataclass(frozen=True)
class ResolvedRun:
    """A run of text with the formatting that it is shown in."""

    text: str
    font: str
    size: float
    colour: str | None
    bold: bool
    italic: bool
    underline: bool
    capitals: bool
    spacing: float
    other_fonts: Mapping[str, str]
    """`font` is for Latin letters. These are for the other scripts in the text; empty if the deck names none."""


@dataclass(frozen=True)
class Spacing:
    """A distance between lines or paragraphs, in lines or in points."""

    lines: float = 0
    points: float = 0


@dataclass(frozen=True)
class ResolvedParagraph:
    """A paragraph with the alignment, indents and spacing that it is shown with."""

    runs: Sequence[ResolvedRun]
    """An empty paragraph has one with no text."""
    align: str
    margin: float
    indent: float
    bulleted: bool
    line: Spacing
    before: Spacing
    after: Spacing
    mark: Element | None = None
    """The element that gives it a bullet, a number or neither."""


def _attribute(sources: Sequence[Element], name: str, default: str = "") -> str:
    return next((value for source in sources if (value := source.get(name)) is not None), default)


def _child(sources: Sequence[Element], *names: str) -> Element | None:
    return next((child for source in sources for child in source.iterchildren(*(A + name for name in names))), None)


def _read_spacing(sources: Sequence[Element], name: str, lines: float = 0) -> Spacing:
    if (found := _child(sources, name)) is None or not len(found):
        return Spacing(lines)
    value = found[0].get("val", "0")
    return Spacing(parse_percentage(value)) if found[0].tag == f"{A}spcPct" else Spacing(points=float(value) / 100)


class TextFrame:
    """The text of a shape, or of one of a table's cells."""

    def __init__(self, shape: Shape, cell: Element | None = None) -> None:
        self._shape = shape
        self._theme = shape.slide_part.theme
        self._in_cell = cell is not None
        self._body = shape.body if cell is None else cell.find(f"{A}txBody")
        bodies = [each.body for each in shape.lineage] if cell is None else [self._body]
        self._frames = [found for body in bodies if body is not None for found in body.iterfind(f"{A}bodyPr")]
        self._lists = [found for body in bodies if body is not None for found in body.iterfind(f"{A}lstStyle")]
        package, master = shape.slide_part.package, shape.slide_part.lineage[-1].root
        if cell is not None:
            self._defaults = master.findall(f"{P}txStyles/{P}otherStyle")
        elif shape.role in (None, *FOOTER_ROLES):
            self._defaults = package.xml(package.main_part).findall(f"{P}defaultTextStyle")
        else:
            self._defaults = master.findall(f"{P}txStyles/{P}{'title' if shape.role == 'title' else 'body'}Style")

    def setting(self, name: str, default: str = "") -> str:
        return _attribute(self._frames, name, default)

    @property
    def insets(self) -> tuple[float, ...]:
        """The margins between the frame and its text: left, top, right and bottom."""
        return tuple(points(self.setting(f"{side}Ins"), 7.2 if side in "lr" else 3.6) for side in "ltrb")

    @property
    def autofit(self) -> Element | None:
        return _child(self._frames, "noAutofit", "normAutofit", "spAutoFit")

    @cached_property
    def paragraphs(self) -> Sequence[ResolvedParagraph]:
        return list(self._iter_paragraphs())

    def _iter_paragraphs(self) -> Iterator[ResolvedParagraph]:
        for paragraph in () if self._body is None else self._body.iterfind(f"{A}p"):
            level = f"{A}lvl{level_of(paragraph) + 1}pPr"
            near, far = (
                [each for held in lists for each in held.iterfind(level)] for lists in (self._lists, self._defaults)
            )
            sources = [*paragraph.findall(f"{A}pPr"), *near, *far]
            own, usual = ([each for held in levels for each in held.iterfind(f"{A}defRPr")] for levels in (near, far))
            runs = [
                self._run(run_text(run), [*run.findall(f"{A}rPr"), *own], usual)
                for run in paragraph.iterchildren(*RUNS)
            ]
            mark = _child(sources, "buNone", "buChar", "buAutoNum", "buBlip")
            yield ResolvedParagraph(
                runs or [self._run("", [*paragraph.findall(f"{A}endParaRPr"), *own], usual)],
                _attribute(sources, "algn", "l"),
                points(_attribute(sources, "marL")),
                points(_attribute(sources, "indent")),
                mark is not None and mark.tag != f"{A}buNone",
                _read_spacing(sources, "lnSpc", 1),
                _read_spacing(sources, "spcBef"),
                _read_spacing(sources, "spcAft"),
                mark,
            )

    def _run(self, text: str, own: list[Element], usual: list[Element]) -> ResolvedRun:
        sources = own + usual
        latin = _child(sources, "latin")
        spacing = _attribute(sources, "spc", "0")
        return ResolvedRun(
            text,
            self._theme.font("+mn-lt" if latin is None else latin.get("typeface", "")),
            float(_attribute(sources, "sz", "1800")) / 100,
            self._colour(own, usual),
            parse_flag(_attribute(sources, "b")),
            parse_flag(_attribute(sources, "i")),
            _attribute(sources, "u", "none") != "none",
            _attribute(sources, "cap") == "all",
            points(spacing) if spacing[-1].isalpha() else float(spacing) / 100,
            {script: self._script_font(script, text, sources) for script in scripts_in(text) - {"latin"}},
        )

    def _script_font(self, script: str, text: str, sources: list[Element]) -> str:
        named, slot = _child(sources, FONT_ELEMENTS[script]), FONT_ELEMENTS[script]
        letters = {unicodedata.name(each, " ").split(" ")[0] for each in text if script_of(each) == script}
        languages = [_attribute(sources, name) for name in ("lang", "altLang")]
        by_language = [code for prefix, code in _HAN_CODES.items() for each in languages if each.startswith(prefix)]
        codes = [code for letter, code in _SCRIPT_CODES.items() if letter in letters] + by_language + ["Hans"]
        return self._theme.font(f"+mn-{slot}" if named is None else named.get("typeface", ""), codes[0])

    def _colour(self, own: list[Element], usual: list[Element]) -> str | None:
        """A shape's style comes after what the text and its placeholders say, and before the deck's defaults."""
        styled = [
            each
            for shape in self._shape.lineage
            for each in shape.element.iterfind(f"{P}style/{A}fontRef")
            if len(each)
        ]
        for holder in (*map(fill_in, own), *styled):
            if holder is not None:
                return self._theme.colour(holder)
        if self._in_cell:
            # The table's style decides.
            return None
        fill = next((each for each in map(fill_in, usual) if each is not None), None)
        return self._theme.slot_colour("tx1") if fill is None else self._theme.colour(fill)
