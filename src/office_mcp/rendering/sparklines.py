"""Drawing sparklines as shapes in a copy of a workbook. LibreOffice prints only their bars, and misplaces lines."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from office_mcp.common.units import EMU_PER_POINT
from office_mcp.excel.cells.addresses import WHOLE_SHEET, Area, Ref, parse_area, split_sheet
from office_mcp.excel.file.drawings import drawing_part, fragment
from office_mcp.excel.package.colours import Colours, colour_element
from office_mcp.excel.package.measurements import rulers
from office_mcp.excel.package.workbook import Sheet
from office_mcp.excel.primitives.sparklines import Mark, PutSparklines, Shade, SparklineGroup, Sparklines
from office_mcp.model.app import edit_file, read_file

Values = list[float | None]
Point = tuple[float, float]
"""Across and down a cell, in points."""

_INSET, _MARKER_RADIUS, _BAR_SHARE, _AXIS_WIDTH = 2.5, 1.5, 0.8, 0.5
_MOST_VALUES = 2_000


def _values(sheet: Sheet, group: SparklineGroup, reference: str) -> Values:
    name, address = split_sheet(reference)
    source, area = sheet.workbook.find(name or sheet.name), parse_area(address)
    if source is None or area is None or area.size > _MOST_VALUES:
        return []
    columns, rows = rulers(source)
    stored, values = [value for row in source.values(area) for value in row], Values()
    for (row, column), value in zip(area.cells(), stored, strict=True):
        shown = rows.distance_to(row) > rows.distance_to(row - 1) and columns.distance_to(column) > columns.distance_to(
            column - 1
        )
        if shown or group.hidden_cells:
            is_number = isinstance(value, int | float) and not isinstance(value, bool)
            values.append(float(value) if is_number else 0 if group.empty_cells == "zero" else None)  # type: ignore[arg-type]
    return values[::-1] if group.right_to_left else values


def _scale(group: SparklineGroup, own: Sequence[float], shared: Sequence[float]) -> tuple[float, float]:
    if group.kind == "win_loss":
        return -1, 1
    pools = {"each": own, "shared": shared}
    low = min(pools[group.minimum]) if isinstance(group.minimum, str) else group.minimum
    high = max(pools[group.maximum]) if isinstance(group.maximum, str) else group.maximum
    return (low, high) if low < high else (low - 1, low + 1)


def _mark(group: SparklineGroup, values: Values, at: int) -> Shade | None:
    numbers = {place: value for place, value in enumerate(values) if value is not None}
    applies: dict[Mark, bool] = {
        "high": numbers[at] == max(numbers.values()),
        "low": numbers[at] == min(numbers.values()),
        "first": at == min(numbers),
        "last": at == max(numbers),
        "negative": numbers[at] < 0,
        "markers": group.kind == "line",
    }
    return next((group.marks[mark] for mark, is_so in applies.items() if is_so and mark in group.marks), None)


def _box(left: float, top: float, right: float, bottom: float) -> list[Point]:
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def _figures(
    group: SparklineGroup, values: Values, scale: tuple[float, float], size: Point
) -> Iterator[tuple[list[Point], Shade, float]]:
    """Each outline with its colour and line width, which is 0 for one that is filled."""
    (low, high), step = scale, (size[0] - 2 * _INSET) / len(values)

    def point(at: float, value: float) -> Point:
        share = (min(max(value, low), high) - low) / (high - low)
        return _INSET + step * (at + 0.5), size[1] - _INSET - share * (size[1] - 2 * _INSET)

    if "axis" in group.marks and low <= 0 <= high:
        yield [point(-0.5, 0), point(len(values) - 0.5, 0)], group.marks["axis"], _AXIS_WIDTH
    numbers = [(at, value) for at, value in enumerate(values) if value is not None]
    if group.kind == "line":
        for _, run in groupby(enumerate(numbers), lambda each: group.empty_cells == "connect" or each[1][0] - each[0]):
            yield [point(*number) for _, number in run], group.color, group.line_weight
    for at, value in numbers:
        mark, (x, y) = _mark(group, values, at), point(at, value)
        if group.kind != "line":
            end, base = point(at, (value > 0) - (value < 0) if group.kind == "win_loss" else value)[1], point(at, 0)[1]
            half = step * _BAR_SHARE / 2
            yield _box(x - half, min(end, base - _AXIS_WIDTH), x + half, max(end, base)), mark or group.color, 0
        elif mark:
            yield _box(x - _MARKER_RADIUS, y - _MARKER_RADIUS, x + _MARKER_RADIUS, y + _MARKER_RADIUS), mark, 0


def _anchor(cell: Area, outline: list[Point], colour: str, width: float) -> str:
    points = [(round(x * EMU_PER_POINT), round(y * EMU_PER_POINT)) for x, y in outline]
    left, top = map(min, zip(*points, strict=True))
    across, down = (max(max(edges) - min(edges), EMU_PER_POINT // 10) for edges in zip(*points, strict=True))
    first, *others = (f'<a:pt x="{x - left}" y="{y - top}"/>' for x, y in points)
    path = f"<a:moveTo>{first}</a:moveTo>" + "".join(f"<a:lnTo>{each}</a:lnTo>" for each in others)
    fill = f'<a:solidFill><a:srgbClr val="{colour[1:]}"/></a:solidFill>'
    paint = (
        f'<a:noFill/><a:ln w="{round(width * EMU_PER_POINT)}">{fill}<a:round/></a:ln>'
        if width
        else f"{fill}<a:ln><a:noFill/></a:ln>"
    )
    return (
        f"<xdr:oneCellAnchor><xdr:from><xdr:col>{cell.left - 1}</xdr:col><xdr:colOff>{left}</xdr:colOff>"
        f"<xdr:row>{cell.top - 1}</xdr:row><xdr:rowOff>{top}</xdr:rowOff></xdr:from>"
        f'<xdr:ext cx="{across}" cy="{down}"/>'
        '<xdr:sp><xdr:nvSpPr><xdr:cNvPr id="0" name=""/><xdr:cNvSpPr/></xdr:nvSpPr>'
        f'<xdr:spPr><a:custGeom><a:pathLst><a:path w="{across}" h="{down}">{path}{"" if width else "<a:close/>"}'
        f"</a:path></a:pathLst></a:custGeom>{paint}</xdr:spPr></xdr:sp><xdr:clientData/></xdr:oneCellAnchor>"
    )


def _colour(sheet: Sheet, shade: Shade) -> str:
    colour = colour_element(sheet.workbook, "color", shade.color)
    colour.set("tint", str(shade.tint))
    return Colours(sheet.workbook).of(colour)


def draw_sparklines(sheet: Sheet, area: Area) -> None:
    """Replace the sparklines in an area with shapes. Their data must have its results stored."""
    workbook, (columns, rows), anchors = sheet.workbook, rulers(sheet), list[str]()
    merges = {merge.corner: merge for merge in sheet.merges()}
    for group in read_file(workbook, Sparklines(range=str(Ref(sheet.name, WHOLE_SHEET)))).groups:
        lines = {Area.of(cell): _values(sheet, group, reference) for cell, reference in group.data.items()}
        shared = [value for values in lines.values() for value in values if value is not None]
        for cell, values in lines.items():
            top, left, bottom, right = merges.get(cell, cell)
            size = (
                columns.distance_to(right) - columns.distance_to(left - 1),
                rows.distance_to(bottom) - rows.distance_to(top - 1),
            )
            if (
                (own := [value for value in values if value is not None])
                and area.covers(cell)
                and min(size) > 2 * _INSET
            ):
                figures = _figures(group, values, _scale(group, own, shared), size)
                anchors += [
                    _anchor(cell, outline, _colour(sheet, shade), width)
                    for outline, shade, width in figures
                    if outline[1:]
                ]
    if anchors:
        edit_file(workbook, PutSparklines(range=str(Ref(sheet.name, area)), groups=[]))
        workbook.package.edit(drawing_part(sheet)).extend(map(fragment, anchors))
