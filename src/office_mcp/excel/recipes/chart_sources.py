"""Finding the series and categories of a chart in the cells that a caller names."""

from typing import Annotated

from pydantic import Field

from office_mcp.errors import Code, OfficeError
from office_mcp.excel.cells.addresses import Area, Ref
from office_mcp.excel.cells.text import text_of
from office_mcp.excel.cells.values import Date, Value, is_number
from office_mcp.excel.primitives.cells import read_values
from office_mcp.excel.primitives.charts import ChartSource, SeriesSource
from office_mcp.excel.primitives.shared.empty_cells import data_range
from office_mcp.excel.primitives.tables import table_over
from office_mcp.model.arguments import Text
from office_mcp.model.chart_options import SeriesLook
from office_mcp.model.document import Document

LONGEST_TITLE = 255
MOST_SERIES = 255
_SAMPLED_POINTS = 200
# Excel does not find a series in each line of these kinds' data.
_GUESSED_OTHERWISE = ("bubble", "histogram", "pareto")


class SeriesGiven(SeriesLook):
    """One series: its cells, its look, or both."""

    values: str | None = None
    """One row or column of numbers, such as `Model!B4:F4`."""
    name: Annotated[Text, Field(max_length=LONGEST_TITLE)] | None = None
    """By default the text in the cell before the values. Without `values`, it picks a series to style."""
    sizes: str | None = None
    """The cells with the sizes of a bubble chart's bubbles."""


def _is_label(line: list[Value]) -> bool:
    filled = [value for value in line if value is not None]
    years = (
        all(type(value) is int and 1900 <= value <= 2200 for value in filled) and len(filled) == len(set(filled)) > 1
    )
    return years or (any(isinstance(value, str | Date) for value in filled) and not any(map(is_number, filled)))


def _plotted_lines(document: Document, ref: Ref, points: dict[int, list[Value]]) -> list[int]:
    """The positions of the rows or columns that become series. Raises if all of them are text."""
    numeric = [at for at, line in points.items() if any(map(is_number, line))]
    plotted = [at for at, line in points.items() if at in numeric or not _is_label(line)]
    if not numeric:
        message = "That range holds no numbers to draw."
        if not plotted:
            fix = "Convert numbers stored as text first."
            raise OfficeError(Code.INVALID_ARGUMENT, message, quote=str(ref), fix=fix)
        document.report.warn("no_numbers", message, range=str(ref))
    return plotted


def _find_labels(lines: list[list[Value]], depth: int, kind: str) -> tuple[bool, bool]:
    """Whether each line starts with its name, and whether the first line holds the categories."""
    heads = [line[0] for line in lines]
    open_corner = heads[0] is None and len(lines) > 1
    headed = depth > 1 and (open_corner or _is_label(heads[1:] or heads))
    return headed, len(lines) > 1 and (open_corner or kind in ("scatter", "bubble") or _is_label(lines[0][headed:]))


