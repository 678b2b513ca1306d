"""Checking a change to a pivot table beforehand, comparing it with the outcome, and working out its inverse."""

import re
from collections.abc import Iterator
from typing import Any

from office_mcp.errors import Code, OfficeError
from office_mcp.excel.package.pivots.description import Description
from office_mcp.excel.package.pivots.settings import CalculatedField, PivotFilter, PivotGroup, PivotSettings, PivotSort
from office_mcp.model.document import Document

_SWITCHES = ("layout", "subtotals", "total_row", "total_column", "style")
_AXES = ("rows", "columns", "filters")
_STYLE = re.compile(r"PivotStyle(?:Light|Medium|Dark)(?:[1-9]|1\d|2[0-8])")


def require_settable(document: Document, settings: PivotSettings, source: str | None = None) -> None:
    if settings.style and not _STYLE.fullmatch(settings.style):
        fix = "Use PivotStyleLight, PivotStyleMedium or PivotStyleDark, with a number from 1 to 28."
        raise OfficeError(Code.INVALID_ARGUMENT, "There is no such style.", quote=settings.style, fix=fix)
    beyond = [name for name in ("group", "calculated_fields", "style") if getattr(settings, name)]
    if (beyond or source) and not document.can.change_pivot_caches:
        message = f"Office.js cannot set a pivot table's {' or '.join(beyond or ['source'])}."
        fix = "Close the workbook and edit it as a file, or add a column to the source and use that."
        raise OfficeError(Code.UNSUPPORTED_OPERATION, message, fix=fix)
    needed = "1.12" if settings.items else "1.9"
    if (settings.items or settings.sort) and not document.supports("ExcelApi", needed):
        message = f"Sorting or filtering a pivot table like that needs ExcelApi {needed}, which this Excel lacks."
        raise OfficeError(Code.UNSUPPORTED_OPERATION, message, fix="Close the workbook, and edit it as a file.")


def _plain(formula: str | None) -> str:
    return re.sub(r"[\s']", "", formula or "").casefold()


def _is_filtered_as(wanted: PivotFilter, found: Description) -> bool:
    shown, hidden = found.shown.get(wanted.field), found.hidden.get(wanted.field, [])
    ranking = next((each for each in found.settings.items if each.field == wanted.field and each.by), None)
    if wanted.by or ranking:
        return wanted == ranking
    if wanted.show:
        return shown is None or set(shown) == set(wanted.show)
    return set(hidden) == set(wanted.hide or ())


def unmet_settings(wanted: PivotSettings, found: Description) -> list[str]:
    """The names of the settings that a pivot table does not have as they were asked for."""
    now = found.settings
    met = {name: getattr(wanted, name) in (None, getattr(now, name)) for name in _SWITCHES}
    met["subtotals"] |= not (now.rows or now.columns)
    regrouped = {group.field for group in wanted.group}
    for name in _AXES:
        # Each version of Excel has its own names for the fields that grouping adds.
        asked, stored = (
            [field for field in fields or () if found.made_from.get(field, field) not in regrouped]
            for fields in (getattr(wanted, name), getattr(now, name))
        )
        met[name] = getattr(wanted, name) is None or asked == stored or bool(regrouped and set(asked) > set(stored))
    if wanted.values is not None:
        outlines = (
            [each.model_dump(exclude={"number_format"}) for each in side or ()] for side in (wanted.values, now.values)
        )
        met["values"] = next(outlines) == next(outlines)
    formulas, groups = (
        {each.name: each.formula for each in now.calculated_fields},
        {each.field: each for each in now.group},
    )
    met["calculated_fields"] = all(
        _plain(each.formula) == _plain(formulas.get(each.name)) for each in wanted.calculated_fields
    )
    met["group"] = all(each == groups.get(each.field, PivotGroup(field=each.field)) for each in wanted.group)
    met["sort"] = all(each in now.sort for each in {each.field: each for each in wanted.sort}.values())
    met["items"] = all(_is_filtered_as(each, found) for each in {each.field: each for each in wanted.items}.values())
    return [name for name, is_met in met.items() if not is_met]


def _fields_affected(change: PivotSettings, before: Description) -> tuple[list[str], list[str]]:
    """Those whose order and those whose filter may differ afterwards, among the fields that were in use."""
    was, regrouped = before.settings, {group.field for group in change.group}

    def affected(entries: list[Any], named: list[Any], field: str) -> bool:
        by_value = change.values is not None and any(each.field == field and each.by for each in entries)
        is_lost = before.made_from.get(field, field) in regrouped and any(each.field == field for each in entries)
        return by_value or is_lost or any(each.field == field for each in named)

    on_axes = [*(was.rows or ()), *(was.columns or ())]
    moved = [each.field for each in was.items if change.rows is not None]
    return (
        [field for field in on_axes if affected(was.sort, change.sort, field)],
        [
            field
            for field in (*on_axes, *(was.filters or ()))
            if affected(was.items, change.items, field) or field in moved
        ],
    )


def _losses(change: PivotSettings, before: Description, resorted: list[str]) -> Iterator[str]:
    if set(resorted) - {each.field for each in before.settings.sort}:
        yield "an order of items that was set by hand"
    named = {each.field for each in change.group} | {each.field for each in change.items}
    named |= {each.name or "" for each in before.settings.values or () if change.values is not None}
    if named & before.other.keys():
        yield "the groups, filters and calculations that only Excel can set"


def earlier_settings(change: PivotSettings, before: Description) -> tuple[list[PivotSettings], list[str]]:
    """The changes that take this one back, in order, and what they do not bring back."""
    was = before.settings
    names = [name for name in (*_SWITCHES, *_AXES, "values") if getattr(change, name) is not None]
    earlier: dict[str, Any] = {name: getattr(was, name) for name in (*names, *(_AXES if change.group else ()))}
    formulas = {each.name: each.formula for each in was.calculated_fields}
    earlier["calculated_fields"] = [
        CalculatedField(name=each.name, formula=formulas.get(each.name)) for each in reversed(change.calculated_fields)
    ]
    sorts, filters = {each.field: each for each in was.sort}, {each.field: each for each in was.items}
    resorted, refiltered = _fields_affected(change, before)
    earlier["sort"] = [sorts.get(field, PivotSort(field=field)) for field in resorted]
    earlier["items"] = [filters.get(field, PivotFilter(field=field)) for field in refiltered]
    groups = {each.field: each for each in was.group}
    regroup = PivotSettings(group=[groups.get(each.field, PivotGroup(field=each.field)) for each in change.group])
    steps = [*([regroup] if change.group else []), PivotSettings.model_construct(**earlier)]
    return steps, list(_losses(change, before, resorted))
