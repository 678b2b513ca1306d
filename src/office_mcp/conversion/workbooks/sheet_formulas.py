"""The formulas of one binary sheet. A cell may only point at a shared formula, an array formula or a data table."""

from office_mcp.conversion.binary import Cursor
from office_mcp.conversion.workbooks.binary_formulas import FormulaContext, Tokens
from office_mcp.conversion.workbooks.content import Formula, SheetContent
from office_mcp.excel.cells.addresses import Area, cell_name

Cell = tuple[int, int]
_POINTERS = (b"\x01", b"\x02")


class SheetFormulas:
    """Collects a sheet's formula records. Each group's record follows that of its first cell."""

    def __init__(self, context: FormulaContext, sheet: SheetContent) -> None:
        self._context = context
        self._sheet = sheet
        self._last: Cell = (1, 1)
        self._pointers: dict[Cell, Cell] = {}
        self._shared: dict[Cell, Tokens] = {}
        self._blocks: set[Cell] = set()

    def add(self, cell: Cell, stored: Tokens) -> None:
        self._last = cell
        if not stored.tokens.startswith(_POINTERS):
            self._sheet.formulas[cell] = Formula(self._context.text(stored, self._sheet.name, cell))
        elif self._context.is_xlsb:
            column = Cursor(stored.extra).number("I") + 1 if stored.extra else cell[1]
            self._pointers[cell] = Cursor(stored.tokens, 1).number("I") + 1, column
        else:
            row, column = Cursor(stored.tokens, 1).unpack("HH")
            self._pointers[cell] = row + 1, column + 1

    def add_shared(self, stored: Tokens) -> None:
        self._shared[self._pointers.get(self._last, self._last)] = stored

    def add_array(self, area: Area, stored: Tokens) -> None:
        text = self._context.text(stored, self._sheet.name, (area.top, area.left))
        self._add_block(area, Formula(text, f' t="array" ref="{area}"' if text else ""))

    def add_data_table(self, area: Area, first: Cell, second: Cell | None, by_row: bool) -> None:
        attributes = f' t="dataTable" ref="{area}" dt2D="{second is not None:d}" dtr="{by_row:d}"'
        attributes += f' r1="{cell_name(*first)}"' + (f' r2="{cell_name(*second)}"' if second else "")
        self._add_block(area, Formula(None, attributes))

    def _add_block(self, area: Area, formula: Formula) -> None:
        self._blocks.add(self._pointers.get(self._last, self._last))
        self._sheet.formulas[area.top, area.left] = formula

    def finish(self) -> None:
        for cell, group in self._pointers.items():
            if group in self._shared:
                text = self._context.text(self._shared[group], self._sheet.name, cell, shared=True)
                self._sheet.formulas[cell] = Formula(text)
            elif group not in self._blocks:
                self._sheet.formulas[cell] = Formula(None)
