"""Calculating formulas and storing their results, with what is known about each."""

from collections.abc import Mapping, Sequence
from itertools import filterfalse

from office_mcp.excel.cells.addresses import Area, bounding_area
from office_mcp.excel.package.calculation.data_tables import formulas_tried_by
from office_mcp.excel.package.calculation.dependencies.graph import (
    TOTALLING,
    Graph,
    Region,
    RunsByCell,
    filled_by,
    regions_of,
)
from office_mcp.excel.package.calculation.dependencies.parsed_formula import SymbolTable
from office_mcp.excel.package.calculation.dependencies.runs import (
    CellKey,
    FormulaRun,
    block_segments,
    stores_real_results,
)
from office_mcp.excel.package.calculation.dependencies.source import CalculatedWorkbook
from office_mcp.excel.package.calculation.effects import Effects
from office_mcp.excel.package.calculation.engine.compiled_module import load_in_background
from office_mcp.excel.package.calculation.engine.grids import result_cells, stored_grids
from office_mcp.excel.package.calculation.engine.reference_engine import ReferenceEngine
from office_mcp.excel.package.calculation.engine_access import EngineAccess, is_data_table
from office_mcp.excel.package.calculation.evaluator import RANDOM
from office_mcp.excel.package.calculation.external_links import ExternalLinks
from office_mcp.excel.package.calculation.settings import calculates_on_opening, is_manual
from office_mcp.excel.package.calculation.solver import (
    NOT_CALCULATED,
    SHOWING_DATE_ORDER,
    Result,
    Solution,
    Solver,
    Verdict,
)
from office_mcp.excel.package.calculation.storing import store
from office_mcp.excel.package.calculation.structural_edits import (
    Signatures,
)
from office_mcp.excel.package.calculation.uncalculable import read_uncalculable
from office_mcp.excel.package.sheet_part import SheetPart


