"""Named styles in the styles part. A cell's format names one by `xfId`, and repeats what it takes from it."""

from copy import deepcopy

from lxml import etree

from office_mcp.excel.cells.built_in_styles import BUILT_IN_STYLES, STYLE_PARTS
from office_mcp.excel.package.markup import X, decode_text, is_true
from office_mcp.excel.package.styles import Styles, Table
from office_mcp.excel.package.workbook import Workbook
from office_mcp.ooxml import xml
from office_mcp.ooxml.xml import Element

SWITCHES = {part: "apply" + part.title().replace("_", "") for part in STYLE_PARTS}

_IDS = {"number_format": "numFmtId", "font": "fontId", "fill": "fillId", "border": "borderId"}
_BUILT_IN_NAMES = {str(style.id): name for name, style in BUILT_IN_STYLES.items()}


class NamedFormats(Styles):
    """For reading: the formats of named styles, in the place of those of cells."""

    def __init__(self, styles: Styles) -> None:
        vars(self).update(vars(styles), _codes={})

    def get(self, table: Table, index: int) -> Element:
        return super().get("cellStyleXfs" if table == "cellXfs" else table, index)


def style_name(entry: Element) -> str:
    """A built-in style is stored under its name in the author's language, and this gives the English one."""
    return _BUILT_IN_NAMES.get(entry.get("builtinId", "")) or decode_text(entry.get("name", ""))


def find_style(workbook: Workbook, name: str) -> Element | None:
    """The `cellStyle` element of that name, whatever its case."""
    key, entries = name.casefold(), workbook.styles.entries("cellStyles")
    found = (each for each in entries if key in (style_name(each).casefold(), each.get("name", "").casefold()))
    return next(found, None)


def styles_by_format(workbook: Workbook) -> dict[str, str]:
    """The names of the stored styles, by `xfId`."""
    return {entry.get("xfId", "0"): style_name(entry) for entry in reversed(workbook.styles.entries("cellStyles"))}


def included_parts(xf: Element) -> list[str]:
    return [part for part, switch in SWITCHES.items() if is_true(xf.get(switch, "1"))]


def part_of(xf: Element, part: str) -> object:
    """What a format has for a part, for comparing."""
    if part in _IDS:
        return xf.get(_IDS[part], "0")
    return next((dict(each.attrib) for each in xf.iterfind(X + part)), {})


def copy_part(source: Element, target: Element, part: str) -> None:
    if part in _IDS:
        target.set(_IDS[part], source.get(_IDS[part], "0"))
        return
    etree.strip_elements(target, X + part)
    for own in source.iterfind(X + part):
        xml.insert_in_order(target, deepcopy(own), ("alignment", "protection", "extLst"))


def with_named_style(styles: Styles, named: int, style: int) -> int:
    """A cell's format after it is given a named style."""
    xf, model = deepcopy(styles.get("cellXfs", style)), styles.get("cellStyleXfs", named)
    included = included_parts(model)
    for part in included:
        copy_part(model, xf, part)
    xf.set("xfId", str(named))
    mark_own_parts(xf, model)
    return styles.add("cellXfs", xf)


def mark_own_parts(xf: Element, model: Element) -> None:
    """Say which parts of a cell's format do not come from its named style."""
    for part, switch in SWITCHES.items():
        xf.attrib.pop(switch, "")
        if part_of(xf, part) != part_of(model, part):
            xf.set(switch, "1")
