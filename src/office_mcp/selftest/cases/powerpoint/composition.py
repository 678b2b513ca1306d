"""Composed slides."""

from office_mcp.selftest.case import Case
from office_mcp.selftest.cases.powerpoint.decks import SLIDE, on, shapes

_MARKDOWN = "# Fees\n\n- **Acme** pays most\n\n| Client | Fee |\n|---|---|\n| Acme | 1,200 |\n\nNotes: Pause."
_PROCESS = {"op": "add_process", "title": "Steps", "steps": ["Sign", "Start"]}

CASES = [
    Case(
        "compose slides",
        [
            {"op": "add_slides_from_markdown", "markdown": _MARKDOWN},
            _PROCESS,
            {"op": "add_key_figures", "figures": [{"value": 12, "label": "Clients"}]},
            {"op": "add_comparison", "options": ["Build", "Buy"]},
            {"op": "add_timeline", "events": [{"date": "May", "title": "Sign"}, {"date": "June", "title": "Start"}]},
            {"op": "add_two_by_two", "quadrants": ["A", "B", "C", "D"]},
            {"op": "add_org_chart", "people": ["Chair", {"name": "Chief", "reports_to": "Chair"}]},
            {"op": "add_agenda", "items": ["Results"]},
        ],
        lambda deck: (
            (deck["slides"][0]["layout"], deck["slides"][0]["notes"], len(deck["slides"]))
            == ("Two Content", "Pause.", 8)
            and shapes(deck)[1]["paragraphs"][0]["runs"][0] == ["Acme", {"bold": True, "size": 20}]
            and shapes(deck)[2]["cells"] == [["Client", "Fee"], ["Acme", "1,200"]]
            and deck["slides"][1]["shapes"][-1]["glued"] == 2
        ),
        covers=["compose_slide"],
        batches=8,
    ),
    Case(
        "refill a diagram",
        [on("add_process", steps=["Sign", "Pay", "Start"])],
        lambda deck: (
            [each.get("text") for each in shapes(deck)]
            == ["Draft results", "1\nSign", "2\nPay", "3\nStart", None, None]
        ),
        setup=[*SLIDE, on("add_process", steps=["Sign", "Start"])],
        covers=["compose_slide"],
    ),
]
