"""Text frames, ranges and fonts. Positions are UTF-16 units, as in every BSTR."""

import copy

from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.oxml.ns import qn
from pptx.text.text import Font as RunFont
from pptx.util import Pt

from tests.hosts.com.powerpoint.members import ColorFormat, name_of, setter, sub_element, tri_state, value_of
from tests.hosts.officejs.batches import NotModelled
from tests.hosts.powerpoint import formats
from tests.hosts.powerpoint.formats import attribute, level_of, level_styles, same, units


class TextRange:
    """`shape` is python-pptx's, or a table's cell. A range keeps its start and end when the text changes."""

    def __init__(self, shape, span=None):
        self._shape, self._whole = shape, span is None
        self._start, self._end = span or (0, units(formats.TextRange(shape).text))

    def _paragraph_spans(self):
        """Each includes its carriage return."""
        at = 0
        for paragraph in self._shape.text_frame.paragraphs:
            yield paragraph, at, (at := at + units(paragraph.text) + 1)

    def paragraphs(self):
        spans = self._paragraph_spans()
        return [each for each, start, end in spans if self._whole or (start < self._end and end > self._start)]

    def _run_spans(self):
        for paragraph, at, _ in list(self._paragraph_spans()):
            for run in paragraph._p.content_children:
                yield paragraph, run, at, (at := at + units(run.text))

    def runs(self):
        return [span for span in self._run_spans() if span[2] < self._end and span[3] > self._start]

    def run_properties(self):
        """For changing: runs are split at the range's ends."""
        for cut in (self._start, self._end):
            for _, run, start, _ in [span for span in self._run_spans() if span[2] < cut < span[3]]:
                held, at = run.text.encode("utf-16-le"), (cut - start) * 2
                run.addnext(rest := copy.deepcopy(run))
                run.text, rest.text = held[:at].decode("utf-16-le"), held[at:].decode("utf-16-le")
        empty = [each._p.get_or_add_endParaRPr() for each in self.paragraphs() if not each.text]
        return [run.get_or_add_rPr() for _, run, _, _ in self.runs()] + empty

    @property
    def Text(self):
        return formats.TextRange(self._shape, (self._start, self._end)).text

    @Text.setter
    def Text(self, text):
        if "\n" in text:
            raise NotModelled("a line feed in PowerPoint's text")
        formats.TextRange(self._shape, None if self._whole else (self._start, self._end)).text = text

    def Characters(self, start, length):
        """A start past the end gives the last character, and a length is cut (the page on TextRange.Characters)."""
        first = max(min(self._start + start - 1, self._end - 1), self._start)
        return type(self)(self._shape, (first, min(first + length, self._end)))

    def Paragraphs(self, start, length):
        """A start past the end gives the last paragraph (the page on TextRange.Paragraphs)."""
        spans = list(self._paragraph_spans())
        chosen = spans[min(start, len(spans)) - 1 :][:length]
        return type(self)(self._shape, (chosen[0][1], chosen[-1][2]))

    def Runs(self, start=..., length=...):
        if start is ...:
            return self
        chosen = self.runs()[start - 1 :][:length]
        return type(self)(self._shape, (chosen[0][2], chosen[-1][3]))

    Count = property(lambda self: len(self.runs()))

    def InsertAfter(self, text):
        formats.TextRange(self._shape, (self._end, self._end)).text = text

    def InsertBefore(self, text):
        formats.TextRange(self._shape, (self._start, self._start)).text = text

    @property
    def IndentLevel(self):
        return same(map(level_of, self.paragraphs())) or -2

    @IndentLevel.setter
    def IndentLevel(self, level):
        for paragraph in self.paragraphs():
            paragraph.level = level - 1

    Font = property(lambda self: Font(self))
    ParagraphFormat = property(lambda self: ParagraphFormat(self))


class TextRange2(TextRange):
    ParagraphFormat = property(lambda self: ParagraphFormat2(self))


def font_member(name, read, theirs=lambda value: value):
    def write(self, value):
        for font in self.fonts():
            setattr(font, name, theirs(value))

    return property(lambda self: self.uniform(read), write)


def switch(name, code, off):
    return font_member(name, lambda _, held: tri_state(attribute(held, code, off) != off), bool)


