"""Which records a pivot table shows: by chosen items, by labels and dates, and by values."""

import operator
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import accumulate
from typing import Any

from office_mcp.excel.cells.columns import stored_values
from office_mcp.excel.cells.values import Stored, is_number
from office_mcp.excel.package.markup import X
from office_mcp.excel.package.pivots.definition import VALUES, Definition, flag, index_of
from office_mcp.excel.package.pivots.figures import Figures
from office_mcp.ooxml.xml import Element

_OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "equal": operator.eq,
    "notEqual": operator.ne,
    "lessThan": operator.lt,
    "greaterThan": operator.gt,
    "lessThanOrEqual": operator.le,
    "greaterThanOrEqual": operator.ge,
}
_RANKING = ("count", "percent", "sum")


def can_apply(rule: Element) -> bool:
    """Not so for periods such as last month, which depend on the day on which Excel refreshes."""
    return rule.get("type", "").startswith(("caption", "date", "value", *_RANKING))


def _is_by_value(rule: Element) -> bool:
    return rule.get("type", "").startswith(("value", *_RANKING))


def _meets(value: Stored, comparison: str, wanted: str) -> bool:
    if isinstance(value, int | float) and re.fullmatch(r"-?[\d.]+(?:[eE][-+]?\d+)?", wanted):
        return _OPERATORS[comparison](value, float(wanted))
    if not isinstance(value, str):
        return comparison == "notEqual"
    if comparison in ("equal", "notEqual"):
        wildcards = {"*": ".*", "?": "."}
        pattern = "".join(wildcards.get(each) or re.escape(each[-1]) for each in re.findall(r"~.|.", wanted))
        return bool(re.fullmatch(pattern, value, re.IGNORECASE | re.DOTALL)) == (comparison == "equal")
    return _OPERATORS[comparison](value.casefold(), wanted.casefold())


def _condition(rule: Element) -> Callable[[Stored], bool]:
    tests = [(each.get("operator", "equal"), each.get("val", "")) for each in rule.iter(f"{X}customFilter")]
    tests += [("equal", each.get("val", "")) for each in rule.iterfind(f".//{X}filters/{X}filter")]
    combine = all if any(flag(each, "and") for each in rule.iter(f"{X}customFilters")) else any
    return lambda value: combine(_meets(value, *test) for test in tests)


def hidden_items(table: Definition, field: int) -> set[int]:
    """Those that are unticked, or other than the one chosen in a filter above the report."""
    items, page = table.items(field), table.pages.get(field)
    if page is not None and int(page.get("item", len(items))) < len(items):
        return set(map(index_of, items)) - {index_of(items[int(page.get("item", 0))])}
    return {index_of(item) for item in items if flag(item, "h")}


def excluded_items(table: Definition, field: int) -> set[int]:
    """The hidden items, with those that a filter by label leaves out."""
    excluded = hidden_items(table, field)
    for rule in table.children("filters"):
        if rule.get("fld") == str(field) and rule.get("type", "").startswith("caption"):
            passes = _condition(rule)
            is_by_pattern = any("*" in each.get("val", "") for each in rule.iter(f"{X}customFilter"))
            values = table.cache.fields[field].items
            for item in table.items(field):
                value = values[index_of(item)]
                if not passes(value if is_number(value) and not is_by_pattern else table.item_label(field, item)):
                    excluded.add(index_of(item))
    return excluded


def shown_records(table: Definition, sliced: Collection[int], but: int | None = None) -> Sequence[int]:
    """`sliced` are the fields of slicers and timelines, whose filters hold although they are on no axis. With `but`,
    that field's filter is left out, and so are all filters by value."""
    cache, active = table.cache, {*table.placed, *sliced} - {but}
    records: Sequence[int] = range(cache.record_count)
    for field in filter(active.__contains__, range(len(table.fields))):
        if excluded := excluded_items(table, field):
            indexes = cache.fields[field].indexes
            records = [record for record in records if indexes[record] not in excluded]
    rules = [(int(rule.get("fld", 0)), rule) for rule in table.children("filters")]
    for field, rule in rules:
        if field in active and rule.get("type", "").startswith("date"):
            records = _within_dates(table, field, rule, records)
    for axis in (table.axis("row"), table.axis("col")) if but is None else ():
        fields = [field for field in axis if field != VALUES]
        for depth, field in enumerate(fields, 1):
            for rule in (rule for at, rule in rules if at == field and _is_by_value(rule)):
                records = _by_value(Figures(table, records), tuple(fields[:depth]), rule)
    return records


def _within_dates(table: Definition, field: int, rule: Element, records: Sequence[int]) -> list[int]:
    base = table.cache.fields[field].base
    dates = stored_values(table.cache.fields[field if base is None else base].values, table.cache.date1904)
    passes, by_day = _condition(rule), any(flag(each, "useWholeDay") for each in rule.iter("{*}pivotFilter"))
    kept = {date for date in set(dates) if isinstance(date, int | float) and passes(int(date) if by_day else date)}
    return [record for record in records if dates[record] in kept]


def _by_value(figures: Figures, fields: tuple[int, ...], rule: Element) -> list[int]:
    """The last of `fields` is filtered, within each item of the others."""
    groups, value = figures.groups(fields), int(rule.get("iMeasureFld", 0))
    siblings: dict[tuple[int, ...], dict[tuple[int, ...], float]] = defaultdict(dict)
    for key in groups:
        figure = figures.figure(value, dict(zip(fields, key, strict=True))) or 0
        if isinstance(figure, int | float):
            siblings[key[:-1]][key] = figure
    kept = [key for some in siblings.values() for key in _passing(some, rule)]
    return sorted(record for key in kept for record in groups[key])


def _passing(figures: Mapping[tuple[int, ...], float], rule: Element) -> list[tuple[int, ...]]:
    if (ranking := rule.find(f".//{X}top10")) is None:
        passes = _condition(rule)
        return [key for key, figure in figures.items() if passes(figure)]
    from_top, amount = flag(ranking, "top", True), float(ranking.get("val", 10))
    ranked = sorted(figures.values(), reverse=from_top)
    if rule.get("type") == "count":
        last = ranked[: max(1, int(amount))][-1]
    else:
        wanted = amount if rule.get("type") == "sum" else sum(ranked) * amount / 100
        reached = (figure for figure, total in zip(ranked, accumulate(ranked), strict=True) if total >= wanted)
        last = next(reached, ranked[-1])
    # Items that tie with the last one stay too.
    return [key for key, figure in figures.items() if (figure >= last if from_top else figure <= last)]
