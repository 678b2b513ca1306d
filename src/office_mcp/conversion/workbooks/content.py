"""What a reader takes from a workbook. Rows and columns count from 1, and formulas are as an .xlsx file stores them."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from office_mcp.excel.cells.addresses import Area

ERROR_CODES = {0: "#NULL!", 7: "#DIV/0!", 15: "#VALUE!", 23: "#REF!", 29: "#NAME?", 36: "#NUM!", 42: "#N/A"}
ERROR_CODES |= {43: "#GETTING_DATA"}
# fmt: off
LINE_STYLES = (
    "", "thin", "medium", "dashed", "dotted", "thick", "double", "hair", "mediumDashed", "dashDot", "mediumDashDot",
    "dashDotDot", "mediumDashDotDot", "slantDashDot",
)
PATTERNS = (
    "none", "solid", "mediumGray", "darkGray", "lightGray", "darkHorizontal", "darkVertical", "darkDown", "darkUp",
    "darkGrid", "darkTrellis", "lightHorizontal", "lightVertical", "lightDown", "lightUp", "lightGrid", "lightTrellis",
    "gray125", "gray0625",
)
# fmt: on
HORIZONTAL = ("general", "left", "center", "right", "fill", "justify", "centerContinuous", "distributed")
VERTICAL = ("top", "center", "bottom", "justify", "distributed")
UNDERLINES = {1: "single", 2: "double", 0x21: "singleAccounting", 0x22: "doubleAccounting"}
SHEET_STATES = ("visible", "hidden", "veryHidden")

Colour = str
"""The attributes of a colour's element, such as `rgb="FF1F3864"`. Empty for the automatic colour."""


class ErrorValue(NamedTuple):
    """An error in a cell, as opposed to text that reads like one."""

    code: str


CellValue = bool | float | str | ErrorValue | None


class Font(NamedTuple):
    """A cell's font."""

    name: str = "Calibri"
    size: float = 11
    bold: bool = False
    italic: bool = False
    strike: bool = False
    underline: str = ""
    colour: Colour = ""


class Fill(NamedTuple):
    """A cell's background. A solid one has its colour in `foreground`."""

    pattern: str = "none"
    foreground: Colour = ""
    background: Colour = ""


class Line(NamedTuple):
    """One of a cell's borders."""

    style: str = ""
    colour: Colour = ""


class CellFormat(NamedTuple):
    """How a cell looks."""

    number_format: int | str = 0
    """A built-in format's id, or a code."""
    font: Font = Font()
    fill: Fill = Fill()
    borders: tuple[Line, ...] = (Line(),) * 4
    """Left, right, top and bottom."""
    horizontal: str = "general"
    vertical: str = "bottom"
    wrap: bool = False
    indent: int = 0
    rotation: int = 0
    locked: bool = True


class Formula(NamedTuple):
    """A cell's formula. Without `text` and `attributes` it could not be read, and the cell keeps only its result."""

    text: str | None
    attributes: str = ""
    """Those of its element, for an array formula or a data table."""


class RowOrColumn(NamedTuple):
    """A row's height in points or a column's width in characters, and its other settings."""

    size: float | None = None
    hidden: bool = False
    level: int = 0
    style: int = 0


class Note(NamedTuple):
    """A cell's note."""

    row: int
    column: int
    author: str
    text: str


class Hyperlink(NamedTuple):
    """A link to an address, to a place in the workbook, or to a place at an address."""

    area: Area
    address: str
    place: str


class Name(NamedTuple):
    """A defined name. `formula` is None if it could not be read."""

    name: str
    formula: str | None
    sheet: str | None = None
    hidden: bool = False


class Table(NamedTuple):
    """A table with its columns' names."""

    name: str
    area: Area
    header_rows: int
    total_rows: int
    columns: list[str]
    style: str = ""


@dataclass
class SheetContent:
    """One worksheet."""

    name: str
    state: str = "visible"
    cells: dict[tuple[int, int], tuple[CellValue, int]] = field(default_factory=dict)
    """By row and column, each one's value and the index of its format."""
    formulas: dict[tuple[int, int], Formula] = field(default_factory=dict)
    rows: dict[int, RowOrColumn] = field(default_factory=dict)
    columns: list[tuple[int, int, RowOrColumn]] = field(default_factory=list)
    """Each with its first and last column, from left to right."""
    default_width: float | None = None
    merges: list[Area] = field(default_factory=list)
    frozen: tuple[int, int] = (0, 0)
    """How many rows and columns."""
    gridlines: bool = True
    notes: list[Note] = field(default_factory=list)
    hyperlinks: list[Hyperlink] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    drawing: str | None = None
    """A part of the source package, where that is the same XML as in an .xlsx file."""


@dataclass
class WorkbookContent:
    """A whole workbook, and what was seen in it and not read."""

    sheets: list[SheetContent] = field(default_factory=list)
    formats: list[CellFormat] = field(default_factory=list)
    names: list[Name] = field(default_factory=list)
    date1904: bool = False
    active: str | None = None
    manual_calculation: bool = False
    iteration: tuple[int, float] | None = None
    """The most rounds and the smallest change, if circular references are calculated."""
    properties: dict[str, str] = field(default_factory=dict)
    left_out: Counter[str] = field(default_factory=Counter)
