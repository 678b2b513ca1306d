"""An open deck through COM, beyond the conformance cases: what it keeps, what it spares, and where it stops."""

import io
import shutil

import pptx
import pytest
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Pt

from office_mcp.powerpoint.primitives.presets import PRESETS
from office_mcp.selftest.cases.powerpoint.decks import png
from tests.hosts.com.object_model import ComRefusal
from tests.powerpoint.decks import add_sections, comment_on, on, plain, sections_of, seen, titled
from tests.support.packages import parts_of

COPY, INSERTION = "Presentation.SaveCopyAs", "Slides.InsertFromFile"
BOX = {"left": 40, "top": 420, "width": 200, "height": 40}
FEES = {"categories": ["Acme", "Other"], "series": [{"name": "Fee", "values": [3, 4]}]}


@pytest.fixture(autouse=True)
def no_workbook_stays_open(com):
    yield
    assert not any(deck.open_books for deck in com.users["powerpoint"].documents)


def both(agent, com, path, *operations):
    """Edit the open deck and a closed copy alike, and give the open one with its receipt."""
    closed = shutil.copy(path, path.with_stem("closed"))
    agent.edit(closed, *operations)
    deck = com.open(path)
    receipt = agent.edit(path, *operations)
    assert receipt.head["backend"] == "com"
    assert seen(deck) == seen(closed)
    return deck, receipt


def slides_of(deck):
    return pptx.Presentation(io.BytesIO(deck.export())).slides


def furnish(deck):
    """A chart, a table, notes and a comment on the first slide."""
    slide, data = deck.slides[0], CategoryChartData()
    data.categories = FEES["categories"]
    data.add_series("Fee", (3, 4))
    chart = slide.shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, Pt(400), Pt(200), Pt(250), Pt(150), data).chart
    chart.chart_title.text_frame.text = "Fees of Acme"
    table = slide.shapes.add_table(2, 3, Pt(40), Pt(300), Pt(300), Pt(80)).table
    table.cell(0, 0).merge(table.cell(0, 1))
    table.cell(0, 0).text, table.cell(1, 0).text, table.cell(1, 1).text = "Acme", "Same", "Same"
    slide.notes_slide.notes_text_frame.text = "Thank Acme"
    comment_on(slide)


def nest(deck):
    shapes = deck.slides[0].shapes
    made = [shapes.add_textbox(Pt(50 + 110 * at), Pt(400), Pt(100), Pt(40)) for at in range(3)]
    for shape, name in zip(made, "abc", strict=True):
        shape.name, shape.text, shape.text_frame.auto_size = f"#{name}", f"Acme {name}", None
    inner = shapes.add_group_shape(made[:2])
    inner.name, shapes.add_group_shape([inner, made[2]]).name = "#inner", "#outer"


@pytest.mark.parametrize(
    "operation",
    [
        {"op": "add_slide", "title": "New", "body": "One\n\tTwo", "position": 1},
        {"op": "replace_text", "find": "About A", "replace": "On A"},
        on(1, "add_text_box", text="Source", font_color="accent2", **BOX),
        on(1, "add_image", base64=png(40, 20), **BOX),
        on(1, "set_text", shape="title", text="Z"),
        on(1, "format_shape", shape="title", bold=True, top=5),
        on(1, "set_notes", text="Pause"),
        on(1, "hide_slide"),
        on(1, "duplicate_slide"),
        on(1, "move_slide", to=2),
    ],
    ids=lambda operation: operation["op"],
)
def test_a_small_edit_takes_no_copy_and_its_undo_replaces_no_slide(agent, com, folder, operation):
    deck, receipt = both(agent, com, titled(folder / "deck.pptx", "A", "B"), operation)
    assert "Ctrl+Z may need more than one press" in receipt.head["undo"]
    assert com.calls.count("Application.StartNewUndoEntry") == 1 and COPY not in com.calls
    agent.undo(deck.path)
    assert seen(deck) == seen(deck.path) and INSERTION not in com.calls


@pytest.mark.parametrize(
    "operation",
    [
        on(1, "set_notes", text="Pause"),
        on(1, "hide_slide"),
        on(1, "set_footer", text="Draft"),
        on(1, "change_layout", layout="Title and Vertical Text"),
        on(1, "update_chart", series=[{"name": "Fee", "values": [5, 6]}, {"name": "Tax", "values": [1, 2]}], title=""),
        on(1, "update_table", values=[["Beta"]]),
        on(1, "format_shape", shape="title", fill_color="accent1"),
        on(1, "add_chart", **FEES, **BOX),
        {"op": "replace_text", "find": "Acme", "replace": "Acme Ltd", "all": True},
    ],
    ids=lambda operation: operation["op"],
)
def test_a_slide_keeps_its_id_and_comments_through_an_edit_and_its_undo(agent, com, folder, operation):
    deck, receipt = both(agent, com, titled(folder / "deck.pptx", "A", change=furnish), operation)
    assert ("Do not rely on Ctrl+Z" in receipt.head["undo"]) is (operation["op"].endswith(("chart", "text")))
    agent.undo(deck.path)
    (after,), (before,) = seen(deck)["slides"], seen(deck.path)["slides"]
    if operation["op"] == "format_shape":
        before["shapes"][0]["fill"] = "none"
    assert after == before
    assert slides_of(deck)[0].slide_id == 256 and "ppt/comments/comment256.xml" in parts_of(deck.export())


