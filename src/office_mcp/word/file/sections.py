"""Sections, and their headers and footers, in a package."""

import copy
import itertools

from lxml import etree

from office_mcp.common.units import twips
from office_mcp.model.app import on_file
from office_mcp.model.arguments import Json
from office_mcp.ooxml import xml
from office_mcp.ooxml.xml import RELATIONSHIPS, Element, child_in_order, insert_in_order
from office_mcp.word.package.control_locks import require_editable
from office_mcp.word.package.excerpts import make_excerpt
from office_mcp.word.package.formats import points_of
from office_mcp.word.package.importing import import_blocks
from office_mcp.word.package.revisions import mark_paragraph, revision_mark
from office_mcp.word.package.sections import SECTION_ORDER, edit_section, shares_header_footer
from office_mcp.word.package.stories import HEADER_FOOTER_REFERENCES, Story, own_header_footer
from office_mcp.word.package.text_map import DELETIONS, INSERTIONS
from office_mcp.word.package.word_file import WordFile
from office_mcp.word.package.wordml import (
    VAL,
    W,
    child,
    detach,
    is_on,
    make,
    paragraph_properties,
    set_property,
    val,
    w,
)
from office_mcp.word.primitives.sections import (
    HeaderLink,
    HeaderLinkState,
    LinkHeader,
    MoveSectionBreak,
    PageSetup,
    Sections,
    SectionsState,
    SectionStart,
    SetPages,
    SplitSection,
)

# Those settings that the schema puts after this one. Word's extensions come last of all.
_AFTER_EVEN_PAGES = """evenAndOddHeaders bookFoldRevPrinting bookFoldPrinting bookFoldPrintingSheets
drawingGridHorizontalSpacing drawingGridVerticalSpacing displayHorizontalDrawingGridEvery
displayVerticalDrawingGridEvery doNotUseMarginsForDrawingGridOrigin drawingGridHorizontalOrigin
drawingGridVerticalOrigin doNotShadeFormData noPunctuationKerning characterSpacingControl printTwoOnOne
strictFirstAndLastChars noLineBreaksAfter noLineBreaksBefore savePreviewPicture doNotValidateAgainstSchema
saveInvalidXml ignoreMixedContent alwaysShowPlaceholderText doNotDemarcateInvalidXml saveXmlDataOnly useXSLTWhenSaving
saveThroughXslt showXMLTags alwaysMergeEmptyNamespace updateFields hdrShapeDefaults footnotePr endnotePr compat docVars
rsids mathPr attachedSchema themeFontLang clrSchemeMapping doNotIncludeSubdocsInStats doNotAutoCompressPictures
forceUpgrade captions readModeInkLockDown smartTagType schemaLibrary shapeDefaults doNotEmbedSmartTags decimalSymbol
listSeparator docId chartTrackingRefBased defaultImageDpi discardImageEditingData"""
_STARTS: dict[SectionStart, str] = {
    "next_page": "nextPage",
    "continuous": "continuous",
    "odd_page": "oddPage",
    "even_page": "evenPage",
    "next_column": "nextColumn",
}
# Each length's element and attribute, and what Word assumes without them.
_LENGTHS = {
    "width": ("pgSz", "w", 612),
    "height": ("pgSz", "h", 792),
    **{f"{side}_margin": ("pgMar", side, 72) for side in ("top", "bottom", "left", "right")},
}
_OTHER_MARGINS = {"header": 720, "footer": 720, "gutter": 0}


def _length(section: Element, name: str) -> float:
    tag, attribute, usual = _LENGTHS[name]
    holder = child(section, tag)
    length = None if holder is None else points_of(holder.get(w(attribute)))
    return float(usual if length is None else abs(length))


def _setup_of(section: Element, different_even_pages: bool) -> PageSetup:
    size, columns = child(section, "pgSz"), child(section, "cols")
    count = "1" if columns is None else columns.get(w("num"), "1")
    lengths: Json = {name: _length(section, name) for name in _LENGTHS}
    return PageSetup.model_construct(
        orientation="landscape" if size is not None and size.get(w("orient")) == "landscape" else "portrait",
        columns=int(count) if count.isdecimal() else 1,
        start=next((ours for ours, theirs in _STARTS.items() if theirs == val(section, "type")), "next_page"),
        different_first_page=is_on(child(section, "titlePg")),
        different_even_pages=different_even_pages,
        **lengths,
    )


