"""Giving a pivot table its settings through COM."""

from collections.abc import Sequence

from office_mcp.com.dispatch import OMITTED, ComObject
from office_mcp.excel.package.pivots.settings import CalculatedField, PivotFilter, PivotGroup, PivotSettings, PivotValue

_XL_HIDDEN, _XL_ASCENDING, _XL_DESCENDING, _XL_TOP_COUNT, _XL_BOTTOM_COUNT, _XL_PAGE_FIELD = 0, 1, 2, 1, 2, 3
_AXES = {"rows": ("RowFields", 1), "columns": ("ColumnFields", 2), "filters": ("PageFields", _XL_PAGE_FIELD)}
_LAYOUTS = {"compact": 0, "tabular": 1, "outline": 2}
_FUNCTIONS = {"sum": -4157, "count": -4112, "average": -4106, "min": -4139, "max": -4136, "product": -4149}
_FUNCTIONS |= {"count_numbers": -4113, "stdev": -4155, "var": -4164}
_CALCULATIONS = {"value": -4143, "percent_of_total": 8, "percent_of_row": 6, "percent_of_column": 7}
_PERIODS = ("seconds", "minutes", "hours", "days", "months", "quarters", "years")
_SUBTOTAL_KINDS = 12


def apply_settings(pivot: ComObject, settings: PivotSettings, is_new: bool = False) -> None:
    if settings.layout:
        pivot.get("RowAxisLayout", _LAYOUTS[settings.layout])
    for calculated in (each for each in settings.calculated_fields if each.formula):
        _define(pivot, calculated)
    if settings.values is not None:
        _set_values(pivot, settings.values, [] if is_new else pivot.items("DataFields"))
    if settings.rows is not None:
        _set_axes(pivot, settings, is_new)
    for group in settings.group:
        _group(pivot, group)
    for calculated in (each for each in settings.calculated_fields if not each.formula):
        pivot.child("CalculatedFields").child("Item", calculated.name).get("Delete")
    _set_totals(pivot, settings)
    if settings.style:
        pivot.put("TableStyle2", settings.style)
    for sort in settings.sort:
        field = pivot.child("PivotFields", sort.field)
        field.get("AutoSort", _XL_DESCENDING if sort.descending else _XL_ASCENDING, sort.by or field.get("SourceName"))
    for wanted in settings.items:
        _filter(pivot, wanted)


def _define(pivot: ComObject, calculated: CalculatedField) -> None:
    for field in pivot.items("CalculatedFields"):
        if field.get("Name") == calculated.name:
            field.put("StandardFormula", calculated.formula)
            return
    pivot.child("CalculatedFields").get("Add", calculated.name, calculated.formula, True)


def _set_values(pivot: ComObject, values: Sequence[PivotValue], present: list[ComObject]) -> None:
    """A value of the same name and field stays, with what only Excel can set on it."""
    kept = {(each.get("Name"), each.get("SourceName")): each for each in present}
    for key in kept.keys() - {(value.name, value.field) for value in values}:
        kept.pop(key).put("Orientation", _XL_HIDDEN)
    for position, value in enumerate(values, 1):
        function = _FUNCTIONS[value.function or "sum"]
        if (summary := kept.get((value.name, value.field))) is None:
            summary = pivot.child("AddDataField", pivot.child("PivotFields", value.field), value.name, function)
        elif value.function and summary.get("Function") != function:
            # Excel names a value anew after its function.
            summary.put("Function", function)
            summary.put("Name", value.name)
        if value.show_as and (kept or value.show_as != "value"):
            summary.put("Calculation", _CALCULATIONS[value.show_as])
        if value.number_format:
            summary.put("NumberFormat", value.number_format)
        if kept and len(values) > 1:
            summary.put("Position", position)


def _fields_on(pivot: ComObject, collection: str) -> list[ComObject]:
    """Without the one that stands for several values."""
    values = pivot.child("DataPivotField").get("Name") if len(pivot.items("DataFields")) > 1 else None
    return [field for field in pivot.items(collection) if field.get("Name") != values]


def _set_axes(pivot: ComObject, settings: PivotSettings, is_new: bool) -> None:
    wanted = {name: getattr(settings, name) or [] for name in _AXES}
    present = {name: [] if is_new else _fields_on(pivot, collection) for name, (collection, _) in _AXES.items()}
    names = {name: [field.get("Name") for field in fields] for name, fields in present.items()}
    staying = {field for fields in wanted.values() for field in fields}
    for axis, fields in present.items():
        for name, field in zip(names[axis], fields, strict=True):
            if name not in staying:
                field.put("Orientation", _XL_HIDDEN)
    for axis, (_, orientation) in _AXES.items():
        for position, name in enumerate(wanted[axis] if wanted[axis] != names[axis] else (), 1):
            field = pivot.child("PivotFields", name)
            field.put("Orientation", orientation)
            field.put("Position", position)


def _group(pivot: ComObject, group: PivotGroup) -> None:
    """Excel groups the field that a cell belongs to."""
    cell = pivot.child("PivotFields", group.field).child("DataRange").child("Resize", 1, 1)
    if group.by:
        cell.get("Group", True, True, OMITTED, tuple(period in group.by for period in _PERIODS))
    elif group.interval:
        cell.get("Group", True if group.start is None else group.start, True, group.interval)
    else:
        cell.get("Ungroup")


def _set_totals(pivot: ComObject, settings: PivotSettings) -> None:
    # Excel calls the totals at the bottom those of the columns.
    for member, wanted in (("ColumnGrand", settings.total_row), ("RowGrand", settings.total_column)):
        if wanted is not None:
            pivot.put(member, wanted)
    if settings.subtotals is not None:
        for field in (*_fields_on(pivot, "RowFields"), *_fields_on(pivot, "ColumnFields")):
            field.put("Subtotals", (settings.subtotals, *[False] * (_SUBTOTAL_KINDS - 1)))


def _filter(pivot: ComObject, wanted: PivotFilter) -> None:
    field = pivot.child("PivotFields", wanted.field)
    field.get("ClearAllFilters")
    if count := wanted.top or wanted.bottom:
        kind = _XL_TOP_COUNT if wanted.top else _XL_BOTTOM_COUNT
        field.child("PivotFilters").get("Add2", kind, pivot.child("DataFields", wanted.by), count)
    elif wanted.show or wanted.hide:
        if field.get("Orientation") == _XL_PAGE_FIELD:
            field.put("EnableMultiplePageItems", True)
        field.put("IncludeNewItemsInFilter", bool(wanted.hide))
        for item in field.items("PivotItems"):
            if (item.get("Name") in (wanted.show or wanted.hide or ())) == bool(wanted.hide):
                item.put("Visible", False)
