"""Sets gradients, shadows, crops and links."""

from office_mcp.model.app import on_file
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.package.effects import read_link, write_crop, write_gradient, write_link, write_shadow
from office_mcp.powerpoint.package.formatting import move_shape
from office_mcp.powerpoint.primitives.effects import DecorateShape, LinkShape, LinkState, ShapeLink


@on_file(DecorateShape)
def _decorate(deck: Deck, edit: DecorateShape) -> None:
    shape = deck.edit(edit.slide).at(edit.path)
    if edit.gradient:
        write_gradient(shape, edit.gradient)
    if edit.shadow or edit.removes_shadow:
        write_shadow(shape, edit.shadow)
    if edit.crop:
        write_crop(shape, edit.crop)
    if edit.box:
        move_shape(shape, edit.box)


@on_file(ShapeLink)
def _read_link(deck: Deck, probe: ShapeLink) -> LinkState:
    try:
        return LinkState(link=read_link(deck, deck.slide(probe.slide).read_at(probe.path)))
    except IndexError:
        return LinkState(link=None)


@on_file(LinkShape)
def _link(deck: Deck, edit: LinkShape) -> None:
    write_link(deck, deck.edit(edit.slide).at(edit.path), edit.link)
