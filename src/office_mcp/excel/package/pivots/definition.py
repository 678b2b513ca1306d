"""A `pivotTableDefinition`: which fields lie where, and the items of each.

Much of it points at fields, items and values by position. Whatever reorders those runs inside `renumbering`.
"""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from lxml import etree

from office_mcp.errors import Code, OfficeError
from office_mcp.excel.cells.addresses import Area
from office_mcp.excel.cells.sort_order import Key, sort_key
from office_mcp.excel.cells.values import Stored
from office_mcp.excel.package.markup import X, decode_text, element, is_true
from office_mcp.excel.package.pivots.cache import VERSIONS, Cache
from office_mcp.model.arguments import nearest
from office_mcp.ooxml import xml
from office_mcp.ooxml.xml import Element

Axis = Literal["row", "col"]
VALUES = -2
"""Stands among an axis's fields where there are several values."""
VALUES_REFERENCE = str(2**32 + VALUES)
X14 = "http://schemas.microsoft.com/office/spreadsheetml/2009/9/main"

_ORDER = (
    *("location", "pivotFields", "rowFields", "rowItems", "colFields", "colItems", "pageFields", "dataFields"),
    *("formats", "conditionalFormats", "chartFormats", "pivotHierarchies", "pivotTableStyleInfo", "filters", "extLst"),
)
_FIELD_POINTERS = {
    "field": "x",
    "pageField": "fld",
    "dataField": "fld",
    "filter": "fld",
    "reference": "field",
    "pivotArea": "field",
}
# What goes when the field, item or value that it points at does.
_OWNERS = [
    f"{X}{name}"
    for name in ("format", "conditionalFormat", "chartFormat", "autoSortScope", "filter", "field", "pageField")
]
_DAYS = "sunday monday tuesday wednesday thursday friday saturday"
_MONTHS = "january february march april may june july august september october november december"
_CALENDAR = {name: place for place, full in enumerate(f"{_DAYS} {_MONTHS}".split()) for name in (full, full[:3])}


def new_definition(name: str, cache_id: int, at: str) -> Element:
    """In tabular form, and without fields."""
    flags = {"compact": "0", "compactData": "0", "useAutoFormatting": "1", "itemPrintTitles": "1", "indent": "0"}
    flags |= {"applyWidthHeightFormats": "1", "multipleFieldFilters": "0", "updatedVersion": "6", **VERSIONS}
    root = element("pivotTableDefinition", name=name, cacheId=str(cache_id), dataCaption="Values", **flags)
    root.append(element("location", ref=at, firstHeaderRow="1", firstDataRow="1", firstDataCol="0"))
    shown = dict.fromkeys(("showRowHeaders", "showColHeaders", "showLastColumn"), "1")
    root.append(element("pivotTableStyleInfo", name="PivotStyleLight16", **shown))
    extension = element("ext", uri="{962EF5D1-5CA2-4c93-8EF4-DBF5C05439D2}")
    etree.SubElement(root, f"{X}extLst").append(extension)
    etree.SubElement(extension, f"{{{X14}}}pivotTableDefinition", hideValuesRow="1", nsmap={"x14": X14})
    return root


def flag(owner: Element, name: str, default: bool = False) -> bool:
    return default if (text := owner.get(name)) is None else is_true(text)


def set_flag(owner: Element, name: str, value: bool, default: bool = False) -> None:
    if value == default:
        owner.attrib.pop(name, "")
    else:
        owner.set(name, str(int(value)))


def position_among(name: str, names: Sequence[str], noun: str) -> int:
    """Ignoring case and surplus spaces, unless one is spelt exactly so. Raises ITEM_NOT_FOUND."""
    if name in names:
        return names.index(name)
    plain = [" ".join(each.casefold().split()) for each in (*names, name)]
    if (position := plain.index(plain[-1])) < len(names):
        return position
    quote = {"asked": name, "nearest": nearest(name, names[:2000]), "known": list(names[:200])}
    raise OfficeError(Code.ITEM_NOT_FOUND, f"There is no such {noun}.", quote=quote)


def label_order(value: Stored, by_calendar: bool = True) -> Key:
    """Excel puts the names of days and months in their own order, ahead of other text."""
    place = _CALENDAR.get(value.casefold()) if isinstance(value, str) and by_calendar else None
    return sort_key(value) if place is None else (1, place - len(_CALENDAR), "", "")


