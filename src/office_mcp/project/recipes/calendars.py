"""Base calendars and resources' own: working hours, holidays and other exceptions."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Annotated

from pydantic import BeforeValidator, Field

from office_mcp.errors import Code, OfficeError
from office_mcp.model.arguments import Json, Text
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation, Recipe
from office_mcp.project.addressing import OnCalendar, base_calendar
from office_mcp.project.analysis.field_values import invalid_argument, time_of_day
from office_mcp.project.fields import WEEKDAYS, Weekday
from office_mcp.project.package.plan_file import PlanFile
from office_mcp.project.package.working_time import days_of
from office_mcp.project.primitives.calendars import (
    CreateCalendar,
    InsertException,
    RemoveCalendar,
    RemoveException,
    WriteWeek,
)
from office_mcp.project.probes import Calendar, CalendarException, Calendars, Properties, Shifts, Tasks
from office_mcp.project.quantities import TimeUnits

_MOST_SHIFTS = 5
_SHIFT_FORM = 'Write up to five that do not overlap, as ["08:00-12:00", "13:00-17:00"]. Split a night shift at 24:00.'


def _weekday(given: object) -> object:
    word = str(given).strip().lower()
    return next((day for day in WEEKDAYS if len(word) >= 3 and day.startswith(word)), given)


def _shifts(given: list[str]) -> Shifts:
    ends = [text.replace("–", "-").partition("-") for text in given]
    shifts = sorted((time_of_day(start), time_of_day(finish).replace("00:00", "24:00")) for start, _, finish in ends)
    disordered = any(start >= finish for start, finish in shifts) or any(a[1] > b[0] for a, b in pairwise(shifts))
    if disordered or len(shifts) > _MOST_SHIFTS:
        raise invalid_argument("Those are not usable shifts.", given, _SHIFT_FORM)
    return tuple(shifts)


def describe_shifts(shifts: Shifts) -> list[str]:
    return [f"{start}-{finish}" for start, finish in shifts]


def describe_exception(exception: CalendarException) -> Json:
    facts = exception.model_dump(mode="json", exclude_none=True)
    return facts | {"shifts": describe_shifts(exception.shifts)}


def _whole_week(document: Document, calendar: Calendar) -> dict[Weekday, Shifts]:
    """A resource's calendar holds only the days on which it differs from its base."""
    return (base_calendar(document, calendar.base).week if calendar.base else {}) | calendar.week


def _usual_shifts(document: Document, calendar: Calendar) -> Shifts:
    working_days = [shifts for shifts in _whole_week(document, calendar).values() if shifts]
    return max(working_days, key=working_days.count, default=())


def _base_calendar_names(document: Document) -> list[str]:
    if document.can.read_file_cheaply:
        plan = document.file(PlanFile)
        return list(plan.base_calendars) or [plan.default_calendar]
    return [each.key for each in document.read(Calendars()).calendars if isinstance(each.key, str)]


class AddCalendar(Recipe):
    """Add a base calendar, for the project, tasks or resources to use through their `calendar` field."""

    op = "add_calendar"
    example = {"name": "Night shift", "copy_of": "Standard"}

    name: Text = Field(min_length=1, max_length=51, pattern=r"\S")
    copy_of: str | None = None
    """A base calendar to copy. By default Monday to Friday, 08:00 to 12:00 and 13:00 to 17:00."""

    def lower(self, document: Document) -> Iterator[Operation]:
        if self.name.casefold() in ("none", *map(str.casefold, _base_calendar_names(document))):
            raise OfficeError(Code.CONFLICT, "That calendar name is taken.", quote=self.name, fix="Choose another.")
        source = str(base_calendar(document, self.copy_of).key) if self.copy_of else None
        document.report.change("calendar_added", calendar=self.name, copy_of=source)
        yield CreateCalendar(calendar=self.name, copy_of=source)


def _require_unused(document: Document, name: str) -> None:
    users = {
        "project": document.read(Properties(fields=("calendar",))).values["calendar"] == name,
        "task_ids": [row["id"] for row in document.read(Tasks(fields=("calendar",))).rows if row["calendar"] == name],
        "resource_ids": [each.key for each in document.read(Calendars()).calendars if each.base == name],
    }
    if any(users.values()):
        fix = "Give them another calendar first."
        raise OfficeError(Code.INVALID_OPERATION, "The calendar is in use by:", quote=users, fix=fix)


