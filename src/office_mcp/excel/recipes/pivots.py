"""Adding, changing, refreshing and deleting pivot tables."""

from collections.abc import Iterator

from office_mcp.errors import Code, OfficeError
from office_mcp.excel.analysis.lists import ColumnName, HeadedList, list_at
from office_mcp.excel.analysis.pivot_trials import try_change, try_new_pivot
from office_mcp.excel.cells.addresses import Ref
from office_mcp.excel.package.pivots.cells import no_room
from office_mcp.excel.package.pivots.settings import PivotOptions, PivotSettings, PivotValue
from office_mcp.excel.primitives.pivots import (
    ChangePivot,
    Pivot,
    PivotFields,
    PivotPlan,
    Pivots,
    PivotsNamed,
    PutPivotTable,
    Refreshable,
    RefreshPivot,
    ValueField,
    pivot_places,
)
from office_mcp.excel.primitives.shared.objects import (
    ObjectName,
    first_filled,
    free_name,
    position_of,
    require_unprotected,
)
from office_mcp.excel.primitives.shared.pivot_settings import require_settable
from office_mcp.excel.primitives.shared.resolving import resolve
from office_mcp.excel.primitives.tables import table_over
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation, Recipe


def _source_of(document: Document, source: str) -> tuple[HeadedList, str]:
    """The list, and what a cache calls it."""
    found = list_at(document, source, header=True)
    if not all(found.headers) or len({header.casefold() for header in found.headers}) < len(found.headers):
        fix = "Give every column of the source a header of its own."
        raise OfficeError(Code.INVALID_ARGUMENT, "A header is empty or repeated.", quote=found.headers[:50], fix=fix)
    return found, found.table.name if found.table else str(found.whole)


class AddPivotTable(PivotOptions, Recipe):
    """Add a native pivot table, by default in tabular form with subtotals and grand totals. Its cells must be empty."""

    op = "add_pivot_table"
    example = {"source": "Sales", "at": "Summary!A1", "rows": ["Region"], "values": [{"field": "Amount"}]}

    source: str
    """A table's name, or a range with its header row."""
    at: str
    """The top-left cell."""
    name: ObjectName | None = None
    """`PivotTable1` and so on by default."""
    rows: list[ColumnName] = []
    """The headers to group rows by, outermost first."""
    columns: list[ColumnName] = []
    """The headers to spread across columns."""
    filters: list[ColumnName] = []
    """The headers to offer as filters above the report. They start with all items chosen."""
    values: list[PivotValue] = []
    """What to summarise."""

    def lower(self, document: Document) -> Iterator[Operation]:
        (source, source_name), corner = _source_of(document, self.source), resolve(document, self.at)
        require_unprotected(document, corner.sheet)
        if self.name and _with_name(document, self.name):
            raise OfficeError(Code.INVALID_ARGUMENT, "The workbook has a pivot table of that name.", quote=self.name)
        require_settable(document, asked := self._settings(source))
        trial = try_new_pivot(document, source, asked)
        settings, above = trial.settings, len(self.filters) + bool(self.filters)
        room = Ref(
            corner.sheet, corner.area.resized(above + trial.area.height, max(trial.area.width, 2 if above else 1))
        )
        _require_room(document, room)
        is_plain = not any(value.show_as for value in self.values) and all(
            getattr(self, name) in (None, []) for name in PivotOptions.model_fields
        )
        if document.is_live and (settings.group or settings.items):
            # Excel shows every item before it can be told to group or filter them.
            whole = try_new_pivot(document, source, asked.model_copy(update={"group": [], "items": [], "sort": []}))
            _require_room(document, Ref(room.sheet, room.area.resized(above + whole.area.height, whole.area.width)))
        name = self.name or free_name("PivotTable", [each.name for each in document.read(Pivots()).pivots])
        document.report.change(
            "pivot_table_added", name=name, sheet=room.sheet, range=str(room), source=str(source.whole)
        )
        fields = PivotFields(
            **settings.model_dump(include={"rows", "columns", "filters"}),
            values=[ValueField(**each.model_dump(exclude={"show_as"})) for each in settings.values or ()],
        )
        at = str(corner.area.corner.moved(above, 0))
        plan = PivotPlan(source=source_name, at=at, fields=fields, settings=None if is_plain else settings)
        yield PutPivotTable(sheet=room.sheet, name=name, plan=plan)

    def _settings(self, source: HeadedList) -> PivotSettings:
        """A column may be named by its letters."""
        calculated = {each.name.casefold() for each in self.calculated_fields}

        def header(name: str) -> str:
            return name if name.casefold() in calculated else source.headers[source.column(name)]

        return PivotSettings(
            **{name: getattr(self, name) for name in PivotOptions.model_fields},
            rows=list(map(header, self.rows)),
            columns=list(map(header, self.columns)),
            filters=list(map(header, self.filters)),
            values=[value.model_copy(update={"field": header(value.field)}) for value in self.values],
        )


def _require_room(document: Document, room: Ref) -> None:
    if not room.area.on_sheet:
        fix = "Choose fields with fewer different values, or put them in rows."
        raise OfficeError(Code.LIMIT_EXCEEDED, "The pivot table would not fit on the sheet.", fix=fix)
    places = pivot_places(document, room.sheet).values()
    table = table_over(document, room)
    if obstacle := next(filter(room.overlaps, places), None) or (table and table.ref) or first_filled(document, room):
        raise no_room(room, obstacle, "Choose another `at`, such as A1 of a new sheet.")


def _with_name(document: Document, name: str) -> list[Pivot]:
    if document.can.read_file_cheaply:
        return document.read(PivotsNamed(name=name)).pivots
    return [each for each in document.read(Pivots()).pivots if each.name.casefold() == name.casefold()]


