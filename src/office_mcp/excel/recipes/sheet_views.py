"""Setting how a sheet looks on the screen."""

from collections.abc import Iterator
from typing import Annotated, Self

from pydantic import Field, model_validator

from office_mcp.errors import Code, OfficeError
from office_mcp.excel.cells.addresses import Area
from office_mcp.excel.primitives.merges import Merges
from office_mcp.excel.primitives.shared.resolving import resolve_areas
from office_mcp.excel.primitives.sheet_views import Grid, SelectCell, SetZoom, ShowGrid
from office_mcp.excel.primitives.workbook import Book
from office_mcp.model.arguments import Json
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation, Recipe


class SetSheetView(Recipe):
    """Set how a sheet looks on the screen: gridlines, headings, zoom, the active cell, and whether the workbook opens
    on it. What is left out stays."""

    op = "set_sheet_view"
    example = {"sheet": "Summary", "gridlines": False, "active_cell": "A1", "activate": True}

    sheet: str
    """The sheet's name."""
    gridlines: bool | None = None
    """Show or hide the grey lines between cells."""
    headings: bool | None = None
    """Show or hide the row numbers and column letters."""
    zoom: Annotated[int, Field(ge=10, le=400)] | None = None
    """A percentage. The task pane cannot set it."""
    active_cell: str | None = None
    """The cell to select and scroll to."""
    activate: bool = False
    """Bring the sheet to the front."""

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if not self._given():
            raise ValueError("give something to set, such as `gridlines`")
        return self

    def _given(self) -> Json:
        return self.model_dump(exclude={"sheet", "force"}, exclude_defaults=True)

    def lower(self, document: Document) -> Iterator[Operation]:
        facts = document.read(Book()).sheet(self.sheet)
        sheet = facts.name
        if facts.visibility != "visible" and (self.activate or (self.active_cell and not document.is_closed_file)):
            message = "A hidden sheet cannot be brought to the front."
            raise OfficeError(Code.INVALID_OPERATION, message, quote=sheet, fix="Put show_sheet first.")
        cell = self._cell(document, sheet, self.active_cell) if self.active_cell else None
        document.report.change("sheet_view_set", sheet=sheet, **self._given() | ({"active_cell": cell} if cell else {}))
        if grid := self.model_dump(include={"gridlines", "headings"}, exclude_none=True):
            yield ShowGrid(sheet=sheet, grid=document.read(Grid(sheet=sheet)).model_copy(update=grid))
        if self.zoom:
            yield SetZoom(sheet=sheet, zoom=self.zoom)
        if cell or self.activate:
            yield SelectCell(sheet=sheet, cell=cell, activate=self.activate)

    @staticmethod
    def _cell(document: Document, sheet: str, text: str) -> str:
        """Of merged cells, Excel makes the first the active one."""
        ref, *others = resolve_areas(document, text, sheet)
        if others or ref.sheet != sheet or ref.area.size > 1:
            raise OfficeError(Code.INVALID_ARGUMENT, "`active_cell` must be one cell of that sheet.", quote=text)
        merged = document.read(Merges(range=str(ref))).areas
        return str(Area.of(merged[0]).corner if merged else ref.area)
