"""Page set-up, section breaks, bookmarks, links and document properties."""

import copy

from docx.enum.section import WD_ORIENTATION, WD_SECTION_START
from docx.opc.packuri import PackURI
from docx.opc.part import PartFactory, XmlPart
from docx.oxml import parse_xml
from docx.oxml.ns import nsmap, qn
from docx.section import Section as StoredSection
from docx.shared import Pt
from lxml import etree

from tests.hosts.officejs.batches import NotModelled
from tests.hosts.word.markup import PPR, above, atoms, element, paragraphs_in
from tests.hosts.word.objects import Content, Document, Paragraph, Range, Section, members_of
from tests.hosts.word.text import mark_paragraph

STARTS = ["Continuous", "NewColumn", "NewPage", "EvenPage", "OddPage"]
BREAKS = {"SectionContinuous": 0, "SectionNext": 2, "SectionEven": 3, "SectionOdd": 4}
REFERENCES = (qn("w:headerReference"), qn("w:footerReference"))
OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/"
PROPERTIES_TYPE = "application/vnd.openxmlformats-officedocument.{}-properties+xml"

for kind in ("custom", "extended"):
    PartFactory.part_type_for.setdefault(PROPERTIES_TYPE.format(kind), XmlPart)


class TextColumn(Content):
    width = 0
    # The columns are evenly spaced, and so share one gap (TextColumns.Spacing).
    space_after = property(
        None, lambda self, points: self.element.find(qn("w:cols")).set(qn("w:space"), str(Pt(points).twips))
    )


class TextColumnCollection(Content):
    @property
    def items(self):
        count = int(self.element.xpath("string(w:cols/@w:num)") or 1)
        return [TextColumn(self.document, self.element) for _ in range(count)]

    def set_count(self, count):
        self.element.find(qn("w:cols")).set(qn("w:num"), str(count))


class PageSetup(Content):
    @property
    def _stored(self):
        return StoredSection(self.element, self.document.docx.part)

    @property
    def text_columns(self):
        return TextColumnCollection(self.document, self.element)

    @property
    def orientation(self):
        return self._stored.orientation.name.title()

    @orientation.setter
    def orientation(self, name):
        if name != self.orientation:
            self.page_width, self.page_height = self.page_height, self.page_width
        self._stored.orientation = WD_ORIENTATION[name.upper()]

    section_start = property(
        lambda self: STARTS[self._stored.start_type],
        lambda self, name: setattr(self._stored, "start_type", WD_SECTION_START(STARTS.index(name))),
    )
    different_first_page_header_footer = property(
        lambda self: self._stored.different_first_page_header_footer,
        lambda self, on: setattr(self._stored, "different_first_page_header_footer", on),
    )
    odd_and_even_pages_header_footer = property(
        lambda self: self.document.docx.settings.odd_and_even_pages_header_footer,
        lambda self, on: setattr(self.document.docx.settings, "odd_and_even_pages_header_footer", on),
    )


for length in ("page_width", "page_height", "top_margin", "bottom_margin", "left_margin", "right_margin"):
    member = property(
        lambda self, name=length: getattr(self._stored, name).pt,
        lambda self, points, name=length: setattr(self._stored, name, Pt(points)),
    )
    setattr(PageSetup, length, member)


@members_of(Section)
class _:
    @property
    def page_setup(self):
        return PageSetup(self.document, self.element)


def section_after(node):
    return node.xpath("following::w:sectPr[not(parent::w:sectPrChange)]")[0]


@members_of(Paragraph)
class _:
    def insert_break(self, kind, location):
        """The break ends the earlier section and holds its properties; the later one's type says how it starts
        (ECMA-376, 17.6.18 and 17.6.22)."""
        if location != "Before" or kind not in BREAKS:
            raise NotModelled("insertBreak, other than a section break before a paragraph")
        self.element.addprevious(paragraph := element("w:p"))
        later = section_after(paragraph)
        paragraph.append(element("w:pPr", copy.deepcopy(later)))
        later[:] = [each for each in later if each.tag not in REFERENCES]
        later.start_type = WD_SECTION_START(BREAKS[kind])
        if self.document.tracking:
            mark_paragraph(self.document, paragraph, "ins")


@members_of(Range)
class _:
    def get_bookmarks(self, include_hidden=False, include_adjacent=False):
        """Of whole paragraphs."""
        found, opened = {}, {}
        for each in (
            self.elements[0].getroottree().getroot().iter(qn("w:p"), qn("w:bookmarkStart"), qn("w:bookmarkEnd"))
        ):
            if each.tag == qn("w:bookmarkStart"):
                opened[each.get(qn("w:id"))] = each.get(qn("w:name"))
            if each in self.elements or next(each.iterancestors(qn("w:p")), None) in self.elements:
                found |= opened
            if each.tag == qn("w:bookmarkEnd"):
                opened.pop(each.get(qn("w:id")), None)
        return [name for name in found.values() if include_hidden or not name.startswith("_")]

    def insert_bookmark(self, name):
        self.document.delete_bookmark(name)
        id = self.document.next_id()
        start, end = element("w:bookmarkStart", id=id, name=name), element("w:bookmarkEnd", id=id)
        if self.runs:
            self.runs[0].addprevious(start)
            self.runs[-1].addnext(end)
            # The range may start or end in an empty paragraph.
            for mark, paragraph in ((start, self.elements[0]), (end, self.elements[-1])):
                if not atoms(paragraph):
                    paragraph.append(mark)
        else:
            self.elements[0].extend([start, end])

    def _link(self, address):
        link = element("w:hyperlink", anchor=address[1:]) if address[0] == "#" else element("w:hyperlink")
        if address[0] != "#":
            part = self.document.part_of(self.elements[0])
            link.set(qn("r:id"), part.relate_to(address, f"{nsmap['r']}/hyperlink", is_external=True))
        self.enclose(link, link)
        self.style_built_in = "Hyperlink"

    hyperlink = property(None, _link)


