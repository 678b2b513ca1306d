"""The arguments that many of PowerPoint's operations share."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from office_mcp.model.arguments import XML_FORBIDDEN, Arguments, Json, Text
from office_mcp.model.colours import Colour, ColourOrNone

_LONGEST_TEXT = 100_000
# Far beyond any slide, and well inside what the format can store.
_FARTHEST = 100_000


def _join_paragraphs(given: object) -> object:
    return "\n".join(given) if isinstance(given, list) and all(isinstance(line, str) for line in given) else given


def _slide_text(text: str) -> str:
    if found := XML_FORBIDDEN.search(text.replace("\v", " ")):
        raise ValueError(f"U+{ord(found[0]):04X} at position {found.start() + 1} cannot be stored in a document")
    return re.sub("\r\n?", "\n", text)


SlideText = Annotated[
    str, Field(max_length=_LONGEST_TEXT), BeforeValidator(_join_paragraphs), AfterValidator(_slide_text)
]
"""A line feed ends a paragraph and a vertical tab breaks a line. A list is taken as paragraphs."""
SlideNumber = Annotated[int, Field(ge=1)]
ShapeName = int | str
Offset = Annotated[float, Field(ge=-_FARTHEST, le=_FARTHEST)]
Length = Annotated[float, Field(ge=0, le=_FARTHEST)]
Side = Annotated[float, Field(gt=0, le=_FARTHEST)]
ShapePath = tuple[int, ...]
"""A shape's place in its slide's stack, from 0 at the back, then its place in each group on the way to it."""


def split_levels(text: str) -> list[tuple[int, str]]:
    """Returns each paragraph's outline level and text. The level, from 0, is the number of tabs that it starts with."""
    return [(min(len(line) - len(line.lstrip("\t")), 8), line.lstrip("\t")) for line in text.split("\n")]


def strip_levels(text: str) -> str:
    return "\n".join(line for _, line in split_levels(text))


class ShapeStyle(Arguments):
    """The formatting of a shape and its text that callers can set."""

    fill_color: ColourOrNone | None = None
    """#RRGGBB, a name such as red, a theme colour such as accent1, or none."""
    line_color: ColourOrNone | None = None
    """The outline's colour, given like `fill_color`."""
    line_width: Annotated[float, Field(ge=0, le=1584)] | None = None
    """The outline's width."""
    font: Annotated[Text, Field(min_length=1)] | None = None
    """A font's name. Leave it out to follow the theme."""
    font_size: Annotated[float, Field(ge=1, le=4000)] | None = None
    """In points."""
    font_color: Colour | None = None
    """#RRGGBB, a name such as red, or a theme colour such as accent1."""
    bold: bool | None = None
    """Bold text."""
    italic: bool | None = None
    """Italic text."""
    underline: bool | None = None
    """Underlined text."""
    align: Literal["left", "center", "right", "justify"] | None = None
    """How paragraphs are aligned."""
    anchor: Literal["top", "middle", "bottom"] | None = None
    """Where the text sits between top and bottom."""
    bullets: Literal["bullet", "number", "none"] | None = None
    """The mark before each paragraph."""
    rotation: Annotated[float, Field(ge=-360, le=360)] | None = None
    """Degrees clockwise."""
    name: Annotated[Text, Field(min_length=1)] | None = None
    """A name by which later operations can address the shape."""
    alt_text: Text | None = None
    """A description for people who cannot see the shape."""

    def styles(self) -> Json:
        return {name: value for name in ShapeStyle.model_fields if (value := getattr(self, name)) is not None}


TEXT_STYLES = frozenset(
    {"font", "font_size", "font_color", "bold", "italic", "underline", "align", "anchor", "bullets"}
)
PAINT_STYLES = frozenset({"fill_color", "line_color", "line_width"})


class Gradient(Arguments):
    """A fill that passes evenly from one colour to the next."""

    colors: list[Colour] = Field(min_length=2, max_length=10)
    """In order, given like any colour."""
    angle: int = Field(default=90, ge=0, lt=360)
    """0 runs from left to right, and 90 from top to bottom."""


class Backdrop(Arguments):
    """A background. With nothing set, it is that of the layout or the master."""

    color: Colour | None = None
    gradient: Gradient | None = None
    picture: str | None = None
    """In base64."""


class TemplatePlace(Arguments):
    """A master, or one of its layouts. Both count from 0."""

    master: int
    layout: int | None = None


class Shadow(Arguments):
    """A shadow behind a shape."""

    color: Colour = "#000000"
    """Given like any colour."""
    transparency: float = Field(default=0.6, ge=0, le=1)
    """From 0 for solid to 1 for unseen."""
    blur: float = Field(default=4, ge=0, le=100)
    """In points."""
    distance: float = Field(default=3, ge=0, le=200)
    """In points."""
    angle: int = Field(default=45, ge=0, lt=360)
    """Where it falls: 0 is to the right, and 90 below."""


class Crop(Arguments):
    """How much of the whole picture is cut off at each side, from 0 to 1."""

    left: float = Field(default=0, ge=0, lt=1)
    """At the left."""
    top: float = Field(default=0, ge=0, lt=1)
    """At the top."""
    right: float = Field(default=0, ge=0, lt=1)
    """At the right."""
    bottom: float = Field(default=0, ge=0, lt=1)
    """At the bottom."""

    @model_validator(mode="after")
    def _leaves_something(self) -> Self:
        if max(self.left + self.right, self.top + self.bottom) > 0.99:
            raise ValueError("that crop leaves nothing of the picture")
        return self
