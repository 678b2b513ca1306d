"""The base classes of PowerPoint's primitives, and ReplaceSlide, the usual way to undo an edit of one slide."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

from pydantic import Field

from office_mcp.common.coauthors import someone_typed
from office_mcp.model.app import read_file
from office_mcp.model.arguments import Json
from office_mcp.model.document import Document, Probe
from office_mcp.model.live import LossyInPane
from office_mcp.model.operation import Inverse, Primitive, needs_force, not_kept
from office_mcp.powerpoint.arguments import ShapePath
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.package.effects import effects_summary
from office_mcp.powerpoint.package.slide_copies import unpack_slide
from office_mcp.powerpoint.package.slide_ids import as_new_slide
from office_mcp.powerpoint.probes import (
    SavedSlide,
    ShapeAt,
    SlideAt,
    SlideCount,
    SlideDetail,
    SlideIds,
    SlideState,
    walk,
)


def slide_read_by(probe: Probe[Any]) -> int:
    """Returns the number of the slide that a probe reads, or 0 for a probe of the whole deck."""
    return getattr(probe, "slide", 0)


def _text_of(slide: SlideState) -> str:
    # A copy has this sign where Office shows the slide's number.
    return "".join(slide.texts).replace("‹#›", "")


def _leaf_ids(slide: SlideState) -> list[str]:
    return [shape.id for _, shape in walk(slide.shapes) if not shape.children]


class DeckEdit(Primitive):
    """A primitive that concerns one slide."""

    public: ClassVar[bool] = False

    slide: int
    slides_before: int | None = Field(default=None, exclude=True)
    """How many the open deck had when this was planned, for an edit that adds and removes none."""

    def with_earlier_state(self, document: Document) -> Self:
        """Note what `is_displaced` will compare an open deck with."""
        return self.model_copy(update={"slides_before": document.read(SlideCount()).slides})

    def is_displaced(self, document: Document, inverse: Inverse) -> bool:
        return self.slides_before not in (None, document.read(SlideCount()).slides)

    def api_version(self) -> str | None:
        """The PowerPointApi version that can do this, with these arguments. None if no version can."""
        return None


class PackedSlideEdit(DeckEdit):
    """Inserts a slide that is given as a deck of its own."""

    package: str
    """A deck of one slide, in base64."""
    wording: str
    gist: str | None = None
    effects: str | None = Field(default=None, exclude_if=lambda effects: effects is None)
    """The slide's `effects_summary`, where the edit is about those."""
    own_design: bool = False
    """Keep the package's master, which Office otherwise exchanges for that of the slide before."""
    made: int | None = None
    """The position of a new shape whose id the caller wants."""

    def api_version(self) -> str:
        return "1.2"

    def packed_slide(self) -> SlideState:
        return read_file(unpack_slide(self.package), SlideAt(slide=1))

    def made_slide(self, found: SlideState) -> bool:
        return found.wording == self.wording and len(_leaf_ids(found)) <= len(_leaf_ids(self.packed_slide()))

    def for_pane(self) -> Json:
        return self.dump() | {"package": as_new_slide(self.package)}

    def confirm(self, document: Document) -> Json:
        found = document.read(SlideAt(slide=self.slide))
        if not found.id or found.wording != self.wording:
            raise not_kept(self, found=found.texts)
        if self.gist and (detail := document.read(SlideDetail(slide=self.slide))).gist != self.gist:
            raise not_kept(self, **detail.model_dump(include={"notes", "hidden", "charts", "pictures"}))
        if self.effects and effects_summary(document.file(Deck).slide(self.slide)) != self.effects:
            raise not_kept(self, lost="a gradient, shadow, crop, link, background, transition or animation")
        made = [] if self.made is None else found.shapes[self.made :][:1]
        return {"slide_id": found.id} | ({"shape": made[0].id} if made else {})


