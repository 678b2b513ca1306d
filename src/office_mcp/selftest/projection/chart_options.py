"""The options of a chart's series and axes, without the defaults in which Office and the file code differ."""

from typing import Any

from lxml import etree

from office_mcp.model.arguments import Json

_DEFAULTS = {
    "0",
    "none",
    "auto",
    "solid",
    "General",
    "0%",
    "minMax",
    "outEnd",
    "t",
    "ctr",
    "FFFFFF",
    "000000",
    "404040",
}
_SERIES = {
    "fill": "spPr/solidFill/srgbClr",
    "line": "spPr/ln/solidFill/srgbClr",
    "dash": "spPr/ln/prstDash",
    "marker": "marker/symbol",
    "marker_fill": "marker/spPr/solidFill/srgbClr",
    "smooth": "smooth",
    **{name: f"trendline/{name}" for name in ("trendlineType", "order", "period", "forward", "dispEq", "dispRSqr")},
    **{name: f"errBars/{name}" for name in ("errValType", "errBarType", "val")},
    **{name: f"dLbls/{name}" for name in ("dLblPos", "showCatName", "showSerName", "showBubbleSize")},
    "label_colour": "dLbls/txPr/p/pPr/defRPr/solidFill/srgbClr",
}
_AXIS = {
    **{name: f"scaling/{name}" for name in ("min", "max", "logBase")},
    **{name: name for name in ("majorUnit", "minorUnit", "majorTimeUnit", "delete")},
    "units": "dispUnits/builtInUnit",
}


def _stated(owner: Any, paths: dict[str, str]) -> Json:
    found = {name: owner.find("/".join(f"{{*}}{step}" for step in path.split("/"))) for name, path in paths.items()}
    values = {name: each.get("val", "1").removesuffix(".0") for name, each in found.items() if each is not None}
    return {name: value for name, value in values.items() if value not in _DEFAULTS}


def _axes(root: Any) -> list[Any]:
    return list(root.iter("{*}catAx", "{*}dateAx", "{*}valAx"))


def series_looks(root: Any) -> list[Json]:
    """In the order of the series."""
    primary = [axis.find("{*}axId").get("val") for axis in _axes(root)[:1]]
    looks = []
    for series in sorted(root.iter("{*}ser"), key=lambda each: int(each.find("{*}order").get("val"))):
        plot = series.getparent()
        ids = [each.get("val") for each in plot.iterfind("{*}axId")]
        points = {
            point.find("{*}idx").get("val"): colour.get("val")
            for point in series.iterfind("{*}dPt")
            for colour in point.iter("{*}srgbClr")
        }
        looks.append(
            {
                "plot": etree.QName(plot).localname,
                "secondary": not set(primary) <= set(ids),
                "points": points,
                "sizes": (series.findtext("{*}bubbleSize//{*}f") or "").replace("$", ""),
                **_stated(series, _SERIES),
            }
        )
    return looks


def axis_settings(root: Any) -> list[Json]:
    """Those of the axes that have any, the primary ones first. A hidden axis that only carries another is left out."""
    settings = []
    for place, axis in enumerate(_axes(root)):
        found = _stated(axis, _AXIS)
        found |= {"dates": True} if axis.tag.endswith("dateAx") else {}
        found |= {"minor_grid": True} if axis.find("{*}minorGridlines") is not None else {}
        formats = (each.get("formatCode") for each in axis.iterfind("{*}numFmt[@sourceLinked='0']"))
        if (code := next(formats, "General")) not in _DEFAULTS:
            found["format"] = code
        if found and (place < 2 or "delete" not in found):
            settings.append(found)
    return settings


def bin_settings(root: Any) -> Json:
    found = {etree.QName(each).localname: each.get("val") for each in root.iter("{*}binSize", "{*}binCount")}
    for binning in root.iter("{*}binning"):
        found |= {tail: binning.get(tail) for tail in ("underflow", "overflow") if tail in binning.attrib}
    return {name: float(value) for name, value in found.items()}
