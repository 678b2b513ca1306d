"""The cells that Excel shows for a pivot table, in compact, outline or tabular form."""

from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from office_mcp.common.number_formats import format_value
from office_mcp.excel.cells.addresses import Area
from office_mcp.excel.cells.text import text_of
from office_mcp.excel.cells.values import Error, Stored, is_number
from office_mcp.excel.package.markup import decode_text
from office_mcp.excel.package.pivots.cache import BLANK_LABEL
from office_mcp.excel.package.pivots.definition import VALUES, Definition, flag
from office_mcp.excel.package.pivots.figures import Figures
from office_mcp.excel.package.pivots.filters import hidden_items, shown_records
from office_mcp.excel.package.pivots.lines import SKIPPED, AxisLines, Line, is_outlined, shared_length
from office_mcp.excel.package.pivots.show_as import ShownValue
from office_mcp.excel.package.sheet_part import cell_range

# What Excel reserves for a pivot table that has no fields yet.
EMPTY_SIZE = 18, 3
_SHORT_DATE = 14
# By the kind of a subtotal's line: its word in the label, and its function as a value spells it.
_SUBTOTALS = {
    "sum": ("Sum", "sum"),
    "countA": ("Count", "count"),
    "count": ("Count", "countNums"),
    "avg": ("Average", "average"),
    "max": ("Max", "max"),
    "min": ("Min", "min"),
    "product": ("Product", "product"),
    "stdDev": ("StdDev", "stdDev"),
    "stdDevP": ("StdDevp", "stdDevp"),
    "var": ("Var", "var"),
    "varP": ("Varp", "varp"),
}


class Shown(NamedTuple):
    """What one cell shows."""

    value: Stored
    format_id: int = 0
    indent: int | None = None
    """For a label in compact form, which is aligned left."""


Placed = tuple[int, int, Shown]


def page_places(table: Definition, area: Area) -> dict[int, Area]:
    """The two cells of each filter above a report that fills `area`."""
    fields, wrap = list(table.pages), int(table.root.get("pageWrap", 0)) or len(table.pages)
    places = [divmod(at, wrap) for at in range(len(fields))]
    if not flag(table.root, "pageOverThenDown"):
        places = [(down, across) for across, down in places]
    top = area.top - 2 - max((down for down, _ in places), default=0)
    pairs = zip(fields, places, strict=True)
    return {field: Area.at(top + down, area.left + 3 * across, 1, 2) for field, (down, across) in pairs}


