"""The properties of a cell's format, as callers give them and views show them."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from office_mcp.excel.cells.addresses import MAX_COLUMNS, MAX_ROWS, Area
from office_mcp.model.arguments import Arguments, NumberFormat, Text
from office_mcp.model.colours import Colour, ColourOrNone


def _underline(given: object) -> object:
    if isinstance(given, bool):
        return "single" if given else "none"
    return given


Underline = Literal["none", "single", "double", "single_accounting", "double_accounting"]
LineStyle = Literal[
    "thin", "medium", "thick", "dashed", "dotted", "double", "hair", "none",
    "medium_dashed", "dash_dot", "medium_dash_dot", "dash_dot_dot", "medium_dash_dot_dot", "slant_dash_dot",
]  # fmt: skip
Side = Literal["top", "bottom", "left", "right"]
Edge = Literal["top", "bottom", "left", "right", "inside_horizontal", "inside_vertical"]
SIDES: tuple[Side, ...] = ("top", "bottom", "left", "right")
FACING = {"top": (-1, 0, "bottom"), "bottom": (1, 0, "top"), "left": (0, -1, "right"), "right": (0, 1, "left")}
"""For each side, the step to the neighbour that shares it, and what it is to that neighbour."""

Setting = bool | int | float | str | None
"""A property's value. A side's is `none` or as in `thin #000000`. None is one that no single value gives: mixed fonts
in a cell, or a patterned fill."""


class FontProperties(Arguments):
    """The font that a caller can set."""

    bold: bool | None = None
    """Bold, or not."""
    italic: bool | None = None
    """Italic, or not."""
    underline: Annotated[Underline, BeforeValidator(_underline)] | None = None
    """true and false mean single and none."""
    strikethrough: bool | None = None
    """Struck through, or not."""
    font: Annotated[Text, Field(min_length=1, max_length=31)] | None = None
    """The typeface, such as Calibri."""
    font_size: Annotated[float, Field(ge=1, le=409)] | None = None
    """In points."""
    font_color: Colour | None = None
    """#RRGGBB, a name such as red, or a theme colour such as accent1."""


class FormatProperties(FontProperties):
    """The font, fill, alignment and number format that a caller can set."""

    fill_color: ColourOrNone | None = None
    """#RRGGBB, a name such as red, a theme colour such as accent1, or none."""
    number_format: Annotated[NumberFormat, Field(min_length=1)] | None = None
    """An Excel code in English, such as `#,##0.00`, `0.0%` or `yyyy-mm-dd`."""
    horizontal_alignment: (
        Literal["general", "left", "center", "right", "fill", "justify", "center_across", "distributed"] | None
    ) = None
    """`center_across` centres over the empty cells to the right, without merging."""
    vertical_alignment: Literal["top", "center", "bottom", "justify", "distributed"] | None = None
    """Where content stands in a tall row."""
    wrap: bool | None = None
    """Break long text into lines."""
    indent: Annotated[int, Field(ge=0, le=250)] | None = None
    """Levels. Cells that are not aligned left, right or distributed become left-aligned."""
    rotation: Annotated[int, Field(ge=-90, le=90)] | None = None
    """Degrees, anticlockwise."""
    locked: bool | None = None
    """Whether protecting the sheet protects these cells."""


PROPERTIES = (*FormatProperties.model_fields, *SIDES)
FONT_PROPERTIES = tuple(FontProperties.model_fields)
PLAIN: dict[str, Setting] = {
    **dict.fromkeys(("bold", "italic", "strikethrough", "wrap"), False),
    **dict.fromkeys(("underline", "fill_color", *SIDES), "none"),
    "font_color": "#000000",
    "number_format": "General",
    "horizontal_alignment": "general",
    "vertical_alignment": "bottom",
    "indent": 0,
    "rotation": 0,
    "locked": True,
}


def edge_of(area: Area, side: str) -> Area:
    """The cells along one side."""
    return area._replace(**{FACING[side][2]: getattr(area, side)})


class Border(Arguments):
    edges: Annotated[list[Edge], Field(min_length=1)] = list(SIDES)
    """Edges of the range as a whole. The default is its outline."""
    style: LineStyle = "thin"
    """The kind of line. `none` removes it."""
    color: Colour = "#000000"
    """#RRGGBB, a name such as red, or a theme colour such as accent1."""

    def sides(self, area: Area) -> list[tuple[Area, Side]]:
        """The cells whose sides make these edges."""
        top, left, bottom, right = area
        strips: dict[Edge, tuple[Area, Side]] = {
            **{side: (edge_of(area, side), side) for side in SIDES},
            "inside_horizontal": (Area(top, left, bottom - (bottom < MAX_ROWS), right), "bottom"),
            "inside_vertical": (Area(top, left, bottom, right - (right < MAX_COLUMNS)), "right"),
        }
        # Whole columns get no line under the sheet's last row, which would put that row into use.
        endless = {"bottom": bottom == MAX_ROWS > top, "right": right == MAX_COLUMNS > left}
        return [strips[edge] for edge in self.edges if strips[edge][0].on_sheet and not endless.get(edge)]

    @property
    def line(self) -> str:
        return "none" if self.style == "none" else f"{self.style} {self.color}"


class ThemeColor(Arguments):
    index: int
    """As a file's styles count the theme's colours, from 0."""
    tint: float
