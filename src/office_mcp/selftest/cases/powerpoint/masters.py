"""Backgrounds, masters, layouts and the size of the slides."""

import hashlib
from typing import Any

from office_mcp.model.arguments import Json
from office_mcp.selftest.case import Case
from office_mcp.selftest.cases.powerpoint.decks import BOXES, SLIDE, on, png, shapes

_INHERITED = "Neither Office.js nor COM says how the formatting of a prompt reaches the slides."
_RESIZED = "Neither Office.js nor COM says what a new size does to the shapes, so no preview would be true."
_NO_GRADIENT = "Office.js cannot give a master's background a gradient's colours."
_NOTICE = {
    "op": "add_to_master",
    "text": "Draft",
    "name": "#notice",
    "left": 400,
    "top": 506,
    "width": 90,
    "height": 20,
}


def _pictures(owner: Any, element: Any) -> list[str]:
    ids = element.xpath(".//a:blip/@r:embed")
    return [hashlib.sha256(owner.part.related_part(id).blob).hexdigest() for id in ids]


def _background(owner: Any) -> list[str]:
    fills = owner.element.xpath("./p:cSld/p:bg")
    return [each for fill in fills for each in (*fill.xpath(".//@val | .//@ang"), *_pictures(owner, fill))]


def _design(owner: Any) -> Json:
    listed = [
        {
            "box": [round((side or 0) / 12700) for side in (shape.left, shape.top, shape.width, shape.height)],
            "text": shape.text_frame.text if shape.has_text_frame else "",
            "pictures": _pictures(owner, shape.element),
        }
        for shape in owner.shapes
        if shape.element.xpath("./p:spPr/a:xfrm")
    ]
    return {"background": _background(owner), "shapes": listed}


def facts(deck: Any) -> Json:
    master = deck.slide_master
    return {
        "size": [deck.slide_width.pt, deck.slide_height.pt],
        "backgrounds": [_background(slide) for slide in deck.slides],
        "designs": [_design(owner) for owner in (master, *list(master.slide_layouts)[:3])],
        "title_size": master.element.xpath("string(./p:txStyles/p:titleStyle/a:lvl1pPr/a:defRPr/@sz)"),
    }


CASES = [
    Case(
        "set backgrounds",
        [
            on("set_background", color="#F4F1EA"),
            {"op": "set_background", "layout": "Title and Content", "base64": png(96, 54)},
            {"op": "set_background", "color": "#FAFAFA"},
        ],
        lambda deck: (deck["backgrounds"], deck["designs"][0]["background"]) == ([["F4F1EA"]], ["FAFAFA"]),
        setup=[*SLIDE, {"op": "set_background", "color": "#FFFFFF"}],
        covers=["paint_slide", "paint_template"],
        batches=3,
    ),
    Case(
        "give a layout a gradient",
        [
            {
                "op": "set_background",
                "layout": "Title and Content",
                "gradient": {"colors": ["white", "#DDEEFF", "background2"]},
            }
        ],
        lambda deck: deck["designs"][2]["background"] == ["FFFFFF", "DDEEFF", "bg2", "5400000"],
        covers=["paint_template"],
        file_only=_NO_GRADIENT,
    ),
    Case(
        "add a logo and a notice",
        [{"op": "add_logo", "base64": png(), "alt_text": "Harbour"}, _NOTICE],
        lambda deck: (
            [each["box"] for each in deck["designs"][0]["shapes"] if each["pictures"] or each["text"] == "Title"]
            == [[48, 28, 786, 78], [842, 49, 70, 35]]
        ),
        setup=SLIDE,
        covers=["insert_template_shape", "style_template_shape"],
        batches=5,
    ),
    Case(
        "delete from a master",
        [{"op": "delete_from_master", "shape": "#notice"}],
        lambda deck: "Draft" not in deck["master_text"],
        setup=[_NOTICE],
        covers=["remove_template_shape"],
        undo="none",
    ),
    Case(
        "format every title",
        [{"op": "format_master", "shape": "title", "font_size": 26}],
        lambda deck: deck["title_size"] == "2600",
        covers=["write_template_markup"],
        file_only=_INHERITED,
        not_on_com=_INHERITED,
    ),
    Case(
        "change the slide size",
        [{"op": "set_slide_size", "size": "4:3"}],
        lambda deck: (deck["size"], shapes(deck)[0]["box"]) == ([720, 540], [37.5, 217.5, 75, 37.5]),
        setup=BOXES,
        covers=["resize_slides"],
        file_only=_RESIZED,
        not_on_com=_RESIZED,
    ),
]
