"""Bringing a redline that was made on a copy into an open document, paragraph by paragraph."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from office_mcp.errors import Code, OfficeError
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation
from office_mcp.ooxml.xml import Element
from office_mcp.word.analysis.redline_trial import RedlineTrial
from office_mcp.word.package.comments import COMMENT_MARKS
from office_mcp.word.package.excerpts import make_excerpt
from office_mcp.word.package.stories import Story
from office_mcp.word.package.text_map import TextMap
from office_mcp.word.package.word_file import WordFile
from office_mcp.word.package.wordml import TEXT_BOXES, parent_of, w
from office_mcp.word.primitives.removal import RestoreParagraphs, SavedParagraph, saved_from_excerpt
from office_mcp.word.primitives.tracking import require_unprotected

_CLOSE_IT = "Ask the user to save and close the document, or export a copy; then make the same edit on that file."
_ONLY_IN_FILES = ("row_", "cell_", "table_", "section_")
# Word rebuilds a paragraph that is put back, and with it the notes, comments and sections that others depend on.
_REBUILT = (*COMMENT_MARKS, *TEXT_BOXES, *map(w, ("footnoteReference", "endnoteReference", "sectPr")))


def _unsupported(what: str, quote: object = None) -> OfficeError:
    return OfficeError(Code.UNSUPPORTED_OPERATION, f"An open document cannot take {what}.", quote=quote, fix=_CLOSE_IT)


def _require_possible(trial: RedlineTrial) -> None:
    if any(each.new_comments for each in trial.redliner.revised):
        raise _unsupported("the comments of another document")
    for change in trial.changes:
        if change.type.startswith(_ONLY_IN_FILES):
            raise _unsupported("a redline of a table's rows, cells or format, or of the page set-up", change.type)
        if not change.story.startswith(("body", "header", "footer")):
            raise _unsupported("a redline of notes or text boxes", change.story)


def _require_plain(paragraphs: Sequence[Element]) -> None:
    for paragraph in paragraphs:
        if next(paragraph.iter(*_REBUILT), None) is not None:
            what = "a redline of a paragraph with a note, a comment, a text box or a section break"
            raise _unsupported(what, TextMap(paragraph).text[:80])


def _plan_story(trial: RedlineTrial, story: Story, total: int) -> Iterator[Operation]:
    file, paragraphs = trial.file, trial.file.paragraphs(story.name)
    if story.root not in trial.paragraphs_before:
        raise _unsupported("a redline that gives a section a header or footer of its own", story.name)
    indexes = {paragraph: index for index, paragraph in enumerate(trial.paragraphs_before[story.root], 1)}
    changed = {
        paragraphs[mark.paragraph - 1] for each in trial.changes if each.story == story.name for mark in each.marks
    }
    _require_plain([each for each in paragraphs if each in changed])

    def save(paragraph: Element, index: int) -> SavedParagraph:
        saved = saved_from_excerpt(index, make_excerpt(file, [paragraph], story.part))
        return saved.model_copy(update={"original": TextMap(paragraph).original})

    if saved := [save(each, indexes[each]) for each in paragraphs if each in changed and each in indexes]:
        yield RestoreParagraphs(story=story.name, saved=saved, total=total)
    for is_old, group in itertools.groupby(enumerate(paragraphs, 1), lambda each: each[1] in indexes):
        if not is_old:
            run = dict(group)
            total += len(run)
            saved = [save(paragraph, index) for index, paragraph in run.items()]
            yield RestoreParagraphs(story=story.name, saved=saved, place=_side(paragraphs, run), total=total)


def _side(paragraphs: Sequence[Element], run: Mapping[int, Element]) -> Literal["after", "before"]:
    """Whether new paragraphs go after the one that precedes them, or before the one that follows."""
    parents = {parent_of(each) for each in run.values()}
    if parents == {parent_of(each) for each in paragraphs[max(run) :][:1]}:
        return "before"
    if parents == {parent_of(each) for each in paragraphs[: min(run) - 1][-1:]}:
        return "after"
    raise _unsupported("new paragraphs between tables or in a new content control", TextMap(run[min(run)]).text[:80])


def plan_live_redline(document: Document, trial: RedlineTrial) -> Iterator[Operation]:
    """Replace each changed paragraph with its marked-up form, and insert the new ones, with Word's tracking off."""
    require_unprotected(document)
    _require_possible(trial)
    for name in dict.fromkeys(each.story for each in trial.changes):
        yield from _plan_story(trial, trial.file.stories[name], len(document.file(WordFile).paragraphs(name)))
    trial.verify(document.file(WordFile).package, _CLOSE_IT)
