"""The options that a chart has, as `read_options` gives them: for views, for reading back, and for undoing."""

import math
from collections.abc import Iterator
from typing import Any, get_args

from pydantic import ValidationError

from office_mcp.common.number_formats.dates import LAST_DAY
from office_mcp.model.arguments import Json
from office_mcp.model.chart_options import AXES, ChartOptions, SeriesKind
from office_mcp.ooxml.charts import dates
from office_mcp.ooxml.charts.content import SLICED_KINDS, ChartKind, Settings, usual_gap, usual_position
from office_mcp.ooxml.charts.paint import PLAIN_INKS

_USUAL_AXIS = {"visible": True, "reverse": False, "number_format": "General", "display_units": "none", "title": ""}
_MOST_POINTS_LISTED = 50


def _without(settings: Settings, usual: Settings) -> Settings:
    return {name: value for name, value in settings.items() if value not in (None, "auto", usual.get(name))}


def _accent(number: int) -> str:
    return f"accent{number}"


def _notable_labels(series: Settings, kinds: list[str], chart_format: str | None) -> Settings:
    labels, kind = series["labels"], series["kind"]
    usual: Settings = {"position": usual_position(kind, kinds), "number_format": "General"}
    usual["content"] = ["category", "value"] if kind == "treemap" else ["percent" if kind in SLICED_KINDS else "value"]
    found = _without(labels, usual)
    return {name: value for name, value in found.items() if value not in (*PLAIN_INKS, chart_format)}


def _notable_series(series: Settings, every: list[Settings], chart_format: str | None) -> Settings:
    found: Settings = {}
    found |= {"kind": series["kind"]} if len({each["kind"] for each in every}) > 1 else {}
    found |= {"axis": series["axis"]} if len({each["axis"] for each in every}) > 1 else {}
    found |= _without({"color": series.get("color")}, {"color": _accent(series["number"])})
    sliced, scattered = series["kind"] in SLICED_KINDS, series["kind"] == "scatter"
    points = [each for each in series["points"] if not sliced or each["color"] != _accent(each["point"])]
    marker = {"shape": "circle" if scattered else "none", "size": 7 if scattered else 5, "color": series.get("color")}
    line = {"style": "none" if scattered else "solid", "width": 1.5 if scattered else 2.25, "smooth": False}
    details = {
        "points": points[:_MOST_POINTS_LISTED],
        "marker": _without(series.get("marker", {}), marker),
        "line": _without(series.get("line", {}), line),
        "trendline": _without(
            series.get("trendline", {}),
            {"kind": "none", "forward": 0, "backward": 0, "equation": False, "r_squared": False},
        ),
        "error_bars": _without(series.get("error_bars", {}), {"kind": "none"}),
    }
    labelled = [bool(each["labels"]["content"]) for each in every]
    if series["labels"]["content"]:
        content = {} if all(labelled) else {"content": series["labels"]["content"]}
        details["labels"] = _notable_labels(series, [each["kind"] for each in every], chart_format) | content
    return found | {name: value for name, value in details.items() if value}


def _notable_axis(name: str, settings: Settings, chart_format: str | None) -> Settings:
    kind, axis = settings["kind"], dict(settings[name])
    gridded = name == "value_axis" or (name == "category_axis" and kind in ("scatter", "bubble", "radar"))
    usual = _USUAL_AXIS | {"gridlines": "major" if gridded else "none", "scale": "linear"}
    if name != "secondary_axis":
        usual["title"] = axis["title"]
    if name == "category_axis":
        usual["reverse"] = kind.endswith("bar")
    if name == "value_axis" and chart_format:
        usual["number_format"] = chart_format
    if name == "secondary_axis" and kind == "pareto":
        usual |= {"min": 0, "max": 1, "display_units": "percentage"}
    return _without(axis, usual)


def notable_options(settings: Settings, chart_format: str | None = None) -> Json:
    """What differs from a new chart of that kind. `series` has an entry for each, and `chart_format` is the
    chart's `number_format`."""
    found: Json = {name: _notable_axis(name, settings, chart_format) for name in AXES if name in settings}
    found["bins"] = _without(settings.get("bins", {}), {})
    found = {name: value for name, value in found.items() if value}
    found |= _without({"gap_width": settings.get("gap_width")}, {"gap_width": usual_gap(settings["kind"])})
    return found | {"series": [_notable_series(each, settings["series"], chart_format) for each in settings["series"]]}


