"""When the rest of a started task resumes, through COM."""

from datetime import datetime

from office_mcp.com.dispatch import ComObject
from office_mcp.com.handlers import on_com
from office_mcp.project.com.commands import on_plan
from office_mcp.project.com.rows import Rows
from office_mcp.project.com.values import Converter
from office_mcp.project.primitives.resuming import Resumptions, WriteResumptions
from office_mcp.project.probes import Table
from office_mcp.project.quantities import iso_time


def _resume(converter: Converter, task: ComObject) -> str | None:
    """Project also gives a Resume, the next working time after the Stop, for a task that goes straight on."""
    stop, resume = task.get("Stop"), task.get("Resume")
    if not (isinstance(stop, datetime) and isinstance(resume, datetime)):
        return None
    moments = (moment.replace(tzinfo=None) for moment in (stop, resume))
    minutes = converter.application.get("DateDifference", *moments, converter.plan.child("Calendar"))
    return iso_time(resume) if minutes > 0 else None


@on_com(Resumptions)
def resumptions(plan: ComObject, probe: Resumptions) -> Table:
    converter, tasks = Converter(plan), Rows(plan, "Tasks").each(probe.rows)
    return Table(rows=[{"id": row, "resume": _resume(converter, task)} for row, task in tasks])


@on_plan(WriteResumptions)
def write_resumptions(plan: ComObject, write: WriteResumptions) -> None:
    rows = Rows(plan, "Tasks")
    for row, resume in write.tasks:
        task = rows.at(row)
        task.put("Resume", datetime.fromisoformat(resume) if resume else task.get("Stop").replace(tzinfo=None))
