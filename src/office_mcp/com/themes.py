"""Changing an OfficeTheme object, which all three applications share."""

from office_mcp.com.dispatch import ComObject, colour_number
from office_mcp.common.colours import THEME_COLOURS
from office_mcp.model.live import NativeUndo
from office_mcp.model.themes import ThemeEdit

# MsoThemeColorSchemeIndex counts the elements in the order of the file.
_SCHEME_INDEXES = {element: index for index, element in enumerate(THEME_COLOURS.values(), 1)}
_FONT_SCHEMES = {"heading": "MajorFont", "body": "MinorFont"}
_MSO_THEME_LATIN = 1


def put_theme(theme: ComObject, edit: ThemeEdit) -> NativeUndo:
    """Reports Office's own undo as unreliable, since nothing says that it takes these changes back."""
    for element, value in edit.colors.items():
        theme.child("ThemeColorScheme").child("Colors", _SCHEME_INDEXES[element]).put("RGB", colour_number(value))
    for role, typeface in edit.fonts.items():
        theme.child("ThemeFontScheme").item(_FONT_SCHEMES[role], _MSO_THEME_LATIN).put("Name", typeface)
    return "unreliable"
