"""Printing, the screen, groups, styles, rich text, sparklines, shapes and workbook protection in a closed file."""

import shutil

import openpyxl
import pytest
import xlsxwriter

from office_mcp.excel.cells.header_codes import decode_section, encode_section, split_sections
from office_mcp.selftest.cases.excel.builders import op, values
from office_mcp.selftest.projection import project
from tests.excel.books import found, made, part, sheet_of, with_rows
from tests.support.packages import new_findings
from tests.support.shared import SHARED


def edited(agent, path, *operations):
    before, reply = path.read_bytes(), agent.edit(path, *operations)
    assert not (SHARED / "schemas").exists() or new_findings(before, path.read_bytes()) == []
    return reply


def seen(path):
    return project("excel", path.read_bytes())


@pytest.mark.parametrize(
    ("text", "coded"),
    [
        ("P&L &P &&", "P&&L &&P &&&&"),
        ("{page} of {pages}, {{page}} {other}", "&P of &N, {page} {other}"),
        ("{page}-2026", "&P&B&B-2026"),
    ],
)
def test_a_headers_text_never_becomes_a_code(text, coded):
    assert encode_section(text) == coded
    assert split_sections(f"&L{coded}&RR") == {"left": coded, "center": "", "right": "R"}
    assert decode_section(coded) == text.replace("{{page}}", "{page}")


def test_page_settings_are_read_back_follow_the_sheet_and_are_undone_after_later_work(agent, folder):
    path = made(folder / "book.xlsx", A1="x", AZ9=1)
    footer = {"left": "2026 Q&A", "font_size": 9}
    setting = op(
        "set_page", sheet="S", pages_wide=1, print_area="A1:AZ9", title_rows="1", footer=footer, row_breaks=[5]
    )
    reply = edited(agent, path, setting)
    assert found(reply, "warnings", "small_print")[0]["about_percent"] == 20
    assert '&amp;L&amp;09&amp;"-,Regular"2026 Q&amp;&amp;A' in part(path)
    printing = agent.read(path, "layout", range="S")["print"]
    assert (printing["footer"], printing["title_rows"], printing["row_breaks"]) == ({"left": "2026 Q&A"}, "1:1", [5])
    shutil.copy(path, moved := folder / "moved.xlsx")
    edited(agent, moved, op("insert_rows", sheet="S", at=2), op("copy_sheet", sheet="S", name="Q1, 'final' one"))
    assert [(page["areas"], page["row_breaks"]) for page in seen(moved)["page"].values()] == [(["A1:AZ10"], [5])] * 2
    agent.edit(path, values("B2", [["later"]]))
    agent.undo(edit=reply.edit)
    assert seen(path)["page"]["S"] == {
        "margins": {"left": 54, "right": 54, "top": 72, "bottom": 72, "header": 36, "footer": 36}
    }
    assert sheet_of(path)["B2"].value == "later"


def test_bad_input_is_refused_with_its_cause(agent, folder):
    path = made(folder / "book.xlsx", lambda book: book.create_sheet("Other"), A1="x")
    for operation, code, words in [
        (op("set_page", sheet="S"), "INVALID_ARGUMENT", "something to set"),
        (op("set_page", sheet="S", scale=50, pages_wide=1), "INVALID_ARGUMENT", "not both"),
        (op("set_page", sheet="S", margins=400), "INVALID_ARGUMENT", "no room"),
        (op("set_page", sheet="S", header="&" * 130), "INVALID_ARGUMENT", "255 characters"),
        (op("set_page", sheet="S", print_area="Other!A1:B2"), "INVALID_ARGUMENT", "on the sheet"),
        (op("set_page", sheet="S", title_rows="A:B"), "INVALID_ARGUMENT", "neighbouring rows"),
        (op("set_sheet_view", sheet="S", active_cell="A1:B2"), "INVALID_ARGUMENT", "one cell"),
        (op("add_sparklines", range="H1:H3", data="A1:E2"), "INVALID_ARGUMENT", "for each cell"),
        (op("format_range", range="A1", style="Heding 1"), "ITEM_NOT_FOUND", "Heading 1"),
        (op("format_range", range="A1,nowhere", bold=True), "ITEM_NOT_FOUND", "nowhere"),
        (op("delete_style", name="good"), "INVALID_OPERATION", "Excel's own"),
        (op("format_text", find="y", bold=True), "ITEM_NOT_FOUND", "No cell"),
        (op("add_shape", type="blob"), "INVALID_ARGUMENT", "chevron"),
        (op("format_shape", shape="Box", bold=True), "ITEM_NOT_FOUND", "no such shape"),
    ]:
        refusal = agent.refused(path, operation)
        assert refusal.code == code and words in refusal.message, refusal


