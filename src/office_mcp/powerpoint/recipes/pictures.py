"""Adding pictures."""

from collections.abc import Iterator
from typing import Literal

from office_mcp.errors import Code, OfficeError
from office_mcp.model.arguments import Text
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation, Recipe
from office_mcp.ooxml.svg import load_picture_or_svg
from office_mcp.powerpoint.addressing import find_only, slide_of
from office_mcp.powerpoint.arguments import ShapeName, ShapeStyle, SlideNumber
from office_mcp.powerpoint.primitives.pictures import InsertPicture, SwapPicture
from office_mcp.powerpoint.primitives.shapes import InsertShape
from office_mcp.powerpoint.probes import SavedSlide
from office_mcp.powerpoint.recipes.effects import PictureEffects
from office_mcp.powerpoint.recipes.placement import PlacedObject
from office_mcp.powerpoint.recipes.routes import is_direct, route_edits


class AddImage(PlacedObject, PictureEffects):
    """Add a PNG, JPEG, GIF, BMP, TIFF, WebP or SVG picture, which keeps its proportions."""

    op = "add_image"
    example = {"slide": 4, "path": "site.jpg", "alt_text": "The new warehouse from the air"}

    path: str | None = None
    """The picture's file."""
    base64: str | None = None
    """The picture itself, instead of `path`."""
    fit: Literal["contain", "cover", "stretch"] = "contain"
    """`contain` shows all of it inside the box, `cover` crops it to fill the box or the placeholder, in whose
    outline it then stands, and `stretch` distorts it."""

    def lower(self, document: Document) -> Iterator[Operation]:
        picture, svg = load_picture_or_svg(document.settings, path=self.path, encoded=self.base64)
        placement = self.placement(document, "picture")
        if self.fit == "contain":
            box, sized = placement["box"], self.width or self.height
            size = picture.fit(self.width, self.height) if sized else picture.fit(box.width, box.height)
            size = size if sized or placement["fills"] else min(size, picture.fit())
            # It stands in the middle of the room that it has, except along a side that was left open.
            centred = box.centred_box(*size)
            left = box.left if self.left is not None and self.width is None else centred.left
            top = box.top if self.top is not None and self.height is None else centred.top
            placement["box"] = centred._replace(left=left, top=top)
        document.report.change("image_added", slide=self.slide, **placement["box"].rounded()._asdict())
        insertion = InsertPicture(**placement, content=picture.base64, crop=self.fit == "cover", svg=svg)
        if not (is_direct(document, insertion) or self.force or insertion.crop or insertion.fills):
            style = ShapeStyle(**insertion.style.styles(), line_color="none")
            shape = InsertShape(**placement, preset="rect", office_preset="Rectangle", picture=picture.base64)
            shape = shape.model_copy(update={"style": style})
            if is_direct(document, shape) and (losses := document.read(SavedSlide(slide=self.slide)).losses):
                message = (
                    f"The picture is a rectangle's fill, since replacing the slide would lose {', '.join(losses)}."
                )
                document.report.warn("image_as_fill", message, slide=self.slide)
                yield from self.route_with_effects(document, self.slide, (shape.at,), shape)
                return
        yield from self.route_with_effects(document, self.slide, (insertion.at,), insertion)


class ReplaceImage(Recipe):
    """Swap a picture for another, which takes over its frame, place in the stack, effects, link and animation."""

    op = "replace_image"
    example = {"slide": 4, "path": "site.jpg", "alt_text": "The new warehouse from the air"}

    slide: SlideNumber
    """The slide's number."""
    shape: ShapeName | None = None
    """The picture's id or name, if the slide has several."""
    path: str | None = None
    """The new picture's file, of a kind that add_image takes."""
    base64: str | None = None
    """The picture itself, instead of `path`."""
    fit: Literal["cover", "contain"] = "cover"
    """`cover` crops it to fill the frame, and `contain` shrinks the frame to show all of it."""
    alt_text: Text = ""
    """A description of the new picture. The old one's is removed."""

    def lower(self, document: Document) -> Iterator[Operation]:
        picture, svg = load_picture_or_svg(document.settings, path=self.path, encoded=self.base64)
        path, found = find_only(slide_of(document, self.slide), self.shape, "picture")
        if not min(found.box[2:]):
            raise OfficeError(Code.INVALID_ARGUMENT, "The picture has no size.", fix="Resize it with format_shape.")
        box = found.box.centred_box(*picture.fit(*found.box[2:])) if self.fit == "contain" else None
        document.report.change("image_replaced", slide=self.slide, shape=found.id, name=found.name)
        swap = SwapPicture(
            slide=self.slide, path=path, content=picture.base64, svg=svg, box=box, alt_text=self.alt_text
        )
        yield from route_edits(document, swap)
