"""How one series of a classic chart is drawn: its colour, points, markers, line, trendline and error bars."""

import copy

from office_mcp.ooxml import xml
from office_mcp.ooxml.charts import paint
from office_mcp.ooxml.charts.content import LINED_KINDS, SLICED_KINDS, Settings
from office_mcp.ooxml.charts.markup import A, C, fragment, grey, number_of
from office_mcp.ooxml.charts.paint import Palette
from office_mcp.ooxml.charts.plots import (
    PLOT_ORDER,
    SERIES_ORDER,
    child_value,
    family_of,
    is_on,
    kind_of,
    parent_of,
    remove_children,
    set_value,
)
from office_mcp.ooxml.xml import Element

_POINT_ORDER = ["idx", "invertIfNegative", "marker", "bubble3D", "explosion", "spPr", "pictureOptions", "extLst"]
_MARKER_ORDER = ["symbol", "size", "spPr", "extLst"]
_TRENDLINE_ORDER = [
    *["name", "spPr", "trendlineType", "order", "period", "forward", "backward", "intercept", "dispRSqr", "dispEq"],
    *["trendlineLbl", "extLst"],
]
_ERROR_BARS_ORDER = ["errDir", "errBarType", "errValType", "noEndCap", "plus", "minus", "val", "spPr", "extLst"]
_TRENDLINES = {
    "linear": "linear",
    "exponential": "exp",
    "logarithmic": "log",
    "polynomial": "poly",
    "power": "power",
    "moving_average": "movingAvg",
}
_ERROR_BARS = {"fixed": "fixedVal", "percent": "percentage", "standard_deviation": "stdDev", "standard_error": "stdErr"}
_SLICE_GAP = '<a:ln w="19050"><a:solidFill><a:schemeClr val="bg1"/></a:solidFill></a:ln>'
_VEIL = '<a:alpha val="70000"/>'


def _is_lined(series: Element) -> bool:
    return kind_of(parent_of(series)) in LINED_KINDS


def _properties(owner: Element, order: list[str]) -> Element:
    return xml.child_in_order(owner, f"{C}spPr", order)


def series_fill(series: Element) -> Element:
    """A copy of the fill that stands for a series: that of its body, or else of its line or its markers."""
    if _is_lined(series):
        fills = (paint.fill_in(series.find(path)) for path in (f"{C}spPr/{A}ln", f"{C}marker/{C}spPr"))
        fill = next((each for each in fills if each is not None and each.tag != f"{A}noFill"), None)
    else:
        fill = paint.fill_in(series.find(f"{C}spPr"))
    return paint.automatic_fill(int(child_value(series, "idx", "0"))) if fill is None else copy.deepcopy(fill)


def point_fills(series: Element) -> dict[int, Element]:
    """The fills of the points that have their own, by their place from 0."""
    path = f"{C}marker/{C}spPr" if _is_lined(series) else f"{C}spPr"
    fills = {int(child_value(each, "idx", "0")): paint.fill_in(each.find(path)) for each in series.iterfind(f"{C}dPt")}
    return {position: fill for position, fill in fills.items() if fill is not None}


def give_usual_look(series: Element, fill: Element) -> None:
    """Replace a series' appearance with the usual one for its plot, in the given colour."""
    plot = parent_of(series)
    family = family_of(plot)
    remove_children(
        series, "spPr", "invertIfNegative", "pictureOptions", "marker", "explosion", "dPt", "smooth", "shape"
    )
    line = '<c:spPr><a:ln w="28575" cap="rnd"><a:round/></a:ln></c:spPr><c:marker><c:symbol val="none"/></c:marker>'
    dots = '<c:spPr><a:ln w="19050"><a:noFill/></a:ln></c:spPr><c:marker><c:symbol val="circle"/><c:size val="7"/>'
    markup = {
        "bar": '<c:invertIfNegative val="0"/>',
        "bubble": '<c:invertIfNegative val="0"/><c:bubble3D val="0"/>',
        "line": f'{line}<c:smooth val="0"/>',
        "radar": line,
        "scatter": f'{dots}</c:marker><c:smooth val="0"/>',
    }.get(family, "")
    for child in list(fragment(f"<c:ser>{markup}</c:ser>")):
        xml.insert_in_order(series, child, SERIES_ORDER)
    if family not in SLICED_KINDS:
        _set_colour(series, fill)


