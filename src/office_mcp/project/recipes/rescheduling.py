"""Moving the work that is not done to after the status date."""

from collections.abc import Iterator

from office_mcp.errors import Code, OfficeError
from office_mcp.model.arguments import Json
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation, Recipe
from office_mcp.project.addressing import TaskName, by_row, clocks_of, tasks_named, time_units_of
from office_mcp.project.fields import Values
from office_mcp.project.package.network import with_subtasks
from office_mcp.project.package.slips import identity_of
from office_mcp.project.package.working_time import ROUND_THE_CLOCK, WorkingClock, WorkingClocks
from office_mcp.project.primitives.base import RowValues
from office_mcp.project.primitives.resuming import WriteResumptions
from office_mcp.project.primitives.work import WriteTasks
from office_mcp.project.probes import Links, Properties, Tasks
from office_mcp.project.quantities import iso_time

_FIELDS = (
    *("unique_id", "name", "summary", "manual", "active", "calendar", "start", "finish", "elapsed"),
    *("constraint_type", "leveling_delay", "actual_start", "remaining_duration", "actual_finish"),
)
_REPLACEABLE = ("as_soon_as_possible", "start_no_earlier_than")
_MOST_LISTED = 50


def _clock_of(task: Json, clocks: WorkingClocks) -> WorkingClock:
    return ROUND_THE_CLOCK if task["elapsed"] else clocks.of(task["calendar"])


def _is_behind(task: Json, clocks: WorkingClocks, status: str) -> bool:
    """Whether some of what is left of the task is scheduled before the status date."""
    if task["summary"] or not task["active"] or task["actual_finish"] or not (task["start"] and task["finish"]):
        return False
    if not task["actual_start"]:
        return bool(task["start"] < status)
    left = task["remaining_duration"]
    return bool(left and _clock_of(task, clocks).between(status, task["finish"]) < left - 0.5)


def _can_move(task: Json) -> bool:
    return not task["manual"] and bool(task["actual_start"] or task["constraint_type"] in _REPLACEABLE)


class RescheduleUnfinished(Recipe):
    """Move the work that is not done to after the status date. A started task keeps what is done and resumes then; one
    that has not started gets a start_no_earlier_than constraint, unless its predecessors move it."""

    op = "reschedule_unfinished"
    example = {"date": "2027-03-12"}

    date: str | None = None
    """The work goes on after this day. By default the plan's `status_date`."""
    tasks: list[TaskName] | None = None
    """Only these, with their subtasks."""

    def _status(self, document: Document) -> str:
        stored = document.read(Properties(fields=("status_date",))).values["status_date"]
        if not (self.date or stored):
            fix = "Give `date`, or set status_date with set_properties."
            raise OfficeError(Code.INVALID_ARGUMENT, "The plan has no status date.", fix=fix)
        return iso_time(time_units_of(document).moment(self.date or str(stored)[:10], finishing=True))

    def lower(self, document: Document) -> Iterator[Operation]:
        status, clocks, rows = self._status(document), clocks_of(document), None
        if self.tasks is not None:
            chosen = [task["id"] for task in tasks_named(document, self.tasks)]
            rows = tuple(with_subtasks(document.read(Tasks(fields=("outline_level",))).rows, chosen))
        tasks = by_row(document, Tasks(fields=_FIELDS, rows=rows))
        behind = {row: task for row, task in tasks.items() if _is_behind(task, clocks, status)}
        moving = {row: task for row, task in behind.items() if _can_move(task)}
        # A constraint on these would add nothing now, and would hold them back if the predecessor catches up.
        pushed = {
            link.successor
            for link in document.read(Links(successors=tuple(moving))).links
            if link.predecessor in moving and link.type == "FS" and link.lag >= 0
        }
        document.report.change("unfinished_work_rescheduled", after=status, tasks=len(moving))
        resumed: list[tuple[int, str | None]] = []
        constrained = []
        for row, task in moving.items():
            moment = _clock_of(task, clocks).after(status, 0, starting=True)
            if task["actual_start"]:
                resumed.append((row, moment))
                document.report.change("task_resumes", **identity_of(task), resume=moment)
            elif row not in pushed:
                values: Values = {"constraint_type": "start_no_earlier_than", "constraint_date": moment}
                values |= {"leveling_delay": 0} if task["leveling_delay"] else {}
                constrained.append(RowValues(row=row, values=values, unique_id=task["unique_id"]))
                document.report.change("task_constrained", **identity_of(task), start_no_earlier_than=moment)
        if resumed:
            yield WriteResumptions(tasks=resumed)
        if constrained:
            yield WriteTasks(tasks=constrained)
        _warn_of_tasks_left(document, tuple(behind.keys() - moving.keys()), clocks, status)


def _warn_of_tasks_left(document: Document, rows: tuple[int, ...], clocks: WorkingClocks, status: str) -> None:
    tasks = document.read(Tasks(fields=_FIELDS, rows=rows)).rows if rows else []
    if left := [identity_of(task) for task in tasks if _is_behind(task, clocks, status)]:
        message = "These are manually scheduled or have a constraint of their own, so they stay. Change their dates."
        document.report.warn("not_rescheduled", message, count=len(left), tasks=left[:_MOST_LISTED])
