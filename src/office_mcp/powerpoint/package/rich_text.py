"""Formatted text as plain values, and writing it into a text body. In every style, None leaves a setting as it is."""

import copy
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

from lxml import etree

from office_mcp.ooxml import xml
from office_mcp.ooxml.xml import Element
from office_mcp.powerpoint.package.inheritance import ALIGNMENTS, ResolvedParagraph, TextFrame
from office_mcp.powerpoint.package.markup import FILLS, A, R, detach, emu, fragment, local_name, properties_of
from office_mcp.powerpoint.package.slide_parts import Shape, SlidePart
from office_mcp.powerpoint.package.text import iter_runs
from office_mcp.powerpoint.package.theme import fill_in, fill_markup

NUMBERINGS = {
    "1.": "arabicPeriod",
    "1)": "arabicParenR",
    "a.": "alphaLcPeriod",
    "a)": "alphaLcParenR",
    "A.": "alphaUcPeriod",
    "i.": "romanLcPeriod",
    "I.": "romanUcPeriod",
}
"""Each way to number paragraphs, by the mark of the first."""
_RUN_ORDER = ["ln", *FILLS, "effectLst", "effectDag", "highlight", "uLnTx", "uLn", "uFillTx", "uFill", "latin", "ea"]
_RUN_ORDER += ["cs", "sym", "hlinkClick", "hlinkMouseOver", "rtl", "extLst"]
_BULLET_COLOURS, _BULLET_FONTS = ["buClrTx", "buClr"], ["buFontTx", "buFont"]
_BULLET_SIZES = ["buSzTx", "buSzPct", "buSzPts"]
_BULLETS = ["buNone", "buAutoNum", "buChar", "buBlip"]
_PARAGRAPH_ORDER = ["lnSpc", "spcBef", "spcAft", *_BULLET_COLOURS, *_BULLET_SIZES, *_BULLET_FONTS]
_PARAGRAPH_ORDER += [*_BULLETS, "tabLst", "defRPr", "extLst"]

LinkIds = Callable[[str], str]
"""Returns the id of the relationship to an address."""


class Paint(NamedTuple):
    """A theme colour's name or #RRGGBB, made lighter (up to 1) or darker (down to -1) as in PowerPoint's palette."""

    colour: str
    brightness: float = 0
    saturation: float = 1
    """A share of the colour's own."""

    def lighter(self, amount: float) -> "Paint":
        return self._replace(brightness=round(min(max(self.brightness + amount, -1), 1), 2))


@dataclass(frozen=True)
class RunStyle:
    """The formatting of some characters."""

    bold: bool | None = None
    italic: bool | None = None
    underline: bool | None = None
    strike: bool | None = None
    baseline: int | None = None
    """Above the line, in percent of the font size."""
    size: float | None = None
    colour: Paint | None = None
    font: str | None = None
    link: str | None = None
    """An empty address removes the link."""


@dataclass(frozen=True)
class ParagraphStyle:
    """The formatting of a paragraph."""

    level: int | None = None
    """From 0."""
    align: str | None = None
    bullet: str | None = None
    """A character, a key of NUMBERINGS, or empty for no mark."""
    start: int | None = None
    bullet_colour: Paint | None = None
    margin: float | None = None
    indent: float | None = None
    before: float | None = None
    after: float | None = None
    line: float | None = None
    """In lines."""


@dataclass(frozen=True)
class Span:
    """Characters that are formatted alike. A vertical tab breaks the line."""

    text: str
    style: RunStyle = RunStyle()


@dataclass(frozen=True)
class Paragraph:
    """A paragraph's words and formatting."""

    spans: tuple[Span, ...]
    style: ParagraphStyle = ParagraphStyle()

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)

    def with_defaults(self, run: RunStyle, paragraph: ParagraphStyle | None = None) -> "Paragraph":
        """Returns it with these settings wherever it has none of its own."""
        spans = tuple(Span(span.text, overlay(run, span.style)) for span in self.spans or [Span("")])
        return Paragraph(spans, overlay(paragraph, self.style) if paragraph else self.style)


Style = TypeVar("Style", RunStyle, ParagraphStyle)


