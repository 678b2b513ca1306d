"""What fields should show, as far as that follows from the document's content. Codes are in ECMA-376, 17.16.5."""

import itertools
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property

from office_mcp.ooxml.xml import Element
from office_mcp.word.package.cross_references import bookmark_starts, bookmarked_text, label_in_context, paragraph_of
from office_mcp.word.package.fields import Field
from office_mcp.word.package.list_numbers import format_list_number
from office_mcp.word.package.numbering import BULLET, NumberedParagraph
from office_mcp.word.package.text_map import EQUATIONS
from office_mcp.word.package.word_file import WordFile
from office_mcp.word.package.wordml import ID, P, w

_NUMBER_FORMATS = {"roman": "lowerRoman", "alphabetic": "lowerLetter", "arabic": "decimal", "ordinal": "ordinal"}
_CASES: dict[str, Callable[[str], str]] = {
    "upper": str.upper,
    "lower": str.lower,
    "firstcap": lambda text: text[:1].upper() + text[1:],
    "caps": lambda text: re.sub(r"(?<!\S)\w", lambda letter: letter[0].upper(), text),
}
_OBJECTS = (*EQUATIONS, w("object"), "{*}inline")
_KEEP_FORMAT = ("mergeformat", "charformat")


def format_result(field: Field, value: str | int) -> str | None:
    """Apply a field's `\\*` switches. None if it has one that only Word can apply."""
    text = str(value)
    for name in field.switches.get("*", ()):
        if (format := _NUMBER_FORMATS.get(name.lower())) and str(value).isdecimal():
            text = format_list_number(int(value), format)
            text = text.upper() if name[0].isupper() and format.startswith("lower") else text
        elif change_case := _CASES.get(name.lower()):
            text = change_case(text)
        elif name.lower() not in _KEEP_FORMAT:
            return None
    return None if "#" in field.switches else text


def _marks_an_object(start: Element) -> bool:
    """Whether a bookmark within a paragraph holds an equation or a picture, which a result of plain text would lack."""
    inside = itertools.takewhile(
        lambda each: each.tag != w("bookmarkEnd") or each.get(ID) != start.get(ID), start.itersiblings()
    )
    return any(next(each.iter(*_OBJECTS), None) is not None for each in inside)


class FieldResults:
    """Works out results from a document as it is now. Each method gives None for what only Word can tell."""

    def __init__(self, file: WordFile) -> None:
        self._file = file

    @cached_property
    def bookmarks(self) -> Mapping[str, Element]:
        """The start of each bookmark, by its lower-case name."""
        roots = (story.root for story in self._file.stories.values())
        return {name: start for root in roots for name, start in bookmark_starts(root).items()}

    @cached_property
    def _numbered(self) -> dict[Element, NumberedParagraph]:
        return {each.paragraph: each for each in self._file.numbered_paragraphs() if each.label != BULLET}

    @cached_property
    def _headings_above(self) -> dict[Element, tuple[Element | None, ...]]:
        """For each paragraph of the body and of its text boxes, the latest heading of each level."""
        numbering, own = self._file.numbering(), set(self._file.paragraphs())
        latest: tuple[Element | None, ...] = (None,) * 9
        found = {}
        for paragraph in self._file.body.iter(P):
            if paragraph in own and (level := numbering.outline_level(paragraph)):
                latest = (*latest[: level - 1], paragraph, *latest[level:])
            found[paragraph] = latest
        return found

    def sequence_numbers(self, fields: Sequence[Field]) -> Iterator[tuple[Field, str | None]]:
        """Each SEQ field, given in the order of the document, with its result."""
        counts: dict[str, int] = {}
        chapters: dict[str, object] = {}
        for field in fields:
            if field.has_second_argument:
                # With a bookmark it repeats the number of the item there, and counts nothing.
                yield field, None
                continue
            name, restart, level = field.argument.casefold(), field.switch("r"), field.switch("s")
            if level and level.isdecimal():
                chapter = self._headings_above[field.paragraph][: int(level)]
                if chapters.get(name, chapter) != chapter:
                    counts[name] = 0
                chapters[name] = chapter
            if restart and restart.isdecimal():
                counts[name] = int(restart)
            elif "c" not in field.switches:
                counts[name] = counts.get(name, 0) + 1
            is_hidden = "h" in field.switches and "*" not in field.switches
            yield field, "" if is_hidden else format_result(field, counts.get(name, 0))

    def chapter_number(self, field: Field) -> str | None:
        """For `STYLEREF 1 \\s`, with which Word puts a chapter's number in a caption."""
        if field.argument not in tuple("123456789") or "s" not in field.switches:
            return None
        heading = self._headings_above.get(field.paragraph, (None,) * 9)[int(field.argument) - 1]
        if heading is None or heading not in self._numbered:
            return None
        # The switch drops words such as "Chapter".
        return self._numbered[heading].label.split()[-1].strip(".()")

    def reference(self, field: Field) -> str | None:
        """For a REF field."""
        start = self.bookmarks.get(field.argument.lower())
        if start is None or field.switches.keys() & set("pftd"):
            return None
        if not field.switches.keys() & set("nrw"):
            text = bookmarked_text(start)
            result = format_result(field, text) if text else None
            return None if result != field.result and _marks_an_object(start) else result
        holder = paragraph_of(start)
        if holder is None or (target := self._numbered.get(holder)) is None:
            return None
        # Word's rules are not documented in full, so a result that names the target in more or less detail stays.
        shown = field.result
        if shown == label_in_context(target, len(re.findall(r"\w+", shown))):
            return shown
        if "n" in field.switches:
            return target.label.strip().rstrip(".")
        # Contracts have `\r \w` together, for which Word gives the relative number.
        return self._relative_number(field, target) if "r" in field.switches else label_in_context(target)

    def _relative_number(self, field: Field, target: NumberedParagraph) -> str:
        """The number without the levels that the field's own paragraph shares with it."""
        own = self._numbered.get(field.paragraph)
        theirs, ours = target.in_context(), own.in_context() if own else []
        shared = next(
            (at for at, (one, other) in enumerate(zip(theirs, ours, strict=False)) if one != other), len(ours)
        )
        parts = sum(len(re.findall(r"\w+", label)) for label in theirs[min(shared, len(theirs) - 1) :])
        return label_in_context(target, parts)

    @cached_property
    def _note_numbers(self) -> dict[Element, int]:
        """By each bookmark that starts just before a footnote's mark. Empty unless notes are numbered 1, 2, 3."""
        settings = self._file.part("settings")
        roots = [self._file.body, *([] if settings is None else [settings])]
        own_rules = (w("numFmt"), w("numStart"), w("numRestart"))
        if any(rule.tag in own_rules for root in roots for holder in root.iter(w("footnotePr")) for rule in holder):
            return {}
        numbers, waiting, count = dict[Element, int](), list[Element](), 0
        for each in self._file.body.iter(w("bookmarkStart"), w("footnoteReference"), w("endnoteReference")):
            if each.tag == w("bookmarkStart"):
                waiting.append(each)
                continue
            is_deleted = next(each.iterancestors(w("del")), None) is not None
            if each.tag == w("footnoteReference") and not is_deleted and each.get(w("customMarkFollows")) is None:
                count += 1
                numbers |= dict.fromkeys(waiting, count)
            waiting = []
        return numbers

    def note_number(self, field: Field) -> str | None:
        """For a NOTEREF field."""
        start = self.bookmarks.get(field.argument.lower())
        number = None if start is None or "p" in field.switches else self._note_numbers.get(start)
        return None if number is None else format_result(field, number)
