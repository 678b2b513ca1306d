"""The options of charts' series and axes, and the kinds that need options of their own."""

from typing import Any

from office_mcp.model.arguments import Json
from office_mcp.selftest.case import Case
from office_mcp.selftest.cases.excel.builders import values

NAMES = "abcdefghi"
MONTHS = [{"date": f"2026-0{month}-01"} for month in range(1, 5)]
DATA = [
    values("Sheet1!A1", [["Month", *NAMES], *([day, *range(row, row + 9)] for row, day in enumerate(MONTHS, 1))]),
    values("Sheet1!A8", [["Cause", "Cases"], ["Late", 5], ["Price", 3], ["Other", 1]]),
]
MARKERS = ["circle", "square", "diamond", "triangle", "x", "plus", "dash", "auto", "none"]
DASHES = {"solid": None, "dash": "dash", "dot": "sysDot", "dash_dot": "dashDot", "none": None}
TRENDLINES = {
    "linear": "linear",
    "exponential": "exp",
    "logarithmic": "log",
    "polynomial": "poly",
    "power": "power",
    "moving_average": "movingAvg",
    "none": None,
}
POSITIONS = {"above": None, "below": "b", "left": "l", "right": "r", "center": None}
LOOKS = "drawings/*/looks"


def add(name: str, kind: str, data: str, *series: Json, **options: Any) -> Json:
    return {
        "op": "add_chart",
        "name": name,
        "kind": kind,
        "data": data,
        "at": "L1",
        "series": series or None,
        **options,
    }


def update(name: str, *series: Json, **options: Any) -> Json:
    return {"op": "update_chart", "chart": name, "series": series or None, **options}


def chart(book: Json, name: str) -> Json:
    found: Json = book["drawings"][f"Sheet1!{name}"]
    return found


def of_series(book: Json, name: str, fact: str) -> list[object]:
    return [each.get(fact) for each in chart(book, name)["looks"]]


def case(name: str, operations: list[Json], shows: Any, *setup: Json, **options: Any) -> Case:
    options = {"batches": len(operations)} | options
    return Case(name, operations, shows, [*DATA, *setup], covers=["put_chart"], **options)


def _line_series() -> list[Json]:
    series: list[Json] = [
        {"name": name, "marker": {"shape": shape}} for name, shape in zip(NAMES, MARKERS, strict=True)
    ]
    for each, style, position in zip(series, DASHES, POSITIONS, strict=False):
        each |= {"line": {"style": style, "width": 1.5}, "labels": {"position": position}}
    for each, kind in zip(series, TRENDLINES, strict=False):
        each["trendline"] = {"kind": kind}
    series[0]["trendline"] |= {"forward": 1, "backward": 1, "equation": True, "r_squared": True, "color": "#777777"}
    series[0]["marker"] |= {"size": 9}
    series[0] |= {"color": "#112233", "points": [{"point": 2, "color": "#FF0000"}]}
    series[1]["line"] |= {"smooth": True}
    series[1]["labels"] |= {"content": ["series", "category"], "color": "#008000"}
    series[3]["trendline"] |= {"order": 3}
    series[5]["trendline"] |= {"period": 3}
    for each, direction in zip(series, ("both", "plus", "minus"), strict=False):
        each["error_bars"] = {"kind": "standard_error", "direction": direction}
    series[3]["error_bars"] = {"kind": "none"}
    return series


def _shows_lines(book: Json) -> bool:
    first, second, *_ = chart(book, "Lines")["looks"]
    return (
        of_series(book, "Lines", "marker") == [*MARKERS[:-2], None, None]
        and of_series(book, "Lines", "dash")[:5] == list(DASHES.values())
        and of_series(book, "Lines", "trendlineType")[:7] == list(TRENDLINES.values())
        and of_series(book, "Lines", "dLblPos")[:5] == list(POSITIONS.values())
        and of_series(book, "Lines", "errBarType")[:4] == ["both", "plus", "minus", None]
        and (first["line"], first["marker_fill"], first["points"]) == ("112233", "112233", {"1": "FF0000"})
        and (second["label_colour"], second["showSerName"], second["smooth"]) == ("008000", "1", "1")
        and chart(book, "Lines")["axes"]
        == [{"dates": True, "min": "46023", "majorUnit": "2", "majorTimeUnit": "months"}, {"logBase": "10"}]
    )


def _kinds(*kinds: str) -> list[Json]:
    return [{"name": name, "kind": kind} for name, kind in zip(NAMES, kinds, strict=False)]


AUTOMATIC = dict.fromkeys(("min", "max", "major_unit", "minor_unit"), "auto")
COMBINED: list[Json] = [
    {
        "name": "a",
        "color": "#1F3864",
        "points": [{"point": 4, "color": "#FFC000"}],
        "labels": {"position": "inside_end"},
    },
    {"name": "b", "kind": "line", "axis": "secondary", "labels": {}},
]
SECOND_AXIS = {"min": 0, "max": 8, "major_unit": 2, "minor_unit": 1, "number_format": "0.0", "title": "Rate"}


