"""Native data tables, and sensitivity tables that say when they are out of date."""

import openpyxl
import pytest

from office_mcp.selftest.cases.excel.builders import formulas, op, values

MODEL = [["Case", 1, None], ["Price", 10, 20], ["Units", 3, None], ["Sales", "=OFFSET(A2,0,B1)*B3", None]]
CASES = op("write_sensitivity", output="Sheet1!B4", rows={"input": "Sheet1!B1", "values": [1, 2]})


@pytest.fixture
def path(agent, folder):
    agent.edit(path := agent.create(folder / "book.xlsx"), formulas("A1", MODEL))
    return path


def stored(path, range, sheet="Sheet1"):
    return [cell.value for row in openpyxl.load_workbook(path, data_only=True)[sheet][range] for cell in row]


def test_a_data_table_follows_every_case_moves_with_its_rows_and_comes_back_after_a_clearing(agent, path):
    agent.edit(
        path, formulas("E1", [[None, 1, 2], ["=B4", None, None]]), op("add_data_table", range="E1:G2", row_input="B1")
    )
    agent.edit(path, values("C2", [[50]]), op("insert_rows", sheet="Sheet1", at=1))
    assert stored(path, "F3:G3") == [30, 150]
    assert agent.read(path, "data_tables")["data_tables"] == [{"range": "Sheet1!F3:G3", "row_input": "B2"}]
    assert "whole array" in agent.refused(path, values("F3", [[1]])).fix
    cleared = agent.edit(path, op("clear_range", range="F3:G3"))
    agent.edit(path, values("B4", [[4]]))
    agent.undo(edit=cleared.edit)
    assert stored(path, "F3:G3") == [40, 200]
    assert "not_calculated" in agent.edit(path, formulas("B5", [["=MYMACRO(B2)"]])).kinds("warnings")
    assert stored(path, "F3:G3") == [None, None]


def test_a_data_table_that_would_be_wrong_is_refused(agent, path):
    agent.edit(path, formulas("E1", [[None, "=B4"], ["=B3", None], [4, "mine"]]), op("add_sheet", name="Other"))
    for arguments, cause in [
        ({}, "Give"),
        ({"column_input": "Other!A1"}, "same sheet"),
        ({"column_input": "B4"}, "typed cell"),
        ({"column_input": "B3"}, "trial values depend"),
        ({"row_input": "B1", "column_input": "B2"}, "no formula"),
        ({"column_input": "B1"}, "overwrite"),
    ]:
        assert cause in agent.refused(path, op("add_data_table", range="Sheet1!E1:F3", **arguments)).message


def test_written_values_say_when_any_case_is_out_of_date(agent, path):
    agent.edit(path, CASES | {"to": "Cases"}, CASES | {"to": "Record", "kind": "values"})
    assert stored(path, "A1:B3", "Cases") == stored(path, "A1:B3", "Record") == ["Case", "Sales", 1, 30, 2, 60]
    # The present case does not read this cell.
    effects = agent.edit(path, values("Sheet1!C2", [[21]])).data["effects"]
    assert (effects[0]["cell"], effects[0]["after"][:11]) == ("Cases!A1", "OUT OF DATE")
    agent.edit(path, CASES | {"to": "Cases"})
    assert stored(path, "A1:B3", "Cases") == ["Case", "Sales", 1, 30, 2, 63]


def test_a_sensitivity_table_can_be_a_data_table(agent, path):
    live = CASES | {"kind": "data_table", "columns": {"input": "B3", "values": [1, 5]}}
    assert "same sheet" in agent.refused(path, live | {"to": "Cases"}).message
    agent.edit(path, live | {"to": "Sheet1!E1"}, values("C2", [[21]]))
    assert stored(path, "E1:G3") == [30, 1, 5, 1, 10, 50, 2, 21, 105]
