"""The primitive that changes a document's theme."""

from office_mcp.model.themes import ThemeEdit


class WriteTheme(ThemeEdit):
    """Sets colours and fonts of the theme."""

    op = "write_theme"
