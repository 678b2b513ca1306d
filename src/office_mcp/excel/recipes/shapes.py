"""Adding, changing and deleting text boxes and shapes."""

import math
from collections.abc import Iterator
from typing import Annotated

from pydantic import Field, field_validator

from office_mcp.common.colours import contrast_ratio
from office_mcp.errors import Code, OfficeError
from office_mcp.excel.cells.wrapping import count_lines
from office_mcp.excel.primitives.colours import colour_value
from office_mcp.excel.primitives.drawings import Box, DrawingPresent
from office_mcp.excel.primitives.shapes import GEOMETRIES, TEXT_BOX, PutShape, ShapeFacts, ShapeLook, ShapeNames, Shapes
from office_mcp.excel.primitives.shared.objects import ObjectName, free_name, position_of
from office_mcp.excel.primitives.shared.resolving import sheet_named
from office_mcp.excel.primitives.workbook import Book
from office_mcp.excel.recipes.drawings import PlacementArguments
from office_mcp.model.arguments import Json, Text
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation, Recipe

# The space that Excel leaves around a shape's text, both sides together.
_INSET_ACROSS, _INSET_DOWN = 14.4, 7.2
_LINE_SPACING, _USUAL_SIZE = 1.22, 11


def _text_height(look: Json, width: float) -> float:
    """An estimate of the points that the text needs."""
    size, room = look.get("font_size", _USUAL_SIZE), max(width - _INSET_ACROSS, 1)
    lines = count_lines(look.get("text", ""), look.get("font", "Calibri"), size, bool(look.get("bold")), room)
    return float(math.ceil(lines * size * _LINE_SPACING + _INSET_DOWN))


def _warn_of_overflow(document: Document, name: str, look: Json, width: float, height: float) -> None:
    if look.get("text") and (needed := _text_height(look, width)) > height + 1:
        message = "The text probably does not fit. Make the shape larger, or the font smaller."
        document.report.warn("text_overflows", message, name=name, height_needed=needed)


class _ShapeArguments(ShapeLook, PlacementArguments):
    sheet: str | None = None
    """If `at` names none."""

    def _look(self) -> Json:
        """As Excel stores it."""
        look = self.given()
        if self.text:
            look["text"] = "\n".join(self.text.replace("\r\n", "\n").split("\r"))
        return look | {name: round(look[name], 2) for name in ("font_size", "line_width") if name in look}


class _NewShape(Recipe, _ShapeArguments):
    name: ObjectName | None = None
    """By which to change it later."""

    def _add(self, document: Document, type: str, usual: Json) -> Iterator[Operation]:
        sheet, box = self.sheet_and_box(document, self.sheet)
        look = usual | self._look()
        if self.line_width and not self.line_color:
            look["line_color"] = "#404040"
        if self.font_color is None:
            fill = "#FFFFFF" if look["fill_color"] == "none" else colour_value(document, look["fill_color"])
            # White is the convention on a mid tone such as the first accent, where black has a little more contrast.
            look["font_color"] = "#FFFFFF" if contrast_ratio(fill, "#FFFFFF") >= 3 else "#000000"
        width = self.width or (240 if type == TEXT_BOX else 144)
        height = self.height or max(_text_height(look, width), 0 if type == TEXT_BOX else 54)
        name = self._name(document, sheet, "TextBox" if type == TEXT_BOX else "Shape")
        kind = "text_box_added" if type == TEXT_BOX else "shape_added"
        document.report.change(kind, sheet=sheet, name=name, width=width, height=height)
        _warn_of_overflow(document, name, look, width, height)
        box = box.model_copy(update={"at": box.at or "A1", "width": width, "height": height})
        yield PutShape(sheet=sheet, name=name, type=type, look=ShapeLook(**look), box=box)

    def _name(self, document: Document, sheet: str, stem: str) -> str:
        def is_taken(name: str) -> bool:
            shapes = document.read(Shapes(sheet=sheet, name=name)).shapes
            return bool(shapes or document.read(DrawingPresent(sheet=sheet, name=name)).count)

        if self.name is None:
            return free_name(f"{stem} ", document.read(ShapeNames(sheet=sheet)).names)
        if is_taken(self.name):
            message = "The sheet has a shape, chart or picture of that name."
            raise OfficeError(
                Code.INVALID_ARGUMENT, message, quote=self.name, fix="Choose another, or use format_shape."
            )
        return self.name


class AddTextBox(_NewShape):
    """Put a white text box on a sheet, for a note. Without `height` it is as tall as its text needs."""

    op = "add_text_box"
    example = {"at": "Report!H2", "text": "Source: management accounts", "width": 200, "italic": True}

    text: Annotated[Text, Field(min_length=1, max_length=32_000)]
    """A line is a paragraph."""

    def lower(self, document: Document) -> Iterator[Operation]:
        return self._add(document, TEXT_BOX, {"fill_color": "#FFFFFF", "line_color": "#BFBFBF"})


