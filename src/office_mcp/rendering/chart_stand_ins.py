"""Each of Office's newer charts as a classic one that looks like it, for LibreOffice to draw."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, zip_longest

from office_mcp.common.number_formats import FormatError, format_value
from office_mcp.ooxml.charts.content import Chart, ChartData, Point, Series, Settings
from office_mcp.ooxml.charts.markup import point_text
from office_mcp.rendering.chart_statistics import Spread, Tile, histogram, spread, tiles

_RISE, _FALL, _TOTAL = range(3)
_MOST_BOXES, _MOST_OUTLIERS, _MOST_TILES = 60, 40, 200
_NO_LINE = {"kind": "line", "line": {"style": "none"}}
_INK = "text1"
TREEMAP_ROOM = Tile(0, 0, 440, 230)
"""About the size in points of a treemap's plot. Tiles are laid out in it, and then stretched to the chart."""


@dataclass
class StandIn:
    """A classic chart, with the options of each series beside its data."""

    kind: str
    categories: Sequence[Point]
    series: list[tuple[Series, Settings]]
    options: Settings = field(default_factory=dict)
    captions: Sequence[str] = ()
    """Typed labels for the points of the last series."""
    outlined: int = 0
    """How many series after the first have a dark outline."""
    tiles: Sequence[tuple[Tile, str, str]] = ()
    """Rectangles that cover the plot, each with its colour and its text."""


def _accent(place: int) -> str:
    return f"accent{place % 6 + 1}"


def _text(name: Point) -> str:
    return "" if name is None else point_text(name)


def _figure(value: float, series: Series, look: Settings) -> str:
    code = look["labels"].get("number_format", "General")
    try:
        return format_value(value, series.number_format if code == "General" else code)
    except FormatError:
        return point_text(value)


def _caption(name: Point, value: float, series: Series, look: Settings) -> str:
    parts = {"series": series.name, "category": _text(name), "value": _figure(value, series, look)}
    return "\n".join(text for part, text in parts.items() if part in look["labels"]["content"])


def _names(data: ChartData) -> list[Point]:
    count = len(data.series[0].values)
    return [*data.categories, *range(len(data.categories) + 1, count + 1)][:count]


def _own_look(look: Settings, source: Series) -> Settings:
    """The options that a bar series takes over from the series that it stands for."""
    labels = {name: value for name, value in look["labels"].items() if value is not None}
    if labels.get("number_format") == "General":
        labels["number_format"] = source.number_format
    return {"color": look["color"] or _accent(0), "points": look["points"], "labels": labels}


def _above_axis(low: float, high: float) -> float | None:
    # A column of no height would still be drawn as a line.
    return max(high, 0) - max(low, 0) or None


def _below_axis(low: float, high: float) -> float | None:
    return min(low, 0) - min(high, 0) or None


def _floating(spans: Sequence[tuple[float, float]], chart: Chart) -> tuple[Series, Settings]:
    """The invisible series on which columns with these bottoms and tops rest."""
    heights = [max(low, 0) + min(high, 0) or None for low, high in spans]
    return Series("", heights, number_format=chart.data.series[0].number_format), {"color": "none"}


def _waterfall(chart: Chart, options: Settings) -> StandIn:
    source, look, level = chart.data.series[0], options["series"][0], 0.0
    spans, points, own = list[tuple[float, float]](), [], {each["point"]: each["color"] for each in look["points"]}
    for number, value in enumerate((value or 0 for value in source.values), 1):
        is_total = number in (chart.look.totals or ())
        start = 0 if is_total else level
        level = start + value
        spans.append((min(start, level), max(start, level)))
        sign = _FALL if value < 0 else _RISE
        colour = own.get(number) or look["color"] or _accent(options["accents"][_TOTAL if is_total else sign])
        points.append({"point": number, "color": colour})
    series = [_floating(spans, chart)]
    series += [(Series("", [side(*span) for span in spans]), {"points": points}) for side in (_above_axis, _below_axis)]
    if not look["labels"]["content"]:
        return StandIn("stacked_column", _names(chart.data), series)
    # A column's own label would give its height, which has no sign.
    series.append((Series("", [high for _, high in spans]), _NO_LINE))
    captions = [
        _caption(name, value or 0, source, look) for name, value in zip(_names(chart.data), source.values, strict=True)
    ]
    return StandIn("stacked_column", _names(chart.data), series, captions=captions)


def _summed(chart: Chart, options: Settings) -> list[tuple[str, float]]:
    """The bars of a histogram or a Pareto chart: counts in bins, or else the sum for each category."""
    values = chart.data.series[0].values
    if "bins" in options:
        return list(histogram([value for value in values if value is not None], options["bins"]))
    sums: dict[str, float] = defaultdict(float)
    for name, value in zip(_names(chart.data), values, strict=True):
        sums[_text(name)] += value or 0
    return list(sums.items())


def _bars(chart: Chart, options: Settings, bars: list[tuple[str, float]]) -> StandIn:
    code = "General" if "bins" in options else chart.data.series[0].number_format
    series = Series(chart.data.series[0].name, [height for _, height in bars], number_format=code)
    return StandIn("column", [name for name, _ in bars], [(series, _own_look(options["series"][0], series))])


def _histogram(chart: Chart, options: Settings) -> StandIn:
    return _bars(chart, options, _summed(chart, options))


