"""The pictures that a document, a workbook or a deck holds, in the order in which a reader meets them."""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from office_mcp.ooxml.package import Package
from office_mcp.ooxml.xml import DRAWING, RELATIONSHIPS, Element

_ID = f"{{{RELATIONSHIPS}}}id"
# Each kind of element that shows a picture, with the attribute that names its part.
_SHOWN_BY = {f"{{{DRAWING}}}blip": f"{{{RELATIONSHIPS}}}embed", "{urn:schemas-microsoft-com:vml}imagedata": _ID}
_WORD_PARTS = ("header", "footer", "footnotes", "endnotes")


@dataclass(frozen=True)
class EmbeddedPicture:
    """One place where a picture is shown."""

    part: str
    """The one with its bytes."""
    facts: dict[str, Any]
    """Its `picture` number, its place and its `format`, and any `name` and `alt_text`."""


def _iter_holders(package: Package, app: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """The parts that show pictures, each with the place that it stands for."""
    main = package.main_part
    if app == "word":
        yield main, {"in": "body"}
        links = (link for kind in _WORD_PARTS for link in package.relationships(main, kind))
        yield from ((link.target, {"in": link.kind}) for link in links if link.target in package)
        return
    entries = package.xml(main).iterfind("{*}sheets/{*}sheet" if app == "excel" else "{*}sldIdLst/{*}sldId")
    for number, entry in enumerate(entries, 1):
        link = package.relationship(main, entry.get(_ID, ""))
        if link is None or link.target not in package:
            continue
        if app == "powerpoint":
            yield link.target, {"slide": number}
        elif drawing := package.related(link.target, "drawing"):
            yield drawing, {"sheet": entry.get("name")}


def _description(shown: Element) -> dict[str, str | None]:
    """Word describes a picture on its frame, and the other apps on the shape."""
    frame = next(shown.iterancestors("{*}inline", "{*}anchor"), None)
    shape = next(shown.iterancestors("{*}pic", "{*}sp", "{*}shape"), None)
    named = [] if frame is None else frame.findall("{*}docPr")
    named += [] if shape is None else [*shape.iter("{*}cNvPr"), shape]
    return {"name": named[0].get("name"), "alt_text": named[0].get("descr") or named[0].get("alt")} if named else {}


def embedded_pictures(package: Package, app: str) -> list[EmbeddedPicture]:
    """Linked pictures, those of layouts and masters, and the stand-ins kept for older readers are left out."""
    found: list[EmbeddedPicture] = []
    for holder, place in _iter_holders(package, app):
        for shown in package.xml(holder).iter(*_SHOWN_BY):
            link = package.relationship(holder, shown.get(_SHOWN_BY[str(shown.tag)], ""))
            is_stand_in = next(shown.iterancestors("{*}Fallback", "{*}object", "{*}oleObj"), None) is not None
            if link is None or link.external or link.target not in package or is_stand_in:
                continue
            format = posixpath.splitext(link.target)[1][1:].lower()
            facts = {"picture": len(found) + 1, **place, **_description(shown), "format": format}
            found.append(EmbeddedPicture(link.target, {name: fact for name, fact in facts.items() if fact}))
    return found
