"""What refers to a sheet as a whole, when that sheet is renamed or deleted."""

import re
from collections.abc import Callable, Iterator

from office_mcp.errors import Code, OfficeError
from office_mcp.excel.cells.addresses import Ref, quoted_sheet
from office_mcp.excel.formulas import references
from office_mcp.excel.package.elements import discard
from office_mcp.excel.package.formula_sites import related_parts
from office_mcp.excel.package.markup import R_ID, X
from office_mcp.excel.package.mentions import cell_formulas, is_mentioned
from office_mcp.excel.package.reference_updates.drawings import drop_volatile_topics
from office_mcp.excel.package.reference_updates.slicers import controls_serving_only, remove_control
from office_mcp.excel.package.reference_updates.tables import structured_rewriter
from office_mcp.excel.package.reference_updates.workbook import Dependent, dependents_of, rewrite_everywhere
from office_mcp.excel.package.workbook import Sheet, Workbook
from office_mcp.ooxml.package import Package
from office_mcp.ooxml.xml import Element

_PIVOT_NAME = re.compile(r"(\[[^\]]*\])?(?:'((?:[^']|'')+)'|(.+))(![^!]+)")


def mentions_in_text(workbook: Workbook, name: str) -> Iterator[str]:
    """The cells whose formula builds a reference to the sheet out of text."""
    builds_references = any(map(cell_formulas(workbook).have, ("INDIRECT(", "HYPERLINK(")))
    for sheet in workbook.sheets if builds_references else ():
        if any(b"INDIRECT(" in block.markup or b"HYPERLINK(" in block.markup for block in sheet.blocks):
            for row, column, formula in sheet.formulas:
                texts = formula.casefold().split('"')[1::2] if re.search("INDIRECT|HYPERLINK", formula) else []
                if any(name.casefold() in text for text in texts):
                    yield str(Ref.cell(sheet.name, row, column))


def pivot_chart_sources(package: Package, parts: list[str]) -> Iterator[tuple[str, Element]]:
    """The elements by which pivot charts name their tables, as in `[Book.xlsx]My sheet!PivotTable1`, without quotes."""
    for part in parts:
        if (package.content_type(part) or "").endswith("drawingml.chart+xml"):
            yield from ((part, name) for name in package.xml(part).iterfind(".//{*}pivotSource/{*}name"))


def repoint_pivot_charts(package: Package, parts: list[str], old: str, new: str) -> None:
    for part, source in pivot_chart_sources(package, parts):
        found = _PIVOT_NAME.fullmatch(source.text or "")
        if found and (found[3] or found[2].replace("''", "'")).casefold() == old.casefold():
            package.edit(part)
            source.text = (found[1] or "") + (new if found[3] else quoted_sheet(new)) + found[4]


def follow_rename(sheet: Sheet, name: str) -> None:
    workbook, old = sheet.workbook, sheet.name
    if is_mentioned(workbook, old):
        rewrite_everywhere(workbook, lambda formula: references.rename_sheet(formula, old, name))
    repoint_pivot_charts(workbook.package, [part for part in workbook.package if "chart" in part.lower()], old, name)


def may_have_dependents(sheet: Sheet) -> bool:
    """Whether a formula may name the sheet or one of its tables."""
    return bool(sheet.workbook.tables_on(sheet)) or is_mentioned(sheet.workbook, sheet.name)


def _without_sheet(workbook: Workbook, name: str) -> Callable[[str], str]:
    order = [entry.get("name", "") for entry in workbook.entries]
    structured = structured_rewriter(list(workbook.tables().values()), lambda ref: None if ref.sheet == name else ref)
    return lambda formula: structured(references.delete_sheet(formula, name, order))


