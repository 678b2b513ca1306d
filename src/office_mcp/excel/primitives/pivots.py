"""Pivot tables."""

from collections.abc import Sequence
from typing import Any

from pydantic import Field

from office_mcp.excel.cells.addresses import MAX_COLUMNS, MAX_ROWS, Area, Ref
from office_mcp.excel.cells.blocks import subtract_area
from office_mcp.excel.package.pivots.description import Description
from office_mcp.excel.package.pivots.settings import PivotSettings
from office_mcp.excel.primitives.shared.objects import first_filled
from office_mcp.excel.primitives.shared.pivot_settings import earlier_settings, unmet_settings
from office_mcp.excel.primitives.shared.scope import RESULTS, Scope, ScopedPrimitive, ScopedProbe
from office_mcp.excel.primitives.workbook import UsedRange
from office_mcp.model.arguments import Json
from office_mcp.model.document import Document, Probe, State
from office_mcp.model.operation import Inverse, not_kept

_EARLIER_FIGURES = "the figures that a pivot table showed before its refresh"


class ValueField(State):
    """A field that a pivot table aggregates."""

    field: str
    function: str
    name: str
    number_format: str | None = None


class PivotFields(State):
    """A pivot table's row, column, filter and value fields."""

    rows: list[str] = []
    columns: list[str] = []
    filters: list[str] = []
    values: list[ValueField] = []


class Pivot(State):
    """A pivot table's name, source and fields."""

    name: str
    sheet: str
    source: str | None
    """A range or a name. None if it lies outside the workbook, or this Office does not tell."""
    fields: PivotFields


class PivotsState(State):
    """The answer to `Pivots`."""

    pivots: list[Pivot]

    def fingerprint(self) -> str:
        # Not every Office tells the source.
        plain = [each.model_copy(update={"source": None}) for each in self.pivots]
        return State.fingerprint(PivotsState(pivots=plain))


class Pivots(ScopedProbe[PivotsState]):
    """All pivot tables, or with a `sheet` and a `name` only that one."""

    probe = "pivots"
    state = PivotsState

    sheet: str | None = None
    name: str | None = None

    def reads(self) -> Sequence[Scope]:
        return [Scope("pivots", self.sheet)]


class PivotsNamed(ScopedProbe[PivotsState]):
    """The pivot tables of a name, in any case."""

    probe = "pivots_named"
    state = PivotsState

    name: str

    def reads(self) -> Sequence[Scope]:
        return [Scope("pivots")]


class PivotAreasState(State):
    """The answer to `PivotAreas`."""

    areas: dict[str, str]
    """By name, with the filters above."""


class PivotAreas(ScopedProbe[PivotAreasState]):
    """The cells that pivot tables fill. Office.js flags this read as a write, so an open workbook answers from its
    bytes.
    """

    probe = "pivot_areas"
    state = PivotAreasState

    sheet: str
    name: str | None = Field(default=None, exclude_if=lambda name: name is None)

    def reads(self) -> Sequence[Scope]:
        return [Scope("pivots", self.sheet)]


def pivot_places(document: Document, sheet: str, name: str | None = None) -> dict[str, Ref]:
    """Where a sheet's pivot tables are, or only the one of that name."""
    if document.is_live and not document.read(Pivots(sheet=sheet)).pivots:
        return {}
    areas = document.read(PivotAreas(sheet=sheet, name=name)).areas
    return {name: Ref(sheet, Area.of(area)) for name, area in areas.items()}


class PivotDetailsState(State):
    """The answer to `PivotDetails`."""

    description: Description | None
    """None if there is no such pivot table, or its source is outside the workbook."""
    source: str | None


class PivotDetails(ScopedProbe[PivotDetailsState]):
    """All of a pivot table's settings. Office.js tells of few, so an open workbook answers from its bytes."""

    probe = "pivot_details"
    state = PivotDetailsState

    sheet: str
    name: str

    def reads(self) -> Sequence[Scope]:
        return [Scope("pivots")]


def _confirm_settings(edit: "PutPivotTable | ChangePivot", document: Document, settings: PivotSettings) -> None:
    found = document.read(PivotDetails(sheet=edit.sheet, name=edit.name)).description
    if unmet := unmet_settings(settings, found) if found else ["the pivot table"]:
        raise not_kept(edit, name=edit.name, settings=unmet)


class PivotPlan(State):
    """The source, place and fields of a new pivot table."""

    source: str
    """A range with its sheet, or a table's name."""
    at: str
    """The top-left cell of the report; filters lie above it."""
    fields: PivotFields
    settings: PivotSettings | None = Field(default=None, exclude_if=lambda settings: settings is None)
    """All of it, if it is more than a plain table of `fields`."""

    @property
    def all_settings(self) -> PivotSettings:
        return self.settings or PivotSettings.model_validate(self.fields.model_dump())


