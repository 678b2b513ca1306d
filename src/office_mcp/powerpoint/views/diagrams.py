"""The diagrams that the composing operations have drawn."""

from office_mcp.model.arguments import Json
from office_mcp.model.document import Document
from office_mcp.powerpoint.addressing import slides_in_scope
from office_mcp.powerpoint.analysis.diagrams import read_diagram
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.views.contents import PerSlide


class Diagrams(PerSlide):
    """Each diagram that add_process, add_timeline and the like have drawn, as the operation that refills it. It has the
    words as they are now, so change it and give it to office_edit."""

    view = "diagrams"

    def render(self, document: Document) -> Json:
        deck = document.file(Deck)
        found = {number: read_diagram(deck.slide(number)) for number in slides_in_scope(document, self.slide)}
        diagrams = [{"op": each["op"], "slide": number} | each for number, each in found.items() if "op" in each]
        return self.paged("diagrams", diagrams)
