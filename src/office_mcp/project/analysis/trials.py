"""A private copy of a plan, on which edits are tried and scheduled."""

from collections.abc import Iterator

from office_mcp.model.app import edit_file, read_file
from office_mcp.model.document import Probe, StateT
from office_mcp.model.operation import Primitive
from office_mcp.project.package.markup import Entry
from office_mcp.project.package.plan import Plan
from office_mcp.project.package.plan_file import PlanFile, copy_of


class Trial:
    """Answers probes as a document does. The plan that it was copied from is left as it is."""

    def __init__(self, plan: PlanFile) -> None:
        plan.require_scheduled()
        self.plan = copy_of(plan)

    def read(self, probe: Probe[StateT]) -> StateT:
        return read_file(self.plan, probe)

    def edit(self, edit: Primitive) -> None:
        """Makes an edit, and leaves the dates as they are until `apply`."""
        edit_file(self.plan, edit)

    def apply(self, *edits: Primitive) -> None:
        """Makes the edits and schedules the result."""
        for edit in edits:
            self.edit(edit)
        self.plan.require_scheduled()


def iter_working_tasks(plan: Plan, under: Entry | None = None) -> Iterator[Entry]:
    """Yields the active tasks that have dates and no subtasks: all the plan's, or those that make up one task."""
    waiting = [task for task in plan.tasks if not plan.is_summary(task)] if under is None else [under]
    for task in waiting:
        if plan.is_summary(task):
            waiting += plan.children.get(task, ())
        elif task.flag("Active", True) and task.date("Start") and task.date("Finish"):
            yield task


def dates_of(task: Entry) -> tuple[str, str]:
    """The start and finish of a task or an assignment, each "" if it has none."""
    return task.date("Start") or "", task.date("Finish") or ""
