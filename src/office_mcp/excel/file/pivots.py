"""Pivot tables in a package. Their cells are written too, so that any reader sees the figures."""

from functools import partial

from lxml import etree

from office_mcp.errors import Code, OfficeError
from office_mcp.excel.cells.addresses import Area, Ref
from office_mcp.excel.package.cell_markup import BLANK
from office_mcp.excel.package.markup import CONTENT_TYPE, R_ID, X, decode_text, is_true
from office_mcp.excel.package.pivots.cache import new_cache
from office_mcp.excel.package.pivots.cells import Footprint
from office_mcp.excel.package.pivots.changes import apply_settings
from office_mcp.excel.package.pivots.charts import pivot_charts
from office_mcp.excel.package.pivots.definition import new_definition
from office_mcp.excel.package.pivots.description import FUNCTIONS, describe
from office_mcp.excel.package.pivots.refreshing import recomputing
from office_mcp.excel.package.pivots.settings import PivotSettings
from office_mcp.excel.package.pivots.stored import (
    StoredPivot,
    control_parts,
    current_source,
    definition_of,
    find_pivot,
    maintaining_pivots,
    obstacle_to_computing,
    pivot_index,
    release_cache,
    source_name,
)
from office_mcp.excel.package.reference_updates.drawings import pivot_area, pivot_areas
from office_mcp.excel.package.sheet_part import cell_range
from office_mcp.excel.package.workbook import Sheet, Workbook, after_entry
from office_mcp.excel.primitives.charts import block_of
from office_mcp.excel.primitives.pivots import (
    ChangePivot,
    Pivot,
    PivotAreas,
    PivotAreasState,
    PivotDetails,
    PivotDetailsState,
    PivotFields,
    PivotPlan,
    Pivots,
    PivotsNamed,
    PivotsState,
    PutPivotTable,
    Refreshable,
    RefreshableState,
    RefreshPivot,
    ValueField,
)
from office_mcp.model.app import on_file


def _outline(workbook: Workbook, pivot: StoredPivot) -> Pivot:
    table = definition_of(workbook, pivot)
    names = dict(enumerate(field.name for field in table.cache.fields))
    rows, columns, filters = (
        [names[at] for at in axis if at in names] for axis in (table.axis("row"), table.axis("col"), table.pages)
    )
    values = [
        ValueField(
            field=names.get(int(each.get("fld", -1)), ""),
            function=FUNCTIONS.get(each.get("subtotal", "sum"), "other"),
            name=decode_text(each.get("name", "")),
        )
        for each in table.values
    ]
    fields = PivotFields(rows=rows, columns=columns, filters=filters, values=values)
    return Pivot(name=pivot.name, sheet=pivot.sheet.name, source=source_name(table.cache.root), fields=fields)


def _outlines(workbook: Workbook, pivots: list[StoredPivot]) -> PivotsState:
    order = {sheet: at for at, sheet in enumerate(workbook.sheets)} if len(pivots) > 1 else {}
    return PivotsState(
        pivots=[
            workbook.memo.get((Pivot, pivot, pivot.sheet.name), partial(_outline, workbook, pivot))
            for pivot in sorted(pivots, key=lambda pivot: order.get(pivot.sheet, 0))
        ]
    )


@on_file(Pivots)
def _pivots(workbook: Workbook, probe: Pivots) -> PivotsState:
    return _outlines(workbook, pivot_index(workbook).find(probe.sheet, probe.name))


@on_file(PivotsNamed)
def _named(workbook: Workbook, probe: PivotsNamed) -> PivotsState:
    return _outlines(workbook, pivot_index(workbook).by_name[probe.name.casefold()])


@on_file(PivotAreas)
def _areas(workbook: Workbook, probe: PivotAreas) -> PivotAreasState:
    if (sheet := workbook.find(probe.sheet)) is None:
        return PivotAreasState(areas={})
    index = pivot_index(workbook)
    if probe.name is None:
        return PivotAreasState(areas={index.by_part[part].name: str(area) for part, area in pivot_areas(sheet).items()})
    areas = {pivot.name: pivot_area(workbook.package, pivot.part) for pivot in index.find(sheet.name, probe.name)}
    return PivotAreasState(areas={name: str(area) for name, area in areas.items() if area})


@on_file(PivotDetails)
def _details(workbook: Workbook, probe: PivotDetails) -> PivotDetailsState:
    for pivot in pivot_index(workbook).find(probe.sheet, probe.name):
        table = definition_of(workbook, pivot)
        if (source := source_name(table.cache.root)) and len(table.fields) == len(table.cache.fields):
            return PivotDetailsState(description=describe(table, workbook.styles), source=source)
    return PivotDetailsState(description=None, source=None)