class Results:
    """A workbook's graph and engine, and which of its stored results are absent, out of date or not to be trusted."""

    def __init__(self, workbook: CalculatedWorkbook) -> None:
        self.workbook = workbook
        self.engine = ReferenceEngine()
        self.graph: Graph | None = None
        self.outdated = True
        self.placeholders: bool | None = None
        self.unstored: set[CellKey] = set()
        self.known: dict[CellKey, Result] = {}
        """What has been worked out for formulas that store no result. Reading never changes the sheets."""
        self.verdicts: dict[CellKey, Verdict] = {}
        self.uncalculable: set[CellKey] = set()
        """Formulas that have lost a stored result which the engine did not reproduce."""
        self.stale: dict[CellKey, None] = {}
        self.written: dict[CellKey, None] = {}
        self.signatures: dict[CellKey, object] = {}
        self.effects = Effects()

    def current_graph(self) -> Graph:
        symbols = self.workbook.memo.get((self.workbook, SymbolTable), lambda: SymbolTable(self.workbook))
        if self.graph is None or self.outdated or not self.graph.adopt(symbols):
            graph = self.graph = Graph(symbols, self.graph)
            self.outdated, self.unstored = False, graph.unstored
            if graph.runs:
                load_in_background()
            if self.placeholders is None:
                self.uncalculable = read_uncalculable(self.workbook, graph)
                # XlsxWriter stores 0 for every formula, and asks Excel to calculate on opening.
                stores_any = len(graph.unstored) < sum(run.bottom - run.top + 1 for run in graph.runs)
                self.placeholders = stores_any and graph.only_zeros and calculates_on_opening(self.workbook)
            if self.placeholders:
                self.unstored = {place for run in graph.runs for place in run.places(run.top, run.bottom)}
        return self.graph

    def may_lack_results(self, sheet: SheetPart, area: Area) -> bool:
        """Reading a few rows of a large sheet should not have to index all its formulas."""
        reach = bounding_area([area, *filter(area.overlaps, sheet.formulas.arrays())])
        blocks = [block for block in sheet.blocks_in(reach) if block.has(b"<f", b"f")]
        if not blocks:
            return False
        load_in_background()
        found = [segment for block in blocks if not stores_real_results(block) for segment in block_segments(block)]
        only_zeros = not any(map(stores_real_results, blocks)) and all(each.only_zeros for each in found)
        return (only_zeros and calculates_on_opening(self.workbook)) or any(each.unstored for each in found)

    def solver(self) -> Solver:
        assert self.graph
        return Solver(EngineAccess(self.workbook, self.graph, self.engine), self.known, self.uncalculable)

    def with_needed(self, work: RunsByCell) -> RunsByCell:
        """With the precedents that have to be evaluated too: those without any result, those that a subtotal, a spill
        reference or a what-if table must see as formulas, and all of them where calculation is manual."""
        assert self.graph
        manual = is_manual(self.workbook)

        def needed(reader: FormulaRun, place: CellKey, run: FormulaRun) -> bool:
            if place in self.unstored and place not in self.known:
                return True
            functions = reader.parsed.functions
            if "#" in functions or (functions & TOTALLING and run.parsed.functions & TOTALLING):
                return True
            return manual and run.parsed.functions.isdisjoint(RANDOM)

        runs = set(work.values())
        for table in filter(is_data_table, runs):
            work = work | formulas_tried_by(self.graph, (table.sheet, table.top, table.column), table)
        if self.unstored or manual:
            readers = work
        else:
            runs = {run for run in set(work.values()) if run.parsed.functions & {"#", *TOTALLING}}
            readers = {place: run for place, run in work.items() if run in runs} if runs else {}
        return work | self.graph.upstream(readers, needed)

    def verify_stored(self, work: RunsByCell, doubting: bool = False) -> None:
        """Give a verdict to those of these formulas whose stored result no edit has touched. With `doubting`, or where
        calculation is manual, a result that differs may be merely out of date."""
        skipped = (self.unstored, self.stale, self.verdicts)
        if work := {place: run for place, run in work.items() if not any(place in each for each in skipped)}:
            self.verdicts |= self.solver().verify_stored(work, doubting or is_manual(self.workbook))

    def calculate_unstored(self, work: RunsByCell) -> None:
        """Work out formulas that store no result."""
        if work := {place: run for place, run in work.items() if place not in self.known}:
            work = self.with_needed(work)
            results = results_of(work, self.solver().solve(work, self.verdicts, [], {}))
            stored = {place for place in work if place not in self.unstored}
            self.known |= {place: result for place, result in results.items() if place not in stored}

    def prepare(self, work: RunsByCell) -> RunsByCell:
        """Find out all that has to be known about formulas while what they read is unchanged."""
        needed = self.with_needed(work)
        self.calculate_unstored({place: run for place, run in needed.items() if place in self.unstored})
        self.verify_stored(needed)
        return self.with_needed(work)

    def mark_stale(self, work: RunsByCell) -> None:
        """Note that these formulas are about to be out of date."""
        assert self.graph
        if self.placeholders:
            work = {place: run for run in self.graph.runs for place in run.places(run.top, run.bottom)}
        work = self.prepare({place: run for place, run in work.items() if place not in self.stale})
        for place, grid in stored_grids(work).items():
            self.effects.before.setdefault(place, self.known[place].value if place in self.known else grid[0][0])
        self.stale |= dict.fromkeys(work)

    def recalculate(self, calculated: Sequence[Region] = ()) -> None:
        """`calculated` are changed cells that have their new results already."""
        graph = self.current_graph()
        written, changed = self.written, regions_of(self.written)
        work = graph.work_in(changed if self.stale == written else regions_of(self.stale))
        # An array may reach into those cells from outside.
        if not work.keys() <= self.stale.keys():
            work = {place: run for place, run in work.items() if place in self.stale}
        work |= graph.downstream([*changed, *filled_by(work)], present=graph.present)
        changed += calculated
        signatures, self.signatures, self.stale, self.written = self.signatures, {}, {}, {}
        if not work:
            return
        for place, run in work.items() if self.known else ():
            for cell in run.array.cells() if run.array else [place[1:]]:
                self.known.pop((place[0], *cell), None)
        work = self._add_precedents(work)
        forced = self._find_forced(graph, work, signatures)
        self.uncalculable |= ExternalLinks(self.workbook).reading_unknown_cells(graph, work, written)
        solver = self.solver()
        solver.typed = written
        solution = solver.solve(work, self.verdicts, changed, {}, forced)
        results = results_of(work, solution)
        self.effects.after |= {place: results[place] for place in work if place in results}
        self.effects.circular = {place for place in self.effects.circular if place not in work} | solution.circular
        self.placeholders = False
        grown = self._store_results(work, solution, results)
        graph.present.forget(work.values())
        self.written |= {(sheet, *cell): None for sheet, area in grown for cell in area.cells()}
        if results:
            self.ask_for_calculation_on_opening()

    def _add_precedents(self, reached: RunsByCell) -> RunsByCell:
        """These formulas with the precedents that must be evaluated beside them, which are verified first."""
        work = self.with_needed(reached)
        if len(work) > len(reached):
            needed = {place: work[place] for place in work.keys() - reached.keys()}
            self.verify_stored(needed)
            for place, grid in stored_grids(needed).items():
                self.effects.before.setdefault(place, None if place in self.unstored else grid[0][0])
        return work

    def _find_forced(self, graph: Graph, work: RunsByCell, signatures: Mapping[CellKey, object]) -> list[CellKey]:
        """The formulas that cannot keep their stored result, even if no cell that they read has another value."""
        now = Signatures(graph)
        forced = [place for place, old in signatures.items() if place in work and old != now.of(work[place], place[1])]
        if is_manual(self.workbook):
            forced += [place for place in work if self.verdicts.get(place) is Verdict.DIFFERS]
        return forced

    def ask_for_calculation_on_opening(self) -> None:
        if not calculates_on_opening(self.workbook):
            self.workbook.child("calcPr").set("fullCalcOnLoad", "1")

    def _store_results(self, work: RunsByCell, solution: Solution, results: Mapping[CellKey, Result]) -> list[Region]:
        unstored, grown, reshaped = store(work, solution, self.unstored)
        for place in filter(unstored.__contains__, work) if unstored else ():
            self.unstored.add(place)
            if self.verdicts.pop(place, None) is Verdict.DIFFERS:
                self.uncalculable.add(place)
            cells = result_cells(place, work[place], solution.grids.get(place) or [[None]])
            self.known |= {cell: results[cell] for cell in cells}
        kept = list(filterfalse(unstored.__contains__, filter(results.__contains__, work)))
        self.unstored.difference_update(kept)
        self.verdicts |= {
            place: Verdict.REPRODUCED for place in kept if self.verdicts.get(place) not in SHOWING_DATE_ORDER
        }
        self.outdated |= reshaped
        return grown


def results_of(work: RunsByCell, solution: Solution) -> dict[CellKey, Result]:
    """For every cell that the formulas fill, apart from those that keep their stored result."""
    results: dict[CellKey, Result] = {}
    for place, run in work.items():
        if grid := solution.grids.get(place):
            doubt = solution.doubts.get(place)
            if not run.array and len(grid) == len(grid[0]) == 1:
                results[place] = Result(grid[0][0], doubt)
                continue
            results.update((cell, Result(value, doubt)) for cell, value in result_cells(place, run, grid).items())
        elif place in solution.doubts:
            results |= dict.fromkeys(result_cells(place, run, [[None]]), NOT_CALCULATED)
    return results
