"""Exchanging one font for another on a slide."""

import copy

from office_mcp.powerpoint.package.markup import A
from office_mcp.powerpoint.package.slide_parts import SlidePart


def with_font_replaced(slide: SlidePart, old: str, new: str | None) -> tuple[SlidePart, int]:
    """Returns a copy of the slide, and the number of its shapes that named the old font for Latin letters.

    Without `new`, the text follows the theme's font for headings or for body text.
    """
    changed = SlidePart(slide.package, slide.part, copy.deepcopy(slide.root))
    changed.parent, count = slide.parent, 0
    for shape in changed.walk():
        named = [] if shape.children else list(shape.node.iter(f"{A}latin"))
        fonts = [font for font in named if font.get("typeface", "").casefold() == old.casefold()]
        for font in fonts:
            # The other attributes describe the old font.
            font.attrib.clear()
            font.set("typeface", new or ("+mj-lt" if shape.role == "title" else "+mn-lt"))
        count += bool(fonts)
    return changed, count
