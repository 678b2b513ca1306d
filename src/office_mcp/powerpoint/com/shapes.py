"""Adds and removes shapes."""

import contextlib
from collections.abc import Iterator

from office_mcp.com.dispatch import ComObject
from office_mcp.com.handlers import on_com
from office_mcp.ooxml.pictures import Picture, decode_picture
from office_mcp.powerpoint.com.formatting import MSO_AUTO_SIZE_NONE, apply_style, move_shape
from office_mcp.powerpoint.com.objects import (
    MSO_PLACEHOLDER,
    MSO_TRUE,
    scratch_file,
    shape_at,
)
from office_mcp.powerpoint.com.text_ranges import write_outline
from office_mcp.powerpoint.primitives.shapes import InsertShape, RemoveShape

# MsoAutoShapeType, by the file format's names.
AUTO_SHAPES = {"rect": 1, "parallelogram": 2, "trapezoid": 3, "diamond": 4, "roundRect": 5, "octagon": 6}
AUTO_SHAPES |= {"triangle": 7, "rtTriangle": 8, "ellipse": 9, "hexagon": 10, "plus": 11, "pentagon": 12, "can": 13}
AUTO_SHAPES |= {"cube": 14, "foldedCorner": 16, "donut": 18, "heart": 21, "lightningBolt": 22, "leftBracket": 29}
AUTO_SHAPES |= {"rightBracket": 30, "leftBrace": 31, "rightBrace": 32, "rightArrow": 33, "leftArrow": 34}
AUTO_SHAPES |= {"upArrow": 35, "downArrow": 36, "leftRightArrow": 37, "upDownArrow": 38, "homePlate": 51}
AUTO_SHAPES |= {"chevron": 52, "flowChartProcess": 61, "flowChartDecision": 63, "flowChartInputOutput": 64}
AUTO_SHAPES |= {"flowChartDocument": 67, "flowChartTerminator": 69, "flowChartMagneticDisk": 86, "star4": 91}
AUTO_SHAPES |= {"star5": 92, "wedgeRectCallout": 105, "wedgeEllipseCallout": 107, "cloudCallout": 108, "star6": 147}
AUTO_SHAPES |= {"frame": 158, "gear6": 172, "funnel": 174, "cloud": 179}
_MSO_TEXT_HORIZONTAL, _MSO_ARROWHEAD_TRIANGLE = 1, 2


@contextlib.contextmanager
def picture_file(picture: Picture) -> Iterator[str]:
    with scratch_file(f"picture.{picture.extension}", picture.content) as path:
        yield str(path)


@on_com(InsertShape)
def _insert_shape(deck: ComObject, insertion: InsertShape) -> None:
    add_shape(deck.item("Slides", insertion.slide).child("Shapes"), insertion)


def add_shape(shapes: ComObject, insertion: InsertShape) -> None:
    if insertion.preset:
        shape = shapes.child("AddShape", AUTO_SHAPES[insertion.preset], *insertion.box)
    else:
        shape = shapes.child("AddTextbox", _MSO_TEXT_HORIZONTAL, *insertion.box)
    frame = shape.child("TextFrame2")
    frame.put("AutoSize", MSO_AUTO_SIZE_NONE)
    frame.put("WordWrap", MSO_TRUE)
    if insertion.text:
        write_outline(shape, insertion.text)
    if insertion.picture:
        with picture_file(decode_picture(insertion.picture)) as path:
            shape.child("Fill").get("UserPicture", path)
    # A new text box has shrunk to one line.
    move_shape(shape, insertion.box)
    apply_style(shape, insertion.style)


@on_com(RemoveShape)
def _remove(deck: ComObject, removal: RemoveShape) -> None:
    shape, slide = shape_at(deck, removal.slide, removal.path), deck.item("Slides", removal.slide)
    if shape.get("Type") != MSO_PLACEHOLDER:
        shape.get("Delete")
        return
    others = {each.get("Id") for each in slide.items("Shapes")} - {shape.get("Id")}
    shape.get("Delete")
    # A placeholder that held something comes back empty.
    for emptied in [each for each in slide.items("Shapes") if each.get("Id") not in others]:
        emptied.get("Delete")
