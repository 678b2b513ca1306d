"""Formats words, paragraphs and text frames."""

from office_mcp.model.app import on_file
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.package.formatting import body_of
from office_mcp.powerpoint.package.rich_text import link_ids_of
from office_mcp.powerpoint.package.text_formats import frame_style_of, shown_paragraphs, style_body, style_frame
from office_mcp.powerpoint.primitives.text_formats import StyleText, TextFormatAt, TextFormatState


@on_file(TextFormatAt)
def _read(deck: Deck, probe: TextFormatAt) -> TextFormatState:
    try:
        shape = deck.slide(probe.slide).read_at(probe.path)
    except IndexError:
        return TextFormatState()
    return TextFormatState(paragraphs=shown_paragraphs(shape), frame=frame_style_of(shape))


@on_file(StyleText)
def _style(deck: Deck, change: StyleText) -> None:
    slide = deck.edit(change.slide)
    body = body_of(slide.at(change.path))
    style_body(body, change.runs, change.paragraphs, link_ids_of(slide))
    style_frame(body, change.frame)
