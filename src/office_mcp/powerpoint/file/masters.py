"""Changes the shapes of masters and layouts, and the size of the slides."""

from office_mcp.model.app import on_file
from office_mcp.model.report import Report
from office_mcp.powerpoint.file.pictures import picture_markup
from office_mcp.powerpoint.file.shapes import shape_markup
from office_mcp.powerpoint.geometry import Box
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.package.formatting import apply_style, body_of, move_shape
from office_mcp.powerpoint.package.markup import P, detach, ensure_child
from office_mcp.powerpoint.package.masters import edit_template_part
from office_mcp.powerpoint.package.placeholders import stack_on_top
from office_mcp.powerpoint.package.reference_updates import remove_shape_references
from office_mcp.powerpoint.package.scaling import resize_slides
from office_mcp.powerpoint.package.slide_parts import Shape
from office_mcp.powerpoint.package.text import write_text
from office_mcp.powerpoint.primitives.masters import (
    InsertTemplateShape,
    RemoveTemplateShape,
    ResizeSlides,
    StyleTemplateShape,
)
from office_mcp.powerpoint.primitives.pictures import InsertPicture
from office_mcp.powerpoint.primitives.shapes import InsertShape


@on_file(InsertTemplateShape)
def _insert(deck: Deck, edit: InsertTemplateShape) -> None:
    owner, placement = edit_template_part(deck, edit.place), {"slide": 0, "at": edit.at, "box": edit.box}
    if edit.picture:
        node = picture_markup(
            owner, InsertPicture.model_validate(placement | {"content": edit.picture, "svg": edit.svg})
        )
    else:
        given = edit.model_dump(include={"preset", "office_preset", "text"})
        node = shape_markup(owner, InsertShape.model_validate(placement | given))
    ensure_child(node, f"*/{P}nvPr").set("userDrawn", "1")
    stack_on_top(owner.tree, node)
    apply_style(Shape(owner, node, (edit.at,), None), edit.style)


@on_file(StyleTemplateShape)
def _style(deck: Deck, edit: StyleTemplateShape) -> None:
    shape = edit_template_part(deck, edit.place).shapes[edit.at]
    if edit.box:
        move_shape(shape, edit.box)
    if edit.text is not None:
        write_text(body_of(shape), edit.text, levels=False)
    apply_style(shape, edit.style)


@on_file(RemoveTemplateShape)
def _remove(deck: Deck, edit: RemoveTemplateShape) -> None:
    owner = edit_template_part(deck, edit.place)
    detach((shape := owner.shapes[edit.at]).node)
    remove_shape_references(owner, {each.id for each in shape.walk()}, 0, Report())


@on_file(ResizeSlides)
def _resize(deck: Deck, edit: ResizeSlides) -> None:
    resize_slides(deck, Box(0, 0, edit.width, edit.height), edit.scale)
