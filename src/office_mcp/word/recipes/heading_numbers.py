"""Numbering headings."""

import re
from collections.abc import Iterator

from pydantic import Field

from office_mcp.model.document import Document
from office_mcp.model.operation import Operation, Recipe
from office_mcp.word.package.lists import heading_levels
from office_mcp.word.package.word_file import WordFile
from office_mcp.word.primitives.heading_numbers import TieHeadingNumbers
from office_mcp.word.primitives.tracking import TrackingOptions, require_unprotected, warn_if_tracking
from office_mcp.word.recipes.field_updates import RefreshFields

_TYPED_NUMBER = re.compile(r"\d{1,2}(\.\d{1,2})*\.?\s")


class NumberHeadings(Recipe):
    """Number headings 1, 1.1 and 1.1.1 through their styles, so that a heading added later is numbered too."""

    op = "number_headings"
    example = {"levels": 2}

    levels: int = Field(default=3, ge=0, le=9)
    """The deepest level of heading that has a number. 0 takes the numbers away."""

    def lower(self, document: Document) -> Iterator[Operation]:
        require_unprotected(document)
        warn_if_tracking(document, "a style's definition")
        file = document.file(WordFile)
        numbering = file.numbering()
        headings = {
            n: each
            for n, each in enumerate(file.paragraphs(), 1)
            if (numbering.outline_level(each) or 10) <= self.levels
        }
        document.report.change("headings_numbered", levels=self.levels, count=len(headings))
        if typed := [index for index, each in headings.items() if _TYPED_NUMBER.match(file.text(each))]:
            message = "These headings start with a typed number, and now show two. Remove it with delete_text."
            document.report.warn("typed_heading_numbers", message, count=len(typed), paragraphs=typed[:20])
        document.finish_with(RefreshFields(revision=TrackingOptions().revision(document)))
        yield TieHeadingNumbers(levels=heading_levels("decimal")[: self.levels])
