"""Updating fields: caption numbers, references, properties, and tables of contents and of figures."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from office_mcp.model.app import edit_file
from office_mcp.model.arguments import Json
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation, Primitive, Recipe
from office_mcp.model.properties import Properties
from office_mcp.ooxml.xml import Element
from office_mcp.word.analysis.field_results import FieldResults, format_result
from office_mcp.word.analysis.page_numbers import PageNumbers, find_page_numbers
from office_mcp.word.package.control_locks import is_editable
from office_mcp.word.package.controls import format_date
from office_mcp.word.package.cross_references import paragraph_of
from office_mcp.word.package.fields import (
    FIELD_MARK,
    SIMPLE_FIELD,
    UNKNOWN_RESULT,
    Field,
    fields_in,
    position_in_paragraph,
    set_result,
)
from office_mcp.word.package.revisions import Revision
from office_mcp.word.package.shortening import shorten
from office_mcp.word.package.stories import BODY, describe_location
from office_mcp.word.package.word_file import WordFile
from office_mcp.word.package.wordml import P
from office_mcp.word.primitives.bookmarks import SetBookmarks
from office_mcp.word.primitives.tracking import Review, TrackingOptions
from office_mcp.word.recipes.contents_updates import ContentsTable, contents_bookmarks, iter_contents_tables
from office_mcp.word.recipes.rewriting import can_rewrite, plan_rewrite

DATE_PICTURE = "d MMMM yyyy"
_PROPERTY_FIELDS = ("TITLE", "SUBJECT", "AUTHOR", "KEYWORDS", "COMMENTS")
_REFERENCES = ("REF", "PAGEREF", "NOTEREF")
_WORD_ONLY = re.compile(
    r"=.*|IF|INDEX|TOA|BIBLIOGRAPHY|FILENAME|FILESIZE|NUMWORDS|NUMCHARS|DOCVARIABLE|SAVEDATE|LASTSAVEDBY|REVNUM"
    r"|INCLUDETEXT|INCLUDEPICTURE|LINK"
)
_LISTED = 20


def stored_value(document: Document, found: Field) -> str | None:
    """The result of a field that shows today's date or a property. None for any other."""
    if found.name == "DATE":
        return format_date(document.now.astimezone(), found.switch("@") or DATE_PICTURE)
    if found.name not in ("DOCPROPERTY", *_PROPERTY_FIELDS):
        return None
    wanted, held = found.argument if found.name == "DOCPROPERTY" else found.name, document.read(Properties())
    value = (held.builtin.model_dump() | held.custom).get(held.find_custom_name(wanted) or wanted.lower())
    return None if value is None else str(value)


def warn_field_needs_update(document: Document, **facts: object) -> None:
    message = "Only Word can work out this field. Select all and press F9 there, or agree when Word asks."
    document.report.warn("field_needs_update", message, **facts)


def _set_results(
    texts: Mapping[int, Mapping[int, str]], revision: Revision | None, file: WordFile, index: int, paragraph: Element
) -> None:
    marks = list(paragraph.iter(FIELD_MARK, SIMPLE_FIELD))
    for position, text in texts[index].items():
        set_result(file, marks[position], text, revision)


