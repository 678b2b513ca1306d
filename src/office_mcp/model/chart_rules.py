"""Which options each kind of chart has. A caller's options are checked here, before any back end sees them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from office_mcp.common.number_formats.dates import DAYS_TO_1904
from office_mcp.errors import Code, OfficeError
from office_mcp.model.arguments import nearest
from office_mcp.model.chart_options import AXES, ChartOptions, SeriesLook, parse_moment
from office_mcp.model.report import Report
from office_mcp.ooxml.charts import dates
from office_mcp.ooxml.charts.content import (
    EXTENDED_KINDS,
    LINED_KINDS,
    SLICED_KINDS,
    TREND_KINDS,
    UPRIGHT_KINDS,
    Settings,
    label_positions,
)

_BARS = ("bar", "stacked_bar", "percent_bar")
_INTERCHANGEABLE = (*UPRIGHT_KINDS, *_BARS, *SLICED_KINDS, "scatter", "radar", "combination")
_PAIRED = ("scatter", "bubble")
_ANY_AXIS = {"visible", "gridlines", "number_format", "title"}
_NUMBERED_AXIS = {"min", "max", "major_unit", "minor_unit"}
_STEPS = ("major_unit", "minor_unit")
_MOST_STEPS = 500


@dataclass(frozen=True)
class Plotted:
    """The chart that options are meant for, with its data as the operation leaves it."""

    kind: str
    names: Sequence[str]
    values: Callable[[int], Sequence[float | None]]
    """Those of the series at this place, from 0."""
    has_categories: bool
    has_words: Callable[[], bool]
    """Whether any category is text."""
    has_dates: bool = False
    """Whether a new date axis comes with the data."""
    date1904: bool = False
    earlier: Settings = field(default_factory=dict)
    """The options that an existing chart has."""
    earlier_names: Sequence[str] = ()


def invalid_chart(message: str, fix: str | None = None, quote: object = None) -> OfficeError:
    return OfficeError(Code.INVALID_ARGUMENT, message, fix=fix, quote=quote)


def _words(kind: str) -> str:
    return kind.replace("_", " ") if kind.replace("_", "").isalnum() else "such"


def number_series(given: Sequence[tuple[str | None, SeriesLook]], names: Sequence[str]) -> dict[int, SeriesLook]:
    """Find the place of each series that a caller named in order to change its look. One without a name is the series
    at the same place in the list."""
    folded, found = [name.casefold() for name in names], dict[int, SeriesLook]()
    for place, (name, look) in enumerate(given):
        places = [at for at, each in enumerate(folded) if at not in found and each == (name or "").casefold()]
        if name is None and place < len(names) and place not in found:
            places = [place]
        if not places:
            facts = {"name": name, "nearest": nearest(name or "", names), "series": list(names[:20])}
            fix = "Name each series once, as the charts view does. To add a series, give all of them with `values`."
            raise OfficeError(Code.ITEM_NOT_FOUND, "The chart has no such series.", quote=facts, fix=fix)
        found[places[0]] = look
    return found


def _earlier_series(chart: Plotted) -> list[Settings]:
    """What each series starts from: the options of the old one with its name, or else of the first left over."""
    spare = list(zip(chart.earlier_names, chart.earlier.get("series", ()), strict=False))
    found: dict[int, Settings] = {}
    for by_name in (True, False):
        for place, name in enumerate(chart.names):
            match = next((old for old in spare if not by_name or old[0] == name), None)
            if place not in found and match is not None:
                found[place] = spare.pop(spare.index(match))[1]
    new = {"kind": chart.earlier.get("first_kind", chart.kind), "axis": "primary"}
    return [found.get(place, new) for place in range(len(chart.names))]


def _check_new_kind(chart: Plotted, kind: str) -> None:
    if not {chart.kind, kind} <= set(_INTERCHANGEABLE):
        message = f"A {_words(chart.kind)} chart cannot become a {_words(kind)} chart in place."
        raise OfficeError(Code.UNSUPPORTED_OPERATION, message, fix="Add a chart of that kind, and delete this one.")
    if kind == "pie" and len(chart.names) > 1:
        raise invalid_chart("A pie chart shows one series.", "Give only that series, or choose a doughnut.")
    if kind == "scatter" and chart.earlier.get("is_pivot"):
        raise invalid_chart("A pivot chart cannot be a scatter chart.")
    if kind == "scatter" and chart.has_words():
        raise invalid_chart("A scatter chart's categories are its x values, so they are numbers.")


def _check_places(chart: Plotted, given: list[Settings], drawn: list[Settings], report: Report) -> None:
    kinds = {each["kind"] for each in drawn}
    if any("kind" in each for each in given) and not (kinds | {chart.kind}) <= {*UPRIGHT_KINDS, "combination"}:
        raise invalid_chart("Only a column, line or area chart can have a series of another `kind`.")
    secondary = [each for each in drawn if each["axis"] == "secondary"]
    if not any(each.keys() & {"kind", "axis"} for each in given):
        return
    if chart.earlier.get("three_d"):
        raise invalid_chart("A 3D chart has one kind and one value axis.", "Change the kind of the whole chart first.")
    if secondary and not kinds <= {*UPRIGHT_KINDS, *_BARS, *_PAIRED}:
        raise invalid_chart(f"A {_words(chart.kind)} chart has no secondary axis.")
    if len(secondary) == len(drawn):
        raise invalid_chart("At least one series must stay on the primary axis.")
    placed = {(each["axis"], each["kind"]) for each in drawn}
    if len({(axis, kind.rpartition("_")[2]) for axis, kind in placed}) < len(placed):
        fix = "Give them the same `kind`, or put one on the secondary axis."
        raise invalid_chart("Office cannot draw stacked and unstacked series of one kind on the same axis.", fix)
    if len({axis for axis, kind in placed if kind.endswith(("column", "bar"))}) > 1:
        message = 'Bars on the secondary axis cover those on the primary one. Among columns, "kind": "line" shows both.'
        report.warn("series_overlap", message)


def options_of(kind: str, three_d: bool) -> set[str]:
    """The options that a series of this kind has."""
    has = {
        "color": kind not in SLICED_KINDS,
        "points": not kind.endswith("area") and kind != "box",
        "marker": kind in LINED_KINDS and not three_d,
        "line": kind in LINED_KINDS and not three_d,
        "trendline": kind in TREND_KINDS and not three_d,
        "error_bars": kind in (*UPRIGHT_KINDS, *_BARS, *_PAIRED) and not three_d,
    }
    return {"kind", "axis", "labels", *(name for name, present in has.items() if present)}


def _check_series(chart: Plotted, place: int, given: Settings, drawn: Settings) -> None:
    kind, name = drawn["kind"], {"series": chart.names[place]}
    for option in sorted(given.keys() - options_of(kind, drawn["three_d"])):
        fixes = {"color": "Colour its slices with `points`.", "trendline": "Add a line series of the totals, with one."}
        raise invalid_chart(f"A series of a {_words(kind)} chart has no `{option}`.", fixes.get(option), name)
    if kind in LINED_KINDS and given.get("color") == "none":
        raise invalid_chart("A line's `color` cannot be none.", 'Give "line": {"style": "none"}.', name)
    if kind == "radar" and "smooth" in given.get("line", ()):
        raise invalid_chart("A radar chart's lines cannot be smooth.", quote=name)
    if "marker" in given and drawn.get("marker", {}).get("shape", "circle" if kind == "scatter" else "none") == "none":
        given["marker"].setdefault("shape", "circle")
    if kind == "scatter" and "line" in given and drawn.get("line", {}).get("style", "none") == "none":
        given["line"].setdefault("style", "solid")
    if given.keys() & {"points", "trendline"}:
        _check_against_values(chart, given, chart.values(place), kind, name)


def _check_against_values(
    chart: Plotted, given: Settings, values: Sequence[float | None], kind: str, name: object
) -> None:
    binned = kind in ("histogram", "pareto") and not chart.has_categories
    if not binned and any(each["point"] > len(values) for each in given.get("points", ())):
        raise invalid_chart(f"`points` count from 1, and the series has {len(values)}.", quote=name)
    trendline, numbers = given.get("trendline", {}), [value for value in values if value is not None]
    if trendline.get("kind") in ("exponential", "power") and any(value <= 0 for value in numbers):
        raise invalid_chart("That trendline needs values above zero.", "Choose a linear or polynomial one.", name)
    if trendline.get("kind") == "moving_average" and trendline.get("period", 2) >= len(values):
        raise invalid_chart(f"A moving average's `period` must be below the series' {len(values)} points.", quote=name)


def contents_of(kind: str) -> list[str]:
    own = {"pie": ["percent"], "doughnut": ["percent"], "ofPie": ["percent"], "bubble": ["size"]}
    return ["value", "category", "series", *own.get(kind, ())]


def _add_labels(given: list[Settings], drawn: list[Settings], shared: Settings | None, names: Sequence[str]) -> None:
    """Give each series the chart's `labels`. Their position goes to the series that can have it."""
    positions = [() if each["three_d"] else label_positions(each["kind"]) for each in drawn]
    for own, each, allowed, name in zip(given, drawn, positions, names, strict=True):
        if shared is None and "labels" not in own:
            continue
        labels = dict(shared or {})
        if labels.get("position") not in allowed and any(labels.get("position") in other for other in positions):
            del labels["position"]
        labels |= own.get("labels", {})
        own["labels"] = labels = {"content": []} if labels.get("content") == [] else labels
        if "position" in labels and labels["position"] not in allowed:
            fix = f"Choose {', '.join(allowed)}." if allowed else "Leave out `position`."
            message = f"The labels of a {_words(each['kind'])} chart cannot stand at {labels['position']}."
            raise invalid_chart(message, fix, {"series": name})
        if not set(labels.get("content", ())) <= set(contents := contents_of(each["kind"])):
            raise invalid_chart(f"The labels of a {_words(each['kind'])} chart can show only {', '.join(contents)}.")


