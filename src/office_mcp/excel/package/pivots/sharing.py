"""Moving a pivot table to another's cache of the same source, which one slicer for both needs."""

from lxml import etree

from office_mcp.errors import Code, OfficeError
from office_mcp.excel.package.markup import X
from office_mcp.excel.package.pivots.definition import Definition, index_of
from office_mcp.excel.package.pivots.stored import (
    StoredPivot,
    control_parts,
    current_source,
    maintaining_pivots,
    open_family,
    release_cache,
    source_name,
)
from office_mcp.excel.package.workbook import Workbook


def _refusal(reason: str, pivot: StoredPivot) -> OfficeError:
    message = f"One slicer can filter only pivot tables that can share a cache, and this one {reason}."
    return OfficeError(
        Code.INVALID_OPERATION, message, quote=pivot.name, fix="Name it first, or give it its own slicer."
    )


def require_shareable(workbook: Workbook, pivot: StoredPivot, host: StoredPivot) -> None:
    own, other = (open_family(workbook, each, workbook.package.xml).cache for each in (pivot, host))
    if (source_name(own.root) or "").casefold() != (source_name(other.root) or "").casefold():
        raise _refusal("has another source", pivot)
    if control_parts(workbook, [pivot]) or any(not field.is_column or field.base is not None for field in own.fields):
        raise _refusal("has groups, calculated fields or slicers of its own", pivot)
    grouped = {field.name for field in other.fields if field.is_column and field.base is not None}
    if grouped.intersection(own.fields[at].name for at in Definition(workbook.package.xml(pivot.part), own).placed):
        raise _refusal("shows a field that the first one groups", pivot)


def share_cache(workbook: Workbook, pivot: StoredPivot, host: StoredPivot) -> None:
    """The table keeps its order and its hidden items. Its cells are the caller's to compute again."""
    require_shareable(workbook, pivot, host)
    assert host.cache
    package = workbook.package
    with maintaining_pivots(workbook) as index:
        own, other = (open_family(workbook, each, package.edit) for each in (pivot, host))
        for family in (own, other):
            family.match_columns(current_source(workbook, family.cache.root))
        table = own.tables[pivot.key]
        for at, (field, shared) in enumerate(zip(own.cache.fields, other.cache.fields, strict=False)):
            if shared.base is not None:
                etree.strip_elements(table.fields[at], f"{X}items")
            elif items := table.items(at):
                places = shared.adopt_items(field)
                for item in items:
                    item.set("x", str(places[index_of(item)]))
        table.cache, count = other.cache, len(table.fields)
        table.set_fields([at if at < count else None for at in range(len(other.cache.fields))])
        table.root.set("cacheId", other.tables[host.key].root.get("cacheId", ""))
        links = package.relationships(pivot.part, "pivotCacheDefinition")
        package.relate(pivot.part, host.cache, "pivotCacheDefinition")
        package.unrelate(pivot.part, *(link.id for link in links))
        index.remove(pivot)
        index.add(pivot._replace(cache=host.cache))
        release_cache(workbook, index, pivot.cache)