def _set_colour(series: Element, fill: Element) -> None:
    properties = _properties(series, SERIES_ORDER)
    if not _is_lined(series):
        # Bubbles, and areas that are not stacked, would hide each other.
        if kind_of(parent_of(series)) in ("area", "bubble") and len(fill) and fill.find(f".//{A}alpha") is None:
            fill[0].append(fragment(_VEIL))
        paint.set_fill(properties, fill)
        return
    for veil in fill.findall(f"*/{A}alpha"):
        parent_of(veil).remove(veil)
    has_line = properties.find(f"{A}ln/{A}noFill") is None
    if has_line:
        paint.set_line_fill(properties, copy.deepcopy(fill))
    marker = xml.child_in_order(series, f"{C}marker", SERIES_ORDER)
    # A series that shows neither line nor markers keeps its colour in the hidden markers.
    if child_value(marker, "symbol") != "none" or not has_line or marker.find(f"{C}spPr") is not None:
        _colour_marker(marker, fill)


def _colour_marker(marker: Element, fill: Element) -> None:
    properties = _properties(marker, _MARKER_ORDER)
    paint.set_fill(properties, copy.deepcopy(fill))
    paint.set_line_fill(properties, copy.deepcopy(fill))


def colour_point(series: Element, position: int, fill: Element | None) -> None:
    """Give the point at this place, from 0, its own fill, or with None take that away."""
    family = family_of(parent_of(series))
    points = {int(child_value(each, "idx", "0")): each for each in series.iterfind(f"{C}dPt")}
    point = points.get(position)
    if fill is None and family not in SLICED_KINDS:
        if point is not None:
            series.remove(point)
        return
    fill = paint.automatic_fill(position) if fill is None else fill
    if point is None:
        upright = '<c:invertIfNegative val="0"/>' if family in ("bar", "bubble") else ""
        gap = f"<c:spPr>{_SLICE_GAP}</c:spPr>" if family in SLICED_KINDS else ""
        point = fragment(f'<c:dPt><c:idx val="{position}"/>{upright}<c:bubble3D val="0"/>{gap}</c:dPt>')
        if later := [at for at in points if at > position]:
            points[min(later)].addprevious(point)
        else:
            xml.insert_in_order(series, point, SERIES_ORDER)
    if not _is_lined(series):
        paint.set_fill(_properties(point, _POINT_ORDER), fill)
        return
    marker, usual = xml.child_in_order(point, f"{C}marker", _POINT_ORDER), _read_marker(series)
    if child_value(marker, "symbol", "none") == "none":
        # A point of a line shows its colour only on a marker.
        shown = usual["shape"] not in ("none", "auto")
        set_value(marker, "symbol", usual["shape"] if shown else "circle", _MARKER_ORDER)
        set_value(marker, "size", usual["size"] if shown else 7, _MARKER_ORDER)
    _colour_marker(marker, fill)


def colour_slices(series: Element, count: int) -> None:
    """Give each slice that has no colour the theme's next one."""
    coloured = {int(child_value(point, "idx", "0")) for point in series.iterfind(f"{C}dPt")}
    for position in sorted(set(range(count)) - coloured):
        point = fragment(f'<c:dPt><c:idx val="{position}"/><c:bubble3D val="0"/><c:spPr>{_SLICE_GAP}</c:spPr></c:dPt>')
        point[-1].insert(0, paint.automatic_fill(position))
        xml.insert_in_order(series, point, SERIES_ORDER)


