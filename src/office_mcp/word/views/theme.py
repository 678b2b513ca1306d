"""The theme view."""

from office_mcp.common.colours import THEME_COLOURS
from office_mcp.model.arguments import Json
from office_mcp.model.document import Document
from office_mcp.model.themes import ThemeAt
from office_mcp.model.view import View
from office_mcp.word.package.theme import scheme_element
from office_mcp.word.package.word_file import WordFile


class ThemeView(View):
    """The colours and fonts of the document's theme. Operations take the colours by these names."""

    view = "theme"

    def render(self, document: Document) -> Json:
        theme, package = document.read(ThemeAt()), document.file(WordFile).package
        return {
            "colors": {name: theme.colors.get(scheme_element(package, name)) for name in THEME_COLOURS},
            "fonts": {"headings": theme.fonts.get("heading"), "body": theme.fonts.get("body")},
        }
