"""Calculating outputs in a version of a workbook that has only some of the changes."""

import time
from collections.abc import Sequence, Set

from office_mcp.excel.analysis.attribution.changes import NEW, Block, CellChange, Changes, Side
from office_mcp.excel.cells.addresses import Ref
from office_mcp.excel.cells.values import Stored
from office_mcp.excel.package.calculation.solver import Result
from office_mcp.excel.package.cell_markup import Cell


class MixedVersions:
    """Each version's layout, filled with any mixture of the old and the new entries.

    Rows that only one version has cannot be tried in the other. So the layout is one choice, and each changed cell is
    another. With no change in the old layout this is the old version, and with all in the new layout the new.
    """

    def __init__(self, changes: Changes, outputs: Sequence[tuple[Ref, Ref]], deadline: float) -> None:
        self._versions = changes.forward.source, changes.forward.target
        self._swappable = [change for change in changes.cells if change.swapped]
        self._outputs = outputs
        self._deadline = deadline
        self._rewritten: tuple[set[CellChange], set[CellChange]] = set(), set()
        self._known: dict[tuple[Side, frozenset[CellChange], Block | None], list[Result]] = {}

    def results(self, layout: Side, applied: Set[CellChange], without: Block | None = None) -> list[Result]:
        """All the outputs, optionally with the cells of a block empty. Raises TimeoutError past the deadline."""
        if (key := (layout, frozenset(applied), without)) not in self._known:
            if time.monotonic() > self._deadline:
                raise TimeoutError
            self._known[key] = self._calculate(layout, applied, without)
        return self._known[key]

    def _calculate(self, layout: Side, applied: Set[CellChange], without: Block | None) -> list[Result]:
        foreign = {change for change in self._swappable if (change in applied) != (layout == NEW)}
        self._write_formulas(layout, {change for change in foreign if not change.is_input})
        # Naming every input each time lets calculation reuse its preparation.
        tried: dict[Ref, Stored] = {
            change.refs[layout]: self._entry(change, layout, change in foreign).value
            for change in self._swappable
            if change.is_input
        }
        tried |= dict.fromkeys(without.cells if without else ())
        calculation, outputs = self._versions[layout].workbook.calculation, [refs[layout] for refs in self._outputs]
        return calculation.try_inputs(tried, outputs) if tried else list(map(calculation.result, outputs))

    @staticmethod
    def _entry(change: CellChange, layout: Side, foreign: bool) -> Cell:
        assert change.swapped
        return change.swapped[layout] if foreign else change.cells[layout]

    def _write_formulas(self, layout: Side, foreign: set[CellChange]) -> None:
        due = foreign ^ self._rewritten[layout]
        for sheet in self._versions[layout].workbook.sheets if due else ():
            sheet.write(
                (*change.refs[layout].area[:2], self._entry(change, layout, change in foreign))
                for change in due
                if change.refs[layout].sheet == sheet.name
            )
        self._rewritten[layout].symmetric_difference_update(due)
