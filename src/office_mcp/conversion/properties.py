"""Carrying a file's title and author into its conversion."""

from collections.abc import Mapping

import olefile
from lxml import etree

from office_mcp.ooxml.orphans import properties_part
from office_mcp.ooxml.package import Package
from office_mcp.ooxml.properties import CORE_TAGS, add_core_properties
from office_mcp.ooxml.text import printable

_SUMMARY = "\x05SummaryInformation"
_CODE_PAGE = 1
_NUMBERS = {"title": 2, "subject": 3, "author": 4, "keywords": 5, "comments": 6}
_CODE_PAGES = {-535: "utf-8", 65001: "utf-8", 1200: "utf-16-le", 10000: "mac-roman"}


def summary_of(file: olefile.OleFileIO) -> dict[str, str]:
    """The properties in a compound file's summary, by the names of `CORE_TAGS`."""
    stored = file.getproperties(_SUMMARY) if file.exists(_SUMMARY) else {}
    page = stored.get(_CODE_PAGE, 1252)

    def text(value: object) -> str:
        try:
            return (
                value.decode(_CODE_PAGES.get(page, f"cp{page}"), "replace") if isinstance(value, bytes) else str(value)
            )
        except LookupError:
            return ""

    return {name: text(stored[number]).strip("\0") for name, number in _NUMBERS.items() if stored.get(number)}


def write_properties(package: Package, properties: Mapping[str, str]) -> None:
    if any(properties.values()):
        core = package.edit(properties_part(package, "core") or add_core_properties(package))
        for name, text in properties.items():
            etree.SubElement(core, CORE_TAGS[name]).text = printable(text)
