"""The presentation, its slides and its masters."""

import base64
import copy
import io
import itertools
import re
from types import SimpleNamespace

import pptx
from lxml import etree
from pptx.opc.constants import RELATIONSHIP_TYPE as RT
from pptx.opc.package import Part, _Relationship
from pptx.opc.packuri import PackURI
from pptx.oxml.ns import qn

from tests.hosts.custom_xml import CustomXmlPartCollection
from tests.hosts.officejs.batches import NotModelled, OfficeRefusal
from tests.hosts.powerpoint import switches
from tests.hosts.powerpoint.formats import TextRange
from tests.hosts.powerpoint.shapes import Collection, ShapeCollection, ShapeScopedCollection
from tests.hosts.powerpoint.slide_images import slide_image

SECTIONS = "{http://schemas.microsoft.com/office/powerpoint/2010/main}"
FOOTERS = ("dt", "ftr", "sldNum")


def unlink(part, id):
    part.rels.pop(id)
    for mention in part._element.xpath(f".//*[@r:id='{id}']") if hasattr(part, "_element") else ():
        mention.getparent().remove(mention)


def retarget(part, link, target):
    part.rels._rels[link.rId] = _Relationship(link._base_uri, link.rId, link.reltype, link._target_mode, target)


def strip(slide):
    """Neither export nor insertion carries comments or tags (office-js #6867, #6104), or links to other slides."""
    for link in list(slide.part.rels.values()):
        if link.reltype.endswith(("/comments", "/tags", "/slide")):
            unlink(slide.part, link.rId)


def identities(deck):
    """The report does not say which of a slide's two ids makes it one that the deck has, so both count."""
    entries = deck.element.get_or_add_sldIdLst()
    roots = [deck.part.related_slide(entry.rId).element for entry in entries]
    return {entry.id for entry in entries} | {
        c.get("val") for root in roots for c in root.iter(f"{SECTIONS}creationId")
    }


def kind_of(placeholder):
    kind = placeholder.element.ph.get("type", "obj")
    return {"ctrTitle": "title", "subTitle": "obj", "body": "obj"}.get(kind, kind)


class SlideLayout:
    def __init__(self, layout):
        self._layout = layout
        self.id = f"{id(layout.part)}#1"
        self.name = layout.name


class SlideLayoutCollection(Collection):
    def __init__(self, master):
        self.items = [SlideLayout(layout) for layout in master.slide_layouts]


def theme_root(master):
    return etree.fromstring(master.part.part_related_by(RT.THEME).blob)


class SlideMaster:
    def __init__(self, master):
        self._master = master
        self.id = f"{id(master.part)}#1"

    @property
    def name(self):
        return self._master.name or theme_root(self._master).get("name", "")

    @property
    def layouts(self):
        return SlideLayoutCollection(self._master)


class SlideMasterCollection(Collection):
    def __init__(self, deck):
        self.items = [SlideMaster(master) for master in deck.slide_masters]


