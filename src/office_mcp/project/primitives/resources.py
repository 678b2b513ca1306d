"""Primitives that add, change and delete resources."""

from collections.abc import Sequence
from itertools import dropwhile
from typing import Any, Self

from office_mcp.model.arguments import Json
from office_mcp.model.document import Document, Probe
from office_mcp.model.operation import Inverse, Operation, not_kept
from office_mcp.project.addressing import assignments_of
from office_mcp.project.fields import INAPPLICABLE, RESOURCE, Values
from office_mcp.project.primitives.base import PlanEdit, RowValues, names_in, resource_name_probes
from office_mcp.project.primitives.calendars import restore_calendar
from office_mcp.project.primitives.work import restore_assignments
from office_mcp.project.probes import Assignments, Calendars, Resources, Tasks


class WriteResources(PlanEdit):
    """Writes fields of resources."""

    op = "write_resources"

    resources: list[RowValues]

    def _probe(self) -> Resources:
        fields = names_in(RESOURCE, (each.values for each in self.resources), "name")
        return Resources(fields=fields, rows=tuple(each.row for each in self.resources))

    def targets(self) -> Sequence[Probe[Any]]:
        return [self._probe()]

    def inverse(self, document: Document) -> Inverse:
        rows = {row["id"]: row for row in document.read(self._probe()).rows}
        back = [RowValues(row=each.row, values={n: rows[each.row][n] for n in each.values}) for each in self.resources]
        retyped = any("type" in each.values for each in self.resources)
        return Inverse([WriteResources(resources=back)], "what a resource's earlier type held" if retyped else None)

    def reschedules(self) -> bool:
        return any(RESOURCE[name].drives or name == "name" for each in self.resources for name in each.values)

    def touches(self, probe: Probe[Any]) -> bool:
        return isinstance(probe, Resources) or (isinstance(probe, Calendars) and self.reschedules())

    def confirm(self, document: Document) -> None:
        rows = {row["id"]: row for row in document.read(self._probe()).rows}
        for each in self.resources:
            self.require_kept(document, each.values, rows.get(each.row), resource=each.row)


class InsertResources(PlanEdit):
    """Put new resources at a row, pushing later ones down. Each has a `name`."""

    op = "insert_resources"

    row: int
    resources: list[Values]

    def _rows(self) -> tuple[int, ...]:
        return tuple(range(self.row, self.row + len(self.resources)))

    def targets(self) -> Sequence[Probe[Any]]:
        return [Resources(fields=("name", "type", "standard_rate", "work", "notes"), rows=self._rows())]

    def inverse(self, document: Document) -> Inverse:
        return Inverse([RemoveResources(rows=self._rows())])

    def reschedules(self) -> bool:
        return False

    def touches(self, probe: Probe[Any]) -> bool:
        return isinstance(probe, Resources | Assignments | Calendars)

    def confirm(self, document: Document) -> Json:
        probe = Resources(fields=names_in(RESOURCE, self.resources, "unique_id"), rows=self._rows())
        rows = {row["id"]: row for row in document.read(probe).rows}
        for row, values in zip(self._rows(), self.resources, strict=True):
            self.require_kept(document, values, rows.get(row), resource=row)
        return {"unique_ids": [row["unique_id"] for row in rows.values()]}


class RemoveResources(PlanEdit):
    """Delete resources, with their assignments and calendars. `rows` ascend."""

    op = "remove_resources"

    rows: tuple[int, ...]
    left: int | None = None
    """How many resources remain. `bind` counts them."""
    staffed: tuple[int, ...] = ()
    """Their tasks. Undo puts back all the assignments of these, since the others' shares may have grown."""

    def bind(self, document: Document) -> Self:
        staffed = {row["task"] for row in assignments_of(document, self.rows, ())}
        left = len(document.read(Resources(fields=())).rows) - len(self.rows)
        return self.model_copy(update={"left": left, "staffed": tuple(sorted(staffed))})

    def targets(self) -> Sequence[Probe[Any]]:
        tasks = [Tasks(fields=("name",), rows=self.staffed), Assignments(fields=("units", "work"), tasks=self.staffed)]
        return [*resource_name_probes(self.rows), *(tasks if self.staffed else ())]

    def inverse(self, document: Document) -> Inverse:
        writable = tuple(name for name, field in RESOURCE.items() if field.writable)
        back: list[Operation] = []
        for row in document.read(Resources(fields=writable, rows=self.rows)).rows:
            names = [n for n in writable if n not in INAPPLICABLE[row["type"]] and row[n] != RESOURCE[n].blank]
            back.append(InsertResources(row=row["id"], resources=[{name: row[name] for name in names}]))
            back += restore_calendar(document, row["id"])
        back += restore_assignments(document, self.staffed)
        return Inverse(back, "the deleted resources' unique ids, rate tables, availability and daily actuals")

    def partial_inverse(self, document: Document, inverse: Inverse) -> Inverse:
        """Rows are deleted from the last up, and those that are left must not be inserted again."""
        gone = self.rows[len(document.read(Resources(fields=())).rows) - (self.left or 0) :]
        back = dropwhile(lambda each: not (isinstance(each, InsertResources) and each.row in gone), inverse.operations)
        return Inverse(list(back), inverse.loses)

    def touches(self, probe: Probe[Any]) -> bool:
        return isinstance(probe, Resources | Assignments | Calendars)

    def confirm(self, document: Document) -> None:
        if self.left is not None and (found := len(document.read(Resources(fields=())).rows)) != self.left:
            raise not_kept(self, expected_resources=self.left, found=found)
