"""Setting document properties."""

from collections.abc import Iterator

from office_mcp.model.document import Document
from office_mcp.model.operation import Operation
from office_mcp.model.properties import PropertiesRecipe
from office_mcp.word.primitives.tracking import require_unprotected


class SetProperties(PropertiesRecipe):
    """Set the document's built-in and custom properties. Empty text clears a built-in one."""

    op = "set_properties"

    def lower(self, document: Document) -> Iterator[Operation]:
        require_unprotected(document, "trackedChanges")
        yield from super().lower(document)
