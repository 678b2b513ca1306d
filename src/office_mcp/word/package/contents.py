"""Tables of contents and of figures: what a TOC field lists, what it shows now, and its paragraphs."""

import copy
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from office_mcp.common.units import twips
from office_mcp.ooxml.xml import Element
from office_mcp.word.package.builtin_styles import style_key
from office_mcp.word.package.fields import Field
from office_mcp.word.package.fragments import Fragment, field_runs
from office_mcp.word.package.numbering import BULLET
from office_mcp.word.package.runs import new_run
from office_mcp.word.package.text_map import EQUATIONS, TextMap
from office_mcp.word.package.visibility import Visibility
from office_mcp.word.package.word_file import WordFile
from office_mcp.word.package.wordml import P, make, paragraph_properties, set_property, val, w

# TC fields, a bookmarked part, chapter prefixes and captions without their numbers are left to Word.
_KNOWN_SWITCHES = set("ohzutcnwx*")
_HEADING = re.compile(r"heading(\d)")
_LEVEL_INDENT, _DIGIT_WIDTH, _NUMBER_GAP = 12, 6, 12


@dataclass(frozen=True)
class Entry:
    """One line of a table, for the paragraph of the body at `index`."""

    index: int
    level: int
    number: str
    text: str
    has_page: bool
    parts: Sequence[str | Element] = ()
    """The text and the equations in their order, if it has any equation."""


def _levels(text: str | None) -> range:
    """The levels of a switch's value such as `1-3`. All without a value, and none without the switch."""
    if text is None:
        return range(0)
    found = re.findall(r"\d", text) or ["1", "9"]
    return range(int(found[0]), int(found[-1]) + 1)


def can_be_built(toc: Field) -> bool:
    return toc.switches.keys() <= _KNOWN_SWITCHES and not toc.has_field_in_code


def _iter_headings(file: WordFile, toc: Field) -> Iterator[tuple[Element, int]]:
    numbering, names = file.numbering(), re.split("[,;]", toc.switch("t") or "")
    by_style = {
        style_key(name): int(level)
        for name, level in zip(names[::2], names[1::2], strict=False)
        if level.strip().isdecimal()
    }
    outline = toc.switch("o")
    levels = _levels("" if outline is None and not by_style else outline)
    for paragraph in file.paragraphs():
        style = style_key(numbering.style_name(paragraph) or "")
        level = numbering.outline_level(paragraph) or 10
        if style in by_style:
            yield paragraph, by_style[style]
        elif level in levels and (
            _HEADING.fullmatch(style) or "u" in toc.switches or not val(paragraph, "pPr/outlineLvl")
        ):
            yield paragraph, level


def entries_of(file: WordFile, toc: Field, fields: Sequence[Field]) -> list[Entry]:
    """What a TOC field should list. `fields` are those of the body."""
    if (label := toc.switch("c")) is None:
        listed = dict(_iter_headings(file, toc))
    else:
        numbers = (each for each in fields if each.name == "SEQ" and each.argument.casefold() == label.casefold())
        listed = {each.paragraph: 1 for each in numbers if not each.is_within("TOC")}
    labels, visibility = file.numbering().labels(file.paragraphs()), Visibility(file.part("styles"))
    entries = []
    for index, paragraph in enumerate(file.paragraphs(), 1):
        if paragraph not in listed:
            continue
        shown = [each for each in TextMap(paragraph).pieces if each.deletion is None and not visibility.hides(each.run)]
        if text := " ".join("".join(each.text for each in shown).split()):
            number, level = labels.get(paragraph, "").replace(BULLET, "").strip(), min(max(listed[paragraph], 1), 9)
            has_equation = any(each.node.tag == EQUATIONS[0] for each in shown)
            parts = [each.node if each.node.tag == EQUATIONS[0] else each.text for each in shown if has_equation]
            entries.append(Entry(index, level, number, text, level not in _levels(toc.switch("n")), parts))
    return entries


def shown_entries(toc: Field, paragraphs: Sequence[Element]) -> list[tuple[str, str]]:
    """The words, without spaces, and the bookmark of each line that these paragraphs of a table show now."""
    pages = {each.begin for each in _iter_nested(toc) if each.name == "PAGEREF"}
    bookmarks = {each.paragraph: each.argument.lower() for each in _iter_nested(toc) if each.name == "PAGEREF"}
    lines = []
    for paragraph in paragraphs:
        text = "".join(piece.text for piece in TextMap(paragraph).pieces if piece.shown and piece.field not in pages)
        anchor = next((link.get(w("anchor"), "") for link in paragraph.iter(w("hyperlink"))), "")
        if words := "".join(text.split()):
            lines.append((words, bookmarks.get(paragraph, anchor.lower())))
    return lines


def _iter_nested(field: Field) -> Iterator[Field]:
    for each in field.nested:
        yield each
        yield from _iter_nested(each)


def _entry_content(entry: Entry, number: str) -> list[Element]:
    """A line up to its page number. `number` ends in the gap before the text."""
    last = "\t" if entry.has_page else ""
    if not entry.parts:
        return [new_run(f"{number}{entry.text}{last}")]
    parts = [re.sub(r"\s", " ", each) if isinstance(each, str) else copy.deepcopy(each) for each in entry.parts]
    return [new_run(each) if isinstance(each, str) else each for each in (number, *parts, last) if each != ""]


def entry_paragraphs(
    fragment: Fragment, toc: Field, entries: Mapping[str, Entry], pages: Mapping[str, str], width: float
) -> list[Element]:
    """The lines of a table, by the bookmark that each leads to. A page that `pages` lacks is left blank."""
    # Words such as "Appendix A" would push every other heading's text aside.
    longest: dict[int, int] = {}
    for entry in (each for each in entries.values() if " " not in each.number):
        longest[entry.level] = max(longest.get(entry.level, 0), len(entry.number))
    paragraphs = []
    for bookmark, entry in entries.items():
        stops = [make("tab", val="right", leader="dot", pos=twips(width))]
        number = f"{entry.number}\u2003".lstrip()
        if entry.number and " " not in entry.number:
            number = f"{entry.number}\t"
            after_number = _LEVEL_INDENT * (entry.level - 1) + _DIGIT_WIDTH * longest[entry.level] + _NUMBER_GAP
            stops.insert(0, make("tab", val="left", pos=twips(after_number)))
        content = _entry_content(entry, number)
        if entry.has_page:
            content += field_runs(f"PAGEREF {bookmark} \\h", pages.get(bookmark.lower(), ""))
        if "h" in toc.switches:
            content = [make("hyperlink", *content, anchor=bookmark)]
        style = "table of figures" if "c" in toc.switches else f"toc {entry.level}"
        paragraphs.append(paragraph := fragment.paragraph(*content, style=style))
        set_property(paragraph_properties(paragraph), make("tabs", *stops))
    return paragraphs


def has_content_beside(mark: Element, before: bool) -> bool:
    """Whether the paragraph of a field's mark shows anything on that side of it."""
    pieces = [each for each in TextMap(next(mark.iterancestors(P))).pieces if each.deletion is None]
    at = next((at for at, each in enumerate(pieces) if each.node is mark), None)
    return at is None or bool(pieces[:at] if before else pieces[at + 1 :])
