"""A Word document in a package, read as stories and paragraphs."""

import bisect
import contextlib
import itertools
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any, TypeVar

from office_mcp.ooxml import xml
from office_mcp.ooxml.archive import damaged_file_error
from office_mcp.ooxml.package import Package
from office_mcp.ooxml.xml import Element
from office_mcp.word.package.numbering import NumberedParagraph, Numbering
from office_mcp.word.package.stories import HEADER_FOOTER_REFERENCES, Story, own_header_footer, stories_of
from office_mcp.word.package.stretches import Stretch
from office_mcp.word.package.tables import TableExtent, table_extents
from office_mcp.word.package.text_map import plain_texts, text_of
from office_mcp.word.package.wordml import W, child, make, w

_ANNOTATED_PARTS = ("header", "footer", "footnotes", "endnotes", "comments", "styles", "numbering")
_ID = re.compile(rb""":id=["'](\d{1,10})["']""")
_CONTENT_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.{}+xml"


Item = TypeVar("Item")


def _spliced(items: list[Item], start: int, end: int, new: list[Item]) -> list[Item]:
    changed = items.copy()
    changed[start:end] = new
    return changed


def _section_breaks_among(paragraphs: list[Element], first: int) -> tuple[list[int], list[Element]]:
    """The index of each paragraph that holds a section break, and its `w:sectPr`."""
    found = {at: held for at, each in enumerate(paragraphs, first) if (held := child(each, "pPr/sectPr")) is not None}
    return list(found), list(found.values())


