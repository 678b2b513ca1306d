"""WorkbookProtection.protect and unprotect (the typings), and Workbook.Protect and Unprotect (the VBA reference)."""

from openpyxl.utils.protection import hash_password
from openpyxl.workbook.protection import WorkbookProtection as Stored

from tests.hosts.excel.workbook import WorkbookProtection
from tests.hosts.members import com_members_of, members_of
from tests.hosts.officejs.batches import NotModelled, OfficeRefusal


@members_of(WorkbookProtection)
class _:
    def protect(self, password=None):
        self.workbook.cannot_undo()
        if self.protected:
            raise OfficeRefusal("InvalidOperation", "The workbook is already protected.")
        self.workbook.book.security = Stored(workbookPassword=password, lockStructure=True)

    def unprotect(self, password=None):
        self.workbook.cannot_undo()
        stated = self.workbook.book.security or Stored()
        if stated.workbookHashValue:
            raise NotModelled("a password in the newer form")
        if stated.workbookPassword and stated.workbookPassword != hash_password(password or ""):
            raise OfficeRefusal("InvalidArgument", "The password is not correct.")
        self.workbook.book.security = Stored()


@com_members_of("excel", "Workbook")
class _:
    def Protect(self, password, structure):
        assert structure
        self.content.protection.protect(None if password is ... else password)

    def Unprotect(self, password):
        self.content.protection.unprotect(password or None)
