"""The view that searches for text."""

from pydantic import Field

from office_mcp.model.arguments import Json
from office_mcp.model.document import Document
from office_mcp.model.view import Paging, View
from office_mcp.word.analysis.locations import clause_numbers
from office_mcp.word.analysis.patterns import RegexPattern
from office_mcp.word.analysis.search import matches_in, nearest_passages, pattern_for, stories_to_search
from office_mcp.word.package.shortening import shorten
from office_mcp.word.package.stories import BODY, StoryName
from office_mcp.word.primitives.anchors import TextMatch, no_such_story


class FindView(View, Paging):
    """Matches of a text in every story, with context. They are the ones that `replace_text` would count."""

    view = "find"
    example = {"find": "Supplier", "whole_word": True}

    find: str = Field(min_length=1)
    """Text to look for, within one paragraph. Straight and curly quotes match each other, as do kinds of space."""
    story: StoryName | None = None
    """Only look here, such as in the `body`."""
    match_case: bool = True
    """Whether to tell capitals from small letters."""
    whole_word: bool = False
    """Whether to skip matches inside a longer word."""
    regex: bool = False
    """`find` is a regular expression, such as `\\d+ days`."""
    context: int = Field(default=60, ge=0, le=2_000)
    """Characters to show on each side."""

    def render(self, document: Document) -> Json:
        pattern = pattern_for(self.find, self.match_case, self.whole_word)
        if self.regex:
            pattern = RegexPattern(self.find, match_case=self.match_case, whole_word=self.whole_word)
        stories = stories_to_search(document, pattern, self.story)
        if self.story and not stories[self.story]:
            raise no_such_story(self.story)
        matches = list(matches_in(stories, pattern))
        in_body = [match.index for match in matches[self.offset :] if match.story == BODY]
        clauses = clause_numbers(document, max(in_body)) if in_body else {}

        def facts(occurrence: int, match: TextMatch) -> Json:
            text = shorten(match.text[match.start : match.end])
            clause = {"clause": clauses[match.index]} if match.story == BODY and match.index in clauses else {}
            return {"occurrence": occurrence, "text": text} | match.describe(self.context) | clause

        remaining = (facts(*each) for each in enumerate(matches[self.offset :], self.offset + 1))
        listed, page = self.page(remaining, len(matches))
        return {"matches": listed, "page": page} | (
            {} if matches or self.regex else {"nearest": nearest_passages(stories, self.find)}
        )
