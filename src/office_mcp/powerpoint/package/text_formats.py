"""Reads and changes the formatting of text that is already in a shape or a cell."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from office_mcp.ooxml import xml
from office_mcp.ooxml.xml import Element
from office_mcp.powerpoint.package.inheritance import ALIGNMENTS, ResolvedParagraph, ResolvedRun, Spacing, TextFrame
from office_mcp.powerpoint.package.layout.measure import LINE
from office_mcp.powerpoint.package.markup import A, R, detach, emu, local_name, parse_percentage, points, properties_of
from office_mcp.powerpoint.package.rich_text import (
    NUMBERINGS,
    LinkIds,
    Paint,
    Paragraph,
    ParagraphStyle,
    RunStyle,
    Span,
    style_paragraph,
    style_run,
)
from office_mcp.powerpoint.package.slide_parts import Shape
from office_mcp.powerpoint.package.text import RUNS, level_of, runs_between
from office_mcp.powerpoint.package.theme import SLOTS, Theme

FITS = {"none": "noAutofit", "shrink": "normAutofit", "resize": "spAutoFit"}
_FRAME_ORDER = ["prstTxWarp", *FITS.values(), "scene3d", "sp3d", "flatTx", "extLst"]


@dataclass(frozen=True)
class FrameStyle:
    """How a shape holds its text. None leaves a setting as it is."""

    columns: int | None = None
    column_gap: float | None = None
    margins: tuple[float, ...] | None = None
    """Left, top, right and bottom."""
    wrap: bool | None = None
    fit: str | None = None
    """A key of FITS."""
    font_scale: float | None = None
    """How far `shrink` has shrunk the text. An open deck works this out itself."""


@dataclass(frozen=True)
class RunChange:
    """New formatting for the characters between two code points of a shape's text."""

    start: int
    end: int
    style: RunStyle


class ParagraphChange(NamedTuple):
    """New formatting for a paragraph, counted from 0."""

    at: int
    style: ParagraphStyle


def style_frame(body: Element, style: FrameStyle) -> None:
    frame = properties_of(body, "bodyPr")
    if style.columns:
        frame.set("numCol", str(style.columns))
    if style.column_gap is not None:
        frame.set("spcCol", emu(style.column_gap))
    frame.attrib.update({f"{side}Ins": emu(inset) for side, inset in zip("ltrb", style.margins or (), strict=False)})
    if style.wrap is not None:
        frame.set("wrap", "square" if style.wrap else "none")
    if style.fit:
        for earlier in [each for each in frame if local_name(each) in FITS.values()]:
            detach(earlier)
        scale = {"fontScale": str(round(style.font_scale * 100_000))} if style.font_scale else {}
        xml.insert_in_order(frame, frame.makeelement(A + FITS[style.fit], scale), _FRAME_ORDER)


def style_body(
    body: Element, runs: Sequence[RunChange], paragraphs: Sequence[ParagraphChange], link_ids: LinkIds
) -> None:
    for words in runs:
        for run in runs_between(body, words.start, words.end):
            style_run(properties_of(run, "rPr"), words.style, link_ids)
    elements = body.findall(f"{A}p")
    for change in paragraphs:
        style_paragraph(elements[change.at], change.style)


def stored_paint(theme: Theme, holder: Element | None) -> Paint | None:
    """Returns the colour in an element by its name if it is plainly one of the theme's, and else as #RRGGBB."""
    if holder is None or not len(holder):
        return None
    names = {slot: name for name, slot in SLOTS.items()}
    colour = theme.colour(holder) if len(holder[0]) else names.get(holder[0].get("val", "")) or theme.colour(holder)
    return Paint(colour) if colour else None


def frame_style_of(shape: Shape) -> FrameStyle:
    frame = TextFrame(shape)
    fit = {tag: name for name, tag in FITS.items()}["noAutofit" if frame.autofit is None else local_name(frame.autofit)]
    return FrameStyle(
        columns=int(frame.setting("numCol", "1")),
        column_gap=round(points(frame.setting("spcCol")), 2),
        margins=tuple(round(inset, 2) for inset in frame.insets),
        wrap=frame.setting("wrap") != "none",
        fit=fit,
        font_scale=parse_percentage(None if frame.autofit is None else frame.autofit.get("fontScale")),
    )


def _span(run: Element, shown: ResolvedRun, theme: Theme, links: Mapping[str, str]) -> Span:
    properties = next(run.iterfind(f"{A}rPr"), run)
    link = properties.find(f"{A}hlinkClick")
    style = RunStyle(
        bold=shown.bold,
        italic=shown.italic,
        underline=shown.underline,
        strike=properties.get("strike", "noStrike") != "noStrike",
        baseline=round(parse_percentage(properties.get("baseline"), 0) * 100),
        size=shown.size,
        colour=stored_paint(theme, properties.find(f"{A}solidFill")) or (Paint(shown.colour) if shown.colour else None),
        font=shown.font,
        link="" if link is None else links.get(link.get(f"{R}id", "")) or link.get("action", ""),
    )
    return Span(shown.text, style)


def _bullet_of(mark: Element | None) -> str:
    if mark is None or local_name(mark) == "buNone":
        return ""
    if local_name(mark) == "buAutoNum":
        return next((first for first, kind in NUMBERINGS.items() if kind == mark.get("type")), mark.get("type", ""))
    return mark.get("char", "picture")


def _paragraph_style(element: Element, shown: ResolvedParagraph, theme: Theme) -> ParagraphStyle:
    size = shown.runs[0].size * LINE

    def in_points(spacing: Spacing) -> float:
        return round(spacing.points + spacing.lines * size, 2)

    bullet = _bullet_of(shown.mark)
    return ParagraphStyle(
        level=level_of(element),
        align={code: name for name, code in ALIGNMENTS.items()}.get(shown.align),
        bullet=bullet,
        start=int(shown.mark.get("startAt", "1")) if shown.mark is not None and bullet in NUMBERINGS else None,
        bullet_colour=stored_paint(theme, element.find(f"{A}pPr/{A}buClr")),
        margin=round(shown.margin, 2),
        indent=round(shown.indent, 2),
        before=in_points(shown.before),
        after=in_points(shown.after),
        line=round(in_points(shown.line) / size, 2),
    )


def shown_paragraphs(shape: Shape, cell: Element | None = None) -> list[Paragraph]:
    """Returns the text of a shape or of its cell, with what it inherits filled in."""
    slide, body = shape.slide_part, shape.body if cell is None else cell.find(f"{A}txBody")
    links = {link.id: link.target for link in slide.package.relationships(slide.part)}
    elements = [] if body is None else body.findall(f"{A}p")
    return [
        Paragraph(
            tuple(
                _span(run, resolved, slide.theme, links)
                for run, resolved in zip(element.iterchildren(*RUNS), shown.runs, strict=False)
            ),
            _paragraph_style(element, shown, slide.theme),
        )
        for element, shown in zip(elements, TextFrame(shape, cell).paragraphs, strict=True)
    ]


def unmet_settings(asked: object, found: object) -> list[str]:
    """Names the settings of one style that another, which was read back, does not have."""

    def is_same(wanted: object, held: object) -> bool:
        if isinstance(wanted, float | int) and isinstance(held, float | int):
            return abs(wanted - held) < 0.06
        if isinstance(wanted, tuple) and isinstance(held, tuple) and len(wanted) == len(held):
            return all(map(is_same, wanted, held))
        return wanted == held

    return [
        name for name, value in vars(asked).items() if value is not None and not is_same(value, getattr(found, name))
    ]
