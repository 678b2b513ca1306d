"""Pivot tables. They are read from a saved copy, since SourceData is in R1C1 notation and the user's language."""

from office_mcp.com.applications import calculate_pending
from office_mcp.com.dispatch import OMITTED, ComObject
from office_mcp.com.handlers import on_com
from office_mcp.excel.cells.addresses import Area, Ref
from office_mcp.excel.com.pivot_settings import apply_settings
from office_mcp.excel.com.ranges import range_on, sheet_of, undone_on_failure
from office_mcp.excel.primitives.pivots import ChangePivot, PutPivotTable, RefreshPivot

_XL_DATABASE, _XL_VERSION_15 = 1, 5


def _new_cache(book: ComObject, source: str) -> ComObject:
    # Microsoft advises text here: a Range can give a type mismatch.
    address = Ref.of(source).absolute if "!" in source else source
    return book.child("PivotCaches").child("Create", _XL_DATABASE, address, _XL_VERSION_15)


def _delete(pivot: ComObject) -> None:
    """A pivot table has no Delete. It goes with its cells."""
    pivot.child("TableRange2").get("Clear")


@on_com(PutPivotTable)
def _put(book: ComObject, change: PutPivotTable) -> None:
    sheet = sheet_of(book, change.sheet)
    if (plan := change.plan) is None:
        _delete(sheet.child("PivotTables", change.name))
        return
    calculate_pending(book)
    cache = _new_cache(book, plan.source)
    pivot = cache.child("CreatePivotTable", range_on(sheet, Area.of(plan.at)), change.name, OMITTED, _XL_VERSION_15)
    with undone_on_failure(lambda: _delete(pivot)):
        # It would change the widths of the user's columns.
        pivot.put("HasAutoFormat", False)
        settings = plan.all_settings
        apply_settings(pivot, settings.model_copy(update={"layout": settings.layout or "tabular"}), is_new=True)


@on_com(ChangePivot)
def _change(book: ComObject, change: ChangePivot) -> None:
    calculate_pending(book)
    pivot = sheet_of(book, change.sheet).child("PivotTables", change.name)
    if change.source:
        pivot.get("ChangePivotCache", _new_cache(book, change.source))
    pivot.get("RefreshTable")
    apply_settings(pivot, change.settings)


@on_com(RefreshPivot)
def _refresh(book: ComObject, refresh: RefreshPivot) -> None:
    calculate_pending(book)
    sheet_of(book, refresh.sheet).child("PivotTables", refresh.name).get("RefreshTable")
