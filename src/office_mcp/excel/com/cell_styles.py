"""Named cell styles through COM."""

from office_mcp.com.dispatch import ComObject
from office_mcp.com.handlers import on_com
from office_mcp.excel.cells.addresses import Area
from office_mcp.excel.com.formats import paint
from office_mcp.excel.com.ranges import range_on, sheet_of, undone_on_failure
from office_mcp.excel.primitives.cell_styles import ApplyCellStyles, PutCellStyle, StyleDefinition

_INCLUDES = {
    "number_format": "IncludeNumber",
    "font": "IncludeFont",
    "fill": "IncludePatterns",
    "border": "IncludeBorder",
    "alignment": "IncludeAlignment",
    "protection": "IncludeProtection",
}


def _define(style: ComObject, definition: StyleDefinition) -> None:
    for name, value in definition.settings.items():
        # Naming a font would untie it from the theme.
        if name != "font" or style.child("Font").get("Name") != value:
            paint(style, Area.at(1, 1), name, value, definition.theme_colors.get(name))
    for part, member in _INCLUDES.items():
        style.put(member, part in definition.parts)


@on_com(PutCellStyle)
def _put(book: ComObject, put: PutCellStyle) -> None:
    if put.definition is None:
        book.item("Styles", put.name).get("Delete")
    elif not put.is_new:
        _define(book.item("Styles", put.name), put.definition)
    else:
        style = book.child("Styles").child("Add", put.name)
        with undone_on_failure(lambda: style.get("Delete")):
            _define(style, put.definition)


@on_com(ApplyCellStyles)
def _apply(book: ComObject, change: ApplyCellStyles) -> None:
    for area, name in change.areas:
        range_on(sheet_of(book, change.sheet), Area.of(area)).put("Style", name)
