"""Trying settings on a copy of a pivot table. That checks them, fills in their defaults and gives the table's size."""

from collections.abc import Sequence
from typing import NamedTuple

from office_mcp.errors import Code, OfficeError
from office_mcp.excel.analysis.lists import HeadedList
from office_mcp.excel.cells.addresses import Area
from office_mcp.excel.cells.values import Value
from office_mcp.excel.package.pivots.cache import Cache, Source, new_cache
from office_mcp.excel.package.pivots.cells import area_for
from office_mcp.excel.package.pivots.changes import apply_settings, choose_items
from office_mcp.excel.package.pivots.definition import Definition, new_definition
from office_mcp.excel.package.pivots.description import split_items
from office_mcp.excel.package.pivots.family import Family
from office_mcp.excel.package.pivots.settings import Item, PivotSettings
from office_mcp.excel.package.pivots.sharing import require_shareable
from office_mcp.excel.package.pivots.stored import (
    copy_family,
    current_source,
    find_pivot,
    read_source,
    source_cells,
    source_name,
)
from office_mcp.excel.package.workbook import Workbook
from office_mcp.excel.primitives.columns import read_columns
from office_mcp.excel.primitives.pivots import Pivot
from office_mcp.excel.primitives.slicers import PivotName
from office_mcp.model.document import Document


class Trial(NamedTuple):
    """The settings as a primitive takes them, and the cells that the report would fill."""

    settings: PivotSettings
    area: Area


def _try(document: Document, family: Family, table: Definition, asked: PivotSettings, source: Source) -> Trial:
    settings = apply_settings(family, table, asked, source, lambda _: 0)
    for value in settings.values or ():
        records = family.cache.fields[table.field_named(value.field)].values
        if value.function != "count" and any(isinstance(each, str) and each for each in records):
            message = "The column holds text, which is left out of the figures."
            document.report.warn("text_not_summarised", message, field=value.field)
    return Trial(settings, area_for(table, family.report(table)))


def try_new_pivot(document: Document, rows: HeadedList, asked: PivotSettings) -> Trial:
    """An open workbook is asked only for the columns that are used."""
    sheet, body = rows.body

    def read(places: Sequence[int]) -> list[list[Value]]:
        return read_columns(document, sheet, body.rows, [body.left + place for place in places]).values

    family = Family(Cache(new_cache({}), date1904=False), lambda _: "General")
    table = family.tables["", ""] = Definition(new_definition("", 0, "A1"), family.cache)
    return _try(document, family, table, asked, Source(rows.headers, [0] * len(rows.headers), read))


def try_change(document: Document, pivot: Pivot, asked: PivotSettings, new_source: str | None) -> Trial:
    workbook = document.file(Workbook)
    stored = find_pivot(workbook, pivot.sheet, pivot.name)
    family = copy_family(workbook, stored)
    if (cells := source_cells(workbook, new_source or source_name(family.cache.root))) is None:
        raise OfficeError(Code.INVALID_OPERATION, "A pivot table's source needs its header row.", quote=new_source)
    return _try(document, family, family.tables[stored.key], asked, read_source(workbook, cells))


def try_selection(
    document: Document, pivots: Sequence[PivotName], name: str, items: Sequence[Item] | None
) -> tuple[str, list[str] | None]:
    """A slicer's field and its items, as the workbook spells them. The list is empty if it leaves nothing out."""
    workbook = document.file(Workbook)
    host, *others = (find_pivot(workbook, each.sheet, each.name) for each in pivots)
    for other in (other for other in others if other.cache != host.cache):
        require_shareable(workbook, other, host)
    family = copy_family(workbook, host)
    table, source = family.tables[host.key], current_source(workbook, family.cache.root)
    family.match_columns(source)
    field = family.cache.fields[at := table.field_named(name)]
    if field.formula:
        raise OfficeError(Code.INVALID_ARGUMENT, "A calculated field has no items to choose.", quote=field.name)
    if not items:
        return field.name, None if items is None else []
    family.load(source, also_listed={at})
    chosen = choose_items(family, table, at, items, hide=False)
    return field.name, list(dict.fromkeys(chosen)) if split_items(table, at)[1] else []
