"""Calculating formulas together, and again in part, until nothing that the engine was given has changed."""

from collections import Counter
from collections.abc import Container, Mapping
from dataclasses import replace

from office_mcp.excel.cells.values import Error, Stored, error_value
from office_mcp.excel.package.calculation.dependencies.graph import TOTALLING, RunsByCell, regions_of
from office_mcp.excel.package.calculation.dependencies.runs import CellKey, FormulaRun
from office_mcp.excel.package.calculation.engine.grids import grids_agree, is_single, result_cells, stored_grids
from office_mcp.excel.package.calculation.engine.jobs import Iteration, Task
from office_mcp.excel.package.calculation.engine.wasm_workbook import Grid
from office_mcp.excel.package.calculation.engine_access import EngineAccess, is_data_table, narrow_to_one_value
from office_mcp.excel.package.calculation.functions.outside_calls import Answers

_SPILL = error_value("#SPILL!")
# Each round answers the outside calls that read the results of the round before.
_ROUNDS = 12
_LONG_RUN, _MOST_RUNS, _LAYERS = 2_000, 500, 12
_MANY_BLOCKS = 8


def _is_error(value: Stored) -> bool:
    return isinstance(value, Error) and value is not _SPILL


def _reads_many_cells(run: FormulaRun) -> bool:
    """In each of its rows, as the total of a long column does."""
    return any(len(link.sheet.blocks_in(link.reference.area())) >= _MANY_BLOCKS for link in run.parsed.links)


