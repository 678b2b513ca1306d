"""Reaching ranges, and moving grids in as few calls as their content allows."""

import contextlib
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import groupby
from typing import Any, TypeVar

from office_mcp.com.applications import restoring_on_exit, temporary_setting
from office_mcp.com.dispatch import ComObject
from office_mcp.errors import Code, OfficeError
from office_mcp.excel.cells.addresses import Area, Ref, column_letters

Key = TypeVar("Key", bound=Hashable)

_XL_SHEET_VISIBLE = -1


def find_sheet(book: ComObject, name: str) -> ComObject | None:
    try:
        return sheet_of(book, name)
    except OfficeError as error:
        if error.code is Code.ITEM_NOT_FOUND:
            return None
        raise


def worksheets(book: ComObject) -> dict[str, ComObject]:
    if "worksheets" not in book.kept:
        book.kept["worksheets"] = {sheet.get("Name"): sheet for sheet in book.items("Worksheets")}
    sheets: dict[str, ComObject] = book.kept["worksheets"]
    return sheets


def sheet_of(book: ComObject, name: str) -> ComObject:
    known = book.kept.get("worksheets", {}).get(name) or book.kept.get(("sheet", name))
    sheet = book.kept["sheet", name] = known or book.item("Worksheets", name)
    return sheet


def is_protected(book: ComObject, name: str) -> bool:
    if ("protected", name) not in book.kept:
        book.kept["protected", name] = sheet_of(book, name).get("ProtectContents")
    return bool(book.kept["protected", name])


def range_on(sheet: ComObject, area: Area) -> ComObject:
    """The Range object of an area. The latest is cached, since the next question is usually about it."""
    if area not in sheet.kept:
        sheet.kept = {area: sheet.child("Range", str(area))}
    cells: ComObject = sheet.kept[area]
    return cells


def area_of(cells: ComObject) -> Area:
    return Area.of(cells.get("Address"))


def range_at(book: ComObject, ref: Ref) -> ComObject:
    return range_on(sheet_of(book, ref.sheet), ref.area)


def lines_on(sheet: ComObject, axis: str, first: int, last: int) -> ComObject:
    """Whole rows or whole columns."""
    names = (first, last) if axis == "rows" else (column_letters(first), column_letters(last))
    return sheet.child("Range", "{}:{}".format(*names))


@contextlib.contextmanager
def keep_selection(book: ComObject) -> Iterator[None]:
    """Excel shows a sheet that it adds, copies or moves, but the user should stay where they are."""
    # Activating a sheet also brings its workbook to the front.
    front, active = book.child("Application").get("ActiveSheet"), book.child("ActiveSheet")
    with restoring_on_exit(lambda: [sheet.get("Activate") for sheet in (active, front) if sheet]):
        yield


@contextlib.contextmanager
def in_window(book: ComObject, name: str) -> Iterator[ComObject]:
    """Show a sheet for a moment, even a hidden one. Gives the window that shows it."""
    sheet = sheet_of(book, name)
    with contextlib.ExitStack() as stack:
        if sheet.get("Visible") != _XL_SHEET_VISIBLE:
            stack.enter_context(temporary_setting(sheet, "Visible", _XL_SHEET_VISIBLE))
        stack.enter_context(keep_selection(book))
        sheet.get("Activate")
        yield book.item("Windows", 1)


@contextlib.contextmanager
def with_active_cell(book: ComObject, cell: Ref) -> Iterator[None]:
    """Make a cell the active one for a moment."""
    with in_window(book, cell.sheet) as window:
        selection, active = window.child("RangeSelection"), window.child("ActiveCell")
        scrolled = {member: window.get(member) for member in ("ScrollRow", "ScrollColumn")}

        def go_back() -> None:
            selection.get("Select")
            active.get("Activate")
            for member, line in scrolled.items():
                window.put(member, line)

        with restoring_on_exit(go_back):
            range_at(book, cell).get("Select")
            yield


@contextlib.contextmanager
def undone_on_failure(undo: Callable[[], object]) -> Iterator[None]:
    """Call `undo` if the block fails, since a primitive's inverse might not recognise a half-made object."""
    try:
        yield
    except OfficeError:
        with restoring_on_exit(undo):
            raise


def grid(value: Any) -> Sequence[Sequence[Any]]:
    """A range's value as rows. Excel gives a single cell's value bare."""
    return value if isinstance(value, tuple) else ((value,),)


def formula_member(use: Callable[[str], Any]) -> Any:
    """The property to use for formulas. `Formula` would add an implicit intersection to a formula that spills, but
    older Excels have nothing else.
    """
    try:
        return use("Formula2")
    except OfficeError as error:
        if error.code is not Code.UNSUPPORTED_OPERATION:
            raise
    return use("Formula")


def uniform_parts(sheet: ComObject, area: Area, read: Callable[[ComObject], Any]) -> Iterator[tuple[Area, Any]]:
    """Parts of an area within which `read` gives one answer. Excel answers Null where cells differ, so the area is
    halved until they agree, by column first.
    """
    if (value := read(range_on(sheet, area))) is not None or area.size == 1:
        yield area, value
        return
    if area.width > 1:
        middle = area.left + area.width // 2
        halves = area._replace(right=middle - 1), area._replace(left=middle)
    else:
        middle = area.top + area.height // 2
        halves = area._replace(bottom=middle - 1), area._replace(top=middle)
    for half in halves:
        yield from uniform_parts(sheet, half, read)


def blocks_by_key(area: Area, keys: Sequence[Sequence[Key]]) -> Iterator[tuple[Area, Key]]:
    """Cover the cells whose key is true with rectangles of one key each."""
    growing: dict[tuple[int, int, Key], int] = {}
    for row, line in enumerate([*keys, ()], area.top):
        runs, left = {}, area.left
        for key, run in groupby(line):
            right = left + sum(1 for _ in run) - 1
            if key:
                runs[left, right, key] = growing.pop((left, right, key), row)
            left = right + 1
        yield from ((Area(top, left, row - 1, right), key) for (left, right, key), top in growing.items())
        growing = runs
