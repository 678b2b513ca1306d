"""The XML that validations and conditional formats have in common."""

from collections.abc import Sequence
from functools import partial

from lxml import etree

from office_mcp.excel.cells.addresses import Area, bounding_area, offset_in
from office_mcp.excel.cells.blocks import subtract_area
from office_mcp.excel.formulas.references import translate
from office_mcp.excel.formulas.spelling import from_file, to_file
from office_mcp.excel.package.elements import discard
from office_mcp.excel.package.formula_sites import rule_sites
from office_mcp.excel.package.markup import X
from office_mcp.excel.package.reference_updates.rules import set_areas
from office_mcp.excel.package.workbook import Sheet
from office_mcp.ooxml.xml import Element

OPERATORS = {
    "between": "between",
    "not_between": "notBetween",
    "equals": "equal",
    "not_equals": "notEqual",
    "greater_than": "greaterThan",
    "less_than": "lessThan",
    "at_least": "greaterThanOrEqual",
    "at_most": "lessThanOrEqual",
}


def rule_formulas(rule: Element) -> list[str]:
    found = rule.iterchildren("{*}formula", "{*}formula1", "{*}formula2", "{*}f")
    return [from_file(text) for each in found if (text := "".join(map(str, each.itertext())).strip())]


def add_formulas(parent: Element, names: Sequence[str], texts: Sequence[str]) -> None:
    for name, text in zip(names, texts, strict=False):
        etree.SubElement(parent, f"{X}{name}").text = to_file(text)[0]


def cut_from_rules(sheet: Sheet, holders: list[tuple[list[Area], Element]], hole: Area) -> None:
    """Take an area out of a sheet's rules. Formulas are written for the corner around a rule's areas, so they change
    when that moves.
    """
    for areas, holder in holders:
        mark = partial(sheet.edit_section, _section_of(holder))
        mark()
        if not (left := [piece for area in areas for piece in subtract_area(area, hole)]):
            discard(holder)
            continue
        set_areas(holder, left)
        for site in rule_sites(etree.QName(holder).localname, holder, mark, sheet.name):
            site.store(translate(site.formula, *offset_in(areas, bounding_area(left)), wrap=True))


def _section_of(holder: Element) -> str:
    """The child of the sheet that it is, or is in."""
    return etree.QName([holder, *holder.iterancestors()][-2]).localname
