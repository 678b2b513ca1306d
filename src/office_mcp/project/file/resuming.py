"""When the rest of a started task resumes, in a file."""

from office_mcp.model.app import on_file
from office_mcp.project.package.effort import drop_timephased_data
from office_mcp.project.package.markup import Entry
from office_mcp.project.package.plan_file import PlanFile
from office_mcp.project.primitives.resuming import Resumptions, WriteResumptions
from office_mcp.project.probes import Table


def _stop(plan: PlanFile, task: Entry) -> str | None:
    """Where the work that is done ends. Files that Project did not write may leave that out."""
    start = task.date("ActualStart")
    return task.date("Stop") or (start and plan.duration_clock(task).after(start, task.minutes("ActualDuration")))


def _resume(plan: PlanFile, task: Entry) -> str | None:
    stop, resume = _stop(plan, task), task.date("Resume")
    return resume if stop and resume and plan.duration_clock(task).between(stop, resume) > 0 else None


@on_file(Resumptions)
def _read(plan: PlanFile, probe: Resumptions) -> Table:
    tasks = plan.tasks.by_row
    return Table(rows=[{"id": row, "resume": _resume(plan, tasks[row])} for row in probe.rows if row in tasks])


@on_file(WriteResumptions)
def _write(plan: PlanFile, write: WriteResumptions) -> None:
    plan.mark_dates_stale()
    for row, resume in write.tasks:
        plan.mark_totals_stale(task := plan.tasks.by_row[row])
        stop = _stop(plan, task)
        for each in (task, *plan.assignments(task)):
            if not each.date("ActualFinish"):
                own = stop if each is task else each.date("Stop") or (each.date("ActualStart") and stop)
                each.put_all(Stop=own, Resume=own and (resume or own))
                drop_timephased_data(each)
        plan.update_totals(task)
