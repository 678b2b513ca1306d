"""The primitive that accepts or rejects tracked changes."""

from collections.abc import Sequence
from typing import Any, Self

from pydantic import Field

from office_mcp.model.app import edit_file, read_file
from office_mcp.model.arguments import Arguments, Json
from office_mcp.model.document import Document, Probe
from office_mcp.model.operation import Primitive, not_kept
from office_mcp.word.package.digests import digest
from office_mcp.word.package.word_file import WordFile
from office_mcp.word.primitives.reading import FingerprintedState
from office_mcp.word.primitives.tracking import Review


class ChangeCountsState(FingerprintedState):
    """The ids of pending changes, and how much text is tracked."""

    ids: list[str]
    characters: dict[str, int]
    """In all the document's insertions, and in all its deletions."""

    def fingerprint(self) -> str:
        return digest(self.ids)


class ChangeCounts(Probe[ChangeCountsState]):
    """Which of these changes are pending. Office.js lists them too unreliably, so this is read from the file."""

    probe = "change_counts"
    state = ChangeCountsState

    ids: list[str] | None


class PickedChange(Arguments):
    """One tracked change to resolve, with the facts by which an open Word's list is searched for it."""

    id: str
    occurrence: int
    """Among the changes with this id, from 0."""
    story: str
    type: str
    """As Office.js has it."""
    author: str
    text: str
    position: int
    """Among the story's changes of this type and author, from 0."""
    among: int
    replaced: list[int] = Field(default=[], exclude=True)
    """For a deletion: the positions of those that an insertion by the same author directly follows."""
    with_insertion: bool = Field(default=False, exclude=True)
    """The insertion that follows this deletion is picked too."""


class ResolveChanges(Primitive):
    """Accept or reject the picked changes, or all of them."""

    op = "resolve_changes"
    public = False

    accept: bool
    picks: list[PickedChange]
    everything: bool
    stories: list[str]
    stretches: dict[str, tuple[int, int]] = Field(default={}, exclude=True)
    """The only paragraphs of a story whose changes a pane may list. Its picks count within them."""
    leaves: dict[str, int] | None = None
    """The characters that should stay tracked, since Word may draw a change's bounds otherwise. Filled in by `bind`."""
    pending: int = 0
    """How many changes with the picked ids should be left."""

    @property
    def _counts(self) -> ChangeCounts:
        return ChangeCounts(ids=None if self.everything else sorted({pick.id for pick in self.picks}))

    def bind(self, document: Document) -> Self:
        if self.everything:
            return self
        if not document.is_live:
            ids = document.read(self._counts).ids
            known = set(ids)
            return self.model_copy(update={"pending": len(ids) - sum(pick.id in known for pick in self.picks)})
        edit_file(trial := document.scratch(WordFile), self)
        left = read_file(trial, self._counts)
        return self.model_copy(update={"leaves": left.characters, "pending": len(left.ids)})

    def for_pane(self) -> Json:
        return self.dump() | {"picks": [dict(pick) for pick in self.picks], "stretches": self.stretches}

    def targets(self) -> Sequence[Probe[Any]]:
        return [self._counts]

    def disturbs(self, probe: Probe[Any]) -> bool:
        """Word's XML may not say that tracking is on, so later edits must not learn that from a copy."""
        return not isinstance(probe, Review)

    def confirm(self, document: Document) -> None:
        found = document.read(self._counts)
        if len(found.ids) > self.pending or self.leaves not in (None, found.characters):
            raise not_kept(self, pending=found.ids[:20], tracked_characters=found.characters, expected=self.leaves)
