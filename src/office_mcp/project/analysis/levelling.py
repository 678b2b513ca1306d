"""Finds the levelling delays that keep each person within their units.

A pass places one task after another at the first time when its people are free. It only predicts the dates of the
tasks that follow, so the scheduler then checks it, and passes repeat until one changes nothing.
"""

import heapq
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from graphlib import TopologicalSorter
from typing import NamedTuple

from office_mcp.project.analysis.trials import Trial, dates_of, iter_working_tasks
from office_mcp.project.fields import CONSTRAINTS
from office_mcp.project.package.links import kind_of, lag_of, links_holding
from office_mcp.project.package.markup import Entry
from office_mcp.project.package.plan import type_of
from office_mcp.project.package.plan_file import PlanFile
from office_mcp.project.package.scheduling import drivers, leveling_delay, undelayed_start
from office_mcp.project.package.working_time import ROUND_THE_CLOCK, WorkingClock
from office_mcp.project.primitives.base import RowValues
from office_mcp.project.primitives.work import WriteTasks
from office_mcp.project.quantities import round_number

_DO_NOT_LEVEL = 1000
_MOST_PASSES = 25
_ROUNDING = 1e-6


class _Load:
    """One person's booked units, as steps along their working time in minutes."""

    def __init__(self, clock: WorkingClock, most: float) -> None:
        self.clock, self.most = clock, most
        self._times: list[float] = [float("-inf")]
        self._units: list[float] = [0]

    def _step_at(self, time: float) -> int:
        at = bisect_left(self._times, time)
        if at == len(self._times) or self._times[at] != time:
            self._times.insert(at, time)
            self._units.insert(at, self._units[at - 1])
        return at

    def book(self, begin: float, end: float, units: float) -> None:
        for at in range(self._step_at(begin), self._step_at(end)):
            self._units[at] += units

    def wait_for_room(self, begin: float, end: float, units: float) -> float:
        """Returns by how many minutes this stretch must move to fit."""
        free, at = begin, bisect_right(self._times, begin) - 1
        while at < len(self._times) - 1 and self._times[at] < free + end - begin - _ROUNDING:
            # Someone who is assigned beyond their units is at least given nothing else.
            if self._units[at] > _ROUNDING and self._units[at] + units > self.most + _ROUNDING:
                free = self._times[at + 1]
            at += 1
        return free - begin


class _Demand(NamedTuple):
    """An assignment's claim on a person, in their working minutes."""

    load: _Load
    begin: float
    end: float
    units: float


def _constraint_of(task: Entry) -> str:
    return CONSTRAINTS[task.integer("ConstraintType") % len(CONSTRAINTS)]


def _is_pinned(task: Entry) -> bool:
    """Whether not even its predecessors move it."""
    is_fixed = task.flag("Manual") or task.flag("ExternalTask") or task.date("ActualStart")
    return bool(is_fixed) or _constraint_of(task) in ("must_start_on", "must_finish_on")


def _may_be_delayed(task: Entry) -> bool:
    is_exempt = task.integer("Priority", 500) >= _DO_NOT_LEVEL or _constraint_of(task) == "as_late_as_possible"
    return not (is_exempt or _is_pinned(task))


