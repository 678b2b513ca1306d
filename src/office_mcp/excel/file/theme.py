"""A workbook's theme in a package."""

from lxml import etree

from office_mcp.excel.package.markup import X
from office_mcp.excel.package.workbook import Workbook
from office_mcp.excel.primitives.theme import WriteTheme
from office_mcp.model.app import on_file
from office_mcp.ooxml.theme import ensure_theme, read_theme_fonts, write_theme
from office_mcp.ooxml.xml import Element

_ROLES = {"major": "heading", "minor": "body"}


def _tie_default_font(fonts: list[Element], earlier: str) -> None:
    """A default font that merely names the theme's follows it from now on, as in a workbook that Excel made."""
    untied = [
        font
        for font in fonts
        if font.find(f"{X}scheme") is None and any(name.get("val") == earlier for name in font.iterfind(f"{X}name"))
    ]
    if fonts and fonts[0] in untied:
        for font in untied:
            etree.SubElement(font, f"{X}scheme", val="minor")


@on_file(WriteTheme)
def _write_theme(workbook: Workbook, edit: WriteTheme) -> None:
    ensure_theme(workbook.package, "xl")
    fonts = workbook.styles.edit_entries("fonts") if edit.fonts else []
    if "body" in edit.fonts:
        _tie_default_font(fonts, read_theme_fonts(workbook.package).get("body", ""))
    # Excel stores the typeface beside the tie, and other readers know only the typeface.
    for font in fonts:
        scheme, name = font.find(f"{X}scheme"), font.find(f"{X}name")
        if scheme is not None and name is not None and (role := _ROLES.get(scheme.get("val", ""))) in edit.fonts:
            name.set("val", edit.fonts[str(role)])
    write_theme(workbook.package, edit.colors, edit.fonts)
