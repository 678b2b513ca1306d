"""Formatting within a shape's text and within a table."""

import io

import pptx
import pytest
from pptx.util import Pt

from tests.powerpoint.decks import comment_on, on, titled
from tests.support.packages import new_findings

WORDS = "Revenue in the northern region grew faster than planned. "
FIGURES = [["Item", "Amount"], ["Sales", "1,200.5"], ["Costs", "(80)"], ["Margin", "7.25%"]]


def body(source):
    return (
        pptx.Presentation(io.BytesIO(source.export()) if hasattr(source, "export") else source)
        .slides[0]
        .placeholders[1]
    )


def looks(shape):
    return [[(run.text, bool(run.font.bold)) for run in each.runs] for each in shape.text_frame.paragraphs]


def test_markdown_is_formatted_and_plain_text_stays_literal(agent, folder):
    before = (path := titled(folder / "deck.pptx", "One")).read_bytes()
    text = "**Sales** rose by [a tenth](https://example.com)\n\n1. First\n   - [Late]{bad}"
    box = on(1, "add_text_box", left=9, top=500, width=600, height=30)
    agent.edit(
        path, on(1, "set_text", shape="body", markdown=text), box | {"markdown": "- A **b**"}, box | {"text": "**c**"}
    )
    assert new_findings(before, path.read_bytes()) == []
    assert looks(body(path))[0] == [("Sales", True), (" rose by ", False), ("a tenth", False)]
    assert [looks(each) for each in list(pptx.Presentation(path).slides[0].shapes)[2:]] == [
        [[("A ", False), ("b", True)]],
        [[("**c**", False)]],
    ]
    first, second, third = agent.read(path, "paragraphs", slide=1, shape="body")["paragraphs"]
    assert (first.get("bullet"), second["bullet"], third["bullet"], third["level"]) == (None, "1.", "–", 2)
    assert (first["runs"][2]["link"], third["runs"][0]["font_color"]) == ("https://example.com", "#A8201A")

    # The earlier text's first word was bold, and its first paragraph had no bullet.
    agent.edit(path, on(1, "set_text", shape="body", markdown="- Costs **fell**"))
    assert looks(body(path)) == [[("Costs ", False), ("fell", True)]]
    assert agent.read(path, "paragraphs", slide=1, shape="body")["paragraphs"][0]["bullet"] == "•"
    assert "not both" in agent.refused(path, on(1, "set_text", shape="body", text="a", markdown="a")).message


def test_text_is_fitted_but_never_shrunk_past_reading(agent, folder):
    path, fit = titled(folder / "deck.pptx", "One"), on(1, "format_text", shape="body")
    assert agent.edit(path, on(1, "set_text", shape="body", text=WORDS * 14)).kinds("warnings") == ["text_overflow"]
    agent.edit(path, fit | {"fit": "shrink"})
    assert agent.read(path, "layout_check")["findings"] == []
    assert 60_000 < int(body(path).element.xpath("string(.//a:normAutofit/@fontScale)")) < 100_000
    too_long = on(1, "set_text", shape="body", text=WORDS * 90)
    assert "smaller than 12 points" in agent.refused(path, too_long, fit | {"fit": "shrink"}).message
    agent.edit(path, on(1, "set_text", shape="body", text="One line"), fit | {"fit": "resize", "margins": 10})
    assert body(path).height == pytest.approx(Pt(32 * 1.2 + 20), abs=200)
    wrong = [{}, {"bullet": "->"}, {"start_at": 2}, {"words": "absent", "bold": True}, {"link": "file:///a"}]
    assert [agent.refused(path, fit | each).code for each in wrong].count("INVALID_ARGUMENT") == 4


def test_cells_get_fills_borders_and_figures_in_line(agent, folder):
    agent.edit(
        path := titled(folder / "deck.pptx", "One"),
        on(1, "delete_shape", shape="body"),
        on(1, "add_table", values=FIGURES),
    )
    before = path.read_bytes()
    agent.edit(
        path,
        on(1, "format_cells", column=2, align="decimal"),
        on(1, "format_cells", row=2, column=1, fill_color="#102030"),
        on(1, "format_cells", row=3, borders=["top", "vertical"], border_color="accent2", border_width=2),
        on(1, "format_cells", row=4, borders=["bottom"], border_color="none"),
    )
    assert new_findings(before, path.read_bytes()) == []
    table = pptx.Presentation(path).slides[0].shapes[1].table
    # In Calibri at 18 points, ".25%" is 35.7 points wide, ".5" 13.7 and ")" 5.5.
    assert [table.cell(row, 1).margin_right.pt for row in (1, 2, 3)] == pytest.approx([29.2, 37.4, 7.2], abs=0.1)
    assert table.cell(1, 0).text_frame.paragraphs[0].runs[0].font.color.theme_color.name == "BACKGROUND_1"
    cells = {(each["row"], each["column"]): each for each in agent.read(path, "table", slide=1)["cells"]}
    assert {place: sorted(cell["borders"]) for place, cell in cells.items() if "borders" in cell} == {
        **{(row, column): ["bottom"] for row in (2, 4) for column in (1, 2)},
        (3, 1): ["right", "top"],
        (3, 2): ["left", "top"],
    }
    pale = agent.edit(path, on(1, "format_cells", row=2, column=1, font_color="#203040")).data["warnings"]
    assert [(each["kind"], each["row"], each["column"]) for each in pale] == [("low_contrast", 2, 1)]

    agent.edit(path, on(1, "merge_cells", row=2, column=1, rows=2))
    assert pptx.Presentation(path).slides[0].shapes[1].table.cell(1, 0).text == "Sales\nCosts"
    assert agent.read(path, "table", slide=1)["merged"] == [{"row": 2, "column": 1, "rows": 2, "columns": 1}]
    assert "split_cell" in agent.refused(path, on(1, "merge_cells", row=3, column=1, columns=2)).fix
    assert agent.refused(path, on(1, "format_cells", row=5, bold=True)).code == "ITEM_NOT_FOUND"


def test_words_are_formatted_in_place_where_replacing_the_slide_would_lose_its_comments(agent, office, folder):
    path = titled(folder / "deck.pptx", "One", change=lambda deck: comment_on(deck.slides[0]))
    pane, bold = office.open(path), on(1, "format_text", shape="body", words="One", bold=True)
    assert "its comments" in agent.refused(path, on(1, "format_text", shape="body", columns=2)).message
    receipt = agent.call("office_edit", plan=agent.preview(path, bold).plan).succeeded()
    assert "slide_replaced" not in receipt.kinds("effects")
    assert looks(body(pane)) == [[("About ", False), ("One", True)]]
