"""The presentation, its designs, its slides and its window."""

import base64
import copy
import io
import zipfile

import pptx
from pptx.oxml.ns import qn

from tests.hosts.com.applications import Collection, OpenFile, local_path
from tests.hosts.com.powerpoint.members import name_of, require, setter, tri_state, value_of
from tests.hosts.com.powerpoint.shapes import ShapeRange, Shapes
from tests.hosts.com.powerpoint.text import TextRange
from tests.hosts.officejs.batches import NotModelled
from tests.hosts.powerpoint import slides as office_js
from tests.hosts.powerpoint.masters import template_shapes


class CustomLayout:
    def __init__(self, deck, layout):
        self.inner, self.content = layout, office_js.SlideLayout(layout)
        self.Name, self.Shapes = layout.name, Shapes(deck, template_shapes(layout))


class Master:
    def __init__(self, deck, master):
        self.inner, self.Shapes = master, Shapes(deck, template_shapes(master))
        self.CustomLayouts = Collection("CustomLayouts", [CustomLayout(deck, each) for each in master.slide_layouts])


class Design:
    def __init__(self, deck, master):
        self._deck, self._master = deck, master

    Name = property(lambda self: office_js.SlideMaster(self._master).name)
    Index = property(lambda self: list(self._deck.content.deck.slide_masters).index(self._master) + 1)
    SlideMaster = property(lambda self: Master(self._deck, self._master))
    Preserved = property(
        lambda self: tri_state(self._master.element.get("preserve") == "1"),
        lambda self, on: self._master.element.set("preserve", str(int(bool(on)))),
    )


class Designs(Collection):
    def __init__(self, deck):
        super().__init__("Designs", [Design(deck, master) for master in deck.content.deck.slide_masters])
        self._deck = deck

    def Load(self, name):
        # python-pptx opens no templates.
        with zipfile.ZipFile(local_path(name)) as template, zipfile.ZipFile(stream := io.BytesIO(), "w") as plain:
            require(b"template.main+xml" in template.read("[Content_Types].xml"), "That is no template.")
            for part in template.namelist():
                plain.writestr(part, template.read(part).replace(b"template.main+xml", b"presentation.main+xml"))
        master = pptx.Presentation(stream).slide_master
        self._deck.content.adopt(master)
        return Design(self._deck, master)


class HeaderFooter:
    def __init__(self, slide, kind):
        self._slide, self._kind = slide, kind

    def _among(self, sheet):
        return [each for each in sheet.placeholders if office_js.kind_of(each) == self._kind]

    @setter
    def Visible(self, on):
        slide, present = self._slide.inner, self._among(self._slide.inner)
        for shape in () if on else present:
            shape.element.getparent().remove(shape.element)
        if on and not present:
            require(offered := self._among(slide.slide_layout), "The layout has no such placeholder.")
            slide.shapes.clone_placeholder(offered[0])
            body = slide.shapes[-1].text_frame._txBody
            body.clear_content()
            body.extend(map(copy.deepcopy, offered[0].element.xpath(".//a:p")))
            self._slide.deck.renumber()

    @setter
    def Text(self, text):
        require(present := self._among(self._slide.inner), "The footer is not visible.")
        TextRange(present[0]).Text = text


class HeadersFooters:
    def __init__(self, slide):
        self.Footer, self.SlideNumber = HeaderFooter(slide, "ftr"), HeaderFooter(slide, "sldNum")


class SlideShowTransition:
    def __init__(self, element):
        self._element = element

    Hidden = property(
        lambda self: tri_state(self._element.get("show") == "0"),
        lambda self, on: self._element.set("show", "0") if on else self._element.attrib.pop("show", None),
    )


class NotesPage:
    com_type = "SlideRange"

    def __init__(self, shapes):
        self.Shapes = shapes


class Slide:
    def __init__(self, deck, content):
        self.deck, self.content = deck, content

    inner = property(lambda self: self.content._slide)
    SlideID = property(lambda self: self.content._entry.id)
    SlideIndex = property(lambda self: self.deck.content.entries.index(self.content._entry) + 1)
    Shapes = property(lambda self: Shapes(self.deck, self.inner.shapes))
    Design = property(lambda self: Design(self.deck, self.inner.slide_layout.slide_master))
    HasNotesPage = property(lambda self: tri_state(self.inner.has_notes_slide))
    NotesPage = property(lambda self: NotesPage(Shapes(self.deck, self.inner.notes_slide.shapes)))
    SlideShowTransition = property(lambda self: SlideShowTransition(self.inner.element))
    HeadersFooters = property(HeadersFooters)

    @property
    def CustomLayout(self):
        return CustomLayout(self.deck, self.inner.slide_layout)

    @CustomLayout.setter
    def CustomLayout(self, layout):
        master = self.inner.slide_layout.slide_master
        self.content.apply_layout(layout.content)
        self.deck.drop_if_unused(master)

    def MoveTo(self, position):
        self.content.move_to(position - 1)
        self.deck.renumber()

    def Delete(self):
        master = self.inner.slide_layout.slide_master
        self.content.delete()
        self.deck.drop_if_unused(master)
        self.deck.renumber()

    def Duplicate(self):
        """Right after the original (the page on Slide.Duplicate)."""
        self.deck.insert(self.content.export_as_base64(), self.SlideIndex)

    def Export(self, name, kind, width, height):
        require(kind == "PNG", "No such filter is installed.")
        local_path(name).write_bytes(base64.b64decode(self.content.get_image_as_base64({"width": width})))


