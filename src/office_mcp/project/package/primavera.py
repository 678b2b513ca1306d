"""Primavera P6's .xer and XML files, which are read by converting them to Project XML."""

import codecs
import io
import re

from lxml import etree

from office_mcp.errors import Code, OfficeError
from office_mcp.ooxml import xml
from office_mcp.project.package import mpxj

_XER_MARKS = (b"ERMHDR", codecs.BOM_UTF8 + b"ERMHDR", codecs.BOM_UTF16_LE + "ERMHDR".encode("utf-16-le"))
_XML_ROOTS = ("APIBusinessObjects", "BusinessObjects")
_PROJECT_TABLE = re.compile(r"^%T\tPROJECT\r?\n%F\t(.*?)\r?\n((?:%R\t.*\n)*)", re.MULTILINE)


def is_xer(content: bytes) -> bool:
    return content.startswith(_XER_MARKS)


def is_primavera(content: bytes) -> bool:
    """The beginning of a file is enough to tell."""
    if is_xer(content):
        return True
    try:
        starts = etree.iterparse(io.BytesIO(content.lstrip()), events=("start",), resolve_entities=False)
        return etree.QName(next(starts)[1]).localname in _XML_ROOTS
    except (etree.XMLSyntaxError, StopIteration):
        return False


def _xer_text(content: bytes) -> str:
    """P6 writes Windows-1252 or UTF-8, and does not say which."""
    try:
        return content.decode("utf-16" if content.startswith(codecs.BOM_UTF16_LE) else "utf-8-sig")
    except UnicodeDecodeError:
        return content.decode("cp1252", errors="replace")


def _exported_projects(text: str) -> list[str]:
    """Projects that are only linked to are listed too, but not marked as exported."""
    if not (table := _PROJECT_TABLE.search(text)):
        return []
    rows = [dict(zip(table[1].split("\t"), line.split("\t")[1:], strict=False)) for line in table[2].splitlines()]
    return [row.get("proj_short_name", "") for row in rows if row.get("export_flag", "Y") == "Y"]


def _require_one_project(names: list[str]) -> None:
    """MPXJ would read the first, and say nothing of the others."""
    if len(names) > 1:
        message, fix = "The file holds several projects.", "Export the one that is wanted from Primavera by itself."
        raise OfficeError(Code.UNSUPPORTED_OPERATION, message, quote=names[:20], fix=fix)


def _damaged(cause: str) -> OfficeError:
    fix = "Export the project from Primavera again."
    return OfficeError(Code.DOCUMENT_UNREADABLE, "The Primavera file is damaged.", quote=cause, fix=fix)


def convert(content: bytes) -> bytes:
    """Returns Project XML. Raises DOCUMENT_UNREADABLE, or UNSUPPORTED_OPERATION for a file of several projects."""
    if is_xer(content):
        text = _xer_text(content)
        # MPXJ reads a file that was cut short as a smaller plan.
        if "\n%E" not in text:
            raise _damaged("It ends before its closing %E line.")
        _require_one_project(_exported_projects(text))
        return mpxj.convert_primavera(text.encode(), "xer")
    try:
        # Java gets only what our own parser has accepted, so that it follows no entity to another file.
        root = xml.parse(content.lstrip())
    except etree.XMLSyntaxError as error:
        raise _damaged(error.msg) from error
    own = [each for each in root.iterfind("{*}Project") if each.get("external") != "true"]
    _require_one_project([each.findtext("{*}Name") or "" for each in own])
    return mpxj.convert_primavera(xml.serialise(root), "primavera_xml")
