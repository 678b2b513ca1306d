"""Every value of Excel's enumerations, many to a case.

Each table gives what ISO 29500 stores for our word. The cases are built from the declared values, so one that has no
entry here fails at once.
"""

from pathlib import Path
from typing import get_args

import openpyxl
from openpyxl.worksheet.datavalidation import DataValidation

from office_mcp.excel.cells.format_properties import Edge, FormatProperties, LineStyle, Underline
from office_mcp.excel.package.pivots.settings import Function
from office_mcp.excel.primitives.filters import Test
from office_mcp.excel.primitives.protection import Permission
from office_mcp.excel.primitives.shared.operands import Comparison
from office_mcp.model.arguments import Json
from office_mcp.selftest.case import Case
from office_mcp.selftest.cases.excel.builders import op, rule, validation, values
from office_mcp.selftest.cases.excel.charts import CHART, DATA

COMPARISONS = {
    "between": "between",
    "not_between": "notBetween",
    "equals": "equal",
    "not_equals": "notEqual",
    "greater_than": "greaterThan",
    "less_than": "lessThan",
    "at_least": "greaterThanOrEqual",
    "at_most": "lessThanOrEqual",
}
ICONS = {
    "traffic_lights": "3TrafficLights1",
    "arrows": "3Arrows",
    "flags": "3Flags",
    "symbols": "3Symbols",
    "five_arrows": "5Arrows",
    "five_ratings": "5Rating",
}
UNDERLINES = {
    "none": None,
    "single": "single",
    "double": "double",
    "single_accounting": "singleAccounting",
    "double_accounting": "doubleAccounting",
}
HORIZONTAL = {"general": None, "center_across": "centerContinuous"}
HORIZONTAL |= {word: word for word in ("left", "center", "right", "fill", "justify", "distributed")}
VERTICAL = {"bottom": None} | {word: word for word in ("top", "center", "justify", "distributed")}
LINES = {word: word for word in ("thin", "medium", "thick", "dashed", "dotted", "double", "hair", "none")} | {
    "medium_dashed": "mediumDashed",
    "dash_dot": "dashDot",
    "medium_dash_dot": "mediumDashDot",
    "dash_dot_dot": "dashDotDot",
    "medium_dash_dot_dot": "mediumDashDotDot",
    "slant_dash_dot": "slantDashDot",
}
EDGES = {
    "top": ("B2", "top"),
    "bottom": ("B3", "bottom"),
    "left": ("B2", "left"),
    "right": ("C2", "right"),
    "inside_horizontal": ("B2", "bottom"),
    "inside_vertical": ("B2", "right"),
}
"""A cell of B2:C3 that gets each edge, and on which side."""
CHARTS = {
    "stacked_column": ["barChart", "col", "stacked"],
    "percent_column": ["barChart", "col", "percentStacked"],
    "bar": ["barChart", "bar", "clustered"],
    "stacked_bar": ["barChart", "bar", "stacked"],
    "stacked_line": ["lineChart", "stacked"],
    "area": ["areaChart", "standard"],
    "percent_area": ["areaChart", "percentStacked"],
}
LEGENDS = {"left": "l", "right": "r", "top": "t", "bottom": "b", "none": None}
FORBIDDEN = {
    "format_cells": "formatCells",
    "format_columns": "formatColumns",
    "format_rows": "formatRows",
    "insert_columns": "insertColumns",
    "insert_rows": "insertRows",
    "insert_hyperlinks": "insertHyperlinks",
    "delete_columns": "deleteColumns",
    "delete_rows": "deleteRows",
    "sort": "sort",
    "filter": "autoFilter",
    "pivot_tables": "pivotTables",
    "edit_objects": "objects",
    "edit_scenarios": "scenarios",
}
"""The attribute that is set when a permission is withheld."""
SELECTIONS = {"all": [], "unlocked": ["selectLockedCells"], "none": ["selectLockedCells", "selectUnlockedCells"]}
FUNCTIONS = {word: word for word in ("sum", "count", "average", "min", "max", "product", "var")}
FUNCTIONS |= {"count_numbers": "countNums", "stdev": "stdDev"}
TESTS = {
    "equals": [("equal", "5")],
    "not_equals": [("notEqual", "5")],
    "greater_than": [("greaterThan", "5")],
    "at_least": [("greaterThanOrEqual", "5")],
    "less_than": [("lessThan", "5")],
    "at_most": [("lessThanOrEqual", "5")],
    "between": [("greaterThanOrEqual", "5"), ("lessThanOrEqual", "7"), "and"],
    "contains": [("equal", "*5*")],
    "not_contains": [("notEqual", "*5*")],
    "starts_with": [("equal", "5*")],
    "ends_with": [("equal", "*5")],
}