def _shows_combination(book: Json) -> bool:
    bars, line = chart(book, "Both")["looks"]
    return (
        (bars["plot"], bars["secondary"], bars["fill"], bars["points"])
        == ("barChart", False, "1F3864", {"3": "FFC000"})
        and (line["plot"], line["secondary"], bars["dLblPos"]) == ("lineChart", True, "inEnd")
        and chart(book, "Both")["axes"]
        == [
            {"units": "thousands", "minor_grid": True},
            {"max": "8", "majorUnit": "2", "minorUnit": "1", "format": "0.0"},
        ]
    )


COMBINATION = {"secondary_axis": SECOND_AXIS, "value_axis": {"display_units": "thousands", "gridlines": "both"}}

CASES = [
    case(
        "every marker, line, trendline and place of a label on a line",
        [
            add(
                "Lines",
                "line",
                "A1:J5",
                *_line_series(),
                category_axis={"scale": "date", "min": MONTHS[0], "major_unit": 2, "time_unit": "months"},
                value_axis={"scale": "log", "gridlines": "none"},
            )
        ],
        _shows_lines,
    ),
    case(
        "columns become a combination with a second axis",
        [update("Both", *COMBINED, gap_width=40, **COMBINATION)],
        _shows_combination,
        add("Both", "column", "A1:C5"),
        undo="lossy",
        loses=[LOOKS],
    ),
    case(
        "every kind of series, scale and unit",
        [
            add(
                "One",
                "column",
                "A1:D5",
                *_kinds("column", "stacked_line", "stacked_area"),
                category_axis={"scale": "text", "reverse": True},
                value_axis={"scale": "linear", "display_units": "millions", "gridlines": "minor", **AUTOMATIC},
            ),
            add(
                "Two",
                "stacked_column",
                "A1:D5",
                {"name": "a", "kind": "stacked_column", "axis": "primary", "labels": {"position": "inside_base"}},
                {"name": "b", "kind": "area", "axis": "secondary"},
                category_axis={"scale": "date", "time_unit": "years", "visible": False},
                value_axis={"display_units": "billions", "gridlines": "major"},
            ),
            add(
                "Three",
                "percent_column",
                "A1:C5",
                *_kinds("percent_column", "percent_area"),
                category_axis={"scale": "date", "time_unit": "days"},
                value_axis={"display_units": "none"},
            ),
            add(
                "Four",
                "column",
                "A1:B5",
                labels={"position": "outside_end", "content": ["value"]},
                category_axis={"scale": "auto"},
            ),
            add("Five", "pie", "A8:B11", labels={"position": "best_fit", "content": ["category", "percent"]}),
            add("Six", "bubble", "B1:D5", labels={"content": ["size"]}),
        ],
        lambda book: (
            of_series(book, "One", "plot") == ["barChart", "lineChart", "areaChart"]
            and of_series(book, "Two", "secondary") == [False, True, False]
            and chart(book, "Two")["axes"][1] == {"units": "billions"}
            and of_series(book, "Five", "dLblPos") == ["bestFit"]
            and of_series(book, "Six", "sizes") == ["Sheet1!D2:D5"]
        ),
    ),
    case(
        "error bars with an amount",
        [
            update(
                "Bars",
                *(
                    {"name": name, "error_bars": {"kind": kind, "amount": 2}}
                    for name, kind in zip(NAMES, ("fixed", "percent", "standard_deviation"), strict=False)
                ),
            )
        ],
        lambda book: of_series(book, "Bars", "errValType") == ["fixedVal", "percentage", "stdDev"],
        add("Bars", "column", "A1:D5"),
        file_only="Office.js has no member for the amount of error bars",
        undo="lossy",
    ),
    case(
        "a chart of another kind",
        [update("Bars", kind="bar")],
        lambda book: chart(book, "Bars")["kind"] == ["barChart", "bar", "clustered"],
        add("Bars", "line", "A1:C5"),
        undo="lossy",
        loses=[LOOKS],
    ),
    case(
        "the kinds of Office 2016",
        [
            add("Width", "histogram", "B1:B5", bins={"width": 2, "underflow": 1, "overflow": "auto", "count": "auto"}),
            add("Count", "histogram", "B1:B5", bins={"count": 3, "underflow": "auto", "overflow": 3, "width": "auto"}),
            *(add(kind, kind, "A8:B11") for kind in ("pareto", "box", "treemap", "funnel")),
        ],
        lambda book: (
            [chart(book, name)["bins"] for name in ("Width", "Count")]
            == [{"binSize": 2, "underflow": 1}, {"binCount": 3, "overflow": 3}]
            and [chart(book, name)["kind"] for name in ("pareto", "box", "treemap", "funnel")]
            == [["clusteredColumn+paretoLine"], ["boxWhisker"], ["treemap"], ["funnel"]]
        ),
    ),
]
