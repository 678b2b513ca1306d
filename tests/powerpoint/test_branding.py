"""Themes, masters, slide sizes and changes of template, in closed files."""

import base64
import io
import zipfile

import docx
import openpyxl
import pptx
import pytest
from docx.enum.dml import MSO_THEME_COLOR
from PIL import Image
from pptx.dml.color import RGBColor
from pptx.util import Pt

from office_mcp.selftest.cases.powerpoint.decks import png
from tests.powerpoint.decks import on, seen, titled
from tests.support.packages import new_findings

BRAND = {"op": "set_theme", "colors": {"accent1": "#0B5C4D"}, "fonts": {"heading": "Georgia", "body": "Verdana"}}
LATER = {"op": "set_properties", "title": "Later work"}


def part(path, name):
    return zipfile.ZipFile(path).read(name).decode()


def test_a_theme_reaches_the_text_of_new_documents_and_the_values_that_other_readers_use(agent, folder):
    agent.edit(book := agent.create(folder / "a.xlsx"), {"op": "set_values", "range": "A1", "values": [[1]]})
    assert agent.edit(book, BRAND).data["warnings"] == []
    font = openpyxl.load_workbook(book).active["A1"].font
    assert (font.name, font.scheme) == ("Verdana", "minor")

    assert agent.edit(blank := agent.create(folder / "a.docx"), BRAND).data["warnings"] == []
    assert agent.read(blank, "theme")["fonts"] == {"headings": "Georgia", "body": "Verdana"}
    assert docx.Document(blank).styles["Heading 1"].element.xpath(".//w:rFonts/@w:asciiTheme") == ["majorHAnsi"]

    document = docx.Document()
    document.styles["Normal"].font.name = "Garamond"
    document.add_paragraph().add_run("Tied").font.color.theme_color = MSO_THEME_COLOR.ACCENT_1
    document.save(path := folder / "b.docx")
    assert agent.edit(path, BRAND).kinds("warnings") == ["font_not_from_theme"]
    saved = docx.Document(path)
    assert str(saved.paragraphs[0].runs[0].font.color.rgb) == "0B5C4D"
    # Heading 1 is the same accent with the shade BF.
    assert str(saved.styles["Heading 1"].font.color.rgb) == "08453A"


def test_a_dark_design_takes_colours_by_the_names_that_its_view_gives(agent, folder):
    def darken(deck):
        deck.slide_master.element.find("{*}clrMap").attrib.update({"bg1": "dk1", "tx1": "lt1"})

    path = titled(folder / "dark.pptx", "One", change=darken)
    reply = agent.edit(path, {"op": "set_theme", "colors": {"background1": "#EEEEEE"}})
    assert "low_contrast" in reply.kinds("warnings")
    assert '<a:dk1><a:srgbClr val="EEEEEE"/>' in part(path, "ppt/theme/theme1.xml")
    assert agent.read(path, "theme")["masters"][0]["colors"]["background1"] == "#EEEEEE"


def test_changes_to_a_master_warn_of_the_slides_and_are_undone_after_later_work(agent, folder):
    agent.edit(path := agent.create(folder / "deck.pptx"), {"op": "add_slide", "title": "A long title " * 6})
    dark = Image.new("RGBA", (80, 40))
    dark.paste("#14335C", (10, 10, 70, 30))
    dark.save(stream := io.BytesIO(), "PNG")
    start = seen(path)
    reply = agent.edit(
        path,
        {"op": "add_logo", "base64": base64.b64encode(stream.getvalue()).decode()},
        {"op": "format_master", "shape": "title", "font_size": 60},
        {"op": "delete_from_master", "shape": "Accent"},
        {"op": "set_background", "base64": png(50, 50)},
        {"op": "set_slide_size", "size": "4:3"},
    )
    warnings = {each["kind"]: each for each in reply.data["warnings"]}
    assert (warnings["logo_left_out"]["layouts"], warnings["text_overflow"]["slide"]) == (["Title Slide"], 1)
    logos = [
        each.get("layout")
        for each in agent.read(path, "masters", limit=9)["masters"]
        if each["shapes"][-1]["name"] == "Logo"
    ]
    assert logos == [None, "Section Header"]
    agent.edit(path, LATER)
    agent.undo(edit=reply.edit)
    assert seen(path) == start and pptx.Presentation(path).core_properties.title == "Later work"
    assert not [name for name in zipfile.ZipFile(path).namelist() if "media" in name]


def test_a_deleted_logo_comes_back_with_its_picture(agent, folder):
    agent.edit(path := agent.create(folder / "deck.pptx"), {"op": "add_logo", "base64": png(), "layout": "Title Slide"})
    start, deletion = (
        seen(path),
        agent.edit(path, {"op": "delete_from_master", "layout": "Title Slide", "shape": "Logo"}),
    )
    agent.edit(path, {"op": "add_logo", "base64": png(9, 9), "layout": "Blank"})
    agent.undo(edit=deletion.edit)
    assert seen(path)["designs"] == start["designs"]


