"""The primitives that format and merge a table's cells."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from office_mcp.model.arguments import Json
from office_mcp.model.document import Document, Probe, State
from office_mcp.model.operation import not_kept
from office_mcp.powerpoint.arguments import ShapePath
from office_mcp.powerpoint.package.cell_formats import CellStyle
from office_mcp.powerpoint.package.rich_text import RunStyle
from office_mcp.powerpoint.package.text_formats import unmet_settings
from office_mcp.powerpoint.primitives.markup import MarkupOnlyEdit
from office_mcp.powerpoint.primitives.text_formats import is_fixed_colour

Block = tuple[int, int, int, int]
"""The first row and column, from 0, and the numbers of rows and columns."""


@dataclass(frozen=True)
class CellFormat:
    """The formatting of one cell, counted from 0, and of all its text. None leaves a setting as it is or, when read,
    is one that varies or that the table's style decides.
    """

    row: int
    column: int
    cell: CellStyle
    text: RunStyle
    align: str | None = None

    def shape_style(self) -> Json:
        """Returns the text's settings as a ShapeStyle names them."""
        text = self.text
        settings = {"font": text.font, "font_size": text.size, "font_color": text.colour and text.colour.colour}
        settings |= {"bold": text.bold, "italic": text.italic, "align": self.align}
        return {name: value for name, value in settings.items() if value is not None}


class TableFormatState(State):
    """A table's sizes, merged cells and formatting. Empty if there is no such table."""

    widths: list[float] = []
    heights: list[float] = []
    merged: list[Block] = []
    cells: list[CellFormat] = []


class TableFormatAt(Probe[TableFormatState]):
    """Reads how a table is formatted."""

    probe = "table_format"
    state = TableFormatState

    slide: int
    path: ShapePath


class TableFormatEdit(MarkupOnlyEdit):
    """Changes how one table looks."""

    path: ShapePath

    def targets(self) -> Sequence[Probe[Any]]:
        return [*super().targets(), TableFormatAt(slide=self.slide, path=self.path)]


class StyleCells(TableFormatEdit):
    """Formats cells, and sizes columns and rows."""

    op = "style_cells"

    cells: list[CellFormat] = []
    widths: list[tuple[int, float]] = []
    heights: list[tuple[int, float]] = []

    @property
    def hides_borders(self) -> bool:
        """Neither Office.js nor COM is documented to remove a border that the table's style draws."""
        return any(border.colour.colour == "none" for each in self.cells for border in each.cell.borders)

    def api_version(self) -> str | None:
        paints = [paint for each in self.cells for paint in (each.cell.fill, each.text.colour)]
        paints += [border.colour for each in self.cells for border in each.cell.borders]
        return "1.9" if all(map(is_fixed_colour, paints)) and not self.hides_borders else None

    def _iter_unmet(self, found: TableFormatState) -> Iterator[str]:
        held = {(each.row, each.column): each for each in found.cells}
        for asked in self.cells:
            if (shown := held.get((asked.row, asked.column))) is None:
                yield "cells"
                continue
            yield from unmet_settings(replace(asked.cell, borders=()), replace(shown.cell, borders=()))
            edges = {border.edge: border for border in shown.cell.borders}
            for border in asked.cell.borders:
                if border.edge not in edges or unmet_settings(border, edges[border.edge]):
                    yield "borders"
            # A cell without text has no run to show its font.
            yield from unmet_settings(asked.text, shown.text) if shown.text != RunStyle() else ()
            yield from ["align"] if asked.align not in (None, shown.align) else ()
        yield from ("width" for at, width in self.widths if abs(found.widths[at] - width) > 0.51)
        # A row is never lower than its text.
        yield from ("height" for at, height in self.heights if found.heights[at] < height - 0.51)

    def confirm(self, document: Document) -> None:
        found = document.read(TableFormatAt(slide=self.slide, path=self.path))
        if unmet := set(self._iter_unmet(found)) if found.cells else {"table"}:
            raise not_kept(self, settings=sorted(unmet))


class JoinCells(TableFormatEdit):
    """Merges a block of cells, of which only the first has text, or splits a merged cell again."""

    op = "join_cells"

    block: Block
    split: bool = False

    def api_version(self) -> str | None:
        return None if self.split else "1.9"

    def confirm(self, document: Document) -> None:
        merged = document.read(TableFormatAt(slide=self.slide, path=self.path)).merged
        if (self.block in merged) == self.split:
            raise not_kept(self, merged=merged)
