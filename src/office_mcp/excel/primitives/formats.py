"""Reading and setting the formats of cells."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Self

from pydantic import Field

from office_mcp.excel.cells.addresses import MAX_COLUMNS, MAX_ROWS, Area, Ref, bounding_area
from office_mcp.excel.cells.format_layers import flatten_layers
from office_mcp.excel.cells.format_properties import (
    FONT_PROPERTIES,
    PLAIN,
    PROPERTIES,
    SIDES,
    FormatProperties,
    Setting,
    ThemeColor,
)
from office_mcp.excel.package.colours import THEME_ORDER
from office_mcp.excel.primitives.cells import RangeProbe
from office_mcp.excel.primitives.colours import colour_value, storable_colour
from office_mcp.excel.primitives.protection import require_allowed
from office_mcp.excel.primitives.respelling import same_number_format
from office_mcp.excel.primitives.shared.scope import Scope, ScopedPrimitive
from office_mcp.model.arguments import Arguments, Json
from office_mcp.model.document import Document, Probe, State
from office_mcp.model.operation import Inverse, not_kept, stored_differently

_NONE_OR_WHITE = "none_or_white"
THEME_LINK = "the link of a colour to the workbook's theme, if it had one; the colour itself comes back"
_COLOURED = ("font_color", "fill_color", *SIDES)


class FormatsState(State):
    """The answer to `Formats`."""

    layers: dict[str, list[tuple[str, Setting]]]
    """For each property, rectangles that cover the range and their values. Empty if the sheet is missing."""

    @classmethod
    def of(cls, layers: Mapping[str, Sequence[tuple[Area, Setting]]]) -> "FormatsState":
        return cls.model_construct(layers={n: [(str(a), value) for a, value in layer] for n, layer in layers.items()})

    def layer(self, name: str) -> list[tuple[Area, Setting]]:
        return [(Area.of(area), value) for area, value in self.layers.get(name, ())]


class PaleFillsState(FormatsState):
    """Some cells that it gives as unfilled may be white. This Office tells those apart only one by one."""


class Formats(RangeProbe[FormatsState]):
    """The given format properties over a range. Neighbours share the line between them, so a cell's top is also the
    bottom of the cell above.
    """

    probe = "formats"
    state = FormatsState

    properties: list[str] = list(PROPERTIES)

    def reads(self) -> Sequence[Scope]:
        numbers = [Scope.of("number_formats", self.range)] if "number_format" in self.properties else []
        return [Scope.of("formats", self.range), *numbers]

    def from_pane(self, answer: Json) -> FormatsState:
        layers = FormatsState.model_validate(answer)
        found = {name: layers.layer(name) for name in self.properties if layers.layers}
        pale = any(value == _NONE_OR_WHITE for _, value in found.get("fill_color", ()))
        if pale:
            fills = found["fill_color"]
            found["fill_color"] = [(area, "none" if value == _NONE_OR_WHITE else value) for area, value in fills]
        return (PaleFillsState if pale else FormatsState).of(
            {name: flatten_layers(each) for name, each in found.items()}
        )


class ThemeColorsState(State):
    """The answer to `ThemeColors`."""

    layers: dict[str, list[tuple[str, ThemeColor]]]
    """For each property, the rectangles in which its colour comes from the theme."""


class ThemeColors(RangeProbe[ThemeColorsState]):
    """The colours in a range that are tied to the theme. Office.js has none, so an open workbook answers from its
    bytes.
    """

    probe = "theme_colors"
    state = ThemeColorsState

    properties: list[str]

    def reads(self) -> Sequence[Scope]:
        return [Scope.of("formats", self.range)]


def describe_formats(document: Document, ref: Ref) -> list[Json]:
    """For a view: each rectangle with the properties that it has throughout, leaving out what plain cells have."""
    state = document.read(Formats(range=str(ref)))
    described: dict[Area, Json] = {}
    for name in PROPERTIES:
        for area, value in state.layer(name):
            if name not in PLAIN or value != PLAIN[name]:
                key = f"border_{name}" if name not in FormatProperties.model_fields else name
                described.setdefault(area, {"range": str(area)})[key] = "mixed" if value is None else value
    return [described[area] for area in sorted(described, key=lambda area: (area.top, area.left, -area.size))]


class AreaFormat(Arguments):
    """The format settings to give one area."""

    area: str
    settings: dict[str, bool | int | float | str]
    """By property, what each cell of the area gets."""
    theme_colors: dict[str, ThemeColor] = Field(default={}, exclude_if=lambda colors: not colors)
    """By property, the theme's colour to use in place of the one in `settings`. A pane cannot."""


