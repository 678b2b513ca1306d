"""Charts."""

from office_mcp.selftest.case import Case
from office_mcp.selftest.cases.powerpoint.decks import (
    CHART,
    SLIDE,
    on,
    shapes,
)

NEWER = {
    "histogram": "clusteredColumn",
    "pareto": "clusteredColumn",
    "box": "boxWhisker",
    "treemap": "treemap",
    "funnel": "funnel",
}
BUBBLES = {"type": "bubble", "categories": [1, 2], "series": [{"name": "Fee", "values": [3, 4], "sizes": [5, 6]}]}

CASES = [
    Case(
        "add the kinds of chart that are built as a file",
        [CHART | BUBBLES, *(CHART | {"type": kind, "slide": slide} for slide, kind in enumerate(NEWER, 2))],
        lambda deck: (
            deck["slides"][0]["shapes"][0]["chart"]["type"] == "BUBBLE"
            and [slide["extended_charts"][0] for slide in deck["slides"][1:]] == list(NEWER.values())
        ),
        setup=[{"op": "add_slide", "layout": "Blank"}] * (len(NEWER) + 1),
        covers=["replace_slide"],
        batches=2 * (len(NEWER) + 1),
    ),
    Case(
        "add a chart",
        [CHART],
        lambda deck: shapes(deck)[1]["chart"]["workbook"] == [[None, "Fee"], ["Acme", 3], ["Other", 4]],
        setup=SLIDE,
        covers=["insert_chart"],
    ),
    Case(
        "update a chart",
        [on("update_chart", series=[{"name": "A", "values": [1, 2]}, {"name": "B", "values": [5, None]}])],
        lambda deck: shapes(deck)[1]["chart"]["series"] == {"A": [1, 2], "B": [5, None]},
        setup=[*SLIDE, CHART],
        covers=["write_chart"],
    ),
]