def _format_new_labels(given: list[Settings], drawn: list[Settings], asked: Settings, chart: Plotted) -> None:
    """Labels that are switched on show their figures as their axis does."""
    for own, each in zip(given, drawn, strict=True):
        axis = "secondary_axis" if each["axis"] == "secondary" else "value_axis"
        settings = chart.earlier.get(axis, {}) | asked.get(axis, {})
        code = (axis == "value_axis" and asked.get("number_format")) or settings.get("number_format", "General")
        by_look = "labels" not in own and axis == "value_axis" and "number_format" in asked
        switched_on = own["labels"].get("content") != [] if "labels" in own else asked.get("data_labels")
        is_new = switched_on and not each.get("labels", {}).get("content")
        in_shares = each["kind"].startswith("percent") or "percent" in own.get("labels", {}).get("content", ())
        if is_new and code != "General" and not by_look and not (in_shares and "number_format" not in asked):
            own.setdefault("labels", {}).setdefault("number_format", code)


def _axis_scale(name: str, kind: str, wanted: Settings, chart: Plotted) -> str:
    if name != "category_axis" or kind in _PAIRED:
        return str(wanted.get("scale") or chart.earlier.get(name, {}).get("scale", "linear"))
    return str(wanted.get("scale") or ("date" if chart.has_dates else chart.earlier.get(name, {}).get("scale", "text")))


