"""Formats and merges a table's cells."""

from office_mcp.com.dispatch import ComObject
from office_mcp.com.handlers import on_com
from office_mcp.powerpoint.arguments import ShapeStyle
from office_mcp.powerpoint.com.formatting import paint_colour, style_text
from office_mcp.powerpoint.com.objects import shape_at
from office_mcp.powerpoint.com.text_formats import put_given
from office_mcp.powerpoint.primitives.cell_formats import CellFormat, JoinCells, StyleCells

_BORDERS = {"top": 1, "left": 2, "bottom": 3, "right": 4}
"""PpBorderType."""


def _style_cell(cell: ComObject, change: CellFormat) -> None:
    shape, style = cell.child("Shape"), change.cell
    if style.fill:
        fill = shape.child("Fill")
        put_given(fill, {"Visible": style.fill.colour != "none"})
        if style.fill.colour != "none":
            fill.get("Solid")
            paint_colour(fill.child("ForeColor"), style.fill.colour)
    for border in style.borders:
        line = cell.item("Borders", _BORDERS[border.edge])
        put_given(line, {"Visible": True, "Weight": border.width})
        paint_colour(line.child("ForeColor"), border.colour.colour)
    if style.right_margin is not None:
        shape.child("TextFrame2").put("MarginRight", style.right_margin)
    if settings := change.shape_style() | ({"anchor": style.anchor} if style.anchor else {}):
        style_text(shape, ShapeStyle.model_validate(settings))


@on_com(StyleCells)
def _style(deck: ComObject, change: StyleCells) -> None:
    table = shape_at(deck, change.slide, change.path).child("Table")
    for each in change.cells:
        _style_cell(table.child("Cell", each.row + 1, each.column + 1), each)
    for lines, side, sizes in (("Columns", "Width", change.widths), ("Rows", "Height", change.heights)):
        for at, size in sizes:
            table.item(lines, at + 1).put(side, size)


@on_com(JoinCells)
def _join(deck: ComObject, change: JoinCells) -> None:
    table, (top, left, tall, wide) = shape_at(deck, change.slide, change.path).child("Table"), change.block
    table.child("Cell", top + 1, left + 1).get("Merge", table.child("Cell", top + tall, left + wide))