class DeleteCalendar(Recipe):
    """Delete a base calendar that nothing uses."""

    op = "delete_calendar"
    example = {"name": "Night shift"}
    destructive = True

    name: str

    def lower(self, document: Document) -> Iterator[Operation]:
        name = str(base_calendar(document, self.name).key)
        if not document.can.read_file_cheaply or document.file(PlanFile).is_calendar_used(name):
            _require_unused(document, name)
        document.report.change("calendar_deleted", calendar=name)
        yield RemoveCalendar(calendar=name)


class SetWorkingHours(OnCalendar, Recipe):
    """Set the usual working hours of weekdays, or make them days off."""

    op = "set_working_hours"
    example = {"days": ["friday"], "shifts": ["08:00-13:00"]}

    days: list[Annotated[Weekday, BeforeValidator(_weekday)]] = Field(min_length=1)
    shifts: list[str]
    """Such as ["08:00-12:00", "13:00-17:00"]. An empty list makes days off."""

    def lower(self, document: Document) -> Iterator[Operation]:
        (calendar, name), shifts = self.find_calendar(document), _shifts(self.shifts)
        week = _whole_week(document, calendar)
        if not any((week | dict.fromkeys(self.days, shifts)).values()):
            raise invalid_argument(
                "That would leave no working day in the week.", name, "For time off, add an exception."
            )
        before = {day: describe_shifts(week[day]) for day in self.days}
        document.report.change("working_hours_set", **name, before=before, shifts=describe_shifts(shifts))
        yield WriteWeek(calendar=calendar.key, week=dict.fromkeys(self.days, shifts))


class AddCalendarException(OnCalendar, Recipe):
    """Add a holiday, a resource's time off, or days with other hours."""

    op = "add_calendar_exception"
    example = {"name": "Good Friday", "start": "2027-03-26"}

    name: Text = Field(default="", max_length=255)
    start: str
    """The first day."""
    finish: str | None = None
    """The last day. By default the first."""
    shifts: list[str] = []
    """The hours worked on those days. By default none."""
    working: bool = False
    """Instead of `shifts`, the hours of the calendar's usual working day."""

    def lower(self, document: Document) -> Iterator[Operation]:
        calendar, name = self.find_calendar(document)
        start, finish = (TimeUnits().moment(day).date() for day in (self.start, self.finish or self.start))
        if finish < start:
            raise invalid_argument("The exception would finish before it starts.", [self.start, self.finish])
        for other in calendar.exceptions:
            if other.recurrence is None and other.start <= finish and start <= other.finish:
                message = "Project does not let two exceptions overlap. The calendar has:"
                fix = "Delete that one first, or choose other days."
                raise OfficeError(Code.CONFLICT, message, quote=describe_exception(other), fix=fix)
        shifts = _usual_shifts(document, calendar) if self.working and not self.shifts else _shifts(self.shifts)
        exception = CalendarException(name=self.name, start=start, finish=finish, shifts=shifts)
        document.report.change("calendar_exception_added", **name, **describe_exception(exception))
        yield InsertException(calendar=calendar.key, exception=exception)


class DeleteCalendarException(OnCalendar, Recipe):
    """Remove an exception, found by its index, its name or a day that it covers."""

    op = "delete_calendar_exception"
    example = {"date": "2027-03-26"}

    index: int | None = Field(default=None, ge=1)
    """As the calendars view gives it."""
    name: str | None = None
    date: str | None = None

    def lower(self, document: Document) -> Iterator[Operation]:
        if self.index is None and self.name is None and self.date is None:
            raise invalid_argument("Say which exception.", None, "Give its index, name or date.")
        (calendar, name), day = self.find_calendar(document), self.date and TimeUnits().moment(self.date).date()
        numbered = list(enumerate(calendar.exceptions, 1))
        fitting = [
            (index, each)
            for index, each in numbered
            if self.index in (None, index)
            and (self.name is None or self.name.casefold() == each.name.casefold())
            and (not day or day in days_of(each))
        ]
        if len(fitting) != 1:
            code, message = (
                (Code.AMBIGUOUS_TARGET, "Several fit:") if fitting else (Code.ITEM_NOT_FOUND, "None fits of:")
            )
            quote = [{"index": index} | describe_exception(each) for index, each in fitting or numbered]
            raise OfficeError(code, f"One exception is needed. {message}", quote=quote, fix="Pass one's index.")
        exception = fitting[0][1]
        document.report.change("calendar_exception_deleted", **name, **describe_exception(exception))
        yield RemoveException(calendar=calendar.key, start=exception.start, name=exception.name)
