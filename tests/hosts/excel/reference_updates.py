"""How references follow cells, on openpyxl's tokenizer.

Source: "Overview of formulas in Excel", "How to correct a #REF! error" and "Move or copy a formula" at
support.microsoft.com.
"""

import re

from openpyxl.formula import Tokenizer
from openpyxl.utils import column_index_from_string, get_column_letter
from openpyxl.worksheet.formula import ArrayFormula

from tests.hosts.excel.ranges import MAX_COLUMNS, MAX_ROWS

ADDRESS = re.compile(r"(\$?)([A-Z]{1,3})?(\$?)(\d+)?")


def prefix_of(name):
    bare = re.fullmatch(r"[^\W\d]\w*", name) and not re.fullmatch(r"[A-Za-z]{1,3}\d+", name)
    return (name if bare else "'" + name.replace("'", "''") + "'") + "!"


def bounds_of(address):
    """Top, left, bottom and right. None for a name."""
    corners = [ADDRESS.fullmatch(corner) for corner in address.split(":")]
    if not all(corners) or not (corners[1:] or (corners[0][2] and corners[0][4])):
        return None
    first, last = corners[0], corners[-1]
    left, right = [column_index_from_string(c[2]) for c in (first, last)] if first[2] else (1, MAX_COLUMNS)
    return int(first[4] or 1), left, int(last[4] or MAX_ROWS), right


def spelt(bounds, like="A1:A1"):
    corners = [ADDRESS.fullmatch(corner) for corner in like.split(":")]
    places = zip(corners, (bounds[:2], bounds[2:]), strict=False)
    return ":".join(c[1] + get_column_letter(at) * bool(c[2]) + c[3] + str(row) * bool(c[4]) for c, (row, at) in places)


def each_reference(formula, change):
    """`change(prefix, sheet, address)` gives a reference's new text."""
    tokens = Tokenizer(formula).items
    for token in tokens:
        if token.type == token.OPERAND and token.subtype == token.RANGE and "[" not in token.value:
            prefix, mark, address = token.value.rpartition("!")
            sheet = prefix[1:-1].replace("''", "'") if prefix.startswith("'") else prefix
            token.value = change(prefix + mark, sheet, address)
    return "=" + "".join(token.value for token in tokens)


def relocated(formula, home, place, new_home=None):
    """`place(sheet, bounds)` gives where those cells are now, or None."""

    def change(prefix, sheet, address):
        if (bounds := bounds_of(address)) is None:
            return prefix + address
        if (now := place(sheet or home, bounds)) is None:
            return f"{prefix}#REF!"
        return (prefix if now[0] == (sheet or new_home or home) else prefix_of(now[0])) + spelt(now[1], address)

    return each_reference(formula, change)


def rewrite_sheet(sheet, change):
    """`change(formula, sheet's name)` gives each formula's new text, in cells, names, rules and charts."""

    def bare(text):
        return change(f"={text}", sheet.title)[1:] if text else text

    for cell in sheet._cells.values():
        if isinstance(cell.value, ArrayFormula):
            cell.value.text = change(cell.value.text, sheet.title)
        elif cell.data_type == "f" and isinstance(cell.value, str):
            cell.value = change(cell.value, sheet.title)
    for defined in sheet.defined_names.values():
        defined.attr_text = bare(defined.attr_text)
    for rule in (rule for formatting in sheet.conditional_formatting for rule in formatting.rules):
        rule.formula = [bare(text) for text in rule.formula]
    for validation in sheet.data_validations.dataValidation:
        validation.formula1, validation.formula2 = bare(validation.formula1), bare(validation.formula2)
    for source in (each for group in getattr(sheet, "sparkline_groups", ()) for each in group.iter("{*}f")):
        source.text = bare(source.text)
    for series in (series for chart in sheet._charts for series in chart.series):
        sources = [getattr(series, name, None) for name in ("tx", "cat", "val", "xVal", "yVal")]
        for pointer in (getattr(source, kind, None) for source in sources for kind in ("numRef", "strRef")):
            if pointer is not None:
                pointer.f = bare(pointer.f)


def rewrite_book(book, change):
    for sheet in book.worksheets:
        rewrite_sheet(sheet, change)
    for defined in book.defined_names.values():
        defined.attr_text = change(f"={defined.attr_text}", "")[1:]


def naming(old, prefix):
    """For `rewrite_sheet`: references to a sheet get another prefix, or break if that is None."""

    def change(was, sheet, address):
        return was + address if sheet.casefold() != old.casefold() else prefix + address if prefix else "#REF!"

    return lambda formula, home: each_reference(formula, change)
