"""Long filled columns take quicker paths, which must save what the cell-by-cell ones do."""

import shutil

import pytest
from openpyxl.formula.translate import Translator
from openpyxl.styles import Font
from openpyxl.worksheet.table import Table

from office_mcp.excel.formulas.relocation import Shift
from office_mcp.excel.package import rows as row_blocks
from office_mcp.excel.package.calculation import calculator, long_fill
from office_mcp.selftest.cases.excel.builders import formulas, values
from tests.excel.books import found, made, part, sheet_of, stored, with_rows

ROWS = range(2, 302)


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(row_blocks, "BLOCK_BYTES", 8000)
    monkeypatch.setattr(calculator, "LONG_RUN", 100)


def copied(formula, rows):
    return Translator(formula, "C2").translate_formula(f"C{2 + rows}")


def numbers(book):
    book.active.append(["Qty", "Price", "Total", "Other"])
    for row in ROWS:
        book.active.append([row, row / 4])
    book.active["F1"] = "=SUM(C2:D301)"


def awkward(book):
    numbers(book)
    sheet = book.active
    sheet["C7"], sheet["C8"], sheet["D9"], sheet["E250"], sheet["B11"] = "old", "=A8+1", True, 5, "text"
    sheet["C20"].font = sheet.row_dimensions[21].font = sheet.column_dimensions["D"].font = Font(bold=True)
    sheet.delete_rows(270, 40)
    for column in (1, 2):
        del sheet._cells[100, column]


def table(book):
    numbers(book)
    book.active.add_table(Table(displayName="Sales", ref="A1:D301"))


def shared(path):
    first = '<f t="shared" ref="C1:C320" si="0">A1+1</f>'
    cells = (first if row == 1 else '<f t="shared" si="0"/>' for row in range(1, 321))
    with_rows(
        path,
        "".join(
            f'<row r="{n}" spans="1:3"><c r="A{n}"><v>{n}</v></c><c r="C{n}">{formula}<v>{n + 1}</v></c></row>'
            for n, formula in enumerate(cells, 1)
        ),
    )


def saved(path):
    entered, results = sheet_of(path), sheet_of(path, results=True)
    return [
        (cell.coordinate, getattr(cell.value, "text", cell.value), cell.font.b, results[cell.coordinate].value)
        for row in entered.iter_rows()
        for cell in row
    ]


@pytest.mark.parametrize(
    ("make", "formula"),
    [
        (lambda path: made(path, numbers), "=A2*$B2"),
        (lambda path: made(path, numbers), '=IF($A2<9,"a&b_x0041_ 5%",IFS(TRUE,\nLOG10(A2)))'),
        (lambda path: made(path, awkward), "=$A2/$B2+SUM($A$2:$A2)"),
        (lambda path: made(path, table), "=[@Qty]*[@Price]"),
        (shared, "=$A2*2"),
        (made, "=ROW()"),
    ],
)
def test_a_long_fill_saves_what_short_ones_do(agent, folder, make, formula):
    make(whole := folder / "whole.xlsx")
    shutil.copy(whole, pieces := folder / "pieces.xlsx")
    before = saved(whole)
    agent.edit(whole, formulas("S!C2:D301", [[formula]]))
    fills = [formulas(f"S!C{top}:D{top + 49}", [[copied(formula, top - 2)]]) for top in ROWS[::50]]
    agent.edit(pieces, *fills)
    assert saved(whole) == saved(pieces)
    assert stored(whole, "C200") != [None]
    agent.undo(whole)
    assert saved(whole) == before


