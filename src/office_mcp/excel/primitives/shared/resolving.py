"""Finding the cells that a caller means."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from office_mcp.errors import Code, OfficeError
from office_mcp.excel.cells.addresses import MAX_ROWS, Area, Ref, no_such_sheet, parse_area, quoted_sheet, split_sheet
from office_mcp.excel.cells.names import DefinedName
from office_mcp.excel.cells.tables import TablePlace
from office_mcp.excel.formulas.structured import table_area
from office_mcp.excel.formulas.tokens import tokens
from office_mcp.excel.primitives.workbook import Book, BookState, Names, TablePlaces, UsedRange
from office_mcp.model.arguments import nearest
from office_mcp.model.document import Document, Probe

_FORMS = "Use a form such as B2, B2:D9, B:D, 2:9, 'My sheet'!B2, a defined name, a table's name or Table[Column]."
# Commas within a sheet's quotes or a table's brackets separate nothing.
_LISTED_RANGE = re.compile(r"(?:'[^']*'|\[(?:\[[^\]]*\]|[^\]])*+\]|[^,])+")


def sheet_named(document: Document, name: str | None) -> str:
    """The sheet's name as the workbook spells it. None means the active sheet."""
    return document.read(Book()).sheet(name).name


def resolve(document: Document, range: str, also: Callable[[Ref], Sequence[Probe[Any]]] = lambda ref: ()) -> Ref:
    """An address, a defined name, a table (all of it) or `Table[Column]`. Without a sheet, the active one.

    `also` gives the probes that the caller will read next. For an address with its sheet they share the trip to an
    open workbook that checks the sheet.
    """
    sheet, rest = split_sheet(range.strip().removeprefix("="))
    area = parse_area(rest)
    if sheet and area and document.is_live:
        document.read_all([Book(), *also(Ref(sheet, area))])
    book = document.read(Book())
    if area:
        return Ref(book.sheet(sheet).name, area)
    return _resolve_name(document, book, sheet and book.sheet(sheet).name, rest)


def resolve_areas(document: Document, ranges: str, sheet: str | None = None) -> list[Ref]:
    """Like `resolve`, for ranges with commas between them, and for a name that stands for several areas.

    An address without a sheet is on that of the range before it. The first is on `sheet`, or else the active one.
    """
    text, refs = ranges.strip().removeprefix("="), list[Ref]()
    # A sheet's name may have commas, and callers may leave its quotes out.
    whole = "," not in text or document.read(Book()).sheet_for_text(split_sheet(text)[0] or text)
    is_single = whole and "," not in (split_sheet(text)[1] if split_sheet(text)[0] else "")
    for part in [text] if is_single else [each.strip() for each in _LISTED_RANGE.findall(text)] or [text]:
        if areas := _areas_of_name(document, part, sheet):
            refs += areas
        else:
            refs.append(resolve(document, f"{quoted_sheet(sheet)}!{part}" if sheet and parse_area(part) else part))
        sheet = refs[-1].sheet
    return refs


def _areas_of_name(document: Document, text: str, sheet: str | None) -> list[Ref]:
    """Empty unless the text is a defined name for a list of areas."""
    owner, name = split_sheet(text)
    if parse_area(name):
        return []
    book = document.read(Book())
    found = _find_name(document.read(Names()).names, name, owner or sheet, book.active)
    parts = [each for each in tokens(found.formula[1:]) if each.text != ","] if found else []
    if not all(each.kind == "reference" and book.find(each.sheet or "") for each in parts):
        return []
    return [Ref(book.sheet(each.sheet).name, Area.of(each.body)) for each in parts]


def one_cell(document: Document, cell: str) -> Ref:
    if (ref := resolve(document, cell)).area.size > 1:
        fix = "Name one cell; for merged cells, the top-left one."
        raise OfficeError(Code.INVALID_ARGUMENT, "That is more than one cell.", quote=str(ref), fix=fix)
    return ref


def _resolve_name(document: Document, book: BookState, sheet: str | None, text: str) -> Ref:
    document.read_all(list[Probe[Any]]([Names(), TablePlaces()]))
    names, tables = document.read(Names()).names, document.read(TablePlaces()).tables
    if found := _find_name(names, text, sheet, book.active):
        parts = tokens(found.formula[1:])
        if len(parts) == 1 and parts[0].kind == "reference" and (owner := book.find(parts[0].sheet or book.active)):
            return Ref(owner.name, Area.of(parts[0].body))
        if len(parts) != 1 or parts[0].kind != "table":
            meant = {found.name: found.formula}
            raise OfficeError(Code.INVALID_ARGUMENT, "That name is not one range of cells.", quote=meant, fix=_FORMS)
        text = parts[0].text
    if part := _find_table_part(tables, text):
        return part
    if not sheet and (whole := book.sheet_for_text(text)):
        return Ref(whole.name, document.read(UsedRange(sheet=whole.name)).area or Area.at(1, 1))
    if "!" in text:
        raise no_such_sheet(text, [each.name for each in book.sheets])
    known = [name.name for name in names if not name.hidden] + [table.name for table in tables]
    raise _unknown_range(text, known)


def _find_name(names: Sequence[DefinedName], text: str, sheet: str | None, active: str) -> DefinedName | None:
    """The sheet's own name comes first, then the workbook's, and without a sheet the only local one."""
    alike = [name for name in names if name.name.casefold() == text.casefold()]
    if fitting := [name for scope in (sheet or active, None) for name in alike if name.sheet == scope]:
        return fitting[0]
    if sheet or not alike:
        return None
    if len(alike) > 1:
        quote = [f"{name.sheet}!{name.name}" for name in alike]
        raise OfficeError(Code.AMBIGUOUS_TARGET, "Several sheets have a name of their own like that.", quote=quote)
    return alike[0]


def _find_table_part(tables: Sequence[TablePlace], text: str) -> Ref | None:
    """The cells of `Table` or `Table[Column]`. None if there is no such table, and raises if it has no such part."""
    head, bracket, rest = text.partition("[")
    for table in tables:
        if table.name.casefold() == head.casefold():
            if area := table_area(table, bracket + rest) if bracket else table.ref.area:
                return Ref(table.sheet, area)
            raise OfficeError(Code.ITEM_NOT_FOUND, "The table has no such part.", quote={"columns": table.columns})
    return None


def _unknown_range(text: str, known: list[str]) -> OfficeError:
    is_a_name = [token.kind for token in tokens(text)] in (["name"], ["table"])
    return OfficeError(
        Code.ITEM_NOT_FOUND if is_a_name else Code.INVALID_ARGUMENT,
        f"That is neither one block of cells within A1:XFD{MAX_ROWS} nor a name that the workbook has.",
        quote={"range": text} | ({"nearest_name": nearest(text, known)} if known else {}),
        fix=_FORMS,
    )


def up_to_last_used(document: Document, ref: Ref) -> Ref:
    """The range from its own first cell to the last of its rows and columns that the sheet uses."""
    used = within_used(document, ref)
    return Ref(ref.sheet, used.area._replace(top=ref.area.top, left=ref.area.left) if used else ref.area.corner)


def within_used(document: Document, ref: Ref) -> Ref | None:
    """The part of a range, such as a whole column, that lies inside the sheet's used range."""
    used = document.read(UsedRange(sheet=ref.sheet)).area
    area = used and used.intersection(ref.area)
    return Ref(ref.sheet, area) if area else None
