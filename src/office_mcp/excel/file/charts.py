"""Charts on a sheet, and the copies of their cells' values that they keep for readers that do not calculate."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import asdict, replace
from functools import cache
from itertools import accumulate

from office_mcp.errors import Code, OfficeError
from office_mcp.excel.cells.addresses import Area, Ref, quoted_sheet
from office_mcp.excel.cells.text import text_of
from office_mcp.excel.cells.values import Date, Stored, Time, Value, is_number, to_stored_value
from office_mcp.excel.file import drawings
from office_mcp.excel.formulas.references import BROKEN, iter_references
from office_mcp.excel.formulas.structured import table_area
from office_mcp.excel.package.drawings import drawings_on, maintaining_drawings
from office_mcp.excel.package.formula_sites import related_parts
from office_mcp.excel.package.hidden_names import set_hidden_name
from office_mcp.excel.package.workbook import Sheet, Workbook, after_calculation
from office_mcp.excel.primitives.cells import Cells
from office_mcp.excel.primitives.charts import (
    ChartFacts,
    ChartLookOf,
    ChartLookState,
    ChartNamed,
    ChartOptionsOf,
    ChartOptionsState,
    ChartOutline,
    ChartSource,
    ChartState,
    OutlineState,
    PutChart,
    SeriesSource,
    block_of,
    plain_reference,
)
from office_mcp.excel.primitives.shared.empty_cells import MOST_EMPTY_ROWS
from office_mcp.excel.primitives.shared.objects import free_name
from office_mcp.model.app import on_file, read_file
from office_mcp.model.chart_options import settings_of
from office_mcp.ooxml.charts import parts
from office_mcp.ooxml.charts.content import EXTENDED_KINDS, ChartData, Look, Point, Series
from office_mcp.ooxml.charts.extended import level_markup
from office_mcp.ooxml.charts.markup import CX, A, C, fragment, number_of
from office_mcp.ooxml.charts.series import points_markup
from office_mcp.ooxml.text import printable
from office_mcp.ooxml.xml import Element


def _chart_part(workbook: Workbook, sheet: str, name: str) -> str | None:
    charts = (each for each in drawings_on(workbook.find(sheet), name) if each.kind == "chart")
    return next((parts.chart_part_of(workbook.package, each.part, each.element) for each in charts), None)


def _behind_hidden_name(workbook: Workbook, reference: str | None) -> str | None:
    if not reference or not reference.startswith("_xlchart."):
        return reference
    return next((name.formula[1:] for name in workbook.names() if name.name == reference), reference)


@on_file(ChartNamed)
def _chart(workbook: Workbook, probe: ChartNamed) -> ChartState:
    if (part := _chart_part(workbook, probe.sheet, probe.name)) is None:
        return ChartState(chart=None)

    def plain(reference: str | None) -> str | None:
        return plain_reference(_behind_hidden_name(workbook, reference))

    def name_of(series: Series, number: int) -> str:
        cell = block_of(plain(series.name_reference))
        linked = " ".join(map(text_of, _values(workbook, cell))) if cell and workbook.find(cell.sheet) else ""
        return linked or series.name or f"Series{number}"

    chart = parts.read_chart(workbook.package, part)
    series = [
        SeriesSource(
            name=name_of(each, number),
            values=plain(each.values_reference) or "",
            name_cell=plain(each.name_reference),
            sizes=plain(each.sizes_reference),
        )
        for number, each in enumerate(chart.data.series, 1)
    ]
    categories = plain(chart.data.categories_reference)
    return ChartState(
        chart=ChartFacts(kind=chart.kind, title=chart.look.title or "", series=series, categories=categories)
    )


@on_file(ChartOutline)
def _outline(workbook: Workbook, probe: ChartOutline) -> OutlineState:
    if (part := _chart_part(workbook, probe.sheet, probe.name)) is None:
        return OutlineState(kind=None, title="", series=0)
    chart = parts.read_chart(workbook.package, part)
    return OutlineState(kind=chart.kind, title=chart.look.title or "", series=len(chart.data.series))


@on_file(ChartLookOf)
def _look(workbook: Workbook, probe: ChartLookOf) -> ChartLookState:
    part = _chart_part(workbook, probe.sheet, probe.name)
    return ChartLookState(**asdict(parts.read_chart(workbook.package, part).look)) if part else ChartLookState()


@on_file(ChartOptionsOf)
def _options(workbook: Workbook, probe: ChartOptionsOf) -> ChartOptionsState:
    part = _chart_part(workbook, probe.sheet, probe.name)
    settings = parts.read_options(workbook.package, part) if part else {}
    return ChartOptionsState(settings=settings, date1904=workbook.date1904)


def _values(workbook: Workbook, ref: Ref) -> list[Value]:
    """Up to the sheet's last used row, for a range that reaches far beyond it."""
    if ref.area.height > MOST_EMPTY_ROWS:
        used = workbook.sheet(ref.sheet).used_area() or Area.at(1, 1)
        if ref.area.whole_columns or ref.area.bottom - used.bottom > MOST_EMPTY_ROWS:
            ref = Ref(ref.sheet, ref.area._replace(bottom=max(used.bottom, ref.area.top)))
    return [value for row in read_file(workbook, Cells(range=str(ref))).sure_values(ref.area) for value in row]


