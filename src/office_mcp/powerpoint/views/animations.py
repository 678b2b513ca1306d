"""The animations view."""

from office_mcp.model.arguments import Json
from office_mcp.model.document import Document
from office_mcp.powerpoint.addressing import slides_in_scope
from office_mcp.powerpoint.package.animations import read_animations
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.package.transitions import read_transition
from office_mcp.powerpoint.views.contents import PerSlide
from office_mcp.powerpoint.views.file_details import without_empty


class Animations(PerSlide):
    """Each slide's `transition`, and its `animations` in the order in which they play. `effect` is null for a kind that
    add_animation does not make; the shapes view says whether it is an entrance, an emphasis or an exit."""

    view = "animations"

    def render(self, document: Document) -> Json:
        deck, listed = document.file(Deck), []
        for number in slides_in_scope(document, self.slide):
            slide = deck.slide(number)
            if facts := without_empty({"transition": read_transition(slide), "animations": read_animations(slide)}):
                listed.append({"slide": number, **facts})
        return self.paged("slides", listed)
