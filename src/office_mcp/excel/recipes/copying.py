"""Copying, filling and clearing cells."""

from collections.abc import Iterator
from functools import cache
from typing import Literal

from office_mcp.errors import Code, OfficeError
from office_mcp.excel.cells.addresses import MAX_COLUMNS, MAX_ROWS, Area, Ref, bounding_area, parse_area, quoted_sheet
from office_mcp.excel.cells.blocks import subtract_area
from office_mcp.excel.cells.format_properties import FACING, PLAIN, PROPERTIES, SIDES, edge_of
from office_mcp.excel.cells.values import KEEP, Entry, Formula
from office_mcp.excel.formulas.tokens import FilledColumn, move_formula
from office_mcp.excel.primitives.cell_writes import WriteCells, resolve_write_target, uniform_grid
from office_mcp.excel.primitives.cells import contents_of, read_results, read_values
from office_mcp.excel.primitives.formats import Formats, SetFormats, format_operations
from office_mcp.excel.primitives.guards.entries import require_outside_tables
from office_mcp.excel.primitives.shared.resolving import resolve, within_used
from office_mcp.excel.primitives.write_guards import arrays_in
from office_mcp.excel.recipes.cell_writes import write_entries
from office_mcp.excel.recipes.series import series_of
from office_mcp.limits import Limit
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation, Recipe

_MOST_PAINTS = 5_000


def _in_use(document: Document, ref: Ref, to: Ref | None = None) -> Ref:
    """Whole rows and columns end where the sheet's cells do, or further on where those that they replace do."""
    area = ref.area
    if area.whole_columns or area.whole_rows:
        height, width = 1 if area.whole_columns else area.height, 1 if area.whole_rows else area.width
        reached = [area.resized(height, width)]
        for end in [ref, Ref(to.sheet, to.area.resized(area.height, area.width))] if to else [ref]:
            if end.area.on_sheet and (used := within_used(document, end)):
                reached.append(used.area.moved(area.top - end.area.top, area.left - end.area.left))
        area = bounding_area(reached)
    Limit.CELLS.enforce(area.size)
    return Ref(ref.sheet, area)


def _results(document: Document, ref: Ref) -> list[list[Entry]]:
    return [[*row] for row in read_results(document, ref)]


def _is_data_table(document: Document, sheet: str, array: Area) -> bool:
    first = contents_of(document, Ref(sheet, array.corner))[0][0]
    return isinstance(first, Formula) and first.formula.startswith("=TABLE(")


def _read_entries(document: Document, source: Ref) -> list[list[Entry]]:
    """Formulas and constants. A part of an array, without the formula that fills it, is copied as its values.

    So is a data table, as in Excel: TABLE cannot be entered as a formula.
    """
    area = source.area
    cells: list[list[Entry]] = [[*row] for row in contents_of(document, source)]
    for array, spills in arrays_in(document, source):
        is_whole = area.covers(array.corner if spills else array) and not _is_data_table(document, source.sheet, array)
        if (part := array.intersection(area)) and not is_whole:
            for row, values in zip(part.rows, _results(document, Ref(source.sheet, part)), strict=True):
                cells[row - area.top][part.left - area.left : part.right - area.left + 1] = values
    return cells


def _tile_cells(cells: list[list[Entry]], source: Area, target: Area, origin: Area) -> list[list[Entry]]:
    """The source's cells over and over, in step with a copy whose top-left cell is `origin`."""

    @cache
    def entry_for(down: int, across: int, column: int) -> FilledColumn:
        formula = cells[down][across]
        assert isinstance(formula, Formula)
        return FilledColumn(move_formula(formula.formula, 0, column - source.left - across), source.top + down)

    def entry(row: int, column: int) -> Entry:
        down, across = (row - origin.top) % source.height, (column - origin.left) % source.width
        if isinstance(found := cells[down][across], Formula):
            return Formula.model_construct(formula=entry_for(down, across, column).at(row))
        return found

    return [[entry(row, column) for column in target.columns] for row in target.rows]


def _tile_spans(part: range, whole: range, target: range, origin: int) -> list[range]:
    """Where some of the source's rows or columns fall, as the source repeats over the target."""
    if part == whole:
        return [target]
    first = target.start - (target.start - origin) % len(whole) + part.start - whole.start
    found = (
        range(max(at, target.start), min(at + len(part), target.stop)) for at in range(first, target.stop, len(whole))
    )
    return [stretch for stretch in found if stretch]


def _tile_areas(part: Area, source: Area, target: Area, origin: Area) -> Iterator[Area]:
    for rows in _tile_spans(part.rows, source.rows, target.rows, origin.top):
        for columns in _tile_spans(part.columns, source.columns, target.columns, origin.left):
            yield Area(rows[0], columns[0], rows[-1], columns[-1])


