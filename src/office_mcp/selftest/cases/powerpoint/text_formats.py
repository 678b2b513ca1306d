"""Formatting within text and within tables."""

from typing import Any

from office_mcp.model.arguments import Json
from office_mcp.selftest.case import Case
from office_mcp.selftest.cases.powerpoint.decks import SLIDE, TABLE, on, shapes

_TEXT = {
    "struck": ".//a:r[a:rPr/@strike='sngStrike']/a:t/text()",
    "raised": ".//a:r[a:rPr/@baseline > 0]/a:t/text()",
    "spacing": ".//a:lnSpc/*/@val | .//a:spcBef/*/@val | .//a:spcAft/*/@val",
    "bullets": ".//a:buChar/@char | .//a:buAutoNum/@type | .//a:buAutoNum/@startAt | .//a:buClr/*/@val",
    "columns": ".//a:bodyPr/@numCol | .//a:bodyPr/@spcCol",
    "margin": ".//a:bodyPr/@lIns",
}
_CELLS = {
    "fill": "./a:tcPr/a:solidFill/*/@val",
    "bottom": "./a:tcPr/a:lnB/@w | ./a:tcPr/a:lnB/a:solidFill/*/@val",
    "margin": "./a:tcPr/@marR",
    "span": "./@gridSpan",
}


def _found(element: Any, paths: dict[str, str]) -> Json:
    return {name: sorted(map(str, values)) for name, path in paths.items() if (values := element.xpath(path))}


def facts(deck: Any) -> Json:
    """Of the first slide's first body and its tables."""
    text: Json = {}
    cells = []
    for slide in list(deck.slides)[:1]:
        for body in slide.element.xpath(".//p:sp[*/p:nvPr/p:ph[@idx='1']]")[:1]:
            text |= _found(body, _TEXT) | ({"shrinks": True} if body.xpath(".//a:normAutofit") else {})
            links = [slide.part.rels[id].target_ref for id in body.xpath(".//a:rPr/a:hlinkClick/@r:id") if id]
            text |= {"links": links} if links else {}
        cells += [found for cell in slide.element.xpath(".//a:tc") if (found := _found(cell, _CELLS))]
    return {"body_formats": text, "cell_settings": cells}


_BODY = [*SLIDE, on("set_text", shape="body", text="😀 See the report2\nOld plan")]
_ADDRESS = "https://example.com/report"

CASES = [
    Case(
        "format words",
        [
            on("format_text", shape="body", words="report", bold=True, link=_ADDRESS, margins=12, fit="shrink"),
            on("format_text", shape="body", words="2", script="superscript", font_color="#B8433E"),
            on("format_text", shape="body", paragraphs=[2], strikethrough=True),
        ],
        lambda deck: (
            deck["body_formats"]
            == {"struck": ["Old plan"], "raised": ["2"], "margin": ["152400"], "shrinks": True, "links": [_ADDRESS]}
        ),
        setup=_BODY,
        covers=["style_text"],
        batches=3,
    ),
    Case(
        "format paragraphs",
        [
            on("format_text", shape="body", line_spacing=1.5, space_after=6, columns=2, bullet="a)", start_at=3)
            | {"bullet_color": "accent2", "paragraphs": [2], "level": 2}
        ],
        lambda deck: (
            deck["body_formats"]
            == {"spacing": ["150000", "600"], "bullets": ["3", "accent2", "alphaLcParenR"], "columns": ["2", "304800"]}
        ),
        setup=_BODY,
        covers=["style_text"],
    ),
    Case(
        "format and merge cells",
        [
            on("format_cells", row=2, column=2, status="good", borders=["bottom"], border_color="#112233")
            | {"border_width": 2, "column_width": 200, "row_height": 60, "anchor": "top", "align": "decimal"},
            on("merge_cells", row=1, column=1, columns=2),
        ],
        lambda deck: (
            deck["cell_settings"]
            == [{"span": ["2"]}, {"fill": ["D3EEDB"], "bottom": ["112233", "25400"], "margin": ["91440"]}]
            and shapes(deck)[1]["cells"][0] == ["Client\nFee", ""]
        ),
        setup=[*SLIDE, TABLE],
        covers=["style_cells", "join_cells"],
        batches=3,
    ),
    Case(
        "replace a font",
        [{"op": "replace_font", "font": "arial", "replace": "Georgia"}],
        lambda deck: shapes(deck)[0]["paragraphs"][0]["runs"][0][1] == {"font": "Georgia"},
        setup=[*SLIDE, on("format_shape", shape="title", font="Arial")],
        covers=["write_slide_markup"],
    ),
    Case(
        "split a cell",
        [on("split_cell", row=1, column=2)],
        lambda deck: deck["cell_settings"] == [],
        setup=[*SLIDE, TABLE, on("merge_cells", row=1, column=1, columns=2)],
        covers=["join_cells"],
    ),
]
