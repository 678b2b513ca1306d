"""The shapes of a composed slide as plain values, and their markup."""

from collections.abc import Mapping
from dataclasses import dataclass
from xml.sax.saxutils import quoteattr

from lxml import etree

from office_mcp.ooxml.xml import Element
from office_mcp.powerpoint.geometry import Box
from office_mcp.powerpoint.package.cell_formats import CellStyle, style_cell
from office_mcp.powerpoint.package.connectors import CONNECTION_SITES, Point, write_route
from office_mcp.powerpoint.package.inheritance import ANCHORS
from office_mcp.powerpoint.package.markup import A, box_markup, emu, ensure_child, fragment
from office_mcp.powerpoint.package.rich_text import LinkIds, Paint, Paragraph, paint_markup, write_paragraphs

TOP, LEFT, BOTTOM, RIGHT = range(4)
_NO_STYLE_NO_GRID = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"


@dataclass(frozen=True)
class Filling:
    """The text of one of the slide's placeholders."""

    at: int
    """Its place in the slide's stack."""
    paragraphs: tuple[Paragraph, ...]
    box: Box | None = None
    """None where it keeps the layout's."""
    anchor: str | None = None


@dataclass(frozen=True)
class Tile:
    """A shape or, without a fill, a text box."""

    name: str
    box: Box
    paragraphs: tuple[Paragraph, ...] = ()
    fill: Paint | None = None
    anchor: str = "middle"
    insets: tuple[float, float, float, float] = (0, 0, 0, 0)
    """Left, top, right and bottom."""
    preset: str = "rect"
    upward: bool = False
    """The text runs from bottom to top."""
    is_backdrop: bool = False
    """It stands behind the slide's placeholders."""
    is_title: bool = False
    """It stands in for the title placeholder of a template that has none."""

    def middle_of(self, side: int) -> Point:
        x, y = self.box.centre
        return [(x, self.box.top), (self.box.left, y), (x, self.box.bottom), (self.box.right, y)][side]


@dataclass(frozen=True)
class LineEnd:
    """A point, and the side of the tile that it is glued to."""

    point: Point
    tile: str | None = None
    side: int = TOP


@dataclass(frozen=True)
class Line:
    """A connector."""

    name: str
    start: LineEnd
    end: LineEnd
    colour: Paint
    width: float = 1.5
    arrow: bool = False
    bend: float | None = None
    """For an elbow, how far along it turns: from 0 at its start to 1 at its end. None for a straight line."""


@dataclass(frozen=True)
class Cell:
    """A table's cell."""

    paragraphs: tuple[Paragraph, ...]
    style: CellStyle


@dataclass(frozen=True)
class Table:
    """A table whose cells carry all of their formatting."""

    name: str
    box: Box
    widths: tuple[float, ...]
    heights: tuple[float, ...]
    rows: tuple[tuple[Cell, ...], ...]
    has_total: bool = False


def glued(tile: Tile, side: int) -> LineEnd:
    return LineEnd(tile.middle_of(side), tile.name, side)


def tile_element(tile: Tile, id: int, link_ids: LinkIds) -> Element:
    insets = " ".join(f'{side}Ins="{emu(inset)}"' for side, inset in zip("ltrb", tile.insets, strict=True))
    kind = "<p:cNvSpPr/><p:nvPr/>" if tile.fill else '<p:cNvSpPr txBox="1"/><p:nvPr/>'
    if tile.is_title:
        kind = '<p:cNvSpPr><a:spLocks noGrp="1"/></p:cNvSpPr><p:nvPr><p:ph type="title" idx="4294967295"/></p:nvPr>'
    element = fragment(
        f'<p:sp><p:nvSpPr><p:cNvPr id="{id}" name={quoteattr(tile.name)}/>{kind}</p:nvSpPr><p:spPr>'
        f'<a:xfrm>{box_markup(tile.box)}</a:xfrm><a:prstGeom prst="{tile.preset}"><a:avLst/></a:prstGeom>'
        f'<a:ln><a:noFill/></a:ln></p:spPr><p:txBody><a:bodyPr vert="{"vert270" if tile.upward else "horz"}" '
        f'wrap="square" {insets} anchor="{ANCHORS[tile.anchor]}"><a:noAutofit/></a:bodyPr>'
        "<a:lstStyle/></p:txBody></p:sp>"
    )
    element[1].insert(2, paint_markup(tile.fill or Paint("none")))
    write_paragraphs(element[2], tile.paragraphs, link_ids)
    return element


def line_element(line: Line, id: int, tiles: Mapping[str, tuple[int, Tile]]) -> Element:
    """`tiles` has the id of each tile, by its name."""
    glue = "".join(
        f'<a:{tag} id="{tiles[end.tile][0]}" idx="{CONNECTION_SITES[tiles[end.tile][1].preset][end.side]}"/>'
        for tag, end in (("stCxn", line.start), ("endCxn", line.end))
        if end.tile
    )
    geometry = '<a:prstGeom prst="straightConnector1"><a:avLst/></a:prstGeom>'
    if line.bend is not None:
        turn = f'<a:gd name="adj1" fmla="val {round(line.bend * 100_000)}"/>'
        geometry = f'<a:prstGeom prst="bentConnector3"><a:avLst>{turn}</a:avLst></a:prstGeom>'
    head = '<a:tailEnd type="triangle"/>' if line.arrow else ""
    element = fragment(
        f'<p:cxnSp><p:nvCxnSpPr><p:cNvPr id="{id}" name={quoteattr(line.name)}/><p:cNvCxnSpPr>{glue}</p:cNvCxnSpPr>'
        f'<p:nvPr/></p:nvCxnSpPr><p:spPr><a:xfrm/>{geometry}<a:ln w="{emu(line.width)}">{head}</a:ln>'
        "</p:spPr></p:cxnSp>"
    )
    element[1][2].insert(0, paint_markup(line.colour))
    turned = line.bend is not None and line.start.side in (TOP, BOTTOM)
    write_route(element[1][0], line.start.point, line.end.point, turned)
    return element


def table_element(table: Table, id: int, link_ids: LinkIds) -> Element:
    columns = "".join(f'<a:gridCol w="{emu(width)}"/>' for width in table.widths)
    element = fragment(
        f'<p:graphicFrame><p:nvGraphicFramePr><p:cNvPr id="{id}" name={quoteattr(table.name)}/><p:cNvGraphicFramePr/>'
        f"<p:nvPr/></p:nvGraphicFramePr><p:xfrm>{box_markup(table.box)}</p:xfrm><a:graphic>"
        '<a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/table"><a:tbl>'
        f'<a:tblPr firstRow="1" lastRow="{int(table.has_total)}"><a:tableStyleId>{_NO_STYLE_NO_GRID}</a:tableStyleId>'
        f"</a:tblPr><a:tblGrid>{columns}</a:tblGrid></a:tbl></a:graphicData></a:graphic></p:graphicFrame>"
    )
    for height, cells in zip(table.heights, table.rows, strict=True):
        row = etree.SubElement(ensure_child(element, f"*/*/{A}tbl"), f"{A}tr", h=emu(height))
        for cell in cells:
            row.append(made := fragment("<a:tc><a:txBody><a:bodyPr/><a:lstStyle/></a:txBody></a:tc>"))
            write_paragraphs(made[0], cell.paragraphs, link_ids)
            style_cell(made, cell.style)
    return element
