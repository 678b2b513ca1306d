"""Undoing the deletion of rows and columns in a closed file that has changed since."""

import openpyxl
import pytest
from lxml import etree

from office_mcp.selftest.cases.excel.builders import op, values
from tests.support.packages import parts_of


def sparkline_groups(path):
    sheet = etree.fromstring(parts_of(path.read_bytes())["xl/worksheets/sheet1.xml"])
    return [sorted(tuple(line.itertext()) for line in group) for group in sheet.iter("{*}sparklines")]


@pytest.mark.filterwarnings("ignore:Sparkline Group extension")
def test_sparklines_breaks_fonts_and_groups_come_back_beside_later_work(agent, folder):
    path = agent.create(folder / "book.xlsx")
    agent.edit(
        path,
        values("B1", [[1, 2, 3]] * 5),
        op("set_rich_text", cell="A3", runs=[{"text": "Net "}, {"text": "sales", "bold": True}]),
        op("add_sparklines", range="E1:E5", data="B1:D5", maximum="shared"),
        op("set_page", sheet="Sheet1", row_breaks=[3]),
        op("group_rows", sheet="Sheet1", at=3, count=1),
    )
    drawn = sparkline_groups(path)
    deletions = [
        op("delete_rows", sheet="Sheet1", at=3),
        op("delete_columns", sheet="Sheet1", at="D"),
        op("delete_columns", sheet="Sheet1", at="E"),
    ]
    for number, deletion in enumerate(deletions):
        deleted = agent.edit(path, deletion)
        assert sparkline_groups(path) != drawn
        agent.edit(
            path, op("add_sheet", name=f"Later{number}") if number else op("set_page", sheet="Sheet1", row_breaks=[9])
        )
        undone = agent.undo(edit=deleted.edit)
        assert sparkline_groups(path) == drawn and undone.data["warnings"] == []
    sheet = openpyxl.load_workbook(path, rich_text=True)["Sheet1"]
    assert [each.id + 1 for each in sheet.row_breaks.brk] == [3, 10]
    assert sheet["A3"].value[1].font.b and sheet.row_dimensions[3].outlineLevel == 1
