"""The tree of records in a .ppt file, and the directory that tells which of them are current."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass

import olefile

from office_mcp.conversion.binary import Cursor
from office_mcp.conversion.result import unreadable

_HEADER = struct.Struct("<HHI")
_USER_EDIT = 4085


@dataclass(frozen=True)
class Record:
    """A record, whose content is either fields or further records."""

    kind: int
    instance: int
    content: memoryview

    @classmethod
    def at(cls, data: memoryview, offset: int) -> "Record":
        flags, kind, length = _HEADER.unpack_from(data, offset)
        return cls(kind, flags >> 4, data[offset + _HEADER.size :][:length])

    @property
    def fields(self) -> Cursor:
        return Cursor(bytes(self.content))

    def children(self, *kinds: int) -> Iterator["Record"]:
        """Those of these kinds, or all."""
        offset = 0
        while offset + _HEADER.size <= len(self.content):
            child = Record.at(self.content, offset)
            offset += _HEADER.size + len(child.content)
            if not kinds or child.kind in kinds:
                yield child

    def find(self, *path: int) -> "Record | None":
        found = next(self.children(path[0]), None)
        return found.find(*path[1:]) if found and path[1:] else found


def current_records(file: olefile.OleFileIO) -> tuple[Record, dict[int, Record]]:
    """The document's record, and all top records by their ids. A quick save leaves older versions in the file."""
    stream = memoryview(file.openstream("PowerPoint Document").read())
    user = file.openstream("Current User").read() if file.exists("Current User") else b""
    offset = Cursor(user).number("16xI") if len(user) >= 20 else None
    if offset is None or Record.at(stream, offset).kind != _USER_EDIT:
        raise unreadable("The file is from PowerPoint 95 or earlier, or is damaged.")
    document_id = Record.at(stream, offset).fields.number("16xI")
    offsets: dict[int, int] = {}
    seen = set()
    while offset and offset not in seen:
        seen.add(offset)
        offset, directory = Record.at(stream, offset).fields.unpack("8xII")
        entries = Record.at(stream, directory).fields
        while not entries.at_end:
            head = entries.number("I")
            for id, place in enumerate(entries.unpack(f"{head >> 20}I"), head & 0xFFFFF):
                offsets.setdefault(id, place)
    records = {id: Record.at(stream, place) for id, place in offsets.items() if place + _HEADER.size <= len(stream)}
    return records[document_id], records
