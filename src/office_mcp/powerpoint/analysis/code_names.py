"""The names in a deck that macros can use."""

from office_mcp.model.code_mentions import CodeNames, NamedThing, declare_code_names
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.package.markup import P


def _named_things(deck: Deck) -> set[NamedThing]:
    things = set()
    for number in range(1, len(deck) + 1):
        root, id = deck.package.xml(deck.slide(number).part), deck.slide_id(number)
        things |= {NamedThing("slide", each.get("name", "")) for each in root.iterchildren(f"{P}cSld")}
        things |= {NamedThing("shape", each.get("name", ""), id) for each in root.iter(f"{P}cNvPr")}
    return {thing for thing in things if thing.name}


declare_code_names("powerpoint", CodeNames(_named_things, ("remove_shape", "remove_slide")))
