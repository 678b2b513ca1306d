"""Text boxes and shapes on a sheet."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import Field

from office_mcp.excel.cells.addresses import Area
from office_mcp.excel.primitives.colours import storable_colour
from office_mcp.excel.primitives.drawings import Box
from office_mcp.excel.primitives.shared.objects import require_unprotected
from office_mcp.excel.primitives.shared.scope import Scope, ScopedPrimitive, ScopedProbe
from office_mcp.model.arguments import Arguments, Json, Text
from office_mcp.model.colours import Colour, ColourOrNone
from office_mcp.model.document import Document, Probe, State
from office_mcp.model.operation import Inverse, not_kept

TEXT_BOX = "text_box"
# Excel snaps to the screen's pixels.
_SLACK = 2


class Geometry(NamedTuple):
    """A shape's outline by its names in a file, in Excel.GeometricShapeType and in MsoAutoShapeType."""

    stored: str
    office_js: str
    com: int


GEOMETRIES = {
    "rectangle": Geometry("rect", "Rectangle", 1),
    "rounded_rectangle": Geometry("roundRect", "RoundRectangle", 5),
    "ellipse": Geometry("ellipse", "Ellipse", 9),
    "triangle": Geometry("triangle", "Triangle", 7),
    "diamond": Geometry("diamond", "Diamond", 4),
    "hexagon": Geometry("hexagon", "Hexagon", 10),
    "chevron": Geometry("chevron", "Chevron", 52),
    "home_plate": Geometry("homePlate", "HomePlate", 51),
    "right_arrow": Geometry("rightArrow", "RightArrow", 33),
    "left_arrow": Geometry("leftArrow", "LeftArrow", 34),
    "up_arrow": Geometry("upArrow", "UpArrow", 35),
    "down_arrow": Geometry("downArrow", "DownArrow", 36),
    "left_brace": Geometry("leftBrace", "LeftBrace", 31),
    "right_brace": Geometry("rightBrace", "RightBrace", 32),
    "star5": Geometry("star5", "Star5", 92),
    "wedge_rect_callout": Geometry("wedgeRectCallout", "WedgeRectCallout", 105),
}


class ShapeLook(Arguments):
    """The text and the formatting of a shape."""

    text: Annotated[Text, Field(max_length=32_000)] | None = None
    """A line is a paragraph."""
    fill_color: ColourOrNone | None = None
    """#RRGGBB, a name such as red, a theme colour such as accent1, or none."""
    line_color: ColourOrNone | None = None
    """The outline's colour, given like `fill_color`."""
    line_width: Annotated[float, Field(ge=0.25, le=100)] | None = None
    """In points."""
    font: Annotated[Text, Field(min_length=1, max_length=31)] | None = None
    """The typeface. Leave it out to follow the theme."""
    font_size: Annotated[float, Field(ge=1, le=409)] | None = None
    """In points."""
    font_color: Colour | None = None
    """#RRGGBB, a name such as red, or a theme colour such as accent1."""
    bold: bool | None = None
    """Bold, or not."""
    italic: bool | None = None
    """Italic, or not."""
    align: Literal["left", "center", "right", "justify"] | None = None
    """How paragraphs are aligned."""
    anchor: Literal["top", "middle", "bottom"] | None = None
    """Where the text sits between top and bottom."""
    alt_text: Text | None = None
    """What a screen reader says."""

    def given(self) -> Json:
        return self.model_dump(include=set(ShapeLook.model_fields), exclude_none=True)


FONT_SETTINGS = ("font", "font_size", "font_color", "bold", "italic")


class ShapeFacts(State):
    """A text box or a shape."""

    name: str
    type: str
    """`text_box`, one of `GEOMETRIES`, or the file's word for another outline."""
    look: ShapeLook
    """None where no single value gives it, as for mixed fonts or a gradient."""
    is_plain: bool
    """Whether all of its text has one font."""
    is_grouped: bool
    shows: str | None
    """The cell that its text comes from."""
    box: Box
    """Measured along the sheet's rows and columns, with the cell under its corner."""
    corner_cells: Area | None
    """The cell under its corner, with those hidden just before it, which start at the same point."""
    stated_box: Box
    """As Excel measured it when it saved."""


class ShapesState(State):
    """The answer to `Shapes`."""

    shapes: list[ShapeFacts]

    def fingerprint(self) -> str:
        """Without their places, which change with the rows and columns before them."""
        unplaced = [
            shape.model_copy(update={"box": Box(), "stated_box": Box(), "corner_cells": None}) for shape in self.shapes
        ]
        return State.fingerprint(ShapesState(shapes=unplaced))