def _numbers(workbook: Workbook, values: list[Value]) -> list[float | None]:
    held = (to_stored_value(value, workbook.date1904) for value in values)
    return [value if isinstance(value, int | float) and is_number(value) else None for value in held]


def _labels(values: list[Value]) -> list[Point]:
    return [None if value is None else text_of(value) for value in values]


def _number_format(workbook: Workbook, ref: Ref) -> str:
    return workbook.styles.number_format(workbook.sheet(ref.sheet).styles(ref.area.corner)[0][0])


def _data(workbook: Workbook, source: ChartSource, kind: str) -> ChartData:
    extended = kind in EXTENDED_KINDS

    def reference(range: str | None) -> str | None:
        """Excel points the newer charts at their cells through hidden names."""
        if range is None or not extended:
            return range and Ref.of(range).absolute
        name = free_name(f"_xlchart.v{2 if kind == 'funnel' else 1}.", [each.name for each in workbook.names()])
        set_hidden_name(workbook, name, Ref.of(range).absolute)
        return name

    series = [
        Series(
            each.name,
            _numbers(workbook, _values(workbook, Ref.of(each.values))),
            reference(each.name_cell),
            reference(each.values),
            _number_format(workbook, Ref.of(each.values)),
            _numbers(workbook, _values(workbook, Ref.of(each.sizes))) if each.sizes else (),
            reference(each.sizes),
        )
        for each in source.series
    ]
    data = ChartData([], series, reference(source.categories), by_rows=source.by_rows)
    if source.categories is None:
        return data
    labels = _values(workbook, Ref.of(source.categories))
    if kind == "treemap" and min((area := Ref.of(source.categories).area).height, area.width) == 2:
        groups, members = (
            (labels[: area.width], labels[area.width :]) if source.by_rows else (labels[::2], labels[1::2])
        )
        # A group is often named only beside its first member.
        filled: Iterator[Point] = accumulate(_labels(groups), lambda above, group: above if group is None else group)
        return replace(data, categories=_labels(members), groups=list(filled))
    if extended or not all(label is None or is_number(label) or isinstance(label, Date | Time) for label in labels):
        return replace(data, categories=_labels(labels))
    return replace(
        data,
        categories=_numbers(workbook, labels),
        categories_format=_number_format(workbook, Ref.of(source.categories)),
    )


def _chart_parts(workbook: Workbook) -> list[str]:
    package = workbook.package
    charts = [part for part in package if "chart" in part.lower() and not part.endswith(".rels")]
    return [part for part in charts if (package.content_type(part) or "").endswith((".chart+xml", ".chartex+xml"))]


def _hidden_names_of(workbook: Workbook, part: str | None) -> set[str]:
    formulas = workbook.package.xml(part).iter(f"{CX}f", f"{CX}nf") if part else ()
    return {formula.text for formula in formulas if formula.text and formula.text.startswith("_xlchart.")}


def _hidden_names_in_use(workbook: Workbook) -> set[str]:
    extended = (part for part in _chart_parts(workbook) if "chartex" in (workbook.package.content_type(part) or ""))
    return {name for part in extended for name in _hidden_names_of(workbook, part)}


@on_file(PutChart)
def _put(workbook: Workbook, put: PutChart) -> None:
    sheet = workbook.sheet(put.sheet)
    names = (
        _hidden_names_of(workbook, _chart_part(workbook, put.sheet, put.name)) if put.source or put.delete else set()
    )
    with maintaining_drawings(workbook.package, drawings.drawing_part(sheet)):
        _change_chart(sheet, put)
    for name in names and names - _hidden_names_in_use(workbook):
        set_hidden_name(workbook, name, None)


