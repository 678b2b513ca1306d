"""Applying settings to a pivot table's XML. What they do not name stays as it is."""

from collections.abc import Callable, Sequence
from typing import Any

from lxml import etree

from office_mcp.errors import Code, OfficeError
from office_mcp.excel.cells.text import text_of
from office_mcp.excel.package.markup import X, element
from office_mcp.excel.package.pivots.cache import BLANK_LABEL, Source
from office_mcp.excel.package.pivots.definition import (
    VALUES,
    VALUES_REFERENCE,
    Axis,
    Definition,
    flag,
    index_of,
    position_among,
    set_flag,
)
from office_mcp.excel.package.pivots.family import Family, hide_items
from office_mcp.excel.package.pivots.field_changes import define_field, delete_field, group_field
from office_mcp.excel.package.pivots.settings import Item, Layout, PivotFilter, PivotSettings, PivotSort
from office_mcp.excel.package.pivots.value_changes import place_values, set_up_values

_AXES: dict[str, Axis] = {"rows": "row", "columns": "col"}
_OWN_SUBTOTALS = ("sum", "countA", "avg", "max", "min", "product", "count", "stdDev", "stdDevP", "var", "varP")


def apply_settings(
    family: Family, table: Definition, change: PivotSettings, source: Source, format_id: Callable[[str], int]
) -> PivotSettings:
    """Change the table, and load the family from its source. `format_id` gives a number format's id.

    Returns the change with every name spelt as the workbook has it, and with defaults filled in.
    """
    is_new = not table.fields
    family.match_columns(source)
    defined = [define_field(family, each.name, each.formula) for each in change.calculated_fields if each.formula]
    done: dict[str, Any] = _set_axes(table, change)
    done["group"] = [group_field(family, table, group, source) for group in change.group]
    if change.values is not None:
        place_values(table, change.values)
    deleted = [delete_field(family, each.name) for each in change.calculated_fields if not each.formula]
    _mark_axes(table)
    for field in table.placed if is_new else ():
        table.fields[field].set("sortType", "ascending")
    _set_look(table, change)
    family.load(source)
    if change.values is not None:
        done["values"] = set_up_values(table, change.values, format_id)
    if (table.axis("col") or table.pages) and not table.values and (is_new or change.values is not None):
        raise OfficeError(Code.INVALID_ARGUMENT, "A pivot table with columns or filters needs `values`.")
    done["sort"] = [_sort(table, sort) for sort in change.sort]
    done["items"] = [_filter(family, table, each) for each in change.items]
    return change.model_copy(update=done | {"calculated_fields": defined + deleted})


def _set_axes(table: Definition, change: PivotSettings) -> dict[str, list[str]]:
    """A field that is named leaves the axis where it was. Returns all three lists, unless none was given."""
    given = {"rows": change.rows, "columns": change.columns, "filters": change.filters}
    wanted = {name: list(map(table.field_named, fields)) for name, fields in given.items() if fields is not None}
    if not wanted:
        return {}
    named = [field for fields in wanted.values() for field in fields]
    if len(set(named)) < len(named):
        raise OfficeError(Code.INVALID_ARGUMENT, "A field can be in only one of rows, columns and filters, once.")
    if calculated := [table.caption(field) for field in named if table.cache.fields[field].formula]:
        raise OfficeError(Code.INVALID_ARGUMENT, "A calculated field can only be one of `values`.", quote=calculated)
    pages = table.pages
    before = {"rows": table.axis("row"), "columns": table.axis("col"), "filters": list(pages)}
    after = {name: [at for at in fields if at not in (*named, VALUES)] for name, fields in before.items()} | wanted
    for name, axis in _AXES.items():
        fields = list(after[name])
        if VALUES in before[name]:
            fields.insert(len(fields) if before[name][-1] == VALUES else before[name].index(VALUES), VALUES)
        table.set_axis(axis, fields)
    entries = [pages.get(at, element("pageField", fld=str(at), hier="-1")) for at in after["filters"]]
    table.set_children("pageFields", entries)
    gone = {str(field) for fields in before.values() for field in fields} - set(map(str, table.placed))
    table.set_children("filters", [rule for rule in table.children("filters") if rule.get("fld") not in gone])
    for field in set(after["filters"]) - pages.keys():
        # Hidden items count there only if several can be chosen.
        if any(flag(item, "h") for item in table.items(field)):
            table.fields[field].set("multipleItemSelectionAllowed", "1")
    return {name: list(map(table.caption, fields)) for name, fields in after.items()}


def _mark_axes(table: Definition) -> None:
    """Several values need a place on an axis, and each field says which axis it is on."""
    is_placed = any(VALUES in table.axis(axis) for axis in _AXES.values())
    if len(table.values) > 1 and not is_placed:
        axis: Axis = "row" if flag(table.root, "dataOnRows") else "col"
        table.set_axis(axis, [*table.axis(axis), VALUES])
    for axis in _AXES.values() if len(table.values) < 2 and is_placed else ():
        table.set_axis(axis, [field for field in table.axis(axis) if field != VALUES])
    axes = {"axisRow": table.axis("row"), "axisCol": table.axis("col"), "axisPage": list(table.pages)}
    if "dataPosition" in table.root.attrib:
        del table.root.attrib["dataPosition"]
        for fields in (fields for fields in axes.values() if VALUES in fields):
            table.root.set("dataPosition", str(fields.index(VALUES)))
    for at, owner in enumerate(table.fields):
        if name := next((name for name, fields in axes.items() if at in fields), None):
            owner.set("axis", name)
        else:
            owner.attrib.pop("axis", "")


