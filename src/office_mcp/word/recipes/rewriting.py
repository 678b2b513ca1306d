"""Changing paragraphs' markup on every back end, by replacing them with changed copies."""

from collections.abc import Callable, Collection, Iterator

from lxml import etree

from office_mcp.errors import Code, OfficeError
from office_mcp.model.document import Document
from office_mcp.ooxml.xml import Element
from office_mcp.word.package.comments import COMMENT_MARKS
from office_mcp.word.package.control_locks import require_editable
from office_mcp.word.package.excerpts import make_excerpt, open_saved_paragraph
from office_mcp.word.package.fragments import Fragment
from office_mcp.word.package.stories import describe_location
from office_mcp.word.package.word_file import WordFile
from office_mcp.word.package.wordml import ID, RPR, R, T, child, detach, set_text, standalone_xml, w
from office_mcp.word.primitives.removal import RewriteParagraphs, save_for_undo, saved_from_excerpt
from office_mcp.word.primitives.tracking import require_unprotected

Change = Callable[[WordFile, int, Element], None]
"""Changes the copy of the paragraph at an index. The file serves only for the ids of tracked changes."""


def can_rewrite(document: Document, story: str, paragraph: Element) -> bool:
    """An open Word rebuilds a paragraph from its OOXML, which copies comments and cuts what reaches beyond it."""
    if not document.is_live:
        return True
    if story.startswith("textbox") and not document.can.reach_text_boxes:
        return False
    starts, ends = ({each.get(ID) for each in paragraph.iter(w(f"bookmark{side}"))} for side in ("Start", "End"))
    marks = [each.get(w("fldCharType")) for each in paragraph.iter(w("fldChar"))]
    is_whole = starts == ends and marks.count("begin") == marks.count("end")
    return is_whole and child(paragraph, "pPr/sectPr") is None and next(paragraph.iter(*COMMENT_MARKS), None) is None


def _is_plain_run(element: Element | None) -> bool:
    return element is not None and element.tag == R and all(each.tag in (RPR, T, w("tab")) for each in element)


def _settle_markup(paragraph: Element) -> None:
    """Drop what an open Word changes by itself between two readings, or a plan would not be made the same again."""
    etree.strip_elements(paragraph, w("proofErr"), w("lastRenderedPageBreak"))
    etree.strip_attributes(paragraph, *(w(f"rsid{name}") for name in ("R", "RPr", "RDefault", "P", "Del")), "{*}textId")
    for run in list(filter(_is_plain_run, paragraph.iter(R))):
        earlier = run.getprevious()
        formats = {standalone_xml(held) if (held := child(each, "rPr")) is not None else "" for each in (earlier, run)}
        if earlier is not None and _is_plain_run(earlier) and len(formats) == 1:
            earlier.extend([each for each in run if each.tag != RPR])
            detach(run)
    for text in list(paragraph.iter(T)):
        if (earlier := text.getprevious()) is not None and earlier.tag == T:
            set_text(earlier, (earlier.text or "") + (text.text or ""))
            detach(text)
        else:
            set_text(text, text.text or "")


def plan_rewrite(
    document: Document, story: str, indexes: Collection[int], change: Change
) -> Iterator[RewriteParagraphs]:
    """The primitive that makes a change to each of these paragraphs, unless it leaves them all as they are."""
    file, rewritten, scrap = document.file(WordFile), [], Fragment().file
    if document.is_live and indexes:
        # Tracking has to be off while the copies go in.
        require_unprotected(document)
    for saved in save_for_undo(document, story, sorted(indexes)) if indexes else ():
        paragraph, excerpt = open_saved_paragraph(saved.package)
        before = standalone_xml(paragraph)
        change(excerpt or scrap, saved.index, paragraph)
        if (after := standalone_xml(paragraph)) == before:
            continue
        require_editable(original := file.paragraph(story, saved.index))
        if not can_rewrite(document, story, original):
            raise OfficeError(
                Code.UNSUPPORTED_OPERATION,
                "In an open document, this cannot be done beside a comment, a section break, or the end of a long "
                "bookmark or field.",
                quote=describe_location(story, saved.index),
                fix="Ask the user to save and close the document.",
            )
        if document.is_live:
            _settle_markup(paragraph)
        rewritten.append(saved_from_excerpt(saved.index, make_excerpt(excerpt, [paragraph]) if excerpt else after))
    if rewritten:
        yield RewriteParagraphs(story=story, saved=rewritten)
