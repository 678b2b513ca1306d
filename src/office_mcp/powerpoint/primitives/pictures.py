"""The primitives that add and replace pictures."""

from pydantic import Field

from office_mcp.model.document import Document
from office_mcp.model.operation import not_kept
from office_mcp.ooxml.fingerprints import linked_content
from office_mcp.ooxml.pictures import decode_picture
from office_mcp.powerpoint.arguments import ShapePath
from office_mcp.powerpoint.geometry import Box
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.primitives.markup import MarkupEdit
from office_mcp.powerpoint.primitives.shapes import ShapeInsertion


class InsertPicture(ShapeInsertion):
    """Adds a picture."""

    op = "insert_picture"
    kind = "picture"

    content: str
    """In base64."""
    crop: bool = False
    """Trim the picture to the box's proportions."""
    svg: str | None = Field(default=None, exclude_if=lambda svg: svg is None)
    """The drawing of which `content` is a rendering."""


class SwapPicture(MarkupEdit):
    """Gives a picture another image. An open deck takes that as a rebuilt slide."""

    op = "swap_picture"

    path: ShapePath
    content: str
    """In base64."""
    svg: str | None = None
    box: Box | None = None
    """A new frame. Without one, the image is cropped to the present frame."""
    alt_text: str

    def confirm(self, document: Document) -> None:
        slide = document.file(Deck).slide(self.slide)
        if decode_picture(self.content).hash not in linked_content(slide.package, slide.part, slide.at(self.path).node):
            raise not_kept(self, slide=self.slide)
