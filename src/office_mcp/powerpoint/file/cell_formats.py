"""Formats and merges a table's cells."""

import itertools

from office_mcp.model.app import on_file
from office_mcp.ooxml.xml import Element
from office_mcp.powerpoint.arguments import ShapeStyle
from office_mcp.powerpoint.package.cell_formats import CELL_MARGIN, EDGES, Border, CellStyle, style_cell
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.package.formatting import style_text
from office_mcp.powerpoint.package.inheritance import ANCHORS
from office_mcp.powerpoint.package.markup import A, emu, fragment, local_name, points, write_box
from office_mcp.powerpoint.package.placeholders import pin_position
from office_mcp.powerpoint.package.rich_text import Paint, RunStyle
from office_mcp.powerpoint.package.slide_parts import Shape
from office_mcp.powerpoint.package.tables import MERGE_ATTRIBUTES, merge_cells, merged_areas
from office_mcp.powerpoint.package.text_formats import shown_paragraphs, stored_paint
from office_mcp.powerpoint.package.theme import Theme, fill_in
from office_mcp.powerpoint.primitives.cell_formats import (
    CellFormat,
    JoinCells,
    StyleCells,
    TableFormatAt,
    TableFormatState,
)


def _paint_of(theme: Theme, holder: Element) -> Paint | None:
    if (fill := fill_in(holder)) is None:
        return None
    if local_name(fill) == "noFill":
        return Paint("none")
    return stored_paint(theme, fill) if local_name(fill) == "solidFill" else None


def _cell_style(theme: Theme, cell: Element) -> CellStyle:
    properties = next(cell.iterfind(f"{A}tcPr"), cell.makeelement(f"{A}tcPr"))
    lines = [(edge, line) for edge, tag in EDGES.items() for line in properties.iterfind(A + tag)]
    return CellStyle(
        fill=_paint_of(theme, properties),
        anchor={code: name for name, code in ANCHORS.items()}.get(properties.get("anchor", "t")),
        borders=tuple(
            Border(edge, paint, round(points(line.get("w"), 1), 2))
            for edge, line in lines
            if (paint := _paint_of(theme, line))
        ),
        left_margin=round(points(properties.get("marL"), CELL_MARGIN), 2),
        right_margin=round(points(properties.get("marR"), CELL_MARGIN), 2),
    )


def _cell_format(shape: Shape, row: int, column: int, cell: Element) -> CellFormat:
    paragraphs = shown_paragraphs(shape, cell)
    styles = [vars(span.style) for each in paragraphs for span in each.spans if span.text.strip()]
    shared = {
        name: value for first in styles[:1] for name, value in first.items() if all(s[name] == value for s in styles)
    }
    aligns = {each.style.align for each in paragraphs}
    own = _cell_style(shape.slide_part.theme, cell)
    return CellFormat(row, column, own, RunStyle(**shared), aligns.pop() if len(aligns) == 1 else None)


def _sizes(table: Element) -> tuple[list[float], list[float]]:
    widths = [round(points(column.get("w")), 2) for column in table.iterfind(f"{A}tblGrid/{A}gridCol")]
    return widths, [round(points(row.get("h")), 2) for row in table.iterfind(f"{A}tr")]


@on_file(TableFormatAt)
def _read(deck: Deck, probe: TableFormatAt) -> TableFormatState:
    try:
        shape = deck.slide(probe.slide).read_at(probe.path)
    except IndexError:
        return TableFormatState()
    if shape.table is None:
        return TableFormatState()
    (widths, heights), cells = _sizes(shape.table), shape.cells
    return TableFormatState(
        widths=widths,
        heights=heights,
        merged=[(rows[0], columns[0], len(rows), len(columns)) for rows, columns in merged_areas(cells)],
        cells=[
            _cell_format(shape, down, across, cell) for down, row in enumerate(cells) for across, cell in enumerate(row)
        ],
    )


@on_file(StyleCells)
def _style(deck: Deck, change: StyleCells) -> None:
    shape = deck.edit(change.slide).at(change.path)
    cells, table = shape.cells, shape.table
    assert table is not None
    for each in change.cells:
        style_cell(cell := cells[each.row][each.column], each.cell)
        if cell.find(f"{A}txBody") is None:
            cell.insert(0, fragment("<a:txBody><a:bodyPr/><a:p/></a:txBody>"))
        style_text(cell[0], ShapeStyle.model_validate(each.shape_style()))
    if change.widths or change.heights:
        for path, side, sizes in ((f"{A}tblGrid/{A}gridCol", "w", change.widths), (f"{A}tr", "h", change.heights)):
            for at, size in sizes:
                table.findall(path)[at].set(side, emu(size))
        widths, heights = _sizes(table)
        write_box(pin_position(shape), shape.own_box._replace(width=sum(widths), height=sum(heights)))


@on_file(JoinCells)
def _join(deck: Deck, change: JoinCells) -> None:
    cells, (top, left, tall, wide) = deck.edit(change.slide).at(change.path).cells, change.block
    rows, columns = range(top, top + tall), range(left, left + wide)
    for down, across, name in itertools.product(rows, columns, MERGE_ATTRIBUTES):
        cells[down][across].attrib.pop(name, None)
    if not change.split:
        merge_cells(cells, rows, columns)
