"""Numbers that are tied to the heading styles, so that every heading has one, also a later one."""

from collections.abc import Sequence
from typing import Any

from office_mcp.model.document import Document, Probe, State
from office_mcp.model.operation import Inverse, Primitive, not_kept
from office_mcp.word.package.digests import digest
from office_mcp.word.package.lists import ListLevel


class HeadingNumbersState(State):
    """For Heading 1 to Heading 9, the pattern of its number, such as `%1.%2`, and its list. None without a number."""

    patterns: list[str | None]
    lists: list[tuple[str, int] | None]

    def fingerprint(self) -> str:
        # Word gives lists new ids when it saves.
        return digest(self.patterns)


class HeadingNumbers(Probe[HeadingNumbersState]):
    """The numbers that the heading styles bring."""

    probe = "heading_numbers"
    state = HeadingNumbersState


class TieHeadingNumbers(Primitive):
    """Tie the first heading styles to the levels of a new list, and take the other heading styles out of theirs."""

    op = "tie_heading_numbers"
    public = False

    levels: list[ListLevel]
    lists: list[tuple[str, int] | None] = []
    """Only in a file's inverse, instead of `levels`: the list and level that each style had."""

    def targets(self) -> Sequence[Probe[Any]]:
        return [HeadingNumbers()]

    def inverse(self, document: Document) -> Inverse | None:
        was = document.read(HeadingNumbers()).lists
        if not any(was):
            return Inverse([TieHeadingNumbers(levels=[])])
        return None if document.is_live else Inverse([TieHeadingNumbers(levels=[], lists=was)])

    def confirm(self, document: Document) -> None:
        found = document.read(HeadingNumbers())
        wanted = [*(level.text for level in self.levels), *[None] * (9 - len(self.levels))]
        if found.lists != self.lists if self.lists else found.patterns != wanted:
            raise not_kept(self, found=found.patterns)