def _axis_options(name: str, kind: str, scale: str) -> set[str]:
    """The options that an axis has."""
    numbered = name != "category_axis" or kind in _PAIRED
    if kind in EXTENDED_KINDS:
        return _ANY_AXIS | ({*_NUMBERED_AXIS, "display_units"} if numbered else set())
    options = {*_ANY_AXIS, "scale", "reverse"} - ({"title"} if kind == "radar" else set())
    if numbered:
        return {*options, *_NUMBERED_AXIS, "display_units"}
    return options | ({*_NUMBERED_AXIS, "time_unit"} if scale == "date" else set())


def _check_axis(name: str, wanted: Settings, kind: str, drawn: list[Settings], chart: Plotted) -> None:
    absent = {
        "category_axis": kind in (*SLICED_KINDS, "treemap", "sunburst"),
        "value_axis": kind in (*SLICED_KINDS, "treemap", "sunburst", "funnel"),
        "secondary_axis": kind != "pareto" and all(each["axis"] == "primary" for each in drawn),
    }
    if absent[name]:
        fix = 'Give a series "axis": "secondary".' if name == "secondary_axis" else None
        raise invalid_chart(f"This {_words(kind)} chart has no `{name}`.", fix)
    scale, numbered = _axis_scale(name, kind, wanted, chart), name != "category_axis" or kind in _PAIRED
    for option in sorted(wanted.keys() - (options := _axis_options(name, kind, scale))):
        hint = ' Categories have bounds and steps only with "scale": "date".' if "scale" in options else ""
        fix = f"It takes {', '.join(sorted(options))}.{'' if numbered else hint}"
        raise invalid_chart(f"The `{name}` of a {_words(kind)} chart has no `{option}`.", fix)
    if "scale" in wanted and (scale in ("linear", "log")) != numbered:
        raise invalid_chart(f"The `scale` of that `{name}` is {'linear or log' if numbered else 'date, text or auto'}.")
    if wanted.get("scale") == "date" and (kind == "radar" or chart.has_words() or not chart.has_categories):
        raise invalid_chart("A date axis needs categories that are dates, in a column, bar, line or area chart.")
    if scale == "date" and any(wanted.get(unit, 1) != "auto" and wanted.get(unit, 1) % 1 for unit in _STEPS):
        raise invalid_chart("The steps of a date axis are whole numbers.", "Choose a smaller `time_unit`.")
    for bound in ("min", "max"):
        if isinstance(wanted.get(bound), dict) and (moment := parse_moment(wanted[bound]["date"])):
            wanted[bound] = dates.serial_of(moment) - (DAYS_TO_1904 if chart.date1904 else 0)


