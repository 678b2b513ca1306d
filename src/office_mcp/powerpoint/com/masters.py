"""Changes the shapes of masters and layouts."""

from office_mcp.com.dispatch import ComObject
from office_mcp.com.handlers import on_com
from office_mcp.ooxml.pictures import decode_picture
from office_mcp.powerpoint.arguments import TemplatePlace
from office_mcp.powerpoint.com.formatting import apply_style, move_shape
from office_mcp.powerpoint.com.objects import MSO_FALSE, MSO_TRUE
from office_mcp.powerpoint.com.shapes import add_shape, picture_file
from office_mcp.powerpoint.com.text_ranges import put_text, text_range_of
from office_mcp.powerpoint.primitives.masters import InsertTemplateShape, RemoveTemplateShape, StyleTemplateShape
from office_mcp.powerpoint.primitives.shapes import InsertShape


def template_object(deck: ComObject, place: TemplatePlace) -> ComObject:
    master = deck.item("Designs", place.master + 1).child("SlideMaster")
    return master if place.layout is None else master.item("CustomLayouts", place.layout + 1)


@on_com(InsertTemplateShape)
def _insert(deck: ComObject, edit: InsertTemplateShape) -> None:
    shapes = template_object(deck, edit.place).child("Shapes")
    if edit.picture:
        with picture_file(decode_picture(edit.picture)) as path:
            apply_style(shapes.child("AddPicture", path, MSO_FALSE, MSO_TRUE, *edit.box), edit.style)
    else:
        given = edit.model_dump(include={"at", "box", "style", "preset", "text"})
        add_shape(shapes, InsertShape(slide=0, **given))


@on_com(StyleTemplateShape)
def _style(deck: ComObject, edit: StyleTemplateShape) -> None:
    shape = template_object(deck, edit.place).item("Shapes", edit.at + 1)
    if edit.text is not None:
        put_text(text_range_of(shape), edit.text)
    apply_style(shape, edit.style)
    if edit.box:
        move_shape(shape, edit.box)


@on_com(RemoveTemplateShape)
def _remove(deck: ComObject, edit: RemoveTemplateShape) -> None:
    template_object(deck, edit.place).item("Shapes", edit.at + 1).get("Delete")
