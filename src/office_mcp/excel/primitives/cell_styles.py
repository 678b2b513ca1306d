"""Named cell styles: defining them, and giving them to cells."""

from collections.abc import Sequence
from typing import Any, Self

from office_mcp.errors import Code, OfficeError
from office_mcp.excel.cells.addresses import Area, Ref, bounding_area
from office_mcp.excel.cells.built_in_styles import BUILT_IN_STYLES, Settings
from office_mcp.excel.cells.format_layers import flatten_layers
from office_mcp.excel.cells.format_properties import ThemeColor
from office_mcp.excel.primitives.cells import RangeProbe
from office_mcp.excel.primitives.formats import THEME_LINK, Formats, is_open_ended, restore_formats
from office_mcp.excel.primitives.protection import require_allowed
from office_mcp.excel.primitives.respelling import same_number_format
from office_mcp.excel.primitives.shared.scope import Scope, ScopedPrimitive, ScopedProbe
from office_mcp.excel.primitives.workbook import Book
from office_mcp.model.arguments import Json
from office_mcp.model.document import Document, Probe, State
from office_mcp.model.operation import Inverse, needs_force, not_kept


class StyleDefinition(State):
    """What a named style gives a cell."""

    parts: list[str]
    """In the order of `STYLE_PARTS`."""
    settings: Settings
    """All properties of those parts, but for a patterned fill."""
    theme_colors: dict[str, ThemeColor] = {}


class CellStyleState(State):
    """The answer to `CellStyle`."""

    name: str | None
    """As the workbook spells it. None if it has no such style."""
    definition: StyleDefinition | None


class CellStyle(ScopedProbe[CellStyleState]):
    """One named style, whatever its case. A built-in one is also found by its English name."""

    probe = "cell_style"
    state = CellStyleState

    name: str

    def reads(self) -> Sequence[Scope]:
        return [Scope("cell_styles")]


class StyleUseState(State):
    """The answer to `StyleUse`."""

    sheets: list[str]


class StyleUse(ScopedProbe[StyleUseState]):
    """The sheets that have cells, rows or columns in a named style."""

    probe = "style_use"
    state = StyleUseState

    name: str

    def reads(self) -> Sequence[Scope]:
        return [Scope("formats")]


def _office_js_name(name: str) -> str:
    return BUILT_IN_STYLES[name].office_js if name in BUILT_IN_STYLES else name


class PutCellStyle(ScopedPrimitive):
    """Define or redefine a named style, or without a definition delete it. Its cells follow."""

    op = "put_cell_style"
    public = False

    name: str
    definition: StyleDefinition | None
    is_new: bool = False

    def bind(self, document: Document) -> Self:
        if protected := [sheet.name for sheet in document.read(Book()).sheets if sheet.protected]:
            message = "Excel allows no change to styles while a sheet is protected."
            raise OfficeError(Code.READ_ONLY, message, quote=protected, fix="Ask the user, then use unprotect_sheet.")
        if self.definition is None and not self.force and (sheets := document.read(StyleUse(name=self.name)).sheets):
            raise needs_force("Cells have that style, and would lose the look that it gives them.", {"sheets": sheets})
        return self.model_copy(update={"is_new": document.read(CellStyle(name=self.name)).name is None})

    def targets(self) -> Sequence[Probe[Any]]:
        return [CellStyle(name=self.name)]

    def changes(self) -> Sequence[Scope]:
        return (
            [Scope("cell_styles")] if self.is_new else [Scope("cell_styles"), Scope("formats"), Scope("number_formats")]
        )

    def inverse(self, document: Document) -> Inverse | None:
        if self.definition is None and document.read(StyleUse(name=self.name)).sheets:
            return None
        before = document.read(CellStyle(name=self.name)).definition
        unties = before and before.theme_colors and not document.can.store_theme_colors
        return Inverse([PutCellStyle(name=self.name, definition=before)], THEME_LINK if unties else None)

    def confirm(self, document: Document) -> None:
        found, asked = document.read(CellStyle(name=self.name)).definition, self.definition
        if found is None or asked is None:
            if found is not asked:
                raise not_kept(self, name=self.name)
            return
        wrong = {
            name: found.settings.get(name)
            for name, value in asked.settings.items()
            if found.settings.get(name) != value
        }
        if (code := wrong.get("number_format")) and same_number_format(
            document, str(asked.settings["number_format"]), str(code)
        ):
            del wrong["number_format"]
        if wrong or found.parts != asked.parts:
            raise not_kept(self, name=self.name, found=wrong, parts=found.parts)


class StyleNamesState(State):
    """The answer to `StyleNames`."""

    areas: list[tuple[str, str]]
    """Rectangles that cover the range, with their styles. Empty if the sheet is missing."""

    @property
    def layer(self) -> list[tuple[Area, str]]:
        return [(Area.of(area), name) for area, name in self.areas]


class StyleNames(RangeProbe[StyleNamesState]):
    """The named styles of a range's cells."""

    probe = "style_names"
    state = StyleNamesState

    def reads(self) -> Sequence[Scope]:
        return [Scope.of("formats", self.range)]


class ApplyCellStyles(ScopedPrimitive):
    """Give areas of a sheet their named styles."""

    op = "apply_cell_styles"
    public = False

    sheet: str
    areas: list[tuple[str, str]]

    @property
    def ref(self) -> Ref:
        return Ref(self.sheet, bounding_area(Area.of(area) for area, _ in self.areas))

    def bind(self, document: Document) -> Self:
        require_allowed(document, self.sheet, None)
        return self

    def cell_count(self) -> int:
        return 0 if is_open_ended(self.ref.area) else self.ref.area.size

    def targets(self) -> Sequence[Probe[Any]]:
        return [StyleNames(range=str(self.ref)), Formats(range=str(self.ref))]

    def changes(self) -> Sequence[Scope]:
        top, left, bottom, right = self.ref.area
        return [Scope("formats", self.sheet, Area(top - 1, left - 1, bottom + 1, right + 1))]

    def for_pane(self) -> Json:
        return self.dump() | {"areas": [(area, _office_js_name(name)) for area, name in self.areas]}

    def inverse(self, document: Document) -> Inverse:
        names = ApplyCellStyles(sheet=self.sheet, areas=document.read(StyleNames(range=str(self.ref))).areas)
        formats = restore_formats(document, Formats(range=str(self.ref)))
        return Inverse([names, *formats.operations], formats.loses)

    def confirm(self, document: Document) -> None:
        held, asked = document.read(StyleNames(range=str(self.ref))).layer, StyleNamesState(areas=self.areas).layer
        if not held or flatten_layers(held + asked) != flatten_layers(held):
            raise not_kept(self, range=str(self.ref), found=[(str(area), name) for area, name in held[:5]])
