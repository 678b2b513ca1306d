"""Writing and formatting parts of a cell's text, and keeping their fonts when the text is edited."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Self

from pydantic import Field, model_validator

from office_mcp.common.redline import Difference, word_differences
from office_mcp.errors import Code, OfficeError
from office_mcp.excel.analysis.searching import Search
from office_mcp.excel.cells.addresses import Area, Ref, cell_name
from office_mcp.excel.cells.format_properties import FontProperties, ThemeColor
from office_mcp.excel.package.colours import THEME_ORDER
from office_mcp.excel.primitives.cell_writes import WriteCells
from office_mcp.excel.primitives.colours import colour_value, storable_colour
from office_mcp.excel.primitives.protection import require_allowed
from office_mcp.excel.primitives.rich_text import (
    CellText,
    Script,
    SetTextRuns,
    TextRun,
    TextRuns,
    join_runs,
)
from office_mcp.excel.primitives.shared.resolving import one_cell
from office_mcp.model.arguments import Json, Text
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation, Recipe

_MOST_SHOWN = 10


class RunProperties(FontProperties):
    """The font of a part of a cell's text."""

    script: Script | None = None
    """Raise or lower the text, as for a footnote's mark."""

    def settings(self, document: Document) -> Json:
        """As fields of a `RunFont`."""
        given = self.model_dump(include=set(RunProperties.model_fields), exclude_none=True)
        if colour := self.font_color:
            is_tied = colour in THEME_ORDER and storable_colour(document, colour) == colour
            given["theme_color"] = ThemeColor(index=THEME_ORDER.index(colour), tint=0) if is_tied else None
            given["font_color"] = colour_value(document, colour)
        return given


class RunArguments(RunProperties):
    """A part of a cell's text. What is left out is as in the cell's font."""

    text: Text
    """Its spaces count."""


def _slice(runs: Sequence[TextRun], start: int, end: int | None = None) -> Iterator[TextRun]:
    offset = 0
    for run in runs:
        if text := run.text[max(start - offset, 0) : None if end is None else max(end - offset, 0)]:
            yield TextRun(text=text, font=run.font)
        offset += len(run.text)


def with_replacements(runs: Sequence[TextRun], replacements: Sequence[Difference]) -> list[TextRun]:
    """The runs after these replacements, which are in order. New text has the font of the first character that it
    replaces, and the words at either end that it leaves as they were keep theirs."""
    edited, offset = list[TextRun](), 0
    for replacement in replacements:
        old = "".join(run.text for run in _slice(runs, replacement.start, replacement.end))
        for change in word_differences(old, replacement.text):
            start, end = replacement.start + change.start, replacement.start + change.end
            # Text that is only added follows the character before it.
            model = next(_slice(runs, start if end > start else max(start - 1, replacement.start)))
            edited += [*_slice(runs, offset, start), TextRun(text=change.text, font=model.font)]
            offset = end
    return join_runs([*edited, *_slice(runs, offset)])


def to_plain_text(sheet: str, cells: Mapping[str, CellText]) -> Iterator[SetTextRuns]:
    """Goes before a write to rich text. Undoing the write gives back only the text, and undoing this its fonts."""
    if rich := {address: [TextRun(text=cell.text, font=cell.font)] for address, cell in cells.items() if cell.is_rich}:
        yield SetTextRuns(sheet=sheet, cells=rich)


class SetRichText(Recipe):
    """Write text whose parts have different fonts into a cell, such as a bold label before a plain note. The task
    pane needs ExcelApi 1.18."""

    op = "set_rich_text"
    example = {"cell": "Report!A20", "runs": [{"text": "Note: ", "bold": True}, {"text": "figures are unaudited"}]}

    cell: str
    """One cell."""
    runs: Annotated[list[RunArguments], Field(min_length=1, max_length=1_000)]
    """The parts of the text, in order."""

    def lower(self, document: Document) -> Iterator[Operation]:
        sheet, area = ref = one_cell(document, self.cell)
        require_allowed(document, sheet, "format_cells")
        if not (text := "".join(run.text for run in self.runs)):
            raise OfficeError(Code.INVALID_ARGUMENT, "The runs have no text.", fix="To empty a cell, use set_values.")
        present = document.read(TextRuns(sheet=sheet, cells=[str(area)])).cells
        font = present[str(area)].font
        runs = [TextRun(text=run.text, font=font.model_copy(update=run.settings(document))) for run in self.runs]
        document.report.change("rich_text_set", cell=str(ref), text=text[:200], runs=len(runs))
        yield from to_plain_text(sheet, present)
        yield WriteCells(range=str(ref), cells=[[text]])
        yield SetTextRuns(sheet=sheet, cells={str(area): join_runs(runs)})


class FormatText(Search, RunProperties, Recipe):
    """Format some words inside cells, and leave the rest of their text as it is. Results of formulas cannot be
    formatted in parts. The task pane needs ExcelApi 1.18."""

    op = "format_text"
    example = {"find": "Ltd", "range": "Customers!A2", "italic": True}

    all: bool = False
    """Without it, more than one match is refused with the candidates."""

    @model_validator(mode="after")
    def _has_a_format(self) -> Self:
        if not self.model_fields_set & RunProperties.model_fields.keys():
            raise ValueError("give a format, such as `bold`")
        return self

    def lower(self, document: Document) -> Iterator[Operation]:
        matches: dict[str, dict[str, list[tuple[int, int]]]] = {}
        for sheet, row, column, value, formula in self.cells(document, False):
            if isinstance(value, str) and not formula and (spans := [m.span() for m in self.pattern.finditer(value)]):
                matches.setdefault(sheet, {})[cell_name(row, column)] = spans
        places = [str(Ref(sheet, Area.of(address))) for sheet, cells in matches.items() for address in cells]
        if not (count := sum(len(spans) for cells in matches.values() for spans in cells.values())):
            fix = "The find view shows where text is. Use format_range for a whole cell."
            raise OfficeError(Code.ITEM_NOT_FOUND, "No cell has that typed in it.", quote=self.find, fix=fix)
        if count > 1 and not self.all:
            fix = 'Add "all": true, or narrow it with `range`.'
            raise OfficeError(
                Code.AMBIGUOUS_TARGET, f"The text occurs {count:,} times.", quote=places[:_MOST_SHOWN], fix=fix
            )
        document.report.change("text_formatted", count=count, cells=places[:_MOST_SHOWN])
        settings = self.settings(document)
        for sheet, cells in matches.items():
            require_allowed(document, sheet, "format_cells")
            present = document.read(TextRuns(sheet=sheet, cells=list(cells))).cells
            runs = {
                address: _formatted(cell.runs, cells[address], settings)
                for address, cell in present.items()
                if cell.runs
            }
            if runs:
                yield SetTextRuns(sheet=sheet, cells=runs)


def _formatted(runs: Sequence[TextRun], spans: Sequence[tuple[int, int]], settings: Json) -> list[TextRun]:
    edited, offset = list[TextRun](), 0
    for start, end in spans:
        edited += _slice(runs, offset, start)
        edited += [
            TextRun(text=run.text, font=run.font.model_copy(update=settings)) for run in _slice(runs, start, end)
        ]
        offset = end
    return join_runs([*edited, *_slice(runs, offset)])
