"""A chart's data and look as callers give them, in every app."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from pydantic import Field

from office_mcp.model.arguments import Arguments, Json, NumberFormat, Text
from office_mcp.model.chart_options import (
    AxesAndBins,
    ChartOptions,
    DateGiven,
    Labels,
    SeriesLook,
    is_absent,
    parse_moment,
)
from office_mcp.model.chart_rules import Plotted, check_options, invalid_chart, number_series
from office_mcp.model.report import Report
from office_mcp.ooxml.charts import dates
from office_mcp.ooxml.charts.content import (
    EXTENDED_KINDS,
    ONE_SERIES_KINDS,
    Chart,
    ChartData,
    ChartKind,
    Legend,
    Look,
    Series,
    Settings,
)

_MOST_POINTS, _MOST_SERIES = 32_000, 255
_THOUSANDS = "#,##0"
UNLABELLED_KINDS = ("histogram", "pareto", "box")
"""The kinds that summarise values, and so need no categories."""


def facts_of(chart: Chart) -> Json:
    series = [{"name": each.name, "values": list(each.values)} for each in chart.data.series]
    look = {name: value for name, value in vars(chart.look).items() if value not in (None, "")}
    return {"type": chart.kind, "title": "", **look, "categories": list(chart.data.categories), "series": series}


def with_dates(chart: Chart) -> Json:
    """Its facts for a caller, who reads and writes dates and not the serial numbers behind them."""
    data, facts = chart.data, facts_of(chart)
    for series, each in zip(facts["series"], data.series, strict=True):
        series |= {"sizes": list(each.sizes)} if each.sizes else {}
    facts |= {"groups": list(data.groups)} if data.groups else {}
    if not dates.has_dates(data):
        return facts
    moments = (
        dates.moment_of(each, data.date1904) if isinstance(each, int | float) else None for each in data.categories
    )
    return facts | {"categories": [each and {"date": dates.iso_text(each)} for each in moments]}


def _usual_format(values: Sequence[float | None]) -> str:
    """Whole numbers that reach the thousands get separators."""
    numbers = [value for value in values if value is not None]
    is_large = any(abs(value) >= 1000 for value in numbers)
    return _THOUSANDS if is_large and not any(value % 1 for value in numbers) else "General"


def _kept_format(code: str, values: Sequence[float | None]) -> str:
    """A format for thousands would round small figures away."""
    numbers = [value for value in values if value is not None]
    is_small = all(abs(value) < 100 for value in numbers) and any(value % 1 for value in numbers)
    return "#,##0.0#" if code == _THOUSANDS and is_small else code


class Plot(Arguments):
    """A chart's categories and series, as a primitive stores them."""

    categories: list[str | float | None]
    names: list[str]
    values: list[list[float | None]]
    # Left out when false, so that a plan stored without it is still the same plan.
    dated: bool = Field(default=False, exclude_if=lambda dated: not dated)
    """The categories are dates, as serial numbers that count from 1900."""
    sizes: list[list[float | None]] = Field(default_factory=list, exclude_if=is_absent)
    groups: list[str | None] = Field(default_factory=list, exclude_if=is_absent)

    @classmethod
    def of(cls, data: ChartData) -> "Plot":
        names, values = [each.name for each in data.series], [list(each.values) for each in data.series]
        return cls(categories=list(data.categories), names=names, values=values)

    def spelt(self) -> list[list[str]]:
        """Equal wherever the data is. Office rewrites a number's last digits when it saves."""
        rows: list[Sequence[str | float | None]] = [self.categories, self.names, *self.values]
        return [[f"{point:.12g}" if isinstance(point, int | float) else point or "" for point in row] for row in rows]

    def over(self, earlier: ChartData | None = None) -> ChartData:
        """With the number formats of the data that it replaces."""
        formats = [each.number_format for each in earlier.series] if earlier else list(map(_usual_format, self.values))
        formats += (formats[-1:] or ["General"]) * len(self.names)
        series = [
            Series(name, values, number_format=_kept_format(code, values), sizes=self.sizes[at] if self.sizes else ())
            for at, (name, values, code) in enumerate(zip(self.names, self.values, formats, strict=False))
        ]
        data = ChartData(self.categories, series, groups=self.groups)
        if self.dated:
            timed = any(isinstance(point, float) and not point.is_integer() for point in self.categories)
            usual = f"{dates.ISO_FORMAT} hh:mm" if timed else dates.ISO_FORMAT
            return replace(
                data, categories_format=earlier.categories_format if earlier and dates.has_dates(earlier) else usual
            )
        if earlier and not any(isinstance(category, str) for category in self.categories):
            return replace(data, categories_format=earlier.categories_format, date1904=earlier.date1904)
        return data

    def shown_by(self, charts: Sequence[Json]) -> bool:
        return any([each["values"] for each in chart["series"]] == self.values for chart in charts)


