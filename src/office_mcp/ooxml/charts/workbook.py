"""The small workbook behind a chart in a deck or a document, which Edit Data opens."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple
from xml.sax.saxutils import quoteattr

from office_mcp.ooxml import xml
from office_mcp.ooxml.charts.content import ChartData, Point
from office_mcp.ooxml.charts.markup import point_text
from office_mcp.ooxml.package import Package
from office_mcp.ooxml.text import escape

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
_MAIN = f'xmlns="{MAIN}"'
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
CONTENT_TYPE = f"{_TYPE}.sheet"
SHEET_TYPE = f"{_TYPE}.worksheet+xml"
FIRST_CUSTOM_FORMAT = 164
_REFERENCE = re.compile(r"(?:'((?:[^']|'')+)'|([^'!(\[,]+))!\$?([A-Z]+)\$?(\d+)(?::\$?([A-Z]+)\$?(\d+))?")

Cells = dict[tuple[int, int], tuple[Point, str]]
"""Each cell's value and number format, by its row and column."""


class Block(NamedTuple):
    """The cells that a reference names."""

    sheet: str
    top: int
    left: int
    bottom: int
    right: int


class Layout(NamedTuple):
    """Where a chart's data lies: from this corner, a line of categories and then a line for each series."""

    sheet: str = "Sheet1"
    top: int = 1
    left: int = 1
    by_rows: bool = False

    def place(self, line: int, point: int) -> tuple[int, int]:
        """The row and column of a point of a line. Point 0 is the line's name."""
        return (self.top + line, self.left + point) if self.by_rows else (self.top + point, self.left + line)

    def reference(self, *corners: tuple[int, int]) -> str:
        """The reference to one cell or between two, each given by its line and point."""
        sheet = (
            self.sheet if re.fullmatch(r"[A-Za-z]{4,}\d*", self.sheet) else "'{}'".format(self.sheet.replace("'", "''"))
        )
        places = (self.place(*corner) for corner in corners)
        return f"{sheet}!" + ":".join(f"${_letters(column)}${row}" for row, column in places)


def _letters(column: int) -> str:
    return (_letters((column - 1) // 26) + chr(ord("A") + (column - 1) % 26)) if column else ""


def _column_number(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def address(row: int, column: int) -> str:
    return f"{_letters(column)}{row}"


def parse_reference(text: str) -> Block | None:
    """None for a name, another workbook or several areas."""
    if (found := _REFERENCE.fullmatch(text)) is None:
        return None
    left, right = _column_number(found[3]), _column_number(found[5] or found[3])
    return Block(found[2] or found[1].replace("''", "'"), int(found[4]), left, int(found[6] or found[4]), right)


def _depth(data: ChartData) -> int:
    return max(1, len(data.categories), *(len(series.values) for series in data.series))


def with_references(data: ChartData, layout: Layout | None = None) -> ChartData:
    """By default, categories go down column A of Sheet1, and each series has a column under its name."""
    layout, last, labels = layout or Layout(), _depth(data), 2 if data.groups else 1
    lines, series = count(labels), []
    for each in data.series:
        line = next(lines)
        sizes = next(lines) if each.sizes else None
        series.append(
            replace(
                each,
                name_reference=layout.reference((line, 0)),
                values_reference=layout.reference((line, 1), (line, last)),
                sizes_reference=None if sizes is None else layout.reference((sizes, 1), (sizes, last)),
            )
        )
    categories = layout.reference((0, 1), (labels - 1, last))
    return replace(data, series=series, categories_reference=categories, by_rows=layout.by_rows)


def cells_of(data: ChartData, layout: Layout) -> Cells:
    """The whole block that `with_references` refers to, with its empty cells."""
    lines: list[tuple[Point, Sequence[Point], str]] = [(None, data.groups, "General")] if data.groups else []
    lines.append((None, data.categories, data.categories_format))
    for each in data.series:
        lines.append((each.name, each.values, each.number_format))
        lines += [("Size", each.sizes, "General")] if each.sizes else []
    depth = _depth(data)
    return {
        layout.place(line, at): (point, code)
        for line, (name, points, code) in enumerate(lines)
        for at, point in enumerate([name, *points, *[None] * (depth - len(points))])
    }


def workbook_of(data: ChartData) -> bytes:
    return workbook_with({"Sheet1": cells_of(data, Layout())}, data.date1904)


def workbook_with(sheets: Mapping[str, Cells], date1904: bool = False) -> bytes:
    custom = sorted({code for cells in sheets.values() for _, code in cells.values()} - {"General"})
    styles = {code: index for index, code in enumerate(["General", *custom])}
    entries = "".join(
        f'<sheet name={quoteattr(name)} sheetId="{number}" r:id="rId{number}"/>'
        for number, name in enumerate(sheets, 1)
    )
    system = '<workbookPr date1904="1"/>' if date1904 else ""
    package = Package.empty()

    def add(source: str, name: str, kind: str, content_type: str, markup: str) -> None:
        package.put(f"xl/{name}.xml", xml.parse(markup), f"{_TYPE}.{content_type}+xml")
        package.relate(source, f"xl/{name}.xml", kind)

    book = f'<workbook {_MAIN} xmlns:r="{xml.RELATIONSHIPS}">{system}<sheets>{entries}</sheets></workbook>'
    add("", "workbook", "officeDocument", "sheet.main", book)
    for number, cells in enumerate(sheets.values(), 1):
        add("xl/workbook.xml", f"worksheets/sheet{number}", "worksheet", "worksheet", sheet_markup(cells, styles))
    add("xl/workbook.xml", "styles", "styles", "styles", _styles(custom))
    return package.to_bytes()


def sheet_markup(cells: Cells, styles: Mapping[str, int]) -> str:
    rows: dict[int, list[str]] = defaultdict(list)
    for row, column in sorted(cells):
        point, code = cells[row, column]
        rows[row].append(cell_markup(row, column, point, styles[code]))
    body = "".join(f'<row r="{row}">{"".join(markup)}</row>' for row, markup in rows.items())
    return f"<worksheet {_MAIN}><sheetData>{body}</sheetData></worksheet>"


def cell_markup(row: int, column: int, point: Point, style: int) -> str:
    name = address(row, column)
    if isinstance(point, str):
        return f'<c r="{name}" t="inlineStr"><is><t xml:space="preserve">{escape(point)}</t></is></c>'
    return "" if point is None else f'<c r="{name}" s="{style}"><v>{point_text(point)}</v></c>'


def _styles(custom: list[str]) -> str:
    numbered = dict(enumerate(custom, FIRST_CUSTOM_FORMAT))
    formats = "".join(f'<numFmt numFmtId="{id}" formatCode={quoteattr(code)}/>' for id, code in numbered.items())
    cells = "".join(f'<xf numFmtId="{id}" xfId="0" applyNumberFormat="1"/>' for id in (0, *numbered))
    return (
        f"<styleSheet {_MAIN}>{formats and f'<numFmts>{formats}</numFmts>'}"
        '<fonts><font><sz val="11"/><name val="Calibri"/></font></fonts><fills><fill><patternFill patternType="none"/>'
        '</fill><fill><patternFill patternType="gray125"/></fill></fills><borders><border/></borders>'
        f"<cellStyleXfs><xf/></cellStyleXfs><cellXfs>{cells}</cellXfs>"
        '<cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>'
    )
