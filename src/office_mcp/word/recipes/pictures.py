"""Inserting pictures."""

from collections.abc import Iterator
from typing import Literal, Self

from pydantic import model_validator

from office_mcp.model.arguments import Text
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation
from office_mcp.ooxml.pictures import load_picture
from office_mcp.word.package.floating import Wrap, make_floating
from office_mcp.word.package.formats import Offset
from office_mcp.word.package.fragments import Fragment, size_to_fit
from office_mcp.word.package.stories import describe_location
from office_mcp.word.recipes.captions import CaptionedRecipe
from office_mcp.word.recipes.placement import InlinePosition, SizeInPoints
from office_mcp.word.recipes.text import tracking_facts


class InsertImage(CaptionedRecipe):
    """Insert a picture, in a paragraph of its own or within one. Without a size it has its own, shrunk to fit."""

    op = "insert_image"
    example = {"path": "chart.png", "alt_text": "Revenue by quarter", "width": 300, "after": "as the chart shows"}

    path: str | None = None
    """A PNG, JPEG, GIF, BMP, TIFF or WebP file."""
    base64: str | None = None
    """The picture's bytes, instead of `path`."""
    alt_text: Text = ""
    """A description for people who cannot see the picture."""
    width: SizeInPoints | None = None
    """With only one of `width` and `height`, the picture keeps its proportions."""
    height: SizeInPoints | None = None
    """In points, like `width`."""
    align: Literal["left", "center", "right"] | None = None
    """Of the picture's own paragraph, or of a floating picture in its column."""
    at: InlinePosition | None = None
    """A place within a paragraph, instead of `after` or `before`."""
    wrap: Wrap | None = None
    """Makes it float, anchored to the paragraph of `at`, and says how text flows around it."""
    left: Offset | None = None
    """Of a floating picture, from the left edge of the column, instead of `align`."""
    top: Offset = 0
    """Of a floating picture, from the top of its paragraph."""

    @model_validator(mode="after")
    def _goes_in_one_place(self) -> Self:
        if self.at and (self.after is not None or self.before is not None or self.has_caption):
            raise ValueError("`at` goes with none of `after`, `before` and a caption")
        if self.wrap and (self.has_caption or (self.align and self.left is not None)):
            raise ValueError("a floating picture has no caption, and has `align` or `left`, not both")
        if not self.wrap and (self.left is not None or self.top or (self.at and self.align)):
            raise ValueError("`left`, `top`, and `align` with `at`, are for a picture with `wrap`")
        return self

    def lower(self, document: Document) -> Iterator[Operation]:
        return self.insert(document) if self.at else super().lower(document)

    def _room(self, document: Document) -> tuple[float, float]:
        span = self.at.span(document) if self.at else None
        return (self.model_copy(update={"story": span.story, "after": span.index}) if span else self).room(document)

    def insert(self, document: Document) -> Iterator[Operation]:
        picture, fragment = load_picture(document.settings, path=self.path, encoded=self.base64), Fragment()
        if self.width and self.height:
            size = self.width, self.height
        else:
            size = (
                picture.fit(self.width, self.height)
                if self.width or self.height
                else size_to_fit(picture, lambda: self._room(document))
            )
        if not self.alt_text.strip():
            document.report.warn("no_alt_text", "The picture has no alt_text, so a screen reader cannot describe it.")
        run, facts = fragment.picture(picture, size, self.alt_text), dict[str, object](width=size[0], height=size[1])
        if self.wrap:
            make_floating(run, self.wrap, self.align or self.left or 0, self.top)
            facts["wrap"] = self.wrap
        align = None if self.wrap else self.align
        fragment.blocks = [fragment.paragraph(run, align=align, keep_with_next=self.has_caption or None)]
        if self.at:
            span, revision = self.at.span(document), self.revision(document)
            where = describe_location(span.story, span.index)
            document.report.change("image_inserted", **where, **facts, **tracking_facts(document, revision))
            yield self.at.plan_insertion(span, fragment, revision)
            return
        fragment.blocks += self.captions(document, fragment, align=self.align)
        self.report(document, "image_inserted", placed := self.plan_insertion(document, fragment), **facts)
        yield placed
