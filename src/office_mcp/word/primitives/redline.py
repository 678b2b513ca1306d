"""The primitive that tracks, in a closed file, how other documents differ from it."""

import base64
from collections.abc import Sequence
from typing import Any

from office_mcp.model.arguments import Arguments
from office_mcp.model.document import Document, Probe
from office_mcp.model.operation import Inverse, Primitive, not_kept
from office_mcp.ooxml.package import Package
from office_mcp.word.package.redline.redlining import Version
from office_mcp.word.package.revisions import Revision
from office_mcp.word.primitives.changes import ChangeCounts, PickedChange, ResolveChanges


class StoredVersion(Arguments):
    """A revised document as the journal keeps it, so that an undo does not depend on its file."""

    content: str
    """In base 64."""
    revision: Revision
    keeps_names: bool

    def open(self) -> Version:
        return Version(Package.open(base64.b64decode(self.content)), self.revision, self.keeps_names)


class TrackDifferences(Primitive):
    """Track the differences from revised versions. Its recipe has tried and checked the same on a copy."""

    op = "track_differences"
    public = False

    versions: list[StoredVersion]
    ids: list[str]
    """Those of the changes that this makes, in order."""
    can_reject: bool
    """Whether rejecting those takes it back, and leaves any earlier changes as they were."""
    adds_untracked: bool

    @property
    def _counts(self) -> ChangeCounts:
        return ChangeCounts(ids=sorted(set(self.ids)))

    def targets(self) -> Sequence[Probe[Any]]:
        return [self._counts]

    def _rejection(self) -> ResolveChanges:
        """The rejection of these changes, with only the facts that a closed file needs."""
        seen: dict[str, int] = {}
        picks = []
        for id in self.ids:
            seen[id] = occurrence = seen.get(id, -1) + 1
            picks.append(
                PickedChange(id=id, occurrence=occurrence, story="", type="", author="", text="", position=0, among=0)
            )
        return ResolveChanges(accept=False, picks=picks, everything=False, stories=[])

    def inverse(self, document: Document) -> Inverse | None:
        loses = "the comments and bookmarks to how they were" if self.adds_untracked else None
        return Inverse([self._rejection()], loses) if self.can_reject else None

    def confirm(self, document: Document) -> None:
        if missing := set(self.ids).difference(document.read(self._counts).ids):
            raise not_kept(self, missing=sorted(missing)[:20])
