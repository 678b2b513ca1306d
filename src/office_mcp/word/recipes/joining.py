"""Joining documents."""

import itertools
from collections.abc import Iterator

from lxml import etree

from office_mcp.errors import Code, OfficeError
from office_mcp.model.app import read_file
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation
from office_mcp.ooxml.formats import require_app
from office_mcp.ooxml.package import Package
from office_mcp.ooxml.xml import Element
from office_mcp.word.analysis.field_results import FieldResults
from office_mcp.word.package.blocks import is_empty
from office_mcp.word.package.fields import SIMPLE_FIELD, fields_in
from office_mcp.word.package.fragments import Fragment
from office_mcp.word.package.lists import add_to_list
from office_mcp.word.package.markdown.converter import start_new_page
from office_mcp.word.package.markdown.targets import with_number_if_taken
from office_mcp.word.package.stories import BODY
from office_mcp.word.package.stylesheet import STYLE_ID, Stylesheet
from office_mcp.word.package.word_file import WordFile
from office_mcp.word.package.wordml import TEXT_BOXES, child, detach, make, set_text, w
from office_mcp.word.primitives.sections import PageSetup, Sections, section_at
from office_mcp.word.recipes.field_updates import RefreshFields
from office_mcp.word.recipes.fields import require_harmless
from office_mcp.word.recipes.placement import BlockRecipe
from office_mcp.word.recipes.sections import SetPage, plan_own_section

_FETCHING = ("INCLUDETEXT", "INCLUDEPICTURE", "INCLUDE", "IMPORT", "LINK", "DDE", "DDEAUTO", "DATABASE", "RD")
_LAYOUT = {"orientation", "columns"}
_NAME = w("name")


def other_word_file(document: Document, reference: str) -> WordFile:
    """A private copy of another Word document. Raises if the file is of another kind."""
    package = Package.open(document.other(reference).content())
    require_app(package, "word")
    return WordFile(package)


def require_harmless_fields(document: Document, root: Element) -> None:
    """Raise PERMISSION_DENIED if content that is to be copied has a field that fetches or runs something."""
    for found in (each for holder in (root, *root.iter(*TEXT_BOXES)) for each in fields_in(holder)):
        # A field's name can itself be the result of another.
        if found.name in _FETCHING or (found.has_field_in_code and not found.name):
            require_harmless(document, found.name or "?")


def _rename_bookmarks(source: WordFile, taken: set[str]) -> dict[str, str]:
    """Rename the bookmarks whose names the document has too, with the links and fields that point at them."""
    roots, names = [story.root for story in source.stories.values()], dict[str, str]()
    clashing = [
        each for root in roots for each in root.iter(w("bookmarkStart")) if each.get(_NAME, "").lower() in taken
    ]
    taken = taken | set(FieldResults(source).bookmarks)
    for start in clashing:
        old = start.get(_NAME, "")
        start.set(_NAME, new := names.setdefault(old.lower(), with_number_if_taken(old[:36], taken, "_")))
        taken.add(new.lower())
    for root in roots if names else ():
        for link in root.iter(w("hyperlink")):
            if (name := link.get(w("anchor"), "").lower()) in names and len(link.xpath("@*[local-name()='id']")) == 0:
                link.set(w("anchor"), names[name])
        for found in fields_in(root):
            name = (found.switch("l") or "") if found.name == "HYPERLINK" and not found.argument else found.argument
            if (
                found.name in ("REF", "PAGEREF", "NOTEREF", "HYPERLINK")
                and name.lower() in names
                and not found.has_field_in_code
            ):
                _set_code(found.begin, found.code.replace(name, names[name.lower()], 1))
    return names


def _set_code(begin: Element, code: str) -> None:
    """Word may have split a code over several runs."""
    if begin.tag == SIMPLE_FIELD:
        begin.set(w("instr"), code)
        return
    marks = list(next(begin.iterancestors(w("p"))).iter(w("fldChar"), w("instrText")))
    for part in itertools.takewhile(lambda each: each.tag != w("fldChar"), marks[marks.index(begin) + 1 :]):
        set_text(part, code)
        code = ""


