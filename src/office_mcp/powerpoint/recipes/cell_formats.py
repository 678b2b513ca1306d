"""Formatting, merging and splitting a table's cells."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Annotated, Literal

from pydantic import Field

from office_mcp.common.colours import contrast_ratio
from office_mcp.common.font_widths import metrics_of
from office_mcp.errors import Code, OfficeError
from office_mcp.model.colours import Colour, ColourOrNone
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation, Recipe
from office_mcp.powerpoint.addressing import find_only, slide_of
from office_mcp.powerpoint.arguments import ShapeName, ShapePath, Side, SlideNumber
from office_mcp.powerpoint.package.cell_formats import Border, CellStyle, is_figure
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.package.palette import READABLE, STATUS_COLOURS, Status, rgb_of, text_colour_on
from office_mcp.powerpoint.package.rich_text import Paint, RunStyle, overlay
from office_mcp.powerpoint.package.tables import CellPlace, TableLine
from office_mcp.powerpoint.package.theme import Theme
from office_mcp.powerpoint.primitives.base import DeckEdit
from office_mcp.powerpoint.primitives.cell_formats import Block, CellFormat, JoinCells, StyleCells, TableFormatAt
from office_mcp.powerpoint.primitives.tables import WriteTable
from office_mcp.powerpoint.recipes.routes import route_edits

Number = Annotated[int, Field(ge=1)]
Edges = Literal["all", "outside", "inside", "horizontal", "vertical", "top", "bottom", "left", "right"]
_NEIGHBOURS = {"top": (-1, 0), "bottom": (1, 0), "left": (0, -1), "right": (0, 1)}
_OPPOSITES = {"top": "bottom", "bottom": "top", "left": "right", "right": "left"}
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+")


def _cells_in(block: Block) -> list[CellPlace]:
    top, left, tall, wide = block
    return list(itertools.product(range(top, top + tall), range(left, left + wide)))


def _tails(figures: Sequence[str]) -> list[str]:
    """Returns what follows each figure's whole part. A comma is a decimal sign unless it always sets off thousands."""
    numbers = [found for figure in figures if (found := re.search(r"\d(?:[\d\s.,'’]*\d)?", figure))]
    with_comma = [found[0] for found in numbers if "," in found[0].rpartition(".")[2]]
    sign = "." if all(map(_THOUSANDS.fullmatch, with_comma)) else ","
    ends = [found.start() + found[0].rindex(sign) if sign in found[0] else found.end() for found in numbers]
    return [figure[end:] for figure, end in zip(figures, ends, strict=True)]


class TableCells(Recipe):
    """Names a table."""

    slide: SlideNumber
    """The slide's number."""
    shape: ShapeName | None = None
    """The table's id or name, if the slide has several."""

    def table(self, document: Document, last: CellPlace) -> tuple[ShapePath, str, list[list[str]]]:
        """Returns the table's path, id and texts. Raises ITEM_NOT_FOUND unless it reaches `last`, counted from 1."""
        path, shape = find_only(slide_of(document, self.slide), self.shape, "table")
        texts = shape.cells or [[]]
        if last[0] > len(texts) or last[1] > len(texts[0]):
            raise OfficeError(Code.ITEM_NOT_FOUND, f"The table has {len(texts)} rows and {len(texts[0])} columns.")
        return path, shape.id, texts


