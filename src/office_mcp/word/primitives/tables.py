"""Tables, and inserting a fragment's paragraphs and tables.

`AlterTable` and `InsertBlocks` are each other's inverse, which is why they share a module.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, Literal, Self

from pydantic import Field

from office_mcp.common.coauthors import someone_typed
from office_mcp.errors import Code, OfficeError
from office_mcp.model.arguments import Arguments, Json
from office_mcp.model.document import Document, Probe, State
from office_mcp.model.operation import Inverse, Operation, not_kept, stored_differently
from office_mcp.ooxml import xml
from office_mcp.ooxml.xml import Element
from office_mcp.word.package.digests import comparable_properties, digest
from office_mcp.word.package.excerpts import make_excerpt, open_excerpt
from office_mcp.word.package.formats import points_of
from office_mcp.word.package.fragments import Fragment
from office_mcp.word.package.objects import count_non_text, has_field
from office_mcp.word.package.revisions import Revision
from office_mcp.word.package.shortening import shorten
from office_mcp.word.package.stories import Story, describe_location
from office_mcp.word.package.stylesheet import StyleChoice
from office_mcp.word.package.tables import TABLE, GridCell, TableExtent, TableGrid, table_extents
from office_mcp.word.package.text_map import text_of
from office_mcp.word.package.word_file import WordFile
from office_mcp.word.package.wordml import cell_of, child, is_set, make, standalone_xml, val, w
from office_mcp.word.primitives.anchors import ParagraphAnchor, are_empty_or_written, has_moved, paragraph_count
from office_mcp.word.primitives.reading import (
    FingerprintedState,
    Paragraphs,
    ParagraphTexts,
    ParagraphXml,
    is_disturbed,
)
from office_mcp.word.primitives.removal import (
    RemoveParagraphs,
    RestoreParagraphs,
    SavedParagraph,
    growth_since,
    restoring_inverse,
)
from office_mcp.word.primitives.tracking import TrackablePrimitive


class TablesState(State):
    """The extent of each table of the story."""

    tables: list[TableExtent]


class Tables(Probe[TablesState]):
    """The tables of a story in reading order, nested ones too."""

    probe = "tables"
    state = TablesState

    story: str


class TableState(FingerprintedState):
    """A table's XML, or None if it is not there."""

    xml: str | None

    @cached_property
    def grid(self) -> TableGrid:
        if self.xml is None:
            raise OfficeError(Code.ITEM_NOT_FOUND, "The table is no longer there.")
        return TableGrid(xml.parse(self.xml))

    def fingerprint(self) -> str:
        if self.xml is None:
            return digest(None)
        looks = [comparable_properties(each) for each in self.grid.element.iter(w("tblPr"), w("trPr"), w("tcPr"))]
        paragraphs = Story("", "", self.grid.element).paragraphs()
        return digest(
            [looks, [ParagraphXml(xml=standalone_xml(each), in_table=True).fingerprint() for each in paragraphs]]
        )


class TableAt(Probe[TableState]):
    """The table at this depth that holds a paragraph."""

    probe = "table"
    state = TableState

    story: str
    start: int
    depth: int


class TableExcerptState(State):
    """A table as a Flat OPC package."""

    package: str


class TableExcerpt(Probe[TableExcerptState]):
    """Like `TableAt`, but with the styles, pictures and notes that the table uses."""

    probe = "table_excerpt"
    state = TableExcerptState

    story: str
    start: int
    depth: int

    def from_pane(self, answer: Json) -> TableExcerptState:
        file = open_excerpt(answer["ooxml"])
        return TableExcerptState(package=make_excerpt(file, [next(file.body.iter(TABLE))]))


class CellPosition(Arguments):
    """A cell by its row and its position in that row."""

    row: int
    cell: int
    """Its position in the row. Both count from 0."""


BORDER_SIDES = ("top", "left", "bottom", "right", "insideH", "insideV")
# Each option's attribute in a `w:tblLook`, and its bit in the older form of that.
STYLE_OPTIONS = {
    "total_row": ("lastRow", 0x40),
    "first_column": ("firstColumn", 0x80),
    "banded_rows": ("noHBand", 0x200),
}


