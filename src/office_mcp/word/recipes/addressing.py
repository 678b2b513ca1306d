"""The arguments by which callers name text, paragraphs, or the place for new paragraphs."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Self

from pydantic import Field, model_validator

from office_mcp.common.matching import TextPattern
from office_mcp.errors import Code, OfficeError
from office_mcp.model.arguments import Arguments
from office_mcp.model.document import Document
from office_mcp.word.analysis.search import matches_in, nearest_passages, pattern_for, stories_to_search
from office_mcp.word.package.stories import BODY, StoryName
from office_mcp.word.primitives.anchors import (
    ParagraphAnchor,
    TextMatch,
    TextSpan,
    anchor_at,
    needles_for,
    no_such_paragraph,
    paragraph_count,
    paragraphs_at,
    paragraphs_of,
)

_LISTED = 10


def _no_match_error(stories: Mapping[str, Sequence[str]], quote: str) -> OfficeError:
    nearest = nearest_passages(stories, quote)
    return OfficeError(
        Code.ITEM_NOT_FOUND,
        "The text was not found. The nearest passages are:" if nearest else "The text was not found.",
        quote=nearest or None,
        fix="Quote the current text, within one paragraph, without its automatic number or any deleted words.",
    )


def _ambiguous_error(matches: Sequence[TextMatch], fix: str) -> OfficeError:
    listed = [{"occurrence": number, **match.describe()} for number, match in enumerate(matches[:_LISTED], 1)]
    return OfficeError(Code.AMBIGUOUS_TARGET, f"The text occurs {len(matches)} times.", quote=listed, fix=fix)


class TextTarget(Arguments):
    """Paragraphs by index, or quoted text, or quoted text within those paragraphs."""

    find: str | None = Field(default=None, min_length=1)
    """Text to look for, within one paragraph. Straight and curly quotes match each other, as do kinds of space."""
    paragraph: int | None = Field(default=None, ge=1)
    """A paragraph's index. With `find`, only look there."""
    through: int | None = Field(default=None, ge=1)
    """The last paragraph of a run that starts at `paragraph`."""
    story: StoryName | None = None
    """Such as `body`, `header:1:default` or `footnote:2`. An index means the body, and `find` looks everywhere."""
    occurrence: int | None = Field(default=None, ge=1)
    """Which match of `find` is meant."""
    all: bool = False
    """Every match of `find`. Without this or `occurrence`, several matches are refused."""
    match_case: bool = True
    """Whether `find` tells capitals from small letters."""
    whole_word: bool = False
    """Whether `find` skips matches inside a longer word."""

    @model_validator(mode="after")
    def _names_one_place(self) -> Self:
        if self.find is None and self.paragraph is None:
            raise ValueError("give `find` or `paragraph`")
        if self.through is not None and not (self.paragraph and self.paragraph <= self.through):
            raise ValueError("`through` needs a `paragraph` that is not after it")
        if self.occurrence and (self.all or self.find is None):
            raise ValueError("`occurrence` goes with `find`, and not with `all`")
        return self

    @property
    def _pattern(self) -> TextPattern:
        return pattern_for(self.find or "", self.match_case, self.whole_word)

    def _indexes(self, document: Document) -> range:
        assert self.paragraph
        story = self.story or BODY
        if self.through and self.through > paragraph_count(document, story):
            raise no_such_paragraph(document, story)
        return range(self.paragraph, (self.through or self.paragraph) + 1)

    def matches(self, document: Document) -> list[TextMatch]:
        story = self.story or BODY
        if self.find is None:
            indexes = self._indexes(document)
            whole = zip(indexes, paragraphs_at(document, story, indexes), strict=True)
            return [TextMatch(story, index, each.text, 0, len(each.text)) for index, each in whole]
        stories = stories_to_search(document, self._pattern, story if self.paragraph else self.story)
        if not any(stories.values()) or (self.through or self.paragraph or 0) > len(stories.get(story, ())):
            raise no_such_paragraph(document, story)
        found = list(matches_in(stories, self._pattern))
        if self.paragraph:
            found = [match for match in found if self.paragraph <= match.index <= (self.through or self.paragraph)]
        if not found:
            raise _no_match_error(stories, self.find)
        if self.occurrence:
            if self.occurrence > len(found):
                noun = "matches" if len(found) > 1 else "match"
                raise OfficeError(Code.ITEM_NOT_FOUND, f"The text has {len(found)} {noun}.")
            found = [found[self.occurrence - 1]]
        if len(found) > 1 and not self.all:
            raise _ambiguous_error(found, 'Quote more of it, or add `paragraph`, `occurrence` or "all": true.')
        return list(self._exact(document, found)) if document.is_live else found

    def _exact(self, document: Document, matches: Sequence[TextMatch]) -> Iterator[TextMatch]:
        """The same matches in the paragraphs' XML, whose text can have symbols that Word's plain text lacks."""
        for match, paragraph in zip(matches, paragraphs_of(document, matches), strict=True):
            rough, exact = ([m.span() for m in self._pattern.finditer(text)] for text in (match.text, paragraph.text))
            if len(rough) != len(exact):
                message = "The paragraph changed while it was read, or a symbol interrupts the text."
                raise OfficeError(Code.CONFLICT, message, quote=match.describe())
            yield TextMatch(match.story, match.index, paragraph.text, *exact[rough.index((match.start, match.end))])

    def spans(self, document: Document) -> list[TextSpan]:
        matches = self.matches(document)
        return [
            TextSpan(**vars(match), needles=needles_for(paragraph.map, match.start, match.end))
            for match, paragraph in zip(matches, paragraphs_of(document, matches), strict=True)
        ]

    def anchors(self, document: Document) -> list[ParagraphAnchor]:
        """The paragraphs that hold the matches, each once."""
        texts = {(match.story, match.index): match.text for match in self.matches(document)}
        return [ParagraphAnchor(story=story, index=index, text=text) for (story, index), text in texts.items()]


