"""Captions: the arguments that give a new picture, chart or table one, and adding one to what is there."""

from collections.abc import Iterator
from typing import ClassVar, Literal, Self

from pydantic import model_validator

from office_mcp.errors import Code, OfficeError
from office_mcp.model.arguments import Text
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation
from office_mcp.ooxml.xml import Element
from office_mcp.word.package.captions import CaptionLabel, caption_paragraph, sequence_name
from office_mcp.word.package.fields import UNKNOWN_RESULT, fields_in
from office_mcp.word.package.formats import ParagraphFormat
from office_mcp.word.package.fragments import Fragment
from office_mcp.word.package.objects import DRAWINGS
from office_mcp.word.package.runs import runs_for
from office_mcp.word.package.shortening import shorten
from office_mcp.word.package.stories import BODY
from office_mcp.word.package.word_file import WordFile
from office_mcp.word.primitives.anchors import paragraphs_at
from office_mcp.word.primitives.bookmarks import BookmarksNamed
from office_mcp.word.primitives.formatting import FormatAnchored
from office_mcp.word.primitives.reading import Paragraphs
from office_mcp.word.recipes.bookmarks import BookmarkName
from office_mcp.word.recipes.field_updates import RefreshFields
from office_mcp.word.recipes.placement import BlockRecipe


def captions_before(document: Document, place: BlockRecipe, label: str) -> int:
    """How many captions with this label precede the place."""
    file, (anchor, before) = document.file(WordFile), place.anchor(document)
    earlier = set(file.paragraphs()[: anchor.index - before])
    numbers = (each for each in fields_in(file.body) if each.name == "SEQ" and each.paragraph in earlier)
    return sum(each.argument.casefold() == sequence_name(label).casefold() for each in numbers)


def require_free_bookmark(document: Document, name: str | None) -> None:
    if name and document.read(BookmarksNamed(names=[name])).present[0]:
        raise OfficeError(Code.INVALID_ARGUMENT, "A bookmark already has that name.", quote=name, fix="Choose another.")


def plan_number(document: Document, place: BlockRecipe, label: str, bookmark: str | None) -> str:
    """The number to write in a new caption. The end of the transaction corrects it, with all that follow it."""
    if place.story != BODY:
        raise OfficeError(Code.INVALID_ARGUMENT, "A numbered caption goes in the body.", quote=place.story)
    require_free_bookmark(document, bookmark)
    document.finish_with(RefreshFields(revision=place.revision(document)))
    # Counting reads the whole document, but spares an open one a second write.
    return str(captions_before(document, place, label) + 1) if document.is_live else UNKNOWN_RESULT


class CaptionedRecipe(BlockRecipe):
    """A recipe that inserts something which may have a caption."""

    usual_label: ClassVar[str] = "Figure"

    caption: Text | None = None
    """A paragraph in the Caption style, below a picture or a chart and above a table."""
    label: CaptionLabel | None = None
    """Numbers the caption, as in "Figure 2. Sales". Later captions and the references to them are renumbered."""
    bookmark: BookmarkName | None = None
    """Numbers the caption and names its "Figure 2", for insert_cross_reference."""

    @property
    def has_caption(self) -> bool:
        return bool(self.caption or self.label or self.bookmark)

    def captions(
        self, document: Document, fragment: Fragment, above: bool = False, align: str | None = None
    ) -> list[Element]:
        """The caption's paragraph, if there is to be one."""
        if not self.has_caption:
            return []
        label = self.label or (self.usual_label if self.bookmark else None)
        number = plan_number(document, self, label, self.bookmark) if label else ""
        return [caption_paragraph(fragment, runs_for(self.caption or ""), label, number, self.bookmark, above, align)]


class InsertCaption(BlockRecipe):
    """Add a numbered caption to a picture, a chart or a table that is there. Later captions are renumbered."""

    op = "insert_caption"
    example = {"text": "Monthly fees", "label": "Table", "bookmark": "Fees", "after": "The fees are"}

    text: Text = ""
    """What follows the number."""
    label: CaptionLabel = "Figure"
    """The word before the number. Each label counts on its own."""
    bookmark: BookmarkName | None = None
    """Names its "Figure 2", for insert_cross_reference."""
    align: Literal["left", "center", "right"] | None = None
    """Of the caption."""

    @model_validator(mode="after")
    def _has_a_place(self) -> Self:
        if self.after is None and self.before is None:
            raise ValueError("give `after` or `before`, such as the picture's paragraph or the one before the table")
        return self

    def insert(self, document: Document) -> Iterator[Operation]:
        (anchor, before), fragment = self.anchor(document), Fragment()
        number = plan_number(document, self, self.label, self.bookmark)
        (beside,) = paragraphs_at(document, BODY, [anchor.index])
        has_picture = next(beside.element.iter(*DRAWINGS), None) is not None
        following = document.read(Paragraphs(indexes=[anchor.index + 1])).found[0]
        heads_table = not before and not has_picture and bool(following and following.in_table and not beside.in_table)
        above = heads_table or (before and has_picture)
        fragment.blocks = [
            caption_paragraph(fragment, runs_for(self.text), self.label, number, self.bookmark, above, self.align)
        ]
        placed = self.plan_insertion(document, fragment)
        self.report(document, "caption_inserted", placed, label=self.label, text=shorten(self.text))
        if has_picture and not before and document.can.set_keep_with_next:
            yield FormatAnchored(
                anchors=[anchor], format=ParagraphFormat(keep_with_next=True), revision=placed.revision
            )
        yield placed
