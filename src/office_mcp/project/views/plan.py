"""The plan as a whole: an overview, its properties, its calendars and the catalogue of fields."""

from typing import Literal

from office_mcp.model.arguments import Json
from office_mcp.model.document import Document
from office_mcp.model.view import Paging, View
from office_mcp.project.addressing import OnCalendar, by_row
from office_mcp.project.analysis.field_values import fields_to_read
from office_mcp.project.analysis.progress import overall_progress
from office_mcp.project.fields import ASSIGNMENT, BASELINES, CUSTOM, PLAN, RESOURCE, TASK, baseline_field
from office_mcp.project.package.totals import percent
from office_mcp.project.probes import Calendar, Calendars, Properties, Resources, Tasks
from office_mcp.project.quantities import hours, round_number
from office_mcp.project.recipes.calendars import describe_exception, describe_shifts
from office_mcp.project.views.tables import task_rows

_MOST_LISTED = 15


class Overview(View):
    """The plan's dates, size, progress, totals and baselines, and its top-level tasks."""

    view = "overview"

    def render(self, document: Document) -> Json:
        fields = ("title", "manager", "start", "finish", "status_date", "calendar", "currency_code")
        tasks = document.read(Tasks(fields=("outline_level", "summary", "milestone", "critical"))).rows
        top = tuple(task["id"] for task in tasks if task["outline_level"] == 1)
        starts = tuple(baseline_field(number, "start") for number in BASELINES)
        totals = document.read(Tasks(fields=("active", "work", "actual_work", "cost", "actual_cost"), rows=top)).rows
        saved = document.read(Tasks(fields=starts, rows=top[:_MOST_LISTED])).rows

        def total(name: str) -> float:
            return round_number(sum(task[name] for task in totals if task["active"]))

        listed = task_rows(document, ("name", "duration", "start", "finish", "percent_complete"), top[:_MOST_LISTED])
        return document.read(Properties(fields=fields)).values | {
            "counts": {
                "tasks": len(tasks),
                "summaries": sum(task["summary"] for task in tasks),
                "milestones": sum(task["milestone"] for task in tasks),
                "critical": sum(task["critical"] and not task["summary"] for task in tasks),
                "top_level": len(top),
                "resources": len(document.read(Resources(fields=())).rows),
            },
            "progress": overall_progress(document, tuple(task["id"] for task in tasks if not task["summary"]))
            | {"percent_work_complete": percent(total("actual_work"), total("work"))},
            "work": hours(total("work")),
            "actual_work": hours(total("actual_work")),
            "cost": total("cost"),
            "actual_cost": total("actual_cost"),
            "baselines": [number for number in BASELINES if any(task[starts[number]] for task in saved)],
            "top_level": list(listed),
        }


class PropertiesView(View):
    """The plan's own fields: title, dates, calendar, the length of a day, currency and scheduling options."""

    view = "properties"

    fields: list[str] | None = None
    """By default all."""

    def render(self, document: Document) -> Json:
        return {"properties": document.read(Properties(fields=fields_to_read(PLAN, self.fields or list(PLAN)))).values}


class FieldsView(View):
    """The name and kind of every field, and which can be written."""

    view = "fields"
    example = {"of": "resource"}

    of: Literal["task", "resource", "assignment", "project"] = "task"

    def render(self, document: Document) -> Json:
        catalogue = next(each for each in (TASK, RESOURCE, ASSIGNMENT, PLAN) if each.noun == self.of)
        fields = [f for f in catalogue.values() if not f.custom and not f.name.removeprefix("baseline")[0].isdigit()]
        data: Json = {
            "writable": {field.name: list(field.choices) or field.kind for field in fields if field.writable},
            "read_only": {field.name: field.kind for field in fields if not field.writable},
        }
        if "text1" in catalogue:
            data["custom"] = {f"{stem}1 to {stem}{count}": kind for kind, (stem, count) in CUSTOM.items()}
        return data | (
            {"other_baselines": "baseline1_cost to baseline10_cost, and so on"} if "baseline_cost" in catalogue else {}
        )


def calendar_rows(document: Document, calendars: list[Calendar]) -> list[Json]:
    own = tuple(calendar.key for calendar in calendars if isinstance(calendar.key, int))
    resources = by_row(document, Resources(fields=("unique_id", "name"), rows=own))
    return [
        ({"resource": resources[each.key], "base": each.base} if isinstance(each.key, int) else {"name": each.key})
        | {"week": {day: describe_shifts(shifts) for day, shifts in each.week.items()}}
        | {"exceptions": [{"index": index} | describe_exception(one) for index, one in enumerate(each.exceptions, 1)]}
        | ({"work_weeks": [week.model_dump(mode="json") for week in each.work_weeks]} if each.work_weeks else {})
        for each in calendars
    ]


def distinct_calendars(document: Document) -> list[Calendar]:
    calendars = document.read(Calendars()).calendars
    return [each for each in calendars if each.week or each.exceptions or each.work_weeks]


class CalendarsView(OnCalendar, View, Paging):
    """Base calendars, and the resources' own where they differ, with working hours and numbered exceptions."""

    view = "calendars"

    calendar: str | None = None
    """Only this base calendar."""

    def render(self, document: Document) -> Json:
        one = self.calendar is not None or self.resource is not None
        calendars = [self.find_calendar(document)[0]] if one else distinct_calendars(document)
        name = document.read(Properties(fields=("calendar",))).values["calendar"]
        return {"project_calendar": name} | self.paged("calendars", calendar_rows(document, calendars))