def source_from_block(document: Document, ref: Ref, by_rows: bool, kind: str) -> ChartSource:
    sheet, area = ref
    if (table := table_over(document, ref)) and table.totals and table.ref.area.bottom == area.bottom > area.top:
        area = area._replace(bottom=area.bottom - 1)
    count, depth = (area.height, area.width) if by_rows else (area.width, area.height)

    def part(first_line: int, lines: int, first_point: int, points: int) -> Ref:
        if by_rows:
            return Ref(sheet, Area.at(area.top + first_line, area.left + first_point, lines, points))
        return Ref(sheet, Area.at(area.top + first_point, area.left + first_line, points, lines))

    if count > MOST_SERIES + 1:
        fix = "Choose fewer, or give `series_in` if they lie the other way."
        raise OfficeError(Code.LIMIT_EXCEEDED, f"A chart has at most {MOST_SERIES} series.", fix=fix)
    grid = read_values(document, part(0, count, 0, min(depth, _SAMPLED_POINTS)))
    lines = grid if by_rows else [list(line) for line in zip(*grid, strict=True)]
    heads = [line[0] for line in lines]
    headed, labelled = _find_labels(lines, depth, kind)
    # A treemap's categories may follow a line of groups.
    labels = 2 if kind == "treemap" and labelled and count > 2 and _is_label(lines[1][headed:]) else int(labelled)
    plotted = _plotted_lines(document, ref, {at: lines[at][headed:] for at in range(labels, count)})
    for at in sorted(set(range(labels, count)) - set(plotted)):
        document.report.warn(
            "text_not_drawn", "A line of text was left out of the chart.", range=str(part(at, 1, 0, depth))
        )
    series = [
        SeriesSource(
            name=text_of(heads[at]) if headed else f"Series{number}",
            name_cell=str(part(at, 1, 0, 1)) if headed else None,
            values=str(part(at, 1, headed, depth - headed)),
        )
        for number, at in enumerate(plotted, 1)
    ]
    if kind == "bubble":
        series = _with_sizes(series)
    # Excel takes a header for a name only if it is text, and a scatter chart's first line for its x values.
    plain = (
        kind not in _GUESSED_OTHERWISE
        and len(series) == count - labels
        and (not headed or all(isinstance(heads[at], str) for at in plotted))
    )
    first = 0 if kind == "scatter" else labels
    return ChartSource(
        series=series,
        categories=str(part(0, labels, headed, depth - headed)) if labelled and kind != "histogram" else None,
        by_rows=by_rows,
        block=str(part(first, count - first, 0, depth)) if plain else None,
    )


def _with_sizes(lines: list[SeriesSource]) -> list[SeriesSource]:
    if len(lines) % 2:
        fix = "Give a line of x values, then for each series a line of y values and one of sizes."
        raise OfficeError(Code.INVALID_ARGUMENT, "A bubble chart needs sizes for each series.", fix=fix)
    return [
        each.model_copy(update={"sizes": sizes.values}) for each, sizes in zip(lines[::2], lines[1::2], strict=True)
    ]


def _line(document: Document, range: str) -> Ref:
    ref = data_range(document, range)
    if min(ref.area.height, ref.area.width) > 1:
        raise OfficeError(
            Code.INVALID_ARGUMENT, "A series or its categories are one row or one column.", quote=str(ref)
        )
    return ref


def source_from_lines(document: Document, given: list[SeriesGiven], categories: str | None, kind: str) -> ChartSource:
    if any(each.values is None for each in given):
        fix = "Give every series `values`. To change only how series look, give none of them `values`."
        raise OfficeError(Code.INVALID_ARGUMENT, "A series has no values.", fix=fix)
    if any((each.sizes is None) == (kind == "bubble") for each in given):
        raise OfficeError(Code.INVALID_ARGUMENT, "Each series of a bubble chart has `sizes`, and no other series does.")
    lines, series = [_line(document, each.values or "") for each in given], list[SeriesSource]()
    by_rows = lines[0].area.width > 1
    for each, (sheet, area) in zip(given, lines, strict=True):
        before = Ref(sheet, area.corner.moved(0, -1) if area.width > 1 else area.corner.moved(-1, 0))
        heading = read_values(document, before)[0][0] if each.name is None and before.area.on_sheet else None
        linked = isinstance(heading, str)
        name = text_of(heading) if linked else each.name or f"Series{len(series) + 1}"
        sizes = each.sizes and str(_line(document, each.sizes))
        series.append(
            SeriesSource(
                name=name, name_cell=str(before) if linked else None, values=str(Ref(sheet, area)), sizes=sizes
            )
        )
    labels = _line(document, categories) if categories else None
    if labels and any(line.area.size != labels.area.size for line in lines):
        document.report.warn("uneven_series", "The series and the categories do not all have the same length.")
    return ChartSource(series=series, categories=labels and str(labels), by_rows=by_rows)
