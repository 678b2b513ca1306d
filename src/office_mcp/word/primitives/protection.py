"""Word's Restrict Editing."""

from collections.abc import Sequence
from typing import Any, Self

from office_mcp.errors import Code, OfficeError
from office_mcp.model.document import Document, Probe
from office_mcp.model.operation import Inverse, Primitive, not_kept
from office_mcp.ooxml.passwords import is_hashed
from office_mcp.word.package.word_file import WordFile
from office_mcp.word.package.wordml import child
from office_mcp.word.primitives.tracking import Review


def stored_protection(document: Document) -> dict[str, str]:
    """The attributes of the document's `w:documentProtection`, if it has one."""
    element = child(document.file(WordFile).part("settings"), "documentProtection")
    return {} if element is None else {str(name).rpartition("}")[2]: value for name, value in element.items()}


def require_password_text(password: str | None) -> None:
    if is_hashed(password):
        message = "This needs the password itself, and the server that was given it has stopped."
        raise OfficeError(Code.PASSWORD_PROTECTED, message, fix="Give the operation with its password again.")


class SetRestriction(Primitive):
    """Start a protection."""

    op = "set_restriction"
    public = False

    attributes: dict[str, str] = {}
    """Those of the `w:documentProtection`."""
    password: str | None = None
    """Only for an open document, since Word makes the hash itself."""

    @property
    def protection(self) -> str:
        return self.attributes.get("edit", "readOnly") if self.attributes else "none"

    def bind(self, document: Document) -> Self:
        require_password_text(self.password if document.is_live else None)
        return self

    def targets(self) -> Sequence[Probe[Any]]:
        return [Review()]

    def inverse(self, document: Document) -> Inverse:
        return Inverse([LiftRestriction(password=self.password)])

    def confirm(self, document: Document) -> None:
        if (found := document.read(Review()).protection) != self.protection:
            raise not_kept(self, protection=found)


class LiftRestriction(SetRestriction):
    """Stop a protection. Office.js can do this, but cannot start one."""

    op = "lift_restriction"

    def inverse(self, document: Document) -> Inverse:
        return Inverse([SetRestriction(attributes=stored_protection(document), password=self.password)])
