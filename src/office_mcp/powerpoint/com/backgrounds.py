"""Sets backgrounds, and the gradients that shapes share with them."""

from office_mcp.com.dispatch import ComObject
from office_mcp.com.handlers import on_com
from office_mcp.ooxml.pictures import decode_picture
from office_mcp.powerpoint.arguments import Backdrop, Gradient
from office_mcp.powerpoint.com.formatting import paint_colour
from office_mcp.powerpoint.com.masters import template_object
from office_mcp.powerpoint.com.objects import follow_members, tri_state
from office_mcp.powerpoint.com.shapes import picture_file
from office_mcp.powerpoint.primitives.backgrounds import PaintSlide, PaintTemplate

_MSO_GRADIENT_HORIZONTAL = 1


def put_gradient(fill: ComObject, gradient: Gradient) -> None:
    fill.get("TwoColorGradient", _MSO_GRADIENT_HORIZONTAL, 1)
    stops, (first, *between, last) = fill.child("GradientStops"), gradient.colors
    paint_colour(stops.child("Item", 1).child("Color"), first)
    paint_colour(stops.child("Item", 2).child("Color"), last)
    for at, colour in enumerate(between, 1):
        stops.get("Insert", 0, at / (len(between) + 1), 0.0, at + 1)
        paint_colour(stops.child("Item", at + 1).child("Color"), colour)
    fill.put("GradientAngle", float(gradient.angle))


def _paint(owner: ComObject, backdrop: Backdrop, inherits: bool) -> None:
    if inherits:
        owner.put("FollowMasterBackground", tri_state(backdrop == Backdrop()))
    if backdrop == Backdrop():
        return
    fill = follow_members(owner, "Background.Fill")
    if backdrop.picture:
        with picture_file(decode_picture(backdrop.picture)) as path:
            fill.get("UserPicture", path)
    elif backdrop.gradient:
        put_gradient(fill, backdrop.gradient)
    elif backdrop.color:
        fill.get("Solid")
        paint_colour(fill.child("ForeColor"), backdrop.color)


@on_com(PaintSlide)
def _paint_slide(deck: ComObject, edit: PaintSlide) -> None:
    _paint(deck.item("Slides", edit.slide), edit.backdrop, inherits=True)


@on_com(PaintTemplate)
def _paint_template(deck: ComObject, edit: PaintTemplate) -> None:
    _paint(template_object(deck, edit.place), edit.backdrop, inherits=edit.place.layout is not None)