def overlay(base: Style, own: Style) -> Style:
    return replace(base, **{name: value for name, value in vars(own).items() if value is not None})


def plain_text(paragraphs: Sequence[Paragraph]) -> str:
    return "\n".join(paragraph.text for paragraph in paragraphs)


def paint_markup(paint: Paint) -> Element:
    fill = fill_markup(paint.colour)
    if paint.saturation != 1:
        etree.SubElement(fill[0], f"{A}satMod", val=str(round(paint.saturation * 100_000)))
    if paint.brightness:
        etree.SubElement(fill[0], f"{A}lumMod", val=str(round((1 - abs(paint.brightness)) * 100_000)))
    if paint.brightness > 0:
        etree.SubElement(fill[0], f"{A}lumOff", val=str(round(paint.brightness * 100_000)))
    return fill


def link_ids_of(slide: SlidePart) -> LinkIds:
    return lambda address: slide.package.relate(slide.part, address, "hyperlink", external=True)


def no_link_ids(address: str) -> str:
    """For text that is only measured."""
    return ""


def _remove(properties: Element, names: Sequence[str]) -> None:
    for child in [each for each in properties if local_name(each) in names]:
        detach(child)


def style_run(properties: Element, style: RunStyle, link_ids: LinkIds) -> None:
    switches = [
        ("b", style.bold, "1", "0"),
        ("i", style.italic, "1", "0"),
        ("u", style.underline, "sng", "none"),
        ("strike", style.strike, "sngStrike", "noStrike"),
    ]
    properties.attrib.update({name: on if value else off for name, value, on, off in switches if value is not None})
    if style.baseline is not None:
        properties.set("baseline", str(style.baseline * 1000))
    if style.size:
        properties.set("sz", str(round(style.size * 100)))
    if style.colour:
        if (earlier := fill_in(properties)) is not None:
            detach(earlier)
        xml.insert_in_order(properties, paint_markup(style.colour), _RUN_ORDER)
    if style.font:
        _remove(properties, ["latin"])
        xml.insert_in_order(properties, properties.makeelement(f"{A}latin", typeface=style.font), _RUN_ORDER)
    if style.link is not None:
        _remove(properties, ["hlinkClick"])
    if style.link:
        link = properties.makeelement(f"{A}hlinkClick", {f"{R}id": link_ids(style.link)})
        xml.insert_in_order(properties, link, _RUN_ORDER)


def _bullet_markup(bullet: str, start: int | None) -> list[Element]:
    if not bullet:
        return [etree.Element(f"{A}buNone")]
    if bullet in NUMBERINGS:
        numbering = {"type": NUMBERINGS[bullet]} | ({"startAt": str(start)} if start and start > 1 else {})
        font = etree.Element(f"{A}buFont", typeface="+mn-lt")
        return [etree.Element(f"{A}buSzTx"), font, etree.Element(f"{A}buAutoNum", numbering)]
    # The template's bullet font may be Wingdings, in which the character would be another sign.
    return [etree.Element(f"{A}buFont", typeface="Arial"), etree.Element(f"{A}buChar", char=bullet)]


def style_paragraph(paragraph: Element, style: ParagraphStyle) -> None:
    if style == ParagraphStyle():
        return
    properties, added = properties_of(paragraph, "pPr"), list[Element]()
    lengths = {"marL": style.margin, "indent": style.indent}
    properties.attrib.update({name: emu(length) for name, length in lengths.items() if length is not None})
    if style.level is not None:
        properties.set("lvl", str(style.level))
    if style.align:
        properties.set("algn", ALIGNMENTS[style.align])
    spacings = [
        ("lnSpc", "spcPct", style.line, 100_000),
        ("spcBef", "spcPts", style.before, 100),
        ("spcAft", "spcPts", style.after, 100),
    ]
    for name, unit, amount, factor in spacings:
        if amount is not None:
            _remove(properties, [name])
            added.append(spacing := properties.makeelement(A + name))
            etree.SubElement(spacing, A + unit, val=str(round(amount * factor)))
    if style.bullet_colour:
        _remove(properties, _BULLET_COLOURS)
        added.append(colour := paint_markup(style.bullet_colour))
        colour.tag = f"{A}buClr"
    if style.bullet is not None:
        _remove(properties, [*_BULLET_SIZES, *_BULLET_FONTS, *_BULLETS])
        added += _bullet_markup(style.bullet, style.start)
    for child in added:
        xml.insert_in_order(properties, child, _PARAGRAPH_ORDER)


