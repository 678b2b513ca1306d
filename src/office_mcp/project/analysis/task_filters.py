"""Choosing the tasks for a chart or a linked table."""

from collections.abc import Callable

from office_mcp.common.gantt import TaskFilter
from office_mcp.model.arguments import Json
from office_mcp.model.document import Document
from office_mcp.project.probes import Tasks


def _is_late(task: Json) -> bool:
    return any(limit and (task["finish"] or "") > limit for limit in (task["baseline_finish"], task["deadline"]))


_FILTERS: dict[TaskFilter, tuple[tuple[str, ...], Callable[[Json], bool]]] = {
    "tasks": ((), lambda task: True),
    "milestones": (("milestone",), lambda task: task["milestone"]),
    "critical": (("critical",), lambda task: task["critical"]),
    "unfinished": (("percent_complete",), lambda task: task["percent_complete"] < 100),
    "late": (("finish", "baseline_finish", "deadline"), _is_late),
}


def filtered_rows(document: Document, chosen: TaskFilter, outline_level: int | None = None) -> list[int]:
    """The rows of the active tasks that pass a filter and are no deeper than `outline_level`."""
    fields, passes = _FILTERS[chosen]
    tasks = document.read(Tasks(fields=("outline_level", "active", *fields))).rows
    shallow = [task for task in tasks if outline_level is None or task["outline_level"] <= outline_level]
    return [task["id"] for task in shallow if task["active"] and passes(task)]
