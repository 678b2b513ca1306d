"""Backgrounds and gradients."""

import copy

from pptx.enum.dml import MSO_FILL

from tests.hosts.com.applications import local_path
from tests.hosts.com.powerpoint.members import ColorFormat, name_of, require, setter
from tests.hosts.com.powerpoint.shapes import FillFormat
from tests.hosts.com.powerpoint.slides import CustomLayout, Master, Slide
from tests.hosts.members import members_of
from tests.hosts.powerpoint.masters import fill_with_picture, follow_master


class GradientStop:
    def __init__(self, stop):
        self.Color = ColorFormat(None, lambda: [stop.color])


class GradientStops:
    def __init__(self, stops):
        self._stops = stops

    def Item(self, index):
        return GradientStop(self._stops[index - 1])

    def Insert(self, number, position, transparency, index):
        """The other stops move up (the page on GradientStops.Insert)."""
        following = self._stops[index - 1]._gs
        following.addprevious(copy.deepcopy(following))
        self._stops[index - 1].position = position
        self.Item(index).Color.RGB = number


@members_of(FillFormat)
class Gradients:
    def TwoColorGradient(self, style, variant):
        require(name_of("MsoGradientStyle", style) == "msoGradientHorizontal" and variant == 1, "Not modelled.")
        self._shape.fill.background()
        self._shape.fill.gradient()
        for change in self._shape.fill._xPr.xpath("./a:gradFill//a:schemeClr/*"):
            change.getparent().remove(change)

    GradientStops = property(lambda self: GradientStops(self._shape.fill.gradient_stops))

    @setter
    def GradientAngle(self, degrees):
        """The Angle box, which counts clockwise as the file does. python-pptx counts the other way."""
        require(self._shape.fill.type == MSO_FILL.GRADIENT, "The fill is no gradient.")
        self._shape.fill.gradient_angle = 360 - degrees


class BackgroundFill(FillFormat):
    com_type = "FillFormat"

    def __init__(self, owner):
        self._owner, self._shape = owner, owner.background

    def UserPicture(self, name):
        fill_with_picture(self._owner, str(local_path(name)))


class Background:
    com_type = "ShapeRange"

    def __init__(self, owner):
        self.Fill = BackgroundFill(owner.inner)


for owner in (Slide, CustomLayout, Master):
    owner.Background = property(Background)
for owner in (Slide, CustomLayout):
    owner.FollowMasterBackground = setter(lambda self, on: follow_master(self.inner, on))
