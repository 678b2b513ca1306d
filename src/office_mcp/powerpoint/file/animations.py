"""Sets transitions, and adds and removes animations."""

from office_mcp.model.app import on_file
from office_mcp.powerpoint.package.animations import add_entrance
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.package.reference_updates import remove_animations
from office_mcp.powerpoint.package.transitions import write_transition
from office_mcp.powerpoint.primitives.animations import AnimateShape, RemoveAnimations, WriteTransition


@on_file(WriteTransition)
def _write_transition(deck: Deck, edit: WriteTransition) -> None:
    write_transition(deck.edit(edit.slide), edit.effect, edit.side, edit.duration, edit.advance_after)


@on_file(AnimateShape)
def _animate(deck: Deck, edit: AnimateShape) -> None:
    add_entrance(deck.edit(edit.slide).shapes[edit.at], edit.entrance)


@on_file(RemoveAnimations)
def _remove(deck: Deck, edit: RemoveAnimations) -> None:
    slide = deck.edit(edit.slide)
    remove_animations(slide, {slide.shapes[at].id for at in edit.shapes})
