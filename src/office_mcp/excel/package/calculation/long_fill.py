"""Formulas filled down many rows, which are calculated by the column and not listed cell by cell."""

from itertools import compress, repeat
from operator import itemgetter

from office_mcp.excel.cells.addresses import Area
from office_mcp.excel.package.calculation.dependencies.graph import (
    Graph,
    Region,
    regions_of,
)
from office_mcp.excel.package.calculation.dependencies.runs import (
    CellKey,
)
from office_mcp.excel.package.calculation.engine_access import EngineAccess
from office_mcp.excel.package.calculation.results import Results
from office_mcp.excel.package.calculation.solver import (
    Solver,
    Verdict,
)
from office_mcp.excel.package.calculation.whole_runs import calculate_whole
from office_mcp.excel.package.sheet_part import SheetPart


class LongFill:
    """The latest long fill, until it has been calculated."""

    def __init__(self, results: Results) -> None:
        self._results = results
        self.regions: list[Region] = []
        """Its columns. Their cells are stale and written too, without being listed as such."""

    def overlaps(self, sheet: SheetPart, regions: list[Region]) -> bool:
        return any(on is sheet and area.overlaps(other) for on, area in self.regions for _, other in regions)

    def can_take(self, regions: list[Region]) -> bool:
        """Whether there is nothing to note about single cells: no formula is replaced, and none has failed."""
        graph = self._results.current_graph()
        if self._results.unstored or self._results.uncalculable or graph.work_in(regions):
            return False
        self._results.verify_stored(graph.work_in(neighbours(regions)))
        return Verdict.DIFFERS not in self._results.verdicts.values()

    def list_cells(self) -> None:
        """Leave the fill to the solver."""
        regions, self.regions = self.regions, []
        self._list_entered([(sheet, *cell) for sheet, area in regions for cell in area.cells()])

    def _list_entered(self, places: list[CellKey]) -> None:
        for place in places:
            self._results.effects.before.setdefault(place, None)
            self._results.verdicts.pop(place, None)
        self._results.stale |= dict.fromkeys(places)
        self._results.written |= dict.fromkeys(places)

    def calculate(self) -> None:
        """From left to right, for as long as whole columns can be calculated."""
        graph, done = self._results.current_graph(), []
        changing = regions_of(self._results.stale | self._results.written)
        while self.regions and self._calculate_column(graph, *self.regions[0], [*changing, *self.regions]):
            done.append(self.regions.pop(0))
            changing = regions_of(self._results.stale | self._results.written)
        self.list_cells()
        if done:
            self._results.recalculate(done)

    def _calculate_column(self, graph: Graph, sheet: SheetPart, area: Area, changing: list[Region]) -> bool:
        """Returns whether it could. `changing` are the cells whose values are not settled."""
        (run, top, bottom), *others = graph.formulas_in(sheet, area)
        read = [(link.sheet, run.read(link, top, bottom)) for link in run.parsed.links]
        if others or any(on is other and part.overlaps(cells) for on, part in read for other, cells in changing):
            return False
        access = EngineAccess(self._results.workbook, graph, self._results.engine)
        results = calculate_whole(access, Solver(access, {}, ()), run, area.rows)
        if results is None:
            return False
        places = list(run.places(top, bottom))
        if None in results:
            usual = [result is not None for result in results]
            self._list_entered([place for place, is_usual in zip(places, usual, strict=True) if not is_usual])
            places, results = list(compress(places, usual)), list(compress(results, usual))
        sheet.store_column(area.left, dict(zip(map(itemgetter(1), places), results, strict=True)))
        self._results.unstored.difference_update(places)
        self._results.verdicts.update(zip(places, repeat(Verdict.REPRODUCED)))
        self._results.effects.note_entered(places, results)
        graph.present.forget([run])
        self._results.ask_for_calculation_on_opening()
        return True


def columns_of(sheet: SheetPart, area: Area) -> list[Region]:
    return [(sheet, area._replace(left=column, right=column)) for column in area.columns]


def neighbours(regions: list[Region]) -> list[Region]:
    """The cells from which these may have been filled."""
    above = [(sheet, Area.at(area.top - 1, area.left)) for sheet, area in regions if area.top > 1]
    beside = [(sheet, Area.at(area.top, area.left - 1)) for sheet, area in regions if area.left > 1]
    return [*above, *beside]
