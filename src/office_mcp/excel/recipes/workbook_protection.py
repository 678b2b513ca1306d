"""Protecting and unprotecting a workbook's structure."""

from collections.abc import Iterator

from office_mcp.errors import Code, OfficeError
from office_mcp.excel.primitives.workbook_protection import SetWorkbookProtection, WorkbookProtection
from office_mcp.excel.recipes.protection import Password
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation, Recipe


class ProtectWorkbook(Recipe):
    """Protect the workbook's structure, so that sheets cannot be added, deleted, renamed, moved, hidden or shown. It
    neither locks cells nor encrypts the file."""

    op = "protect_workbook"
    example = {}

    password: Password | None = None
    """Needed to lift the protection. Only its hash is stored."""

    def lower(self, document: Document) -> Iterator[Operation]:
        if document.read(WorkbookProtection()).protected:
            fix = "To change its password, put unprotect_workbook first."
            raise OfficeError(Code.INVALID_OPERATION, "The workbook's structure is already protected.", fix=fix)
        document.report.change("workbook_protected", password=bool(self.password))
        yield SetWorkbookProtection(protected=True, password=self.password)


class UnprotectWorkbook(Recipe):
    """Lift the protection of the workbook's structure."""

    op = "unprotect_workbook"
    example = {}

    password: Password | None = None
    """The one that it was protected with, if any. Only its hash is stored."""

    def lower(self, document: Document) -> Iterator[Operation]:
        if not document.read(WorkbookProtection()).protected:
            document.report.warn("nothing_to_do", "The workbook's structure is not protected.")
            return
        document.report.change("workbook_unprotected")
        yield SetWorkbookProtection(protected=False, password=self.password)
