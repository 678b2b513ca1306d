"""The colour style of an extended chart: the order in which it takes the theme's accents, counted from 0."""

import colorsys
from collections.abc import Sequence

from office_mcp.common.colours import to_channels
from office_mcp.ooxml import xml
from office_mcp.ooxml.charts.markup import CHART_STYLE, SHARED, A
from office_mcp.ooxml.charts.paint import Palette
from office_mcp.ooxml.package import Package
from office_mcp.ooxml.xml import Element

THEME_ORDER = (0, 1, 2, 3, 4, 5)
_ACCENTS = [f"accent{place + 1}" for place in THEME_ORDER]
_GREEN_HUES = (75, 185)
_LEAST_SATURATION = 0.2
_FARTHEST_FROM_RED = 180


def _hue(colour: str | None) -> float | None:
    """In degrees, or None for a grey."""
    hue, saturation, _ = colorsys.rgb_to_hsv(*to_channels(colour)) if colour else (0, 0, 0)
    return hue * 360 if saturation >= _LEAST_SATURATION else None


def waterfall_order(palette: Palette) -> Sequence[int]:
    """Office gives the first three to rises, falls and totals. A green second accent would make a loss look like a
    gain, so it goes to the rises, and the falls get the accent that is nearest to red."""
    hues = [_hue(palette(name)) for name in _ACCENTS]
    if hues[1] is None or not _GREEN_HUES[0] <= hues[1] <= _GREEN_HUES[1]:
        return THEME_ORDER
    others = [place for place in THEME_ORDER if place != 1]
    from_red = [_FARTHEST_FROM_RED if hue is None else min(hue, 360 - hue) for hue in hues]
    fall = min(others, key=from_red.__getitem__)
    return [1, fall, *(place for place in others if place != fall)]


def colours_part(order: Sequence[int]) -> Element:
    accents = "".join(f'<a:schemeClr val="{_ACCENTS[place]}"/>' for place in order)
    return xml.parse(
        f'<cs:colorStyle xmlns:cs="{CHART_STYLE}" {SHARED} meth="cycle" id="10">{accents}<cs:variation/>'
        "</cs:colorStyle>"
    )


def read_order(package: Package, chart: str) -> Sequence[int]:
    """The theme's own order, unless the chart's colour style cycles through three accents or more."""
    part = package.related(chart, "chartColorStyle")
    names = [each.get("val", "") for each in package.xml(part).iterfind(f"{A}schemeClr")] if part else []
    return [_ACCENTS.index(name) for name in names] if len(names) > 2 and set(names) <= set(_ACCENTS) else THEME_ORDER
