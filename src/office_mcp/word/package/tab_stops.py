"""A paragraph's tab stops, which add to those of its styles."""

from collections.abc import Sequence
from typing import Literal

from office_mcp.common.units import twips
from office_mcp.model.arguments import Arguments, Json
from office_mcp.ooxml.xml import Element
from office_mcp.word.package.formats import Offset, points_of
from office_mcp.word.package.stylesheet import Stylesheet
from office_mcp.word.package.wordml import VAL, child, detach, make, paragraph_properties, set_property, w

_ALIGNMENTS = {"start": "left", "end": "right", "num": "left"}
_LEADERS = {"middleDot": "dot", "heavy": "underscore"}


class TabStop(Arguments):
    """Where a tab character leads."""

    position: Offset
    """From the left margin."""
    align: Literal["left", "center", "right", "decimal", "bar"] = "left"
    """`decimal` lines numbers up at their decimal mark."""
    leader: Literal["none", "dot", "hyphen", "underscore"] = "none"
    """What fills the gap."""


def _stops_of(holders: Sequence[Element]) -> list[TabStop]:
    found: dict[float, TabStop] = {}
    for stop in (stop for each in holders for stop in each.iterfind(f"{w('pPr')}/{w('tabs')}/{w('tab')}")):
        position, align, leader = (
            points_of(stop.get(w("pos"))) or 0,
            stop.get(VAL, "left"),
            stop.get(w("leader"), "none"),
        )
        found.pop(position, None)
        if align != "clear":
            spelt: Json = {"align": _ALIGNMENTS.get(align, align), "leader": _LEADERS.get(leader, leader)}
            found[position] = TabStop.model_construct(None, position=position, **spelt)
    return [found[position] for position in sorted(found)]


def tab_stops(stylesheet: Stylesheet, paragraph: Element) -> list[TabStop]:
    """Those that hold in the paragraph, from left to right."""
    return _stops_of([*stylesheet.lineage(stylesheet.of_paragraph(paragraph)), paragraph])


def inherited_tab_stops(stylesheet: Stylesheet, paragraph: Element) -> list[TabStop]:
    return _stops_of(list(stylesheet.lineage(stylesheet.of_paragraph(paragraph))))


def write_tab_stops(paragraph: Element, stops: Sequence[TabStop], inherited: Sequence[TabStop]) -> None:
    """Make these all the stops that hold in the paragraph."""
    written = {twips(each.position): make("tab", val="clear", pos=twips(each.position)) for each in inherited}
    for each in stops:
        leader = None if each.leader == "none" else each.leader
        written[twips(each.position)] = make("tab", val=each.align, leader=leader, pos=twips(each.position))
    if written:
        set_property(paragraph_properties(paragraph), make("tabs", *(written[at] for at in sorted(written))))
    elif (old := child(paragraph, "pPr/tabs")) is not None:
        detach(old)
