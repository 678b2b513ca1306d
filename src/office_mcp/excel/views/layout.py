"""How a sheet is laid out, and where its layout has fallen behind its data."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal

from office_mcp.excel.analysis.named_places import named_places
from office_mcp.excel.analysis.records import sheet_first
from office_mcp.excel.analysis.regions import regions
from office_mcp.excel.cells.addresses import WHOLE_SHEET, Area, Ref, column_letters
from office_mcp.excel.cells.axes import Axis, limit_of, span_of, with_span
from office_mcp.excel.cells.header_codes import SECTIONS, decode_section
from office_mcp.excel.formulas.references import iter_references
from office_mcp.excel.package.markup import X
from office_mcp.excel.package.outline import outlined_lines
from office_mcp.excel.package.workbook import Workbook
from office_mcp.excel.primitives.filters import FilterOf
from office_mcp.excel.primitives.formats import Formats
from office_mcp.excel.primitives.groups import OutlineLevels
from office_mcp.excel.primitives.hyperlinks import Links
from office_mcp.excel.primitives.merges import Merges
from office_mcp.excel.primitives.page_setup import HEADERS, PAPERS, SETTINGS, USUAL_MARGINS, Page, PageBreaks, Scaling
from office_mcp.excel.primitives.panes import Frozen
from office_mcp.excel.primitives.shared.objects import first_filled
from office_mcp.excel.primitives.shared.resolving import resolve
from office_mcp.excel.primitives.sheet_views import Grid, Viewpoint
from office_mcp.excel.primitives.sizes import Sizes
from office_mcp.excel.primitives.tab_colours import TabColour
from office_mcp.excel.primitives.workbook import Book, TablePlaces
from office_mcp.model.app import read_file
from office_mcp.model.arguments import Json
from office_mcp.model.document import Document
from office_mcp.model.view import Paging, View

Fault = Literal["table_short", "filter_short", "print_area_short", "mixed_formats"]
_COMPARED = ["number_format", "font", "font_size"]


def _scope(document: Document, range: str) -> Ref:
    """A sheet's name means all of it here, since merges and widths reach past the filled cells."""
    text = sheet_first(document, range)
    ref = resolve(document, text)
    named = {table.name.casefold() for table in document.read(TablePlaces()).tables}
    is_sheet = text.strip("'").casefold() == ref.sheet.casefold() and text.casefold() not in named
    return Ref(ref.sheet, WHOLE_SHEET) if is_sheet else ref


def _print_area(workbook: Workbook, sheet: str) -> str | None:
    names = (name for name in workbook.names() if name.sheet == sheet)
    return next((name.formula for name in names if name.name.lower() == "_xlnm.print_area"), None)


def _filters(document: Document, sheet: str) -> Iterator[Json]:
    tables = [table for table in document.read(TablePlaces()).tables if table.sheet == sheet]
    for name, area in [(None, None), *((table.name, table.area) for table in tables)]:
        found = document.read(FilterOf(sheet=sheet, table=name))
        if (area := area or found.area) and (found.criteria or not name):
            criteria = [
                each.model_dump(exclude_defaults=True) | {"column": column_letters(Area.of(area).left + each.column)}
                for each in found.criteria
            ]
            yield {"kind": "filter", "range": area, "criteria": criteria} | ({"table": name} if name else {})


def _sizes(workbook: Workbook, ref: Ref) -> Iterator[Json]:
    """From the file, since an open workbook would have to be asked row by row."""
    axes: list[Axis] = ["columns", "rows"]
    for axis in axes:
        first, last = span_of(ref.area, axis)
        for each in read_file(workbook, Sizes(sheet=ref.sheet, axis=axis, first=first, last=last)).stretches:
            if each.hidden or each.size is not None:
                lines = str(with_span(WHOLE_SHEET, axis, (each.first, each.last)))
                yield {"kind": axis, "range": lines} | ({"hidden": True} if each.hidden else {"size": each.size})


def _groups(workbook: Workbook, ref: Ref) -> Iterator[Json]:
    axes: list[Axis] = ["columns", "rows"]
    for axis in axes:
        lines = outlined_lines(workbook.sheet(ref.sheet), axis, 1, limit_of(axis))
        for group in read_file(
            workbook, OutlineLevels(sheet=ref.sheet, axis=axis, first=1, last=limit_of(axis))
        ).groups():
            if (area := with_span(WHOLE_SHEET, axis, (group.first, group.last))).overlaps(ref.area):
                collapsed = all(lines[number].hidden for number in range(group.first, group.last + 1))
                yield {"kind": "group", "range": str(area), "level": group.level, "collapsed": collapsed}


def _screen(workbook: Workbook, sheet: str) -> Json:
    viewpoint = read_file(workbook, Viewpoint(sheet=sheet)).model_dump(exclude={"is_active"})
    return read_file(workbook, Grid(sheet=sheet)).model_dump() | viewpoint


