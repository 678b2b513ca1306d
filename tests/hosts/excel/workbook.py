"""The workbook and its sheets. `Workbook.book` and `Worksheet.sheet` are openpyxl's objects."""

import io
import itertools
import re
import warnings

import openpyxl
from openpyxl.worksheet.page import PageMargins

from tests.hosts.excel import saving
from tests.hosts.excel.results import calculate, formula_of
from tests.hosts.officejs.batches import OfficeRefusal
from tests.hosts.profiles import COM, WINDOWS

VISIBILITY = {"visible": "Visible", "hidden": "Hidden", "veryHidden": "VeryHidden"}


class WorksheetProtection:
    def __init__(self, worksheet):
        self.worksheet = worksheet

    @property
    def protected(self):
        return bool(self.worksheet.sheet.protection.sheet)


class WorkbookProtection:
    def __init__(self, workbook):
        self.workbook = workbook

    @property
    def protected(self):
        security = self.workbook.book.security
        return bool(security and security.lockStructure)


class Worksheet:
    """`Workbook.worksheet_of` always gives the same one for a sheet, so other modules may keep state on it."""

    def __init__(self, workbook, sheet, id):
        self.workbook = workbook
        self.sheet = sheet
        self.id = id
        self.protection = WorksheetProtection(self)

    @property
    def name(self):
        return self.sheet.title

    @name.setter
    def name(self, name):
        self.workbook.change_structure()
        if name.casefold() != self.name.casefold():
            self.workbook.require_new_name(name)
        old, self.sheet.title = self.name, "~renaming~"
        self.sheet.title = name
        self.workbook.announce("renamed", self, old)

    @property
    def visibility(self):
        return VISIBILITY[self.sheet.sheet_state]

    @visibility.setter
    def visibility(self, visibility):
        self.workbook.change_structure()
        if visibility != "Visible":
            self._hand_over()
        self.sheet.sheet_state = next(state for state, word in VISIBILITY.items() if word == visibility)

    @property
    def position(self):
        return self.workbook.book.worksheets.index(self.sheet)

    @position.setter
    def position(self, position):
        self.workbook.change_structure()
        self.workbook.book.move_sheet(self.sheet, position - self.position)

    def activate(self):
        self.workbook.active = self

    def delete(self):
        self.workbook.change_structure()
        self._hand_over()
        self.workbook.announce("deleting", self)
        self.workbook.book.remove(self.sheet)

    def _hand_over(self):
        others = [each for each in self.workbook.worksheets.items if each is not self and each.visibility == "Visible"]
        if not others:
            raise OfficeRefusal("InvalidOperation", "A workbook must contain at least one visible worksheet.")
        if self.workbook.active is self:
            self.workbook.active = others[0]


class WorksheetCollection:
    def __init__(self, workbook):
        self.workbook = workbook

    @property
    def items(self):
        return [self.workbook.worksheet_of(sheet) for sheet in self.workbook.book.worksheets]

    def get_item_or_null_object(self, key):
        return next((each for each in self.items if key.casefold() in (each.name.casefold(), each.id)), None)

    def get_item(self, key):
        if (found := self.get_item_or_null_object(key)) is None:
            raise OfficeRefusal("ItemNotFound", "The requested resource doesn't exist.")
        return found

    def get_active_worksheet(self):
        return self.workbook.active

    def get_count(self):
        return len(self.items)

    def add(self, name):
        self.workbook.require_open_structure()
        self.workbook.require_new_name(name)
        sheet = self.workbook.book.create_sheet(name)
        # Excel's Normal margins, which 49 sheets that it saved in the corpus have. openpyxl's own are others.
        sheet.page_margins = PageMargins(left=0.7, right=0.7, top=0.75, bottom=0.75, header=0.3, footer=0.3)
        return self.workbook.worksheet_of(sheet)


class Application:
    def __init__(self, workbook):
        self.workbook = workbook
        self.calculations = []

    def calculate(self, kind):
        self.calculations.append(kind)
        self.workbook.calculated_formulas = {}
        self.workbook.changed()


