"""Field values, from what callers write to what is stored, and back to what replies show."""

import math
import re
from collections.abc import Mapping

from office_mcp.errors import Code, OfficeError
from office_mcp.model.arguments import XML_FORBIDDEN, Json
from office_mcp.model.document import Document
from office_mcp.project.addressing import base_calendar
from office_mcp.project.fields import PLAN, TASK, Catalogue, Field, Value, Values
from office_mcp.project.probes import LagUnit, Link
from office_mcp.project.quantities import TimeUnits, hours, iso_time, percentage, round_number

_LONGEST_TEXT, _MOST_UNITS, _LARGEST = 255, 6_000_000, 999_999_999_999
_MONEY = re.compile(
    r"[^\w\s.,+-]?\s*(-?[0-9]{1,3}(?:,[0-9]{3})+|-?[0-9]+)(\.[0-9]+)?\s*[^\w\s.,+/-]?\s*(?:/\s*([a-z]+))?"
)
_TIME = re.compile(r"([01]?[0-9]|2[0-4]):([0-5][0-9])(?::00)?")
_FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_CONSTRAINTS = dict(
    zip(("asap", "alap", "mso", "mfo", "snet", "snlt", "fnet", "fnlt"), TASK["constraint_type"].choices, strict=True)
)
_RANGES = {
    "priority": (0, 1000),
    "currency_digits": (0, 2),
    "hours_per_day": (0.1, 24),
    "hours_per_week": (0.1, 168),
    "days_per_month": (1, 31),
}
_NEVER_BLANK = {"name", "start", "finish", "duration", *_RANGES}


def invalid_argument(message: str, given: object, fix: str | None = None) -> OfficeError:
    return OfficeError(Code.INVALID_ARGUMENT, message, quote=given, fix=fix)


def time_of_day(given: object) -> str:
    match = _TIME.fullmatch(str(given).strip())
    if match is None or (text := f"{int(match[1]):02}:{match[2]}") > "24:00":
        raise invalid_argument("That is not a time of day.", given, 'Write "08:00" or "17:30".')
    return text


def _number(field: Field, given: object, scale: TimeUnits) -> int | float:
    number, per = math.nan, None
    if isinstance(given, int | float) and not isinstance(given, bool) and abs(given) <= _LARGEST:
        number = given
    elif match := _MONEY.fullmatch(str(given).strip().lower()):
        number, per = float(match[1].replace(",", "") + (match[2] or "")), match[3]
    low, high = _RANGES.get(field.name, (0 if field.kind == "rate" else -_LARGEST, _LARGEST))
    if not low <= number <= high or (per and field.kind != "rate") or (field.kind == "integer" and number % 1):
        forms = {"rate": 'a number for each hour, or such as "680/d"', "integer": "a whole number"}.get(
            field.kind, "a number"
        )
        limits = f" from {low:g} to {high:g}" if field.name in _RANGES else ""
        raise invalid_argument(
            f"{field.name} cannot be that.", given, f"Write {forms}{limits}, with a point for decimals."
        )
    if per:
        number /= scale.duration(f"1{per}").minutes / 60
    return number if field.kind == "number" and field.custom and number % 1 else round_number(number)


def _text(field: Field, given: object) -> str:
    if isinstance(given, dict | list):
        raise invalid_argument(f"{field.name} takes text.", given)
    text = str(given)
    if found := XML_FORBIDDEN.search(text):
        raise invalid_argument(
            f"U+{ord(found[0]):04X} cannot be stored in {field.name}.", None, "Leave that character out."
        )
    if len(text) > _LONGEST_TEXT and field.name not in ("notes", "comments", "hyperlink_address"):
        raise invalid_argument(
            f"{field.name} holds at most {_LONGEST_TEXT} characters.", text[:60], "Put the rest in notes."
        )
    return text