def _format_targets(name: str, part: Area, source: Ref, target: Ref) -> Iterator[tuple[Area, Area]]:
    """The pieces of a part of the source, each with the area over which it repeats.

    Neighbours share the line between them, so it can have only one value. Between two copies that is the source's
    bottom or right line: its top or left one is often a heading's. The line along the source itself stays as it is.
    """
    if name not in SIDES:
        yield part, target.area
        return
    edge, (down, across, _) = edge_of(target.area, name), FACING[name]
    beside = source.sheet == target.sheet and source.area.covers(edge.moved(down, across))
    beside = beside and not source.overlaps(target)
    if name in ("bottom", "right"):
        yield from ((part, area) for area in (subtract_area(target.area, edge) if beside else [target.area]))
        return
    leading = edge_of(source.area, name)
    for area in subtract_area(target.area, edge) if beside else [target.area]:
        yield from ((inner, area) for inner in subtract_area(part, leading))
    if not beside and (outer := part.intersection(leading)):
        yield outer, edge


def _formats(document: Document, source: Ref, target: Ref, origin: Area) -> list[SetFormats]:
    """Only what differs from the target's own formats, so that what is the same keeps its theme colours."""
    wanted, present = document.read_all([Formats(range=str(source)), Formats(range=str(target))])
    settings: dict[Area, dict[str, bool | int | float | str]] = {}
    for name in PROPERTIES:
        held = {value for _, value in present.layer(name)}
        for part, value in wanted.layer(name):
            if value is not None and held != {value}:
                for piece, within in _format_targets(name, part, source, target):
                    for area in _tile_areas(piece, source.area, within, origin):
                        settings.setdefault(area, {})[name] = value
            if len(settings) > _MOST_PAINTS:
                message = f"The formats would make more than {_MOST_PAINTS:,} separate blocks."
                raise OfficeError(Code.LIMIT_EXCEEDED, message, fix="Leave the formats out, and use format_range.")
    return format_operations(target.sheet, settings)


def _legacy_arrays(
    document: Document, source: Ref, target: Ref, origin: Area, cells: list[list[Entry]]
) -> list[WriteCells]:
    """Each array formula of the source is entered as one again, and is taken out of `cells`."""
    writes, area = [], target.area
    arrays = [array for array, spills in arrays_in(document, source) if not spills and source.area.covers(array)]
    arrays = [array for array in arrays if not _is_data_table(document, source.sheet, array)]
    height, width = source.area.height, source.area.width
    for top in range(area.top - (area.top - origin.top) % height, area.bottom + 1, height) if arrays else ():
        for left in range(area.left - (area.left - origin.left) % width, area.right + 1, width):
            copies = (array.moved(top - source.area.top, left - source.area.left) for array in arrays)
            for copy in filter(area.overlaps, copies):
                if not area.covers(copy):
                    message, fix = "The range would end inside an array formula.", "Fill whole copies of the source."
                    raise OfficeError(Code.INVALID_ARGUMENT, message, quote=str(target), fix=fix)
                formula = cells[copy.top - area.top][copy.left - area.left]
                require_outside_tables(document, Ref(target.sheet, copy))
                writes.append(
                    WriteCells(range=str(Ref(target.sheet, copy)), cells=uniform_grid(copy, formula), array=True)
                )
                for row, column in copy.cells():
                    cells[row - area.top][column - area.left] = KEEP
    return writes


class CopyRange(Recipe):
    """Copy cells. Relative references follow, as in copy and paste. Merges, validation, conditional formats and
    comments are not copied."""

    op = "copy_range"
    example = {"source": "Model!A1:G4", "destination": "Report!A1", "what": "values"}

    source: str
    """The cells to copy."""
    destination: str
    """The top-left cell, or a range over which the source repeats a whole number of times."""
    what: Literal["all", "values", "formulas", "formats"] = "all"
    """`values` puts results in place of formulas. `formulas` copies formulas and constants without their formats."""
    transpose: bool = False
    """Turn rows into columns. Only with `values`."""

    def lower(self, document: Document) -> Iterator[Operation]:
        if self.transpose and self.what != "values":
            raise OfficeError(Code.INVALID_ARGUMENT, "Only values can be transposed.", fix='Add "what": "values".')
        to = resolve(document, self.destination)
        source = _in_use(document, resolve(document, self.source), None if self.transpose else to)
        shape = source.area.resized(source.area.width, source.area.height) if self.transpose else source.area
        target = self._target(document, to.area, shape)
        formats = _formats(document, source, target, target.area) if self.what in ("all", "formats") else []
        if self.what == "formats":
            document.report.change("range_copied", range=str(target), source=str(source), what=self.what)
            yield from formats
            return
        cells = (_results if self.what == "values" else _read_entries)(document, source)
        cells = _tile_cells(
            [list(row) for row in zip(*cells, strict=True)] if self.transpose else cells,
            shape,
            target.area,
            target.area,
        )
        arrays = _legacy_arrays(document, source, target, target.area, cells) if self.what != "values" else []
        write = write_entries(document, "range_copied", target, cells)
        document.report.changes[-1] |= {"source": str(source), "what": self.what}
        yield from (write, *arrays, *formats)

    def _target(self, document: Document, area: Area, shape: Area) -> Ref:
        height = shape.height if area.height in (1, MAX_ROWS) else area.height
        width = shape.width if area.width in (1, MAX_COLUMNS) else area.width
        if height % shape.height or width % shape.width:
            message = f"The source is {shape.height:,} by {shape.width:,}, which does not fit the destination evenly."
            raise OfficeError(Code.INVALID_ARGUMENT, message, fix="Give the destination's top-left cell alone.")
        return resolve_write_target(document, self.destination, height, width)