class FormatCells(TableCells):
    """Format a table's cells: fill, status colour, font, alignment, borders, column width and row height. `row` and
    `column` pick a row, a column or a cell, and without them all cells are meant."""

    op = "format_cells"
    example = {"slide": 3, "row": 2, "fill_color": "background2", "bold": True, "borders": ["bottom"]}

    row: Number | None = None
    """The first row, from 1."""
    column: Number | None = None
    """The first column, from 1."""
    rows: Number = 1
    """How many rows, from `row`."""
    columns: Number = 1
    """How many columns, from `column`."""
    fill_color: ColourOrNone | None = None
    """#RRGGBB, a name, a theme colour or none. Text that could not be read on it gets a colour that can."""
    status: Status | None = None
    """Green, amber or red, with bold text to match."""
    font_size: Annotated[float, Field(ge=1, le=400)] | None = None
    """In points."""
    font_color: Colour | None = None
    """#RRGGBB, a name such as red, or a theme colour such as accent1."""
    font: Annotated[str, Field(pattern=r"^[^\x00-\x1f]+$")] | None = None
    """A font's name."""
    bold: bool | None = None
    """Bold text."""
    italic: bool | None = None
    """Italic text."""
    align: Literal["left", "center", "right", "decimal"] | None = None
    """`decimal` aligns right, and lines up the decimal signs of each column's figures."""
    anchor: Literal["top", "middle", "bottom"] | None = None
    """Where the text sits between top and bottom."""
    borders: list[Edges] = []
    """The lines to draw. A side is that of the whole block; `horizontal` and `vertical` are the lines within it."""
    border_color: ColourOrNone = "text1"
    """Their colour, or none to remove them."""
    border_width: Annotated[float, Field(gt=0, le=100)] = 1
    """Their width."""
    column_width: Side | None = None
    """For each of the cells' columns. The table's width changes with it."""
    row_height: Side | None = None
    """For each of the cells' rows, which grow if their text needs more."""

    def lower(self, document: Document) -> Iterator[Operation]:
        asked = self.model_dump(exclude_defaults=True, exclude={"slide", "shape", "force"})
        if not asked.keys() - {"row", "column", "rows", "columns", "border_color", "border_width"}:
            raise OfficeError(Code.INVALID_ARGUMENT, "Nothing to change was given.", fix="For lines, give `borders`.")
        if (self.rows > 1 and not self.row) or (self.columns > 1 and not self.column):
            raise OfficeError(Code.INVALID_ARGUMENT, "`rows` counts from `row`, and `columns` from `column`.")
        top, left = (self.row or 1) - 1, (self.column or 1) - 1
        path, id, texts = self.table(document, (top + self.rows, left + self.columns))
        tall, wide = self.rows if self.row else len(texts), self.columns if self.column else len(texts[0])
        state = document.read(TableFormatAt(slide=self.slide, path=path))
        theme, shown = document.file(Deck).slide(self.slide).theme, {(c.row, c.column): c for c in state.cells}
        # A merged cell shows the formatting of its first cell.
        first_of = {place: block[:2] for block in state.merged for place in _cells_in(block)}
        picked = _cells_in((top, left, tall, wide))
        changes = {
            place: self._change(theme, shown[place]) for place in sorted({first_of.get(at, at) for at in picked})
        }
        for column in range(left, left + wide) if self.align == "decimal" else ():
            figures = {place: texts[place[0]][column] for place in changes if place[1] == column}
            changes |= _aligned_on_decimals(
                {at: text for at, text in figures.items() if is_figure(text)}, changes, shown
            )
        for place, edge in self._edges(set(picked), first_of):
            if (at := first_of.get(place, place)) in shown:
                held = changes.get(at, CellFormat(*at, CellStyle(), RunStyle()))
                borders = {*held.cell.borders, Border(edge, Paint(self.border_color), self.border_width)}
                changes[at] = replace(held, cell=replace(held.cell, borders=tuple(sorted(borders))))
        document.report.change("cells_formatted", slide=self.slide, shape=id, cells=len(picked), **asked)
        edit = StyleCells(
            slide=self.slide,
            path=path,
            cells=[each for at, each in changes.items() if each != CellFormat(*at, CellStyle(), RunStyle())],
            widths=[(at, self.column_width) for at in range(left, left + wide) if self.column_width],
            heights=[(at, self.row_height) for at in range(top, top + tall) if self.row_height],
        )
        yield from route_edits(document, edit)

    def _change(self, theme: Theme, shown: CellFormat) -> CellFormat:
        status = STATUS_COLOURS.get(self.status or "")
        fill = self.fill_color or (status.fill if status else None)
        colour = Paint(self.font_color) if self.font_color else None
        if status and not (colour or self.fill_color):
            colour = Paint(status.on_light)
        elif fill and not colour:
            colour = _colour_for_fill(theme, fill, shown)
        bold = True if status and self.bold is None else self.bold
        text = RunStyle(bold=bold, italic=self.italic, size=self.font_size, colour=colour, font=self.font)
        style = CellStyle(fill=Paint(fill) if fill else None, anchor=self.anchor)
        return CellFormat(shown.row, shown.column, style, text, "right" if self.align == "decimal" else self.align)

    def _edges(self, picked: set[CellPlace], first_of: dict[CellPlace, CellPlace]) -> Iterator[tuple[CellPlace, str]]:
        """Yields each line from both of its sides, since two cells that disagree show either one's."""
        for (row, column), (edge, (down, across)) in itertools.product(sorted(picked), _NEIGHBOURS.items()):
            other = (row + down, column + across)
            if first_of.get((row, column), (row, column)) == first_of.get(other, other):
                continue
            names = {"inside", "horizontal" if down else "vertical"} if other in picked else {"outside", edge}
            if {"all", *names}.intersection(self.borders):
                yield from (((row, column), edge), (other, _OPPOSITES[edge]))


