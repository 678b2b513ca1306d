"""The data labels of a classic chart: what they say, where they stand, and a colour that can be read there."""

import copy
from collections import Counter

from office_mcp.ooxml import xml
from office_mcp.ooxml.charts import paint
from office_mcp.ooxml.charts.axes import read_number_format
from office_mcp.ooxml.charts.content import (
    LABEL_CODES,
    SLICED_KINDS,
    Settings,
    is_on_fill,
    label_positions,
    needs_backing,
    usual_position,
)
from office_mcp.ooxml.charts.markup import A, C, fragment
from office_mcp.ooxml.charts.paint import Palette
from office_mcp.ooxml.charts.plots import (
    SERIES_ORDER,
    child_value,
    is_on,
    is_three_d,
    kind_of,
    parent_of,
    plots,
    remove_children,
    set_value,
)
from office_mcp.ooxml.charts.series_look import point_fills, series_fill
from office_mcp.ooxml.xml import Element

_CONTENTS = {
    "series": "showSerName",
    "category": "showCatName",
    "value": "showVal",
    "percent": "showPercent",
    "size": "showBubbleSize",
}
_SHOWN = ["showLegendKey", "showVal", "showCatName", "showSerName", "showPercent", "showBubbleSize"]
_SHARED = ["numFmt", "spPr", "txPr", "dLblPos", *_SHOWN, "separator"]
_ORDER = ["dLbl", "idx", "delete", "layout", "tx", *_SHARED, "showLeaderLines", "leaderLines", "extLst"]
_MOST_RECOLOURED = 500


def _labels_of(series: Element) -> Element | None:
    """A series' own labels, or else its plot's. None if they show nothing."""
    owners = (owner.find(f"{C}dLbls") for owner in (series, parent_of(series)))
    labels = next((each for each in owners if each is not None), None)
    return labels if labels is not None and any(is_on(labels, name) for name in _CONTENTS.values()) else None


def _with_points(labels: Element) -> list[Element]:
    """A series' labels and those of single points, which repeat every setting and inherit none."""
    return [labels, *(each for each in labels.iterfind(f"{C}dLbl") if each.find(f"{C}delete") is None)]


def _positions(series: Element) -> tuple[str, ...]:
    plot = parent_of(series)
    return () if is_three_d(plot) else label_positions(kind_of(plot))


def _position(series: Element, labels: Element) -> str | None:
    code, allowed = child_value(labels, "dLblPos"), _positions(series)
    unstated = "right" if "right" in allowed else next(iter(allowed), None)
    return next((name for name in allowed if LABEL_CODES[name] == code), unstated)


def _own_labels(series: Element) -> Element:
    """The series' labels, switched on with their usual content and place if there were none."""
    shown, own = _labels_of(series), series.find(f"{C}dLbls")
    if shown is not None and shown is own:
        return shown
    if shown is not None:
        return xml.insert_in_order(series, copy.deepcopy(shown), SERIES_ORDER)
    labels = xml.child_in_order(series, f"{C}dLbls", SERIES_ORDER)
    remove_children(labels, "delete")
    plot = parent_of(series)
    kinds = [kind_of(each) for each in plots(series.getroottree().getroot())]
    if labels.find(f"{C}spPr") is None:
        ground = (
            '<a:solidFill><a:schemeClr val="bg1"/></a:solidFill>'
            if needs_backing(kind_of(plot), kinds)
            else "<a:noFill/>"
        )
        xml.insert_in_order(labels, fragment(f"<c:spPr>{ground}<a:ln><a:noFill/></a:ln></c:spPr>"), _ORDER)
    # Office refuses a file that gives a position which the kind of chart does not have.
    position = None if is_three_d(plot) else usual_position(kind_of(plot), kinds)
    set_value(labels, "dLblPos", position and LABEL_CODES[position], _ORDER)
    _set_content(labels, ["percent" if kind_of(parent_of(series)) in SLICED_KINDS else "value"])
    return labels


def _set_content(labels: Element, content: list[str]) -> None:
    shown = {_CONTENTS[name] for name in content}
    for name in _SHOWN:
        set_value(labels, name, is_on(labels, name) if name == "showLegendKey" else name in shown, _ORDER)
    if len(content) > 1 and labels.find(f"{C}separator") is None:
        xml.child_in_order(labels, f"{C}separator", _ORDER).text = "\n"


def _set_format(labels: Element, code: str) -> None:
    number = xml.child_in_order(labels, f"{C}numFmt", _ORDER)
    number.attrib.update({"formatCode": code, "sourceLinked": str(int(code == "General"))})


def show_labels(plot: Element, wanted: bool) -> None:
    """Switch the labels of all of a plot's series on or off. Those that are on already stay as they are."""
    for series in plot.findall(f"{C}ser"):
        if wanted:
            _own_labels(series)
        else:
            remove_children(series, "dLbls")
    if not wanted:
        remove_children(plot, "dLbls")


