"""How far a task can slip before it moves the plan's finish, or a successor."""

from collections import defaultdict
from datetime import datetime, timedelta

from office_mcp.project.package.links import kind_of, lag_of, predecessors
from office_mcp.project.package.markup import Entry
from office_mcp.project.package.plan import Plan
from office_mcp.project.package.scheduling import leveling_delay
from office_mcp.project.package.working_time import ROUND_THE_CLOCK
from office_mcp.project.quantities import iso_time

EARLY_AND_LATE = ("EarlyStart", "EarlyFinish", "LateStart", "LateFinish")
_AS_LATE_AS_POSSIBLE = 1


def put_slack(plan: Plan, task: Entry) -> None:
    early_start, early_finish, late_start, late_finish = map(task.date, EARLY_AND_LATE)
    if not (early_start and early_finish and late_start and late_finish):
        return
    clock, done = plan.task_clock(task), task.date("ActualFinish") is not None
    ends = [clock.between(early_start, late_start), clock.between(early_finish, late_finish)]
    ends = [0, 0] if done or task.integer("ConstraintType") == _AS_LATE_AS_POSSIBLE else ends
    total = ends[1] if task.date("ActualStart") else min(ends)
    task.put("TotalSlack", round(total * 10))
    task.put("Critical", not done and total <= plan.root.number("CriticalSlackLimit") * plan.scale.day)
    if task.has("StartSlack") or task.has("FinishSlack"):
        task.put_all(StartSlack=round(ends[0] * 10), FinishSlack=round(ends[1] * 10))


def link_gap(plan: Plan, task: Entry, link: Entry, successor: Entry) -> float:
    """The working minutes that a task can slip before this link moves its successor."""
    kind, (lag, unit) = kind_of(link), lag_of(link)
    ours = task.date("Finish" if kind[0] == "F" else "Start")
    theirs = successor.date("Finish" if kind[1] == "F" else "Start")
    if not (ours and theirs):
        return 0
    if delay := leveling_delay(successor):
        # The delay moves with the link, so it is no slack.
        theirs = iso_time(datetime.fromisoformat(theirs) - timedelta(minutes=delay))
    if unit == "elapsed_minutes":
        ours, lag = ROUND_THE_CLOCK.after(ours, lag), 0
    elif unit == "percent":
        lag *= plan.tasks.by_uid[link.integer("PredecessorUID")].minutes("Duration") / 100
    return plan.task_clock(task).between(ours, theirs) - lag


def put_free_slack(plan: Plan, changed: set[Entry]) -> None:
    """Writes the free slack of these tasks, and of those that they wait for."""
    active = [task for task in plan.tasks if task.flag("Active", True)]
    successors: dict[Entry | None, list[tuple[Entry, Entry]]] = defaultdict(list)
    for task in active:
        for link, other in predecessors(plan, task):
            successors[other].append((link, task))
    for task in active:
        # Whatever waits for a summary to finish waits for each of its subtasks.
        if inherited := successors.get(plan.parent.get(task)):
            successors[task] += [(link, other) for link, other in inherited if kind_of(link)[0] == "F"]
        waiting = successors.get(task, ())
        if task in changed or any(other in changed for _, other in waiting):
            gaps = [link_gap(plan, task, link, other) for link, other in waiting]
            task.put("FreeSlack", round(max(min([task.number("TotalSlack") / 10, *gaps]), 0) * 10))
