"""Slides from Markdown, and the recipes for diagrams."""

import random

import pptx
import pytest
from pptx.util import Pt

from tests.jobs import board_deck
from tests.jobs.board_deck import markdown
from tests.powerpoint.decks import landscape, on
from tests.support.packages import new_findings

SENTENCE = "The committee reviewed the supplier's proposal and asked for firmer dates"
CLEAN = [{"check": "no_layout_faults"}]


def composed(agent, path, *operations, **start):
    receipt = agent.edit(agent.create(path, **start), *operations, expect=CLEAN)
    assert agent.read(path, "layout_check")["findings"] == []
    return receipt, list(pptx.Presentation(path).slides)


def texts(slide):
    return [shape.text_frame.text for shape in slide.shapes if shape.has_text_frame and shape.text_frame.text]


def test_each_kind_of_content_gets_its_layout(agent, folder):
    landscape(folder / "the site.png")
    outline = f"""\ufeff---\r\nmarp: true\r\n---\r\n# Review\r\nMarch\r\n\r\n# Part one
# Points
Plain, *slanted*, ~~gone~~, `code`, [a **link**](<https://example.com/a b>), [green]{{accent2}}, [x]{{nocolour}} <b>
- One
  - Two
<!-- Say this. -->

---
- After the rule
# Columns
An opening sentence.
## North
- Strong
## South
- Weak
# Picture
- Near the port

![The site](<{folder}/the site.png>)
# Quotation
> They never missed an order.
# Chosen
<!-- layout: Content with Caption -->
- One

Notes: Keep **this** as typed.

- And this
"""
    _, slides = composed(agent, path := folder / "deck.pptx", markdown(outline))
    assert new_findings(None, path.read_bytes()) == []
    assert [(slide.slide_layout.name, slide.shapes.title.text) for slide in slides] == [
        ("Title Slide", "Review"),
        ("Section Header", "Part one"),
        ("Title and Content", "Points"),
        ("Title and Content", "Points"),
        ("Two Content", "Columns"),
        ("Two Content", "Picture"),
        ("Title Only", "Quotation"),
        ("Content with Caption", "Chosen"),
    ]
    first, one, two = slides[2].placeholders[1].text_frame.paragraphs
    assert first.text == "Plain, slanted, gone, code, a link, green, [x]{nocolour} <b>"
    runs = {run.text: run for run in first.runs}
    assert runs["slanted"].font.italic and runs["green"].font.color.theme_color.name == "ACCENT_2"
    assert (runs["link"].font.bold, runs["link"].hyperlink.address) == (True, "https://example.com/a%20b")
    assert [bool(each._p.xpath("a:pPr/a:buNone")) for each in (first, one, two)] == [True, False, False]
    assert (two.level, two._p.xpath(".//a:buChar")) == (1, [])
    notes = [slide.notes_slide.notes_text_frame.text for slide in slides if slide.has_notes_slide]
    assert notes == ["Say this.", "Keep **this** as typed.\n\n- And this"]
    assert [each.text for each in slides[4].placeholders] == ["Columns", "Strong", "Weak"]
    assert slides[5].placeholders[2].image.size == (1200, 800)


def test_what_is_too_long_continues_and_loses_nothing(agent, folder):
    points = "".join(f"{number}. {SENTENCE} {number}\n    - Detail {number}\n" for number in range(1, 13))
    rows = [[f"Customer {number}", f"{number * 1234:,}"] for number in range(1, 25)]
    table = "| Customer | Revenue |\n|---|---|\n" + "".join(f"| {name} | {revenue} |\n" for name, revenue in rows)
    people = [{"name": f"Manager {number}", "reports_to": "Chief"} for number in range(12)]
    receipt, slides = composed(
        agent,
        folder / "deck.pptx",
        markdown(f"# List\n{points}\n> The end.\n\n# Table\n{table}"),
        {"op": "add_process", "title": "Steps", "steps": [f"Step {number}" for number in range(1, 8)]},
        {"op": "add_org_chart", "title": "Team", "people": ["Chief", *people]},
        template="4:3",
    )
    lists, tables, steps, teams = ([slides[n - 1] for n in each["slides"]] for each in receipt.data["effects"])
    assert lists[1].shapes.title.text == f"List (2/{len(lists)})"
    paragraphs = [each for slide in lists for each in slide.placeholders[1].text_frame.paragraphs]
    assert [each.text for each in paragraphs[::2]] == [f"{SENTENCE} {number}" for number in range(1, 13)]
    following = lists[1].placeholders[1].text_frame.paragraphs[0]
    assert following._p.xpath("string(.//a:buAutoNum/@startAt)") == following.text.split()[-1]
    assert ["The end." in texts(slide) for slide in lists[-2:]] == [False, True]
    grids = [[[cell.text for cell in row.cells] for row in slide.placeholders[1].table.rows] for slide in tables]
    assert [row for grid in grids for row in grid[1:]] == rows and {grid[0][1] for grid in grids} == {"Revenue"}
    assert texts(steps[1])[1:] == ["5\nStep 5", "6\nStep 6", "7\nStep 7"]
    assert all(texts(slide)[1] == "Chief" for slide in teams) and sum(len(texts(each)) - 2 for each in teams) == 12
    assert min(int(size) for slide in slides for size in slide.element.xpath(".//a:rPr/@sz")) >= 1200


