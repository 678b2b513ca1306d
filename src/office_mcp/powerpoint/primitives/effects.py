"""The primitives that give a shape a gradient, a shadow, a crop or a link."""

from collections.abc import Sequence
from typing import Any, Self

from office_mcp.errors import Code, OfficeError
from office_mcp.model.arguments import Json
from office_mcp.model.document import Document, Probe, State
from office_mcp.model.operation import Inverse, not_kept
from office_mcp.powerpoint.arguments import Crop, Gradient, Shadow, ShapePath
from office_mcp.powerpoint.geometry import Box
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.package.effects import read_effects
from office_mcp.powerpoint.primitives.markup import MarkupEdit


def _is_near(asked: Json, found: Json, tolerance: float) -> bool:
    return all(abs(value - found.get(name, 0)) <= tolerance for name, value in asked.items())


class DecorateShape(MarkupEdit):
    """Sets a shape's gradient or shadow, or a picture's crop."""

    op = "decorate_shape"

    path: ShapePath
    gradient: Gradient | None = None
    shadow: Shadow | None = None
    removes_shadow: bool = False
    crop: Crop | None = None
    box: Box | None = None
    """The frame of the cropped picture."""

    def confirm(self, document: Document) -> None:
        found = read_effects(document.file(Deck).slide(self.slide).at(self.path))
        is_kept = not (self.removes_shadow and "shadow" in found)
        if self.gradient:
            is_kept &= found.get("gradient") == self.gradient.model_dump()
        if self.shadow:
            asked = self.shadow.model_dump(include={"blur", "distance"})
            is_kept &= "shadow" in found and _is_near(asked, found["shadow"], 0.11)
        if self.crop:
            is_kept &= _is_near(self.crop.model_dump(), found.get("crop", {}), 0.002)
        if not is_kept:
            raise not_kept(self, **found)


class LinkState(State):
    """An address, a slide's number, or "" for no link. None for another action, or if there is no such shape."""

    link: int | str | None


class ShapeLink(Probe[LinkState]):
    """Reads what a click on a shape opens, from the deck's file."""

    probe = "shape_link"
    state = LinkState

    slide: int
    path: ShapePath


class LinkShape(MarkupEdit):
    """Sets what a click on a shape opens."""

    op = "link_shape"

    path: ShapePath
    link: int | str
    """As in `LinkState`."""

    def api_version(self) -> str | None:
        return "1.10" if isinstance(self.link, str) and self.link else None

    def bind(self, document: Document) -> Self:
        if document.is_live and not document.can.edit_open_slides_in_place and isinstance(self.link, int):
            fix = "Ask the user to save and close the deck; then make the same edit on its path."
            raise OfficeError(Code.UNSUPPORTED_OPERATION, "A pane cannot link a shape to a slide.", fix=fix)
        return self

    def targets(self) -> Sequence[Probe[Any]]:
        return [*super().targets(), self._probe]

    @property
    def _probe(self) -> ShapeLink:
        return ShapeLink(slide=self.slide, path=self.path)

    def inverse(self, document: Document) -> Inverse | None:
        earlier = document.read(self._probe).link
        # A slide with a link to another cannot be replaced.
        if earlier is not None and document.can.edit_open_slides_in_place:
            return Inverse([LinkShape(slide=self.slide, path=self.path, link=earlier)])
        return super().inverse(document)

    def confirm(self, document: Document) -> None:
        found = document.read(self._probe).link
        # Office ends an address that has no path with a slash.
        if found not in (self.link, f"{self.link}/"):
            raise not_kept(self, link=found)
