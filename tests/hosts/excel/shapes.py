"""Text boxes and geometric shapes (the typings, and the VBA reference on Shapes, TextFrame2 and FillFormat).

openpyxl drops them, so each is kept as python-pptx's shape, whose DrawingML is the same.
"""

import copy
import io
import posixpath
import zipfile
from types import SimpleNamespace

from lxml import etree
from openpyxl.drawing.spreadsheet_drawing import OneCellAnchor, TwoCellAnchor
from pptx.dml.color import RGBColor
from pptx.enum.dml import MSO_THEME_COLOR
from pptx.enum.shapes import MSO_SHAPE
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.oxml import parse_xml
from pptx.oxml.shapes.autoshape import CT_Shape
from pptx.shapes.autoshape import Shape as Drawn
from pptx.util import Pt

from tests.hosts.com.applications import colour_of
from tests.hosts.excel.anchors import EMU, Placed, anchor_at, drawing_parts
from tests.hosts.excel.collections import ShapeCollection
from tests.hosts.excel.drawings import Shape as Picture
from tests.hosts.excel.saving import MAIN, append
from tests.hosts.excel.workbook import Workbook
from tests.hosts.members import com_members_of, forwarded, members_of

SHEET = "http://schemas.openxmlformats.org/drawingml/2006/spreadsheetDrawing"
SLIDE = "http://schemas.openxmlformats.org/presentationml/2006/main"
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
# Where Excel.GeometricShapeType abbreviates less than the file.
PRESETS = {"Rectangle": "rect", "RoundRectangle": "roundRect"}


def shapes_of(sheet):
    return vars(sheet).setdefault("drawn_shapes", [])


def in_namespace(element, old, new):
    for each in (element := copy.deepcopy(element)).iter(f"{{{old}}}*"):
        each.tag = each.tag.replace(old, new)
    return element


def stored(element, anchor):
    return SimpleNamespace(shape=Drawn(element, None), anchor=anchor, label=element[0][0].get("name"))


@Workbook.on("opened")
def _(workbook, content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist() if "/worksheets/sheet" not in name}
    for name, part in drawing_parts(parts).items() if "xl/workbook.xml" in parts else ():
        for kind in (OneCellAnchor, TwoCellAnchor):
            # A shape's links would need their relationships.
            for shape in etree.fromstring(parts[part]).xpath(
                f"*[local-name()='{kind.tagname}']/*[local-name()='sp'][not(.//@r:*)]", namespaces={"r": LINKS}
            ):
                (anchor := shape.getparent()).remove(shape)
                element = parse_xml(etree.tostring(in_namespace(shape, SHEET, SLIDE)))
                shapes_of(workbook.book[name]).append(stored(element, kind.from_tree(anchor)))


def add_drawing_part(parts, sheet):
    part, own = f"xl/drawings/shapes{sheet._id}.xml", sheet.path[1:]
    parts[part] = f'<wsDr xmlns="{SHEET}"/>'.encode()
    kind = "application/vnd.openxmlformats-officedocument.drawing+xml"
    append(parts, "[Content_Types].xml", f'<Override PartName="/{part}" ContentType="{kind}"/>')
    links = f"xl/worksheets/_rels/{posixpath.basename(own)}.rels"
    parts.setdefault(
        links, b'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"></Relationships>'
    )
    append(parts, links, f'<Relationship Id="shapes" Type="{LINKS}/drawing" Target="/{part}"/>')
    root = etree.fromstring(parts[own])
    later = [
        root.index(each)
        for each in root.iterchildren(*(MAIN + tag for tag in ("legacyDrawing", "tableParts", "extLst")))
    ]
    root.insert(min(later, default=len(root)), etree.Element(f"{MAIN}drawing", {f"{{{LINKS}}}id": "shapes"}))
    parts[own] = etree.tostring(root)
    return part


@Workbook.on("exported")
def _(workbook, parts):
    for sheet in (each for each in workbook.book.worksheets if shapes_of(each)):
        part = drawing_parts(parts).get(sheet.title) or add_drawing_part(parts, sheet)
        root = etree.fromstring(parts[part])
        for number, drawn in enumerate(shapes_of(sheet), 1000):
            shape, box = drawn.shape, Shape(workbook.worksheet_of(sheet), drawn).box()
            shape.left, shape.top, shape.width, shape.height = (round(length * EMU) for length in box)
            element = in_namespace(shape._element, SLIDE, SHEET)
            etree.strip_elements(element, f"{{{SHEET}}}nvPr")
            element[0][0].attrib.update({"id": str(number), "name": drawn.label})
            anchor = drawn.anchor.to_tree()
            for each in anchor.iter():
                each.tag = f"{{{SHEET}}}{etree.QName(each).localname}"
            anchor.insert(2, element)
            root.append(anchor)
        parts[part] = etree.tostring(root)


def paint(colour, value):
    if isinstance(value, str):
        colour.rgb = RGBColor.from_string(value[1:])
    else:
        colour.theme_color = value


class ShapeFill:
    def __init__(self, fill):
        self.fill = fill

    def clear(self):
        self.fill.background()

    def set_solid_color(self, colour):
        self.fill.solid()
        paint(self.fill.fore_color, colour)


class ShapeLineFormat:
    color = property(fset=lambda self, colour: ShapeFill(self.line.fill).set_solid_color(colour))
    weight = property(fset=lambda self, points: setattr(self.line, "width", Pt(points)))
    visible = property(fset=lambda self, on: self.line.fill.solid() if on else self.line.fill.background())

    def __init__(self, line):
        self.line = line