def test_reads_agree_with_the_file_and_copy_only_for_many_slides(agent, com, folder):
    path = titled(folder / "deck.pptx", *"ABCDEF", change=furnish)
    few, many = [("shapes", {"slide": 1}), ("slides", {"limit": 2})], [("overview", {}), ("slides", {})]
    saved = [agent.read(path, view, **options) for view, options in few + many]
    com.open(path)
    assert plain([agent.read(path, view, **options) for view, options in few]) == plain(saved[:2])
    assert saved[0]["shapes"][3]["cells"] == [["Acme", "", ""], ["Same", "Same", ""]]
    assert COPY not in com.calls
    com.calls.clear()
    assert plain([agent.read(path, view) for view, _ in many]) == plain(saved[2:])
    assert com.calls.count(COPY) == 2 and "Slide.Shapes" not in com.calls
    assert not any(call.endswith("=") for call in com.calls)


def test_the_selection_is_slides_shapes_members_or_text(agent, com, folder):
    deck = com.open(titled(folder / "deck.pptx", "A", "B", change=nest))

    def selected(*arguments):
        deck.content.select(*arguments)
        found = agent.read(deck.path, "selection")
        return (
            [slide["title"] for slide in found["slides"]],
            [shape["name"] for shape in found["shapes"]],
            found["text"],
        )

    assert selected([2, 1]) == (["B", "A"], [], "")
    assert selected([1], ["#b"]) == (["A"], ["#b"], "")
    assert selected([2], ["Content Placeholder 2"], (0, 5)) == (["B"], ["Content Placeholder 2"], "About")
    assert selected([]) == ([], [], "")


def test_members_of_nested_groups_are_found_and_an_inner_group_goes_by_a_new_slide(agent, com, folder):
    path = titled(folder / "nested.pptx", "A", change=nest)
    listed = agent.read(path, "shapes", slide=1)
    operations = [on(1, "set_text", shape="#c", text="C"), {"op": "replace_text", "find": "e b", "replace": "e B"}]
    deck, _ = both(agent, com, path, *operations)
    agent.undo(path)
    assert INSERTION not in com.calls
    com.calls.clear()
    assert plain(agent.read(path, "shapes", slide=1)) == plain(listed) and COPY not in com.calls
    assert "slide_replaced" in agent.edit(path, on(1, "delete_shape", shape="#inner")).kinds("effects")
    assert [member["name"] for member in seen(deck)["slides"][0]["shapes"][2]["members"]] == ["#c"]


def test_content_fills_only_the_placeholder_that_was_asked_for(agent, com, folder):
    path = agent.create(folder / "deck.pptx")
    agent.edit(path, *({"op": "add_slide", "layout": name} for name in ("Two Content", "Picture with Caption")))
    deck, _ = both(
        agent,
        com,
        path,
        on(1, "add_table", values=[["a"]], **BOX),
        on(1, "add_image", base64=png(40, 20), placeholder="body 2", fit="cover"),
        on(2, "add_image", base64=png(40, 20), **BOX),
    )
    first, second = ([(s["tag"], s["placeholder"]) for s in slide["shapes"]] for slide in seen(deck)["slides"])
    assert first == [("sp", "title"), ("sp", "obj"), ("pic", "obj"), ("graphicFrame", None)]
    assert ("sp", "pic") in second and second[-1] == ("pic", None)
    crops = [
        (each.shapes[2].crop_left, each.shapes[2].crop_top)
        for each in (slides_of(deck)[0], pptx.Presentation(folder / "closed.pptx").slides[0])
    ]
    assert crops[0] == pytest.approx(crops[1], abs=1e-4) and crops[0][0] > 0.1


def test_every_preset_and_theme_colour_is_the_files(agent, com, folder):
    colours = [f"accent{n}" for n in range(1, 7)] + ["text1", "text2", "background1", "background2", "hyperlink"]
    colours += ["followed_hyperlink", "#102030"]
    shapes = [on(1, "add_shape", type=name, fill_color=colours[at % 13], **BOX) for at, name in enumerate(PRESETS)]
    both(agent, com, titled(folder / "deck.pptx", "A"), *shapes)


