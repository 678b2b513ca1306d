"""Primitives that add and remove shapes.

InsertTable is declared here, because RemoveShape stores it in order to make the table again.
"""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

from office_mcp.model.arguments import Json
from office_mcp.model.document import Document, Probe
from office_mcp.model.operation import Inverse, not_kept, stored_differently
from office_mcp.powerpoint.arguments import ShapePath, ShapeStyle, strip_levels
from office_mcp.powerpoint.geometry import Box
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.package.markup import relationship_ids_in
from office_mcp.powerpoint.primitives.base import SlideEdit, text_at
from office_mcp.powerpoint.primitives.formatting import (
    confirm_shape,
    has_other_scripts,
    newest_version,
    style_api_version,
)
from office_mcp.powerpoint.primitives.markup import markup_restoration
from office_mcp.powerpoint.probes import ShapeAt, ShapeState, SlideAt, SlideState, walk


class ShapeInsertion(SlideEdit):
    """Puts a new shape on top of the others, or in an empty placeholder's place."""

    kind: ClassVar[str]
    adds_shapes = 1

    at: int
    fills: bool = False
    box: Box
    style: ShapeStyle = ShapeStyle()

    def confirm_placement(self, document: Document) -> ShapeState:
        shape = confirm_shape(document, self, document.read(self._probe), self.box, self.style)
        if self.kind not in ("shape", shape.kind):
            raise not_kept(self, kind=shape.kind)
        if self.fills and shape.placeholder is None:
            difference = {"shape": shape.id, "asked": "in the placeholder", "stored": "in the placeholder's place"}
            stored_differently(document, self, [difference])
        return shape

    @property
    def _probe(self) -> ShapeAt:
        return ShapeAt(slide=self.slide, path=(self.at,), look=bool(self.style.styles()))

    def paths(self) -> Sequence[ShapePath] | None:
        return None if self.fills else [(self.at,)]

    def targets(self) -> Sequence[Probe[Any]]:
        return super().targets() if self.fills else [self._probe]

    def inverse(self, document: Document) -> Inverse | None:
        if self.fills:
            return super().inverse(document)
        remade = self if isinstance(self, InsertShape | InsertTable) else None
        return Inverse([RemoveShape(slide=self.slide, path=(self.at,), remade=remade)])

    def explains_shapes(self, before: Sequence[str], now: Sequence[str]) -> bool:
        # The inverse deletes the topmost shape.
        is_ours = self.fills or (len(now) == len(before) + 1 and now[-1] not in before)
        return is_ours and super().explains_shapes(before, now)

    def confirm(self, document: Document) -> Json:
        return {"shape": self.confirm_placement(document).id}


class InsertShape(ShapeInsertion):
    """Adds a text box or a preset shape."""

    op = "insert_shape"
    kind = "shape"

    preset: str | None = None
    """A name of the file format's. Without one, a text box."""
    office_preset: str | None = None
    """The same in Office.js."""
    text: str = ""
    picture: str | None = None
    """A fill, in base64."""

    def written_text(self) -> str:
        return self.text

    def api_version(self) -> str | None:
        if self.style.font and has_other_scripts(self.text):
            return None
        needs = newest_version([style_api_version(self.style), "1.8" if self.picture else "1.4"])
        return needs if self.text == strip_levels(self.text) else None

    def confirm(self, document: Document) -> Json:
        if (shape := self.confirm_placement(document)).text != strip_levels(self.text):
            raise not_kept(self, text=shape.text)
        return {"shape": shape.id}


class InsertTable(ShapeInsertion):
    """Adds a table."""

    op = "insert_table"
    kind = "table"

    values: list[list[str]]
    widths: list[float]
    right_aligned: list[bool]
    header: bool
    total_row: bool
    font_size: float

    def written_text(self) -> str:
        return "".join(map("".join, self.values))

    def api_version(self) -> str | None:
        return None if self.fills else newest_version(["1.9", style_api_version(self.style)])

    def confirm(self, document: Document) -> Json:
        if (shape := self.confirm_placement(document)).cells != self.values:
            raise not_kept(self, cells=shape.cells)
        return {"shape": shape.id}


class RemoveShape(SlideEdit):
    """Deletes a shape or a group."""

    op = "remove_shape"

    path: ShapePath
    remade: InsertShape | InsertTable | None = None
    """What made the shape, if that is known."""
    leaves: int = 0

    def api_version(self) -> str:
        return "1.8" if len(self.path) > 1 else "1.3"

    def bind(self, document: Document) -> Self:
        shapes = walk(document.read(SlideAt(slide=self.slide)).shapes)
        others = [path for path, shape in shapes if not shape.children and path[: len(self.path)] != self.path]
        return self.model_copy(update={"leaves": len(others)})

    def removed_text(self, earlier: SlideState) -> str:
        return text_at(earlier, self.path)

    def explains_shapes(self, before: Sequence[str], now: Sequence[str]) -> bool:
        return len(now) >= self.leaves and set(now) <= set(before)

    def targets(self) -> Sequence[Probe[Any]]:
        return [SlideAt(slide=self.slide)] if self.remade else super().targets()

    def disturbs(self, probe: Probe[Any]) -> bool:
        if self.remade and isinstance(probe, ShapeAt) and probe.path < self.path:
            return False
        return super().disturbs(probe)

    def inverse(self, document: Document) -> Inverse | None:
        if self.remade is None:
            return super().inverse(document) or self._inverse_by_markup(document)
        top = len(document.read(SlideAt(slide=self.slide)).shapes) - 1
        return Inverse([self.remade.model_copy(update={"at": top})])

    def _inverse_by_markup(self, document: Document) -> Inverse | None:
        """Saved markup holds pictures, but not the parts of a chart, a video or the like."""
        if not document.is_closed_file:
            return None
        slide = document.file(Deck).slide(self.slide)
        named = relationship_ids_in(slide.read_at(self.path).node)
        kinds = {link.kind for link in slide.package.relationships(slide.part) if link.id in named}
        is_whole = kinds <= {"image", "hdphoto", "hyperlink", "slide"}
        return markup_restoration(document, self.slide, removes_shapes=True) if is_whole else None

    def confirm(self, document: Document) -> None:
        left = sum(not shape.children for _, shape in walk(document.read(SlideAt(slide=self.slide)).shapes))
        if left != self.leaves:
            raise not_kept(self, shapes=left)
