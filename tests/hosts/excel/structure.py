"""Inserting, deleting, moving and merging cells; copying, protecting and freezing sheets; names."""

import copy

from openpyxl.cell.cell import MergedCell
from openpyxl.formatting.formatting import ConditionalFormattingList
from openpyxl.styles import Border
from openpyxl.utils import get_column_letter
from openpyxl.utils.protection import hash_password
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.cell_range import MultiCellRange
from openpyxl.worksheet.formula import ArrayFormula
from openpyxl.worksheet.merge import MergedCellRange
from openpyxl.worksheet.protection import SheetProtection

from tests.hosts.excel.collections import NamedItem, NamedItemCollection
from tests.hosts.excel.formats import columns_of, require_permitted
from tests.hosts.excel.page_setup import PrintName, relocate_print_areas
from tests.hosts.excel.ranges import MAX_COLUMNS, MAX_ROWS, Range
from tests.hosts.excel.reference_updates import (
    bounds_of,
    naming,
    prefix_of,
    relocated,
    rewrite_book,
    rewrite_sheet,
    spelt,
)
from tests.hosts.excel.sparklines import relocate_sparklines
from tests.hosts.excel.typed_input import stored_formula
from tests.hosts.excel.workbook import Workbook, Worksheet, WorksheetProtection
from tests.hosts.members import members_of
from tests.hosts.officejs.batches import NotModelled, OfficeRefusal

OPTIONS = {
    **{f"allow{name[0].upper()}{name[1:]}": name for name in ("formatCells", "formatColumns", "formatRows", "sort")},
    **{f"allow{name[0].upper()}{name[1:]}": name for name in ("insertColumns", "insertRows", "insertHyperlinks")},
    **{f"allow{name[0].upper()}{name[1:]}": name for name in ("deleteColumns", "deleteRows", "autoFilter")},
    "allowPivotTables": "pivotTables",
    "allowEditObjects": "objects",
    "allowEditScenarios": "scenarios",
}


@Workbook.on("renamed")
def _(worksheet, old):
    rewrite_book(worksheet.workbook.book, naming(old, prefix_of(worksheet.name)))


@Workbook.on("deleting")
def _(worksheet):
    rewrite_book(worksheet.workbook.book, naming(worksheet.name, None))


def relocate(workbook, place):
    """`place(sheet's name, bounds)` gives the name and the bounds afterwards, or None."""
    book, cells, merges, threads = workbook.book, [], [], []
    homes = {}
    for worksheet in workbook.worksheets.items:
        sheet = worksheet.sheet
        for (row, column), cell in sheet._cells.items():
            if now := place(sheet.title, (row, column, row, column)):
                cells.append((book[now[0]], now[1][:2], cell))
                if now[0] != sheet.title and cell.data_type == "f" and isinstance(cell.value, str):
                    homes[cell] = relocated(cell.value, sheet.title, place, now[0])
                if isinstance(cell.value, ArrayFormula):
                    cell.value.ref = spelt(place(sheet.title, bounds_of(cell.value.ref))[1], cell.value.ref)
        merges += [place(sheet.title, bounds_of(merge.coord)) for merge in sheet.merged_cells.ranges]
        threads += [(place(sheet.title, thread.place * 2), thread) for thread in worksheet.threads]
        _relocate_areas(sheet, place)
    rewrite_book(book, lambda formula, home: relocated(formula, home, place))
    for worksheet in workbook.worksheets.items:
        worksheet.sheet._cells.clear()
        worksheet.sheet.merged_cells, worksheet.threads[:] = MultiCellRange(), []
    for sheet, (row, column), cell in cells:
        cell.parent, cell.row, cell.column = sheet, row, column
        sheet._cells[row, column] = cell
        if cell in homes:
            cell.value = homes[cell]
        if cell.hyperlink:
            cell.hyperlink.ref = cell.coordinate
    for name, bounds in filter(None, merges):
        if bounds[:2] != bounds[2:]:
            book[name].merged_cells.add(MergedCellRange(book[name], spelt(bounds)))
    for now, thread in threads:
        if now:
            thread.worksheet, thread.place = workbook.worksheets.get_item(now[0]), now[1][:2]
            thread.worksheet.threads.append(thread)
    workbook.changed()


