"""Writing a chart's new data into an embedded workbook that holds more than the chart, and keeping all the rest."""

import copy
from dataclasses import replace
from itertools import count, zip_longest

from office_mcp.common.number_formats.dates import DAYS_TO_1904
from office_mcp.ooxml import xml
from office_mcp.ooxml.charts import workbook
from office_mcp.ooxml.charts.content import ChartData, Point
from office_mcp.ooxml.charts.dates import has_dates
from office_mcp.ooxml.charts.markup import R, point_text
from office_mcp.ooxml.charts.plots import parent_of, remove_children
from office_mcp.ooxml.charts.workbook import MAIN, Block, Cells, Layout, parse_reference
from office_mcp.ooxml.package import Package
from office_mcp.ooxml.xml import Element

X = f"{{{MAIN}}}"
_BOOK_TAIL = ["calcPr", "oleSize", "customWorkbookViews", "pivotCaches", "smartTagPr", "smartTagTypes", "webPublishing"]
_BOOK_TAIL += ["fileRecoveryPr", "webPublishObjects", "extLst"]


def _sheet_parts(book: Package) -> dict[str, str]:
    entries = book.xml(book.main_part).iter(f"{X}sheet")
    links = {each.get("name", ""): book.relationship(book.main_part, each.get(f"{R}id", "")) for each in entries}
    return {name: link.target for name, link in links.items() if link and link.target in book}


def holds_more(book: Package, shown: ChartData) -> bool:
    """Whether the workbook has another sheet, a formula, or a cell that the chart does not draw."""
    sheets = [book.xml(part) for part in _sheet_parts(book).values()]
    if len(sheets) != 1 or sheets[0].find(f".//{X}f") is not None:
        return bool(sheets)
    blocks = [block for block in _references(shown) if block]
    # The heading of a line counts as the chart's, though it refers to none above categories or bubbles' sizes.
    corner = (min((block.top for block in blocks), default=1), min((block.left for block in blocks), default=1))
    filled = (place for place, cell in (_cells_in(sheets[0]) or {}).items() if len(cell) and place != corner)
    return any(
        not any(b.top - 1 <= row <= b.bottom and b.left <= column <= b.right for b in blocks) for row, column in filled
    )


def _cells_in(sheet: Element) -> dict[tuple[int, int], Element] | None:
    """By row and column. None if the sheet leaves out the addresses, as the format allows."""
    found = {}
    for cell in sheet.iter(f"{X}c"):
        if (place := parse_reference(f"x!{cell.get('r')}")) is None or "r" not in parent_of(cell).attrib:
            return None
        found[place.top, place.left] = cell
    return found


def _layout_of(shown: ChartData) -> Layout | None:
    """Where the chart's cells lie, if they are one block with names before the values."""
    first = parse_reference(shown.series[0].values_reference or "") if shown.series else None
    for by_rows in (False, True) if first else ():
        assert first
        labels = 2 if shown.groups else 1
        top, left = (first.top - labels, first.left - 1) if by_rows else (first.top - 1, first.left - labels)
        layout = Layout(first.sheet, top, left, by_rows)
        if min(top, left) > 0 and _references(workbook.with_references(shown, layout)) == _references(shown):
            return layout
    return None


def _references(data: ChartData) -> list[Block | None]:
    texts = [data.categories_reference if data.categories else None]
    texts += [
        text for each in data.series for text in (each.name_reference, each.values_reference, each.sizes_reference)
    ]
    return [parse_reference(text or "") for text in texts]


def _write_cell(sheet: Element, cells: dict[tuple[int, int], Element], place: tuple[int, int], point: Point) -> None:
    row, column = place
    (fresh,) = xml.parse(
        f'<row xmlns="{MAIN}">{workbook.cell_markup(row, column, "" if point is None else point, 0)}</row>'
    )
    fresh.attrib.pop("s", "")
    if point is None:
        fresh[:] = []
        fresh.attrib.pop("t", "")
    # A new cell is formatted like the one before it.
    model = next((cells[each] for each in (place, (row - 1, column), (row, column - 1)) if each in cells), fresh)
    if style := model.get("s"):
        fresh.set("s", style)
    if place in cells:
        parent_of(cells[place]).replace(cells[place], fresh)
    else:
        rows = next(sheet.iter(f"{X}sheetData"))
        if (line := rows.find(f"{X}row[@r='{row}']")) is None:
            line = rows.makeelement(f"{X}row", r=str(row))
            rows.insert(sum(int(each.get("r", "0")) < row for each in rows), line)
        line.attrib.pop("spans", "")
        line.insert(sum((row, before) in cells for before in range(1, column)), fresh)
    cells[place] = fresh


def _extent(cells: Cells) -> str:
    return ":".join(workbook.address(*corner) for corner in (min(cells), max(cells)))


def _fit_table(table: Element, new: Cells) -> None:
    """Excel calls a file damaged if a table's columns are not named as its header cells are."""
    top, left = min(new)
    names = [point for (row, column), (point, _) in sorted(new.items()) if row == top and column > left]
    for each in (table, *table.iterfind(f"{X}autoFilter")):
        each.set("ref", _extent(new))
    remove_children(table, "sortState")
    columns = next(table.iter(f"{X}tableColumns"))
    ids = count(max(int(each.get("id", "0")) for each in columns) + 1)
    for column, name in list(zip_longest(columns[1:], names)):
        if name is None:
            columns.remove(column)
        elif column is None:
            columns.append(columns.makeelement(f"{X}tableColumn", id=str(next(ids)), name=point_text(name)))
        else:
            column.set("name", point_text(name))
    columns.set("count", str(len(columns)))