def test_what_cannot_be_composed_is_refused_with_a_remedy(agent, folder):
    before = (path := agent.create(folder / "deck.pptx")).read_bytes()
    circle = [{"name": "A", "reports_to": "B"}, {"name": "B", "reports_to": "A"}]
    refusals = {
        "top-level heading": markdown("Text first\n\n# Title"),
        "The title does not fit": markdown(f"# {SENTENCE * 12}\n- a"),
        "The text does not fit": markdown(f"# Title\n- {SENTENCE * 90}"),
        "The table does not fit": markdown("# T\n" + "| Heading " * 30 + "|\n" + "|---" * 30 + "|\n"),
        "more cells": markdown("# T\n| a | b |\n|---|---|\n| 1 | 2 | 3 |"),
        "The limit is 500": markdown("# T\n" * 501),
        "not fetched": markdown("# T\n![a](https://example.com/a.png)"),
        "not an address": markdown("# T\n- [a](javascript:alert)"),
        "not a JSON object": markdown("# T\n```chart\n[1\n```"),
        "no such layout": markdown("# T\n<!-- layout: Nowhere -->\n- a"),
        "The diagram does not fit": {
            "op": "add_two_by_two",
            "quadrants": [{"title": "A", "points": [SENTENCE] * 12}] * 4,
        },
        "in a circle": {"op": "add_org_chart", "people": circle},
        "0 of the people": {"op": "add_org_chart", "people": circle[:1]},
    }
    for cause, operation in refusals.items():
        assert cause in agent.refused(path, operation).message
    assert path.read_bytes() == before


def test_every_diagram_is_read_back_as_the_operation_that_drew_it(agent, folder):
    drawn = [each for each in board_deck.SLIDES if "markdown" not in each]
    drawn.append({"op": "add_agenda", "title": "Signs", "items": [{"title": "2 \\* 3 \\[a\\]<br>[b](<mailto:a@b.c>)"}]})
    composed(agent, path := folder / "deck.pptx", *drawn)
    found = agent.read(path, "diagrams")["diagrams"]
    assert [each | {"title": given["title"]} for each, given in zip(found, drawn, strict=True)] == [
        given | {"slide": number} for number, given in enumerate(drawn, 1)
    ]
    before = [(shape.name, shape.left, shape.top) for slide in pptx.Presentation(path).slides for shape in slide.shapes]
    agent.edit(path, *found, expect=CLEAN)
    assert [(s.name, s.left, s.top) for slide in pptx.Presentation(path).slides for s in slide.shapes] == before


def test_a_refill_keeps_what_is_not_the_diagram(agent, folder):
    note = on(1, "add_text_box", text="Draft", name="Process note", left=700, top=120, width=200, height=350)
    agent.edit(agent.create(path := folder / "deck.pptx"), board_deck.PROCESS, note)
    agent.edit(path, on(1, "set_text", shape="Process | 2 | text", text="Typed by hand"))
    before, refill = path.read_bytes(), on(1, "add_process", steps=["Ask", "Decide"])
    preview = agent.preview(path, refill)
    assert preview.data["changes"][0]["previous"]["steps"][1] == {"title": "Connect", "text": "Typed by hand"}
    assert "diagram_replaced" in preview.kinds("effects") and path.read_bytes() == before
    edit = agent.edit(path, refill).edit
    (slide,) = pptx.Presentation(path).slides
    assert texts(slide) == [board_deck.PROCESS["title"], "Draft", "1\nAsk", "2\nDecide", board_deck.PROCESS["takeaway"]]
    assert max(each.left + each.width for each in slide.shapes if " | " in each.name) < Pt(700)
    assert "does not fit" in agent.refused(path, on(1, "add_process", steps=["Step"] * 7)).message
    agent.edit(path, {"op": "add_slide", "title": "Later"})
    agent.undo(edit=edit)
    assert ["Typed by hand" in texts(each) for each in pptx.Presentation(path).slides] == [True, False]


