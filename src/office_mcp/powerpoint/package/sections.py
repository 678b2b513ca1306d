"""Finds sections without reading them all, and puts a slide back into one. Sections count from 1."""

from office_mcp.ooxml.xml import Element
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.package.markup import P14, P

SECTION_LIST = f"{P}extLst/{P}ext/{P14}sectionLst"


def count_sections(deck: Deck) -> int:
    listed = deck.root.find(SECTION_LIST)
    return 0 if listed is None else len(listed)


def first_slide_of(deck: Deck, section: Element) -> int | None:
    """None for an empty section."""

    def number_slides() -> dict[str | None, int]:
        entries = deck.package.xml(deck.part).iterfind(f"{P}sldIdLst/{P}sldId")
        return {entry.get("id"): number for number, entry in enumerate(entries, 1)}

    numbers = deck.package.memo.get("slide numbers", number_slides, "sldIdLst")
    return next(filter(None, (numbers.get(each.get("id")) for each in section.iter(f"{P14}sldId"))), None)


def section_of(deck: Deck, slide: int) -> Element | None:
    members = deck.section_members.get(deck.slide_id(slide), ())
    return next((section for each in members for section in each.iterancestors(f"{P14}section")), None)


def section_started_by(deck: Deck, slide: int) -> str | None:
    """Returns the id of the section whose first slide this is."""
    section = section_of(deck, slide)
    is_first = section is not None and (slide == 1 or section_of(deck, slide - 1) is not section)
    return section.get("id") if section is not None and is_first else None


def start_section(deck: Deck, slide: int, id: str) -> None:
    """Makes the slide the first of a section. Does nothing if that is gone, or no longer starts there."""
    own, before = deck.slide_id(slide), 0
    for section in deck.root.iterfind(f"{SECTION_LIST}/{P14}section"):
        if section.get("id") == id and before == slide - 1:
            for members in section.iterfind(f"{P14}sldIdLst"):
                deck.edit_sections()
                for member in deck.section_members[own]:
                    members.insert(0, member)
            return
        before += sum(each.get("id") != own for each in section.iter(f"{P14}sldId"))
