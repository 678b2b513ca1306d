"""Work and cost over time: as the file stores them day by day, or else spread evenly over working time."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

from office_mcp.model.app import on_file
from office_mcp.project.package.effort import ACTUAL_WORK, REMAINING_WORK
from office_mcp.project.package.markup import Entry
from office_mcp.project.package.plan import type_of
from office_mcp.project.package.plan_file import PlanFile
from office_mcp.project.package.totals import AT_END, AT_START
from office_mcp.project.package.working_time import WorkingClock
from office_mcp.project.probes import Measure, Series, Timephased
from office_mcp.project.quantities import round_number

_BASELINE_WORK = 4


class _SpreadAmount(NamedTuple):
    start: str
    finish: str
    amount: float


def _edges(probe: Timephased, week_starts: int) -> list[date]:
    """The first day of each period, and of the one after the last. `week_starts` counts from Sunday."""
    back = {"day": 0, "week": (probe.start.isoweekday() - week_starts) % 7, "month": probe.start.day - 1}
    edges = [probe.start - timedelta(back[probe.period])]
    while edges[-1] <= probe.finish:
        following = edges[-1] + timedelta({"day": 1, "week": 7, "month": 31}[probe.period])
        edges.append(following.replace(day=1) if probe.period == "month" else following)
    return edges


def _baseline(entry: Entry) -> Entry | None:
    return next((each for each in entry.all("Baseline") if each.integer("Number") == 0), None)


def _amount(entry: Entry, stage: str, money: bool) -> float:
    read = Entry.money if money else Entry.minutes
    name = "Cost" if money else "Work"
    if stage == "baseline":
        return read(held, name) if (held := _baseline(entry)) else 0
    actual = read(entry, f"Actual{name}")
    return actual if stage == "actual" else read(entry, name) - actual


def _spread(entry: Entry, task: Entry, clock: WorkingClock, stage: str, amount: float) -> list[_SpreadAmount]:
    kind = {"actual": ACTUAL_WORK, "remaining": REMAINING_WORK, "baseline": _BASELINE_WORK}[stage]
    stored = [
        _SpreadAmount(start, finish, data.minutes("Value"))
        for data in (entry.all("TimephasedData") if entry is not task else ())
        if data.integer("Type") == kind and (start := data.date("Start")) and (finish := data.date("Finish"))
    ]
    if whole := sum(stretch.amount for stretch in stored):
        return [stretch._replace(amount=amount * stretch.amount / whole) for stretch in stored]
    return _spread_evenly(entry, task, clock, stage, amount)


def _spread_evenly(entry: Entry, task: Entry, clock: WorkingClock, stage: str, amount: float) -> list[_SpreadAmount]:
    holders = [held for each in (entry, task) if (held := _baseline(each) if stage == "baseline" else each)]
    start, finish = (next(filter(None, (each.date(end) for each in holders)), None) for end in ("Start", "Finish"))
    if not (start and finish):
        return []
    if stage != "baseline":
        work = entry.minutes("Work") if entry is not task else 0
        done = entry.minutes("ActualWork") / work if work else task.number("PercentComplete") / 100
        stop = finish if done >= 1 else min(clock.after(start, clock.between(start, finish) * done), finish)
        resume = stop
        if start <= (task.date("Stop") or "") < (task.date("Resume") or "") < finish:
            stop, resume = task.date("Stop") or stop, task.date("Resume") or stop
        start, finish = (start, stop) if stage == "actual" else (resume, finish)
    return [_SpreadAmount(start, finish, amount)]


def _of_task(
    plan: PlanFile, task: Entry, only: Entry | None, stage: str, money: bool
) -> Iterator[tuple[WorkingClock, _SpreadAmount]]:
    own = _amount(task, stage, money)
    own -= sum(_amount(each, stage, money) for each in plan.children.get(task, ()) if each.flag("Active", True))
    for assignment, resource in plan.assigned_resources(task):
        if money or type_of(resource) == "work" or resource is only:
            own -= (amount := _amount(assignment, stage, money))
            if amount and only in (None, resource):
                clock = plan.assignment_clock(task, resource)
                yield from ((clock, each) for each in _spread(assignment, task, clock, stage, amount))
    # What no assignment or subtask explains: a fixed cost, or work that nobody has yet.
    if only is None and abs(own) > 0.005:
        clock, accrual = plan.duration_clock(task), task.integer("FixedCostAccrual") if money else 0
        for start, finish, amount in _spread(task, task, clock, stage, own):
            yield (
                clock,
                _SpreadAmount(finish if accrual == AT_END else start, start if accrual == AT_START else finish, amount),
            )


def _series(plan: PlanFile, probe: Timephased, measure: Measure, edges: list[str]) -> list[int | float]:
    stage, _, quantity = measure.rpartition("_")
    only = None if probe.resource is None else plan.resources.by_row[probe.resource]
    tasks = [*filter(None, [plan.tasks.top]), *plan.tasks] if probe.task is None else [plan.tasks.by_row[probe.task]]
    for task in tasks if probe.task is not None else ():
        tasks += plan.children.get(task, [])
    sums = [0.0] * (len(edges) - 1)
    for task in (task for task in tasks if task.flag("Active", True)):
        for part in [stage] if stage else ["actual", "remaining"]:
            for clock, (start, finish, amount) in _of_task(plan, task, only, part, quantity == "cost"):
                for period in range(max(bisect_left(edges, start) - 1, 0), min(bisect_right(edges, finish), len(sums))):
                    before, after = (clock.share(start, finish, edge) for edge in edges[period : period + 2])
                    sums[period] += amount * (after - before)
    return [round_number(amount) for amount in sums]


@on_file(Timephased)
def _read_series(plan: PlanFile, probe: Timephased) -> Series:
    plan.refresh()
    edges = _edges(probe, plan.root.integer("WeekStartDay", 1))
    moments = [f"{edge}T00:00:00" for edge in edges]
    return Series(starts=edges[:-1], values={each: _series(plan, probe, each, moments) for each in probe.measures})
