"""The view of links to workbooks."""

from office_mcp.links.tie_out.views import TieOut
from office_mcp.links.views import Links
from office_mcp.word.recipes.links.places import WordPlaces


class WordLinks(Links):
    __doc__ = Links.__doc__
    view = "links"
    places = WordPlaces


class WordTieOut(TieOut):
    __doc__ = TieOut.__doc__
    view = "tie_out"
    places = WordPlaces