def _change_chart(sheet: Sheet, put: PutChart) -> None:
    workbook, package, look = sheet.workbook, sheet.workbook.package, put.look.for_package()
    settings = settings_of(put.options)
    if put.kind and put.source and put.box:
        part = parts.add_chart(package, "xl", put.kind, _data(workbook, put.source, put.kind), look, settings)
        graphic = parts.graphic_for(package, drawings.drawing_part(sheet), part)
        drawings.add_frame(sheet, graphic, put.name, look.title or "", put.box, put.kind)
    elif put.delete:
        drawings.remove_drawing(sheet, drawings_on(sheet, put.name)[0])
    else:
        part = _chart_part(workbook, put.sheet, put.name) or ""
        if put.source:
            if package.xml(part).find(f"{C}pivotSource") is not None:
                fix = "Change its pivot table, or add an ordinary chart."
                raise OfficeError(Code.INVALID_OPERATION, "A pivot chart takes its data from its pivot table.", fix=fix)
            parts.set_chart_data(package, "xl", part, _data(workbook, put.source, parts.read_chart(package, part).kind))
        if look != Look() or settings:
            parts.set_chart_look(package, part, look, settings)
        if put.box:
            drawings.place_drawing(sheet, drawings_on(sheet, put.name)[0], put.box)


def sources_of(workbook: Workbook, formula: str, depth: int = 3) -> Iterator[Ref | None]:
    """The blocks that a chart's reference joins. None stands for one that only calculation could find."""
    if "(" in formula.lstrip("(") and not block_of(formula):
        yield None
        return
    for reference in iter_references(formula.replace("[0]!", "")):
        folded = (reference.name or "").casefold()
        table = next((each for each in workbook.tables().values() if each.name.casefold() == folded), None)
        named = next((each for each in workbook.names() if each.name.casefold() == folded), None)
        if reference.area and reference.sheet and not reference.book and workbook.find(reference.sheet):
            yield Ref(reference.sheet, reference.area)
        elif table and (area := table_area(table, reference.specifier or "[]")):
            yield Ref(table.sheet, area)
        elif named and depth and not reference.book:
            yield from sources_of(workbook, named.formula[1:], depth - 1)
        else:
            yield None


def _fresh_cache(workbook: Workbook, holder: Element, formula: str, refs: list[Ref]) -> Element | None:
    values = [value for ref in refs for value in _values(workbook, ref)]
    code = holder.findtext(f"*/{C}formatCode") or _number_format(workbook, refs[0])
    if holder.tag == f"{C}numRef":
        if not any(map(is_number, values)) and any(isinstance(value, str) for value in values):
            return None
        # Excel plots text among numbers as zero, and caches it so.
        plotted: list[Value] = [0 if isinstance(value, str) else value for value in values]
        return fragment(points_markup(_numbers(workbook, plotted), formula, code))[1]
    if holder.tag == f"{C}strRef":
        return fragment(points_markup(_labels(values), formula, None))[1]
    if holder.tag == f"{CX}txData":
        (text := fragment("<cx:v/>")).text = printable(" ".join(map(text_of, values)))
        return text
    if holder.tag in (f"{CX}numDim", f"{CX}strDim") and len(holder.findall(f"{CX}lvl")) == 1:
        numeric = holder.tag == f"{CX}numDim"
        return fragment(
            level_markup(_numbers(workbook, values) if numeric else _labels(values), code if numeric else None)
        )
    return None


def _content(cache: Element) -> list[tuple[str, str]]:
    return [(each.get("idx") or each.get("val") or each.get("ptCount") or "", each.text or "") for each in cache.iter()]


@after_calculation
def _refresh_caches(workbook: Workbook) -> None:
    if not any(sheet.written or sheet.renumbered for sheet in workbook.sheets):
        return
    package = workbook.package
    for part in _chart_parts(workbook):
        if not package.related(part, "package"):
            for formula in list(package.xml(part).iter(f"{C}f", f"{CX}f")):
                _refresh_cache(workbook, part, formula)