def _relocate_areas(sheet, place):
    def moved(areas):
        found = [place(sheet.title, bounds_of(area)) for area in str(areas).split()]
        return " ".join(spelt(now[1]) for now in found if now)

    relocate_print_areas(sheet, moved)
    relocate_sparklines(sheet, moved)
    formattings, sheet.conditional_formatting = sheet.conditional_formatting, ConditionalFormattingList()
    for formatting in formattings:
        for rule in formatting.rules if moved(formatting.sqref) else ():
            sheet.conditional_formatting.add(moved(formatting.sqref), rule)
    for validation in sheet.data_validations.dataValidation:
        validation.sqref = MultiCellRange(moved(validation.sqref))
    for table in sheet.tables.values():
        before, table.ref = bounds_of(table.ref), moved(table.ref)
        if not table.ref or bounds_of(table.ref)[3] - bounds_of(table.ref)[1] != before[3] - before[1]:
            raise NotModelled("a table that loses or gains columns")
    for filter in [sheet.auto_filter, *(table.autoFilter for table in sheet.tables.values())]:
        if filter and filter.ref:
            filter.ref = moved(filter.ref) or None
    for table in (table for table in sheet.tables.values() if table.autoFilter):
        top, left, bottom, right = bounds_of(table.ref)
        table.autoFilter.ref = spelt((top, left, bottom - (table.totalsRowCount or 0), right))


def shift(lines, count):
    rows, sheet = lines.column_count == MAX_COLUMNS, lines.sheet
    if not rows and lines.row_count != MAX_ROWS:
        raise NotModelled("shifting part of a row or column")
    require_permitted(lines, ("insert" if count > 0 else "delete") + ("Rows" if rows else "Columns"))
    side, limit = (0, MAX_ROWS) if rows else (1, MAX_COLUMNS)
    at, count = lines.bounds[side], count * (lines.row_count if rows else lines.column_count)

    def place(name, bounds):
        first, last = bounds[side], bounds[side + 2]
        if name.casefold() != sheet.title.casefold() or (first, last) == (1, limit):
            return name, bounds
        kept = [n for n in (first, at - 1, at - min(count, 0), last) if first <= n <= last and not at <= n < at - count]
        if not kept:
            return None
        now = list(bounds)
        now[side], now[side + 2] = [min(n + count * (n >= at), limit) for n in (min(kept), max(kept))]
        return name, tuple(now)

    for array, _ in lines.worksheet.get_range()._arrays():
        now = place(sheet.title, array.bounds)
        if now and now[1][side + 2] - now[1][side] != array.bounds[side + 2] - array.bounds[side]:
            raise OfficeRefusal("InvalidOperation", "You can't change part of an array.")
    relocate(lines.workbook, place)
    _shift_dimensions(sheet, rows, at, count)
    frozen = lines.worksheet.freeze_panes.counts
    if at <= frozen[side]:
        frozen[side] = max(frozen[side] + count, at - 1)
        lines.worksheet.freeze_panes.set(*frozen)
    # New cells look like those before them, as Insert Options does by default.
    for place, cell in list(sheet._cells.items()) if count > 0 else ():
        for index in range(at, at + count) if place[side] == at - 1 and cell.has_style else ():
            new, beyond = [sheet.cell(*((n, place[1]) if rows else (place[0], n))) for n in (index, at + count)]
            new._style = copy.copy(cell._style)
            new.border = copy.copy(cell.border) if beyond.border == copy.copy(cell.border) else Border()


def _shift_dimensions(sheet, rows, at, count):
    holder = sheet.row_dimensions if rows else columns_of(sheet)
    before = {key if rows else bounds_of(f"{key}1")[1]: dimension for key, dimension in holder.items()}
    after = {n + count * (n >= at): dimension for n, dimension in before.items() if not at <= n < at - count}
    after |= {
        n: copy.copy(before[at - 1]) for n in range(at, at + count) if at - 1 in before and not before[at - 1].hidden
    }
    holder.clear()
    for number, dimension in after.items():
        dimension.index = number if rows else get_column_letter(number)
        if not rows:
            dimension.min = dimension.max = number
        holder[dimension.index] = dimension


@members_of(Range)
class _:
    is_entire_row = property(lambda self: self.column_count == MAX_COLUMNS)
    is_entire_column = property(lambda self: self.row_count == MAX_ROWS)

    def get_entire_row(self):
        return Range(self.worksheet, self.bounds[0], 1, self.bounds[2], MAX_COLUMNS)

    def get_entire_column(self):
        return Range(self.worksheet, 1, self.bounds[1], MAX_ROWS, self.bounds[3])

    def insert(self, direction):
        shift(self, 1)
        return self

    def delete(self, direction):
        shift(self, -1)

    def move_to(self, destination):
        """Only references that lie wholly in the moved cells are modelled as following them."""
        for end in (self, destination):
            require_permitted(end, None)
        offset = [to - start for to, start in zip(destination.bounds[:2], self.bounds, strict=False)] * 2

        def within(range, name, bounds):
            corners = bounds[0] in range.rows and bounds[2] in range.rows
            return name == range.sheet.title and corners and bounds[1] in range.columns and bounds[3] in range.columns

        def place(name, bounds):
            if within(self, name, bounds):
                return destination.sheet.title, tuple(edge + by for edge, by in zip(bounds, offset, strict=True))
            return None if within(destination, name, bounds) else (name, bounds)

        relocate(self.workbook, place)

    def merge(self, across=False):
        require_permitted(self, None)
        self.sheet.merge_cells(spelt(self.bounds))

    def unmerge(self):
        require_permitted(self, None)
        for merge in list(self.sheet.merged_cells.ranges):
            if self.worksheet.get_range(merge.coord).overlaps(self):
                self.sheet.merged_cells.remove(merge)
                for place in [place for place in merge.cells if isinstance(self.sheet._cells.get(place), MergedCell)]:
                    del self.sheet._cells[place]