def sheet_dependents(workbook: Workbook, name: str) -> Iterator[Dependent]:
    package = workbook.package
    own = _drawn_charts(package, workbook.sheet(name).part)
    for _, source in pivot_chart_sources(package, [p for p in package if "chart" in p.lower() and p not in own]):
        found = _PIVOT_NAME.fullmatch(source.text or "")
        if found and (found[3] or found[2].replace("''", "'")).casefold() == name.casefold():
            yield Dependent("pivot_chart", None, None, source.text or "", references.BROKEN)
    for control in controls_serving_only(workbook.sheet(name)):
        yield Dependent(control.kind, control.sheet.name, None, control.name, references.BROKEN)
    if not may_have_dependents(workbook.sheet(name)):
        return
    change = _without_sheet(workbook, name)
    for dependent in dependents_of(workbook, lambda formula, home: change(formula), except_on=name):
        if not _serves_only(workbook, dependent.place or "", own):
            yield dependent


def _drawn_charts(package: Package, sheet: str) -> list[str]:
    drawings = related_parts(package, sheet, "drawing")
    return [chart for drawing in drawings for chart in related_parts(package, drawing, "chart", "chartEx")]


def _serves_only(workbook: Workbook, name: str, own: list[str]) -> bool:
    """Newer kinds of chart reach their data through hidden names, which go when the last chart that uses them does."""
    if not name.startswith("_xlchart"):
        return False
    charts = [chart for sheet in workbook.sheets for chart in _drawn_charts(workbook.package, sheet.part)]
    return not any(f">{name}<".encode() in workbook.package.read(chart) for chart in charts if chart not in own)


def follow_deletion(sheet: Sheet) -> None:
    workbook, is_depended_on = sheet.workbook, may_have_dependents(sheet)
    for control in list(controls_serving_only(sheet)):
        remove_control(control)
    _release_slicers(sheet)
    own = _drawn_charts(workbook.package, sheet.part)
    for entry in workbook.edit().findall(f"{X}definedNames/*") if own else ():
        if _serves_only(workbook, entry.get("name", ""), own):
            discard(entry)
    if is_depended_on:
        rewrite_everywhere(workbook, _without_sheet(workbook, sheet.name))
    drop_volatile_topics(sheet)
    for view in workbook.tree.findall(f"{X}customWorkbookViews/*[@activeSheetId='{sheet.entry.get('sheetId')}']"):
        view.set(
            "activeSheetId", next(other for other in workbook.sheets if other is not sheet).entry.get("sheetId", "")
        )


def _caches_shown_on(sheet: Sheet) -> set[str | None]:
    package = sheet.workbook.package
    parts = related_parts(package, sheet.part, "slicer", "timeline")
    return {control.get("cache") for part in parts for control in package.xml(part)}


def _release_slicers(sheet: Sheet) -> None:
    """Excel repairs a file with a slicer cache that has no slicer, or that names a table which is gone."""
    workbook, package = sheet.workbook, sheet.workbook.package
    links = [link for kind in ("slicerCache", "timelineCache") for link in package.relationships(workbook.part, kind)]
    if not links:
        return
    elsewhere = {name for other in workbook.sheets if other is not sheet for name in _caches_shown_on(other)}
    tables = {package.xml(part).get("id") for part in related_parts(package, sheet.part, "table")}
    for link in [link for link in links if link.target in package]:
        cache = package.xml(link.target)
        if (name := cache.get("name")) not in elsewhere:
            listed = [
                each
                for each in workbook.edit().iter("{*}slicerCache", "{*}timelineCacheRef")
                if each.get(R_ID) == link.id
            ]
            for element in [
                *listed,
                *(each for each in workbook.tree.iter(f"{X}definedName") if each.get("name") == name),
            ]:
                discard(element)
            package.unrelate(workbook.part, link.id)
        elif any(source.get("tableId") in tables for source in cache.iter("{*}tableSlicerCache")):
            message = "A slicer on another sheet filters a table on this one."
            raise OfficeError(
                Code.INVALID_OPERATION, message, quote=name, fix="Ask the user to delete that slicer first."
            )
        else:
            for pivot in [
                each for each in cache.iter("{*}pivotTable") if each.get("tabId") == sheet.entry.get("sheetId")
            ]:
                package.edit(link.target)
                discard(pivot)
