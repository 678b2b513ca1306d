"""Protecting a workbook's structure."""

from collections.abc import Sequence
from typing import Any, Self

from office_mcp.errors import Code, OfficeError
from office_mcp.excel.primitives.shared.scope import Scope, ScopedPrimitive, ScopedProbe
from office_mcp.model.document import Document, Probe, State
from office_mcp.model.operation import Inverse, not_kept
from office_mcp.ooxml.passwords import is_hashed


class WorkbookProtectionState(State):
    """The answer to `WorkbookProtection`."""

    protected: bool


class WorkbookProtection(ScopedProbe[WorkbookProtectionState]):
    """Whether the workbook's structure is protected."""

    probe = "workbook_protection"
    state = WorkbookProtectionState

    def reads(self) -> Sequence[Scope]:
        return [Scope("workbook_protection")]


class SetWorkbookProtection(ScopedPrimitive):
    """Protect the workbook's structure, or lift that protection."""

    op = "set_workbook_protection"
    public = False

    protected: bool
    password: str | None = None

    def bind(self, document: Document) -> Self:
        if is_hashed(self.password) and document.is_live:
            raise OfficeError(
                Code.PASSWORD_PROTECTED,
                "Excel needs the workbook's password itself, and the server that was given it has stopped.",
                fix=f"Ask the user for it, and send {'protect' if self.protected else 'unprotect'}_workbook.",
            )
        return self

    def targets(self) -> Sequence[Probe[Any]]:
        return [WorkbookProtection()]

    def changes(self) -> Sequence[Scope]:
        return [Scope("workbook_protection"), Scope("sheets")]

    def inverse(self, document: Document) -> Inverse:
        return Inverse([SetWorkbookProtection(protected=not self.protected, password=self.password)])

    def confirm(self, document: Document) -> None:
        if document.read(WorkbookProtection()).protected != self.protected:
            raise not_kept(self)
