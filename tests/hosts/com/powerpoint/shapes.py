"""Shapes."""

import copy

from pptx.enum.shapes import MSO_CONNECTOR, MSO_SHAPE
from pptx.enum.text import MSO_AUTO_SIZE
from pptx.oxml.ns import qn
from pptx.util import Pt

from tests.hosts.com import assumptions
from tests.hosts.com.applications import Collection, local_path
from tests.hosts.com.powerpoint.charts import Chart, add_chart
from tests.hosts.com.powerpoint.members import ColorFormat, name_of, require, setter, sub_element, tri_state, value_of
from tests.hosts.com.powerpoint.tables import Table
from tests.hosts.com.powerpoint.text import TextFrame, TextFrame2
from tests.hosts.members import forwarded
from tests.hosts.powerpoint import formats
from tests.hosts.powerpoint import shapes as office_js

TYPES = {"Table": "Table", "Chart": "Chart", "SmartArt": "SmartArt", "Ole": "EmbeddedOLEObject", "Media": "Media"}
TYPES |= {"Image": "Picture", "TextBox": "TextBox", "GeometricShape": "AutoShape", "Group": "Group"}
TYPES |= {"Line": "AutoShape", "Placeholder": "Placeholder", "Unsupported": "Ink"}
FILLS = {"Solid": "Solid", "Gradient": "Gradient", "Pattern": "Patterned", "PictureAndTexture": "Picture"}
ONE_LINE = 29.08


def shape_type(name):
    return value_of("MsoShapeType", f"mso{TYPES[name]}")


class PlaceholderFormat:
    def __init__(self, shape):
        self.Type = int(shape.placeholder_format.type or value_of("PpPlaceholderType", "ppPlaceholderObject"))
        self.ContainedType = shape_type(office_js.content_type(shape))


class FillFormat:
    def __init__(self, shape):
        self._shape, self._content = shape, formats.ShapeFill(shape)

    Type = property(lambda self: value_of("MsoFillType", f"msoFill{FILLS[self._content.type]}"))
    ForeColor = property(
        lambda self: ColorFormat(lambda: self._content.foreground_color, lambda: [self._shape.fill.fore_color])
    )

    @property
    def Visible(self):
        return tri_state(self._content.type != "NoFill")

    @Visible.setter
    def Visible(self, on):
        if not on:
            self._content.clear()
        elif not self.Visible:
            self._content.set_solid_color("#FFFFFF")

    def Solid(self):
        self._shape.fill.solid()


class LineFormat:
    def __init__(self, shape):
        self._shape, self.content = shape, formats.ShapeLineFormat(shape)

    Visible, Weight = forwarded("visible", bool, tri_state), forwarded("weight")
    ForeColor = property(lambda self: ColorFormat(lambda: self.content.color, lambda: [self._shape.line.color]))

    def _arrowhead(self, tag, style):
        kind = name_of("MsoArrowheadStyle", style).removeprefix("msoArrowhead").lower()
        sub_element(self._shape.line._get_or_add_ln(), tag, type=kind)

    BeginArrowheadStyle = setter(lambda self, style: self._arrowhead("headEnd", style))
    EndArrowheadStyle = setter(lambda self, style: self._arrowhead("tailEnd", style))


class ConnectorFormat:
    def __init__(self, line):
        self._line = line

    def _connect(self, end, shape, site):
        """Sites count from 1 at the top, counterclockwise, and the end moves there (the page on ConnectorFormat)."""
        count = 8 if shape.AutoShapeType == MSO_SHAPE.OVAL else 4
        require(1 <= site <= count, "There is no such connection site.")
        across, down = {0: (0.5, 0), 0.25: (0, 0.5), 0.5: (0.5, 1), 0.75: (1, 0.5)}[(site - 1) / count]
        getattr(self._line, f"_connect_{end}_to")(shape.inner, site - 1)
        setattr(self._line, f"{end}_x", Pt(shape.Left + shape.Width * across))
        setattr(self._line, f"{end}_y", Pt(shape.Top + shape.Height * down))

    def BeginConnect(self, shape, site):
        self._connect("begin", shape, site)

    def EndConnect(self, shape, site):
        self._connect("end", shape, site)


