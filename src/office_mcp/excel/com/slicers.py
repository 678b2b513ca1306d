"""The slicers of pivot tables through COM."""

from office_mcp.com.applications import calculate_pending
from office_mcp.com.dispatch import OMITTED, ComObject
from office_mcp.com.handlers import on_com
from office_mcp.errors import Code, OfficeError
from office_mcp.excel.com.drawings import place_shape
from office_mcp.excel.com.ranges import sheet_of, undone_on_failure
from office_mcp.excel.primitives.slicers import PutSlicer


def _find(book: ComObject, name: str) -> ComObject:
    for cache in book.items("SlicerCaches"):
        for slicer in cache.items("Slicers"):
            if slicer.get("Name") == name:
                return slicer
    raise OfficeError(Code.ITEM_NOT_FOUND, "There is no such slicer.", quote=name)


def _set(sheet: ComObject, slicer: ComObject, put: PutSlicer) -> None:
    if put.caption:
        slicer.put("Caption", put.caption)
    place_shape(sheet, slicer, put.box)
    if put.selected is not None:
        cache = slicer.child("SlicerCache")
        cache.get("ClearManualFilter")
        for item in cache.items("SlicerItems") if put.selected else ():
            if item.get("Name") not in put.selected:
                item.put("Selected", False)


@on_com(PutSlicer)
def _put(book: ComObject, put: PutSlicer) -> None:
    sheet = sheet_of(book, put.sheet)
    pivots = [sheet_of(book, each.sheet).child("PivotTables", each.name) for each in put.pivot_tables]
    if pivots and (put.field or put.delete or put.selected is not None):
        calculate_pending(book)
        pivots[0].get("RefreshTable")
    if put.field:
        cache = book.child("SlicerCaches").child("Add2", pivots[0], put.field)
        with undone_on_failure(lambda: cache.get("Delete")):
            slicer = cache.child("Slicers").child("Add", sheet, OMITTED, put.name)
            for pivot in pivots[1:]:
                cache.child("PivotTables").get("AddPivotTable", pivot)
            _set(sheet, slicer, put)
    elif put.delete:
        _find(book, put.name).get("Delete")
    else:
        _set(sheet, _find(book, put.name), put)
