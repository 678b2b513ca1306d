"""Real decks, edited in every way that touches the package's structure."""

import io
import re

import pptx
import pytest
from lxml import etree

from tests.powerpoint.decks import on
from tests.support.libreoffice import convert_all
from tests.support.packages import changed_parts, new_findings, parts_of
from tests.support.shared import corpus, shared_path

LISTS = {"[Content_Types].xml", "ppt/presentation.xml", "ppt/_rels/presentation.xml.rels"}
VIEWS = ("overview", "slides", "layouts", "theme", "notes", "charts", "layout_check")


def slide_count(content):
    return len(etree.fromstring(parts_of(content)["ppt/presentation.xml"]).findall("{*}sldIdLst/*"))


def slide_words(content):
    slides = {
        name: etree.fromstring(part) for name, part in parts_of(content).items() if name.startswith("ppt/slides/s")
    }
    return {
        name: [each.text for each in root.iterfind(".//{*}r/{*}t") if (each.text or "").strip()]
        for name, root in slides.items()
    }


def copied(original, folder):
    (folder / original.name).write_bytes(original.read_bytes())
    return folder / original.name


@pytest.mark.parametrize("original", corpus("pptx"))
def test_one_edit_changes_only_its_own_parts_and_undo_restores_the_bytes(original, agent, folder):
    path, start = copied(original, folder), original.read_bytes()
    for view in VIEWS:
        agent.read(path, view)
    box = on(1, "add_text_box", text="Marker", left=10, top=10, width=200, height=40)
    agent.edit(path, *([] if slide_count(start) else [{"op": "add_slide"}]), box)
    changed = changed_parts(start, path.read_bytes())
    assert re.fullmatch(r"ppt/slides/slide\d+\.xml", " ".join(changed)) if slide_count(start) else changed <= LISTS
    assert agent.read(path, "shapes", slide=1, formatting=True, limit=500)["shapes"]
    assert [match["slide"] for match in agent.read(path, "find", find="Marker", match_case=True)["matches"]] == [1]
    assert new_findings(start, path.read_bytes()) == []
    agent.undo(path)
    assert path.read_bytes() == start


def test_adding_duplicating_moving_and_deleting_slides_leaves_every_deck_sound(agent, folder, tmp_path):
    paths = [copied(original, folder) for original in sorted(shared_path("corpus/pptx").iterdir())]
    for path in paths:
        start = path.read_bytes()
        count = slide_count(start)
        steps = [
            ({"op": "add_slide", "notes": "Spoken"}, count + 1),
            (on(1, "duplicate_slide"), count + 2),
            (on(count + 2, "move_slide", to=1), count + 2),
            (on(2, "delete_slide"), count + 1),
        ]
        for operation, slides in steps:
            agent.edit(path, operation)
            assert (slide_count(path.read_bytes()), new_findings(start, path.read_bytes())) == (slides, []), path.name
        if b"purl.oclc.org" not in parts_of(start)["_rels/.rels"]:
            assert (
                pptx.Presentation(io.BytesIO(path.read_bytes())).slides[0].notes_slide.notes_text_frame.text == "Spoken"
            )
    assert None not in convert_all(paths, "odp", tmp_path / "opened")


@pytest.mark.parametrize("original", corpus("pptx"))
def test_rebranding_keeps_a_decks_words_and_leaves_it_sound(original, agent, folder):
    path, start = copied(original, folder), original.read_bytes()
    agent.edit(
        path,
        {"op": "set_slide_size", "size": "16:10"},
        {"op": "reset_slide"},
        {"op": "apply_template", "template": agent.create(folder / "brand.potx")},
        {"op": "set_theme", "fonts": {"body": "Arial"}},
        {"op": "set_transition", "effect": "fade"},
    )
    assert new_findings(start, path.read_bytes()) == []
    assert slide_words(path.read_bytes()) == slide_words(start)
