"""A document's theme in a package."""

import colorsys
from collections.abc import Mapping

from pydantic.alias_generators import to_camel

from office_mcp.common.colours import THEME_COLOURS, to_channels, to_hex
from office_mcp.model.app import on_file
from office_mcp.ooxml.package import Package
from office_mcp.ooxml.theme import ensure_theme, read_theme_fonts, write_theme
from office_mcp.ooxml.xml import Element, child_in_order
from office_mcp.word.package.theme import scheme_element
from office_mcp.word.package.word_file import WordFile
from office_mcp.word.package.wordml import W, make, set_property, val, w
from office_mcp.word.primitives.theme import WriteTheme

_FORMATTED_PARTS = ("styles", "numbering", "header", "footer", "footnotes", "endnotes", "comments")
_UNMAPPED = {"dark1": "dk1", "light1": "lt1", "dark2": "dk2", "light2": "lt2"}
_HEADING_STYLES = ("title", *(f"heading {level}" for level in range(1, 10)))
_AFTER_PARAGRAPH_FORMAT = ["rPr", "tblPr", "trPr", "tcPr", "tblStylePr"]


def _shaded(colour: str, tint: str | None, shade: str | None) -> str:
    """Applies a tint or a shade as ISO 29500-1, 17.3.2.6 says. Each is a byte in hexadecimal."""
    hue, light, saturation = colorsys.rgb_to_hls(*to_channels(colour))
    if tint:
        light = 1 - (1 - light) * int(tint, 16) / 255
    elif shade:
        light *= int(shade, 16) / 255
    return to_hex(list(colorsys.hls_to_rgb(hue, light, saturation)))[1:]


def _refresh_stored_colours(package: Package, colours: Mapping[str, str]) -> None:
    """Word stores a value beside each theme colour, and other readers know only the value."""
    elements = _UNMAPPED | {to_camel(name): scheme_element(package, name) for name in THEME_COLOURS}
    changed = {name: colours[element] for name, element in elements.items() if element in colours}
    links = package.relationships(package.main_part)
    others = [link.target for link in links if link.kind in _FORMATTED_PARTS and link.target in package]
    for part in (package.main_part, *others):
        for each in package.xml(part).xpath("//*[@w:themeColor or @w:themeFill]", namespaces={"w": W}):
            stored = "val" if each.tag == w("color") else "color"
            for tie, value, prefix in (("themeColor", stored, "theme"), ("themeFill", "fill", "themeFill")):
                if colour := changed.get(each.get(w(tie), "")):
                    package.edit(part)
                    each.set(w(value), _shaded(colour, each.get(w(f"{prefix}Tint")), each.get(w(f"{prefix}Shade"))))


def _tie_default_font(styles: Element, earlier: Mapping[str, str]) -> None:
    """A default font that merely names the theme's follows it from now on, as in a document that Word made."""
    default = styles.find(f"{w('docDefaults')}/{w('rPrDefault')}/{w('rPr')}/{w('rFonts')}")
    if default is None or default.get(w("asciiTheme")) or {default.get(w("ascii"))} != set(earlier.values()):
        return
    for slot in ("ascii", "hAnsi"):
        default.attrib.pop(w(slot), None)
        default.set(w(f"{slot}Theme"), "minorHAnsi")
    named = {(val(style, "name") or "").lower(): style for style in styles.iterfind(w("style"))}
    own_font = f"{w('rPr')}/{w('rFonts')}"
    if "normal" in named and named["normal"].find(own_font) is not None:
        return
    for style in (named[name] for name in _HEADING_STYLES if name in named and named[name].find(own_font) is None):
        properties = child_in_order(style, w("rPr"), _AFTER_PARAGRAPH_FORMAT)
        set_property(properties, make("rFonts", asciiTheme="majorHAnsi", hAnsiTheme="majorHAnsi"))


@on_file(WriteTheme)
def _write_theme(file: WordFile, edit: WriteTheme) -> None:
    file.edit()
    ensure_theme(file.package, "word")
    if edit.fonts:
        _tie_default_font(file.edit_part("styles"), read_theme_fonts(file.package))
    write_theme(file.package, edit.colors, edit.fonts)
    _refresh_stored_colours(file.package, edit.colors)
