from datetime import datetime

import pytest

SALES = [
    ["Sales by day"],
    ["Region", "Day", "Amount"],
    ["Nord", datetime(2026, 1, 5), 0.1],
    ["nord", datetime(2026, 4, 1, 9), 0.2],
    [],
    ["Süd", datetime(2026, 4, 30), "=C3*100"],
    [None, datetime(2026, 2, 1), "7"],
    ["Total", None, "=SUM(C3:C7)"],
]
BY_REGION = {"range": "Sales", "group_by": ["Region"], "aggregates": [{"column": "Amount"}, {"function": "count"}]}


def test_groups_leave_out_titles_and_totals_and_say_so(book):
    answer = book.build(Sales=SALES).read("query", **BY_REGION)
    assert answer["columns"] == ["Region", "Sum of Amount", "Count"]
    assert answer["rows"] == [["Nord", 0.3, 2], ["Süd", 10, 1], [None, 7, 1]]
    assert answer["totals"] == {"Sum of Amount": 17.3, "Count": 4}
    as_text, total = answer["warnings"]
    assert (as_text["kind"], as_text["count"], total["row"]) == ("numbers_stored_as_text", 1, 8)


@pytest.mark.parametrize(
    ("options", "rows"),
    [
        ({"where": [{"column": "Region", "value": "NORD"}]}, [3, 4]),
        ({"where": [{"column": "Day", "operator": ">=", "value": "2026-04-01"}]}, [4, 6]),
        ({"where": [{"column": "Amount", "operator": ">", "value": 0.1}]}, [4, 6, 7]),
        ({"where": [{"column": "Region", "operator": "not_in", "value": ["nord"]}]}, [6, 7]),
        ({"where": [{"column": "A", "operator": "blank"}, {"column": "C", "value": 10}], "match": "any"}, [6, 7]),
        ({"sort": [{"column": "Region", "descending": True}, {"column": "Day", "descending": True}]}, [6, 4, 3, 7]),
        ({"columns": ["Region"], "offset": 3, "limit": 5}, [7]),
    ],
)
def test_rows_are_filtered_and_sorted(closed, options, rows):
    assert closed.build(Sales=SALES).read("query", range="Sales", **options)["sheet_rows"] == rows


def test_dates_group_by_period(closed):
    aggregates = [{"function": "max", "column": "Day"}, {"function": "count_distinct", "column": "Region", "name": "N"}]
    options = {"group_by": [{"column": "Day", "by": "quarter"}], "sort": [{"column": "N", "descending": True}]}
    answer = closed.build(Sales=SALES).read("query", range="Sales", aggregates=aggregates, **options)
    assert answer["rows"] == [["2026-Q2", {"date": "2026-04-30"}, 2], ["2026-Q1", {"date": "2026-02-01"}, 1]]


def test_a_summary_replaces_its_earlier_self_and_nothing_else(book):
    book.build(Sales=SALES, Notes=[[], [None, "mine"]])
    book.edit("write_summary", **BY_REGION, to="Summary", total=True)
    assert book.rows("Summary")[1:] == [["Nord", 0.3, 2], ["Süd", 10, 1], [None, 7, 1], ["Total", 17.3, 4]]
    book.edit("write_summary", **BY_REGION, to="Summary", where=[{"column": "Region", "value": "Süd"}])
    assert book.rows("Summary") == [["Region", "Sum of Amount", "Count"], ["Süd", 10, 1]]
    assert "Notes!B2" in book.refused("write_summary", **BY_REGION, to="Notes").message


def test_a_repeated_summary_leaves_nothing_below_an_empty_row(closed):
    closed.build(Data=[["Id", "Note"], [1, "a"], [2, None], [3, "c"]])
    listing = {"range": "Data", "columns": ["Note"], "to": "Out"}
    change = closed.edit("write_summary", **listing)
    assert (change["count"], change["warned"]["empty_rows_left_out"]["count"]) == (2, 1)
    closed.edit("write_summary", **listing, where=[{"column": "Id", "value": 1}])
    assert closed.rows("Out") == [["Note"], ["a"]]


def test_a_profile_names_what_needs_cleaning(book):
    rows = [[f"{n:03}", " Nord" if n else "NORD", f"{n + 1}/4/2026", n or 900] for n in range(14)]
    rows[1][2], rows[2][3] = "31/2/2026", "1,5"
    profile = book.build(Data=[["Id", "Region", "Day", "Qty"], *rows, rows[-1]]).read("profile", range="Data")
    assert (profile["rows"], profile["duplicate_rows"]) == (15, 1)
    findings = [{each["kind"]: each["count"] for each in column["findings"]} for column in profile["columns"]]
    assert findings == [
        {"codes": 15},
        {"stray_spaces": 14, "case_variants": 15},
        {"dates_as_text": 14, "impossible_dates": 1},
        {"numbers_as_text": 1, "outliers": 1},
    ]
    day, quantity = profile["columns"][2:]
    assert (day["findings"][0]["order"], quantity["findings"][0]["decimal"]) == ("dmy", ",")
    assert quantity["types"] == {"number": 14, "text": 1} and quantity["numbers"]["sum"] == 1002


def test_find_looks_in_values_results_and_formulas(book):
    book.build(Sales=SALES, Long=[["x" * 5000 + " Su\u0308d"]])

    def cells(**options):
        return [match["cell"] for match in book.read("find", **options)["matches"]]

    assert cells(find="nord") == ["Sales!A3", "Sales!A4"]
    assert cells(find="nord", match_case=True, range="Sales!A1:C8") == ["Sales!A4"]
    assert cells(find="sum(") == cells(find="10.3", whole_cell=True) == ["Sales!C8"]
    assert cells(find="sum(", look_in="values") == []
    assert cells(find="2026-04") == ["Sales!B4", "Sales!B6"]
    long = book.read("find", find="süd")["matches"][1]["value"]
    assert len(long) < 250 and long.endswith("Su\u0308d")
