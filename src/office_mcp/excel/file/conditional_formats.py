"""Conditional formats in a package, in the standard's form and in that of Excel 2010's extension."""

from lxml import etree

from office_mcp.excel.cells.addresses import WHOLE_SHEET, Area, Ref, cell_name
from office_mcp.excel.file.rule_markup import OPERATORS, add_formulas, cut_from_rules, rule_formulas
from office_mcp.excel.package.colours import colour_element, theme_colour_name
from office_mcp.excel.package.element_index import ElementIndex
from office_mcp.excel.package.elements import discard, sqref
from office_mcp.excel.package.markup import X, element, from_file_word, is_true
from office_mcp.excel.package.reference_updates.rules import areas_of
from office_mcp.excel.package.workbook import Sheet, Workbook
from office_mcp.excel.primitives.conditional_formats import (
    FAMILIES,
    ConditionalFormatsOn,
    Highlight,
    PlacedRule,
    PutConditionalFormat,
    Rule,
    RuleOutline,
    RuleOutlines,
    SheetRules,
    SheetRulesState,
)
from office_mcp.model.app import on_file
from office_mcp.ooxml.xml import Element

_SECTIONS = ("conditionalFormatting", "extLst")
_TYPES = {
    "cell_value": "cellIs",
    "formula": "expression",
    "contains_text": "containsText",
    "duplicates": "duplicateValues",
    "top": "top10",
    "bottom": "top10",
    "color_scale": "colorScale",
    "data_bar": "dataBar",
    "icon_set": "iconSet",
}
_ICONS = {
    "traffic_lights": "3TrafficLights1",
    "arrows": "3Arrows",
    "flags": "3Flags",
    "symbols": "3Symbols",
    "five_arrows": "5Arrows",
    "five_ratings": "5Rating",
}


class _RuleIndex(ElementIndex):
    """The elements that hold a sheet's rules."""

    def __init__(self, sheet: Sheet) -> None:
        super().__init__(sheet.tree.iter("{*}conditionalFormatting"), areas_of)
        self._tree = sheet.tree
        self._ranked: list[Element] = []
        self._priorities: list[str] = []

    def add_first(self, holder: Element) -> None:
        """Its rule gets the first priority."""
        self.add(holder)
        if not self._ranked:
            rules = (rule for rule in self._tree.iter("{*}cfRule") if rule.get("priority") and rule is not holder[0])
            self._ranked = sorted(rules, key=lambda rule: int(rule.get("priority", 0)))
        self._ranked.insert(0, holder[0])
        self._priorities += map(str, range(len(self._priorities) + 1, len(self._ranked) + 1))
        for rule, priority in zip(self._ranked, self._priorities, strict=False):
            rule.set("priority", priority)

    def forget_ranks(self) -> None:
        self._ranked = []


def _rules_by_priority(sheet: Sheet | None, area: Area = WHOLE_SHEET) -> list[tuple[list[Area], Element]]:
    """Those that touch an area. An extension without a priority only adds detail to a standard rule."""
    holders = sheet.remember(_RuleIndex, *_SECTIONS).touching(area) if sheet else []
    rules = [(areas, rule) for areas, holder in holders for rule in holder.iterfind("{*}cfRule[@priority]")]
    return sorted(rules, key=lambda each: int(each[1].get("priority", 0)))


def _colour(entry: Element | None, theme_names: bool) -> str | None:
    if entry is None:
        return None
    if len(rgb := entry.get("rgb", "")) >= 6:
        return f"#{rgb[-6:]}"
    return theme_colour_name(entry) if theme_names else None


def _highlight(workbook: Workbook, entry: Element, theme_names: bool) -> Highlight:
    dxf = entry.find("{*}dxf")
    if dxf is None:
        dxf = workbook.styles.get("dxfs", int(index)) if (index := entry.get("dxfId")) else element("dxf")
    bold, italic = (
        None if flag is None else is_true(flag.get("val", "1"))
        for flag in (dxf.find(f"{X}font/{X}{tag}") for tag in "bi")
    )
    colours = _colour(dxf.find(f"{X}font/{X}color"), theme_names), _colour(dxf.find(f".//{X}bgColor"), theme_names)
    return Highlight(font_color=colours[0], fill_color=colours[1], bold=bold, italic=italic)


