"""How a sheet looks on the screen: its gridlines, headings, zoom and active cell."""

from collections.abc import Sequence
from typing import Any

from office_mcp.excel.primitives.shared.scope import Scope, ScopedPrimitive, ScopedProbe
from office_mcp.excel.primitives.workbook import Book
from office_mcp.model.document import Document, Probe, State
from office_mcp.model.operation import Inverse, Operation, not_kept


class GridState(State):
    """The answer to `Grid`."""

    gridlines: bool = True
    headings: bool = True


class Grid(ScopedProbe[GridState]):
    """Whether a sheet shows its gridlines, and its row numbers and column letters."""

    probe = "grid"
    state = GridState

    sheet: str

    def reads(self) -> Sequence[Scope]:
        return [Scope("grid", self.sheet)]


class ShowGrid(ScopedPrimitive):
    """Show or hide a sheet's gridlines and headings."""

    op = "show_grid"
    public = False

    sheet: str
    grid: GridState

    def targets(self) -> Sequence[Probe[Any]]:
        return [Grid(sheet=self.sheet)]

    def changes(self) -> Sequence[Scope]:
        return [Scope("grid", self.sheet)]

    def inverse(self, document: Document) -> Inverse:
        return Inverse([ShowGrid(sheet=self.sheet, grid=document.read(Grid(sheet=self.sheet)))])

    def confirm(self, document: Document) -> None:
        if (found := document.read(Grid(sheet=self.sheet))) != self.grid:
            raise not_kept(self, sheet=self.sheet, found=found.model_dump())


class ViewpointState(State):
    """The answer to `Viewpoint`."""

    zoom: int = 100
    active_cell: str = "A1"
    is_active: bool = False

    def fingerprint(self) -> str:
        """People click and zoom all the time. That is no work to guard, and must not stop a plan or an undo."""
        return ""


class Viewpoint(ScopedProbe[ViewpointState]):
    """A sheet's zoom and active cell. Office tells them only of the sheet on top, so it answers from a copy."""

    probe = "viewpoint"
    state = ViewpointState

    sheet: str

    def reads(self) -> Sequence[Scope]:
        return [Scope("zoom", self.sheet), Scope("selection", self.sheet), Scope("sheets")]


class SetZoom(ScopedPrimitive):
    """Zoom a sheet. Office.js zooms only the window on top, which may be another workbook's, so a pane lacks this."""

    op = "set_zoom"
    public = False

    sheet: str
    zoom: int

    def targets(self) -> Sequence[Probe[Any]]:
        return [Viewpoint(sheet=self.sheet)]

    def changes(self) -> Sequence[Scope]:
        return [Scope("zoom", self.sheet)]

    def inverse(self, document: Document) -> Inverse:
        return Inverse([SetZoom(sheet=self.sheet, zoom=document.read(Viewpoint(sheet=self.sheet)).zoom)])

    def confirm(self, document: Document) -> None:
        if (found := document.read(Viewpoint(sheet=self.sheet)).zoom) != self.zoom:
            raise not_kept(self, sheet=self.sheet, found=found)


class SelectCell(ScopedPrimitive):
    """Select a cell of a sheet, bring the sheet to the front, or both."""

    op = "select_cell"
    public = False

    sheet: str
    cell: str | None = None
    activate: bool = False

    def targets(self) -> Sequence[Probe[Any]]:
        return [Viewpoint(sheet=self.sheet)]

    def looks_up(self) -> Sequence[Probe[Any]]:
        return [Book()]

    def changes(self) -> Sequence[Scope]:
        return [Scope("selection", self.sheet), *([Scope("sheets")] if self.activate else [])]

    def inverse(self, document: Document) -> Inverse:
        back: list[Operation] = []
        if self.cell:
            back.append(SelectCell(sheet=self.sheet, cell=document.read(Viewpoint(sheet=self.sheet)).active_cell))
        if self.activate:
            back.append(SelectCell(sheet=document.read(Book()).active, activate=True))
        return Inverse(back)

    def confirm(self, document: Document) -> None:
        found = document.read(Viewpoint(sheet=self.sheet))
        if self.cell not in (None, found.active_cell) or (self.activate and not found.is_active):
            raise not_kept(self, sheet=self.sheet, found=found.model_dump())
