"""Adds, answers and deletes comments. COM has no member that resolves one."""

from office_mcp.com.dispatch import ComObject
from office_mcp.com.handlers import on_com
from office_mcp.errors import Code, OfficeError
from office_mcp.powerpoint.com.objects import box_of, shape_at
from office_mcp.powerpoint.package.comment_edits import initials_of
from office_mcp.powerpoint.primitives.comments import InsertComment, RemoveComment, ThreadEdit

_MARKER_POINTS = 18.0


def _thread(deck: ComObject, edit: ThreadEdit, opening: str) -> ComObject:
    """The number comes from the file, and nothing says that COM lists the threads in the same order."""
    threads = deck.item("Slides", edit.slide).items("Comments")
    alike = [each for each in threads if each.get("Text").split() == opening.split()]
    if len(alike) == 1:
        return alike[0]
    if edit.comment <= len(threads) and threads[edit.comment - 1] in alike:
        return threads[edit.comment - 1]
    raise OfficeError(Code.CONFLICT, "PowerPoint lists other comments than its file holds.", fix="Read them again.")


@on_com(InsertComment)
def _insert(deck: ComObject, edit: InsertComment) -> None:
    left, top = 2.0, 2 + _MARKER_POINTS * (edit.comment - 1)
    if edit.path:
        box = box_of(shape_at(deck, edit.slide, edit.path))
        left, top = float(box.right), float(box.top)
    if edit.opening is None:
        comments = deck.item("Slides", edit.slide).child("Comments")
    else:
        comments = _thread(deck, edit, edit.opening).child("Replies")
    author = edit.message.author
    comments.get("Add2", left, top, author, initials_of(author), edit.message.text, "None", author)


@on_com(RemoveComment)
def _remove(deck: ComObject, edit: RemoveComment) -> None:
    thread = _thread(deck, edit, edit.opening)
    (thread.item("Replies", edit.reply) if edit.reply else thread).get("Delete")
