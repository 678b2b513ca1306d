"""Defining and deleting named cell styles."""

from collections.abc import Iterator
from typing import Annotated

from pydantic import Field, StringConstraints

from office_mcp.errors import Code, OfficeError
from office_mcp.excel.cells.built_in_styles import BUILT_IN_STYLES, STYLE_PARTS, parts_with
from office_mcp.excel.cells.format_properties import SIDES, Border, FormatProperties
from office_mcp.excel.package.cell_styles import styles_by_format
from office_mcp.excel.package.workbook import Workbook
from office_mcp.excel.primitives.cell_styles import CellStyle, PutCellStyle, StyleDefinition
from office_mcp.excel.primitives.formats import AreaFormat, resolve_theme_names
from office_mcp.model.arguments import Text, nearest
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation, Recipe

StyleName = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=255, pattern=r"^[^\x00-\x1f]*$")
]


def style_named(document: Document, name: str) -> tuple[str, StyleDefinition]:
    """A style's name as the workbook spells it, and its definition. Raises ITEM_NOT_FOUND."""
    found = document.read(CellStyle(name=name))
    if found.name and found.definition:
        return found.name, found.definition
    known = [*styles_by_format(document.file(Workbook)).values(), *BUILT_IN_STYLES]
    quote = {"style": name, "nearest": nearest(name, known)}
    fix = "The styles view lists them, and define_style makes one."
    raise OfficeError(Code.ITEM_NOT_FOUND, "The workbook has no such cell style.", quote=quote, fix=fix)


class DefineStyle(Recipe, FormatProperties):
    """Make or change a named cell style, which format_range applies by `style`. Cells that have it follow a change.
    It sets a cell's font, fill, borders, alignment, number format or lock only if something of that is given."""

    op = "define_style"
    example = {"name": "Assumption", "font_color": "#0000FF", "fill_color": "#FFF2CC", "number_format": "0.0%"}

    name: StyleName
    """A new name, or that of a style to change."""
    based_on: str | None = None
    """A style to start as a copy of."""
    borders: list[Border] = []
    """The sides of each cell."""

    def lower(self, document: Document) -> Iterator[Operation]:
        present = document.read(CellStyle(name=self.name))
        given = self.model_dump(include=set(FormatProperties.model_fields), exclude_none=True)
        if any(edge not in SIDES for border in self.borders for edge in border.edges):
            raise OfficeError(
                Code.INVALID_ARGUMENT,
                "A style has only a cell's own four sides.",
                fix="Use `bottom` for lines between rows.",
            )
        given |= {side: border.line for border in self.borders for side in border.edges}
        if not given and not self.based_on:
            raise OfficeError(Code.INVALID_ARGUMENT, "There is no format to define.", fix="Give one, such as `bold`.")
        if present.name == "Normal":
            message = "The Normal style sizes every column, so it is not changed here."
            raise OfficeError(Code.UNSUPPORTED_OPERATION, message, fix="Use set_theme for the workbook's font.")
        if self.indent and self.horizontal_alignment is None:
            given["horizontal_alignment"] = "left"
        start = style_named(document, self.based_on)[1] if self.based_on else present.definition
        normal, asked = (
            style_named(document, "Normal")[1],
            resolve_theme_names(document, AreaFormat(area="A1", settings=given)),
        )
        start = start or StyleDefinition(parts=[], settings={})
        parts = [part for part in STYLE_PARTS if part in (*start.parts, *parts_with(given))]
        added = {name for part in parts if part not in start.parts for name in STYLE_PARTS[part]}
        settings = {name: value for name, value in normal.settings.items() if name in added} | start.settings
        tied = {name: colour for name, colour in normal.theme_colors.items() if name in added} | start.theme_colors
        tied = {name: colour for name, colour in tied.items() if name not in given} | asked.theme_colors
        name = present.name or self.name
        document.report.change("style_changed" if present.name else "style_added", name=name, properties=list(given))
        yield PutCellStyle(
            name=name, definition=StyleDefinition(parts=parts, settings=settings | asked.settings, theme_colors=tied)
        )


class DeleteStyle(Recipe):
    """Delete a named cell style. If cells have it, this needs `force`, and they go back to Normal."""

    op = "delete_style"
    example = {"name": "Assumption"}

    name: Annotated[Text, Field(min_length=1)]
    """From the styles view. A built-in style cannot be deleted."""

    def lower(self, document: Document) -> Iterator[Operation]:
        if (name := style_named(document, self.name)[0]) in BUILT_IN_STYLES:
            fix = 'To take it off cells, give them "style": "Normal" with format_range.'
            raise OfficeError(Code.INVALID_OPERATION, "That is one of Excel's own styles.", quote=name, fix=fix)
        document.report.change("style_deleted", name=name)
        yield PutCellStyle(name=name, definition=None, force=self.force)