class Slides(Collection):
    def __init__(self, deck):
        self.com_type, self._deck = "Slides", deck

    @property
    def items(self):
        return [Slide(self._deck, slide) for slide in self._deck.content.slides.items]

    def AddSlide(self, index, layout):
        require(1 <= index <= self.Count + 1, "The index is out of range.")
        master = office_js.SlideMaster(layout.content._layout.slide_master)
        self._deck.content.slides.add({"slideMasterId": master.id, "layoutId": layout.content.id})
        (slide := self.items[-1]).MoveTo(index)
        return slide

    def InsertFromFile(self, name, after, first, last):
        require(0 <= after <= self.Count, "The index is out of range.")
        self._deck.insert(base64.b64encode(local_path(name).read_bytes()), after)
        return 1


class PageSetup:
    def __init__(self, content):
        self.SlideWidth, self.SlideHeight = content.slide_width, content.slide_height


class Selection:
    def __init__(self, deck):
        chosen = deck.content._selection
        self._slides = [slide for at in chosen.slides for slide in deck.Slides.items[at - 1 : at]]
        on_screen = [shape for slide in self._slides[:1] for shape in slide.Shapes.items]
        groups = [shape for shape in on_screen if shape.content.type == "Group"]
        members = [(group, each) for group in groups for each in group.GroupItems.items if each.Name in chosen.shapes]
        # A selected member is in ChildShapeRange, and its group in ShapeRange (the page on Selection.ChildShapeRange).
        self._shapes = [shape for shape in on_screen if shape.Name in chosen.shapes] + [each[0] for each in members[:1]]
        self.HasChildShapeRange, self.ChildShapeRange = bool(members), ShapeRange([each for _, each in members])
        kind = "Text" if chosen.characters else "Shapes" if self._shapes else "Slides" if self._slides else "None"
        self.Type, self._characters = value_of("PpSelectionType", f"ppSelection{kind}"), chosen.characters

    @property
    def SlideRange(self):
        require(self._slides, "Nothing appropriate is currently selected.")
        return Collection("SlideRange", self._slides)

    @property
    def ShapeRange(self):
        require(self._shapes, "Nothing appropriate is currently selected.")
        return ShapeRange(self._shapes)

    TextRange = property(lambda self: TextRange(self._shapes[0].inner, self._characters))


class DocumentWindow:
    def __init__(self, deck):
        self.Selection = Selection(deck)


class Presentation(OpenFile):
    def __init__(self, application, path):
        super().__init__(application, path)
        self.open_books = {}
        """The charts' workbooks that Excel has open."""

    Slides, Designs = property(Slides), property(Designs)
    PageSetup = property(lambda self: PageSetup(self.content.page_setup))
    Windows = property(lambda self: Collection("DocumentWindows", [DocumentWindow(self)]))

    def insert(self, encoded, after):
        """Assumed, as with Reuse Slides: the slide takes the design of the one before it."""
        target = {"targetSlideId": self.content.slides.items[after - 1].id} if after else {}
        self.content.insert_slides_from_base64(encoded, {"formatting": "UseDestinationTheme", **target})
        self.renumber()

    def renumber(self):
        for number, slide in enumerate(self.content.slides.items, 1):
            for field in slide._slide.element.xpath(".//a:fld[@type='slidenum']/a:t"):
                field.text = str(number)

    def drop_if_unused(self, master):
        """A master that is not preserved goes with its last slide (ISO 29500-1, 19.3.1.42)."""
        deck = self.content.deck
        used = any(slide._slide.slide_layout.slide_master == master for slide in self.content.slides.items)
        if len(deck.slide_masters) > 1 and not used and master.element.get("preserve") != "1":
            entry = deck.element.sldMasterIdLst[list(deck.slide_masters).index(master)]
            office_js.unlink(deck.part, entry.get(qn("r:id")))

    def SaveCopyAs(self, name, kind):
        wanted = name_of("PpSaveAsFileType", kind)
        if wanted == "ppSaveAsPDF":
            self.save_pdf(name)
        elif wanted == "ppSaveAsOpenXMLPresentation" + "MacroEnabled" * (self.path.suffix == ".pptm"):
            local_path(name).write_bytes(self.export())
        else:
            raise NotModelled(f"saving {self.Name} as {wanted}")