def with_fixed_formats(deck):
    body = deck.slides[0].placeholders[1].text_frame.paragraphs[0]
    body.runs[0].font.size, body.runs[0].font.bold = Pt(11), True
    box = deck.slides[1].shapes.add_textbox(Pt(100), Pt(400), Pt(300), Pt(60))
    for colour, font in (("4F81BD", "Calibri"), ("C00000", "Papyrus"), ("FFFF00", "Impact"), ("005500", "Impact")):
        run = box.text_frame.paragraphs[0].add_run()
        run.text, run.font.name, run.font.color.rgb = "word ", font, RGBColor.from_string(colour)
    deck.slides[1].notes_slide.notes_text_frame.text = "Pause"


def test_a_deck_moves_to_another_template_and_back_after_later_work(agent, folder):
    path = titled(folder / "old.pptx", "One", "Two", change=with_fixed_formats)
    template, start, before = agent.create(folder / "brand.potx"), path.read_bytes(), seen(path)
    move = {
        "op": "apply_template",
        "template": template,
        "colors": {"#c00000": "accent4"},
        "fonts": {"papyrus": "heading"},
    }
    reply = agent.edit(path, move)
    deck = pptx.Presentation(path)
    assert (deck.slide_width.pt, len(deck.slide_masters), len(deck.slide_layouts)) == (960, 1, 9)
    assert [slide.slide_layout.name for slide in deck.slides] == ["Title and Content"] * 2
    assert seen(path)["slides"][0]["shapes"][1]["paragraphs"][0]["runs"] == [["About One", {"bold": True}]]
    runs = seen(path)["slides"][1]["shapes"][2]["paragraphs"][0]["runs"]
    assert [(look["color"], look["font"]) for _, look in runs] == [
        ("accent1", "+mn-lt"),
        ("accent4", "+mj-lt"),
        ("tx1", "Impact"),
        ("005500", "Impact"),
    ]
    (kept,) = [each for each in reply.data["warnings"] if each["kind"] == "formatting_kept"]
    assert (kept["colors"], kept["fonts"]) == ({"#005500": 1}, {"Impact": 2})
    assert deck.slides[1].notes_slide.notes_text_frame.text == "Pause"
    assert new_findings(start, path.read_bytes()) == []
    agent.edit(path, LATER)
    agent.undo(edit=reply.edit)
    assert seen(path) == before


def test_a_layout_is_chosen_by_what_a_slide_holds(agent, folder):
    def mislead(deck):
        deck.slide_layouts[1].name = "Ours"
        deck.slide_layouts[1].placeholders[0].element.ph.set("type", "ctrTitle")
        for size in (32, 12):
            box = deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_textbox(Pt(40), Pt(30), Pt(600), Pt(60))
            box.text_frame.text = "Typed"
            box.text_frame.paragraphs[0].runs[0].font.size = Pt(size)

    path = titled(folder / "old.pptx", "One", change=mislead)
    agent.edit(path, {"op": "apply_template", "template": agent.create(folder / "brand.pptx")})
    found = [(slide["layout"], slide["title"]) for slide in seen(path)["slides"]]
    assert found == [("Title and Content", "One"), ("Title Only", "Typed"), ("Blank", None)]


def test_a_copied_slide_has_its_text_in_scale(agent, folder):
    agent.edit(
        wide := agent.create(folder / "wide.pptx"),
        {"op": "add_slide", "layout": "Title Only", "title": "Wide"},
        on(1, "add_shape", text="Inherited size", left=80, top=200, width=400, height=80),
        on(1, "add_table", values=[["a"]], font_size=16, left=80, top=300, width=400, height=40),
    )
    agent.edit(narrow := agent.create(folder / "narrow.pptx", template="4:3"), on(1, "copy_slide", source=wide))
    title, shape, table = pptx.Presentation(narrow).slides[0].shapes
    frames = (title.text_frame, shape.text_frame, table.table.cell(0, 0).text_frame)
    assert [each.paragraphs[0].runs[0].font.size for each in frames] == [None, Pt(13.5), Pt(12)]
    assert (shape.width, shape.text_frame.margin_left) == (Pt(300), Pt(5.4))


@pytest.mark.parametrize(
    ("operation", "words"),
    [
        ({"op": "set_theme"}, "give `colors` or `fonts`"),
        ({"op": "set_theme", "colors": {"accent1": "red"}, "master": "Other"}, "no such master"),
        ({"op": "set_background", "reset": True}, "needs a `slide` or a `layout`"),
        ({"op": "delete_from_master", "shape": "title"}, "placeholder"),
        ({"op": "apply_template", "template": "deck.pptx", "layouts": {"Blank": "Empty"}}, "no such layout"),
        ({"op": "apply_template", "template": "letter.docx"}, "another app"),
    ],
)
def test_what_cannot_work_is_refused_with_its_cause(agent, folder, operation, words):
    agent.create(folder / "letter.docx")
    assert words in agent.refused(agent.create(folder / "deck.pptx"), operation).message


def test_a_theme_that_hides_the_text_on_a_gradient_is_warned_of(agent, folder):
    path = agent.create(folder / "deck.pptx")
    agent.edit(path, {"op": "set_background", "gradient": {"colors": ["white", "#EEEEEE"]}})
    assert agent.edit(path, {"op": "set_theme", "colors": {"text2": "#222222"}}).kinds("warnings") == []
    (warning,) = agent.edit(path, {"op": "set_theme", "colors": {"text2": "#DDDDDD"}}).data["warnings"]
    assert warning["kind"] == "low_contrast" and "Title and Content" in warning["layouts"]
