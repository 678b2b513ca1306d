"""The plan as a whole: its properties, baselines and schedule."""

from collections.abc import Iterator
from typing import Annotated

from pydantic import Field

from office_mcp.errors import Code, OfficeError
from office_mcp.model.arguments import Json
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation, Recipe, needs_force
from office_mcp.project.addressing import time_units_of
from office_mcp.project.analysis.field_values import parse_fields
from office_mcp.project.fields import PLAN, baseline_field
from office_mcp.project.primitives.plan import EraseBaseline, Recalculate, RecordBaseline, WriteProperties
from office_mcp.project.probes import Properties, Tasks

BaselineNumber = Annotated[int, Field(ge=0, le=10, description="Which baseline, from 0 to 10.")]


class SetProperties(Recipe):
    """Change the plan's properties: title, manager, start, status date, calendar, hours in a day, currency and more."""

    op = "set_properties"
    example = {"set": {"title": "Launch", "start": "2027-03-01"}}

    set: Json = Field(min_length=1)
    """Fields and their new values; null clears one. The fields view lists them."""

    def lower(self, document: Document) -> Iterator[Operation]:
        values = parse_fields(document, PLAN, self.set, time_units_of(document))
        before = document.read(Properties(fields=tuple(values))).values
        if not document.is_live and before.get("honor_constraints") and not values["honor_constraints"]:
            # Project writes this flag as 0 for plans that do honour them, so a file's own is nothing to schedule by.
            message = "Only Project can schedule a plan whose links override its constraints."
            fix = "Open the plan in Project, or replace the constraints with deadlines."
            raise OfficeError(Code.UNSUPPORTED_OPERATION, message, fix=fix)
        document.report.change("properties_set", before=before, after=values)
        yield WriteProperties(values=values)


def _count_baselines(document: Document, number: int) -> tuple[int, int]:
    """How many tasks have this baseline, and how many there are."""
    rows = document.read(Tasks(fields=(field := baseline_field(number, "start"),))).rows
    return sum(1 for row in rows if row[field]), len(rows)


class SaveBaseline(Recipe):
    """Keep the present dates, work and cost as a baseline. Replacing one needs `force`."""

    op = "save_baseline"
    example = {"baseline": 0}

    baseline: BaselineNumber = 0

    def lower(self, document: Document) -> Iterator[Operation]:
        saved, total = _count_baselines(document, self.baseline)
        if not total:
            raise OfficeError(Code.INVALID_OPERATION, "The plan has no tasks to baseline.", fix="Add tasks first.")
        if saved and not self.force:
            raise needs_force(f"Baseline {self.baseline} is already saved for {saved:,} tasks, and would be replaced.")
        document.report.change("baseline_saved", baseline=self.baseline, tasks=total, replaced=bool(saved))
        yield RecordBaseline(baseline=self.baseline)


class ClearBaseline(Recipe):
    """Remove a baseline."""

    op = "clear_baseline"
    example = {"baseline": 1}
    destructive = True

    baseline: BaselineNumber = 0

    def lower(self, document: Document) -> Iterator[Operation]:
        document.report.change(
            "baseline_cleared", baseline=self.baseline, tasks=_count_baselines(document, self.baseline)[0]
        )
        yield EraseBaseline(baseline=self.baseline)


class Calculate(Recipe):
    """Schedule every task afresh, and give the finish. On a file this replaces all stored dates with MPXJ's."""

    op = "calculate"
    example = {}

    def lower(self, document: Document) -> Iterator[Operation]:
        document.report.change("calculated")
        yield Recalculate()