def index_of(item: Element) -> int:
    """An item's place in its cache field."""
    return int(item.get("x", 0))


class Definition:
    """A pivot table's XML, with the cache that it counts fields and items in."""

    def __init__(self, root: Element, cache: Cache) -> None:
        self.root, self.cache = root, cache
        self.fields = self.children("pivotFields")

    @property
    def name(self) -> str:
        return self.root.get("name", "")

    @property
    def location(self) -> Element:
        return xml.child_in_order(self.root, f"{X}location", _ORDER)

    @property
    def area(self) -> Area:
        """Without the filters above."""
        return Area.of(self.location.get("ref", "A1"))

    @property
    def style(self) -> Element:
        return xml.child_in_order(self.root, f"{X}pivotTableStyleInfo", _ORDER)

    def children(self, name: str) -> list[Element]:
        return self.root.findall(f"{X}{name}/*")

    def set_children(self, name: str, children: Sequence[Element]) -> None:
        for old in self.root.findall(f"{X}{name}"):
            self.root.remove(old)
        if children:
            xml.insert_in_order(self.root, element(name, count=str(len(children))), _ORDER).extend(children)

    def axis(self, axis: Axis) -> list[int]:
        return [int(field.get("x", 0)) for field in self.children(f"{axis}Fields")]

    def set_axis(self, axis: Axis, fields: Sequence[int]) -> None:
        self.set_children(f"{axis}Fields", [element("field", x=str(field)) for field in fields])

    @property
    def pages(self) -> dict[int, Element]:
        """The filters above the report, by field."""
        return {int(page.get("fld", 0)): page for page in self.children("pageFields")}

    @property
    def placed(self) -> list[int]:
        """The fields in the rows, columns and filters."""
        return [field for field in (*self.axis("row"), *self.axis("col"), *self.pages) if field != VALUES]

    @property
    def values(self) -> list[Element]:
        return self.children("dataFields")

    @property
    def value_names(self) -> list[str]:
        return [decode_text(value.get("name", "")) or self.caption(int(value.get("fld", 0))) for value in self.values]

    def caption(self, field: int) -> str:
        if field == VALUES:
            return decode_text(self.root.get("dataCaption", "Values"))
        return decode_text(self.fields[field].get("name", "")) or self.cache.fields[field].name

    def field_named(self, name: str) -> int:
        """By its caption, or by its header in the source."""
        names = [*map(self.caption, range(len(self.fields))), *(field.name for field in self.cache.fields)]
        known = list(dict.fromkeys(names))
        return names.index(known[position_among(name, known, "column")]) % len(self.fields)

    def items(self, field: int) -> list[Element]:
        """In order. The entries for subtotals, which follow them, are left out."""
        return self.fields[field].findall(f"{X}items/{X}item[@x]")

    def subtotals(self, field: int) -> list[str]:
        """The function of each, or `default`."""
        entries = self.fields[field].iterfind(f"{X}items/{X}item[@t]")
        return [kind for entry in entries if (kind := entry.get("t", "")) != "data"]

    def item_label(self, field: int, item: Element) -> str:
        return decode_text(item.get("n", "")) or self.cache.fields[field].label(index_of(item))

    def set_items(self, field: int, items: Sequence[Element], subtotals: Sequence[str] | None = None) -> None:
        owner = self.fields[field]
        if subtotals is None:
            subtotals = self.subtotals(field) or (["default"] if flag(owner, "defaultSubtotal", True) else [])
        entries = [*items, *(element("item", t=kind) for kind in subtotals)]
        etree.strip_elements(owner, f"{X}items")
        if entries:
            owner.insert(0, listed := element("items", count=str(len(entries))))
            listed.extend(entries)

    def set_fields(self, earlier: Sequence[int | None]) -> None:
        """Follow the cache's new list of fields, given where each stood before, if it did."""
        with self.renumbering():
            self.fields = [self._new_field(at) if old is None else self.fields[old] for at, old in enumerate(earlier)]
            self.set_children("pivotFields", self.fields)

    def _new_field(self, at: int) -> Element:
        field, cached = element("pivotField", showAll="0"), self.cache.fields[at]
        set_flag(field, "compact", flag(self.root, "compact", True), True)
        set_flag(field, "outline", flag(self.root, "outline"), True)
        if (number_format := cached.root.get("numFmtId", "0")) != "0":
            field.set("numFmtId", number_format)
        if cached.formula:
            field.attrib.update(dict.fromkeys(("dragToRow", "dragToCol", "dragToPage", "defaultSubtotal"), "0"))
        return field

    def update_items(self, field: int, moved: Mapping[int, int] | None) -> None:
        """List the cache's items, of which some may have `moved` or gone. New ones go last, unless the field is sorted.
        As in Excel, a filter hides them unless it is set to include them."""
        owner, cached, items = self.fields[field], self.cache.fields[field], self.items(field)
        if moved is not None:
            items = [item for item in items if index_of(item) in moved]
            for item in items:
                item.set("x", str(moved[index_of(item)]))
        items = [item for item in items if index_of(item) < len(cached.items)]
        hides = any(flag(item, "h") for item in items) and not flag(owner, "includeNewItemsInFilter")
        fresh = sorted(set(range(len(cached.items))).difference(map(index_of, items)))
        added = [element("item", x=str(index), **({"h": "1"} if hides else {})) for index in fresh]
        order = owner.get("sortType", "manual")
        if order != "manual" and owner.find(f"{X}autoSortScope") is None:
            items = self._sorted(field, items + added, order == "descending")
        elif cached.ranges is None:
            items += self._sorted(field, added, False)
        elif added:
            items = sorted(items + added, key=index_of)
        present = set(cached.indexes)
        for item in items if cached.base is None else ():
            set_flag(item, "m", index_of(item) not in present)
        self.set_items(field, items)

    def _sorted(self, field: int, items: list[Element], descending: bool) -> list[Element]:
        cached, by_calendar = self.cache.fields[field], flag(self.root, "customListSort", True)
        if cached.ranges is not None:
            # What lies outside the groups goes last.
            outside = (0, len(cached.items) - 1)
            return sorted(items, key=lambda item: (index_of(item) in outside, index_of(item)), reverse=descending)
        values = cached.items
        return sorted(
            items,
            key=lambda item: label_order(item.get("n") or values[index_of(item)], by_calendar),
            reverse=descending,
        )

    def _pointers(self) -> Iterator[tuple[Element, str, Sequence[Element]]]:
        """Each element and attribute that holds a position, with the list that it counts in."""
        values = self.values
        lists = {str(at): self.items(at) for at in range(len(self.fields))} | {VALUES_REFERENCE: values}
        for name, attribute in _FIELD_POINTERS.items():
            yield from ((each, attribute, self.fields) for each in self.root.iter(f"{X}{name}"))
        for reference in self.root.iter(f"{X}reference"):
            yield from ((each, "v", lists.get(reference.get("field", ""), ())) for each in reference.iter(f"{X}x"))
        yield from ((page, "item", lists.get(str(field), ())) for field, page in self.pages.items())
        yield from ((each, "iMeasureFld", values) for each in self.children("filters"))
        for value in values:
            if value.get("showDataAs") or len(value):
                yield value, "baseField", self.fields
                yield value, "baseItem", lists.get(value.get("baseField", ""), ())

    @contextlib.contextmanager
    def renumbering(self) -> Iterator[None]:
        """Wrap an edit that reorders, adds or removes fields, items or values, and keeps their elements."""
        targets = [
            (holder, attribute, among[position])
            for holder, attribute, among in self._pointers()
            if 0 <= (position := int(holder.get(attribute, 0 if attribute == "v" else -1))) < len(among)
        ]
        yield
        if not targets:
            return
        lists = (self.fields, self.values, *map(self.items, range(len(self.fields))))
        positions = {each: position for among in lists for position, each in enumerate(among)}
        for holder, attribute, target in targets:
            if target in positions:
                if int(holder.get(attribute, 0)) != positions[target]:
                    holder.set(attribute, str(positions[target]))
            elif attribute in ("item", "baseField", "baseItem"):
                del holder.attrib[attribute]
            else:
                _drop_pointer(holder)


def _drop_pointer(holder: Element) -> None:
    parent = holder.getparent()
    if not (holder.tag == f"{X}x" and parent is not None and len(parent) > 1) and holder.tag not in _OWNERS:
        holder = next(holder.iterancestors(*_OWNERS), holder)
    if (parent := holder.getparent()) is None:
        return
    parent.remove(holder)
    if "count" in parent.attrib:
        parent.set("count", str(len(parent)))
        if not len(parent) and (outer := parent.getparent()) is not None:
            outer.remove(parent)
