"""Reading and writing the properties of a document, a workbook or a deck."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from lxml import etree

from office_mcp.ooxml import xml
from office_mcp.ooxml.orphans import properties_part
from office_mcp.ooxml.package import Package
from office_mcp.ooxml.xml import Element

_DUBLIN, _TERMS = "{http://purl.org/dc/elements/1.1/}", "{http://purl.org/dc/terms/}"
_CORE = "{http://schemas.openxmlformats.org/package/2006/metadata/core-properties}"
CORE_TAGS = {
    "title": f"{_DUBLIN}title",
    "subject": f"{_DUBLIN}subject",
    "author": f"{_DUBLIN}creator",
    "keywords": f"{_CORE}keywords",
    "category": f"{_CORE}category",
    "comments": f"{_DUBLIN}description",
}
EXTENDED_TAGS = {"company": "Company", "manager": "Manager"}
_HISTORY = {
    "created": f"{_TERMS}created",
    "modified": f"{_TERMS}modified",
    "last_modified_by": f"{_CORE}lastModifiedBy",
    "revision": f"{_CORE}revision",
}
_NUMBERS = ("i1", "i2", "i4", "i8", "int", "ui1", "ui2", "ui4", "ui8", "uint", "r4", "r8", "decimal")
_LONGEST_SHOWN = 2000
_OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/"
_USER_DEFINED = "{D5CDD505-2E9C-101B-9397-08002B2CF9AE}"
_EMPTY_CORE = (
    '<cp:coreProperties xmlns:cp="http://schemas.openxmlformats.org/package/2006/metadata/core-properties" '
    'xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:dcterms="http://purl.org/dc/terms/" '
    'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"/>'
)

Value = bool | int | float | str


class StoredProperties(NamedTuple):
    """A package's built-in and custom properties, and its dates and last author."""

    builtin: dict[str, str]
    custom: dict[str, Value]
    dates: list[str]
    """The custom ones that are dates."""
    history: dict[str, str]

    def describe(self) -> dict[str, Any]:
        """The properties as a view gives them, with long texts cut short."""
        builtin = {name: _shorten(text) for name, text in self.builtin.items()}
        custom = {name: _shorten(value) if isinstance(value, str) else value for name, value in self.custom.items()}
        return {**builtin, **self.history, "custom": custom}


def _shorten(text: str) -> str:
    return text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}…"


def _read(package: Package, kind: str) -> Element:
    return package.xml(part) if (part := properties_part(package, kind)) else etree.Element("absent")


def _value(stored: Element) -> Value:
    kind, text = etree.QName(stored).localname, stored.text or ""
    if kind == "bool":
        return text.strip().lower() in ("true", "1")
    try:
        number = float(text) if kind in _NUMBERS else math.nan
    except ValueError:
        return text
    if not math.isfinite(number):
        return text
    return int(number) if number.is_integer() else number


def read_properties(package: Package) -> StoredProperties:
    core, extended, custom = (_read(package, kind) for kind in ("core", "extended", "custom"))
    builtin = {name: core.findtext(tag) or "" for name, tag in CORE_TAGS.items()}
    builtin |= {name: extended.findtext(f"{{*}}{tag}") or "" for name, tag in EXTENDED_TAGS.items()}
    stored = {each.get("name", ""): each[0] for each in custom.iterchildren("{*}property") if len(each)}
    return StoredProperties(
        builtin=builtin,
        custom={name: _value(each) for name, each in stored.items()},
        dates=[name for name, each in stored.items() if etree.QName(each).localname in ("filetime", "date")],
        history={name: core.findtext(tag) or "" for name, tag in _HISTORY.items()},
    )


def add_core_properties(package: Package) -> str:
    part = "docProps/core.xml"
    package.put(part, xml.parse(_EMPTY_CORE), "application/vnd.openxmlformats-package.core-properties+xml")
    package.relate("", part, "http://schemas.openxmlformats.org/package/2006/relationships/metadata/core-properties")
    return part


def _edit_properties_part(package: Package, kind: str) -> Element:
    if part := properties_part(package, kind):
        return package.edit(part)
    if kind == "core":
        return package.edit(add_core_properties(package))
    name, part = f"{kind}Properties" if package.strict else f"{kind}-properties", f"docProps/{kind}.xml"
    part = "docProps/app.xml" if kind == "extended" else part
    root = xml.parse(f'<Properties xmlns="{_OFFICE}{name}" xmlns:vt="{_OFFICE}docPropsVTypes"/>')
    package.put(part, root, f"application/vnd.openxmlformats-officedocument.{kind}-properties+xml")
    package.relate("", part, name)
    return root


def _set_text(root: Element, tag: str, text: str) -> None:
    element = root.find(tag)
    element = etree.SubElement(root, tag) if element is None else element
    element[:], element.text = [], text


def _set_custom(root: Element, name: str, value: Value | None) -> None:
    for old in [each for each in root if each.get("name", "").lower() == name.lower()]:
        root.remove(old)
    if value is None:
        return
    id = max((int(pid) for each in root if (pid := each.get("pid", "")).isdecimal()), default=1) + 1
    new = etree.SubElement(root, f"{{{root.nsmap[root.prefix]}}}property", fmtid=_USER_DEFINED, pid=str(id), name=name)
    kind = {bool: "bool", str: "lpwstr", int: "i4", float: "r8"}[type(value)]
    kind = "r8" if isinstance(value, int) and abs(value) >= 2**31 else kind
    etree.SubElement(new, f"{{{_OFFICE}docPropsVTypes}}{kind}").text = (
        str(value).lower() if kind == "bool" else str(value)
    )


def write_properties(package: Package, builtin: Mapping[str, str], custom: Mapping[str, Value | None]) -> None:
    """None deletes a custom property."""
    for name, text in builtin.items():
        root = _edit_properties_part(package, "core" if name in CORE_TAGS else "extended")
        _set_text(root, CORE_TAGS.get(name) or f"{{{root.nsmap[root.prefix]}}}{EXTENDED_TAGS[name]}", text)
    for name, value in custom.items():
        _set_custom(_edit_properties_part(package, "custom"), name, value)
