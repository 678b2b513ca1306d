"""The settings of one axis of a classic chart."""

from office_mcp.ooxml import xml
from office_mcp.ooxml.charts.content import GRIDLINES, Settings
from office_mcp.ooxml.charts.markup import C, fragment, grey, number_of
from office_mcp.ooxml.charts.plots import AXIS_ORDER, child_value, is_on, remove_children, set_value
from office_mcp.ooxml.xml import Element

_SCALING_ORDER = ["logBase", "orientation", "max", "min", "extLst"]
_UNITS = {"major_unit": "majorUnit", "minor_unit": "minorUnit"}
_GRID_STRENGTHS = {"majorGridlines": 15, "minorGridlines": 5}


def number_or_auto(text: str | None) -> float | str:
    return "auto" if (number := number_of(text)) is None else number


def read_gridlines(axis: Element) -> str:
    present = tuple(axis.find(f"{{*}}{name}") is not None for name in _GRID_STRENGTHS)
    return next(name for name, shown in GRIDLINES.items() if shown == present)


def set_gridlines(axis: Element, wanted: str, prefix: str, order: list[str]) -> None:
    """`prefix` is `c` for a classic chart and `cx` for an extended one."""
    for (name, strength), shown in zip(_GRID_STRENGTHS.items(), GRIDLINES[wanted], strict=True):
        if not shown:
            remove_children(axis, name)
        elif axis.find(f"{{*}}{name}") is None:
            line = f'<{prefix}:spPr><a:ln w="9525">{grey(strength)}</a:ln></{prefix}:spPr>'
            xml.insert_in_order(axis, fragment(f"<{prefix}:{name}>{line}</{prefix}:{name}>"), order)


def read_number_format(owner: Element) -> str:
    """`General` stands for the format of the source cells."""
    own = (each for each in owner.iterfind("{*}numFmt") if each.get("sourceLinked") not in ("1", "true"))
    return next((each.get("formatCode", "General") for each in own), "General")


def _scale(axis: Element) -> str:
    if axis.tag == f"{C}valAx":
        return "linear" if axis.find(f"{C}scaling/{C}logBase") is None else "log"
    if axis.tag == f"{C}dateAx":
        return "date"
    return "auto" if is_on(axis, "auto") else "text"


def read_axis(axis: Element) -> Settings:
    scaling = next(axis.iterfind(f"{C}scaling"), axis)
    found: Settings = {
        "visible": not is_on(axis, "delete"),
        "reverse": child_value(scaling, "orientation") == "maxMin",
        "gridlines": read_gridlines(axis),
        "number_format": read_number_format(axis),
        "scale": _scale(axis),
    }
    if axis.tag != f"{C}catAx":
        found |= {name: number_or_auto(child_value(scaling, name)) for name in ("min", "max")}
        found |= {name: number_or_auto(child_value(axis, tag)) for name, tag in _UNITS.items()}
    if axis.tag == f"{C}dateAx":
        found["time_unit"] = child_value(axis, "majorTimeUnit") or child_value(axis, "baseTimeUnit", "days")
    if axis.tag == f"{C}valAx":
        units = axis.find(f"{C}dispUnits")
        found["display_units"] = "none" if units is None else child_value(units, "builtInUnit", "custom")
    return found


def set_scale(axis: Element, scale: str, base_unit: str) -> None:
    """`base_unit` is the step between the categories, should they become dates."""
    scaling = xml.child_in_order(axis, f"{C}scaling", AXIS_ORDER)
    if scale == _scale(axis):
        return
    if scale in ("linear", "log"):
        set_value(scaling, "logBase", 10 if scale == "log" else None, _SCALING_ORDER)
        if scale == "log" and (number_of(child_value(scaling, "min")) or 0) <= 0:
            remove_children(scaling, "min")
        remove_children(axis, *_UNITS.values())
    elif scale == "date":
        axis.tag = f"{C}dateAx"
        remove_children(axis, "lblAlgn", "tickLblSkip", "tickMarkSkip", "noMultiLvlLbl")
        set_value(axis, "auto", 0, AXIS_ORDER)
        set_value(axis, "baseTimeUnit", base_unit, AXIS_ORDER)
    else:
        axis.tag = f"{C}catAx"
        remove_children(axis, "baseTimeUnit", "majorTimeUnit", "minorTimeUnit", *_UNITS.values())
        remove_children(scaling, "min", "max")
        set_value(axis, "auto", scale == "auto", AXIS_ORDER)


def set_extent(axis: Element, wanted: Settings) -> None:
    """Set the bounds and the direction, which a hidden secondary category axis shares with the primary one."""
    scaling = xml.child_in_order(axis, f"{C}scaling", AXIS_ORDER)
    for name in wanted.keys() & {"min", "max"}:
        set_value(scaling, name, None if wanted[name] == "auto" else wanted[name], _SCALING_ORDER)
    if "reverse" in wanted:
        set_value(scaling, "orientation", "maxMin" if wanted["reverse"] else "minMax", _SCALING_ORDER)


def apply_axis(axis: Element, wanted: Settings) -> None:
    """Apply all the settings but `scale`, `title` and those of `set_extent`."""
    if "visible" in wanted:
        set_value(axis, "delete", not wanted["visible"], AXIS_ORDER)
    if "gridlines" in wanted:
        set_gridlines(axis, wanted["gridlines"], "c", AXIS_ORDER)
    if code := wanted.get("number_format"):
        number = xml.child_in_order(axis, f"{C}numFmt", AXIS_ORDER)
        number.attrib.update({"formatCode": code, "sourceLinked": str(int(code == "General"))})
    for name in wanted.keys() & _UNITS.keys():
        set_value(axis, _UNITS[name], None if wanted[name] == "auto" else wanted[name], AXIS_ORDER)
    if axis.tag == f"{C}dateAx" and wanted.keys() & {"time_unit", *_UNITS}:
        _set_time_unit(axis, wanted.get("time_unit") or read_axis(axis)["time_unit"])
    if units := wanted.get("display_units"):
        remove_children(axis, "dispUnits")
        if units != "none":
            # Without its label the axis would misstate the figures a thousandfold.
            markup = f'<c:dispUnits><c:builtInUnit val="{units}"/><c:dispUnitsLbl/></c:dispUnits>'
            xml.insert_in_order(axis, fragment(markup), AXIS_ORDER)


def _set_time_unit(axis: Element, unit: str) -> None:
    """Ticks cannot be finer than the step between the points."""
    steps = ["days", "months", "years"]
    set_value(axis, "baseTimeUnit", min(unit, child_value(axis, "baseTimeUnit", "days"), key=steps.index), AXIS_ORDER)
    set_value(axis, "majorTimeUnit", unit, AXIS_ORDER)
    set_value(axis, "minorTimeUnit", unit if axis.find(f"{C}minorUnit") is not None else None, AXIS_ORDER)
