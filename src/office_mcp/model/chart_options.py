"""The options of a chart's series and axes, as callers give them and as primitives store them."""

import re
from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from office_mcp.common.colours import parse_colour
from office_mcp.model.arguments import Arguments, NumberFormat, Text
from office_mcp.model.colours import Colour, ColourOrNone
from office_mcp.ooxml.charts.content import ChartKind, Settings

_ISO_DATE = re.compile(r"\d{4}-\d\d(-\d\d(?:[T ][\d:]+)?)?")
AXES = ("category_axis", "value_axis", "secondary_axis")


def parse_moment(text: str) -> datetime | None:
    """A month alone stands for its first day."""
    try:
        found = _ISO_DATE.fullmatch(text)
        moment = found and datetime.fromisoformat(text if found[1] else f"{text}-01")
    except ValueError:
        return None
    return moment if moment and moment.year >= 1900 else None


def _real_date(text: str) -> str:
    if parse_moment(text) is None:
        raise ValueError("give a real date from 1900 on, year first, as in 2026-04-03")
    return text


def _colour_or_auto(given: str) -> str:
    return "auto" if given.strip().lower() == "auto" else parse_colour(given)


class DateGiven(Arguments):
    """A date."""

    date: Annotated[str, AfterValidator(_real_date)]
    """As in 2026-04-03."""


ColourOrAuto = Annotated[str, AfterValidator(_colour_or_auto)]
Auto = Literal["auto"]
Step = Annotated[float, Field(gt=0)] | Auto
SeriesKind = Literal[
    "column", "stacked_column", "percent_column", "line", "stacked_line", "area", "stacked_area", "percent_area"
]


class PointColour(Arguments):
    """The colour of one bar, slice or marker."""

    point: int = Field(ge=1)
    """Its number, from 1."""
    color: ColourOrAuto
    """`auto` gives it the usual one again."""


class Marker(Arguments):
    """The marks on the points of a line, scatter or radar series."""

    shape: Literal["circle", "square", "diamond", "triangle", "x", "plus", "dash", "auto", "none"] | None = None
    """A series without markers gets circles by default."""
    size: int | None = Field(default=None, ge=2, le=72)
    """In points."""
    color: Colour | None = None
    """By default that of the series."""


class Line(Arguments):
    """The line of a line, scatter or radar series."""

    style: Literal["solid", "dash", "dot", "dash_dot", "none"] | None = None
    """A scatter series starts with `none`."""
    width: float | None = Field(default=None, ge=0.25, le=50)
    """In points."""
    smooth: bool | None = None
    """Curve it through the points."""


class Trendline(Arguments):
    """A line that Office fits to a series."""

    kind: Literal["linear", "exponential", "logarithmic", "polynomial", "power", "moving_average", "none"] = "linear"
    """`none` removes it."""
    order: int | None = Field(default=None, ge=2, le=6)
    """Of a polynomial. 2 by default."""
    period: int | None = Field(default=None, ge=2, le=255)
    """The points in a moving average. 2 by default."""
    forward: float | None = Field(default=None, ge=0)
    """How many periods it runs on after the data."""
    backward: float | None = Field(default=None, ge=0)
    """How many periods it starts before the data."""
    equation: bool | None = None
    """Show its equation."""
    r_squared: bool | None = None
    """Show its R squared."""
    color: Colour | None = None
    """By default that of a line, or grey over bars."""

    @model_validator(mode="after")
    def _fits_kind(self) -> Self:
        if (self.order and self.kind != "polynomial") or (self.period and self.kind != "moving_average"):
            raise ValueError("`order` goes with the kind polynomial, and `period` with moving_average")
        if self.kind == "moving_average" and (self.forward or self.backward or self.equation or self.r_squared):
            raise ValueError("a moving average has no forecast, equation or R squared")
        return self


class ErrorBars(Arguments):
    """Bars that show how far each value may be out."""

    kind: Literal["fixed", "percent", "standard_deviation", "standard_error", "none"]
    """`none` removes them."""
    amount: float | None = Field(default=None, ge=0)
    """The distance, the percentage or the number of standard deviations."""
    direction: Literal["both", "plus", "minus"] | None = None
    """Both ways by default."""

    @model_validator(mode="after")
    def _has_amount(self) -> Self:
        if (self.amount is None) != (self.kind in ("standard_error", "none")):
            raise ValueError("give `amount` with the kinds fixed, percent and standard_deviation, and with no other")
        return self


class Labels(Arguments):
    """Data labels. Giving any of this switches them on."""

    content: list[Literal["value", "category", "series", "percent", "size"]] | None = None
    """What each says. `percent` is a slice's share, `size` a bubble's. An empty list removes the labels."""
    position: (
        Literal["outside_end", "inside_end", "inside_base", "center", "above", "below", "left", "right", "best_fit"]
        | None
    ) = None
    """Bars take the first four, stacked bars no `outside_end`; lines and points take `center` to `right`."""
    color: ColourOrAuto | None = None
    """By default light or dark, whichever can be read on what lies behind them."""
    number_format: NumberFormat | None = None
    """Such as `0.0%`."""


