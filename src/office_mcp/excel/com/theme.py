"""A workbook's theme through COM."""

from office_mcp.com.dispatch import ComObject
from office_mcp.com.handlers import on_com
from office_mcp.com.themes import put_theme
from office_mcp.excel.primitives.theme import WriteTheme
from office_mcp.model.live import NativeUndo


@on_com(WriteTheme)
def _write_theme(book: ComObject, edit: WriteTheme) -> NativeUndo:
    return put_theme(book.child("Theme"), edit)