@on_file(Refreshable)
def _refreshable(workbook: Workbook, probe: Refreshable) -> RefreshableState:
    pivot = find_pivot(workbook, probe.sheet, probe.name)
    sharing = [(each.sheet.name, each.name) for each in pivot_index(workbook).by_cache[pivot.cache]]
    return RefreshableState(obstacle=obstacle_to_computing(workbook, pivot, probe.source), sharing=sharing)


def _source_attributes(source: str) -> dict[str, str]:
    block = block_of(source)
    return {"ref": cell_range(block.area), "sheet": block.sheet} if block else {"name": source}


def _compute(workbook: Workbook, pivot: StoredPivot, settings: PivotSettings, is_new: bool = False) -> None:
    with recomputing(workbook, pivot, is_new) as family:
        source = current_source(workbook, family.cache.root)
        apply_settings(family, family.tables[pivot.key], settings, source, workbook.styles.number_format_id)


def _add(sheet: Sheet, name: str, plan: PivotPlan) -> None:
    workbook, package = sheet.workbook, sheet.workbook.package
    with maintaining_pivots(workbook) as index:
        cache, part = map(
            package.free_name, ("xl/pivotCache/pivotCacheDefinition{}.xml", "xl/pivotTables/pivotTable{}.xml")
        )
        package.put(cache, new_cache(_source_attributes(plan.source)), CONTENT_TYPE.format("pivotCacheDefinition"))
        id = max((int(each.get("cacheId", 0)) for each in workbook.tree.iter("{*}pivotCache")), default=0) + 1
        link = package.relate(workbook.part, cache, "pivotCacheDefinition")
        attributes = {"cacheId": str(id), R_ID: link}
        index.cache_entries[cache] = etree.SubElement(workbook.child("pivotCaches"), f"{X}pivotCache", attributes)
        package.put(part, new_definition(name, id, plan.at), CONTENT_TYPE.format("pivotTable"))
        package.relate(part, cache, "pivotCacheDefinition")
        index.add(pivot := StoredPivot(sheet, name, part, cache, package.relate(sheet.part, part, "pivotTable")))
        _compute(workbook, pivot, plan.all_settings, is_new=True)


def _remove(workbook: Workbook, pivot: StoredPivot) -> None:
    package, sheet, table = workbook.package, pivot.sheet, definition_of(workbook, pivot)
    if control_parts(workbook, [pivot]) or (table.root.get("chartFormat") and pivot_charts(sheet, pivot.name)):
        fix = "Delete that first, with delete_slicer or delete_chart."
        raise OfficeError(Code.UNSUPPORTED_OPERATION, "A slicer or a chart depends on that pivot table.", fix=fix)
    with maintaining_pivots(workbook) as index:
        sheet.write((row, column, BLANK) for row, column in Footprint(sheet, table).cells)
        package.unrelate(sheet.part, pivot.link)
        index.remove(pivot)
        release_cache(workbook, index, pivot.cache)


@after_entry
def _refuse_entry(sheet: Sheet, written: Area) -> None:
    if area := next(filter(written.overlaps, pivot_areas(sheet).values()), None):
        raise OfficeError(
            Code.INVALID_OPERATION,
            "The write reaches a pivot table, whose next refresh would wipe it out.",
            quote=str(Ref(sheet.name, area)),
            fix="Change its source and use refresh_pivot_tables, or write beside it.",
        )


@on_file(PutPivotTable)
def _put(workbook: Workbook, put: PutPivotTable) -> None:
    if put.plan:
        _add(workbook.sheet(put.sheet), put.name, put.plan)
    else:
        _remove(workbook, find_pivot(workbook, put.sheet, put.name))


@on_file(ChangePivot)
def _change(workbook: Workbook, change: ChangePivot) -> None:
    pivot = find_pivot(workbook, change.sheet, change.name)
    if change.source and pivot.cache:
        for source in workbook.package.edit(pivot.cache).iter(f"{X}worksheetSource"):
            source.attrib.clear()
            source.attrib.update(_source_attributes(change.source))
    _compute(workbook, pivot, change.settings)


@on_file(RefreshPivot)
def _refresh(workbook: Workbook, refresh: RefreshPivot) -> None:
    pivot = find_pivot(workbook, refresh.sheet, refresh.name)
    if not obstacle_to_computing(workbook, pivot):
        _compute(workbook, pivot, PivotSettings())
    elif pivot.cache and not is_true(workbook.package.xml(pivot.cache).get("refreshOnLoad")):
        workbook.package.edit(pivot.cache).set("refreshOnLoad", "1")