def _pareto(chart: Chart, options: Settings) -> StandIn:
    bars = sorted(_summed(chart, options), key=lambda bar: -bar[1])
    stand_in, total = _bars(chart, options, bars), sum(height for _, height in bars) or 1
    shares = [running / total for running in accumulate(height for _, height in bars)]
    stand_in.series.append((Series("Cumulative", shares), {"kind": "line", "axis": "secondary"}))
    stand_in.options["secondary_axis"] = {"min": 0, "max": 1, "number_format": "0%"}
    return stand_in


def _funnel(chart: Chart, options: Settings) -> StandIn:
    source = chart.data.series[0]
    widest = max(value or 0 for value in source.values)
    margins = Series("", [(widest - max(value or 0, 0)) / 2 for value in source.values])
    bars = Series(source.name, source.values, number_format=source.number_format)
    series = [(margins, {"color": "none"}), (bars, _own_look(options["series"][0], bars))]
    hidden = {"visible": False, "gridlines": "none", "min": 0, "max": widest if widest > 0 else "auto"}
    return StandIn("stacked_bar", _names(chart.data), series, {"value_axis": hidden})


def _spreads(chart: Chart, options: Settings) -> list[tuple[str, str, Spread]]:
    """The name, colour and figures of each box: one for each series in each category."""
    samples: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for place, series in enumerate(chart.data.series):
        for name, value in zip_longest(chart.data.categories[: len(series.values)], series.values):
            if value is not None:
                samples[_text(name)][place].append(value)
    boxes = []
    for name, by_series in samples.items():
        for place, values in by_series.items():
            series_name = chart.data.series[place].name if len(chart.data.series) > 1 or not name else ""
            colour = options["series"][place]["color"] or _accent(place)
            boxes.append((f"{name} {series_name}".strip(), colour, spread(values, options.get("inclusive", False))))
    return boxes[:_MOST_BOXES]


def _marks(values: Sequence[float | None], shape: str, size: int) -> tuple[Series, Settings]:
    return Series("", values), _NO_LINE | {"marker": {"shape": shape, "size": size, "color": _INK}}


def _box(chart: Chart, options: Settings) -> StandIn:
    boxes = _spreads(chart, options)
    spreads = [each for _, _, each in boxes]
    colours = {"points": [{"point": number, "color": colour} for number, (_, colour, _) in enumerate(boxes, 1)]}
    lower, upper = (
        [(each.first_quartile, each.median) for each in spreads],
        [(each.median, each.third_quartile) for each in spreads],
    )
    series = [_floating([(each.first_quartile, each.third_quartile) for each in spreads], chart)]
    # Columns are stacked away from the axis, so below it the upper half comes first.
    for side, halves in ((_above_axis, lower), (_above_axis, upper), (_below_axis, upper), (_below_axis, lower)):
        series.append((Series("", [side(*half) for half in halves]), colours))
    for place, each in enumerate(spreads):
        for direction, edge, end in (
            ("minus", each.first_quartile, each.lowest),
            ("plus", each.third_quartile, each.highest),
        ):
            whisker = {"error_bars": {"kind": "fixed", "amount": abs(end - edge), "direction": direction}}
            series.append((Series("", [edge if at == place else None for at in range(len(boxes))]), _NO_LINE | whisker))
    # These make the axis reach the whiskers' ends.
    series += [(Series("", ends), _NO_LINE) for ends in ([e.lowest for e in spreads], [e.highest for e in spreads])]
    series.append(_marks([each.mean for each in spreads], "x", 7))
    farthest = (sorted(e.outliers, key=lambda value: -abs(value - e.median))[:_MOST_OUTLIERS] for e in spreads)
    series += [_marks(outliers, "circle", 4) for outliers in zip_longest(*farthest)]
    return StandIn("stacked_column", [name for name, _, _ in boxes], series, outlined=4)


def _treemap(chart: Chart, options: Settings) -> StandIn:
    source, look, names = chart.data.series[0], options["series"][0], _names(chart.data)
    own = {} if chart.data.groups else {each["point"] - 1: each["color"] for each in look["points"]}
    sizes = {place: value for place, value in enumerate(source.values) if value and value > 0}
    groups: dict[Point, list[int]] = defaultdict(list)
    for place in sorted(sorted(sizes, key=lambda place: -sizes[place])[:_MOST_TILES]):
        groups[chart.data.groups[place] if place < len(chart.data.groups) else place].append(place)
    totals = {group: sum(sizes[place] for place in members) for group, members in groups.items()}
    ranked, drawn = sorted(groups, key=lambda group: -totals[group]), []
    for group, room in zip(
        ranked, tiles([totals[each] for each in ranked], TREEMAP_ROOM) if ranked else (), strict=True
    ):
        members = sorted(groups[group], key=lambda place: -sizes[place])
        usual = look["color"] or _accent(list(groups).index(group) if chart.data.groups else members[0])
        for place, tile in zip(members, tiles([sizes[each] for each in members], room), strict=True):
            text = _caption(names[place], sizes[place], source, look)
            heading = f"{_text(group)}: " if chart.data.groups and text and place == members[0] else ""
            drawn.append((tile, own.get(place, usual), heading + text))
    hidden = {"visible": False, "gridlines": "none"}
    empty = [(Series("", [0]), {"color": "none"})]
    return StandIn("column", [""], empty, {"category_axis": hidden, "value_axis": hidden}, tiles=drawn)


STAND_INS: dict[str, Callable[[Chart, Settings], StandIn]] = {
    "waterfall": _waterfall,
    "histogram": _histogram,
    "pareto": _pareto,
    "funnel": _funnel,
    "box": _box,
    "treemap": _treemap,
}
"""Each takes a chart that has at least one number, and its options."""