class Axis(Arguments):
    """One axis."""

    min: float | Auto | DateGiven | None = None
    """Its lowest value or first date, or `auto`."""
    max: float | Auto | DateGiven | None = None
    """Its highest value or last date, or `auto`."""
    major_unit: Step | None = None
    """The step between its labels, or `auto`."""
    minor_unit: Step | None = None
    """The step between minor gridlines, or `auto`."""
    time_unit: Literal["days", "months", "years"] | None = None
    """What the steps of a date axis count."""
    display_units: Literal["thousands", "millions", "billions", "none"] | None = None
    """Show 2,000,000 as 2, with the unit named beside the axis."""
    number_format: NumberFormat | None = None
    """Such as `0%` or `mmm yy`."""
    scale: Literal["linear", "log", "date", "text", "auto"] | None = None
    """Numbers are `linear` or `log`. Categories are `date`, `text` (evenly spaced) or `auto`."""
    gridlines: Literal["major", "minor", "both", "none"] | None = None
    """Those that start from this axis."""
    reverse: bool | None = None
    """Run from the last to the first. A bar chart's categories start so, to read from the top."""
    visible: bool | None = None
    """False hides the axis and keeps its scale."""
    title: Annotated[Text, Field(max_length=255)] | None = None
    """Empty text removes it."""


class Bins(Arguments):
    """How a histogram groups its values."""

    width: Step | None = None
    """Of each bin, or `auto`."""
    count: Annotated[int, Field(ge=1, le=1000)] | Auto | None = None
    """The number of bins, instead of `width`."""
    underflow: float | Auto | None = None
    """Values up to this share the first bin. `auto` has no such bin."""
    overflow: float | Auto | None = None
    """Values above this share the last bin. `auto` has no such bin."""

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.width not in (None, "auto") and self.count not in (None, "auto"):
            raise ValueError("give `width` or `count`, and not both")
        if isinstance(self.underflow, float) and isinstance(self.overflow, float) and self.underflow >= self.overflow:
            raise ValueError("`underflow` must be below `overflow`")
        return self


class SeriesLook(Arguments):
    """How one series is drawn."""

    kind: SeriesKind | None = None
    """Draw it as another kind than the rest of a column, line or area chart."""
    axis: Literal["primary", "secondary"] | None = None
    """`secondary` measures it against a second value axis, on the far side."""
    color: ColourOrNone | None = None
    """`#RRGGBB`, a name, or a theme colour such as `accent2`. `none` makes bars invisible."""
    points: list[PointColour] | None = Field(default=None, max_length=1000)
    """Colours for single bars, slices or markers."""
    marker: Marker | None = None
    """Its markers."""
    line: Line | None = None
    """Its line."""
    trendline: Trendline | None = None
    """Its trendline."""
    error_bars: ErrorBars | None = None
    """Its error bars."""
    labels: Labels | None = None
    """Its data labels."""

    def look_settings(self) -> Settings:
        return self.model_dump(include=set(SeriesLook.model_fields), exclude_none=True)


class LiveSeries(Arguments):
    """What the pane and COM are told of a series, since they cannot see its markup as the file code does."""

    lined: bool = False
    """Its colour is that of a line, and the colours of its points those of markers."""
    has_bars: bool = False
    point_marker: Marker | None = None
    """For a coloured point of a line that has no markers."""
    hidden_content: list[str] = Field(default_factory=list)
    """What its labels could say and are not to."""
    label_ground: str | None = None
    label_colors: list[PointColour] = Field(default_factory=list)


class SeriesOptions(SeriesLook):
    """The look of the series with this number, from 1."""

    number: int
    live: LiveSeries | None = None


class AxesAndBins(Arguments):
    """The options that belong to a whole chart."""

    category_axis: Axis | None = None
    """The axis of the categories, or of a scatter chart's x values."""
    value_axis: Axis | None = None
    """The primary value axis."""
    secondary_axis: Axis | None = None
    """The value axis of the series whose `axis` is `secondary`."""
    bins: Bins | None = None
    """Those of a histogram."""
    gap_width: int | None = Field(default=None, ge=0, le=500)
    """The space between bars, as a percentage of a bar's width."""


class ChartOptions(AxesAndBins):
    """The options that a primitive sets, checked against its chart. With a `kind`, the whole chart changes to that."""

    kind: ChartKind | None = None
    series: list[SeriesOptions] = Field(default_factory=list)

    def for_package(self) -> Settings:
        return self.model_dump(exclude_none=True, exclude={"series": {"__all__": {"live"}}})


def settings_of(options: ChartOptions | None) -> Settings:
    return options.for_package() if options else {}


def is_absent(value: object) -> bool:
    """For `exclude_if` on a field that a released primitive lacked, so that its stored plans stay the same."""
    return not value