class FillRange(Recipe):
    """Extend cells down, up, right or left, as dragging the fill handle does."""

    op = "fill_range"
    example = {"source": "Model!F1:F4", "range": "Model!F1:K4", "series": True}

    source: str
    """The cells to extend."""
    range: str
    """The cells to fill, with or without the source. They lie next to it, and are as wide or as tall."""
    series: bool = False
    """Continue numbers, dates, months, weekdays and text such as `Item 7`, instead of repeating them."""
    step: float | None = None
    """For a series, the step, in days for dates. By default the source's own trend, or 1 from one cell."""
    formats: bool = True
    """Extend the formats too."""

    def lower(self, document: Document) -> Iterator[Operation]:
        source = _in_use(document, resolve(document, self.source))
        sheet, area = resolve(
            document,
            self.range
            if "!" in self.range or not parse_area(self.range)
            else f"{quoted_sheet(source.sheet)}!{self.range}",
        )
        target = Ref(sheet, _beside(source.area, area) if sheet == source.sheet else _beside(source.area, source.area))
        Limit.CELLS.enforce(target.area.size)
        cells = _tile_cells(_read_entries(document, source), source.area, target.area, source.area)
        if self.series or self.step is not None:
            self._continue(document, source, target.area, cells)
        formats = _formats(document, source, target, source.area) if self.formats else []
        arrays = _legacy_arrays(document, source, target, source.area, cells)
        write = write_entries(document, "range_filled", target, cells)
        document.report.changes[-1]["source"] = str(source)
        yield from (write, *arrays, *formats)

    def _continue(self, document: Document, source: Ref, target: Area, cells: list[list[Entry]]) -> None:
        area, values, contents = source.area, read_values(document, source), contents_of(document, source)
        down = target.columns == area.columns
        for lane in range(area.width if down else area.height):
            seeds = [row[lane] for row in values] if down else values[lane]
            entered = [row[lane] for row in contents] if down else contents[lane]
            if Formula in map(type, entered) or not (series := series_of(seeds, self.step)):
                continue
            try:
                for index, number in enumerate(target.rows if down else target.columns):
                    value = series(number - (area.top if down else area.left))
                    cells[index if down else lane][lane if down else index] = value
            except (ValueError, OverflowError) as error:
                message = "The series runs outside the years 1900 to 9999."
                raise OfficeError(
                    Code.INVALID_ARGUMENT, message, fix="Fill fewer cells, or take a smaller step."
                ) from error


def _beside(source: Area, area: Area) -> Area:
    """The part of the area that is not the source."""
    whole = bounding_area([source, area])
    sides = [
        source._replace(top=source.bottom + 1, bottom=whole.bottom),
        source._replace(top=whole.top, bottom=source.top - 1),
        source._replace(left=source.right + 1, right=whole.right),
        source._replace(left=whole.left, right=source.left - 1),
    ]
    if len(sides := [side for side in sides if side.on_sheet]) != 1 or area not in (whole, sides[0]):
        raise OfficeError(
            Code.INVALID_ARGUMENT,
            "The range must extend the source in one direction on its sheet.",
            fix="For the source B2:C2, a range such as B2:C20 or B2:H2.",
        )
    return sides[0]


class ClearRange(Recipe):
    """Empty cells, or take their formats off. No cell moves."""

    op = "clear_range"
    example = {"range": "Data!A2:F500"}
    destructive = True

    range: str
    """Cells, whole rows or columns, a name or a table's column."""
    what: Literal["contents", "formats", "all"] = "contents"
    """Merges, validation, conditional formats and comments stay in any case."""

    def lower(self, document: Document) -> Iterator[Operation]:
        ref = resolve(document, self.range)
        steps: list[Operation] = []
        if self.what != "formats" and (used := within_used(document, ref)):
            steps.append(write_entries(document, "range_cleared", used, uniform_grid(used.area, None)))
        else:
            document.report.change("range_cleared", count=0, cells=[])
        document.report.changes[-1] |= {"range": str(ref), "what": self.what}
        yield from steps
        if self.what != "contents":
            yield from _plain_formats(document, ref)


def _plain_formats(document: Document, ref: Ref) -> list[SetFormats]:
    # No member tells the workbook's default font, but the sheet's last cell has it.
    last = Ref.cell(ref.sheet, MAX_ROWS, MAX_COLUMNS)
    present, far = document.read_all([Formats(range=str(ref)), Formats(range=str(last))])
    settings: dict[Area, dict[str, bool | int | float | str]] = {}
    for name in PROPERTIES:
        plain = PLAIN.get(name, far.layer(name)[0][1])
        for area, value in present.layer(name):
            if plain is not None and value != plain:
                settings.setdefault(area, {})[name] = plain
    return format_operations(ref.sheet, settings)
