import io
from datetime import datetime

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment
from openpyxl.styles import Font
from openpyxl.worksheet.table import Table

from office_mcp.excel.cells.text import in_case, trim_text

CELL_CASES = {
    "trim_text": ({}, ["\xa0a  b ", "Su\u0308d\u200b", " ", " x \n y", " 007"], ["a b", "Süd", None, "x\ny", "007"]),
    "change_case": ({"case": "title"}, ["SÜD-WEST", "o'neil's 3rd", 5], ["Süd-West", "O'Neil's 3rd", 5]),
    "parse_dates": (
        {},
        ["03.04.2026", "13.04.2026 09:30", "31.02.2026"],
        [datetime(2026, 4, 3), datetime(2026, 4, 13, 9, 30), "31.02.2026"],
    ),
    "parse_numbers": (
        {},
        ["1.234", "50,00-", "007", "1234567890123456789", "n/a"],
        [1234, -50, "007", "1234567890123456789", "n/a"],
    ),
    "fill_blanks": ({"source": "above"}, [None, "a", None, " ", 0, None], [None, "a", "a", "a", 0, 0]),
    "map_values": ({"mapping": {"n": "Nord", "1": True, "?": None}}, ["N ", 1, "?", "x"], ["Nord", True, None, "x"]),
}


def listed(values):
    return [["Key", "Value"], *([key, value] for key, value in enumerate([*values, '=" kept "']))]


@pytest.mark.parametrize("op", CELL_CASES)
def test_cleaning_counts_its_changes_leaves_formulas_and_changes_nothing_the_second_time(book, op):
    options, before, after = CELL_CASES[op]
    book.build(Data=listed(before))
    change = book.edit(op, range="Data", columns=["value"], **options)
    assert book.rows("Data") == listed(after)
    differing = [row for row, pair in enumerate(zip(before, after, strict=True), 2) if repr(pair[0]) != repr(pair[1])]
    assert change["count"] == len(differing)
    assert change["samples"][0]["cell"] == f"Data!B{differing[0]}"
    saved = book.path.read_bytes()
    assert book.edit(op, range="Data", columns=["value"], **options)["count"] == 0
    assert book.path.read_bytes() == saved and book.rows("Data") == listed(after)
    book.agent.undo(edit=change["edit"])
    assert book.rows("Data") == listed(before)


@settings(derandomize=True, max_examples=300, database=None)
@given(
    st.text("aZß İıǆΣς'’s.!-1\u0308\u200b\xa0\t\r\n", max_size=8),
    st.sampled_from(["upper", "lower", "title", "sentence"]),
)
def test_tidy_text_stays_as_it_is(text, case):
    assert trim_text(trim_text(text)) == trim_text(text)
    if "ı" not in text and "ß" not in text:
        assert in_case(in_case(text, case), case) == in_case(text, case)


def test_an_order_or_a_decimal_mark_that_the_column_does_not_prove_must_be_stated(closed):
    closed.build(Data=[["Day", "Amount"], ["03/04/2026", "1,234"]])
    assert "Data!A2" in closed.refused("parse_dates", range="Data", columns=["Day"]).message
    assert "`decimal`" in closed.refused("parse_numbers", range="Data", columns=["Amount"]).fix
    closed.edit("parse_dates", range="Data!A2", order="mdy")
    closed.edit("parse_numbers", range="Data!B:B", decimal=".")
    assert closed.rows("Data")[1] == [datetime(2026, 3, 4), 1234]


def test_parsed_numbers_leave_a_text_format_and_keep_their_unit(book):
    def as_text(made):
        made["Data"]["A1"].number_format = "@"

    change = book.build(as_text, Data=[["5"], ["12.5%"], ["$1,200.00"], ["x"]]).edit(
        "parse_numbers", range="Data!A1:A4"
    )
    cells = [(cell.value, cell.number_format) for (cell,) in book.saved()["Data"]["A1:A3"]]
    assert cells == [(5, "General"), (0.125, "0.0%"), (1200, '"$"#,##0.00')]
    assert change["warned"]["not_parsed"]["samples"] == [{"cell": "Data!A4", "value": "x"}]
    assert change["warned"]["units_mixed"]["units"] == ["$", "%"]


def test_a_sheet_is_read_from_its_header_and_a_missing_column_is_named(closed):
    closed.build(Data=[["Sales report"], [], ["Id ", "Region", "Qty"], ["1", "nord", 1], [], ["2", None, 2]])
    closed.edit("trim_text", range="Data")
    closed.edit("change_case", range="Data", case="upper")
    closed.edit("fill_blanks", range="Data", columns=["B"], value="?")
    assert [row[:2] for row in closed.rows("Data")] == [
        ["Sales report", None], [None, None], ["Id", "Region"], ["1", "NORD"], [None, None], ["2", "?"]
    ]  # fmt: skip
    refusal = closed.refused("trim_text", range="Data", columns=["Regoin"])
    assert refusal.code == "ITEM_NOT_FOUND" and '"nearest":"Region"' in refusal.message


