"""All that lies on some cells or on a sheet, by kind. A kind of which there is nothing has an empty list."""

import hashlib
import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import get_args

from lxml import etree

from office_mcp.excel.cells.addresses import WHOLE_SHEET, Area, Ref, parse_area
from office_mcp.excel.cells.axes import Axis, limit_of, span_of, with_span
from office_mcp.excel.formulas.references import translate
from office_mcp.excel.formulas.spelling import comparable
from office_mcp.excel.package.colours import Colours
from office_mcp.excel.package.columns import MANY_ROWS
from office_mcp.excel.package.drawings import D
from office_mcp.excel.package.formula_sites import related_parts
from office_mcp.excel.package.markup import X, is_true
from office_mcp.excel.package.outline import outlined_lines
from office_mcp.excel.package.reference_updates.rules import rules_of
from office_mcp.excel.package.sheet_part import stored_extent
from office_mcp.excel.package.style_properties import properties_of
from office_mcp.excel.package.workbook import Sheet, Workbook
from office_mcp.excel.primitives.comments import Notes, Threads
from office_mcp.excel.primitives.conditional_formats import PlacedRule, SheetRules
from office_mcp.excel.primitives.filters import FilterOf
from office_mcp.excel.primitives.hyperlinks import Links
from office_mcp.excel.primitives.page_setup import Page, Scaling
from office_mcp.excel.primitives.panes import Frozen
from office_mcp.excel.primitives.sheet_views import Grid
from office_mcp.excel.primitives.validations import PlacedValidation, SheetValidations
from office_mcp.model.app import read_file
from office_mcp.ooxml.fingerprints import drawing_content
from office_mcp.ooxml.xml import Element

Found = dict[str, list[object]]

_RUN_FORMAT = re.compile(rb'<(?:b|i|u|strike)\b[^>]*>|rgb="\w+"|<(?:sz|vertAlign|rFont) [^>]*>|(?<=>)[^<]+')
# Excel switches wrapping on by itself for text with a line break.
_AUTOMATIC = ("wrap",)
_AUTOMATIC_HEADING = re.compile(r"[^\W\d]+ ?\d+")
"""Such as `Column1`, in any language."""


def rich_text(sheet: Sheet, area: Area) -> dict[tuple[int, int], list[bytes]]:
    """The cells whose text is formatted in parts."""
    is_inline = any(block.has(b"<rPr", b"P") for block in sheet.blocks_in(area))
    if area.height >= MANY_ROWS and not sheet.workbook.strings.has_formatting and not is_inline:
        return {}
    marked = ((row, column, getattr(cell.value, "markup", b"")) for row, column, cell in sheet.cells(area))
    return {(row, column): _RUN_FORMAT.findall(markup) for row, column, markup in marked if b"<rPr" in markup}


def _values(sheet: Sheet, area: Area) -> list[object]:
    digest, arrays, filled = hashlib.sha256(), sheet.formulas.arrays(), False
    for row, column, cell in sheet.cells(area):
        if cell.formula or (cell.value is not None and not any(array.holds(row, column) for array in arrays)):
            held = comparable(f"={cell.formula}") if cell.formula else (cell.value, cell.rich_value)
            digest.update(ascii((row, column, held)).encode())
            filled = True
    return [digest.hexdigest()] if filled else []


def _lines_beside(area: Area, axis: Axis | None) -> list[Area]:
    if axis is None:
        return []
    first, last = span_of(area, axis)
    return [line for at in (first - 1, last + 1) if (line := with_span(area, axis, (at, at))).on_sheet]


def _own_format(workbook: Workbook) -> Callable[[int, tuple[int, ...]], tuple[object, ...]]:
    """Gives the properties of a style that neither the default nor any of some other styles has."""
    colours = Colours(workbook)
    look = cache(lambda style: properties_of(workbook.styles, colours, style))

    @cache
    def own(style: int, others: tuple[int, ...]) -> tuple[object, ...]:
        return tuple(
            (name, value)
            for name, value in look(style).items()
            if name not in _AUTOMATIC and all(look(other).get(name) != value for other in (0, *others))
        )

    return own