def resolve_paragraph(document: Document, story: str, place: int | str) -> int:
    """A paragraph's index, from an index or from text that only it has. Raises if no one paragraph has the text."""
    # Some clients send every argument as text.
    if isinstance(place, int) or (place.isdecimal() and len(place) < 10):
        return int(place)
    pattern = pattern_for(place)
    stories = stories_to_search(document, pattern, story)
    found = list({match.index: match for match in matches_in(stories, pattern)}.values())
    if not found:
        raise _no_match_error(stories, place)
    if len(found) > 1:
        raise _ambiguous_error(found, "Quote more of the paragraph, or give its index.")
    return found[0].index


class BlockPosition(Arguments):
    """Where new paragraphs or tables go."""

    after: int | str | None = None
    """The paragraph to follow: its index, or text that only it has. By default the last; 0 is the very start."""
    before: int | str | None = None
    """The paragraph to precede, instead."""
    story: StoryName = BODY
    """Such as `body`, `header:1:default` or `footnote:2`."""

    @model_validator(mode="after")
    def _names_one_side(self) -> Self:
        if self.after is not None and self.before is not None:
            raise ValueError("give `after` or `before`, not both")
        if "" in (self.after, self.before) or self.before in (0, "0"):
            raise ValueError("paragraphs count from 1, and a quote cannot be empty")
        if any(isinstance(place, int) and place < 0 for place in (self.after, self.before)):
            raise ValueError("paragraphs count from 1")
        return self

    def neighbour(self, document: Document) -> tuple[int, bool]:
        """The index of the neighbouring paragraph, and whether the new content goes before it."""
        if (place := self.after if self.before is None else self.before) is None:
            return paragraph_count(document, self.story) or 1, False
        index = resolve_paragraph(document, self.story, place)
        return index or 1, self.before is not None or not index

    def anchor(self, document: Document) -> tuple[ParagraphAnchor, bool]:
        """The same, with the paragraph's text."""
        index, before = self.neighbour(document)
        return anchor_at(document, self.story, index), before
