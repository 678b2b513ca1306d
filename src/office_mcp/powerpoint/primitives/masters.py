"""The primitives that add, change and remove the shapes of masters and layouts, and that resize the slides."""

from collections.abc import Sequence
from typing import Any, Self

from office_mcp.common.colours import THEME_COLOURS
from office_mcp.errors import Code, OfficeError
from office_mcp.model.arguments import Json
from office_mcp.model.document import Document, Probe
from office_mcp.model.operation import Inverse, Primitive, not_kept
from office_mcp.powerpoint.arguments import ShapeStyle
from office_mcp.powerpoint.geometry import Box
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.package.markup import relationship_ids_in
from office_mcp.powerpoint.package.masters import template_part
from office_mcp.powerpoint.package.shape_states import shape_format, shape_state
from office_mcp.powerpoint.primitives.formatting import confirm_shape, style_api_version
from office_mcp.powerpoint.primitives.markup import TemplateAt, TemplateEdit
from office_mcp.powerpoint.probes import ShapeAtState, SlideSize


class TemplateShapeEdit(TemplateEdit):
    """Places or formats one shape of a master or a layout."""

    at: int
    """The shape's place in the stack, from 0 at the back."""
    style: ShapeStyle = ShapeStyle()
    text: str | None = None

    def bind(self, document: Document) -> Self:
        if document.is_live and not document.can.edit_open_slides_in_place:
            version = style_api_version(self.style)
            if version is None or not document.supports("PowerPointApi", version):
                themed = any(value in THEME_COLOURS for value in self.style.styles().values())
                message = f"This pane cannot set {'theme colours' if themed else 'these formats'} in a master."
                fix = "Ask the user to save and close the deck; then make the same edit on its path."
                raise OfficeError(Code.UNSUPPORTED_OPERATION, message, fix=fix)
        return self

    def confirm_at(self, document: Document, box: Box | None) -> Json:
        shapes = template_part(document.file(Deck), self.place).shapes[self.at :]
        found = ShapeAtState(shape=shape_state(shapes[0]), look=shape_format(shapes[0])) if shapes else ShapeAtState()
        shape = confirm_shape(document, self, found, box, self.style)
        if self.text not in (None, shape.text):
            raise not_kept(self, text=shape.text)
        return {"shape": shape.id}


class InsertTemplateShape(TemplateShapeEdit):
    """Puts a picture, a preset shape or a text box on top of a master's or a layout's shapes."""

    op = "insert_template_shape"

    box: Box
    preset: str | None = None
    office_preset: str | None = None
    picture: str | None = None
    """In base64. A pane makes it a rectangle's fill."""
    svg: str | None = None
    """The drawing of which `picture` is a rendering. Only a closed file takes it."""

    def inverse(self, document: Document) -> Inverse:
        return Inverse([RemoveTemplateShape(place=self.place, at=self.at, leaves=self.at)])

    def confirm(self, document: Document) -> Json:
        return self.confirm_at(document, self.box)


class StyleTemplateShape(TemplateShapeEdit):
    """Moves, formats or rewords a shape of a master or a layout."""

    op = "style_template_shape"

    box: Box | None = None

    def inverse(self, document: Document) -> Inverse | None:
        shape = template_part(document.file(Deck), self.place).shapes[self.at]
        is_only_moved = not self.style.styles() and self.text is None and shape.transform is not None
        if is_only_moved and not document.is_closed_file:
            return Inverse([StyleTemplateShape(place=self.place, at=self.at, box=shape.box)])
        return super().inverse(document)

    def confirm(self, document: Document) -> None:
        self.confirm_at(document, self.box)


class RemoveTemplateShape(TemplateEdit):
    """Deletes a shape of a master or a layout."""

    op = "remove_template_shape"

    at: int
    leaves: int
    """How many shapes are left."""

    def inverse(self, document: Document) -> Inverse | None:
        owner = template_part(document.file(Deck), self.place)
        links = (owner.package.relationship(owner.part, id) for id in relationship_ids_in(owner.shapes[self.at].node))
        # Saved markup holds pictures, but no charts, media or embedded files.
        is_saved = all(link is None or link.external or link.kind in ("image", "hdphoto", "slide") for link in links)
        return super().inverse(document) if is_saved else None

    def confirm(self, document: Document) -> None:
        if (left := len(document.read(TemplateAt(place=self.place)).shapes)) != self.leaves:
            raise not_kept(self, shapes=left)


class ResizeSlides(Primitive):
    """Changes the size of the slides, and fits masters, layouts and slides to it."""

    op = "resize_slides"
    public = False

    width: float
    height: float
    scale: float
    """For text, and for what keeps its proportions."""

    def targets(self) -> Sequence[Probe[Any]]:
        return [SlideSize()]

    def inverse(self, document: Document) -> Inverse:
        back = ResizeSlides(**document.read(SlideSize()).model_dump(), scale=1 / self.scale)
        return Inverse([back], None if self.scale == 1 else "places and font sizes to the last decimal")

    def confirm(self, document: Document) -> None:
        found = document.read(SlideSize())
        if max(abs(found.width - self.width), abs(found.height - self.height)) > 0.01:
            raise not_kept(self, **found.model_dump())
