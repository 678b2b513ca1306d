"""The primitive that changes a workbook's theme."""

from collections.abc import Sequence

from office_mcp.excel.primitives.shared.scope import ANYTHING, Scope, ScopedPrimitive
from office_mcp.model.themes import ThemeEdit


class WriteTheme(ThemeEdit, ScopedPrimitive):
    """Sets colours and fonts of the theme."""

    op = "write_theme"

    def changes(self) -> Sequence[Scope]:
        return [Scope(ANYTHING)]
