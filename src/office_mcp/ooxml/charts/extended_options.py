"""Reading and applying the options of an extended chart: those of its series, its axes and its bins."""

import copy
import itertools
from collections import Counter
from collections.abc import Sequence

from office_mcp.ooxml import xml
from office_mcp.ooxml.charts import axes, extended, paint
from office_mcp.ooxml.charts.content import LABEL_CODES, ChartData, Look, Settings, is_on_fill, label_positions
from office_mcp.ooxml.charts.extended import AXIS_ORDER, LABELS_ORDER, SERIES_ORDER
from office_mcp.ooxml.charts.markup import CX, fragment, number_of, point_text
from office_mcp.ooxml.charts.paint import Palette
from office_mcp.ooxml.charts.plots import remove_children
from office_mcp.ooxml.xml import Element

_CONTENTS = {"series": "seriesName", "category": "categoryName", "value": "value"}
_SCALING = {"min": "min", "max": "max", "major_unit": "majorUnit", "minor_unit": "minorUnit"}
_BINS = {"width": "binSize", "count": "binCount"}
_TAILS = ("underflow", "overflow")
_MOST_RECOLOURED = 500
_RISE, _FALL, _TOTAL = range(3)


def _named_axes(root: Element) -> dict[str, Element]:
    values = root.findall(f".//{CX}axis[{CX}valScaling]")
    found = dict(zip(("value_axis", "secondary_axis"), values, strict=False))
    across = root.find(f".//{CX}axis[{CX}catScaling]")
    return found if across is None else found | {"category_axis": across}


def _read_axis(axis: Element) -> Settings:
    found: Settings = {
        "visible": axis.get("hidden") not in ("1", "true"),
        "gridlines": axes.read_gridlines(axis),
        "number_format": axes.read_number_format(axis),
        "title": extended.title_of(axis),
    }
    if (scaling := axis.find(f"{CX}valScaling")) is not None:
        found |= {name: axes.number_or_auto(scaling.get(theirs)) for name, theirs in _SCALING.items()}
        found["display_units"] = next((each.get("unit", "none") for each in axis.iterfind(f"{CX}units")), "none")
    return found


def _apply_axis(axis: Element, wanted: Settings) -> None:
    if "visible" in wanted:
        axis.set("hidden", str(int(not wanted["visible"])))
    if "gridlines" in wanted:
        axes.set_gridlines(axis, wanted["gridlines"], "cx", AXIS_ORDER)
    if "number_format" in wanted:
        extended.set_number_format(axis, wanted["number_format"], AXIS_ORDER)
    if "title" in wanted:
        extended.set_title(axis, wanted["title"])
    for scaling, name in itertools.product(axis.findall(f"{CX}valScaling"), sorted(wanted.keys() & _SCALING.keys())):
        scaling.attrib.pop(_SCALING[name], "")
        if wanted[name] != "auto":
            scaling.set(_SCALING[name], point_text(wanted[name]))
    if units := wanted.get("display_units"):
        remove_children(axis, "units")
        if units != "none":
            xml.insert_in_order(axis, fragment(f'<cx:units unit="{units}"><cx:unitsLabel/></cx:units>'), AXIS_ORDER)


def _own_fill(owner: Element) -> Element | None:
    return paint.fill_in(owner.find(f"{CX}spPr"))


def _point_fills(series: Element) -> dict[int, Element]:
    fills = {int(point.get("idx", "0")): _own_fill(point) for point in series.iterfind(f"{CX}dataPt")}
    return {position: fill for position, fill in sorted(fills.items()) if fill is not None}


def _place_in_order(parent: Element, child: Element, order: list[str]) -> Element:
    """Insert a `dataPt` or `dataLabel` among the others by its `idx`."""
    later = [each for each in parent.iterfind(str(child.tag)) if int(each.get("idx", "0")) > int(child.get("idx", "0"))]
    if not later:
        return xml.insert_in_order(parent, child, order)
    later[0].addprevious(child)
    return child


