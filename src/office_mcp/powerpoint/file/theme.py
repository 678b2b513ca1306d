"""A master's theme in a package."""

from office_mcp.model.app import on_file
from office_mcp.ooxml.theme import write_theme
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.primitives.theme import WriteTheme


@on_file(WriteTheme)
def _write_theme(deck: Deck, edit: WriteTheme) -> None:
    deck.edit_design()
    write_theme(deck.package, edit.colors, edit.fonts, edit.master)
