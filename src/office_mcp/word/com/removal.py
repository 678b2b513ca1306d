"""Removing paragraphs, and restoring saved ones."""

import contextlib
from collections.abc import Iterator

from office_mcp.com.dispatch import ComObject
from office_mcp.com.handlers import on_com
from office_mcp.errors import OfficeError
from office_mcp.ooxml.xml import Element
from office_mcp.word.com.block_edits import (
    delete,
    expect_fewer_paragraphs,
    insert_beside,
    insert_blocks_at,
    insert_inline_at,
    join_paragraphs,
    remove_paragraphs,
    require_texts,
    require_tracked_author,
    undo_on_failure,
)
from office_mcp.word.com.live_story import LiveStory, ParagraphExcerpt, bounds
from office_mcp.word.com.plain_text import from_word_text, text_in, to_word_text
from office_mcp.word.com.positions import LiveParagraph
from office_mcp.word.com.stories import edit_story
from office_mcp.word.package.excerpts import open_excerpt
from office_mcp.word.package.wordml import detach, parent_of, standalone_xml, w
from office_mcp.word.primitives.reading import ParagraphXml
from office_mcp.word.primitives.removal import RemoveParagraphs, RestoreParagraphs, RewriteParagraphs, SavedParagraph

_WD_REVISION_TYPES = {1: w("ins"), 2: w("del"), 3: w("rPrChange"), 10: w("pPrChange")}
_NOTE_NUMBER = "\x02"


def _reject_newer(paragraph: LiveParagraph, saved: Element) -> bool:
    """Reject the tracked changes that lie wholly in the paragraph and that it did not have. True if there were any."""
    place, newer = paragraph.place, []
    for revision in paragraph.range().items("Revisions"):
        tag, author = _WD_REVISION_TYPES.get(revision.get("Type")), revision.get("Author")
        start, end = bounds(range := revision.child("Range"))
        # Rejecting an inserted mark would join two paragraphs.
        if tag is None or start < place.start or end > (place.mark if tag == w("ins") else place.end):
            continue
        known = [
            "".join(each.itertext(w("t"), w("delText"))) for each in saved.iter(tag) if each.get(w("author")) == author
        ]
        if not known or (tag in (w("ins"), w("del")) and from_word_text(text_in(range)) not in "".join(known)):
            newer.append(revision)
    for revision in reversed(newer):
        revision.get("Reject")
    return bool(newer)


def _comparison_key(held: ParagraphExcerpt) -> tuple[str, str | None]:
    """A paragraph's fingerprint and its number. The number stands for its list, which the fingerprint ignores."""
    label = held.file.numbering().labels([held.element]).get(held.element)
    return ParagraphXml(xml=standalone_xml(held.element), in_table=False).fingerprint(), label


@contextlib.contextmanager
def _replace_content(paragraph: LiveParagraph, start: int) -> Iterator[None]:
    """Delete a paragraph's content for the block to insert the new. If that fails, the old text is typed back.

    The old content must go first, or its bookmarks could not come back.
    """
    story = paragraph.story
    delete(story, start, paragraph.place.mark)
    length = story.length()
    try:
        yield
    except OfficeError:
        if story.length() == length:
            story.range(start, start).get("InsertAfter", to_word_text(paragraph.text))
        raise


def _restore_in_place(story: LiveStory, saved: SavedParagraph) -> None:
    file = open_excerpt(saved.package)
    wanted, paragraph = ParagraphExcerpt(file, file.paragraphs()[0]), LiveParagraph(story, saved.index, saved.replaces)
    length = story.length()
    # Where that is enough, the paragraph's comments, notes and controls stay the very same objects.
    if story.revised and _reject_newer(paragraph, wanted.element):
        story.resize(saved.index, story.length() - length)
        if _comparison_key(story.excerpts([saved.index])[0]) == _comparison_key(wanted):
            return
        paragraph, length = LiveParagraph(story, saved.index), story.length()
    whole = saved.whole or _comparison_key(story.excerpts([saved.index])[0])[1] != _comparison_key(wanted)[1]
    start, package = paragraph.place.start, saved.package
    keeps_mark = paragraph.ends_section or story.is_final(saved.index)
    number = next(wanted.element.iter(w("footnoteRef"), w("endnoteRef")), None)
    if number is not None and text_in(story.range(start, start + 1)) == _NOTE_NUMBER:
        # Word makes a note's own number only together with the note.
        detach(parent_of(number))
        start, package = start + 1, wanted.package()
    if sections := list(wanted.element.iter(w("sectPr"))):
        detach(sections[0])
        package = wanted.package()
    with _replace_content(paragraph, start):
        if not whole:
            insert_inline_at(story, start, package)
        elif keeps_mark:
            join_paragraphs(story, insert_blocks_at(story, start, package) - 1)
        else:
            end = insert_blocks_at(story, start, package)
            delete(story, end, end + 1)
    story.resize(saved.index, story.length() - length)


@on_com(RewriteParagraphs)
@on_com(RestoreParagraphs)
def restore_paragraphs(document: ComObject, edit: RestoreParagraphs) -> None:
    with edit_story(document, edit.story) as story:
        if edit.place != "over":
            before = edit.place == "before"
            neighbour = LiveParagraph(story, edit.saved[0].index - (not before))
            with undo_on_failure(neighbour, before):
                insert_beside(neighbour, before, [each.package for each in edit.saved], tracked=False)
            return
        story.excerpts([saved.index for saved in edit.saved])
        for saved in reversed(edit.saved):
            _restore_in_place(story, saved)


@on_com(RemoveParagraphs)
def _remove_paragraphs(document: ComObject, edit: RemoveParagraphs) -> None:
    with edit_story(document, edit.story, edit.revision) as story:
        require_texts(story, edit.start, edit.texts[: edit.count])
        last, length = edit.start + edit.count - 1, story.length()
        start, end = story.place(edit.start).start, story.place(last).end
        empties = story.is_final(last) and not story.is_beside_next(edit.start - 1)
        with expect_fewer_paragraphs(story, edit.count - empties):
            remove_paragraphs(story, edit.start, last, edit.revision is not None)
        if any(edit.texts[: edit.count]) and story.length() == length:
            require_tracked_author(story, start, end)