class TableBorders(Arguments):
    """The sides, of `BORDER_SIDES`, that have a line. The others have none."""

    sides: list[str]
    color: str
    width: float


def style_options_of(table: Element) -> dict[str, bool]:
    """Which parts of its style a table uses."""
    look, stored = child(table, "tblPr/tblLook"), val(table, "tblPr/tblLook") or ""
    bits = int(stored, 16) if re.fullmatch("[0-9A-Fa-f]{1,4}", stored) else 0
    found = {name: is_set(look, attribute) or bool(bits & bit) for name, (attribute, bit) in STYLE_OPTIONS.items()}
    return found | {"banded_rows": not found["banded_rows"]}


def own_borders_of(table: Element) -> list[str]:
    """The sides that have a line, whatever the table's style says."""
    return [
        side
        for side in BORDER_SIDES
        if any(
            val(table, f"tblPr/tblBorders/{name}") not in (None, "none", "nil")
            for name in (side, {"left": "start", "right": "end"}.get(side, side))
        )
    ]


class AlterTable(TrackablePrimitive):
    """Insert or delete a table's rows or columns, merge cells, format the table, or delete it."""

    op = "alter_table"
    public = False

    story: str
    start: int
    depth: int
    action: Literal["insert_rows", "delete_rows", "insert_columns", "delete_columns", "merge", "format", "delete"]
    at: int = 0
    """The first row or column concerned, from 0."""
    count: int = 0
    model: int = 0
    """The row or column beside new ones, whose format they take."""
    values: list[list[str]] = []
    """For each new row, or for new columns each row: the text of its new cells."""
    copies: bool = False
    """New rows may be whole copies of the model, whose text `values` repeats. In a file, all the rows from `model` up
    to `at` are copied in turn."""
    cells: list[CellPosition] = []
    """The two corners to merge, or the cells to shade."""
    fill_color: str | None = None
    theme_fill: str | None = Field(default=None, exclude_if=lambda name: name is None)
    """The theme colour that `fill_color` is the value of. Left out when unset, so that stored plans stay valid."""
    style: StyleChoice | None = None
    header_rows: int | None = None
    align: Literal["left", "center", "right"] | None = None
    widths: list[float] | None = None
    borders: TableBorders | None = Field(default=None, exclude_if=lambda borders: borders is None)
    style_options: dict[str, bool] = Field(default={}, exclude_if=lambda options: not options)
    shape: tuple[int, int, int] = (0, 0, 0)
    """The rows and columns that it has, and the story's tables, filled in by `bind`."""
    earlier: TableState | None = Field(default=None, exclude=True)
    places: list[TableExtent] = Field(default=[], exclude=True)
    """Of the story's tables before the edit."""
    total: int = Field(default=0, exclude=True)
    """The paragraphs that the story had, if the table is to be deleted."""

    @property
    def _table(self) -> TableAt:
        return TableAt(story=self.story, start=self.start, depth=self.depth)

    def bind(self, document: Document) -> Self:
        earlier, places = document.read(self._table), document.read(Tables(story=self.story)).tables
        shape = len(earlier.grid.rows), earlier.grid.columns, len(places)
        total = self._total(document) if self.action == "delete" else 0
        return self.model_copy(update={"shape": shape, "earlier": earlier, "places": places, "total": total})

    def _total(self, document: Document) -> int:
        return document.read(ParagraphTexts(story=self.story, count=0)).total

    def targets(self) -> Sequence[Probe[Any]]:
        return [self._table]

    def inverse(self, document: Document) -> Inverse:
        place = self._table.model_dump()
        if self.action == "insert_rows":
            return Inverse([AlterTable(**place, action="delete_rows", at=self.at, count=self.count)])
        package = document.read(TableExcerpt(**place)).package
        back = InsertBlocks(story=self.story, index=self.start, place="before", package=package)
        gone = self.action == "delete" and self.revision is None
        linked = next(document.read(self._table).grid.element.iter(w("numId"), w("commentReference")), None)
        loses = None if linked is None else "the ties of a table's lists and comments to others"
        return Inverse([back] if gone else [AlterTable(**place, action="delete"), back], loses)

    def is_displaced(self, document: Document, inverse: Inverse) -> bool:
        """The inverse deletes rows by number, or puts the whole earlier table in this one's place."""
        own = next(each for each in self.places if each.depth == self.depth and each.holds(self.start))
        places = document.read(Tables(story=self.story)).tables
        if self.action == "delete" and len(places) < len(self.places):
            return self._total(document) != self.total - own.count
        if (own.start, own.depth) not in [(each.start, each.depth) for each in places]:
            return True
        grid = document.read(self._table).grid
        return not self._explains_size(grid) or self._was_typed_in(grid)

    def _explains_size(self, grid: TableGrid) -> bool:
        rows, columns = len(grid.rows) - self.shape[0], grid.columns - self.shape[1]
        match self.action:
            case "insert_rows":
                return 0 <= rows <= self.count and columns == 0
            case "insert_columns":
                return rows == 0 and 0 <= columns <= self.count
            case "delete_rows" | "delete":
                return -(self.count or self.shape[0]) <= rows <= 0 and columns <= 0
            case "delete_columns" | "merge":
                return rows == 0 and columns <= 0
        return rows == columns == 0

    def _was_typed_in(self, grid: TableGrid) -> bool:
        assert self.earlier
        written = "".join(text for row in self.values for text in row)
        if self.action == "insert_rows":
            new = grid.cells[self.at : self.at + self.count]
            return someone_typed("".join(cell.text for row in new for cell in row), written=written)
        cells = [cell for row in self.earlier.grid.cells for cell in row]
        return someone_typed(
            "".join(cell.text for row in grid.cells for cell in row),
            before="".join(cell.text for cell in cells),
            removed="".join(cell.text for cell in cells if self._deletes(cell)),
            written=written,
        )

    def _deletes(self, cell: GridCell) -> bool:
        if self.action == "delete_rows":
            return self.at <= cell.row < self.at + self.count
        if self.action == "delete_columns":
            return self.at - cell.span < cell.column < self.at + self.count
        return self.action == "delete"

    def disturbs(self, probe: Probe[Any]) -> bool:
        return is_disturbed(probe, self.story, self.start) and probe.probe not in ("style", "sections")

    def confirm(self, document: Document) -> None:
        if self.action == "delete" and self.revision is None:
            if len(document.read(Tables(story=self.story)).tables) >= self.shape[2]:
                raise not_kept(self, deleted=False)
        elif not self._has_landed(found := document.read(self._table)):
            raise not_kept(self, rows=len(found.grid.rows), columns=found.grid.columns)

    def _has_landed(self, found: TableState) -> bool:
        rows, columns, _ = self.shape
        if self.revision and self.action in ("delete", "delete_rows"):
            # Word removes outright the rows that the same author had inserted.
            if found.xml is None or len(found.grid.rows) < rows:
                return True
            return all(map(found.grid.is_deleted, range(self.at, self.at + (self.count or rows))))
        grid = found.grid
        if self.action == "insert_rows":
            return len(grid.rows) == rows + self.count and self._has_new_rows(grid)
        if self.action == "insert_columns":
            return grid.columns == columns + self.count and self._has_new_columns(grid)
        if self.action == "merge":
            first, last = self.cells
            cell = grid.cells[first.row][first.cell]
            # Word may drop a grid line that no cell needs any more, so the cell's width in columns says nothing.
            return grid.height(cell) == last.row - first.row + 1 and len(grid.cells[first.row]) == self.count
        if self.action == "format":
            return self._is_formatted(grid)
        return len(grid.rows) == rows - self.count if self.action == "delete_rows" else grid.columns < columns

    def _has_new_rows(self, grid: TableGrid) -> bool:
        new = slice(self.at, self.at + self.count)
        texts = [[cell.text for cell in cells] for cells in grid.cells[new]]
        tracked = not self.revision or all(child(row, "trPr/ins") is not None for row in grid.rows[new])
        return texts == self.values and tracked

    def _has_new_columns(self, grid: TableGrid) -> bool:
        new = slice(self.at, self.at + self.count)
        return [[text or "" for text in grid.values(row)[new]] for row in range(len(grid.rows))] == self.values

    def _is_formatted(self, grid: TableGrid) -> bool:
        shades = [child(grid.cells[each.row][each.cell].element, "tcPr/shd") for each in self.cells]
        sizes = [child(cell.element, "tcPr/tcW") for cell in grid.cells[0]]
        widths = [0 if each is None else points_of(each.get(w("w"))) or 0 for each in sizes]
        align = {"start": "left", "end": "right"}.get(stored := val(grid.element, "tblPr/jc") or "left", stored)
        return (
            all(each is not None and f"#{each.get(w('fill'), '').upper()}" == self.fill_color for each in shades)
            and self.header_rows in (None, grid.header_rows)
            and self.align in (None, align)
            and self.style_options.items() <= style_options_of(grid.element).items()
            and (self.borders is None or own_borders_of(grid.element) == self.borders.sides)
            and all(abs(one - other) < 1 for one, other in zip(self.widths or (), widths, strict=False))
            and (not self.style or self.style.name == "Normal Table" or bool(val(grid.element, "tblPr/tblStyle")))
        )