class ChartLook(Arguments):
    """A chart's titles, legend and labels."""

    title: Text | None = None
    """The chart's own title. Empty text removes it."""
    category_title: Text | None = None
    """The title of the category axis."""
    value_title: Text | None = None
    """The title of the value axis."""
    legend: Legend | None = None
    """Where the legend stands. A new chart has one at the bottom if it has several series or slices."""
    data_labels: bool | None = None
    """Show each value."""
    number_format: Text | None = None
    """For the axis and the labels, such as `0%` or `#,##0`."""
    totals: list[int] | None = None
    """The categories of a waterfall that are totals, counting from 1."""

    @property
    def look(self) -> "ChartLook":
        """Without the fields of a subclass."""
        return ChartLook(**{name: getattr(self, name) for name in ChartLook.model_fields})

    def for_package(self) -> Look:
        """Returns the same settings as the chart markup takes them."""
        return Look(**dict(self.look))


class SeriesGiven(SeriesLook):
    """One series: its data, its look, or both."""

    name: Text | None = None
    """What the legend calls it."""
    values: list[float | None] | None = Field(default=None, max_length=_MOST_POINTS)
    """One for each category. Null leaves a gap."""
    sizes: list[float | None] | None = None
    """Those of a bubble chart's bubbles."""


Category = Text | float | DateGiven


def _points(categories: Sequence[Category | None], dated: bool) -> list[str | float | None]:
    plain = [each.date if isinstance(each, DateGiven) else each for each in categories]
    if not dated:
        return plain
    return [dates.serial_of(moment) if (moment := parse_moment(str(each))) else None for each in plain]


def _are_dates(categories: Sequence[Category | None], earlier: Sequence[object] | None) -> bool:
    """Text such as 2026-04-03 is a date, except in a chart whose categories are words. 2026-04 is one only in a
    chart that has dates."""
    given = [each for each in categories if each is not None]
    if not given or not all(
        isinstance(each, DateGiven) or (isinstance(each, str) and parse_moment(each)) for each in given
    ):
        return False
    if any(isinstance(each, DateGiven) for each in given) or any(isinstance(each, dict) for each in earlier or ()):
        return True
    return not any(isinstance(each, str) for each in earlier or ()) and all(len(str(each)) > 7 for each in given)


def _check_sizes(kind: str, series: Sequence[SeriesGiven]) -> None:
    for each in series:
        if kind != "bubble" and each.sizes is not None:
            raise invalid_chart("Only a bubble chart has `sizes`.")
        if kind == "bubble" and len(each.sizes or ()) != len(each.values or ()):
            raise invalid_chart("Each series of a bubble chart needs as many `sizes` as values.", quote=each.name)
        if any(size is not None and size < 0 for size in each.sizes or ()):
            raise invalid_chart("A bubble's size cannot be negative.", quote=each.name)