class CustomProperty(Content):
    @property
    def key(self):
        return self.element.get("name")

    @property
    def type(self):
        kinds = {"bool": "Boolean", "i4": "Number", "r8": "Number", "filetime": "Date"}
        return kinds.get(etree.QName(self.element[0]).localname, "String")

    @property
    def value(self):
        text = self.element[0].text or ""
        return {"Boolean": lambda: text == "true", "Number": lambda: float(text)}.get(self.type, lambda: text)()

    def delete(self):
        self.element.getparent().remove(self.element)


class CustomPropertyCollection(Content):
    @property
    def items(self):
        return [CustomProperty(self.document, each) for each in self.element]

    def add(self, key, value):
        for old in (each for each in self.items if each.key.lower() == key.lower()):
            old.delete()
        identity = {"fmtid": "{D5CDD505-2E9C-101B-9397-08002B2CF9AE}", "pid": str(self.document.next_id()), "name": key}
        new = etree.SubElement(self.element, f"{{{OFFICE}custom-properties}}property", identity)
        kind = {bool: "bool", int: "i4", float: "r8", str: "lpwstr"}[type(value)]
        text = str(value).lower() if kind == "bool" else str(value)[:255]
        etree.SubElement(new, f"{{{OFFICE}docPropsVTypes}}{kind}").text = text
        return CustomProperty(self.document, new)


class DocumentProperties:
    by_reference = True

    def __init__(self, document):
        self._document, self._core = document, document.docx.core_properties
        times = (self._core.created, self._core.modified)
        self.creation_date, self.last_save_time = (time and time.isoformat() for time in times)
        self.last_author, self.revision_number = self._core.last_modified_by, str(self._core.revision or "")

    def _root(self, kind):
        package, link = self._document.docx.part.package, f"{nsmap['r']}/{kind}-properties"
        if all(each.reltype != link for each in package.rels.values()):
            root = parse_xml(f'<Properties xmlns="{OFFICE}{kind}-properties"/>')
            name = PackURI(f"/docProps/{'app' if kind == 'extended' else kind}.xml")
            package.relate_to(XmlPart(name, PROPERTIES_TYPE.format(kind), root, package), link)
        return package.part_related_by(link).element

    def _extended(self, name):
        root, tag = self._root("extended"), f"{{{OFFICE}extended-properties}}{name.title()}"
        return etree.SubElement(root, tag) if root.find(tag) is None else root.find(tag)

    @property
    def custom_properties(self):
        return CustomPropertyCollection(self._document, self._root("custom"))


for core in ("title", "subject", "author", "keywords", "category", "comments"):
    member = property(
        lambda self, name=core: getattr(self._core, name), lambda self, text, name=core: setattr(self._core, name, text)
    )
    setattr(DocumentProperties, core, member)
for extended in ("company", "manager"):
    member = property(
        lambda self, name=extended: self._extended(name).text or "",
        lambda self, text, name=extended: setattr(self._extended(name), "text", text),
    )
    setattr(DocumentProperties, extended, member)


@members_of(Document)
class _:
    @property
    def properties(self):
        return DocumentProperties(self)

    def _bookmark(self, name):
        starts = (each for part in self.xml_parts() for each in part.element.iter(qn("w:bookmarkStart")))
        return next((each for each in starts if each.get(qn("w:name")).lower() == name.lower()), None)

    def get_bookmark_range_or_null_object(self, name):
        if (start := self._bookmark(name)) is None:
            return None
        root = start.getroottree().getroot()
        ends = (each for each in root.iter(qn("w:bookmarkEnd")) if each.get(qn("w:id")) == start.get(qn("w:id")))
        nodes, end = list(root.iter()), next(ends, start)
        covered = [start, *nodes[nodes.index(start) : nodes.index(end)], end]
        paragraphs = list(dict.fromkeys(p for each in covered if (p := above(each, qn("w:p"))) is not None))
        every = [run for each in paragraphs for run in atoms(each)]
        order = {each: position for position, each in enumerate(root.iter())}
        runs = [run for run in every if order[start] < order[run] < order[end]]
        return Range(self, paragraphs or paragraphs_in(root)[:1], runs)

    def delete_bookmark(self, name):
        if (start := self._bookmark(name)) is not None:
            ends = start.getroottree().getroot().iter(qn("w:bookmarkEnd"))
            for mark in (start, *(end for end in ends if end.get(qn("w:id")) == start.get(qn("w:id")))):
                mark.getparent().remove(mark)

    def forget_section(self, paragraph):
        """The section that remains goes on showing the headers to which it was linked."""
        if (section := paragraph.find(f"{PPR}/{qn('w:sectPr')}")) is not None:
            heir = section_after(section)
            own = [(each.tag, each.get(qn("w:type"))) for each in heir]
            heir[:0] = [
                each for each in section.iterchildren(*REFERENCES) if (each.tag, each.get(qn("w:type"))) not in own
            ]