def _read_marker(series: Element) -> Settings:
    marker = series.find(f"{C}marker")
    if marker is None:
        return {"shape": "auto", "size": 5}
    return {"shape": child_value(marker, "symbol", "auto"), "size": int(child_value(marker, "size", "5"))}


def _set_marker(series: Element, wanted: Settings) -> None:
    fill, marker = series_fill(series), xml.child_in_order(series, f"{C}marker", SERIES_ORDER)
    if "shape" in wanted:
        set_value(marker, "symbol", None if wanted["shape"] == "auto" else wanted["shape"], _MARKER_ORDER)
    if "size" in wanted:
        set_value(marker, "size", wanted["size"], _MARKER_ORDER)
    if "color" in wanted:
        _colour_marker(marker, paint.fill_of(wanted["color"]))
    elif child_value(marker, "symbol") != "none" and marker.find(f"{C}spPr") is None:
        _colour_marker(marker, fill)
    if family_of(plot := parent_of(series)) == "line":
        set_value(plot, "marker", 1, PLOT_ORDER)


def _set_line(series: Element, wanted: Settings) -> None:
    fill = series_fill(series)
    paint.set_stroke(_properties(series, SERIES_ORDER), wanted, fill)
    marker = series.find(f"{C}marker")
    if wanted.get("style") == "none" and marker is not None and marker.find(f"{C}spPr") is None:
        _colour_marker(marker, fill)
    if "smooth" in wanted:
        set_value(series, "smooth", wanted["smooth"], SERIES_ORDER)


def _read_trendline(series: Element, palette: Palette) -> Settings:
    if (trendline := series.find(f"{C}trendline")) is None:
        return {"kind": "none"}
    kind = next(
        (ours for ours, code in _TRENDLINES.items() if code == child_value(trendline, "trendlineType")), "linear"
    )
    found: Settings = {"kind": kind, "color": paint.colour_of(paint.fill_in(trendline.find(f"{C}spPr/{A}ln")), palette)}
    if kind == "moving_average":
        return found | {"period": number_of(child_value(trendline, "period", "2"))}
    found |= {"order": number_of(child_value(trendline, "order", "2"))} if kind == "polynomial" else {}
    found |= {name: number_of(child_value(trendline, name, "0")) for name in ("forward", "backward")}
    return found | {"equation": is_on(trendline, "dispEq"), "r_squared": is_on(trendline, "dispRSqr")}


def _set_trendline(series: Element, wanted: Settings) -> None:
    if (kind := wanted["kind"]) == "none":
        remove_children(series, "trendline")
        return
    if (trendline := series.find(f"{C}trendline")) is None:
        trendline = fragment('<c:trendline><c:spPr><a:ln w="19050" cap="rnd"/></c:spPr></c:trendline>')
        paint.set_line_fill(trendline[0], series_fill(series) if _is_lined(series) else fragment(grey(65)))
        paint.set_stroke(trendline[0], {"style": "dot"}, fragment(grey(65)))
        xml.insert_in_order(series, trendline, SERIES_ORDER)
    if "color" in wanted:
        paint.set_line_fill(_properties(trendline, _TRENDLINE_ORDER), paint.fill_of(wanted["color"]))
    set_value(trendline, "trendlineType", _TRENDLINES[kind], _TRENDLINE_ORDER)
    for name, owner in (("order", "polynomial"), ("period", "moving_average")):
        value = wanted.get(name, child_value(trendline, name, "2"))
        set_value(trendline, name, value if kind == owner else None, _TRENDLINE_ORDER)
    fitted = kind != "moving_average"
    if kind not in ("linear", "polynomial", "exponential"):
        remove_children(trendline, "intercept")
    for name in ("forward", "backward"):
        if name in wanted or not fitted:
            set_value(trendline, name, wanted.get(name) or None, _TRENDLINE_ORDER)
    for ours, name in (("r_squared", "dispRSqr"), ("equation", "dispEq")):
        set_value(trendline, name, fitted and wanted.get(ours, is_on(trendline, name)), _TRENDLINE_ORDER)
    if not is_on(trendline, "dispEq") and not is_on(trendline, "dispRSqr"):
        remove_children(trendline, "trendlineLbl")
    elif trendline.find(f"{C}trendlineLbl") is None:
        label = '<c:trendlineLbl><c:numFmt formatCode="General" sourceLinked="0"/></c:trendlineLbl>'
        xml.insert_in_order(trendline, fragment(label), _TRENDLINE_ORDER)


