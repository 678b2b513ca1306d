"""Ways to bring a plan's finish forward to a target. Each is tried on a copy and scheduled."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from office_mcp.model.arguments import Json
from office_mcp.project.analysis.driving_chain import ChainStep, driving_chain, finish_of
from office_mcp.project.analysis.trials import Trial
from office_mcp.project.fields import CONSTRAINTS, Values
from office_mcp.project.package.links import kind_of, lag_of, links_into, predecessors
from office_mcp.project.package.markup import Entry
from office_mcp.project.package.plan import is_elapsed
from office_mcp.project.package.plan_file import PlanFile
from office_mcp.project.primitives.base import RowValues
from office_mcp.project.primitives.calendars import WriteWeek
from office_mcp.project.primitives.links import WriteLinks
from office_mcp.project.primitives.work import WriteTasks
from office_mcp.project.probes import Link
from office_mcp.project.quantities import TimeUnits

_MOST_ROUNDS = 15
"""Each time that another chain comes to drive the finish takes one."""


def _is_movable(task: Entry) -> bool:
    return not (task.flag("Manual") or task.date("ActualStart"))


class _Saving(NamedTuple):
    """Working minutes that one task or link could give, and the function that takes some of them."""

    minutes: float
    take: Callable[[float], None]


class Recovery:
    """A trial copy, and the operations that have been tried on it. `share` is the most of a task that may be cut."""

    def __init__(self, plan: PlanFile, target: str, scale: TimeUnits, share: float) -> None:
        self.trial = Trial(plan)
        self._original, self._plan = plan, self.trial.plan
        self._target, self._scale, self._share = target, scale, share
        self._values: dict[int, Values] = {}
        self._links: dict[tuple[int, int], Link] = {}
        self._calendar: list[Json] = []

    @property
    def minutes_over(self) -> float:
        """Work on a day off counts as some, though the plan's calendar has no time there."""
        finish = finish_of(self._plan)
        return max(self._plan.clocks.plan.between(self._target, finish), 1) if finish > self._target else 0

    def _whole_days(self, minutes: float) -> float:
        return math.floor(minutes / self._scale.day + 1e-9) * self._scale.day

    def _room(self, task: Entry) -> float:
        """The share of what was left of a task before any trial."""
        original = self._original.tasks.by_row[task.integer("ID")]
        return self._whole_days((original.minutes("Duration") - original.minutes("ActualDuration")) * self._share)

    def _write(self, task: Entry, values: Values) -> None:
        self._values.setdefault(row := task.integer("ID"), {}).update(values)
        self.trial.edit(WriteTasks(tasks=[RowValues(row=row, values=values)]))

    def _set_lag(self, task: Entry, link: Entry, minutes: float) -> None:
        row, other = task.integer("ID"), self._plan.tasks.by_uid[link.integer("PredecessorUID")].integer("ID")
        changed = self._links[row, other] = Link(predecessor=other, successor=row, type=kind_of(link), lag=minutes)
        links = [changed if each.predecessor == other else each for each in links_into(self._plan, task)]
        self.trial.edit(WriteLinks(successors=(row,), links=links))

    def _own_link(self, step: ChainStep) -> Entry | None:
        """The driving link, if it leads to the task itself and its lag is in working time."""
        is_own = any(link is step.link for link, _ in predecessors(self._plan, step.task))
        usable = step.link and is_own and _is_movable(step.task) and lag_of(step.link)[1] == "minutes"
        return step.link if usable else None

    def _cut(self, saving_of: Callable[[ChainStep], _Saving | None]) -> None:
        """Takes whole days from the driving chain, from the largest saving down, until the target is met."""
        for _ in range(_MOST_ROUNDS):
            needed = math.ceil(self.minutes_over / self._scale.day) * self._scale.day
            savings = [each for each in map(saving_of, driving_chain(self._plan)) if each and each.minutes > 0]
            if not (needed and savings):
                return
            for saving in sorted(savings, key=lambda each: -each.minutes):
                if (minutes := min(saving.minutes, needed)) > 0:
                    saving.take(minutes)
                    needed -= minutes
            self.trial.apply()

    def release_constraints(self) -> None:
        for _ in range(_MOST_ROUNDS):
            chain = driving_chain(self._plan)
            if not (self.minutes_over and chain and _is_movable(first := chain[0].task)):
                return
            if first.integer("ConstraintType") <= CONSTRAINTS.index("as_late_as_possible"):
                return
            self._write(first, {"constraint_type": CONSTRAINTS[0], "constraint_date": None})
            self.trial.apply()

    def cut_lags(self) -> None:
        def saving_of(step: ChainStep) -> _Saving | None:
            if not (link := self._own_link(step)):
                return None
            lag = lag_of(link)[0]
            return _Saving(lag, lambda minutes: self._set_lag(step.task, link, lag - minutes))

        self._cut(saving_of)

    def overlap_tasks(self) -> None:
        def saving_of(step: ChainStep) -> _Saving | None:
            if not (link := self._own_link(step)) or kind_of(link) != "FS" or (lag := lag_of(link)[0]) > 0:
                return None
            # Neither may be overlapped by more than its share, and so a milestone is never passed.
            room = min(self._room(step.task), self._room(self._plan.tasks.by_uid[link.integer("PredecessorUID")]))
            return _Saving(room + lag, lambda minutes: self._set_lag(step.task, link, lag - minutes))

        self._cut(saving_of)

    def shorten_tasks(self) -> None:
        def saving_of(step: ChainStep) -> _Saving | None:
            task, length = step.task, step.task.minutes("Duration")
            if task.flag("Manual") or is_elapsed(task.integer("DurationFormat")):
                return None
            taken = self._original.tasks.by_row[task.integer("ID")].minutes("Duration") - length
            return _Saving(self._room(task) - taken, lambda cut: self._write(task, {"duration": length - cut}))

        self._cut(saving_of)

    def work_saturdays(self) -> None:
        """Not in a plan that has begun, where Saturdays that have passed would count as worked."""
        name = self._plan.default_calendar
        week = next(each.week for each in self._plan.calendars if each.key == name)
        has_begun = self._plan.root.date("StatusDate") or any(task.date("ActualStart") for task in self._plan.tasks)
        if self.minutes_over and not (has_begun or week.get("saturday")) and (shifts := week.get("monday")):
            self.trial.apply(WriteWeek(calendar=name, week={"saturday": shifts}))
            hours = ["-".join(shift) for shift in shifts]
            self._calendar.append({"op": "set_working_hours", "days": ["saturday"], "shifts": hours})

    def _reference(self, row: int) -> Json:
        return {"unique_id": self._plan.tasks.by_row[row].integer("UID")}

    def operations(self) -> list[Json]:
        """What was tried, as office_edit takes it."""
        updates = [{"task": self._reference(row), "set": self._shown(values)} for row, values in self._values.items()]
        links = [
            {"predecessor": self._reference(link.predecessor), "successor": self._reference(link.successor)}
            | {"type": link.type, "lag": self._duration(link.lag)}
            for link in self._links.values()
        ]
        return [
            *self._calendar,
            *([{"op": "update_tasks", "updates": updates}] if updates else []),
            *([{"op": "link_tasks", "links": links}] if links else []),
        ]

    def _duration(self, minutes: float) -> str:
        """In days only where those are exact."""
        return f"{minutes:g}m" if minutes % self._scale.day else self._scale.format_duration(minutes)

    def _shown(self, values: Json) -> Json:
        return values | ({"duration": self._duration(values["duration"])} if "duration" in values else {})

    def task_names(self) -> list[str]:
        rows = sorted({*self._values, *(row for row, _ in self._links)})
        return [self._plan.tasks.by_row[row].text("Name") for row in rows]


