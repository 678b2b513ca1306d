"""Sets backgrounds."""

from office_mcp.model.app import on_file
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.package.fills import write_background
from office_mcp.powerpoint.package.masters import edit_template_part
from office_mcp.powerpoint.primitives.backgrounds import PaintSlide, PaintTemplate


@on_file(PaintSlide)
def _paint_slide(deck: Deck, edit: PaintSlide) -> None:
    write_background(deck.edit(edit.slide), edit.backdrop)


@on_file(PaintTemplate)
def _paint_template(deck: Deck, edit: PaintTemplate) -> None:
    write_background(edit_template_part(deck, edit.place), edit.backdrop)
