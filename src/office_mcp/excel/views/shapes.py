"""Text boxes and shapes with their formatting."""

from office_mcp.excel.primitives.shapes import Shapes
from office_mcp.excel.primitives.shared.resolving import sheet_named
from office_mcp.excel.primitives.workbook import Book
from office_mcp.model.arguments import Json
from office_mcp.model.document import Document
from office_mcp.model.view import Paging, View

_LONGEST = 2_000


class ShapesView(Paging, View):
    """The text boxes and shapes on worksheets, with their names, places in points, formatting and the start of their
    text. One in a group has the group's place."""

    view = "shapes"

    sheet: str | None = None
    """Only this sheet."""

    def render(self, document: Document) -> Json:
        sheets = [sheet_named(document, self.sheet)] if self.sheet else [s.name for s in document.read(Book()).sheets]
        shapes = [
            {"sheet": sheet, "name": shape.name, "type": shape.type, **shape.box.model_dump(exclude_none=True)}
            | {name: value for name, value in shape.look.given().items() if value}
            | {"text": (shape.look.text or "")[:_LONGEST]}
            | {name: fact for name, fact in (("shows", shape.shows), ("in_group", shape.is_grouped)) if fact}
            for sheet in sheets
            for shape in document.read(Shapes(sheet=sheet)).shapes
        ]
        return self.paged("shapes", shapes)
