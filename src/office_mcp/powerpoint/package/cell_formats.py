"""The fills, borders and margins of a table's cells."""

import re
from dataclasses import dataclass

from office_mcp.ooxml import xml
from office_mcp.ooxml.xml import Element
from office_mcp.powerpoint.package.inheritance import ANCHORS
from office_mcp.powerpoint.package.markup import FILLS, A, detach, emu
from office_mcp.powerpoint.package.rich_text import Paint, paint_markup
from office_mcp.powerpoint.package.theme import fill_in

EDGES = {"left": "lnL", "right": "lnR", "top": "lnT", "bottom": "lnB"}
CELL_MARGIN = 7.2
"""Left and right, unless a cell says otherwise."""
_ORDER = [*EDGES.values(), "lnTlToBr", "lnBlToTr", "cell3D", *FILLS, "headers", "extLst"]
_FIGURE = re.compile(r"[\s(+−–▲▼-]*[^\w\s]?\s?[(+−–-]?\d[\d\s.,'’]*(%|[a-zA-Z]{1,3}|[^\w\s])?\)?")


@dataclass(frozen=True, order=True)
class Border:
    """One edge of a cell. The colour `none` hides it."""

    edge: str
    colour: Paint
    width: float


@dataclass(frozen=True)
class CellStyle:
    """A cell's own formatting. None leaves a setting as it is."""

    fill: Paint | None = None
    anchor: str | None = None
    borders: tuple[Border, ...] = ()
    left_margin: float | None = None
    right_margin: float | None = None


def is_figure(text: str) -> bool:
    """Whether a cell holds a number, with any sign, currency or short unit."""
    return bool(_FIGURE.fullmatch(text))


def style_cell(cell: Element, style: CellStyle) -> None:
    properties = xml.child_in_order(cell, f"{A}tcPr", ["tcPr", "extLst"])
    margins = {"marL": style.left_margin, "marR": style.right_margin}
    properties.attrib.update({name: emu(margin) for name, margin in margins.items() if margin is not None})
    if style.anchor:
        properties.set("anchor", ANCHORS[style.anchor])
    for border in style.borders:
        for earlier in properties.findall(A + EDGES[border.edge]):
            detach(earlier)
        line = properties.makeelement(A + EDGES[border.edge], w=emu(border.width), cap="flat", cmpd="sng", algn="ctr")
        line.extend([paint_markup(border.colour), line.makeelement(f"{A}prstDash", val="solid")])
        xml.insert_in_order(properties, line, _ORDER)
    if style.fill:
        if (filled := fill_in(properties)) is not None:
            detach(filled)
        xml.insert_in_order(properties, paint_markup(style.fill), _ORDER)
