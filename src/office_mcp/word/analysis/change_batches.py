"""Telling which tracked changes can be resolved together with the same outcome as one after another."""

from collections.abc import Sequence

from office_mcp.word.package.changes import ChangeIndex, TrackedChange
from office_mcp.word.package.wordml import TEXT_BOXES, w

_OTHER_STORIES = (*TEXT_BOXES, *map(w, ("footnoteReference", "endnoteReference")))


def _may_remove_paragraphs(change: TrackedChange) -> bool:
    return change.type.startswith(("row", "cell")) or any(mark.text == "¶" for mark in change.marks)


class ChangeBatch:
    """Changes that were chosen from one listing and are not resolved yet."""

    def __init__(self, index: ChangeIndex) -> None:
        self.index = index
        self.chosen: list[TrackedChange] = []
        self.ids: set[str] = set()
        self.has_removed_notes = False
        """Whether it may take a note or a text box away, after which the others have new names."""
        self._marks: set[object] = set()
        self._joining: set[tuple[str, int]] = set()
        self._first_removal: dict[str, int] = {}

    def add(self, changes: Sequence[TrackedChange]) -> None:
        self.chosen += changes
        for change in changes:
            self.ids.add(change.id)
            self._marks.update(mark.element for mark in change.marks)
            holders = (mark.element for mark in change.marks)
            self.has_removed_notes |= any(next(each.iter(*_OTHER_STORIES), None) is not None for each in holders)
            if _may_remove_paragraphs(change):
                first = min(mark.paragraph for mark in change.marks)
                self._first_removal[change.story] = min(first, self._first_removal.get(change.story, first))
                self._joining.update((change.story, mark.paragraph + step) for mark in change.marks for step in (0, 1))

    def has_shifted(self, story: str, paragraph: int) -> bool:
        """Whether this index may mean another paragraph once the batch is resolved."""
        return paragraph >= self._first_removal.get(story, paragraph + 1)

    def affects(self, changes: Sequence[TrackedChange]) -> bool:
        """Whether any of these is in the batch, inside one that is, or in a paragraph that may be joined to another."""
        return any(
            (change.story, mark.paragraph) in self._joining
            or not self._marks.isdisjoint([mark.element, *mark.element.iterancestors()])
            for change in changes
            for mark in change.marks
        )
