"""Bringing tables of contents and of figures up to date."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from office_mcp.model.document import Document
from office_mcp.model.operation import Primitive
from office_mcp.ooxml.xml import Element
from office_mcp.word.package.blocks import in_table
from office_mcp.word.package.contents import (
    Entry,
    can_be_built,
    entries_of,
    entry_paragraphs,
    has_content_beside,
    shown_entries,
)
from office_mcp.word.package.control_locks import is_editable
from office_mcp.word.package.cross_references import bookmark_starts, paragraph_of
from office_mcp.word.package.fields import Field, fields_in
from office_mcp.word.package.fragments import Fragment, field_marks
from office_mcp.word.package.revisions import Revision
from office_mcp.word.package.runs import new_run
from office_mcp.word.package.stories import BODY
from office_mcp.word.package.word_file import WordFile
from office_mcp.word.package.wordml import child, content_start, make, w
from office_mcp.word.primitives.bookmarks import Bookmark, span_in
from office_mcp.word.primitives.removal import RemoveParagraphs
from office_mcp.word.primitives.sections import section_at
from office_mcp.word.primitives.tables import InsertBlocks


def contents_bookmarks(
    file: WordFile, indexes: Sequence[int], preferred: Sequence[str] = ()
) -> tuple[list[str], list[Bookmark]]:
    """The name of a `_Toc` bookmark in each of these paragraphs, and those of the bookmarks that must be added.

    Word leaves its older bookmarks on a heading, so those that a table names now are `preferred`.
    """
    starts, wanted = bookmark_starts(file.body), set(preferred)
    ours = sorted((name for name in starts if name.startswith("_toc")), key=lambda name: name in wanted)
    held = {paragraph_of(starts[name]): starts[name].get(w("name"), "") for name in ours}
    free = (name for number in range(900_000_001, 10**9) if (name := f"_Toc{number}").lower() not in starts)
    names, new = [], []
    for index in indexes:
        if (paragraph := file.paragraph(BODY, index)) not in held:
            span = span_in(file, BODY, index, 0, None)
            new.append(Bookmark(name=held.setdefault(paragraph, next(free)), first=span, last=span))
        names.append(held[paragraph])
    return names, new


def contents_paragraphs(
    fragment: Fragment, toc: Field, entries: Mapping[str, Entry], pages: Mapping[str, str], width: float
) -> tuple[list[Element], Element]:
    """A table's lines, which begin its field, and the run that ends it. It is marked for Word if a page is missing."""
    lines = entry_paragraphs(fragment, toc, entries, pages, width) or [make("p", new_run("No entries."))]
    lacks_pages = any(entry.has_page and name.lower() not in pages for name, entry in entries.items())
    opening, closing = field_marks(toc.code.strip(), stale=lacks_pages)
    at = content_start(lines[0])
    lines[0][at:at] = opening
    return lines, closing


@dataclass
class ContentsTable:
    """A TOC field of the body, with the paragraphs that it spans and what it should list."""

    field: Field
    first: int
    last: int
    entries: list[Entry] | None
    """None if only Word can build it."""
    shown: list[tuple[str, str]]

    def lists_its_entries(self, file: WordFile) -> bool:
        """Whether it has the right lines, each leading to the right paragraph. Page numbers are not compared."""
        if self.entries is None or len(self.shown) != len(self.entries):
            return self.entries == [] and len(self.shown) == 1 and not self.shown[0][1]
        starts = bookmark_starts(file.body)
        for entry, (words, bookmark) in zip(self.entries, self.shown, strict=True):
            leads_there = bookmark in starts and paragraph_of(starts[bookmark]) is file.paragraph(BODY, entry.index)
            if words.casefold() != "".join(f"{entry.number}{entry.text}".split()).casefold():
                return False
            if not leads_there and (entry.has_page or "h" in self.field.switches):
                return False
        return True

    def _keeps_closing_paragraph(self, document: Document, revision: Revision | None) -> bool:
        """An open Word takes only a whole field, and a tracked half would pair with the wrong end."""
        return self._closes_alone and not document.is_live and revision is None

    @property
    def _closes_alone(self) -> bool:
        """Whether the field ends at the start of a paragraph that follows its lines."""
        assert self.field.end is not None
        return self.last > self.first and not has_content_beside(self.field.end, before=True)

    def can_be_replaced(self, document: Document, revision: Revision | None) -> bool:
        file, field = document.file(WordFile), self.field
        if self.entries is None or field.end is None or not is_editable(field.begin):
            return False
        keeps_last = self._keeps_closing_paragraph(document, revision)
        going = file.paragraphs()[self.first - 1 : self.last - keeps_last]
        if any(child(each, "pPr/sectPr") is not None or in_table(each) != in_table(going[0]) for each in going):
            return False
        if field.begin is field.end:
            return all(each is field.begin or each.tag == w("pPr") for each in field.paragraph)
        return not has_content_beside(field.begin, before=True) and (
            keeps_last or not has_content_beside(field.end, before=False)
        )

    def plan_replacement(
        self, document: Document, names: Sequence[str], pages: Mapping[str, str], revision: Revision | None
    ) -> list[Primitive]:
        """`names` has a bookmark for each entry."""
        assert self.entries is not None
        fragment, setup = Fragment(), section_at(document, BODY, self.first)
        assert setup
        entries = dict(zip(names, self.entries, strict=True))
        fragment.blocks, closing = contents_paragraphs(fragment, self.field, entries, pages, setup.column_width)
        count = self.last - self.first + 1
        if self._keeps_closing_paragraph(document, revision):
            # After the first line, the new ones stay inside the content control that Word puts around its tables.
            steps: list[Primitive] = [
                InsertBlocks(story=BODY, index=self.first, place="after", package=fragment.package())
            ]
            if count > 2:
                steps.append(RemoveParagraphs(start=self.first + len(fragment.blocks) + 1, count=count - 2))
            return [*steps, RemoveParagraphs(start=self.first, count=1)]
        if self._closes_alone:
            fragment.blocks.append(make("p"))
        fragment.blocks[-1].append(closing)
        return [
            InsertBlocks(story=BODY, index=self.first, place="before", package=fragment.package(), revision=revision),
            RemoveParagraphs(start=self.first + len(fragment.blocks), count=count, revision=revision),
        ]


def iter_contents_tables(file: WordFile) -> Iterator[ContentsTable]:
    fields = fields_in(file.body)
    tables = [each for each in fields if each.name == "TOC" and not each.is_locked and each.parent is None]
    indexes = {paragraph: index for index, paragraph in enumerate(file.paragraphs(), 1)} if tables else {}
    for field in tables:
        first, last = indexes[field.paragraph], indexes[field.last_paragraph]
        entries = entries_of(file, field, fields) if can_be_built(field) else None
        assert field.end is not None
        lines = file.paragraphs()[first - 1 : last - (last > first and not has_content_beside(field.end, before=True))]
        if entries:
            own = range(first, first + len(lines))
            entries = [entry for entry in entries if entry.index not in own]
        yield ContentsTable(field, first, last, entries, shown_entries(field, lines))
