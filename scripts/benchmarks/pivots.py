"""How many pivot tables show the cells that Excel stored, once they have been refreshed in a closed file.

Usage: python scripts/benchmarks/pivots.py [FOLDER]

FOLDER holds workbooks that Excel saved, and is the shared corpus by default. calamine reads the cells. A pivot table
also differs if its source was edited after Excel last refreshed it.
"""

import contextlib
import math
import shutil
import sys
import tempfile
import zipfile
from collections import Counter
from pathlib import Path

from harness import ROOT, print_table
from python_calamine import CalamineWorkbook

from office_mcp.engine.engine import Engine
from office_mcp.engine.outcome import Call, Request
from office_mcp.errors import OfficeError
from office_mcp.excel.cells.addresses import Area
from office_mcp.excel.package.pivots.stored import pivot_index
from office_mcp.excel.package.reference_updates.drawings import pivot_area
from office_mcp.excel.package.workbook import Workbook
from office_mcp.ooxml.package import Package
from office_mcp.settings import Settings

Cells = dict[tuple[int, int], object]


def cells_of_pivots(path: Path) -> dict[tuple[str, str], Cells]:
    workbook, book, found = Workbook(Package.open(path.read_bytes())), CalamineWorkbook.from_path(path), {}
    for pivot in pivot_index(workbook).by_part.values():
        rows = book.get_sheet_by_name(pivot.sheet.name).to_python(skip_empty_area=False)
        area = pivot_area(workbook.package, pivot.part) or Area.at(1, 1)
        found[pivot.sheet.name, pivot.name] = {
            (row, column): value
            for row, line in enumerate(rows[area.top - 1 : area.bottom], area.top)
            for column, value in enumerate(line[area.left - 1 : area.right], area.left)
            if value != ""
        }
    return found


def agree(one: object, other: object) -> bool:
    if isinstance(one, int | float) and isinstance(other, int | float):
        return math.isclose(one, other, rel_tol=1e-9, abs_tol=1e-9)
    return one == other


def verdict(stored: Cells, computed: Cells) -> str:
    differing = [cell for cell in stored.keys() | computed.keys() if not agree(stored.get(cell), computed.get(cell))]
    if all(isinstance(stored.get(cell), str) and isinstance(computed.get(cell), str) for cell in differing):
        return "Only a caption or a label differs" if differing else "Every cell agrees"
    return "A figure or the shape differs"


def refresh(engine: Engine, path: Path) -> list[str]:
    stored = cells_of_pivots(path)
    try:
        changes = engine.edit(Call("benchmark"), Request(str(path), [{"op": "refresh_pivot_tables"}])).data["changes"]
    except OfficeError as error:
        return [f"Refused: {error.message}"] * len(stored)
    computed = cells_of_pivots(path)
    left = {(each["sheet"], each["name"]) for each in changes if each["kind"] == "pivot_refresh_requested"}
    return ["Left to Excel" if key in left else verdict(cells, computed[key]) for key, cells in stored.items() if cells]


def has_pivots(path: Path) -> bool:
    return zipfile.is_zipfile(path) and "xl/pivotTables/pivotTable1.xml" in zipfile.ZipFile(path).namelist()


def main() -> None:
    source = Path(sys.argv[1]) if sys.argv[1:] else ROOT.parent / "shared/corpus"
    verdicts = Counter[str]()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        settings = Settings.model_construct(allowed_roots=[folder], state_dir=folder / "state")
        with contextlib.closing(Engine(settings)) as engine:
            for path in filter(has_pivots, sorted(source.rglob("*.xlsx"))):
                verdicts.update(refresh(engine, shutil.copyfile(path, folder / "book.xlsx")))
    print_table(["Outcome", "Pivot tables"], [[outcome, count] for outcome, count in verdicts.most_common()])


if __name__ == "__main__":
    main()
