"""Reaching masters and layouts, and formatting their placeholders so that slides inherit it."""

from collections.abc import Sequence

from office_mcp.ooxml import xml
from office_mcp.ooxml.xml import Element
from office_mcp.powerpoint.arguments import ShapeStyle, TemplatePlace
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.package.formatting import body_of, style_text
from office_mcp.powerpoint.package.inheritance import ANCHORS
from office_mcp.powerpoint.package.markup import A, P, fragment, parse_flag
from office_mcp.powerpoint.package.slide_parts import Shape, SlidePart

_LEVELS = ["defPPr", *(f"lvl{number}pPr" for number in range(1, 10)), "extLst"]


def template_part(deck: Deck, place: TemplatePlace) -> SlidePart:
    return deck.masters[place.master] if place.layout is None else deck.layout(place.master, place.layout)


def edit_template_part(deck: Deck, place: TemplatePlace) -> SlidePart:
    deck.edit_design()
    deck.package.edit((found := template_part(deck, place)).part)
    return found


def shows_master_shapes(layout: SlidePart) -> bool:
    return parse_flag(layout.root.get("showMasterSp", "1"))


def _style_level(level: Element, style: ShapeStyle) -> None:
    """A level of a list style has the content of a paragraph's properties, and its `defRPr` that of a run's."""
    body = fragment("<p:txBody><a:bodyPr/><a:p><a:pPr/><a:r><a:rPr/><a:t/></a:r></a:p></p:txBody>")
    paragraph, run = body[1][0], body[1][1][0]
    default = xml.child_in_order(level, f"{A}defRPr", ["defRPr", "extLst"])
    run.attrib.update(dict(default.attrib))
    run[:] = list(default)
    paragraph.attrib.update(dict(level.attrib) | {"lvl": str(int(str(level.tag)[-4]) - 1)})
    paragraph[:] = list(level)
    style_text(body, style)
    del paragraph.attrib["lvl"]
    for target, styled in ((default, run), (level, paragraph)):
        target.attrib.update(dict(styled.attrib))
        target[:] = list(styled)


def style_placeholder(shape: Shape, style: ShapeStyle, levels: Sequence[int]) -> None:
    """Formats these levels, from 1, where PowerPoint does: a master's title and body in its text styles."""
    body = body_of(shape)
    own = xml.child_in_order(body, f"{A}lstStyle", ["bodyPr", "lstStyle", "p"])
    shared = shape.slide_part.root.find(f"{P}txStyles/{P}{shape.role}Style")
    for number in levels:
        tag = f"{A}lvl{number}pPr"
        # The placeholder's own level wins over the master's text style.
        holder = own if shared is None or own.find(tag) is not None else shared
        _style_level(xml.child_in_order(holder, tag, _LEVELS), style)
    if style.anchor:
        xml.child_in_order(body, f"{A}bodyPr", ["bodyPr", "lstStyle", "p"]).set("anchor", ANCHORS[style.anchor])