def _colour_point(series: Element, position: int, colour: str) -> None:
    point = series.find(f"{CX}dataPt[@idx='{position}']")
    if colour == "auto":
        if point is not None:
            series.remove(point)
        return
    if point is None:
        point = _place_in_order(series, fragment(f'<cx:dataPt idx="{position}"/>'), SERIES_ORDER)
    paint.set_fill(xml.child_in_order(point, f"{CX}spPr", ["spPr", "extLst"]), paint.fill_of(colour))


def _position(labels: Element, kind: str) -> str | None:
    allowed = label_positions(kind)
    return next((name for name in allowed if LABEL_CODES[name] == labels.get("pos")), next(iter(allowed), None))


def _read_labels(series: Element, kind: str, palette: Palette) -> Settings:
    if (labels := series.find(f"{CX}dataLabels")) is None:
        return {"content": []}
    shown = next(labels.iterfind(f"{CX}visibility"), fragment('<cx:visibility value="1"/>'))
    return {
        "content": [name for name, theirs in _CONTENTS.items() if shown.get(theirs) in ("1", "true")],
        "position": _position(labels, kind),
        "color": paint.text_colour(labels, palette),
        "number_format": axes.read_number_format(labels),
    }


def _apply_labels(series: Element, kind: str, wanted: Settings) -> None:
    if wanted.get("content") == []:
        remove_children(series, "dataLabels")
        return
    own = extended.labels_of(series, kind)
    for labels in (own, *own.iterfind(f"{CX}dataLabel")):
        if "content" in wanted:
            shown = xml.child_in_order(labels, f"{CX}visibility", LABELS_ORDER)
            shown.attrib.update({theirs: str(int(name in wanted["content"])) for name, theirs in _CONTENTS.items()})
        if "position" in wanted:
            labels.set("pos", LABEL_CODES[wanted["position"]])
        if "number_format" in wanted:
            extended.set_number_format(labels, wanted["number_format"], LABELS_ORDER)
        if "color" in wanted:
            paint.set_text_colour(labels, wanted["color"], LABELS_ORDER)


def _accent_places(root: Element, kind: str, data: ChartData) -> list[int]:
    """For each point of a chart whose points vary in colour, the place of its colour among the theme's accents."""
    values = data.series[0].values[:_MOST_RECOLOURED] if data.series else []
    if kind == "waterfall":
        totals = extended.read_totals(root)
        signs = (_FALL if (value or 0) < 0 else _RISE for value in values)
        return [_TOTAL if number in totals else sign for number, sign in enumerate(signs, 1)]
    if kind != "treemap":
        return []
    if not data.groups:
        return list(range(len(values)))
    # A group counts as a point, ahead of its members.
    sizes = Counter(data.groups[:_MOST_RECOLOURED]).values()
    return [place for place, members in enumerate(sizes) for _ in range(members + 1)]


def _make_readable(root: Element, series: Element, place: int, palette: Palette, accents: Sequence[int]) -> None:
    labels, kind = series.find(f"{CX}dataLabels"), extended.read_kind(root)
    if labels is None or paint.text_colour(labels, palette) not in ("auto", *paint.PLAIN_INKS):
        return
    single = {int(each.get("idx", "0")): each for each in labels.iterfind(f"{CX}dataLabel")}
    if not is_on_fill(kind, _position(labels, kind)):
        for each in (labels, *single.values()):
            paint.set_text_colour(each, "auto", LABELS_ORDER)
        return
    fills: dict[int, Element] = {}
    if (usual_fill := _own_fill(series)) is None:
        usual_fill = paint.automatic_fill(place)
        places = _accent_places(root, kind, extended.read_data(root))
        places = [accents[each] for each in places] if kind == "waterfall" else places
        fills = dict(enumerate(map(paint.automatic_fill, places)))
    usual = paint.readable_on(usual_fill, palette)
    inks = {position: paint.readable_on(fill, palette) for position, fill in (fills | _point_fills(series)).items()}
    paint.set_text_colour(labels, usual, LABELS_ORDER)
    for position in sorted(single.keys() | {position for position, ink in inks.items() if ink != usual}):
        if (label := single.get(position)) is None:
            label = _place_in_order(labels, fragment(f'<cx:dataLabel idx="{position}"/>'), LABELS_ORDER)
            label.attrib.update(dict(labels.attrib))
            shared = labels.iterchildren(*(f"{CX}{name}" for name in LABELS_ORDER[: LABELS_ORDER.index("dataLabel")]))
            label.extend([copy.deepcopy(each) for each in shared])
        paint.set_text_colour(label, inks.get(position, usual), LABELS_ORDER)


