"""Reads and changes comments."""

from office_mcp.model.app import on_file
from office_mcp.powerpoint.package.comment_edits import Message, add_reply, add_thread, remove_messages
from office_mcp.powerpoint.package.comments import Thread, comments_on, threads_on
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.primitives.comments import (
    InsertComment,
    MarkResolved,
    RemoveComment,
    ThreadAt,
    ThreadEdit,
    ThreadState,
)


def _thread(deck: Deck, edit: ThreadEdit) -> Thread:
    return threads_on(deck.package, deck.slide(edit.slide).part)[edit.comment - 1]


@on_file(ThreadAt)
def _read(deck: Deck, probe: ThreadAt) -> ThreadState:
    threads = comments_on(deck.package, deck.slide(probe.slide).part) if probe.slide <= len(deck) else []
    if probe.comment > len(threads):
        return ThreadState()
    found = threads[probe.comment - 1]
    listed = (found, *found.get("replies", ()))
    messages = [Message(author=each["author"], date=each["date"], text=each["text"]) for each in listed]
    return ThreadState(messages=messages, resolved="resolved" in found)


@on_file(InsertComment)
def _insert(deck: Deck, edit: InsertComment) -> None:
    if edit.opening is None:
        shape = deck.slide(edit.slide).at(edit.path) if edit.path else None
        add_thread(deck, edit.slide, edit.comment, edit.message, shape)
    else:
        add_reply(deck, _thread(deck, edit), edit.message)


@on_file(MarkResolved)
def _resolve(deck: Deck, edit: MarkResolved) -> None:
    deck.package.edit((thread := _thread(deck, edit)).part)
    thread.comment.attrib.pop("status", None)
    if edit.resolved:
        thread.comment.set("status", "resolved")


@on_file(RemoveComment)
def _remove(deck: Deck, edit: RemoveComment) -> None:
    remove_messages(deck.package, deck.slide(edit.slide).part, _thread(deck, edit), edit.reply)
    deck.has_lost_comments = True