@pytest.mark.parametrize("kind", ["stacked_column", "stacked_bar", "area", "pie", "doughnut", "scatter"])
def test_a_chart_has_the_data_and_the_look_that_were_asked_for(agent, com, folder, kind):
    look = {"title": "T", "category_title": "Year", "value_title": "Fee", "legend": "top", "data_labels": True}
    chart = on(1, "add_chart", type=kind, categories=[2025, 2026], series=[{"name": "=1+1", "values": [3, None]}])
    path = titled(folder / "deck.pptx", "A")
    agent.edit(closed := shutil.copy(path, folder / "closed.pptx"), chart | look | {"number_format": "0.0"})
    com.open(path)
    agent.edit(path, chart | look | {"number_format": "0.0"})
    # What was not asked for, such as the size of markers, is PowerPoint's own choice.
    (live,), (stored,) = (agent.read(each, "charts")["charts"] for each in (path, closed))
    if kind == "scatter":
        live["series"] = [{"name": each["name"], "values": each["values"]} for each in live["series"]]
    assert {name: live.get(name) for name in stored} == stored
    assert INSERTION not in com.calls
    assert ("ChartFormat.TextFrame2" in com.calls) == (kind not in ("pie", "scatter"))


def test_a_series_that_stays_keeps_its_styling(agent, com, folder):
    path, series = titled(folder / "deck.pptx", "A"), [{"name": name, "values": [1, 2]} for name in "XYZ"]
    agent.edit(path, on(1, "add_chart", categories=["a", "b"], series=series))
    deck = com.open(path)
    for wanted, colours, replaced in ((series[1:], "23", False), (series[:0:-1], "32", True)):
        assert ("slide_replaced" in agent.edit(path, on(1, "update_chart", series=wanted)).kinds("effects")) is replaced
        drawn = slides_of(deck)[0].shapes[2].chart.plots[0].series
        assert [each._element.xpath("./c:spPr//a:schemeClr/@val")[0] for each in drawn] == [
            f"accent{n}" for n in colours
        ]


@pytest.mark.parametrize(
    "operation",
    [on(1, "add_chart", type="waterfall", **FEES), on(1, "add_table", values=[["x"] * 8] * 40)],
    ids=["waterfall", "large table"],
)
def test_what_com_has_no_calls_for_replaces_the_slide_unless_that_loses_something(agent, com, folder, operation):
    path = titled(folder / "deck.pptx", "A", "B", change=lambda deck: comment_on(deck.slides[0]))
    com.open(path)
    assert "its comments" in agent.refused(path, operation).message
    assert not any(call.endswith("=") for call in com.calls)
    assert "slide_replaced" in agent.edit(path, operation | {"slide": 2}).kinds("effects")
    assert agent.read(path, "shapes", slide=2)["shapes"][2]["kind"] == operation["op"].removeprefix("add_")
    assert len(com.calls) < 1500


def test_levels_bullets_and_lines_of_a_table_are_the_files(agent, com, folder):
    path = titled(folder / "deck.pptx", "A")
    agent.edit(path, on(1, "set_text", shape="body", text="\tDeep"), on(1, "add_table", values=[[*"abc"]] * 3, **BOX))
    deck, _ = both(
        agent,
        com,
        path,
        on(1, "set_text", shape="body", text="😀 One\n\t\tTwo\vThree\nFour"),
        on(1, "format_shape", shape="body", words="Two", bullets="number", font_color="#123456"),
        on(1, "update_table", insert_rows=[2, 2, 4], delete_rows=[3], insert_columns=[1], delete_columns=[2, 3]),
    )
    marks = [
        each._p.xpath("./a:pPr/@marL|./a:pPr/a:buAutoNum/@type")
        for each in slides_of(deck)[0].shapes[1].text_frame.paragraphs
    ]
    assert marks == [[], [str(Pt(66)), "arabicPeriod"], []]


def test_a_box_that_fits_its_text_takes_the_size_that_it_is_given(agent, com, folder):
    def fitted(deck):
        frame = deck.slides[0].shapes.add_textbox(0, 0, Pt(100), Pt(30)).text_frame
        frame.text, frame.auto_size = "Note", pptx.enum.text.MSO_AUTO_SIZE.SHAPE_TO_FIT_TEXT

    both(agent, com, titled(folder / "deck.pptx", "A", change=fitted), on(1, "format_shape", shape=4, height=90))


