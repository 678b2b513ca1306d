"""Named cell styles in a package."""

import re
from collections.abc import Callable
from copy import deepcopy
from functools import cache, partial

from office_mcp.common.colours import THEME_COLOURS
from office_mcp.excel.cells.addresses import Area
from office_mcp.excel.cells.built_in_styles import BUILT_IN_STYLES, STYLE_PARTS, Settings, parts_with
from office_mcp.excel.cells.format_layers import rectangles, value_runs
from office_mcp.excel.cells.format_properties import SIDES, ThemeColor
from office_mcp.excel.file.formats import make_room, restyle_areas, varied_part
from office_mcp.excel.package.cell_styles import (
    SWITCHES,
    NamedFormats,
    copy_part,
    find_style,
    included_parts,
    mark_own_parts,
    part_of,
    style_name,
    styles_by_format,
    with_named_style,
)
from office_mcp.excel.package.colours import THEME_ORDER, Colours
from office_mcp.excel.package.markup import element, encode_attribute
from office_mcp.excel.package.style_properties import derive_style, properties_of
from office_mcp.excel.package.theme_colours import theme_colour_of, with_theme_colour
from office_mcp.excel.package.workbook import Workbook
from office_mcp.excel.primitives.cell_styles import (
    ApplyCellStyles,
    CellStyle,
    CellStyleState,
    PutCellStyle,
    StyleDefinition,
    StyleNames,
    StyleNamesState,
    StyleUse,
    StyleUseState,
)
from office_mcp.limits import Limit
from office_mcp.model.app import on_file
from office_mcp.ooxml.theme import ensure_theme
from office_mcp.ooxml.xml import Element

_COLOURED = ("font_color", "fill_color", *SIDES)
_BUILT_IN_BY_KEY = {name.casefold(): name for name in BUILT_IN_STYLES}


def _format_index(entry: Element | None) -> int:
    return 0 if entry is None else int(entry.get("xfId", 0))


def _definition(workbook: Workbook, index: int, parts: list[str]) -> StyleDefinition:
    formats = NamedFormats(workbook.styles)
    look, names = properties_of(formats, Colours(workbook), index), [n for part in parts for n in STYLE_PARTS[part]]
    tied = {name: colour for name in names if name in _COLOURED and (colour := theme_colour_of(formats, index, name))}
    settings = {name: value for name in names if (value := look[name]) is not None}
    return StyleDefinition(parts=parts, settings=settings, theme_colors=tied)


def _built_in(workbook: Workbook, name: str) -> StyleDefinition:
    style = BUILT_IN_STYLES[name]
    parts = parts_with(style.settings) or list(STYLE_PARTS)
    normal = _definition(workbook, _format_index(find_style(workbook, "Normal")), parts)
    settings: Settings = normal.settings | style.settings
    tied = {key: colour for key, colour in normal.theme_colors.items() if key not in style.settings}
    for key, value in style.settings.items():
        line, space, colour = str(value).rpartition(" ")
        if colour in THEME_COLOURS:
            tied[key] = ThemeColor(index=THEME_ORDER.index(colour), tint=0 if key == "font_color" else style.tint)
            shade = element("color", theme=str(tied[key].index), tint=str(tied[key].tint))
            settings[key] = line + space + Colours(workbook).of(shade)
    return StyleDefinition(parts=parts, settings=settings, theme_colors=tied)


@on_file(CellStyle)
def _style(workbook: Workbook, probe: CellStyle) -> CellStyleState:
    if (entry := find_style(workbook, probe.name)) is not None:
        parts = included_parts(workbook.styles.get("cellStyleXfs", _format_index(entry)))
        return CellStyleState(name=style_name(entry), definition=_definition(workbook, _format_index(entry), parts))
    name = _BUILT_IN_BY_KEY.get(probe.name.casefold())
    return CellStyleState(name=name, definition=_built_in(workbook, name) if name else None)


def _cell_formats(workbook: Workbook, entry: Element) -> list[int]:
    """Those that are based on a named style."""
    named = entry.get("xfId", "0")
    return [at for at, xf in enumerate(workbook.styles.entries("cellXfs")) if xf.get("xfId", "0") == named]


@on_file(StyleUse)
def _use(workbook: Workbook, probe: StyleUse) -> StyleUseState:
    entry = find_style(workbook, probe.name)
    if entry is None or not (formats := _cell_formats(workbook, entry)):
        return StyleUseState(sheets=[])
    mention = re.compile(rb"""<(?:c|row) [^>]*\bs=["'](?:%b)["']""" % "|".join(map(str, formats)).encode())
    return StyleUseState(
        sheets=[
            sheet.name
            for sheet in workbook.sheets
            if set(formats) & set(sheet.column_styles().values()) or any(mention.search(b.markup) for b in sheet.blocks)
        ]
    )