def _keep_numbers(source: WordFile, file: WordFile) -> None:
    """Number directly the paragraphs whose number comes from a style that has none in the document."""
    numbering, ours, numbered = source.numbering(), Stylesheet(file), dict[str, bool]()
    for paragraph in source.paragraphs():
        (id, depth), name = numbering.list_of(paragraph), numbering.style_name(paragraph) or "Normal"
        if id is None or child(paragraph, "pPr/numPr/numId") is not None:
            continue
        if name not in numbered:
            style = ours.find(name)
            sample = make("p", make("pPr", make("pStyle", val="" if style is None else style.get(STYLE_ID))))
            numbered[name] = file.numbering().list_of(sample)[0] is not None
        if not numbered[name]:
            add_to_list(paragraph, id, depth)


def _take_out_breaks(source: WordFile) -> list[int]:
    """Remove the section breaks, and return how many paragraphs each section has then."""
    paragraphs, sizes, first = source.paragraphs(), [], 1
    for end in source.section_ends():
        holder = paragraphs[end - 1]
        detach(holder.findall(f"{w('pPr')}/{w('sectPr')}")[0])
        previous = holder.getprevious()
        is_spare = (
            is_empty(holder) and len(holder) < 2 and end > first and previous is not None and previous.tag == w("p")
        )
        sizes.append(end - first + 1 - is_spare)
        first = end + 1
        if is_spare:
            detach(holder)
    return [*sizes, len(paragraphs) - first + 1]


class InsertDocument(BlockRecipe):
    """Insert the whole body of another Word document, with its notes, comments, pictures and lists. Styles of the same
    name take this document's look, and its headers and footers go on."""

    op = "insert_document"
    example = {"source": "Report.docx"}

    source: str
    """The other document, which is only read."""
    new_page: bool = True
    """Whether it starts on a page of its own."""

    def insert(self, document: Document) -> Iterator[Operation]:
        if self.story != BODY:
            raise OfficeError(Code.INVALID_ARGUMENT, "A document goes in the body.", quote=self.story)
        source, file = other_word_file(document, self.source), document.file(WordFile)
        for story in (each for name, each in source.stories.items() if not name.startswith(("header", "footer"))):
            require_harmless_fields(document, story.root)
        if margins := [
            name for name in source.stories if name.startswith(("header", "footer")) and any(source.texts(name))
        ]:
            document.report.warn("left_out", "Its headers and footers are not copied.", stories=margins[:20])
        setups = read_file(source, Sections()).sections
        renamed = _rename_bookmarks(source, set(FieldResults(file).bookmarks))
        _keep_numbers(source, file)
        sizes = _take_out_breaks(source)
        etree.strip_attributes(source.body, "{*}paraId", "{*}textId")
        fragment = Fragment.copied_from(source, [each for each in source.body if each.tag != w("sectPr")])
        paragraphs, (anchor, before) = fragment.file.paragraphs(), self.anchor(document)
        host = section_at(document, BODY, anchor.index)
        assert host
        starts = [0, *itertools.accumulate(sizes)]
        differs = [each.model_dump(include=_LAYOUT) != host.model_dump(include=_LAYOUT) for each in setups]
        follows_text = anchor.index > before and (anchor.index > 1 or bool(anchor.text))
        for number, setup in enumerate(setups):
            breaks = setup.start not in ("continuous", "next_column") if number else self.new_page and follows_text
            if breaks and sizes[number] and not any(differs[max(number - 1, 0) : number + 1]):
                start_new_page(paragraphs[starts[number]])
        placed = self.plan_insertion(document, fragment)
        facts = {
            "count": len(paragraphs),
            "bookmarks_renamed": {old: new for old, new in renamed.items() if old[0] != "_"},
        }
        self.report(document, "document_inserted", placed, source=self.source, **facts)
        document.finish_with(RefreshFields(revision=placed.revision))
        first = placed.start + (fragment.blocks[0].getparent() is None)
        yield placed
        for number in reversed([number for number, own in enumerate(differs) if own and sizes[number]]):
            yield from self._plan_section(document, first + starts[number], sizes[number], setups[number], host)

    def _plan_section(
        self, document: Document, first: int, count: int, setup: PageSetup, host: PageSetup
    ) -> Iterator[Operation]:
        """A part that is turned, or has other columns, gets a section of its own."""
        goes_on = setup.start == "continuous" and setup.orientation == host.orientation
        last = first + count - 1
        for number in (
            yield from plan_own_section(document, first, last, "continuous" if goes_on else "next_page", self)
        ):
            columns = min(max(setup.columns or 1, 1), 12)
            yield SetPage(
                section=number, orientation=setup.orientation, columns=columns, track=self.track, author=self.author
            )
