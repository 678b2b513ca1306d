"""Changing a theme's colours and fonts, which Word, Excel and PowerPoint keep alike."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, model_validator

from office_mcp.common.colours import THEME_COLOURS, contrast_ratio
from office_mcp.model.app import PANE_APPS, Common, on_file
from office_mcp.model.arguments import Arguments, Json, Text
from office_mcp.model.colours import Colour, theme_value
from office_mcp.model.document import Document, Probe, State
from office_mcp.model.operation import Inverse, Primitive, Recipe, not_kept
from office_mcp.model.storage import PackageModel
from office_mcp.ooxml.theme import read_theme_colours, read_theme_fonts

# Office keeps no more of a font's name.
_FontName = Annotated[Text, Field(min_length=1, max_length=31, pattern=r"^[^+\s]")]
_READABLE_CONTRAST = 4.5


class ThemeColours(Arguments):
    """The colours of a theme. What is left out stays as it is."""

    text1: Colour | None = None
    """Ordinary text."""
    background1: Colour | None = None
    """The ordinary background."""
    text2: Colour | None = None
    """The second text colour, often that of titles."""
    background2: Colour | None = None
    """The second background."""
    accent1: Colour | None = None
    """The brand's main colour, which shapes, table headers and a chart's first series take."""
    accent2: Colour | None = None
    """A chart's second series."""
    accent3: Colour | None = None
    """The third."""
    accent4: Colour | None = None
    """The fourth."""
    accent5: Colour | None = None
    """The fifth."""
    accent6: Colour | None = None
    """The sixth."""
    hyperlink: Colour | None = None
    """Links."""
    followed_hyperlink: Colour | None = None
    """Links that have been opened."""


class ThemeFonts(Arguments):
    """The Latin fonts of a theme. What is left out stays as it is."""

    heading: _FontName | None = None
    """For titles and headings."""
    body: _FontName | None = None
    """For all other text."""


class ThemeState(State):
    """A theme's colours, by the elements of its colour scheme, and its `heading` and `body` fonts."""

    colors: dict[str, str]
    fonts: dict[str, str]


class ThemeAt(Probe[ThemeState], Common):
    """Reads the theme: in a deck, that of one master, from 0."""

    probe = "theme"
    apps: ClassVar = PANE_APPS
    state = ThemeState

    master: int = 0


@on_file(ThemeAt)
def _read_theme(model: PackageModel, probe: ThemeAt) -> ThemeState:
    package, master = model.package, probe.master
    return ThemeState(colors=read_theme_colours(package, master), fonts=read_theme_fonts(package, master))


class ThemeEdit(Primitive):
    """The base of each app's `write_theme`. Colours and fonts are given as in `ThemeState`."""

    public = False

    master: int = 0
    colors: dict[str, str] = {}
    fonts: dict[str, str] = {}

    def targets(self) -> Sequence[Probe[Any]]:
        return [ThemeAt(master=self.master)]

    def inverse(self, document: Document) -> Inverse:
        earlier = document.read(ThemeAt(master=self.master))
        colors = {name: value for name, value in earlier.colors.items() if name in self.colors}
        fonts = {role: font for role, font in earlier.fonts.items() if role in self.fonts}
        loses = None if len(colors) == len(self.colors) else "the theme's colours that had no RGB value"
        return Inverse([self.model_copy(update={"colors": colors, "fonts": fonts})], loses)

    def confirm(self, document: Document) -> None:
        found = document.read(ThemeAt(master=self.master))
        stored, asked = found.colors | found.fonts, self.colors | self.fonts
        if wrong := {name: stored.get(name) for name in asked if stored.get(name) != asked[name]}:
            raise not_kept(self, found=wrong)


class ThemeRecipe(Recipe):
    """The base of each app's `set_theme`."""

    example = {"colors": {"accent1": "#0B5C4D", "accent2": "#E3A008"}, "fonts": {"heading": "Georgia", "body": "Arial"}}

    colors: ThemeColours = ThemeColours()
    """By name. A value may name another of the theme's colours."""
    fonts: ThemeFonts = ThemeFonts()
    """The fonts for Latin text."""

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if self.colors == ThemeColours() and self.fonts == ThemeFonts():
            raise ValueError("give `colors` or `fonts`")
        return self

    def plan_theme(
        self, document: Document, elements: Mapping[str, str] = THEME_COLOURS, master: int = 0, /, **facts: object
    ) -> Json:
        """Reports the change, and returns the arguments of a `ThemeEdit`.

        `elements` has the element of the colour scheme that each name stands for in this document.
        """
        earlier = document.read(ThemeAt(master=master))
        given, fonts = self.colors.model_dump(exclude_none=True), self.fonts.model_dump(exclude_none=True)
        scheme = earlier.colors | {elements[name]: value for name, value in given.items() if value not in elements}
        now = {name: theme_value(scheme, elements[each]) if each in elements else each for name, each in given.items()}
        was = {name: earlier.colors.get(elements[name]) for name in now}
        was |= {role: earlier.fonts.get(role) for role in fonts}
        document.report.change("theme_set", **facts, was=was, now=now | fonts)
        colors = {elements[name]: value for name, value in now.items()}
        text, background = ((scheme | colors).get(elements[name]) for name in ("text1", "background1"))
        if now.keys() & {"text1", "background1"} and text and background:
            ratio = contrast_ratio(text, background)
            if ratio < _READABLE_CONTRAST:
                message = "Ordinary text will be hard to read, since text1 is close to background1."
                document.report.warn("low_contrast", message, ratio=round(ratio, 1))
        return {"master": master, "colors": colors, "fonts": fonts}
