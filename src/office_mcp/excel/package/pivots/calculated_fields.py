"""The formulas of calculated fields. A field's name in one stands for that field's sum."""

import re
from collections.abc import Callable, Sequence

from office_mcp.errors import Code, OfficeError
from office_mcp.excel.cells.text import text_of
from office_mcp.excel.cells.values import Stored
from office_mcp.excel.formulas.functions import words
from office_mcp.excel.formulas.grammar import syntax_fault
from office_mcp.excel.package.calculation.engine.jobs import Job
from office_mcp.excel.package.calculation.engine.reference_engine import ReferenceEngine
from office_mcp.excel.package.pivots.cache import Cache
from office_mcp.excel.package.pivots.definition import position_among

_FUNCTIONS = words("""ABS AND AVERAGE COUNT EXP IF IFERROR INT ISERR ISERROR ISNUMBER LN LOG LOG10 MAX MIN MOD NOT OR
POWER PRODUCT ROUND ROUNDDOWN ROUNDUP SIGN SQRT SUM TRUNC""")
_PIECE = re.compile(
    r"""(?P<constant>"(?:[^"]|"")*"|(?:\d+\.?\d*|\.\d+)(?:E[+-]?\d+)?|(?:TRUE|FALSE)\b(?!\())"""
    r"""|'(?P<quoted>(?:[^']|'')+)'|(?P<function>[\w.]+)\(|(?P<bare>[\w.]+)""",
    re.IGNORECASE,
)


def _replace_fields(formula: str, cache: Cache, replacement: Callable[[int], str]) -> str:
    names = [field.name for field in cache.fields]

    def replace(piece: re.Match[str]) -> str:
        name = piece["bare"] or (piece["quoted"] or "").replace("''", "'")
        return replacement(position_among(name, names, "field")) if name else piece[0]

    return _PIECE.sub(replace, formula)


def _fields_in(formula: str, cache: Cache) -> set[int]:
    found = set()

    def note(field: int) -> str:
        found.add(field)
        return ""

    _replace_fields(formula, cache, note)
    return found


def is_calculable(formula: str) -> bool:
    return all(piece["function"].upper() in _FUNCTIONS for piece in _PIECE.finditer(formula) if piece["function"])


def as_stored(formula: str, cache: Cache) -> str:
    """A caller's formula as a file spells it. Raises if Excel would refuse it."""
    formula = formula.strip().removeprefix("=")
    if not is_calculable(formula):
        fix = f"It can use operators, and {', '.join(sorted(_FUNCTIONS))}."
        raise OfficeError(Code.INVALID_ARGUMENT, "A calculated field cannot call that.", quote=formula, fix=fix)
    if fault := syntax_fault("=" + _replace_fields(formula, cache, lambda _: "1")):
        fix = "Put a field's name in single quotes if it has spaces or signs."
        message = f"Excel would refuse a calculated field: {fault.problem}."
        raise OfficeError(Code.INVALID_ARGUMENT, message, quote=formula, fix=fix)

    def spelt(field: int) -> str:
        name = cache.fields[field].name
        return name if name.isalpha() and len(name) > 1 else "'{}'".format(name.replace("'", "''"))

    return _replace_fields(formula, cache, spelt)


def fields_behind(field: int, cache: Cache, within: tuple[int, ...] = ()) -> set[int]:
    """This field and those that its formula needs, directly or through other calculated fields."""
    if field in within:
        name = cache.fields[field].name
        raise OfficeError(Code.INVALID_ARGUMENT, "A calculated field cannot depend on itself.", quote=name)
    needed = _fields_in(cache.fields[field].formula or "", cache)
    return {field}.union(*(fields_behind(each, cache, (*within, field)) for each in needed))


def calculate(field: int, cache: Cache, sums: Sequence[Callable[[int], Stored]]) -> list[Stored]:
    """A calculated field's value for each of `sums`, which gives a column's sum over some records."""

    def spelt_out(at: int, sum_of: Callable[[int], Stored]) -> str:
        if formula := cache.fields[at].formula:
            return f"({_replace_fields(formula, cache, lambda inner: spelt_out(inner, sum_of))})"
        total = sum_of(at) or 0
        return f"({total!r})" if isinstance(total, float) else f"({text_of(total)})"

    questions = [("Sheet", 1, 1, f"={spelt_out(field, sum_of)}") for sum_of in sums]
    grids = ReferenceEngine().evaluate(Job({"Sheet": []}, {}, cache.date1904, {}, False), questions)
    if not all(grids):
        message, fix = "A calculated field could not be calculated here.", "Open the workbook in Excel, and try there."
        raise OfficeError(Code.UNSUPPORTED_OPERATION, message, quote=cache.fields[field].name, fix=fix)
    return [grid[0][0] for grid in grids if grid]
