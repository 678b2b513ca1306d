"""Pictures on a computer with neither Office nor LibreOffice."""

import pytest

from office_mcp.rendering import approximate, libreoffice
from tests.support.pictures import pictures, share_of

RED = (255, 0, 0)


@pytest.fixture(autouse=True)
def no_libreoffice(monkeypatch):
    monkeypatch.setattr(libreoffice, "find", lambda settings: None)


@pytest.fixture
def deck(agent, folder):
    half = {"left": 0, "top": 0, "width": 480, "height": 540, "fill_color": "red"}
    slides = [{"op": "add_slide", "title": "One"}, {"op": "add_slide", "layout": "Blank"}]
    agent.edit(path := agent.create(folder / "deck.pptx"), *slides, {"op": "add_shape", "slide": 2, **half})
    return path


def test_slides_and_pages_are_drawn_and_marked_but_not_exported(agent, deck, folder, monkeypatch):
    monkeypatch.setattr(approximate, "_installed_faces", lambda family: [])
    reply = agent.call("office_render", document=deck, options={"slide": 2, "width": 640}).succeeded()
    (picture,) = pictures(reply)
    assert (reply.data["renderer"], reply.kinds("warnings")) == ("approximate", ["approximate_picture"])
    assert picture.size == (640, 360) and share_of(picture, RED) == pytest.approx(0.5, abs=0.02)
    assert picture.convert("RGB").getpixel((639, 359)) == (85, 85, 85)

    letter = agent.create(folder / "letter.docx")
    agent.edit(letter, {"op": "insert_paragraphs", "text": "\n".join(["A line"] * 40)})
    reply = agent.call("office_render", document=letter, options={"page": 2}).succeeded()
    assert (reply.data["renderer"], reply.data["pages"]) == ("approximate", 2)
    refusal = agent.call("office_export", document=letter, target=folder / "letter.pdf")
    assert refusal.code == "UNSUPPORTED_OPERATION" and "install LibreOffice" in refusal.fix


def test_a_renderer_that_hangs_or_fails_is_reported(connect, deck, tmp_path, monkeypatch):
    monkeypatch.setattr(approximate, "_WORKER", worker := tmp_path / "worker.py")
    agent = connect(OFFICE_MCP_RENDER_TIMEOUT_SECONDS="1")
    worker.write_text("import time; time.sleep(60)", encoding="utf-8")
    assert agent.call("office_render", document=deck).code == "COMMAND_TIMEOUT"
    worker.write_text("raise SystemExit('no such part')", encoding="utf-8")
    assert connect().call("office_render", document=deck).quote == "no such part"