def mixed(book):
    """Rows that the whole-run calculation must leave to the solver, among ordinary ones."""
    kinds = [0.1, 0.2, 0.3, 0, -8, 1e308, "3", "x", True, None, 7]
    book.active.append([2, "Rate"])
    for row in ROWS:
        book.active.append([kinds[row % 11], kinds[row // 11 % 11], None, None, "3/4/2026" if row == 200 else row])
    book.active["C9"] = 0.2 * 8
    book.active["G1"] = "=COUNT(C2:D301)"


@pytest.mark.parametrize(
    ("edits", "whole_columns"),
    [
        ([formulas("C2:D301", [["=A2+B2-0.3*$A$1"]])], 1),
        ([formulas("C2:C301", [['=-A2%^B2&"!"']]), formulas("D2:D301", [["=IF(A2>B2,LEN(C2),A2/B2)"]])], 2),
        ([formulas("C2:C301", [["=A2"]]), values("F5", [[1]]), formulas("F6", [["=SUM(C2:C4)"]])], 1),
        ([values("A7", [[5]]), formulas("C2:C301", [["=A2=B2"]]), {"op": "insert_rows", "sheet": "S", "at": 1}], 1),
        ([formulas("C2:C301", [["=A2*B2"]]), values("A7", [[5]])], 0),
        ([formulas("C2:C301", [["=A2*B2"]]), values("C7", [[5]])], 0),
        ([formulas("C2:C301", [["=C1+1"]])], 0),
        ([formulas("C2:C301", [["=E2+0"]])], 0),
        ([formulas("C2:C301", [["=$G$1"]])], 0),
        ([formulas("C2:C301", [["=IFERROR(Commission(A2),1)"]])], 0),
    ],
)
def test_a_run_calculated_whole_gives_what_the_solver_does(agent, folder, monkeypatch, edits, whole_columns):
    calculate_whole, outcomes = long_fill.calculate_whole, []
    monkeypatch.setattr(long_fill, "calculate_whole", lambda *a: outcomes.append(calculate_whole(*a)) or outcomes[-1])
    agent.edit(whole := made(folder / "whole.xlsx", mixed), {"op": "recalculate"})
    shutil.copy(whole, solved := folder / "solved.xlsx")
    replies = [agent.edit(whole, *edits)]
    monkeypatch.setattr(calculator, "LONG_RUN", 1000)
    replies.append(agent.edit(solved, *edits))
    assert len(list(filter(None, outcomes))) == whole_columns
    assert part(whole) == part(solved)
    one, other = ([item | {"document": ""} for item in r.data["effects"] + r.data["warnings"]] for r in replies)
    assert one == other


def test_a_long_fill_from_a_formula_that_the_engine_gets_wrong_is_not_stored(agent, folder):
    path = made(folder / "book.xlsx", lambda book: [book.active.append([n]) for n in ROWS], B1=("=ROUND(A1*10,0)", 21))
    reply = agent.edit(path, formulas("B2:B300", [["=ROUND(A2*10,0)"]]))
    assert found(reply, "warnings", "not_calculated")[0]["count"] == 299
    assert stored(path, "B1", "B2", "B300") == [21, None, None]


@pytest.mark.parametrize("prepare", [lambda book: None, numbers, awkward])
@pytest.mark.parametrize(("column", "top"), [("B", 2), ("G", 150), ("A", 400)])
def test_a_long_grid_saves_what_short_ones_do(agent, folder, prepare, column, top):
    texts = ["plain", " a<b & c_x0041_ ", "two\nlines", 1e-7, "ü"]
    grid = [[row / 4, f"Item {row % 7}", texts[row % 5] if row > 150 else row] for row in range(200)]
    shutil.copy(whole := made(folder / "whole.xlsx", prepare), pieces := folder / "pieces.xlsx")
    agent.edit(whole, values(f"{column}{top}", grid))
    agent.edit(pieces, *(values(f"{column}{top + row}", grid[row : row + 50]) for row in range(0, 200, 50)))
    assert part(whole) == part(pieces)


def test_a_long_fill_is_checked(agent, folder):
    path = made(folder / "book.xlsx", table)
    assert "ROUND" in agent.refused(path, formulas("S!C2:C301", [["=ROUND(A2)"]])).message
    assert "table" in agent.refused(path, formulas("S!C2:C310", [["=[@Qty]*2"]])).message


@pytest.mark.parametrize(
    ("axis", "at", "count"), [("rows", 2, 3), ("rows", 150, 1), ("rows", 40, -1), ("rows", 3, -70), ("columns", 1, -1)]
)
def test_filled_columns_shift_as_each_formula_does(agent, folder, axis, at, count):
    texts = {3: "=A2*B2", 4: '=SUM(B$2:B2)&"<A2"', 5: "=SUM(B2:B9)+LOG10(B90)+$B$40"}

    def prepare(book):
        for row in ROWS:
            book.active.cell(row, 2, row)
            for column, text in texts.items():
                book.active.cell(row, column, copied(text, row - 2))

    path, shift = made(folder / "book.xlsx", prepare), Shift("S", axis, at, count)
    operation = f"{'insert' if count > 0 else 'delete'}_{axis}"
    agent.edit(path, {"op": operation, "sheet": "S", "at": at, "count": abs(count), "force": True})
    expected = [
        shift.formula(copied(text, row - 2), "S")
        for row in ROWS
        if axis == "columns" or shift.index(row)
        for text in texts.values()
    ]
    assert [cell.value for row in sheet_of(path).iter_rows() for cell in row if cell.data_type == "f"] == expected


def test_text_that_looks_like_an_attribute_survives(agent, folder):
    cell = '<c r="A{0}" t="inlineStr"><is><t>a spans="1:2"</t></is></c>'
    path = with_rows(folder / "book.xlsx", "".join(f'<row r="{n}" spans="1:1">{cell.format(n)}</row>' for n in ROWS))
    agent.edit(path, formulas("S!B2:B301", [["=LEN(A2)"]]))
    assert 'spans="1:1"' not in part(path)
    agent.edit(path, {"op": "insert_columns", "sheet": "S", "at": 1})
    assert stored(path, "B9", "C9") == ['a spans="1:2"', 13]
