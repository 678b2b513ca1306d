"""The layout check's suggestions, its repairs, and what it leaves to the template."""

import pptx
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Pt

from tests.powerpoint.decks import on, titled

CLEAN = [{"check": "no_layout_faults"}]


def add(slide, op, left=50, top=50, width=200, height=100, **more):
    return on(slide, f"add_{op}", left=left, top=top, width=width, height=height, **more)


def blank_slides(agent, folder, count):
    path = agent.create(folder / "deck.pptx")
    agent.edit(path, *[{"op": "add_slide", "layout": "Blank"}] * count)
    return path


def findings(agent, path, **options):
    found = agent.read(path, "layout_check", **options)["findings"]
    return [(each["slide"], each["kind"], "repair" in each) for each in found]


def repair_all(agent, path):
    repairs = [each["repair"] for each in agent.read(path, "layout_check")["findings"] if "repair" in each]
    agent.edit(path, *repairs, expect=CLEAN)


def test_matters_of_taste_are_listed_and_refuse_no_edit_unless_they_are_named(agent, folder):
    path = blank_slides(agent, folder, 6)
    untidy = [
        add(1, "text_box", width=130, text="Internationalisation", font_size=18),
        add(2, "shape"),
        add(2, "shape", left=300),
        add(2, "shape", left=550, top=53),
        add(3, "text_box", text="Playful", font="Comic Sans MS"),
        add(4, "shape", fill_color="#FF00FF"),
        add(5, "table", values=[["Internationalisation", "b"]], column_widths=[1, 3], font_size=18),
        add(6, "shape", fill_color="#EEEEEE"),
        add(6, "shape", left=300, top=70),
        add(6, "text_box", top=300, text="print()", font="Courier New"),
    ]
    strict = [{"check": "no_layout_faults", "kinds": ["misaligned"]}]
    assert agent.refused(path, *untidy, expect=strict).code == "CHECK_FAILED"
    assert agent.edit(path, *untidy, expect=CLEAN).data["warnings"] == []
    assert findings(agent, path) == [
        (1, "broken_word", True),
        (2, "misaligned", True),
        (3, "off_theme_font", True),
        (4, "off_theme_color", False),
        (5, "broken_word", False),
    ]
    repair_all(agent, path)
    assert findings(agent, path) == [(4, "off_theme_color", False), (5, "broken_word", False)]
    assert [shape.top for shape in pptx.Presentation(path).slides[1].shapes] == [Pt(50)] * 3


def test_a_repair_is_offered_only_if_it_adds_no_fault(agent, folder):
    path, words = blank_slides(agent, folder, 6), "Revenue in the northern region grew faster than planned. " * 3
    accent = agent.read(path, "theme")["masters"][0]["colors"]["accent1"]
    agent.edit(
        path,
        add(1, "text_box", height=40, text=words),
        add(2, "shape", left=800),
        add(3, "shape", left=800),
        add(3, "shape", left=590),
        add(4, "text_box", text="Pale small print", font_size=7, font_color="#DDDDDD"),
        on(5, "change_layout", layout="Title Only"),
        add(6, "shape", fill_color=f"#{int(accent[1:], 16) ^ 3:06X}"),
    )
    assert findings(agent, path) == [
        (1, "text_overflow", True),
        (2, "off_slide", True),
        (3, "off_slide", False),
        (4, "tiny_text", True),
        (4, "low_contrast", True),
        (5, "empty_placeholder", True),
        (6, "off_theme_color", True),
    ]
    repair_all(agent, path)
    assert findings(agent, path) == [(3, "off_slide", False)]
    slides = pptx.Presentation(path).slides
    assert (slides[1].shapes[0].left, len(slides[4].shapes)) == (Pt(760), 0)
    assert slides[5].shapes[0].fill.fore_color.theme_color.name == "ACCENT_1"


def test_chart_labels_that_are_tiny_or_crowded_are_found(agent, folder):
    def charts(deck):
        for slide, (count, size) in zip(deck.slides, [(3, 6), (26, 12), (3, 9)], strict=True):
            data = CategoryChartData()
            data.categories = [f"Region {chr(65 + number)}" for number in range(count)]
            data.add_series("Sales", range(count))
            frame = slide.shapes.add_chart(XL_CHART_TYPE.BAR_CLUSTERED, 0, 0, Pt(400), Pt(200), data)
            frame.chart.font.size = Pt(size)

    path = titled(folder / "charts.pptx", "Tiny", "Crowded", "Fine", change=charts)
    found = agent.read(path, "layout_check", kinds=["unreadable_chart_labels"])["findings"]
    assert [(each["slide"], each.get("font_size"), each.get("room_for")) for each in found] == [
        (1, 6, None),
        (2, None, 13),
    ]


def test_the_templates_own_choices_are_not_blamed(agent, folder):
    def pale_and_small(deck):
        style = deck.slide_master.element.find(".//{*}titleStyle//{*}defRPr")
        style.set("sz", "900")
        style.find(".//{*}schemeClr").set("val", "bg2")

    path = titled(folder / "brand.pptx", "One", change=pale_and_small)
    agent.edit(path, {"op": "add_slide", "title": "Two", "body": "Text"}, expect=CLEAN)
    assert findings(agent, path) == []
    assert findings(agent, path, slide=1, smallest_text=12) == [(1, "tiny_text", True)]
    # The slide had both faults already, so taking them over is no new fault.
    agent.edit(path, on(1, "format_shape", shape="title", font_size=8, font_color="#EEEEEE"), expect=CLEAN)
    assert [kind for _, kind, _ in findings(agent, path)] == ["tiny_text", "low_contrast"]


def test_a_font_or_a_colour_is_one_finding_however_many_shapes_have_it(agent, folder):
    path = blank_slides(agent, folder, 3)
    typed = [add(slide, "text_box", text="Note", font="Arial", font_color="#C00000") for slide in (1, 2, 3)]
    hanging = add(1, "text_box", top=300, width=140, text="Group", name="Hanging")
    agent.edit(path, *typed, hanging)
    deck = pptx.Presentation(path)
    deck.slides[0].shapes[1].text_frame.paragraphs[0]._p.get_or_add_pPr().attrib.update(
        {"marL": "1200000", "indent": "-1200000"}
    )
    deck.save(path)
    font, colour = agent.read(path, "layout_check")["findings"]
    assert (font["fonts"], font["shapes"], font["slides"], colour["shapes"]) == (["Arial"], 3, [1, 2, 3], 3)
    agent.edit(path, font["repair"])
    assert findings(agent, path) == [(1, "off_theme_color", False)]
    assert pptx.Presentation(path).slides[2].shapes[0].text_frame.paragraphs[0].runs[0].font.name == "+mn-lt"
