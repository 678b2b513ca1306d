"""Writing rows that were made from other lists."""

from collections.abc import Iterator, Sequence

from office_mcp.errors import Code, OfficeError
from office_mcp.excel.analysis.data_sources import SourceRows
from office_mcp.excel.cells.addresses import Ref
from office_mcp.excel.cells.columns import NUMBER_TYPES
from office_mcp.excel.cells.text import sample_value
from office_mcp.excel.cells.values import Entry, Value
from office_mcp.excel.primitives.cell_writes import Formats
from office_mcp.excel.recipes.cleaning.clean_cells import SAMPLES
from office_mcp.excel.recipes.shared.placement import destination, is_empty_row, write_result
from office_mcp.model.arguments import Json
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation


class ResultBlock:
    """A header and rows on their way to a sheet. Raises if they would land on one of their sources."""

    def __init__(
        self, document: Document, to: str, columns: list[str], rows: list[list[Value]], sources: Sequence[SourceRows]
    ) -> None:
        self._document, self._columns, self._rows = document, columns, rows
        self._corner, self._exists = destination(document, to)
        self.ref = Ref(self._corner.sheet, self._corner.area.resized(len(rows) + 1, len(columns)))
        if any(source.own_ref and self.ref.overlaps(source.own_ref) for source in sources):
            message = "The result would overwrite its own data."
            raise OfficeError(Code.INVALID_ARGUMENT, message, quote=str(self.ref), fix="Name another sheet in `to`.")
        if any(map(is_empty_row, rows[:-1])):
            message = "The result has a wholly empty row, which would split it in two."
            fix = "Leave that row out with IS NOT NULL, label it with coalesce(), or add a column that is filled."
            raise OfficeError(Code.INVALID_ARGUMENT, message, fix=fix)

    @property
    def facts(self) -> Json:
        samples = [list(map(sample_value, row[:10])) for row in self._rows[:SAMPLES]]
        return {"range": str(self.ref), "count": len(self._rows), "columns": self._columns, "samples": samples}

    def write(self, number_formats: Sequence[str | None], force: bool) -> Iterator[Operation]:
        """Each column's format goes to its numbers."""
        cells: list[list[Entry]] = [[*self._columns]]
        cells += [[*row] for row in self._rows]
        formats: Formats = [[]] * len(cells)
        if any(number_formats):
            formats = [
                [code if type(cell) in NUMBER_TYPES else None for cell, code in zip(row, number_formats, strict=True)]
                for row in cells
            ]
        return write_result(self._document, self._corner, self._exists, cells, formats, force)
