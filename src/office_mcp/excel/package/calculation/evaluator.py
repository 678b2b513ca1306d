"""Getting the values of formulas from the reference engine, and finding those that cannot be relied on."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field, replace

from office_mcp.excel.cells.values import Error, Stored, error_value
from office_mcp.excel.formulas.functions import words
from office_mcp.excel.package.calculation.corrections.error_criteria import with_error_criteria
from office_mcp.excel.package.calculation.corrections.references import FILE_PATHS
from office_mcp.excel.package.calculation.corrections.regional_dates import DateTexts, formats_by_language
from office_mcp.excel.package.calculation.data_tables import formulas_tried_by
from office_mcp.excel.package.calculation.dependencies.graph import TOTALLING, RunsByCell
from office_mcp.excel.package.calculation.dependencies.implicit_intersection import NARROWING
from office_mcp.excel.package.calculation.dependencies.runs import CellKey, FormulaRun
from office_mcp.excel.package.calculation.engine.formula_text import EngineFormula
from office_mcp.excel.package.calculation.engine.grids import grids_agree, is_single, resize_grid
from office_mcp.excel.package.calculation.engine.jobs import Iteration, Job
from office_mcp.excel.package.calculation.engine.wasm_workbook import Grid
from office_mcp.excel.package.calculation.engine_access import EngineAccess, is_data_table, narrow_to_one_value
from office_mcp.excel.package.calculation.rounds import Rounds
from office_mcp.excel.package.calculation.settings import saved_in_another_language, saved_in_another_region

RANDOM = words("RAND RANDARRAY RANDBETWEEN")
VOLATILE = RANDOM | {"NOW", "TODAY"}
"""Their stored results cannot be reproduced, and so prove nothing."""

_BROKEN_REFERENCE, _SPILL, _CALC = map(error_value, ("#REF!", "#SPILL!", "#CALC!"))
# Excel iterates again at each calculation, and so comes much closer to the solution than one run's tolerance says.
_CLOSER = 1e-9


@dataclass
class Evaluation:
    """The values that formulas gave, and which of them are estimates, regional or circular."""

    grids: dict[CellKey, Grid] = field(default_factory=dict)
    """A formula that could not be calculated is absent."""
    estimates: set[CellKey] = field(default_factory=set)
    regional: set[CellKey] = field(default_factory=set)
    """Formulas that give something else in another language, or in another year."""
    month_first: set[CellKey] = field(default_factory=set)
    """Formulas whose result is no error, and needs text such as 3/4/2026 to be read as the fourth of March."""
    open_order: set[CellKey] = field(default_factory=set)
    """Formulas that depend on the order of day and month, where the texts do not tell which is meant."""
    circular: set[CellKey] = field(default_factory=set)
    dynamic: set[CellKey] = field(default_factory=set)
    """Typed formulas with one value, which have to be stored as dynamic arrays to give it."""


class Evaluator:
    """Evaluates formulas on the engine, and probes whether each result can be relied on."""

    def __init__(self, access: EngineAccess) -> None:
        self._access = access

    def can_calculate(self, run: FormulaRun) -> bool:
        return self._access.spelling(run) is not None

    def alone(self, work: RunsByCell, values: Mapping[CellKey, Stored], day_first: bool = False) -> dict[CellKey, Grid]:
        """Each formula on its own, reading what the cells store or `values` instead. All must be calculable."""
        spellings = self._access.spellings(work)
        grids = self._each_alone(work, spellings, values, day_first)
        several = {place: work[place] for place, grid in grids.items() if not is_single(grid) and not work[place].array}
        grids |= self._each_alone(
            several, {place: narrow_to_one_value(spellings[place]) for place in several}, values, day_first
        )
        for place, run in work.items():
            if run.array and not run.spills and place in grids:
                grids[place] = resize_grid(grids[place], run.array.height, run.array.width)
            elif run.spills and place in grids and not is_single(grids[place]):
                grids[place] = [[_SPILL]] if self._access.is_blocked(place, run, grids[place]) else grids[place]
        return grids

    def values_of(self, place: CellKey, run: FormulaRun, values: Mapping[CellKey, Stored]) -> Grid | None:
        """All that one formula gives, which need not be in its cell."""
        spelling = self._access.spelling(run)
        return self._each_alone({place: run}, {place: spelling}, values).get(place) if spelling else None

    def together(
        self,
        work: RunsByCell,
        values: Mapping[CellKey, Stored],
        iteration: Iteration | None,
        typed: Container[CellKey] = (),
    ) -> Evaluation:
        """The formulas read each other's new results. Those just `typed` spill if they give several values."""
        if not work:
            return Evaluation()
        closer = iteration and iteration._replace(change=iteration.change * _CLOSER)
        rounds = Rounds(self._access, work, values, typed, closer)
        if not rounds.settle(accelerate=True) and rounds.accelerated:
            rounds = Rounds(self._access, work, values, typed, closer)
            rounds.settle(accelerate=False)
        job = self._access.job(work, rounds.values)
        evaluation = Evaluation(dict(rounds.grids), rounds.answers.estimates | self._beyond_lambda(rounds))
        self._find_regional(rounds, job, evaluation)
        if misread := with_error_criteria(set(rounds.spellings.values()), job.inputs):
            evaluation.estimates |= {place for place, spelling in rounds.spellings.items() if spelling in misread}
        evaluation.estimates |= self._access.unrounded & work.keys()
        if iteration:
            evaluation.estimates |= self._find_unconverged(rounds, iteration) | self._depending_on_start(
                rounds, iteration
            )
        else:
            evaluation.circular = self._find_circular(rounds)
        evaluation.dynamic = self._needing_arrays(rounds)
        lost = rounds.answers.lost | self._showing_the_path(rounds) | self._tables_with_fixed_calls(rounds)
        for place in lost | evaluation.circular:
            evaluation.grids.pop(place, None)
        return evaluation

    def month_first(self, work: RunsByCell, values: Mapping[CellKey, Stored]) -> set[CellKey]:
        """The formulas that would give another result if dates in text were read day first."""
        if not work:
            return set()
        texts = DateTexts(self._access.job(work, values).inputs, self._access.names)
        runs = set(filter(texts.may_depend_on_region, set(work.values())))
        suspects = {place: run for place, run in work.items() if run in runs} if runs else {}
        return self.together(suspects, values, None).month_first

    def _each_alone(
        self,
        work: RunsByCell,
        spellings: Mapping[CellKey, EngineFormula],
        values: Mapping[CellKey, Stored],
        day_first: bool = False,
    ) -> dict[CellKey, Grid]:
        if not work:
            return {}
        job = replace(self._access.job(work, values), day_first=day_first)
        answers = self._access.outside_calls(spellings, accelerate=not day_first).answer(job, work)
        answered = {place: spelling for place, spelling in spellings.items() if place not in answers.lost}
        return self._access.evaluate_alone(job, answered, answers.replacements)

    def _find_differing(self, rounds: Rounds, others: Mapping[EngineFormula, EngineFormula]) -> set[CellKey]:
        """The formulas that give something else when they are spelt the other way."""
        places = [place for place in rounds.grids if rounds.spellings[place] in others] if others else []
        work = {place: rounds.work[place] for place in places}
        again = self._each_alone(work, {place: others[rounds.spellings[place]] for place in places}, rounds.values)
        return {place for place in places if not grids_agree(again.get(place), rounds.grids[place])}

    def _tables_with_fixed_calls(self, rounds: Rounds) -> set[CellKey]:
        """A call that is answered outside the engine keeps its answer in every trial of a what-if table."""
        fixed, graph = {place for place, texts in rounds.answers.replacements.items() if texts}, self._access.graph
        runs = filter(is_data_table, set(rounds.work.values())) if fixed else ()
        tables = {(run.sheet, run.top, run.column): run for run in runs}
        return {place for place, run in tables.items() if fixed & formulas_tried_by(graph, place, run).keys()}

    def _showing_the_path(self, rounds: Rounds) -> set[CellKey]:
        spellings = [each for each in set(rounds.spellings.values()) if "CELL" in each.parsed.functions]
        moved = {each: EngineFormula(each.parsed, each.text.replace(*FILE_PATHS)) for each in spellings}
        return self._find_differing(rounds, {each: other for each, other in moved.items() if other.text != each.text})

    def _needing_arrays(self, rounds: Rounds) -> set[CellKey]:
        ordinary: dict[EngineFormula, EngineFormula] = {}
        for run in set(rounds.work.values()):
            if NARROWING in run.parsed.text and run.parsed.functions.isdisjoint(RANDOM):
                typed, stored = self._access.spelling(run, typed=True), self._access.spelling(run)
                ordinary |= {typed: stored} if typed and stored else {}
        return self._find_differing(rounds, ordinary)

    def _find_regional(self, rounds: Rounds, job: Job, evaluation: Evaluation) -> None:
        """Evaluates again, with dates read day first and in the next year, what may turn text into a date."""
        runs = {run for run in set(rounds.work.values()) if run.parsed.functions.isdisjoint(RANDOM)}
        runs = {run for run in runs if run.parsed.functions.isdisjoint({"#", *TOTALLING}) and not is_data_table(run)}
        texts = DateTexts(job.inputs, self._access.names)
        by_year = {run for run in runs if texts.may_depend_on_year(run) and run.parsed.functions.isdisjoint(VOLATILE)}
        evaluation.regional = self._formatting_in_another_language(rounds)
        evaluation.regional.update(self._otherwise(rounds, by_year, job, replace(job, years_later=1)))
        by_region = set(filter(texts.may_depend_on_region, runs))
        if not (there := self._otherwise(rounds, by_region, job, replace(job, day_first=True))):
            return
        evaluation.month_first = {place for place in there if not _is_error(rounds.grids[place])}
        # Text such as 12/31/2026, which is a date only in the United States, tells how its column is meant.
        settled = {rounds.work[place] for place in evaluation.month_first if _is_error(there[place])}
        settled = {run for run in by_region if run in settled or texts.meets_month_first(run)}
        elsewhere = saved_in_another_region(self._access.workbook)
        settled = {run for run in settled if not elsewhere and not texts.meets_day_first(run)}
        evaluation.open_order = there.keys() - {at for at in evaluation.month_first if rounds.work[at] in settled}

    def _otherwise(self, rounds: Rounds, runs: set[FormulaRun], job: Job, other: Job) -> dict[CellKey, Grid]:
        """What the formulas of these runs give with the `other` settings, where that is something else."""
        if not (places := [place for place in rounds.grids if rounds.work[place] in runs] if runs else []):
            return {}
        spellings, answers = {place: rounds.spellings[place] for place in places}, rounds.answers
        # The other profile has its own names for months, so TEXT is not left to it.
        constants = {at: answers.confirmed.get(at, {}) | answers.replacements.get(at, {}) for at in places}
        there = self._access.evaluate_alone(other, spellings, constants if other.day_first else answers.replacements)
        unlike = {place: spellings[place] for place in there if not grids_agree(there[place], rounds.grids[place])}
        here = self._access.evaluate_alone(job, unlike, answers.replacements)
        return {place: there[place] for place in unlike if not grids_agree(here.get(place), there[place])}

    @staticmethod
    def _beyond_lambda(rounds: Rounds) -> set[CellKey]:
        """The engine also gives #CALC! for uses of LAMBDA that Excel can calculate, such as an array of functions."""
        runs = {run for run in set(rounds.work.values()) if "LAMBDA" in run.parsed.functions}
        grids = rounds.grids.items() if runs else ()
        return {place for place, grid in grids if rounds.work[place] in runs and any(_CALC in row for row in grid)}

    def _formatting_in_another_language(self, rounds: Rounds) -> set[CellKey]:
        runs = set(filter(formats_by_language, set(rounds.work.values())))
        if not runs or not saved_in_another_language(self._access.workbook):
            return set()
        return {place for place in rounds.grids if rounds.work[place] in runs}

    @staticmethod
    def _find_circular(rounds: Rounds) -> set[CellKey]:
        """The engine gives #REF! on a circle of several cells, and 0 on one that is a single cell or goes through
        INDIRECT or OFFSET. Those are the results that change once it may iterate."""
        runs = {run for run in set(rounds.work.values()) if run.parsed.functions.isdisjoint(RANDOM)}
        runs = {run for run in runs if not is_data_table(run)}
        looping = {run for run in runs if run.parsed.functions & {"INDIRECT", "OFFSET"} or _may_read_itself(run)}
        suspects = {
            place: rounds.work[place]
            for place, grid in rounds.grids.items()
            if grid[0][0] is _BROKEN_REFERENCE or (looping and type(grid[0][0]) is int and grid[0][0] == 0)
        }
        suspects = {place: run for place, run in suspects.items() if run in runs}
        if not any(run in looping or rounds.grids[place][0][0] != 0 for place, run in suspects.items()):
            return set()
        iterated = rounds.calculate(rounds.with_needed(suspects), Iteration(1, 0.001))
        circular = {place for place in suspects if not grids_agree(iterated.get(place), rounds.grids[place])}
        return circular | {place for place, run in suspects.items() if _is_own_operand(place, run)}

    @staticmethod
    def _depending_on_start(rounds: Rounds, iteration: Iteration) -> set[CellKey]:
        """A circle may hold for several values. Which one Excel had reached is lost with its stored results."""
        if any(run.parsed.functions & RANDOM for run in set(rounds.work.values())):
            return set()
        again = {place: grid for place, grid in rounds.from_other_starts().items() if place in rounds.grids}
        return {place for place, grid in again.items() if not grids_agree(grid, rounds.grids[place], iteration.change)}

    def _find_unconverged(self, rounds: Rounds, iteration: Iteration) -> set[CellKey]:
        """Where iteration stops at its limit, the values depend on the order of calculation."""
        runs = {run for run in set(rounds.work.values()) if run.parsed.functions.isdisjoint(RANDOM)}
        runs = {run for run in runs if self._access.stands_alone(run) and not run.array}
        work = {place: rounds.work[place] for place in rounds.grids if rounds.work[place] in runs}
        spellings, job = {place: rounds.spellings[place] for place in work}, self._access.job(work, rounds.values)
        again = self._access.evaluate_alone(job, spellings, rounds.answers.replacements)
        return {place for place in again if not grids_agree(again[place], rounds.grids[place], iteration.change)}


def _is_error(grid: Grid) -> bool:
    return isinstance(grid[0][0], Error)


def _may_read_itself(run: FormulaRun) -> bool:
    own, links = run.filled_area(run.top, run.bottom), [link for link in run.parsed.links if link.sheet is run.sheet]
    return any(run.read(link, run.top, run.bottom).overlaps(own) for link in links)


def _is_own_operand(place: CellKey, run: FormulaRun) -> bool:
    """As in A1*2 in A1, which stays 0 however often it is iterated."""
    links = (
        [link for link in run.parsed.links if link.sheet is place[0]] if run.parsed.functions <= {"&", "SUM"} else []
    )
    return any(run.read(link, place[1], place[1]).holds(*place[1:]) for link in links)
