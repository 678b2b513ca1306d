"""Ranges, and what their cells hold."""

import re

from openpyxl.cell.cell import Cell, MergedCell
from openpyxl.styles.numbers import is_date_format
from openpyxl.utils import get_column_letter, range_boundaries
from openpyxl.utils.datetime import from_excel
from openpyxl.worksheet.formula import ArrayFormula, DataTableFormula

from tests.hosts.excel import switches
from tests.hosts.excel.results import ErrorText, constant, formula_of
from tests.hosts.excel.typed_input import (
    FormulaText,
    interpreted,
    shown_formula,
    stored_formula,
    with_ordered_references,
)
from tests.hosts.excel.workbook import Workbook, Worksheet
from tests.hosts.members import members_of, uniform
from tests.hosts.officejs.batches import NotModelled, OfficeRefusal
from tests.hosts.profiles import COM

MAX_ROWS, MAX_COLUMNS = 1_048_576, 16_384
# learn.microsoft.com/office/dev/add-ins/concepts/resource-limits-and-performance-optimization
MOST_CELLS_READ = 5_000_000
# The typings on getMergedAreasOrNullObject.
MOST_MERGES = 512
# openpyxl spells these built-in formats as ECMA-376 does, and Excel as [MS-OI29500] says.
EXCEL_SPELLING = {"mm-dd-yy": "m/d/yyyy", "m/d/yy h:mm": "m/d/yyyy h:mm"}
FILE_SPELLING = {excel: file for file, excel in EXCEL_SPELLING.items()}
MAC_SPELLING = {"hh:mm": "h:mm"}
BRITISH_SPELLING = {"dd/mm/yyyy": "mm-dd-yy"}
TYPES = {bool: "Boolean", int: "Double", float: "Double", str: "String", ErrorText: "Error", type(None): "Empty"}


def invalid():
    return OfficeRefusal("InvalidArgument", "The argument is invalid or missing or has an incorrect format.")


class FormatProtection:
    def __init__(self, range):
        self.range = range

    @property
    def locked(self):
        return uniform([cell.protection.locked for row in self.range.peek() for cell in row])


class RangeFormat:
    def __init__(self, range):
        self.range = range
        self.protection = FormatProtection(range)


class RangeCollection:
    def __init__(self, ranges):
        self.items = ranges


class RangeAreas:
    by_reference = True

    def __init__(self, ranges):
        self.areas = RangeCollection(ranges)
        self.area_count = len(ranges)

    @property
    def address(self):
        return ",".join(each.address for each in self.areas.items)


