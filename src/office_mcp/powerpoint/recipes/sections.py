"""Adding, renaming and deleting sections."""

from collections.abc import Iterator
from typing import Annotated

from pydantic import Field

from office_mcp.errors import Code, OfficeError
from office_mcp.model.arguments import Text
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation, Recipe
from office_mcp.powerpoint.addressing import slide_of
from office_mcp.powerpoint.arguments import SlideNumber
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.package.markup import P14, ensure_child
from office_mcp.powerpoint.package.sections import SECTION_LIST, count_sections, first_slide_of, section_of
from office_mcp.powerpoint.primitives.sections import (
    InsertSection,
    NameSection,
    RemoveSection,
    Section,
    SectionAt,
    Sections,
)

_SectionName = Annotated[Text, Field(pattern=r"\S", max_length=255)]
_MOST_SECTIONS = 512
_FIRST_NAME = "Default Section"


class AddSection(Recipe):
    """Start a named section at a slide. It runs up to the next section."""

    op = "add_section"
    example = {"slide": 2, "name": "Results"}

    slide: SlideNumber
    """The number of its first slide."""
    name: _SectionName
    """Its name."""

    def lower(self, document: Document) -> Iterator[Operation]:
        slide_of(document, self.slide)
        deck = document.file(Deck)
        count, divided = count_sections(deck), section_of(deck, self.slide)
        if divided is not None and first_slide_of(deck, divided) == self.slide:
            message = f"A section already starts at slide {self.slide}."
            raise OfficeError(Code.INVALID_OPERATION, message, quote=divided.get("name"), fix="Use rename_section.")
        if count >= _MOST_SECTIONS:
            raise OfficeError(Code.LIMIT_EXCEEDED, f"A deck has at most {_MOST_SECTIONS} sections.")
        before = count if divided is None else ensure_child(deck.root, SECTION_LIST).index(divided) + 1
        document.report.change("section_added", slide=self.slide, name=self.name)
        if not count and self.slide > 1:
            document.report.effect("section_added", slide=1, name=_FIRST_NAME)
            yield InsertSection(section=1, name=_FIRST_NAME, slide=1)
            before = 1
        yield InsertSection(section=before + 1, name=self.name, slide=self.slide)


class _SectionTarget(Recipe):
    section: Annotated[int, Field(ge=1)] | str
    """Its name, or its number from 1. The overview lists them."""

    def find(self, document: Document) -> tuple[int, Section]:
        if isinstance(self.section, int) and (found := document.read(SectionAt(section=self.section)).sections):
            return self.section, found[0]
        sections = list(enumerate(document.read(Sections()).sections, 1))
        named = [each for each in sections if each[1].name.casefold() == str(self.section).casefold()]
        numbered = [each for each in sections if str(each[0]) == str(self.section)]
        matches = named or numbered
        if len(matches) > 1:
            quote = [number for number, _ in matches]
            raise OfficeError(
                Code.AMBIGUOUS_TARGET, "Several sections have that name.", quote=quote, fix="Use a number."
            )
        if not matches:
            names = [each.name for _, each in sections]
            raise OfficeError(
                Code.ITEM_NOT_FOUND, "There is no such section.", quote=names, fix="Use one of those names."
            )
        return matches[0]


class RenameSection(_SectionTarget):
    """Rename a section."""

    op = "rename_section"
    example = {"section": 1, "name": "Introduction"}

    name: _SectionName
    """The new name."""

    def lower(self, document: Document) -> Iterator[Operation]:
        number, found = self.find(document)
        document.report.change("section_renamed", section=number, was=found.name, name=self.name)
        yield NameSection(section=number, name=self.name)


class DeleteSection(_SectionTarget):
    """Remove a section's heading. Its slides stay, and join the section before."""

    op = "delete_section"
    example = {"section": 2}

    def lower(self, document: Document) -> Iterator[Operation]:
        number, found = self.find(document)
        if number == 1 and found.slide and len(document.read(Sections()).sections) > 1:
            message = "The first section has no section before it to take its slides."
            raise OfficeError(Code.INVALID_OPERATION, message, fix="Delete the second section, and rename the first.")
        if zooms := _slides_zooming_to(document.file(Deck), number):
            message = f"Slide {zooms[0]} has a zoom to that section."
            raise OfficeError(Code.INVALID_OPERATION, message, fix="Delete the zoom with delete_shape first.")
        document.report.change("section_deleted", section=number, name=found.name)
        yield RemoveSection(section=number)


def _slides_zooming_to(deck: Deck, section: int) -> list[int]:
    def list_zooms(part: str) -> set[str | None]:
        return {each.get("sectionId") for each in deck.package.xml(part).iter("{*}sectionZmObj", "{*}summaryZmObj")}

    id = list(deck.root.iter(f"{P14}section"))[section - 1].get("id")
    zooms = deck.package.memo.get_each("section zooms", [part for _, part in deck.entries], list_zooms)
    return [number for number, ids in enumerate(zooms, 1) if id in ids]
