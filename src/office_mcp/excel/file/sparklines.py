"""Sparklines in a package, as [MS-XLSX] describes them."""

from typing import Any

from lxml import etree

from office_mcp.excel.cells.addresses import Area, Ref, parse_area
from office_mcp.excel.package.colours import THEME_ORDER, Colours, colour_element
from office_mcp.excel.package.elements import discard
from office_mcp.excel.package.markup import X, is_true
from office_mcp.excel.package.workbook import Sheet, Workbook
from office_mcp.excel.primitives.sparklines import (
    Bound,
    Mark,
    PutSparklines,
    Shade,
    SparklineGroup,
    Sparklines,
    SparklinesState,
)
from office_mcp.model.app import on_file
from office_mcp.ooxml.xml import Element

_EXTENSION = "{05C60535-1F16-4fd2-B633-F4F36F0B64E0}"
_NAMESPACES = {
    "x14": "http://schemas.microsoft.com/office/spreadsheetml/2009/9/main",
    "xm": "http://schemas.microsoft.com/office/excel/2006/main",
}
_X14, _XM = (f"{{{namespace}}}" for namespace in _NAMESPACES.values())
# Excel wants its extensions in order. Those of conditional formats and of validations come before this one.
_EARLIER_EXTENSIONS = ("{78C0D931-6437-407D-A8EE-F0AAD7539E65}", "{CCE6A557-97BC-4B89-ADB6-D9C93CAAB3DF}")
_KINDS = {"line": "line", "column": "column", "win_loss": "stacked"}
_EMPTY_CELLS = {"gap": "gap", "zero": "zero", "connect": "span"}
# Each mark's switch, in the order of the elements that hold their colours.
_SWITCHES: dict[Mark, str] = {
    "negative": "negative",
    "axis": "displayXAxis",
    "markers": "markers",
    "first": "first",
    "last": "last",
    "high": "high",
    "low": "low",
}


def _index_sparklines(sheet: Sheet) -> dict[Area, Element]:
    placed = ((parse_area(each.findtext(f"{_XM}sqref", "")), each) for each in sheet.tree.iter(f"{_X14}sparkline"))
    return {cell.corner: each for cell, each in placed if cell}


def _cells_within(index: dict[Area, Element], area: Area) -> list[Area]:
    if area.size < len(index):
        return [cell for at in area.cells() if (cell := Area.at(*at)) in index]
    return sorted(filter(area.covers, index))


def _shade(group: Element, name: str, colours: Colours) -> Shade:
    colour = group.find(f"{_X14}color{name.capitalize()}")
    if colour is not None and int(colour.get("theme", len(THEME_ORDER))) < len(THEME_ORDER):
        return Shade(color=THEME_ORDER[int(colour.get("theme", 0))], tint=round(float(colour.get("tint", 0)), 3))
    return Shade(color=colours.of(colour))


def _bound(group: Element, end: str) -> Bound:
    kind = group.get(f"{end}AxisType")
    if kind == "custom":
        return float(group.get(f"manual{end.capitalize()}", 0))
    return "shared" if kind == "group" else "each"


def _our_word(words: dict[str, str], stored: str) -> Any:
    return next(ours for ours, theirs in words.items() if theirs == stored)


def _describe(group: Element, data: dict[str, str], colours: Colours) -> SparklineGroup:
    return SparklineGroup(
        data=data,
        kind=_our_word(_KINDS, group.get("type", "line")),
        color=_shade(group, "series", colours),
        marks={mark: _shade(group, mark, colours) for mark, switch in _SWITCHES.items() if is_true(group.get(switch))},
        minimum=_bound(group, "min"),
        maximum=_bound(group, "max"),
        line_weight=float(group.get("lineWeight", 0.75)),
        empty_cells=_our_word(_EMPTY_CELLS, group.get("displayEmptyCellsAs", "zero")),
        hidden_cells=is_true(group.get("displayHidden")),
        right_to_left=is_true(group.get("rightToLeft")),
        dates=group.findtext(f"{_XM}f", "") if is_true(group.get("dateAxis")) else "",
    )


