"""Adds pictures."""

from office_mcp.model.app import on_file
from office_mcp.ooxml.pictures import decode_picture
from office_mcp.ooxml.xml import Element
from office_mcp.powerpoint.file.shapes import add_to_slide, geometry_markup
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.package.markup import P, ensure_child, fragment
from office_mcp.powerpoint.package.pictures import picture_fill
from office_mcp.powerpoint.package.slide_parts import SlidePart, identity_markup
from office_mcp.powerpoint.primitives.pictures import InsertPicture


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
