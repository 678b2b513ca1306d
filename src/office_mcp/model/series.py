"""Operations that make a series of new files from a document, one for each row of a list."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pydantic import Field

from office_mcp.model.arguments import Json
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation
from office_mcp.model.sources import Scalar

MOST_FILES = 1_000


@dataclass(frozen=True)
class Row:
    """One row of a workbook or a CSV file, by the names of its columns."""

    number: int
    """On its sheet, or its line in its file."""
    shown: Mapping[str, str]
    """Each value as its cell shows it."""
    values: Mapping[str, Scalar]


class RowSource(Operation):
    """The arguments that name the rows."""

    data: str
    """A workbook, open or closed, or a .csv, .tsv or .txt file. Its first row names the columns."""
    range: str | None = None
    """In a workbook: a sheet, table, defined name or address. One with a single sheet needs none."""
    encoding: str | None = Field(default=None, max_length=40)
    """For a text file that is neither Unicode nor Windows-1252, such as `cp1250`."""


class SeriesOperation(RowSource):
    """The engine reads the rows, fills a copy of the document for each, and creates all the files or none.

    It is the only operation of its call, and leaves the document itself as it is.
    """

    def model_content(self, document: Document) -> bytes:
        """The file that each new one starts as."""
        raise NotImplementedError

    def file_name(self, row: Row) -> str:
        """The path of a row's file."""
        raise NotImplementedError

    def filling(self, row: Row) -> Operation:
        """The operation that makes a copy the row's own."""
        raise NotImplementedError

    def summarise(self, document: Document, rows: Sequence[Row], warnings: Sequence[Sequence[Json]]) -> None:
        """Report what the fillings warned of, given for each row."""
        raise NotImplementedError
