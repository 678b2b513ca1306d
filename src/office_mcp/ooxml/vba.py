"""The source code of a VBA project ([MS-OVBA]). It is only ever read."""

import re
from functools import lru_cache
from typing import NamedTuple

from office_mcp.errors import Code, OfficeError
from office_mcp.ooxml.package import Package

_ATTRIBUTE = re.compile(r"^Attribute [\w.]+ = .*\n?", re.MULTILINE)
_PROCEDURE = re.compile(
    r"^[ \t]*(?:(?:Public|Private|Friend|Static)\s+)*(?:Sub|Function|Property\s+(?:Get|Let|Set))\s+(\w+)",
    re.MULTILINE | re.IGNORECASE,
)


class Module(NamedTuple):
    """A module, with the lines that the VBA editor shows."""

    name: str
    kind: str
    """`standard`, or `class` for a class, a form, or the code behind a document or a sheet."""
    code: str

    @property
    def procedures(self) -> list[str]:
        return list(dict.fromkeys(_PROCEDURE.findall(self.code)))


def macro_project(package: Package) -> bytes | None:
    return package.read(part) if (part := package.related(package.main_part, "vbaProject")) else None


@lru_cache(maxsize=2)
def read_modules(project: bytes) -> tuple[Module, ...]:
    """`project` is a compound file: a package's vbaProject.bin, or a whole .xls or .doc file."""
    from pyopenvba.cfb import CFB  # type: ignore[import-untyped]
    from pyopenvba.vba import parse_vba_project  # type: ignore[import-untyped]

    try:
        stored = [
            (each.name, each.kind.name, each.source) for each in parse_vba_project(CFB.from_bytes(project)).modules
        ]
    except Exception as error:
        # The library raises errors of many kinds for a project that it cannot parse.
        fix = "Ask the user to look at them in Office's Visual Basic Editor."
        raise OfficeError(Code.DOCUMENT_UNREADABLE, "The file has macros, but they cannot be read.", fix=fix) from error
    return tuple(
        Module(
            name,
            "standard" if kind == "standard" else "class",
            _ATTRIBUTE.sub("", source.replace("\r\n", "\n")).rstrip(),
        )
        for name, kind, source in stored
    )
