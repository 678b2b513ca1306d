"""A pivot cache: the fields of a source and the items of each. It stores no records, since Excel reads the source
again on opening.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from lxml import etree

from office_mcp.errors import Code, OfficeError
from office_mcp.excel.cells.columns import map_cells, stored_values
from office_mcp.excel.cells.text import text_of
from office_mcp.excel.cells.values import Date, Error, Stored, Time, Value, error_value, is_number, tidy
from office_mcp.excel.package.markup import X, decode_text, element, encode_attribute, is_true
from office_mcp.excel.package.pivots.grouping import fit_groups, moment_of, serial_of
from office_mcp.ooxml.xml import Element

BLANK_LABEL = "(blank)"
VERSIONS = {"createdVersion": "6", "minRefreshableVersion": "3"}


class Source(NamedTuple):
    """The cells that a cache is filled from."""

    headers: Sequence[Value]
    format_ids: Sequence[int]
    """The number format of each column's first record."""
    read: Callable[[Sequence[int]], Sequence[Sequence[Value]]]
    """Gives the records of some columns, which count from 0."""


def new_cache(source: Mapping[str, str]) -> Element:
    root = element("pivotCacheDefinition", refreshedVersion="6", **VERSIONS)
    etree.SubElement(root, f"{X}cacheSource", type="worksheet").append(element("worksheetSource", **source))
    root.append(element("cacheFields"))
    return root


def item_key(value: Stored) -> object:
    """Equal for the values that Excel takes for one item."""
    if isinstance(value, str):
        return value.lower()
    if isinstance(value, Error):
        return Error, value.error
    return (bool, value) if isinstance(value, bool) else value and float(f"{value:.15g}")