def resolve_theme_names(document: Document, paint: AreaFormat) -> AreaFormat:
    """Replaces each theme colour's name with its value, and notes it in `theme_colors` where that can be stored."""
    for name in _COLOURED:
        line_style, space, colour = str(paint.settings.get(name, "")).rpartition(" ")
        if colour in THEME_ORDER:
            settings = paint.settings | {name: line_style + space + colour_value(document, colour)}
            themed = dict(paint.theme_colors)
            if storable_colour(document, colour) == colour:
                themed[name] = ThemeColor(index=THEME_ORDER.index(colour), tint=0)
            paint = paint.model_copy(update={"settings": settings, "theme_colors": themed})
    return paint


class SetFormats(ScopedPrimitive):
    """Give areas of a sheet their formats, in order."""

    op = "set_formats"
    public = False

    sheet: str
    paints: list[AreaFormat]
    """Where two give the same property to the same cell, the value is the same and the later has its theme colour."""

    @property
    def ref(self) -> Ref:
        return Ref(self.sheet, bounding_area(Area.of(paint.area) for paint in self.paints))

    def dump(self) -> Json:
        # A plan is known by its primitives, so an unused field must leave them as earlier releases wrote them.
        paints = [paint.model_dump(mode="json", exclude_defaults=True) for paint in self.paints]
        return super().dump() | {"paints": paints}

    @property
    def _probe(self) -> Formats:
        given = {name for paint in self.paints for name in paint.settings}
        return Formats(range=str(self.ref), properties=[name for name in PROPERTIES if name in given])

    def bind(self, document: Document) -> Self:
        require_allowed(document, self.sheet, None if "locked" in self._probe.properties else "format_cells")
        return self.model_copy(update={"paints": [resolve_theme_names(document, paint) for paint in self.paints]})

    def cell_count(self) -> int:
        areas = [Area.of(paint.area) for paint in self.paints]
        return min(self.ref.area.size, sum(area.size for area in areas if not is_open_ended(area)))

    def targets(self) -> Sequence[Probe[Any]]:
        return [self._probe]

    def changes(self) -> Sequence[Scope]:
        top, left, bottom, right = area = self.ref.area
        if set(self._probe.properties) - set(FormatProperties.model_fields):
            area = Area(top - 1, left - 1, bottom + 1, right + 1)
        return [Scope("formats", self.sheet, area)]

    def inverse(self, document: Document) -> Inverse:
        return restore_formats(document, self._probe)

    def confirm(self, document: Document) -> None:
        state, respelt = document.read(self._probe), list[Json]()
        for name in self._probe.properties:
            held = state.layer(name)
            asked = [(Area.of(paint.area), paint.settings[name]) for paint in self.paints if name in paint.settings]
            if held and flatten_layers(held + asked) == flatten_layers(held):
                continue
            differences = list(_differences(asked, held)) if name == "number_format" else []
            if not differences or not all(same_number_format(document, str(a), str(b)) for _, a, b in differences):
                raise not_kept(self, range=str(self.ref), property=name, found=state.layers.get(name, [])[:5])
            respelt += [{"range": str(Ref(self.sheet, at)), "asked": a, "stored": b} for at, a, b in differences]
        stored_differently(document, self, respelt)


