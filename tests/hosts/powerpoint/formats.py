"""Fills, lines and text. PowerPoint reports what is inherited, so these look it up."""

import base64
import copy
import io
import re

from lxml import etree
from pptx.dml.color import RGBColor
from pptx.enum.dml import MSO_FILL
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.opc.constants import RELATIONSHIP_TYPE as RT
from pptx.oxml.ns import qn
from pptx.text.text import Font
from pptx.util import Pt

from tests.hosts.officejs.batches import NotModelled, OfficeRefusal
from tests.hosts.powerpoint import switches

ALIGNMENTS = {"Left": PP_ALIGN.LEFT, "Center": PP_ALIGN.CENTER, "Right": PP_ALIGN.RIGHT, "Justify": PP_ALIGN.JUSTIFY}
ANCHORS = {"Top": MSO_ANCHOR.TOP, "Middle": MSO_ANCHOR.MIDDLE, "Bottom": MSO_ANCHOR.BOTTOM}
AUTO_SIZES = {
    "AutoSizeNone": MSO_AUTO_SIZE.NONE,
    "AutoSizeTextToFitShape": MSO_AUTO_SIZE.TEXT_TO_FIT_SHAPE,
    "AutoSizeShapeToFitText": MSO_AUTO_SIZE.SHAPE_TO_FIT_TEXT,
}


def rgb(colour):
    if not re.fullmatch("#?[0-9A-Fa-f]{6}", colour):
        raise NotModelled(f"the colour {colour}")
    return RGBColor.from_string(colour.lstrip("#").upper())


def master_of(shape):
    part = shape.part
    return part.slide_layout.slide_master if hasattr(part, "slide_layout") else part.slide_master


def theme_of(shape):
    return etree.fromstring(master_of(shape).part.part_related_by(RT.THEME).blob)


def colour_in(shape, holder):
    """Tints and shades are ignored."""
    colour = holder[0]
    if colour.tag == qn("a:schemeClr"):
        slot = master_of(shape).element.find(qn("p:clrMap")).get(colour.get("val"), colour.get("val"))
        colour = theme_of(shape).find(f".//{qn('a:' + slot)}")[0]
    return "#" + colour.get("lastClr", colour.get("val"))


def ancestry(shape):
    while shape is not None:
        yield shape
        shape = getattr(shape, "_base_placeholder", None) if shape.is_placeholder else None


def styled(shape, reference):
    found = shape.element.xpath(f"./p:style/a:{reference}[@idx!='0'][*]")
    return colour_in(shape, found[0]) if found else None


class ShapeFill:
    def __init__(self, shape):
        self._shape = shape

    @property
    def type(self):
        own = self._shape.fill.type
        names = {MSO_FILL.SOLID: "Solid", MSO_FILL.BACKGROUND: "NoFill", MSO_FILL.GRADIENT: "Gradient"}
        names |= {MSO_FILL.PATTERNED: "Pattern", None: "Solid" if styled(self._shape, "fillRef") else "NoFill"}
        return names.get(own, "PictureAndTexture")

    @property
    def foreground_color(self):
        own = self._shape.element.xpath("./p:spPr/a:solidFill")
        if own and own[0][0].tag == qn("a:schemeClr") and switches.holds(switches.THEME_FILL_READS_BLACK, self._shape):
            return "#000000"
        return colour_in(self._shape, own[0]) if own else styled(self._shape, "fillRef") or ""

    def clear(self):
        self._shape.fill.background()

    def set_image(self, encoded):
        _, link = self._shape.part.get_or_add_image_part(io.BytesIO(base64.b64decode(encoded)))
        fill = self._shape.element.spPr.get_or_change_to_blipFill()
        etree.SubElement(fill, qn("a:blip")).set(qn("r:embed"), link)

    def set_solid_color(self, colour):
        self._shape.fill.background()
        self._shape.fill.solid()
        self._shape.fill.fore_color.rgb = rgb(colour)


