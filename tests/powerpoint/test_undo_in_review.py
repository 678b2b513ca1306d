"""Undo after later work, in a closed deck that has comments, sections and links between slides."""

import pytest

from tests.jobs.board_deck import markdown
from tests.powerpoint.decks import on
from tests.support.packages import new_findings

STEP = "Process | 1 | number, title"


@pytest.fixture
def reviewed(agent, folder):
    agent.edit(
        path := agent.create(folder / "deck.pptx"),
        markdown("# A\n- a\n# B\n- b\n# C\n| x | y |\n|-|-|\n| 1 | 2 |"),
        {"op": "add_process", "title": "D", "steps": ["One", "Two"]},
        on(2, "add_section", name="Alone"),
        on(3, "add_section", name="End"),
        *(on(slide, "add_comment", text=f"On {slide}") for slide in (2, 3, 4)),
        on(2, "reply_to_comment", comment=1, text="Done", author="Finance"),
        on(2, "resolve_comment", comment=1),
        on(4, "format_shape", shape=STEP, link=1),
        on(4, "add_animation", shape=STEP),
    )
    return path


def test_each_edit_is_taken_back_whole(agent, folder, reviewed):
    (start := folder / "start.pptx").write_bytes(reviewed.read_bytes())
    comments = agent.read(reviewed, "comments")["comments"]
    edits = [
        [on(2, "move_slide", to=4)],
        [on(3, "move_slide", to=2)],
        [on(4, "add_process", steps=["Zero", "One", "Two"])],
        [on(4, "delete_shape", shape=STEP)],
        [on(2, "format_text", shape="body", bold=True), on(3, "format_cells", row=2, status="bad")],
        [on(2, "delete_slide")],
    ]
    for number, operations in enumerate(edits):
        receipt = agent.edit(reviewed, *operations)
        agent.edit(reviewed, {"op": "set_properties", "title": f"Later {number}"})
        agent.undo(reviewed, edit=receipt.edit)
        assert agent.read(reviewed, "compare", other=start)["differences"] == [], operations
    assert agent.read(reviewed, "comments")["comments"] == comments
    assert new_findings(start.read_bytes(), reviewed.read_bytes()) == []


def test_later_work_on_the_same_slide_stops_the_undo(agent, reviewed):
    receipt = agent.edit(reviewed, on(2, "format_text", shape="body", bold=True))
    agent.edit(reviewed, on(2, "add_animation", shape="title"))
    assert agent.call("office_undo", document=reviewed, edit=receipt.edit).code == "CONFLICT"