def test_a_slide_keeps_its_own_design_and_section_and_its_master_stays(agent, com, folder):
    other = agent.create(folder / "other.pptx")
    agent.edit(other, {"op": "add_slide", "title": "Theirs", "body": "x\ny"})
    path = titled(folder / "deck.pptx", "A", "B", change=lambda deck: add_sections(deck, One=[1], Two=[2]))
    deck, _ = both(
        agent, com, path, {"op": "copy_slide", "source": other, "slide": 1, "position": 2, "keep_design": True}
    )
    copied = seen(deck)
    for operation in (on(2, "delete_slide"), on(2, "delete_shape", shape="body"), on(3, "delete_shape", shape="body")):
        agent.edit(path, operation)
        assert len(agent.read(path)["masters"]) == 2
        agent.undo(path)
        assert seen(deck) == copied
    assert sections_of(deck.export()) == {"One": ["A", "Theirs"], "Two": ["B"]}
    assert com.calls.count("Designs.Load") == 1


@pytest.mark.parametrize(
    ("member", "operation"),
    [
        ("TextRange.IndentLevel=", {"op": "add_slide", "title": "New", "body": "a\n\tb", "position": 1}),
        ("Shapes.AddPicture", on(2, "add_image", base64=png(4, 2), **BOX)),
        ("Series.Values=", on(2, "add_chart", **FEES, **BOX)),
        ("Series.Values=", on(2, "add_chart", **FEES)),
        (INSERTION, on(2, "add_chart", type="waterfall", **FEES)),
    ],
)
def test_an_edit_that_powerpoint_stops_halfway_is_taken_back(agent, com, folder, member, operation):
    path = titled(folder / "deck.pptx", "A", "B", change=lambda deck: deck.slides[1].shapes[1].text_frame.clear())
    deck = com.open(path)

    def refuse(label):
        if label == member:
            raise ComRefusal("Not now.", 0x80004005)

    com.before_call = refuse
    assert agent.refused(path, on(1, "set_text", shape="title", text="Z"), operation).code == "GENERAL_EXCEPTION"
    assert seen(deck) == seen(path)


def test_words_in_a_master_are_replaced_and_restored_unless_com_cannot_reach_them(agent, com, folder):
    def brand(deck):
        nest(deck)
        outer = deck.slides[0].shapes[2]
        outer.shapes[0].element.xpath("./*/p:cNvPr")[0].set("descr", "Logo of Initech")
        deck.slide_master.shapes._spTree.append(outer.element)

    rename = {"op": "replace_text", "find": "Acme", "replace": "Acme Ltd", "all": True, "masters": True}
    path = titled(folder / "deck.pptx", "A", change=brand)
    deck = com.open(path)
    assert agent.refused(path, rename | {"find": "Initech"}).code == "UNSUPPORTED_OPERATION"
    assert not any(call.endswith("=") for call in com.calls)
    for act, name in ((lambda: agent.edit(path, rename), "Acme Ltd"), (lambda: agent.undo(path), "Acme")):
        act()
        words = deck.content.deck.slide_master.element.xpath(".//p:grpSp//a:t/text()")
        assert words == [f"{name} {each}" for each in "abc"]


def test_an_edit_for_which_a_pane_would_lose_comments_goes_through_com(agent, office, com, folder):
    path = titled(folder / "deck.pptx", "A", change=lambda deck: comment_on(deck.slides[0]))
    pane, deck = office.open(path), com.open(path)
    assert agent.edit(path, on(1, "set_notes", text="Pause")).head["backend"] == "com"
    assert seen(deck)["slides"][0]["notes"] == "Pause" and pane.application.writing_batches == 0
    assert agent.undo(path).head["backend"] == "com" and seen(deck) == seen(path)
    assert agent.edit(path, on(1, "set_text", shape="title", text="Z")).head["backend"] == "addin"


def test_a_slide_can_be_duplicated_and_then_changed_in_one_edit(agent, com, folder):
    operations = on(1, "duplicate_slide"), on(1, "set_text", shape="title", text="Z")
    deck, _ = both(agent, com, titled(folder / "deck.pptx", "A"), *operations)
    assert seen(deck)["titles"] == ["Z", "A"]
    agent.undo(deck.path)
    assert seen(deck) == seen(deck.path)


def test_a_copy_of_a_deck_with_macros_is_in_the_format_that_keeps_them(agent, com, folder):
    deck = com.open(agent.create(folder / "macros.pptm"))
    agent.call("office_export", document=deck.path, target=folder / "copy.pptm").succeeded()
    assert b"macroEnabled" in parts_of((folder / "copy.pptm").read_bytes())["[Content_Types].xml"]


def test_save_is_in_place_and_powerpoint_draws_the_slide(agent, com, folder):
    deck = com.open(titled(folder / "deck.pptx", "A"))
    agent.edit(deck.path, on(1, "set_text", shape="title", text="Z"), {"op": "save"})
    assert seen(deck.path)["titles"] == ["Z"]
    reply = agent.call("office_render", document=deck.path, options={"slide": 1, "width": 320}).succeeded()
    assert reply.data["renderer"] == "office" and "Slide.Export" in com.calls and COPY not in com.calls
