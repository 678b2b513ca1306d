"""The theme."""

from typing import Any

from office_mcp.model.arguments import Json
from office_mcp.selftest.case import Case
from office_mcp.selftest.projection.themes import BRAND, FIRST_THEME, shows_brand, theme_facts

_REASON = "Office.js can change a theme's colours, but not its fonts."


def facts(deck: Any) -> Json:
    links = deck.slide_master.part.rels.values()
    return {"theme": theme_facts(next(link.target_part.blob for link in links if link.reltype.endswith("/theme")))}


CASES = [
    Case("set the theme", [BRAND], shows_brand, setup=[FIRST_THEME], covers=["write_theme"], file_only=_REASON),
    Case(
        "set the theme's colours",
        [{"op": "set_theme", "colors": {"accent1": "#0B5C4D", "hyperlink": "accent1"}}],
        lambda deck: deck["theme"]["hlink"] == "0B5C4D",
        setup=[FIRST_THEME],
        covers=["write_theme"],
    ),
]
