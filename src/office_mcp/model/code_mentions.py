"""Warning when an edit renames or deletes something that a macro or a query names. Office updates neither."""

import re
from collections.abc import Callable, Collection, Iterator, Set
from dataclasses import dataclass
from typing import Any, NamedTuple

from office_mcp.errors import OfficeError
from office_mcp.model.arguments import Json
from office_mcp.model.report import Report
from office_mcp.ooxml.package import Package
from office_mcp.ooxml.vba import macro_project, read_modules

_MENTIONS_LISTED, _LONGEST_LINE = 10, 200
_BEFORE_A_COMMENT = re.compile(r"""(?!\s*Rem\b)(?:"[^"]*"|[^"'])*""", re.IGNORECASE)


class NamedThing(NamedTuple):
    """Something that code can reach by its name."""

    kind: str
    name: str
    owner: str = ""
    """What tells it from others of that name, such as a column's table or a shape's slide."""


@dataclass(frozen=True)
class CodeNames:
    """How one app finds the names that code in its documents may use."""

    of_model: Callable[[Any], Set[NamedThing]]
    primitives: Collection[str]
    """Those that mostly rename or delete such things. An open document with code is copied to check them."""
    in_queries: Callable[[Package, NamedThing], Iterator[Json]] = lambda package, thing: iter(())


_BY_APP: dict[str, CodeNames] = {}


def declare_code_names(app: str, names: CodeNames) -> None:
    _BY_APP[app] = names


def code_names_of(app: str) -> CodeNames | None:
    """None for an app whose documents hold no code that is read."""
    return _BY_APP.get(app)


def has_code(package: Package) -> bool:
    """Whether it has macros, or the connections that every query has."""
    return any(package.related(package.main_part, kind) for kind in ("vbaProject", "connections"))


def mention(number: int, line: str, **place: str) -> Json:
    return place | {"line": number, "code": line.strip()[:_LONGEST_LINE]}


def _vba_pattern(thing: NamedThing) -> re.Pattern[str]:
    """A name in a message is no mention, so it must be a whole string or stand as in a reference or a formula."""
    name = re.escape(thing.name.replace('"', '""'))
    if thing.kind == "code_name":
        return re.compile(rf'(?<![\w."]){name}\.|(?:\bWith|=)\s*{name}\s*$', re.IGNORECASE | re.MULTILINE)
    forms = [rf'"{name}"', rf"\[@?{name}\$?\]", rf"(?<![\w.]){name}(?:'?!|\[)", rf'"=[^"]*(?<![\w.]){name}(?![\w(])']
    return re.compile("|".join(forms), re.IGNORECASE)


def _iter_in_macros(package: Package, thing: NamedThing) -> Iterator[Json]:
    project, pattern = macro_project(package), _vba_pattern(thing)
    for module in read_modules(project) if project else ():
        for number, line in enumerate(module.code.splitlines(), 1) if pattern.search(module.code) else ():
            if (code := _BEFORE_A_COMMENT.match(line)) and pattern.search(code[0]):
                yield mention(number, line, module=module.name)


def warn_of_mentions(
    names: CodeNames, package: Package, before: Set[NamedThing], after: Set[NamedThing], report: Report
) -> None:
    """Warn once for each thing that is gone and that the package's code names."""
    gone = before - after
    # VBA finds a name in any case of letters. Power Query does not.
    still_there = {(thing.kind, thing.name.casefold(), thing.owner) for thing in after}
    tables_gone = {thing.name for thing in gone if thing.kind == "table"}
    try:
        for thing in sorted(each for each in gone if each.kind != "column" or each.owner not in tables_gone):
            differs_in_case = (thing.kind, thing.name.casefold(), thing.owner) in still_there
            found = [] if differs_in_case else list(_iter_in_macros(package, thing))
            if found := found + list(names.in_queries(package, thing)):
                message = "A macro or a query names something that this edit renames or deletes, and is not updated."
                facts = {"thing": thing.kind, "name": thing.name, "count": len(found)}
                report.warn("named_in_code", message, **facts, mentions=found[:_MENTIONS_LISTED])
    except OfficeError as error:
        report.warn("code_not_checked", f"{error.message} They may name something that this edit renames or deletes.")
