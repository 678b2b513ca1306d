"""Pictures that float beside, behind or in front of the text."""

from typing import Literal

from lxml import etree

from office_mcp.common.units import EMU_PER_POINT
from office_mcp.ooxml.xml import Element

Wrap = Literal["square", "top_and_bottom", "behind_text", "in_front_of_text"]
_WP = "{http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing}"
_WRAPS = {"wrapSquare": "square", "wrapTopAndBottom": "top_and_bottom", "wrapTight": "tight", "wrapThrough": "through"}
_GAP_BESIDE, _GAP_ABOVE = str(9 * EMU_PER_POINT), str(4 * EMU_PER_POINT)
_FIRST_LAYER = "251659264"


def _position(name: str, relative_to: str, place: str | float) -> Element:
    position = etree.Element(f"{_WP}{name}", relativeFrom=relative_to)
    if isinstance(place, str):
        etree.SubElement(position, f"{_WP}align").text = place
    else:
        etree.SubElement(position, f"{_WP}posOffset").text = str(round(place * EMU_PER_POINT))
    return position


def make_floating(run: Element, wrap: Wrap, across: str | float, down: float) -> None:
    """Let a run's picture float. `across` is an alignment or points into the column; `down` is from its paragraph."""
    frame = next(run.iter(f"{_WP}inline"))
    frame.tag = f"{_WP}anchor"
    frame.attrib.update({"distT": _GAP_ABOVE, "distB": _GAP_ABOVE, "distL": _GAP_BESIDE, "distR": _GAP_BESIDE})
    frame.attrib.update({"simplePos": "0", "relativeHeight": _FIRST_LAYER, "locked": "0", "layoutInCell": "1"})
    frame.attrib.update({"behindDoc": str(int(wrap == "behind_text")), "allowOverlap": "1"})
    tag = next((tag for tag, name in _WRAPS.items() if name == wrap), "wrapNone")
    frame.insert(1, etree.Element(f"{_WP}{tag}", {"wrapText": "bothSides"} if wrap == "square" else {}))
    origin = etree.Element(f"{_WP}simplePos", x="0", y="0")
    frame[:0] = [origin, _position("positionH", "column", across), _position("positionV", "paragraph", down)]


def wrap_of(drawing: Element) -> str | None:
    """How text flows around a `w:drawing`. None if it stands in line."""
    if (frame := drawing.find(f"{_WP}anchor")) is None:
        return None
    without = "behind_text" if frame.get("behindDoc") in ("1", "true") else "in_front_of_text"
    return next((name for tag, name in _WRAPS.items() if frame.find(f"{_WP}{tag}") is not None), without)
