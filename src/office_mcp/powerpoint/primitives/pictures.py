"""The primitive that adds a picture."""

from pydantic import Field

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
