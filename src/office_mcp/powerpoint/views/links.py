"""The links view and the links_current check, for a deck."""

from office_mcp.links.tie_out.views import TieOut
from office_mcp.links.views import Links, LinksCurrent
from office_mcp.powerpoint.recipes.links.places import DeckPlaces


class DeckLinks(Links):
    __doc__ = Links.__doc__
    view = "links"
    places = DeckPlaces


class DeckLinksCurrent(LinksCurrent):
    __doc__ = LinksCurrent.__doc__
    check = "links_current"
    places = DeckPlaces


class DeckTieOut(TieOut):
    __doc__ = TieOut.__doc__
    view = "tie_out"
    places = DeckPlaces
