"""SpreadsheetML's names and its way of escaping text."""

import html
import re
from collections.abc import Mapping
from typing import Any

from lxml import etree

from office_mcp.ooxml import xml
from office_mcp.ooxml.xml import Element

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
X = f"{{{MAIN}}}"
"""Put before a local name, as in `f"{X}row"`."""
R_ID = f"{{{xml.RELATIONSHIPS}}}id"
CONTENT_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.{}+xml"

SHEET_ORDER = (
    *("sheetPr", "dimension", "sheetViews", "sheetFormatPr", "cols", "sheetData", "sheetCalcPr", "sheetProtection"),
    *("protectedRanges", "scenarios", "autoFilter", "sortState", "dataConsolidate", "customSheetViews", "mergeCells"),
    *("phoneticPr", "conditionalFormatting", "dataValidations", "hyperlinks", "printOptions", "pageMargins"),
    *("pageSetup", "headerFooter", "rowBreaks", "colBreaks", "customProperties", "cellWatches", "ignoredErrors"),
    *("smartTags", "drawing", "legacyDrawing", "legacyDrawingHF", "drawingHF", "picture", "oleObjects", "controls"),
    *("AlternateContent", "webPublishItems", "tableParts", "extLst"),
)
WORKBOOK_ORDER = (
    *("fileVersion", "fileSharing", "workbookPr", "workbookProtection", "bookViews", "sheets", "functionGroups"),
    *("externalReferences", "definedNames", "calcPr", "oleSize", "customWorkbookViews", "pivotCaches", "smartTagPr"),
    *("smartTagTypes", "webPublishing", "fileRecoveryPr", "webPublishObjects", "extLst"),
)

_ESCAPED = re.compile("_x([0-9A-Fa-f]{4})_")
_NEEDS_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_SPECIAL = re.compile("[&<>_]")
_RUN_TEXT = re.compile(rb"<t(?:\s[^>]*)?(?<!/)>([^<]*)</t>")
_PHONETICS = re.compile(rb"<rPh\b.*?</rPh>", re.DOTALL)
_ENTITY = re.compile(r"&(?:#(\d+)|#x([0-9A-Fa-f]+)|\w+);")
_ATTRIBUTE = re.compile(rb"""([\w:.-]+)\s*=\s*(?:"([^"]*)"|'([^']*)')""")


def element(name: str, /, **attributes: str) -> Element:
    return etree.Element(f"{X}{name}", attributes, nsmap={None: MAIN})


def is_true(text: str | None) -> bool:
    return text in ("1", "true")


def decode_text(text: str) -> str:
    """Undo the `_x000D_` escapes of an ST_Xstring."""
    if "_x" not in text:
        return text
    units = _ESCAPED.sub(lambda found: chr(int(found[1], 16)), text)
    return units.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def encode_text(text: str) -> str:
    return _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def encode_attribute(text: str) -> str:
    """The text with line breaks and tabs escaped as Excel does, since a reader may turn them into spaces."""
    return encode_text(text).replace("\n", "_x000a_").replace("\t", "_x0009_")


def _character(found: re.Match[str]) -> str:
    # html.unescape would read the numbers 128 to 159 as Windows-1252.
    if found[1]:
        return chr(int(found[1]))
    return chr(int(found[2], 16)) if found[2] else html.unescape(found[0])


def text_of(content: bytes) -> str:
    """The text between two tags."""
    text = content.decode(errors="replace").replace("\r\n", "\n")
    return decode_text(_ENTITY.sub(_character, text) if "&" in text else text)


def markup_of(text: str) -> bytes:
    if text.isprintable() and not _SPECIAL.search(text):
        return text.encode()
    return encode_text(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").encode()


def markups_of(texts: list[str]) -> list[bytes]:
    """`markup_of` each, in one pass unless one has a line break."""
    lines = markup_of("\n".join(texts)).split(b"\n")
    return lines if len(lines) == len(texts) else list(map(markup_of, texts))


def attributes_of(tag: bytes) -> dict[str, str]:
    """A tag's attributes. Values keep their XML escapes, so that `tag_of` can put them back."""
    return {name.decode(): (double or single).decode() for name, double, single in _ATTRIBUTE.findall(tag)}


def tag_of(attributes: dict[str, str]) -> bytes:
    return "".join(f' {name}="{value}"' for name, value in attributes.items()).encode()


class RichText(str):
    """Text with formatted runs or a phonetic guide, which it keeps when it is written to another cell."""

    markup: bytes


def string_item(content: bytes) -> str:
    """The text of the content of an `si` or an `is` element."""
    if plain := _RUN_TEXT.fullmatch(content):
        return text_of(plain[1])
    text = RichText("".join(map(text_of, _RUN_TEXT.findall(_PHONETICS.sub(b"", content)))))
    text.markup = content
    return text


def without_prefixes(root: Element) -> Element:
    """The same tree with SpreadsheetML as its default namespace, and with no comments."""
    prefixes = {prefix: uri for prefix, uri in root.nsmap.items() if uri != MAIN} | {None: MAIN}
    plain = etree.Element(root.tag, dict(root.attrib), nsmap=prefixes)
    plain.extend(root)
    etree.strip_tags(plain, etree.Comment, etree.PI)
    return plain


def from_file_word(table: Mapping[str, str], stored: str | None) -> Any:
    return next((ours for ours, theirs in table.items() if theirs == stored), None)