class Slide:
    def __init__(self, presentation, entry):
        self._presentation = presentation
        self._entry = entry
        # The form of "Insert slides in a PowerPoint presentation": the id in the file, then a creation id.
        self.id = f"{entry.id}#{entry.id * 7919}"

    @property
    def _slide(self):
        return self._presentation.deck.part.related_slide(self._entry.rId)

    @property
    def layout(self):
        return SlideLayout(self._slide.slide_layout)

    @property
    def shapes(self):
        return ShapeCollection(self._slide.shapes)

    def get_image_as_base64(self, options):
        return slide_image(self._presentation.export(), self._entry.getparent().index(self._entry), options["width"])

    def delete(self):
        deck, part = self._presentation.deck, self._slide.part
        self._presentation.leave_section(self._entry)
        for source in list(deck.part.package.iter_parts()):
            for link in list(source.rels.values()):
                if not link.is_external and link.target_part is part:
                    unlink(source, link.rId)

    def move_to(self, index):
        if not 0 <= index < len(self._entry.getparent()):
            raise OfficeRefusal("InvalidArgument")
        self._presentation.place(self._entry, index)

    def apply_layout(self, layout):
        slide, offered = self._slide, list(layout._layout.iter_cloneable_placeholders())
        for shape in [each for each in slide.shapes if each.is_placeholder and kind_of(each) not in FOOTERS]:
            kinds = (kind_of(shape), "obj" if kind_of(shape) != "title" else "")
            if match := next((each for each in offered if kind_of(each) in kinds), None):
                offered.remove(match)
                shape.element.ph.attrib.clear()
                shape.element.ph.attrib.update(match.element.ph.attrib)
            elif shape.has_text_frame and not shape.text_frame.text:
                shape.element.getparent().remove(shape.element)
            else:
                shape.left, shape.top, shape.width, shape.height = shape.left, shape.top, shape.width, shape.height
        for each in offered:
            slide.shapes.clone_placeholder(each)
        link = next(link for link in slide.part.rels.values() if link.reltype == RT.SLIDE_LAYOUT)
        retarget(slide.part, link, layout._layout.part)

    def export_as_base64(self):
        alone = Presentation(io.BytesIO(self._presentation.export()))
        for slide in alone.slides.items:
            if slide.id != self.id:
                slide.delete()
        strip(alone.deck.slides[0])
        return base64.b64encode(alone.export()).decode()


class SlideCollection(Collection):
    def __init__(self, presentation):
        self._presentation = presentation

    @property
    def items(self):
        return [Slide(self._presentation, entry) for entry in self._presentation.entries]

    def add(self, options):
        presentation = self._presentation
        layout = (
            presentation.slide_masters.get_item(options["slideMasterId"]).layouts.get_item(options["layoutId"])._layout
        )
        presentation.deck.part.rename_slide_parts([entry.rId for entry in presentation.entries])
        slide = presentation.deck.slides.add_slide(layout)
        # ISO 29500-1, 19.3.1.25: `hf` says which footers a new slide gets.
        for shown in [*layout.element.findall(qn("p:hf")), *layout.slide_master.element.findall(qn("p:hf"))][:1]:
            for offered in layout.placeholders:
                if kind_of(offered) in FOOTERS and shown.get(kind_of(offered), "1") == "1":
                    slide.shapes.clone_placeholder(offered)
                    body = slide.shapes[-1].text_frame._txBody
                    body.clear_content()
                    body.extend(copy.deepcopy(each) for each in offered.element.xpath(".//a:p"))
        presentation.admit(presentation.entries[-1], len(presentation.entries) - 1)


class SlideScopedCollection(Collection):
    def __init__(self, items):
        self.items = items


class PageSetup:
    def __init__(self, deck):
        self.slide_width, self.slide_height = deck.slide_width.pt, deck.slide_height.pt


