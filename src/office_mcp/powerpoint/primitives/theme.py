"""The primitive that changes a master's theme."""

from typing import Self

from office_mcp.errors import Code, OfficeError
from office_mcp.model.document import Document
from office_mcp.model.themes import ThemeEdit


class WriteTheme(ThemeEdit):
    """Sets colours and fonts of one master's theme."""

    op = "write_theme"

    def bind(self, document: Document) -> Self:
        if self.fonts and document.is_live and not document.can.edit_open_slides_in_place:
            fix = "Leave out `fonts`, or ask the user to save and close the deck; then make the same edit on its path."
            raise OfficeError(Code.UNSUPPORTED_OPERATION, "A pane cannot change a theme's fonts.", fix=fix)
        return self
