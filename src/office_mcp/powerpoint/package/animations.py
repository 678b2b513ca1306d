"""Entrance animations, in the tree of time nodes that PowerPoint writes.

The main sequence has a group for each click. That has a group for each start time, which holds the effects.
"""

import itertools
from typing import Literal
from xml.sax.saxutils import quoteattr

from pydantic import Field

from office_mcp.model.arguments import Arguments, Json
from office_mcp.ooxml import xml
from office_mcp.ooxml.xml import Element
from office_mcp.powerpoint.package.markup import A, P, fragment
from office_mcp.powerpoint.package.slide_parts import Shape, SlidePart
from office_mcp.powerpoint.package.text import level_of
from office_mcp.powerpoint.package.transitions import Side

EntranceEffect = Literal["appear", "fade", "wipe", "fly_in"]
Start = Literal["on_click", "with_previous", "after_previous"]

PRESETS = {"appear": 1, "fly_in": 2, "fade": 10, "wipe": 22}
"""The file's `presetID`, which for these is also their MsoAnimEffect."""
_SUBTYPES = {"top": 1, "right": 2, "bottom": 4, "left": 8}
_WIPES = {"top": "up", "right": "right", "bottom": "down", "left": "left"}
_OFF_SLIDE = {"top": "0-#ppt_h/2", "right": "1+#ppt_w/2", "bottom": "1+#ppt_h/2", "left": "0-#ppt_w/2"}
_NODE_TYPES = {"on_click": "clickEffect", "with_previous": "withEffect", "after_previous": "afterEffect"}
_ROOT = '<p:par><p:cTn dur="indefinite" restart="never" nodeType="tmRoot"/></p:par>'
_ON_SLIDE = 'delay="0"><p:tgtEl><p:sldTgt/></p:tgtEl></p:cond>'
_MAIN_SEQUENCE = (
    '<p:seq concurrent="1" nextAc="seek"><p:cTn dur="indefinite" nodeType="mainSeq"/>'
    f'<p:prevCondLst><p:cond evt="onPrev" {_ON_SLIDE}</p:prevCondLst>'
    f'<p:nextCondLst><p:cond evt="onNext" {_ON_SLIDE}</p:nextCondLst></p:seq>'
)


class Entrance(Arguments):
    """How a shape comes on to the slide."""

    effect: EntranceEffect = "fade"
    """The kind of entrance."""
    side: Side = "bottom"
    """Where a wipe or a flight comes from."""
    start: Start = "on_click"
    """When it plays, after the slide's earlier animations."""
    duration: float = Field(default=0.5, ge=0.01, le=59)
    """In seconds."""
    delay: float = Field(default=0, ge=0, le=59)
    """Seconds to wait first."""
    by_paragraph: bool = False
    """One first-level paragraph at a time, each with those below it."""


def _condition(delay: object) -> str:
    return f'<p:stCondLst><p:cond delay="{delay}"/></p:stCondLst>'


def _group(delay: object) -> Element:
    return fragment(f'<p:par><p:cTn fill="hold">{_condition(delay)}<p:childTnLst/></p:cTn></p:par>')


def _behaviours(entrance: Entrance, target: str) -> str:
    milliseconds = round(entrance.duration * 1000)
    markup = (
        f'<p:set><p:cBhvr><p:cTn dur="1" fill="hold">{_condition(0)}</p:cTn>{target}<p:attrNameLst>'
        "<p:attrName>style.visibility</p:attrName></p:attrNameLst></p:cBhvr>"
        '<p:to><p:strVal val="visible"/></p:to></p:set>'
    )
    if entrance.effect in ("fade", "wipe"):
        kind = "fade" if entrance.effect == "fade" else f"wipe({_WIPES[entrance.side]})"
        markup += (
            f'<p:animEffect transition="in" filter="{kind}"><p:cBhvr><p:cTn dur="{milliseconds}"/>{target}</p:cBhvr>'
            "</p:animEffect>"
        )
    moving = "ppt_x" if entrance.side in ("left", "right") else "ppt_y"
    for axis in ("ppt_x", "ppt_y") if entrance.effect == "fly_in" else ():
        first = _OFF_SLIDE[entrance.side] if axis == moving else f"#{axis}"
        markup += (
            f'<p:anim calcmode="lin" valueType="num"><p:cBhvr additive="base"><p:cTn dur="{milliseconds}" fill="hold"/>'
            f"{target}<p:attrNameLst><p:attrName>{axis}</p:attrName></p:attrNameLst></p:cBhvr><p:tavLst>"
            f'<p:tav tm="0"><p:val><p:strVal val="{first}"/></p:val></p:tav>'
            f'<p:tav tm="100000"><p:val><p:strVal val="#{axis}"/></p:val></p:tav></p:tavLst></p:anim>'
        )
    return markup


def _effect(entrance: Entrance, shape: Shape, paragraph: int | None, start: str) -> Element:
    text = "" if paragraph is None else f'<p:txEl><p:pRg st="{paragraph}" end="{paragraph}"/></p:txEl>'
    target = f"<p:tgtEl><p:spTgt spid={quoteattr(shape.id)}>{text}</p:spTgt></p:tgtEl>"
    subtype = _SUBTYPES[entrance.side] if entrance.effect in ("wipe", "fly_in") else 0
    return fragment(
        f'<p:par><p:cTn presetID="{PRESETS[entrance.effect]}" presetClass="entr" presetSubtype="{subtype}" fill="hold" '
        f'nodeType="{_NODE_TYPES[start]}">{_condition(round(entrance.delay * 1000))}'
        f"<p:childTnLst>{_behaviours(entrance, target)}</p:childTnLst></p:cTn></p:par>"
    )


