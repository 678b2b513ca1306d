"""Resolves the tasks, resources and calendars that callers name."""

from collections.abc import Collection, Sequence
from datetime import time
from typing import Annotated, Protocol, Self

from pydantic import Field, StrictInt, model_validator

from office_mcp.errors import Code, OfficeError
from office_mcp.model.arguments import Arguments, Json, nearest
from office_mcp.model.document import Document, Probe, StateT
from office_mcp.project.package.plan import name_key
from office_mcp.project.package.plan_file import PlanFile
from office_mcp.project.package.working_time import WorkingClocks
from office_mcp.project.probes import Assignments, Calendar, Calendars, Properties, Resources, Tasks
from office_mcp.project.quantities import TimeUnits

_FORMS = 'a unique id, else a row id; a name; or {"id": 3} or {"unique_id": 3} to say which'
_IDENTITY = ("unique_id", "name")


class PlanReader(Protocol):
    """A document, or a trial copy of one."""

    def read(self, probe: Probe[StateT]) -> StateT: ...


class ExactId(Arguments):
    """A row id or a unique id."""

    id: int | None = None
    unique_id: int | None = None

    @model_validator(mode="after")
    def _one(self) -> Self:
        if (self.id is None) == (self.unique_id is None):
            raise ValueError("give either id or unique_id")
        return self


Reference = StrictInt | str | ExactId
TaskName = Annotated[Reference, Field(description=f"A task: {_FORMS}.")]
ResourceName = Annotated[Reference, Field(description="A resource, named as a task is.")]


class Finder:
    """Looks tasks or resources up, and returns `{id, unique_id, name}`. Numbers are looked up without reading the whole
    plan.
    """

    def __init__(self, document: Document, kind: type[Tasks] | type[Resources], wanted: Sequence[Reference]) -> None:
        self._document, self._kind, self._noun = document, kind, kind.catalogue.noun
        numbers = {number for each in wanted if (number := self._number(each)) is not None and abs(number) < 2**31}
        names = [each for each in wanted if isinstance(each, str)]
        if names and not document.can.read_file_cheaply:
            rows = document.read(kind(fields=_IDENTITY)).rows
        else:
            ids, uids = tuple(sorted(numbers)), tuple(sorted(numbers.union(*map(self._uids_named, names))))
            probes = [kind(fields=_IDENTITY, unique_ids=uids), kind(fields=_IDENTITY, rows=ids)] if uids else []
            rows = [row for probe in probes for row in document.read(probe).rows]
        self._by_row = {row["id"]: row for row in rows}
        self._by_uid = {row["unique_id"]: row for row in rows}
        self._by_name: dict[str, list[Json]] = {}
        for row in self._by_row.values():
            self._by_name.setdefault(name_key(row["name"]), []).append(row)

    def _uids_named(self, name: str) -> set[int]:
        plan = self._document.file(PlanFile)
        return (plan.tasks if self._kind is Tasks else plan.resources).uids_ever_named(name)

    @staticmethod
    def _number(reference: Reference) -> int | None:
        if isinstance(reference, ExactId):
            return reference.unique_id if reference.id is None else reference.id
        if isinstance(reference, str):
            return int(reference) if reference.strip().isdecimal() and len(reference) < 12 else None
        return reference

    def get(self, reference: Reference) -> Json | None:
        if isinstance(reference, ExactId):
            return self._by_uid.get(reference.unique_id) if reference.id is None else self._by_row.get(reference.id)
        if isinstance(reference, str) and (named := self._by_name.get(name_key(reference))):
            if len(named) > 1:
                message = f"Several {self._noun}s have that name."
                raise OfficeError(Code.AMBIGUOUS_TARGET, message, quote=named[:20], fix="Pass one's unique_id.")
            return named[0]
        number = self._number(reference)
        stable, visible = self._by_uid.get(number), self._by_row.get(number)
        if stable and visible and stable != visible:
            message = f'A bare number is a unique id first. For the {self._noun} in that row, pass {{"id": {number}}}.'
            self._document.report.warn("id_taken_as_unique", message, used=stable, in_that_row=visible)
        return stable or visible

    def __call__(self, reference: Reference) -> Json:
        if found := self.get(reference):
            return found
        rows = self._document.read(self._kind(fields=("name",))).rows
        quote: Json = {
            self._noun: reference.model_dump(exclude_none=True) if isinstance(reference, ExactId) else reference
        }
        if isinstance(reference, str) and rows:
            quote["nearest"] = nearest(reference, [row["name"] for row in rows[:2000]])
        extent = f"Its row ids run to {rows[-1]['id']}." if rows else f"It has no {self._noun}s yet."
        fix = f"Pass {_FORMS}. The {self._noun}s view lists them."
        raise OfficeError(Code.ITEM_NOT_FOUND, f"The plan has no such {self._noun}. {extent}", quote=quote, fix=fix)


