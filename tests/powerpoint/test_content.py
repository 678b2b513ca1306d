import pptx
import pytest
from lxml import etree
from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE
from pptx.oxml.ns import qn
from pptx.util import Pt

from office_mcp.selftest.cases.powerpoint.decks import png
from tests.powerpoint.decks import on, seen, titled
from tests.support.packages import parts_of

BOX = {"left": 100, "top": 100, "width": 200, "height": 100}
SERIES = [{"name": "S", "values": [1, 2]}]


def shapes(path):
    return seen(path)["slides"][0]["shapes"]


def test_a_word_split_across_runs_is_replaced_and_its_neighbours_keep_their_look(agent, folder):
    def split(deck):
        paragraph = deck.slides[0].placeholders[1].text_frame.paragraphs[0].clear()
        for text, bold in (("See ", False), ("Ac", True), ("me’s\u00a0plan", False), (" now", True)):
            run = paragraph.add_run()
            run.text, run.font.bold = text, bold

    path = titled(folder / "deck.pptx", "A", change=split)
    agent.edit(path, {"op": "replace_text", "find": "Acme's plan", "replace": r"R&D \1"})
    assert shapes(path)[1]["paragraphs"][0]["runs"] == [["See ", {}], [r"R&D \1 now", {"bold": True}]]


def test_several_matches_need_all_or_a_slide(agent, folder):
    path = titled(folder / "deck.pptx", "Cat", "Catalogue")
    refusal = agent.refused(path, {"op": "replace_text", "find": "About", "replace": "On"})
    assert refusal.code == "AMBIGUOUS_TARGET" and "About Catalogue" in refusal.message
    agent.edit(path, on(2, "replace_text", find="About", replace="On"))
    receipt = agent.edit(
        path,
        {"op": "replace_text", "find": "cat", "replace": "Dog", "all": True, "whole_word": True, "match_case": False},
    )
    assert receipt.data["changes"][0]["count"] == 2
    assert [slide["text"] for slide in agent.read(path, "slides")["slides"]] == ["About Dog", "On Catalogue"]


def test_new_data_keeps_a_charts_styling_and_number_format(agent, folder):
    def chart(deck):
        data = CategoryChartData(number_format="0.0%")
        data.categories = ["a", "b"]
        data.add_series("Old", (0.1, 0.2))
        made = deck.slides[0].shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, 0, 0, Pt(300), Pt(200), data).chart
        made.series[0].format.fill.solid()
        made.series[0].format.fill.fore_color.rgb = RGBColor(1, 2, 3)

    path = titled(folder / "deck.pptx", "A", change=chart)
    agent.edit(
        path, on(1, "update_chart", categories=["x", "y", "z"], series=[{"name": "New", "values": [0.3, None, 0.5]}])
    )
    series = pptx.Presentation(path).slides[0].shapes[2].chart.series[0]
    assert (series.format.fill.fore_color.rgb, series._element.xpath(".//c:formatCode/text()")) == (
        RGBColor(1, 2, 3),
        ["0.0%"],
    )
    assert shapes(path)[2]["chart"]["workbook"] == [[None, "New"], ["x", 0.3], ["y", None], ["z", 0.5]]
    assert agent.read(path, "charts")["charts"][0]["series"] == [
        {"name": "New", "values": [0.3, None, 0.5], "color": "#010203"}
    ]


def test_a_waterfall_fills_a_placeholder_and_can_be_moved_updated_and_deleted(agent, folder):
    path = agent.create(folder / "deck.pptx")
    waterfall = on(1, "add_chart", type="waterfall", categories=["a", "b"], series=SERIES, totals=[1])
    agent.edit(
        path, {"op": "add_slide"}, waterfall, on(1, "format_shape", shape="content", left=60), on(1, "duplicate_slide")
    )
    agent.edit(
        path, on(2, "update_chart", series=[{"name": "T", "values": [5, -1]}]), on(1, "delete_shape", shape="content")
    )
    assert [(c["slide"], c["type"], c["series"][0]["values"]) for c in agent.read(path, "charts")["charts"]] == [
        (2, "waterfall", [5, -1])
    ]
    assert len([name for name in parts_of(path.read_bytes()) if name.startswith("ppt/charts/chartEx")]) == 1