class _Pass:
    """One placing of all tasks, from the dates that the plan has now. No task goes earlier than it is."""

    def __init__(self, plan: PlanFile, order: list[Entry]) -> None:
        self._plan, self._order = plan, order
        self._loads: dict[Entry, _Load] = {}
        self._moved: dict[Entry, tuple[str, str]] = {}

    def changed_delays(self) -> dict[int, float]:
        """Returns the new delays in elapsed minutes, by row."""
        delays = {}
        for task in filter(_is_pinned, self._order):
            self._book(task, dates_of(task)[0])
        for task in self._order:
            # A task that is as late as possible follows the finish, so others could never get past it.
            if _is_pinned(task) or _constraint_of(task) == "as_late_as_possible":
                continue
            present, undelayed = dates_of(task)[0], self._undelayed(task)
            start = max(present, undelayed)
            if _may_be_delayed(task):
                start = self._first_room(task, start)
                delay = round_number(ROUND_THE_CLOCK.between(undelayed, start))
                if start != present and abs(delay - leveling_delay(task)) >= 0.1:
                    delays[task.integer("ID")] = delay
            self._book(task, start)
            if start != present:
                self._moved[task] = start, self._finish(task, start)
        return delays

    def _clocks(self, task: Entry) -> list[WorkingClock]:
        people = [self._plan.assignment_clock(task, resource) for _, resource in drivers(self._plan, task)]
        return people or [self._plan.duration_clock(task)]

    def _next_work(self, task: Entry, moment: str) -> str:
        return min(clock.after(moment, 0, starting=True) for clock in self._clocks(task))

    def _finish(self, task: Entry, start: str) -> str:
        return max(clock.after(start, clock.between(*dates_of(task))) for clock in self._clocks(task))

    def _undelayed(self, task: Entry) -> str:
        """Where the task would start without a delay of its own, now that its predecessors have been placed."""
        plan, clock = self._plan, self._plan.duration_clock(task)
        present, finish = dates_of(task)
        start, push = undelayed_start(task, plan.scheduled or {}) or present, 0.0
        for link, other in links_holding(plan, task):
            kind, (lag, unit) = kind_of(link), lag_of(link)
            if kind[0] == "S" and plan.is_summary(other):
                continue
            for moved in filter(None, map(self._moved.get, iter_working_tasks(plan, other))):
                theirs = moved[kind[0] == "F"]
                if unit == "elapsed_minutes":
                    needed = clock.between(start, ROUND_THE_CLOCK.after(theirs, lag))
                else:
                    share = other.minutes("Duration") / 100 if unit == "percent" else 1
                    needed = clock.between(start, theirs) + lag * share
                push = max(push, needed - (clock.between(present, finish) if kind[1] == "F" else 0))
        if not push:
            return start
        if not task.minutes("Duration"):
            return clock.after(start, push)
        return self._next_work(task, clock.after(start, push, starting=True))

    def _demands(self, task: Entry, start: str) -> Iterator[_Demand]:
        plan, (present, finish) = self._plan, dates_of(task)
        for assignment, resource in plan.assigned_resources(task):
            if type_of(resource) != "work" or not assignment.minutes("RemainingWork"):
                continue
            if resource not in self._loads:
                self._loads[resource] = _Load(plan.clocks.of(resource.integer("ID")), resource.number("MaxUnits", 1))
            load, (first, last) = self._loads[resource], dates_of(assignment)
            first, last = first or present, last or finish
            if start != present:
                clock = plan.assignment_clock(task, resource) if drivers(plan, task) else plan.duration_clock(task)
                first, last = (clock.after(start, clock.between(present, moment)) for moment in (first, last))
            if (begin := load.clock.position(first)) < (end := load.clock.position(last)):
                yield _Demand(load, begin, end, assignment.number("Units", 1))

    def _first_room(self, task: Entry, earliest: str) -> str:
        """Returns `earliest` itself if the room comes too late for the task's constraint."""
        start = earliest
        while True:
            waits = [(d.load.clock, d.load.wait_for_room(d.begin, d.end, d.units)) for d in self._demands(task, start)]
            later = [clock.after(start, wait, starting=True) for clock, wait in waits if wait >= 0.1]
            if not later:
                break
            start = self._next_work(task, max(later))
        limited = {"start_no_later_than": start, "finish_no_later_than": self._finish(task, start)}
        is_too_late = limited.get(_constraint_of(task), "") > (task.date("ConstraintDate") or "9")
        return earliest if is_too_late else start

    def _book(self, task: Entry, start: str) -> None:
        for demand in self._demands(task, start):
            demand.load.book(demand.begin, demand.end, demand.units)


def _placing_order(plan: PlanFile) -> list[Entry]:
    """Predecessors first, then by priority, then by late start: of two tasks that could begin, that with less slack."""
    waits_for = {
        task: [each for _, other in links_holding(plan, task) for each in iter_working_tasks(plan, other)]
        for task in iter_working_tasks(plan)
    }
    # A task is as urgent as any that waits for it, or a lesser one would take the person first.
    priority: dict[Entry, int] = defaultdict(int)
    for task in reversed(list(TopologicalSorter(waits_for).static_order())):
        priority[task] = max(priority[task], task.integer("Priority", 500))
        for other in waits_for[task]:
            priority[other] = max(priority[other], priority[task])
    graph, order = TopologicalSorter(waits_for), []
    ready: list[tuple[int, str, int]] = []
    graph.prepare()
    while graph.is_active():
        for task in graph.get_ready():
            heapq.heappush(ready, (-priority[task], task.date("LateStart") or dates_of(task)[0], task.integer("ID")))
        order.append(plan.tasks.by_row[heapq.heappop(ready)[2]])
        graph.done(order[-1])
    return order


def write_delays(plan: PlanFile, delays: dict[int, float]) -> WriteTasks:
    """The primitive that stores delays, which are given by row."""
    tasks = [
        RowValues(row=row, values={"leveling_delay": delay}, unique_id=plan.tasks.by_row[row].integer("UID"))
        for row, delay in sorted(delays.items())
    ]
    return WriteTasks(tasks=tasks)


def levelling_delays(plan: PlanFile) -> dict[int, float]:
    """Returns the delays that must change, in elapsed minutes by row. Earlier ones are cleared first, as in Project."""
    trial = Trial(plan)
    tasks = [task for task in iter_working_tasks(trial.plan) if _may_be_delayed(task)]
    before = {task.integer("ID"): leveling_delay(task) for task in tasks}
    if cleared := {row: 0.0 for row, delay in before.items() if delay}:
        trial.apply(write_delays(plan, cleared))
    order = _placing_order(trial.plan)
    for _ in range(_MOST_PASSES):
        if not (delays := _Pass(trial.plan, order).changed_delays()):
            break
        trial.apply(write_delays(plan, delays))
    after = {task.integer("ID"): round_number(leveling_delay(task)) for task in tasks}
    return {row: delay for row, delay in after.items() if abs(delay - before[row]) >= 0.1}
