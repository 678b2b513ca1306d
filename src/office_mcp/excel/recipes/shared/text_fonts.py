"""Keeping the fonts of a cell's parts when its text is written anew."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from office_mcp.common.redline import Difference
from office_mcp.excel.analysis.fingerprints.contents import rich_text
from office_mcp.excel.cells.addresses import Area, Ref, bounding_area, cell_name
from office_mcp.excel.cells.values import Entry
from office_mcp.excel.package.markup import RichText
from office_mcp.excel.package.workbook import Workbook
from office_mcp.excel.primitives.rich_text import CellText, MixedFonts, SetTextRuns, TextRun, TextRuns, join_runs
from office_mcp.excel.primitives.workbook import Book
from office_mcp.excel.recipes.rich_text import to_plain_text, with_replacements
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation

# For more, a copy of the workbook is quicker.
_MOST_CELLS_ASKED = 200
_MOST_SHOWN = 5


def _warn_of_flattening(document: Document, sheet: str, addresses: Sequence[str]) -> None:
    if addresses:
        message = "Parts of these cells' text had their own formatting, which the new text does not keep."
        cells = [str(Ref(sheet, Area.of(address))) for address in addresses[:_MOST_SHOWN]]
        document.report.warn("text_formatting_lost", message, count=len(addresses), cells=cells)


def _with_mixed_fonts(document: Document, sheet: str, addresses: list[str]) -> list[str]:
    if len(addresses) <= _MOST_CELLS_ASKED:
        return document.read(MixedFonts(sheet=sheet, cells=addresses)).cells
    found = rich_text(document.file(Workbook).sheet(sheet), bounding_area(map(Area.of, addresses)))
    mixed = {cell_name(*place) for place in found}
    return [address for address in addresses if address in mixed]


def rich_cells(document: Document, sheet: str, texts: Mapping[str, str], ask_office: bool) -> dict[str, CellText]:
    """Of these texts by address, the cells whose fonts can be kept. Warns of what cannot.

    `ask_office` is for texts that were read from an open workbook, whose values do not tell of their fonts.
    """
    addresses = [address for address, text in texts.items() if isinstance(text, RichText)]
    if texts and not addresses and ask_office:
        addresses = _with_mixed_fonts(document, sheet, list(texts))
    if not addresses:
        return {}
    cells = document.read(TextRuns(sheet=sheet, cells=addresses)).cells
    is_locked = not document.is_closed_file and document.read(Book()).sheet(sheet).protected
    can_keep = not is_locked and document.supports("ExcelApi", "1.18")
    lost = [address for address, cell in cells.items() if cell.has_phonetics or (cell.is_rich and not can_keep)]
    _warn_of_flattening(document, sheet, lost)
    return cells if can_keep else {}


def _runs_for(cell: CellText, text: str) -> list[TextRun]:
    """A change of case keeps each letter's font. Any other change keeps the fonts of the words that stay."""
    if cell.text.casefold() != text.casefold():
        return with_replacements(cell.runs, [Difference(0, len(cell.text), text)])
    # Letters are counted as folded, since one may become two.
    fonts = [run.font for run in cell.runs for _ in run.text.casefold()]
    runs, offset = list[TextRun](), 0
    for letter in text:
        runs.append(TextRun(text=letter, font=fonts[offset]))
        offset += len(letter.casefold())
    return join_runs(runs)


def keeping_fonts(
    document: Document, sheet: str, changes: Iterable[tuple[int, int, Entry, Entry]], writes: Sequence[Operation]
) -> Iterator[Operation]:
    """`writes`, and the operations that keep the fonts of the texts that they edit.

    Each of `changes` is a row, a column, and that cell's value before and after.
    """
    ask_office = document.is_live
    edited = {
        cell_name(row, column): (old, new)
        for row, column, old, new in changes
        if isinstance(old, RichText) or (ask_office and isinstance(old, str) and isinstance(new, str))
    }
    cells = rich_cells(document, sheet, {address: old for address, (old, _) in edited.items()}, ask_office)
    runs, converted = dict[str, list[TextRun]](), list[str]()
    for address, cell in cells.items():
        _, new = edited[address]
        if not cell.is_rich or new in (None, ""):
            continue
        if isinstance(new, str):
            runs[address] = _runs_for(cell, new)
        else:
            converted.append(address)
    _warn_of_flattening(document, sheet, converted)
    yield from to_plain_text(sheet, cells)
    yield from writes
    if runs:
        yield SetTextRuns(sheet=sheet, cells=runs)