class Crop:
    """The picture's own size, and how far its centre is from the frame's (the page on Office's Crop object)."""

    def __init__(self, picture):
        self._picture = picture

    def _crop(self, sides, frame, size=None, offset=None):
        before, after = (getattr(self._picture, f"crop_{side}") for side in sides)
        whole = frame / (1 - before - after)
        offset = (after - before) * whole / 2 if offset is None else offset * 12700
        whole = whole if size is None else size * 12700
        for side, sign in zip(sides, (-1, 1), strict=True):
            setattr(self._picture, f"crop_{side}", (1 - frame / whole) / 2 + sign * offset / whole)

    PictureWidth = setter(lambda self, points: self._crop(("left", "right"), self._picture.width, size=points))
    PictureHeight = setter(lambda self, points: self._crop(("top", "bottom"), self._picture.height, size=points))
    PictureOffsetX = setter(lambda self, points: self._crop(("left", "right"), self._picture.width, offset=points))
    PictureOffsetY = setter(lambda self, points: self._crop(("top", "bottom"), self._picture.height, offset=points))


class PictureFormat:
    def __init__(self, picture):
        self.Crop = Crop(picture)


def extent(name, other):
    def write(self, points):
        shape, before = self.inner, getattr(self.content, name)
        # Its size follows its text (the page on MsoAutoSize).
        if name == "height" and shape.element.xpath("./p:txBody/a:bodyPr/a:spAutoFit"):
            return
        setattr(self.content, name, points)
        # It keeps its proportions (the page on Shape.LockAspectRatio).
        if self.LockAspectRatio and before:
            setattr(self.content, other, getattr(self.content, other) * points / before)
        if getattr(shape, "has_table", False):
            lines = list(shape.table.rows if name == "height" else shape.table.columns)
            for line in lines:
                setattr(line, name, round(getattr(line, name) * points / before))

    return property(lambda self: getattr(self.content, name), write)


class Shape:
    def __init__(self, shapes, inner):
        self._shapes, self.inner, self.content = shapes, inner, office_js.Shape(inner)

    Name, AlternativeText, Id = forwarded("name"), forwarded("alt_text_description"), forwarded("id", ours=int)
    Left, Top, Width, Height = forwarded("left"), forwarded("top"), extent("width", "height"), extent("height", "width")
    Rotation = forwarded("rotation", ours=float)
    Type = property(lambda self: shape_type(self.content.type))
    Connector = property(lambda self: tri_state(self.inner.element.tag == qn("p:cxnSp")))
    HasTextFrame = property(lambda self: tri_state(self.inner.has_text_frame))
    HasTable = property(lambda self: tri_state(getattr(self.inner, "has_table", False)))
    Fill, Line = property(lambda self: FillFormat(self.inner)), property(lambda self: LineFormat(self.inner))

    def _having(self, condition):
        require(condition, "This type of shape does not have that member.")
        return self.inner

    TextFrame = property(lambda self: TextFrame(self._having(self.HasTextFrame)))
    TextFrame2 = property(lambda self: TextFrame2(self._having(self.HasTextFrame)))
    Table = property(lambda self: Table(self._having(self.HasTable)))
    PlaceholderFormat = property(lambda self: PlaceholderFormat(self._having(self.inner.is_placeholder)))
    ConnectorFormat = property(lambda self: ConnectorFormat(self._having(self.Connector)))
    PictureFormat = property(lambda self: PictureFormat(self._having(self.inner.element.tag == qn("p:pic"))))

    @property
    def Chart(self):
        return Chart(self._having(getattr(self.inner, "has_chart", False)).chart, self._shapes.deck.open_books)

    @property
    def AutoShapeType(self):
        presets = self.inner.element.xpath("./p:spPr/a:prstGeom/@prst") or ["rect"]
        return (
            -2
            if self.Connector or self.inner.element.tag == qn("p:graphicFrame")
            else int(MSO_SHAPE.from_xml(presets[0]))
        )

    @property
    def LockAspectRatio(self):
        return tri_state(self.inner.element.xpath("./*/*/a:picLocks[@noChangeAspect='1']"))

    @LockAspectRatio.setter
    def LockAspectRatio(self, on):
        self.inner.element.xpath("./*/*/a:picLocks")[0].set("noChangeAspect", str(int(bool(on))))

    @property
    def GroupItems(self):
        def innermost(group):
            for member in office_js.ShapeScopedCollection(group.shapes).items:
                flattened = member.type == "Group" and assumptions.holds(assumptions.GROUP_ITEMS_FLAT)
                yield from innermost(member._shape) if flattened else [Shape(self._shapes, member._shape)]

        return Collection("GroupShapes", list(innermost(self._having(self.content.type == "Group"))))

    def Ungroup(self):
        self.content.group.ungroup()

    def ZOrder(self, command):
        self.content.set_zorder(name_of("MsoZOrderCmd", command).removeprefix("mso"))

    def Delete(self):
        shape = self.inner
        is_filled = shape.is_placeholder and (not shape.has_text_frame or shape.text_frame.text)
        leaves_one = is_filled and assumptions.holds(assumptions.DELETING_LEAVES_PLACEHOLDER)
        if leaves_one and office_js.PLACEHOLDERS[shape.element.ph.get("type", "obj")] not in (
            "Date",
            "Footer",
            "SlideNumber",
        ):
            self._shapes.content.clone_placeholder(shape)
            shape.element.addprevious(self._shapes.content[-1].element)
        self.content.delete()


