"""Reads and replaces the whole markup of slides, layouts and masters."""

from office_mcp.model.app import on_file
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.package.fills import read_background
from office_mcp.powerpoint.package.masters import edit_template_part, template_part
from office_mcp.powerpoint.package.saved_markup import content_digest, restore_markup
from office_mcp.powerpoint.package.shape_states import shape_state
from office_mcp.powerpoint.primitives.markup import (
    MarkupState,
    SlideMarkup,
    TemplateAt,
    TemplateState,
    WriteSlideMarkup,
    WriteTemplateMarkup,
)


@on_file(SlideMarkup)
def _read_slide(deck: Deck, probe: SlideMarkup) -> MarkupState:
    return MarkupState(digest=content_digest(deck.slide(probe.slide)) if probe.slide <= len(deck) else "")


@on_file(TemplateAt)
def _read_template(deck: Deck, probe: TemplateAt) -> TemplateState:
    try:
        found = template_part(deck, probe.place)
    except IndexError:
        return TemplateState()
    shapes = [shape_state(shape) for shape in found.shapes]
    return TemplateState(digest=content_digest(found), shapes=shapes, background=read_background(found))


@on_file(WriteSlideMarkup)
def _write_slide(deck: Deck, edit: WriteSlideMarkup) -> None:
    restore_markup(deck.package, deck.edit(edit.slide).part, edit.markup)
    deck.write_number(edit.slide)


@on_file(WriteTemplateMarkup)
def _write_template(deck: Deck, edit: WriteTemplateMarkup) -> None:
    restore_markup(deck.package, edit_template_part(deck, edit.place).part, edit.markup)
