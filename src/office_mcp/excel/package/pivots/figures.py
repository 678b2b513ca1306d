"""Summarising the records that lie behind a pivot table's cells."""

import math
import statistics
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from types import NoneType
from typing import Any

from office_mcp.excel.cells.columns import NUMBER_TYPES, stored_values, types_in
from office_mcp.excel.cells.values import Error, Stored, error_value, tidy
from office_mcp.excel.package.pivots.calculated_fields import calculate
from office_mcp.excel.package.pivots.definition import VALUES, Definition

Selection = Mapping[int, int]
"""By field, an item's place in the cache."""
Groups = dict[tuple[int, ...], list[int]]
"""By their items in some fields, the positions of records."""

_OVER_NUMBERS: dict[str, Callable[[list[float]], float]] = {
    "sum": math.fsum,
    "average": statistics.fmean,
    "min": lambda numbers: min(numbers, default=0),
    "max": lambda numbers: max(numbers, default=0),
    "product": lambda numbers: math.prod(numbers) if numbers else 0,
    "stdDev": statistics.stdev,
    "stdDevp": statistics.pstdev,
    "var": statistics.variance,
    "varp": statistics.pvariance,
}


def summarise(function: str, values: list[Stored]) -> Stored:
    """`function` is as a `dataField` spells it."""
    types = types_in(values)
    filled = [value for value in values if value is not None] if NoneType in types else values
    numbers: list[Any] = filled if types <= NUMBER_TYPES else [each for each in filled if type(each) in NUMBER_TYPES]
    if not filled:
        return None
    if function in ("count", "countNums"):
        return len(filled if function == "count" else numbers)
    if any(issubclass(kind, Error) for kind in types):
        return next(value for value in filled if isinstance(value, Error))
    try:
        return tidy(_OVER_NUMBERS[function](numbers))
    except statistics.StatisticsError:
        return error_value("#DIV/0!")
    except OverflowError:
        return error_value("#NUM!")


class Figures:
    """The summaries of some records, by any of the fields in a pivot table's rows and columns."""

    def __init__(self, table: Definition, records: Sequence[int]) -> None:
        self._cache = table.cache
        self._values = [(int(each.get("fld", 0)), each.get("subtotal", "sum")) for each in table.values]
        self._fields = tuple(sorted({*table.axis("row"), *table.axis("col")} - {VALUES}))
        finest: Groups = defaultdict(list)
        keys = list(zip(*(self._cache.fields[field].indexes for field in self._fields), strict=True))
        for record in records:
            finest[keys[record] if keys else ()].append(record)
        self._groups = {self._fields: dict(finest)}
        self._columns: dict[int, list[Stored]] = {}
        self._calculated: dict[tuple[int, tuple[int, ...]], dict[tuple[int, ...] | None, Stored]] = {}

    def groups(self, fields: tuple[int, ...]) -> Groups:
        if fields not in self._groups:
            places = list(map(self._fields.index, fields))
            merged: Groups = defaultdict(list)
            for key, records in self._groups[self._fields].items():
                merged[tuple(key[place] for place in places)] += records
            self._groups[fields] = dict(merged)
        return self._groups[fields]

    def figure(self, value: int, selection: Selection, function: str | None = None) -> Stored:
        """One of the table's values over the selected records, by its own function unless another is given."""
        field, own_function = self._values[value]
        fields = tuple(sorted(selection))
        key = tuple(map(selection.__getitem__, fields))
        if self._cache.fields[field].formula:
            results = self._calculate(field, fields)
            return results.get(key, results[None])
        return self._summary(function or own_function, self.groups(fields).get(key, []), field)

    def _summary(self, function: str, records: list[int], field: int) -> Stored:
        if field not in self._columns:
            self._columns[field] = stored_values(self._cache.fields[field].values, self._cache.date1904)
        return summarise(function, list(map(self._columns[field].__getitem__, records)))

    def _calculate(self, field: int, fields: tuple[int, ...]) -> dict[tuple[int, ...] | None, Stored]:
        """For all groups at once, and under None for a cell without records."""
        if (field, fields) not in self._calculated:
            groups = self.groups(fields)
            sums = [partial(self._summary, "sum", records) for records in (*groups.values(), [])]
            results = calculate(field, self._cache, sums)
            self._calculated[field, fields] = dict(zip((*groups, None), results, strict=True))
        return self._calculated[field, fields]
