"""Choosing the reader for a file by its content, since its extension is often wrong."""

import io
import re
import struct
from collections.abc import Callable
from functools import lru_cache

import olefile

from office_mcp.conversion.result import Conversion, unreadable
from office_mcp.errors import Code, OfficeError
from office_mcp.ooxml.archive import COMPOUND_FILE, damaged_file_error, read_members
from office_mcp.ooxml.formats import extension_of, require_app
from office_mcp.ooxml.package import Package

_STREAMS = {"excel": ("Workbook", "Book"), "word": ("WordDocument",), "powerpoint": ("PowerPoint Document",)}
_BARE_BIFF = re.compile(rb"\x09[\x00\x02\x04\x08]")
_WEB_PAGE = re.compile(rb"<html|<table|mime-version", re.IGNORECASE)
# What reading past the end of a record, or following a wrong offset or index, raises.
_SIGNS_OF_DAMAGE = (struct.error, LookupError, ValueError, OverflowError, OSError, RecursionError)


@lru_cache(maxsize=2)
def convert(content: bytes, app: str) -> Conversion:
    """A decrypted file as a package for this app. Raises DOCUMENT_UNREADABLE with what the file is instead."""
    try:
        return _reader(content, app)(content)
    except _SIGNS_OF_DAMAGE as error:
        raise damaged_file_error("its records in the legacy or binary format do not fit together") from error


def _reader(content: bytes, app: str) -> Callable[[bytes], Conversion]:
    if content.startswith(COMPOUND_FILE):
        _require_stream(content, app)
    elif content.startswith(b"PK"):
        return _zip_reader(content, app)
    elif not (app == "excel" and _BARE_BIFF.match(content)):
        raise _other_format(content)
    if app == "excel":
        from office_mcp.conversion.workbooks.xls import read
    elif app == "word":
        from office_mcp.conversion.doc.document import read
    else:
        from office_mcp.conversion.ppt.deck import read
    return read


def _require_stream(content: bytes, app: str) -> None:
    file = olefile.OleFileIO(io.BytesIO(content))
    if any(map(file.exists, _STREAMS[app])):
        return
    if file.exists("EncryptedPackage") or file.exists("\tDRMContent"):
        fix = "Ask the user to open it in Office with the Office Live pane."
        raise OfficeError(Code.PASSWORD_PROTECTED, "The file is encrypted with a sensitivity label.", fix=fix)
    other = next((name for name, streams in _STREAMS.items() if any(map(file.exists, streams))), None)
    raise unreadable(f"The file's extension is {app}'s, but it holds a document for {other or 'another program'}.")


def _zip_reader(content: bytes, app: str) -> Callable[[bytes], Conversion]:
    members = read_members(content)
    if app == "excel" and "content.xml" in members:
        from office_mcp.conversion.workbooks import ods

        return ods.read
    package = Package.open(content)
    if app == "excel" and package.main_part.lower().endswith(".bin"):
        from office_mcp.conversion.workbooks import xlsb

        return xlsb.read
    require_app(package, app)
    return lambda modern: Conversion(modern, extension_of(package))


def _other_format(content: bytes) -> OfficeError:
    start = content[:4096].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \r\n\t")
    if not content:
        return unreadable("The file is empty.")
    if start.startswith(b"{\\rtf"):
        return unreadable("The file is Rich Text (RTF), whatever its name says.")
    if start.startswith(b"<?xml") and b"schemas.microsoft.com/office/word" in start:
        return unreadable("The file is Word XML, whatever its name says.")
    if b"urn:schemas-microsoft-com:office:spreadsheet" in start:
        return unreadable("The file is an XML Spreadsheet 2003, whatever its name says.")
    if _WEB_PAGE.search(start):
        return unreadable("The file is a web page, whatever its name says.")
    if not re.search(rb"[\x01-\x08\x0e-\x1a]", start):
        fix = "If it holds rows and columns, read it into a workbook with the operation import_csv."
        return unreadable("The file is plain text, whatever its name says.", fix)
    return unreadable("The file is not in a format of Office 97 or later, whatever its name says.")
