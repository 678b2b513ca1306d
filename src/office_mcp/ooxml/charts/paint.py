"""The colours and lines of a chart's elements, which classic and extended charts write alike."""

import colorsys
import re
from collections.abc import Callable, Sequence

from lxml import etree

from office_mcp.common.colours import BLACK, THEME_COLOURS, WHITE, contrast_ratio, to_channels, to_hex
from office_mcp.ooxml import xml
from office_mcp.ooxml.charts.content import Settings
from office_mcp.ooxml.charts.markup import A, accent, fragment
from office_mcp.ooxml.package import Package
from office_mcp.ooxml.theme import read_theme_colours
from office_mcp.ooxml.xml import Element

Palette = Callable[[str], str | None]
"""Gives the `#RRGGBB` of a scheme colour such as `accent1` or `tx1`, where the chart stands."""

_SLOTS = THEME_COLOURS | {"text1": "tx1", "background1": "bg1", "text2": "tx2", "background2": "bg2"}
_NAMES = {slot: name for names in (THEME_COLOURS, _SLOTS) for name, slot in names.items()}
_FILLS = ("noFill", "solidFill", "gradFill", "blipFill", "pattFill", "grpFill")
_SHAPE_ORDER = ["xfrm", "custGeom", "prstGeom", *_FILLS, "ln", "effectLst", "effectDag", "scene3d", "sp3d", "extLst"]
_LINE_ORDER = [*_FILLS, "prstDash", "custDash", "round", "bevel", "miter", "headEnd", "tailEnd", "extLst"]
_FONT_ORDER = [
    *["ln", *_FILLS, "effectLst", "effectDag", "highlight", "uLnTx", "uLn", "uFillTx", "uFill", "latin", "ea", "cs"],
    *["sym", "hlinkClick", "hlinkMouseOver", "rtl", "extLst"],
]
_DASHES = {"solid": "solid", "dash": "dash", "dot": "sysDot", "dash_dot": "dashDot"}
_EMU_PER_POINT = 12_700
_USUAL_LINE = 28_575
_READABLE = 4.5
PLAIN_INKS = ("text1", "background1", BLACK, WHITE)
"""The colours that `readable_on` chooses among."""


def palette_of(package: Package) -> Palette:
    """The colours of the theme of a workbook or a Word document."""
    return lambda slot: read_theme_colours(package).get(THEME_COLOURS.get(_NAMES.get(slot, ""), slot))


def fill_of(colour: str) -> Element:
    """The fill for `#RRGGBB`, a theme colour's name, or `none`."""
    if colour == "none":
        return fragment("<a:noFill/>")
    named = f'<a:schemeClr val="{_SLOTS[colour]}"/>' if colour in _SLOTS else f'<a:srgbClr val="{colour[1:]}"/>'
    return fragment(f"<a:solidFill>{named}</a:solidFill>")


def automatic_fill(position: int) -> Element:
    """The fill that Office gives the series or slice at this place, from 0."""
    return fragment(accent(position))


def fill_in(properties: Element | None) -> Element | None:
    return None if properties is None else next(properties.iterchildren(*(f"{A}{name}" for name in _FILLS)), None)


def _replace_fill(owner: Element, fill: Element | None, order: Sequence[str]) -> None:
    if (old := fill_in(owner)) is not None:
        owner.remove(old)
    if fill is not None:
        xml.insert_in_order(owner, fill, order)


def set_fill(properties: Element, fill: Element) -> None:
    _replace_fill(properties, fill, _SHAPE_ORDER)


def line_in(properties: Element) -> Element:
    """The `a:ln` of shape properties, made if it is absent."""
    return xml.child_in_order(properties, f"{A}ln", _SHAPE_ORDER)


def set_line_fill(properties: Element, fill: Element) -> None:
    _replace_fill(line_in(properties), fill, _LINE_ORDER)


def set_stroke(properties: Element, line: Settings, fill: Element) -> None:
    """Set a line's `style` and `width`. One that was hidden is shown in `fill`."""
    stroke, style = line_in(properties), line.get("style")
    if style == "none":
        set_line_fill(properties, fill_of("none"))
    elif style:
        if stroke.find(f"{A}noFill") is not None:
            set_line_fill(properties, fill)
        etree.strip_elements(stroke, f"{A}custDash")
        xml.child_in_order(stroke, f"{A}prstDash", _LINE_ORDER).set("val", _DASHES[style])
    if "width" in line:
        stroke.set("w", str(round(line["width"] * _EMU_PER_POINT)))


