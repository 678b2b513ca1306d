"""Making a .pptx package from a .ppt file: each slide's texts in their places, and its notes, on a plain design."""

import io
import zlib
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import olefile
from lxml import etree

from office_mcp.conversion.ppt.records import Record, current_records
from office_mcp.conversion.ppt.texts import BODIES, NOTES, TITLES, UNITS_PER_POINT, Text, read_texts, texts_on
from office_mcp.conversion.properties import summary_of, write_properties
from office_mcp.conversion.result import Conversion
from office_mcp.limits import Limit
from office_mcp.ooxml import xml
from office_mcp.ooxml.package import Package
from office_mcp.ooxml.text import escape, printable
from office_mcp.powerpoint.geometry import Box
from office_mcp.powerpoint.package.blank import blank_deck, tree_markup
from office_mcp.powerpoint.package.deck import ORDER, Deck
from office_mcp.powerpoint.package.markup import NAMESPACES, TYPE, P, R, box_markup, emu
from office_mcp.powerpoint.package.notes import write_notes
from office_mcp.powerpoint.package.slide_parts import SlidePart

_DOCUMENT_SETTINGS, _SLIDE_SETTINGS, _LIST_ENTRY, _SHOW_SETTINGS, _PAGE_LIST = 1001, 1007, 1011, 1017, 4080
_MACROS = (2000, 1023, 1024)
_SLIDES, _NOTES_PAGES = 0, 2
_FIRST_SLIDE_ID = 256
_SMALLEST, _LARGEST = 72, 4032
_NEVER_READ = (
    "drawings",
    "formats",
    "masters",
    "footers",
    "table_grids",
    "comments",
    "animations",
    "hyperlinks",
    "properties",
)


class _Page(NamedTuple):
    id: int
    record: Record
    texts: list[Text]


def read(content: bytes) -> Conversion:
    file = olefile.OleFileIO(io.BytesIO(content))
    document, records = current_records(file)
    settings = document.find(_DOCUMENT_SETTINGS)
    size = settings.fields.unpack("ii") if settings else (5760, 4320)
    package = _empty_deck(*(min(max(each / UNITS_PER_POINT, _SMALLEST), _LARGEST) for each in size))
    notes = {page.id: page.texts for page in _pages(document, records, _NOTES_PAGES)}
    slides = _pages(document, records, _SLIDES)
    parts = [_add_slide(package, slide, number) for number, slide in enumerate(slides, 1)]
    deck = Deck(package)
    for number, (slide, part) in enumerate(zip(slides, parts, strict=True), 1):
        link = slide.record.find(_SLIDE_SETTINGS)
        texts = notes.get(link.fields.number("16xI"), []) if link else []
        texts = sorted(texts, key=lambda text: text.role != NOTES)
        lines = [line for text in texts if not text.fields for line, _ in text.paragraphs(number)]
        write_notes(deck, SlidePart(package, part), printable("\n".join(lines).replace("\v", "\n")))
    write_properties(package, summary_of(file))
    macros = _macro_project(document, records)
    return Conversion(package.to_bytes(), ".pptx", Counter(macros=int(bool(macros))), _NEVER_READ, macro_project=macros)


def _pages(document: Record, records: Mapping[int, Record], which: int) -> list[_Page]:
    """The slides or the notes pages, in order."""
    entries: list[tuple[Record, list[Record]]] = []
    for listed in document.children(_PAGE_LIST):
        for record in listed.children() if listed.instance == which else ():
            if record.kind == _LIST_ENTRY:
                entries.append((record, []))
            elif entries:
                entries[-1][1].append(record)
    pages = []
    for entry, outline in entries:
        record_id, page_id = entry.fields.unpack("I8xI")
        # PowerPoint opens a deck that has lost a page, so a slide stays as an empty one.
        record = records.get(record_id, Record(0, 0, memoryview(b"")))
        pages.append(_Page(page_id, record, texts_on(record, read_texts(outline))))
    return pages


def _macro_project(document: Record, records: Mapping[int, Record]) -> bytes | None:
    link = document.find(*_MACROS)
    id, has_macros = link.fields.unpack("II") if link else (0, False)
    if not has_macros or (stored := records.get(id)) is None:
        return None
    try:
        is_compressed = stored.instance == 1
        return (
            zlib.decompressobj().decompress(stored.content[4:], Limit.FILE_BYTES.most)
            if is_compressed
            else bytes(stored.content)
        )
    except zlib.error as error:
        raise ValueError("the macros cannot be unpacked") from error


def _empty_deck(width: float, height: float) -> Package:
    package = blank_deck("16:9" if width > 1.5 * height else "4:3")
    for size in package.edit(package.main_part).iterchildren(f"{P}sldSz"):
        size.attrib.update({"cx": emu(width), "cy": emu(height)})
    return package


def _layout(package: Package, kind: str) -> str:
    master = package.related(package.main_part, "slideMaster") or ""
    return next(
        link.target
        for link in package.relationships(master, "slideLayout")
        if package.xml(link.target).get("type") == kind
    )


def _shape(text: Text, slide: int, name: str, placeholder: str) -> str:
    size = "" if placeholder else '<a:rPr sz="1400"/>'
    paragraphs = "".join(
        f'<a:p><a:pPr lvl="{level}"/>'
        + "<a:br/>".join(line and f"<a:r>{size}<a:t>{escape(line)}</a:t></a:r>" for line in words.split("\v"))
        + "</a:p>"
        for words, level in text.paragraphs(slide)
    )
    box = text.box or (None if placeholder else Box(36, 36, 300, 72))
    place = f'<a:xfrm>{box_markup(box)}</a:xfrm><a:prstGeom prst="rect"><a:avLst/></a:prstGeom>' if box else ""
    kind = f"<p:cNvSpPr/><p:nvPr><p:ph {placeholder}/></p:nvPr>" if placeholder else '<p:cNvSpPr txBox="1"/><p:nvPr/>'
    return (
        f'<p:sp><p:nvSpPr><p:cNvPr id="{{id}}" name="{name}"/>{kind}</p:nvSpPr><p:spPr>{place}</p:spPr>'
        f'<p:txBody><a:bodyPr wrap="square"><a:normAutofit/></a:bodyPr>{paragraphs}</p:txBody></p:sp>'
    )


def _add_slide(package: Package, slide: _Page, number: int) -> str:
    title = next((text for text in slide.texts if text.role in TITLES), None)
    body = next((text for text in slide.texts if text.role in BODIES), None)
    shapes = []
    for position, text in enumerate(slide.texts, 1):
        if text is title:
            shapes.append(_shape(text, number, "Title", 'type="title"'))
        elif text is body:
            shapes.append(_shape(text, number, "Content", 'idx="1"'))
        else:
            shapes.append(_shape(text, number, f"Text {position}", ""))
    show = slide.record.find(_SHOW_SETTINGS)
    hidden = ' show="0"' if show and show.fields.number("10xH") & 0x04 else ""
    part, main = f"ppt/slides/slide{number}.xml", package.main_part
    markup = f"<p:sld {NAMESPACES}{hidden}><p:cSld>{tree_markup(shapes)}</p:cSld></p:sld>"
    package.put(part, xml.parse(markup), f"{TYPE}.presentationml.slide+xml")
    package.relate(part, _layout(package, "obj" if body else "titleOnly"), "slideLayout")
    listed = xml.child_in_order(package.edit(main), f"{P}sldIdLst", ORDER)
    ids = {"id": str(_FIRST_SLIDE_ID + number - 1), f"{R}id": package.relate(main, part, "slide")}
    etree.SubElement(listed, f"{P}sldId", ids)
    return part
