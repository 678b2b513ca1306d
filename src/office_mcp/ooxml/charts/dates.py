"""Categories that are dates: serial numbers in the chart, on an axis of their own kind."""

from datetime import datetime, time, timedelta

from lxml import etree

from office_mcp.common.number_formats.dates import DAYS_TO_1904, EPOCH, FALSE_LEAP_DAY, LAST_DAY
from office_mcp.common.number_formats.kinds import is_date_format
from office_mcp.ooxml import xml
from office_mcp.ooxml.charts.content import ChartData
from office_mcp.ooxml.charts.markup import C, fragment, number_of
from office_mcp.ooxml.charts.plots import AXIS_ORDER
from office_mcp.ooxml.xml import Element

ISO_FORMAT = "yyyy\\-mm\\-dd"
# An axis labels each month or year with its first day, which would misstate a figure for the last.
_UNIT_FORMATS = {"days": ISO_FORMAT, "months": "yyyy\\-mm", "years": "yyyy"}
_TIME_UNITS = ("baseTimeUnit", "majorUnit", "majorTimeUnit", "minorUnit", "minorTimeUnit")
_ONLY_FOR_WORDS = ("lblAlgn", "tickLblSkip", "tickMarkSkip", "noMultiLvlLbl")


def has_dates(data: ChartData) -> bool:
    points = [point for point in data.categories if point is not None]
    serials = bool(points) and all(not isinstance(point, str) and 0 <= point <= LAST_DAY for point in points)
    # A date axis is also used to space plain numbers, such as years, evenly.
    return serials and is_date_format(data.categories_format)


def serial_of(moment: datetime) -> float:
    """A moment's serial number in the date system that starts in 1900."""
    days = (moment - EPOCH) / timedelta(days=1)
    return days - 1 if days <= FALSE_LEAP_DAY else days


def moment_of(serial: float, date1904: bool = False) -> datetime:
    days = min(serial + DAYS_TO_1904, LAST_DAY) if date1904 else serial
    return EPOCH + timedelta(seconds=round((days + 1 if days < FALSE_LEAP_DAY else days) * 86_400))


def iso_text(moment: datetime) -> str:
    return moment.date().isoformat() if moment.time() == time() else moment.isoformat()


def base_unit(data: ChartData) -> str:
    """The step between categories that are dates: `days`, `months` or `years`."""
    serials = [point for point in data.categories if isinstance(point, int | float) and 0 <= point <= LAST_DAY]
    moments = [moment_of(serial, data.date1904) for serial in serials]
    if len({(each.year, each.month) for each in moments}) < len(moments):
        return "days"
    # Weekly figures may happen to fall in different months.
    if len({each.day for each in moments}) > 1 and any((each + timedelta(days=1)).day > 1 for each in moments):
        return "days"
    return "years" if len({each.month for each in moments}) == 1 < len(moments) else "months"


def _remove(axis: Element, *names: str) -> None:
    etree.strip_elements(axis, *(f"{C}{name}" for name in names))


def fit_axis(root: Element, data: ChartData, had_dates: bool) -> None:
    """Give new dates a date axis that shows them all, and new words an axis of categories."""
    for setting in root.iterchildren(f"{C}date1904"):
        setting.set("val", str(int(data.date1904)))
    timeless = next(root.iter(f"{C}radarChart"), None) is not None
    for axis in list(root.iter(f"{C}catAx", f"{C}dateAx")):
        if any(isinstance(point, str) for point in data.categories) and axis.tag == f"{C}dateAx":
            axis.tag = f"{C}catAx"
            _remove(axis, *_TIME_UNITS, "min", "max")
        elif has_dates(data) and not timeless and (axis.tag == f"{C}dateAx" or not had_dates):
            _fit_date_axis(axis, data, had_dates)


def _fit_date_axis(axis: Element, data: ChartData, had_dates: bool) -> None:
    moments = [point for point in data.categories if isinstance(point, int | float)]
    if any(point != int(point) for point in moments) and not had_dates:
        # A date axis would pile up the times of one day.
        xml.child_in_order(axis, f"{C}auto", AXIS_ORDER).set("val", "0")
        return
    axis.tag = f"{C}dateAx"
    _remove(axis, *_ONLY_FOR_WORDS)
    unit, earlier = base_unit(data), axis.find(f"{C}baseTimeUnit")
    if not had_dates or any(each.get("formatCode") in _UNIT_FORMATS.values() for each in axis.iterfind(f"{C}numFmt")):
        _remove(axis, "numFmt")
        shown = xml.insert_in_order(axis, fragment('<c:numFmt sourceLinked="0"/>'), AXIS_ORDER)
        shown.set("formatCode", _UNIT_FORMATS[unit])
    if earlier is None or earlier.get("val", "days") != unit:
        _remove(axis, *_TIME_UNITS)
        xml.insert_in_order(axis, fragment(f'<c:baseTimeUnit val="{unit}"/>'), AXIS_ORDER)
    for name, extreme in (("min", min), ("max", max)):
        bound = axis.find(f"{C}scaling/{C}{name}")
        if bound is not None and extreme(limit := number_of(bound.get("val")) or 0, *moments) != limit:
            _remove(axis, name)
