"""Reading little-endian fields one after another."""

import struct
from typing import Any


class Cursor:
    """A position in some bytes. Reading past their end raises `struct.error`."""

    def __init__(self, data: bytes, position: int = 0) -> None:
        self.data = data
        self.position = position

    @property
    def at_end(self) -> bool:
        return self.position >= len(self.data)

    def unpack(self, layout: str) -> tuple[Any, ...]:
        fields = struct.unpack_from(f"<{layout}", self.data, self.position)
        self.position += struct.calcsize(f"<{layout}")
        return fields

    def number(self, layout: str) -> int:
        field: int = self.unpack(layout)[0]
        return field

    def take(self, count: int) -> bytes:
        field: bytes = self.unpack(f"{count}s")[0]
        return field

    def utf16(self, characters: int) -> str:
        return self.take(2 * characters).decode("utf-16-le", "replace")

    def biff_text(self, length_layout: str) -> str:
        """Text in an .xls file: a length, a flag, and characters of one byte or two."""
        length = self.number(length_layout)
        return self.utf16(length) if self.number("B") & 1 else self.take(length).decode("latin-1")

    def wide_text(self) -> str:
        """Text in an .xlsb file. A null one is given as empty."""
        length = self.number("I")
        return "" if length == 0xFFFFFFFF else self.utf16(length)