class Workbook:
    profile = WINDOWS
    listeners = {}
    """For each event, what other modules run: `opened(workbook, content)`, `renamed(worksheet, old_name)`,
    `deleting(worksheet)`, `entering(range, cells_with_entries, afterwards)`, which may add functions to that list,
    `written(range)`, `exporting(workbook)` and `exported(workbook, parts)`, which may change that dict of bytes."""

    def __init__(self, path):
        content = path.read_bytes()
        with warnings.catch_warnings(action="ignore"):
            self.book = openpyxl.load_workbook(io.BytesIO(content), rich_text=True, keep_vba=path.suffix == ".xlsm")
        saving.unfold(self.book, content)
        self._worksheets = {}
        self._ids = itertools.count(1)
        self._results = None
        self._grouped = False
        self.auto_save = False
        self.calculated_formulas = {}
        """In manual calculation, by place: each formula with the result that it had when it was last calculated."""
        self.worksheets = WorksheetCollection(self)
        self.protection = WorkbookProtection(self)
        self.application = Application(self)
        self.active = self.worksheet_of(self.book.active if self.book.active in self.book.worksheets else None)
        self.announce("opened", self, content)

    @classmethod
    def on(cls, event):
        return lambda listener: cls.listeners.setdefault(event, []).append(listener) or listener

    def announce(self, event, *arguments):
        for listener in self.listeners.get(event, ()):
            listener(*arguments)

    def worksheet_of(self, sheet):
        sheet = sheet or self.book.worksheets[0]
        if sheet not in self._worksheets:
            self._worksheets[sheet] = Worksheet(self, sheet, f"{{sheet-{next(self._ids)}}}")
        return self._worksheets[sheet]

    def begin_batch(self, batch):
        self._grouped = bool(batch.options.get("mergeUndoGroup"))
        self.changed()
        if Application(self).calculation_mode == "Manual":
            assert self.results

    def changed(self):
        """Formulas are calculated again when a result is next read. Each batch starts with this."""
        self._results = None

    @property
    def results(self):
        if self._results is None:
            self._results = calculate(self.book)
            if self.profile is not COM:
                self._hold_results_back()
        return self._results

    def _hold_results_back(self):
        """In manual calculation only a formula that is entered is calculated (the typings on CalculationMode)."""
        if Application(self).calculation_mode != "Manual":
            self.calculated_formulas = {}
            return
        values = self._results.values
        for place in values:
            if formula := formula_of(place[0].cell(*place[1:])):
                if self.calculated_formulas.get(place, [None])[0] != formula:
                    self.calculated_formulas[place] = formula, values[place]
                values[place] = self.calculated_formulas[place][1]

    def cannot_undo(self):
        """For the members that learn.microsoft.com/office/dev/add-ins/excel/excel-add-ins-undo-capabilities lists."""
        if self._grouped:
            raise OfficeRefusal("UndoNotSupported", "The operation does not support undo.")

    def require_open_structure(self):
        if self.protection.protected:
            raise OfficeRefusal("AccessDenied", "The workbook's structure is protected.")

    def change_structure(self):
        self.cannot_undo()
        self.require_open_structure()
        self.changed()

    def require_new_name(self, name):
        if not 0 < len(name) <= 31 or re.search(r"[\\/?*:\[\]]|^'|'$", name):
            raise OfficeRefusal("InvalidArgument", "The argument is invalid or missing or has an incorrect format.")
        if name.casefold() in map(str.casefold, self.book.sheetnames):
            raise OfficeRefusal("ItemAlreadyExists", "A resource with the same name or identifier already exists.")

    def save(self, behavior=None):
        self.cannot_undo()
        self.save_to_disk()

    def export(self):
        self.book.active = self.active.sheet
        self.announce("exporting", self)
        self.changed()
        parts = saving.parts_with_results(self.book, self.results)
        self.announce("exported", self, parts)
        return saving.zipped(parts)
