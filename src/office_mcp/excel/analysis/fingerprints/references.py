"""The cells that an operation points at by their address. Inserting rows or renaming a sheet does not update a stored
plan or a stored inverse, so the engine must notice when those cells have moved."""

from collections.abc import Iterable

from office_mcp.excel.cells.addresses import WHOLE_SHEET, Area, Ref, bounding_area, parse_areas
from office_mcp.excel.cells.axes import Axis, with_span
from office_mcp.excel.primitives.cell_styles import ApplyCellStyles
from office_mcp.excel.primitives.charts import PutChart, block_of
from office_mcp.excel.primitives.data_tables import PutDataTable
from office_mcp.excel.primitives.groups import SetOutlineLevels
from office_mcp.excel.primitives.names import SetName
from office_mcp.excel.primitives.page_setup import AREAS, PutPage, PutPageBreaks
from office_mcp.excel.primitives.pivots import PutPivotTable
from office_mcp.excel.primitives.sparklines import PutSparklines
from office_mcp.excel.primitives.tables import PutTable
from office_mcp.model.operation import Operation

_MOST_RANGES = 6


def _lines(sheet: str, axis: Axis, first: int, last: int) -> Ref:
    return Ref(sheet, with_span(WHOLE_SHEET, axis, (first, last)))


def _around(sheet: str, areas: Iterable[Area]) -> Ref | None:
    return Ref(sheet, bounding_area(found)) if (found := list(areas)) else None


def _pointed_at(operation: Operation) -> list[Ref | None]:
    match operation:
        case SetName(formula=str(formula)):
            return [block_of(formula)]
        case PutChart() if operation.source and operation.source.series:
            return [block_of(each.values) for each in (operation.source.series[0], operation.source.series[-1])]
        case PutTable() if operation.table and not operation.was:
            return [operation.table.ref]
        case PutPivotTable() if operation.plan:
            return [block_of(operation.plan.source)]
        case PutSparklines() if operation.groups:
            drawn = [data for group in operation.groups for data in group.data.values()]
            return [Ref.of(operation.range), *map(block_of, drawn[:1] + drawn[-1:])]
        case PutDataTable() if not operation.clears:
            sheet, results = operation.ref
            inputs = filter(None, (operation.table.row_input, operation.table.column_input))
            edged = results._replace(top=max(results.top - 1, 1), left=max(results.left - 1, 1))
            return [Ref(sheet, edged), *(Ref(sheet, Area.of(cell)) for cell in inputs)]
        case PutPage():
            given = (getattr(operation.page, name) for name in AREAS)
            return [_around(operation.sheet, parse_areas(each)) for each in given if each and not each.startswith("=")]
        case PutPageBreaks() if operation.before:
            return [_lines(operation.sheet, operation.axis, operation.before[0], operation.before[-1])]
        case SetOutlineLevels() if operation.spans:
            return [_lines(operation.sheet, operation.axis, operation.spans[0].first, operation.spans[-1].last)]
        case ApplyCellStyles():
            return [operation.ref]
    return []


def referred_ranges(operations: Iterable[Operation]) -> list[Ref]:
    """The first few ranges that these operations point at. Once one has run, its references follow their cells."""
    refs = dict.fromkeys(ref for operation in operations for ref in _pointed_at(operation) if ref)
    return list(refs)[:_MOST_RANGES]