def of_runs(assign):
    def write(self, value):
        for run in (run for paragraph in self.frame.paragraphs for run in paragraph.runs):
            assign(run.font, value)

    return property(fset=write)


class ShapeFont:
    bold, italic, name = (
        of_runs(lambda font, value, key=key: setattr(font, key, value)) for key in ("bold", "italic", "name")
    )
    size = of_runs(lambda font, points: setattr(font, "size", Pt(points)))
    color = of_runs(lambda font, colour: paint(font.color, colour))

    def __init__(self, frame):
        self.frame = frame


class TextRange:
    font = property(lambda self: ShapeFont(self.frame))

    def __init__(self, frame):
        self.frame = frame

    def _replace(self, text):
        """New text takes the formatting of the first character."""
        first = self.frame.paragraphs[0]
        alignment, fonts = first.alignment, [run._r.rPr for run in first.runs[:1] if run._r.rPr is not None]
        self.frame.text = text
        for paragraph in self.frame.paragraphs:
            paragraph.alignment = alignment
            for run in paragraph.runs:
                run._r[:0] = map(copy.deepcopy, fonts)

    text = property(fset=_replace)


class TextFrame:
    text_range = property(lambda self: TextRange(self.frame))
    vertical_alignment = property(
        fset=lambda self, word: setattr(self.frame, "vertical_anchor", MSO_ANCHOR[word.upper()])
    )

    def __init__(self, frame):
        self.frame = frame

    def _align(self, word):
        for paragraph in self.frame.paragraphs:
            paragraph.alignment = PP_ALIGN[word.upper()]

    horizontal_alignment = property(fset=_align)


class Shape(Placed):
    type = "GeometricShape"
    fill = property(lambda self: ShapeFill(self.drawn.shape.fill))
    line_format = property(lambda self: ShapeLineFormat(self.drawn.shape.line))
    text_frame = property(lambda self: TextFrame(self.drawn.shape.text_frame))
    alt_text_description = property(fset=lambda self, text: self.drawn.shape._element[0][0].set("descr", text))

    def delete(self):
        shapes_of(self.worksheet.sheet).remove(self.drawn)


@members_of(ShapeCollection)
class _:
    @property
    def items(self):
        pictures = [Picture(self.worksheet, image) for image in self.worksheet.sheet._images]
        return pictures + [Shape(self.worksheet, drawn) for drawn in shapes_of(self.worksheet.sheet)]

    def _add(self, element):
        shapes_of(self.worksheet.sheet).append(drawn := stored(element, anchor_at(self.worksheet.sheet, 0, 0, 72, 72)))
        return Shape(self.worksheet, drawn)

    def add_text_box(self, text=""):
        (added := self._add(CT_Shape.new_textbox_sp(1, "TextBox", 0, 0, 1, 1))).text_frame.text_range.text = text
        return added

    def add_geometric_shape(self, kind):
        return self._add(CT_Shape.new_autoshape_sp(1, kind, PRESETS.get(kind, kind[0].lower() + kind[1:]), 0, 0, 1, 1))


class ColorFormat:
    RGB = property(fset=lambda self, number: self.assign(colour_of(number)))
    ObjectThemeColor = property(fset=lambda self, index: self.assign(MSO_THEME_COLOR(index)))

    def __init__(self, assign):
        self.assign = assign


class FillFormat:
    Visible = property(fset=lambda self, on: on or self.clear())

    def __init__(self, assign, clear=None):
        self.ForeColor, self.clear = ColorFormat(assign), clear

    def Solid(self):
        """The colour that follows makes it so."""


class LineFormat:
    Visible, Weight = forwarded("visible", bool), forwarded("weight")
    ForeColor = property(lambda self: ColorFormat(lambda colour: setattr(self.content, "color", colour)))

    def __init__(self, content):
        self.content = content


class Font2:
    Name, Size, Bold, Italic = forwarded("name"), forwarded("size"), forwarded("bold", bool), forwarded("italic", bool)
    Fill = property(lambda self: FillFormat(lambda colour: setattr(self.content, "color", colour)))

    def __init__(self, content):
        self.content = content


class ParagraphFormat2:
    Alignment = forwarded("horizontal_alignment", lambda number: PP_ALIGN(number).name)

    def __init__(self, content):
        self.content = content


class TextRange2:
    Text = forwarded("text")

    def __init__(self, frame):
        self.content, self.Font, self.ParagraphFormat = (
            frame.text_range,
            Font2(frame.text_range.font),
            ParagraphFormat2(frame),
        )


class TextFrame2:
    VerticalAnchor = forwarded("vertical_alignment", lambda number: MSO_ANCHOR(number).name)

    def __init__(self, content):
        self.content, self.TextRange = content, TextRange2(content)


@com_members_of("excel", "Shape")
class _:
    Fill = property(lambda self: FillFormat(self.content.fill.set_solid_color, self.content.fill.clear))
    Line = property(lambda self: LineFormat(self.content.line_format))
    TextFrame2 = property(lambda self: TextFrame2(self.content.text_frame))


@com_members_of("excel", "Shapes")
class _:
    def _newest(self, added, box):
        added.left, added.top, added.width, added.height = box
        shapes = type(self)(SimpleNamespace(content=self.sheet))
        return next(each for each in shapes.items if getattr(each.content, "drawn", None) is added.drawn)

    def AddTextbox(self, orientation, *box):
        return self._newest(self.sheet.shapes.add_text_box(), box)

    def AddShape(self, kind, *box):
        return self._newest(self.sheet.shapes.add_geometric_shape(MSO_SHAPE(kind).xml_value), box)
