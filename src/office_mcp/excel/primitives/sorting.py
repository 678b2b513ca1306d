"""Sorting the rows of a range or a table."""

import zlib
from abc import abstractmethod
from collections.abc import Sequence
from itertools import chain
from typing import Any

from office_mcp.excel.cells.addresses import Ref
from office_mcp.excel.cells.format_properties import FormatProperties
from office_mcp.excel.cells.values import Entry, Formula
from office_mcp.excel.package.workbook import Workbook
from office_mcp.excel.primitives.cell_writes import WriteCells
from office_mcp.excel.primitives.cells import Content, Contents, contents_of, number_formats_of, paged_probes
from office_mcp.excel.primitives.formats import Formats, restore_formats
from office_mcp.excel.primitives.rich_values import may_be_rich, rich_values_in
from office_mcp.excel.primitives.shared.scope import RESULTS, Scope, ScopedPrimitive
from office_mcp.model.document import Document, Probe, State
from office_mcp.model.operation import Inverse, Operation, not_kept

# An open workbook tells formats only a block at a time.
_MOST_FORMATS_KEPT = 5_000
_CARRIED = [name for name in FormatProperties.model_fields if name != "number_format"]


class SortColumn(State):
    """A column to sort by, counting from 0, and its direction."""

    column: int
    """Counting from 0 within the range."""
    descending: bool


def rows_checksum(rows: list[list[Content]]) -> int:
    """The same for the same rows in any order. Formulas change with their row, so they count only as formulas."""
    plain = (repr(["=" if type(cell) is Formula else cell for cell in row]) for row in rows)
    return sum(zlib.crc32(row.encode(errors="replace")) for row in plain) % 2**48


class SortOrderState(State):
    """The number that each row of the range would have, from the first to the last."""

    rows: list[int]


class SortOrder(Probe[SortOrderState]):
    """Where a sort would put each row. Only a file can tell, since Excel orders text by the user's locale."""

    probe = "sort_order"
    state = SortOrderState

    range: str
    keys: list[SortColumn]


class RowReordering(ScopedPrimitive):
    """The base of primitives that put a range's rows in another order, with their formats, links and comments."""

    range: str
    """Without header and totals."""
    checksum: int

    def cell_count(self) -> int:
        return Ref.of(self.range).area.size

    def targets(self) -> Sequence[Probe[Any]]:
        return paged_probes(Contents, Ref.of(self.range))

    def changes(self) -> Sequence[Scope]:
        aspects = ("contents", "formats", "comments", "notes", "links")
        return [RESULTS, *(Scope.of(aspect, self.range) for aspect in aspects)]

    def confirm(self, document: Document) -> None:
        """Text is ordered by the user's locale, and hidden rows stay put, so only that no row broke up is certain."""
        if rows_checksum(contents_of(document, Ref.of(self.range))) != self.checksum:
            raise not_kept(self, range=self.range)

    @abstractmethod
    def new_rows(self, document: Document) -> list[int]:
        """The number that each row will have, from the first to the last. Asked only of a closed file."""

    def inverse(self, document: Document) -> Inverse | None:
        if document.is_closed_file:
            return self._moving_back(document)
        ref = Ref.of(self.range)
        cells: list[list[Entry]] = [[*row] for row in contents_of(document, ref)]
        if document.is_live and any(map(may_be_rich, chain(*cells))) and rich_values_in(document, ref):
            return None
        codes: list[list[str | None]] = [[*row] for row in number_formats_of(document, ref)]
        back = WriteCells.model_construct(range=self.range, cells=cells, number_formats=codes, restoring=True)
        if ref.area.size > _MOST_FORMATS_KEPT:
            return Inverse([back], "the order of any fonts, fills, links and comments in which the rows differ")
        formats = document.read(Formats(range=self.range, properties=_CARRIED))
        differing = [name for name in _CARRIED if any(area.height < ref.area.height for area, _ in formats.layer(name))]
        paints = restore_formats(document, Formats(range=self.range, properties=differing)) if differing else None
        losses = ["the order of any links and comments in the rows", paints.loses if paints else None]
        return Inverse([back, *(paints.operations if paints else ())], "; or ".join(filter(None, losses)))

    def _moving_back(self, document: Document) -> Inverse:
        """Formulas are also written again, since a move may have pushed a reference off the sheet."""
        sheet, area = Ref.of(self.range)
        old_rows = [old for _, old in sorted(zip(self.new_rows(document), area.rows, strict=True))]
        back: list[Operation] = [PlaceRows.model_construct(range=self.range, checksum=self.checksum, rows=old_rows)]
        if any(b"<f" in block.markup for block in document.file(Workbook).sheet(sheet).blocks_in(area)):
            columns = zip(*contents_of(document, Ref(sheet, area)), strict=True)
            for number, column in zip(area.columns, columns, strict=True):
                if Formula in map(type, column):
                    place = str(Ref(sheet, area._replace(left=number, right=number)))
                    cells = [[cell] for cell in column]
                    back.append(WriteCells.model_construct(range=place, cells=cells, restoring=True))
        return Inverse(back)


class PlaceRows(RowReordering):
    """Give each row of a range another place in it. It takes back a sort in a closed file."""

    op = "place_rows"
    public = False

    rows: list[int]
    """The new number of each row, from the first to the last."""

    def new_rows(self, document: Document) -> list[int]:
        return self.rows


class SortRows(RowReordering):
    """Sort the rows of a range that has no header."""

    op = "sort_rows"
    public = False

    table: str | None
    keys: list[SortColumn]

    def new_rows(self, document: Document) -> list[int]:
        return document.read(SortOrder(range=self.range, keys=self.keys)).rows