def _reads_right_to_left(text: str) -> bool:
    """By most of its words, since Arabic or Hebrew may well start with a Latin name."""
    if text.isascii():
        return False
    directions = [set(map(unicodedata.bidirectional, word)) for word in text.split()]
    return sum(bool(each & {"R", "AL"}) for each in directions) > sum("L" in each for each in directions)


def align_with_direction(shape: Shape) -> None:
    """Text that reads from the right starts at the right. `algn` names a side, whatever the direction."""
    if shape.body is not None and shape.body.find(f"{A}p/{A}pPr[@rtl='1']") is not None:
        for element, resolved in zip(shape.body.iterfind(f"{A}p"), TextFrame(shape).paragraphs, strict=True):
            if resolved.align == ALIGNMENTS["left"] and element.find(f"{A}pPr[@rtl='1']") is not None:
                style_paragraph(element, ParagraphStyle(align="right"))


def write_paragraphs(body: Element, paragraphs: Sequence[Paragraph], link_ids: LinkIds) -> None:
    """Replaces a body's text. Nothing of the earlier text's formatting stays."""
    _remove(body, ["p"])
    for shrunk in body.iterfind(f"{A}bodyPr/{A}normAutofit"):
        shrunk.attrib.clear()
    for paragraph in paragraphs or [Paragraph(())]:
        element = etree.SubElement(body, f"{A}p")
        style_paragraph(element, paragraph.style)
        if _reads_right_to_left(paragraph.text):
            properties_of(element, "pPr").set("rtl", "1")
        for span in paragraph.spans:
            properties = element.makeelement(f"{A}rPr")
            style_run(properties, span.style, link_ids)
            element.extend(iter_runs(span.text, properties if len(properties) or properties.attrib else None))
        if paragraph.spans and not paragraph.text:
            style_run(etree.SubElement(element, f"{A}endParaRPr"), paragraph.spans[0].style, link_ids)


def copy_with_text(shape: Shape, paragraphs: Sequence[Paragraph]) -> Shape:
    """Returns a copy of the shape that is on no slide and holds these paragraphs, to measure them or see what they
    inherit.
    """
    trial = Shape(shape.slide_part, copy.deepcopy(shape.node), shape.path, shape.group)
    if (body := trial.body) is None:
        trial.element.append(body := fragment("<p:txBody><a:bodyPr/></p:txBody>"))
    write_paragraphs(body, paragraphs, no_link_ids)
    return trial


def level_formats(shape: Shape) -> Sequence[ResolvedParagraph]:
    """Returns what unformatted text in the shape would look like, at each of the nine levels."""
    samples = [Paragraph((Span("x"),), ParagraphStyle(level=level)) for level in range(9)]
    return TextFrame(copy_with_text(shape, samples)).paragraphs


def hanging_bullet(style: ParagraphStyle, size: float) -> ParagraphStyle:
    """Returns the style with the indents that its mark, or the lack of one, needs at this font size."""
    step = round(size * (1.7 if style.bullet in NUMBERINGS else 1.0))
    hang = step if style.bullet else 0
    return replace(style, margin=(style.level or 0) * round(size * 1.2) + hang, indent=-hang)


def with_template_bullets(style: ParagraphStyle, inherited: ResolvedParagraph, size: float) -> ParagraphStyle:
    """Leaves the mark to the template where that gives the paragraph what it asks for: a bullet, or none."""
    is_numbered = inherited.mark is not None and local_name(inherited.mark) == "buAutoNum"
    hangs_for_nothing = not style.bullet and inherited.indent < 0
    if is_numbered or hangs_for_nothing or style.bullet in NUMBERINGS or bool(style.bullet) != inherited.bulleted:
        return hanging_bullet(style, size)
    return replace(style, bullet=None)
