"""The view of document properties."""

from office_mcp.model.arguments import Json
from office_mcp.model.document import Document
from office_mcp.model.properties import Properties
from office_mcp.model.view import View
from office_mcp.word.package.shortening import shorten


class PropertiesView(View):
    """Built-in and custom document properties."""

    view = "properties"

    def render(self, document: Document) -> Json:
        found = document.read(Properties())
        builtin = {name: shorten(text or "", 2000) for name, text in found.builtin.model_dump().items()}
        return builtin | found.history | {"custom": found.custom}