class Font:
    def __init__(self, words):
        self._words = words

    def fonts(self):
        return [RunFont(properties) for properties in self._words.run_properties()]

    def uniform(self, read):
        shape, found = self._words._shape, set()
        empty = [(each, each._p) for each in self._words.paragraphs()[:1]]
        for paragraph, run, *_ in self._words.runs() or empty:
            defaults = [each for held in level_styles(shape, paragraph) for each in held.findall(qn("a:defRPr"))]
            found.add(read(shape, [*(run.findall(qn("a:rPr")) or run.findall(qn("a:endParaRPr")) or [run]), *defaults]))
        if len(found) > 1:
            raise NotModelled("the font of a range whose runs differ")
        return found.pop()

    Name = font_member("name", lambda shape, held: str(formats.typeface(shape, held)))
    Size = font_member("size", lambda _, held: int(attribute(held, "sz", 1800)) / 100, Pt)
    Bold, Italic, Underline = switch("bold", "b", "0"), switch("italic", "i", "0"), switch("underline", "u", "none")

    def name_for(self, tag, name):
        """VBA-Docs, PowerPoint.Font.NameFarEast and NameComplexScript: the Asian and the complex script font."""
        for properties in self._words.run_properties():
            for earlier in properties.findall(qn(f"a:{tag}")):
                properties.remove(earlier)
            later = ("cs", "sym", "hlinkClick", "hlinkMouseOver", "rtl", "extLst")
            properties.insert_element_before(
                sub_element(properties, tag, typeface=name), *(f"a:{each}" for each in later if each != tag)
            )

    @setter
    def NameFarEast(self, name):
        self.name_for("ea", name)

    @setter
    def NameComplexScript(self, name):
        self.name_for("cs", name)

    @property
    def Color(self):
        return ColorFormat(lambda: self.uniform(formats.text_colour), lambda: [font.color for font in self.fonts()])


class BulletFont:
    com_type = "Font"

    def __init__(self, bullet):
        self._bullet = bullet

    @setter
    def Name(self, name):
        for properties in self._bullet.properties:
            properties.find(qn("a:buChar")).addprevious(sub_element(properties, "buFont", typeface=name))


class BulletFormat:
    def __init__(self, paragraphs):
        self.properties = [paragraph._p.get_or_add_pPr() for paragraph in paragraphs]

    @setter
    def Type(self, kind):
        marks = {"None": ("buNone", {}), "Unnumbered": ("buChar", {"char": "•"})}
        marks["Numbered"] = ("buAutoNum", {"type": "alphaLcPeriod"})
        tag, attributes = marks[name_of("PpBulletType", kind).removeprefix("ppBullet")]
        for properties in self.properties:
            properties[:] = [each for each in properties if "}bu" not in each.tag or "}buClr" in each.tag]
            sub_element(properties, tag, **attributes)

    @setter
    def Character(self, code):
        for properties in self.properties:
            properties.find(qn("a:buChar")).set("char", chr(code))

    @setter
    def Style(self, style):
        name = name_of("PpNumberedBulletStyle", style).removeprefix("ppBullet")
        # As ISO 29500's ST_TextAutonumberScheme spells them.
        name = name.replace("LC", "Lc").replace("UC", "Uc").replace("ParenRight", "ParenR")
        for properties in self.properties:
            properties.find(qn("a:buAutoNum")).set("type", name[0].lower() + name[1:])

    Font = property(BulletFont)


class ParagraphFormat:
    def __init__(self, words):
        self._shape, self._paragraphs = words._shape, words.paragraphs()

    @property
    def Alignment(self):
        code = same(attribute(level_styles(self._shape, each), "algn", "l") for each in self._paragraphs)
        return int(PP_ALIGN.from_xml(code)) if code else value_of("PpParagraphAlignment", "ppAlignmentMixed")

    @Alignment.setter
    def Alignment(self, alignment):
        for paragraph in self._paragraphs:
            paragraph.alignment = PP_ALIGN(alignment)

    Bullet = property(lambda self: BulletFormat(self._paragraphs))


class ParagraphFormat2:
    def __init__(self, words):
        (self._paragraph,) = words.paragraphs()
        self.IndentLevel = words.IndentLevel

    LeftIndent = setter(lambda self, points: self._paragraph._p.get_or_add_pPr().set("marL", str(int(Pt(points)))))
    FirstLineIndent = setter(
        lambda self, points: self._paragraph._p.get_or_add_pPr().set("indent", str(int(Pt(points))))
    )


class TextFrame:
    def __init__(self, shape):
        self._shape = shape

    TextRange = property(lambda self: TextRange(self._shape))
    HasText = property(lambda self: tri_state(self._shape.text_frame.text))

    def DeleteText(self):
        self._shape.text_frame.text = ""

    @property
    def VerticalAnchor(self):
        return int(formats.ANCHORS[formats.TextFrame(self._shape).vertical_alignment])

    @VerticalAnchor.setter
    def VerticalAnchor(self, anchor):
        is_cell = hasattr(self._shape, "is_spanned")
        (self._shape if is_cell else self._shape.text_frame).vertical_anchor = MSO_ANCHOR(anchor)


class TextFrame2:
    def __init__(self, shape):
        self._shape = shape

    TextRange = property(lambda self: TextRange2(self._shape))
    AutoSize = setter(lambda self, mode: setattr(self._shape.text_frame, "auto_size", MSO_AUTO_SIZE(mode)))
    WordWrap = setter(lambda self, on: setattr(self._shape.text_frame, "word_wrap", bool(on)))