class CacheField:
    """A column of the source, a grouping of one, or a calculated field."""

    def __init__(self, root: Element, date1904: bool) -> None:
        self.root, self._date1904 = root, date1904
        self.values: Sequence[Value] = ()
        """Each record's value, once loaded."""
        self.indexes: list[int] = []
        """Each record's place among `items`, once loaded, if the items are listed."""
        self._items: list[Stored] | None = None

    @property
    def name(self) -> str:
        return decode_text(self.root.get("name", ""))

    @property
    def formula(self) -> str | None:
        return decode_text(self.root.get("formula", "")) or None

    @property
    def is_column(self) -> bool:
        return is_true(self.root.get("databaseField", "1")) and not self.formula

    @property
    def ranges(self) -> Element | None:
        """How dates or numbers are grouped, if they are."""
        return self.root.find(f"{X}fieldGroup/{X}rangePr")

    @property
    def base(self) -> int | None:
        """The column that this groups, which may be itself."""
        group = self.root.find(f"{X}fieldGroup[{X}groupItems]")
        return None if group is None else int(group.get("base", 0))

    @property
    def item_elements(self) -> list[Element]:
        return self.root.findall(f"{X}sharedItems/*" if self.base is None else f"{X}fieldGroup/{X}groupItems/*")

    @property
    def items(self) -> list[Stored]:
        """What pivot tables and slicers count: the groups if there are any, and else the different values."""
        if self._items is None:
            self._items = list(map(self._value_of, self.item_elements))
        return self._items

    @property
    def has_dates(self) -> bool:
        shared = next(self.root.iterchildren(f"{X}sharedItems"), None)
        return shared is not None and is_true(shared.get("containsDate")) and "containsNumber" not in shared.attrib

    def label(self, index: int) -> str:
        """An item as callers name it. A date is written year first."""
        value = self.items[index]
        if isinstance(value, int | float) and is_number(value) and self.has_dates:
            return moment_of(value, self._date1904).isoformat().removesuffix("T00:00:00")
        return BLANK_LABEL if value is None else text_of(value)

    def _value_of(self, item: Element) -> Stored:
        text = item.get("v", "")
        match etree.QName(item).localname:
            case "n":
                return tidy(float(text))
            case "d":
                return tidy(serial_of(text, self._date1904))
            case "b":
                return is_true(text)
            case "e":
                return error_value(text)
            case "s":
                return decode_text(text)
        return None

    def _element_for(self, value: Stored, dates: bool) -> Element:
        if isinstance(value, Error):
            return element("e", v=value.error)
        if isinstance(value, str):
            return element("s", v=encode_attribute(value))
        if isinstance(value, bool):
            return element("b", v=str(int(value)))
        if value is None:
            return element("m")
        return element("d", v=moment_of(value, self._date1904).isoformat()) if dates else element("n", v=repr(value))

    def _shared_items(self) -> Element:
        if (shared := self.root.find(f"{X}sharedItems")) is None:
            self.root.insert(0, shared := element("sharedItems"))
        return shared

    def unlist(self) -> None:
        """For a column whose items nothing counts."""
        self._shared_items().clear()
        self._items = None

    def list_values(self) -> None:
        """Add the new values to the items. Those that the source no longer has keep their places, as in Excel."""
        shared, stored = self._shared_items(), stored_values(self.values, self._date1904)
        places: dict[object, int] = {}
        for place, item in enumerate(shared):
            places.setdefault(item_key(self._value_of(item)), place)
        keys, known = map_cells(item_key, stored), len(shared)
        kinds = set(map(type, self.values))
        dates = not kinds.isdisjoint((Date, Time)) and kinds.isdisjoint((int, float))
        dates = shared.find(f"{X}d") is not None or (dates and shared.find(f"{X}n") is None)
        firsts = dict(zip(reversed(keys), reversed(stored), strict=True))
        for key in dict.fromkeys(keys):
            if key not in places:
                places[key] = known
                shared.append(self._element_for(firsts[key], dates))
                known += 1
        if shared.get("count") != str(known):
            shared.attrib.clear()
            shared.attrib.update(_content_flags(list(shared)))
        self.indexes, self._items = list(map(places.__getitem__, keys)), None

    def adopt_items(self, other: "CacheField") -> list[int]:
        """Add the items of the same column in another cache. Returns the place that each of those has here."""
        shared, places = self._shared_items(), {item_key(value): at for at, value in enumerate(self.items)}
        for value, item in zip(other.items, other.item_elements, strict=True):
            if item_key(value) not in places:
                places[item_key(value)] = len(shared)
                etree.SubElement(shared, str(item.tag), dict(item.attrib))
        self._items = None
        return [places[item_key(value)] for value in other.items]

    def group_by_ranges(self, base: "CacheField", settings: Element) -> dict[int, int]:
        """Returns the new place of each group that is still there."""
        stored = stored_values(base.values, self._date1904)
        distinct = set(stored) - {None}
        numbers = [value for value in distinct if isinstance(value, int | float) and is_number(value)]
        if len(numbers) < len(distinct) or not numbers:
            odd = next((value for value in stored if value is not None and not is_number(value)), None)
            raise OfficeError(
                Code.INVALID_OPERATION,
                "A field can be grouped only while it holds dates or numbers, and nothing else.",
                quote={"field": base.name, "found": text_of(odd)},
                fix="Correct the source, for which convert_text helps, or ungroup the field.",
            )
        groups, old = fit_groups(settings, numbers, self._date1904), list(map(text_of, self.items))
        # Labels that exist are kept, since they are in the language of the Excel that made them.
        labels = list(groups.labels)
        if groups.recurring and len(old) == len(labels):
            labels[1:-1] = old[1:-1]
        elif settings.get("groupBy") == "years":
            spelt = {label[:4]: label for label in old[1:-1]}
            labels = [spelt.get(label, label) for label in labels]
        if self is base and None in stored:
            labels[0] = BLANK_LABEL
        listed = next(self.root.iter(f"{X}groupItems"))
        listed[:] = [element("s", v=encode_attribute(label)) for label in labels]
        listed.set("count", str(len(labels)))
        group_of = {None: 0} | {number: groups.index_of(number) for number in numbers}
        self.indexes, self._items = [group_of[value] for value in stored], None  # type: ignore[index]
        places = {label: place for place, label in enumerate(labels)}
        kept = {place: places[label] for place, label in enumerate(old) if label in places}
        return kept | {0: 0, len(old) - 1: len(labels) - 1} if old else {}

    def group_by_hand(self, base: "CacheField", choices: Element) -> None:
        """An item that is in no group is a group of its own."""
        listed = next(self.root.iter(f"{X}groupItems"))
        for item in base.item_elements[len(choices) :]:
            choices.append(element("x", v=str(len(listed))))
            etree.SubElement(listed, str(item.tag), dict(item.attrib))
        choices.set("count", str(len(choices)))
        listed.set("count", str(len(listed)))
        group_of = [int(choice.get("v", 0)) for choice in choices]
        self.indexes, self._items = [group_of[index] for index in base.indexes], None

    def ungroup(self) -> None:
        etree.strip_elements(self.root, f"{X}fieldGroup")
        self._items = None


