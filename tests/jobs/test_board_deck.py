"""A board deck from content alone: from nothing, and with the same calls on other people's templates."""

import io
import json
import shutil

import pptx
import pytest

from office_mcp.selftest.projection import project
from office_mcp.selftest.projection.comparison import differences
from tests.jobs.board_deck import BRAND, FOOTER, SLIDES, make_deck
from tests.support.packages import new_findings
from tests.support.shared import corpus, shared_path

TEMPLATES = {"wide": "poi_60810.pptx", "dark": "poi_45541_Footer.pptx", "decorated": "sdk_typical.pptx"}


def assert_presentable(agent, path):
    assert agent.read(path, "layout_check")["findings"] == []
    slides = list(pptx.Presentation(path).slides)
    assert len(slides) == 12
    texts = [shape.text_frame.text for slide in slides for shape in slide.shapes if shape.has_text_frame]
    assert [text for text in texts if "**" in text or "]{" in text] == []
    sizes = [int(size) for slide in slides for size in slide.element.xpath(".//a:rPr/@sz")]
    assert min(sizes) >= 1000
    for number, glued in ((9, 3), (10, 9), (11, 8)):
        assert len(slides[number - 1].element.xpath(".//p:cNvCxnSpPr[a:stCxn and a:endCxn]")) == glued
    return slides


def test_a_branded_deck_from_nothing(agent, folder):
    assert not any(f'"{side}"' in json.dumps([BRAND, SLIDES]) for side in ("left", "top", "width", "height"))
    path = folder / "board.pptx"
    assert make_deck(agent, path).data["warnings"] == []
    slides = assert_presentable(agent, path)
    assert new_findings(None, path.read_bytes()) == []
    assert [slide.slide_layout.name for slide in slides[:5]] == [
        "Title Slide",
        "Title Only",
        "Title Only",
        "Two Content",
        "Title and Content",
    ]
    assert slides[3].placeholders[1].chart.plots[0].series[1].values == (118, 96, 34)
    assert slides[3].notes_slide.notes_text_frame.text == "The four retail contracts run for five years each."
    late = slides[5].placeholders[1].table.cell(4, 2)
    assert (late.text, str(late.fill.fore_color.rgb)) == ("Late", "F9D6D3")
    # Only statuses have fixed colours, so the rest follows a later change of brand.
    fixed = {number for number, slide in enumerate(slides, 1) if slide.element.xpath(".//a:srgbClr")}
    assert fixed == {3, 5, 6}
    assert agent.read(path, "theme")["masters"][0]["colors"]["accent1"] == "#12708A"


@pytest.mark.parametrize("template", TEMPLATES)
def test_the_same_calls_on_a_template(agent, folder, template):
    source = shutil.copy(shared_path("corpus/pptx") / TEMPLATES[template], folder)
    make_deck(agent, folder / "board.pptx", template=source, keep_slides=False)
    assert_presentable(agent, folder / "board.pptx")


@pytest.mark.parametrize("source", corpus("pptx"))
def test_the_slides_fit_any_decks_own_design(agent, folder, source):
    path = shutil.copyfile(source, folder / source.name)
    before, count = source.read_bytes(), agent.read(path)["slide_count"]
    agent.edit(path, *SLIDES, expect=[{"check": "no_layout_faults"}])
    assert agent.read(path)["slide_count"] >= count + 12
    assert new_findings(before, path.read_bytes()) == []


@pytest.mark.parametrize("backend", ["addin", "com"])
def test_an_open_deck_gets_the_same_slides_and_loses_them_again(request, folder, backend):
    host, agent = map(request.getfixturevalue, ("office" if backend == "addin" else "com", "agent"))
    closed, path = agent.create(folder / "closed.pptx"), agent.create(folder / "open.pptx")
    agent.edit(closed, *SLIDES, FOOTER)
    deck = host.open(path)
    assert agent.edit(path, *SLIDES, FOOTER).head["backend"] == backend
    # COM has no call that puts a chart in a placeholder.
    excused = ["slides/3/shapes/*"] if backend == "com" else []
    assert differences(project("powerpoint", closed.read_bytes()), project("powerpoint", deck.export()), excused) == []
    agent.undo(path)
    assert len(pptx.Presentation(io.BytesIO(deck.export())).slides) == 0
