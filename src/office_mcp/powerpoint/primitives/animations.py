"""The primitives for transitions and animations."""

from office_mcp.model.document import Document
from office_mcp.model.operation import not_kept
from office_mcp.powerpoint.package.animations import Entrance, read_animations
from office_mcp.powerpoint.package.contents import animations_of
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.package.transitions import Side, TransitionEffect, has_direction, read_transition
from office_mcp.powerpoint.primitives.markup import MarkupEdit


class WriteTransition(MarkupEdit):
    """Sets or removes a slide's transition."""

    op = "write_transition"

    effect: TransitionEffect
    side: Side
    duration: float
    advance_after: float | None
    """None leaves it as it is, and 0 makes the slide wait for a click."""

    def confirm(self, document: Document) -> None:
        found = read_transition(document.file(Deck).slide(self.slide))
        is_kept = (
            found.get("effect", "none") == self.effect
            and (not has_direction(self.effect) or found["side"] == self.side)
            and (self.effect == "none" or abs(found["duration"] - self.duration) < 0.011)
            and (self.advance_after is None or abs(found.get("advance_after", 0) - self.advance_after) < 0.011)
        )
        if not is_kept:
            raise not_kept(self, **found)


class AnimateShape(MarkupEdit):
    """Gives a top-level shape an entrance, after the slide's other animations."""

    op = "animate_shape"

    at: int
    entrance: Entrance

    def confirm(self, document: Document) -> None:
        slide = document.file(Deck).slide(self.slide)
        found = [each for each in read_animations(slide) if each["shape"] == slide.shapes[self.at].id]
        if not any((each["effect"], each["start"]) == (self.entrance.effect, self.entrance.start) for each in found):
            raise not_kept(self, animations=found)


class RemoveAnimations(MarkupEdit):
    """Removes the animations of top-level shapes."""

    op = "remove_animations"

    shapes: list[int]
    """Their places in the stack."""

    def confirm(self, document: Document) -> None:
        slide = document.file(Deck).slide(self.slide)
        ids = {slide.shapes[at].id for at in self.shapes}
        if left := sorted(ids & animations_of(slide).keys()):
            raise not_kept(self, animated=left)