class Measure(NamedTuple):
    """One kind of change, with what choosing it takes for granted."""

    name: str
    assumes: str
    steps: Sequence[Callable[[Recovery], None]]


_MEASURES = (
    Measure("release_constraints", "The constraint dates no longer bind.", [Recovery.release_constraints]),
    Measure("cut_lags", "The waits between the tasks are not needed.", [Recovery.cut_lags]),
    Measure("overlap_tasks", "Each task can begin before its predecessor ends.", [Recovery.overlap_tasks]),
    Measure("shorten_tasks", "The tasks need less work, or get more people.", [Recovery.shorten_tasks]),
    Measure("work_saturdays", "Everyone on the plan's calendar works Saturdays.", [Recovery.work_saturdays]),
)


def iter_recoveries(plan: PlanFile, target: str, scale: TimeUnits, share: float) -> Iterator[tuple[Measure, Recovery]]:
    """Yields each measure that brings the finish forward. If none meets the target alone, they are also combined."""

    def attempt(measure: Measure) -> Recovery:
        recovery = Recovery(plan, target, scale, share)
        for step in measure.steps:
            step(recovery)
        return recovery

    tried = [(measure, attempt(measure)) for measure in _MEASURES]
    useful = [(measure, recovery) for measure, recovery in tried if finish_of(recovery.trial.plan) < finish_of(plan)]
    yield from useful
    if len(useful) > 1 and all(recovery.minutes_over for _, recovery in useful):
        steps = [step for measure, _ in useful for step in measure.steps]
        cuts = [step for step in steps if step is not Recovery.work_saturdays]
        combined = Measure("combined", "The same as the options above, as far as they are needed.", cuts)
        recovery = attempt(combined)
        if recovery.minutes_over and cuts != steps:
            # Saturdays are all or nothing, so they go first, and the rest takes only what is still needed.
            recovery = attempt(combined._replace(steps=[Recovery.work_saturdays, *cuts]))
        yield combined, recovery
