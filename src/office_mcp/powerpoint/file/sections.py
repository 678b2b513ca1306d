"""Reads and changes sections ([MS-PPTX], 2010/main)."""

from lxml import etree

from office_mcp.model.app import on_file
from office_mcp.ooxml import xml
from office_mcp.ooxml.xml import Element
from office_mcp.powerpoint.package.comment_edits import stable_guid
from office_mcp.powerpoint.package.deck import ORDER, Deck
from office_mcp.powerpoint.package.markup import P14, P, detach, ensure_child, fragment
from office_mcp.powerpoint.package.sections import SECTION_LIST, first_slide_of
from office_mcp.powerpoint.primitives.sections import (
    InsertSection,
    NameSection,
    RemoveSection,
    Section,
    SectionAt,
    SectionList,
    Sections,
)

_EXTENSION = f'<p:ext uri="{{521415D9-36F7-43E2-AB2F-B90AF26B5E84}}"><p14:sectionLst xmlns:p14="{P14[1:-1]}"/></p:ext>'


def _edit_list(deck: Deck) -> Element:
    root = deck.edit_sections()
    if root.find(SECTION_LIST) is None:
        xml.child_in_order(root, f"{P}extLst", ORDER).insert(0, fragment(_EXTENSION))
    return ensure_child(root, SECTION_LIST)


def _members(section: Element) -> Element:
    return xml.child_in_order(section, f"{P14}sldIdLst", ["sldIdLst", "extLst"])


def _describe(deck: Deck, section: Element) -> Section:
    return Section(name=section.get("name", ""), slide=first_slide_of(deck, section))


@on_file(Sections)
def _read(deck: Deck, probe: Sections) -> SectionList:
    return SectionList(sections=[_describe(deck, each) for each in deck.root.iterfind(f"{SECTION_LIST}/{P14}section")])


@on_file(SectionAt)
def _read_one(deck: Deck, probe: SectionAt) -> SectionList:
    listed = deck.root.find(SECTION_LIST)
    found = [] if listed is None else listed[probe.section - 1 : probe.section]
    return SectionList(sections=[_describe(deck, each) for each in found])


@on_file(InsertSection)
def _insert(deck: Deck, edit: InsertSection) -> None:
    listed = _edit_list(deck)
    id = stable_guid(edit.name, listed.xpath("*/@id", smart_strings=False))
    members = _members(section := listed.makeelement(f"{P14}section", name=edit.name, id=id))
    listed.insert(edit.section - 1, section)
    if edit.slide and len(listed) == 1:
        deck.edit_sections(lists_slides=True)
        for entry, _ in deck.entries:
            etree.SubElement(members, f"{P14}sldId", id=entry.get("id", ""))
    elif edit.slide:
        for first in deck.section_members[deck.slide_id(edit.slide)]:
            members.extend([first, *first.itersiblings()])


@on_file(NameSection)
def _rename(deck: Deck, edit: NameSection) -> None:
    _edit_list(deck)[edit.section - 1].set("name", edit.name)


@on_file(RemoveSection)
def _remove(deck: Deck, edit: RemoveSection) -> None:
    listed = _edit_list(deck)
    detach(section := listed[edit.section - 1])
    if edit.section > 1:
        _members(listed[edit.section - 2]).extend(list(_members(section)))
    elif len(listed):
        _members(listed[0])[:0] = list(_members(section))
    else:
        detach(ensure_child(deck.edit_sections(lists_slides=True), f"{SECTION_LIST}/.."))
