"""What a chart shows and how it looks, apart from any XML."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

ChartKind = Literal[
    "column",
    "stacked_column",
    "percent_column",
    "bar",
    "stacked_bar",
    "percent_bar",
    "line",
    "stacked_line",
    "area",
    "stacked_area",
    "percent_area",
    "pie",
    "doughnut",
    "scatter",
    "radar",
    "waterfall",
    "bubble",
    "histogram",
    "pareto",
    "box",
    "treemap",
    "funnel",
]
EXTENDED_KINDS = ("waterfall", "histogram", "pareto", "box", "treemap", "funnel")
"""The kinds of Office 2016, which have a markup of their own."""
UPRIGHT_KINDS = (
    *("column", "stacked_column", "percent_column", "line", "stacked_line", "percent_line"),
    *("area", "stacked_area", "percent_area"),
)
"""The kinds that can share a chart."""
SLICED_KINDS = ("pie", "doughnut")
LINED_KINDS = ("line", "stacked_line", "percent_line", "scatter", "radar", "stock")
TREND_KINDS = ("column", "bar", "line", "area", "scatter", "bubble")
"""The kinds that can have a trendline."""
ONE_SERIES_KINDS = ("waterfall", "histogram", "pareto", "treemap", "funnel")
LABEL_CODES = {
    "outside_end": "outEnd",
    "center": "ctr",
    "inside_end": "inEnd",
    "inside_base": "inBase",
    "best_fit": "bestFit",
    "above": "t",
    "below": "b",
    "left": "l",
    "right": "r",
}
GRIDLINES = {"none": (False, False), "major": (True, False), "minor": (False, True), "both": (True, True)}
Settings = dict[str, Any]
"""The options of a chart, or of a series or an axis, by the names and values that `model/chart_options.py` declares.
An option that is absent stays as it is."""
Legend = Literal["bottom", "right", "top", "left", "none"]
Point = str | float | None


def label_positions(kind: str) -> tuple[str, ...]:
    """The places that a kind allows its labels, with the usual one first. Office repairs a file that has another."""
    if kind in ("column", "bar", "waterfall", "histogram", "pareto"):
        return ("outside_end", "center", "inside_end", "inside_base")
    if kind.endswith(("column", "bar")):
        return ("center", "inside_end", "inside_base")
    if kind.endswith("line") or kind in ("scatter", "bubble", "stock"):
        return ("above", "below", "left", "right", "center")
    return {"pie": ("outside_end", "center", "inside_end", "best_fit"), "box": ("right", "left", "above", "below")}.get(
        kind, ()
    )


def usual_position(kind: str, kinds: Sequence[str]) -> str | None:
    """Where new labels stand in a chart of these `kinds`. Those of columns keep clear of a line's."""
    if kind == "column" and any(each.endswith("line") for each in kinds):
        return "inside_base"
    return next(iter(label_positions(kind)), None)


def needs_backing(kind: str, kinds: Sequence[str]) -> bool:
    """Whether new labels get a plain ground, because their line runs over bars or areas."""
    return kind.endswith("line") and any(each.endswith(("column", "area")) for each in kinds)


def usual_gap(kind: str) -> int:
    """The space between a new chart's bars, as a percentage of a bar's width."""
    return {"waterfall": 50, "histogram": 5, "pareto": 20, "box": 100, "funnel": 15}.get(kind, 70)


def is_on_fill(kind: str, position: str | None) -> bool:
    """Whether labels at this position stand on their series' colour."""
    if position is None:
        return kind.endswith(("area", "column", "bar")) or kind in ("doughnut", "treemap", "funnel")
    return position in ("center", "inside_end", "inside_base") and kind not in LINED_KINDS


@dataclass(frozen=True)
class Series:
    """One series of a chart: its name and values, and the cells that they come from."""

    name: str
    values: Sequence[float | None]
    name_reference: str | None = None
    """A formula such as `Sheet1!$B$1`. Without references, the data is stored in the chart itself."""
    values_reference: str | None = None
    number_format: str = "General"
    """That of the source cells."""
    sizes: Sequence[float | None] = ()
    """Those of a bubble chart's bubbles."""
    sizes_reference: str | None = None


@dataclass(frozen=True)
class ChartData:
    """A chart's categories and series."""

    categories: Sequence[Point]
    """For a scatter chart, the x values. Dates are serial numbers, with a `categories_format`."""
    series: Sequence[Series]
    categories_reference: str | None = None
    categories_format: str = "General"
    by_rows: bool = False
    """Whether each series is a row of its sheet."""
    date1904: bool = False
    """Whether dates count from 1904."""
    groups: Sequence[Point] = ()
    """The group of each of a treemap's categories. `categories_reference` then covers both lines."""


@dataclass(frozen=True)
class Look:
    """A chart's titles, legend and labels. None leaves a setting as it is, and empty text removes a title."""

    title: str | None = None
    category_title: str | None = None
    value_title: str | None = None
    legend: Legend | None = None
    data_labels: bool | None = None
    number_format: str | None = None
    totals: Sequence[int] | None = None
    """The points of a waterfall that stand on the axis, counting from 1."""


@dataclass(frozen=True)
class Chart:
    """A chart as it was read from its part."""

    kind: str
    """A `ChartKind`, `combination`, or the name of a kind that we read but do not make, such as `stock`."""
    data: ChartData
    look: Look
