"""Prepares a copy of a deck so that LibreOffice draws its footers as PowerPoint does."""

from office_mcp.ooxml.package import Package
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.package.markup import P
from office_mcp.powerpoint.package.placeholders import pin_position


def pin_footers(package: Package) -> None:
    """Where a layout's footer is empty, LibreOffice centres the slide's in a font of its own, unless that has its own
    position. Any other kind of document is left alone.
    """
    if package.xml(package.main_part).tag != f"{P}presentation":
        return
    deck = Deck(package)
    for slide in map(deck.slide, range(1, len(deck) + 1)):
        for shape in slide.shapes:
            if shape.role in ("footer", "date") and shape.transform is None and shape.text:
                package.edit(slide.part)
                pin_position(shape)
