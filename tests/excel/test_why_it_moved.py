"""The compare view's explanations, against shares that are worked out here without the product."""

import random
from itertools import permutations

import openpyxl
import pytest
from openpyxl.workbook.defined_name import DefinedName

from office_mcp.excel.analysis.attribution import explanation
from tests.jobs import monthly_report


def save(path, rows, title="Model", **names):
    book = openpyxl.Workbook()
    book.active.title = title
    for row in rows:
        book.active.append(row)
    for name, formula in names.items():
        book.defined_names[name] = DefinedName(name, attr_text=formula)
    book.save(path)
    return path


@pytest.fixture
def explain(agent, folder):
    def run(old, new, **options):
        earlier, later = save(folder / "old.xlsx", old), save(folder / "new.xlsx", new)
        return agent.read(later, "compare", other=earlier, explain=True, **options)["outputs"]

    return run


def amounts(output):
    assert sum(cause["amount"] for cause in output["causes"]) == pytest.approx(output["after"] - output["before"])
    assert sum(cause["share"] for cause in output["causes"]) == pytest.approx(1)
    return {cause.get("label", cause["kind"]): cause["amount"] for cause in output["causes"]}


def over_every_order(function, old, new):
    orders, totals = list(permutations(old)), dict.fromkeys(old, 0)
    for order in orders:
        state = dict(old)
        for name in order:
            before, state[name] = function(**state), new[name]
            totals[name] += function(**state) - before
    return {name: total / len(orders) for name, total in totals.items()}


def test_inputs_a_formula_and_new_and_removed_rows_share_the_change(explain):
    old = [["Price", 10], ["Units", 100], ["Tax", 0.2], ["Rent", 100], ["Travel", 30], ["Wages", 200]]
    old += [["Costs", "=SUM(B4:B6)"], ["Sales", "=B1*B2"], ["Profit", "=(B8-B7)*(1-B3)"]]
    new = [["Plan for 2027"], [], ["Price", None, 12], ["Units", None, 110], ["Tax", None, 0.25], ["Rent", None, 100]]
    new += [["Wages", None, 200], ["Marketing", None, 80], ["Costs", None, "=SUM(C6:C8)"]]
    new += [["Sales", None, "=C3*C4*0.9"], ["Profit", None, "=(C10-C9)*(1-C5)"]]
    (profit,) = explain(old, new)
    assert (profit["range"], profit["was_at"], profit["before"], profit["after"]) == ("Model!C11", "Model!B9", 536, 606)
    assert amounts(profit) == pytest.approx(
        over_every_order(
            lambda **at: (
                (at["Price"] * at["Units"] * at["Sales"] - 300 - at["Travel"] - at["Marketing"]) * (1 - at["Tax"])
            ),
            {"Price": 10, "Units": 100, "Tax": 0.2, "Sales": 1, "Travel": 30, "Marketing": 0},
            {"Price": 12, "Units": 110, "Tax": 0.25, "Sales": 0.9, "Travel": 0, "Marketing": 80},
        )
    )
    kinds = {cause["label"]: cause["kind"] for cause in profit["causes"]}
    assert [kinds[label] for label in ("Sales", "Travel", "Marketing")] == ["formula", "rows_removed", "rows_added"]


def test_moving_and_renaming_explain_nothing_and_a_backup_is_a_version(agent, folder):
    rows = [["Price", 10], ["Units", 100], ["Sales", "=B1*B2*Uplift"], ["Twice", "=B3*2"]]
    book = save(folder / "book.xlsx", rows, Sales="Model!$B$3", Uplift="1")
    first = agent.edit(
        book,
        {"op": "insert_rows", "sheet": "Model", "at": 2, "count": 3},
        {"op": "rename_sheet", "sheet": "Model", "name": "My plan"},
    ).edit
    assert agent.read(book, "compare", other=first, explain=True)["outputs"] == []
    agent.edit(
        book,
        {"op": "set_values", "range": "'My plan'!B1", "values": [[12]]},
        {"op": "define_name", "name": "Uplift", "refers_to": "=1.5"},
    )
    saved = book.read_bytes()
    sales, twice = agent.read(book, "compare", other=first, explain=True)["outputs"]
    assert (sales["name"], amounts(sales), amounts(twice)) == (
        "Sales",
        {"name": 550, "Price": 250},
        {"name": 1100, "Price": 500},
    )
    assert agent.read(book, "compare", other=first, outputs=["Sales"])["outputs"] == [sales]
    assert book.read_bytes() == saved


def test_many_causes_and_a_row_inserted_among_like_ones(explain):
    chance = random.Random(21)
    old = [[chance.choice("NS"), chance.randint(1, 999), chance.randint(1, 99)] for _ in range(60)]
    new = [list(row) for row in old]
    expected = {}
    for at in range(3, 60, 10):
        new[at][1:] = old[at][1] + 5, old[at][2] + 2
        row = at + 1 + (at >= 30)
        expected |= {f"Model!B{row}": 5 * (old[at][2] + 1), f"Model!C{row}": 2 * (old[at][1] + 2.5)}
    new.insert(30, ["N", 7, 3])
    (total,) = explain(*([*rows, ["Total", f"=SUMPRODUCT(B1:B{len(rows)},C1:C{len(rows)})"]] for rows in (old, new)))
    assert total["method"] == "two_orders"
    found = {cause["range"]: cause["amount"] for cause in total["causes"]}
    assert found == pytest.approx(expected | {"Model!A31:C31": 21})


def test_what_cannot_be_divided_is_named(explain, monkeypatch):
    def model(a, b):
        return [
            ["a", a],
            ["b", b],
            ["Ratio", "=B1/(B1-B2)"],
            ["Word", '=IF(B1>2,"high","low")'],
            ["Add-in", "=_xll.F(B1)"],
        ]

    outputs = {each["label"]: each for each in explain(model(2, 1), model(3, 2))}
    assert not any("causes" in each for each in outputs.values())
    assert "only some of the changes" in outputs["Ratio"]["unexplained"]
    assert [each["label"] for each in outputs["Word"]["depends_on"]] == ["a"]
    assert "cannot be calculated" in outputs["Add-in"]["unexplained"]
    monkeypatch.setattr(explanation, "SECONDS", 0)
    assert "limit" in explain(model(2, 1), model(3, 2), outputs=["B3"])[0]["unexplained"]


def test_a_month_appended_to_a_table_is_the_cause(agent, folder):
    monthly_report.workbook(book := folder / "Monthly.xlsx")
    row = {"Month": {"date": "2027-03-01"}, "Revenue": 1_260_000, "Costs": 880_000}
    edit = agent.edit(book, {"op": "append_table_rows", "table": "Actuals", "rows": [row]}).edit
    (revenue,) = agent.read(book, "compare", other=edit, outputs=["Revenue"])["outputs"]
    assert [(cause["kind"], cause["amount"]) for cause in revenue["causes"]] == [("rows_added", 60_000)]
