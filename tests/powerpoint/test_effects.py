"""SVG drawings, crops, links, transitions and animations, in closed files."""

import base64
import io
import zipfile

import pptx
import pytest
from PIL import Image

from office_mcp.selftest.cases.powerpoint.decks import png
from tests.powerpoint.decks import on, seen, titled
from tests.support.validator import validator_errors

SVG = '<svg xmlns="http://www.w3.org/2000/svg" xmlns:x="http://www.w3.org/1999/xlink" viewBox="0 0 40 20">{}</svg>'
PLACE = {"left": 100, "top": 100, "width": 200, "height": 100}


def svg(content):
    return base64.b64encode(SVG.format(content).encode()).decode()


def test_microsofts_validator_accepts_every_effect_and_comment(agent, folder):
    start = (path := titled(folder / "deck.pptx", "One", "Two")).read_bytes()
    agent.edit(
        path,
        on(1, "add_image", base64=svg('<rect width="20" height="20" fill="red"/>'), name="Flag", link=2, **PLACE),
        on(1, "add_shape", name="Box", gradient={"colors": ["red", "accent2"]}, shadow={"color": "accent1"}, **PLACE),
        on(1, "add_chart", categories=["a"], series=[{"name": "b", "values": [1]}], name="Chart", **PLACE),
        on(1, "add_animation", shape="Box", effect="wipe", start="after_previous", duration=2, delay=0.25),
        on(1, "add_animation", shape="Flag", effect="fly_in", start="after_previous"),
        on(1, "add_animation", shape="Chart"),
        on(1, "add_animation", shape="body", by_paragraph=True),
        {"op": "set_transition", "effect": "push", "duration": 1.5},
        on(1, "add_comment", shape="Flag", text="Ours?\nOr theirs?"),
        on(1, "reply_to_comment", comment=1, text="Ours"),
        on(1, "resolve_comment", comment=1),
        on(2, "add_section", name="Annex"),
    )
    assert validator_errors(path.read_bytes(), ".pptx").keys() <= validator_errors(start, ".pptx").keys()
    slide = pptx.Presentation(path).slides[0]
    drawn = Image.open(io.BytesIO(slide.shapes[2].image.blob))
    assert (drawn.size, drawn.getpixel((400, 400)), drawn.getpixel((1200, 400))[3]) == (
        (1600, 800),
        (255, 0, 0, 255),
        0,
    )
    assert any(name.endswith(".svg") for name in zipfile.ZipFile(path).namelist())
    first_click = slide.element.xpath(".//p:cTn[@nodeType='mainSeq']/p:childTnLst/p:par[1]/p:cTn")[0]
    assert [each.get("evt") for each in first_click[0]] == [None, "onBegin"]
    assert [step[0][0][0].get("delay") for step in first_click[1]] == ["0", "2250"]
    listed = agent.read(path, "animations")["slides"][0]
    assert listed["transition"] == {"effect": "push", "duration": 1.5, "side": "right"}
    assert [each["effect"] for each in listed["animations"]] == ["wipe", "fly_in", "fade", "fade"]

    deleted = agent.edit(path, *(on(1, "delete_shape", shape=name) for name in ("Box", "Flag", "Chart", "body")))
    assert "animation_removed" in deleted.kinds("effects")
    assert pptx.Presentation(path).slides[0].element.xpath(".//p:timing") == []
    assert not any("media" in name for name in zipfile.ZipFile(path).namelist())


@pytest.mark.parametrize(
    "content",
    ['<image x:href="other.png"/>', "<script/>", '<rect onload="a()"/>', "<style>a{fill:url( 'b.svg')}</style>", "<g>"],
)
def test_a_drawing_that_is_broken_or_reaches_outside_itself_is_refused(agent, folder, content):
    reply = agent.refused(titled(folder / "deck.pptx", "One"), on(1, "add_image", base64=svg(content)))
    assert reply.code == "INVALID_ARGUMENT" and "PNG" in reply.fix


def test_a_crop_leaves_a_turned_picture_in_place_and_can_be_taken_off(agent, folder):
    path = titled(folder / "deck.pptx", "One")
    agent.edit(path, on(1, "add_image", base64=png(), name="P", **PLACE), on(1, "format_shape", shape="P", rotation=90))
    agent.edit(path, on(1, "format_shape", shape="P", crop={"left": 0.5}))
    assert seen(path)["slides"][0]["shapes"][2]["box"] == [150, 150, 100, 100]
    assert agent.read(path, "shapes", slide=1, formatting=True)["shapes"][2]["crop"]["left"] == 0.5
    agent.edit(path, on(1, "format_shape", shape="P", crop={}))
    assert seen(path)["slides"][0]["shapes"][2]["box"] == list(PLACE.values())


def test_a_picture_that_covers_its_placeholder_follows_the_layout(agent, folder):
    filling = on(1, "add_image", base64=png(50, 50), fit="cover")
    agent.edit(
        path := agent.create(folder / "deck.pptx"), {"op": "add_slide", "layout": "Picture with Caption"}, filling
    )
    picture = pptx.Presentation(path).slides[0].placeholders[1]
    assert picture.crop_top > 0 and len(picture.element.spPr) == 0


def test_effects_on_a_slide_with_comments_are_undone_after_later_work(agent, folder):
    agent.edit(path := titled(folder / "deck.pptx", "One", "Two"), on(1, "format_shape", shape="title", link=2))
    start = seen(path)
    effects = agent.edit(
        path, on(1, "format_shape", shape="title", link="", shadow=True), on(1, "add_animation", shape="body")
    )
    agent.edit(path, on(2, "add_comment", text="Later"))
    agent.undo(edit=effects.edit)
    assert seen(path) | {"comments": start["comments"]} == start and seen(path)["comments"][1]
