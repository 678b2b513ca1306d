"""What the recipes that clean cells have in common: writing only what changes, and saying what did."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import ClassVar

from office_mcp.excel.analysis.records import Column, DataRange, Records
from office_mcp.excel.cells.addresses import Area, Ref
from office_mcp.excel.cells.text import sample_value
from office_mcp.excel.cells.values import KEEP, Entry, Value
from office_mcp.excel.primitives.cell_writes import WriteCells
from office_mcp.excel.primitives.cells import number_formats_of
from office_mcp.excel.recipes.shared.text_fonts import keeping_fonts
from office_mcp.model.arguments import Json
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation, Recipe

SAMPLES = 5
# Changes further apart than this are written separately, so that the cells between are neither read nor guarded.
_WIDEST_GAP = 5_000


def column_writes(
    sheet: str, column: int, entries: Mapping[int, Entry], formats: Mapping[int, str] | None = None
) -> Iterator[WriteCells]:
    """The writes that put entries and number formats into one column. Both mappings are by row, in rising order."""
    rows = list(entries)
    starts = [at for at, row in enumerate(rows) if not at or row - rows[at - 1] > _WIDEST_GAP]
    for start, stop in zip(starts, [*starts[1:], len(rows)], strict=False):
        span = range(rows[start], rows[stop - 1] + 1)
        yield WriteCells.model_construct(
            range=str(Ref.cell(sheet, span[0], column)),
            cells=[[entries.get(row, KEEP)] for row in span],
            number_formats=[[formats.get(row)] for row in span] if formats else None,
        )


def distinct_samples(column: Column, indices: Sequence[int]) -> list[int]:
    """The first few of these cells that differ from each other."""
    firsts: dict[object, int] = {}
    for index in indices:
        firsts.setdefault(column.values[index], index)
        if len(firsts) == SAMPLES:
            break
    return list(firsts.values())


def warn_of_cells(
    document: Document, kind: str, message: str, records: Records, column: Column, indices: Sequence[int]
) -> None:
    if indices:
        shown = distinct_samples(column, indices)
        samples = [
            {"cell": records.cell(index, column), "value": sample_value(column.values[index])} for index in shown
        ]
        document.report.warn(kind, message, column=column.name, count=len(indices), samples=samples)


def carried_formats(
    document: Document, records: Records, source: Column, target: Column, origins: Mapping[int, int]
) -> dict[int, str]:
    """By position in `target`, the number format that a copied figure brings to a cell that has none.

    `origins` has, for each position in `target`, the one in `source` that is copied there.
    """
    figures = {at: origin for at, origin in origins.items() if not isinstance(source.values[origin], str | None)}
    if not figures:
        return {}
    theirs, own = (
        number_formats_of(document, Ref(records.ref.sheet, Area.at(records.rows[0], number, len(records.rows))))
        for number in (source.number, target.number)
    )
    codes = {at: theirs[origin][0] for at, origin in figures.items() if own[at][0] == "General"}
    return {at: code for at, code in codes.items() if code not in ("General", "@")}


def _entered_values(column: Column) -> list[Value]:
    """The column's values, with None for those that are calculated."""
    if not any(column.formulas):
        return column.values
    return [None if formula else value for value, formula in zip(column.values, column.formulas, strict=True)]


def transform_texts(column: Column, change: Callable[[str], str]) -> dict[int, Value]:
    """By position, the new value of each typed text that `change` alters."""
    texts = [value if isinstance(value, str) else None for value in _entered_values(column)]
    changed = {text: new or None for text in set(texts) if text is not None and (new := change(text)) != text}
    return {index: changed[text] for index, text in enumerate(texts) if text in changed} if changed else {}


def filled_texts(column: Column) -> list[tuple[int, str]]:
    """The typed texts that are not blank, with their positions."""
    return [(at, text) for at, text in enumerate(_entered_values(column)) if isinstance(text, str) and text.strip()]


class CleanCells(DataRange, Recipe):
    """Base of the recipes that change cells column by column. Formulas are never changed."""

    reported_as: ClassVar[str]

    columns: list[str] | None = None
    """Headers or letters. By default every column."""

    def target(self, document: Document) -> Records:
        return self.records(document, needs_header=bool(self.columns)).with_total_row()

    def clean_column(self, document: Document, records: Records, column: Column) -> dict[int, Value]:
        """The new values, by their position in the column."""
        raise NotImplementedError

    def number_formats(
        self, document: Document, records: Records, column: Column, new: Mapping[int, Value]
    ) -> dict[int, str]:
        return {}

    def lower(self, document: Document) -> Iterator[Operation]:
        records = self.target(document)
        rows, sheet = records.rows, records.ref.sheet
        writes: list[WriteCells] = []
        changes: list[tuple[Column, dict[int, Value]]] = []
        counts: dict[str, int] = {}
        samples: list[list[Json]] = []
        for column in records.read(document, records.positions(self.columns)):
            if not (new := self.clean_column(document, records, column)):
                continue
            changes.append((column, new))
            counts[column.name] = counts.get(column.name, 0) + len(new)
            samples.append(
                [
                    {
                        "cell": records.cell(at, column),
                        "before": sample_value(column.values[at]),
                        "after": sample_value(new[at]),
                    }
                    for at in distinct_samples(column, list(new))
                ]
            )
            formats = {rows[at]: code for at, code in self.number_formats(document, records, column, new).items()}
            writes += column_writes(sheet, column.number, {rows[at]: value for at, value in new.items()}, formats)
        # One from each column before a second from any.
        shown = [listed[turn] for turn in range(SAMPLES) for listed in samples if turn < len(listed)][:SAMPLES]
        count = sum(counts.values())
        document.report.change(self.reported_as, range=str(records.ref), count=count, columns=counts, samples=shown)
        cells = (
            (rows[at], column.number, column.values[at], value) for column, new in changes for at, value in new.items()
        )
        yield from keeping_fonts(document, sheet, cells, writes)
