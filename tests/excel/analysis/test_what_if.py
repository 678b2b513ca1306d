import math

import pytest
from openpyxl.workbook.defined_name import DefinedName

from office_mcp.excel.analysis.root_finding import find_root

ANYWHERE = (-math.inf, math.inf)


@pytest.fixture
def model():
    def named(made):
        made.defined_names["Price"] = DefinedName("Price", attr_text="Inputs!$B$1")

    inputs = [["Price", 10], ["Units", 100], ["Unused", 1]]
    return {"finish": named, "Inputs": inputs, "Model": [["Profit", "=(Price-4)*Inputs!B2"], ["Ratio", "=1/(Price-5)"]]}


@pytest.mark.parametrize(
    ("miss", "start", "bounds", "root"),
    [
        (lambda x: 3 * x - 7e9, 0, ANYWHERE, 7e9 / 3),
        (lambda x: x * x - 4, 1, ANYWHERE, 2),
        (lambda x: x * x - 4, 1, (-5, 0), -2),
        (lambda x: None if x == 0.1 else 1 / (0.1 - x) - 500, 0.02, ANYWHERE, 0.098),
        (lambda x: None if x <= 0 else math.log(x) + 6, 5, ANYWHERE, math.exp(-6)),
        (lambda x: max(0, x - 1000) - 5, 1, ANYWHERE, 1005),
        (lambda x: math.atan(x - 3), 60, ANYWHERE, 3),
    ],
)
def test_roots_are_found_past_flats_poles_and_errors(miss, start, bounds, root):
    assert find_root(miss, start, bounds, 1e-6) == pytest.approx(root, rel=1e-5)


def test_a_goal_is_found_without_a_change_and_written_on_request(book, model):
    goal = {"output": "Model!B1", "target": 1000, "input": "Price"}
    found = book.build(**model).read("goal_seek", **goal)
    assert found["found"] and found["input"] == {"range": "Inputs!B1", "before": 10, "after": 14}
    assert book.rows("Inputs")[0] == ["Price", 10]
    assert book.edit("seek_goal", **goal)["output"] == {"range": "Model!B1", "before": 600, "after": 1000}
    assert book.rows("Inputs")[0] == ["Price", 14]


def test_a_goal_out_of_reach_is_not_written(closed, model):
    closed.build(**model)
    assert "nearest" in closed.refused("seek_goal", output="Model!B1", target=1000, input="Price", max=12).message
    assert "same for every value" in closed.refused("seek_goal", output="Model!B1", target=1, input="Inputs!B3").message
    assert "holds a formula" in closed.refused("seek_goal", output="Model!B1", target=1, input="Model!B2").message
    assert "no formula" in closed.refused("seek_goal", output="Price", target=1, input="Inputs!B2").message


def test_sensitivity_to_one_input_and_to_two(book, model):
    prices = {"input": "Price", "values": [5, 6]}
    one = book.build(**model).read("sensitivity", output=["Model!B1", "Model!B2"], rows=prices)
    assert one["results"] == [[100, {"error": "#DIV/0!"}], [200, 1]]
    units = {"input": "Inputs!B2", "values": [1, 2, 3]}
    book.edit("write_sensitivity", output="Model!B1", rows=prices, columns=units, to="Cases")
    written = book.read("range", range="Cases!A1:D3")["values"]
    assert written == [["Profit: Price down, Units across", 1, 2, 3], [5, 1, 2, 3], [6, 2, 4, 6]]
    assert book.rows("Inputs") == model["Inputs"]
    unused = book.read("sensitivity", output="Model!B1", rows=prices, columns=units | {"input": "Inputs!B3"})
    assert [warning["range"] for warning in unused["warnings"]] == ["Inputs!B3"]
