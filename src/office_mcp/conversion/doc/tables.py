"""Building tables from paragraphs, which in a .doc file only say how deep they are and what they end."""

from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from office_mcp.conversion.binary import Cursor

_USUAL_WIDTH = 1500
# Rows' edges that are closer than this, in twentieths of a point, are one line of the grid.
_SAME_EDGE = 30
_BORDERS = "".join(
    f'<w:{side} w:val="single" w:sz="4"/>' for side in ("top", "left", "bottom", "right", "insideH", "insideV")
)
_VERTICAL_MERGES = {1: "<w:vMerge/>", 3: '<w:vMerge w:val="restart"/>'}


class Paragraph(NamedTuple):
    """A paragraph's markup, and its place in tables."""

    markup: str
    depth: int = 0
    ends_cell: bool = False
    ends_row: bool = False
    """Such a one is only a mark, with the row's properties."""
    cell_definitions: bytes = b""
    row_changes: str = ""
    """The markup that says that the row was inserted or deleted."""


class _Row(NamedTuple):
    cells: list[str]
    edges: list[int]
    merges: list[str]
    changes: str


def blocks_markup(paragraphs: Sequence[Paragraph], depth: int = 0) -> str:
    """The paragraphs and tables of a story or a cell. It always ends with a paragraph, as Word requires."""
    markup = "".join(
        _table(list(group), depth + 1) if is_deeper else "".join(each.markup for each in group)
        for is_deeper, group in groupby(paragraphs, lambda each: each.depth > depth)
    )
    return markup if markup.endswith("</w:p>") else f"{markup}<w:p/>"


def _row(cells: list[str], mark: Paragraph) -> _Row:
    count, stored = len(cells), mark.cell_definitions
    if len(stored) < 2 * count + 3 or stored[0] != count:
        return _Row(cells, [_USUAL_WIDTH * at for at in range(count + 1)], [""] * count, mark.row_changes)
    cursor = Cursor(stored.ljust(22 * count + 3, b"\0"), 1)
    edges = list(cursor.unpack(f"{count + 1}h"))
    for at in range(1, len(edges)):
        edges[at] = max(edges[at], edges[at - 1] + 2 * _SAME_EDGE + 1)
    merges = [_VERTICAL_MERGES.get(cursor.number("H18x") >> 5 & 3, "") for _ in cells]
    # Word shows nothing of a cell that continues a merge, so one that has text must stand alone.
    merges = [
        "" if merge == "<w:vMerge/>" and "</w:t>" in cell else merge for cell, merge in zip(cells, merges, strict=True)
    ]
    return _Row(cells, edges, merges, mark.row_changes)


def _rows(paragraphs: Sequence[Paragraph], depth: int) -> list[_Row]:
    rows, cells, content = [], [], []
    for paragraph in [*paragraphs, Paragraph("", depth, ends_row=True)]:
        ends_row = paragraph.depth == depth and paragraph.ends_row
        if not ends_row:
            content.append(paragraph)
        if content and (ends_row or (paragraph.depth == depth and paragraph.ends_cell)):
            cells.append(blocks_markup(content, depth))
            content = []
        if ends_row and cells:
            rows.append(_row(cells, paragraph))
            cells = []
    return rows


def _table(paragraphs: Sequence[Paragraph], depth: int) -> str:
    if not (rows := _rows(paragraphs, depth)):
        return ""
    grid: list[int] = []
    lines = {}
    for edge in sorted({edge for row in rows for edge in row.edges}):
        if not grid or edge - grid[-1] > _SAME_EDGE:
            grid.append(edge)
        lines[edge] = len(grid) - 1
    columns = "".join(f'<w:gridCol w:w="{right - left}"/>' for left, right in pairwise(grid))
    markup = f"<w:tbl><w:tblPr><w:tblBorders>{_BORDERS}</w:tblBorders></w:tblPr><w:tblGrid>{columns}</w:tblGrid>"
    for row in rows:
        before = f'<w:gridBefore w:val="{lines[row.edges[0]]}"/>' if lines[row.edges[0]] else ""
        markup += f"<w:tr><w:trPr>{before}{row.changes}</w:trPr>" if before or row.changes else "<w:tr>"
        for cell, (left, right), merge in zip(row.cells, pairwise(row.edges), row.merges, strict=True):
            size = f'<w:tcW w:w="{right - left}" w:type="dxa"/><w:gridSpan w:val="{lines[right] - lines[left]}"/>'
            markup += f"<w:tc><w:tcPr>{size}{merge}</w:tcPr>{cell}</w:tc>"
        markup += "</w:tr>"
    return f"{markup}</w:tbl>"
