"""Changing a workbook's theme."""

from collections.abc import Iterator

from office_mcp.excel.package.markup import X
from office_mcp.excel.package.workbook import Workbook
from office_mcp.excel.primitives.theme import WriteTheme
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation
from office_mcp.model.themes import ThemeRecipe


class SetTheme(ThemeRecipe):
    """Set the theme's colours and fonts to a brand's. Cells, tables and charts that use the theme follow; fixed colours
    and fonts stay."""

    op = "set_theme"

    def lower(self, document: Document) -> Iterator[Operation]:
        yield WriteTheme(**self.plan_theme(document))
        ordinary = document.file(Workbook).styles.part_of(0, "font")
        if self.fonts.body and ordinary.find(f"{X}scheme[@val='minor']") is None:
            message = "The workbook's default font does not follow the theme. format_range changes the font of cells."
            document.report.warn("font_not_from_theme", message)
