"""Document.DocumentTheme (the VBA reference)."""

from tests.hosts.members import com_members_of
from tests.hosts.themes import OfficeTheme


@com_members_of("word", "Document")
class _:
    DocumentTheme = property(lambda self: OfficeTheme.of_part(self.content.docx.part))
