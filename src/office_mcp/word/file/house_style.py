"""A package's style definitions and theme."""

from lxml import etree

from office_mcp.model.app import on_file
from office_mcp.ooxml import xml
from office_mcp.ooxml.theme import ensure_theme
from office_mcp.word.package.word_file import WordFile
from office_mcp.word.package.wordml import make
from office_mcp.word.primitives.house_style import Design, DesignState, SetDesign


@on_file(Design)
def _read(file: WordFile, probe: Design) -> DesignState:
    styles, theme = file.part("styles"), file.part("theme")
    return DesignState(
        styles=etree.tostring(make("styles") if styles is None else styles, encoding="unicode"),
        theme=None if theme is None else etree.tostring(theme, encoding="unicode"),
    )


@on_file(SetDesign)
def _write(file: WordFile, edit: SetDesign) -> None:
    file.edit()
    package = file.package
    for kind, markup in (("styles", edit.styles), ("numbering", edit.numbering)):
        if markup:
            file.edit_part(kind)
            package.put(package.related(file.main_part, kind) or "", xml.parse(markup))
    file.newest_list = None
    if edit.theme is None:
        package.unrelate(file.main_part, *(link.id for link in package.relationships(file.main_part, "theme")))
    else:
        ensure_theme(package, "word")
        package.put(package.related(file.main_part, "theme") or "", xml.parse(edit.theme))
