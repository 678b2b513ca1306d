"""Resetting a slide, and moving a deck on to another template."""

from office_mcp.selftest.case import Case
from office_mcp.selftest.cases.powerpoint.decks import SLIDE, on, shapes

CASES = [
    Case(
        "reset a slide",
        [on("reset_slide")],
        lambda deck: (
            (shapes(deck)[0]["box"], shapes(deck)[0]["paragraphs"][0]["runs"][0][1]) == ([48, 28, 864, 78], {})
        ),
        setup=[*SLIDE, on("format_shape", shape="title", top=60, font_size=20, font="Arial", font_color="red")],
        covers=["write_slide_markup"],
    ),
]