class PutPivotTable(ScopedPrimitive):
    """Add a pivot table, or without a `plan` delete it with its cells."""

    op = "put_pivot_table"
    public = False

    sheet: str
    name: str
    plan: PivotPlan | None

    def targets(self) -> Sequence[Probe[Any]]:
        return [Pivots(sheet=self.sheet, name=self.name)]

    def inverse(self, document: Document) -> Inverse | None:
        if self.plan:
            return Inverse([PutPivotTable(sheet=self.sheet, name=self.name, plan=None)])
        return None

    def changes(self) -> Sequence[Scope]:
        return [RESULTS, *(Scope(aspect, self.sheet) for aspect in ("pivots", "contents", "formats"))]

    def for_pane(self) -> Json:
        plan = self.plan and self.plan.model_copy(update={"settings": self.plan.all_settings})
        return self.model_copy(update={"plan": plan}).dump()

    def confirm(self, document: Document) -> None:
        if self.plan and self.plan.settings:
            _confirm_settings(self, document, self.plan.settings)
            return
        found = document.read(Pivots(sheet=self.sheet, name=self.name)).pivots
        if [_outline(each.fields) for each in found] != ([_outline(self.plan.fields)] if self.plan else []):
            raise not_kept(self, name=self.name, found=[each.model_dump() for each in found])


def _outline(fields: PivotFields) -> object:
    return fields.rows, fields.columns, fields.filters, [(value.field, value.function) for value in fields.values]


def has_room_to_grow(document: Document, sheet: str, name: str, widens: bool) -> bool:
    """A pivot table that grows replaces the cells in its way, once Excel's question about that is suppressed."""
    places, used = pivot_places(document, sheet), document.read(UsedRange(sheet=sheet)).area
    if used is None or (own := places.get(name)) is None:
        return True
    reach = own.area._replace(bottom=MAX_ROWS, right=MAX_COLUMNS if widens else own.area.right).intersection(used)
    free = [reach] if reach else []
    for place in places.values():
        free = [part for area in free for part in subtract_area(area, place.area)]
    in_the_way = next(filter(None, (first_filled(document, Ref(sheet, area)) for area in free)), None)
    if in_the_way:
        message = "If the pivot table grows, Excel may replace cells that lie in its way."
        document.report.warn("pivot_may_overwrite", message, name=name, cell=str(in_the_way))
    return in_the_way is None


class ChangePivot(ScopedPrimitive):
    """Refresh a pivot table and change its settings."""

    op = "change_pivot"
    public = False

    sheet: str
    name: str
    settings: PivotSettings
    """Spelt as in the workbook. The rows, columns and filters come together or not at all, and are as they stand before
    grouping."""
    source: str | None = None
    area: str
    """The cells that the report is expected to fill."""

    def targets(self) -> Sequence[Probe[Any]]:
        return [PivotDetails(sheet=self.sheet, name=self.name)]

    def can_go_back(self, document: Document) -> bool:
        """Excel lays the table out again after each setting, so it may pass through any size."""
        return has_room_to_grow(document, self.sheet, self.name, widens=True)

    def inverse(self, document: Document) -> Inverse | None:
        before = document.read(PivotDetails(sheet=self.sheet, name=self.name))
        if before.description is None:
            return None
        steps, lost = earlier_settings(self.settings, before.description)
        source = self.source and before.source
        area = str(pivot_places(document, self.sheet, self.name)[self.name].area)
        undo = [self.model_copy(update={"settings": step, "source": None, "area": area}) for step in steps]
        undo[-1] = undo[-1].model_copy(update={"source": source})
        return Inverse(undo, ", or ".join([_EARLIER_FIGURES, *lost]))

    def changes(self) -> Sequence[Scope]:
        return [RESULTS, Scope("pivots"), Scope("contents", self.sheet), Scope("formats", self.sheet)]

    def confirm(self, document: Document) -> None:
        _confirm_settings(self, document, self.settings)
        found = document.read(PivotDetails(sheet=self.sheet, name=self.name)).source
        if self.source and (found or "").casefold() != self.source.casefold():
            raise not_kept(self, name=self.name, source=found)


class RefreshPivot(ScopedPrimitive):
    """Compute a pivot table again from its source."""

    op = "refresh_pivot"
    public = False

    sheet: str
    name: str

    def targets(self) -> Sequence[Probe[Any]]:
        return [Pivots(sheet=self.sheet, name=self.name)]

    def can_go_back(self, document: Document) -> bool:
        pivots = document.read(Pivots(sheet=self.sheet, name=self.name)).pivots
        # A pane gives no fields where the source is outside the workbook.
        widens = any(pivot.fields.columns or pivot.fields == PivotFields() for pivot in pivots)
        return has_room_to_grow(document, self.sheet, self.name, widens)

    def inverse(self, document: Document) -> Inverse:
        return Inverse([], _EARLIER_FIGURES)

    def changes(self) -> Sequence[Scope]:
        return [RESULTS, Scope("pivots"), Scope("contents", self.sheet), Scope("formats", self.sheet)]

    def confirm(self, document: Document) -> None:
        if not document.read(Pivots(sheet=self.sheet, name=self.name)).pivots:
            raise not_kept(self, name=self.name)


class RefreshableState(State):
    """The answer to `Refreshable`."""

    obstacle: str | None
    sharing: list[tuple[str, str]]
    """The sheet and name of each pivot table with the same cache, its own included."""


class Refreshable(ScopedProbe[RefreshableState]):
    """Why only Excel can compute a pivot table of a file, if that is so."""

    probe = "pivot_refreshable"
    state = RefreshableState

    sheet: str
    name: str
    source: str | None = None
    """In place of its own."""

    def reads(self) -> Sequence[Scope]:
        return [Scope("pivots")]