def tasks_named(document: Document, references: Sequence[Reference]) -> list[Json]:
    return list(map(Finder(document, Tasks, references), references))


def resources_named(document: Document, references: Sequence[Reference]) -> list[Json]:
    return list(map(Finder(document, Resources, references), references))


def by_row(document: PlanReader, probe: Tasks | Resources) -> dict[int, Json]:
    return {row["id"]: row for row in document.read(probe).rows}


def assignments_of(document: Document, resources: Collection[int], fields: tuple[str, ...]) -> list[Json]:
    """The assignments of the resources in these rows. A file is asked only for their tasks'."""
    tasks = None
    if document.can.read_file_cheaply:
        plan = document.file(PlanFile)
        uses = plan.assignments_using(filter(None, map(plan.resources.by_row.get, resources)))
        tasks = tuple(dict.fromkeys(task.integer("ID") for task, _ in uses))
    return [row for row in document.read(Assignments(fields=fields, tasks=tasks)).rows if row["resource"] in resources]


def base_calendar(document: Document, name: str) -> Calendar:
    if document.can.read_file_cheaply and (exact := document.read(Calendars(only=name)).calendars):
        return exact[0]
    calendars = [each for each in document.read(Calendars()).calendars if isinstance(each.key, str)]
    fitting = [each for each in calendars if name_key(str(each.key)) == name_key(name)]
    if not fitting:
        quote = {"calendar": name, "calendars": [each.key for each in calendars]}
        raise OfficeError(Code.ITEM_NOT_FOUND, "The plan has no such base calendar.", quote=quote)
    return next((each for each in fitting if each.key == name), fitting[0])


class OnCalendar(Arguments):
    """The arguments that choose a base calendar or a resource's own."""

    calendar: str | None = None
    """A base calendar's name. By default the project's."""
    resource: ResourceName | None = None
    """Instead, this resource's own calendar."""

    def find_calendar(self, document: Document) -> tuple[Calendar, Json]:
        """Returns the calendar, and the fields by which a reply names it."""
        if self.resource is None:
            name = self.calendar or str(document.read(Properties(fields=("calendar",))).values["calendar"])
            return (found := base_calendar(document, name)), {"calendar": found.key}
        if self.calendar:
            raise OfficeError(Code.INVALID_ARGUMENT, "Give either calendar or resource.")
        [resource] = resources_named(document, [self.resource])
        if not (own := document.read(Calendars(only=resource["id"])).calendars):
            fix = "Name a resource of type work."
            raise OfficeError(Code.INVALID_OPERATION, "That resource has no calendar.", quote=resource, fix=fix)
        return own[0], {"resource": resource}


def time_units_of(document: Document) -> TimeUnits:
    fields = ("hours_per_day", "hours_per_week", "days_per_month", "default_start_time", "default_finish_time")
    values: Json = document.read(Properties(fields=fields)).values
    day, week, month = (values[name] or usual for name, usual in zip(fields, (8, 40, 20), strict=False))
    return TimeUnits(day * 60, week * 60, month * day * 60, *(time.fromisoformat(values[name]) for name in fields[3:]))


def clocks_of(document: PlanReader) -> WorkingClocks:
    default = document.read(Properties(fields=("calendar",))).values["calendar"]
    return WorkingClocks(document.read(Calendars()).calendars, str(default))
