"""A deck's theme through COM."""

from office_mcp.com.dispatch import ComObject
from office_mcp.com.handlers import on_com
from office_mcp.com.themes import put_theme
from office_mcp.model.live import NativeUndo
from office_mcp.powerpoint.primitives.theme import WriteTheme


@on_com(WriteTheme)
def _write_theme(deck: ComObject, edit: WriteTheme) -> NativeUndo:
    return put_theme(deck.item("Designs", edit.master + 1).child("SlideMaster").child("Theme"), edit)
