"""Gradients, shadows, crops, links, transitions and animations."""

from typing import Any

from lxml import etree

from office_mcp.model.arguments import Json
from office_mcp.selftest.case import Case
from office_mcp.selftest.cases.powerpoint.decks import BOXES, SLIDE, box, on, png, shapes

_NO_SLIDE_LINK = "Office.js links a shape only to an address, and a rebuilt slide loses its links to other slides."
_PICTURE = on("add_image", base64=png(), name="#p", left=0, top=0, width=200, height=100)
_SIDES = ("left", "right", "top", "bottom")


def _effects(deck: Any, shape: Any) -> Json:
    element, slide_parts = shape.element, [slide.part for slide in deck.slides]
    links = [shape.part.rels[id] for id in element.xpath("./*/p:cNvPr/a:hlinkClick/@r:id") if id]
    found = {
        "gradient": element.xpath("./p:spPr/a:gradFill//@val | ./p:spPr/a:gradFill//@ang"),
        "shadow": [
            element.xpath(f"string(./*/a:effectLst/a:outerShdw//@{name})") for name in ("blurRad", "dist", "dir", "val")
        ],
        "crop": [round(getattr(shape, f"crop_{side}", 0), 3) for side in _SIDES],
        "link": [each.target_ref if each.is_external else slide_parts.index(each.target_part) + 1 for each in links],
    }
    return {name: values for name, values in found.items() if any(values)}


def _transition(slide: Any) -> list[str | None]:
    stated = slide.element.xpath(".//p:transition")[:1]
    return [
        value
        for each in stated
        for effect in each
        for value in (etree.QName(effect).localname, effect.get("dir"), each.get("advTm"))
    ]


def _animations(slide: Any) -> list[list[object]]:
    """The position of each effect's shape, its settings, and its paragraph."""
    places = {str(shape.shape_id): at for at, shape in enumerate(slide.shapes)}
    return [
        [
            *(places.get(target.get("spid")) for target in node.findall(".//{*}spTgt")[:1]),
            *map(node.get, ("presetID", "presetSubtype", "nodeType")),
            *(span.get("st") for span in node.findall(".//{*}pRg")[:1]),
        ]
        for node in slide.element.xpath(".//p:cTn[@presetClass]")
    ]


def facts(deck: Any) -> Json:
    return {
        "effects": [[found for shape in slide.shapes if (found := _effects(deck, shape))] for slide in deck.slides],
        "transitions": [_transition(slide) for slide in deck.slides],
        "animations": [_animations(slide) for slide in deck.slides],
    }


CASES = [
    Case(
        "give shapes a gradient, a shadow and a crop",
        [
            on("format_shape", shape="#a", gradient={"colors": ["accent1", "red"], "angle": 30}, shadow=True),
            on("format_shape", shape="#p", crop={"left": 0.25, "bottom": 0.1}),
        ],
        lambda deck: (
            shapes(deck)[3]["box"] == [50, 0, 150, 90]
            and deck["effects"][0]
            == [
                {"gradient": ["accent1", "FF0000", "1800000"], "shadow": ["50800", "38100", "2700000", "000000"]},
                {"crop": [0.25, 0, 0, 0.1]},
            ]
        ),
        setup=[*BOXES, _PICTURE],
        covers=["decorate_shape"],
        batches=2,
    ),
    Case(
        "link a shape to an address",
        [on("format_shape", shape="#a", link="https://example.com/a b")],
        lambda deck: deck["effects"] == [[{"link": ["https://example.com/a%20b"]}]],
        setup=BOXES,
        covers=["link_shape"],
    ),
    Case(
        "link a shape to a slide",
        [on("format_shape", shape="#a", link=2)],
        lambda deck: deck["effects"][0] == [{"link": [2]}],
        setup=[*BOXES, *SLIDE],
        covers=["link_shape"],
        file_only=_NO_SLIDE_LINK,
    ),
    Case(
        "replace a picture",
        [on("replace_image", base64=png(50, 50))],
        lambda deck: deck["effects"] == [[{"crop": [0, 0, 0.25, 0.25]}]],
        setup=[*SLIDE, _PICTURE],
        covers=["swap_picture"],
    ),
    Case(
        "set transitions",
        [
            on("set_transition", effect="none"),
            {"op": "set_transition", "slide": 2, "effect": "push", "side": "bottom", "advance_after": 5},
            {"op": "set_transition", "slide": 3, "effect": "wipe", "side": "left"},
            {"op": "set_transition", "slide": 4, "effect": "cover", "side": "top"},
            {"op": "set_transition", "slide": 5, "effect": "fade"},
        ],
        lambda deck: deck["transitions"][:3] == [[], ["push", "u", "5000"], ["wipe", "r", None]],
        setup=[*SLIDE * 5, on("set_transition", effect="fade")],
        covers=["write_transition"],
        batches=5,
    ),
    Case(
        "animate shapes",
        [
            on("delete_animation"),
            on("add_animation", shape="body", effect="wipe", side="left", by_paragraph=True),
            on("add_animation", shape="title", effect="appear", side="top", start="with_previous"),
            on("add_animation", shape="#a", effect="fly_in", side="right", start="after_previous"),
            on("add_animation", shape="#b", effect="fade"),
        ],
        lambda deck: (
            deck["animations"][0]
            == [
                [1, "22", "8", "clickEffect", "0"],
                [1, "22", "8", "withEffect", "1"],
                [0, "1", "0", "withEffect"],
                [2, "2", "2", "afterEffect"],
                [3, "10", "0", "clickEffect"],
            ]
        ),
        setup=[
            {"op": "add_slide", "body": "One\n\tTwo"},
            box("#a", 50),
            box("#b", 200),
            on("add_animation", shape="#b"),
        ],
        covers=["animate_shape", "remove_animations"],
        batches=5,
    ),
]
