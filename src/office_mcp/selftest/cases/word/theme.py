"""The theme."""

from typing import Any

from office_mcp.model.arguments import Json
from office_mcp.selftest.case import Case
from office_mcp.selftest.projection.themes import BRAND, FIRST_THEME, shows_brand, theme_facts

_REASON = "Office.js cannot change a theme's single colours or fonts."


def facts(document: Any) -> Json:
    themes = (link.target_part.blob for link in document.part.rels.values() if link.reltype.endswith("/theme"))
    return {"theme": theme_facts(next(themes, None))}


CASES = [
    Case("set the theme", [BRAND], shows_brand, setup=[FIRST_THEME], covers=["write_theme"], file_only=_REASON),
]
