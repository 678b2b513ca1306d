"""Moves a deck on to other masters."""

from office_mcp.model.app import on_file
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.package.slide_copies import unpack_slide
from office_mcp.powerpoint.package.template_swaps import swap_template
from office_mcp.powerpoint.primitives.template_swaps import SwapTemplate


@on_file(SwapTemplate)
def _swap(deck: Deck, edit: SwapTemplate) -> None:
    swap_template(deck, unpack_slide(edit.design), edit.layouts, edit.colors, edit.fonts, edit.refits)
