"""How far the plan as a whole has got."""

from office_mcp.model.arguments import Json
from office_mcp.model.document import Document
from office_mcp.project.package.totals import percent
from office_mcp.project.probes import Tasks


def overall_progress(document: Document, working: tuple[int, ...]) -> Json:
    """`working` are the rows without subtasks. The percentage weighs them by their durations, as Project does."""
    rows = document.read(Tasks(fields=("active", "duration", "percent_complete"), rows=working)).rows
    tasks = [task for task in rows if task["active"]]
    finished = sum(task["percent_complete"] >= 100 for task in tasks)
    begun = tuple(task["id"] for task in tasks if 0 < task["percent_complete"] < 100)
    done = sum(task["duration"] for task in tasks if task["percent_complete"] >= 100)
    done += sum(task["actual_duration"] for task in document.read(Tasks(fields=("actual_duration",), rows=begun)).rows)
    is_over = bool(tasks) and finished == len(tasks)
    return {
        "percent_complete": 100 if is_over else min(percent(done, sum(task["duration"] for task in tasks)), 99),
        "finished": finished,
        "in_progress": len(begun),
        "not_begun": len(tasks) - finished - len(begun),
    }
