"""Transitions and entrance animations."""

from collections.abc import Iterator

from pydantic import Field

from office_mcp.errors import Code, OfficeError
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation, Recipe
from office_mcp.powerpoint.addressing import find_shape, slide_of, slides_in_scope
from office_mcp.powerpoint.arguments import ShapeName, SlideNumber
from office_mcp.powerpoint.package.animations import Entrance
from office_mcp.powerpoint.package.contents import animations_of
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.package.transitions import Side, TransitionEffect, read_transition
from office_mcp.powerpoint.primitives.animations import AnimateShape, RemoveAnimations, WriteTransition
from office_mcp.powerpoint.probes import ShapeState
from office_mcp.powerpoint.recipes.routes import route_edits


def _find_whole_shape(document: Document, slide: int, name: ShapeName) -> tuple[int, ShapeState]:
    path, shape = find_shape(slide_of(document, slide), name)
    if len(path) > 1:
        fix = "Name the group, or ungroup it first."
        raise OfficeError(Code.INVALID_ARGUMENT, "A group is animated only as a whole.", quote=shape.name, fix=fix)
    return path[0], shape


class SetTransition(Recipe):
    """Set how a slide, or every slide, takes over from the one before in a slide show."""

    op = "set_transition"
    example = {"slide": 2, "effect": "fade"}

    slide: SlideNumber | None = None
    """The slide's number. By default all."""
    effect: TransitionEffect
    """`none` removes the transition."""
    side: Side = "right"
    """Where a push, a wipe or a cover comes from."""
    duration: float = Field(default=0.7, ge=0.01, le=59)
    """In seconds."""
    advance_after: float | None = Field(default=None, ge=0, le=86_399)
    """Go on to the next slide after so many seconds. 0 waits for a click. By default it stays as it is."""

    def lower(self, document: Document) -> Iterator[Operation]:
        for number in slides_in_scope(document, self.slide):
            earlier = read_transition(document.file(Deck).slide(number))
            document.report.change(
                "transition_set", slide=number, effect=self.effect, was=earlier.get("effect", "none")
            )
            if earlier or self.effect != "none" or self.advance_after:
                given = self.model_dump(exclude={"slide", "force"})
                yield from route_edits(document, WriteTransition(slide=number, **given))


class AddAnimation(Recipe, Entrance):
    """Animate a shape's entrance in a slide show, after the slide's other animations. Bullets can come one by one."""

    op = "add_animation"
    example = {"slide": 2, "shape": "title", "effect": "fade"}

    slide: SlideNumber
    """The slide's number."""
    shape: ShapeName
    """An id, a name, or a placeholder type such as `body`."""

    def lower(self, document: Document) -> Iterator[Operation]:
        at, shape = _find_whole_shape(document, self.slide, self.shape)
        saved = document.file(Deck).slide(self.slide)
        if "entrance" in animations_of(saved).get(saved.shapes[at].id, ()):
            fix = "Use delete_animation first."
            raise OfficeError(Code.INVALID_OPERATION, "The shape already has an entrance.", quote=shape.name, fix=fix)
        if sum(each.id == saved.shapes[at].id for each in saved.walk()) > 1:
            message = "Another shape on the slide has the same id, so an animation could not tell them apart."
            raise OfficeError(Code.INVALID_OPERATION, message, fix="Ask the user to save the deck in PowerPoint first.")
        if self.by_paragraph and not (shape.text or "").strip():
            fix = "Leave out `by_paragraph`."
            raise OfficeError(Code.INVALID_ARGUMENT, "The shape has no paragraphs.", quote=shape.name, fix=fix)
        document.report.change(
            "animation_added", slide=self.slide, shape=shape.id, effect=self.effect, start=self.start
        )
        entrance = Entrance(**self.model_dump(include=set(Entrance.model_fields)))
        yield from route_edits(document, AnimateShape(slide=self.slide, at=at, entrance=entrance))


class DeleteAnimation(Recipe):
    """Remove the animations of one shape, or of all shapes on a slide. Video and sound go on playing."""

    op = "delete_animation"
    example = {"slide": 2}

    slide: SlideNumber
    """The slide's number."""
    shape: ShapeName | None = None
    """An id, a name, or a placeholder type. By default all."""

    def lower(self, document: Document) -> Iterator[Operation]:
        shapes = slide_of(document, self.slide).shapes
        named = None if self.shape is None else _find_whole_shape(document, self.slide, self.shape)[0]
        saved = document.file(Deck).slide(self.slide)
        animated = animations_of(saved)
        places = [at for at, each in enumerate(saved.shapes) if each.id in animated and each.kind != "media"]
        places = [at for at in places if named in (None, at)]
        document.report.change("animations_deleted", slide=self.slide, shapes=[shapes[at].id for at in places])
        if places:
            yield from route_edits(document, RemoveAnimations(slide=self.slide, shapes=places))
