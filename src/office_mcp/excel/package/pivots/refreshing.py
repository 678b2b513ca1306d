"""Computing the pivot tables of a cache again in a workbook, with or without a change to one of them."""

import contextlib
from collections.abc import Iterator

from office_mcp.excel.package.cell_markup import BLANK
from office_mcp.excel.package.markup import R_ID, is_true
from office_mcp.excel.package.pivots.cells import Footprint, area_for, new_cells, require_room
from office_mcp.excel.package.pivots.charts import figures_area, follow_pivot_table, is_flat
from office_mcp.excel.package.pivots.definition import Definition
from office_mcp.excel.package.pivots.family import Family
from office_mcp.excel.package.pivots.report import page_places
from office_mcp.excel.package.pivots.stored import StoredPivot, maintaining_pivots, open_family
from office_mcp.excel.package.reference_updates.drawings import pivot_areas
from office_mcp.excel.package.sizes import widen_for_figures
from office_mcp.excel.package.workbook import Workbook


@contextlib.contextmanager
def recomputing(workbook: Workbook, pivot: StoredPivot, is_new: bool = False) -> Iterator[Family]:
    """Wrap an edit that loads the family from its source. Afterwards the cells of all its tables are written."""
    assert pivot.cache
    package = workbook.package
    with maintaining_pivots(workbook) as index:
        family, pivots = open_family(workbook, pivot, package.edit), index.by_cache[pivot.cache]
        footprints = [Footprint(each.sheet, family.tables[each.key], is_new) for each in pivots]
        yield family
        if records := family.cache.root.attrib.pop(R_ID, None):
            package.unrelate(pivot.cache, records)
        family.update_slicers()
        for each, before in zip(pivots, footprints, strict=True):
            _write(each, family, family.tables[each.key], before)


def _write(pivot: StoredPivot, family: Family, table: Definition, before: Footprint) -> None:
    sheet, report, old_body = pivot.sheet, family.report(table), figures_area(table)
    area = area_for(table, report)
    wanted = [area, *page_places(table, area).values()]
    if not all(map(before.holds, wanted)):
        require_room(sheet, wanted, before, [each for part, each in pivot_areas(sheet).items() if part != pivot.part])
    report.store(area)
    cells = dict.fromkeys(before.cells, BLANK) | dict(new_cells(sheet, report.cells(area), before.styles(table)))
    sheet.write((row, column, cell) for (row, column), cell in cells.items() if before.cells.get((row, column)) != cell)
    # Excel calls this "Autofit column widths on update".
    if is_true(table.root.get("useAutoFormatting")):
        widen_for_figures(sheet, cells)
    if area != before.area:
        sheet.workbook.calculation.pivot_table_resized()
    if table.root.get("chartFormat") and old_body != figures_area(table) and is_flat(table):
        follow_pivot_table(sheet, table)
