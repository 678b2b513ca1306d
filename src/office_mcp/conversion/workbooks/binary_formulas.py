"""Turning the tokens of an .xls or .xlsb formula into text ([MS-XLS] 2.5.198 and [MS-XLSB] 2.5.97, Ptg).

The tokens are in postfix order and include the parentheses that were typed, so joining them needs no precedence.
"""

import re
import struct
from dataclasses import dataclass, field
from typing import NamedTuple

from office_mcp.conversion.binary import Cursor
from office_mcp.conversion.workbooks.content import ERROR_CODES, Name, Table
from office_mcp.conversion.workbooks.function_numbers import FUNCTIONS, USER_DEFINED
from office_mcp.excel.cells.addresses import MAX_COLUMNS, MAX_ROWS, column_letters, quoted_sheet

_OPERATORS = dict(enumerate(["+", "-", "*", "/", "^", "&", "<", "<=", "=", ">=", ">", "<>", " ", ",", ":"], 3))
_WRAPPERS = {0x12: "+{}", 0x13: "-{}", 0x14: "{}%", 0x15: "({})"}
_ROW_IS_RELATIVE, _COLUMN_IS_RELATIVE = 0x8000, 0x4000
_TABLE_ROWS = {1: ["#All"], 2: ["#Headers"], 4: ["#Data"], 6: ["#Headers", "#Data"], 8: ["#Totals"]}
_TABLE_ROWS |= {0: [], 12: ["#Data", "#Totals"], 16: ["#This Row"]}
_SPECIAL_IN_A_COLUMN = re.compile(r"[\[\]#']")


class Tokens(NamedTuple):
    """A stored formula: its tokens, and the array constants and other data that follow them."""

    tokens: bytes
    extra: bytes


class SheetSpan(NamedTuple):
    """What a reference to other sheets points at. A negative position is a deleted sheet, or none."""

    book: int
    first: int
    last: int


@dataclass
class FormulaContext:
    """The lists of a workbook into which its formulas' tokens point."""

    is_xlsb: bool
    sheets: list[str] = field(default_factory=list)
    names: list[Name] = field(default_factory=list)
    spans: list[SheetSpan] = field(default_factory=list)
    books: list[str] = field(default_factory=list)
    """Each is `own`, `add_in` or `other`."""
    add_in_functions: dict[int, list[str]] = field(default_factory=dict)
    tables: dict[int, Table] = field(default_factory=dict)

    def text(self, stored: Tokens, sheet: str | None, cell: tuple[int, int] | None, shared: bool = False) -> str | None:
        """The formula of a cell, or of a name if `cell` is None. None if it has something that cannot be carried
        over, such as a reference to another workbook.
        """
        try:
            return _Decoder(self, stored, sheet, cell, shared).text()
        except (LookupError, struct.error):
            return None


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _number(value: float) -> str:
    return repr(value).removesuffix(".0").upper()


