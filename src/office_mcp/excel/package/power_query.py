"""A workbook's Power Query formulas ([MS-QDEFF]) and its data connections. They are only read."""

import base64
import re
from collections.abc import Iterator
from typing import NamedTuple

from office_mcp.errors import Code, OfficeError
from office_mcp.excel.package.markup import X, decode_text, is_true
from office_mcp.ooxml.archive import read_members
from office_mcp.ooxml.package import Package

_MASHUP = "{http://schemas.microsoft.com/DataMashup}DataMashup"
_SECTION = "Formulas/Section1.m"
_TEXT = r'"(?:[^"]|"")*+"'
_COMMENT = r"//[^\n]*|/\*.*?\*/"
# A semicolon outside texts and comments ends a query, and nothing else.
_MEMBER = re.compile(rf"(?:{_TEXT}|{_COMMENT}|[^;])*+;", re.DOTALL)
_DECLARATION = re.compile(
    rf"(?:\s|{_COMMENT})*+(?:\[(?:{_TEXT}|[^]])*+\])?(?:\s|{_COMMENT})*+(?:shared\s+)?(?:#({_TEXT})|([\w.]+))\s*=(.*);",
    re.DOTALL,
)
_TEXT_OR_COMMENT = re.compile(rf"({_TEXT})|{_COMMENT}", re.DOTALL)
_LOCATION = re.compile(r'\bLocation=("(?:[^"]|"")*"|[^;]*)')
_KINDS = {"1": "odbc", "2": "dao", "3": "file", "4": "web", "5": "oledb", "6": "text", "7": "ado", "8": "dsp"}
_KINDS |= {"100": "oledb", "101": "data_feed", "102": "worksheet", "103": "text"}


class Query(NamedTuple):
    """A Power Query query, with its formula in the M language."""

    name: str
    formula: str

    @property
    def code(self) -> str:
        """The formula without its comments, on the same lines."""
        return _TEXT_OR_COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), self.formula)


class Connection(NamedTuple):
    """A data connection."""

    id: str
    name: str
    kind: str
    source: str
    """A connection string, an address or a file."""
    command: str
    query: str | None
    """The Power Query query that it loads."""
    refreshes_on_open: bool


def unquoted(text: str) -> str:
    return text[1:-1].replace('""', '"') if text.startswith('"') else text


def query_in(connection_string: str) -> str | None:
    """The name of the Power Query query that a connection loads."""
    location = _LOCATION.search(connection_string) if "Microsoft.Mashup" in connection_string else None
    return unquoted(location[1]) if location else None


def _section(package: Package) -> str:
    for link in package.relationships(package.main_part, "customXml"):
        # The part is mostly in UTF-16, and other programs' parts need not even be XML.
        is_likely = link.target in package and b"DataMashup" in package.read(link.target)[:2000].replace(b"\0", b"")
        if is_likely and (root := package.xml(link.target)).tag == _MASHUP:
            stream = base64.b64decode(root.text or "")
            inner = stream[8 : 8 + int.from_bytes(stream[4:8], "little")]
            return read_members(inner)[_SECTION].content().decode("utf-8-sig").replace("\r\n", "\n")
    return ""


def read_queries(package: Package) -> list[Query]:
    try:
        section = _section(package)
    except (OfficeError, ValueError, KeyError) as error:
        fix = "Ask the user to look at them in Excel's Power Query Editor."
        raise OfficeError(
            Code.DOCUMENT_UNREADABLE, "The workbook has queries, but they cannot be read.", fix=fix
        ) from error
    declarations = (_DECLARATION.fullmatch(member) for member in _iter_members(section))
    return [Query(unquoted(each[1] or each[2]), each[3].strip()) for each in declarations if each]


def _iter_members(section: str) -> Iterator[str]:
    position = 0
    while member := _MEMBER.match(section, position):
        yield member[0]
        position = member.end()


def read_connections(package: Package) -> list[Connection]:
    part = package.related(package.main_part, "connections")
    connections = []
    for stored in package.xml(part).iterchildren(f"{X}connection") if part else ():
        settings = {name: decode_text(text) for each in stored.iter("{*}*") for name, text in each.attrib.items()}
        source = settings.get("connection") or settings.get("url") or settings.get("sourceFile") or ""
        name, kind = decode_text(stored.get("name", "")), _KINDS.get(stored.get("type", ""), "other")
        # One that loads to the data model has no connection string, and is known by Excel's name for it.
        query = query_in(source) or (name.partition(" - ")[2] if stored.get("type") == "100" else None)
        command, on_open = settings.get("command", ""), is_true(stored.get("refreshOnLoad"))
        connections.append(Connection(stored.get("id", ""), name, kind, source, command, query or None, on_open))
    return connections
