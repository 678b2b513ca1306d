"""Data validation in a package, in the standard's form and in that of Excel 2010's extension."""

from collections.abc import Iterator

from office_mcp.excel.cells.addresses import Area, Ref, offset_in
from office_mcp.excel.file.rule_markup import OPERATORS, add_formulas, cut_from_rules, rule_formulas
from office_mcp.excel.package.element_index import ElementIndex
from office_mcp.excel.package.elements import sqref
from office_mcp.excel.package.markup import decode_text, element, encode_attribute, from_file_word, is_true
from office_mcp.excel.package.reference_updates.rules import areas_of
from office_mcp.excel.package.workbook import Sheet, Workbook
from office_mcp.excel.primitives.validations import (
    AnyValidation,
    AnyValidationState,
    PlacedValidation,
    PutValidation,
    SheetValidations,
    SheetValidationsState,
    Validation,
    ValidationOf,
    ValidationState,
)
from office_mcp.model.app import on_file, read_file
from office_mcp.model.arguments import Json
from office_mcp.ooxml.xml import Element


@on_file(AnyValidation)
def _any_validation(workbook: Workbook, probe: AnyValidation) -> AnyValidationState:
    return AnyValidationState(found=bool(read_file(workbook, SheetValidations(sheet=probe.sheet)).validations))


_KINDS = {
    **{kind: kind for kind in ("list", "decimal", "date", "time")},
    "whole_number": "whole",
    "text_length": "textLength",
    "formula": "custom",
    "any": "none",
}
_SECTIONS = ("dataValidations", "extLst")
_TEXTS = {"error_title": "errorTitle", "error_message": "error", "prompt_title": "promptTitle", "prompt": "prompt"}


def _validation(entry: Element) -> Validation:
    kind, formulas = from_file_word(_KINDS, entry.get("type", "none")) or "any", rule_formulas(entry)
    facts: Json = {ours: decode_text(entry.get(theirs, "")) for ours, theirs in _TEXTS.items()}
    if kind == "list" and formulas and formulas[0].startswith('="') and formulas[0].endswith('"'):
        facts["choices"] = formulas[0][2:-1].replace('""', '"').split(",")
    elif kind in ("list", "formula"):
        facts["formulas"] = formulas[:1]
    elif kind != "any":
        facts["operator"] = from_file_word(OPERATORS, entry.get("operator", "between"))
        facts["formulas"] = formulas[: 2 if str(facts["operator"]).endswith("between") else 1]
    return Validation.model_validate(
        {
            "kind": kind,
            "allow_blank": is_true(entry.get("allowBlank")),
            # The attribute means the opposite of its name.
            "dropdown": kind != "list" or not is_true(entry.get("showDropDown")),
            "alert": entry.get("errorStyle", "stop") if is_true(entry.get("showErrorMessage")) else "none",
            **facts,
        }
    )


def _validations(sheet: Sheet | None) -> Iterator[tuple[list[Area], Element]]:
    entries = sheet.tree.iter("{*}dataValidation") if sheet else ()
    return ((areas, entry) for entry in entries if (areas := areas_of(entry)))


def _index_validations(sheet: Sheet) -> ElementIndex:
    return ElementIndex(sheet.tree.iter("{*}dataValidation"), areas_of)


def _list_validations(sheet: Sheet | None) -> SheetValidationsState:
    found = _validations(sheet)
    return SheetValidationsState(
        validations=[
            PlacedValidation(areas=" ".join(map(str, areas)), rule=_validation(entry)) for areas, entry in found
        ]
    )


@on_file(SheetValidations)
def _sheet_validations(workbook: Workbook, probe: SheetValidations) -> SheetValidationsState:
    sheet = workbook.find(probe.sheet)
    return sheet.remember(_list_validations, *_SECTIONS) if sheet else _list_validations(None)


@on_file(ValidationOf)
def _validation_of(workbook: Workbook, probe: ValidationOf) -> ValidationState:
    name, area = probe.ref
    rules, covered = list[Validation](), 0
    sheet = workbook.find(name)
    for areas, entry in sheet.remember(_index_validations, *_SECTIONS).touching(area) if sheet else ():
        if size := sum(part.size for part in map(area.intersection, areas) if part):
            rules.append(_validation(entry).seen_from(*offset_in(areas, area)))
            covered += size
    mixed = bool(rules) and (covered < area.size or any(rule != rules[0] for rule in rules))
    return ValidationState(mixed=mixed, rule=rules[0] if rules and not mixed else None)


@on_file(PutValidation)
def _put_validation(workbook: Workbook, put: PutValidation) -> None:
    name, area = Ref.of(put.range)
    sheet = workbook.sheet(name)
    with sheet.maintaining(_index_validations, *_SECTIONS) as index:
        cut_from_rules(sheet, index.touching(area), area)
        if put.rule:
            index.add(_add_validation(sheet, put.rule, area))


def _add_validation(sheet: Sheet, rule: Validation, area: Area) -> Element:
    attributes = {
        "type": _KINDS[rule.kind],
        "errorStyle": "" if rule.alert == "none" else rule.alert,
        "operator": OPERATORS.get(rule.operator or "", ""),
        "allowBlank": "1" if rule.allow_blank else "",
        "showDropDown": "" if rule.dropdown else "1",
        "showInputMessage": "1",
        "showErrorMessage": "" if rule.alert == "none" else "1",
        **{theirs: encode_attribute(getattr(rule, ours)) for ours, theirs in _TEXTS.items()},
        "sqref": sqref([area]),
    }
    entry = element("dataValidation", **{name: value for name, value in attributes.items() if value})
    spelt = ['"' + ",".join(rule.choices).replace('"', '""') + '"'] if rule.choices else rule.formulas
    add_formulas(entry, ("formula1", "formula2"), spelt)
    (entries := sheet.child("dataValidations")).append(entry)
    entries.set("count", str(len(entries)))
    return entry