def _formats(sheet: Sheet, area: Area, axis: Axis | None) -> Iterator[object]:
    """What the lines on either side share is not lost with these cells, and is what new rows and columns inherit."""
    own, beside = _own_format(sheet.workbook), _lines_beside(area, axis)
    if (extent := stored_extent(sheet, area)) and (extent := extent.intersection(area)):
        strips = [with_span(extent, axis, span_of(line, axis)) for line in beside if axis]
        styles = [[style for row in sheet.styles(strip) for style in row] for strip in strips]
        for row, column, cell in sheet.cells(extent):
            at = column - extent.left if axis == "rows" else row - extent.top
            if cell.style and (properties := own(cell.style, tuple(line[at] for line in styles))):
                yield row, column, properties
    if area.whole_rows:
        others = tuple(row.style or 0 for line in beside for row in sheet.rows(line))
        yield from ((row.number, found) for row in sheet.rows(area) if (found := own(row.style or 0, others)))
    if area.whole_columns:
        others = tuple(style for line in beside for style in sheet.column_styles(line).values())
        yield from ((at, found) for at, style in sheet.column_styles(area).items() if (found := own(style, others)))


def _chosen_sizes(sheet: Sheet, area: Area) -> Iterator[tuple[str, int, float]]:
    """Without those that Excel fits by itself."""
    for row in sheet.rows(area) if area.whole_rows else ():
        if is_true(row.attributes.get("customHeight")):
            yield "row", row.number, round(float(row.attributes.get("ht", 0)))
    for entry in sheet.tree.iterfind(f"{X}cols/{X}col") if area.whole_columns else ():
        first, last = max(area.left, int(entry.get("min", 1))), min(area.right, int(entry.get("max", 1)))
        if is_true(entry.get("customWidth")) and not is_true(entry.get("bestFit")):
            yield from (("column", at, round(float(entry.get("width", 0)))) for at in range(first, last + 1))


def _sizes(sheet: Sheet, area: Area, axis: Axis | None) -> list[object]:
    shared = {size for line in _lines_beside(area, axis) for _, _, size in _chosen_sizes(sheet, line)}
    return [each for each in _chosen_sizes(sheet, area) if each[2] not in shared]


def _rules(sheet: Sheet, area: Area) -> list[object]:
    """Those that lie wholly within. One that reaches further outlives the cells."""
    workbook = sheet.workbook
    within = [rule for rule in rules_of(sheet) if all(map(area.covers, rule.spread.areas))]
    if not within:
        return []
    described: list[PlacedRule | PlacedValidation] = [
        *read_file(workbook, SheetRules(sheet=sheet.name, theme_names=False)).rules,
        *read_file(workbook, SheetValidations(sheet=sheet.name)).validations,
    ]
    places = {str(each) for rule in within for each in rule.spread.areas}
    details = [each.model_dump_json() for each in described if places.issuperset(each.areas.split())]
    return [*sorted((rule.kind, rule.spread.areas, rule.spread.formulas) for rule in within), *sorted(details)]


def _starts_in(anchor: Element, area: Area) -> bool:
    if area == WHOLE_SHEET:
        return True
    corner = anchor.find(f"{D}from")
    if corner is None or anchor.get("editAs") == "absolute":
        return False
    return area.holds(*(int(corner.findtext(f"{D}{name}") or 0) + 1 for name in ("row", "col")))


def _drawings(sheet: Sheet, area: Area) -> list[object]:
    package = sheet.workbook.package
    if (part := package.related(sheet.part, "drawing")) is None:
        return []
    anchors = package.xml(part).iter(*(f"{D}{kind}Anchor" for kind in ("twoCell", "oneCell", "absolute")))
    found = (drawing_content(package, part, anchor, with_data=False) for anchor in anchors if _starts_in(anchor, area))
    return [*sorted(map(repr, found))]


def _sparklines(sheet: Sheet, area: Area) -> list[object]:
    placed = [(parse_area(each.findtext("{*}sqref", "")), each) for each in sheet.tree.iter("{*}sparkline")]
    return [(cell, each.findtext("{*}f")) for cell, each in placed if cell and area.covers(cell)]