class ShapeLineFormat:
    def __init__(self, shape):
        self._shape = shape

    @property
    def color(self):
        own = self._shape.element.xpath("./p:spPr/a:ln/a:solidFill[*]")
        return colour_in(self._shape, own[0]) if own else styled(self._shape, "lnRef") or ""

    @color.setter
    def color(self, colour):
        self._shape.line.fill.background()
        self._shape.line.color.rgb = rgb(colour)

    @property
    def visible(self):
        return bool(self.color) and not self._shape.element.xpath("./p:spPr/a:ln/a:noFill")

    @visible.setter
    def visible(self, visible):
        if not visible:
            self._shape.line.fill.background()
        elif not self.visible:
            self.color = "000000"

    @property
    def weight(self):
        picked = self._shape.element.xpath("./p:style/a:lnRef[@idx!='0']/@idx")
        themed = [theme_of(self._shape).find(f".//{qn('a:lnStyleLst')}")[int(at) - 1].get("w") for at in picked]
        return int([*self._shape.element.xpath("./p:spPr/a:ln/@w"), *themed, 9525][0]) / 12700 if self.visible else None

    @weight.setter
    def weight(self, points):
        self._shape.line.width = Pt(points)


def same(values):
    values = set(values)
    return values.pop() if len(values) == 1 else None


def level_of(paragraph):
    """From 1. python-pptx's own `level` adds an `a:pPr` as it reads, so a read would change the deck."""
    return int(paragraph._p.xpath("string(./a:pPr/@lvl)") or 0) + 1


def level_styles(shape, paragraph):
    """The paragraph's own properties and those it inherits, nearest first."""
    level = f"a:lvl{level_of(paragraph)}pPr"
    found = paragraph._p.xpath("./a:pPr")
    found += [each for held in ancestry(shape) for each in held.element.xpath(f"./p:txBody/a:lstStyle/{level}")]
    kind = shape.element.ph.get("type", "obj") if shape.is_placeholder else "ftr"
    style = "title" if "itle" in kind and kind != "subTitle" else "other" if kind in ("ftr", "dt", "sldNum") else "body"
    return found + master_of(shape).element.xpath(f"./p:txStyles/p:{style}Style/{level}")


def font_property(read, write):
    def get(self):
        return same(read(self._shape, sources) for sources in self._sources())

    def set_(self, value):
        for paragraph in self._shape.text_frame.paragraphs:
            holders = [run.get_or_add_rPr() for run in paragraph._p.xpath("./a:r|./a:fld|./a:br")]
            for holder in holders or [paragraph._p.get_or_add_endParaRPr()]:
                write(Font(holder), value)

    return property(get, set_)


def attribute(sources, name, default):
    return next((each.get(name) for each in sources if each.get(name)), default)


def typeface(shape, sources):
    name = attribute([latin for each in sources for latin in each.findall(qn("a:latin"))], "typeface", "+mn-lt")
    scheme = {"+mj-lt": "a:majorFont", "+mn-lt": "a:minorFont"}.get(name)
    return theme_of(shape).find(f".//{qn(scheme)}")[0].get("typeface") if scheme else name


def text_colour(shape, sources):
    fills = [each.find(qn("a:solidFill")) for each in sources]
    fills = [*fills[:1], *shape.element.xpath("./p:style/a:fontRef[*]"), *fills[1:]]
    return next((colour_in(shape, fill) for fill in fills if fill is not None), "#000000")


class ShapeFont:
    def __init__(self, shape):
        self._shape = shape

    def _sources(self):
        for paragraph in self._shape.text_frame.paragraphs:
            defaults = [each for held in level_styles(self._shape, paragraph) for each in held.findall(qn("a:defRPr"))]
            for run in paragraph._p.xpath("./a:r|./a:fld") or ([] if self._shape.text_frame.text else [paragraph._p]):
                yield [*(run.findall(qn("a:rPr")) or run.findall(qn("a:endParaRPr")) or [run]), *defaults]

    name = font_property(typeface, lambda font, name: setattr(font, "name", name))
    color = font_property(text_colour, lambda font, colour: setattr(font.color, "rgb", rgb(colour)))
    size = font_property(
        lambda _, sources: int(attribute(sources, "sz", 1800)) / 100, lambda font, size: setattr(font, "size", Pt(size))
    )
    bold = font_property(lambda _, held: attribute(held, "b", "0") == "1", lambda font, on: setattr(font, "bold", on))
    italic = font_property(
        lambda _, held: attribute(held, "i", "0") == "1", lambda font, on: setattr(font, "italic", on)
    )
    underline = font_property(
        lambda _, sources: "None" if attribute(sources, "u", "none") == "none" else "Single",
        lambda font, style: setattr(font, "underline", style != "None"),
    )