def _check_shape(kind: str, categories: Sequence[object], series: Sequence[SeriesGiven], look: ChartLook) -> None:
    if any(each.name is None or not each.values for each in series):
        fix = "Give every series `name` and `values`. To change only how series look, give none of them `values`."
        raise invalid_chart("A series has no name or no values.", fix)
    if not categories and kind not in UNLABELLED_KINDS:
        raise invalid_chart("This kind of chart needs `categories`.")
    lengths = [(each.name, len(each.values or ())) for each in series]
    if categories and (ragged := [{"series": name, "values": n} for name, n in lengths if n != len(categories)]):
        message = f"There are {len(categories)} categories, so each series needs as many values."
        raise invalid_chart(message, "Fill the gaps with null.", ragged)
    if kind in ("pie", *ONE_SERIES_KINDS) and len(series) > 1:
        raise invalid_chart(f"A {kind} chart shows one series.")
    if kind in ("scatter", "bubble") and any(isinstance(category, str) for category in categories):
        raise invalid_chart(f"A {kind} chart's categories are its x values, so they are numbers.")
    if look.totals and (kind != "waterfall" or not all(1 <= total <= len(categories) for total in look.totals)):
        raise invalid_chart("`totals` are the numbers of a waterfall's categories, from 1.")


def _plot(
    kind: str,
    given: Sequence[Category | None],
    series: Sequence[SeriesGiven],
    groups: Sequence[str | None],
    look: ChartLook,
    earlier: Sequence[object] | None = None,
) -> Plot:
    dated = kind not in EXTENDED_KINDS and _are_dates(given, earlier)
    categories = _points(given, dated)
    _check_shape(kind, categories, series, look)
    _check_sizes(kind, series)
    if groups and (kind != "treemap" or len(groups) != len(categories)):
        raise invalid_chart("`groups` are for a treemap, and name the group of each category.")
    if len(list(groupby(groups))) > len(set(groups)):
        raise invalid_chart("The categories of each group must follow one another.", "Sort the data by group.")
    return Plot(
        categories=categories,
        names=[each.name or "" for each in series],
        values=[each.values or [] for each in series],
        dated=dated,
        sizes=[each.sizes for each in series if each.sizes],
        groups=list(groups),
    )


def warn_of_negative_values(report: Report, kind: str, values: Sequence[float | None]) -> None:
    if kind in ("treemap", "funnel", "pareto") and any(value is not None and value < 0 for value in values):
        report.warn("negative_values", f"A {kind} chart cannot show negative values properly.")


class ChartLookArguments(AxesAndBins, ChartLook):
    """Only a caller's code is checked: `ChartLook` also carries the one that a chart had, back to it in an undo."""

    number_format: NumberFormat | None = None
    """For the primary axis and its series' labels, such as `0%` or `#,##0`."""
    labels: Labels | None = None
    """The data labels of every series. A series' own `labels` win."""

    def chart_settings(self) -> Settings:
        """The arguments that `check_options` takes for the whole chart."""
        names = {*AxesAndBins.model_fields, "labels", "number_format", "data_labels"}
        return self.model_dump(include=names, exclude_none=True)


def _plotted(kind: str, data: ChartData, is_new: bool) -> Plotted:
    is_dated = is_new and dates.has_dates(data) and not any(float(each or 0) % 1 for each in data.categories)
    return Plotted(
        kind=kind,
        names=[each.name for each in data.series],
        values=lambda place: data.series[place].values,
        has_categories=bool(data.categories),
        has_words=lambda: any(isinstance(category, str) for category in data.categories),
        has_dates=is_dated and kind != "radar",
        date1904=data.date1904,
    )