@on_file(Sections)
def _read_sections(file: WordFile, probe: Sections) -> SectionsState:
    def read() -> SectionsState:
        # This tells the memo that the answer depends on the body.
        file.package.xml(file.main_part)
        even = is_on(child(file.part("settings"), "evenAndOddHeaders"))
        known, sections = file.section_setups, file.sections()
        known |= {each: _setup_of(each, even) for each in itertools.filterfalse(known.__contains__, sections)}
        return SectionsState.model_construct(sections=list(map(known.__getitem__, sections)))

    return file.package.memo.get(Sections, read)


def _switch(parent: Element, name: str, on: bool, order: str) -> None:
    if (old := child(parent, name)) is not None:
        detach(old)
    if on:
        insert_in_order(parent, make(name), order.split())


def _apply_setup(file: WordFile, section: Element, setup: PageSetup) -> None:
    def part(name: str) -> Element:
        return child_in_order(section, w(name), SECTION_ORDER.split())

    for tag in {tag for name, (tag, _, _) in _LENGTHS.items() if getattr(setup, name) is not None}:
        for name, (_, attribute, usual) in (item for item in _LENGTHS.items() if item[1][0] == tag):
            if (length := getattr(setup, name)) is not None or w(attribute) not in part(tag).attrib:
                part(tag).set(w(attribute), str(twips(usual if length is None else length)))
        # The printer's paper code would contradict a new size, and the schema wants every margin.
        part(tag).attrib.pop(w("code"), "")
        for attribute, usual in _OTHER_MARGINS.items() if tag == "pgMar" else ():
            part(tag).set(w(attribute), part(tag).get(w(attribute), str(usual)))
    if setup.orientation:
        part("pgSz").set(w("orient"), setup.orientation)
    if setup.columns:
        (columns := part("cols"))[:] = []
        columns.attrib.pop(w("equalWidth"), "")
        columns.set(w("num"), str(setup.columns))
    if setup.start:
        part("type").set(VAL, _STARTS[setup.start])
    if setup.different_first_page is not None:
        _switch(section, "titlePg", setup.different_first_page, SECTION_ORDER)
    if setup.different_even_pages is not None:
        _switch(file.edit_part("settings"), "evenAndOddHeaders", setup.different_even_pages, _AFTER_EVEN_PAGES)
        file.section_setups.clear()


@on_file(SetPages)
def _set_pages(file: WordFile, edit: SetPages) -> None:
    for change in edit.changes:
        section = edit_section(file, change.section)
        if edit.revision and child(section, "sectPrChange") is None:
            earlier = (copy.deepcopy(each) for each in section if each.tag not in HEADER_FOOTER_REFERENCES)
            (mark := revision_mark(file, "sectPrChange", edit.revision)).append(make("sectPr", *earlier))
            section.append(mark)
        if change.section in edit.unmarked:
            file.removals.expect(section.findall(w("sectPrChange")))
            etree.strip_elements(section, w("sectPrChange"))
        _apply_setup(file, section, change.setup)


@on_file(SplitSection)
def _split_section(file: WordFile, edit: SplitSection) -> None:
    """The first half keeps the headers and footers, and the second is linked to it."""
    beside = file.paragraph("body", edit.anchor.index)
    require_editable(beside)
    second = edit_section(file, edit.section)
    first = copy.deepcopy(second)
    etree.strip_elements(first, w("sectPrChange"))
    etree.strip_elements(second, *HEADER_FOOTER_REFERENCES)
    if (numbers := child(second, "pgNumType")) is not None and edit.revision is None:
        numbers.attrib.pop(w("start"), "")
    _apply_setup(file, second, PageSetup(start=edit.start))
    with file.editing_near("body", edit.anchor.index):
        beside.addprevious(paragraph := make("p", make("pPr", first)))
        if edit.revision:
            mark_paragraph(file, paragraph, "ins", edit.revision)


