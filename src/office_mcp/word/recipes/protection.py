"""Restricting how a document may be edited, and lifting that."""

from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field

from office_mcp.errors import Code, OfficeError
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation, Recipe
from office_mcp.word.package.protection import lifts_protection, protection_verifier
from office_mcp.word.primitives.protection import (
    LiftRestriction,
    SetRestriction,
    require_password_text,
    stored_protection,
)
from office_mcp.word.primitives.requirements import require_word
from office_mcp.word.primitives.tracking import Review, SetTracking, require_unprotected

_EDITS = {"nothing": "readOnly", "comments": "comments", "forms": "forms", "tracked_changes": "trackedChanges"}


class ProtectDocument(Recipe):
    """Restrict editing, as under Word's Review tab. This guards against slips, and does not encrypt."""

    op = "protect_document"
    example = {"allow": "tracked_changes"}

    allow: Literal["nothing", "comments", "forms", "tracked_changes"] = "nothing"
    """What others may still do."""
    password: Annotated[str, Field(min_length=1)] | None = None
    """Needed to lift it. Word reads only its first 15 characters. It is stored only as a hash."""

    def lower(self, document: Document) -> Iterator[Operation]:
        require_unprotected(document)
        require_password_text(self.password)
        document.report.change("document_protected", allow=self.allow, has_password=self.password is not None)
        verifier = protection_verifier(self.password, f"{document.now} {document.name}") if self.password else {}
        attributes = {"edit": _EDITS[self.allow], "enforcement": "1", **verifier}
        if self.allow == "tracked_changes" and not document.read(Review()).tracking:
            yield SetTracking(on=True)
        yield SetRestriction(attributes=attributes, password=self.password if document.is_live else None)


class UnprotectDocument(Recipe):
    """Lift a restriction on editing."""

    op = "unprotect_document"
    example = {}

    password: Annotated[str, Field(min_length=1)] | None = None
    """If it has one."""

    def lower(self, document: Document) -> Iterator[Operation]:
        require_password_text(self.password)
        require_word(document, "WordApiDesktop", "1.4", "lift a protection")
        was = document.read(Review()).protection
        if was != "none" and not lifts_protection(self.password, stored_protection(document)):
            message = "That is not the protection's password." if self.password else "The protection has a password."
            raise OfficeError(Code.PASSWORD_PROTECTED, message, fix="Ask the user for it.")
        document.report.change("document_unprotected", was=was)
        if was != "none":
            has_password = not lifts_protection(None, stored_protection(document))
            yield LiftRestriction(password=self.password if document.is_live and has_password else None)