def test_a_sheet_named_like_a_cell_is_meant_and_bold_is_kept(closed):
    closed.build(Other=[], Q1=[["Note"], [CellRichText("a ", TextBlock(InlineFont(b=True), "bold"))]])
    change = closed.edit("change_case", range="Q1", case="upper")
    assert closed.rows("Q1") == [["Note"], ["A BOLD"]]
    assert not change["warned"] and bold_parts(closed, "Q1") == {"A2": ["BOLD"]}


def bold_parts(book, sheet):
    cells = (cell for row in openpyxl.load_workbook(io.BytesIO(book.content()), rich_text=True)[sheet] for cell in row)
    return {
        cell.coordinate: [part.text for part in cell.value if isinstance(part, TextBlock) and part.font.b]
        for cell in cells
        if isinstance(cell.value, CellRichText)
    }


def test_cleaning_keeps_the_fonts_of_a_text_and_undo_restores_them(book):
    def rich(before, bold, after):
        return CellRichText(before, TextBlock(InlineFont(b=True), bold), after)

    # Enough rows that an open workbook is not asked about each.
    plain = [[f"row {number} ltd"] for number in range(210)]
    book.build(Data=[[rich("unit ", "price", " x")], [rich(" maße  m", "2", " ltd")], *plain])
    before = bold_parts(book, "Data")
    operations = [
        {"op": "change_case", "case": "upper"},
        {"op": "trim_text"},
        {"op": "replace_pattern", "pattern": "LTD$", "replace": "PLC"},
        {"op": "affix_text", "prefix": "# ", "columns": ["A"]},
        {"op": "normalize_headers", "case": "upper"},
    ]
    reply = book.agent.edit(book.path, *({"range": "Data"} | each for each in operations))
    assert not reply.data["warnings"]
    assert book.rows("Data")[:2] == [["UNIT PRICE X"], ["# MASSE M2 PLC"]]
    assert bold_parts(book, "Data") == {"A1": ["PRICE"], "A2": ["2"]}
    book.undo()
    assert bold_parts(book, "Data") == before


def test_a_copied_figure_brings_its_format_to_a_cell_that_has_none(closed):
    def finish(book):
        for cell, code in {"A2": "d-mmm", "A4": "d-mmm", "B2": "0%", "B4": "0.0%", "C4": "yyyy"}.items():
            book["Data"][cell].number_format = code

    day = datetime(2020, 8, 1)
    rows = [[day, 0.5, None, CellRichText("1", TextBlock(InlineFont(b=True), "2"))], [None, None, "x"], [day, 0.25]]
    closed.build(finish, Data=[["Shipped", "Share", "Last", "Count"], *rows])
    shipped = [{"column": "Shipped", "operator": "not_blank"}]
    closed.edit("update_rows_where", range="Data", where=shipped, values={"Last": {"column": "Shipped"}})
    closed.edit("fill_blanks", range="Data", columns=["Share"], source="below")
    closed.edit("derive_column", range="Data", source="Share", into="Copy")
    sheet = closed.saved()["Data"]
    assert [sheet[cell].number_format for cell in ("C2", "C4", "B3", "E2")] == ["d-mmm", "yyyy", "0.0%", "0%"]
    parsing = closed.edit("parse_numbers", range="Data", columns=["Count"])
    assert parsing["warned"]["text_formatting_lost"]["cells"] == ["Data!D2"]


def test_a_mapping_can_stay_in_the_workbook(closed):
    closed.build(Data=[["Code"], ["n"], ["w"]], Map=[["N", "Nord"], ["S", "Süd"]])
    change = closed.edit("map_values", range="Data", lookup="Map!A:B")
    assert closed.rows("Data") == [["Code"], ["Nord"], ["w"]]
    assert change["warned"]["values_not_mapped"]["samples"] == [{"cell": "Data!A3", "value": "w"}]


ORDERS = [["Id", "Qty", "Double"], ["a", 1, "=B2*2"], ["A", 1, "=B3*2"], ["b", True, "=B4*2"], ["b", 1, "=B5*2"]]


def test_rows_move_up_with_their_formulas_and_formats_and_the_table_shrinks(book):
    def finish(made):
        made["Data"].add_table(Table(displayName="Orders", ref="A1:C5"))
        made["Data"]["A4"].font, made["Data"]["B5"].number_format = Font(b=True), "0.00"

    book.build(finish, Data=ORDERS)
    change = book.edit("remove_duplicates", range="Orders", columns=["Id", "Qty"], move_to="Twice")
    assert (change["count"], change["remaining"]) == (1, 3)
    assert [(sample["row"], sample["same_as"]) for sample in change["samples"]] == [(3, 2)]
    assert book.rows("Data") == [*ORDERS[:2], ["b", True, "=B3*2"], ["b", 1, "=B4*2"]]
    assert book.rows("Twice") == [[*ORDERS[0], "Reason"], ["A", 1, 2, "Duplicate"]]
    sheet = book.saved()["Data"]
    assert (sheet["A3"].font.b, sheet["A4"].font.b, sheet["B4"].number_format) == (True, False, "0.00")
    assert sheet.tables["Orders"].ref == "A1:C4"
    book.undo()
    assert book.rows("Data") == ORDERS and book.saved()["Data"].tables["Orders"].ref == "A1:C5"