class Shapes(ScopedProbe[ShapesState]):
    """A sheet's text boxes and shapes; with a `name`, only those of that name. Office.js does not tell all that an
    undo needs, so they come from a copy."""

    probe = "shapes"
    state = ShapesState

    sheet: str
    name: str | None = None

    def reads(self) -> Sequence[Scope]:
        return [Scope("shapes", self.sheet)]


class ShapeNamesState(State):
    """The answer to `ShapeNames`."""

    names: list[str]


class ShapeNames(ScopedProbe[ShapeNamesState]):
    """The names of a sheet's text boxes and shapes."""

    probe = "shape_names"
    state = ShapeNamesState

    sheet: str

    def reads(self) -> Sequence[Scope]:
        return [Scope("shapes", self.sheet)]


def _is_placed(shape: ShapeFacts, asked: Box) -> bool:
    lengths = asked.model_dump(exclude={"at"}, exclude_none=True)
    if asked.at and shape.corner_cells and not lengths.keys() & {"left", "top"}:
        # A corner on the very edge of a cell may be stored as in the one before.
        top, left, bottom, right = shape.corner_cells
        if not Area(top, left, bottom + 1, right + 1).covers(Area.of(asked.at)):
            return False
    return any(
        all(abs((getattr(box, side) or 0) - length) <= _SLACK for side, length in lengths.items())
        for box in (shape.box, shape.stated_box)
    )


class PutShape(ScopedPrimitive):
    """Add a text box or a shape if `type` is given, and otherwise change or delete one."""

    op = "put_shape"
    public = False

    sheet: str
    name: str
    type: str | None = None
    look: ShapeLook = ShapeLook()
    box: Box = Box()
    delete: bool = False

    @property
    def _probe(self) -> Shapes:
        return Shapes(sheet=self.sheet, name=self.name)

    def bind(self, document: Document) -> Self:
        require_unprotected(document, self.sheet)
        colours = {
            name: storable_colour(document, each) for name, each in self.look.given().items() if name.endswith("_color")
        }
        return self.model_copy(update={"look": self.look.model_copy(update=colours)})

    def targets(self) -> Sequence[Probe[Any]]:
        return [self._probe]

    def changes(self) -> Sequence[Scope]:
        return [Scope("shapes", self.sheet)]

    def for_pane(self) -> Json:
        return self.dump() | ({"type": GEOMETRIES[self.type].office_js} if self.type in GEOMETRIES else {})

    def inverse(self, document: Document) -> Inverse | None:
        if self.type:
            return Inverse([PutShape(sheet=self.sheet, name=self.name, delete=True)])
        shape = document.read(self._probe).shapes[0]
        box = (shape.box if document.is_closed_file else shape.stated_box).model_copy(update={"at": None})
        if self.delete:
            if shape.type not in (TEXT_BOX, *GEOMETRIES) or shape.shows:
                return None
            again = PutShape(sheet=self.sheet, name=self.name, type=shape.type, look=shape.look, box=box)
            return Inverse([again], "a shape's order among the others, or any effects, links and mixed fonts")
        changed = set(self.look.given())
        changed |= {"line_color"} if "line_width" in changed else set()
        look = ShapeLook(**shape.look.model_dump(include=changed))
        is_exact = changed == look.given().keys() and (shape.is_plain or "text" not in changed)
        back = PutShape(sheet=self.sheet, name=self.name, look=look, box=Box() if self.box == Box() else box)
        return Inverse([back], None if is_exact else "a shape's mixed, shaded or inherited formatting")

    def confirm(self, document: Document) -> None:
        found = document.read(self._probe).shapes
        if len(found) != (0 if self.delete else 1):
            raise not_kept(self, name=self.name, count=len(found))
        for shape in found:
            held, asked = shape.look.given(), self.look.given()
            # Excel keeps no font for a shape without text, and no width for a line that is not drawn.
            unseen = [
                *(() if held.get("text") else FONT_SETTINGS),
                *(["line_width"] if held.get("line_color") == "none" else []),
            ]
            wrong = {
                name: held.get(name) for name, value in asked.items() if name not in unseen and held.get(name) != value
            }
            if wrong or self.type not in (None, shape.type) or not _is_placed(shape, self.box):
                raise not_kept(self, name=self.name, type=shape.type, found=wrong, box=shape.box.model_dump())
