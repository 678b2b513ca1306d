"""Sparklines through COM."""

from office_mcp.com.dispatch import ComObject
from office_mcp.com.handlers import on_com
from office_mcp.excel.cells.addresses import Area, Ref, bounding_area, parse_area, split_sheet
from office_mcp.excel.cells.blocks import join_areas
from office_mcp.excel.com.colours import put_colour
from office_mcp.excel.com.ranges import range_at, sheet_of
from office_mcp.excel.primitives.sparklines import Mark, PutSparklines, Shade, SparklineGroup

_XL_SPARK_TYPES = {"line": 1, "column": 2, "win_loss": 3}
_XL_DISPLAY_BLANKS = {"gap": 1, "zero": 2, "connect": 3}
_XL_SCALE_GROUP, _XL_SCALE_SINGLE, _XL_SCALE_CUSTOM = 1, 2, 3
_XL_ROWS_SQUARE, _XL_COLUMNS_SQUARE = 1, 2
_POINTS: dict[Mark, str] = {
    "markers": "Markers",
    "high": "Highpoint",
    "low": "Lowpoint",
    "first": "Firstpoint",
    "last": "Lastpoint",
    "negative": "Negative",
}


def _data_block(group: SparklineGroup) -> Ref | None:
    """The one block whose rows or columns the sparklines draw in order, if there is one."""
    sheets, addresses = zip(*map(split_sheet, group.data.values()), strict=True)
    lines = [area for address in addresses if (area := parse_area(address))]
    if len(set(sheets)) > 1 or not sheets[0] or len(lines) < len(addresses):
        return None
    block = bounding_area(lines)
    rows = [block._replace(top=row, bottom=row) for row in block.rows[: len(lines)]]
    columns = [block._replace(left=column, right=column) for column in block.columns[: len(lines)]]
    return Ref(sheets[0], block) if lines in (rows, columns) else None


def _colour(owner: ComObject, shade: Shade) -> None:
    put_colour(owner, shade.color)
    if shade.tint:
        owner.put("TintAndShade", shade.tint)


def _create(sheet: ComObject, group: SparklineGroup) -> ComObject:
    places, block = join_areas(map(Area.of, group.data)), _data_block(group)
    if block is None or len(places) > 1:
        cells = sheet.child("Range", ",".join(group.data))
        return cells.child("SparklineGroups").child("Add", _XL_SPARK_TYPES[group.kind], ",".join(group.data.values()))
    added = (
        sheet.child("Range", str(places[0]))
        .child("SparklineGroups")
        .child("Add", _XL_SPARK_TYPES[group.kind], str(block))
    )
    if block.area.height == block.area.width > 1:
        first = Ref.of(next(iter(group.data.values()))).area
        added.put("PlotBy", _XL_ROWS_SQUARE if first.height == 1 else _XL_COLUMNS_SQUARE)
    return added


def _add(sheet: ComObject, group: SparklineGroup) -> None:
    added = _create(sheet, group)
    _colour(added.child("SeriesColor"), group.color)
    added.put("LineWeight", group.line_weight)
    added.put("DisplayBlanksAs", _XL_DISPLAY_BLANKS[group.empty_cells])
    added.put("DisplayHidden", group.hidden_cells)
    if group.dates:
        added.put("DateRange", group.dates)
    points, axes = added.child("Points"), added.child("Axes")
    horizontal, vertical = axes.child("Horizontal"), axes.child("Vertical")
    horizontal.put("RightToLeftPlotOrder", group.right_to_left)
    marks = {mark: points.child(member) for mark, member in _POINTS.items()} | {"axis": horizontal.child("Axis")}
    for mark, shown in marks.items():
        shown.put("Visible", mark in group.marks)
        if mark in group.marks:
            _colour(shown.child("Color"), group.marks[mark])
    for end, bound in (("Min", group.minimum), ("Max", group.maximum)):
        if isinstance(bound, str):
            vertical.put(f"{end}ScaleType", _XL_SCALE_GROUP if bound == "shared" else _XL_SCALE_SINGLE)
        else:
            vertical.put(f"{end}ScaleType", _XL_SCALE_CUSTOM)
            vertical.put(f"Custom{end}ScaleValue", bound)


@on_com(PutSparklines)
def _put(book: ComObject, put: PutSparklines) -> None:
    place = Ref.of(put.range)
    range_at(book, place).child("SparklineGroups").get("Clear")
    for group in put.groups:
        _add(sheet_of(book, place.sheet), group)