def _content_flags(items: Sequence[Element]) -> dict[str, str]:
    """The attributes that say what a field holds. Excel repairs a file in which they disagree with the items."""
    texts: dict[str, list[str]] = {}
    for item in items:
        texts.setdefault(etree.QName(item).localname, []).append(item.get("v", ""))
    blank, flags = texts.pop("m", None), {"count": str(len(items))}
    flags |= {"containsBlank": "1"} if blank else {}
    flags |= {"containsMixedTypes": "1"} if len(texts) > 1 else {}
    flags |= {"longText": "1"} if any(len(text) > 255 for text in texts.get("s", ())) else {}
    if texts.keys() <= {"n", "d"}:
        flags |= {"containsString": "0"} | ({} if blank else {"containsSemiMixedTypes": "0"})
        flags |= {} if "n" in texts else {"containsNonDate": "0"}
    if dates := texts.get("d"):
        flags |= {"containsDate": "1", "minDate": min(dates), "maxDate": max(dates)}
    elif numbers := [tidy(float(text)) for text in texts.get("n", ())]:
        flags |= {"containsNumber": "1", "minValue": repr(min(numbers)), "maxValue": repr(max(numbers))}
        flags |= {"containsInteger": "1"} if all(isinstance(number, int) for number in numbers) else {}
    return flags


class Cache:
    """A `pivotCacheDefinition`. Its fields count from 0, with the source's columns first."""

    def __init__(self, root: Element, date1904: bool) -> None:
        self.root, self.date1904 = root, date1904
        self.fields = [CacheField(each, date1904) for each in root.iterfind(f"{X}cacheFields/{X}cacheField")]
        self.record_count = 0

    def set_fields(self, fields: Sequence[CacheField]) -> None:
        places = {str(old): str(fields.index(field)) for old, field in enumerate(self.fields) if field in fields}
        for group in (each for field in self.fields for each in field.root.iterfind(f"{X}fieldGroup")):
            for name in ("base", "par"):
                if (place := places.get(group.attrib.pop(name, ""))) is not None:
                    group.set(name, place)
        listed = next(self.root.iter(f"{X}cacheFields"))
        listed[:] = [field.root for field in fields]
        listed.set("count", str(len(fields)))
        self.fields = list(fields)

    def new_field(self, name: str, **attributes: str) -> CacheField:
        root = element("cacheField", **{"name": encode_attribute(name), "numFmtId": "0"} | attributes)
        return CacheField(root, self.date1904)

    def load(self, source: Source, listed: set[int], measured: set[int]) -> dict[int, dict[int, int]]:
        """Read the columns behind the fields whose items are `listed` and those that are `measured`.

        Returns, for each field whose groups were made anew, where the earlier groups have gone.
        """
        listed = listed | {field.base for field in self.fields if field.base is not None}
        columns = [at for at, field in enumerate(self.fields) if field.is_column]
        wanted = [at for at in columns if at in listed or at in measured]
        for at, values in zip(wanted, source.read(wanted), strict=True):
            self.fields[at].values, self.record_count = values, len(values)
        for at in columns:
            if at in listed:
                self.fields[at].list_values()
            else:
                self.fields[at].unlist()
        moved = {}
        for at, field in enumerate(self.fields):
            if field.base is None:
                continue
            field.values = self.fields[field.base].values
            if (ranges := field.ranges) is not None:
                moved[at] = field.group_by_ranges(self.fields[field.base], ranges)
            elif (choices := field.root.find(f"{X}fieldGroup/{X}discretePr")) is not None:
                field.group_by_hand(self.fields[field.base], choices)
        self.root.attrib.update({"saveData": "0", "refreshOnLoad": "1", "recordCount": "0"})
        return moved
