"""A shape's gradient, shadow and link, and a picture's crop."""

import hashlib
import math

from office_mcp.model.arguments import Json
from office_mcp.ooxml import xml
from office_mcp.ooxml.xml import Element
from office_mcp.powerpoint.arguments import Crop, Gradient, Shadow
from office_mcp.powerpoint.geometry import Box
from office_mcp.powerpoint.package.animations import read_animations
from office_mcp.powerpoint.package.contents import links_of
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.package.fills import gradient_markup, read_background, read_gradient
from office_mcp.powerpoint.package.markup import (
    FILLS,
    A,
    P,
    R,
    detach,
    emu,
    ensure_child,
    fragment,
    parse_flag,
    parse_percentage,
    points,
)
from office_mcp.powerpoint.package.slide_parts import Shape, SlidePart
from office_mcp.powerpoint.package.theme import fill_in, fill_markup
from office_mcp.powerpoint.package.transitions import read_transition

_SHAPE_ORDER = [*FILLS, "ln", "effectLst", "effectDag", "scene3d", "sp3d", "extLst"]
_EFFECT_ORDER = ["outerShdw", "prstShdw", "reflection", "softEdge"]
_SIDES = ("left", "top", "right", "bottom")
_SLIDE_JUMP = "ppaction://hlinksldjump"


def _properties(shape: Shape) -> Element:
    return ensure_child(shape.element, f"{P}grpSpPr" if shape.kind == "group" else f"{P}spPr")


def write_gradient(shape: Shape, gradient: Gradient) -> None:
    if (earlier := fill_in(properties := _properties(shape))) is not None:
        detach(earlier)
    xml.insert_in_order(properties, gradient_markup(gradient), _SHAPE_ORDER)


def write_shadow(shape: Shape, shadow: Shadow | None) -> None:
    """None takes the shadow away. The empty list of effects that is left also hides one from the theme."""
    properties = _properties(shape)
    for graph in properties.findall(f"{A}effectDag"):
        detach(graph)
    effects = xml.child_in_order(properties, f"{A}effectLst", _SHAPE_ORDER)
    for earlier in list(effects.iterchildren(f"{A}outerShdw", f"{A}innerShdw", f"{A}prstShdw")):
        detach(earlier)
    if shadow:
        made = fragment(
            f'<a:outerShdw blurRad="{emu(shadow.blur)}" dist="{emu(shadow.distance)}" dir="{shadow.angle * 60_000}" '
            'algn="tl" rotWithShape="0"/>'
        )
        made.append(colour := fill_markup(shadow.color)[0])
        colour.append(fragment(f'<a:alpha val="{round((1 - shadow.transparency) * 100_000)}"/>'))
        xml.insert_in_order(effects, made, _EFFECT_ORDER)


def read_crop(shape: Shape) -> dict[str, float]:
    """A negative side is a margin around the picture."""
    stated = shape.element.find(f"{P}blipFill/{A}srcRect")
    return {side: 0 if stated is None else round(parse_percentage(stated.get(side[0]), 0), 5) for side in _SIDES}


def write_crop(shape: Shape, crop: Crop) -> None:
    fill = ensure_child(shape.element, f"{P}blipFill")
    stated = xml.child_in_order(fill, f"{A}srcRect", ["srcRect", "tile", "stretch"])
    stated.attrib.clear()
    stated.attrib.update({side[0]: str(round(share * 100_000)) for side, share in crop if share})


def cropped_box(shape: Shape, crop: Crop) -> Box:
    """The frame that shows the new crop with the picture itself unmoved, as PowerPoint's Crop does."""
    box, old = shape.box, read_crop(shape)
    width = box.width / max(1 - old["left"] - old["right"], 0.001)
    height = box.height / max(1 - old["top"] - old["bottom"], 0.001)
    across = (crop.left - old["left"] - crop.right + old["right"]) * width / 2
    down = (crop.top - old["top"] - crop.bottom + old["bottom"]) * height / 2
    if (transform := shape.inherited_transform) is not None:
        across *= -1 if parse_flag(transform.get("flipH")) else 1
        down *= -1 if parse_flag(transform.get("flipV")) else 1
    turn = math.radians(shape.rotation)
    moved = box._replace(
        left=box.left + across * math.cos(turn) - down * math.sin(turn),
        top=box.top + across * math.sin(turn) + down * math.cos(turn),
    )
    return moved.centred_box(width * (1 - crop.left - crop.right), height * (1 - crop.top - crop.bottom))


def read_effects(shape: Shape) -> Json:
    """The shape's own `gradient`, `shadow` and `crop`, of which it may have none."""
    facts: Json = {}
    properties = shape.properties
    if properties is None:
        return facts
    if (fill := properties.find(f"{A}gradFill")) is not None:
        facts["gradient"] = read_gradient(shape.slide_part.theme, fill)
    if (shadow := properties.find(f"{A}effectLst/{A}outerShdw")) is not None:
        facts["shadow"] = {
            "blur": round(points(shadow.get("blurRad")), 1),
            "distance": round(points(shadow.get("dist")), 1),
            "angle": round(int(shadow.get("dir", "0")) / 60_000),
        }
    if any((crop := read_crop(shape)).values()):
        facts["crop"] = crop
    return facts


def read_link(deck: Deck, shape: Shape) -> int | str | None:
    """What a click on the shape opens: an address, a slide's number, or "" for nothing. None for any other action."""
    if (click := shape.identity.find(f"{A}hlinkClick")) is None:
        return ""
    link = deck.package.relationship(shape.slide_part.part, click.get(f"{R}id", ""))
    if link and link.external and not click.get("action"):
        return link.target
    return deck.number_of(link.target) if link and click.get("action") == _SLIDE_JUMP else None


def write_link(deck: Deck, shape: Shape, link: int | str) -> None:
    """`link` is as `read_link` gives it."""
    package, source, attributes = deck.package, shape.slide_part.part, {}
    if isinstance(link, int):
        attributes = {f"{R}id": package.relate(source, deck.slide(link).part, "slide"), "action": _SLIDE_JUMP}
    elif link:
        attributes = {f"{R}id": package.relate(source, link, "hyperlink", external=True)}
    for identity in (each for form in shape.forms for each in form.iterfind(f"*/{P}cNvPr")):
        for earlier in identity.findall(f"{A}hlinkClick"):
            detach(earlier)
        if attributes:
            identity.insert(0, identity.makeelement(f"{A}hlinkClick", attributes))


def effects_summary(slide: SlidePart) -> str:
    """A digest of the effects that must survive when Office inserts the slide, without ids and exact values."""
    shapes = [(sorted(read_effects(shape)), len(links_of(shape))) for shape in slide.walk()]
    played = [(each["effect"], each["start"]) for each in read_animations(slide)]
    summary = shapes, played, read_transition(slide).get("effect"), sorted(read_background(slide))
    return hashlib.sha256(repr(summary).encode()).hexdigest()[:16]
