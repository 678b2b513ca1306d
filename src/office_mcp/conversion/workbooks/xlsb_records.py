"""The records of an .xlsb part ([MS-XLSB] 2.1.4), and the fields that many of them share."""

from collections.abc import Iterator

from office_mcp.conversion.binary import Cursor
from office_mcp.conversion.workbooks.binary_formulas import Tokens
from office_mcp.excel.cells.addresses import Area
from office_mcp.ooxml.package import Package


def iter_records(package: Package, part: str | None) -> Iterator[tuple[int, Cursor]]:
    """Each record's type and content. A part that is absent has none."""
    data, position = package.read(part) if part else b"", 0
    while position < len(data):
        kind, position = _variable_number(data, position)
        length, position = _variable_number(data, position)
        yield kind, Cursor(data[position : position + length])
        position += length


def _variable_number(data: bytes, position: int) -> tuple[int, int]:
    """Seven bits in each byte, whose top bit says that another follows."""
    number = 0
    for shift in (0, 7, 14, 21):
        byte = data[position]
        number, position = number | (byte & 0x7F) << shift, position + 1
        if byte < 0x80:
            break
    return number, position


def read_area(record: Cursor) -> Area:
    top, bottom, left, right = record.unpack("4I")
    return Area(top + 1, left + 1, bottom + 1, right + 1)


def read_tokens(record: Cursor) -> Tokens:
    return Tokens(record.take(record.number("I")), record.take(record.number("I")))
