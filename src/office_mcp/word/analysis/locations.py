"""Naming a paragraph by its index and its clause number."""

from functools import cached_property

from office_mcp.model.arguments import Json
from office_mcp.model.document import Document
from office_mcp.word.package.clauses import NumberedLine, full_numbers
from office_mcp.word.package.cross_references import body_lines
from office_mcp.word.package.stories import BODY, describe_location
from office_mcp.word.package.word_file import WordFile
from office_mcp.word.primitives.clauses import ListLabels
from office_mcp.word.primitives.reading import ParagraphTexts, prefetch


class ParagraphLocator:
    """Describes where a paragraph is: by its index, and by its full number, such as `5.2(a)`, if it is a clause."""

    def __init__(self, file: WordFile) -> None:
        self._file = file

    def of(self, story: str, index: int) -> Json:
        return describe_location(story, index) | self.clause_of(story, index)

    def clause_of(self, story: str, index: int) -> Json:
        clause = self._clauses.get(index) if story == BODY else None
        return {"clause": clause} if clause else {}

    @cached_property
    def _clauses(self) -> dict[int, str]:
        return _clauses_in(self._file)


def _clauses_in(file: WordFile) -> dict[int, str]:
    def read() -> dict[int, str]:
        # This tells the memo which part the numbers depend on.
        file.package.xml(file.main_part)
        return full_numbers(body_lines(file))

    return file.package.memo.get(full_numbers, read)


def clause_numbers(document: Document, through: int) -> dict[int, str]:
    """The full numbers of the body's clauses by index, at least up to this paragraph. A pane transfers no file."""
    if document.can.read_file_cheaply:
        return _clauses_in(document.file(WordFile))
    prefetch(document, labelled := ListLabels(through=through), ParagraphTexts())
    labels = {index: (label, depth) for index, label, depth in document.read(labelled).labels}
    texts = enumerate(document.read(ParagraphTexts()).texts[:through], 1)
    return full_numbers([NumberedLine(BODY, index, text, *labels.get(index, (None, 0))) for index, text in texts])