def _differences(
    asked: Sequence[tuple[Area, Setting]], held: Sequence[tuple[Area, Setting]]
) -> Iterator[tuple[Area, Setting, Setting]]:
    """Each rectangle that holds another value than was asked, with the asked value and the held one."""
    for area, wanted in asked:
        for other, value in held:
            if value != wanted and (overlap := area.intersection(other)):
                yield overlap, wanted, value


def format_operations(sheet: str, settings: Mapping[Area, dict[str, bool | int | float | str]]) -> list[SetFormats]:
    """The operation that gives each area its settings, or none if there are none."""
    paints = [AreaFormat(area=str(area), settings=given) for area, given in settings.items()]
    return [SetFormats(sheet=sheet, paints=paints)] if paints else []


def is_open_ended(area: Area) -> bool:
    """Whether an area is most of some columns or rows, to their end. It is then formatted as columns or rows, not cell
    by cell.
    """
    down = area.bottom == MAX_ROWS and area.height > MAX_ROWS / 2
    return down or (area.right == MAX_COLUMNS and area.width > MAX_COLUMNS / 2)


def restore_formats(document: Document, probe: Formats, has_copy: bool = False, with_runs: bool = False) -> Inverse:
    """The inverse that gives a range its present formats back. With `has_copy`, an open workbook's bytes are at hand,
    so asking them costs nothing. `with_runs` says that the caller restores the fonts within cells' text.
    """
    state = document.read(probe)
    settings: dict[str, dict[str, bool | int | float | str]] = {}
    for name, layer in state.layers.items():
        for area, value in layer:
            if value is not None:
                settings.setdefault(area, {})[name] = value
    paints = [AreaFormat(area=area, settings=given) for area, given in settings.items()]
    coloured = [name for name in _COLOURED if any(value not in (None, "none") for _, value in state.layer(name))]
    losses = []
    layers = (layer for name, layer in state.layers.items() if not (with_runs and name in FONT_PROPERTIES))
    if any(value is None for layer in layers for _, value in layer):
        losses.append("patterned fills, or formatting that differs within a cell")
    if isinstance(state, PaleFillsState):
        losses.append("any white fills, which this Excel does not tell from no fill")
    if coloured and document.can.read_theme_colors:
        paints = _with_theme_colors(paints, document.read(ThemeColors(range=probe.range, properties=coloured)))
    elif coloured and (not has_copy or _loses_theme_colors(document, probe.ref, coloured)):
        losses.append(THEME_LINK)
    return Inverse([SetFormats(sheet=probe.ref.sheet, paints=paints)] if paints else [], "; or ".join(losses) or None)


def _loses_theme_colors(document: Document, ref: Ref, properties: list[str]) -> bool:
    """Cells that come back take the look of those before them, and a colour that is right already is not set."""
    themed = document.read(ThemeColors(range=str(ref), properties=properties)).layers
    around = ref.area._replace(top=max(ref.area.top - 1, 1), left=max(ref.area.left - 1, 1))
    fonts = document.read(Formats(range=str(Ref(ref.sheet, around)), properties=["font_color"])).layer("font_color")
    return any(layer for name, layer in themed.items() if name != "font_color" or len(fonts) > 1)


def _with_theme_colors(paints: list[AreaFormat], themed: ThemeColorsState) -> list[AreaFormat]:
    """Further paints that cover the fixed colours where those came from the theme."""
    linked = {name: [(Area.of(area), colour) for area, colour in layer] for name, layer in themed.layers.items()}
    return paints + [
        AreaFormat(area=str(overlap), settings={name: value}, theme_colors={name: colour})
        for paint in paints
        for name, value in paint.settings.items()
        for whole in [Area.of(paint.area)]
        for area, colour in linked.get(name, ())
        if (overlap := area.intersection(whole))
    ]
