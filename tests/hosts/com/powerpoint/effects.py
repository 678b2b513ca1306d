"""Shadows, links, transitions and animations."""

import math
import re

from lxml import etree
from pptx.dml.color import ColorFormat as StoredColour
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls, qn

from tests.hosts.com.applications import Collection
from tests.hosts.com.powerpoint.members import ColorFormat, name_of, require, setter
from tests.hosts.com.powerpoint.shapes import Shape
from tests.hosts.com.powerpoint.slides import Slide, SlideShowTransition
from tests.hosts.members import members_of
from tests.hosts.powerpoint.slides import SECTIONS as P14


class ShadowFormat:
    def __init__(self, shape):
        self._shape, self._offset = shape.inner, [0, 0]

    _stored = property(lambda self: self._shape.element.xpath("./*/a:effectLst/a:outerShdw")[0])

    @setter
    def Visible(self, on):
        self._shape.shadow.inherit = True
        self._shape.shadow.inherit = False
        if on:
            shadow = etree.SubElement(self._shape.element.xpath("./*/a:effectLst")[0], qn("a:outerShdw"))
            etree.SubElement(shadow, qn("a:srgbClr"), val="000000")

    Style = setter(
        lambda self, style: require(name_of("MsoShadowStyle", style).endswith("OuterShadow"), "Not modelled.")
    )
    Blur = setter(lambda self, points: self._stored.set("blurRad", str(round(points * 12700))))

    @property
    def ForeColor(self):
        # python-pptx has a class for a fill's colour, but none for a shadow's.
        fill = parse_xml(f"<a:solidFill {nsdecls('a')}/>")
        self._fill = fill
        return ColorFormat(None, lambda: [StoredColour.from_colorchoice_parent(fill)])

    @setter
    def Transparency(self, share):
        self._stored[:] = list(self._fill)
        etree.SubElement(self._stored[0], qn("a:alpha"), val=str(round((1 - share) * 100_000)))

    def _move(self, axis, points):
        self._offset[axis] = points
        self._stored.set("dist", str(round(math.hypot(*self._offset) * 12700)))
        self._stored.set("dir", str(round(math.degrees(math.atan2(*self._offset[::-1])) % 360 * 60_000)))

    OffsetX, OffsetY = (
        setter(lambda self, points: self._move(0, points)),
        setter(lambda self, points: self._move(1, points)),
    )


class Hyperlink:
    def __init__(self, action, slides):
        self._action, self._slides = action, slides

    Address = setter(lambda self, address: setattr(self._action.hyperlink, "address", address))

    @setter
    def SubAddress(self, place):
        """Assumed: the form that PowerPoint itself gives, which starts with the slide's id."""
        self._action.target_slide = self._slides.get(int(place.split(",")[0]))


class ActionSetting:
    def __init__(self, shape):
        self._action = shape.inner.click_action
        self.Hyperlink = Hyperlink(self._action, shape._shapes.deck.content.deck.slides)

    @setter
    def Action(self, kind):
        if name_of("PpActionType", kind) == "ppActionNone":
            self._action.hyperlink.address = None


@members_of(Shape)
class _:
    Shadow = property(ShadowFormat)
    ActionSettings = property(lambda self: Collection("ActionSettings", [ActionSetting(self)]))


@members_of(SlideShowTransition)
class _:
    def _stored(self):
        if (found := next(self._element.iter(qn("p:transition")), None)) is None:
            self._element.xpath("./p:cSld | ./p:clrMapOvr")[-1].addnext(found := etree.Element(qn("p:transition")))
        return found

    @setter
    def EntryEffect(self, number):
        """Assumed: a constant and the file both name the way in which the new slide moves."""
        effect, *rest = re.findall("[A-Z][a-z]+", name_of("PpEntryEffect", number))[1:]
        way = {"dir": rest[0][0].lower()} if rest not in ([], ["Smoothly"]) else {}
        self._stored()[:] = [] if effect == "None" else [etree.Element(qn(f"p:{effect.lower()}"), way)]

    Duration = setter(lambda self, seconds: self._stored().set(f"{P14}dur", str(round(seconds * 1000))))
    AdvanceTime = setter(lambda self, seconds: self._stored().set("advTm", str(round(seconds * 1000))))
    AdvanceOnTime = setter(lambda self, on: on or self._stored().attrib.pop("advTm", None))
    AdvanceOnClick = setter(lambda self, on: self._stored().set("advClick", str(int(bool(on)))))


class Timing:
    def __init__(self, node):
        self._node = node

    Duration = setter(lambda self, seconds: self._node.set("dur", str(round(seconds * 1000))))
    TriggerDelayTime = setter(lambda self, seconds: self._node[0][0].set("delay", str(round(seconds * 1000))))


class EffectParameters:
    def __init__(self, node):
        self._node = node

    @setter
    def Direction(self, number):
        """Assumed: where it comes from, as the file's subtypes say."""
        side = name_of("MsoAnimDirection", number).removeprefix("msoAnimDirection")
        self._node.set("presetSubtype", {"Up": "1", "Right": "2", "Down": "4", "Left": "8"}[side])


class Effect:
    def __init__(self, slide, node):
        self._node, self.Timing, self.EffectParameters = node, Timing(node), EffectParameters(node)
        id = int(node.find(f".//{qn('p:spTgt')}").get("spid"))
        self.Shape = next(each for each in slide.Shapes.items if id == each.Id)

    def Delete(self):
        step = self._node.getparent()
        step.getparent().remove(step)


class Sequence(Collection):
    """It keeps each effect's settings, but not the groups and behaviours that PowerPoint writes around them."""

    def __init__(self, slide):
        self.com_type, self._slide = "Sequence", slide

    @property
    def items(self):
        return [Effect(self._slide, each) for each in self._slide.inner.element.xpath(".//p:cTn[@presetClass]")]

    def AddEffect(self, shape, effect, level, trigger):
        root = self._slide.inner.element
        if not root.xpath("./p:timing"):
            main = '<p:tnLst><p:seq><p:cTn nodeType="mainSeq"><p:childTnLst/></p:cTn></p:seq></p:tnLst>'
            root.append(parse_xml(f"<p:timing {nsdecls('p')}>{main}</p:timing>"))
        start = {"OnPageClick": "click", "WithPrevious": "with", "AfterPrevious": "after"}[
            name_of("MsoAnimTriggerType", trigger)[14:]
        ]
        steps = [("", start)]
        if name_of("MsoAnimateByLevel", level) == "msoAnimateTextByFirstLevel":
            paragraphs = enumerate(shape.inner.text_frame.paragraphs)
            steps = [
                (f'<p:txEl><p:pRg st="{at}"/></p:txEl>', "with" if each.level else start) for at, each in paragraphs
            ]
        preset = {"Appear": 1, "Fly": 2, "Fade": 10, "Wipe": 22}[name_of("MsoAnimEffect", effect)[13:]]
        for text, kind in steps:
            root.xpath(".//p:cTn[@nodeType='mainSeq']/p:childTnLst")[0].append(
                parse_xml(
                    f'<p:par {nsdecls("p")}><p:cTn presetID="{preset}" presetClass="entr" presetSubtype="0" '
                    f'nodeType="{kind}Effect"><p:stCondLst><p:cond/></p:stCondLst>'
                    f'<p:spTgt spid="{shape.Id}">{text}</p:spTgt></p:cTn></p:par>'
                )
            )
        return self.items[-len(steps)]


class TimeLine:
    def __init__(self, slide):
        self.MainSequence, self.InteractiveSequences = Sequence(slide), Collection("Sequences", [])


Slide.TimeLine = property(TimeLine)