@pytest.mark.parametrize(
    ("arguments", "box", "crop"),
    [
        (BOX, [150, 100, 100, 100], 0),
        (BOX | {"fit": "cover"}, [100, 100, 200, 100], 0.25),
        ({"left": 10, "top": 20, "width": 50}, [10, 20, 50, 50], 0),
        ({"left": 10, "top": 20}, [10, 20, 72, 72], 0),
    ],
)
def test_a_picture_keeps_its_proportions(agent, folder, arguments, box, crop):
    path = titled(folder / "deck.pptx", "A")
    assert "missing_alt_text" in agent.edit(path, on(1, "add_image", base64=png(96, 96), **arguments)).kinds("warnings")
    assert (shapes(path)[2]["box"], pptx.Presentation(path).slides[0].shapes[2].crop_top) == (box, crop)
    agent.edit(path, on(1, "format_shape", shape=4, height=box[3] * 2))
    assert shapes(path)[2]["box"][2] == box[2] * 2


def test_a_glued_connector_follows_its_shape(agent, folder):
    path = titled(folder / "deck.pptx", "A")
    ends = [on(1, "add_shape", name="a", **BOX), on(1, "add_shape", name="b", type="oval", **BOX | {"left": 400})]
    agent.edit(path, *ends, on(1, "add_connector", start="b", end="a"), on(1, "format_shape", shape="a", top=300))
    line = pptx.Presentation(path).slides[0].shapes[4]
    assert [end.pt for end in (line.begin_x, line.begin_y, line.end_x, line.end_y)] == [400, 150, 300, 350]
    assert line.element.xpath(".//a:stCxn/@idx|.//a:endCxn/@idx") == ["2", "3"]


def test_shapes_give_inherited_positions_and_formats_and_those_within_groups(agent, folder):
    path = agent.create(folder / "deck.pptx")
    members = [on(1, "add_shape", name=name, **BOX | {"left": left}) for name, left in (("a", 100), ("b", 300))]
    agent.edit(
        path,
        {"op": "add_slide", "title": "T", "body": ["x", "\ty"]},
        *members,
        on(1, "group_shapes", shapes=["a", "b"], name="g"),
    )
    agent.edit(path, on(1, "format_shape", shape="g", left=0, width=200))
    title, body, group, _, second = agent.read(path, "shapes", slide=1, formatting=True)["shapes"]
    assert [title[key] for key in ("placeholder", "left", "font", "font_size", "font_color", "bold")] == [
        "title",
        48,
        "Calibri",
        30,
        "#14335C",
        True,
    ]
    assert (body["levels"], "font_size" in body) == ([1, 2], False)
    assert [second[key] for key in ("group", "left", "width", "fill_color")] == [group["id"], 100, 100, "#1F5FA8"]


