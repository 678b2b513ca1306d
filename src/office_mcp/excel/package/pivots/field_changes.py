"""Changing the fields of a cache: calculated ones, and groupings. Every pivot table of that cache gets them."""

from typing import get_args

from lxml import etree

from office_mcp.errors import Code, OfficeError
from office_mcp.excel.cells.text import text_of
from office_mcp.excel.cells.values import Date
from office_mcp.excel.package.markup import X, element, encode_attribute
from office_mcp.excel.package.pivots.cache import CacheField, Source
from office_mcp.excel.package.pivots.calculated_fields import as_stored, fields_behind
from office_mcp.excel.package.pivots.definition import Axis, Definition, position_among
from office_mcp.excel.package.pivots.family import Family
from office_mcp.excel.package.pivots.settings import CalculatedField, Period, PivotGroup


def define_field(family: Family, name: str, formula: str) -> CalculatedField:
    cache = family.cache
    field = next((each for each in cache.fields if each.name.casefold() == name.casefold()), None)
    taken = [each.casefold() for table in family.tables.values() for each in table.value_names]
    if (field and not field.formula) or name.casefold() in taken:
        fix = "Give the calculated field a name that no header and no value has."
        raise OfficeError(Code.INVALID_ARGUMENT, "Excel needs every field to have its own name.", quote=name, fix=fix)
    stored = encode_attribute(as_stored(formula, cache))
    if field is None:
        field = cache.new_field(name, formula=stored, databaseField="0")
        family.set_fields([*cache.fields, field])
    field.root.set("formula", stored)
    if any(not (cache.fields[at].is_column or cache.fields[at].formula) for at in _behind(family, field)):
        raise OfficeError(Code.INVALID_ARGUMENT, "A calculated field cannot use a grouping.", quote=formula)
    return CalculatedField(name=field.name, formula=f"={field.formula}")


def _behind(family: Family, field: CacheField) -> set[int]:
    return fields_behind(family.cache.fields.index(field), family.cache)


def delete_field(family: Family, name: str) -> CalculatedField:
    fields = family.cache.fields
    calculated = [field for field in fields if field.formula]
    field = calculated[position_among(name, [each.name for each in calculated], "calculated field")]
    needed = family.in_use().union(*(_behind(family, other) for other in calculated if other is not field))
    if fields.index(field) in needed:
        fix = "Take it out of the values and the calculated fields of every pivot table with this cache first."
        raise OfficeError(Code.INVALID_OPERATION, "That calculated field is in use.", quote=field.name, fix=fix)
    family.set_fields([each for each in fields if each is not field])
    return CalculatedField(name=field.name, formula=None)


def _range_settings(group: PivotGroup) -> list[dict[str, str]]:
    """For the field itself, and then for each longer period."""
    if group.interval:
        start = {} if group.start is None else {"autoStart": "0", "startNum": text_of(group.start)}
        return [start | {"groupInterval": text_of(group.interval)}]
    return [{"groupBy": period} for period in reversed(get_args(Period)) if period in group.by]


def _set_ranges(field: CacheField, base: int, settings: dict[str, str]) -> None:
    group = etree.SubElement(field.root, f"{X}fieldGroup", base=str(base))
    group.extend([element("rangePr", **settings), element("groupItems")])
    field.root.extend(field.root.findall(f"{X}extLst"))


def _axis_with(table: Definition, fields: list[int]) -> Axis | None:
    axes: tuple[Axis, Axis] = ("row", "col")
    return next((axis for axis in axes if set(fields) & set(table.axis(axis))), None)


def _require_groupable(
    family: Family, table: Definition, related: list[int], group: PivotGroup, source: Source
) -> None:
    name = family.cache.fields[related[0]].name
    if not family.cache.fields[related[0]].is_column or not _axis_with(table, related):
        fix = "Put the source's column in `rows` or `columns`."
        raise OfficeError(Code.INVALID_ARGUMENT, "That field cannot be grouped where it is.", quote=name, fix=fix)
    users = [other.name for other in family.tables.values() if other is not table and set(related) & set(other.placed)]
    if users or set(related).intersection(map(family.field_of, family.controls)):
        message = "Grouping that field would also change a slicer or another pivot table that shares the cache."
        fix = "Add a new pivot table of the same source, which gets a cache of its own."
        raise OfficeError(Code.INVALID_OPERATION, message, quote={"field": name, "pivot_tables": users}, fix=fix)
    if group.by and not any(isinstance(value, Date) for value in source.read(related[:1])[0]):
        fix = "Give `interval` for numbers. Dates that are stored as text have to be converted first."
        raise OfficeError(Code.INVALID_ARGUMENT, "That field holds no dates.", quote=name, fix=fix)


def group_field(family: Family, table: Definition, group: PivotGroup, source: Source) -> PivotGroup:
    """Replace a field's grouping. Its longer periods go before it on its axis."""
    cache, named = family.cache, table.field_named(group.field)
    base = named if (own := cache.fields[named].base) is None else own
    field = cache.fields[base]
    related = [base, *(at for at, each in enumerate(cache.fields) if each.base == base and at != base)]
    _require_groupable(family, table, related, group, source)
    if base not in table.placed and (axis := _axis_with(table, related)):
        innermost = [at for at in table.axis(axis) if at in related][-1]
        table.set_axis(axis, [base if at == innermost else at for at in table.axis(axis)])
    field.ungroup()
    ranges = _range_settings(group)
    longer = [
        cache.new_field(f"{each['groupBy'].capitalize()} ({field.name})", databaseField="0") for each in ranges[1:]
    ]
    kept = [each for at, each in enumerate(cache.fields) if at not in related[1:]]
    if clash := {each.name.casefold() for each in longer} & {each.name.casefold() for each in kept}:
        raise OfficeError(Code.INVALID_OPERATION, "A field has the name that a period needs.", quote=sorted(clash))
    family.set_fields(kept + longer)
    for each in family.tables.values():
        with each.renumbering():
            each.set_items(base, [], [])
        each.set_children("filters", [rule for rule in each.children("filters") if rule.get("fld") != str(base)])
    for grouped, settings in zip([field, *longer], ranges, strict=False):
        _set_ranges(grouped, base, settings)
    if longer:
        next(field.root.iter(f"{X}fieldGroup")).set("par", str(len(cache.fields) - 1))
    if axis := _axis_with(table, [base]):
        fields, added = table.axis(axis), range(len(cache.fields) - 1, len(kept) - 1, -1)
        table.set_axis(axis, [*fields[: fields.index(base)], *added, *fields[fields.index(base) :]])
    by = [period for period in get_args(Period) if period in group.by]
    return group.model_copy(update={"field": table.caption(base), "by": by})
