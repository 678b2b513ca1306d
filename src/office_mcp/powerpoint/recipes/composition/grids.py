"""Sets a Markdown table: a coloured heading, thin rules, figures in line, and statuses as coloured cells."""

import math
from collections.abc import Sequence
from dataclasses import replace

from office_mcp.powerpoint.geometry import Box
from office_mcp.powerpoint.package.cell_formats import Border, CellStyle, is_figure
from office_mcp.powerpoint.package.drawing import Cell, Table
from office_mcp.powerpoint.package.palette import STATUS_COLOURS, StatusColours
from office_mcp.powerpoint.package.rich_text import Paint, Paragraph, Span
from office_mcp.powerpoint.recipes.composition.canvas import Canvas
from office_mcp.powerpoint.recipes.composition.outline import Grid
from office_mcp.powerpoint.recipes.composition.pages import Page
from office_mcp.powerpoint.recipes.composition.running_text import paginate

_NO_FIGURE = ("", "-", "–", "—", "n/a", "n.a.")


def _status_of(cell: Paragraph) -> StatusColours | None:
    """Returns the status that all of a cell's words have."""
    colours = {span.style.colour.colour if span.style.colour else "" for span in cell.spans}
    return STATUS_COLOURS.get(colours.pop()) if len(colours) == 1 else None


def _is_total(row: Sequence[Paragraph]) -> bool:
    return bool(row[0].spans) and all(span.style.bold for span in row[0].spans)


def _holds_figures(column: Sequence[Paragraph]) -> bool:
    texts = [cell.text for cell in column if cell.text.strip().lower() not in _NO_FIGURE]
    return bool(texts) and all(map(is_figure, texts))


def with_aligns(grid: Grid) -> Grid:
    """Gives each column without an alignment one that suits its cells."""
    aligns: list[str | None] = []
    for at, (given, (_, *cells)) in enumerate(zip(grid.aligns, zip(*grid.rows, strict=True), strict=True)):
        if at and _holds_figures(cells):
            aligns.append(given or "right")
        else:
            aligns.append(given or ("center" if cells and all(map(_status_of, cells)) else "left"))
    return replace(grid, aligns=aligns)


class _TableSetter:
    """Sets one table at one font size."""

    def __init__(self, page: Page, grid: Grid, size: float) -> None:
        self._page, self._grid, self._size = page, with_aligns(grid), size
        self._margin = round(size * 0.65, 1)
        totals = [_is_total(row) for row in grid.rows[1:]]
        self._totals = [False, *(each and not all(totals) for each in totals)]
        self._bracket = page.extent(page.styled([Paragraph((Span(")"),))], size), 1e6).width
        self._bracketed = [any(cell.text.endswith(")") for cell in each[1:]) for each in zip(*grid.rows, strict=True)]
        self.rows = [[self._cell(down, across) for across in range(len(row))] for down, row in enumerate(grid.rows)]

    def _rule_above(self, down: int) -> tuple[Paint, float]:
        if down < 2:
            return Paint("none"), 0.75
        is_total = down < len(self._totals) and self._totals[down]
        return (self._page.palette.muted_text, 1.25) if is_total else (self._page.palette.rule, 0.75)

    def _cell(self, down: int, across: int) -> Cell:
        palette, words, align = self._page.palette, self._grid.rows[down][across], self._grid.aligns[across] or "left"
        fill, colour = (palette.panel if self._totals[down] else Paint("none")), palette.text
        if not down:
            fill, colour = palette.accent, palette.on_accent
        elif (status := _status_of(words)) and not is_figure(words.text):
            fill, colour = Paint(status.fill), Paint(status.on_light)
            words = Paragraph(
                tuple(Span(span.text, replace(span.style, colour=None, bold=True)) for span in words.spans)
            )
        # The closing bracket of a negative figure hangs out, so that the digits stay in line.
        is_padded = align == "right" and self._bracketed[across] and not (down and words.text.endswith(")"))
        style = CellStyle(
            fill=fill,
            anchor="middle",
            borders=(Border("top", *self._rule_above(down)), Border("bottom", *self._rule_above(down + 1))),
            left_margin=self._margin,
            right_margin=self._margin + (self._bracket if is_padded else 0),
        )
        return Cell(
            self._page.styled([words], self._size, colour, bold=not down or self._totals[down], align=align), style
        )

    def _width_of(self, cell: Cell, *, wrapped: bool) -> float:
        """Returns the cell's width on one line, or that of its longest word."""
        paragraph = cell.paragraphs[0]
        if wrapped and not is_figure(paragraph.text):
            spans = tuple(Span(span.text.replace(" ", "\v"), span.style) for span in paragraph.spans)
            paragraph = replace(paragraph, spans=spans)
        width = max(self._page.natural_width(paragraph), self._size * 1.4)
        return min(width, self._size * 14 if wrapped else math.inf) + 2 * self._margin + self._bracket

    def widths(self, total: float) -> list[float] | None:
        """None if the longest words alone are too wide."""
        columns = list(zip(*self.rows, strict=True))
        full = [max(self._width_of(cell, wrapped=False) for cell in column) for column in columns]
        if sum(full) <= total:
            spare = (total - sum(full)) / 2
            return [width + spare * width / sum(full) + spare / len(full) for width in full]
        least = [max(self._width_of(cell, wrapped=True) for cell in column) for column in columns]
        if sum(least) > total:
            return None
        # Columns that are short anyway stay on one line, if that leaves the others enough.
        kept = [whole if whole < total / len(full) else word for whole, word in zip(full, least, strict=True)]
        least = kept if sum(kept) < total * 0.85 else least
        share = (total - sum(least)) / (sum(full) - sum(least))
        return [word + (whole - word) * share for whole, word in zip(full, least, strict=True)]

    def heights(self, widths: Sequence[float]) -> list[float]:
        def height(cell: Cell, width: float) -> float:
            return self._page.height(cell.paragraphs, width - self._margin - (cell.style.right_margin or 0))

        return [max(map(height, row, widths)) + max(self._size * 0.6, 7.3) for row in self.rows]

    @property
    def ends_in_total(self) -> bool:
        return self._totals[-1]


def place_grid(canvas: Canvas, grid: Grid, box: Box, size: float) -> bool:
    """Sets the table in the next placeholder that takes one. Returns whether it fits."""
    if len(grid.rows) * size * 1.8 > box.height:
        return False
    setter = _TableSetter(canvas.page, grid, size)
    if not (widths := setter.widths(box.width)) or sum(heights := setter.heights(widths)) > box.height:
        return False
    extra = min((box.height - sum(heights)) / len(heights), size * 1.5)
    heights = [round(height + extra - 0.005, 2) for height in heights]
    name, rows = f"Table {len(canvas.tables) + 1}", tuple(map(tuple, setter.rows))
    frame = box._replace(height=sum(heights))
    canvas.tables.append(Table(name, frame, tuple(widths), tuple(heights), rows, setter.ends_in_total))
    if placeholder := canvas.take_placeholder("content", "table"):
        canvas.table_placeholders[name] = placeholder.path[0]
    return True


def divide_grid(canvas: Canvas, grid: Grid, size: float) -> list[Grid] | None:
    """Divides a table among slides like this one, each with its heading. None if it is too wide, or a row too high."""
    setter = _TableSetter(canvas.page, grid := with_aligns(grid), size)
    if not (widths := setter.widths(canvas.area.width)):
        return None
    head, *heights = setter.heights(widths)
    if not (pages := paginate(heights, canvas.area.height - head)):
        return None
    return [replace(grid, rows=[grid.rows[0], *grid.rows[each.start + 1 : each.stop + 1]]) for each in pages]
