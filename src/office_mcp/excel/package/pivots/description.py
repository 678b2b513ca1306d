"""A pivot table's settings, in the terms in which an operation gives them."""

from typing import Any, cast, get_args

from office_mcp.excel.package.markup import X
from office_mcp.excel.package.pivots.definition import VALUES, VALUES_REFERENCE, Definition, flag, index_of
from office_mcp.excel.package.pivots.filters import hidden_items
from office_mcp.excel.package.pivots.settings import (
    CalculatedField,
    Function,
    Layout,
    Period,
    PivotFilter,
    PivotGroup,
    PivotSettings,
    PivotSort,
    PivotValue,
    ShowAs,
)
from office_mcp.excel.package.pivots.show_as import calculation_of
from office_mcp.excel.package.styles import Styles
from office_mcp.model.document import State

STORED_FUNCTIONS: dict[Function, str] = {name: name for name in get_args(Function)}
STORED_FUNCTIONS |= {"count_numbers": "countNums", "stdev": "stdDev"}
FUNCTIONS = {stored: name for name, stored in STORED_FUNCTIONS.items()}
STORED_CALCULATIONS: dict[ShowAs, str] = {
    "value": "normal",
    "percent_of_total": "percentOfTotal",
    "percent_of_row": "percentOfRow",
    "percent_of_column": "percentOfCol",
}
CALCULATIONS = {stored: name for name, stored in STORED_CALCULATIONS.items()}


class Description(State):
    """All that operations can set on a pivot table, and a word on what they cannot."""

    settings: PivotSettings
    other: dict[str, list[str]]
    """By field or value, what only Excel can set, as the file calls it."""
    shown: dict[str, list[str]]
    """The items that are shown, of each field that hides some."""
    hidden: dict[str, list[str]]
    made_from: dict[str, str]
    """For each field that grouping has added, the field that it groups."""


def layout_of(table: Definition) -> Layout:
    """That of the outermost row field."""
    field = next((table.fields[at] for at in table.axis("row") if at != VALUES), None)
    if not (flag(table.root, "outline") if field is None else flag(field, "outline", True)):
        return "tabular"
    return "compact" if flag(table.root if field is None else field, "compact", True) else "outline"


def split_items(table: Definition, field: int) -> tuple[list[str], list[str]]:
    """The labels of the items that are shown, and of those that are hidden."""
    hidden, items = hidden_items(table, field), [item for item in table.items(field) if not flag(item, "m")]
    return (
        [table.item_label(field, item) for item in items if index_of(item) not in hidden],
        [table.item_label(field, item) for item in items if index_of(item) in hidden],
    )


class _Describer:
    def __init__(self, table: Definition) -> None:
        self.table, self.names = table, table.value_names
        self.other: dict[str, list[str]] = {}

    def note(self, subject: str, word: str) -> None:
        self.other.setdefault(subject, []).append(word)

    def values(self, styles: Styles) -> list[PivotValue]:
        values = []
        for entry, name in zip(self.table.values, self.names, strict=True):
            function, calculation = entry.get("subtotal", "sum"), calculation_of(entry)
            for word in {function, calculation} - FUNCTIONS.keys() - CALCULATIONS.keys():
                self.note(name, word)
            value = PivotValue.model_construct(
                field=self.table.caption(int(entry.get("fld", 0))),
                function=FUNCTIONS.get(function),
                name=name or None,
                number_format=styles.format_with_id(int(entry.get("numFmtId", 0))),
                show_as=CALCULATIONS.get(calculation),
            )
            values.append(value)
        return values

    def groups(self) -> list[PivotGroup]:
        periods: dict[str, list[str]] = {}
        bands = []
        for field in (field for field in self.table.cache.fields if field.base is not None):
            name, ranges = self.table.caption(field.base or 0), field.ranges
            unit = "by hand" if ranges is None else ranges.get("groupBy", "range")
            if ranges is not None and unit == "range":
                start = None if flag(ranges, "autoStart", True) else float(ranges.get("startNum", 0))
                bands.append(PivotGroup(field=name, interval=float(ranges.get("groupInterval", 1)), start=start))
            elif ranges is not None and unit in get_args(Period) and ranges.get("groupInterval", "1") == "1":
                periods.setdefault(name, []).append(unit)
            else:
                self.note(name, f"grouped: {unit}")
        by_length = {name: [unit for unit in get_args(Period) if unit in units] for name, units in periods.items()}
        return [*(PivotGroup(field=name, by=units) for name, units in by_length.items()), *bands]

    def sort(self, field: int) -> PivotSort | None:
        owner = self.table.fields[field]
        if owner.get("sortType", "manual") == "manual":
            return None
        by = owner.find(f"{X}autoSortScope//{X}reference[@field='{VALUES_REFERENCE}']/{X}x")
        name = None if by is None else self.value_name(by.get("v"))
        return PivotSort(field=self.table.caption(field), by=name, descending=owner.get("sortType") == "descending")

    def value_name(self, position: str | None) -> str | None:
        return next(iter(self.names[int(position or 0) :]), None)

    def filter(self, field: int) -> PivotFilter | None:
        name, found = self.table.caption(field), None
        shown, hidden = split_items(self.table, field)
        if hidden:
            by_hiding = flag(self.table.fields[field], "includeNewItemsInFilter") or not shown
            found = PivotFilter(field=name, **cast(Any, {"hide": hidden} if by_hiding else {"show": shown}))
        for rule in self.table.root.iterfind(f"{X}filters/*[@fld='{field}']"):
            if rule.get("type") == "count" and not found and (ranking := rule.find(f".//{X}top10")) is not None:
                count: Any = {"top" if flag(ranking, "top", True) else "bottom": int(float(ranking.get("val", 10)))}
                found = PivotFilter(field=name, by=self.value_name(rule.get("iMeasureFld")), **count)
            else:
                self.note(name, f"filtered: {rule.get('type')}")
        return found


def describe(table: Definition, styles: Styles) -> Description:
    describer, fields = _Describer(table), table.cache.fields
    rows, columns = ([field for field in table.axis(axis) if field != VALUES] for axis in ("row", "col"))
    style = table.root.find(f"{X}pivotTableStyleInfo")
    outer = rows[:-1] + columns[:-1] or rows + columns
    settings = PivotSettings.model_construct(
        rows=list(map(table.caption, rows)),
        columns=list(map(table.caption, columns)),
        filters=list(map(table.caption, table.pages)),
        values=describer.values(styles),
        layout=layout_of(table),
        subtotals=not outer or any(flag(table.fields[field], "defaultSubtotal", True) for field in outer),
        total_row=flag(table.root, "rowGrandTotals", True),
        total_column=flag(table.root, "colGrandTotals", True),
        style=None if style is None else style.get("name"),
        calculated_fields=[
            CalculatedField.model_construct(name=field.name, formula=f"={field.formula}")
            for field in fields
            if field.formula
        ],
        group=describer.groups(),
        sort=list(filter(None, map(describer.sort, rows + columns))),
        items=list(filter(None, map(describer.filter, table.placed))),
    )
    split = {table.caption(field): split_items(table, field) for field in table.placed if hidden_items(table, field)}
    return Description(
        settings=settings,
        other=describer.other,
        shown={name: shown for name, (shown, _) in split.items()},
        hidden={name: hidden for name, (_, hidden) in split.items()},
        made_from={
            table.caption(at): table.caption(field.base)
            for at, field in enumerate(fields)
            if field.base is not None and field.base != at
        },
    )
