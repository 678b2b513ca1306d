"""Painting tables' built-in styles on their cells in a copy of a workbook, since LibreOffice draws none.

Each family of styles is approximated by its fills, fonts and main lines.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache

from office_mcp.excel.cells.addresses import Area
from office_mcp.excel.cells.built_in_styles import Settings
from office_mcp.excel.cells.format_properties import PLAIN, SIDES
from office_mcp.excel.cells.tables import TablePlace
from office_mcp.excel.file.formats import restyle_areas
from office_mcp.excel.package.colours import Colours
from office_mcp.excel.package.markup import X, element, is_true
from office_mcp.excel.package.style_properties import derive_style, properties_of
from office_mcp.excel.package.workbook import Sheet
from office_mcp.ooxml.xml import Element

_BUILT_IN = re.compile(r"TableStyle(Light|Medium|Dark)(\d+)")
_STYLES_IN_A_FAMILY, _MOST_CELLS = 7, 200_000
_WHITE = "#FFFFFF"


def _elements(name: str, colours: Colours) -> dict[str, Settings]:
    """The formats of the whole table, its stripes, its header and its totals. Empty for a custom style."""
    if not (found := _BUILT_IN.fullmatch(name)):
        return {}
    family, accent = divmod(int(found[2]) - 1, _STYLES_IN_A_FAMILY)

    def shade(tint: float) -> str:
        """The first style of a family is in black and grey."""
        return colours.of(
            element("color", theme=str(accent + 3 if accent else 1), tint=str(tint if accent else max(tint, 0) * 1.06))
        )

    line, pale, mid = f"thin {shade(0)}", shade(0.8), shade(0.6)
    solid: Settings = {"fill_color": shade(0), "font_color": _WHITE, "bold": True}
    ruled: Settings = {"bold": True, "top": f"double {shade(0)}"}
    families: dict[tuple[str, int], tuple[Settings, Settings, Settings, Settings]] = {
        ("Light", 0): (
            {"font_color": shade(-0.25)},
            {"fill_color": pale},
            {"bold": True, "top": line, "bottom": line},
            {"bold": True, "top": line},
        ),
        ("Light", 1): ({"bottom": line}, {}, solid, ruled),
        ("Light", 2): (dict.fromkeys(SIDES, line), {"fill_color": pale}, {"bold": True}, ruled),
        ("Medium", 0): ({"bottom": f"thin {shade(0.4)}"}, {"fill_color": pale}, solid, ruled),
        ("Medium", 1): (
            {"fill_color": pale, **dict.fromkeys(SIDES, f"thin {_WHITE}")},
            {"fill_color": mid},
            solid,
            solid,
        ),
        ("Medium", 2): ({}, {"fill_color": "#D9D9D9"}, solid, {"top": "double #000000"}),
        ("Medium", 3): (
            {"fill_color": pale, **dict.fromkeys(SIDES, f"thin {shade(0.4)}")},
            {"fill_color": mid},
            {"bold": True},
            ruled,
        ),
        ("Dark", 0): (
            {"fill_color": shade(0 if accent else 0.42), "font_color": _WHITE},
            {"fill_color": shade(-0.25 if accent else 0.24)},
            solid | {"fill_color": "#000000"},
            solid | {"fill_color": shade(-0.5)},
        ),
        ("Dark", 1): ({"fill_color": pale}, {"fill_color": mid}, solid, ruled),
    }
    return dict(zip(("table", "stripe", "header", "totals"), families.get((found[1], family), ()), strict=False))


def _strips(
    table: TablePlace, options: Element, elements: dict[str, Settings], area: Area
) -> Iterator[tuple[Area, Settings]]:
    """The more particular ones first, since a cell keeps what it already has."""
    whole = table.ref.area
    body = whole._replace(top=whole.top + table.header, bottom=whole.bottom - table.totals)
    if table.header:
        yield whole._replace(bottom=whole.top), elements["header"]
    if table.totals:
        yield whole._replace(top=whole.bottom), elements["totals"]
    for option, column in (("showFirstColumn", whole.left), ("showLastColumn", whole.right)):
        if is_true(options.get(option)):
            yield body._replace(left=column, right=column), {"bold": True}
    if is_true(options.get("showRowStripes")):
        yield from (
            (body._replace(top=row, bottom=row), elements["stripe"]) for row in body.rows[::2] if row in area.rows
        )
    if is_true(options.get("showColumnStripes")):
        yield from ((body._replace(left=column, right=column), elements["stripe"]) for column in body.columns[::2])
    yield whole, elements["table"]


def paint_table_styles(sheet: Sheet, area: Area) -> None:
    """Formats that cells have of their own stay on top, as in Excel."""
    workbook = sheet.workbook
    styles, colours = workbook.styles, Colours(workbook)

    @cache
    def painter(*settings: tuple[str, bool | int | float | str]) -> Callable[[int], int]:
        def paint(style: int) -> int:
            own = properties_of(styles, colours, style)
            unset = {name: value for name, value in settings if own[name] == PLAIN[name]}
            return derive_style(styles, colours, style, unset, workbook.package.strict)

        return cache(paint)

    for part, table in workbook.tables_on(sheet).items():
        options, shown = workbook.package.xml(part).find(f"{X}tableStyleInfo"), table.ref.area.intersection(area)
        if (
            options is not None
            and shown
            and shown.size <= _MOST_CELLS
            and (elements := _elements(options.get("name", ""), colours))
        ):
            strips = (
                (strip.intersection(shown), settings) for strip, settings in _strips(table, options, elements, shown)
            )
            restyle_areas(sheet, [(strip, painter(*settings.items())) for strip, settings in strips if strip])
