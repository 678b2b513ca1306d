"""The operations that bring back cells which a workbook is about to lose."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby

from office_mcp.excel.cells.addresses import Area, Ref, bounding_area, cell_name
from office_mcp.excel.cells.axes import Axis
from office_mcp.excel.cells.blocks import join_areas
from office_mcp.excel.cells.format_properties import FONT_PROPERTIES
from office_mcp.excel.formulas.spelling import from_file
from office_mcp.excel.package.formula_sites import related_parts
from office_mcp.excel.package.markup import RichText, X
from office_mcp.excel.package.reference_updates.rules import rules_of
from office_mcp.excel.package.reference_updates.workbook import Dependent
from office_mcp.excel.package.sheet_part import stored_extent
from office_mcp.excel.package.workbook import Workbook
from office_mcp.excel.primitives.cell_styles import ApplyCellStyles, StyleNames
from office_mcp.excel.primitives.cell_writes import WriteCells, uniform_grid
from office_mcp.excel.primitives.comments import Notes, SetNoteText, SetThread, Threads
from office_mcp.excel.primitives.formats import AreaFormat, Formats, SetFormats, restore_formats
from office_mcp.excel.primitives.groups import LevelChange, OutlineLevels, SetOutlineLevels
from office_mcp.excel.primitives.hyperlinks import Links, SetLink
from office_mcp.excel.primitives.merges import Merges, SetMerges
from office_mcp.excel.primitives.names import SetName
from office_mcp.excel.primitives.page_setup import PageBreaks, PutPageBreaks
from office_mcp.excel.primitives.rich_text import CellText, SetTextRuns, TextRuns
from office_mcp.excel.primitives.sparklines import PutSparklines, Sparklines
from office_mcp.model.app import read_file
from office_mcp.model.document import Document
from office_mcp.model.operation import Inverse, Operation

MOST_CELLS = 200_000
_MOST_BLOCKS = 500
_TEXT_FORMATS = "the formatting within a cell's text"


def _own_font(address: str, text: CellText) -> AreaFormat:
    """What of a cell's own font its runs cover. `Formats` tells only what shows."""
    own, shown = text.font.shown, [run.font.shown for run in text.runs]
    settings = {name: own[name] for name in FONT_PROPERTIES if any(font[name] != own[name] for font in shown)}
    tied = text.font.theme_color if "font_color" in settings else None
    return AreaFormat(area=address, settings=settings, theme_colors={"font_color": tied} if tied else {})