@dataclass
class _Update:
    """One pass over a document's fields. Each stage reads what the earlier ones wrote."""

    document: Document
    revision: Revision | None
    everything: bool
    """False keeps to captions, the references to them, page references and tables of contents."""
    changed: list[Json] = field(default_factory=list)
    tables: list[Json] = field(default_factory=list)
    left: list[Json] = field(default_factory=list)
    """The fields that only Word can update."""
    renderer: str | None = None

    @property
    def _file(self) -> WordFile:
        return self.document.file(WordFile)

    def facts(self) -> Json:
        facts = {"count": len(self.changed), "fields": self.changed[:_LISTED], "tables": self.tables}
        return facts | ({"pages_from": self.renderer} if self.renderer else {})

    def _fields(self, *names: str) -> list[tuple[str, Field]]:
        stories = self._file.stories.items()
        return [(name, each) for name, story in stories for each in fields_in(story.root) if each.name in names]

    def _write(self, results: Iterable[tuple[str, Field, str | None]]) -> Iterator[Primitive]:
        file, texts = self._file, defaultdict[str, dict[int, dict[int, str]]](dict)
        indexes: dict[str, dict[Element, int]] = {}
        for story, found, text in results:
            is_simple = not found.nested and found.paragraph is found.last_paragraph
            if found.is_locked or not is_editable(found.begin) or (text == found.result and not found.is_marked_stale):
                continue
            if story not in indexes:
                indexes[story] = {paragraph: index for index, paragraph in enumerate(file.paragraphs(story), 1)}
            index = indexes[story][found.paragraph]
            place = describe_location(story, index) | {"code": shorten(found.code.strip())}
            if text is None or not is_simple or not can_rewrite(self.document, story, found.paragraph):
                self.left.append(place)
                continue
            texts[story].setdefault(index, {})[position_in_paragraph(found)] = text
            if not found.is_within("TOC"):
                self.changed.append(place | {"was": shorten(found.result), "now": shorten(text)})
        for story, in_story in texts.items():
            yield from plan_rewrite(self.document, story, in_story, partial(_set_results, in_story, self.revision))

    def numbers(self) -> Iterator[Primitive]:
        file, results = self._file, FieldResults(self._file)
        found = self._fields("SEQ", "STYLEREF", "DATE", "DOCPROPERTY", *_PROPERTY_FIELDS)
        found = [(story, each) for story, each in found if not each.is_within("TOC")]
        # A caption in a text box is counted where the box is anchored.
        order = {paragraph: at for at, paragraph in enumerate(file.body.iter(P))} if found else {}
        in_body = {each: story for story, each in found if each.paragraph in order}
        sequence = sorted((each for each in in_body if each.name == "SEQ"), key=lambda each: order[each.paragraph])
        wanted = [(in_body[each], each, text) for each, text in results.sequence_numbers(sequence)]
        chapters = (each for each in in_body if each.name == "STYLEREF" and "s" in each.switches)
        wanted += [(in_body[each], each, results.chapter_number(each)) for each in chapters]
        for story, each in found if self.everything else ():
            # Word works a date out whenever it opens the file, in the language of the text.
            if each.name not in ("SEQ", "STYLEREF") and (
                each.name != "DATE" or not re.search("MMM|ddd|^$", each.switch("@") or "")
            ):
                value = stored_value(self.document, each)
                is_plain = value is not None and (each.name == "DATE" or self._is_text_property(each))
                wanted.append((story, each, format_result(each, value) if value is not None and is_plain else None))
        return self._write(wanted)

    def _is_text_property(self, found: Field) -> bool:
        """Word shows a date, a number or a yes in the way of the user's region."""
        held = self.document.read(Properties())
        name = held.find_custom_name(found.argument)
        return name is None or (name not in held.dates and isinstance(held.custom[name], str))

    def references(self) -> Iterator[Primitive]:
        results, wanted = FieldResults(self._file), []
        captions = set() if self.everything else {each.paragraph for _, each in self._fields("SEQ")}
        for story, each in self._fields(*_REFERENCES):
            start = results.bookmarks.get(each.argument.lower())
            if start is None and self.everything and not each.is_within("TOC"):
                message = "A cross-reference has lost its target, and was left as it is."
                facts = {"story": story, "bookmark": each.argument, "shows": shorten(each.result)}
                self.document.report.warn("cross_reference_broken", message, **facts)
            if start is None or each.name == "PAGEREF" or each.is_within("TOC"):
                continue
            if self.everything or each.result == UNKNOWN_RESULT or paragraph_of(start) in captions:
                wanted.append(
                    (story, each, results.reference(each) if each.name == "REF" else results.note_number(each))
                )
        return self._write(wanted)

    def list_those_for_word(self) -> None:
        """Add to `left` the fields that go out of date and that nothing here works out."""
        bookmarks = FieldResults(self._file).bookmarks.keys() - {"page", "date", *map(str.lower, _PROPERTY_FIELDS)}
        for story, held in self._file.stories.items():
            # A bookmark's name alone is a reference to it.
            found = [
                each
                for each in fields_in(held.root)
                if (_WORD_ONLY.fullmatch(each.name) or each.code.strip().lower() in bookmarks)
                and not (each.is_locked or each.parent)
            ]
            indexes = {each: index for index, each in enumerate(self._file.paragraphs(story), 1)} if found else {}
            self.left += [
                describe_location(story, indexes[each.paragraph]) | {"code": shorten(each.code.strip())}
                for each in found
            ]

    def _page_fields(self, without: Sequence[ContentsTable]) -> list[tuple[str, Field]]:
        """The fields that need a layout. Word keeps those of headers and footers current by itself."""
        bookmarks, replaced = FieldResults(self._file).bookmarks, {each.field.begin for each in without}
        return [
            (story, each)
            for story, each in self._fields("PAGEREF", "NUMPAGES")
            if (each.argument.lower() in bookmarks if each.name == "PAGEREF" else story == BODY)
            if not self._is_in(each.parent, replaced)
        ]

    def _is_in(self, found: Field | None, begins: set[Element]) -> bool:
        return found is not None and (found.begin in begins or self._is_in(found.parent, begins))

    def _outdated_tables(self, tables: Sequence[ContentsTable], with_pages: bool) -> list[ContentsTable]:
        outdated = []
        for table in tables:
            # The lines of an open document's table cannot be changed one by one, since its field spans them.
            needs_pages = with_pages and (self.document.is_live or table.field.is_marked_stale)
            if table.lists_its_entries(self._file) and not needs_pages:
                continue
            if table.can_be_replaced(self.document, self.revision):
                outdated.append(table)
            else:
                self.left.append({"paragraph": table.first, "code": shorten(table.field.code.strip())})
        return outdated

    def lacks_pages(self) -> bool:
        """Whether a table or a page reference is known to be out of date, without a layout."""
        tables = list(iter_contents_tables(self._file))
        if any(each.entries is not None and not each.lists_its_entries(self._file) for each in tables):
            return True
        return any(each.result in ("", UNKNOWN_RESULT) for _, each in self._page_fields(()))

    def pages_and_tables(self, with_pages: bool) -> Iterator[Primitive]:
        document, tables = self.document, list(iter_contents_tables(self._file))
        outdated, names = self._outdated_tables(tables, with_pages), list[list[str]]()
        for table in outdated:
            indexes = [entry.index for entry in table.entries or ()]
            listed, new = contents_bookmarks(self._file, indexes, [bookmark for _, bookmark in table.shown])
            names.append(listed)
            yield from [SetBookmarks(add=new)] if new else []
        fields = self._page_fields(outdated)
        pages = self._lay_out(outdated, names, fields) if with_pages and (outdated or fields) else None
        known = pages.by_bookmark if pages else {}
        shown = {each.argument.lower(): each.result for _, each in self._page_fields(()) if each.is_within("TOC")}
        if with_pages:
            yield from self._write((story, each, _page_result(each, pages)) for story, each in fields)
        for table, listed in reversed(list(zip(outdated, names, strict=True))):
            wanted = [name.lower() for name, entry in zip(listed, table.entries or (), strict=True) if entry.has_page]
            if not (is_complete := all(name in known for name in wanted)):
                self.left.append({"paragraph": table.first, "code": shorten(table.field.code.strip())})
            is_same = all(shown.get(name) == known.get(name) for name in wanted) and not table.field.is_marked_stale
            if not table.lists_its_entries(self._file) or (is_complete and not is_same):
                self.tables.insert(0, {"paragraph": table.first, "entries": len(listed), "has_pages": is_complete})
                yield from table.plan_replacement(document, listed, known, self.revision)
        for table in (each for each in tables if each not in outdated):
            own = [(each.argument.lower(), each) for _, each in fields if self._is_in(each, {table.field.begin})]
            if any(name in known and known[name] != shown.get(name) for name, _ in own):
                self.tables.append({"paragraph": table.first, "entries": len(table.shown), "has_pages": True})
        if self.left:
            warn_field_needs_update(document, count=len(self.left), fields=self.left[:_LISTED])

    def _lay_out(
        self, outdated: Sequence[ContentsTable], names: Sequence[Sequence[str]], fields: Sequence[tuple[str, Field]]
    ) -> PageNumbers | None:
        """The pages as they will be once the tables have their new lines, which may push the text on."""
        copy = WordFile(self._file.package.copy())
        for table, listed in reversed(list(zip(outdated, names, strict=True))):
            wide_enough = dict.fromkeys(map(str.lower, listed), "00")
            for step in table.plan_replacement(self.document, listed, wide_enough, self.revision):
                edit_file(copy, step)
        wanted = {name for listed in names for name in listed} | {each.argument for _, each in fields if each.argument}
        pages = find_page_numbers(self.document, copy, wanted)
        self.renderer = pages.renderer if pages else None
        return pages


