"""A table's grid of cells, and the paragraphs that it spans."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from office_mcp.model.arguments import Arguments, Json
from office_mcp.ooxml.xml import Element
from office_mcp.word.package.stories import Story
from office_mcp.word.package.text_map import DELETIONS, paragraph_mark_revision, text_of
from office_mcp.word.package.wordml import VAL, child, is_on, val, w

TABLE, ROW, CELL = w("tbl"), w("tr"), w("tc")
_WRAPPERS = (w("sdt"), w("sdtContent"), w("customXml"))


def iter_table_children(parent: Element, tag: str) -> Iterator[Element]:
    """A table's rows or a row's cells, also those inside content controls."""
    for each in parent.iterchildren(tag, *_WRAPPERS):
        yield from [each] if each.tag == tag else iter_table_children(each, tag)


def _count(text: str | None, default: int) -> int:
    return min(int(text), 1000) if text and text.isdecimal() else default


@dataclass
class GridCell:
    """A cell with its place in the table's grid."""

    element: Element
    row: int
    column: int
    """Both from 0. Columns are those of the table's grid."""
    span: int
    continues: bool
    """It is merged into the cell above."""

    @property
    def paragraphs(self) -> list[Element]:
        """The cell's paragraphs, without those that are wholly tracked as deleted."""
        every = Story("", "", self.element).paragraphs()
        return [each for each in every if paragraph_mark_revision(each, DELETIONS) is None or text_of(each)] or every[
            -1:
        ]

    @property
    def text(self) -> str:
        return "\n".join(map(text_of, self.paragraphs))


class TableGrid:
    """A table's rows and cells, laid out on its grid with merges taken into account."""

    def __init__(self, table: Element) -> None:
        self.element = table
        self.rows = list(iter_table_children(table, ROW))
        self.cells: list[list[GridCell]] = []
        for number, row in enumerate(self.rows):
            column = _count(val(row, "trPr/gridBefore"), 0)
            self.cells.append(cells := list[GridCell]())
            for each in iter_table_children(row, CELL):
                span, merge = _count(val(each, "tcPr/gridSpan"), 1) or 1, child(each, "tcPr/vMerge")
                cells.append(GridCell(each, number, column, span, merge is not None and merge.get(VAL) != "restart"))
                column += span
        self.columns = max((cells[-1].column + cells[-1].span for cells in self.cells if cells), default=0)

    def at(self, row: int, column: int) -> GridCell | None:
        cells = self.cells[row] if 0 <= row < len(self.cells) else []
        return next((cell for cell in cells if cell.column <= column < cell.column + cell.span), None)

    def height(self, cell: GridCell) -> int:
        rows = 1
        while (below := self.at(cell.row + rows, cell.column)) and below.continues:
            rows += 1
        return rows

    def values(self, row: int) -> list[str | None]:
        """The text in each column of a row. None where a merged cell covers the column."""
        own = {cell.column: cell.text for cell in self.cells[row] if not cell.continues}
        return [own.get(column) for column in range(self.columns)]

    def is_deleted(self, row: int) -> bool:
        return child(self.rows[row], "trPr/del") is not None

    @property
    def merges(self) -> list[Json]:
        firsts = ((cell, self.height(cell)) for cells in self.cells for cell in cells if not cell.continues)
        return [
            {"row": cell.row + 1, "column": cell.column + 1, "rows": height, "columns": cell.span}
            for cell, height in firsts
            if height > 1 or cell.span > 1
        ]

    @property
    def is_uniform(self) -> bool:
        return all(len(cells) == self.columns for cells in self.cells) and not self.merges

    @property
    def header_rows(self) -> int:
        repeated = [is_on(child(row, "trPr/tblHeader")) for row in self.rows]
        return [*repeated, False].index(False)


class TableExtent(Arguments):
    """The paragraphs of a story that one table spans."""

    start: int
    count: int
    """Of paragraphs."""
    depth: int
    """1 unless it is inside another table."""

    def moved_by(self, paragraphs: int) -> "TableExtent":
        return TableExtent(start=self.start + paragraphs, count=self.count, depth=self.depth)

    def holds(self, index: int) -> bool:
        return self.start <= index < self.start + self.count


def table_extents(paragraphs: Sequence[Element], first: int = 1) -> list[TableExtent]:
    """The extent of each table among these paragraphs, nested ones too. `first` is the first paragraph's index."""
    found: dict[Element, list[int]] = {}
    for index, paragraph in enumerate(paragraphs, first):
        for depth, table in enumerate(tables_around(paragraph), 1):
            found.setdefault(table, [index, 0, depth])[1] += 1
    return [TableExtent(start=start, count=count, depth=depth) for start, count, depth in found.values()]


def tables_around(paragraph: Element) -> list[Element]:
    """The tables that hold a paragraph within its own story, from the outermost inwards."""
    found: list[Element] = []
    for each in paragraph.iterancestors(TABLE, w("txbxContent")):
        if each.tag != TABLE:
            break
        found.insert(0, each)
    return found


# An amount with any sign, brackets, currency and short unit, such as `(1,200)`, `-4.5%`, `EUR 3m` or `1 200 €`.
_AMOUNT = re.compile(
    r"[(+\-−–<>~≈±]?\s?(?:[A-Z]{0,3}[$€£¥₹]|[A-Z]{3}\s)?\s?[(\-−]?\.?\d[\d.,'’\s]*(?:%|[kmMx×]|bn|pp|bps|[$€£¥]|[A-Z]{3})?\)?%?"
)
_NO_FIGURE = ("", "-", "–", "—", "n/a", "n.a.", "nil")


def numeric_columns(rows: Sequence[Sequence[str | None]], heading_rows: int) -> list[int]:
    """The columns, from 0, that hold only amounts below the heading. A first column that labels the rows does not."""
    found = []
    for number, column in enumerate(zip(*rows[heading_rows:], strict=True)):
        filled = [text.strip() for text in column if text and text.strip().lower() not in _NO_FIGURE]
        is_label = number == 0 and all(text.isdecimal() for text in filled)
        if filled and not is_label and all(map(_AMOUNT.fullmatch, filled)):
            found.append(number)
    return found
