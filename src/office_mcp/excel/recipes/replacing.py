"""Find and replace in cells."""

from collections.abc import Iterator
from typing import Literal

from office_mcp.common.redline import Difference
from office_mcp.errors import Code, OfficeError
from office_mcp.excel.analysis.searching import Search
from office_mcp.excel.cells.addresses import Area, Ref, bounding_area, cell_name
from office_mcp.excel.cells.text import sample_value
from office_mcp.excel.cells.values import Entry, Formula
from office_mcp.excel.package.markup import RichText
from office_mcp.excel.primitives.cell_writes import WriteCells, uniform_grid
from office_mcp.excel.primitives.rich_text import CellText, SetTextRuns, TextRun
from office_mcp.excel.primitives.write_guards import arrays_in
from office_mcp.excel.recipes.cleaning.clean_cells import SAMPLES, column_writes
from office_mcp.excel.recipes.rich_text import to_plain_text, with_replacements
from office_mcp.excel.recipes.shared.text_fonts import rich_cells
from office_mcp.model.arguments import Json, Text
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation, Recipe


class ReplaceText(Search, Recipe):
    """Replace text in cells. Text stays text, whatever it then looks like, and its parts keep their fonts.
    Numbers and dates are left alone: map_values replaces those."""

    op = "replace_text"
    example = {"find": "Acme", "replace": "Apex", "all": True}

    replace: Text
    all: bool = False
    """Without it, more than one match is refused with the candidates."""
    look_in: Literal["text", "formulas", "both"] = "text"
    """`text` is what was typed into cells, and `formulas` the text of formulas."""

    def lower(self, document: Document) -> Iterator[Operation]:
        columns: dict[tuple[str, int], dict[int, Entry]] = {}
        samples: list[Json] = []
        texts: dict[str, dict[str, str]] = {}
        count = 0
        for sheet, row, column, value, formula in self.cells(document, self.look_in != "text"):
            text = formula or value
            if (
                not isinstance(text, str)
                or text == "=" == formula
                or self.look_in == ("text" if formula else "formulas")
            ):
                continue
            new, matches = self.pattern.subn(lambda _: self.replace, text)
            count += matches
            if matches and len(samples) < 2 * SAMPLES:
                samples.append(
                    {
                        "cell": str(Ref.cell(sheet, row, column)),
                        "before": sample_value(text),
                        "after": sample_value(new),
                    }
                )
            if new == text:
                continue
            if formula and not new.startswith("="):
                message = "The replacement would take the `=` from a formula."
                raise OfficeError(Code.INVALID_ARGUMENT, message, quote=str(Ref.cell(sheet, row, column)))
            if not formula and new and (isinstance(text, RichText) or document.is_live):
                texts.setdefault(sheet, {})[cell_name(row, column)] = text
            columns.setdefault((sheet, column), {})[row] = Formula(formula=new) if formula else new or None
        if not count:
            fix = "The find view shows where text is. For the text of formulas, pass `look_in`."
            raise OfficeError(Code.ITEM_NOT_FOUND, "No cell holds that text.", quote=self.find, fix=fix)
        if count > 1 and not self.all:
            raise OfficeError(
                Code.AMBIGUOUS_TARGET,
                f"The text occurs {count:,} times.",
                quote=[{"cell": sample["cell"], "text": sample["before"]} for sample in samples],
                fix='Add "all": true, or narrow it with `range`.',
            )
        cells = sum(map(len, columns.values()))
        document.report.change("text_replaced", count=count, cells=cells, samples=samples[:SAMPLES])
        # Only a range is searched in the open workbook itself, and not in a copy.
        rich = {sheet: rich_cells(document, sheet, found, bool(self.range)) for sheet, found in texts.items()}
        for sheet, present in rich.items():
            yield from to_plain_text(sheet, present)
        yield from _legacy_arrays(document, columns)
        for (sheet, column), entries in columns.items():
            yield from column_writes(sheet, column, dict(sorted(entries.items())))
        for sheet, present in rich.items():
            if runs := {address: self._replaced_runs(cell) for address, cell in present.items() if cell.is_rich}:
                yield SetTextRuns(sheet=sheet, cells=runs)

    def _replaced_runs(self, cell: CellText) -> list[TextRun]:
        found = self.pattern.finditer(cell.text)
        return with_replacements(cell.runs, [Difference(*match.span(), self.replace) for match in found])


def _legacy_arrays(document: Document, columns: dict[tuple[str, int], dict[int, Entry]]) -> list[WriteCells]:
    """An array formula is entered as one again, and is taken out of `columns`."""
    formulas: dict[str, list[Area]] = {}
    for (sheet, column), entries in columns.items():
        if rows := [row for row, entry in entries.items() if type(entry) is Formula]:
            formulas.setdefault(sheet, []).append(Area(min(rows), column, max(rows), column))
    writes = []
    for sheet, areas in formulas.items():
        for array, spills in arrays_in(document, Ref(sheet, bounding_area(areas))):
            if not spills and (formula := columns.get((sheet, array.left), {}).get(array.top)):
                writes.append(WriteCells(range=str(Ref(sheet, array)), cells=uniform_grid(array, formula), array=True))
                for row, column in array.cells():
                    columns.get((sheet, column), {}).pop(row, None)
    return writes