@on_file(Sparklines)
def _read(workbook: Workbook, probe: Sparklines) -> SparklinesState:
    if (sheet := workbook.find(probe.ref.sheet)) is None:
        return SparklinesState(groups=[])
    index, found = sheet.remember(_index_sparklines, "extLst"), dict[Element, dict[str, str]]()
    for cell in _cells_within(index, probe.ref.area):
        group = next(index[cell].iterancestors(f"{_X14}sparklineGroup"))
        found.setdefault(group, {})[str(cell)] = index[cell].findtext(f"{_XM}f", "")
    return SparklinesState(
        groups=[_describe(group, data, Colours(workbook)) for group, data in found.items()],
        cuts_a_group=any(len(group.findall(f"*/{_X14}sparkline")) > len(data) for group, data in found.items()),
    )


def _groups_to_edit(sheet: Sheet) -> Element:
    extensions = sheet.child("extLst")
    if (groups := extensions.find(f"*/{_X14}sparklineGroups")) is not None:
        return groups
    extension = etree.Element(f"{X}ext", uri=_EXTENSION, nsmap={"x14": _NAMESPACES["x14"]})
    earlier = [at for at, each in enumerate(extensions, 1) if each.get("uri", "").upper() in _EARLIER_EXTENSIONS]
    extensions.insert(max(earlier, default=0), extension)
    return etree.SubElement(extension, f"{_X14}sparklineGroups", nsmap={"xm": _NAMESPACES["xm"]})


def _attributes(group: SparklineGroup) -> dict[str, str]:
    stated = {
        "lineWeight": f"{group.line_weight:g}",
        "type": _KINDS[group.kind],
        "displayEmptyCellsAs": _EMPTY_CELLS[group.empty_cells],
    }
    switches = {"dateAxis": group.dates, "displayHidden": group.hidden_cells, "rightToLeft": group.right_to_left}
    stated |= {name: "1" for name, on in switches.items() if on} | {_SWITCHES[mark]: "1" for mark in group.marks}
    for end, bound in (("min", group.minimum), ("max", group.maximum)):
        if bound == "shared":
            stated[f"{end}AxisType"] = "group"
        elif bound != "each":
            stated |= {f"{end}AxisType": "custom", f"manual{end.capitalize()}": repr(bound)}
    return stated


def _new_group(sheet: Sheet, group: SparklineGroup) -> Element:
    """Returns its empty list of sparklines."""
    added = etree.SubElement(_groups_to_edit(sheet), f"{_X14}sparklineGroup", _attributes(group))
    # A mark without a colour would not show when the user ticks it.
    shades = {"series": group.color} | {mark: group.marks.get(mark, group.color) for mark in _SWITCHES}
    for name, shade in shades.items():
        colour = dict(colour_element(sheet.workbook, "color", shade.color).attrib)
        etree.SubElement(
            added, f"{_X14}color{name.capitalize()}", colour | ({"tint": str(shade.tint)} if shade.tint else {})
        )
    if group.dates:
        etree.SubElement(added, f"{_XM}f").text = group.dates
    return etree.SubElement(added, f"{_X14}sparklines")


def _list_to_join(sheet: Sheet, group: SparklineGroup, member: Element | None) -> Element | None:
    """The list of sparklines that holds `member`, if they look like `group`."""
    if member is None:
        return None
    lines, host, *_ = member.iterancestors()
    return lines if _describe(host, group.data, Colours(sheet.workbook)) == group else None


def _add(lines: Element, group: SparklineGroup, index: dict[Area, Element]) -> None:
    for cell, data in group.data.items():
        index[Area.of(cell)] = line = etree.SubElement(lines, f"{_X14}sparkline")
        if data:
            etree.SubElement(line, f"{_XM}f").text = data
        etree.SubElement(line, f"{_XM}sqref").text = cell


@on_file(PutSparklines)
def _put(workbook: Workbook, put: PutSparklines) -> None:
    name, area = Ref.of(put.range)
    sheet = workbook.sheet(name)
    with sheet.maintaining(_index_sparklines, "extLst") as index:
        sheet.edit_section("extLst")
        members = {first: index.get(Area.of(cell)) for first, cell in put.joins.items()}
        replaced = [index.pop(cell) for cell in _cells_within(index, area)]
        for group in put.groups:
            lines = _list_to_join(sheet, group, members.get(next(iter(group.data), "")))
            _add(_new_group(sheet, group) if lines is None else lines, group, index)
        for line in replaced:
            discard(line)