def _can_follow(table: Element, old: Cells, data: ChartData) -> bool:
    names = [each.name for each in data.series]
    first = next((each.get("name", "") for each in table.iter(f"{X}tableColumn")), "")
    plain = all(name and name.isprintable() and "_x" not in name for name in names)
    distinct = len({name.casefold() for name in (first, *names)}) > len(names)
    one_column_each = not data.groups and not any(each.sizes for each in data.series)
    return table.get("ref") == _extent(old) and plain and distinct and one_column_each


def _write_in_place(book: Package, shown: ChartData, data: ChartData) -> Layout | None:
    """Returns None, having written nothing, if that would overwrite other content or mislead a formula."""
    layout, parts = _layout_of(shown), _sheet_parts(book)
    if layout is None or layout.sheet not in parts or has_dates(shown) != has_dates(data):
        return None
    part = parts[layout.sheet]
    sheet, old, new = book.xml(part), workbook.cells_of(shown, layout), workbook.cells_of(data, layout)
    if (cells := _cells_in(sheet)) is None or bool(shown.groups) != bool(data.groups):
        return None
    formulas = [each.text or "" for other in parts.values() for each in book.xml(other).iter(f"{X}f")]
    formulas += [each.text or "" for each in book.xml(book.main_part).iter(f"{X}definedName")]
    names, wanted = ([each.name for each in side.series] for side in (shown, data))
    tables = [link.target for link in book.relationships(part, "table")]
    obstacles = (
        any(place in cells and cells[place].find(f"{X}f") is not None for place in old),
        any(place in cells and len(cells[place]) for place in new.keys() - old.keys()),
        formulas and any(name in wanted and wanted.index(name) != at for at, name in enumerate(names)),
        names != wanted[: len(names)] and any("[" in formula for formula in formulas),
        tables and (layout.by_rows or not all(_can_follow(book.xml(table), old, data) for table in tables)),
    )
    if any(obstacles):
        return None
    book.edit(part)
    for place in sorted(old.keys() | new.keys()):
        point = new[place][0] if place in new else None
        if place != min(old) and point != (old[place][0] if place in old else None):
            _write_cell(sheet, cells, place, point)
    remove_children(sheet, "dimension")
    for table in tables:
        _fit_table(book.edit(table), new)
    _blank_unused_strings(book)
    if formulas:
        xml.child_in_order(book.edit(book.main_part), f"{X}calcPr", _BOOK_TAIL).set("fullCalcOnLoad", "1")
    return layout


def _blank_unused_strings(book: Package) -> None:
    """The words that were replaced must not stay in the file."""
    if (part := book.related(book.main_part, "sharedStrings")) is None:
        return
    sheets = map(book.xml, _sheet_parts(book).values())
    used = {cell.findtext(f"{X}v") for sheet in sheets for cell in sheet.iterfind(f".//{X}c[@t='s']")}
    for index, item in enumerate(book.edit(part).iterfind(f"{X}si")):
        if str(index) not in used:
            item[:] = [item.makeelement(f"{X}t")]


def _add_styles(book: Package, codes: set[str]) -> dict[str, int]:
    """The index of a cell style for each number format."""
    indexes = dict.fromkeys(codes, 0)
    part = book.related(book.main_part, "styles")
    if part is None or (styles := book.xml(part).find(f"{X}cellXfs")) is None or not len(styles):
        return indexes
    for code in sorted(codes - {"General"}):
        formats = xml.child_in_order(
            book.edit(part), f"{X}numFmts", ["numFmts", "fonts", "fills", "borders", "cellXfs"]
        )
        taken = (int(each.get("numFmtId", "0")) + 1 for each in book.xml(part).iter(f"{X}numFmt"))
        id = str(max([workbook.FIRST_CUSTOM_FORMAT, *taken]))
        formats.append(formats.makeelement(f"{X}numFmt", numFmtId=id, formatCode=code))
        indexes[code] = len(styles)
        styles.append(copy.deepcopy(styles[0]))
        styles[-1].attrib.update({"numFmtId": id, "applyNumberFormat": "1"})
        for each in (formats, styles):
            each.set("count", str(len(each)))
    return indexes


def _write_new_sheet(book: Package, data: ChartData) -> Layout:
    entries = next(book.edit(book.main_part).iter(f"{X}sheets"))
    taken = {each.get("name", "").casefold() for each in entries}
    layout = Layout(next(name for number in count(1) if (name := f"ChartData{number}").casefold() not in taken))
    cells = workbook.cells_of(data, layout)
    part = book.free_name("xl/worksheets/sheet{}.xml")
    markup = workbook.sheet_markup(cells, _add_styles(book, {code for _, code in cells.values()}))
    book.put(part, xml.parse(markup), workbook.SHEET_TYPE)
    number = max(int(each.get("sheetId", "0")) for each in entries) + 1
    link = {"name": layout.sheet, "sheetId": str(number), f"{R}id": book.relate(book.main_part, part, "worksheet")}
    entries.append(entries.makeelement(f"{X}sheet", link))
    return layout


def write_data(book: Package, shown: ChartData, data: ChartData) -> Layout:
    """Put `data` where `shown` was, or else on a new sheet. Returns where it now is."""
    date1904 = any(each.get("date1904") in ("1", "true") for each in book.xml(book.main_part).iter(f"{X}workbookPr"))
    if has_dates(data) and date1904 != data.date1904:
        shift = -DAYS_TO_1904 if date1904 else DAYS_TO_1904
        data = replace(
            data, categories=[each + shift if isinstance(each, int | float) else each for each in data.categories]
        )
    return _write_in_place(book, shown, data) or _write_new_sheet(book, data)