def pivots_named(document: Document, name: str | None, sheet: str | None) -> list[Pivot]:
    """Raises if a name is not found, or one of them is on a protected sheet."""

    def on_sheet(pivots: list[Pivot]) -> list[Pivot]:
        return [each for each in pivots if each.sheet.casefold() == (sheet or each.sheet).casefold()]

    pivots = (name and on_sheet(_with_name(document, name))) or on_sheet(document.read(Pivots()).pivots)
    if name is not None:
        spelt = pivots[position_of(name, [each.name for each in pivots], "pivot table")].name
        pivots = [each for each in pivots if each.name == spelt]
    for pivot in pivots:
        require_unprotected(document, pivot.sheet)
    return pivots


def one_pivot(document: Document, name: str, sheet: str | None) -> Pivot:
    pivot, *others = pivots_named(document, name, sheet)
    if others:
        sheets = [each.sheet for each in (pivot, *others)]
        raise OfficeError(
            Code.AMBIGUOUS_TARGET, "Several sheets have one of that name.", quote=sheets, fix="Give `sheet`."
        )
    return pivot


def require_computable(document: Document, pivot: Pivot, source: str | None = None) -> list[tuple[str, str]]:
    """Returns the sheet and name of each other pivot table that shares its cache."""
    state = document.read(Refreshable(sheet=pivot.sheet, name=pivot.name, source=source))
    if state.obstacle:
        message = f"The pivot table {state.obstacle}, so it cannot be changed here."
        fix = "Mend its source, give it another with update_pivot_table, or ask the user to make the change in Excel."
        raise OfficeError(Code.INVALID_OPERATION, message, quote=pivot.name, fix=fix)
    return [each for each in state.sharing if each != (pivot.sheet, pivot.name)]


class UpdatePivotTable(PivotSettings, Recipe):
    """Change a pivot table's fields, layout, grouping, order or shown items, and refresh it. What is not named stays
    as it is. A field that is named in rows, columns or filters leaves the place where it was."""

    op = "update_pivot_table"
    example = {"name": "PivotTable1", "sort": [{"field": "Region", "by": "Sum of Amount", "descending": True}]}

    name: str
    """From the `pivots` view."""
    sheet: str | None = None
    """Needed only if several sheets have one of that name."""
    source: str | None = None
    """Another table or range. In a file, the pivot tables that share its cache get it too."""

    def lower(self, document: Document) -> Iterator[Operation]:
        pivot = one_pivot(document, self.name, self.sheet)
        asked = PivotSettings(**{name: getattr(self, name) for name in PivotSettings.model_fields})
        if asked == PivotSettings() and not self.source:
            raise OfficeError(Code.INVALID_ARGUMENT, "Nothing is named to change.", fix="Use refresh_pivot_tables.")
        source = _source_of(document, self.source)[1] if self.source else None
        require_settable(document, asked, source)
        others = require_computable(document, pivot, source)
        if source and others and document.is_live:
            message = "Excel would part this pivot table from the others that share its cache."
            raise OfficeError(Code.UNSUPPORTED_OPERATION, message, fix="Close the workbook, and edit it as a file.")
        trial = try_change(document, pivot, asked, source)
        changed = [name for name in (*PivotSettings.model_fields, "source") if getattr(self, name) not in (None, [])]
        facts = {"sheet": pivot.sheet, "name": pivot.name, "range": str(Ref(pivot.sheet, trial.area))}
        document.report.change("pivot_table_updated", **facts, changed=changed)
        for sheet, name in others:
            document.report.effect("pivot_table_refreshed", sheet=sheet, name=name)
        yield ChangePivot(
            sheet=pivot.sheet, name=pivot.name, settings=trial.settings, source=source, area=str(trial.area)
        )


class RefreshPivotTables(Recipe):
    """Bring pivot tables up to date with their sources."""

    op = "refresh_pivot_tables"
    example = {}

    name: str | None = None
    """One pivot table. All of them by default."""
    sheet: str | None = None
    """Only those on this sheet."""

    def lower(self, document: Document) -> Iterator[Operation]:
        if not (pivots := pivots_named(document, self.name, self.sheet)):
            document.report.warn("no_pivot_tables", "There is no pivot table to refresh.")
        done: set[tuple[str, str]] = set()
        for pivot in (pivot for pivot in pivots if (pivot.sheet, pivot.name) not in done):
            state = None if document.is_live else document.read(Refreshable(sheet=pivot.sheet, name=pivot.name))
            for sheet, name in state.sharing if state else [(pivot.sheet, pivot.name)]:
                done.add((sheet, name))
                _report_refresh(document, sheet, name, state.obstacle if state else None)
            yield RefreshPivot(sheet=pivot.sheet, name=pivot.name)


def _report_refresh(document: Document, sheet: str, name: str, obstacle: str | None) -> None:
    document.report.change("pivot_refresh_requested" if obstacle else "pivot_table_refreshed", sheet=sheet, name=name)
    if obstacle:
        message = f"The pivot table {obstacle}, so its cells stay as they are until Excel opens the file."
        document.report.warn("pivot_not_computed", message, sheet=sheet, name=name)


class DeletePivotTable(Recipe):
    """Delete a pivot table and its cells. Its source stays."""

    op = "delete_pivot_table"
    example = {"name": "PivotTable1"}
    destructive = True

    name: str
    """From the `pivots` view."""
    sheet: str | None = None
    """Needed only if several sheets have one of that name."""

    def lower(self, document: Document) -> Iterator[Operation]:
        pivot = one_pivot(document, self.name, self.sheet)
        document.report.change("pivot_table_deleted", sheet=pivot.sheet, name=pivot.name)
        yield PutPivotTable(sheet=pivot.sheet, name=pivot.name, plan=None)
