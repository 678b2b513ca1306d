"""What stands in a paragraph besides its text: pictures, charts, shapes, embedded files, notes, breaks and links."""

import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property

from lxml import etree

from office_mcp.model.arguments import Json
from office_mcp.ooxml.charts.texts import chart_texts
from office_mcp.ooxml.diagrams import diagram_text
from office_mcp.ooxml.package import Package
from office_mcp.ooxml.relationships import Relationship
from office_mcp.ooxml.xml import DRAWING, RELATIONSHIPS, Element
from office_mcp.word.package.floating import wrap_of
from office_mcp.word.package.stories import FALLBACK, Story
from office_mcp.word.package.text_map import text_of
from office_mcp.word.package.wordml import ID, MATH, TEXT_BOXES, P, child, local_name, parent_of, val, w

NOTE_REFERENCES = (w("footnoteReference"), w("endnoteReference"))
DRAWINGS = (w("drawing"), w("pict"), w("object"), w("contentPart"))
OBJECTS = (*DRAWINGS, *NOTE_REFERENCES, *map(w, ("br", "sectPr", "ruby", "sym", "subDoc", "altChunk")))

_EQUATION = f"{MATH}oMath"
_A, VML, _OFFICE = f"{{{DRAWING}}}", "{urn:schemas-microsoft-com:vml}", "{urn:schemas-microsoft-com:office:office}"
# By the last word of a graphic's `uri`.
_GRAPHICS = {
    "picture": "picture",
    "chart": "chart",
    "chartex": "chart",
    "diagram": "smart_art",
    "wordprocessingShape": "shape",
    "wordprocessingGroup": "group",
    "wordprocessingCanvas": "group",
    "lockedCanvas": "group",
    "wordprocessingInk": "ink",
    "model3d": "model_3d",
}
_UNREAD = ("ink", "model_3d", "drawing", "video", "embedded_object", "activex_control")
# The signs of Word's symbol fonts that forms use for boxes and ticks, by font and code.
_SIGNS = {
    "Wingdings": {0x6F: "☐", 0x70: "☐", 0x71: "☐", 0xA8: "☐", 0x78: "☒", 0xFD: "☒", 0xFE: "☑", 0xFB: "✗", 0xFC: "✓"},
    "Wingdings 2": {0xA3: "☐", 0x2A: "☐", 0x53: "☒", 0x54: "☒", 0x51: "☒", 0x52: "☑", 0x4F: "✗", 0x50: "✓"},
}


def _distinct(texts: Iterable[str | None]) -> list[str]:
    return list(dict.fromkeys(text for text in texts if text and text.strip()))


def _without_empty(facts: Json) -> Json:
    return {name: fact for name, fact in facts.items() if fact}


def _drawing_texts(root: Element) -> list[str]:
    return _distinct("".join(each.text or "" for each in line.iter(f"{_A}t")) for line in root.iter(f"{_A}p"))


def is_object(element: Element) -> bool:
    """Whether an element with one of the tags in `OBJECTS` is one. A line break is text."""
    if element.tag == w("br"):
        return element.get(w("type")) in ("page", "column")
    return element.tag != w("sectPr") or parent_of(element).tag == w("pPr")


def is_hidden_shape(shape: Element) -> bool:
    """Whether a drawing's properties, or an old-style shape, say that it is hidden."""
    return shape.get("hidden") in ("1", "true") or bool(re.search(r"visibility:\s*hidden", shape.get("style", "")))


def own_elements(paragraph: Element, *tags: str) -> Iterator[Element]:
    """A paragraph's elements with these tags, without those in its text boxes or in fallbacks for older readers."""
    for element in paragraph.iter(*tags):
        if next(element.iterancestors(P, FALLBACK, *DRAWINGS), None) is paragraph:
            yield element


