"""The gradient, shadow and link that the operations on shapes and pictures take."""

from collections.abc import Iterator
from typing import Annotated

from pydantic import AfterValidator

from office_mcp.common.web_addresses import well_formed
from office_mcp.errors import Code, OfficeError
from office_mcp.model.arguments import Arguments, Json, Text
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation
from office_mcp.powerpoint.addressing import slide_of
from office_mcp.powerpoint.arguments import Gradient, Shadow, ShapePath, SlideNumber
from office_mcp.powerpoint.primitives.base import DeckEdit
from office_mcp.powerpoint.primitives.effects import DecorateShape, LinkShape
from office_mcp.powerpoint.probes import ShapeState
from office_mcp.powerpoint.recipes.routes import route_edits

_SCHEMES = ("https", "http", "mailto", "tel")
_KINDS = {
    "gradient": ("placeholder", "text_box", "shape"),
    "shadow": ("placeholder", "text_box", "shape", "connector", "picture", "group"),
    "link": ("placeholder", "text_box", "shape", "connector", "picture"),
    "crop": ("picture",),
}


def _address(given: str) -> str | int:
    if given.strip().isdecimal() and int(given):
        return int(given)
    return given and well_formed(given, _SCHEMES)


class PictureEffects(Arguments):
    """The effects that a picture can have."""

    shadow: bool | Shadow | None = None
    """True for a soft one, false for none, or its settings."""
    link: SlideNumber | Annotated[Text, AfterValidator(_address)] | None = None
    """What a click on it opens: a web or mailto address, or a slide's number. Empty text removes the link."""

    def effects(self) -> Json:
        return self.model_dump(include=set(_KINDS), exclude_none=True)

    def require_fitting_effects(self, shape: ShapeState) -> None:
        if refused := [name for name in self.effects() if shape.kind not in _KINDS[name]]:
            fix = "Leave that out, or name one of a group's members."
            raise OfficeError(Code.INVALID_ARGUMENT, f"A {shape.kind} has no {', '.join(refused)}.", fix=fix)

    def route_with_effects(
        self, document: Document, slide: int, path: ShapePath, *edits: DeckEdit, gradient: Gradient | None = None
    ) -> Iterator[Operation]:
        """Like `route_edits`, followed by the effects for the shape that is then at `path`."""
        if gradient or self.shadow is not None:
            shadow = Shadow() if self.shadow is True else self.shadow or None
            look = DecorateShape(
                slide=slide, path=path, gradient=gradient, shadow=shadow, removes_shadow=self.shadow is False
            )
            edits += (look,)
        if isinstance(self.link, str):
            edits += (LinkShape(slide=slide, path=path, link=self.link),)
        yield from route_edits(document, *edits)
        # A rebuilt slide would lose a link to another slide, so this is never part of one.
        if isinstance(self.link, int):
            slide_of(document, self.link)
            yield LinkShape(slide=slide, path=path, link=self.link)


class ShapeEffects(PictureEffects):
    """The effects that a shape can have."""

    gradient: Gradient | None = None
    """A fill of two or more colours, instead of `fill_color`."""