def _check_extent(name: str, wanted: Settings, drawn: list[Settings], chart: Plotted, report: Report) -> None:
    """Refuse bounds and steps that cannot be drawn, and warn of values that the axis would not show."""
    axis = chart.earlier.get(name, {}) | wanted
    low, high = (None if axis.get(bound, "auto") == "auto" else axis[bound] for bound in ("min", "max"))
    if low is not None and high is not None and low >= high:
        raise invalid_chart(f"The `min` of `{name}` must be below its `max`.", quote={"min": low, "max": high})
    is_log = axis.get("scale") == "log"
    if is_log and any(wanted.get(bound, "auto") != "auto" and wanted[bound] <= 0 for bound in ("min", "max")):
        raise invalid_chart("A logarithmic axis has bounds above zero.")
    if name == "category_axis" or not wanted.keys() & {"scale", *_NUMBERED_AXIS}:
        return
    side = "secondary" if name == "secondary_axis" else "primary"
    plain = [at for at, each in enumerate(drawn) if each["axis"] == side and each["kind"] in (*TREND_KINDS, "radar")]
    values = [value for place in plain for value in chart.values(place) if value is not None]
    hidden = [
        v for v in values if (is_log and v <= 0) or (low is not None and v < low) or (high is not None and v > high)
    ]
    if hidden:
        report.warn(
            "values_off_axis", "Some values lie outside the axis and are cut off.", axis=name, count=len(hidden)
        )
    span = (max(values, default=0) if high is None else high) - (min(values, default=0) if low is None else low)
    for unit in _STEPS:
        if not is_log and wanted.get(unit, "auto") != "auto" and span / wanted[unit] > _MOST_STEPS:
            raise invalid_chart(
                f"That `{unit}` would make over {_MOST_STEPS} steps.", "Give a larger one, in the data's units."
            )


