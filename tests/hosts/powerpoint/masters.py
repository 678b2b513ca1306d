"""Backgrounds, and the shapes of masters and layouts, in Office.js (the typings)."""

import base64
import io

from lxml import etree
from pptx.oxml.ns import qn
from pptx.shapes.shapetree import _BaseGroupShapes

from tests.hosts.members import members_of
from tests.hosts.powerpoint.formats import rgb
from tests.hosts.powerpoint.shapes import ShapeCollection
from tests.hosts.powerpoint.slides import Slide, SlideLayout, SlideMaster


def template_shapes(owner):
    """python-pptx adds shapes to slides only."""
    shapes = _BaseGroupShapes(owner.shapes._spTree, owner)
    shapes._shape_factory = owner.shapes._shape_factory
    return shapes


def follow_master(owner, on):
    for own in owner.element.xpath("./p:cSld/p:bg") if on else ():
        own.getparent().remove(own)


def fill_with_picture(owner, stream):
    owner.background.fill.background()
    fill = owner.element.xpath("./p:cSld/p:bg/p:bgPr")[0].get_or_change_to_blipFill()
    etree.SubElement(fill, qn("a:blip")).set(qn("r:embed"), owner.part.get_or_add_image_part(stream)[1])


class SlideBackgroundFill:
    def __init__(self, owner):
        self._owner = owner

    def set_solid_fill(self, options):
        (fill := self._owner.background.fill).background()
        fill.solid()
        fill.fore_color.rgb = rgb(options["color"])

    def set_picture_or_texture_fill(self, options):
        fill_with_picture(self._owner, io.BytesIO(base64.b64decode(options["imageBase64"])))


class SlideMasterBackground:
    def __init__(self, owner):
        self._owner, self.fill = owner, SlideBackgroundFill(owner)


class SlideBackground(SlideMasterBackground):
    is_master_background_followed = property(fset=lambda self, on: follow_master(self._owner, on))


class SlideLayoutBackground(SlideBackground):
    pass


@members_of(Slide)
class _:
    background = property(lambda self: SlideBackground(self._slide))


@members_of(SlideLayout)
class _:
    background = property(lambda self: SlideLayoutBackground(self._layout))
    shapes = property(lambda self: ShapeCollection(template_shapes(self._layout)))


@members_of(SlideMaster)
class _:
    background = property(lambda self: SlideMasterBackground(self._master))
    shapes = property(lambda self: ShapeCollection(template_shapes(self._master)))