class ShapeRange(Collection):
    def __init__(self, items, shapes=None):
        super().__init__("ShapeRange", items)
        self._shapes = shapes

    def Group(self):
        group = office_js.ShapeCollection(self._shapes.content).add_group([shape.content.id for shape in self.items])
        return Shape(self._shapes, group._shape)


def emus(box):
    return [round(side * 12700) for side in box]


class Shapes(Collection):
    def __init__(self, deck, content):
        self.com_type, self.deck, self.content = "Shapes", deck, content

    @property
    def items(self):
        return [Shape(self, each._shape) for each in office_js.ShapeScopedCollection(self.content).items]

    def Range(self, numbers):
        return ShapeRange([self.Item(number) for number in numbers], self)

    def AddShape(self, kind, *box):
        return Shape(self, self.content.add_shape(MSO_SHAPE(kind), *emus(box)))

    def AddTextbox(self, orientation, left, top, width, height):
        """It resizes to fit its text, as one drawn by hand does."""
        shape = self.content.add_textbox(*emus([left, top, width, ONE_LINE]))
        shape.text_frame.auto_size = MSO_AUTO_SIZE.SHAPE_TO_FIT_TEXT
        return Shape(self, shape)

    def AddConnector(self, kind, *ends):
        line = self.content.add_connector(MSO_CONNECTOR(kind), *emus(ends))
        # python-pptx writes the preset of AddLine. A connector has its own (ISO 29500-1, 20.1.10.56).
        for geometry in line.element.xpath("./p:spPr/a:prstGeom[@prst='line']"):
            geometry.set("prst", "straightConnector1")
        return Shape(self, line)

    def _settled(self, new, kind):
        for empty in self.content if assumptions.holds(assumptions.OBJECT_TAKES_PLACEHOLDER) else ():
            suits = empty.is_placeholder and empty.element.ph.get("type", "obj") in (kind, "obj")
            if suits and empty.has_text_frame and not empty.text_frame.text:
                shape = Shape(self, new)
                shape.Left, shape.Top, shape.Height, shape.Width = (
                    getattr(empty, side) / 12700 for side in ("left", "top", "height", "width")
                )
                new.element.xpath("./*/p:nvPr")[0].insert(0, copy.deepcopy(empty.element.ph))
                empty.element.getparent().replace(empty.element, new.element)
                break
        return Shape(self, new)

    def AddPicture(self, name, link, save, *box):
        require(save and not link, "The picture would not be in the deck.")
        return self._settled(self.content.add_picture(str(local_path(name)), *emus(box)), "pic")

    def AddTable(self, rows, columns, *box):
        return self._settled(self.content.add_table(rows, columns, *emus(box)), "tbl")

    def AddChart2(self, style, kind, *box):
        return self._settled(add_chart(self.content, kind, emus(box)), "chart")
