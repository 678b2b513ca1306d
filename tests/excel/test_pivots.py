"""Changing and refreshing pivot tables in a closed file, and their slicers, beyond the conformance cases."""

import shutil

import openpyxl
import pytest
from lxml import etree
from python_calamine import CalamineWorkbook

from office_mcp.selftest.cases.excel.builders import op, values
from tests.support.packages import new_findings, parts_of
from tests.support.shared import SHARED, shared_path

ORDERS = [
    ["Day", "Region", "Item", "Net sales", "Cost"],
    [{"date": "2025-11-03"}, "North", "a", 10, 5],
    [{"date": "2025-12-31"}, "South", "a", 30, 15],
    [{"date": "2026-01-15"}, "north", "b", 20, 15],
    [{"date": "2026-04-01"}, "West", None, 40, 10],
]
SALES = [{"field": "Net sales"}]


@pytest.fixture
def path(agent, folder):
    path = agent.create(folder / "book.xlsx")
    table = op("create_table", range="A1:E5", name="Orders")
    agent.edit(path, values("A1", ORDERS), table, op("add_sheet", name="Out"))
    return path


def pivot(at="Out!A1", **arguments):
    return op("add_pivot_table", source="Orders", at=at, **{"rows": ["Region"], "values": SALES} | arguments)


def update(name="PivotTable1", **arguments):
    return op("update_pivot_table", name=name, **arguments)


def shown(path, sheet="Out"):
    rows = CalamineWorkbook.from_path(path).get_sheet_by_name(sheet).to_python()
    return [kept for row in rows if (kept := [cell for cell in row if cell != ""])]


def require_valid(before, path):
    assert not (SHARED / "schemas").exists() or new_findings(before, path.read_bytes()) == []


def test_groups_follow_new_dates_and_can_be_changed_and_undone(agent, path):
    before, by_quarter = path.read_bytes(), [{"field": "day", "by": ["quarters", "years"]}]
    only_2026 = [{"field": "Years (Day)", "hide": [2025]}]
    agent.edit(path, pivot(rows=["Day"], group=by_quarter, items=only_2026, layout="compact"))
    assert shown(path)[1:] == [["2026", 60], ["Qtr1", 20], ["Qtr2", 40], ["Grand Total", 60]]
    assert openpyxl.load_workbook(path)["Out"]["A3"].alignment.indent == 1
    earlier = op("append_table_rows", table="Orders", rows=[[{"date": "2023-07-01"}, "East", "a", 1, 1]])
    agent.edit(path, earlier, op("refresh_pivot_tables"))
    grouped = shown(path)
    assert [row[0] for row in grouped[1:]] == ["2023", "Qtr3", "2026", "Qtr1", "Qtr2", "Grand Total"]
    bands = update(rows=["Net sales"], group=[{"field": "Net sales", "interval": 20, "start": 0}], layout="tabular")
    agent.edit(path, bands)
    assert shown(path)[1:] == [["0-19", 11], ["20-40", 90], ["Grand Total", 101]]
    agent.undo(path)
    ungrouped = agent.edit(path, update(group=[{"field": "Day"}]))
    assert len(shown(path)) == 7 and agent.read(path, "pivots")["pivots"][0]["rows"] == ["Day"]
    require_valid(before, path)
    agent.edit(path, values("H1", [["later"]]))
    agent.undo(edit=ungrouped.edit)
    assert shown(path) == grouped


def test_a_calculated_field_works_on_sums_and_shares_on_what_is_shown(agent, path):
    margin = {"name": "Margin", "formula": "=IF('net sales'=0,0,1-cost/'Net sales')"}
    summaries = [SALES[0] | {"name": "Share", "show_as": "percent_of_total"}, {"field": "Margin"}]
    top = [{"field": "Region", "hide": ["West"]}]
    agent.edit(path, pivot(values=summaries, calculated_fields=[margin], items=top, filters=["Item"]))
    third = pytest.approx(1 / 3)
    assert shown(path)[2:] == [["North", 0.5, third], ["South", 0.5, 0.5], ["Grand Total", 1, pytest.approx(25 / 60)]]
    agent.edit(path, update(items=[{"field": "Region", "top": 1}, {"field": "Item", "show": ["A"]}]))
    assert shown(path)[0] == ["Item", "a"] and shown(path)[2:] == [["South", 1, 0.5], ["Grand Total", 1, 0.5]]
    (found,) = agent.read(path, "pivots")["pivots"]
    assert found["items"] == [{"field": "Region", "top": 1, "by": "Share"}, {"field": "Item", "show": ["a"]}]
    assert found["values"][0]["number_format"] == "0.00%"


def test_one_slicer_filters_two_pivot_tables_through_refreshes_and_undo(agent, path):
    before = path.read_bytes()
    second = pivot("Out!E1", rows=["Item"], items=[{"field": "Item", "hide": [None]}])
    agent.edit(path, pivot(sort=[{"field": "Region", "descending": True}]), second)
    both = ["PivotTable1", "Out!PivotTable2"]
    agent.edit(path, op("add_slicer", pivot_tables=both, field="Region", at="Out!H1", selected=["North", "West"]))
    assert shown(path)[1:] == [["West", 40, "a", 10], ["North", 30, "b", 20], ["Grand Total", 70, "Grand Total", 30]]
    assert sum(name.startswith("xl/pivotCache/pivot") for name in parts_of(path.read_bytes())) == 1
    require_valid(before, path)
    # As in Excel, a new item stays out of a selection.
    agent.edit(path, values("Sheet1!B3", [["East"]]), op("refresh_pivot_tables", name="PivotTable2"))
    assert shown(path)[-1] == ["Grand Total", 70, "Grand Total", 30]
    chosen = agent.edit(path, op("update_slicer", name="Region", selected=["East"]))
    assert shown(path)[1:] == [["East", 30, "a", 30], ["Grand Total", 30, "Grand Total", 30]]
    assert agent.read(path, "pivots")["slicers"][0]["selected"] == ["East"]
    agent.edit(path, values("Sheet1!H1", [["later"]]))
    agent.undo(edit=chosen.edit)
    assert shown(path)[-1] == ["Grand Total", 70, "Grand Total", 30]
    assert "delete_slicer" in agent.refused(path, op("delete_pivot_table", name="PivotTable1")).fix
    agent.edit(path, op("delete_slicer", name="Region"), op("delete_pivot_table", name="PivotTable1"))
    assert shown(path)[1:] == [["a", 40], ["b", 20], ["Grand Total", 60]]
    assert not any(b"licer" in part for part in parts_of(path.read_bytes()).values())


