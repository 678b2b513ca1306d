"""Pivot tables and their slicers."""

from typing import Any

from office_mcp.selftest.case import Case
from office_mcp.selftest.cases.excel.builders import op, values
from office_mcp.selftest.cases.excel.tables import DATA, SALES, cells

PIVOT = {"op": "add_pivot_table", "source": "Sales", "at": "F1", "rows": ["Region"], "values": [{"field": "Amount"}]}
PUT = ["put_pivot_table"]
UPDATE = {"op": "update_pivot_table", "name": "PivotTable1"}
# Undo cannot take back the refresh, which changes nothing here.
CHANGE: Any = {"covers": ["change_pivot"], "undo": "lossy"}
SLICE: Any = {"covers": ["put_slicer"], "undo": "lossy"}
SLICER = op("add_slicer", pivot_tables=["PivotTable1"], field="Item", at="K2", selected=["a"])
SHARES = [
    {"field": "Amount", "name": kind, "show_as": kind}
    for kind in ("percent_of_total", "percent_of_row", "percent_of_column", "value")
]
DATED = values(
    "A1",
    [["Day", "Amount", "Cost"], *([{"date": day}, 40, 10] for day in ("2025-12-31", "2026-02-01", "2026-02-01"))],
)

CASES = [
    Case(
        "a pivot table with columns",
        [PIVOT | {"columns": ["Item"], "values": [{"field": "Amount", "number_format": "0.0"}]}],
        cells(F1="Sum of Amount", G2="a", F3="Nord", G3=10, H3=20, G4=None, I4=30, I5=60),
        SALES,
        covers=PUT,
    ),
    Case(
        "a pivot table with subtotals and two values",
        [
            PIVOT
            | {
                "source": "A1:C4",
                "rows": ["Region", "Item"],
                "values": [{"field": "Amount", "function": "average"}, {"field": "Item"}],
            }
        ],
        cells(H1="Average of Amount", I1="Count of Item", F2="Nord", F3=None, G3="b", F4="Nord Total", H4=15, I7=3),
        [DATA],
        covers=PUT,
    ),
    Case(
        "a pivot table with a filter",
        [PIVOT | {"filters": ["Item"]}],
        cells(F1="Item", G1="(All)", F3="Region", G6=60),
        SALES,
        covers=PUT,
    ),
    Case(
        "a refreshed pivot table",
        [{"op": "refresh_pivot_tables"}],
        cells(F3="Ost", G3=10, G5=60),
        [*SALES, PIVOT, values("A3", [["Ost"]])],
        covers=["refresh_pivot"],
        undo="lossy",
        loses=["cells/Sheet1/[FG][2-5]", "pivots/*/ref"],
    ),
    Case(
        "a deleted pivot table",
        [{"op": "delete_pivot_table", "name": "PivotTable1"}],
        lambda book: not book["pivots"] and cells(F1=None, G1=None, G6=None)(book),
        [*SALES, PIVOT | {"filters": ["Item"]}],
        covers=PUT,
        undo="none",
    ),
    Case(
        "a compact pivot table of shares, sorted by one",
        [
            PIVOT
            | {"rows": ["Region", "Item"], "values": SHARES, "layout": "compact", "total_row": False}
            | {"sort": [{"field": "Item", "by": "value", "descending": True}]}
        ],
        cells(F1="Row Labels", F2="Nord", G2=0.5, H2=1, J2=30, F3="b", J3=20, F4="a", F7=None),
        SALES,
        covers=PUT,
    ),
    Case(
        "a pivot table changed to an outline of one region",
        [
            UPDATE
            | {"rows": ["Region", "Item"], "layout": "outline", "subtotals": False}
            | {"values": [{"field": "Amount", "function": "max"}]}
            | {"sort": [{"field": "Item", "descending": True}], "items": [{"field": "Region", "show": ["nord"]}]}
        ],
        cells(G1="Item", H1="Max of Amount", F2="Nord", H2=None, G3="b", H3=20, G4="a", F5="Grand Total", H5=20),
        [*SALES, PIVOT],
        **CHANGE,
    ),
    Case(
        "a pivot table with a field moved across, an item hidden and the top one kept",
        [
            UPDATE
            | {"rows": ["Item"], "columns": ["Region"], "layout": "tabular", "total_column": False}
            | {"items": [{"field": "Item", "top": 1}, {"field": "Region", "hide": ["Nord"]}]}
        ],
        cells(F2="Item", F3="b", G3=30, H3=None, F4="Grand Total"),
        [*SALES, PIVOT | {"layout": "outline"}],
        **CHANGE,
    ),
    Case(
        "a pivot table with dates grouped and a calculated field",
        [
            UPDATE
            | {"group": [{"field": "Day", "by": ["years", "quarters", "months", "days"]}], "layout": "compact"}
            | {"calculated_fields": [{"name": "Profit", "formula": "=amount - Cost"}], "values": [{"field": "Profit"}]}
            | {"style": "PivotStyleMedium2", "source": "A1:C4"}
        ],
        cells(G1="Sum of Profit", F2="2025", G2=30, F6="2026", F7="Qtr1", F8="Feb", F9="1-Feb", G9=60, G10=90),
        [DATED, PIVOT | {"source": "A1:C3", "rows": ["Day"], "group": [{"field": "Day", "by": ["months"]}]}],
        file_only="Office.js has no groups, calculated fields, styles or new sources for pivot tables.",
        **CHANGE,
    ),
    Case(
        "a slicer",
        [SLICER | {"caption": "Which"}],
        lambda book: book["slicers"] == {"Item": "Which"} and cells(F2="Nord", G2=10, G3=10)(book),
        [*SALES, PIVOT],
        **SLICE,
    ),
    Case(
        "a slicer set to another item",
        [op("update_slicer", name="item", selected=["b"], width=100)],
        cells(G2=20, G4=50),
        [*SALES, PIVOT, SLICER],
        **SLICE,
    ),
    Case(
        "a deleted slicer",
        [op("delete_slicer", name="Item")],
        lambda book: not book["slicers"] and cells(G4=60)(book),
        [*SALES, PIVOT, SLICER],
        **SLICE,
    ),
]
