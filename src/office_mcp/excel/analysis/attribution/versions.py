"""Two versions of a workbook, with each one's sheets, rows and columns matched to the other's."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from office_mcp.errors import Code, OfficeError
from office_mcp.excel.analysis.attribution.alignment import Line, LineMap, align
from office_mcp.excel.cells.addresses import MAX_COLUMNS, MAX_ROWS, Area, Ref
from office_mcp.excel.formulas.references import Reference, rewrite, sheet_prefix
from office_mcp.excel.package.cell_markup import Cell
from office_mcp.excel.package.workbook import Workbook

MOST_CELLS = 300_000
Cells = dict[tuple[int, int], Cell]
_ADDRESS = re.compile(r"\$?[A-Z]{1,3}\$?[0-9]+")
UNMOVED = LineMap({})


class Version:
    """A private copy of a workbook, and its cells as they were before any trial wrote to it."""

    def __init__(self, workbook: Workbook) -> None:
        self.workbook = workbook
        self.cells: dict[str, Cells] = {}
        self.in_arrays: set[Ref] = set()
        """The cells that an array formula, a spill or a data table fills, with its first."""
        room = MOST_CELLS
        for sheet in workbook.sheets:
            filled = (each for each in sheet.cells() if each[2].formula or each[2].value not in (None, ""))
            self.cells[sheet.name] = cells = {(row, column): cell for row, column, cell in islice(filled, room + 1)}
            if (room := room - len(cells)) < 0:
                message = f"Changes are explained in workbooks of up to {MOST_CELLS:,} filled cells."
                raise OfficeError(
                    Code.LIMIT_EXCEEDED, message, fix="Compare without `explain`, and use the trace view."
                )
            arrays = [cell.array for cell in cells.values() if cell.array]
            self.in_arrays.update(Ref.cell(sheet.name, *place) for array in arrays for place in array.cells())

    def cell(self, ref: Ref) -> Cell:
        return self.cells[ref.sheet].get(ref.area[:2], Cell())

    @cached_property
    def definitions(self) -> dict[str, str]:
        """What each name and table stands for, by its name in lower case. Local names of one spelling are joined."""
        found: dict[str, str] = defaultdict(str)
        for name in self.workbook.names():
            found[name.name.casefold()] += name.formula
        return found | {table.name.casefold(): f"={table.ref.absolute}" for table in self.workbook.tables().values()}


@dataclass(frozen=True)
class SheetMap:
    """A sheet's name in the other version, and where its rows and columns are there."""

    name: str
    rows: LineMap = UNMOVED
    columns: LineMap = UNMOVED


@dataclass
class Mapping:
    """Takes the addresses and formulas of one version to the other."""

    source: Version
    target: Version
    sheets: dict[str, SheetMap] = field(default_factory=dict)
    """By the name in lower case. A sheet that the other version lacks is left out."""

    @cached_property
    def is_identity(self) -> bool:
        unmoved = all(
            name == sheet.name.casefold() and sheet.rows.is_identity and sheet.columns.is_identity
            for name, sheet in self.sheets.items()
        )
        has_all = len(self.sheets) == len(self.source.cells)
        return unmoved and has_all and self.source.definitions.keys() <= self.target.definitions.keys()

    def cell(self, ref: Ref) -> Ref | None:
        if (sheet := self.sheets.get(ref.sheet.casefold())) is None:
            return None
        row, column = sheet.rows.to(ref.area.top), sheet.columns.to(ref.area.left)
        return Ref.cell(sheet.name, row, column) if row and column else None

    def formula(self, formula: str, home: str) -> str | None:
        """As the other version would spell it. None if it refers to something that the other lacks."""
        if self.is_identity:
            return formula
        lacking = []

        def move(reference: Reference) -> str | None:
            if (text := self._reference(reference, home)) is None:
                lacking.append(reference)
            return text

        moved = rewrite(formula, move)
        return None if lacking else moved

    def _reference(self, reference: Reference, home: str) -> str | None:
        if reference.book or not reference.cells:
            name = "" if reference.book else (reference.name or "").casefold()
            return None if name in self.source.definitions and name not in self.target.definitions else reference.text
        sheet = self.sheets.get((reference.sheet or home).casefold())
        if sheet is None or reference.last_sheet:
            return reference.text if sheet else None
        area = reference.cells.area
        rows = (area.top, area.bottom) if area.whole_columns else sheet.rows.span(area.top, area.bottom)
        columns = (area.left, area.right) if area.whole_rows else sheet.columns.span(area.left, area.right)
        if not rows or not columns:
            return None
        moved = Area(rows[0], columns[0], min(rows[1], MAX_ROWS), min(columns[1], MAX_COLUMNS))
        return reference.pointing_at(reference.cells.at(moved), sheet_prefix(sheet.name) if reference.prefix else "")


def _content(cell: Cell) -> Hashable:
    return ("=", _ADDRESS.sub("", cell.formula)) if cell.formula else cell.value


def _lines(cells: Iterable[tuple[int, Cell]], labels: type) -> list[Line]:
    """A line's label is its first typed value of that type."""
    by_line: dict[int, list[Cell]] = defaultdict(list)
    for number, cell in cells:
        by_line[number].append(cell)
    return [
        Line(
            number,
            next((cell.value for cell in line if not cell.formula and isinstance(cell.value, labels)), None),
            tuple(map(_content, line)),
        )
        for number, line in sorted(by_line.items())
    ]


def _align_sheet(old: Cells, new: Cells) -> tuple[tuple[LineMap, LineMap], tuple[LineMap, LineMap]]:
    rows = align(*(_lines(((row, cell) for (row, _), cell in cells.items()), str) for cells in (old, new)))
    # A heading may be a year or a date.
    columns = [
        _lines(((column, cell) for (row, column), cell in cells.items() if row not in side.lost), object)
        for cells, side in zip((old, new), rows, strict=True)
    ]
    return rows, align(*columns)


def _paired_sheets(old: Workbook, new: Workbook) -> list[tuple[str, str]]:
    """By name, and then by the id that a sheet keeps when it is renamed."""
    renamed = {sheet.entry.get("sheetId"): sheet for sheet in new.sheets if not old.find(sheet.name)}
    found = [(sheet, new.find(sheet.name) or renamed.pop(sheet.entry.get("sheetId"), None)) for sheet in old.sheets]
    return [(sheet.name, other.name) for sheet, other in found if other]


def match_versions(old: Version, new: Version, by_address: bool) -> tuple[Mapping, Mapping]:
    """The mappings from the old version to the new, and back."""
    forward, backward = Mapping(old, new), Mapping(new, old)
    for was, now in _paired_sheets(old.workbook, new.workbook):
        unmoved = (UNMOVED, UNMOVED)
        rows, columns = (unmoved, unmoved) if by_address else _align_sheet(old.cells[was], new.cells[now])
        forward.sheets[was.casefold()] = SheetMap(now, rows[0], columns[0])
        backward.sheets[now.casefold()] = SheetMap(was, rows[1], columns[1])
    return forward, backward