def _refresh_cache(workbook: Workbook, part: str, formula: Element) -> None:
    holder, found = formula.getparent(), list(sources_of(workbook, formula.text or ""))
    refs = [ref for ref in found if ref]
    if holder is None or len(refs) < len(found) or not _may_be_stale(workbook, holder, refs):
        return
    fresh = _fresh_cache(workbook, holder, formula.text or "", refs)
    old = None if fresh is None else holder.find(str(fresh.tag))
    # A chart that was saved without a cache has nothing to go stale.
    if fresh is not None and old is not None and _content(fresh) != _content(old):
        workbook.package.edit(part)
        holder.replace(old, fresh)


def _may_be_stale(workbook: Workbook, holder: Element, refs: list[Ref]) -> bool:
    """Whether these cells were written, or their number is no longer that of the cached points."""
    if any(ref.area.overlaps(area) for ref in refs for area in workbook.sheet(ref.sheet).written):
        return True
    if not any(workbook.sheet(ref.sheet).renumbered for ref in refs):
        return False
    counts = {int(count) for count in holder.xpath("*/@ptCount | */*[local-name()='ptCount']/@val")}
    return sum(ref.area.size for ref in refs) not in counts


def drop_stale_points(workbook: Workbook, find_lost: Callable[[], Collection[Stored]]) -> None:
    """Clear what charts and linked text boxes still hold of deleted cells. Excel fills these caches on opening.

    It covers the caches that `_refresh_caches` cannot work out. `find_lost` gives the values that cells have lost.
    """
    package, lost = workbook.package, cache(find_lost)
    if not workbook.removed_sheets and not any(sheet.written or sheet.renumbered for sheet in workbook.sheets):
        return
    for part in _chart_parts(workbook):
        for formula in [] if package.related(part, "package") else list(package.xml(part).iter("{*}f")):
            holder = next(formula.iterancestors())
            points = [*holder.iter("{*}pt"), *holder.iterchildren(f"{CX}v")]
            for point in _stale_points(workbook, _behind_hidden_name(workbook, formula.text) or "", points, lost):
                package.edit(part)
                if point.tag == f"{CX}v":
                    point.text = None
                else:
                    next(point.iterancestors()).remove(point)
    _refresh_linked_text_boxes(workbook)


def _refresh_linked_text_boxes(workbook: Workbook) -> None:
    package = workbook.package
    for sheet in workbook.sheets:
        for part in related_parts(package, sheet.part, "drawing"):
            for shape in package.xml(part).iterfind(".//{*}sp[@textlink]"):
                link, runs = shape.get("textlink", ""), shape.findall(f".//{A}fld/{A}t")
                ref = block_of(link if "!" in link else f"{quoted_sheet(sheet.name)}!{link}") if link else None
                source = ref and workbook.find(ref.sheet)
                if BROKEN in link or (ref and source and any(map(ref.area.overlaps, source.written))):
                    package.edit(part)
                    for run in runs:
                        run.text = printable(text_of(_values(workbook, ref)[0])) if ref and source else BROKEN


def drop_broken_points(workbook: Workbook) -> int:
    """The cached values of references to cells that are gone. Returns how many there were."""
    package, count = workbook.package, 0
    for part in _chart_parts(workbook):
        broken = [each for each in package.xml(part).iter("{*}f") if BROKEN in (each.text or "")]
        for point in [point for formula in broken for point in formula.iterfind("..//{*}pt")]:
            package.edit(part)
            next(point.iterancestors()).remove(point)
            count += 1
    return count


def _stale_points(
    workbook: Workbook, formula: str, points: list[Element], lost: Callable[[], Collection[Stored]]
) -> list[Element]:
    if BROKEN in formula or not points:
        return points
    if formula.startswith("[") and not formula.startswith("[0]"):
        return []
    found = list(sources_of(workbook, formula))
    refs = [ref for ref in found if ref]
    sheets = [workbook.sheet(ref.sheet) for ref in refs]
    reached = any(
        sheet.renumbered or any(map(ref.area.overlaps, sheet.written)) for sheet, ref in zip(sheets, refs, strict=True)
    )
    if len(refs) == len(found) and not reached:
        return []
    held = {cell.value for sheet, ref in zip(sheets, refs, strict=True) for _, _, cell in sheet.cells(ref.area)} - {
        None
    }
    texts = {point: "".join(map(str, point.itertext())) for point in points}
    unheld = {point: text for point, text in texts.items() if text not in held and number_of(text) not in held}
    return [point for point, text in unheld.items() if text in lost() or number_of(text) in lost()]