def _value_error_bars(series: Element) -> Element | None:
    return next((each for each in series.iterfind(f"{C}errBars") if child_value(each, "errDir") != "x"), None)


def _read_error_bars(series: Element) -> Settings:
    if (bars := _value_error_bars(series)) is None:
        return {"kind": "none"}
    kind = next((ours for ours, code in _ERROR_BARS.items() if code == child_value(bars, "errValType")), "custom")
    amount = None if kind in ("custom", "standard_error") else number_of(child_value(bars, "val"))
    return {"kind": kind, "amount": amount, "direction": child_value(bars, "errBarType", "both")}


def _set_error_bars(series: Element, wanted: Settings) -> None:
    bars = _value_error_bars(series)
    if wanted["kind"] == "none":
        if bars is not None:
            series.remove(bars)
        return
    if bars is None:
        line = f'<c:spPr><a:ln w="9525">{grey(65)}</a:ln></c:spPr>'
        bars = fragment(f'<c:errBars><c:errBarType val="both"/><c:noEndCap val="0"/>{line}</c:errBars>')
        xml.insert_in_order(series, bars, SERIES_ORDER)
        fit_error_bars(series)
    remove_children(bars, "plus", "minus")
    set_value(bars, "errValType", _ERROR_BARS[wanted["kind"]], _ERROR_BARS_ORDER)
    set_value(bars, "val", wanted.get("amount"), _ERROR_BARS_ORDER)
    if "direction" in wanted:
        set_value(bars, "errBarType", wanted["direction"], _ERROR_BARS_ORDER)


def fit_error_bars(series: Element) -> None:
    """Only the points of a scatter or bubble chart have error bars across, and those of bars state no direction."""
    family, upright = family_of(parent_of(series)), _value_error_bars(series)
    for bars in series.findall(f"{C}errBars"):
        if bars is upright:
            set_value(bars, "errDir", None if family == "bar" else "y", _ERROR_BARS_ORDER)
        elif family not in ("scatter", "bubble"):
            series.remove(bars)


def read_series_look(series: Element, palette: Palette) -> Settings:
    points = [
        {"point": position + 1, "color": colour}
        for position, fill in sorted(point_fills(series).items())
        if (colour := paint.colour_of(fill, palette))
    ]
    found: Settings = {"points": points, "trendline": _read_trendline(series, palette)}
    found["error_bars"] = _read_error_bars(series)
    if family_of(parent_of(series)) not in SLICED_KINDS:
        found["color"] = paint.colour_of(series_fill(series), palette)
    if _is_lined(series):
        fill = paint.fill_in(series.find(f"{C}marker/{C}spPr"))
        found["marker"] = _read_marker(series) | {"color": paint.colour_of(fill, palette) or found["color"]}
        found["line"] = paint.read_stroke(series.find(f"{C}spPr")) | {"smooth": is_on(series, "smooth")}
    return found


def apply_series_look(series: Element, wanted: Settings) -> None:
    if "color" in wanted:
        _set_colour(series, paint.fill_of(wanted["color"]))
    # Markers take the line's colour, so they come before the line may be hidden.
    if "marker" in wanted:
        _set_marker(series, wanted["marker"])
    if "line" in wanted:
        _set_line(series, wanted["line"])
    for point in wanted.get("points", ()):
        colour_point(series, point["point"] - 1, None if point["color"] == "auto" else paint.fill_of(point["color"]))
    if "trendline" in wanted:
        _set_trendline(series, wanted["trendline"])
    if "error_bars" in wanted:
        _set_error_bars(series, wanted["error_bars"])
