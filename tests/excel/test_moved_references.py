"""A plan or an undo that points at cells by address never lands on others, and never moves a shape that was moved."""

import openpyxl
import pytest

from office_mcp.selftest.cases.excel.builders import op

ROWS = [["Item", "Q1", "Q2"], ["Rent", 1, 2], ["Wages", 6, -5], ["Fees", 7, 8], ["Total", "=SUM(B2:B4)", None]]
CHART = op("add_chart", data="S!A1:B4", kind="waterfall", name="Bridge")
SPARKLINES = op("add_sparklines", range="S!D2:D4", data="B2:C4")
GROUP = op("group_rows", sheet="S", at=2, count=3)
PRINT_AREA = op("set_page", sheet="S", print_area="A1:C5")
NEW_ROW = op("insert_rows", sheet="S", at=1)


@pytest.fixture
def book(folder):
    workbook = openpyxl.Workbook()
    workbook.active.title = "S"
    for row in ROWS:
        workbook.active.append(row)
    workbook.save(path := folder / "book.xlsx")
    return path


@pytest.mark.parametrize(
    ("making", "removing"),
    [
        (CHART, op("delete_chart", chart="Bridge")),
        (SPARKLINES, op("delete_sparklines", range="S!D2:D4")),
        (GROUP, op("ungroup_rows", sheet="S", at=2, count=3)),
        (PRINT_AREA, op("set_page", sheet="S", print_area="")),
        (op("define_name", name="Wages", refers_to="=S!$B$3"), op("delete_name", name="Wages")),
    ],
    ids=lambda operation: operation["op"],
)
def test_what_was_removed_comes_back_only_on_its_own_cells(agent, book, making, removing):
    plan = agent.preview(book, making).plan
    agent.edit(book, NEW_ROW)
    assert agent.call("office_edit", plan=plan).code == "STALE_PLAN"
    agent.undo(book)

    agent.edit(book, making)
    removal = agent.edit(book, removing).edit
    agent.edit(book, op("set_values", range="S!B3", values=[[60]]))
    agent.edit(book, NEW_ROW)
    assert agent.call("office_undo", edit=removal).code == "CONFLICT"
    agent.undo(book)
    assert agent.undo(edit=removal).data["changes"][0]["method"] == "inverse"


def test_undo_keeps_a_later_move_of_a_shape(agent, book):
    agent.edit(book, op("add_text_box", at="S!F1", text="Draft", name="Note"))
    bolding = agent.edit(book, op("format_shape", shape="Note", bold=True)).edit
    moving = agent.edit(book, op("format_shape", shape="Note", at="S!F9")).edit
    agent.edit(book, op("format_shape", shape="Note", at="S!H20"))
    assert "place or size" in agent.call("office_undo", edit=moving).message
    agent.undo(edit=bolding)
    (shape,) = agent.read(book, "shapes")["shapes"]
    assert (shape["at"], bool(shape.get("bold"))) == ("H20", False)


def test_a_data_table_keeps_its_edges_and_is_copied_as_values(agent, book):
    edges = op("set_formulas", range="S!F7", formulas=[["=B5", 10], [100, None], [200, None]])
    agent.edit(book, edges, op("add_data_table", range="S!F7:G9", row_input="S!B2", column_input="S!B3"))
    for parting in (
        op("insert_rows", sheet="S", at=8),
        op("insert_columns", sheet="S", at="G"),
        op("delete_rows", sheet="S", at=7),
    ):
        assert "first row or column" in agent.refused(book, parting).message
    agent.edit(book, op("copy_range", source="S!F7:G9", destination="S!J7"), NEW_ROW)
    assert [row[0].value for row in openpyxl.load_workbook(book)["S"]["K9:K10"]] == [117, 217]
