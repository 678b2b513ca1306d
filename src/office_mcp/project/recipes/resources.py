"""The resource pool."""

from collections.abc import Iterator

from pydantic import Field

from office_mcp.errors import Code, OfficeError
from office_mcp.model.arguments import Arguments, Json
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation, Recipe, needs_force
from office_mcp.project.addressing import ResourceName, assignments_of, by_row, resources_named, time_units_of
from office_mcp.project.analysis.field_values import describe_fields, invalid_argument, parse_fields
from office_mcp.project.fields import INAPPLICABLE, RESOURCE, Values
from office_mcp.project.package.slips import identity_of
from office_mcp.project.primitives.base import RowValues, names_in
from office_mcp.project.primitives.resources import InsertResources, RemoveResources, WriteResources
from office_mcp.project.probes import Assignments, Resources


def _require_fitting(name: object, kind: object, values: Values) -> None:
    if lacking := sorted(values.keys() & INAPPLICABLE[str(kind)]):
        raise invalid_argument(
            f"A {kind} resource has no {lacking[0]}.", name, "Leave that field out, or choose another type."
        )
    if values.get("calendar") == "":
        raise invalid_argument("A work resource always has a base calendar.", name, "Name one from the calendars view.")
    if set(str(values.get("name", ""))) & set("[],"):
        raise invalid_argument(
            "Project forbids brackets and commas in a resource's name.", values["name"], "Leave them out."
        )


class AddResources(Recipe):
    """Add work, material or cost resources. A name that is taken needs `force`."""

    op = "add_resources"
    example = {
        "resources": [{"name": "Alice", "max_units": 50, "standard_rate": 85}, {"name": "Travel", "type": "cost"}]
    }

    resources: list[Json] = Field(min_length=1, max_length=10_000)
    """Each has a `name` and any other field. `max_units` is 100 for one full-time person."""

    def lower(self, document: Document) -> Iterator[Operation]:
        scale, present = time_units_of(document), document.read(Resources(fields=("name",))).rows
        taken, resources = {row["name"].casefold() for row in present}, []
        for given in self.resources:
            values = parse_fields(
                document, RESOURCE, {"name": None} | {n: v for n, v in given.items() if v is not None}, scale
            )
            _require_fitting(values["name"], values.get("type", "work"), values)
            if str(values["name"]).casefold() in taken and not self.force:
                raise needs_force("A resource already has that name.", values["name"])
            taken.add(str(values["name"]).casefold())
            resources.append(values)
        first = present[-1]["id"] + 1 if present else 1
        listed = [{"id": row, "name": values["name"]} for row, values in enumerate(resources, first)]
        document.report.change("resources_added", resources=listed)
        yield InsertResources(row=first, resources=resources)


class ResourceUpdate(Arguments):
    """New values for one resource."""

    resource: ResourceName
    set: Json = Field(min_length=1)
    """Fields and their new values; null clears one."""


class UpdateResources(Recipe):
    """Change fields of resources: rates, units, calendar, group, custom fields and the rest."""

    op = "update_resources"
    example = {"updates": [{"resource": "Alice", "set": {"max_units": 50, "standard_rate": "680/d"}}]}

    updates: list[ResourceUpdate] = Field(min_length=1)

    def lower(self, document: Document) -> Iterator[Operation]:
        scale, found = time_units_of(document), resources_named(document, [each.resource for each in self.updates])
        asked: dict[int, Values] = {}
        for resource, update in zip(found, self.updates, strict=True):
            asked.setdefault(resource["id"], {}).update(parse_fields(document, RESOURCE, update.set, scale))
        fields = names_in(RESOURCE, asked.values(), "unique_id", "name", "type")
        for row, resource in by_row(document, Resources(fields=fields, rows=tuple(sorted(asked)))).items():
            values, kind = asked[row], asked[row].get("type", resource["type"])
            _require_fitting(resource["name"], kind, values)
            if kind != resource["type"] and any(
                a["resource"] == row for a in document.read(Assignments(fields=())).rows
            ):
                message, fix = "Changing an assigned resource's type would discard its work.", "Unassign it first."
                raise OfficeError(Code.INVALID_OPERATION, message, quote=identity_of(resource), fix=fix)
            before = describe_fields(RESOURCE, {name: resource[name] for name in values}, scale)
            document.report.change(
                "resource_updated",
                **identity_of(resource),
                before=before,
                after=describe_fields(RESOURCE, values, scale),
            )
        yield WriteResources(resources=[RowValues(row=row, values=values) for row, values in asked.items()])


class DeleteResources(Recipe):
    """Delete resources with their assignments. One with recorded work needs `force`."""

    op = "delete_resources"
    example = {"resources": ["Alice"]}
    destructive = True

    resources: list[ResourceName] = Field(min_length=1)

    def lower(self, document: Document) -> Iterator[Operation]:
        resources = {each["id"]: each for each in resources_named(document, self.resources)}
        used = assignments_of(document, resources, ("actual_work",))
        if (worked := {row["resource"] for row in used if row["actual_work"]}) and not self.force:
            quote = [resources[row] for row in sorted(worked)]
            raise needs_force("These resources have recorded work, which would go with them:", quote)
        document.report.change("resources_deleted", resources=list(resources.values()), assignments=len(used))
        yield RemoveResources(rows=tuple(sorted(resources)))
