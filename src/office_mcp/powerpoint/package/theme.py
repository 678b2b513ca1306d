"""A theme's fonts and colours."""

import colorsys
import re
from collections.abc import Mapping
from dataclasses import dataclass

from office_mcp.common.colours import THEME_COLOURS, to_channels, to_hex
from office_mcp.ooxml.xml import Element
from office_mcp.powerpoint.package.markup import FILLS, A, fragment, local_name, parse_percentage

SLOTS = THEME_COLOURS | {"text1": "tx1", "background1": "bg1", "text2": "tx2", "background2": "bg2"}
"""A slide's word for each theme colour. Its master maps that to an element of the theme."""
FONT_ELEMENTS = {"latin": "latin", "east_asian": "ea", "complex": "cs"}
"""A run has a font for each kind of script."""
_USUAL_MAP = {SLOTS[name]: element for name, element in THEME_COLOURS.items()}


def fill_markup(colour: str) -> Element:
    if colour == "none":
        return fragment("<a:noFill/>")
    named = f'<a:schemeClr val="{SLOTS[colour]}"/>' if colour in SLOTS else f'<a:srgbClr val="{colour[1:]}"/>'
    return fragment(f"<a:solidFill>{named}</a:solidFill>")


def fill_in(properties: Element | None) -> Element | None:
    return None if properties is None else next((each for each in properties if local_name(each) in FILLS), None)


@dataclass(frozen=True)
class Theme:
    """A theme part, with the colour map of the slide that uses it."""

    root: Element | None
    colour_map: Mapping[str, str]

    def _find(self, path: str) -> Element | None:
        return None if self.root is None else self.root.find(f"{A}themeElements/{path}")

    @property
    def name(self) -> str:
        return "" if self.root is None else self.root.get("name", "")

    def font(self, typeface: str, script_code: str = "") -> str:
        """A name such as `+mn-ea` stands for one of the theme's. It may have a font for each code, such as `Jpan`."""
        if not typeface.startswith("+"):
            return typeface
        fonts = f"{A}fontScheme/{A}{'major' if typeface.startswith('+mj') else 'minor'}Font/{A}"
        if typeface.endswith(("-ea", "-cs")):
            found = (self._find(f"{fonts}{typeface[-2:]}"), self._find(f"{fonts}font[@script='{script_code}']"))
            return next((name for each in found if each is not None and (name := each.get("typeface"))), "")
        latin = self._find(f"{fonts}latin")
        return "Arial" if latin is None else latin.get("typeface", "")

    def slot_colour(self, slot: str) -> str | None:
        return self.colour(self._find(f"{A}clrScheme/{A}{self.colour_map.get(slot) or _USUAL_MAP.get(slot, slot)}"))

    def named_colour(self, colour: str) -> str | None:
        """The value of a colour as callers give it."""
        return self.slot_colour(SLOTS[colour]) if colour in SLOTS else colour

    def colour(self, holder: Element | None, stand_in: str | None = None) -> str | None:
        """The colour inside an element, as #RRGGBB. None if it lets the background through, or is of a rare kind."""
        if holder is None or not len(holder):
            return None
        colour = holder[0]
        value = colour.get("val", "")
        match local_name(colour):
            case "srgbClr":
                base: str | None = f"#{value.upper()}"
            case "sysClr":
                base = f"#{colour.get('lastClr', 'FFFFFF' if value == 'window' else '000000').upper()}"
            case "schemeClr" if value == "phClr":
                base = stand_in
            case "schemeClr":
                base = None if local_name(holder) == value else self.slot_colour(value)
            case _:
                base = {"black": "#000000", "white": "#FFFFFF"}.get(value)
        if not base or not re.fullmatch("#[0-9A-F]{6}", base):
            return None
        return _apply_transforms(base, colour) if len(colour) else base

    def paint(self, fill: Element | None, stand_in: str | None = None) -> str | None:
        """A fill as #RRGGBB or `none`. None for gradients, patterns and pictures."""
        if fill is None or local_name(fill) == "noFill":
            return "none"
        return self.colour(fill, stand_in) if local_name(fill) == "solidFill" else None

    def style(self, reference: Element) -> Element | None:
        """Returns the fill or line of the theme that a shape's style picks."""
        index = int(reference.get("idx", "0"))
        fills = "bgFillStyleLst" if index > 1000 else "fillStyleLst"
        styles = self._find(f"{A}fmtScheme/{A}{'lnStyleLst' if local_name(reference) == 'lnRef' else fills}")
        return styles[index % 1000 - 1] if styles is not None and 0 < index % 1000 <= len(styles) else None


def _apply_transforms(base: str, changes: Element) -> str | None:
    channels = to_channels(base)
    for change in changes:
        name, amount = local_name(change), parse_percentage(change.get("val"))
        if name == "alpha" and amount < 0.95:
            return None
        if name in ("lumMod", "lumOff", "satMod"):
            hue, light, saturation = colorsys.rgb_to_hls(*channels)
            if name == "lumMod":
                light *= amount
            elif name == "lumOff":
                light += amount
            else:
                saturation *= amount
            channels = list(colorsys.hls_to_rgb(hue, min(max(light, 0), 1), min(max(saturation, 0), 1)))
        elif name in ("tint", "shade"):
            # Office mixes with white or black in linear light.
            white = 1 - amount if name == "tint" else 0
            channels = [(max(c, 0) ** 2.2 * amount + white) ** (1 / 2.2) for c in channels]
    return to_hex([abs(channel) for channel in channels])