def test_areas_are_split_only_at_commas_between_ranges(agent, folder):
    path = made(folder / "book.xlsx", lambda book: book.create_sheet("In, out"), A1="a,b", B1="c", A2=1, B2=2)
    ranges = ["In, out!A1", "'In, out'!B1, C1,S!D1", "T[[#Data],[a,b]],F1", "Both"]
    reply = edited(
        agent,
        path,
        op("create_table", range="S!A1:B2", name="T"),
        op("define_name", name="Both", refers_to="=S!$H$1,S!$J$1:$J$2"),
        *(op("format_range", range=each, bold=True) for each in ranges),
    )
    assert [change["range"] for change in found(reply, "changes", "range_formatted")] == [
        "'In, out'!A1",
        "'In, out'!B1,'In, out'!C1,S!D1",
        "S!A2,S!F1",
        "S!H1,S!J1:J2",
    ]


def test_the_workbook_opens_on_one_sheet_at_the_cell_even_with_frozen_panes(agent, folder):
    path = made(folder / "book.xlsx", lambda book: book.create_sheet("Report"), A1=1)
    edited(
        agent,
        path,
        op("freeze_panes", sheet="Report", rows=1),
        op("set_sheet_view", sheet="Report", active_cell="B90", activate=True),
    )
    book = openpyxl.load_workbook(path)
    view = book.active.sheet_view
    assert [bool(sheet.sheet_view.tabSelected) for sheet in book] == [False, True] and book.active.title == "Report"
    assert (view.pane.topLeftCell, view.selection[0].pane, view.selection[0].activeCell) == ("A90", "bottomLeft", "B90")


def test_groups_nest_collapse_and_come_back_with_their_rows(agent, folder):
    path = made(folder / "book.xlsx", **{f"A{row}": row for row in range(1, 10)})
    edited(
        agent,
        path,
        op("group_rows", sheet="S", at=2, count=6),
        op("group_rows", sheet="S", at=3, count=2, collapsed=True),
    )
    groups = [{"kind": "group", "range": "2:7", "level": 1, "collapsed": False}]
    groups.append({"kind": "group", "range": "3:4", "level": 2, "collapsed": True})
    assert agent.read(path, "layout", range="S", kinds=["group"])["items"] == groups
    assert [row for row, each in sheet_of(path).row_dimensions.items() if each.collapsed] == [5]
    deletion = agent.edit(path, op("delete_rows", sheet="S", at=2, count=3))
    agent.edit(path, values("D1", [["later"]]))
    agent.undo(edit=deletion.edit)
    assert agent.read(path, "layout", range="S", kinds=["group"])["items"] == groups
    assert found(agent.preview(path, op("group_rows", sheet="S", at=8)), "warnings", "groups_joined")
    edited(agent, path, op("ungroup_rows", sheet="S", at=1, count=9, all=True))
    assert not any(
        each.hidden or each.collapsed or each.outlineLevel for each in sheet_of(path).row_dimensions.values()
    )


def test_cells_follow_their_style_except_where_they_have_their_own(agent, folder):
    path = made(folder / "book.xlsx", A1=0.5, A2=0.25)
    defining = edited(agent, path, op("define_style", name="Rate", number_format="0%", fill_color="accent2"))
    edited(
        agent,
        path,
        op("format_range", range="A1:A2", style="Rate"),
        op("format_range", range="A2", number_format="0.000"),
        op("format_range", range="B1", style="20% - Accent1"),
        op("define_style", name="rate", number_format="0.0%", bold=True),
    )
    sheet = sheet_of(path)
    assert [(sheet[at].style, sheet[at].number_format, sheet[at].font.b) for at in ("A1", "A2")] == [
        ("Rate", "0.0%", True),
        ("Rate", "0.000", True),
    ]
    assert (sheet["A1"].fill.fgColor.theme, sheet["B1"].fill.fgColor.tint) == (5, 0.8)
    assert agent.call("office_undo", edit=defining.edit).code == "CONFLICT"
    assert agent.refused(path, op("delete_style", name="Rate")).code == "CHECK_FAILED"
    edited(agent, path, op("delete_style", name="Rate", force=True))
    sheet = sheet_of(path)
    assert [(sheet[at].style, sheet[at].number_format) for at in ("A1", "A2", "B1")] == [
        ("Normal", "General"),
        ("Normal", "0.000"),
        ("20% - Accent1", "General"),
    ]


