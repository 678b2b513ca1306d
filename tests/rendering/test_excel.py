"""Pictures and PDFs of workbooks."""

import shutil

import openpyxl
import pytest
import xlsxwriter
from openpyxl.styles import PatternFill

from tests.support.pictures import export, pdf_texts, pictures, render, share_of
from tests.support.shared import shared_path

RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)


@pytest.fixture
def model(folder):
    with xlsxwriter.Workbook(folder / "model.xlsx") as book:
        book.add_worksheet("Cover").write("A1", "Front page", book.add_format({"bg_color": "#00FF00"}))
        sheet = book.add_worksheet("It's Q1")
        sheet.write_column("A1", ["North", "South", "West"], book.add_format({"bg_color": "#FF0000"}))
        sheet.write_column("B1", [3, 5, 8])
        sheet.write_dynamic_array_formula("C1", '=_xlfn.XLOOKUP("West",A1:A3,B1:B3)*1000')
        sheet.print_area("A1:C3")
        book.define_name("Regions", "='It''s Q1'!$A$1:$A$3")
        for place in (lambda chart: sheet.insert_chart("E5", chart), book.add_chartsheet("Trend").set_chart):
            chart = book.add_chart({"type": "column"})
            chart.add_series({"values": "='It''s Q1'!$B$1:$B$3", "fill": {"color": "#0000FF"}})
            place(chart)
        hidden = book.add_worksheet("Workings")
        hidden.write("A1", "Kept back", book.add_format({"bg_color": "#FF0000"}))
        hidden.hide()
    return folder / "model.xlsx"


def colours(reply):
    return {colour for colour in (RED, GREEN, BLUE) if share_of(pictures(reply)[0], colour) > 0.004}


def test_a_sheet_a_range_a_chart_sheet_and_a_hidden_sheet(agent, model):
    before = model.read_bytes()
    assert colours(render(agent, model)) == {GREEN}
    assert colours(render(agent, model, sheet="it's q1")) == {RED, BLUE}
    assert colours(render(agent, model, sheet="Trend")) == {BLUE}
    assert colours(render(agent, model, sheet="Workings")) == {RED}
    named = render(agent, model, range="Regions")
    assert named.data["pictures"][0]["range"] == "'It''s Q1'!A1:A3"
    assert colours(named) == {RED} and share_of(pictures(named)[0], RED) > 0.3
    assert model.read_bytes() == before


def test_a_pdf_shows_current_results_and_no_hidden_sheet(agent, model, folder):
    export(agent, model, folder / "all.pdf")
    cover, figures, _ = pdf_texts(folder / "all.pdf")
    assert "Front page" in cover and "8000" in figures
    export(agent, model, folder / "part.pdf", sheet="It's Q1", range="A2:B2")
    assert pdf_texts(folder / "part.pdf") == ["South 5"]


def test_a_long_sheet_is_clipped_and_says_so(agent, folder):
    book = openpyxl.Workbook()
    for row in range(1, 501):
        book.active.cell(row, 1, row).fill = PatternFill("solid", "FF0000" if row <= 120 else "0000FF")
    book.save(folder / "long.xlsx")
    reply = render(agent, folder / "long.xlsx", range="A:A")
    assert reply.data["pictures"][0]["range"] == "Sheet!A1:A120" and colours(reply) == {RED}
    assert [(warning["kind"], warning["whole"]) for warning in reply.data["warnings"]] == [("clipped", "Sheet!A1:A500")]


def test_what_is_not_there_is_named(agent, model):
    missing = agent.call("office_render", document=model, options={"sheet": "Covre"})
    assert missing.code == "ITEM_NOT_FOUND" and "Cover" in missing.message
    for options in ({"range": "Cover!A1", "sheet": "Workings"}, {"range": "A1:"}, {"slide": 1}):
        assert agent.call("office_render", document=model, options=options).code == "INVALID_ARGUMENT"


@pytest.fixture
def plain(folder):
    book = openpyxl.Workbook()
    book.active["A1"].fill = PatternFill("solid", "FF0000")
    book.save(folder / "plain.xlsx")
    return folder / "plain.xlsx"


def test_excel_draws_an_open_range_without_a_transfer(agent, office, plain, folder):
    pane = office.open(plain)
    agent.edit(plain, {"op": "set_values", "range": "A2", "values": [["Not saved"]]})
    reply = render(agent, plain, range="A1:B2")
    assert reply.data["renderer"] == "office" and share_of(pictures(reply)[0], RED) > 0
    assert pane.application.transfers == 0
    assert export(agent, plain, folder / "open.pdf").data["renderer"] == "office"
    assert pdf_texts(folder / "open.pdf") == ["Not saved"]


def test_an_excel_too_old_to_draw_leaves_it_to_libreoffice(agent, office, plain):
    office.open(plain, sets={"ExcelApi": "1.6"})
    reply = render(agent, plain, range="A1")
    assert (reply.head["backend"], reply.data["renderer"], colours(reply)) == ("addin", "libreoffice", {RED})


def test_a_pivot_table_prints_as_its_cells_stand(agent, folder):
    shutil.copy(shared_path("corpus/xlsx/openxlsx2_pivot_notes.xlsx"), folder / "pivot.xlsx")
    export(agent, folder / "pivot.xlsx", folder / "pivot.pdf", range="Sheet2!A3:D7")
    stored = openpyxl.load_workbook(folder / "pivot.xlsx", read_only=True)["Sheet2"]["A6"].value
    assert stored in pdf_texts(folder / "pivot.pdf")[0] and stored != "Total Result"


def test_an_open_sheet_comes_with_a_picture_of_each_chart(agent, office, plain):
    office.open(plain)
    figures = {"op": "set_values", "range": "A1", "values": [["Region", "Units"], ["North", 3], ["West", 8]]}
    agent.edit(plain, figures, {"op": "add_chart", "kind": "column", "data": "A1:B3", "name": "Units"})
    reply = render(agent, plain)
    assert [(shown["kind"], shown.get("name")) for shown in reply.data["pictures"]] == [
        ("sheet", None),
        ("chart", "Units"),
    ]
    cells, chart = pictures(reply)
    assert share_of(cells, RED) > 0 and share_of(chart, RED) == 0 and share_of(chart, (255, 255, 255)) < 0.99


def test_a_range_looks_as_it_does_in_excel(agent, folder):
    agent.edit(
        path := agent.create(folder / "look.xlsx"),
        {
            "op": "set_values",
            "range": "A1",
            "values": [["HHH", None, None], [1, 9, 4], ["Id", "Sum", None], [1, 2, None]],
        },
        {"op": "format_range", "range": "A1", "font_size": 48, "font_color": "#00FF00"},
        {"op": "format_range", "range": "D3:E4", "borders": [{"color": "#FF0000"}]},
        {"op": "add_sparklines", "range": "D2", "data": "A2:C2", "color": "#0000FF"},
        {"op": "create_table", "range": "A3:B4"},
    )
    (picture,) = pictures(render(agent, path, range="A1:F8"))
    # Black gridlines made 3% of it, and hid most of the red border.
    assert share_of(picture, (0, 0, 0)) < 0.006 and share_of(picture, RED) > 0.001
    assert share_of(picture, BLUE) > 0.0002 and share_of(picture, (68, 114, 196)) > 0.01
    headings = picture.crop((0, 0, picture.width, picture.height // 14))
    assert share_of(headings, GREEN) == 0 < share_of(picture, GREEN) and picture.height > picture.width * 0.55
