"""Text from a .doc file on its way into markup."""

from office_mcp.ooxml.text import escape


def text_markup(text: str) -> str:
    """Joins the halves of rare characters, which the file's positions count apart."""
    return escape(text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace"))


def attribute_markup(text: str) -> str:
    return text_markup(text).replace('"', "&quot;")
