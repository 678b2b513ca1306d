"""Changing a document's theme."""

from collections.abc import Iterator

from office_mcp.common.colours import THEME_COLOURS
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation
from office_mcp.model.themes import ThemeRecipe
from office_mcp.word.package.stylesheet import Stylesheet
from office_mcp.word.package.theme import scheme_element
from office_mcp.word.package.word_file import WordFile
from office_mcp.word.package.wordml import make
from office_mcp.word.primitives.theme import WriteTheme
from office_mcp.word.primitives.tracking import require_unprotected


class SetTheme(ThemeRecipe):
    """Set the theme's colours and fonts to a brand's. Text, tables and charts that use the theme follow; fixed colours
    and fonts stay. It is never a tracked change."""

    op = "set_theme"

    def lower(self, document: Document) -> Iterator[Operation]:
        require_unprotected(document)
        package = document.file(WordFile).package
        yield WriteTheme(**self.plan_theme(document, {name: scheme_element(package, name) for name in THEME_COLOURS}))
        shown = Stylesheet(document.file(WordFile)).font(make("p"), None).get("font")
        if self.fonts.body not in (None, shown):
            message = "The Normal style's font does not follow the theme. define_style changes it."
            document.report.warn("font_not_from_theme", message, font=shown)