class SlideEdit(DeckEdit):
    """Changes one slide. Unless a subclass knows better, it is reversed by putting the earlier slide back."""

    adds_shapes: ClassVar[int] = 0
    restacks: ClassVar[bool] = False

    earlier: SlideState | None = Field(default=None, exclude=True)
    """The slide of an open deck, as it was when this was planned."""

    def with_earlier_state(self, document: Document) -> Self:
        earlier = document.read(SlideAt(slide=self.slide))
        return super().with_earlier_state(document).model_copy(update={"earlier": earlier})

    def removed_text(self, earlier: SlideState) -> str:
        return ""

    def written_text(self) -> str:
        return ""

    def is_displaced(self, document: Document, inverse: Inverse) -> bool:
        """The inverse goes by the positions of slide and shapes, and may put the whole earlier slide back."""
        if super().is_displaced(document, inverse):
            return True
        if (earlier := self.earlier) is None:
            return False
        now = document.read(SlideAt(slide=self.slide))
        if now.id != earlier.id and earlier.id in document.read(SlideIds()).ids:
            return True
        removed, written = self.removed_text(earlier), self.written_text()
        typed = someone_typed(_text_of(now), before=_text_of(earlier), removed=removed, written=written)
        return typed or not self.explains_shapes(_leaf_ids(earlier), _leaf_ids(now))

    def explains_shapes(self, before: Sequence[str], now: Sequence[str]) -> bool:
        """Given the ids of the slide's shapes, from the bottom up."""
        in_order = [id for id in now if id in before] == [id for id in before if id in now]
        return 0 <= len(now) - len(before) <= self.adds_shapes and (in_order or self.restacks)

    def paths(self) -> Sequence[ShapePath] | None:
        """The only shapes that change, if the edit can be reversed shape by shape."""
        return None

    def targets(self) -> Sequence[Probe[Any]]:
        if (paths := self.paths()) is None:
            return [SlideAt(slide=self.slide), SlideDetail(slide=self.slide)]
        return [ShapeAt(slide=self.slide, path=path) for path in paths]

    def disturbs(self, probe: Probe[Any]) -> bool:
        if slide_read_by(probe) != self.slide:
            return False
        paths = self.paths()
        return paths is None or not isinstance(probe, ShapeAt) or any(path[0] == probe.path[0] for path in paths)

    def inverse(self, document: Document) -> Inverse | None:
        return (
            None
            if document.read(SavedSlide(slide=self.slide)).losses
            else Inverse([slide_restoration(document, self.slide)])
        )

    def needs_opposite(self, document: Document) -> bool:
        """Whether to undo by the opposite edit, which COM can often make, since putting the slide back would lose
        something.
        """
        return document.can.edit_open_slides_in_place and bool(document.read(SavedSlide(slide=self.slide)).losses)


class ReplaceSlide(PackedSlideEdit, SlideEdit):
    """Replaces a slide with a packed one. This is also how an open deck takes an edit that Office has no call for."""

    op = "replace_slide"

    total: int = 0
    """How many slides the deck has, so that a replacement that stopped halfway shows."""

    def bind(self, document: Document) -> Self:
        if losses := document.read(SavedSlide(slide=self.slide)).losses:
            message = f"An open deck takes this only by replacing slide {self.slide}, which loses {', '.join(losses)}."
            if not self.force:
                error = needs_force(message)
                fix = f"{error.fix} Or have the user close the deck and edit the file, which loses nothing."
                raise LossyInPane(error.code, message, fix=fix)
            document.report.warn("lost_with_slide", message, slide=self.slide, lost=losses)
        return self.model_copy(update={"total": document.read(SlideCount()).slides})

    def is_displaced(self, document: Document, inverse: Inverse) -> bool:
        if document.read(SlideCount()).slides != self.total:
            return True
        now, back = document.read(SlideAt(slide=self.slide)), inverse.operations[0]
        assert isinstance(back, ReplaceSlide)
        return not self.made_slide(now) and not back.made_slide(now)

    def inverse(self, document: Document) -> Inverse:
        losses = document.read(SavedSlide(slide=self.slide)).losses
        back = slide_restoration(document, self.slide).model_copy(
            update={"force": bool(losses), "own_design": self.own_design}
        )
        return Inverse([back], loses=f"on slide {self.slide}: {', '.join(losses)}" if losses else None)


def text_at(slide: SlideState, path: ShapePath) -> str:
    """Of one shape, with its cells or its members."""
    return _text_of(SlideState(shapes=[shape for at, shape in walk(slide.shapes) if at == tuple(path)]))


def slide_restoration(document: Document, slide: int) -> ReplaceSlide:
    """Returns the primitive that brings the slide back to its present state."""
    return ReplaceSlide(
        slide=slide,
        package=document.read(SavedSlide(slide=slide)).package,
        wording=document.read(SlideAt(slide=slide)).wording,
        gist=document.read(SlideDetail(slide=slide)).gist,
    )
