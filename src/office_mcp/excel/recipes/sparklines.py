"""Adding and deleting sparklines."""

from collections.abc import Iterator
from typing import Annotated, Self

from pydantic import Field, model_validator

from office_mcp.errors import Code, OfficeError
from office_mcp.excel.cells.addresses import Area, Ref, cell_name
from office_mcp.excel.primitives.shared.resolving import resolve, resolve_areas
from office_mcp.excel.primitives.sparklines import (
    Bound,
    EmptyCells,
    Mark,
    PutSparklines,
    Shade,
    SparklineGroup,
    SparklineKind,
    Sparklines,
)
from office_mcp.model.colours import Colour
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation, Recipe

_MOST_SPARKLINES = 10_000
_USUAL_COLOURS: dict[Mark, str] = {"low": "#C00000", "negative": "#C00000", "high": "#00823B", "axis": "#7F7F7F"}


class AddSparklines(Recipe):
    """Draw a tiny chart in each cell of a range, to show the trend of a row or column of numbers. They replace any
    sparklines there, so this also changes them. The task pane cannot."""

    op = "add_sparklines"
    example = {"range": "Model!I4:I6", "data": "B4:F6", "marks": ["high", "low"]}

    range: str
    """The cells to draw in: part of one column or one row."""
    data: str
    """One row or column of numbers for each of those cells. Without a sheet, it is on theirs."""
    kind: SparklineKind = "line"
    """`win_loss` shows only each number's sign."""
    color: Colour = "accent1"
    """#RRGGBB, a name such as red, or a theme colour."""
    marks: list[Mark] | None = None
    """What to pick out. `markers` is every point of a line, and `axis` the zero line. By default, `negative` bars."""
    mark_colors: dict[Mark, Colour] = {}
    """Colours for marks, which this also switches on."""
    minimum: Bound = "each"
    """The bottom of the scale: a number, `each` for its own lowest value, or `shared` for the lowest of all."""
    maximum: Bound = "each"
    """The top of the scale, likewise."""
    line_weight: Annotated[float, Field(ge=0.25, le=6)] = 1.25
    """In points."""
    empty_cells: EmptyCells = "gap"
    """How an empty cell is drawn."""
    hidden_cells: bool = False
    """Also draw the numbers in hidden rows and columns."""

    @model_validator(mode="after")
    def _has_a_scale(self) -> Self:
        if not isinstance(self.minimum, str) and not isinstance(self.maximum, str) and self.minimum >= self.maximum:
            raise ValueError("`minimum` must be less than `maximum`")
        return self

    def lower(self, document: Document) -> Iterator[Operation]:
        place = resolve(document, self.range)
        if place.area.size > _MOST_SPARKLINES:
            message = f"One operation draws at most {_MOST_SPARKLINES:,} sparklines."
            raise OfficeError(Code.LIMIT_EXCEEDED, message, quote=str(place), fix="Name only the rows in use.")
        source, *others = resolve_areas(document, self.data, place.sheet)
        if others or (lines := _lines(place.area, source.area)) is None:
            raise OfficeError(
                Code.INVALID_ARGUMENT,
                "The data must be one block, with a row or a column for each cell to draw in.",
                quote={"range": str(place), "data": str(source)},
                fix="Draw in one column or one row, such as G2:G9 for the data B2:F9.",
            )
        usual: list[Mark] = [] if self.kind == "line" else ["negative"]
        colours = {mark: _USUAL_COLOURS.get(mark, self.color) for mark in (usual if self.marks is None else self.marks)}
        cells = (cell_name(*cell) for cell in place.area.cells())
        group = SparklineGroup(
            data={cell: str(Ref(source.sheet, line)) for cell, line in zip(cells, lines, strict=True)},
            color=Shade(color=self.color),
            marks={mark: Shade(color=colour) for mark, colour in (colours | self.mark_colors).items()},
            **self.model_dump(include={"kind", "minimum", "maximum", "line_weight", "empty_cells", "hidden_cells"}),
        )
        replaced = {"replaced": count} if (count := _count(document, place)) else {}
        document.report.change("sparklines_added", range=str(place), data=str(source), count=len(lines), **replaced)
        yield PutSparklines(range=str(place), groups=[group])


def _count(document: Document, place: Ref) -> int:
    return sum(len(group.data) for group in document.read(Sparklines(range=str(place))).groups)


def _lines(place: Area, data: Area) -> list[Area] | None:
    """The data of each cell. A square is read the way that the cells lie beside it."""
    by_rows, by_columns = data.height == place.size, data.width == place.size
    if min(place.height, place.width) > 1 or not (by_rows or by_columns):
        return None
    if by_rows and (place.width == 1 or not by_columns):
        return [data._replace(top=row, bottom=row) for row in data.rows]
    return [data._replace(left=column, right=column) for column in data.columns]


class DeleteSparklines(Recipe):
    """Remove the sparklines in a range. The task pane cannot."""

    op = "delete_sparklines"
    example = {"range": "Model!H4"}

    range: str
    """The cells that they are drawn in."""

    def lower(self, document: Document) -> Iterator[Operation]:
        place = resolve(document, self.range)
        if not (count := _count(document, place)):
            document.report.warn("nothing_to_do", "The range has no sparklines.", range=str(place))
            return
        document.report.change("sparklines_deleted", range=str(place), count=count)
        yield PutSparklines(range=str(place), groups=[])
