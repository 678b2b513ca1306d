"""Finding a workbook's pivot tables, their sources, and the parts that share a cache."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from copy import deepcopy
from functools import partial
from typing import NamedTuple

from office_mcp.errors import Code, OfficeError
from office_mcp.excel.cells.addresses import Area, Ref, cell_name, parse_area, split_sheet
from office_mcp.excel.cells.values import Value
from office_mcp.excel.package.columns import current_values, sheet_columns
from office_mcp.excel.package.formula_sites import related_parts
from office_mcp.excel.package.markup import R_ID, X, decode_text, element
from office_mcp.excel.package.pivots.cache import Cache, Source
from office_mcp.excel.package.pivots.calculated_fields import is_calculable
from office_mcp.excel.package.pivots.definition import Definition
from office_mcp.excel.package.pivots.family import Family, filtered_keys
from office_mcp.excel.package.pivots.filters import can_apply
from office_mcp.excel.package.workbook import Sheet, Workbook
from office_mcp.ooxml.xml import Element

_USE_THE_PANE = "Ask the user to open the workbook with the Office Live pane, and repeat the edit."


class StoredPivot(NamedTuple):
    """A pivot table's sheet and parts."""

    sheet: Sheet
    name: str
    part: str
    cache: str | None
    link: str
    """The id of the sheet's relationship to it."""

    @property
    def key(self) -> tuple[str, str]:
        """As a slicer names it."""
        return self.sheet.entry.get("sheetId", ""), self.name


class PivotIndex:
    """A workbook's pivot tables, by name and by cache."""

    def __init__(self, workbook: Workbook) -> None:
        self.by_part: dict[str, StoredPivot] = {}
        self.by_key: dict[tuple[str, str], StoredPivot] = {}
        self.by_name: dict[str, list[StoredPivot]] = defaultdict(list)
        """Folded to lower case."""
        self.by_cache: dict[str | None, list[StoredPivot]] = defaultdict(list)
        package = workbook.package
        for sheet in workbook.sheets:
            for link in package.relationships(sheet.part, "pivotTable"):
                if (part := link.target) in package:
                    name, cache = package.xml(part).get("name", ""), package.related(part, "pivotCacheDefinition")
                    self.add(StoredPivot(sheet, name, part, cache, link.id))
        entries = {entry.get(R_ID): entry for entry in workbook.tree.iterfind(f"{X}pivotCaches/*")}
        links = package.relationships(workbook.part, "pivotCacheDefinition")
        self.cache_entries = {link.target: entries[link.id] for link in links if link.id in entries}
        """By part, the workbook's `pivotCache` element."""
        self.controls: dict[tuple[str, str], list[str]] = defaultdict(list)
        """By a pivot table's key, the caches of the slicers and timelines that filter it."""
        for part in related_parts(package, workbook.part, "slicerCache", "timelineCache"):
            for key in filtered_keys(package.xml(part)):
                self.controls[key].append(part)

    def add(self, pivot: StoredPivot) -> None:
        self.by_part[pivot.part] = self.by_key[pivot.key] = pivot
        self.by_name[pivot.name.casefold()].append(pivot)
        self.by_cache[pivot.cache].append(pivot)

    def remove(self, pivot: StoredPivot) -> None:
        del self.by_part[pivot.part]
        self.by_key.pop(pivot.key, None)
        self.by_name[pivot.name.casefold()].remove(pivot)
        self.by_cache[pivot.cache].remove(pivot)

    def find(self, sheet: str | None, name: str | None) -> list[StoredPivot]:
        pivots = self.by_part.values() if name is None else self.by_name[name.casefold()]
        return [each for each in pivots if sheet in (None, each.sheet.name) and name in (None, each.name)]


def pivot_index(workbook: Workbook) -> PivotIndex:
    return workbook.memo.get((workbook, PivotIndex), partial(PivotIndex, workbook))


def maintaining_pivots(workbook: Workbook) -> AbstractContextManager[PivotIndex]:
    """Wrap an edit that tells the index of each pivot table that it adds or removes."""
    return workbook.memo.maintaining((workbook, PivotIndex), partial(PivotIndex, workbook))


def source_name(cache: Element) -> str | None:
    """A range or a name. None if the source is outside the workbook."""
    source = cache.find(f"{X}cacheSource/{X}worksheetSource")
    if source is None or source.get(R_ID):
        return None
    area = parse_area(source.get("ref", ""))
    return str(Ref(source.get("sheet", ""), area)) if area else source.get("name")


def source_cells(workbook: Workbook, source: str | None) -> Ref | None:
    """With the header. None unless the source is a table, a range, or a name for one."""
    folded = (source or "").casefold().removesuffix("[#all]").removesuffix("[]")
    for table in workbook.tables().values() if "!" not in folded else ():
        if table.name.casefold() == folded and table.header:
            return Ref(table.sheet, table.ref.area._replace(bottom=table.ref.area.bottom - table.totals))
    named = (name.formula[1:] for name in workbook.names() if name.name.casefold() == folded)
    name, rest = split_sheet(source or "" if "!" in folded else next(named, ""))
    sheet, area = workbook.find(name or ""), parse_area(rest)
    if sheet is None or area is None or area.height < 2:
        return None
    # One empty row gives the same blank item as a million.
    used = sheet.used_area()
    return Ref(sheet.name, area._replace(bottom=min(area.bottom, max(area.top, used.bottom if used else 0) + 1)))


