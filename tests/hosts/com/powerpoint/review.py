"""Comments, sections and document properties."""

import contextlib
import itertools

from lxml import etree
from pptx.opc.package import Part
from pptx.opc.packuri import PackURI
from pptx.oxml.ns import qn

from tests.hosts.com.applications import Collection
from tests.hosts.com.object_model import constant_name
from tests.hosts.com.powerpoint.members import require
from tests.hosts.com.powerpoint.slides import Presentation, Slide
from tests.hosts.members import members_of
from tests.hosts.officejs.batches import NotModelled
from tests.hosts.powerpoint.slides import SECTIONS

MODERN = "{http://schemas.microsoft.com/office/powerpoint/2018/8/main}"
LINKS = "http://schemas.microsoft.com/office/2018/10/relationships"
IDS = (f"{{00000000-0000-4000-8000-{number:012}}}" for number in itertools.count(1))


@contextlib.contextmanager
def editing(owner, kind, tag):
    """A part of modern comments or of their authors ([MS-PPTX]). An empty one is not kept."""
    links = {link.rId: link for link in owner.rels.values() if link.reltype.endswith(f"/{kind}")}
    if any(link.reltype != f"{LINKS}/{kind}" for link in links.values()):
        raise NotModelled("the older kind of comments")
    parts = [link.target_part for link in links.values()]
    root = etree.fromstring(parts[0].blob) if parts else etree.Element(f"{MODERN}{tag}")
    yield root
    for id in links:
        owner.rels.pop(id)
    if len(root):
        name = PackURI(f"/ppt/{kind}/{kind}{next(IDS)[-7:-1]}.xml")
        part = Part(name, f"application/vnd.ms-powerpoint.{kind}+xml", owner.package, etree.tostring(root))
        owner.relate_to(part, f"{LINKS}/{kind}", is_external=False)


def editing_comments(slide):
    return editing(slide.inner.part, "comments", "cmLst")


class Comment:
    def __init__(self, slide, stored):
        self._slide, self._id = slide, stored.get("id")
        self.Text = "\r".join("".join(each.itertext()) for each in stored.iterfind(f"{MODERN}txBody/{qn('a:p')}"))

    Replies = property(lambda self: Comments(self._slide, self._id))

    def Delete(self):
        with editing_comments(self._slide) as root:
            stored = root.find(f".//*[@id='{self._id}']")
            stored.getparent().remove(stored)


class Comments(Collection):
    def __init__(self, slide, parent=None):
        self.com_type, self._slide, self._parent = "Comments", slide, parent

    @property
    def items(self):
        with editing_comments(self._slide) as root:
            listed = root.iterfind(f"*[@id='{self._parent}']/{MODERN}replyLst/*") if self._parent else root
            return [Comment(self._slide, each) for each in listed]

    def Add2(self, left, top, author, initials, text, provider, user):
        with editing(self._slide.deck.content.deck.part, "authors", "authorLst") as authors:
            signer = etree.SubElement(authors, f"{MODERN}author", id=next(IDS), name=author)
        with editing_comments(self._slide) as root:
            holder = root
            if self._parent:
                thread = root.find(f"*[@id='{self._parent}']")
                if (holder := thread.find(f"{MODERN}replyLst")) is None:
                    thread.insert(0, holder := etree.Element(f"{MODERN}replyLst"))
            tag = f"{MODERN}{'reply' if self._parent else 'cm'}"
            made = etree.SubElement(holder, tag, id=next(IDS), authorId=signer.get("id"))
            body = etree.SubElement(made, f"{MODERN}txBody")
            for line in text.splitlines():
                etree.SubElement(etree.SubElement(etree.SubElement(body, qn("a:p")), qn("a:r")), qn("a:t")).text = line
        return Comment(self._slide, made)


class SectionProperties:
    def __init__(self, deck):
        self._root, self._entries = deck.content.deck.element, deck.content.entries

    def _sections(self):
        """Each name, with the ids of its slides."""
        found = self._root.iter(f"{SECTIONS}section")
        return [[each.get("name"), [member.get("id") for member in each.iter(f"{SECTIONS}sldId")]] for each in found]

    def _store(self, sections):
        etree.strip_elements(self._root, qn("p:extLst"))
        extension = etree.SubElement(etree.SubElement(self._root, qn("p:extLst")), qn("p:ext"), uri="sections")
        listed = etree.SubElement(extension, f"{SECTIONS}sectionLst")
        for name, ids in sections:
            section = etree.SubElement(listed, f"{SECTIONS}section", name=name, id=next(IDS))
            etree.SubElement(section, f"{SECTIONS}sldIdLst").extend(
                etree.Element(f"{SECTIONS}sldId", id=id) for id in ids
            )

    def AddBeforeSlide(self, number, name):
        """The slides before a first section get a default one (the page on AddBeforeSlide)."""
        ids = [entry.get("id") for entry in self._entries]
        if not (sections := self._sections()):
            self._store([*([["Default Section", ids[: number - 1]]] if number > 1 else []), [name, ids[number - 1 :]]])
            return
        at, members = next((at, members) for at, (_, members) in enumerate(sections) if ids[number - 1] in members)
        cut = members.index(ids[number - 1])
        sections[at : at + 1] = [[sections[at][0], members[:cut]], [name, members[cut:]]]
        self._store(sections)

    def Rename(self, index, name):
        (sections := self._sections())[index - 1][0] = name
        self._store(sections)

    def Delete(self, index, with_slides):
        _, members = (sections := self._sections()).pop(index - 1)
        require(not with_slides and (index > 1 or not sections or not members), "The first section cannot go.")
        if index > 1:
            sections[index - 2][1] += members
        self._store(sections)


class BuiltInProperty:
    com_type = "DocumentProperty"

    def __init__(self, properties, name):
        self._properties, self._name = properties, name

    Value = property(
        lambda self: self._properties.read(self._name), lambda self, text: self._properties.write(self._name, text)
    )


class BuiltInProperties:
    com_type = "DocumentProperties"

    def __init__(self, deck):
        self._properties = deck.content.properties

    def Item(self, number):
        """Assumed: they stand in the order of WdBuiltInProperty."""
        name = constant_name("word", "WdBuiltInProperty", number).removeprefix("wdProperty")
        names = {"LastAuthor": "last_modified_by", "TimeCreated": "created", "TimeLastSaved": "modified"}
        return BuiltInProperty(self._properties, names.get(name, name.lower()))


class CustomProperty:
    com_type = "DocumentProperty"

    def __init__(self, stored):
        self.Name, self.Value, self.Delete = stored.key, stored.value, stored.delete


class CustomProperties(Collection):
    def __init__(self, deck):
        self._stored = deck.content.properties.custom_properties
        super().__init__("DocumentProperties", list(map(CustomProperty, self._stored.items)))

    def Add(self, name, linked, kind, value):
        self._stored.add(name, value)


Slide.Comments = property(Comments)


@members_of(Presentation)
class _:
    SectionProperties = property(SectionProperties)
    BuiltInDocumentProperties, CustomDocumentProperties = property(BuiltInProperties), property(CustomProperties)
