"""Replacing a document's style definitions and theme. Word takes those only from a file on its own disk."""

from collections.abc import Sequence
from typing import Any

from office_mcp.model.document import Document, Probe, State
from office_mcp.model.operation import Inverse, Primitive, not_kept
from office_mcp.ooxml import xml
from office_mcp.word.package.digests import comparable_properties, digest


class DesignState(State):
    """The XML of the styles part and of the theme."""

    styles: str
    theme: str | None

    def fingerprint(self) -> str:
        return digest([comparable_properties(xml.parse(self.styles)), self.theme])


class Design(Probe[DesignState]):
    """The document's styles and theme."""

    probe = "design"
    state = DesignState


class SetDesign(Primitive):
    """Put whole parts in place of the document's own."""

    op = "set_design"
    public = False

    styles: str
    theme: str | None
    numbering: str | None = None
    """The document's lists, with those of the new styles added. An undo leaves them, unused."""

    def targets(self) -> Sequence[Probe[Any]]:
        return [Design()]

    def inverse(self, document: Document) -> Inverse:
        was = document.read(Design())
        return Inverse([SetDesign(styles=was.styles, theme=was.theme)])

    def confirm(self, document: Document) -> None:
        if document.read(Design()).fingerprint() != DesignState(styles=self.styles, theme=self.theme).fingerprint():
            raise not_kept(self)