def test_a_replacement_keeps_the_fonts_that_another_program_wrote_and_is_undone_after_later_work(agent, folder):
    with xlsxwriter.Workbook(path := folder / "book.xlsx") as book:
        bold, red = book.add_format({"bold": True}), book.add_format({"font_color": "red", "italic": True})
        book.add_worksheet("S").write_rich_string("A1", "Due to ", bold, "Acme", red, " Ltd", " & <Acme>\n")
    before = seen(path)["runs"]
    reply = edited(agent, path, op("replace_text", find="to acme ltd", replace="to Apex Group Ltd"))
    assert reply.data["warnings"] == []
    assert seen(path)["runs"]["S"]["A1"] == [
        ["Due to ", ""],
        ["Apex Group", "bold"],
        [" Ltd", "italic #FF0000"],
        [" & <Acme>\n", ""],
    ]
    assert agent.read(path, "rich_text", range="S")["cells"][0]["runs"][1] == {"text": "Apex Group", "bold": True}
    agent.edit(path, values("C3", [["later"]]))
    agent.undo(edit=reply.edit)
    assert seen(path)["runs"] == before


def test_a_larger_font_frees_a_fitted_row_and_leaves_a_chosen_height(agent, folder):
    rows = '<row r="1" ht="15"><c r="A1"><v>1</v></c></row><row r="2" ht="12" customHeight="1"/>'
    edited(agent, path := with_rows(folder / "book.xlsx", rows), op("format_range", range="A1:A2", font_size=28))
    assert [sheet_of(path).row_dimensions[row].height for row in (1, 2)] == [None, 12]


def test_sparklines_and_shapes_join_those_of_another_program_and_follow_their_cells(agent, folder):
    with xlsxwriter.Workbook(path := folder / "book.xlsx") as book:
        sheet = book.add_worksheet("S")
        sheet.write_row("A1", [1, 3, 2])
        sheet.conditional_format("A1:C1", {"type": "data_bar", "data_bar_2010": True})
        sheet.add_sparkline("D1", {"range": "A1:C1", "type": "column"})
        sheet.insert_textbox("F2", "Old words", {"font": {"bold": True}})
    reply = edited(
        agent,
        path,
        op("add_sparklines", range="E1", data="A1:C1"),
        op("format_shape", shape="textbox 1", text="New words"),
        op("add_shape", at="A5", text="Long words " * 30, fill_color="yellow", height=20),
        op("insert_rows", sheet="S", at=1),
        op("rename_sheet", sheet="S", name="Q 1"),
    )
    assert found(reply, "warnings", "text_overflows")
    assert {cell: line.split(" gap")[0] for cell, line in seen(path)["sparklines"]["Q 1"].items()} == {
        "D2": "'Q 1'!A2:C2 column",
        "E2": "'Q 1'!A2:C2 line",
    }
    box, shape = agent.read(path, "shapes")["shapes"]
    assert (box["text"], box["bold"], box["at"], shape["at"], shape["font_color"]) == (
        "New words",
        True,
        "F3",
        "A6",
        "#000000",
    )


def test_a_workbooks_password_is_checked_and_never_stored(agent, folder, tmp_path):
    path = made(folder / "book.xlsx", A1=1)
    edited(agent, path, op("protect_workbook", password="Tr0ub4dor"))
    security = openpyxl.load_workbook(path).security
    assert security.lockStructure and security.workbookAlgorithmName == "SHA-512"
    assert agent.read(path)["structure_protected"]
    assert "unprotect_workbook" in agent.refused(path, op("add_sheet", name="New")).head["error"]["fix"]
    assert agent.refused(path, op("unprotect_workbook", password="wrong")).code == "READ_ONLY"
    edited(agent, path, op("unprotect_workbook", password="Tr0ub4dor"), op("add_sheet", name="New"))
    assert not any(b"Tr0ub4dor" in each.read_bytes() for each in (tmp_path / "state").rglob("*") if each.is_file())


def test_undoing_a_style_keeps_a_neighbours_line_tied_to_the_theme(agent, folder):
    path = made(folder / "book.xlsx", A1=1)
    agent.edit(path, op("format_range", range="A1", style="Heading 2"))
    before, styling = seen(path)["looks"], agent.edit(path, op("format_range", range="A2", style="Input"))
    agent.edit(path, values("D1", [["later"]]))
    agent.undo(edit=styling.edit)
    assert seen(path)["looks"] == before and before["S"]["A2"] == {"top": "thick theme 4 +0.50"}


def test_a_shape_at_a_hidden_cell_starts_at_the_next_that_shows(agent, folder):
    path = made(folder / "book.xlsx", A1=1)
    agent.edit(path, op("hide_columns", sheet="S", at="C", count=3), op("add_text_box", at="C2", text="Note"))
    assert agent.read(path, "shapes")["shapes"][0]["at"] == "F2"