_MOST_READ_IN_FULL = 20


def plan_block_removal(
    story: str, start: int, count: int, tables: Sequence[TableExtent], revision: Revision | None = None
) -> Iterator[Operation]:
    """The operations that delete a run of paragraphs with the whole tables in it.

    The tables go first, or two might meet and merge.
    """
    for table in reversed(tables):
        yield AlterTable(story=story, start=table.start, depth=table.depth, action="delete", revision=revision)
    if revision is None:
        stretches = [(start, count - sum(table.count for table in tables))]
    else:
        firsts, ends = [start, *(t.start + t.count for t in tables)], [*(t.start for t in tables), start + count]
        stretches = [(first, end - first) for first, end in zip(firsts, ends, strict=True)]
    for first, length in reversed(stretches):
        if length:
            yield RemoveParagraphs(story=story, start=first, count=length, revision=revision)


class InsertBlocks(TrackablePrimitive):
    """Put paragraphs and tables beside a paragraph or in its place. A header that does not exist yet is made."""

    op = "insert_blocks"
    public = False

    story: str
    index: int
    place: Literal["before", "after", "over"]
    package: str
    unlink: bool = False
    """First give this section a header or footer that no other shares."""
    text: str = ""
    """That of the paragraph at `index`. This and the rest are filled in by `bind`."""
    following: list[str] = []
    """The text of the paragraph that will follow, if any."""
    count: int = 0
    total: int = Field(default=0, exclude=True)
    """The paragraphs that the story had."""

    @property
    def start(self) -> int:
        return self.index + (self.place == "after")

    @cached_property
    def _source(self) -> WordFile:
        return open_excerpt(self.package)

    @property
    def _written_texts(self) -> ParagraphTexts:
        return ParagraphTexts(story=self.story, start=self.start, count=self.count + 1)

    @property
    def _in_full(self) -> Paragraphs:
        paragraphs = enumerate(self._source.paragraphs(), self.start)
        indexes = [index for index, paragraph in paragraphs if index == self.start or count_non_text(paragraph)]
        return Paragraphs(story=self.story, indexes=indexes[:_MOST_READ_IN_FULL])

    def bind(self, document: Document) -> Self:
        around = document.read(ParagraphTexts(story=self.story, start=self.index, count=2))
        texts = around.texts
        if not texts and not (self.place == "over" and self.story.startswith(("header", "footer"))):
            raise OfficeError(Code.ITEM_NOT_FOUND, "The paragraph to insert beside is no longer there.")
        following = texts[:1] if self.place == "before" else texts[1:]
        count = len(self._source.paragraphs())
        return self.model_copy(
            update={"text": "".join(texts[:1]), "following": following, "count": count, "total": around.total}
        )

    def targets(self) -> Sequence[Probe[Any]]:
        return [self._written_texts, self._in_full]

    def inverse(self, document: Document) -> Inverse | None:
        if self.unlink:
            return None
        tables = [each for each in table_extents(self._source.paragraphs(), self.start) if each.depth == 1]
        if tables:
            around = [each for each in document.read(Tables(story=self.story)).tables if each.holds(self.index)]
            tables = [each.model_copy(update={"depth": len(around) + 1}) for each in tables]
        stays = self.place == "over"
        operations = list(plan_block_removal(self.story, self.start, self.count - stays, tables))
        if stays and document.read(self._in_full).found[0]:
            operations += restoring_inverse(document, self.story, [self.index]).operations
        elif stays:
            (empty := Fragment()).blocks.append(make("p"))
            saved = SavedParagraph(index=self.index, package=empty.package(), text="", properties="")
            operations.append(RestoreParagraphs(story=self.story, saved=[saved]))
        return Inverse(operations)

    def _only_made_room(self, document: Document) -> bool:
        """A write that stopped half-way may have left just the empty paragraph that the content was to replace."""
        grew_by_one = paragraph_count(document, self.story) == self.total + 1
        return self.place != "over" and grew_by_one and document.read(self._written_texts).texts[:1] == [""]

    def partial_inverse(self, document: Document, inverse: Inverse) -> Inverse:
        if self._only_made_room(document):
            return Inverse([RemoveParagraphs(story=self.story, start=self.start, count=1)])
        return inverse

    def is_displaced(self, document: Document, inverse: Inverse) -> bool:
        """Judged by the paragraphs that would be removed, and by the neighbour that they follow or precede."""
        added = 1 if self._only_made_room(document) else self.count
        paragraphs = self._source.paragraphs()
        found = zip(paragraphs, document.read(self._written_texts).texts[:added], strict=False)
        own = [*map(text_of, paragraphs), *([self.text] if self.place == "over" else [])]
        if not are_empty_or_written([text for model, text in found if not has_field(model)], own):
            return True
        if self.place == "over":
            return growth_since(document, inverse) > self.count
        anchor = ParagraphAnchor(story=self.story, index=self.index, text=self.text)
        return has_moved(document, anchor, added if self.place == "before" else 0)

    def disturbs(self, probe: Probe[Any]) -> bool:
        in_body = self.story == "body"
        return is_disturbed(probe, self.story, self.index) and (in_body or probe.probe != "sections")

    def confirm(self, document: Document) -> None:
        paragraphs, found = self._source.paragraphs(), document.read(self._written_texts).texts
        wanted = [None if has_field(each) else text_of(each).replace("\u00ad", "") for each in paragraphs]
        for index, (text, actual) in enumerate(zip(wanted + self.following, found, strict=False), self.start):
            if text not in (None, actual, actual.replace("\u00ad", "")):
                raise not_kept(self, **describe_location(self.story, index), found=shorten(actual))
        if len(found) != len(wanted) + len(self.following):
            raise not_kept(self, paragraphs=len(found) - len(self.following))
        for index, each in zip(self._in_full.indexes, document.read(self._in_full).found, strict=True):
            model = paragraphs[index - self.start]
            in_table = cell_of(model) is not None
            if each is None or count_non_text(each.element) < count_non_text(model) or (in_table and not each.in_table):
                raise not_kept(self, **describe_location(self.story, index), complete=False)
            if self.place != "over":
                self.require_tracked([""], [each.map.original])
        if document.is_live:
            results = zip(map(text_of, paragraphs), wanted, found, strict=False)
            differences = [
                describe_location(self.story, index) | {"asked": shorten(asked), "stored": shorten(stored)}
                for index, (asked, fixed, stored) in enumerate(results, self.start)
                if fixed is None and asked != stored
            ]
            stored_differently(document, self, differences)