def test_a_pivot_table_follows_new_columns_and_keeps_the_look_of_each_item(agent, path):
    agent.edit(path, pivot(), op("format_range", range="Out!A3:B3", bold=True))
    moved = op("insert_columns", sheet="Sheet1", at=2)
    agent.edit(path, moved, values("Sheet1!C2", [["East"]]), op("refresh_pivot_tables"))
    sheet = openpyxl.load_workbook(path)["Out"]
    assert [cell.value for row in sheet["A2:B5"] for cell in row if cell.font.b] == ["South", 30]


def test_mistakes_are_refused_with_their_cause(agent, path):
    agent.edit(path, pivot(), values("Out!D2", [["mine"]]))
    before = path.read_bytes()
    for arguments, cause in [
        ({}, "Nothing"),
        ({"rows": ["Regoin"]}, "Region"),
        ({"columns": ["Item"]}, "D2"),
        ({"sort": [{"field": "Item"}]}, "not where"),
        ({"items": [{"field": "Region", "show": ["Nort"]}]}, "North"),
        ({"items": [{"field": "Region", "hide": ["North", "South", "West"]}]}, "At least one"),
        ({"group": [{"field": "Region", "by": ["years"]}]}, "no dates"),
        ({"group": [{"field": "Region", "interval": 2}]}, "dates or numbers"),
        ({"calculated_fields": [{"name": "X", "formula": "=Net sales*2"}]}, "no such field"),
        ({"calculated_fields": [{"name": "X", "formula": '=WEBSERVICE("a")'}]}, "cannot call"),
        ({"calculated_fields": [{"name": "cost", "formula": "=1"}]}, "own name"),
        ({"source": "Sheet1!G1:H3"}, "header"),
    ]:
        assert cause in agent.refused(path, update(**arguments)).message, arguments
    assert path.read_bytes() == before


@pytest.mark.parametrize("name", ["calamine_pivots", "openxlsx2_loadExample"])
def test_a_refresh_gives_the_cells_that_excel_stored(agent, folder, name):
    path = shutil.copyfile(shared_path(f"corpus/xlsx/{name}.xlsx"), folder / "a.xlsx")
    before, sheets = path.read_bytes(), {each["sheet"] for each in agent.read(path, "pivots")["pivots"]}
    stored = {sheet: shown(path, sheet) for sheet in sheets}
    assert set(agent.edit(path, op("refresh_pivot_tables")).kinds("changes")) == {"pivot_table_refreshed"}
    for sheet, rows in stored.items():
        assert shown(path, sheet) == [pytest.approx(row) for row in rows]
    require_valid(before, path)


def test_a_change_to_excels_own_pivot_table_keeps_what_it_does_not_name(agent, folder):
    path = shutil.copyfile(shared_path("corpus/xlsx/calamine_pivots.xlsx"), folder / "a.xlsx")
    before, first = path.read_bytes(), agent.read(path, "pivots")["pivots"][0]
    agent.edit(path, update(first["name"], sheet=first["sheet"], total_row=False))
    assert agent.read(path, "pivots")["pivots"][0] == first | {"total_row": False, "range": "PivotSheet1!A1:E4"}
    old, new = (
        etree.fromstring(parts_of(each)["xl/pivotTables/pivotTable1.xml"]) for each in (before, path.read_bytes())
    )
    assert dict(new.attrib) == dict(old.attrib) | {"rowGrandTotals": "0"}
    assert [child.tag for child in new] == [child.tag for child in old]


def test_a_slicer_goes_with_the_sheet_of_its_last_pivot_table_and_only_by_force(agent, path):
    before, both = path.read_bytes(), ["Out!PivotTable1", "More!PivotTable2"]
    slicer = op("add_slicer", pivot_tables=both, field="Region", at="Sheet1!H1")
    agent.edit(path, op("add_sheet", name="More"), pivot(), pivot("More!A1"), slicer)
    agent.edit(path, op("delete_sheet", sheet="More"))
    assert len(agent.read(path, "pivots")["slicers"]) == 1
    refusal = agent.refused(path, op("delete_sheet", sheet="Out"))
    assert refusal.code == "CHECK_FAILED" and refusal.quote["references"][0]["in"] == "slicer"
    agent.edit(path, op("delete_sheet", sheet="Out", force=True))
    assert not any(b"licer" in part for part in parts_of(path.read_bytes()).values())
    require_valid(before, path)


def test_dates_widen_a_column_unless_someone_sized_it(agent, path):
    sized = op("set_column_width", range="Out!E:E", width=30)
    agent.edit(path, sized, pivot(rows=["Day"]), pivot("Out!E1", rows=["Day"]))
    columns = openpyxl.load_workbook(path)["Out"].column_dimensions
    assert sorted(columns) == ["A", "E"] and columns["A"].width > len("2025-11-03") and columns["E"].width < 6
