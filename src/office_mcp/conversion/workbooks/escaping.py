"""Text on its way into a workbook's markup."""

from office_mcp.excel.package.markup import encode_attribute, encode_text
from office_mcp.ooxml.text import escape


def text_markup(text: str) -> str:
    return escape(encode_text(text))


def attribute_markup(text: str) -> str:
    """For use between double quotes."""
    return escape(encode_attribute(text)).replace('"', "&quot;")