def drawing_kind(element: Element) -> str:
    def has(*tags: str) -> bool:
        return next(element.iter(*tags), None) is not None

    ids = (each.get("id", "") for each in element.iter(f"{VML}shape"))
    galleries = (val(each, "sdtPr/docPartObj/docPartGallery") for each in element.iterancestors(w("sdt")))
    if any("watermark" in each.lower() for each in ids) or "Watermarks" in galleries:
        return "watermark"
    if element.tag == w("drawing"):
        graphic = next(element.iter(f"{_A}graphicData"), element)
        kind = _GRAPHICS.get(graphic.get("uri", "").rpartition("/")[2], "drawing")
        if kind == "shape" and has(*TEXT_BOXES):
            return "text_box"
        return "video" if has("{*}webVideoPr") else kind
    kinds = {
        "ink": (w("contentPart"), f"{_OFFICE}ink"),
        "activex_control": (w("control"),),
        "embedded_object": (w("object"), f"{_OFFICE}OLEObject"),
        "signature_line": (f"{_OFFICE}signatureline",),
        "group": (f"{VML}group",),
        "text_box": TEXT_BOXES,
        "picture": (f"{VML}imagedata",),
    }
    return next((kind for kind, tags in kinds.items() if has(*tags)), "shape")


class ObjectDescriber:
    """Describes objects for the views and reports. Without a package it uses only the paragraph's own XML.

    It keeps the notes and comments as they were when it was made, so it can describe those that an edit removes.
    """

    def __init__(self, package: Package | None = None, part: str = "") -> None:
        """`part` is the one that holds the objects."""
        self.package = package
        self.part = part
        kinds = ("footnotes", "endnotes", "comments")
        roots = [package.xml(name) for kind in kinds if package and (name := package.related(package.main_part, kind))]
        self._annotations = {(each.tag, each.get(ID)): each for root in roots for each in root}

    def describe(self, element: Element) -> Json:
        """An object's `kind`, and where they apply its `text`, `alt_text` and `address`. `unread` marks content that is
        not read.
        """
        name = local_name(element)
        if element.tag in DRAWINGS:
            return self._describe_drawing(element)
        if element.tag in NOTE_REFERENCES:
            kind = name.removesuffix("Reference")
            return _without_empty({"kind": kind, "text": self.annotation_text(kind, element.get(ID))})
        if name == "hyperlink":
            return self._link(element)
        if name == "sym":
            code, font = element.get(w("char"), ""), element.get(w("font"), "")
            sign = _SIGNS.get(font, {}).get(int(code[-2:], 16)) if re.fullmatch("[0-9A-Fa-f]+", code) else None
            return _without_empty({"kind": "symbol", "font": font, "code": code, "text": sign})
        if name == "ruby":
            over, base = (child(element, side) for side in ("rt", "rubyBase"))
            texts = ["" if each is None else "".join(each.itertext(w("t"), w("delText"))) for each in (over, base)]
            return {"kind": "phonetic_guide", "text": texts[0], "on": texts[1]}
        if name in ("altChunk", "subDoc"):
            return _without_empty({"kind": "embedded_document", "address": self._addresses(element), "unread": True})
        return {"kind": "section_break" if name == "sectPr" else f"{element.get(w('type'))}_break"}

    @cached_property
    def _relationships(self) -> dict[str, Relationship]:
        return {link.id: link for link in self.package.relationships(self.part)} if self.package else {}

    def annotation_text(self, kind: str, id: str | None) -> str:
        """The text of a footnote, an endnote or a comment."""
        found = self._annotations.get((w(kind), id))
        return "" if found is None else "\n".join(map(text_of, Story("", "", found).paragraphs())).strip()

    def _links(self, element: Element) -> list[Relationship]:
        elements = element.iter(etree.Element)
        ids = (value for each in elements for key, value in each.items() if key.startswith(f"{{{RELATIONSHIPS}}}"))
        return [self._relationships[id] for id in dict.fromkeys(ids) if id in self._relationships]

    def _addresses(self, element: Element) -> str:
        return " ".join(_distinct(link.target for link in self._links(element) if link.external))

    def _link(self, link: Element) -> Json:
        bare, anchor = link.makeelement(link.tag, link.attrib), link.get(w("anchor"))
        address = self._addresses(bare) + (f"#{anchor}" if anchor else "")
        text = "".join(link.itertext(w("t"), w("delText"), with_tail=False))
        return _without_empty({"kind": "link", "text": text, "address": address, "tip": link.get(w("tooltip"))})

    def _describe_drawing(self, element: Element) -> Json:
        kind = drawing_kind(element)
        frames = list(element.iter("{*}docPr", "{*}cNvPr"))
        shapes = list(element.iter(f"{VML}*"))
        descriptions = [each.get(name) for each in frames for name in ("title", "descr")]
        descriptions += [each.get(name) for each in shapes for name in ("title", "alt")]
        outermost = [*frames[:1], *element.iterchildren(f"{VML}*")]
        programs = (
            each.get("ProgID") or each.get(w("progId")) for each in element.iter("{*}OLEObject", w("objectEmbed"))
        )
        return _without_empty(
            {
                "kind": kind,
                "name": frames[0].get("name") if frames else None,
                "alt_text": "\n".join(_distinct(descriptions)),
                "text": "\n".join(self._texts(element)),
                "wrap": wrap_of(element),
                "program": next(programs, None),
                "address": self._addresses(element),
                "tip": "\n".join(
                    _distinct(each.get("tooltip") for each in element.iter(f"{_A}hlinkClick", f"{_A}hlinkHover"))
                ),
                "hidden": any(map(is_hidden_shape, outermost)),
                "unread": kind in _UNREAD,
            }
        )

    def _texts(self, element: Element) -> list[str]:
        boxes = (box for box in element.iter(*TEXT_BOXES) if FALLBACK not in (a.tag for a in box.iterancestors()))
        texts = [text_of(paragraph) for box in boxes for paragraph in Story("", "", box).paragraphs()]
        texts += _distinct(each.get("string") for each in element.iter(f"{VML}textpath"))
        for line in element.iter(f"{_OFFICE}signatureline"):
            texts += _distinct(value for key, value in line.items() if "suggestedsigner" in key)
        texts += _drawing_texts(element)
        for link in self._links(element):
            if self.package and link.kind == "diagramData" and link.target in self.package:
                texts.append(diagram_text(self.package.xml(link.target)))
            elif self.package and link.kind in ("chart", "chartEx") and link.target in self.package:
                texts += chart_texts(self.package, link.target)
        return [text for text in texts if text.strip()]

    def checksum(self, element: Element) -> str:
        """A checksum of an object's pictures and a chart's values, which Word does not change when it saves."""
        package, content = self.package, b""
        for link in self._links(element):
            if package and link.kind == "image" and link.target in package:
                content += package.read(link.target)
            elif package and link.kind in ("chart", "chartEx") and link.target in package:
                content += " ".join(map(str, package.xml(link.target).itertext("{*}v", "{*}pt"))).encode()
        return f"{zlib.crc32(content):08x}" if content else ""


def count_object_kinds(root: Element) -> Counter[str]:
    """How many pictures, charts, equations and the like an element holds."""
    found, around = root.iter(*DRAWINGS, _EQUATION), next(root.iterancestors(FALLBACK, *DRAWINGS), None)
    own = (each for each in found if next(each.iterancestors(FALLBACK, *DRAWINGS), None) is around)
    return Counter("equation" if each.tag == _EQUATION else drawing_kind(each) for each in own)


NON_TEXT = (*map(w, ("drawing", "footnoteReference", "endnoteReference", "fldSimple", "sdt")), _EQUATION)


def count_non_text(paragraph: Element) -> int:
    """Count a paragraph's pictures, equations, notes, fields, controls and page breaks, which its text lacks."""
    marks = paragraph.iter(w("fldChar"), w("br"))
    begun = sum(each.get(w("fldCharType")) == "begin" or each.get(w("type")) == "page" for each in marks)
    return begun + len(list(paragraph.iter(*NON_TEXT)))


def has_field(paragraph: Element) -> bool:
    """Whether a paragraph has a field. Word may recalculate its result when it inserts the paragraph."""
    return next(paragraph.iter(w("fldChar"), w("fldSimple")), None) is not None