class AddShape(_NewShape):
    """Draw a shape on a sheet, in the theme's first accent colour and with its text in the middle."""

    op = "add_shape"
    example = {"at": "Report!H6", "type": "rounded_rectangle", "text": "Draft", "name": "Status"}

    type: str = Field(default="rectangle", description=f"One of {', '.join(GEOMETRIES)}.")

    @field_validator("type")
    @classmethod
    def _known_type(cls, name: str) -> str:
        if (known := "ellipse" if name.lower() == "oval" else name.lower().replace(" ", "_")) in GEOMETRIES:
            return known
        raise ValueError(f"choose from {', '.join(GEOMETRIES)}")

    def lower(self, document: Document) -> Iterator[Operation]:
        is_line = self.type.endswith("brace")
        paint = {"fill_color": "none" if is_line else "accent1", "line_color": "accent1" if is_line else "none"}
        return self._add(document, self.type, paint | {"align": "center", "anchor": "middle"})


def _find_shape(document: Document, name: str, sheet: str | None) -> tuple[str, ShapeFacts]:
    sheets = [sheet_named(document, sheet)] if sheet else [each.name for each in document.read(Book()).sheets]

    def listed(wanted: str) -> list[tuple[str, ShapeFacts]]:
        return [(home, each) for home in sheets for each in document.read(Shapes(sheet=home, name=wanted)).shapes]

    if not (found := listed(name)):
        names = [each for home in sheets for each in document.read(ShapeNames(sheet=home)).names]
        found = listed(names[position_of(name, names, "shape")])
    if len(found) > 1:
        fix = "Give `sheet`. If they are on one sheet, ask the user to rename one."
        quote = [{"sheet": home, "name": each.name} for home, each in found[:20]]
        raise OfficeError(Code.AMBIGUOUS_TARGET, "More than one shape has that name.", quote=quote, fix=fix)
    if found[0][1].is_grouped and not document.is_closed_file:
        fix = "Ask the user to ungroup it, or to close the workbook."
        raise OfficeError(Code.UNSUPPORTED_OPERATION, "That shape is part of a group.", quote=name, fix=fix)
    return found[0]


class FormatShape(Recipe, _ShapeArguments):
    """Change the text, formatting, place or size of a text box or a shape. What is left out stays."""

    op = "format_shape"
    example = {"shape": "Status", "text": "Final", "fill_color": "#00823B"}

    shape: str
    """Its name, from the `shapes` view."""

    def lower(self, document: Document) -> Iterator[Operation]:
        sheet, found = _find_shape(document, self.shape, self.sheet)
        (home, box), look = self.sheet_and_box(document, sheet), self._look()
        if home != sheet:
            raise OfficeError(Code.INVALID_ARGUMENT, "A shape cannot move to another sheet.", fix="Add one there.")
        if not look and box == Box():
            raise OfficeError(
                Code.INVALID_ARGUMENT, "There is nothing to change.", fix="Give `text`, a format or a place."
            )
        if self.text is not None and found.shows:
            message = "That shape shows the text of a cell."
            raise OfficeError(Code.INVALID_OPERATION, message, quote=found.shows, fix="Change the cell instead.")
        if self.line_width and not self.line_color and found.look.line_color == "none":
            look["line_color"] = "#404040"
        document.report.change(
            "shape_changed", sheet=sheet, name=found.name, properties=[*look, *box.model_dump(exclude_none=True)]
        )
        if self.text is not None and not found.is_plain:
            message = "Parts of the shape's text had their own formatting. The new text has that of the first."
            document.report.warn("text_formatting_lost", message, name=found.name)
        if not found.is_grouped and (self.text or self.font_size or self.width or self.height):
            size = self.width or found.box.width or 0, self.height or found.box.height or 0
            _warn_of_overflow(document, found.name, found.look.given() | look, *size)
        yield PutShape(sheet=sheet, name=found.name, look=ShapeLook(**look), box=box)


class DeleteShape(Recipe):
    """Delete a text box or a shape."""

    op = "delete_shape"
    example = {"shape": "Status"}
    destructive = True

    shape: str
    """Its name, from the `shapes` view."""
    sheet: str | None = None
    """Needed only if several sheets have one of that name."""

    def lower(self, document: Document) -> Iterator[Operation]:
        sheet, found = _find_shape(document, self.shape, self.sheet)
        document.report.change("shape_deleted", sheet=sheet, name=found.name, text=(found.look.text or "")[:200])
        yield PutShape(sheet=sheet, name=found.name, delete=True)