def _end_of(node: Element) -> int:
    """The milliseconds from its parent's start until a time node has played."""
    time = node.find(f".//{P}cTn")
    if time is None:
        return 0
    stated = [time.get("dur", ""), *(each.get("delay", "") for each in time.iterfind(f"{P}stCondLst/{P}cond[1]"))]
    own = sum(int(each) for each in stated if each.isdecimal() and each != "1")
    return own + max(map(_end_of, time.iterfind(f"{P}childTnLst/*")), default=0)


def _children(time_node: Element) -> Element:
    return xml.child_in_order(time_node, f"{P}childTnLst", ["childTnLst", "subTnLst"])


def _number_new_nodes(timing: Element) -> None:
    nodes = list(timing.iter(f"{P}cTn"))
    ids = itertools.count(max(int(each.get("id", "0")) for each in nodes) + 1)
    for node in (each for each in nodes if each.get("id") is None):
        node.set("id", str(next(ids)))


def _main_sequence(timing: Element) -> Element:
    nodes = xml.child_in_order(timing, f"{P}tnLst", ["tnLst", "bldLst", "extLst"])
    if not len(nodes):
        nodes.append(fragment(_ROOT))
    if (main := nodes.find(f".//{P}cTn[@nodeType='mainSeq']")) is None:
        _children(nodes[0][0]).insert(0, sequence := fragment(_MAIN_SEQUENCE))
        main = sequence[0]
        _number_new_nodes(timing)
    return main


def _append(main: Element, effect: Element, start: str) -> None:
    clicks = _children(main)
    if start == "on_click" or not len(clicks):
        clicks.append(click := _group("indefinite"))
        if start != "on_click":
            # With no click before it, it starts with the slide.
            click[0][0].append(fragment(f'<p:cond evt="onBegin" delay="0"><p:tn val="{main.get("id")}"/></p:cond>'))
    steps = _children(clicks[-1][0])
    if start != "with_previous" or not len(steps):
        steps.append(_group(_end_of(steps[-1]) if len(steps) else 0))
    _children(steps[-1][0]).append(effect)


def _build_entry(shape: Shape, by_paragraph: bool) -> Element | None:
    """Shapes that can be built in parts are listed apart. Pictures, tables, groups and connectors are not."""
    if shape.kind in ("chart", "smart_art"):
        return fragment("<p:bldGraphic><p:bldAsOne/></p:bldGraphic>")
    if shape.element.tag != f"{P}sp":
        return None
    if by_paragraph:
        return fragment('<p:bldP build="p"/>')
    return fragment("<p:bldP/>" if (shape.fill, shape.line_colour) == ("none", "none") else '<p:bldP animBg="1"/>')


def _steps(shape: Shape, entrance: Entrance) -> list[tuple[int | None, str]]:
    """The paragraph and the start of each effect."""
    if not entrance.by_paragraph:
        return [(None, entrance.start)]
    paragraphs = enumerate(shape.element.iterfind(f"{P}txBody/{A}p"))
    levels = [(at, level_of(each)) for at, each in paragraphs if "".join(map(str, each.itertext())).strip()]
    return [(at, "with_previous" if level and at != levels[0][0] else entrance.start) for at, level in levels]


def add_entrance(shape: Shape, entrance: Entrance) -> None:
    """Adds it after the slide's other animations, in each form in which the slide stores its timing."""
    root = shape.slide_part.root
    for timing in list(root.iter(f"{P}timing")) or [xml.child_in_order(root, f"{P}timing", ["timing", "extLst"])]:
        main, entry = _main_sequence(timing), _build_entry(shape, entrance.by_paragraph)
        used = [int(each.get("grpId", "0")) for each in timing.iterfind(f"{P}bldLst/*") if each.get("spid") == shape.id]
        group = str(max(used, default=-1) + 1)
        for paragraph, start in _steps(shape, entrance):
            effect = _effect(entrance, shape, paragraph, start)
            if entry is not None:
                effect[0].set("grpId", group)
            _append(main, effect, start)
        if entry is not None:
            entry.attrib.update({"spid": shape.id, "grpId": group})
            xml.child_in_order(timing, f"{P}bldLst", ["bldLst", "extLst"]).append(entry)
        _number_new_nodes(timing)


def read_animations(slide: SlidePart) -> list[Json]:
    """Each effect of the main sequence, in order. `effect` is null for one that no operation makes."""
    main = slide.root.find(f".//{P}cTn[@nodeType='mainSeq']")
    names = {("entr", str(preset)): name for name, preset in PRESETS.items()}
    starts = {node_type: start for start, node_type in _NODE_TYPES.items()}
    listed = []
    for effect in () if main is None else main.iterfind(f".//{P}cTn[@presetClass]"):
        facts: Json = {
            "shape": next((each.get("spid") for each in effect.iter(f"{P}spTgt")), None),
            "effect": names.get((effect.get("presetClass", ""), effect.get("presetID", ""))),
            "start": starts.get(effect.get("nodeType", "")),
        }
        if (span := effect.find(f".//{P}pRg")) is not None:
            facts["paragraph"] = int(span.get("st", "0")) + 1
        listed.append(facts)
    return listed