def _set_look(table: Definition, change: PivotSettings) -> None:
    if change.layout:
        _set_layout(table, change.layout)
    for name, wanted in (("rowGrandTotals", change.total_row), ("colGrandTotals", change.total_column)):
        if wanted is not None:
            set_flag(table.root, name, wanted, True)
    if change.style:
        table.style.set("name", change.style)
    for at, owner in enumerate(table.fields if change.subtotals is not None else ()):
        if not table.cache.fields[at].formula:
            set_flag(owner, "defaultSubtotal", bool(change.subtotals), True)
            etree.strip_attributes(owner, *(f"{name}Subtotal" for name in _OWN_SUBTOTALS))
            table.set_items(at, items := table.items(at), ["default"] if change.subtotals and items else [])


def _set_layout(table: Definition, layout: Layout) -> None:
    compact, outline = layout == "compact", layout != "tabular"
    for name in ("compact", "compactData"):
        set_flag(table.root, name, compact, True)
    for name in ("outline", "outlineData"):
        set_flag(table.root, name, outline)
    set_flag(table.root, "gridDropZones", False)
    for owner in table.fields:
        set_flag(owner, "compact", compact, True)
        set_flag(owner, "outline", outline, True)


def _placed_field(table: Definition, name: str, in_filters: bool) -> int:
    field = table.field_named(name)
    if field not in table.placed or (field in table.pages and not in_filters):
        fix = "Put it in `rows`, `columns` or `filters`." if in_filters else "Put it in `rows` or `columns`."
        raise OfficeError(Code.INVALID_ARGUMENT, "That field is not where this can apply to it.", quote=name, fix=fix)
    return field


def _value_named(table: Definition, name: str | None) -> int:
    """By its heading, or by the field that it summarises. Without a name, the first."""
    if not (values := table.values):
        raise OfficeError(Code.INVALID_ARGUMENT, "Ranking items needs one of `values`.")
    names = [*table.value_names, *(table.caption(int(value.get("fld", 0))) for value in values)]
    return position_among(name, names, "value") % len(values) if name else 0


def _sort(table: Definition, sort: PivotSort) -> PivotSort:
    field = _placed_field(table, sort.field, False)
    owner, value = table.fields[field], None if sort.by is None else _value_named(table, sort.by)
    etree.strip_elements(owner, f"{X}autoSortScope")
    owner.set("sortType", "descending" if sort.descending else "ascending")
    if value is not None:
        owner.insert(len(owner.findall(f"{X}items")), scope := element("autoSortScope"))
        area = etree.SubElement(scope, f"{X}pivotArea", dataOnly="0", outline="0", fieldPosition="0")
        reference = element("reference", field=VALUES_REFERENCE, count="1", selected="0")
        reference.append(element("x", v=str(value)))
        etree.SubElement(area, f"{X}references", count="1").append(reference)
    with table.renumbering():
        table.update_items(field, None)
    by = None if value is None else table.value_names[value]
    return PivotSort(field=table.caption(field), by=by, descending=sort.descending)


def choose_items(family: Family, table: Definition, field: int, items: Sequence[Item], hide: bool) -> list[str]:
    """Show only these items, or all but these. Returns their labels."""
    known = {table.item_label(field, item): index_of(item) for item in table.items(field) if not flag(item, "m")}
    labels = list(known)
    chosen = [labels[position_among(BLANK_LABEL if item is None else text_of(item), labels, "item")] for item in items]
    named = {known[label] for label in chosen}
    hidden = named if hide else set(map(index_of, table.items(field))) - named
    if hidden.issuperset(table.cache.fields[field].indexes):
        raise OfficeError(Code.INVALID_ARGUMENT, "At least one item with data has to be shown.", quote=chosen[:50])
    with family.filtering(table, field):
        hide_items(table, field, hidden, include_new=hide and bool(hidden))
    return chosen


def _filter(family: Family, table: Definition, wanted: PivotFilter) -> PivotFilter:
    count = wanted.top or wanted.bottom
    field = _placed_field(table, wanted.field, not count)
    labels = choose_items(family, table, field, wanted.show or wanted.hide or [], hide=not wanted.show)
    rules = [rule for rule in table.children("filters") if rule.get("fld") != str(field)]
    done: dict[str, object] = {"field": table.caption(field), "show" if wanted.show else "hide": labels or None}
    if count:
        value, id = _value_named(table, wanted.by), max((int(rule.get("id", 0)) for rule in rules), default=0) + 1
        rule = element("filter", fld=str(field), type="count", evalOrder="-1", id=str(id), iMeasureFld=str(value))
        column = etree.SubElement(etree.SubElement(rule, f"{X}autoFilter", ref="A1"), f"{X}filterColumn", colId="0")
        column.append(ranking := element("top10", val=str(count), filterVal=str(count)))
        set_flag(ranking, "top", bool(wanted.top), True)
        rules.append(rule)
        done["by"] = table.value_names[value]
    set_flag(table.fields[field], "measureFilter", bool(count))
    table.set_children("filters", rules)
    return wanted.model_copy(update=done)
