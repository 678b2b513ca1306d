"""Sparklines. Office.js has none, so a pane cannot change them, and reads them from the workbook's bytes."""

from collections.abc import Sequence
from typing import Any, Literal, Self

from office_mcp.excel.cells.addresses import Ref
from office_mcp.excel.formulas.spelling import comparable
from office_mcp.excel.primitives.cells import RangeProbe
from office_mcp.excel.primitives.shared.objects import require_unprotected
from office_mcp.excel.primitives.shared.scope import Scope, ScopedPrimitive
from office_mcp.model.document import Document, Probe, State
from office_mcp.model.operation import Inverse, not_kept

SparklineKind = Literal["line", "column", "win_loss"]
Mark = Literal["markers", "high", "low", "first", "last", "negative", "axis"]
EmptyCells = Literal["gap", "zero", "connect"]
Bound = float | Literal["each", "shared"]


class Shade(State):
    """A colour as `#RRGGBB` or a theme colour's name, lighter or darker by a tint from -1 to 1."""

    color: str
    tint: float = 0


class SparklineGroup(State):
    """Sparklines that share their look."""

    data: dict[str, str]
    """By the cell that it is in, what each draws."""
    kind: SparklineKind
    color: Shade
    marks: dict[Mark, Shade]
    """Those that are shown."""
    minimum: Bound = "each"
    maximum: Bound = "each"
    line_weight: float = 0.75
    empty_cells: EmptyCells = "gap"
    hidden_cells: bool = False
    right_to_left: bool = False
    dates: str = ""


class SparklinesState(State):
    """The answer to `Sparklines`."""

    groups: list[SparklineGroup]
    """In the order of their first cells, each with only the sparklines in the range."""
    cuts_a_group: bool = False


class Sparklines(RangeProbe[SparklinesState]):
    """The sparklines in a range."""

    probe = "sparklines"
    state = SparklinesState

    def reads(self) -> Sequence[Scope]:
        return [Scope.of("sparklines", self.range)]


def _by_cell(groups: Sequence[SparklineGroup]) -> dict[str, object]:
    looks = [(group, group.model_dump(exclude={"data"})) for group in groups]
    return {cell: (comparable(f"={data}"), look) for group, look in looks for cell, data in group.data.items()}


class PutSparklines(ScopedPrimitive):
    """Replace the sparklines in a range."""

    op = "put_sparklines"
    public = False

    range: str
    groups: list[SparklineGroup]
    joins: dict[str, str] = {}
    """By a group's first cell, the cell of a sparkline whose group it joins in a file, if they look alike."""
    redraws: dict[str, str] = {}
    """In place of `groups`: keep the sparklines that the range has when this runs, and give these cells' other data."""

    def bind(self, document: Document) -> Self:
        require_unprotected(document, Ref.of(self.range).sheet)
        if not self.redraws:
            return self
        groups = [
            group.model_copy(update={"data": {cell: self.redraws.get(cell, data) for cell, data in group.data.items()}})
            for group in document.read(Sparklines(range=self.range)).groups
        ]
        return self.model_copy(
            update={"groups": groups, "joins": {cell: cell for each in groups for cell in each.data}}
        )

    def targets(self) -> Sequence[Probe[Any]]:
        return [Sparklines(range=self.range)]

    def changes(self) -> Sequence[Scope]:
        return [Scope.of("sparklines", self.range)]

    def inverse(self, document: Document) -> Inverse:
        before = document.read(Sparklines(range=self.range))
        loses = "the grouping of these sparklines with those outside the range" if before.cuts_a_group else None
        return Inverse([PutSparklines(range=self.range, groups=before.groups)], loses)

    def confirm(self, document: Document) -> None:
        found, asked = _by_cell(document.read(Sparklines(range=self.range)).groups), _by_cell(self.groups)
        if found != asked:
            raise not_kept(
                self,
                range=self.range,
                cells=[cell for cell in found | asked if found.get(cell) != asked.get(cell)][:10],
            )