def _page_result(found: Field, pages: PageNumbers | None) -> str | None:
    if pages is None or "p" in found.switches:
        return None
    page = pages.total if found.name == "NUMPAGES" else pages.by_bookmark.get(found.argument.lower())
    return None if page is None else format_result(found, page)


class UpdateFields(Recipe, TrackingOptions):
    """Bring fields up to date: caption numbers, cross-references, properties, and tables of contents and of figures
    with their page numbers. Those that only Word can work out are left, with a warning."""

    op = "update_fields"
    example = {}

    pages: bool = True
    """Whether Word or LibreOffice lays the document out for page numbers, which takes a few seconds."""

    def lower(self, document: Document) -> Iterator[Operation]:
        update = _Update(document, self.revision(document), everything=True)
        yield from update.numbers()
        yield from update.references()
        update.list_those_for_word()
        yield from update.pages_and_tables(self.pages)
        document.report.change("fields_updated", **update.facts(), tracked=update.revision is not None)


class RefreshFields(Recipe):
    """After an edit that inserted a caption, a table of contents or a page reference, update those and their kin."""

    op = "refresh_fields"
    public = False

    revision: Revision | None
    pages: bool = True

    def lower(self, document: Document) -> Iterator[Operation]:
        update = _Update(document, self.revision, everything=False)
        yield from update.numbers()
        yield from update.references()
        yield from update.pages_and_tables(self.pages)
        if update.changed or update.tables:
            document.report.effect("fields_updated", **update.facts())


class RefreshForExport(Recipe):
    """Update captions and tables of contents in what is exported. The document itself stays as it is."""

    op = "refresh_for_export"
    public = False

    is_printed: bool
    """A PDF needs its own page numbers. A file keeps those that it has, which may be Word's, unless any is missing."""

    def lower(self, document: Document) -> Iterator[Operation]:
        update = _Update(document, None, everything=False)
        if document.is_live:
            if update.lacks_pages():
                message = "A table of contents or a page reference is out of date. Run update_fields, and export again."
                document.report.warn("field_needs_update", message)
            return
        if document.read(Review()).protection not in ("none", "trackedChanges") and not self.is_printed:
            return
        yield from update.numbers()
        yield from update.references()
        yield from update.pages_and_tables(self.is_printed or update.lacks_pages())
        if update.changed or update.tables:
            document.report.change("fields_updated", **update.facts())
