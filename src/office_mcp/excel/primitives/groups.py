"""Groups of rows and columns."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import Any, Self

from office_mcp.excel.cells.addresses import WHOLE_SHEET
from office_mcp.excel.cells.axes import Axis, with_span
from office_mcp.excel.primitives.protection import require_allowed
from office_mcp.excel.primitives.shared.scope import Scope, ScopedPrimitive, ScopedProbe
from office_mcp.model.document import Document, Probe, State
from office_mcp.model.operation import Inverse, not_kept

MOST_LEVELS = 7


class LevelSpan(State):
    """Neighbouring rows or columns that are in equally many groups."""

    first: int
    last: int
    level: int


class OutlineLevelsState(State):
    """The answer to `OutlineLevels`."""

    spans: list[LevelSpan]
    """In order, and covering all the lines. Empty if the sheet is missing."""

    def groups(self) -> list[LevelSpan]:
        """Each group, outer ones first."""
        found: list[LevelSpan] = []
        for level in range(1, MOST_LEVELS + 1):
            for span in (each for each in self.spans if each.level >= level):
                joins = found and (found[-1].level, found[-1].last + 1) == (level, span.first)
                found.append(LevelSpan(first=found.pop().first if joins else span.first, last=span.last, level=level))
        return found


class OutlineLevels(ScopedProbe[OutlineLevelsState]):
    """The outline levels of some rows or columns. Office.js does not tell them, so they come from a copy."""

    probe = "outline_levels"
    state = OutlineLevelsState

    sheet: str
    axis: Axis
    first: int
    last: int

    def reads(self) -> Sequence[Scope]:
        return [Scope(f"grouped_{self.axis}", self.sheet, with_span(WHOLE_SHEET, self.axis, (self.first, self.last)))]


class LevelChange(LevelSpan):
    """The level to give some lines, and the one that they have, since Office.js changes it a step at a time."""

    was: int = 0
    """Binding fills it in."""


class SetOutlineLevels(ScopedPrimitive):
    """Give rows or columns their outline levels."""

    op = "set_outline_levels"
    public = False

    sheet: str
    axis: Axis
    spans: list[LevelChange]
    """In order."""

    @property
    def _probe(self) -> OutlineLevels:
        return OutlineLevels(sheet=self.sheet, axis=self.axis, first=self.spans[0].first, last=self.spans[-1].last)

    def bind(self, document: Document) -> Self:
        require_allowed(document, self.sheet, None)
        present = document.read(self._probe).spans
        ends = [span.last for span in present]
        changes = [
            LevelChange(
                first=max(span.first, now.first), last=min(span.last, now.last), level=span.level, was=now.level
            )
            for span in self.spans
            for now in present[bisect_left(ends, span.first) : bisect_left(ends, span.last) + 1]
        ]
        return self.model_copy(update={"spans": changes})

    def targets(self) -> Sequence[Probe[Any]]:
        return [self._probe]

    def changes(self) -> Sequence[Scope]:
        return self._probe.reads()

    def inverse(self, document: Document) -> Inverse:
        back = [span.model_copy(update={"level": span.was, "was": span.level}) for span in self.spans]
        return Inverse([SetOutlineLevels(sheet=self.sheet, axis=self.axis, spans=back)])

    def confirm(self, document: Document) -> None:
        found = document.read(self._probe).spans
        levels = {line: span.level for span in found for line in range(span.first, span.last + 1)}
        if any(levels.get(line) != span.level for span in self.spans for line in range(span.first, span.last + 1)):
            raise not_kept(self, sheet=self.sheet, found=[span.model_dump() for span in found[:5]])


class SummarySideState(State):
    """The answer to `SummarySide`."""

    after: bool


class SummarySide(ScopedProbe[SummarySideState]):
    """Whether the totals of a sheet's groups stand after their details."""

    probe = "summary_side"
    state = SummarySideState

    sheet: str
    axis: Axis

    def reads(self) -> Sequence[Scope]:
        return [Scope("summary_sides", self.sheet)]


class SetSummarySide(ScopedPrimitive):
    """Put the buttons of a sheet's groups before or after them. Office.js cannot."""

    op = "set_summary_side"
    public = False

    sheet: str
    axis: Axis
    after: bool

    def targets(self) -> Sequence[Probe[Any]]:
        return [SummarySide(sheet=self.sheet, axis=self.axis)]

    def changes(self) -> Sequence[Scope]:
        return [Scope("summary_sides", self.sheet)]

    def inverse(self, document: Document) -> Inverse:
        after = document.read(SummarySide(sheet=self.sheet, axis=self.axis)).after
        return Inverse([SetSummarySide(sheet=self.sheet, axis=self.axis, after=after)])

    def confirm(self, document: Document) -> None:
        if document.read(SummarySide(sheet=self.sheet, axis=self.axis)).after != self.after:
            raise not_kept(self, sheet=self.sheet)
