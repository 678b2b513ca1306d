"""Adds and removes shapes."""

import copy
from xml.sax.saxutils import quoteattr

from office_mcp.model.app import on_file
from office_mcp.ooxml.pictures import decode_picture
from office_mcp.ooxml.xml import Element
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.package.formatting import apply_style, refit_groups
from office_mcp.powerpoint.package.markup import (
    P,
    box_markup,
    detach,
    ensure_child,
    fragment,
)
from office_mcp.powerpoint.package.placeholders import stack_on_top
from office_mcp.powerpoint.package.reference_updates import remove_shape_references
from office_mcp.powerpoint.package.slide_parts import Shape, SlidePart, identity_markup
from office_mcp.powerpoint.package.text import write_text
from office_mcp.powerpoint.primitives.shapes import InsertShape, RemoveShape, ShapeInsertion

_ACCENT = '<a:schemeClr val="accent1"/>'
_SHAPE_STYLE = (
    '<p:style><a:lnRef idx="2"><a:schemeClr val="accent1"><a:shade val="50000"/></a:schemeClr></a:lnRef>'
    f'<a:fillRef idx="1">{_ACCENT}</a:fillRef><a:effectRef idx="0">{_ACCENT}</a:effectRef>'
    '<a:fontRef idx="minor"><a:schemeClr val="lt1"/></a:fontRef></p:style>'
)


def add_to_slide(slide: SlidePart, insertion: ShapeInsertion, node: Element) -> None:
    """Put a new shape on top, or let it become the placeholder that it fills."""
    if insertion.fills:
        empty, new = slide.at((insertion.at,)), Shape(slide, node, (), None)
        for form in new.forms:
            ensure_child(form, f"*/{P}cNvPr").attrib.update({"id": empty.id, "name": empty.name})
            if empty.placeholder is not None:
                ensure_child(form, f"*/{P}nvPr").insert(0, copy.deepcopy(empty.placeholder))
        slide.tree.replace(empty.node, node)
    else:
        stack_on_top(slide.tree, node)
    apply_style(Shape(slide, node, (insertion.at,), None), insertion.style)


def geometry_markup(insertion: ShapeInsertion, preset: str = "rect") -> str:
    return f"<a:xfrm>{box_markup(insertion.box)}</a:xfrm><a:prstGeom prst={quoteattr(preset)}><a:avLst/></a:prstGeom>"


def shape_markup(slide: SlidePart, insertion: InsertShape) -> Element:
    if insertion.preset:
        markup = (
            f"{identity_markup(slide, insertion.office_preset or 'Shape')}<p:cNvSpPr/><p:nvPr/></p:nvSpPr>"
            f"<p:spPr>{geometry_markup(insertion, insertion.preset)}</p:spPr>{_SHAPE_STYLE}"
            '<p:txBody><a:bodyPr anchor="ctr"/><a:lstStyle/><a:p><a:pPr algn="ctr"/></a:p>'
        )
    else:
        markup = (
            f'{identity_markup(slide, "TextBox")}<p:cNvSpPr txBox="1"/><p:nvPr/></p:nvSpPr>'
            f"<p:spPr>{geometry_markup(insertion)}"
            '<a:noFill/></p:spPr><p:txBody><a:bodyPr wrap="square"><a:noAutofit/></a:bodyPr><a:lstStyle/><a:p/>'
        )
    shape = fragment(f"<p:sp><p:nvSpPr>{markup}</p:txBody></p:sp>")
    write_text(shape[-1], insertion.text)
    return shape


@on_file(InsertShape)
def _insert_shape(deck: Deck, insertion: InsertShape) -> None:
    slide = deck.edit(insertion.slide)
    shape = shape_markup(slide, insertion)
    if insertion.picture:
        link = deck.package.relate(
            slide.part, decode_picture(insertion.picture).store(deck.package, "ppt/media"), "image"
        )
        shape[1].append(
            fragment(f'<a:blipFill><a:blip r:embed="{link}"/><a:stretch><a:fillRect/></a:stretch></a:blipFill>')
        )
    add_to_slide(slide, insertion, shape)


@on_file(RemoveShape)
def _remove(deck: Deck, removal: RemoveShape) -> None:
    slide = deck.edit(removal.slide)
    shape = slide.at(removal.path)
    while shape.group and len(shape.group.children) == 1:
        shape = shape.group
    detach(shape.node)
    if shape.group:
        shape.group.children.remove(shape)
        refit_groups(shape.group)
    remove_shape_references(slide, {each.id for each in shape.walk()}, removal.slide, deck.pending_report)