class Range:
    """`top`, `left`, `bottom` and `right` are Office.js's names for lengths, so the edges are in `bounds`, from 1."""

    by_reference = True

    def __init__(self, worksheet, top, left, bottom, right):
        if not (1 <= top <= bottom <= MAX_ROWS and 1 <= left <= right <= MAX_COLUMNS):
            raise invalid()
        self.worksheet = worksheet
        self.workbook = worksheet.workbook
        self.sheet = worksheet.sheet
        self.bounds = top, left, bottom, right
        self.row_index, self.column_index = top - 1, left - 1
        self.row_count, self.column_count = bottom - top + 1, right - left + 1
        self.cell_count = self.row_count * self.column_count
        self.rows, self.columns = range(top, bottom + 1), range(left, right + 1)
        self.format = RangeFormat(self)

    @property
    def local_address(self):
        """Not a member of Office.js: the address without its sheet."""
        top, left, bottom, right = self.bounds
        if self.column_count == MAX_COLUMNS:
            return f"{top}:{bottom}"
        if self.row_count == MAX_ROWS:
            return f"{get_column_letter(left)}:{get_column_letter(right)}"
        return f"{get_column_letter(left)}{top}" + f":{get_column_letter(right)}{bottom}" * (self.cell_count > 1)

    @property
    def address(self):
        name = self.sheet.title
        bare = re.fullmatch(r"[^\W\d]\w*", name) and not re.fullmatch(r"[A-Za-z]{1,3}\d+", name)
        return (name if bare else "'" + name.replace("'", "''") + "'") + f"!{self.local_address}"

    def cells(self):
        """Rows of openpyxl cells, made if they are absent."""
        return [[self.sheet.cell(row, column) for column in self.columns] for row in self.rows]

    def peek(self):
        """Like `cells`, for reading: the sheet does not grow."""
        stored = self.sheet._cells
        return [[stored.get((row, at)) or Cell(self.sheet, row, at) for at in self.columns] for row in self.rows]

    def overlaps(self, other):
        (top, left, bottom, right), (above, before, below, after) = self.bounds, other.bounds
        return top <= below and above <= bottom and left <= after and before <= right

    def _grid(self, read):
        # Whole rows and columns read as null too ("Read or write to an unbounded range").
        if self.cell_count > MOST_CELLS_READ or self.row_count == MAX_ROWS or self.column_count == MAX_COLUMNS:
            return None
        return [[read(cell) for cell in row] for row in self.peek()]

    def value_of(self, cell):
        if cell.value is not None and not formula_of(cell):
            return constant(cell)
        return self.workbook.results.values.get((self.sheet, cell.row, cell.column))

    def _arrays(self):
        firsts = [
            cell for cell in self.sheet._cells.values() if isinstance(cell.value, ArrayFormula | DataTableFormula)
        ]
        arrays = [(self.worksheet.get_range(cell.value.ref), formula_of(cell)) for cell in firsts]
        return [(array, text) for array, text in arrays if array.overlaps(self)]

    @property
    def values(self):
        return self._grid(lambda cell: "" if (value := self.value_of(cell)) is None else value)

    @values.setter
    def values(self, grid):
        self._enter(grid)

    @property
    def value_types(self):
        rich = self.workbook.rich_cells if self.workbook.profile.has(switches.RICH_VALUE_TYPE) else {}
        return self._grid(lambda cell: "RichValue" if cell in rich else TYPES[type(self.value_of(cell))])

    @property
    def formulas(self):
        arrays = {(row, at): text for array, text in self._arrays() for row in array.rows for at in array.columns}

        def entered(cell):
            formula = formula_of(cell) or arrays.get((cell.row, cell.column))
            return shown_formula(formula) if formula else "" if cell.value is None else constant(cell)

        return self._grid(entered)

    @formulas.setter
    def formulas(self, grid):
        self._enter(grid)

    @property
    def formula_array(self):
        return uniform([formula for row in self.formulas for formula in row])

    @formula_array.setter
    def formula_array(self, formula):
        self._enter("")
        self.cells()[0][0].value = ArrayFormula(self.local_address, str(stored_formula(formula)))

    @property
    def number_format(self):
        spelling = EXCEL_SPELLING | (MAC_SPELLING if self.workbook.profile.has(switches.SHORT_HOURS) else {})
        return self._grid(lambda cell: spelling.get(cell.number_format, cell.number_format))

    @number_format.setter
    def number_format(self, grid):
        british = self.workbook.profile.has(switches.BRITISH_SHORT_DATE)
        for cell, code in self._paired(grid):
            cell.number_format = (FILE_SPELLING | (BRITISH_SPELLING if british else {})).get(code, code)

    @property
    def number_format_local(self):
        return self._grid(lambda cell: EXCEL_SPELLING.get(cell.number_format, cell.number_format))

    @property
    def text(self):
        """Only roughly as Excel would show it, but with the right numbers."""

        def shown(cell):
            value = self.value_of(cell)
            if type(value) in (int, float) and value >= 1 and is_date_format(cell.number_format):
                return from_excel(value, self.workbook.book.epoch).strftime("%Y-%m-%d")
            return "" if value is None else str(value).upper() if isinstance(value, bool) else str(value)

        return self._grid(shown)

    @property
    def has_spill(self):
        spills = self.workbook.results.spills
        areas = [Range(self.worksheet, *first[1:], *last) for first, last in spills.items() if first[0] is self.sheet]
        return self._within([area for area in areas if area.overlaps(self)])

    @property
    def saved_as_array(self):
        return self._within([array for array, _ in self._arrays()]) if self._arrays() else self.has_spill

    def get_spilling_to_range_or_null_object(self):
        last = self.workbook.results.spills.get((self.sheet, *self.bounds[:2]))
        return last and Range(self.worksheet, *self.bounds[:2], *last)

    def _within(self, areas):
        inside = {(row, column) for area in areas for row in area.rows for column in area.columns}
        return uniform([(row, column) in inside for row in self.rows for column in self.columns]) if areas else False

    def _paired(self, grid):
        """Each cell with its entry. One value fills the range, and null leaves a cell alone."""
        if self.row_count == MAX_ROWS or self.column_count == MAX_COLUMNS:
            raise invalid()
        if not isinstance(grid, list) or (len(grid) == 1 and len(grid[0]) == 1):
            grid = [[grid[0][0] if isinstance(grid, list) else grid] * self.column_count] * self.row_count
        self._validate_array_size(len(grid), *{len(row) for row in grid})
        if self.workbook.profile.has(switches.FILTERED_WRITES_MISPLACED) and (hidden := self._filtered_rows()):
            grid = [[None] * self.column_count if row in hidden else grid[0] for row in self.rows]
        lines = zip(self.cells(), grid, strict=True)
        return [pair for cells, row in lines for pair in zip(cells, row, strict=True) if pair[1] is not None]

    def _filtered_rows(self):
        """Empty unless the range also has visible ones."""
        filters = [self.sheet.auto_filter, *(table.autoFilter for table in self.sheet.tables.values())]
        hidden = {row for row, line in self.sheet.row_dimensions.items() if line.hidden and row in self.rows}
        return hidden if any(each and each.filterColumn for each in filters) and len(hidden) < self.row_count else set()

    def _validate_array_size(self, rows, *columns):
        if (rows, *columns) != (self.row_count, self.column_count):
            raise OfficeRefusal("InvalidArgument", "The number of rows or columns in the input array doesn't match.")

    def _enter(self, grid):
        pairs = self._paired(grid)
        if self.sheet.protection.sheet and any(cell.protection.locked for cell, _ in pairs):
            raise OfficeRefusal("AccessDenied", "The cell you're trying to change is on a protected sheet.")
        written = {(cell.row, cell.column) for cell, _ in pairs}
        for array, _ in self._arrays():
            if 0 < sum((row, at) in written for row in array.rows for at in array.columns) < array.cell_count:
                raise OfficeRefusal("InvalidOperation", "You can't change part of an array.")
        epoch = self.workbook.book.epoch
        taken = [(cell, *interpreted(entry, cell.number_format, epoch)) for cell, entry in pairs]
        self.workbook.announce("entering", self, pairs, afterwards := [])
        for cell, value, code in taken:
            if isinstance(cell, MergedCell):
                continue
            if isinstance(value, FormulaText) and self.workbook.profile.has(switches.REFERENCES_ORDERED):
                value = with_ordered_references(value)
            cell._value = str(value) if isinstance(value, str) else value
            cell.data_type = {FormulaText: "f", ErrorText: "e", str: "s", bool: "b"}.get(type(value), "n")
            if code and cell.number_format == "General":
                cell.number_format = FILE_SPELLING.get(code, code)
        for correct in afterwards:
            correct()
        self.workbook.changed()
        self.workbook.announce("written", self)

    def get_cell(self, row, column):
        row, column = self.bounds[0] + row, self.bounds[1] + column
        return Range(self.worksheet, row, column, row, column)

    def get_row(self, row):
        top, left, _, right = self.bounds
        return Range(self.worksheet, top + row, left, top + row, right)

    def get_column(self, column):
        top, left, bottom, _ = self.bounds
        return Range(self.worksheet, top, left + column, bottom, left + column)

    def get_bounding_rect(self, other):
        other = self.worksheet.get_range(other) if isinstance(other, str) else other
        tops, lefts, bottoms, rights = zip(self.bounds, other.bounds, strict=True)
        return Range(self.worksheet, min(tops), min(lefts), max(bottoms), max(rights))

    def get_used_range_or_null_object(self, values_only=False):
        cells = self.sheet._cells.items()
        places = [place for place, cell in cells if cell.value is not None or (cell.has_style and not values_only)]
        places += [place[1:] for place in self.workbook.results.values if place[0] is self.sheet]
        # Excel stores a merge's cells as formatted ones, as it did for 248 of the 249 merges in the public corpus.
        places += [] if values_only else [place for merge in self.sheet.merged_cells.ranges for place in merge.cells]
        if not (places := [(row, column) for row, column in places if row in self.rows and column in self.columns]):
            return None
        rows, columns = zip(*places, strict=True)
        return Range(self.worksheet, min(rows), min(columns), max(rows), max(columns))

    def get_merged_areas_or_null_object(self):
        merges = [self.worksheet.get_range(merge.coord) for merge in self.sheet.merged_cells.ranges]
        touched = sorted((merge for merge in merges if merge.overlaps(self)), key=lambda merge: merge.bounds)
        if self.workbook.profile.has(switches.MERGES_FOUND_BY_CORNER):
            touched = [merge for merge in touched if merge.get_cell(0, 0).overlaps(self)]
        if len(touched) > MOST_MERGES and self.workbook.profile is not COM:
            raise OfficeRefusal("GeneralException")
        return RangeAreas(touched) if touched else None

    def get_special_cells_or_null_object(self, kind, value_kind):
        if (kind, value_kind) != ("Formulas", "Errors"):
            raise NotModelled(f"special cells of the kind {kind}, {value_kind}")
        cells = [cell for cell in self.sheet._cells.values() if cell.row in self.rows and cell.column in self.columns]
        found = [cell for cell in cells if formula_of(cell) and isinstance(self.value_of(cell), ErrorText)]
        return RangeAreas([self.worksheet.get_range(cell.coordinate) for cell in found]) if found else None

    def select(self):
        self.worksheet.activate()
        selection = self.sheet.sheet_view.selection[0]
        selection.sqref, selection.activeCell = self.local_address, self.get_cell(0, 0).local_address


@members_of(Worksheet)
class _:
    def get_range(self, address=None):
        try:
            left, top, right, bottom = range_boundaries(address.rpartition("!")[2]) if address else [None] * 4
        except ValueError:
            raise invalid() from None
        return Range(self, top or 1, left or 1, bottom or MAX_ROWS, right or MAX_COLUMNS)

    def get_range_by_indexes(self, row, column, rows, columns):
        return Range(self, row + 1, column + 1, row + rows, column + columns)

    def get_used_range_or_null_object(self, values_only=False):
        return self.get_range().get_used_range_or_null_object(values_only)


@members_of(Workbook)
class _:
    def range_at(self, address):
        """Not a member of Office.js: a range by an address that has its sheet."""
        sheet, _, area = address.lstrip("=").rpartition("!")
        return self.worksheets.get_item(sheet[1:-1].replace("''", "'") if sheet[0] == "'" else sheet).get_range(area)

    def get_selected_ranges(self):
        return RangeAreas(
            [self.active.get_range(area) for area in self.active.sheet.sheet_view.selection[0].sqref.split()]
        )

    def get_active_cell(self):
        return self.active.get_range(self.active.sheet.sheet_view.selection[0].activeCell)
