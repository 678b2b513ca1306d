"""Finding a story's fields, reading their codes, and replacing their results."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from office_mcp.ooxml.xml import Element
from office_mcp.word.package.fragments import field_marks
from office_mcp.word.package.revisions import Revision, delete_runs, wrap_insertion
from office_mcp.word.package.runs import insert_beside_run, isolate_node, new_run, runs_for
from office_mcp.word.package.stories import Story
from office_mcp.word.package.text_map import DELETIONS, TextMap
from office_mcp.word.package.word_file import WordFile
from office_mcp.word.package.wordml import P, child, is_set, parent_of, w

UNKNOWN_RESULT = "?"
FIELD_MARK, SIMPLE_FIELD, _CODE = w("fldChar"), w("fldSimple"), w("instrText")
_WORD = re.compile(r'"((?:\\.|[^"\\])*)"|(\\.)|([^\s"\\]+)')


@dataclass(eq=False)
class Field:
    """One field. A `w:fldSimple` is its own `begin` and `end`."""

    begin: Element
    parent: "Field | None"
    """The field whose code or result holds this one."""
    code: str = ""
    separator: Element | None = None
    end: Element | None = None
    nested: list["Field"] = field(default_factory=list)
    has_field_in_code: bool = False

    @cached_property
    def _words(self) -> list[tuple[bool, str]]:
        """The code's words, each with whether it is a switch."""
        return [(bool(switch), switch or bare or quoted) for quoted, switch, bare in _WORD.findall(self.code)]

    @property
    def name(self) -> str:
        return self._words[0][1].upper() if self._words else ""

    @property
    def argument(self) -> str:
        """What follows the name, such as a bookmark. Empty if a switch does."""
        return next((text for is_switch, text in self._words[1:2] if not is_switch), "")

    @property
    def has_second_argument(self) -> bool:
        return bool(self.argument) and any(not is_switch for is_switch, _ in self._words[2:3])

    @cached_property
    def switches(self) -> dict[str, list[str]]:
        """The values of each switch, by its lower-case letter."""
        found: dict[str, list[str]] = {}
        values: list[str] = []
        for is_switch, text in self._words:
            if is_switch:
                values = found.setdefault(text[1].lower(), [])
            else:
                values.append(text)
        return found

    def switch(self, letter: str) -> str | None:
        """A switch's value, which is empty if it has none. None if the code lacks the switch."""
        return "".join(self.switches[letter][:1]) if letter in self.switches else None

    @property
    def is_locked(self) -> bool:
        return is_set(self.begin, "fldLock")

    @property
    def is_marked_stale(self) -> bool:
        return is_set(self.begin, "dirty")

    @property
    def paragraph(self) -> Element:
        return next(self.begin.iterancestors(P))

    @property
    def last_paragraph(self) -> Element:
        return self.paragraph if self.end is None else next(self.end.iterancestors(P))

    @property
    def result(self) -> str:
        """Its own text in its first paragraph."""
        pieces = TextMap(self.paragraph).pieces
        return "".join(piece.text for piece in pieces if piece.shown and piece.field is self.begin)

    def is_within(self, name: str) -> bool:
        return self.parent is not None and (self.parent.name == name or self.parent.is_within(name))


def fields_in(root: Element) -> list[Field]:
    """The whole fields of a story or a paragraph in the order in which they begin, without deleted ones."""
    found, unfinished = list[Field](), list[Field]()
    for mark in Story("", "", root).iter(FIELD_MARK, SIMPLE_FIELD, _CODE):
        holder = next(mark.iterancestors(P, *DELETIONS), None)
        if holder is None or holder.tag != P:
            continue
        outer, kind = unfinished[-1] if unfinished else None, mark.get(w("fldCharType"))
        if mark.tag == SIMPLE_FIELD or kind == "begin":
            found.append(new := Field(mark, outer, mark.get(w("instr"), "")))
            if outer:
                outer.nested.append(new)
                outer.has_field_in_code |= outer.separator is None
            if kind:
                unfinished.append(new)
            elif not _is_wholly_deleted(mark):
                new.end = mark
        elif outer and mark.tag == _CODE:
            outer.code += mark.text or ""
        elif outer and kind == "separate":
            outer.separator = mark
        elif outer:
            unfinished.pop().end = mark
    return [each for each in found if each.end is not None]


def _is_wholly_deleted(simple: Element) -> bool:
    return len(simple) > 0 and all(each.tag in DELETIONS for each in simple)


def position_in_paragraph(found: Field) -> int:
    """A number by which `set_result` finds the field again in a copy of its paragraph."""
    return list(found.paragraph.iter(FIELD_MARK, SIMPLE_FIELD)).index(found.begin)


def set_result(file: WordFile, begin: Element, text: str, revision: Revision | None) -> None:
    """Give a field that lies in one paragraph a new result, in the format of the old one."""
    paragraph = next(begin.iterancestors(P))
    begin.attrib.pop(w("dirty"), "")
    if begin.tag == SIMPLE_FIELD:
        begin = _expand(begin)
    found = next(each for each in fields_in(paragraph) if each.begin is begin)
    if found.result == text:
        return
    assert found.end is not None
    closing = isolate_node(found.end)
    if found.separator is None:
        separator = field_marks("", child(closing, "rPr"))[0][2]
        closing.addprevious(separator)
    else:
        separator = isolate_node(found.separator)
    runs = list(paragraph.iter(w("r")))
    old = runs[runs.index(separator) + 1 : runs.index(closing)]
    new = runs_for(text, child(old[0] if old else parent_of(begin), "rPr"))
    insert_beside_run(file, closing, wrap_insertion(file, new, revision), before=True)
    delete_runs(file, old, revision)


def _expand(simple: Element) -> Element:
    """Rewrite a `w:fldSimple` as runs, and return the mark that begins it."""
    first = next(simple.iter(w("r")), new_run(""))
    opening, closing = field_marks(simple.get(w("instr"), "").strip(), child(first, "rPr"))
    parent, at = parent_of(simple), parent_of(simple).index(simple)
    parent[at : at + 1] = [*opening, *simple, closing]
    return opening[0][-1]
