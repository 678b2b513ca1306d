"""Sparklines with their settings."""

from office_mcp.excel.cells.addresses import WHOLE_SHEET, Area, Ref
from office_mcp.excel.cells.blocks import join_areas
from office_mcp.excel.primitives.shared.resolving import sheet_named
from office_mcp.excel.primitives.sparklines import Sparklines
from office_mcp.excel.primitives.workbook import Book
from office_mcp.model.arguments import Json
from office_mcp.model.document import Document
from office_mcp.model.view import Paging, View


class SparklinesView(Paging, View):
    """The groups of sparklines, with their cells, the data of the first and the last, and their settings."""

    view = "sparklines"

    sheet: str | None = None
    """Only this sheet."""

    def render(self, document: Document) -> Json:
        sheets = [sheet_named(document, self.sheet)] if self.sheet else [s.name for s in document.read(Book()).sheets]
        groups = [
            {
                "sheet": sheet,
                "ranges": [*map(str, join_areas(map(Area.of, group.data)))],
                "first_data": next(iter(group.data.values())),
                "last_data": next(reversed(group.data.values())),
                "color": group.color.color,
                "mark_colors": {mark: shade.color for mark, shade in group.marks.items()},
                **group.model_dump(exclude={"data", "color", "marks"}, exclude_defaults=True),
            }
            for sheet in sheets
            for group in document.read(Sparklines(range=str(Ref(sheet, WHOLE_SHEET)))).groups
        ]
        return self.paged("sparklines", groups)
