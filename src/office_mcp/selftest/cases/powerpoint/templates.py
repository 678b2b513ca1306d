"""Resetting a slide, and moving a deck on to another template."""

from pathlib import Path

from office_mcp.selftest.case import Case
from office_mcp.selftest.cases.powerpoint.decks import SLIDE, on, shapes

_OWN_MAPPING = "Office.js has no such call, and COM's maps layouts by rules of its own, so no preview would be true."


def _write_template(path: Path) -> None:
    import pptx

    pptx.Presentation().save(str(path.with_name("template.pptx")))


CASES = [
    Case(
        "apply a template",
        [{"op": "apply_template", "template": "template.pptx"}],
        lambda deck: (deck["size"], shapes(deck)[0]["box"]) == ([720, 540], [36, 21.6, 648, 90]),
        build=_write_template,
        setup=SLIDE,
        covers=["swap_template"],
        file_only=_OWN_MAPPING,
        not_on_com=_OWN_MAPPING,
    ),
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