@pytest.mark.parametrize(
    ("operation", "code", "says"),
    [
        ({"op": "add_slide", "layout": "Fancy"}, "ITEM_NOT_FOUND", "Two Content"),
        ({"op": "add_slide", "layout": "Title Only", "body": "x"}, "ITEM_NOT_FOUND", "Title 1"),
        ({"op": "add_slide", "position": 3}, "INVALID_ARGUMENT", "1 to 2"),
        ({"op": "add_slide", "title": "a\x00"}, "INVALID_ARGUMENT", "U+0000"),
        (on(2, "delete_slide"), "ITEM_NOT_FOUND", "the deck has 1"),
        (on(0, "delete_slide"), "INVALID_ARGUMENT", "slide"),
        (on(1, "move_slide", to=2), "ITEM_NOT_FOUND", "no slide 2"),
        (on(1, "copy_slide", source="missing.pptx"), "DOCUMENT_NOT_FOUND", "missing.pptx"),
        (on(1, "set_text", shape="Logo", text="x"), "ITEM_NOT_FOUND", "Content Placeholder 2"),
        (on(1, "format_shape", shape="title", fill_color="sky"), "INVALID_ARGUMENT", "accent1"),
        (on(1, "format_shape", shape="title"), "INVALID_ARGUMENT", "Nothing to change"),
        (on(1, "add_shape", type="blob", **BOX), "INVALID_ARGUMENT", "chevron"),
        (on(1, "add_text_box", text="x", **BOX | {"width": 1e30}), "INVALID_ARGUMENT", "width"),
        (on(1, "add_image", base64=png(9, 9)[:60]), "INVALID_ARGUMENT", "damaged"),
        (on(1, "add_image", path="deck.pptx"), "INVALID_ARGUMENT", "not a PNG"),
        (on(1, "add_image", path="../outside.png"), "PATH_NOT_ALLOWED", ""),
        (on(1, "add_chart", categories=["a"], series=SERIES), "INVALID_ARGUMENT", "1 categories"),
        (on(1, "add_chart", type="pie", categories=["a", "b"], series=SERIES * 2), "INVALID_ARGUMENT", "one series"),
        (on(1, "add_table", values=[["a", "b"], ["c"]]), "INVALID_ARGUMENT", "row 2 has 1"),
        (on(1, "add_table", values=[["a"]], placeholder="body"), "INVALID_ARGUMENT", "no empty placeholder"),
        (on(1, "update_chart", title="x"), "ITEM_NOT_FOUND", "no chart"),
        (on(1, "group_shapes", shapes=["title", "body"]), "INVALID_ARGUMENT", "placeholders"),
        (on(1, "align_shapes", shapes=["title", 2], edge="top"), "INVALID_ARGUMENT", "twice"),
        ({"op": "replace_text", "find": "absent", "replace": ""}, "ITEM_NOT_FOUND", "not found"),
    ],
)
def test_bad_input_is_refused_with_its_cause_and_the_deck_is_unchanged(agent, folder, operation, code, says):
    path = titled(folder / "deck.pptx", "A")
    start = path.read_bytes()
    refusal = agent.refused(path, on(1, "set_notes", text="Earlier in the same call"), operation)
    assert (refusal.code, path.read_bytes()) == (code, start) and says in refusal.message


def test_merged_cells_follow_inserted_and_deleted_rows_and_columns(agent, folder):
    def table(deck):
        made = deck.slides[0].shapes.add_table(3, 3, 0, 0, Pt(300), Pt(90)).table
        made.cell(0, 0).merge(made.cell(0, 1))
        made.cell(1, 2).merge(made.cell(2, 2))
        made.cell(0, 0).text = "Both"

    path = titled(folder / "deck.pptx", "A", change=table)
    agent.edit(path, on(1, "update_table", insert_columns=[2], insert_rows=[2], delete_rows=[3]))
    cells = list(pptx.Presentation(path).slides[0].shapes[2].table.iter_cells())
    assert [(cell.text, cell.span_height, cell.span_width) for cell in cells if cell.is_merge_origin] == [
        ("Both", 1, 3)
    ]
    assert [at for at, cell in enumerate(cells) if cell.is_spanned] == [1, 2] and len(cells) == 12
    assert agent.edit(path, on(1, "update_table", values=[["x"]], column=2)).kinds("warnings") == ["covered_cell"]


def test_a_footer_and_numbers_are_set_on_every_slide_whose_layout_has_them(agent, folder):
    path = agent.create(folder / "deck.pptx")
    agent.edit(path, *({"op": "add_slide", "layout": name, "title": "T"} for name in ("Title Slide", "Title Only")))
    for text in ("Draft", "Final"):
        assert agent.edit(path, {"op": "set_footer", "text": text, "slide_number": True}).data["changes"][0][
            "slides"
        ] == [2]
    assert [(s["placeholder"], s["text"]) for s in seen(path)["slides"][1]["shapes"][1:]] == [
        ("ftr", "Final"),
        ("sldNum", "2"),
    ]
    agent.edit(path, on(2, "set_footer", text=""))
    assert [shape["placeholder"] for shape in seen(path)["slides"][1]["shapes"]] == ["title", "sldNum"]