def _rule(workbook: Workbook, entry: Element, theme_names: bool) -> Rule | None:
    kind = "bottom" if is_true(entry.get("bottom")) else from_file_word(_TYPES, entry.get("type"))
    if kind in ("color_scale", "data_bar"):
        colours = [_colour(each, theme_names) for each in entry.iter("{*}color")]
        return Rule(kind=kind, colors=[each for each in colours if each]) if colours and all(colours) else None
    if kind == "icon_set":
        icons = from_file_word(
            _ICONS, next((each.get("iconSet", "3TrafficLights1") for each in entry.iter("{*}iconSet")), None)
        )
        return Rule(kind=kind, icons=icons) if icons else None
    if kind is None or (kind == "contains_text" and "text" not in entry.attrib):
        return None
    return Rule(
        kind=kind,
        operator=from_file_word(OPERATORS, entry.get("operator")) if kind == "cell_value" else None,
        formulas=rule_formulas(entry) if kind in ("cell_value", "formula") else [],
        text=entry.get("text"),
        count=int(entry.get("rank", 0)) or None,
        percent=is_true(entry.get("percent")),
        format=_highlight(workbook, entry, theme_names),
    )


@on_file(SheetRules)
def _sheet_rules(workbook: Workbook, probe: SheetRules) -> SheetRulesState:
    return SheetRulesState(
        rules=[
            PlacedRule(
                areas=" ".join(map(str, areas)),
                type=entry.get("type", ""),
                rule=_rule(workbook, entry, probe.theme_names),
            )
            for areas, entry in _rules_by_priority(workbook.find(probe.sheet))
        ]
    )


def _family(type: str) -> str:
    if type in ("notContainsText", "beginsWith", "endsWith"):
        return "ContainsText"
    return FAMILIES.get(from_file_word(_TYPES, type), "PresetCriteria")


@on_file(ConditionalFormatsOn)
def _outlines(workbook: Workbook, probe: ConditionalFormatsOn) -> RuleOutlines:
    return RuleOutlines(
        rules=[
            RuleOutline(family=_family(entry.get("type", "")), areas=sorted(map(str, areas)))
            for areas, entry in _rules_by_priority(workbook.find(probe.ref.sheet), probe.ref.area)
        ]
    )


def _dxf(workbook: Workbook, format: Highlight) -> Element:
    dxf, font = element("dxf"), element("font")
    font.extend(
        element(tag, val=str(int(on))) for tag, on in (("b", format.bold), ("i", format.italic)) if on is not None
    )
    if format.font_color:
        font.append(colour_element(workbook, "color", format.font_color))
    if len(font):
        dxf.append(font)
    if format.fill_color:
        etree.SubElement(etree.SubElement(dxf, f"{X}fill"), f"{X}patternFill").append(
            colour_element(workbook, "bgColor", format.fill_color)
        )
    return dxf


def _rule_markup(workbook: Workbook, rule: Rule, area: Area) -> Element:
    entry, formulas = element("cfRule", type=_TYPES[rule.kind], priority="1"), rule.formulas
    if rule.format:
        entry.set("dxfId", str(workbook.styles.add("dxfs", _dxf(workbook, rule.format))))
    if rule.operator:
        entry.set("operator", OPERATORS[rule.operator])
    if rule.text is not None:
        entry.attrib.update({"operator": "containsText", "text": rule.text})
        quoted = rule.text.replace('"', '""')
        formulas = [f'NOT(ISERROR(SEARCH("{quoted}",{cell_name(area.top, area.left)})))']
    if rule.count:
        entry.attrib.update(
            {"rank": str(rule.count), "percent": str(int(rule.percent)), "bottom": str(int(rule.kind == "bottom"))}
        )
    add_formulas(entry, ["formula"] * 2, formulas)
    if rule.icons:
        steps = int(_ICONS[rule.icons][0])
        icons = etree.SubElement(entry, f"{X}iconSet", iconSet=_ICONS[rule.icons])
        icons.extend(element("cfvo", type="percent", val=str(round(100 * step / steps))) for step in range(steps))
    if rule.colors:
        middle = [element("cfvo", type="percentile", val="50")] if len(rule.colors) == 3 else []
        scale = etree.SubElement(entry, f"{X}{_TYPES[rule.kind]}")
        scale.extend([element("cfvo", type="min"), *middle, element("cfvo", type="max")])
        scale.extend(colour_element(workbook, "color", colour) for colour in rule.colors)
    return entry


@on_file(PutConditionalFormat)
def _put_format(workbook: Workbook, put: PutConditionalFormat) -> None:
    name, area = Ref.of(put.range)
    sheet = workbook.sheet(name)
    with sheet.maintaining(_RuleIndex, *_SECTIONS) as index:
        if put.remove:
            index.forget_ranks()
        if put.remove == "all":
            cut_from_rules(sheet, index.touching(area), area)
        elif put.remove == "first":
            for _, entry in _rules_by_priority(sheet, area)[:1]:
                holder = entry.getparent()
                assert holder is not None
                sheet.edit()
                discard(entry if len(holder.findall("{*}cfRule")) > 1 else holder)
        elif put.rule:
            holder = sheet.insert(element("conditionalFormatting", sqref=sqref([area])))
            holder.append(_rule_markup(workbook, put.rule, area))
            index.add_first(holder)
