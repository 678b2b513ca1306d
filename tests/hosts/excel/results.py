"""What formulas give, according to IronCalc."""

import datetime
import re
import tempfile
import warnings
from dataclasses import dataclass, field
from pathlib import Path

import ironcalc
from openpyxl.utils import coordinate_to_tuple
from openpyxl.utils.datetime import to_excel
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.formula import ArrayFormula, DataTableFormula

# IronCalc cannot parse Sheet1!#REF!, which is a reference that gives #REF! ([MS-XLSX] 2.2.2, ref-constant).
DEAD_SHEET_CELL = re.compile(r"(?:'[^']+'|\w+)!#REF!")


class ErrorText(str):
    """An error, as opposed to text that reads like one."""


@dataclass
class Results:
    values: dict = field(default_factory=dict)
    """By (sheet, row, column): the results of formulas, and the cells that arrays fill."""
    spills: dict = field(default_factory=dict)
    """By the formula's (sheet, row, column): the last row and column that it fills."""


def constant(cell):
    """A cell's value as Excel holds it. openpyxl turns numbers with a date format into dates when it loads."""
    value = cell.value
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        return to_excel(value, cell.parent.parent.epoch)
    if cell.data_type == "e":
        return ErrorText(value)
    return value if value is None or isinstance(value, int | float) else str(value)


def formula_of(cell):
    if isinstance(cell.value, ArrayFormula):
        return cell.value.text
    if isinstance(table := cell.value, DataTableFormula):
        return "=TABLE({},{})".format(*(cell or "" for cell in _inputs_of(table)))
    return cell.value if cell.data_type == "f" and isinstance(cell.value, str) else None


def _inputs_of(table):
    """The row's input cell and the column's (ISO 29500-1, 18.3.1.40)."""
    return (table.r1, table.r2) if str(table.dtr) == "1" or str(table.dt2D) == "1" else (None, table.r1)


def _try_values(model, index, table):
    """A what-if table's results by row and column. Each is a formula on its edge, with the trial values entered."""
    area, (row_input, column_input) = CellRange(table.ref), _inputs_of(table)
    top, left, found = area.min_row - 1, area.min_col - 1, {}
    for row, column in area.cells:
        trials = {
            coordinate_to_tuple(cell): edge
            for cell, edge in ((row_input, (top, column)), (column_input, (row, left)))
            if cell
        }
        before = {cell: model.get_cell_content(index, *cell) for cell in trials}
        for cell, edge in trials.items():
            model.set_user_input(index, *cell, str(model.get_cell_value(index, *edge) or 0))
        model.evaluate()
        found[row, column] = _value(model, (index, top if column_input else row, left if row_input else column))
        for cell, content in before.items():
            model.set_user_input(index, *cell, content)
    model.evaluate()
    return found


def _value(model, place):
    value = model.get_cell_value(*place)
    if model.get_cell_type(*place) == ironcalc.CellType.ErrorValue:
        return ErrorText("#NAME?" if value in ("#ERROR!", "#N/IMPL!") else 0 if value == "#CIRC!" else value)
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e15 else value


def _model(book):
    if any(sheet.tables or sheet.defined_names for sheet in book.worksheets) or book.defined_names:
        # Only its loader knows tables, and names of every form.
        from tests.hosts.excel.saving import saved

        with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
            # The loader cannot find notes where openpyxl puts them, and takes its empty cells for zeros.
            cells = [(index, cell) for index, sheet in enumerate(book.worksheets) for cell in sheet._cells.values()]
            notes = {cell: cell._comment for _, cell in cells if cell.comment}
            for cell in notes:
                cell._comment = None
            (path := Path(folder, "book.xlsx")).write_bytes(saved(book))
            for cell, note in notes.items():
                cell._comment = note
            model = ironcalc.load_from_xlsx(str(path))
        for index, cell in cells:
            if cell.value is None:
                model.clear_cell_contents(index, cell.row, cell.column)
        return model
    model = ironcalc.create("book")
    model.rename_sheet(0, book.worksheets[0].title)
    for sheet in book.worksheets[1:]:
        model.add_sheet(sheet.title)
    for index, sheet in enumerate(book.worksheets):
        for (row, column), cell in sheet._cells.items():
            if cell.value is not None and cell.data_type != "f":
                value = constant(cell)
                setters = {str: model.update_cell_with_text, bool: model.update_cell_with_bool}
                setters[ErrorText] = model.set_user_input
                setters.get(type(value), model.update_cell_with_number)(index, row, column, value)
    return model


def calculate(book):
    sheets = book.worksheets
    formulas = [
        (index, cell) for index, sheet in enumerate(sheets) for cell in sheet._cells.values() if formula_of(cell)
    ]
    results = Results()
    if not formulas:
        return results
    model = _model(book)
    filled = set()
    tables = [(index, cell.value) for index, cell in formulas if isinstance(cell.value, DataTableFormula)]
    formulas = [(index, cell) for index, cell in formulas if not isinstance(cell.value, DataTableFormula)]
    for index, cell in formulas:
        if isinstance(cell.value, ArrayFormula):
            block = [each for row in cell.parent[f"{cell.coordinate}:{cell.value.ref.split(':')[-1]}"] for each in row]
            size = block[-1].column - cell.column + 1, block[-1].row - cell.row + 1
            model.set_user_array_formula(index, cell.row, cell.column, *size, cell.value.text)
            filled |= {(index, each.row, each.column) for each in block}
        else:
            model.set_user_input(index, cell.row, cell.column, DEAD_SHEET_CELL.sub("#REF!", cell.value))
            filled.add((index, cell.row, cell.column))
    model.evaluate()
    spilled = {
        place
        for place in model.get_all_cells()
        if place not in filled
        and getattr(sheets[place[0]]._cells.get(place[1:]), "value", None) is None
        and model.get_cell_value(*place) is not None
    }
    for place in filled | spilled:
        results.values[sheets[place[0]], *place[1:]] = _value(model, place)
    for index, table in tables:
        results.values |= {(sheets[index], *cell): value for cell, value in _try_values(model, index, table).items()}
    for index, row, column in sorted(((index, cell.row, cell.column) for index, cell in formulas), reverse=True):
        bottom, right = row, column
        while (index, bottom + 1, column) in spilled:
            bottom += 1
        while all((index, each, right + 1) in spilled for each in range(row, bottom + 1)):
            right += 1
        if (bottom, right) != (row, column):
            results.spills[sheets[index], row, column] = bottom, right
            spilled -= {(index, down, across) for down in range(row, bottom + 1) for across in range(column, right + 1)}
    return results
