"""The chain of tasks that sets a plan's finish."""

from typing import NamedTuple

from office_mcp.project.analysis.trials import dates_of, iter_working_tasks
from office_mcp.project.package.links import kind_of, links_holding
from office_mcp.project.package.markup import Entry
from office_mcp.project.package.plan import Plan
from office_mcp.project.package.scheduling import drivers
from office_mcp.project.package.slack import link_gap

_ROUNDING = 0.5


class ChainStep(NamedTuple):
    """A task, with the link by which the one before drives it. The first has none."""

    task: Entry
    link: Entry | None


def finish_of(plan: Plan) -> str:
    """The last finish of any active task, or "" if there is none."""
    return max((dates_of(task)[1] for task in iter_working_tasks(plan)), default="")


def _driver(plan: Plan, task: Entry) -> tuple[Entry, Entry] | None:
    """The link that leaves the task no room, and the task at its other end. None if something else holds the task."""
    gaps = [
        (link_gap(plan, leaf, link, task), link, leaf)
        for link, other in links_holding(plan, task)
        if (leaf := _end_of(plan, other, kind_of(link)[0]))
    ]
    if not gaps:
        return None
    gap, link, leaf = min(gaps, key=lambda each: each[0])
    # With nothing else to hold the task, a gap is only its own or its people's time off.
    has_own_time = bool(plan.calendar_name(task) or drivers(plan, task))
    is_free = not (task.flag("Manual") or task.date("ActualStart") or task.integer("ConstraintType"))
    is_held_above = any(each.integer("ConstraintType") or each.flag("Manual") for each in plan.ancestors(task))
    return (link, leaf) if gap <= _ROUNDING or (has_own_time and is_free and not is_held_above) else None


def _end_of(plan: Plan, task: Entry, end: str) -> Entry | None:
    """The task itself or, for a summary, the subtask that gives it its start (`S`) or finish (`F`)."""
    tasks = list(iter_working_tasks(plan, task))
    if end == "S":
        return min(tasks, key=lambda each: dates_of(each)[0], default=None)
    return max(tasks, key=lambda each: (dates_of(each)[1], dates_of(each)[0]), default=None)


def driving_chain(plan: Plan) -> list[ChainStep]:
    """From the first task that no link drives, to the one that finishes last. Of equal branches it follows one."""
    task = max(iter_working_tasks(plan), key=lambda each: (dates_of(each)[::-1], each.integer("ID")), default=None)
    steps: dict[Entry, Entry | None] = {}
    while task is not None and task not in steps:
        steps[task], task = _driver(plan, task) or (None, None)
    return [ChainStep(*step) for step in reversed(steps.items())]