class Rounds:
    """Repeats a calculation until the calls answered outside the engine, and the spills, stop changing."""

    def __init__(
        self,
        access: EngineAccess,
        work: RunsByCell,
        values: Mapping[CellKey, Stored],
        typed: Container[CellKey],
        iteration: Iteration | None,
    ) -> None:
        """`values` stand in for what cells store. Formulas just `typed` spill if they give several values."""
        self.work, self.spellings = work, access.spellings(work, typed)
        self.values = dict(values)
        """With the latest results."""
        self.grids: dict[CellKey, Grid] = {}
        self.answers = Answers()
        self.accelerated = False
        self._access, self._typed, self._iteration = access, typed, iteration
        self._blocked: set[CellKey] = set()
        self._narrowed: set[CellKey] = set()
        self._vacated: list[CellKey] = []
        self._other_starts: dict[CellKey, Stored] = {}
        self._zero_starts: dict[CellKey, Stored] = {}
        # Iteration and what-if tables calculate a formula again with other inputs.
        self._repeats = bool(iteration) or any(map(is_data_table, set(work.values())))

    def settle(self, accelerate: bool) -> bool:
        """False if the rounds ran out. What was still changing is then lost."""
        calls = self._access.outside_calls(self.spellings, accelerate and not self._repeats)
        self.accelerated, self.answers.replacements = calls.accelerates, calls.placeholders()
        pending, graph = self.work, self._access.graph
        for number in range(_ROUNDS):
            moved, again = self._take(self.calculate(pending, self._iteration))
            asking = {place: self.work[place] for place in calls.places} if number == 0 else {}
            if number and calls.places:
                asking = graph.downstream(regions_of(moved), calls.places.__contains__, direct=True)
            if asking:
                again |= self.answers.update(asking, calls.answer(self._access.job(asking, self.values), asking))
            if not again:
                return True
            pending = {place: self.work[place] for place in again}
            filled = [cell for place, run in pending.items() for cell in result_cells(place, run, self._grid(place))]
            pending |= graph.downstream(regions_of([*filled, *self._vacated]), self.work.__contains__)
            pending = self.work if self._repeats else self.with_needed(pending)
        self.answers.lost |= again
        return False

    def calculate(self, part: RunsByCell, iteration: Iteration | None) -> dict[CellKey, Grid | None]:
        """Formulas outside `part` lend their latest results."""
        part = {place: run for place, run in part.items() if place not in self._blocked} if self._blocked else part
        results: dict[CellKey, Grid | None] = {}
        values = self.values
        for _ in range(0 if iteration or self._repeats else _LAYERS):
            if not (layer := self._independent(part)):
                break
            spellings = self.spellings if len(layer) == len(self.work) else {at: self.spellings[at] for at in layer}
            grids = self._access.evaluate_alone(self._access.job(layer, values), spellings, self.answers.replacements)
            single = {place: grid for place, grid in grids.items() if len(grid) == len(grid[0]) == 1}
            if not single:
                break
            results |= single
            if len(single) == len(part):
                return results
            part = {place: run for place, run in part.items() if place not in single}
            values = values | {place: grid[0][0] for place, grid in single.items()}
        linked = self._calculate_linked(part, values, iteration)
        if iteration and self._start_errors_from_zero(linked):
            linked = self._calculate_linked(part, values, iteration)
        return results | linked

    def _start_errors_from_zero(self, grids: Mapping[CellKey, Grid | None]) -> bool:
        """To the engine, a new formula in a circle is at first an empty cell, where Excel has 0. The error that AVERAGE
        makes of that would go round for ever. Returns whether there is any to try again."""
        errors = [place for place, grid in grids.items() if grid and is_single(grid) and _is_error(grid[0][0])]
        failed = {place: self.work[place] for place in errors if not self.work[place].array}
        unstarted = failed.keys() - self._stored_starts(failed).keys() - self._zero_starts.keys()
        self._zero_starts |= dict.fromkeys(unstarted, 0)
        return bool(unstarted)

    def _independent(self, part: RunsByCell) -> RunsByCell:
        """The runs that read none of these formulas, while a long run or one that reads very many cells is left.
        Evaluating their cells one by one takes a fifth of the time that entering them does."""
        runs, graph = Counter(part.values()), self._access.graph
        if len(runs) > _MOST_RUNS or any("#" in run.parsed.functions for run in runs):
            return {}
        if not any(count >= _LONG_RUN or _reads_many_cells(run) for run, count in runs.items()):
            return {}

        def is_independent(run: FormulaRun) -> bool:
            areas = ((link.sheet, run.read(link, run.top, run.bottom)) for link in run.parsed.links)
            return all(other not in runs for area in areas for other, _, _ in graph.formulas_in(*area))

        free = {run for run in runs if not run.array and self._access.stands_alone(run) and is_independent(run)}
        return part if len(free) == len(runs) else {place: run for place, run in part.items() if run in free}

    def _calculate_linked(
        self, part: RunsByCell, values: dict[CellKey, Stored], iteration: Iteration | None
    ) -> dict[CellKey, Grid | None]:
        names, spellings, replacements = self._access.names, self.spellings, self.answers.replacements
        tasks = {
            place: Task(
                names[place[0]], place[1], place[2], spellings[place].formula_at(place[1], replacements.get(place))
            )
            for place in part
        }
        # A formula's old values must not stand in its way.
        emptied: dict[CellKey, Stored] = {}
        for place, run in part.items():
            if run.array or (place in self.grids and not is_single(self.grids[place])):
                emptied |= dict.fromkeys(result_cells(place, run, self._grid(place)))
            if run.array and not run.spills:
                tasks[place] = tasks[place]._replace(array=run.array, data_table=place[0].cell(*place[1:]).data_table)
        starts = self._zero_starts | self._stored_starts(part) | self._other_starts if self._iteration else {}
        for place, start in ((place, start) for place, start in starts.items() if place in part):
            tasks[place], emptied[place] = tasks[place]._replace(start=start), None
        job = replace(self._access.job(part, values | emptied), iteration=iteration)
        return dict(zip(part, self._access.engine.calculate(job, list(tasks.values())), strict=True))

    def _stored_starts(self, part: RunsByCell) -> dict[CellKey, Stored]:
        """Iteration starts from the stored results, as in Excel."""
        stored = {place: grid[0][0] for place, grid in stored_grids(part).items() if not part[place].spills}
        return {place: value for place, value in stored.items() if value is not None and place not in self._typed}

    def from_other_starts(self) -> dict[CellKey, Grid | None]:
        """The results once more, where each formula without a stored result starts a little off what it gave."""
        started = self._stored_starts(self.work)
        for place, grid in self.grids.items():
            if place not in started and not self.work[place].array and isinstance(value := grid[0][0], int | float):
                self._other_starts[place] = value if isinstance(value, bool) else value * 1.01 + 0.01
        grids = self.calculate(self.work, self._iteration) if self._other_starts else {}
        self._other_starts = {}
        return grids

    def with_needed(self, part: RunsByCell) -> RunsByCell:
        """These formulas with the subtotals and spills that their readers must see as formulas."""
        functions = {function for run in set(part.values()) for function in run.parsed.functions}
        if functions & TOTALLING:
            part = part | {place: run for place, run in self.work.items() if run.parsed.functions & TOTALLING}
        if "#" in functions:
            part = part | {at: run for at, run in self.work.items() if run.spills or not is_single(self._grid(at))}
        return part

    def _grid(self, place: CellKey) -> Grid:
        return self.grids.get(place) or [[None]]

    def _take(self, results: Mapping[CellKey, Grid | None]) -> tuple[list[CellKey], set[CellKey]]:
        """Returns the cells that got another value, and the formulas that have to be given otherwise."""
        moved: list[CellKey] = []
        again: set[CellKey] = set()
        self._vacated = []
        if not self.grids:
            # The usual results, all at once.
            work = self.work
            self.grids = {
                place: grid
                for place, grid in results.items()
                if grid and len(grid) == len(grid[0]) == 1 and grid[0][0] is not _SPILL and not work[place].array
            }
            self.values.update((place, grid[0][0]) for place, grid in self.grids.items())
            if len(self.grids) == len(results):
                return moved, again
            results = {place: results[place] for place in results.keys() - self.grids.keys()}
        for place, grid in results.items():
            run = self.work[place]
            if grid is None:
                self.grids.pop(place, None)
                continue
            spills = not is_single(grid) or grid[0][0] is _SPILL
            if spills and (run.spills or not run.array) and (fitted := self._fit_result(place, run, grid)):
                self._vacated += result_cells(place, run, grid)
                again.add(place)
                grid = fitted
            if not grids_agree(grid, old := self.grids.get(place), 0) or grid != old:
                cells = dict.fromkeys(result_cells(place, run, old) if old else ()) | result_cells(place, run, grid)
                self.values |= cells
                moved += cells
            self.grids[place] = grid
        return moved, again

    def _fit_result(self, place: CellKey, run: FormulaRun, grid: Grid) -> Grid | None:
        """What a formula gives for now, if it spills in the engine and may not in the sheet."""
        if not run.array and place not in self._typed:
            if place in self._narrowed:
                return None
            self._narrowed.add(place)
            self.spellings[place] = narrow_to_one_value(self.spellings[place])
            if self.answers.replacements.pop(place, None):
                self.answers.lost.add(place)
            return [[grid[0][0]]]
        if is_single(grid) or not self._access.is_blocked(place, run, grid):
            return None
        self._blocked.add(place)
        return [[_SPILL]]