def with_options(facts: Json, settings: Settings, date1904: bool = False) -> Json:
    """A chart's facts for a view, with its notable options where `update_chart` takes them."""
    options = notable_options(settings, facts.get("number_format"))
    across = options.get("category_axis", {})
    for bound in ("min", "max") if across.get("scale") == "date" else ():
        if bound in across and across[bound] >= 0:
            across[bound] = {"date": dates.iso_text(dates.moment_of(min(across[bound], LAST_DAY), date1904))}
    series = [plain | look for plain, look in zip(facts["series"], options["series"], strict=True)]
    return facts | options | {"series": series}


def _differences(asked: Any, found: Any, place: str) -> Iterator[Json]:
    if isinstance(asked, dict):
        for name, value in asked.items():
            yield from _differences(value, (found or {}).get(name), f"{place}.{name}".lstrip("."))
    elif place.endswith("points"):
        colours = {each["point"]: each["color"] for each in found or ()}
        for point, colour in {each["point"]: each["color"] for each in asked}.items():
            yield from _differences(colour, colours.get(point), f"{place}.{point}.color")
    elif not _agrees(asked, found, place):
        yield {"option": place, "asked": asked, "found": found}


def _agrees(asked: Any, found: Any, place: str) -> bool:
    if place.endswith("color") and asked == "auto":
        return True
    if isinstance(asked, list):
        return set(asked) == set(found or ())
    if isinstance(asked, int | float) and isinstance(found, int | float):
        return math.isclose(asked, found, rel_tol=1e-6, abs_tol=0.01 if place.endswith("line.width") else 0)
    # A moving average has no forecast or equation to switch off.
    return bool(asked == found or (not asked and found is None))


def missing_options(options: ChartOptions, settings: Settings) -> list[Json]:
    """The options that were asked for and that the chart does not have."""
    asked = options.for_package()
    series = {f"series {each['number']}": each for each in asked.pop("series")}
    for each in series.values():
        each |= {
            name: {"kind": "none"} for name in ("trendline", "error_bars") if each.get(name, {}).get("kind") == "none"
        }
    if any("kind" in each for each in series.values()):
        asked.pop("kind", None)
    found = settings | {f"series {each['number']}": each for each in settings.get("series", ())}
    return list(_differences(asked | series, found, ""))


def _earlier_series(asked: Settings, earlier: Settings, is_whole: bool) -> Settings:
    names = earlier.keys() if is_whole or "kind" in asked else asked.keys() & earlier.keys()
    back = {name: earlier[name] for name in ("number", *names)}
    colours = {each["point"]: each["color"] for each in earlier["points"]}
    changed = {each["point"] for each in asked.get("points", ())} | (colours.keys() if "points" in names else set())
    back["points"] = [{"point": point, "color": colours.get(point, "auto")} for point in sorted(changed)] or None
    if "color" in asked and earlier.get("marker", {}).get("shape", "none") != "none":
        back["marker"] = earlier["marker"]
    if back.get("kind") not in get_args(SeriesKind):
        back.pop("kind", None)
    if earlier["kind"] == "radar" and "line" in back:
        back["line"] = back["line"] | {"smooth": None}
    return back


def earlier_options(options: ChartOptions, earlier: Settings, with_new_data: bool) -> ChartOptions | None:
    """The options that take these back, given what the chart has now. None if we cannot set what it has."""
    asked = options.for_package()
    given = {each["number"]: each for each in asked["series"]}
    is_whole = "kind" in asked or (with_new_data and bool(given))
    series = [
        _earlier_series(given.get(each["number"], {}), each, is_whole)
        for each in earlier["series"]
        if is_whole or each["number"] in given
    ]
    back: Settings = {"series": series}
    moved = is_whole or any(each.keys() & {"kind", "axis"} for each in given.values())
    for name in (each for each in (*AXES, "bins") if each in earlier):
        names = asked.get(name, {}).keys()
        if moved or name == "bins" or "scale" in names:
            names = earlier[name].keys() if moved or name in asked else ()
        back[name] = {each: earlier[name][each] for each in names if each in earlier[name]} or None
    back["gap_width"] = earlier.get("gap_width") if moved or "gap_width" in asked else None
    if "kind" in asked:
        back["kind"] = earlier["kind"] if earlier["kind"] in get_args(ChartKind) else earlier["first_kind"]
    if earlier.get("three_d") and "kind" in asked:
        return None
    return _valid(back)


def options_to_rebuild(settings: Settings) -> ChartOptions | None:
    """The options that make a new chart like this one. None if it has any that we cannot set."""
    found = notable_options(settings)
    series = [look | {"number": number} for number, look in enumerate(found["series"], 1) if look]
    return _valid(found | {"series": series})


def _valid(settings: Settings) -> ChartOptions | None:
    try:
        return ChartOptions.model_validate(settings)
    except ValidationError:
        return None
