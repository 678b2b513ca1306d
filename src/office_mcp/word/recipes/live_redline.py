"""Bringing a redline that was made on a copy into an open document, paragraph by paragraph."""

import itertools
from collections.abc import Iterator, Sequence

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
from office_mcp.word.primitives.removal import RestoreParagraphs, saved_from_excerpt
from office_mcp.word.primitives.tables import InsertBlocks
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
    changed = {paragraphs[mark.paragraph - 1] for each in trial.changes if each.story == story.name for mark in each.marks}
    _require_plain([each for each in paragraphs if each in changed])
    saved = [
        saved_from_excerpt(indexes[each], make_excerpt(file, [each], story.part)).model_copy(
            update={"original": TextMap(each).original}
        )
        for each in paragraphs
        if each in changed and each in indexes
    ]
    if saved:
        yield RestoreParagraphs(story=story.name, saved=saved, total=total)
    runs = [list(run) for is_old, run in itertools.groupby(paragraphs, indexes.__contains__) if not is_old]
    places = {paragraph: position for position, paragraph in enumerate(paragraphs)}
    for run in reversed(runs):
        following = paragraphs[places[run[-1]] + 1 :][:1]
        is_before = bool(following) and parent_of(following[0]) is parent_of(run[-1])
        anchor = following[0] if is_before else paragraphs[places[run[0]] - 1]
        if anchor not in indexes or any(parent_of(each) is not parent_of(anchor) for each in run):
            raise _unsupported("new paragraphs between tables or in a new content control", TextMap(run[0]).text[:80])
        yield InsertBlocks(
            story=story.name,
            index=indexes[anchor],
            place="before" if is_before else "after",
            package=make_excerpt(file, run, story.part),
            originals=[TextMap(each).original for each in run],
        )


def plan_live_redline(document: Document, trial: RedlineTrial) -> Iterator[Operation]:
    """Replace each changed paragraph with its marked-up form, and insert the new ones, with Word's tracking off."""
    require_unprotected(document)
    _require_possible(trial)
    for name in dict.fromkeys(each.story for each in trial.changes):
        yield from _plan_story(trial, trial.file.stories[name], len(document.file(WordFile).paragraphs(name)))
    trial.verify(document.file(WordFile).package, _CLOSE_IT)
