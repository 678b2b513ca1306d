"""A chart's options for an open workbook, where we must spell out what the file code works out from the markup."""

from collections import Counter
from collections.abc import Sequence

from office_mcp.common.colours import THEME_COLOURS
from office_mcp.excel.primitives.colours import colour_value
from office_mcp.model.chart_options import ChartOptions, settings_of
from office_mcp.model.chart_rules import contents_of, options_of
from office_mcp.model.document import Document
from office_mcp.ooxml.charts import paint
from office_mcp.ooxml.charts.content import (
    EXTENDED_KINDS,
    LINED_KINDS,
    SLICED_KINDS,
    Settings,
    is_on_fill,
    needs_backing,
    usual_position,
)

_USUAL_INK, _PAPER = "#404040", "#FFFFFF"
_MOST_SLICES = 60


def needs_amount(options: ChartOptions | None) -> bool:
    """Whether any error bars have a size, for which Office.js has no member."""
    return any(each.error_bars and each.error_bars.amount is not None for each in (options.series if options else ()))


def theme_colours_in(settings: object) -> set[str]:
    """The theme colours that options name."""
    if isinstance(settings, dict):
        own = {str(settings.get("color"))} & THEME_COLOURS.keys()
        return own.union(*map(theme_colours_in, settings.values()))
    return set[str]().union(*map(theme_colours_in, settings)) if isinstance(settings, list) else set()


def _accent(place: int) -> str:
    return f"accent{place % 6 + 1}"


def _ink_on(document: Document, colour: str) -> str:
    if colour == "none":
        return _USUAL_INK
    return paint.readable_on(paint.fill_of(colour_value(document, colour)), lambda slot: None)


def _colour_labels(document: Document, own: Settings, drawn: Settings, count: int, is_new: bool) -> None:
    """Pick colours that can be read on the series' fill, unless the labels have a colour that someone chose."""
    labels, earlier = own["labels"], drawn.get("labels", {})
    if labels.get("color", "auto") != "auto":
        return
    kind, asked = drawn["kind"], labels.pop("color", None)
    colour = earlier.get("color", "auto")
    if not asked and colour not in ("auto", *paint.PLAIN_INKS) and len({colour[1:3], colour[3:5], colour[5:]}) > 1:
        return
    position = labels.get("position") or earlier.get("position") or usual_position(kind, [kind])
    if not is_on_fill(kind, position) or kind in EXTENDED_KINDS:
        labels |= {"color": _USUAL_INK} if asked or (not is_new and colour in paint.PLAIN_INKS) else {}
        return
    fills = {place + 1: _accent(place) for place in range(min(count, _MOST_SLICES))} if kind in SLICED_KINDS else {}
    fills |= {each["point"]: each["color"] for each in (*drawn.get("points", ()), *own.get("points", ()))}
    inks = {point: _ink_on(document, fill) for point, fill in fills.items()}
    if kind in SLICED_KINDS and inks:
        labels["color"] = Counter(inks.values()).most_common(1)[0][0]
    else:
        labels["color"] = _ink_on(document, own.get("color") or drawn.get("color") or _accent(own["number"] - 1))
    differing = [{"point": point, "color": ink} for point, ink in inks.items() if ink != labels["color"] or not is_new]
    own["live"]["label_colors"] = differing


def _spell_out_labels(
    document: Document, own: Settings, drawn: Settings, kinds: Sequence[str], count: int, look: Settings
) -> None:
    kind, had = drawn["kind"], bool(drawn.get("labels", {}).get("content"))
    shown = own["labels"].get("content") != [] if "labels" in own else look.get("data_labels", had)
    if not shown or not (look.get("data_labels") or own.keys() & {"labels", "color", "points", "kind"}):
        return
    labels = own.setdefault("labels", {})
    if not had and "content" not in labels and kind in SLICED_KINDS and not look.get("data_labels"):
        labels["content"] = ["percent"]
    if "content" in labels:
        own["live"]["hidden_content"] = [part for part in contents_of(kind) if part not in labels["content"]]
    if not had and (position := usual_position(kind, kinds)) != usual_position(kind, [kind]):
        labels.setdefault("position", position)
    if not had and needs_backing(kind, kinds):
        own["live"]["label_ground"] = _PAPER
    if drawn["axis"] == "secondary" and "number_format" in look:
        # The chart's own format reaches every label, and is meant for the primary series.
        labels.setdefault("number_format", drawn.get("labels", {}).get("number_format", "General"))
    _colour_labels(document, own, drawn, count, is_new=not had)
    if not labels and (had or look.get("data_labels")):
        del own["labels"]


def _spell_out_marks(own: Settings, drawn: Settings) -> None:
    """A line's colour is also that of its markers, and setting it would show a line that is hidden."""
    kind = drawn["kind"]
    usual = {"shape": "circle", "size": 7} if kind == "scatter" else {"shape": "none"}
    marker = drawn.get("marker", usual) | own.get("marker", {})
    style = own.get("line", {}).get("style") or drawn.get("line", {}).get("style", "none" if kind == "scatter" else "")
    if "color" in own and marker["shape"] != "none":
        own["marker"] = {"color": own["color"]} | own.get("marker", {})
    if style == "none":
        own.pop("color", None)
    if marker["shape"] == "none":
        own["live"]["point_marker"] = {"shape": "circle", "size": 7}
        own.get("marker", {}).pop("color", None)
    own["live"]["lined"] = True


def _with_values(document: Document, settings: object) -> object:
    """Replace each theme colour with its value. Neither Office.js nor COM can tie a marker or a label to the theme."""
    if isinstance(settings, dict):
        return {
            name: colour_value(document, value) if name == "color" else _with_values(document, value)
            for name, value in settings.items()
        }
    return [_with_values(document, each) for each in settings] if isinstance(settings, list) else settings


def for_open_workbook(
    document: Document, options: ChartOptions | None, drawn: Sequence[Settings], count: int, look: Settings
) -> ChartOptions | None:
    """`drawn` has each series' earlier options, with the kind and axis that it will have. `count` is the number of
    points, and `look` the titles, labels and format that the same primitive sets."""
    asked = settings_of(options)
    given, series = {each["number"]: each for each in asked.get("series", ())}, []
    for number, each in enumerate(drawn, 1):
        kind, wanted = each["kind"], given.get(number, {})
        own = {name: wanted[name] for name in wanted.keys() & options_of(kind, three_d=False)}
        own |= {"number": number, "live": {}}
        for point in own.get("points", ()):
            if point["color"] == "auto":
                usual = own.get("color") or each.get("color") or _accent(number - 1)
                point["color"] = _accent(point["point"] - 1) if kind in (*SLICED_KINDS, "treemap") else usual
        _spell_out_labels(document, own, each, [other["kind"] for other in drawn], count, look)
        if kind in LINED_KINDS and own.keys() & {"color", "points", "marker"}:
            _spell_out_marks(own, each)
        if "gap_width" in asked and (kind.endswith(("column", "bar")) or kind in EXTENDED_KINDS):
            own["live"]["has_bars"] = True
        if own != {"number": number, "live": {}}:
            series.append(own)
    if not series and not options:
        return None
    return ChartOptions.model_validate(_with_values(document, asked | {"series": series}))