class Restoration:
    """Collects the operations that put deleted cells back, and what they cannot restore."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self.workbook = document.file(Workbook)
        self.operations: list[Operation] = []
        self.losses: list[str] = []
        self._possible = True
        self._restored: list[Ref] = []

    def add(self, inverse: Inverse) -> None:
        self.operations += inverse.operations
        self.losses += [inverse.loses] if inverse.loses else []

    def inverse(self) -> Inverse | None:
        """The collected inverse. None if an open workbook would have to get back a picture or a linked data type."""
        if not self._possible:
            return None
        return Inverse(self.operations, "; or ".join(dict.fromkeys(self.losses)) or None)

    def extent(self, ref: Ref) -> Area | None:
        stored = stored_extent(self.workbook.sheet(ref.sheet), ref.area)
        return stored and stored.intersection(ref.area)

    def cells(self, ref: Ref, formatted: Area | None) -> None:
        """All that the range holds, and the formats of `formatted`."""
        workbook, sheet, range = self.workbook, self.workbook.sheet(ref.sheet), str(ref)
        for merge in read_file(workbook, Merges(range=range)).areas:
            self.operations.append(SetMerges(range=str(Ref(ref.sheet, Area.of(merge))), areas=[merge]))
        self._restored.append(ref)
        rich: list[str] = []
        if (used := sheet.used_area()) and (area := used.intersection(ref.area)):
            if any(cell.formula or cell.value is not None for _, _, cell in sheet.cells(area)):
                self._contents(Ref(ref.sheet, area))
            rich = [cell_name(row, at) for row, at, cell in sheet.cells(area) if isinstance(cell.value, RichText)]
        if formatted:
            self._named_styles(Ref(ref.sheet, formatted))
            probe = Formats(range=str(Ref(ref.sheet, formatted)))
            self.add(restore_formats(self._document, probe, has_copy=True, with_runs=self._document.is_closed_file))
        if rich:
            self._text_runs(ref.sheet, rich)
        if self._document.is_closed_file:
            self._sparklines(ref)
        for at, link in read_file(workbook, Links(range=range)).links.items():
            self.operations.append(SetLink(range=str(Ref(ref.sheet, Area.of(at))), link=link))
        for note in read_file(workbook, Notes(range=range)).notes:
            cell = str(Ref(ref.sheet, Area.of(note.cell)))
            back = [SetNoteText(cell=cell, text=note.text, author=note.author)]
            if self._document.supports("ExcelApi", "1.18"):
                self.add(Inverse(back, "the authors, sizes and fonts of notes"))
            else:
                self.losses.append("notes")
        for thread in read_file(workbook, Threads(range=range)).threads:
            cell, texts = str(Ref(ref.sheet, Area.of(thread.cell))), [message.text for message in thread.messages]
            again = SetThread(cell=cell, keep=0, add=texts, resolved=thread.resolved)
            self.add(Inverse([again], "the authors and dates of comments"))

    def _add_unless_protected(self, sheet: str, operation: Operation, what: str) -> None:
        """For what no protection allows, although it may allow the deletion."""
        if self.workbook.sheet(sheet).protected:
            self.losses.append(what)
        else:
            self.operations.append(operation)

    def _text_runs(self, sheet: str, addresses: list[str]) -> None:
        """After the cells' own formats, which would cover these."""
        if not self._document.is_closed_file:
            self.losses.append(_TEXT_FORMATS)
            return
        texts = read_file(self.workbook, TextRuns(sheet=sheet, cells=addresses)).cells
        if paints := [paint for address, text in texts.items() if (paint := _own_font(address, text)).settings]:
            self.operations.append(SetFormats(sheet=sheet, paints=paints))
        if runs := {address: text.runs for address, text in texts.items() if text.is_rich}:
            self.operations.append(SetTextRuns(sheet=sheet, cells=runs))
        if any(text.has_phonetics for text in texts.values()):
            self.losses.append("the phonetic guide of a cell's text")

    def _sparklines(self, ref: Ref) -> None:
        """Each goes back into what is left of its group, with which it may share a scale."""
        if not (groups := read_file(self.workbook, Sparklines(range=str(ref))).groups):
            return
        joins: dict[str, str] = {}
        for group in self.workbook.sheet(ref.sheet).tree.iter("{*}sparklineGroup"):
            cells = [Area.of(each.text or "A1") for each in group.iter("{*}sqref")]
            if staying := [cell for cell in cells if not ref.area.covers(cell)]:
                joins |= {str(cell): str(staying[0]) for cell in cells if ref.area.covers(cell)}
        self._add_unless_protected(ref.sheet, PutSparklines(range=str(ref), groups=groups, joins=joins), "sparklines")

    def _sparkline_data(self, spoilt: list[Dependent]) -> list[Dependent]:
        """Gives sparklines on other cells their data back. Returns the dependents that this does not restore."""
        drawn = {(each.sheet, each.before) for each in spoilt if each.kind == "sparkline"}
        done: set[tuple[str | None, str]] = set()
        for sheet in self.workbook.sheets if drawn and self._document.is_closed_file else ():
            redraws: dict[str, str] = {}
            for line in sheet.tree.iter("{*}sparkline"):
                if (sheet.name, data := line.findtext("{*}f", "")) in drawn:
                    done.add((sheet.name, data))
                    cell = Ref(sheet.name, Area.of(line.findtext("{*}sqref", "A1")))
                    if not any(map(cell.overlaps, self._restored)):
                        redraws[str(cell.area)] = data
            if redraws:
                around = str(Ref(sheet.name, bounding_area(map(Area.of, redraws))))
                put = PutSparklines(range=around, groups=[], redraws=redraws)
                self._add_unless_protected(sheet.name, put, "the data of sparklines")
        return [each for each in spoilt if each.kind != "sparkline" or (each.sheet, each.before) not in done]

    def _named_styles(self, ref: Ref) -> None:
        areas = read_file(self.workbook, StyleNames(range=str(ref))).areas
        if any(name != "Normal" for _, name in areas):
            self._add_unless_protected(
                ref.sheet, ApplyCellStyles(sheet=ref.sheet, areas=areas), "the names of cells' styles"
            )

    def lines(self, sheet: str, axis: Axis, first: int, last: int) -> None:
        """The groups and page breaks of whole rows or columns, which come back in the groups of those before them."""
        around = read_file(self.workbook, OutlineLevels(sheet=sheet, axis=axis, first=max(first - 1, 1), last=last))
        if any(span.level for span in around.spans):
            spans = [
                LevelChange(first=max(s.first, first), last=s.last, level=s.level)
                for s in around.spans
                if s.last >= first
            ]
            self._add_unless_protected(
                sheet, SetOutlineLevels(sheet=sheet, axis=axis, spans=spans), f"groups of {axis}"
            )
        # A break that would come before the first row or column goes too.
        reach, breaks = last + 1 if first == 1 else last, read_file(self.workbook, PageBreaks(sheet=sheet, axis=axis))
        lost = [line for line in breaks.before if first <= line <= reach]
        if lost and self._document.is_closed_file:
            self.operations.append(PutPageBreaks(sheet=sheet, axis=axis, before=lost, was=[], adds=True))
        elif lost:
            self.losses.append("a page break")

    def _contents(self, ref: Ref) -> None:
        clearing = WriteCells(range=str(ref), cells=uniform_grid(ref.area, None))
        if self._document.is_live and not clearing.can_go_back(self._document):
            self._possible = False
        inverse = clearing.inverse(self._document)
        has_runs_restored = self._document.is_closed_file and inverse.loses == _TEXT_FORMATS
        self.add(Inverse(inverse.operations) if has_runs_restored else inverse)

    def dependents(self, dependents: Iterable[Dependent], back: Callable[[Dependent], str]) -> None:
        """Formulas that the reverse change would not make what they were."""
        spoilt = [dependent for dependent in dependents if back(dependent) != dependent.before]
        cells = [dependent for dependent in spoilt if dependent.kind == "cell"]
        blocks = [
            Ref(sheet or "", area)
            for sheet, group in groupby(cells, lambda dependent: dependent.sheet)
            for area in join_areas(Area.of(dependent.place or "") for dependent in group)
        ]
        for ref in blocks[:_MOST_BLOCKS]:
            self._contents(ref)
        if blocks[_MOST_BLOCKS:]:
            self.losses.append("some of the formulas that referred to these cells")
        for dependent in self._sparkline_data(spoilt):
            if dependent.kind == "name" and not (name := dependent.place or "").startswith("_xl"):
                self.operations.append(SetName(name=name, sheet=dependent.sheet, formula=from_file(dependent.before)))
            elif dependent.kind not in ("cell", "hyperlink"):
                what = "print area or filter" if dependent.kind == "name" else dependent.kind.replace("_", " ")
                self.losses.append(f"a {what} that referred to these cells")

    def note_lost_elements(self, ref: Ref, comes_back: Callable[[Area], bool]) -> None:
        """Notes the loss of whatever else lies on the range and would not come back by itself."""
        for what, area in self._sheet_elements(ref.sheet):
            if area.overlaps(ref.area) and not comes_back(area):
                self.losses.append(f"the part of {what} that lay on these cells")

    def _sheet_elements(self, name: str) -> Iterator[tuple[str, Area]]:
        sheet = self.workbook.sheet(name)
        for rule in rules_of(sheet):
            yield from ((f"a {rule.kind.replace('_', ' ')}", area) for area in rule.spread.areas)
        for part in related_parts(self.workbook.package, sheet.part, "table"):
            yield "a table", Area.of(self.workbook.package.xml(part).get("ref", "A1"))
        yield from (("a filter", Area.of(each.get("ref", "A1"))) for each in sheet.tree.iter(f"{X}autoFilter"))
        if not self._document.is_closed_file:
            places = (each.findtext("{*}sqref", "A1") for each in sheet.tree.iter("{*}sparkline"))
            yield from (("a group of sparklines", Area.of(place)) for place in places)
