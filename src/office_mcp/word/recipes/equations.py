"""Inserting equations."""

from collections.abc import Iterator
from typing import Annotated, Self

from pydantic import Field, model_validator

from office_mcp.model.arguments import Text
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation
from office_mcp.word.package.equations import EQUATION_LABEL, MOST_LATEX, display_equation, equation, numbered_equation
from office_mcp.word.package.fragments import Fragment
from office_mcp.word.package.shortening import shorten
from office_mcp.word.package.stories import describe_location
from office_mcp.word.package.wordml import make
from office_mcp.word.recipes.bookmarks import BookmarkName
from office_mcp.word.recipes.captions import plan_number
from office_mcp.word.recipes.placement import BlockRecipe, InlinePosition
from office_mcp.word.recipes.text import tracking_facts


class InsertEquation(BlockRecipe):
    """Insert a native equation from LaTeX, in a paragraph of its own or within one."""

    op = "insert_equation"
    example = {"latex": r"NPV = \sum_{t=1}^{n} \frac{C_t}{(1+r)^t}", "after": "The fees are"}

    latex: Annotated[Text, Field(min_length=1, max_length=MOST_LATEX)]
    """What would stand between the dollar signs."""
    numbered: bool = False
    """Put its number, such as (2), at the right margin."""
    bookmark: BookmarkName | None = None
    """Numbers it and names its "(2)", for insert_cross_reference."""
    at: InlinePosition | None = None
    """A place within a paragraph, instead of `after` or `before`."""

    @model_validator(mode="after")
    def _goes_in_one_place(self) -> Self:
        if self.at and (self.after is not None or self.before is not None or self.numbered or self.bookmark):
            raise ValueError("`at` goes with none of `after`, `before`, `numbered` and `bookmark`")
        return self

    def lower(self, document: Document) -> Iterator[Operation]:
        return self._insert_at(document, self.at) if self.at else super().lower(document)

    def _insert_at(self, document: Document, place: InlinePosition) -> Iterator[Operation]:
        span, revision, fragment = place.span(document), self.revision(document), Fragment()
        fragment.blocks = [make("p", equation(self.latex))]
        facts = describe_location(span.story, span.index) | tracking_facts(document, revision)
        document.report.change("equation_inserted", **facts, latex=shorten(self.latex))
        yield place.plan_insertion(span, fragment, revision)

    def insert(self, document: Document) -> Iterator[Operation]:
        fragment = Fragment()
        if self.numbered or self.bookmark:
            number = plan_number(document, self, EQUATION_LABEL, self.bookmark)
            fragment.blocks = [numbered_equation(fragment, self.latex, number, self.bookmark, self.room(document)[0])]
        else:
            fragment.blocks = [display_equation(fragment, self.latex)]
        placed = self.plan_insertion(document, fragment)
        self.report(document, "equation_inserted", placed, latex=shorten(self.latex))
        yield placed
