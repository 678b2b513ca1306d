"""What a transaction needs from each of its documents, and how a closed file provides it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path

from office_mcp.engine.store.journal import Part
from office_mcp.engine.transaction.drafts import Draft, FileDraft
from office_mcp.errors import Code, OfficeError
from office_mcp.model.arguments import Json
from office_mcp.model.document import Backend, Document
from office_mcp.model.view import Check
from office_mcp.ooxml.disk import Replacement, content_hash
from office_mcp.ooxml.formats import require_modern_format
from office_mcp.ooxml.protections import Sources
from office_mcp.ooxml.save_check import require_well_formed_parts


class ExpectationFailed(OfficeError):
    """A check in `expect` fails, as opposed to an operation being refused."""


class Expectations:
    """Checks, with the faults that the document had before the edit."""

    def __init__(self, checks: Sequence[Check], before: Document) -> None:
        self._checks = [(check, check.faults(before) if check.excuses_earlier_faults else []) for check in checks]

    def __len__(self) -> int:
        return len(self._checks)

    def require(self, after: Document) -> None:
        for check, earlier in self._checks:
            if faults := check.new_faults(earlier, check.faults(after)):
                quote = {"document": after.name, "count": len(faults), "faults": faults[:20]}
                raise ExpectationFailed(Code.CHECK_FAILED, f"The check {check.check} fails.", quote=quote)


class Writer(ABC):
    """The transaction calls `stage` on all its writers, then `write` on each, then `finish`."""

    draft: Draft
    snapshot: bytes | None = None

    @abstractmethod
    def part(self) -> Part: ...

    @abstractmethod
    def stage(self) -> None: ...

    @abstractmethod
    def write(self) -> None:
        """On failure the document is as it was, unless the error is PARTIAL or `UncertainWrite`."""

    @abstractmethod
    def restore(self) -> None:
        """Take back a write that succeeded."""

    @abstractmethod
    def finish(self) -> None: ...

    @abstractmethod
    def discard(self) -> None: ...

    @abstractmethod
    def undo_sentence(self) -> str: ...

    @property
    def backend(self) -> Backend:
        """What the reply names."""
        return self.draft.backend

    def facts(self) -> Json:
        return {}


class UncertainWrite(OfficeError):
    """A write was sent, and the document cannot be asked whether it landed."""

    when_over: Callable[[Callable[[], None]], None] | None = None


def replace_file(path: Path, expected: bytes, content: bytes, sources: Sources = ()) -> None:
    replacement = Replacement(path)
    try:
        replacement.stage(content, sources)
        replacement.commit(expected)
    finally:
        replacement.discard()


class FileWriter(Writer):
    """Replaces a closed file in one step, from a temporary file beside it."""

    draft: FileDraft

    def __init__(self, draft: FileDraft, content: bytes | None = None) -> None:
        """`content` replaces the file wholesale, instead of the draft's steps."""
        require_modern_format(Path(draft.name))
        self.draft = draft
        self.snapshot = draft.original
        self._from_draft = content is None
        if content is None:
            require_well_formed_parts(draft.readable, edited := draft.content())
            content = draft.encrypted_as_before(edited)
        self._content = content
        self._result = content_hash(self._content)
        self._path = Path(draft.name)
        self._replacement = Replacement(self._path)
        self.staged_token = self._replacement.token

    def part(self) -> Part:
        return self.draft.target.part(self.draft.digest, self._result)

    def stage(self) -> None:
        self._replacement.stage(self._content)

    def write(self) -> None:
        self._replacement.commit(self.draft.original)

    def restore(self) -> None:
        replace_file(self._path, self._content, self.draft.original)

    def finish(self) -> None:
        if self._from_draft:
            self.draft.saved_as(self._result)
            self.draft.context.models.note_saved(self._content, self._result)

    def discard(self) -> None:
        self._replacement.discard()

    def undo_sentence(self) -> str:
        return "office_undo restores the file exactly."