def read_stroke(properties: Element | None) -> Settings:
    """A line's `style` and `width`. A dash that we do not write is given as the nearest one."""
    stroke = None if properties is None else properties.find(f"{A}ln")
    if stroke is None:
        return {"style": "solid", "width": _USUAL_LINE / _EMU_PER_POINT}
    dash = next((each.get("val", "solid").lower() for each in stroke.iterfind(f"{A}prstDash")), "solid")
    style = "_".join(word for word in ("dash", "dot") if word in dash) or "solid"
    return {
        "style": "none" if stroke.find(f"{A}noFill") is not None else style,
        "width": round(float(stroke.get("w", _USUAL_LINE)) / _EMU_PER_POINT, 2),
    }


def rgb_of(fill: Element | None, palette: Palette) -> str | None:
    """A solid fill as `#RRGGBB`. None for any other."""
    if fill is None or fill.tag != f"{A}solidFill" or not len(fill):
        return None
    colour = fill[0]
    value = colour.get("lastClr") or colour.get("val", "")
    base = palette(value) if colour.tag == f"{A}schemeClr" else f"#{value.upper()}"
    if not base or not re.fullmatch("#[0-9A-F]{6}", base):
        return None
    amounts = {etree.QName(each).localname: _share(each.get("val", "")) for each in colour.iterchildren("{*}*")}
    hue, light, saturation = colorsys.rgb_to_hls(*to_channels(base))
    light = light * amounts.get("lumMod", amounts.get("shade", 1)) + amounts.get("lumOff", 0)
    light += (1 - light) * (1 - amounts.get("tint", 1))
    return to_hex(list(colorsys.hls_to_rgb(hue, min(max(light, 0), 1), saturation)))


def _share(text: str) -> float:
    return float(text[:-1]) / 100 if text.endswith("%") else float(text or 0) / 100_000


def colour_of(fill: Element | None, palette: Palette) -> str | None:
    """A fill as callers write it: `none`, a theme colour's name, or `#RRGGBB`. None for a gradient or a picture."""
    if fill is not None and fill.tag == f"{A}noFill":
        return "none"
    named = None if fill is None or fill.tag != f"{A}solidFill" else fill.find(f"{A}schemeClr")
    if named is not None and all(each.tag == f"{A}alpha" for each in named) and named.get("val") in _NAMES:
        return _NAMES[named.get("val", "")]
    return rgb_of(fill, palette)


def readable_on(fill: Element | None, palette: Palette) -> str:
    """The colour for text on a fill: the theme's own if it has enough contrast, or `auto` if the fill is not solid."""
    if (ground := rgb_of(fill, palette)) is None:
        return "auto"
    contrasts = {ink: contrast_ratio(ground, rgb_of(fill_of(ink), palette) or ground) for ink in PLAIN_INKS}
    readable = (ink for ink in ("background1", "text1") if contrasts[ink] >= _READABLE)
    return next(readable, max(contrasts, key=lambda ink: contrasts[ink]))


def text_colour(owner: Element, palette: Palette) -> str:
    """That of the `txPr` of labels, or `auto`."""
    return colour_of(fill_in(owner.find(f"{{*}}txPr//{A}defRPr")), palette) or "auto"


def set_text_colour(owner: Element, colour: str, order: Sequence[str], size: float | None = None) -> None:
    """Set the colour in the `txPr` of labels, keeping their font. `auto` leaves it to the chart."""
    if colour == "auto" and owner.find("{*}txPr") is None:
        return
    body = xml.child_in_order(owner, f"{{{etree.QName(owner).namespace}}}txPr", order)
    if body.find(f"{A}p") is None:
        body[:] = [fragment("<a:bodyPr/>"), fragment("<a:lstStyle/>"), fragment("<a:p/>")]
    for paragraph in body.iterfind(f"{A}p"):
        settings = xml.child_in_order(paragraph, f"{A}pPr", ["pPr", "r", "br", "fld", "endParaRPr"])
        default = xml.child_in_order(settings, f"{A}defRPr", ["defRPr", "extLst"])
        if size and "sz" not in default.attrib:
            default.set("sz", str(round(size * 100)))
        for font in (default, *paragraph.iter(f"{A}rPr")):
            _replace_fill(font, None if colour == "auto" else fill_of(colour), _FONT_ORDER)