class NewChart(ChartLookArguments):
    """The arguments of an operation that adds a chart."""

    type: ChartKind = "column"
    """The kind of chart."""
    categories: list[Category] | None = Field(default=None, min_length=1, max_length=_MOST_POINTS)
    """The labels along the axis, or the x values of a scatter or bubble chart. Dates, as `{"date": "2026-04-03"}` or
    as that text, make a date axis. A histogram or a box chart needs none."""
    series: list[SeriesGiven] = Field(min_length=1, max_length=_MOST_SERIES)
    """The data, each series with its `name` and `values` and any options of its own."""
    groups: list[Text] | None = None
    """The group of each of a treemap's categories."""

    def plot(self) -> Plot:
        return _plot(self.type, self.categories or [], self.series, self.groups or [], self)

    def options(self, plot: Plot, report: Report) -> ChartOptions | None:
        warn_of_negative_values(report, self.type, plot.values[0])
        chart = _plotted(self.type, plot.over(), is_new=True)
        return check_options(chart, self.chart_settings(), dict(enumerate(self.series)), report)


class ChartChange(ChartLookArguments):
    """The arguments of an operation that changes a chart."""

    type: ChartKind | None = None
    """Another kind for the whole chart. Not to or from bubble, waterfall, histogram, pareto, box, treemap or funnel."""
    categories: list[Category] | None = Field(default=None, min_length=1, max_length=_MOST_POINTS)
    """By default they stay. On a date axis, text such as 2026-04-03 is a date too."""
    series: list[SeriesGiven] | None = Field(default=None, min_length=1, max_length=_MOST_SERIES)
    """With `values`, all the series, in order. Without, only those whose look is to change, by `name`."""
    groups: list[Text] | None = None
    """The group of each of a treemap's categories. By default they stay."""

    @property
    def _gives_values(self) -> bool:
        return any(each.values is not None or each.sizes is not None for each in self.series or ())

    def plot(self, earlier: Json) -> Plot | None:
        """None if only the look changes. `earlier` is the chart as `with_dates` gives it."""
        if not self.categories and not self._gives_values and self.groups is None:
            if self.totals and (
                earlier["type"] != "waterfall"
                or max(self.totals) > len(earlier["series"][0]["values"])
                or min(self.totals) < 1
            ):
                raise invalid_chart("`totals` are the numbers of a waterfall's categories, from 1.")
            return None
        kind, series = self.type or earlier["type"], [SeriesGiven.model_construct(**each) for each in earlier["series"]]
        if self.series and self._gives_values:
            sizes = {each.name: each.sizes for each in series}
            series = [each.model_copy(update={"sizes": each.sizes or sizes.get(each.name)}) for each in self.series]
        count = len(series[0].values or ()) if series and kind not in UNLABELLED_KINDS else 0
        numbered = [float(number) if kind in ("scatter", "bubble") else str(number) for number in range(1, count + 1)]
        kept = [DateGiven.model_construct(**each) if isinstance(each, dict) else each for each in earlier["categories"]]
        groups = earlier.get("groups", []) if self.groups is None else self.groups
        return _plot(kind, self.categories or kept or numbered, series, groups, self, earlier["categories"])

    def options(self, chart: Chart, settings: Settings, plot: Plot | None, report: Report) -> ChartOptions | None:
        """`settings` are the options that the chart has. Raises if the operation changes nothing."""
        plotted = _plotted(chart.kind, plot.over(chart.data) if plot else chart.data, not dates.has_dates(chart.data))
        plotted = replace(plotted, earlier=settings, earlier_names=[each.name for each in chart.data.series])
        looks: Mapping[int, SeriesLook] = dict(enumerate(self.series or ()))
        if not self._gives_values:
            looks = number_series([(each.name, each) for each in self.series or ()], plotted.names)
        options = check_options(plotted, self.chart_settings(), looks, report, self.type)
        if not plot and not options and self.look == ChartLook() and not self.type:
            raise invalid_chart("Nothing to change was given.")
        return options


def reported(options: ChartOptions | None) -> Json:
    """The options for a preview or a receipt."""
    return {"options": {name: value for name, value in options.for_package().items() if value != []}} if options else {}