class ParsedDocument:
    """The stories, paragraphs and texts of a package, cached. `WordFile` adds the bookkeeping of edits."""

    def __init__(self, package: Package) -> None:
        self.package = package
        self.main_part = package.main_part
        if (body := child(package.xml(self.main_part), "body")) is None:
            raise damaged_file_error("the document has no body", self.main_part)
        if next(body.iter(w("p")), None) is None:
            # Some libraries write a body without paragraphs, which Word shows as an empty one.
            body.insert(len(body) - (child(body, "sectPr") is not None), body.makeelement(w("p")))
        self.body = body
        self._paragraphs: dict[Element, list[Element]] = {}
        self._story_texts: dict[Element, list[str]] = {}
        self._stale_texts: dict[Element, set[int]] = {}
        self._tables: dict[Element, list[TableExtent]] = {}
        self._texts: dict[Element, str] = {}
        self._section_breaks: tuple[list[int], list[Element]] | None = None
        self.section_setups: dict[Element, Any] = {}
        """What was read from each `w:sectPr`. An edit that changes one takes it out."""
        self._ids: Iterator[int] | None = None
        self.newest_list: tuple[Element, Element] | None = None
        """The definition and the instance that `add_definition` added last, which have the highest ids."""

    @cached_property
    def _every_story(self) -> dict[str, Story]:
        return {story.name: story for story in stories_of(self.package, Story("body", self.main_part, self.body))}

    @property
    def stories(self) -> dict[str, Story]:
        """Every story by name. A shared header is listed once, under the first section that shows it."""
        distinct: dict[Element, Story] = {}
        for story in self._every_story.values():
            distinct.setdefault(story.root, story)
        return {story.name: story for story in distinct.values()}

    def story(self, name: str) -> Story | None:
        if name == "body":
            return Story(name, self.main_part, self.body)
        if name.startswith(("header:", "footer:")) and "_every_story" not in vars(self):
            return self._header_or_footer(name)
        return self._every_story.get(name)

    def _header_or_footer(self, name: str) -> Story | None:
        """Find one without listing every story."""
        kind, number, pages = name.split(":")
        sections = self.sections()
        if int(number) > len(sections) or self.package.related(self.main_part, kind) is None:
            return None
        for earlier in reversed(range(int(number))):
            if part := own_header_footer(self.package, sections[earlier], kind, pages):
                return Story(name, part, self.package.xml(part))
        return None

    @cached_property
    def repeats_header_parts(self) -> bool:
        """Whether two sections name the same header or footer, as some libraries have them do. Word links them."""
        ids = (
            each.get(f"{{{xml.RELATIONSHIPS}}}id", "")
            for held in self.sections()
            for each in held.iterchildren(*HEADER_FOOTER_REFERENCES)
        )
        parts = [link.target for id in ids if (link := self.package.relationship(self.main_part, id))]
        return len(set(parts)) < len(parts)

    def _breaks(self) -> tuple[list[int], list[Element]]:
        if self._section_breaks is None:
            self._section_breaks = _section_breaks_among(self.paragraphs(), 1)
        return self._section_breaks

    def section_ends(self) -> list[int]:
        """The indexes of the body's paragraphs that hold a section break."""
        return self._breaks()[0]

    def sections(self) -> list[Element]:
        """The properties of each section. If the body lacks the final `w:sectPr`, a detached one stands in for it."""
        # Asked for a tag, lxml looks ahead for a second match through the whole body.
        final = next((each for each in self.body.iterchildren(reversed=True) if each.tag == w("sectPr")), None)
        return [*self._breaks()[1], make("sectPr") if final is None else final]

    def section_of(self, index: int) -> int:
        """The number of the section that holds a paragraph of the body."""
        return bisect.bisect_left(self.section_ends(), index) + 1

    def paragraphs(self, story: str = "body") -> list[Element]:
        if (found := self.story(story)) is None:
            return []
        if found.root not in self._paragraphs:
            self._paragraphs[found.root] = found.paragraphs()
        return self._paragraphs[found.root]

    def paragraph(self, story: str, index: int) -> Element:
        """The paragraph at an index, counting from 1."""
        return self.paragraphs(story)[index - 1]

    def text(self, paragraph: Element) -> str:
        if (text := self._texts.get(paragraph)) is None:
            text = self._texts[paragraph] = text_of(paragraph)
        return text

    def texts(self, story: str = "body") -> list[str]:
        if (found := self.story(story)) is None:
            return []
        paragraphs = self.paragraphs(story)
        if found.root not in self._story_texts:
            if len(self._texts) < len(paragraphs) // 2:
                plain = plain_texts(found.root)
                self._texts |= {each: plain[each] for each in paragraphs if each in plain}
            self._story_texts[found.root] = list(map(self.text, paragraphs))
        texts = self._story_texts[found.root]
        for position in self._stale_texts.pop(found.root, ()):
            texts[position] = self.text(paragraphs[position])
        return texts

    def tables(self, story: str = "body") -> list[TableExtent]:
        if (found := self.story(story)) is None:
            return []
        if found.root not in self._tables:
            self._tables[found.root] = table_extents(self.paragraphs(story))
        return self._tables[found.root]

    def part(self, kind: str) -> Element | None:
        """The root of a part that the main part relates to, such as `styles`, for reading."""
        name = self.package.related(self.main_part, kind)
        return None if name is None else self.package.xml(name)

    def edit_part(self, kind: str) -> Element:
        """Like `part`, but for changing. The part is added if it is absent."""
        if (name := self.package.related(self.main_part, kind)) is None:
            name = f"word/{kind}.xml"
            name = self.package.free_name(f"word/{kind}{{}}.xml") if name in self.package else name
            self.package.put(name, xml.parse(f'<w:{kind} xmlns:w="{W}"/>'), _CONTENT_TYPE.format(kind))
            self.package.relate(self.main_part, name, kind)
        return self.package.edit(name)

    def numbering(self) -> Numbering:
        return self.package.memo.get(Numbering, lambda: Numbering(self.part("numbering"), self.part("styles")))

    def numbered_paragraphs(self) -> list[NumberedParagraph]:
        """The body's paragraphs that show a number or a bullet."""
        return list(self.numbering().numbered_paragraphs(self.paragraphs()))

    def forget_stories(self) -> None:
        """Call this after giving a section another header or footer."""
        vars(self).pop("_every_story", None)

    def clear_caches(self) -> None:
        """Drop all that was read, after changes that may have reached several stories."""
        self._texts.clear()
        self._clear_structure_caches()

    def _clear_structure_caches(self) -> None:
        self._paragraphs.clear()
        self._story_texts.clear()
        self._stale_texts.clear()
        self._tables.clear()
        self._section_breaks = None
        vars(self).pop("repeats_header_parts", None)
        self.section_setups.clear()
        vars(self).pop("_every_story", None)

    @contextlib.contextmanager
    def _rereading(self, story: Story, first: int, last: int) -> Iterator[None]:
        """Around a change within a `Stretch`. Afterwards that alone is read again."""
        earlier = self.paragraphs(story.name)
        stretch = Stretch(story.root, earlier, first, last)
        led_to_stories = stretch.leads_to_stories()
        try:
            yield
        except BaseException:
            self.clear_caches()
            raise
        if self._paragraphs.get(story.root) is not earlier or not stretch.is_intact():
            self.clear_caches()
            return
        self._replace_paragraphs(story.root, stretch.start, stretch.end, stretch.paragraphs())
        if led_to_stories or stretch.leads_to_stories():
            vars(self).pop("_every_story", None)

    def _replace_paragraphs(self, root: Element, start: int, end: int, new: list[Element]) -> None:
        """Correct the caches for new paragraphs in this slice. Callers may hold the old lists, so those stay."""
        earlier, growth = self._paragraphs[root], len(new) - (end - start)
        for paragraph in (*earlier[start:end], *new):
            self._texts.pop(paragraph, None)
        self._paragraphs[root] = _spliced(earlier, start, end, new)
        if root in self._story_texts:
            self._story_texts[root] = _spliced(self._story_texts[root], start, end, list(map(self.text, new)))
        stale = self._stale_texts.get(root, ())
        self._stale_texts[root] = {at if at < start else at + growth for at in stale if not start <= at < end}
        if root is self.body and self._section_breaks is not None:
            (ends, sections), (new_ends, new_sections) = self._section_breaks, _section_breaks_among(new, start + 1)
            first, beyond = bisect.bisect(ends, start), bisect.bisect(ends, end)
            moved = [index + growth for index in ends[beyond:]]
            self._section_breaks = [*ends[:first], *new_ends, *moved], _spliced(sections, first, beyond, new_sections)
        if (tables := self._tables.get(root)) is not None:
            first, beyond = (bisect.bisect(tables, at, key=lambda table: table.start) for at in (start, end))
            later = [each.moved_by(growth) for each in tables[beyond:]] if growth else tables[beyond:]
            self._tables[root] = [*tables[:first], *table_extents(new, start + 1), *later]

    def new_id(self) -> int:
        """An id that no revision, bookmark or comment has."""
        if self._ids is None:
            links = self.package.relationships(self.main_part)
            parts = [link.target for link in links if link.kind in _ANNOTATED_PARTS and link.target in self.package]
            used = [int(id) for part in parts for id in _ID.findall(xml.serialise(self.package.xml(part)))]
            used += [int(id) for id in self.body.xpath(".//@w:id", namespaces={"w": W}) if id.isdecimal()]
            taken = set(used)
            # Word reads these as 32-bit numbers, and some writers start near the top.
            first = max((id for id in used if id < 2**30), default=0) + 1
            self._ids = (id for id in itertools.count(first) if id not in taken)
        return next(self._ids)