def _read_columns(sheet: Sheet, area: Area, places: Sequence[int]) -> list[list[Value]]:
    numbers = [area.left + place for place in places]
    if not numbers:
        return []
    unstored = sheet.workbook.calculation.unstored(sheet, area._replace(left=min(numbers), right=max(numbers)))
    if unknown := [cell_name(*place) for place, result in unstored.items() if result.doubt and place[1] in numbers]:
        message = "A formula in the source could not be calculated, so the figures would be wrong."
        raise OfficeError(Code.UNSUPPORTED_OPERATION, message, quote=unknown[:5], fix=_USE_THE_PANE)
    return current_values(sheet_columns(sheet, area.rows, numbers), unstored)


def read_source(workbook: Workbook, ref: Ref) -> Source:
    sheet, area = workbook.sheet(ref.sheet), ref.area
    headers = _read_columns(sheet, area.resized(1, area.width), range(area.width))
    (first,) = sheet.styles(area.moved(1, 0).resized(1, area.width))
    format_ids = [int(workbook.styles.get("cellXfs", style).get("numFmtId", 0)) for style in first]
    read = partial(_read_columns, sheet, area._replace(top=area.top + 1))
    return Source([header for (header,) in headers], format_ids, read)


def definition_of(workbook: Workbook, pivot: StoredPivot) -> Definition:
    """For reading only."""
    cache = workbook.package.xml(pivot.cache) if pivot.cache else element("pivotCacheDefinition")
    return Definition(workbook.package.xml(pivot.part), Cache(cache, workbook.date1904))


def find_pivot(workbook: Workbook, sheet: str, name: str) -> StoredPivot:
    if not (found := pivot_index(workbook).find(sheet, name)):
        raise OfficeError(Code.ITEM_NOT_FOUND, "There is no such pivot table.", quote=name)
    return found[0]


def current_source(workbook: Workbook, cache: Element) -> Source:
    if (cells := source_cells(workbook, name := source_name(cache))) is None:
        raise OfficeError(Code.INVALID_OPERATION, "A pivot table's source needs its header row.", quote=name)
    return read_source(workbook, cells)


def release_cache(workbook: Workbook, index: PivotIndex, cache: str | None) -> None:
    """Remove a cache, unless a pivot table still uses it."""
    if cache in index.cache_entries and not index.by_cache[cache]:
        entry, caches = index.cache_entries.pop(cache), workbook.child("pivotCaches")
        caches.remove(entry)
        if next(iter(caches), None) is None:
            workbook.edit().remove(caches)
        workbook.package.unrelate(workbook.part, entry.get(R_ID, ""))


def control_parts(workbook: Workbook, pivots: Sequence[StoredPivot]) -> list[str]:
    """The caches of the slicers and timelines that filter any of these."""
    controls = pivot_index(workbook).controls
    return list(dict.fromkeys(part for pivot in pivots for part in controls[pivot.key]))


def open_family(workbook: Workbook, pivot: StoredPivot, read: Callable[[str], Element]) -> Family:
    """`read` gives a part's tree: to look at, to edit, or as a copy."""
    assert pivot.cache
    pivots = pivot_index(workbook).by_cache[pivot.cache]
    family = Family(Cache(read(pivot.cache), workbook.date1904), workbook.styles.format_with_id)
    family.tables = {each.key: Definition(read(each.part), family.cache) for each in pivots}
    family.controls = list(map(read, control_parts(workbook, pivots)))
    return family


def copy_family(workbook: Workbook, pivot: StoredPivot) -> Family:
    return open_family(workbook, pivot, lambda part: deepcopy(workbook.package.xml(part)))


def obstacle_to_computing(workbook: Workbook, pivot: StoredPivot, source: str | None = None) -> str | None:
    """Why only Excel can compute a pivot table from its source, or from another, if that is so."""
    own = source_name(workbook.package.xml(pivot.cache)) if pivot.cache else None
    if own is None or (cells := source_cells(workbook, source or own)) is None:
        return "does not draw on a table or a plain range of this workbook"
    family = open_family(workbook, pivot, workbook.package.xml)
    tables, fields = family.tables.values(), family.cache.fields
    if family.cache.root.find(f"{X}calculatedItems") is not None:
        return "has calculated items"
    if not all(is_calculable(field.formula) for field in fields if field.formula):
        return "has a calculated field that only Excel computes"
    if not all(can_apply(rule) for table in tables for rule in table.children("filters")):
        return "is filtered by a period such as last month, or shares its cache with one that is"
    if any(table.root.get("mergeItem") in ("1", "true") for table in tables):
        return "merges its labels, or shares its cache with one that does"
    sliced = {decode_text(control.get("sourceName", "")) for control in family.controls}
    if any(len(table.fields) != len(fields) for table in tables) or not sliced <= {field.name for field in fields}:
        return "does not match its cache"
    if any(each.sheet.protected for each in pivot_index(workbook).by_cache[pivot.cache]):
        return "shares its cache with one on a protected sheet"
    cells_read = read_source(workbook, cells)
    if source is None and (family.lost_columns(cells_read) or not all(family.column_names(cells_read))):
        return "has a source whose headers have changed"
    return None
