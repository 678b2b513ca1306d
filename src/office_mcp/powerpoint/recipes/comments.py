"""Adding, answering, resolving and deleting comments."""

from collections.abc import Iterator

from pydantic import Field

from office_mcp.errors import Code, OfficeError
from office_mcp.model.arguments import Text
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation, Recipe
from office_mcp.powerpoint.addressing import find_shape, slide_of
from office_mcp.powerpoint.arguments import ShapeName, SlideNumber, SlideText
from office_mcp.powerpoint.package.comment_edits import Message, timestamp, uses_older_comments
from office_mcp.powerpoint.package.comments import threads_on
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.primitives.comments import (
    InsertComment,
    MarkResolved,
    RemoveComment,
    ThreadAt,
    ThreadState,
    count_threads,
)

_EXCERPT = 200


class _CommentText(Recipe):
    slide: SlideNumber
    """The slide's number."""
    text: SlideText
    """What the comment says."""
    author: Text | None = Field(default=None, min_length=1, max_length=255)
    """Its author. An open deck may sign with the name of its user instead."""

    def message(self, document: Document) -> Message:
        if not self.text.strip():
            raise OfficeError(Code.INVALID_ARGUMENT, "A comment needs some text.")
        author = self.author or document.settings.author
        return Message(author=author, date=timestamp(document.now), text=self.text.replace("\v", "\n"))


class _CommentTarget(Recipe):
    slide: SlideNumber
    """The slide's number."""
    comment: int = Field(ge=1)
    """The thread's number on that slide, from the comments view."""

    def thread(self, document: Document) -> ThreadState:
        slide_of(document, self.slide)
        found = document.read(ThreadAt(slide=self.slide, comment=self.comment))
        if not found.messages:
            message = (
                f"There is no comment {self.comment}; slide {self.slide} has {count_threads(document, self.slide)}."
            )
            raise OfficeError(Code.ITEM_NOT_FOUND, message, fix="The comments view lists them.")
        return found


class AddComment(_CommentText):
    """Add a review comment to a slide, or to a shape on it."""

    op = "add_comment"
    example = {"slide": 2, "shape": "title", "text": "Can we name the figure here?"}

    shape: ShapeName | None = None
    """An id, a name, or a placeholder type. By default the comment is about the whole slide."""

    def lower(self, document: Document) -> Iterator[Operation]:
        slide, message, path = slide_of(document, self.slide), self.message(document), None
        if self.shape is not None:
            # PowerPoint ties a comment to a whole group.
            path = find_shape(slide, self.shape)[0][:1]
            if document.is_live or uses_older_comments(document.file(Deck)):
                warning = "The comment stands at the shape's corner, but is not tied to the shape."
                document.report.warn("comment_not_anchored", warning, slide=self.slide)
        number = count_threads(document, self.slide) + 1
        document.report.change(
            "comment_added", slide=self.slide, comment=number, author=message.author, text=message.text
        )
        yield InsertComment(slide=self.slide, comment=number, message=message, path=path)


class ReplyToComment(_CommentText, _CommentTarget):
    """Answer a comment."""

    op = "reply_to_comment"
    example = {"slide": 1, "comment": 1, "text": "Done."}

    def lower(self, document: Document) -> Iterator[Operation]:
        opening, message = self.thread(document).messages[0].text, self.message(document)
        facts = {"author": message.author, "text": message.text, "to": opening[:_EXCERPT]}
        document.report.change("reply_added", slide=self.slide, comment=self.comment, **facts)
        yield InsertComment(slide=self.slide, comment=self.comment, message=message, opening=opening)


class ResolveComment(_CommentTarget):
    """Mark a comment as resolved, or open it again. Only for modern comments, in a closed file."""

    op = "resolve_comment"
    example = {"slide": 1, "comment": 1}

    resolved: bool = True
    """False opens it again."""

    def lower(self, document: Document) -> Iterator[Operation]:
        text, deck = self.thread(document).messages[0].text[:_EXCERPT], document.file(Deck)
        if not threads_on(deck.package, deck.slide(self.slide).part)[self.comment - 1].is_modern:
            message = "The deck has the older kind of comments, which cannot be marked as resolved."
            raise OfficeError(Code.UNSUPPORTED_OPERATION, message, fix="Use reply_to_comment or delete_comment.")
        document.report.change(
            "comment_resolved", slide=self.slide, comment=self.comment, resolved=self.resolved, text=text
        )
        yield MarkResolved(slide=self.slide, comment=self.comment, resolved=self.resolved)


class DeleteComment(_CommentTarget):
    """Delete a comment with its replies, or one reply. The slide's later comments move up by one."""

    op = "delete_comment"
    example = {"slide": 1, "comment": 1}
    destructive = True

    reply: int | None = Field(default=None, ge=1)
    """Only this reply, from 1."""

    def lower(self, document: Document) -> Iterator[Operation]:
        messages = self.thread(document).messages
        if self.reply and self.reply >= len(messages):
            message = f"There is no reply {self.reply}; the comment has {len(messages) - 1}."
            raise OfficeError(Code.ITEM_NOT_FOUND, message, fix="The comments view lists them.")
        gone = [
            {"author": each.author, "text": each.text[:_EXCERPT]}
            for each in ([messages[self.reply]] if self.reply else messages)
        ]
        document.report.change("comment_deleted", slide=self.slide, comment=self.comment, messages=gone)
        yield RemoveComment(slide=self.slide, comment=self.comment, reply=self.reply, opening=messages[0].text)