class PivotReport:
    """A pivot table's lines and cells. Its cache must be loaded."""

    def __init__(self, table: Definition, sliced: Collection[int], format_code: Callable[[int], str]) -> None:
        self._table, self._format_code = table, format_code
        self._figures = Figures(table, shown_records(table, sliced))
        self._rows, self._columns = AxisLines(table, "row", self._figures), AxisLines(table, "col", self._figures)
        self._names = table.value_names
        self._is_classic, self._has_captions = flag(table.root, "gridDropZones"), flag(table.root, "showHeaders", True)
        self._is_empty = not (self._rows.fields or self._columns.fields or self._names)
        self._label_columns = self._place_row_fields()
        self._label_width = self._label_columns[-1][0] + 1 if self._label_columns else int(self._has_side_caption())
        self._header_top = int(self._has_caption_row())
        self._header_height = self._header_top + max(1, len(self._columns.fields))

    def _place_row_fields(self) -> list[tuple[int, int]]:
        """Each row field's column, and how many fields stand in that column before it."""
        places, column, depth = [], 0, 0
        for field in self._rows.fields:
            places.append((column, depth))
            shares = self._is_compact(field) and is_outlined(self._table, field)
            column, depth = (column, depth + 1) if shares else (column + 1, 0)
        return places

    def _is_compact(self, field: int) -> bool:
        owner, name = (self._table.root, "compactData") if field == VALUES else (self._table.fields[field], "compact")
        return flag(owner, name, True)

    def _has_side_caption(self) -> bool:
        return self._is_classic or (len(self._names) == 1 and bool(self._columns.fields))

    def _has_caption_row(self) -> bool:
        """Whether a row above the headings names the column fields."""
        table, fields = self._table, self._columns.fields
        if self._is_classic:
            return bool(fields) or (bool(self._rows.fields) and len(self._names) < 2)
        if fields == [VALUES]:
            hidden = any(flag(each, "hideValuesRow") for each in table.root.iter("{*}pivotTableDefinition"))
            return self._has_captions and not hidden and table.location.get("firstHeaderRow") != "0"
        return bool(fields) and (self._has_captions or (len(self._names) == 1 and bool(self._rows.fields)))

    @property
    def size(self) -> tuple[int, int]:
        """Rows and columns, without the filters above."""
        if self._is_empty:
            return EMPTY_SIZE
        across = len(self._columns.lines) if self._names or self._columns.fields else 0
        return self._header_height + len(self._rows.lines), max(1, self._label_width + across)

    def store(self, area: Area) -> None:
        """Write the lines and the place into the table's XML."""
        table, places = self._table, page_places(self._table, area).values()
        has_one_heading = not self._columns.fields
        table.location.attrib.update(
            {
                "ref": cell_range(area),
                "firstHeaderRow": str(self._header_height if has_one_heading else self._header_top),
                "firstDataRow": str(self._header_height),
                "firstDataCol": str(self._label_width),
            }
        )
        for name, edges in (("row", {each.top for each in places}), ("col", {each.left for each in places})):
            table.location.attrib.pop(f"{name}PageCount", "")
            if edges:
                table.location.set(f"{name}PageCount", str(len(edges)))
        table.set_children("rowItems", [] if self._is_empty else self._rows.elements())
        table.set_children("colItems", self._columns.elements() if self._names or self._columns.fields else [])

    def cells(self, area: Area) -> dict[tuple[int, int], Shown]:
        """By row and column of the sheet, with the filters above."""
        parts = [self._value_captions(), self._headings(), self._row_labels(), self._body()]
        parts += [self._field_captions()] if self._has_captions else []
        cells = {(area.top + down, area.left + across): shown for part in parts for down, across, shown in part}
        cells = {place: shown for place, shown in cells.items() if area.holds(*place)}
        for field, place in page_places(self._table, area).items():
            cells[place.top, place.left] = Shown(self._table.caption(field))
            cells[place.top, place.right] = self._page_choice(field)
        return cells

    def _page_choice(self, field: int) -> Shown:
        hidden, cached = hidden_items(self._table, field), self._table.cache.fields[field]
        shown = [item for item in self._table.items(field) if int(item.get("x", 0)) not in hidden]
        if len(shown) > 1 and cached.base is None:
            shown = [item for item in shown if not flag(item, "m")]
        if not hidden and "item" not in self._table.pages[field].attrib:
            return Shown("(All)")
        return self._label(field, int(shown[0].get("x", 0)), shown[0].get("n")) if len(shown) == 1 else _SEVERAL

    def _label(self, field: int, index: int, caption: str | None) -> Shown:
        value = decode_text(caption or "") or self._table.cache.fields[field].items[index]
        if is_number(value):
            format_id = int(self._table.fields[field].get("numFmtId", 0))
            return Shown(value, format_id or (_SHORT_DATE if self._table.cache.fields[field].has_dates else 0))
        return Shown(text_of(value) if isinstance(value, bool | Error) else BLANK_LABEL if value is None else value)

    def _item(self, axis: AxisLines, depth: int, item: int) -> Shown:
        if (field := axis.fields[depth]) == VALUES:
            return Shown(self._names[item])
        return self._label(field, item, axis.items[field][item].get("n"))

    def _labels(self, axis: AxisLines, line: Line, before: Line | None) -> Iterator[tuple[int, Shown]]:
        """The labels of a line, each with the depth of its field."""
        table, same = self._table, shared_length(line, before)
        if line.kind == "grand":
            total = decode_text(table.root.get("grandTotalCaption", "Grand Total"))
            yield 0, Shown(f"Total {self._names[line.value]}" if VALUES in axis.fields else total)
            return
        for depth, item in enumerate(line.path if line.kind != "blank" else ()):
            if item == SKIPPED or (depth < same and not self._repeats_labels(axis, depth)):
                continue
            label = self._item(axis, depth, item)
            yield depth, label if line.kind == "data" or depth < same else self._subtotal_label(axis, line, label)

    def _repeats_labels(self, axis: AxisLines, depth: int) -> bool:
        if (field := axis.fields[depth]) == VALUES:
            return False
        repeats = any(flag(each, "fillDownLabels") for each in self._table.fields[field].iter("{*}pivotField"))
        return repeats and (axis is self._columns or not (self._is_compact(field) and is_outlined(self._table, field)))

    def _subtotal_label(self, axis: AxisLines, line: Line, item: Shown) -> Shown:
        text, depth = text_of(item.value), len(line.path) - 1
        if isinstance(item.value, int | float):
            text = format_value(item.value, self._format_code(item.format_id), date1904=self._table.cache.date1904)
        word = _SUBTOTALS[line.kind][0] if line.kind in _SUBTOTALS else None
        if VALUES in axis.fields[depth:]:
            name = self._names[line.value]
            field = int(self._table.values[line.value].get("fld", 0))
            return Shown(f"{text} {word} of {self._table.caption(field)}" if word else f"{text} {name}")
        if caption := self._table.fields[axis.fields[depth]].get("subtotalCaption"):
            return Shown(decode_text(caption).replace("?", text))
        return Shown(f"{text} {word or 'Total'}")

    def _value_captions(self) -> Iterator[Placed]:
        """A single value is named in a corner, or over its column."""
        rows, columns, last = self._rows.fields, self._columns.fields, self._header_height - 1
        if self._is_classic and self._names:
            yield from [(last, self._label_width, Shown("Total"))] if not columns else ()
            yield from [(last + 1, 0, Shown("Total"))] if not rows else ()
        if len(self._names) != 1:
            return
        if self._is_classic or (rows and columns):
            yield 0, 0, Shown(self._names[0])
        else:
            yield (last + 1, 0, Shown(self._names[0])) if columns else (last, self._label_width, Shown(self._names[0]))

    def _field_captions(self) -> Iterator[Placed]:
        table, rows, columns = self._table, self._rows.fields, self._columns.fields
        is_compact, last = flag(table.root, "compact", True) and not self._is_classic, self._header_height - 1
        for field, (column, depth) in zip(rows, self._label_columns, strict=True):
            if not column and not depth and is_compact and rows != [VALUES]:
                yield last, 0, Shown(decode_text(table.root.get("rowHeaderCaption", "Row Labels")))
            elif not depth:
                yield last, column, Shown(table.caption(field))
        if self._header_top and is_compact and columns != [VALUES]:
            yield 0, self._label_width, Shown(decode_text(table.root.get("colHeaderCaption", "Column Labels")))
        elif self._header_top:
            yield from ((0, at, Shown(table.caption(field))) for at, field in enumerate(columns, self._label_width))

    def _headings(self) -> Iterator[Placed]:
        lines = self._columns.lines
        for across, (line, before) in enumerate(zip(lines, [None, *lines], strict=False), self._label_width):
            for depth, label in self._labels(self._columns, line, before):
                yield self._header_top + depth, across, label

    def _row_labels(self) -> Iterator[Placed]:
        lines, step = self._rows.lines, (int(self._table.root.get("indent", 1)) + 1) % 128
        compact = list(map(self._is_compact, self._rows.fields))
        for down, (line, before) in enumerate(zip(lines, [None, *lines], strict=False), self._header_height):
            for depth, label in self._labels(self._rows, line, before):
                column, level = self._label_columns[depth]
                yield down, column, label._replace(indent=level * step) if level or compact[depth] else label

    def _body(self) -> Iterator[Placed]:
        table, axes = self._table, (self._rows, self._columns)
        values = [ShownValue(table, value, self._figures, axes) for value in range(len(self._names))]
        formats = [int(value.get("numFmtId", 0)) for value in table.values]
        missing = _caption_value(table.root.get("missingCaption")) if flag(table.root, "showMissing", True) else 0
        hides_errors, error = flag(table.root, "showError"), _caption_value(table.root.get("errorCaption"))
        columns = [(line, self._columns.selection(line.path)) for line in self._columns.lines]
        for down, row in enumerate(self._rows.lines if values else (), self._header_height):
            selection = self._rows.selection(row.path)
            for across, (column, chosen) in enumerate(columns, self._label_width):
                value, figure = row.value or column.value, None
                if row.has_figures:
                    functions = (_SUBTOTALS[line.kind][1] for line in (row, column) if line.kind in _SUBTOTALS)
                    figure = values[value].at(selection, chosen, next(functions, None))
                    if figure is None:
                        figure = missing
                    elif hides_errors and isinstance(figure, Error):
                        figure = error
                yield down, across, Shown(figure, formats[value])


_SEVERAL = Shown("(Multiple Items)")


def _caption_value(caption: str | None) -> Stored:
    """What stands in for an empty cell or an error. Excel enters digits as a number."""
    return int(caption) if caption and caption.isdecimal() else decode_text(caption or "") or None