def format_labels(plot: Element, code: str) -> None:
    """Give the labels of a plot a number format. Slices then show their values, not their shares."""
    for series in plot.findall(f"{C}ser"):
        for labels in [] if _labels_of(series) is None else _with_points(_own_labels(series)):
            if is_on(labels, "showPercent"):
                set_value(labels, "showPercent", 0, _ORDER)
                set_value(labels, "showVal", 1, _ORDER)
            _set_format(labels, code)


def read_labels(series: Element, palette: Palette) -> Settings:
    if (labels := _labels_of(series)) is None:
        return {"content": []}
    return {
        "content": [name for name, tag in _CONTENTS.items() if is_on(labels, tag)],
        "position": _position(series, labels),
        "color": paint.text_colour(labels, palette),
        "number_format": read_number_format(labels),
    }


def apply_labels(series: Element, wanted: Settings) -> None:
    if wanted.get("content") == []:
        remove_children(series, "dLbls")
        if _labels_of(series) is not None:
            xml.insert_in_order(series, fragment('<c:dLbls><c:delete val="1"/></c:dLbls>'), SERIES_ORDER)
        return
    for labels in _with_points(_own_labels(series)):
        if "content" in wanted:
            _set_content(labels, wanted["content"])
        if "position" in wanted:
            # A place set by dragging would win over the position.
            remove_children(labels, "layout")
            set_value(labels, "dLblPos", LABEL_CODES[wanted["position"]], _ORDER)
        if "number_format" in wanted:
            _set_format(labels, wanted["number_format"])
        if "color" in wanted:
            paint.set_text_colour(labels, wanted["color"], _ORDER, _text_size(series))


def fit_labels(series: Element) -> None:
    """After a series has moved to another kind of plot, replace the settings that this kind does not have."""
    allowed = [LABEL_CODES[name] for name in _positions(series)]
    sliced = kind_of(parent_of(series)) in SLICED_KINDS
    for labels in [each for own in series.iterfind(f"{C}dLbls") for each in _with_points(own)]:
        if labels.find(f"{C}delete") is None and child_value(labels, "dLblPos") not in allowed:
            set_value(labels, "dLblPos", next(iter(allowed), None), _ORDER)
        if not sliced:
            remove_children(labels, "showLeaderLines", "leaderLines")
            if is_on(labels, "showPercent"):
                set_value(labels, "showPercent", 0, _ORDER)
                set_value(labels, "showVal", 1, _ORDER)


def _text_size(series: Element) -> float | None:
    """Labels with a font of their own do not take the chart's size in every reader."""
    font = series.getroottree().find(f"{C}txPr//{A}defRPr[@sz]")
    return None if font is None else float(font.get("sz", "")) / 100


def _is_chosen(colour: str, palette: Palette) -> bool:
    """Whether someone picked this colour. Office's own labels are grey."""
    rgb = None if colour in ("auto", *paint.PLAIN_INKS) else paint.rgb_of(paint.fill_of(colour), palette)
    return rgb is not None and len({rgb[1:3], rgb[3:5], rgb[5:]}) > 1


def make_readable(series: Element, count: int, palette: Palette) -> None:
    """Colour the labels of a series with `count` points for what lies behind them, unless a colour was chosen."""
    labels, kind = _labels_of(series), kind_of(parent_of(series))
    if labels is None or labels.find(f"{C}spPr/{A}solidFill") is not None:
        return
    if _is_chosen(paint.text_colour(labels, palette), palette):
        return
    labels, size = _own_labels(series), _text_size(series)
    if not is_on_fill(kind, _position(series, labels)) or (is_three_d(parent_of(series)) and kind in ("pie", "column")):
        for each in _with_points(labels):
            if paint.text_colour(each, palette) in paint.PLAIN_INKS:
                paint.set_text_colour(each, "auto", _ORDER)
        return
    own, usual = point_fills(series), paint.readable_on(series_fill(series), palette)
    if kind in SLICED_KINDS and series.find(f"{C}spPr/{A}solidFill") is None:
        own = {position: paint.automatic_fill(position) for position in range(min(count, _MOST_RECOLOURED))} | own
    inks = {position: paint.readable_on(fill, palette) for position, fill in own.items()}
    if inks and len(inks) >= count:
        usual = Counter(inks.values()).most_common(1)[0][0]
    paint.set_text_colour(labels, usual, _ORDER, size)
    single = {int(child_value(each, "idx", "0")): each for each in labels.iterfind(f"{C}dLbl")}
    for position in sorted(single.keys() | {position for position, ink in inks.items() if ink != usual}):
        label = single[position] if position in single else _label_for_point(labels, position)
        if label.find(f"{C}delete") is None and not _is_chosen(paint.text_colour(label, palette), palette):
            paint.set_text_colour(label, inks.get(position, usual), _ORDER, size)


def _label_for_point(labels: Element, position: int) -> Element:
    label = fragment(f'<c:dLbl><c:idx val="{position}"/></c:dLbl>')
    label.extend(map(copy.deepcopy, labels.iterchildren(*(f"{C}{name}" for name in _SHARED))))
    labels.insert(sum(int(child_value(each, "idx", "0")) < position for each in labels.iterfind(f"{C}dLbl")), label)
    return label
