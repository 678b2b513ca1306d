"""The slicers of pivot tables."""

from collections.abc import Sequence
from typing import Any

from office_mcp.excel.primitives.drawings import Box
from office_mcp.excel.primitives.pivots import has_room_to_grow
from office_mcp.excel.primitives.shared.scope import RESULTS, Scope, ScopedPrimitive, ScopedProbe
from office_mcp.model.document import Document, Probe, State
from office_mcp.model.operation import Inverse, not_kept

_SLACK = 2


class PivotName(State):
    """A pivot table's name is unique only on its sheet."""

    sheet: str
    name: str


class Slicer(State):
    """A slicer, with what it filters."""

    name: str
    sheet: str
    caption: str
    field: str
    pivot_tables: list[PivotName]
    selected: list[str]
    """Empty if it filters nothing out."""
    box: Box


class SlicersState(State):
    """The answer to `Slicers`."""

    slicers: list[Slicer]

    def fingerprint(self) -> str:
        # A slicer moves with the rows above it.
        return State.fingerprint(
            SlicersState(slicers=[each.model_copy(update={"box": Box()}) for each in self.slicers])
        )


class Slicers(ScopedProbe[SlicersState]):
    """All slicers of pivot tables, or the one of a name, or those of one table. Office.js does not tell what a slicer
    filters, so an open workbook answers from its bytes."""

    probe = "slicers"
    state = SlicersState

    name: str | None = None
    """In any case."""
    pivot: PivotName | None = None

    def reads(self) -> Sequence[Scope]:
        return [Scope("pivots")]


class PutSlicer(ScopedPrimitive):
    """Add a slicer if `field` is given, and else change or delete it. Its pivot tables are refreshed."""

    op = "put_slicer"
    public = False

    sheet: str
    name: str
    field: str | None = None
    pivot_tables: list[PivotName]
    caption: str | None = None
    selected: list[str] | None = None
    """Empty for all items."""
    box: Box = Box()
    delete: bool = False

    def targets(self) -> Sequence[Probe[Any]]:
        return [Slicers(name=self.name)]

    def can_go_back(self, document: Document) -> bool:
        may_grow = self.delete or (self.selected is not None and not self.field)
        return not may_grow or all(
            has_room_to_grow(document, each.sheet, each.name, True) for each in self.pivot_tables
        )

    def inverse(self, document: Document) -> Inverse:
        loses = "the figures that a pivot table showed before its refresh"
        known = {"sheet": self.sheet, "name": self.name, "pivot_tables": self.pivot_tables}
        if self.field:
            pivot = self.pivot_tables[0]
            earlier = document.read(PivotItems(sheet=pivot.sheet, name=pivot.name, field=self.field)).selected
            steps = [PutSlicer(**known, selected=earlier)] if self.selected is not None else []
            return Inverse([*steps, PutSlicer(**known, delete=True)], loses)
        (was,) = document.read(Slicers(name=self.name)).slicers
        if self.delete:
            return Inverse([PutSlicer(**vars(was))], f"{loses}, or a slicer's style")
        selected, box = None if self.selected is None else was.selected, Box() if self.box == Box() else was.box
        return Inverse([PutSlicer(**known, caption=self.caption and was.caption, selected=selected, box=box)], loses)

    def changes(self) -> Sequence[Scope]:
        cells = [Scope(aspect, pivot.sheet) for pivot in self.pivot_tables for aspect in ("contents", "formats")]
        return [RESULTS, Scope("pivots"), Scope("drawings", self.sheet), *cells]

    def confirm(self, document: Document) -> None:
        found = document.read(Slicers(name=self.name)).slicers
        if len(found) != (0 if self.delete else 1) or not all(map(self._is_met_by, found)):
            raise not_kept(self, name=self.name, found=[each.model_dump() for each in found])

    def _is_met_by(self, found: Slicer) -> bool:
        sides = self.box.model_dump(exclude={"at"}, exclude_none=True)
        return (
            self.caption in (None, found.caption)
            and (self.selected is None or set(self.selected) == set(found.selected))
            and set(self.pivot_tables) <= set(found.pivot_tables)
            and all(abs(getattr(found.box, side) - length) <= _SLACK for side, length in sides.items())
        )


class PivotItemsState(State):
    """The answer to `PivotItems`."""

    selected: list[str]
    """Empty if none is filtered out."""


class PivotItems(ScopedProbe[PivotItemsState]):
    """The items of one field that a pivot table shows."""

    probe = "pivot_items"
    state = PivotItemsState

    sheet: str
    name: str
    field: str

    def reads(self) -> Sequence[Scope]:
        return [Scope("pivots")]
