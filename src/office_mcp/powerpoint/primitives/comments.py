"""The primitives that add, answer, resolve and delete comments. A slide's threads count from 1."""

from collections.abc import Sequence
from typing import Any, Self

from office_mcp.model.arguments import Json
from office_mcp.model.document import Document, Probe, State
from office_mcp.model.operation import Inverse, Operation, not_kept, stored_differently
from office_mcp.powerpoint.arguments import ShapePath
from office_mcp.powerpoint.package.comment_edits import Message
from office_mcp.powerpoint.package.comments import threads_on
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.primitives.base import DeckEdit, slide_read_by


class ThreadState(State):
    """A comment and then its replies. There are none if the slide has no such thread."""

    messages: list[Message] = []
    resolved: bool = False

    def fingerprint(self) -> str:
        """Leaves out the dates, which Office shifts to its user's time zone."""
        undated = [each.model_copy(update={"date": None}) for each in self.messages]
        return State.fingerprint(self.model_copy(update={"messages": undated}))


class ThreadAt(Probe[ThreadState]):
    """Reads one thread, from the deck's file."""

    probe = "comment_thread"
    state = ThreadState

    slide: int
    comment: int


def count_threads(document: Document, slide: int) -> int:
    deck = document.file(Deck)
    return len(threads_on(deck.package, deck.slide(slide).part))


class ThreadEdit(DeckEdit):
    """Changes one thread."""

    comment: int

    def thread(self, document: Document) -> ThreadState:
        return document.read(ThreadAt(slide=self.slide, comment=self.comment))

    def targets(self) -> Sequence[Probe[Any]]:
        return [ThreadAt(slide=self.slide, comment=self.comment)]

    def disturbs(self, probe: Probe[Any]) -> bool:
        return slide_read_by(probe) == self.slide


class InsertComment(ThreadEdit):
    """Starts a thread, or adds the last reply to one."""

    op = "insert_comment"

    message: Message
    opening: str | None = None
    """For a reply, the text of the comment that it answers."""
    path: ShapePath | None = None
    """The shape that a new thread is about."""

    def inverse(self, document: Document) -> Inverse:
        reply = None if self.opening is None else len(self.thread(document).messages)
        opening = self.message.text if self.opening is None else self.opening
        return Inverse([RemoveComment(slide=self.slide, comment=self.comment, reply=reply, opening=opening)])

    def confirm(self, document: Document) -> Json:
        found = self.thread(document).messages
        if not found or found[-1].text != self.message.text or (len(found) == 1) != (self.opening is None):
            raise not_kept(self, found=[each.text for each in found])
        # With modern comments PowerPoint signs as its user, whatever it is given.
        if found[-1].author != self.message.author:
            stored_differently(document, self, [{"asked": self.message.author, "stored": found[-1].author}])
        return {"comment": self.comment}


class MarkResolved(ThreadEdit):
    """Resolves a modern thread, or opens it again."""

    op = "mark_resolved"

    resolved: bool

    def inverse(self, document: Document) -> Inverse:
        return Inverse([self.model_copy(update={"resolved": self.thread(document).resolved})])

    def confirm(self, document: Document) -> None:
        if self.thread(document).resolved != self.resolved:
            raise not_kept(self, resolved=not self.resolved)


def thread_restoration(thread: ThreadState, slide: int, comment: int) -> list[Operation]:
    """Returns the primitives that write a thread again, as the slide's thread with this number."""
    back: list[Operation] = [
        InsertComment(slide=slide, comment=comment, message=message, opening=thread.messages[0].text if at else None)
        for at, message in enumerate(thread.messages)
    ]
    return [*back, MarkResolved(slide=slide, comment=comment, resolved=True)] if thread.resolved else back


class RemoveComment(ThreadEdit):
    """Deletes a thread, or one reply."""

    op = "remove_comment"

    reply: int | None = None
    opening: str
    """The text of the thread's first message."""
    leaves: int = 0
    """How many threads the slide, or messages the thread, has afterwards."""

    def _count(self, document: Document) -> int:
        return len(self.thread(document).messages) if self.reply else count_threads(document, self.slide)

    def bind(self, document: Document) -> Self:
        return self.model_copy(update={"leaves": self._count(document) - 1})

    def inverse(self, document: Document) -> Inverse:
        earlier = self.thread(document)
        if self.reply:
            reply = InsertComment(
                slide=self.slide, comment=self.comment, message=earlier.messages[self.reply], opening=self.opening
            )
            return Inverse([reply], "the reply's place among the others, its formatting or its mentions")
        # COM can add a thread only after the others.
        back = thread_restoration(earlier, self.slide, self.comment if document.is_closed_file else self.leaves + 1)
        return Inverse(back, "the comment's place on the slide, its formatting, its mentions or its task")

    def confirm(self, document: Document) -> None:
        if (left := self._count(document)) != self.leaves:
            raise not_kept(self, left=left)