def bounds(comparison: str) -> list[int]:
    return [5, 7] if comparison.endswith("between") else [5]


def choices_of(field: str) -> tuple[str, ...]:
    """Of one of `FormatProperties`'s optional enumerations."""
    return get_args(get_args(FormatProperties.model_fields[field].annotation)[0])


def validations_case() -> Case:
    compared = dict(zip("ABCDEFGH", get_args(Comparison), strict=True))
    others: dict[str, tuple[Json, object]] = {
        "A3": (validation("A3", "time", {"time": "09:30"}, operator="at_least"), ("time", "stop")),
        "B3": (validation("B3", "text_length", 1, 9, alert="information"), ("textLength", "information")),
        "C3": (validation("C3", "decimal", 1, 9, alert="warning"), ("decimal", "warning")),
    }

    def shows(book: Json) -> bool:
        found = {place.removeprefix("Sheet1!"): facts for place, facts in book["validations"].items()}
        comparisons = all(found[f"{column}1"][1] == COMPARISONS[word] for column, word in compared.items())
        return comparisons and all((found[at][0], found[at][4][0]) == stored for at, (_, stored) in others.items())

    operations = [validation(f"{at}1", "whole_number", *bounds(word), operator=word) for at, word in compared.items()]
    operations += [operation for operation, _ in others.values()]
    return Case("every kind of validation", operations, shows, covers=["put_validation"])


def with_a_hint_alone(path: Path) -> None:
    workbook = openpyxl.load_workbook(path)
    hint = DataValidation(sqref="A1", prompt="Anything", showInputMessage=True)
    workbook["Sheet1"].add_data_validation(hint)
    workbook.save(path)


def conditional_formats_case() -> Case:
    compared = dict(zip("ABCDEFGH", get_args(Comparison), strict=True))
    icons = dict(zip("ABCDEF", ICONS, strict=True))

    def shows(book: Json) -> bool:
        found = {place.removeprefix("Sheet1!"): rules[0] for place, rules in book["conditional_formats"].items()}
        return (
            all(found[f"{column}1"][1] == COMPARISONS[word] for column, word in compared.items())
            and all(found[f"{column}2"][4][2] == ICONS[word] for column, word in icons.items())
            and found["A3"][3] == (3, False, False)
        )

    operations = [rule("cell_value", f"{at}1", operator=word, values=bounds(word)) for at, word in compared.items()]
    operations += [rule("icon_set", f"{at}2", icons=word) for at, word in icons.items()]
    operations.append(rule("top", "A3", count=3, format={"italic": True}))
    return Case("every kind of conditional format", operations, shows, covers=["put_conditional_format"])


def alignments_case() -> Case:
    """A row of cells for each property. The setup gives each something other than the plain value."""
    rows: dict[int, tuple[str, tuple[str, ...], str, Json]] = {
        1: ("horizontal_alignment", choices_of("horizontal_alignment"), "horizontal", HORIZONTAL),
        2: ("vertical_alignment", choices_of("vertical_alignment"), "vertical", VERTICAL),
        3: ("underline", get_args(Underline), "font", {word: each and [each] for word, each in UNDERLINES.items()}),
    }
    cells = [
        (f"{column}{row}", name, word, key, stored[word])
        for row, (name, words, key, stored) in rows.items()
        for column, word in zip("ABCDEFGH", words, strict=False)
    ]
    return Case(
        "every alignment and underline",
        [op("format_range", range=cell, **{name: word}) for cell, name, word, _, _ in cells],
        lambda book: all(book["looks"]["Sheet1"].get(cell, {}).get(key) == seen for cell, _, _, key, seen in cells),
        setup=[
            op("format_range", range="A1:H1", horizontal_alignment="right"),
            op("format_range", range="A2:H2", vertical_alignment="center"),
            op("format_range", range="A3:H3", underline="double"),
        ],
        covers=["set_formats"],
    )


