"""Workbook.Theme (the VBA reference)."""

from tests.hosts.members import com_members_of
from tests.hosts.themes import OfficeTheme


@com_members_of("excel", "Workbook")
class _:
    @property
    def Theme(self):
        book = self.content.book
        return OfficeTheme(lambda: book.loaded_theme, lambda markup: setattr(book, "loaded_theme", markup))
