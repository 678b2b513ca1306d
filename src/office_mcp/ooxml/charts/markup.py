"""Namespaces, and the DrawingML that both families of chart share."""

import copy
import math

from office_mcp.ooxml import xml
from office_mcp.ooxml.charts.content import Point
from office_mcp.ooxml.text import escape, printable
from office_mcp.ooxml.xml import Element

CHART = "http://schemas.openxmlformats.org/drawingml/2006/chart"
CHART_STYLE = "http://schemas.microsoft.com/office/drawing/2012/chartStyle"
CHART_EX = "http://schemas.microsoft.com/office/drawing/2014/chartex"
C = f"{{{CHART}}}"
CX = f"{{{CHART_EX}}}"
A = f"{{{xml.DRAWING}}}"
R = f"{{{xml.RELATIONSHIPS}}}"
SHARED = f'xmlns:a="{xml.DRAWING}" xmlns:r="{xml.RELATIONSHIPS}"'
LEGEND_SIDES = {"bottom": "b", "right": "r", "top": "t", "left": "l"}

# Each round of the theme's six accents is darker or lighter than the last.
_SHADES = ("", '<a:lumMod val="60000"/>', '<a:lumMod val="60000"/><a:lumOff val="40000"/>')


def fragment(markup: str) -> Element:
    return xml.parse(f'<x xmlns:c="{CHART}" xmlns:cx="{CHART_EX}" {SHARED}>{markup}</x>')[0]


def accent(position: int) -> str:
    shade = _SHADES[position // 6 % len(_SHADES)]
    return f'<a:solidFill><a:schemeClr val="accent{position % 6 + 1}">{shade}</a:schemeClr></a:solidFill>'


def grey(strength: int) -> str:
    """The theme's text colour at a percentage of its strength."""
    shade = f'<a:lumMod val="{strength * 1000}"/><a:lumOff val="{(100 - strength) * 1000}"/>'
    return f'<a:solidFill><a:schemeClr val="tx1">{shade}</a:schemeClr></a:solidFill>'


def paragraphs(text: str, size: float | None = None) -> str:
    font = f' sz="{round(size * 100)}"' if size else ""
    style = f'<a:pPr><a:defRPr{font} b="0">{grey(75)}</a:defRPr></a:pPr>'
    return "".join(f"<a:p>{style}<a:r><a:t>{escape(line)}</a:t></a:r></a:p>" for line in text.split("\n"))


def text_of(body: Element) -> str:
    return "\n".join("".join(run.text or "" for run in line.iter(f"{A}t")) for line in body.iter(f"{A}p"))


def rewrite_text(body: Element, text: str) -> None:
    """Replace the text of a title or label, keeping the formatting of its first run."""
    first, *others = body.findall(f"{A}p")
    for old in others:
        body.remove(old)
    style = first.find(f"{A}r/{A}rPr")
    for old in [child for child in first if child.tag != f"{A}pPr"]:
        first.remove(old)
    first.append(run := fragment("<a:r><a:t/></a:r>"))
    if style is not None:
        run.insert(0, style)
    run[-1].text, *lines = text.split("\n")
    for line in lines:
        body.append(following := copy.deepcopy(first))
        following[-1][-1].text = line


def point_text(point: Point) -> str:
    return printable(point) if isinstance(point, str) else repr(point).removesuffix(".0")


def number_of(text: str | None) -> float | None:
    """Parse a cached value. None for a gap or an error such as #N/A."""
    try:
        number = float(text or "")
    except ValueError:
        return None
    if not math.isfinite(number):
        return None
    return int(number) if number.is_integer() and abs(number) < 1e15 else number