def _named_format(workbook: Workbook, start: Element, definition: StyleDefinition) -> Element:
    """A named style's format with this definition. It is worked out as a cell's, since only those can be derived."""
    styles, draft = workbook.styles, deepcopy(start)
    for part, switch in SWITCHES.items():
        draft.attrib.pop(switch, "")
        if part not in definition.parts:
            copy_part(styles.get("cellStyleXfs", 0), draft, part)
    draft.set("xfId", "0")
    # Black and white need no theme.
    if any(colour.index > 1 for colour in definition.theme_colors.values()):
        ensure_theme(workbook.package, "xl")
    index = styles.add("cellXfs", draft)
    index = derive_style(styles, Colours(workbook), index, definition.settings, workbook.package.strict)
    for name, colour in definition.theme_colors.items():
        index = with_theme_colour(styles, name, colour, index)
    named = element("xf")
    for part, switch in SWITCHES.items():
        copy_part(styles.get("cellXfs", index), named, part)
        if part not in definition.parts:
            named.set(switch, "0")
    return named


def _add_style(workbook: Workbook, name: str, definition: StyleDefinition) -> Element:
    styles = workbook.styles
    styles.add("cellStyleXfs", styles.get("cellStyleXfs", 0))
    if name != "Normal" and find_style(workbook, "Normal") is None:
        styles.append("cellStyles", element("cellStyle", name="Normal", xfId="0", builtinId="0"))
    named = _named_format(workbook, styles.get("cellStyleXfs", 0), definition)
    index = 0 if name == "Normal" else styles.append("cellStyleXfs", named)
    built_in = {"builtinId": str(BUILT_IN_STYLES[name].id)} if name in BUILT_IN_STYLES else {}
    entry = element("cellStyle", name=encode_attribute(name), xfId=str(index), **built_in)
    styles.append("cellStyles", entry)
    return entry


def _stored_style(workbook: Workbook, name: str) -> Element:
    entry = find_style(workbook, name)
    return _add_style(workbook, name, _built_in(workbook, name)) if entry is None else entry


def _follow(workbook: Workbook, entry: Element, new: Element, index: int) -> None:
    """Cells take the new parts of their style, except those that they have of their own."""
    styles = workbook.styles
    old = styles.get("cellStyleXfs", _format_index(entry))
    for at in _cell_formats(workbook, entry):
        xf = deepcopy(styles.get("cellXfs", at))
        for part in (part for part in STYLE_PARTS if part_of(xf, part) == part_of(old, part)):
            copy_part(new, xf, part)
        xf.set("xfId", str(index))
        mark_own_parts(xf, new)
        styles.replace("cellXfs", at, xf)


@on_file(PutCellStyle)
def _put(workbook: Workbook, put: PutCellStyle) -> None:
    styles = workbook.styles
    if put.definition and put.is_new:
        _add_style(workbook, put.name, put.definition)
        return
    entry = _stored_style(workbook, put.name)
    if put.definition is None:
        _follow(workbook, entry, styles.get("cellStyleXfs", 0), 0)
        styles.remove_named(entry)
        return
    index = _format_index(entry)
    named = _named_format(workbook, styles.get("cellStyleXfs", index), put.definition)
    _follow(workbook, entry, named, index)
    styles.replace("cellStyleXfs", index, named)
    if "builtinId" in entry.attrib:
        entry.set("customBuiltin", "1")


@on_file(StyleNames)
def _names(workbook: Workbook, probe: StyleNames) -> StyleNamesState:
    if (sheet := workbook.find(probe.ref.sheet)) is None:
        return StyleNamesState(areas=[])
    area, names = probe.ref.area, styles_by_format(workbook)
    Limit.CELLS.enforce((varied := varied_part(sheet, area)).size)
    name_of = cache(lambda style: names.get(workbook.styles.get("cellXfs", style).get("xfId", "0"), "Normal"))
    lefts = [*varied.columns, area.right + 1]
    bands = (
        (row, area.bottom if row == varied.bottom else row, value_runs(map(name_of, line), lefts))
        for row, line in zip(varied.rows, sheet.styles(varied), strict=True)
    )
    return StyleNamesState(areas=[(str(part), name) for part, name in rectangles(bands)])


@on_file(ApplyCellStyles)
def _apply(workbook: Workbook, change: ApplyCellStyles) -> None:
    @cache
    def restyler(name: str) -> Callable[[int], int]:
        return cache(partial(with_named_style, workbook.styles, _format_index(_stored_style(workbook, name))))

    sheet = workbook.sheet(change.sheet)
    for area, name in change.areas:
        if definition := _style(workbook, CellStyle(name=name)).definition:
            make_room(sheet, Area.of(area), definition.settings)
    restyle_areas(sheet, [(Area.of(area), restyler(name)) for area, name in change.areas])