def recolour_labels(root: Element, palette: Palette, accents: Sequence[int]) -> None:
    for place, series in enumerate(extended.all_series(root)):
        _make_readable(root, series, place, palette, accents)


def _read_bins(binning: Element) -> Settings:
    found: Settings = {name: axes.number_or_auto(binning.get(name)) for name in _TAILS}
    for name, tag in _BINS.items():
        size = binning.find(f"{CX}{tag}")
        found[name] = "auto" if size is None else axes.number_or_auto(size.get("val") or size.text)
    return found


def _apply_bins(binning: Element, wanted: Settings) -> None:
    for name in (each for each in _TAILS if each in wanted):
        binning.attrib.pop(name, "")
        if wanted[name] != "auto":
            binning.set(name, point_text(wanted[name]))
    if wanted.keys() & _BINS.keys():
        remove_children(binning, *_BINS.values())
    for name, tag in _BINS.items():
        if wanted.get(name, "auto") != "auto":
            # Excel writes and expects an attribute, although the published schema has the number as text.
            binning.append(fragment(f'<cx:{tag} val="{point_text(wanted[name])}"/>'))


def read_options(root: Element, palette: Palette) -> Settings:
    kind, series = extended.read_kind(root), []
    for place, each in enumerate(extended.all_series(root)):
        fill = _own_fill(each)
        usual = None if kind in ("waterfall", "treemap") else paint.automatic_fill(place)
        colours = {position: paint.colour_of(own, palette) for position, own in _point_fills(each).items()}
        series.append(
            {
                "number": place + 1,
                "kind": kind,
                "axis": "primary",
                "color": paint.colour_of(usual if fill is None else fill, palette),
                "points": [{"point": position + 1, "color": colour} for position, colour in colours.items() if colour],
                "labels": _read_labels(each, kind, palette),
            }
        )
    found: Settings = {"kind": kind, "series": series}
    found |= {name: _read_axis(axis) for name, axis in _named_axes(root).items()}
    if (binning := root.find(f".//{CX}binning")) is not None:
        found["bins"] = _read_bins(binning)
    if (scaling := root.find(f".//{CX}catScaling")) is not None:
        found["gap_width"] = round((number_of(scaling.get("gapWidth")) or 0) * 100)
    return found


def apply_options(root: Element, look: Look, options: Settings, palette: Palette, accents: Sequence[int]) -> None:
    extended.apply_look(root, look)
    kind, given = extended.read_kind(root), {each["number"]: each for each in options.get("series", ())}
    for name, axis in _named_axes(root).items():
        _apply_axis(axis, options.get(name, {}))
    for binning in root.findall(f".//{CX}binning"):
        _apply_bins(binning, options.get("bins", {}))
    for scaling in root.findall(f".//{CX}catScaling") if "gap_width" in options else ():
        scaling.set("gapWidth", point_text(options["gap_width"] / 100))
    for place, series in enumerate(extended.all_series(root)):
        wanted = given.get(place + 1, {})
        if "color" in wanted:
            paint.set_fill(xml.child_in_order(series, f"{CX}spPr", SERIES_ORDER), paint.fill_of(wanted["color"]))
        for point in wanted.get("points", ()):
            _colour_point(series, point["point"] - 1, point["color"])
        if "labels" in wanted:
            _apply_labels(series, kind, wanted["labels"])
        if (look.data_labels or wanted) and wanted.get("labels", {}).get("color", "auto") == "auto":
            _make_readable(root, series, place, palette, accents)