def _printing(workbook: Workbook, sheet: str) -> Json:
    """Under the names of `set_page`'s arguments, without what a new sheet has."""
    keys = [f"{place}.{side}" for place in HEADERS.values() for side in SECTIONS]
    page = read_file(workbook, Page(sheet=sheet, settings=SETTINGS, sections=keys))
    setup, scaling = workbook.sheet(sheet).tree.find(f"{X}pageSetup"), page.scaling or Scaling()
    facts = {name: value for name, value in page.given.items() if value != USUAL_MARGINS.get(name)} | {
        "area": _print_area(workbook, sheet),
        "orientation": None if setup is None else setup.get("orientation"),
        "paper": next((name for name, number in PAPERS.items() if number == page.paper), page.paper),
        "scaling": None,
        "scale": None if scaling.percent == 100 else scaling.percent,
        "pages_wide": scaling.wide,
        "pages_tall": scaling.tall,
        "row_breaks": read_file(workbook, PageBreaks(sheet=sheet, axis="rows")).before,
        "column_breaks": [*map(column_letters, read_file(workbook, PageBreaks(sheet=sheet, axis="columns")).before)],
    }
    for name, place in HEADERS.items():
        texts = {side: decode_section((page.sections or {})[f"{place}.{side}"]) for side in SECTIONS}
        facts[name] = {side: text for side, text in texts.items() if text}
    return {name: fact for name, fact in facts.items() if fact or name in USUAL_MARGINS}


class Layout(Paging, View):
    """A sheet's frozen panes, tab colour, gridlines, zoom and print set-up, and as `items` its merges, links, filters,
    groups, and the columns and rows that are hidden or have a size of their own, in points."""

    view = "layout"
    example = {"range": "Model", "kinds": ["merge"]}

    range: str
    """A sheet, table or range."""
    kinds: list[Literal["merge", "link", "filter", "group", "columns", "rows"]] | None = None
    """Of items. By default all."""

    def render(self, document: Document) -> Json:
        workbook = document.file(Workbook)
        sheet, area = ref = _scope(document, self.range)
        items = [{"kind": "merge", "range": merge} for merge in document.read(Merges(range=str(ref))).areas]
        links = document.read(Links(range=str(ref))).links
        items += [{"kind": "link", "range": at, **link.model_dump(exclude_none=True)} for at, link in links.items()]
        items += [each for each in _filters(document, sheet) if area.overlaps(Area.of(each["range"]))]
        items += _groups(workbook, ref)
        items += _sizes(workbook, ref)
        return {
            "sheet": sheet,
            "frozen": document.read(Frozen(sheet=sheet)).model_dump(),
            "tab_color": document.read(TabColour(sheet=sheet)).color,
            "view": _screen(workbook, sheet),
            "print": _printing(workbook, sheet),
            **self.paged("items", [item for item in items if not self.kinds or item["kind"] in self.kinds]),
        }


class LayoutFaults(Paging, View):
    """Tables, filters and print areas that stop short of their data, and cells whose number format or font differs
    from the rest of their column."""

    view = "layout_faults"

    range: str | None = None
    """A sheet, table or range. By default the whole workbook."""
    kinds: list[Fault] | None = None
    """By default all."""

    def render(self, document: Document) -> Json:
        within = _scope(document, self.range) if self.range else None
        checks = {
            "table_short": _short_tables,
            "filter_short": _short_filters,
            "print_area_short": _short_print_areas,
            "mixed_formats": _mixed_formats,
        }
        findings = [
            {"kind": kind, "range": str(ref), **facts}
            for kind, check in checks.items()
            if kind in (self.kinds or checks)
            for ref, facts in check(document)
            if not within or within.overlaps(ref)
        ]
        return {"counts": dict(Counter(each["kind"] for each in findings))} | self.paged("findings", findings)


def _short_tables(document: Document) -> Iterator[tuple[Ref, Json]]:
    for table in document.read(TablePlaces()).tables:
        under = table.ref.area.moved(table.ref.area.height, 0).resized(1, table.ref.area.width)
        if under.on_sheet and not table.totals and (cell := first_filled(document, Ref(table.sheet, under))):
            yield table.ref, {"message": "The row under the table has data.", "table": table.name, "cell": str(cell)}


def _short_filters(document: Document) -> Iterator[tuple[Ref, Json]]:
    for sheet in document.file(Workbook).sheets:
        if filtered := document.read(FilterOf(sheet=sheet.name)).area:
            area = Area.of(filtered)
            for data in regions(sheet):
                if data.overlaps(area) and not area.covers(data._replace(top=max(data.top, area.top))):
                    yield Ref(sheet.name, area), {"message": "The data reaches past the filter.", "data": str(data)}


def _short_print_areas(document: Document) -> Iterator[tuple[Ref, Json]]:
    workbook = document.file(Workbook)
    for sheet in document.read(Book()).sheets:
        printed = [each.area for each in iter_references(_print_area(workbook, sheet.name) or "") if each.area]
        for data in regions(workbook.sheet(sheet.name)) if printed else ():
            if any(map(data.overlaps, printed)) and not any(area.covers(data) for area in printed):
                facts = {"message": "The print area cuts through the data.", "print_area": [*map(str, printed)]}
                yield Ref(sheet.name, data), facts


def _mixed_formats(document: Document) -> Iterator[tuple[Ref, Json]]:
    workbook = document.file(Workbook)
    for column in (place for place in named_places(document) if place.kind == "column" and place.ref.area.height > 2):
        state = read_file(workbook, Formats(range=str(column.ref), properties=_COMPARED))
        for name in _COMPARED:
            shares: Counter[object] = Counter()
            for area, value in state.layer(name):
                shares[value] += area.size
            usual, count = shares.most_common(1)[0]
            # A column with no usual format, such as one of rates and amounts, is meant to be mixed.
            for area, value in state.layer(name) if count >= 0.75 * shares.total() else ():
                if value != usual:
                    facts = {"property": name, "found": value, "usual": usual}
                    yield Ref(column.ref.sheet, area), {"message": "This differs from the rest of its column.", **facts}
