"""How a workbook differs from an earlier version of it."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial

from pydantic import Field

from office_mcp.errors import Code, OfficeError
from office_mcp.excel.analysis.attribution.explanation import Explainer, Output
from office_mcp.excel.analysis.attribution.shares import METHODS
from office_mcp.excel.analysis.differences import changed_cells, changed_formats
from office_mcp.excel.analysis.versions import resolve_sheet_or_range, shown_entry, version_of
from office_mcp.excel.cells.addresses import WHOLE_SHEET, Area, Ref
from office_mcp.excel.cells.values import Formula
from office_mcp.excel.package.workbook import Sheet, Workbook
from office_mcp.excel.primitives.cells import Content
from office_mcp.excel.primitives.shared.resolving import one_cell
from office_mcp.excel.primitives.workbook import Names
from office_mcp.model.app import read_file
from office_mcp.model.arguments import Json
from office_mcp.model.document import Document
from office_mcp.model.view import Paging, View

_MOST_ON_A_PAGE = 2000
_EXPLAINED_BY_DEFAULT, _MOST_EXPLAINED = 10, 50
Describe = Callable[[], Json]


def _definitions(workbook: Workbook) -> dict[tuple[str, str], str]:
    names = read_file(workbook, Names()).names
    found = {("name", f"{name.sheet}!{name.name}" if name.sheet else name.name): name.formula for name in names}
    return found | {("table", table.name): str(table.ref) for table in workbook.tables().values()}


class Compare(Paging, View):
    """The cells, formats, names, tables and sheets that differ from an earlier version's. Cells are matched by their
    address, and results of formulas are left out. With `explain`, why each output moved: the inputs and formulas that
    caused it, with their shares."""

    view = "compare"
    example = {"other": "backup-9b20c7e1d5aa"}

    other: str
    """The earlier version: an id from the backups view, a path, or an open workbook."""
    newer: str | None = None
    """The later version, named in the same way. By default the document as it is."""
    range: str | None = None
    """Only this sheet or these cells."""
    formats: bool = True
    """Whether formats count."""
    explain: bool = False
    """List the changed outputs with their causes instead. Rows and columns are then matched by what they hold. Outputs
    are named results and those that no formula reads, or all the results in `range`."""
    outputs: list[str] | None = Field(default=None, min_length=1, max_length=_MOST_EXPLAINED)
    """Explain these cells or names of the later version."""

    def render(self, document: Document) -> Json:
        if self.explain or self.outputs:
            return self._explain(document)
        old = version_of(document, self.other)
        new = version_of(document, self.newer) if self.newer else document.file(Workbook)
        part = resolve_sheet_or_range(document, self.range) if self.range else None
        added, removed = (
            [sheet.name for sheet in one.sheets if not other.find(sheet.name) and _compared_area(part, sheet)]
            for one, other in ((new, old), (old, new))
        )
        counts, wanted = Counter[str](), list[Json]()
        for position, (kind, facts) in enumerate(self._differences(old, new, part)):
            counts[kind] += 1
            if 0 <= position - self.offset < _MOST_ON_A_PAGE:
                wanted.append({"kind": kind} | facts())
        shown, page = self.page(wanted, counts.total())
        summary = {"same": not (counts or added or removed), "sheets_added": added, "sheets_removed": removed}
        return summary | {"counts": dict(counts), "differences": shown, "page": page}

    def _explain(self, document: Document) -> Json:
        later = document.other(self.newer) if self.newer else document
        new = version_of(document, self.newer) if self.newer else document.scratch(Workbook)
        explainer = Explainer(version_of(document, self.other), new)
        if self.outputs:
            outputs = [_named_output(explainer, one_cell(later, name)) for name in self.outputs]
        else:
            outputs = explainer.changed_outputs(resolve_sheet_or_range(later, self.range) if self.range else None)
        count = min(self.limit or (_MOST_EXPLAINED if self.outputs else _EXPLAINED_BY_DEFAULT), _MOST_EXPLAINED)
        shown, page = self.page(explainer.explain(outputs[self.offset : self.offset + count]), len(outputs))
        methods = {each["method"]: METHODS[each["method"]] for each in shown if "method" in each}
        return {"outputs": shown, "methods": methods, "page": page}

    def _differences(self, old: Workbook, new: Workbook, part: Ref | None) -> Iterator[tuple[str, Describe]]:
        """Each is described only if it is shown, since there may be a million."""
        for sheet in new.sheets:
            if not _compared_area(part, sheet) or (earlier := old.find(sheet.name)) is None:
                continue
            area = part.area if part else WHOLE_SHEET
            for cell, was, now in changed_cells(earlier, sheet, area):
                kind = "formula" if Formula in (type(was), type(now)) else "value"
                yield kind, partial(_cell_facts, cell, (earlier, was), (sheet, now))
            for cells, found in changed_formats(earlier, sheet, area).items() if self.formats else ():
                before, after = ({name: pair[side] for name, pair in found.items()} for side in (0, 1))
                yield "format", partial(dict, range=str(Ref(sheet.name, cells)), before=before, after=after)
        first, second = ({} if part else _definitions(book) for book in (old, new))
        for key in sorted(first.keys() | second.keys()):
            if first.get(key) != second.get(key):
                yield key[0], partial(dict, name=key[1], before=first.get(key), after=second.get(key))


def _named_output(explainer: Explainer, cell: Ref) -> Output:
    if (output := explainer.output_at(cell)) is None:
        message = "The earlier version has no row, column or sheet that matches that output's."
        raise OfficeError(Code.ITEM_NOT_FOUND, message, quote=str(cell), fix="Name a cell that both versions have.")
    return output


def _compared_area(part: Ref | None, sheet: Sheet) -> bool:
    return part is None or part.sheet.casefold() == sheet.name.casefold()


def _cell_facts(cell: Area, before: tuple[Sheet, Content], after: tuple[Sheet, Content]) -> Json:
    was, now = (shown_entry(sheet, cell, content) for sheet, content in (before, after))
    return {"range": str(Ref(after[0].name, cell)), "before": was, "after": now}