def test_replacing_a_digit_leaves_slide_numbers_as_fields(agent, folder):
    path = agent.create(folder / "deck.pptx")
    agent.edit(path, {"op": "add_slide", "title": "Phase 1"}, {"op": "set_footer", "slide_number": True})
    agent.edit(path, {"op": "replace_text", "find": "1", "replace": "2"})
    assert seen(path)["titles"] == ["Phase 2"] and pptx.Presentation(path).slides[0].element.xpath(".//a:fld")


def test_sloppy_numbers_and_colours_from_other_writers_block_nothing(agent, folder):
    def sloppy(deck):
        run = deck.slides[0].shapes.title.text_frame.paragraphs[0].runs[0]
        run.font.color.rgb = RGBColor(0, 0, 0)
        run._r.rPr.set("sz", "2050.5")
        run._r.xpath(".//a:srgbClr")[0].set("val", "#000")

    path = titled(folder / "deck.pptx", "A", change=sloppy)
    assert agent.edit(path, on(1, "set_text", shape="title", text="B")).data["warnings"] == []
    assert agent.read(path, "shapes", slide=1, formatting=True)["shapes"][0]["font_size"] == pytest.approx(20.505)


@pytest.mark.parametrize("operation", [on(1, "change_layout", layout="Title Only"), on(1, "add_table", values=[["a"]])])
@pytest.mark.parametrize("holds", ["oMath", "blipFill"])
def test_a_placeholder_with_only_an_equation_or_a_picture_fill_is_not_empty(agent, folder, operation, holds):
    def fill(deck):
        body = deck.slides[0].placeholders[1]
        body.text = ""
        if holds == "blipFill":
            etree.SubElement(body.element.spPr, qn("a:blipFill"))
        else:
            holder = etree.SubElement(
                body.element.txBody[-1], "{http://schemas.microsoft.com/office/drawing/2010/main}m"
            )
            etree.SubElement(holder, "{http://schemas.openxmlformats.org/officeDocument/2006/math}oMath")

    path = titled(folder / "deck.pptx", "A", change=fill)
    assert agent.read(path, "layout_check")["findings"] == []
    agent.edit(path, operation)
    assert pptx.Presentation(path).slides[0].element.find(f".//{{*}}{holds}") is not None


def test_a_merged_cell_keeps_its_text_without_its_first_row_or_column(agent, folder):
    def merged(deck):
        table = deck.slides[0].shapes.add_table(3, 3, 0, 0, Pt(300), Pt(100)).table
        for first, last, text in (((0, 0), (0, 2), "Revenue"), ((1, 1), (2, 1), "North")):
            table.cell(*first).merge(table.cell(*last))
            table.cell(*first).text = text
            table.cell(*first).text_frame.paragraphs[0].runs[0].font.italic = True

    path = titled(folder / "deck.pptx", "A", change=merged)
    assert agent.refused(path, on(1, "format_shape", shape=4, words="North", bold=True)).code == "INVALID_ARGUMENT"
    agent.edit(path, on(1, "update_table", delete_columns=[1], delete_rows=[2], values=[[12.0]], row=2, column=2))
    table = pptx.Presentation(path).slides[0].shapes[2].table
    assert [[cell.text for cell in row.cells] for row in table.rows] == [["Revenue", ""], ["North", "12"]]
    assert table.cell(0, 0).span_width == 2 and table.cell(0, 0).text_frame.paragraphs[0].runs[0].font.italic


def test_new_text_keeps_a_link_only_if_all_the_old_text_had_it(agent, folder):
    def link(deck):
        for shape in deck.slides[0].shapes:
            shape.text_frame.paragraphs[0].runs[0].hyperlink.address = "https://example.com/old"
        deck.slides[0].placeholders[1].text_frame.add_paragraph().text = "Plain"

    path = titled(folder / "deck.pptx", "A", change=link)
    agent.edit(path, *(on(1, "set_text", shape=shape, text="New") for shape in ("title", "body")))
    runs = [shape.text_frame.paragraphs[0].runs[0] for shape in pptx.Presentation(path).slides[0].shapes]
    assert [run.hyperlink.address for run in runs] == ["https://example.com/old", None]
