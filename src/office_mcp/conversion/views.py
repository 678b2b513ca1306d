"""Which views can be trusted on a converted file. The others refuse, since an empty answer would be a wrong one."""

from office_mcp.conversion.result import EXPORT_FIX, Conversion
from office_mcp.errors import Code, OfficeError
from office_mcp.model.arguments import Json
from office_mcp.model.report import Report

_FORMULAS = ("formulas", "names", "tables")
_LOOK = ("formats", "layout", "conditional_formats")

# What each view reads besides values and text. A view that is not listed is refused, so a new one starts safe.
_NEEDS: dict[str, dict[str, tuple[str, ...]]] = {
    "excel": {
        **dict.fromkeys(("overview", "range", "find", "profile", "query", "sql", "reconcile", "similar"), ()),
        **dict.fromkeys(("places", "macros"), ()),
        **dict.fromkeys(("formulas", "blanks"), ("formulas",)),
        **dict.fromkeys(("trace", "audit", "goal_seek", "sensitivity", "compare"), _FORMULAS),
        "names": ("names",),
        "formats": ("formats",),
        "style_overview": _LOOK,
        "design": ("formats", "validations"),
        "render": (*_LOOK, "drawings"),
        "charts": ("drawings",),
        "comments": ("comments",),
        "pivots": ("pivots",),
        "rules": ("validations", "conditional_formats"),
        "table": ("tables",),
        "queries": ("connections",),
        "properties": ("properties",),
    },
    "word": {
        **dict.fromkeys(("overview", "text", "outline", "markdown", "find", "tables", "stories", "macros"), ()),
        **dict.fromkeys(("audit", "comments"), ()),
        "changes": ("format_changes",),
        "properties": ("properties",),
    },
    "powerpoint": {
        **dict.fromkeys(("overview", "slides", "find", "notes", "shapes", "macros"), ()),
        "properties": ("properties",),
    },
}
# What an option makes a view read as well.
_OPTION_NEEDS = {"formulas": "formulas", "formats": "formats", "formatting": "formats", "details": "formats"}
_UNKNOWN_FACTS = {
    ("word", "overview"): ("pages", "objects", "protection", "content_controls", "form_fields", "watermarks", "unread"),
    ("powerpoint", "overview"): ("masters",),
    ("powerpoint", "slides"): ("layout", "shape_count"),
    ("powerpoint", "shapes"): ("layout", "name"),
}


def require_view(conversion: Conversion, app: str, view: str, options: Json) -> None:
    """Raises UNSUPPORTED_OPERATION if the view would answer from something that was not read."""
    if not (conversion.left_out or conversion.never_read):
        return
    fix = EXPORT_FIX.format(extension=conversion.extension)
    if view not in _NEEDS[app]:
        working = ", ".join(name for name, needs in _NEEDS[app].items() if not conversion.lacks(*needs))
        message = f"That needs more than is read from a file in this format. These work: {working}."
        raise OfficeError(Code.UNSUPPORTED_OPERATION, message, fix=fix)
    needs = [*_NEEDS[app][view], *(need for option, need in _OPTION_NEEDS.items() if options.get(option) is True)]
    if options.get("look_in") == "formulas":
        needs.append("formulas")
    if lacking := conversion.lacks(*needs):
        message = f"That needs the file's {' and '.join(lacking).replace('_', ' ')}, and not all of them were read."
        cells = conversion.cells_without_formulas if "formulas" in lacking else None
        raise OfficeError(Code.UNSUPPORTED_OPERATION, message, quote=cells or None, fix=fix)


def without_unknowns(conversion: Conversion, app: str, view: str, data: Json) -> Json:
    """A view's answer without the facts that come from the conversion and not from the file."""
    if app == "excel":
        return (
            _without(data, ("formulas", "inputs", "outputs"))
            if view == "overview" and conversion.lacks("formulas")
            else data
        )
    return _without(data, _UNKNOWN_FACTS.get((app, view), ())) if conversion.never_read else data


def _without(data: Json, keys: tuple[str, ...]) -> Json:
    """Also takes them out of the items of its lists."""

    def item(each: object) -> object:
        return {key: fact for key, fact in each.items() if key not in keys} if isinstance(each, dict) else each

    return {
        key: list(map(item, fact)) if isinstance(fact, list) else fact for key, fact in data.items() if key not in keys
    }


def report_conversion(conversion: Conversion, report: Report, **facts: object) -> None:
    if losses := conversion.losses():
        message = (
            "The file is in an older or foreign format, and this comes from a conversion. That lacks what is in "
            "`left_out`, which the file has, and in `never_read`, which it may have."
        )
        report.warn("converted", message, **facts, **losses)