def borders_case() -> Case:
    """The lines stand two cells apart, since a border also concerns its neighbours."""
    places = [f"{column}{row}" for row in (6, 8, 10, 12) for column in "ACEG"]
    lines = dict(zip(places, get_args(LineStyle), strict=False))
    edges = dict(zip(get_args(Edge), LINES, strict=False))

    def shows(book: Json) -> bool:
        def style(cell: str, side: str) -> str:
            return str(book["looks"]["Sheet1"].get(cell, {}).get(side, "none").split()[0])

        drawn = all(style(cell, "top") == LINES[word] for cell, word in lines.items())
        return drawn and all(style(*EDGES[edge]) == LINES[word] for edge, word in edges.items())

    operations = [
        op("format_range", range=at, borders=[{"edges": ["top"], "style": word}]) for at, word in lines.items()
    ]
    box = op("format_range", range="B2:C3", borders=[{"edges": [edge], "style": word} for edge, word in edges.items()])
    return Case("every border", [*operations, box], shows, covers=["set_formats"])


def charts_case() -> Case:
    legends = dict(zip(CHARTS, [*LEGENDS, *LEGENDS], strict=False))

    def shows(book: Json) -> bool:
        found = {kind: book["drawings"][f"Sheet1!{kind}"] for kind in CHARTS}
        return all(
            (found[kind]["kind"], found[kind]["legend"]) == (CHARTS[kind], LEGENDS[legends[kind]]) for kind in CHARTS
        )

    operations = [
        CHART | {"kind": kind, "name": kind, "legend": legend, "at": f"E{1 + 20 * number}"}
        for number, (kind, legend) in enumerate(legends.items())
    ]
    return Case(
        "the other kinds of chart, and every legend", operations, shows, [DATA], covers=["put_chart"], batches=7
    )


def protection_case() -> Case:
    """Each permission is given on another set of four sheets, so that no two can be taken for each other."""
    permissions = dict(enumerate(get_args(Permission), 1))
    sheets = {
        f"S{bit}": ([word for number, word in permissions.items() if number >> bit & 1], selection)
        for bit, selection in enumerate([*SELECTIONS, "all"])
    }

    def withheld(allowed: list[str], selection: str) -> list[str]:
        return sorted([FORBIDDEN[word] for word in permissions.values() if word not in allowed] + SELECTIONS[selection])

    return Case(
        "every permission of a protected sheet",
        [op("protect_sheet", sheet=name, allow=allowed, select=select) for name, (allowed, select) in sheets.items()],
        lambda book: all(book["protection"][name] == withheld(*terms) for name, terms in sheets.items()),
        setup=[op("add_sheet", name=name) for name in sheets],
        covers=["set_protection"],
    )


def filters_case() -> Case:
    tests = get_args(Test)
    filters = [{"column": word, "operator": word, "values": bounds(word)} for word in tests]
    return Case(
        "every test of a filter",
        [op("set_filter", range="A1:K2", filters=filters)],
        lambda book: book["filters"]["Sheet1"][1] == {column: TESTS[word] for column, word in enumerate(tests)},
        setup=[values("A1", [[*tests], [5] * len(tests)])],
        covers=["put_filter"],
    )


def pivot_case() -> Case:
    functions = get_args(Function)
    measures = [{"field": "Amount", "function": word, "name": f"by {word}"} for word in functions]
    return Case(
        "every function of a pivot table",
        [op("add_pivot_table", source="A1:B5", at="D1", rows=["Region"], values=measures, total_row=True)],
        lambda book: [each[2] for each in book["pivots"]["PivotTable1"]["values"]] == [*map(FUNCTIONS.get, functions)],
        setup=[values("A1", [["Region", "Amount"], ["N", 1], ["N", 3], ["S", 5], ["S", 9]])],
        covers=["put_pivot_table"],
    )


CASES = [
    validations_case(),
    Case(
        "a validation that is only a hint is cleared",
        [op("clear_validation", range="A1")],
        lambda book: not book["validations"],
        build=with_a_hint_alone,
        covers=["put_validation"],
    ),
    conditional_formats_case(),
    alignments_case(),
    borders_case(),
    charts_case(),
    protection_case(),
    Case(
        "a hidden sheet",
        [op("hide_sheet", sheet="Other")],
        lambda book: book["hidden_sheets"] == {"Other": "hidden"},
        setup=[op("add_sheet", name="Other")],
        covers=["set_tab"],
    ),
    filters_case(),
    pivot_case(),
]
