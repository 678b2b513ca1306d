"""Inserting Markdown."""

from collections.abc import Iterator
from typing import Annotated

from pydantic import Field

from office_mcp.errors import Code, OfficeError
from office_mcp.model.arguments import Json, Text
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation
from office_mcp.ooxml.pictures import Picture, decode_picture, load_picture
from office_mcp.word.package.formats import Name
from office_mcp.word.package.fragments import Fragment
from office_mcp.word.package.markdown import MarkdownConverter
from office_mcp.word.package.shortening import shorten
from office_mcp.word.package.stylesheet import StyleChoice
from office_mcp.word.package.wordml import P, w
from office_mcp.word.primitives.bookmarks import BookmarksNamed
from office_mcp.word.primitives.styles import choose_style
from office_mcp.word.recipes.pictures import size_to_fit
from office_mcp.word.recipes.placement import BlockRecipe

_MOST_MARKDOWN = 2_000_000


def _defined_style(document: Document, name: str, kind: str) -> StyleChoice:
    if not (style := choose_style(document, name, kind)).defined:
        fix = "Insert it without, then apply the style with format_paragraphs or format_table."
        raise OfficeError(Code.ITEM_NOT_FOUND, "The document does not use that style yet.", quote=name, fix=fix)
    return style


class InsertMarkdown(BlockRecipe):
    """Insert Markdown as real headings, lists, tables, links, quotations, code and pictures, in the document's styles.

    A picture's address is a path or a `data:` address; nothing is fetched. HTML stays text, except `<br>`.
    """

    op = "insert_markdown"
    example = {"markdown": "## Fees\n\n1. Invoices are **monthly**.\n2. See [the rates](https://example.com/rates)."}

    markdown: Annotated[Text, Field(max_length=_MOST_MARKDOWN)]
    """CommonMark, with tables and strikethrough."""
    style: Name | None = None
    """A paragraph style for ordinary text, instead of Normal."""
    bullet_style: Name | None = None
    """One of the document's styles that brings its own bullet, for the outermost items."""
    number_style: Name | None = None
    """Likewise for numbered items, which then continue that style's numbering."""
    table_style: Name | None = None
    """A table style, instead of a plain grid."""

    def insert(self, document: Document) -> Iterator[Operation]:
        names = {"paragraph": self.style, "bullet": self.bullet_style, "number": self.number_style}
        styles = {role: _defined_style(document, name, "paragraph") for role, name in names.items() if name}
        styles |= {"table": _defined_style(document, self.table_style, "table")} if self.table_style else {}

        def picture_at(address: str) -> tuple[Picture, tuple[float, float]]:
            if address.lower().startswith(("http:", "https:")):
                fix = "Save the picture as a file and give its path."
                raise OfficeError(Code.INVALID_ARGUMENT, "Pictures are not fetched.", quote=address, fix=fix)
            embedded = address.startswith("data:")
            picture = decode_picture(address) if embedded else load_picture(document.settings, path=address)
            return picture, size_to_fit(picture, lambda: self.room(document))

        fragment, seed = Fragment(), f"{document.now} {self.anchor(document)[0].index}"
        fragment.blocks = MarkdownConverter(fragment, styles, picture_at, seed).blocks(self.markdown)
        if not fragment.blocks:
            raise OfficeError(Code.INVALID_ARGUMENT, "The Markdown has no content.")
        links = (link for block in fragment.blocks for link in block.iter(w("hyperlink")))
        anchors = sorted({name for link in links if (name := link.get(w("anchor"), "_top")) != "_top"})
        present = document.read(BookmarksNamed(names=anchors)).present if anchors else []
        for name in (name for name, found in zip(anchors, present, strict=True) if not found):
            message = "A link leads to a bookmark that the document does not have. add_bookmark makes one."
            document.report.warn("cross_reference_broken", message, bookmark=name)
        placed = self.plan_insertion(document, fragment)
        counts: Json = {"count": sum(1 for block in fragment.blocks for _ in block.iter(P))}
        counts["tables"] = sum(block.tag != P for block in fragment.blocks)
        self.report(document, "markdown_inserted", placed, **counts, text=shorten(self.markdown, 1000))
        yield placed
