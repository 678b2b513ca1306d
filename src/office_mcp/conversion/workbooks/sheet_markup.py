"""The part of one converted worksheet."""

import math
from collections import defaultdict
from collections.abc import Iterator

from office_mcp.conversion.workbooks.content import CellValue, ErrorValue, Formula, RowOrColumn, SheetContent, Table
from office_mcp.conversion.workbooks.escaping import attribute_markup, text_markup
from office_mcp.excel.cells.addresses import Area, cell_name
from office_mcp.excel.package.markup import MAIN
from office_mcp.ooxml.text import escape


def _cell(name: str, value: CellValue, style: int, formula: Formula | None, strings: dict[str, int]) -> str:
    if isinstance(value, float) and not math.isfinite(value):
        value = ErrorValue("#NUM!")
    kind, stored = "", ""
    if isinstance(value, ErrorValue):
        kind, stored = "e", value.code
    elif isinstance(value, bool):
        kind, stored = "b", str(int(value))
    elif isinstance(value, str):
        kind, stored = ("str", text_markup(value)) if formula else ("s", str(strings.setdefault(value, len(strings))))
    elif value is not None:
        stored = repr(value).removesuffix(".0")
    attributes = (f' s="{style}"' if style else "") + (f' t="{kind}"' if kind else "")
    content = f"<f{formula.attributes}>{escape(formula.text or '')}</f>" if formula else ""
    content += "" if value is None else f"<v>{stored}</v>"
    return f'<c r="{name}"{attributes}>{content}</c>' if content else f'<c r="{name}"{attributes}/>'


def _shared_attributes(settings: RowOrColumn) -> str:
    return (' hidden="1"' if settings.hidden else "") + (f' outlineLevel="{settings.level}"' if settings.level else "")


def _iter_rows(sheet: SheetContent, styles: list[int], strings: dict[str, int]) -> Iterator[str]:
    columns: dict[int, list[int]] = defaultdict(list)
    for row, column in sheet.cells:
        columns[row].append(column)
    for row in sorted(columns.keys() | sheet.rows.keys()):
        settings = sheet.rows.get(row, RowOrColumn())
        attributes = f' s="{styles[settings.style]}" customFormat="1"' if settings.style else ""
        attributes += f' ht="{settings.size:g}" customHeight="1"' if settings.size else ""
        yield f'<row r="{row}"{attributes}{_shared_attributes(settings)}>'
        for column in sorted(columns[row]):
            value, style = sheet.cells[row, column]
            formula = sheet.formulas.get((row, column))
            yield _cell(cell_name(row, column), value, styles[style] if style < len(styles) else 0, formula, strings)
        yield "</row>"


def _view(sheet: SheetContent, is_active: bool) -> str:
    rows, columns = sheet.frozen
    pane = ""
    if rows or columns:
        splits = (f' xSplit="{columns}"' if columns else "") + (f' ySplit="{rows}"' if rows else "")
        corner = ("bottom" if rows else "top") + ("Right" if columns else "Left")
        pane = f'<pane{splits} topLeftCell="{cell_name(rows + 1, columns + 1)}" activePane="{corner}" state="frozen"/>'
    attributes = ("" if sheet.gridlines else ' showGridLines="0"') + (' tabSelected="1"' if is_active else "")
    return f'<sheetViews><sheetView{attributes} workbookViewId="0">{pane}</sheetView></sheetViews>'


def _columns(sheet: SheetContent, styles: list[int]) -> str:
    entries = [
        f'<col min="{first}" max="{last}" width="{settings.size or sheet.default_width or 9:g}" customWidth="1"'
        f' style="{styles[settings.style]}"{_shared_attributes(settings)}/>'
        for first, last, settings in sheet.columns
    ]
    default = (
        f'<sheetFormatPr defaultColWidth="{sheet.default_width:g}" defaultRowHeight="15"/>'
        if sheet.default_width
        else ""
    )
    return default + (f"<cols>{''.join(entries)}</cols>" if entries else "")


def _merges(sheet: SheetContent) -> str:
    entries = [f'<mergeCell ref="{area}"/>' for area in dict.fromkeys(sheet.merges) if area.size > 1]
    return f"<mergeCells>{''.join(entries)}</mergeCells>" if entries else ""


def sheet_content_markup(sheet: SheetContent, is_active: bool, styles: list[int], strings: dict[str, int]) -> str:
    """The sheet's elements up to its merges. Its texts are added to `strings`."""
    rows = "".join(_iter_rows(sheet, styles, strings))
    return f"{_view(sheet, is_active)}{_columns(sheet, styles)}<sheetData>{rows}</sheetData>{_merges(sheet)}"


def table_markup(table: Table, id: int) -> str:
    name, area = attribute_markup(table.name), table.area
    filtered = Area(area.top, area.left, area.bottom - table.total_rows, area.right)
    columns = [f'<tableColumn id="{at}" name="{attribute_markup(each)}"/>' for at, each in enumerate(table.columns, 1)]
    return (
        f'<table xmlns="{MAIN}" id="{id}" name="{name}" displayName="{name}" ref="{area}" '
        f'headerRowCount="{table.header_rows}" totalsRowCount="{table.total_rows}">'
        + (f'<autoFilter ref="{filtered}"/>' if table.header_rows else "")
        + f'<tableColumns count="{len(columns)}">{"".join(columns)}</tableColumns>'
        + (f'<tableStyleInfo name="{attribute_markup(table.style)}" showRowStripes="1"/>' if table.style else "")
        + "</table>"
    )