def test_a_totals_row_stays_the_last_of_its_table(book):
    book.build(Data=[["Id", "Qty"], ["a", 1], ["a", 2], ["b", 4]])
    book.edit("create_table", range="Data!A1:B4", name="Orders")
    book.edit("update_table", table="Orders", totals={"Qty": "sum"})
    book.edit("remove_duplicates", range="Orders", columns=["Id"], keep="last")
    assert book.read("range", range="Data!A2:B5")["values"] == [["a", 2], ["b", 4], ["Total", 6], [None, None]]
    assert book.saved()["Data"].tables["Orders"].ref == "A1:B4"


def test_rows_are_not_moved_away_from_their_notes_or_neighbours_without_force(closed):
    def finish(made):
        made["Data"]["A4"].comment = Comment("Check", "Clerk")

    closed.build(finish, Data=[["Id", "Name"], [1, "x"], [1, "x"], [2, "y"]])
    assert "beside" in closed.refused("remove_duplicates", range="Data!A1:A4").message
    assert "A4" in closed.refused("remove_duplicates", range="Data").message
    assert closed.edit("remove_duplicates", range="Data", force=True)["count"] == 1


def test_exceptions_gather_on_their_sheet_with_reasons(book):
    day = datetime(2026, 4, 3)
    book.build(Data=[["Day", "Qty"], [day, 5], ["soon", None], [], [day, 500], [day, 1.5]], Other=[["x"]])
    rules = [{"column": "Day", "type": "date"}, {"column": "Qty", "max": 100}]
    assert book.refused("move_exceptions", range="Data", rules=rules, to="Other").code == "INVALID_OPERATION"
    change = book.edit("move_exceptions", range="Data", rules=rules)
    assert change["reasons"] == {"Day is not a date": 1, "Qty is blank": 1, "Qty is above 100": 1}
    book.edit("move_exceptions", range="Data", rules=[{"column": "Qty", "type": "whole_number"}])
    assert book.rows("Data") == [["Day", "Qty"], [day, 5]]
    assert book.rows("Exceptions") == [
        ["Day", "Qty", "Reason"],
        ["soon", None, "Day is not a date; Qty is blank"],
        [day, 500, "Qty is above 100"],
        [day, 1.5, "Qty is not a whole number"],
    ]


def test_columns_are_split_and_joined_beside_a_table_once(book):
    table = Table(displayName="Parts", ref="A1:A3")
    book.build(lambda made: made["Data"].add_table(table), Data=[["Code"], ["007 - bolt - M4"], ["nut"]])
    split = {"range": "Parts", "column": "Code", "delimiter": "-", "into": ["No", "Rest"]}
    join = {"range": "Parts", "columns": ["Rest", "No"], "into": "Label", "separator": "/"}
    assert book.edit("split_column", **split)["warned"]["parts_missing"]["count"] == 1
    book.edit("join_columns", **join)
    assert book.edit("split_column", **split)["count"] == book.edit("join_columns", **join)["count"] == 0
    assert book.rows("Data") == [
        ["Code", "No", "Rest", "Label"],
        ["007 - bolt - M4", "007", "bolt - M4", "bolt - M4/007"],
        ["nut", "nut", None, "nut"],
    ]
    assert book.saved()["Data"].tables["Parts"].ref == "A1:D3"
    assert "force" in book.refused("join_columns", **join | {"into": "Code"}).fix


def test_replacing_asks_which_keeps_text_as_text_and_reaches_formulas_only_if_told(book):
    book.build(One=[["Acme\xa0Ltd", "x007", '="acme ltd"']], Two=[["ACME LTD and Acme Ltd"]])
    refusal = book.refused("replace_text", find="acme ltd", replace="Apex")
    assert refusal.code == "AMBIGUOUS_TARGET" and "3 times" in refusal.message and "Two!A1" in refusal.message
    assert book.edit("replace_text", find="acme ltd", replace=r"\1", all=True)["count"] == 3
    book.edit("replace_text", find="x", replace="", range="One!A1:C1")
    book.edit("replace_text", find="acme", replace="apex", look_in="formulas")
    assert book.rows("One") + book.rows("Two") == [[r"\1", "007", '="apex ltd"'], [r"\1 and \1"]]
    assert book.refused("replace_text", find="absent", replace="").code == "ITEM_NOT_FOUND"
