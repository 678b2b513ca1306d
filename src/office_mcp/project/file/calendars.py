"""Changes calendars, their working hours and their exceptions."""

from office_mcp.model.app import on_file
from office_mcp.project.package import calendars
from office_mcp.project.package.plan_file import PlanFile
from office_mcp.project.package.working_time import USUAL_WEEK
from office_mcp.project.primitives.calendars import (
    CreateCalendar,
    InsertException,
    RemoveCalendar,
    RemoveException,
    WriteWeek,
)
from office_mcp.project.probes import Calendar


@on_file(CreateCalendar)
def _create_calendar(plan: PlanFile, create: CreateCalendar) -> None:
    source = (plan.calendar(create.copy_of) if create.copy_of else None) or Calendar(key="", week=USUAL_WEEK)
    if not plan.base_calendars:
        calendars.fill_calendar(plan.calendar_entry(plan.default_calendar), Calendar(key="", week=USUAL_WEEK))
    calendars.fill_calendar(plan.add_calendar(create.calendar), source)
    plan.working_time_changed()


@on_file(RemoveCalendar)
def _remove_calendar(plan: PlanFile, remove: RemoveCalendar) -> None:
    plan.remove_calendar(remove.calendar)


@on_file(WriteWeek)
def _write_week(plan: PlanFile, write: WriteWeek) -> None:
    plan.mark_dates_stale()
    present = calendar.week if (calendar := plan.calendar(write.calendar)) else {}
    for day, shifts in {**present, **write.week}.items():
        calendars.put_day(plan.calendar_entry(write.calendar), day, shifts)
    plan.working_time_changed()


@on_file(InsertException)
def _insert_exception(plan: PlanFile, insert: InsertException) -> None:
    plan.mark_dates_stale()
    calendars.add_exception(plan.calendar_entry(insert.calendar), insert.exception)
    plan.working_time_changed()


@on_file(RemoveException)
def _remove_exception(plan: PlanFile, remove: RemoveException) -> None:
    plan.mark_dates_stale()
    calendars.drop_exception(plan.calendar_entry(remove.calendar), remove.start, remove.name)
    plan.working_time_changed()
