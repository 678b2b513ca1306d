"""Changing what a pivot table summarises."""

from collections.abc import Callable, Sequence

from lxml import etree

from office_mcp.errors import Code, OfficeError
from office_mcp.excel.cells.columns import has_numbers
from office_mcp.excel.package.markup import X, decode_text, element, encode_attribute
from office_mcp.excel.package.pivots.definition import Definition, set_flag
from office_mcp.excel.package.pivots.description import CALCULATIONS, FUNCTIONS, STORED_CALCULATIONS, STORED_FUNCTIONS
from office_mcp.excel.package.pivots.settings import PivotValue
from office_mcp.excel.package.pivots.show_as import calculation_of
from office_mcp.ooxml.xml import Element

_CAPTIONS = {"stdDev": "StdDev", "countNums": "Count"}


def _default_name(table: Definition, entry: Element) -> str:
    function = entry.get("subtotal", "sum")
    return f"{_CAPTIONS.get(function, function.capitalize())} of {table.caption(int(entry.get('fld', 0)))}"[:255]


def place_values(table: Definition, values: Sequence[PivotValue]) -> None:
    """Give each value a `dataField`: the present one of its name, or of its field and function, or of its field."""
    fields, free = [str(table.field_named(value.field)) for value in values], table.values
    tests: list[Callable[[PivotValue, Element], bool]] = [
        lambda value, entry: decode_text(entry.get("name", "")) == value.name,
        lambda value, entry: entry.get("subtotal", "sum") == STORED_FUNCTIONS[value.function or "sum"],
        lambda value, entry: True,
    ]
    found: dict[int, Element] = {}
    for test in tests:
        for at, value in enumerate(values):
            fitting = [entry for entry in free if entry.get("fld") == fields[at] and test(value, entry)]
            if fitting and at not in found:
                free.remove(found.setdefault(at, fitting[0]))
    entries = [
        found.get(at, element("dataField", fld=field, baseField="0", baseItem="0")) for at, field in enumerate(fields)
    ]
    with table.renumbering():
        table.set_children("dataFields", entries)
    for at, owner in enumerate(table.fields):
        set_flag(owner, "dataField", str(at) in fields)
        if table.root.find(f"{X}filters/*[@fld='{at}'][@iMeasureFld]") is None:
            set_flag(owner, "measureFilter", False)


def set_up_values(table: Definition, values: Sequence[PivotValue], format_id: Callable[[str], int]) -> list[PivotValue]:
    """Once the cache is loaded. Returns the values with their defaults filled in."""
    done = [_set_up(table, entry, value, format_id) for entry, value in zip(table.values, values, strict=True)]
    names = [table.caption(at).casefold() for at in range(len(table.fields))]
    for name in table.value_names:
        if name.casefold() in names:
            fix = "Give that value a `name` that no header and no other value has."
            raise OfficeError(
                Code.INVALID_ARGUMENT, "Excel needs every field to have its own name.", quote=name, fix=fix
            )
        names.append(name.casefold())
    return done


def _set_up(table: Definition, entry: Element, value: PivotValue, format_id: Callable[[str], int]) -> PivotValue:
    at = int(entry.get("fld", 0))
    field, is_new = table.cache.fields[at], "name" not in entry.attrib
    if field.formula and value.function not in (None, "sum"):
        raise OfficeError(Code.INVALID_ARGUMENT, "A calculated field takes only the function sum.", quote=field.name)
    is_unnamed = is_new or decode_text(entry.get("name", "")) == _default_name(table, entry)
    if value.function or is_new:
        default = "sum" if field.formula or has_numbers(field.values) else "count"
        entry.set("subtotal", STORED_FUNCTIONS[value.function] if value.function else default)
    if value.name or is_unnamed:
        entry.set("name", encode_attribute(value.name or _default_name(table, entry)))
    number_format = value.number_format
    if value.show_as and STORED_CALCULATIONS[value.show_as] != (was := calculation_of(entry)):
        if "normal" in (was, STORED_CALCULATIONS[value.show_as]):
            number_format = number_format or ("General" if value.show_as == "value" else "0.00%")
        etree.strip_elements(entry, f"{X}extLst")
        entry.attrib.pop("showDataAs", "")
        if value.show_as != "value":
            entry.set("showDataAs", STORED_CALCULATIONS[value.show_as])
    if number_format:
        entry.set("numFmtId", str(format_id(number_format)))
    return PivotValue.model_construct(
        field=table.caption(at),
        function=FUNCTIONS.get(entry.get("subtotal", "sum")),
        name=decode_text(entry.get("name", "")),
        number_format=number_format,
        show_as=CALCULATIONS.get(calculation_of(entry)),
    )