def _check_whole_chart(asked: Settings, kind: str, drawn: list[Settings], chart: Plotted) -> None:
    if "bins" in asked and (kind not in ("histogram", "pareto") or chart.has_categories):
        raise invalid_chart("Only a histogram or Pareto chart without categories has `bins`.")
    has_bars = any(each["kind"].endswith(("column", "bar")) for each in drawn)
    if "gap_width" in asked and not has_bars and kind not in set(EXTENDED_KINDS) - {"treemap"}:
        raise invalid_chart("Only a chart with bars has a `gap_width`.")
    if (width := asked.get("bins", {}).get("width", "auto")) != "auto":
        values = [value for value in chart.values(0) if value is not None] or [0]
        low, high = (asked["bins"].get(tail, "auto") for tail in ("underflow", "overflow"))
        if (
            (max(values) if high == "auto" else high) - (min(values) if low == "auto" else low)
        ) / width > 2 * _MOST_STEPS:
            raise invalid_chart(f"That `width` would make over {2 * _MOST_STEPS} bins.", "Give a larger one.")


def _as_drawn(chart: Plotted, given: list[Settings], new_kind: str | None) -> list[Settings]:
    """Each series' earlier options, with the kind and axis that it will have."""
    drawn = []
    for own, earlier in zip(given, _earlier_series(chart), strict=True):
        kind = own.get("kind") or new_kind or earlier["kind"]
        keeps_axes = not new_kind or earlier["kind"] in _peers_of(new_kind)
        kept = earlier if kind == earlier["kind"] else {"labels": earlier.get("labels", {})}
        axis = own.get("axis") or (earlier["axis"] if keeps_axes else "primary")
        drawn.append(kept | {"kind": kind, "axis": axis, "three_d": chart.earlier.get("three_d") and not new_kind})
    return drawn


def series_as_drawn(chart: Plotted, options: ChartOptions | None) -> list[Settings]:
    """`_as_drawn` for options that have been checked."""
    given = {each.number: each.look_settings() for each in (options.series if options else ())}
    return _as_drawn(
        chart, [given.get(place + 1, {}) for place in range(len(chart.names))], options.kind if options else None
    )


def _peers_of(kind: str) -> Sequence[str]:
    """The kinds that have the same axes."""
    return next((peers for peers in (UPRIGHT_KINDS, _BARS) if kind in peers), (kind,))


def check_options(
    chart: Plotted, asked: Settings, looks: Mapping[int, SeriesLook], report: Report, new_kind: str | None = None
) -> ChartOptions | None:
    """The options for a primitive, or None if none were given. Raises INVALID_ARGUMENT for one that the chart lacks.

    `asked` are the operation's arguments for the whole chart, and `looks` those of its series, by their places.
    """
    given = [looks[place].look_settings() if place in looks else {} for place in range(len(chart.names))]
    if new_kind == chart.kind and not chart.earlier.get("three_d"):
        new_kind = None
    if new_kind:
        _check_new_kind(chart, new_kind)
    kind, drawn = new_kind or chart.kind, _as_drawn(chart, given, new_kind)
    if asked.get("data_labels") is False:
        drawn = [each | {"labels": {}} for each in drawn]
    _check_places(replace(chart, kind=kind, earlier={}) if new_kind else chart, given, drawn, report)
    for place, (own, each) in enumerate(zip(given, drawn, strict=True)):
        _check_series(chart, place, own, each)
    _add_labels(given, drawn, asked.get("labels"), chart.names)
    _format_new_labels(given, drawn, asked, chart)
    for name in (each for each in AXES if each in asked):
        _check_axis(name, asked[name], kind, drawn, chart)
        _check_extent(name, asked[name], drawn, chart, report)
    _check_whole_chart(asked, kind, drawn, chart)
    series = [own | {"number": number} for number, own in enumerate(given, 1) if own]
    whole = {name: asked[name] for name in (*AXES, "bins", "gap_width") if asked.get(name, {}) != {}}
    if not series and not whole and not new_kind:
        return None
    return ChartOptions.model_validate({"kind": new_kind, "series": series, **whole})