class _Decoder:
    """Decodes one formula. Raises LookupError for a token that it cannot spell."""

    def __init__(
        self, context: FormulaContext, stored: Tokens, sheet: str | None, cell: tuple[int, int] | None, shared: bool
    ) -> None:
        self._context = context
        self._tokens, self._extra = Cursor(stored.tokens), Cursor(stored.extra)
        self._sheet, self._cell = sheet, cell
        self._has_offsets = shared or cell is None
        self._is_xlsb = context.is_xlsb
        self._stack: list[str] = []

    def text(self) -> str | None:
        while not self._tokens.at_end:
            code = self._tokens.number("B")
            # From 0x20 on, two bits say whether a value, a reference or an array is wanted, which text does not show.
            text = self._basic(code) if code < 0x20 else self._operand(code & 0x1F | 0x20)
            if text is not None:
                self._stack.append(text)
        return self._stack[0] if len(self._stack) == 1 else None

    def _basic(self, code: int) -> str | None:
        tokens = self._tokens
        if code in _OPERATORS:
            return _OPERATORS[code].join(self._pop(2))
        if code in _WRAPPERS:
            return _WRAPPERS[code].format(self._stack.pop())
        match code:
            case 0x16:
                return ""
            case 0x17:
                return _quoted(tokens.utf16(tokens.number("H")) if self._is_xlsb else tokens.biff_text("B"))
            case 0x18 if self._is_xlsb and tokens.number("B") == 0x19:
                return self._table_reference()
            case 0x19:
                return self._attribute()
            case 0x1C:
                return ERROR_CODES[tokens.number("B")]
            case 0x1D:
                return "TRUE" if tokens.number("B") else "FALSE"
            case 0x1E | 0x1F:
                return _number(tokens.number("H" if code == 0x1E else "d"))
        raise KeyError(code)

    def _operand(self, code: int) -> str | None:
        match code:
            case 0x20:
                return self._array()
            case 0x21 | 0x22:
                return self._call(has_count=code == 0x22)
            case 0x23:
                return self._name(self._tokens.number("I"))
            case 0x24 | 0x25 | 0x2C | 0x2D:
                return self._reference(is_area=code in (0x25, 0x2D), has_offsets=code >= 0x2C)
            case 0x26 | 0x27 | 0x28 | 0x29:
                self._skip_cached_reference(code)
                return None
            case 0x2A | 0x2B:
                self._reference(is_area=code == 0x2B, has_offsets=False)
                return "#REF!"
            case 0x39:
                return self._external_name()
            case 0x3A | 0x3B | 0x3C | 0x3D:
                prefix = self._sheet_prefix(self._context.spans[self._tokens.number("H")])
                reference = self._reference(is_area=code in (0x3B, 0x3D), has_offsets=self._has_offsets)
                return (prefix + (reference if code < 0x3C else "#REF!")) if prefix else "#REF!"
        raise KeyError(code)

    def _pop(self, count: int) -> list[str]:
        return [self._stack.pop() for _ in range(count)][::-1]

    def _attribute(self) -> str | None:
        """All but a SUM of one argument are only spaces, or jumps for Excel's calculation."""
        kind, value = self._tokens.unpack("BH")
        if kind & 0x04:
            self._tokens.take(2 * (value + 1))
        return f"SUM({self._stack.pop()})" if kind & 0x10 else None

    def _skip_cached_reference(self, code: int) -> None:
        """The tokens that follow spell the reference in full."""
        self._tokens.take(2 if code == 0x29 else 6)
        if code == 0x26:
            self._extra.take(16 * self._extra.number("I") if self._is_xlsb else 8 * self._extra.number("H"))

    def _call(self, has_count: bool) -> str:
        count = self._tokens.number("B") if has_count else None
        if (number := self._tokens.number("H")) == USER_DEFINED and count:
            name, *arguments = self._pop(count)
            return f"{name}({','.join(arguments)})"
        name, usual = FUNCTIONS[number]
        if (count := usual if count is None else count) is None:
            raise KeyError(number)
        return f"{name}({','.join(self._pop(count))})"

    def _name(self, number: int) -> str:
        name = self._context.names[number - 1]
        is_elsewhere = name.sheet not in (None, self._sheet) and not name.name.startswith(("_xlfn.", "_xlpm."))
        return f"{quoted_sheet(name.sheet or '')}!{name.name}" if is_elsewhere else name.name

    def _external_name(self) -> str:
        span, number = self._tokens.unpack("HI")
        book = self._context.spans[span].book
        if self._context.books[book] == "own":
            return self._name(number)
        return self._context.add_in_functions[book][int(number) - 1]

    def _sheet_prefix(self, span: SheetSpan) -> str | None:
        if self._context.books[span.book] != "own":
            raise KeyError(span.book)
        if span.first < 0 or span.last < 0:
            return None
        names = [self._context.sheets[position] for position in dict.fromkeys((span.first, span.last))]
        if all(quoted_sheet(name) == name for name in names):
            return ":".join(names) + "!"
        return "'" + ":".join(names).replace("'", "''") + "'!"

    def _reference(self, is_area: bool, has_offsets: bool) -> str:
        count, row_layout = 2 if is_area else 1, "I" if self._is_xlsb else "H"
        rows, columns = self._tokens.unpack(row_layout * count), self._tokens.unpack("H" * count)
        height, width = (MAX_ROWS, MAX_COLUMNS) if self._is_xlsb else (65_536, 256)
        at_row, at_column = self._cell or (1, 1)
        row_texts, column_texts, row_numbers, column_numbers = [], [], [], []
        for row, flags in zip(rows, columns, strict=True):
            row, column = row % height, flags % width
            if has_offsets and flags & _ROW_IS_RELATIVE:
                row = self._moved(row, at_row, height, MAX_ROWS)
            if has_offsets and flags & _COLUMN_IS_RELATIVE:
                column = self._moved(column, at_column, width, MAX_COLUMNS)
            row_texts.append(("" if flags & _ROW_IS_RELATIVE else "$") + str(row + 1))
            column_texts.append(("" if flags & _COLUMN_IS_RELATIVE else "$") + column_letters(column + 1))
            row_numbers.append(row)
            column_numbers.append(column)
        if column_numbers == [0, width - 1]:
            return ":".join(row_texts) if row_numbers != [0, height - 1] else f"$1:${MAX_ROWS}"
        if row_numbers == [0, height - 1]:
            return ":".join(column_texts)
        return ":".join(column + row for column, row in zip(column_texts, row_texts, strict=True))

    def _moved(self, offset: int, origin: int, size: int, modern_size: int) -> int:
        """Offsets wrap round the sheet's edge. A name keeps its offset, which must wrap round the larger sheet."""
        if self._cell:
            return (origin - 1 + offset) % size
        return offset if offset < size // 2 else offset - size + modern_size

    def _array(self) -> str:
        self._tokens.take(14 if self._is_xlsb else 7)
        if self._is_xlsb:
            rows, columns = self._extra.unpack("II")
        else:
            columns, rows = (each + 1 for each in self._extra.unpack("BH"))
        if not columns:
            raise KeyError(columns)
        element = self._xlsb_element if self._is_xlsb else self._xls_element
        return "{" + ";".join(",".join(element() for _ in range(columns)) for _ in range(rows)) + "}"

    def _xls_element(self) -> str:
        extra = self._extra
        match extra.number("B"):
            case 0x01:
                return _number(extra.number("d"))
            case 0x02:
                return _quoted(extra.biff_text("H"))
            case 0x04:
                return "TRUE" if extra.number("B7x") else "FALSE"
            case 0x10:
                return ERROR_CODES[extra.number("B7x")]
            case kind:
                raise KeyError(kind)

    def _xlsb_element(self) -> str:
        extra = self._extra
        match extra.number("B"):
            case 0:
                return _number(extra.number("d"))
            case 1:
                return _quoted(extra.utf16(extra.number("H")))
            case 2:
                return "TRUE" if extra.number("B") else "FALSE"
            case 4:
                return ERROR_CODES[extra.number("B3x")]
            case kind:
                raise KeyError(kind)

    def _table_reference(self) -> str:
        _, flags, id, first, last = self._tokens.unpack("HHIHH")
        if flags & 0x3000:
            raise KeyError("a deleted table, or one in another workbook")
        table = self._context.tables[id]
        positions = [(), (first,), (first, last)][flags & 3]
        columns = ":".join("[" + _SPECIAL_IN_A_COLUMN.sub(r"'\g<0>", table.columns[at]) + "]" for at in positions)
        items = [f"[{rows}]" for rows in _TABLE_ROWS[flags >> 2 & 0x1F]] + ([columns] if columns else [])
        is_simple = len(items) == 1 and len(positions) < 2
        return table.name + (items[0] if is_simple else f"[{','.join(items)}]")