class ParagraphFormat:
    def __init__(self, shape):
        self._shape = shape

    @property
    def horizontal_alignment(self):
        names = {value.xml_value: name for name, value in ALIGNMENTS.items()}
        paragraphs = self._shape.text_frame.paragraphs
        unset = not all(each._p.xpath("./a:pPr/@algn") for each in paragraphs)
        if unset and switches.holds(switches.UNSET_ALIGNMENT_FAILS, self._shape):
            raise OfficeRefusal("GeneralException")
        return same(names.get(attribute(level_styles(self._shape, each), "algn", "l")) for each in paragraphs)

    @horizontal_alignment.setter
    def horizontal_alignment(self, name):
        for paragraph in self._shape.text_frame.paragraphs:
            paragraph.alignment = ALIGNMENTS[name]


def units(text):
    """JavaScript's strings, and so Office's offsets, count UTF-16 units."""
    return len(text.encode("utf-16-le")) // 2


class TextRange:
    """New text takes the formatting of the first character that it replaces, as typing over a selection does."""

    def __init__(self, shape, span=None):
        self._shape = shape
        self._span = span

    def whole_font(self):
        return ShapeFont(self._shape)

    @property
    def paragraph_format(self):
        return ParagraphFormat(self._shape)

    def get_substring(self, start, length):
        if start + length > units(self.text):
            raise OfficeRefusal("InvalidArgument")
        return TextRange(self._shape, (start, start + length))

    @property
    def text(self):
        # A paragraph ends with a carriage return, as in TextRange.Text of the object model.
        whole = self._shape.text_frame.text.replace("\n", "\r")
        return (
            whole.encode("utf-16-le")[self._span[0] * 2 : self._span[1] * 2].decode("utf-16-le")
            if self._span
            else whole
        )

    @text.setter
    def text(self, text):
        frame = self._shape.text_frame
        if self._span:
            self._overwrite(frame, text)
            return
        first = frame.paragraphs[0]._p
        paragraph, font = first.xpath("./a:pPr"), first.xpath("./a:r[1]/a:rPr") or first.xpath("./a:endParaRPr")
        frame.text = re.sub("\r\n?", "\n", text)
        for each in frame.paragraphs:
            each._p[:0] = [copy.deepcopy(held) for held in paragraph]
            for run in each._p.xpath("./a:r") if font else ():
                run.insert(0, copy.deepcopy(font[0]))
                run[0].tag = qn("a:rPr")

    def _overwrite(self, frame, text):
        (start, end), at = self._span, 0
        for paragraph in frame.paragraphs:
            if not paragraph._p.content_children and at == start:
                paragraph.add_run()
            for piece in paragraph._p.content_children:
                held, first = piece.text.encode("utf-16-le"), at
                at += len(held) // 2
                if (first < end and at > start) or (first <= start == end <= at and text):
                    kept = held[: max(start - first, 0) * 2], held[(end - first) * 2 :]
                    words, text = kept[0].decode("utf-16-le") + text + kept[1].decode("utf-16-le"), ""
                    for part in filter(None, re.split("(\v)", words)):
                        new = paragraph._p.add_br() if part == "\v" else paragraph._p.add_r(part)
                        new[:0] = [copy.deepcopy(held) for held in piece.findall(qn("a:rPr"))]
                        piece.addprevious(new)
                    paragraph._p.remove(piece)
            at += 1


class TextFrame:
    def __init__(self, shape):
        self._shape = shape
        self.text_range = TextRange(shape)

    @property
    def vertical_alignment(self):
        anchors = [code for held in ancestry(self._shape) for code in held.element.xpath("./p:txBody/a:bodyPr/@anchor")]
        is_box = not anchors and self._shape.element.xpath("./*/p:cNvSpPr[@txBox='1']")
        if is_box and switches.holds(switches.TOP_ANCHOR_READS_MIDDLE, self._shape):
            return "Middle"
        return {value.xml_value: name for name, value in ANCHORS.items()}[[*anchors, "t"][0]]

    @vertical_alignment.setter
    def vertical_alignment(self, name):
        self._shape.text_frame.vertical_anchor = ANCHORS[name]

    def _set_auto_size(self, name):
        self._shape.text_frame.auto_size = AUTO_SIZES[name]

    auto_size_setting = property(fset=_set_auto_size)
    word_wrap = property(fset=lambda self, wrap: setattr(self._shape.text_frame, "word_wrap", wrap))
