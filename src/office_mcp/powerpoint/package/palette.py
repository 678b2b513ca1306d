"""Chooses, from a template's own colours, those that can be read on one of its slides."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from office_mcp.common.colours import BLACK, WHITE, contrast_ratio
from office_mcp.powerpoint.package.rich_text import Paint, Paragraph, Span, paint_markup
from office_mcp.powerpoint.package.theme import SLOTS, Theme

READABLE = 4.5
"""WCAG 2's contrast for text of any size."""
_EASY = 7
_NEUTRALS = ("text1", "background1", "text2", "background2")
_PALETTE = (0, 0.05, 0.15, 0.25, 0.35, 0.4, 0.5, 0.6, 0.75, 0.8, 0.9, -0.05, -0.1, -0.15, -0.25, -0.35, -0.5, -0.75)
_STEPS = (0, 0.1, 0.25, 0.35, 0.5, 0.6, 0.75, 0.9)

Status = Literal["good", "warning", "bad"]


class StatusColours(NamedTuple):
    """The fixed colours of a status. Green has to stay green whatever the brand's colours are."""

    fill: str
    on_light: str
    on_dark: str


STATUS_COLOURS = {
    "good": StatusColours("#D3EEDB", "#176B39", "#8FE3A8"),
    "warning": StatusColours("#FCE9BD", "#805000", "#FFD37A"),
    "bad": StatusColours("#F9D6D3", "#A8201A", "#FFB0A8"),
}


def rgb_of(theme: Theme, paint: Paint) -> str:
    return theme.colour(paint_markup(paint)) or BLACK


def is_dark(colour: str) -> bool:
    return contrast_ratio(colour, WHITE) > contrast_ratio(colour, BLACK)


def paint_for(theme: Theme, colour: str) -> Paint:
    """Returns #RRGGBB as a colour of the theme or of the palette that PowerPoint makes from it, if it is one."""
    paints = (Paint(name, brightness) for brightness in _PALETTE for name in (*_NEUTRALS, *SLOTS))
    return next((paint for paint in paints if rgb_of(theme, paint) == colour), Paint(colour))


def text_colour_on(theme: Theme, fill: str) -> Paint:
    """Returns one of the theme's colours for text on a fill of #RRGGBB, or else white or black."""
    readable = (name for name in _NEUTRALS if contrast_ratio(rgb_of(theme, Paint(name)), fill) >= READABLE)
    return Paint(next(readable, WHITE if is_dark(fill) else BLACK))


def with_status_colours(paragraphs: Iterable[Paragraph], backgrounds: Sequence[str]) -> list[Paragraph]:
    """Turns the names of statuses, which Markdown may give as colours, into colours that suit the backgrounds.

    On a mid tone, where neither of a status's colours can be read, the words are bold instead.
    """

    def resolve(span: Span) -> Span:
        if not (span.style.colour and (status := STATUS_COLOURS.get(span.style.colour.colour))):
            return span
        for colour in (status.on_light, status.on_dark):
            if all(contrast_ratio(colour, each) >= READABLE for each in backgrounds):
                return Span(span.text, replace(span.style, colour=Paint(colour)))
        return Span(span.text, replace(span.style, colour=None, bold=True))

    return [replace(paragraph, spans=tuple(map(resolve, paragraph.spans))) for paragraph in paragraphs]


@dataclass(frozen=True)
class Palette:
    """The colours of a composed slide. Those for text can be read on the background, on `panel` and on `tint`."""

    text: Paint
    muted_text: Paint
    accent_text: Paint
    panel: Paint
    tint: Paint
    """A panel that stands out."""
    rule: Paint
    accent: Paint
    on_accent: Paint
    neutral: Paint
    """For a heading beside one that has the accent."""
    backgrounds: tuple[str, ...]
    """The background, `panel` and `tint`, as #RRGGBB."""


def _first_readable(theme: Theme, paints: Sequence[Paint], backgrounds: Sequence[str], fallback: Paint) -> Paint:
    def is_readable(paint: Paint) -> bool:
        return all(contrast_ratio(rgb_of(theme, paint), each) >= READABLE for each in backgrounds)

    return next(filter(is_readable, paints), fallback)


def _accent_fill(theme: Theme, background: str) -> Paint:
    """The first accent that shows on the background. A mid tone is darkened a little, so that white can stand on it."""
    accents = [Paint(f"accent{number}") for number in range(1, 7)]
    accent = next((each for each in accents if contrast_ratio(rgb_of(theme, each), background) >= 1.3), accents[0])
    if is_dark(background):
        return accent
    return _first_readable(theme, [accent._replace(brightness=-step) for step in _STEPS[:3]], [WHITE], accent)


def _first_behind(theme: Theme, fills: Sequence[Paint], text_colour: str) -> Paint:
    """Returns the first fill on which the text can be read with ease, or else the one on which it is clearest."""
    return max(fills, key=lambda fill: min(contrast_ratio(rgb_of(theme, fill), text_colour), _EASY))


def palette_for(theme: Theme, text_colour: str, background: str) -> Palette:
    """`text_colour` and `background` are those of the template's running text, as #RRGGBB."""
    text = paint_for(theme, text_colour)
    if contrast_ratio(text_colour, background) < READABLE:
        text = text_colour_on(theme, background)
    ink, ground, accent = rgb_of(theme, text), paint_for(theme, background), _accent_fill(theme, background)
    dark = not is_dark(ink)
    away = 1 if dark else -1
    # On a mid tone, a panel that leans towards the text's colour would make the text hard to read.
    panels = [ground.lighter(step) for step in ((0.12, -0.35) if dark else (-0.05, 0.5))]
    if background == WHITE and 1.05 < contrast_ratio(rgb_of(theme, Paint("background2")), WHITE) < 1.17:
        panels.insert(0, Paint("background2"))
    visible = [each for each in panels if contrast_ratio(rgb_of(theme, each), background) > 1.06]
    panel = _first_behind(theme, visible or panels, ink)
    if contrast_ratio(rgb_of(theme, panel), ink) < READABLE:
        panel = _first_behind(theme, panels, ink)
    # At its full saturation, a pale tint glows.
    tints = [Paint(accent.colour, step, 0.55) for step in ((-0.55, -0.7, -0.8) if dark else (0.82, 0.92))]
    tint = _first_behind(theme, tints, ink)
    behind = (background, rgb_of(theme, panel), rgb_of(theme, tint))
    muted = [text.lighter(-away * step) for step in ((0.15,) if dark else (0.35, 0.25))]
    accents = [Paint(accent.colour, away * step) for step in _STEPS]
    neutrals = [panel.lighter(step) for step in ((0.1, -0.25) if dark else (-0.1,))]
    return Palette(
        text=text,
        muted_text=_first_readable(theme, muted, behind, text),
        accent_text=_first_readable(theme, accents, behind, text),
        panel=panel,
        tint=tint,
        rule=ground.lighter(0.35 if dark else -0.2),
        accent=accent,
        on_accent=text_colour_on(theme, rgb_of(theme, accent)),
        neutral=_first_readable(theme, neutrals, [ink], panel),
        backgrounds=behind,
    )
