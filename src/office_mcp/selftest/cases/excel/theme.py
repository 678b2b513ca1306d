"""The theme."""

from typing import Any

from office_mcp.model.arguments import Json
from office_mcp.selftest.case import Case
from office_mcp.selftest.projection.themes import BRAND, FIRST_THEME, shows_brand, theme_facts

_REASON = "Office.js cannot change a workbook's theme."


def facts(workbook: Any, content: bytes) -> Json:
    return {"theme": theme_facts(workbook.loaded_theme)}


CASES = [
    Case("set the theme", [BRAND], shows_brand, setup=[FIRST_THEME], covers=["write_theme"], file_only=_REASON),
]
