"""Dropping the formulas and names that were not read, or that would not work in the conversion."""

from collections.abc import Set

from office_mcp.conversion.workbooks.content import Name, WorkbookContent
from office_mcp.excel.cells.addresses import cell_name, quoted_sheet
from office_mcp.excel.formulas.grammar import syntax_fault
from office_mcp.excel.formulas.spelling import from_file
from office_mcp.excel.formulas.tokens import tokens, without_row_numbers

_CELLS_LISTED = 20


def _works(formula: str, lost_names: Set[str], sheets: Set[str]) -> bool:
    """Excel calls a file damaged if it cannot parse one formula."""
    for token in tokens(formula):
        if token.kind in ("name", "function") and token.body.rstrip("(").casefold() in lost_names:
            return False
        if token.sheet and token.sheet != "#REF" and not set(token.sheet.casefold().split(":")) <= sheets:
            return False
    return syntax_fault(from_file(formula)) is None


def _working_names(workbook: WorkbookContent, sheets: Set[str]) -> tuple[list[Name], set[str]]:
    """The names that can be kept, and those that cannot. A name that uses a lost one is lost too."""
    names = list({(name.name.casefold(), name.sheet): name for name in workbook.names}.values())
    lost: set[str] = set()
    while failing := [name for name in names if not name.formula or not _works(name.formula, lost, sheets)]:
        lost.update(name.name.casefold() for name in failing)
        workbook.left_out["names"] += sum(not name.hidden and not name.name.startswith("_xlnm.") for name in failing)
        names = [name for name in names if name not in failing]
    return names, lost


def drop_unusable_formulas(workbook: WorkbookContent) -> list[str]:
    """Leave such cells with their stored results, and return the first of them."""
    sheets = {sheet.name.casefold() for sheet in workbook.sheets}
    workbook.names, lost_names = _working_names(workbook, sheets)
    verdicts: dict[str, bool] = {}

    def works(formula: str) -> bool:
        shape = formula if lost_names else without_row_numbers(formula)
        if shape not in verdicts:
            verdicts[shape] = _works(formula, lost_names, sheets)
        return verdicts[shape]

    dropped = []
    for sheet in workbook.sheets:
        for cell, formula in list(sheet.formulas.items()):
            if not (works(formula.text) if formula.text else formula.attributes):
                del sheet.formulas[cell]
                dropped.append(f"{quoted_sheet(sheet.name)}!{cell_name(*cell)}")
    workbook.left_out["formulas"] += len(dropped)
    return dropped[:_CELLS_LISTED]