@pytest.mark.parametrize(
    ("background", "text"), [("#101820", "#F2F2F2"), ("#0A5CC2", "#FFFFFF"), ("#F4E9C8", "#3B2A10")]
)
def test_text_can_be_read_on_dark_and_coloured_templates(agent, folder, background, text):
    theme = {"op": "set_theme", "colors": {"background1": background, "text1": text, "text2": text}}
    slides = [board_deck.KEY_FIGURES, board_deck.OPTIONS, board_deck.TIMELINE, board_deck.TEAM, board_deck.SLIDES[3]]
    composed(agent, folder / "deck.pptx", theme, *slides)


def random_operation(pick):
    """Returns it with the marks that its texts start with."""
    marks = []

    def words(most):
        marks.append(f"m{len(marks)}x")
        return " ".join([marks[-1], *pick.choices([*SENTENCE.split(), "Internationalisation"], k=pick.randrange(most))])

    def some(least, most, make):
        return [make() for _ in range(pick.randint(least, most))]

    def card():
        return {"title": words(4), "points": some(0, 4, lambda: words(10)), "highlight": pick.random() < 0.2}

    def people():
        names = some(1, 14, lambda: words(2))
        return [names[0], *({"name": n, "reports_to": pick.choice(names[:at])} for at, n in enumerate(names[1:], 1))]

    def table():
        width = pick.randint(1, 5)
        rows = some(1, 14, lambda: "| " + " | ".join(words(4) for _ in range(width)) + " |")
        return "\n".join([rows[0], "|---" * width + "|", *rows[1:]])

    def bullets():
        return "\n".join(some(1, 9, lambda: pick.choice(["- ", "- ", "  - ", "1. "]) + words(20)))

    def block():
        return pick.choice(
            [table, bullets, bullets, lambda: words(40), lambda: f"## {words(4)}", lambda: f"> {words(9)}"]
        )()

    arguments = {
        "add_key_figures": lambda: {"figures": some(1, 10, lambda: {"value": words(1), "label": words(6)})},
        "add_comparison": lambda: {"options": some(2, 5, card)},
        "add_process": lambda: {"steps": some(2, 8, lambda: {"title": words(3), "text": words(20)})},
        "add_timeline": lambda: {
            "events": some(2, 10, lambda: {"date": words(2), "title": words(4), "text": words(9)})
        },
        "add_two_by_two": lambda: {"quadrants": some(4, 4, card), "y_axis": words(3)},
        "add_org_chart": lambda: {"people": people()},
        "add_agenda": lambda: {"items": some(1, 12, lambda: {"title": words(8), "detail": words(2)})},
    }
    if pick.random() < 0.5:
        return markdown("\n\n".join([f"# {words(8)}", *some(1, 5, block)])), marks
    op = pick.choice(sorted(arguments))
    return {"op": op, "title": words(8), **arguments[op]()}, marks


def assert_composed_whole_or_refused(agent, path, seeds):
    added, refused = 0, []
    for seed in seeds:
        operation, marks = random_operation(random.Random(seed))
        reply = agent.call("office_edit", document=path, operations=[operation], expect=CLEAN)
        if not reply.ok:
            assert "does not fit on a slide" in reply.message, (seed, reply)
            refused.append(seed)
            continue
        slides = list(pptx.Presentation(path).slides)[added:]
        written = " ".join(text for slide in slides for text in slide.element.xpath(".//a:t/text()"))
        assert [mark for mark in marks if mark not in written] == [], seed
        added += len(slides)
    assert agent.read(path, "layout_check")["findings"] == []
    return refused


def test_any_content_is_composed_whole_or_refused(agent, folder):
    path = agent.create(folder / "deck.pptx", template="4:3")
    assert len(assert_composed_whole_or_refused(agent, path, range(10))) <= 1


def test_a_body_that_is_meant_to_grow_still_marks_the_layout_for_content(agent, folder):
    deck = pptx.Presentation()
    body = deck.slide_layouts[1].placeholders[1]
    body.left, body.top, body.width, body.height = Pt(60), Pt(130), Pt(300), Pt(40)
    deck.save(template := folder / "template.pptx")
    _, (slide,) = composed(
        agent, folder / "deck.pptx", markdown("# Title\n" + f"- {SENTENCE}\n" * 4), template=template
    )
    assert (slide.slide_layout.name, slide.placeholders[1].height) == ("Title and Content", Pt(329))


def test_undoing_a_slide_spares_columns_that_were_set_since(agent, folder):
    receipt, _ = composed(agent, path := folder / "deck.pptx", markdown("# Title\n- One\n- Two"))
    agent.edit(path, on(1, "format_text", shape="body", columns=2))
    assert agent.call("office_undo", edit=receipt.edit).code == "CONFLICT"