class WorksheetFreezePanes:
    def __init__(self, worksheet):
        self.worksheet = worksheet

    @property
    def counts(self):
        pane = self.worksheet.sheet.sheet_view.pane
        return [int(pane.ySplit or 0), int(pane.xSplit or 0)] if pane and pane.state == "frozen" else [0, 0]

    def set(self, rows, columns):
        view = self.worksheet.sheet.sheet_view
        view.selection = view.selection[:1]
        self.worksheet.sheet.freeze_panes = f"{get_column_letter(columns + 1)}{rows + 1}"

    def get_location_or_null_object(self):
        rows, columns = self.counts
        return Range(self.worksheet, 1, 1, rows or MAX_ROWS, columns or MAX_COLUMNS) if rows or columns else None

    def unfreeze(self):
        self.set(0, 0)

    def freeze_rows(self, count):
        self.set(count, 0)

    def freeze_columns(self, count):
        self.set(0, count)

    def freeze_at(self, range):
        self.set(*range.bounds[2:])


@members_of(Worksheet)
class _:
    freeze_panes = property(WorksheetFreezePanes)

    @property
    def tab_color(self):
        """Null for a hidden sheet, and empty for the automatic colour (the typings of Worksheet.tabColor)."""
        colour = self.sheet.sheet_properties.tabColor
        return None if self.visibility != "Visible" else f"#{colour.rgb[-6:]}" if colour else ""

    @tab_color.setter
    def tab_color(self, colour):
        self.sheet.sheet_properties.tabColor = f"FF{colour.lstrip('#')}" if colour else None

    def copy(self, position):
        if position != "End" or self.sheet.tables or self.sheet._charts or self.threads:
            raise NotModelled("copying a sheet elsewhere than to the end, or with tables, charts or threads")
        self.workbook.change_structure()
        book = self.workbook.book
        twin = book.copy_worksheet(self.sheet)
        twin.title, twin.freeze_panes = f"{self.name[:27]} (2)", self.sheet.freeze_panes
        for name, defined in (dict(book.defined_names) | dict(self.sheet.defined_names)).items():
            if name in self.sheet.defined_names or prefix_of(self.name) in defined.attr_text:
                twin.defined_names[name] = DefinedName(name, attr_text=defined.attr_text)
        rewrite_sheet(twin, naming(self.name, prefix_of(twin.title)))
        return self.workbook.worksheet_of(twin)


@members_of(WorksheetProtection)
class _:
    @property
    def options(self):
        stated = self.worksheet.sheet.protection
        mode = "None" if stated.selectUnlockedCells else "Unlocked" if stated.selectLockedCells else "Normal"
        return {option: not getattr(stated, name) for option, name in OPTIONS.items()} | {"selectionMode": mode}

    def protect(self, options=None, password=None):
        self.worksheet.workbook.cannot_undo()
        if self.protected:
            raise OfficeRefusal("InvalidOperation", "The sheet is already protected.")
        options = options or {}
        mode = options.get("selectionMode", "Normal")
        forbidden = {name: not options.get(option) for option, name in OPTIONS.items()}
        self.worksheet.sheet.protection = SheetProtection(
            sheet=True,
            selectLockedCells=mode != "Normal",
            selectUnlockedCells=mode == "None",
            password=password,
            **forbidden,
        )

    def unprotect(self, password=None):
        self.worksheet.workbook.cannot_undo()
        stated = self.worksheet.sheet.protection
        if stated.hashValue:
            raise NotModelled("a password in the newer form")
        if stated.password and stated.password != hash_password(password or ""):
            raise OfficeRefusal("InvalidArgument", "The password is not correct.")
        self.worksheet.sheet.protection = SheetProtection()


@members_of(NamedItem)
class _:
    comment = property(
        lambda self: self.defined.comment or "", lambda self, text: setattr(self.defined, "comment", text or None)
    )

    def delete(self):
        del self.collection.defined_names[self.name]


@members_of(NamedItemCollection)
class _:
    def get_item_or_null_object(self, name):
        if name in PrintName.SETTINGS and isinstance(self.owner, Worksheet):
            return PrintName.of(self.owner.sheet, name)
        return next((item for item in self.items if item.name.casefold() == name.casefold()), None)

    def add(self, name, reference, comment=None):
        if self.get_item_or_null_object(name):
            raise OfficeRefusal("ItemAlreadyExists", "A resource with the same name or identifier already exists.")
        self.defined_names[name] = DefinedName(name, comment=comment, attr_text=stored_formula(reference)[1:])
        return self.get_item(name)
