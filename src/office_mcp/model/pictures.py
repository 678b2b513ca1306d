"""The view of embedded pictures, which Word, Excel and PowerPoint each declare."""

from typing import ClassVar

from office_mcp.model.arguments import Json
from office_mcp.model.document import Document
from office_mcp.model.view import Paging, View
from office_mcp.ooxml.embedded_pictures import embedded_pictures
from office_mcp.ooxml.package import Package

_LONGEST = 500


class EmbeddedPicturesView(View, Paging):
    """Lists each picture with the number that office_render and office_export take."""

    app: ClassVar[str]

    def render(self, document: Document) -> Json:
        package = Package.open(document.content())
        listed = [
            {name: fact[:_LONGEST] if isinstance(fact, str) else fact for name, fact in each.facts.items()}
            | {"bytes": len(package.read(each.part))}
            for each in embedded_pictures(package, self.app)
        ]
        return self.paged("pictures", listed)