def _attach_header_footer(file: WordFile, section: Element, kind: str, pages: str, model: Story | None) -> None:
    package, tag = file.package, "hdr" if kind == "header" else "ftr"
    part = package.free_name(f"word/{kind}{{}}.xml")
    root = xml.parse(f'<w:{tag} xmlns:w="{W}" xmlns:r="{RELATIONSHIPS}"/>')
    if model:
        root = etree.Element(model.root.tag, model.root.attrib, nsmap=model.root.nsmap)
    package.put(part, root, f"application/vnd.openxmlformats-officedocument.wordprocessingml.{kind}+xml")
    root.extend(import_blocks(file, make_excerpt(file, list(model.root), model.part), part) if model else [make("p")])
    old = [each for each in section.iterchildren(w(f"{kind}Reference")) if each.get(w("type"), "default") == pages]
    reference = make(f"{kind}Reference", type=pages)
    reference.set(f"{{{RELATIONSHIPS}}}id", package.relate(file.main_part, part, kind))
    section[:] = [reference, *(each for each in section if each not in old)]
    file.forget_stories()


def give_own_header_footer(file: WordFile, story: str, alone: bool) -> None:
    """Make a section's header or footer. If `alone`, it keeps its content and the other sections keep theirs."""
    kind, number, pages = story.split(":")
    shown, sections = file.story(story), file.sections()
    following = sections[int(number) :][:1] if alone else []
    if any(own_header_footer(file.package, each, kind, pages) is None for each in following):
        _attach_header_footer(file, edit_section(file, int(number) + 1), kind, pages, shown)
    if shown is None or shares_header_footer(file, story):
        _attach_header_footer(file, edit_section(file, int(number)), kind, pages, shown)


@on_file(HeaderLink)
def _read_header_link(file: WordFile, probe: HeaderLink) -> HeaderLinkState:
    kind, number, pages = probe.story.split(":")
    own = [own_header_footer(file.package, each, kind, pages) for each in file.sections()[int(number) - 1 :][:1]]
    texts = file.texts(probe.story) if any(own) else []
    return HeaderLinkState(is_linked=not any(own), texts=texts)


@on_file(LinkHeader)
def _link_header(file: WordFile, edit: LinkHeader) -> None:
    kind, number, pages = edit.story.split(":")
    section = edit_section(file, int(number))
    if not edit.linked:
        _attach_header_footer(file, section, kind, pages, None if edit.content else file.story(edit.story))
        if edit.content and (own := file.story(edit.story)):
            own.root[:] = import_blocks(file, edit.content, own.part)
            file.edit(edit.story)
        return
    for reference in section.findall(w(f"{kind}Reference")):
        if reference.get(w("type"), "default") == pages:
            file.removals.expect([reference])
            detach(reference)
    file.forget_stories()


@on_file(MoveSectionBreak)
def _move_section_break(file: WordFile, edit: MoveSectionBreak) -> None:
    paragraph = file.paragraph("body", edit.anchor.index)
    require_editable(paragraph)
    with file.editing_near("body", edit.anchor.index, edit.anchor.index + edit.back):
        if edit.back:
            holder = file.paragraph("body", edit.anchor.index + 1)
            if edit.revision:
                paragraph.replace(paragraph_properties(paragraph), paragraph_properties(holder))
            else:
                set_property(paragraph_properties(paragraph), holder.findall(f".//{w('sectPr')}")[0])
            detach(holder)
        elif edit.revision:
            # Rejecting joins the two again, and the second one's properties win.
            paragraph.addnext(make("p", copy.deepcopy(properties := paragraph_properties(paragraph))))
            etree.strip_elements(properties, w("sectPr"), w("pPrChange"), w("rPrChange"), *INSERTIONS, *DELETIONS)
            mark_paragraph(file, paragraph, "ins", edit.revision)
        else:
            paragraph.addnext(make("p", make("pPr", *paragraph.findall(f"{w('pPr')}/{w('sectPr')}"))))
