"""Giving cells to another document's link, and finding an address again after rows or columns were inserted."""

from datetime import datetime, time

from office_mcp.common.number_formats.dates import EPOCH
from office_mcp.errors import Code, OfficeError
from office_mcp.excel.cells.addresses import MAX_COLUMNS, MAX_ROWS, Area, Ref, parse_area, split_sheet
from office_mcp.excel.cells.values import Date, Error, Time, Value
from office_mcp.excel.primitives.cells import Cells, NumberFormats, read_rows, read_values
from office_mcp.excel.primitives.shared.resolving import resolve
from office_mcp.excel.primitives.workbook import UsedRange
from office_mcp.model.document import Document
from office_mcp.model.sources import Block, Label, Scalar, Source, Trail

_MOST_CELLS = 10_000
_REACH = 20
"""How many columns or rows away a label is looked for."""


def scalar_of(value: Value) -> Scalar:
    if isinstance(value, Time):
        return datetime.combine(EPOCH, time.fromisoformat(value.time))
    if isinstance(value, Date):
        return value.moment
    return None if isinstance(value, Error) else value


def _label_text(value: Value) -> str | None:
    if isinstance(value, Date):
        return value.date
    return value if isinstance(value, str) else None


def _label_lost_error(label: Label) -> OfficeError:
    return OfficeError(
        Code.ITEM_NOT_FOUND,
        "The label by which the linked row is known has gone, or is no longer unique.",
        quote=label.text,
        fix="Link it again, best to a defined name or a table.",
    )


class _Sheet:
    def __init__(self, document: Document, name: str) -> None:
        self._document = document
        self._name = name
        self.used = document.read(UsedRange(sheet=name)).area or Area.at(1, 1)

    def _labels(self, top: int, left: int, bottom: int, right: int) -> list[str | None]:
        """Of one row or column. A formula's text may change with the data, so it is no label."""
        area = self.used._replace(top=top, left=left, bottom=bottom, right=right)
        rows = read_rows(self._document, Ref(self._name, area)) if top <= bottom and left <= right else ()
        return [
            None if formula else _label_text(value)
            for values, formulas in rows
            for value, formula in zip(values, formulas, strict=True)
        ]

    def _rows_of(self, text: str, column: int) -> list[int]:
        return [row for row, each in enumerate(self._labels(1, column, self.used.bottom, column), 1) if each == text]

    def _is_blank(self, area: Area, row: int) -> bool:
        if row > self.used.bottom:
            return True
        (values,) = read_values(self._document, Ref(self._name, area._replace(top=row, bottom=row)))
        return all(value in (None, "") for value in values)

    def _row_label(self, area: Area, row: int) -> Label | None:
        """The nearest on the left that no other row has, which for several columns may be the first of them."""
        left, right = max(area.left - _REACH, 1), area.left - (area.width == 1)
        found = []
        for column, text in reversed(list(enumerate(self._labels(row, left, row, right), left))):
            if text:
                rows = self._rows_of(text, column)
                found.append(Label(text=text, row=row, column=column, nth=rows.index(row) + 1, count=len(rows)))
                if len(rows) == 1:
                    break
        return min(found, key=lambda label: label.count, default=None)

    def _headings(self, row: int) -> tuple[list[str | None], int]:
        texts = self._labels(row, 1, row, self.used.right)
        return texts, max((column for column, text in enumerate(texts, 1) if text), default=0)

    def trail(self, area: Area) -> Trail:
        top = max(area.top - _REACH, 1)
        above = enumerate(self._labels(top, area.left, area.top - 1, area.left), top)
        heading = [Label(text=text, row=row, column=area.left) for row, text in above if text][-1:]
        return Trail(
            first_row=self._row_label(area, area.top),
            last_row=self._row_label(area, area.bottom) if area.height > 1 else None,
            heading=heading[0] if heading else None,
            headings_end=self._headings(heading[0].row)[1] if heading else 0,
            open_ended=area.height > 1 and self._is_blank(area, area.bottom + 1),
        )

    def _find(self, label: Label) -> tuple[int, int] | None:
        columns = range(max(label.column - _REACH, 1), min(label.column + _REACH, self.used.right) + 1)
        for column in sorted(columns, key=lambda column: abs(column - label.column)):
            rows = self._rows_of(label.text, column)
            if rows[label.nth - 1 : label.nth] == [label.row] or len(rows) == label.count >= label.nth:
                return rows[label.nth - 1], column
            if rows:
                break
        return None

    def _across(self, trail: Trail, down: int) -> int | None:
        """How far the heading has moved. Headings that only rolled on, as months do, leave their row as long."""
        if (heading := trail.heading) is None:
            return None
        for row in dict.fromkeys((heading.row, min(max(heading.row + down, 1), MAX_ROWS))):
            texts, end = self._headings(row)
            if end != trail.headings_end and texts.count(heading.text) == 1:
                return texts.index(heading.text) + 1 - heading.column
        return None

    def locate(self, area: Area, trail: Trail) -> Area:
        down = across = 0
        if first := trail.first_row:
            if (found := self._find(first)) is None:
                raise _label_lost_error(first)
            down, across = found[0] - first.row, found[1] - first.column
        across = across if (moved := self._across(trail, down)) is None else moved
        top, bottom = area.top + down, area.bottom + down
        if last := trail.last_row:
            found = self._find(last)
            if not (found and found[0] >= top) and not trail.open_ended:
                raise _label_lost_error(last)
            bottom = max(found[0], top) if found else top
        area = area._replace(top=top, bottom=bottom, left=area.left + across, right=area.right + across)
        if min(area.top, area.left) < 1 or area.bottom > MAX_ROWS or area.right > MAX_COLUMNS:
            raise OfficeError(Code.ITEM_NOT_FOUND, "The linked cells have been deleted.", fix="Link it again.")
        if trail.open_ended and area.bottom < self.used.bottom:
            end = min(self.used.bottom, area.bottom + _MOST_CELLS // area.width + 1)
            below = read_values(self._document, Ref(self._name, area._replace(top=area.bottom + 1, bottom=end)))
            filled = [any(value not in (None, "") for value in row) for row in below]
            area = area._replace(bottom=area.bottom + [*filled, False].index(False))
        return area


def read_source(document: Document, source: Source) -> Block:
    ref = resolve(document, source.range)
    sheet = _Sheet(document, ref.sheet) if parse_area(split_sheet(source.range.strip().removeprefix("="))[1]) else None
    if sheet and source.trail and ref.area.size <= _MOST_CELLS:
        ref = Ref(ref.sheet, sheet.locate(ref.area, source.trail))
    if ref.area.size > _MOST_CELLS:
        message = f"A link takes at most {_MOST_CELLS:,} cells; this has {ref.area.size:,}."
        raise OfficeError(Code.LIMIT_EXCEEDED, message, fix="Link a summary, or a table rather than whole columns.")
    cells = document.read(Cells(range=str(ref)))
    doubts = {Area.of(address): doubt for address, doubt in cells.doubts.items()}
    return Block(
        Source(range=str(ref), trail=sheet.trail(ref.area)) if sheet else source,
        str(ref),
        [[scalar_of(value) for value in row] for row in cells.values],
        document.read(NumberFormats(range=str(ref))).formats,
        [
            [
                value.error if isinstance(value, Error) else doubts.get(Area.at(row, column))
                for column, value in enumerate(values, ref.area.left)
            ]
            for row, values in enumerate(cells.values, ref.area.top)
        ],
    )