def annotations(workbook: Workbook, ref: Ref) -> Found:
    range = str(ref)
    threads, links = read_file(workbook, Threads(range=range)).threads, read_file(workbook, Links(range=range)).links
    return {
        "comments": [(each.cell, each.resolved, [message.text for message in each.messages]) for each in threads],
        "notes": [(note.cell, note.text) for note in read_file(workbook, Notes(range=range)).notes],
        "links": [(at, link.model_dump()) for at, link in links.items() if ref.area.covers(Area.of(at))],
    }


def work_on_cells(workbook: Workbook, ref: Ref, axis: Axis | None = None) -> Found:
    """What lies on a range, by kind. `axis` is given for whole rows or columns that are being inserted or deleted."""
    if (sheet := workbook.find(ref.sheet)) is None:
        return {}
    area = ref.area
    return annotations(workbook, ref) | {
        "values": _values(sheet, area),
        "formats": [*_formats(sheet, area, axis), *rich_text(sheet, area).items(), *_sizes(sheet, area, axis)],
        "merges": [*sorted(filter(area.covers, sheet.merges()))],
        "rules": _rules(sheet, area),
        "pictures and charts": [*_drawings(sheet, area), *_sparklines(sheet, area)],
    }


def _calculated_columns(sheet: Sheet) -> set[str]:
    package = sheet.workbook.package
    tables = map(package.xml, related_parts(package, sheet.part, "table"))
    return {each.text or "" for table in tables for each in table.iter(f"{X}calculatedColumnFormula")}


def typed_in_tables(workbook: Workbook, band: Ref) -> bool:
    """Whether new rows or columns have a formula or a heading that their table did not fill in by itself."""
    sheet = workbook.sheet(band.sheet)
    calculated = _calculated_columns(sheet)
    for table in (each.ref.area for each in workbook.tables().values() if each.ref.overlaps(band)):
        beside = [row for row in (band.area.top - 1, band.area.bottom + 1) if row in table.rows]
        for row, column, cell in sheet.cells(table.intersection(band.area) or table):
            if cell.formula:
                models = [(at, sheet.cell(at, column).formula) for at in beside]
                models += [(at, formula) for formula in calculated for at in (table.top, table.top + 1)]
                filled = {comparable(translate(f"={model}", row - at, 0)) for at, model in models if model}
                if comparable(f"={cell.formula}") not in filled:
                    return True
            elif row == table.top and cell.value is not None and not _AUTOMATIC_HEADING.fullmatch(str(cell.value)):
                return True
    return False


def _settings(sheet: Sheet) -> Iterator[object]:
    workbook, tree = sheet.workbook, sheet.tree
    frozen = read_file(workbook, Frozen(sheet=sheet.name))
    yield (frozen.rows, frozen.columns) if frozen.rows or frozen.columns else None
    yield sheet.protected
    yield (found := read_file(workbook, FilterOf(sheet=sheet.name))).area and found.fingerprint()
    yield [sorted(each.items()) for each in tree.iterfind(f"{X}sheetPr/{X}tabColor")]
    yield [each.text for each in tree.iterfind(f"{X}headerFooter/*") if each.text]
    yield [each.get("id") for each in tree.iter(f"{X}brk")]
    yield [each.get("orientation") for each in tree.iter(f"{X}pageSetup") if each.get("orientation") == "landscape"]
    yield [etree.QName(each).localname for each in tree.iter(f"{X}picture", f"{X}control", f"{X}oleObject")]
    yield [(each.name, comparable(each.formula)) for each in workbook.names() if each.sheet == sheet.name]
    yield sorted((each.name, each.ref.area) for each in workbook.tables().values() if each.sheet == sheet.name)
    yield read_file(workbook, Grid(sheet=sheet.name)).model_dump(exclude_defaults=True)
    scaling = read_file(workbook, Page(sheet=sheet.name, settings=["scaling"])).scaling
    yield scaling != Scaling(percent=100) and scaling and scaling.fingerprint()
    for axis in get_args(Axis):
        yield {at: line.level for at, line in outlined_lines(sheet, axis, 1, limit_of(axis)).items() if line.level}


def work_on_sheet(workbook: Workbook, name: str) -> Found:
    if (sheet := workbook.find(name)) is None:
        return {}
    settings: list[object] = [each for each in enumerate(_settings(sheet)) if each[1]]
    return work_on_cells(workbook, Ref(sheet.name, WHOLE_SHEET)) | {"the sheet's settings": settings}