def _colour_for_fill(theme: Theme, fill: str, shown: CellFormat) -> Paint | None:
    """Returns None if the text can be read as it is. A colour that the table's style gives is not known."""
    behind = rgb_of(theme, Paint("background1" if fill == "none" else fill))
    if shown.text.colour and contrast_ratio(rgb_of(theme, shown.text.colour), behind) >= READABLE:
        return None
    return text_colour_on(theme, behind)


def _aligned_on_decimals(
    figures: dict[CellPlace, str], changes: dict[CellPlace, CellFormat], shown: dict[CellPlace, CellFormat]
) -> dict[CellPlace, CellFormat]:
    """PowerPoint's decimal tab needs a tab in the text, so right margins make up for the shorter ends instead."""
    widths = {}
    for place, tail in zip(figures, _tails(list(figures.values())), strict=True):
        font = overlay(shown[place].text, changes[place].text)
        widths[place] = metrics_of(font.font or "", bool(font.bold)).width(tail, font.size or 18)
    margin = min((shown[place].cell.right_margin or 0 for place in figures), default=0)
    return {
        place: replace(
            changes[place],
            cell=replace(changes[place].cell, right_margin=round(margin + max(widths.values()) - width, 2)),
        )
        for place, width in widths.items()
    }


class MergeCells(TableCells):
    """Merge a block of a table's cells into one. Their texts become its paragraphs."""

    op = "merge_cells"
    example = {"slide": 3, "row": 1, "column": 1, "columns": 2}

    row: Number
    """Of the first cell."""
    column: Number
    """Of the first cell."""
    rows: Number = 1
    """The block's height."""
    columns: Number = 1
    """The block's width."""

    def lower(self, document: Document) -> Iterator[Operation]:
        if self.rows * self.columns == 1:
            raise OfficeError(Code.INVALID_ARGUMENT, "One cell cannot be merged.", fix="Give `rows` or `columns`.")
        path, id, texts = self.table(document, (self.row + self.rows - 1, self.column + self.columns - 1))
        block = (self.row - 1, self.column - 1, self.rows, self.columns)
        places, merged = _cells_in(block), document.read(TableFormatAt(slide=self.slide, path=path)).merged
        if crossed := next((each for each in merged if set(_cells_in(each)).intersection(places)), None):
            message = f"The cell in row {crossed[0] + 1} and column {crossed[1] + 1} is merged already."
            raise OfficeError(Code.INVALID_ARGUMENT, message, fix="Use split_cell on it first.")
        text = "\n".join(filter(None, (texts[down][across] for down, across in places)))
        wanted = dict.fromkeys(places, "") | {places[0]: text}
        edits: list[DeckEdit] = [JoinCells(slide=self.slide, path=path, block=block)]
        if changed := [(down, across) for (down, across), words in wanted.items() if words != texts[down][across]]:
            values = [[wanted.get((down, at), held) for at, held in enumerate(row)] for down, row in enumerate(texts)]
            rows, columns = ([TableLine(at, False) for at in range(count)] for count in (len(texts), len(texts[0])))
            moved = WriteTable(slide=self.slide, path=path, rows=rows, columns=columns, values=values, changed=changed)
            edits.insert(0, moved)
        document.report.change("cells_merged", slide=self.slide, shape=id, row=self.row, column=self.column, text=text)
        yield from route_edits(document, *edits)


class SplitCell(TableCells):
    """Split a merged cell of a table again, or unmerge it. Its text stays in the first cell."""

    op = "split_cell"
    example = {"slide": 3, "row": 1, "column": 1}

    row: Number
    """Of any cell that it covers."""
    column: Number
    """Of any cell that it covers."""

    def lower(self, document: Document) -> Iterator[Operation]:
        path, id, _ = self.table(document, (self.row, self.column))
        merged = document.read(TableFormatAt(slide=self.slide, path=path)).merged
        if not (block := next((each for each in merged if (self.row - 1, self.column - 1) in _cells_in(each)), None)):
            raise OfficeError(
                Code.INVALID_ARGUMENT, "That cell is not merged.", fix="The table view lists those that are."
            )
        document.report.change("cell_split", slide=self.slide, shape=id, row=block[0] + 1, column=block[1] + 1)
        yield from route_edits(document, JoinCells(slide=self.slide, path=path, block=block, split=True))
