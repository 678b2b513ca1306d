"""Adds and replaces pictures."""

import copy

from office_mcp.model.app import on_file
from office_mcp.ooxml.pictures import decode_picture
from office_mcp.ooxml.xml import Element
from office_mcp.powerpoint.arguments import ShapeStyle
from office_mcp.powerpoint.file.shapes import add_to_slide, geometry_markup
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.package.formatting import apply_style, move_shape
from office_mcp.powerpoint.package.markup import MC, P, ensure_child, fragment
from office_mcp.powerpoint.package.pictures import picture_fill
from office_mcp.powerpoint.package.slide_parts import SlidePart, identity_markup
from office_mcp.powerpoint.primitives.pictures import InsertPicture, SwapPicture


def picture_markup(slide: SlidePart, insertion: InsertPicture) -> Element:
    node = fragment(
        f"<p:pic><p:nvPicPr>{identity_markup(slide, 'Picture')}"
        '<p:cNvPicPr><a:picLocks noChangeAspect="1"/></p:cNvPicPr>'
        f"<p:nvPr/></p:nvPicPr><p:spPr>{geometry_markup(insertion)}</p:spPr></p:pic>"
    )
    frame = insertion.box if insertion.crop else None
    node.insert(1, picture_fill(slide, decode_picture(insertion.content), insertion.svg, frame))
    return node


@on_file(InsertPicture)
def _insert_picture(deck: Deck, insertion: InsertPicture) -> None:
    slide = deck.edit(insertion.slide)
    node = picture_markup(slide, insertion)
    if insertion.fills and insertion.crop and (empty := slide.at((insertion.at,))).box.rounded() == insertion.box:
        # The picture takes the placeholder's place and outline, such as a circle, and goes on following the layout.
        ensure_child(node, f"{P}spPr")[:] = [] if empty.properties is None else list(empty.properties)
    add_to_slide(slide, insertion, node)


@on_file(SwapPicture)
def _swap_picture(deck: Deck, swap: SwapPicture) -> None:
    slide = deck.edit(swap.slide)
    shape = slide.at(swap.path)
    fill = picture_fill(slide, decode_picture(swap.content), swap.svg, None if swap.box else shape.box)
    for form in shape.forms:
        # A Mac stores the fill as a choice between a PDF and a PNG.
        for earlier in list(form.iterchildren(f"{P}blipFill", f"{MC}AlternateContent")):
            form.replace(earlier, copy.deepcopy(fill))
    apply_style(shape, ShapeStyle(alt_text=swap.alt_text))
    if swap.box:
        move_shape(shape, swap.box)
