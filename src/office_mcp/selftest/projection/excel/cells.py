"""Values, formulas and number formats."""

from typing import Any

from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.formula import ArrayFormula, DataTableFormula

from office_mcp.model.arguments import Json


def _text_of(array: Any) -> str:
    if isinstance(array, ArrayFormula):
        return str(array.text)
    inputs = (array.r1, array.r2 or "") if str(array.dtr) == "1" else ("", array.r1)
    return "=TABLE({},{})".format(*inputs)


def entries(sheet: Any) -> Json:
    """Formulas stand as ("f", text) and errors as ("e", code). What arrays fill are results, and are left out."""
    cells = [cell for cell in sheet._cells.values() if cell.value not in (None, "")]
    arrays = {cell.coordinate: cell.value for cell in cells if isinstance(cell.value, ArrayFormula | DataTableFormula)}
    filled = {place for array in arrays.values() for place in CellRange(array.ref).cells}
    found = {
        cell.coordinate: (cell.data_type, cell.value) if cell.data_type in "fe" else cell.value
        for cell in cells
        if (cell.row, cell.column) not in filled
    }
    return found | {address: ("f", _text_of(array)) for address, array in arrays.items()}


def facts(workbook: Any, content: bytes) -> Json:
    return {
        "sheets": workbook.sheetnames,
        "cells": {sheet.title: entries(sheet) for sheet in workbook.worksheets},
        "number_formats": {
            sheet.title: {c.coordinate: c.number_format for c in sheet._cells.values() if c.number_format != "General"}
            for sheet in workbook.worksheets
        },
    }
