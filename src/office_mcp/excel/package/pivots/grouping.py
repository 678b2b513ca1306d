"""A field's dates in periods or its numbers in bands, as a `rangePr` element describes them."""

import math
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from office_mcp.excel.cells.text import text_of
from office_mcp.excel.cells.values import Date, from_serial
from office_mcp.excel.package.markup import is_true
from office_mcp.limits import Limit
from office_mcp.ooxml.xml import Element

MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_LEAP_YEAR = datetime(2000, 1, 1)
_DAYS = [_LEAP_YEAR + timedelta(days) for days in range(366)]
# Periods that recur: their labels, and a moment's place among those.
_CYCLES: dict[str, tuple[Sequence[str], Callable[[datetime], int]]] = {
    "quarters": ([f"Qtr{number}" for number in range(1, 5)], lambda moment: (moment.month - 1) // 3),
    "months": (MONTHS, lambda moment: moment.month - 1),
    "days": (
        [f"{day.day}-{MONTHS[day.month - 1]}" for day in _DAYS],
        lambda moment: (moment.replace(year=_LEAP_YEAR.year) - _LEAP_YEAR).days,
    ),
    "hours": ([f"{hour % 12 or 12} {'AM' if hour < 12 else 'PM'}" for hour in range(24)], lambda moment: moment.hour),
    "minutes": ([f":{number:02}" for number in range(60)], lambda moment: moment.minute),
    "seconds": ([f":{number:02}" for number in range(60)], lambda moment: moment.second),
}
_EPOCH = datetime(1899, 12, 30)


class Groups(NamedTuple):
    """The first label is for what lies before the start, and the last for what lies past the end."""

    labels: list[str]
    index_of: Callable[[float], int]
    recurring: bool = False
    """Whether the labels between those two are the same for any data."""


def moment_of(serial: float, date1904: bool) -> datetime:
    date = from_serial(serial, date1904)
    return date.moment if date else _EPOCH + timedelta(seconds=round(serial % 1 * 86_400))


def serial_of(text: str, date1904: bool) -> float:
    """A time of day is stored on a day before 1900."""
    moment = datetime.fromisoformat(text)
    if moment.year < 1900:
        return (moment - _EPOCH) / timedelta(1) % 1
    return Date.of(moment).serial(date1904)


def fit_groups(settings: Element, numbers: Sequence[float], date1904: bool) -> Groups:
    """The groups for these numbers. Bounds that follow the data are updated in `settings`."""
    if settings.get("groupBy", "range") == "range":
        _follow_data(settings, "Num", text_of(min(numbers, default=0)), text_of(max(numbers, default=0)))
        return _bands(settings, all(number == int(number) for number in numbers))
    first, last = (moment_of(pick(numbers, default=1), date1904) for pick in (min, max))
    if last.time() == datetime.min.time() and last.date() < datetime.max.date():
        last += timedelta(1)
    _follow_data(settings, "Date", first.isoformat(timespec="seconds"), last.isoformat(timespec="seconds"))
    return _periods(settings, date1904)


def _follow_data(settings: Element, kind: str, start: str, end: str) -> None:
    for side, bound in (("start", start), ("end", end)):
        if is_true(settings.get(f"auto{side.capitalize()}", "1")) or settings.get(f"{side}{kind}") is None:
            settings.set(f"{side}{kind}", bound)


def _bands(settings: Element, whole_numbers: bool) -> Groups:
    start, end, width = (float(settings.get(name, 1)) for name in ("startNum", "endNum", "groupInterval"))
    gap = int(whole_numbers and start.is_integer() and width.is_integer())
    count = max(1, math.ceil(round((end - start) / width, 9)))
    Limit.CELLS.enforce(count)
    edges = [start + number * width for number in range(count + 1)]
    tops = [edge - gap for edge in edges[1:]]
    # The last band takes in a number that lies on its far edge.
    if end >= edges[-1]:
        tops[-1] = edges[-1]
    labels = [f"{text_of(low)}-{text_of(high)}" for low, high in zip(edges, tops, strict=False)]

    def index_of(number: float) -> int:
        if number > edges[-1]:
            return count + 1
        return 0 if number < start else min(count, 1 + math.floor(round((number - start) / width, 9)))

    return Groups([f"<{text_of(start)}", *labels, f">{text_of(edges[-1])}"], index_of)


def _short_date(moment: datetime) -> str:
    return f"{moment.month}/{moment.day}/{moment.year}"


def _periods(settings: Element, date1904: bool) -> Groups:
    start, end = (datetime.fromisoformat(settings.get(name, "")) for name in ("startDate", "endDate"))
    period, days = settings.get("groupBy", ""), int(float(settings.get("groupInterval", 1)))
    labels: Sequence[str]
    place: Callable[[datetime], int]
    recurring = period != "years" and (period != "days" or days == 1)
    if recurring:
        labels, place = _CYCLES[period]
    elif period == "years":
        labels, place = list(map(str, range(start.year, end.year + 1))), lambda moment: moment.year - start.year
    else:
        firsts = [start + timedelta(offset) for offset in range(0, max(1, (end - start).days), days)]
        lasts = [*(first - timedelta(1) for first in firsts[1:]), end]
        labels = [f"{_short_date(first)} - {_short_date(last)}" for first, last in zip(firsts, lasts, strict=True)]
        place = lambda moment: min((moment - start).days // days, len(firsts) - 1)  # noqa: E731

    def index_of(serial: float) -> int:
        if (moment := moment_of(serial, date1904)).replace(microsecond=0) > end:
            return len(labels) + 1
        return 0 if moment < start else 1 + place(moment)

    return Groups([f"<{_short_date(start)}", *labels, f">{_short_date(end)}"], index_of, recurring)
