"""The primitive that draws a composed slide."""

from office_mcp.model.document import Document
from office_mcp.model.operation import Inverse, not_kept
from office_mcp.powerpoint.package.drawing import Filling, Line, Table, Tile
from office_mcp.powerpoint.package.rich_text import plain_text
from office_mcp.powerpoint.primitives.base import SlideEdit
from office_mcp.powerpoint.primitives.markup import markup_restoration
from office_mcp.powerpoint.probes import SlideAt

_TOLERANCE = 0.51


class ComposeSlide(SlideEdit):
    """Fills placeholders, deletes shapes and adds new ones. An open deck gets the result as a slide to insert."""

    op = "compose_slide"

    fillings: list[Filling] = []
    removed: list[int] = []
    """Places in the slide's stack, as it is before the edit."""
    tiles: list[Tile] = []
    lines: list[Line] = []
    tables: list[Table] = []
    table_placeholders: dict[str, int] = {}
    """For a table's name, the place in the stack of the empty placeholder that it fills."""

    def inverse(self, document: Document) -> Inverse | None:
        return super().inverse(document) or markup_restoration(document, self.slide, bool(self.removed))

    def confirm(self, document: Document) -> None:
        shapes = document.read(SlideAt(slide=self.slide)).shapes
        named, texts = {shape.name: shape for shape in shapes}, {shape.text for shape in shapes if shape.placeholder}
        missing = [text for each in self.fillings if (text := plain_text(each.paragraphs)) not in texts]
        missing += [line.name for line in self.lines if line.name not in named]
        for tile in self.tiles:
            found = named.get(tile.name)
            is_there = found and all(abs(a - b) <= _TOLERANCE for a, b in zip(found.box, tile.box, strict=True))
            if not (found and is_there and found.text == plain_text(tile.paragraphs)):
                missing.append(tile.name)
        for table in self.tables:
            cells = [[plain_text(cell.paragraphs) for cell in row] for row in table.rows]
            if table.name not in named or named[table.name].cells != cells:
                missing.append(table.name)
        if missing:
            raise not_kept(self, missing=missing[:10])
