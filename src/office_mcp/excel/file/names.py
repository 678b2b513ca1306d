"""Defined names in a package."""

from functools import partial

from lxml import etree

from office_mcp.excel.formulas.spelling import from_file, to_file
from office_mcp.excel.package.elements import discard
from office_mcp.excel.package.markup import X, decode_text, encode_text, is_true
from office_mcp.excel.package.workbook import Workbook
from office_mcp.excel.primitives.names import Definition, Name, NameState, SetName
from office_mcp.model.app import on_file
from office_mcp.ooxml.xml import Element


def _scope(workbook: Workbook, sheet: str | None) -> str | None:
    owner = workbook.find(sheet) if sheet else None
    return str(workbook.entries.index(owner.entry)) if owner else sheet and "no such sheet"


def _index_names(workbook: Workbook) -> dict[tuple[str, str | None], Element]:
    entries = reversed(workbook.tree.findall(f"{X}definedNames/{X}definedName"))
    return {(entry.get("name", "").casefold(), entry.get("localSheetId")): entry for entry in entries}


def find_name(workbook: Workbook, name: str, sheet: str | None) -> Element | None:
    index = workbook.memo.get((workbook, Name), partial(_index_names, workbook), "definedNames")
    return index.get((name.casefold(), _scope(workbook, sheet)))


@on_file(Name)
def _read(workbook: Workbook, probe: Name) -> NameState:
    if (entry := find_name(workbook, probe.name, probe.sheet)) is None:
        return NameState(definition=None)
    formula, comment = from_file(entry.text or ""), decode_text(entry.get("comment", ""))
    return NameState(definition=Definition(formula=formula, comment=comment, hidden=is_true(entry.get("hidden"))))


@on_file(SetName)
def store_name(workbook: Workbook, name: SetName) -> None:
    scope = _scope(workbook, name.sheet)
    key, indexing = (name.name.casefold(), scope), partial(_index_names, workbook)
    with (
        workbook.calculation.redefining(name.name),
        workbook.memo.maintaining((workbook, Name), indexing, "definedNames") as index,
    ):
        listed = workbook.child("definedNames")
        if key not in index:
            index[key] = etree.SubElement(listed, f"{X}definedName", name=name.name)
        if name.formula is None:
            discard(index.pop(key))
        else:
            _define(index[key], name, name.formula, scope)


def _define(entry: Element, name: SetName, formula: str, scope: str | None) -> None:
    entry.text = to_file(formula)[0]
    stated = {
        "localSheetId": scope,
        "comment": name.comment and encode_text(name.comment),
        "hidden": {True: "1", False: "", None: None}[name.hidden],
    }
    for attribute, value in stated.items():
        if value:
            entry.set(attribute, value)
        elif value is not None:
            entry.attrib.pop(attribute, "")
