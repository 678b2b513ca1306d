"""A cache with all the pivot tables and slicers that share it. Excel refreshes them together, and so must we."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence

from lxml import etree

from office_mcp.errors import Code, OfficeError
from office_mcp.excel.cells.text import text_of
from office_mcp.excel.package.markup import X, decode_text
from office_mcp.excel.package.pivots.cache import Cache, CacheField, Source
from office_mcp.excel.package.pivots.calculated_fields import fields_behind
from office_mcp.excel.package.pivots.definition import X14, Definition, flag, index_of, label_order, set_flag
from office_mcp.excel.package.pivots.filters import hidden_items, shown_records
from office_mcp.excel.package.pivots.report import PivotReport
from office_mcp.ooxml.xml import Element


def filtered_keys(control: Element) -> list[tuple[str, str]]:
    """The pivot tables that a slicer's or a timeline's cache names, each by its sheet's id and its own name."""
    return [(each.get("tabId", ""), each.get("name", "")) for each in control.iter("{*}pivotTable")]


class Family:
    """The XML of a cache and of what shares it. It may be a copy, on which to try a change."""

    def __init__(self, cache: Cache, format_code: Callable[[int], str]) -> None:
        self.cache, self.format_code = cache, format_code
        self.tables: dict[tuple[str, str], Definition] = {}
        """By their sheet's `sheetId` and their own name."""
        self.controls: list[Element] = []
        """The caches of slicers and timelines."""

    def tables_of(self, control: Element) -> list[Definition]:
        return [self.tables[key] for key in filtered_keys(control) if key in self.tables]

    def field_of(self, control: Element) -> int:
        return [field.name for field in self.cache.fields].index(decode_text(control.get("sourceName", "")))

    def sliced(self, table: Definition) -> set[int]:
        return {self.field_of(control) for control in self.controls if table in self.tables_of(control)}

    def report(self, table: Definition) -> PivotReport:
        return PivotReport(table, self.sliced(table), self.format_code)

    def in_use(self) -> set[int]:
        """The fields that a table or a slicer shows, with those that they are made from."""
        used = set(map(self.field_of, self.controls))
        for table in self.tables.values():
            used.update(table.placed, (int(value.get("fld", 0)) for value in table.values))
        used = set().union(*(fields_behind(field, self.cache) for field in used))
        return used | {base for field in used if (base := self.cache.fields[field].base) is not None}

    def set_fields(self, fields: Sequence[CacheField]) -> None:
        earlier = [self.cache.fields.index(field) if field in self.cache.fields else None for field in fields]
        self.cache.set_fields(fields)
        for table in self.tables.values():
            table.set_fields(earlier)

    def column_names(self, source: Source) -> list[str]:
        """What Excel calls the source's columns: a repeated header gets a number, and a date goes as it is shown."""
        old, names = [field.name for field in self.cache.fields if field.is_column], list[str]()
        for at, header in enumerate(source.headers):
            stem = name = (
                old[at] if not isinstance(header, str) and len(old) == len(source.headers) else text_of(header)
            )
            number = 1
            while name.casefold() in map(str.casefold, names):
                name = f"{stem}{(number := number + 1)}"
            names.append(name)
        return names

    def lost_columns(self, source: Source) -> list[str]:
        """Those that are needed, and that the source no longer has."""
        fields, names = self.cache.fields, {name.casefold() for name in self.column_names(source)}
        derived = (fields_behind(at, self.cache) for at, field in enumerate(fields) if field.formula)
        needed = self.in_use().union(*derived, (field.base for field in fields if field.base is not None))
        return [
            fields[at].name for at in sorted(needed) if fields[at].is_column and fields[at].name.casefold() not in names
        ]

    def match_columns(self, source: Source) -> None:
        """Follow columns that were added, removed or reordered."""
        names = self.column_names(source)
        if lost := self.lost_columns(source):
            message = "The source lacks a column that a pivot table uses."
            raise OfficeError(Code.INVALID_OPERATION, message, quote=lost, fix="Give that column its header back.")
        derived = [field for field in self.cache.fields if not field.is_column]
        if not all(names) or {name.casefold() for name in names} & {field.name.casefold() for field in derived}:
            fix = "Give every column of the source a header of its own."
            raise OfficeError(Code.INVALID_ARGUMENT, "A header is empty or repeated.", quote=names[:50], fix=fix)
        known = {field.name.casefold(): field for field in self.cache.fields if field.is_column}
        columns = [
            known.get(name.casefold()) or self.cache.new_field(name, numFmtId=str(format_id))
            for name, format_id in zip(names, source.format_ids, strict=True)
        ]
        if columns + derived != self.cache.fields:
            self.set_fields(columns + derived)

    def _listed_by(self, table: Definition) -> set[int]:
        grouped = {at for at, field in enumerate(self.cache.fields) if field.base is not None}
        with_items = {at for at, field in enumerate(table.fields) if field.find(f"{X}items") is not None}
        return {*table.placed, *self.sliced(table), *grouped, *with_items}

    def load(self, source: Source, also_listed: Iterable[int] = ()) -> None:
        """Read the source, and bring the items of every table up to date."""
        listed = {table: self._listed_by(table).union(also_listed) for table in self.tables.values()}
        moved = self.cache.load(source, set(map(self.field_of, self.controls)).union(*listed.values()), self.in_use())
        for table, fields in listed.items():
            with table.renumbering():
                for field in fields:
                    table.update_items(field, moved.get(field))

    @contextlib.contextmanager
    def filtering(self, table: Definition, field: int) -> Iterator[None]:
        """Wrap a change to a field's hidden items, which a slicer passes on to its other tables."""
        yield
        hidden = hidden_items(table, field)
        for control in self.controls:
            if self.field_of(control) == field and table in (tables := self.tables_of(control)):
                for other in tables:
                    hide_items(other, field, hidden, flag(table.fields[field], "includeNewItemsInFilter"))

    def update_slicers(self) -> None:
        """List each slicer's items as its first table has them. Those without data under the other filters go last."""
        for control in self.controls:
            tabular, tables = control.find(f".//{{{X14}}}tabular"), self.tables_of(control)
            if tabular is None or not tables:
                continue
            field, table = self.field_of(control), tables[0]
            cached, hidden = self.cache.fields[field], hidden_items(table, field)
            with_data = {cached.indexes[record] for record in shown_records(table, self.sliced(table), but=field)}
            order = list(range(len(cached.items)))
            if cached.ranges is None:
                order.sort(key=lambda index: label_order(cached.items[index]))
            if tabular.get("sortOrder") == "descending":
                order.reverse()
            if tabular.get("crossFilter", "showItemsWithDataAtTop") == "showItemsWithDataAtTop":
                order.sort(key=lambda index: index not in with_data)
            etree.strip_elements(tabular, f"{{{X14}}}items")
            tabular.insert(0, listed := tabular.makeelement(f"{{{X14}}}items", count=str(len(order))))
            for index in order:
                entry = etree.SubElement(listed, f"{{{X14}}}i", x=str(index))
                set_flag(entry, "s", index not in hidden)
                set_flag(entry, "nd", index not in with_data and tabular.get("crossFilter") != "none")


def hide_items(table: Definition, field: int, hidden: set[int], include_new: bool) -> None:
    """Hide exactly these items, given by their places in the cache."""
    owner, items = table.fields[field], table.items(field)
    shown = [at for at, item in enumerate(items) if index_of(item) not in hidden]
    is_one_choice = False
    if (page := table.pages.get(field)) is not None:
        page.attrib.pop("item", "")
        if is_one_choice := bool(hidden) and len(shown) == 1 and not include_new:
            page.set("item", str(shown[0]))
        set_flag(owner, "multipleItemSelectionAllowed", bool(hidden) and not is_one_choice)
    for item in items:
        set_flag(item, "h", index_of(item) in hidden and not is_one_choice)
    set_flag(owner, "includeNewItemsInFilter", include_new)