class Presentation:
    def __init__(self, path):
        self.deck = pptx.Presentation(path)
        self.entries = self.deck.element.get_or_add_sldIdLst()
        self.slides = SlideCollection(self)
        self.page_setup = PageSetup(self.deck)
        self.select()
        # PowerPoint never gives out a slide's id again.
        self._ids = itertools.count(max((entry.id for entry in self.entries), default=255) + 1)

    # On the package, where a shape can find it.
    profile = property(
        lambda self: self.deck.part.package.profile, lambda self, it: setattr(self.deck.part.package, "profile", it)
    )

    def select(self, slides=(1,), shapes=(), characters=None):
        """What the user does with the mouse: slide numbers, shape names, and a start and an end in the first's text."""
        self._selection = SimpleNamespace(slides=slides, shapes=shapes, characters=characters)

    def get_selected_slides(self):
        return SlideScopedCollection(
            [slide for at in self._selection.slides for slide in self.slides.items[at - 1 : at]]
        )

    def get_selected_shapes(self):
        shapes = [shape for slide in self.get_selected_slides().items[:1] for shape in slide._slide.shapes]
        return ShapeScopedCollection([shape for shape in shapes if shape.name in self._selection.shapes])

    def get_selected_text_range_or_null_object(self):
        span = self._selection.characters
        return TextRange(self.get_selected_shapes().items[0]._shape, span) if span else None

    @property
    def custom_xml_parts(self):
        owner = self.deck.part
        return CustomXmlPartCollection(owner, lambda name, blob: Part(name, "application/xml", owner.package, blob))

    @property
    def slide_masters(self):
        return SlideMasterCollection(self.deck)

    def export(self):
        # python-pptx names new parts by counting, which collides once some have been deleted.
        seen = set()
        for part in self.deck.part.package.iter_parts():
            stem, extension = re.fullmatch(r"(.*?)\d*(\.\w+)", part.partname).groups()
            names = itertools.chain([part.partname], (f"{stem}{number}{extension}" for number in itertools.count(900)))
            part._partname = PackURI(next(name for name in names if name not in seen))
            seen.add(part.partname)
        for part in self.deck.part.package.iter_parts():
            for link in list(part.rels.values()):
                retarget(part, link, link._target)
        self.deck.part.package.save(stream := io.BytesIO())
        return stream.getvalue()

    def _members(self, entry):
        return [each for each in self.deck.element.iter(f"{SECTIONS}sldId") if each.get("id") == str(entry.id)]

    def leave_section(self, entry):
        for member in self._members(entry):
            member.getparent().remove(member)

    def admit(self, entry, index):
        entry.set("id", str(next(self._ids)))
        self.place(entry, index)

    def place(self, entry, index):
        self.leave_section(entry)
        self.entries.remove(entry)
        self.entries.insert(index, entry)
        member = etree.Element(f"{SECTIONS}sldId", id=str(entry.id))
        for before in self._members(self.entries[index - 1]) if index else ():
            before.addnext(member)
        for first in [] if index else list(self.deck.element.iter(f"{SECTIONS}sldIdLst"))[:1]:
            first.insert(0, member)

    def insert_slides_from_base64(self, content, options):
        ids, target = [slide.id for slide in self.slides.items], options.get("targetSlideId")
        if target and target not in ids:
            raise OfficeRefusal("SlideNotFound")
        start = ids.index(target) + 1 if target else 0
        source = pptx.Presentation(io.BytesIO(base64.b64decode(content)))
        if self.profile.has(switches.KNOWN_SLIDE_REFUSED) and identities(source) & identities(self.deck):
            raise OfficeRefusal("InvalidArgument")
        for index, slide in enumerate(source.slides, start):
            strip(slide)
            layout = self._layout_for(slide.slide_layout, options["formatting"], index)
            for part in [slide.part, *([slide.notes_slide.part] if slide.has_notes_slide else [])]:
                part._package = self.deck.part.package
                for link in list(part.rels.values()):
                    if link.reltype == RT.SLIDE_LAYOUT:
                        retarget(part, link, layout.part)
                    elif link.reltype == RT.NOTES_MASTER:
                        retarget(part, link, self.deck.part.notes_master_part)
            self.admit(self.entries.add_sldId(self.deck.part.relate_to(slide.part, RT.SLIDE)), index)

    def adopt(self, master):
        entry = copy.deepcopy(self.deck.element.sldMasterIdLst[-1])
        entry.set(qn("r:id"), self.deck.part.relate_to(master.part, RT.SLIDE_MASTER))
        entry.set("id", str(int(entry.get("id")) + 1000))
        self.deck.element.sldMasterIdLst.append(entry)

    def _layout_for(self, wanted, formatting, index):
        """The destination's theme is that of the slide before. A design that the deck has is not added again."""
        masters = list(self.deck.slide_masters)
        if formatting == "UseDestinationTheme":
            master = self.slides.items[index - 1]._slide.slide_layout.slide_master if index else masters[0]
        else:
            design = etree.tostring(theme_root(wanted.slide_master))
            master = next((each for each in masters if etree.tostring(theme_root(each)) == design), None)
        if master is None:
            self.adopt(wanted.slide_master)
            return wanted
        if (layout := master.slide_layouts.get_by_name(wanted.name)) is None:
            raise NotModelled(f"inserting a slide whose layout, {wanted.name}, the destination's master lacks")
        return layout