def _value(field: Field, given: object, scale: TimeUnits) -> Value:
    if given is None or (isinstance(given, str) and given.strip() in ("", "NA" if field.kind == "date" else "")):
        if field.name in _NEVER_BLANK or field.name.endswith("_time"):
            raise invalid_argument(f"{field.name} cannot be empty.", None, "Give it a value, or leave the field out.")
        return field.blank
    match field.kind:
        case "text":
            return time_of_day(given).replace("24:", "00:") if field.name.endswith("_time") else _text(field, given)
        case "flag" if str(given).strip().lower() in _FLAGS:
            return _FLAGS[str(given).strip().lower()]
        case "flag":
            raise invalid_argument(f"{field.name} is true or false.", given)
        case "percent":
            share = percentage(given)
            return share if share in (0, 100) else min(max(round(share), 1), 99)
        case "units" if given == 1:
            raise invalid_argument(
                f"1 could mean 1% or 100% for {field.name}.", given, 'Write 100 for full time, or "1%".'
            )
        case "units":
            return percentage(given, _MOST_UNITS)
        case "duration" | "work":
            return scale.duration(given, signed=field.custom, elapsed=field.name == "leveling_delay").minutes
        case "date":
            return iso_time(scale.moment(given, finishing=field.name.endswith(("finish", "deadline", "status_date"))))
        case "choice":
            word = "_".join(str(given).lower().replace("-", " ").split())
            if (choice := _CONSTRAINTS.get(word, word)) not in field.choices:
                raise invalid_argument(
                    f"{field.name} cannot be that.", given, f"Choose from: {', '.join(field.choices)}."
                )
            return choice
    return _number(field, given, scale)


def parse_fields(document: Document, catalogue: Catalogue, given: Mapping[str, object], scale: TimeUnits) -> Values:
    written = {catalogue.lookup(name, writing=True).name: value for name, value in given.items()}
    values = {name: _value(catalogue[name], value, scale) for name, value in written.items()}
    if values.get("calendar") or ("calendar" in values and catalogue is PLAN):
        unset = catalogue is TASK and values["calendar"] == "None"
        values["calendar"] = "" if unset else base_calendar(document, str(values["calendar"])).key
    if catalogue is TASK and "duration" in values:
        duration = scale.duration(written["duration"])
        values = {"elapsed": duration.elapsed} | ({"estimated": True} if duration.estimated else {}) | values
    if catalogue is TASK and values.get("constraint_date") and "finish" in str(values.get("constraint_type")):
        values["constraint_date"] = iso_time(scale.moment(written["constraint_date"], finishing=True))
    return {name: values[name] for name in catalogue.in_write_order(values)}


def fields_to_read(catalogue: Catalogue, names: list[str] | tuple[str, ...]) -> tuple[str, ...]:
    """The fields that `shown` needs for these."""
    fields = [catalogue.lookup(name).name for name in names]
    needed = ["elapsed"] if catalogue is TASK and "duration" in fields else []
    return tuple(name for name in dict.fromkeys([*fields, *needed]) if name != "id")


def describe_fields(catalogue: Catalogue, row: Mapping[str, object], scale: TimeUnits) -> Json:
    """Durations and work appear twice: as a person writes them, and in minutes."""
    result: Json = {}
    for name, value in row.items():
        kind = catalogue[name].kind if name in catalogue else None
        if kind in ("duration", "work") and isinstance(value, int | float):
            elapsed = name == "leveling_delay" or (name == "duration" and bool(row.get("elapsed")))
            result[name] = hours(value) if kind == "work" else scale.format_duration(value, elapsed)
            result[f"{name}_minutes"] = value
        elif name != "elapsed" or "duration" not in row:
            result[name] = value
    return result


def lag_from(given: object, scale: TimeUnits) -> tuple[int | float, LagUnit]:
    text = str(given).strip()
    if text.endswith("%"):
        share = round(percentage(text.lstrip("+-"), 10_000)) * (-1 if text.startswith("-") else 1)
        return share, "percent" if share else "minutes"
    lag = scale.duration(given, signed=True)
    return lag.minutes, "elapsed_minutes" if lag.elapsed and lag.minutes else "minutes"


def describe_link(link: Link, scale: TimeUnits) -> Json:
    lag = (
        f"{link.lag}%"
        if link.lag_unit == "percent"
        else scale.format_duration(link.lag, link.lag_unit == "elapsed_minutes")
    )
    return {"type": link.type} | ({"lag": lag} if link.lag else {})


def link_text(link: Json) -> str:
    """A link as Project's own Predecessors column shows it."""
    lag = link.get("lag", "")
    kind = link["type"] if lag or link["type"] != "FS" else ""
    return f"{link['id']}{kind}{'+' if lag[:1].isdigit() else ''}{lag}"
