"""Reads and changes sections ([MS-PPTX], 2010/main)."""

from lxml import etree

from office_mcp.model.app import on_file
from office_mcp.ooxml import xml
from office_mcp.ooxml.xml import Element
from office_mcp.powerpoint.package.comment_edits import stable_guid
from office_mcp.powerpoint.package.deck import ORDER, Deck
from office_mcp.powerpoint.package.markup import P14, P, detach, ensure_child, fragment
from office_mcp.powerpoint.primitives.sections import (
    InsertSection,
    NameSection,
    RemoveSection,
    Section,
    SectionList,
    Sections,
)

_LIST = f"{P}extLst/{P}ext/{P14}sectionLst"
_EXTENSION = f'<p:ext uri="{{521415D9-36F7-43E2-AB2F-B90AF26B5E84}}"><p14:sectionLst xmlns:p14="{P14[1:-1]}"/></p:ext>'


def _edit_list(deck: Deck) -> Element:
    root = deck.edit_sections()
    if root.find(_LIST) is None:
        xml.child_in_order(root, f"{P}extLst", ORDER).insert(0, fragment(_EXTENSION))
    return ensure_child(root, _LIST)


def _members(section: Element) -> Element:
    return xml.child_in_order(section, f"{P14}sldIdLst", ["sldIdLst", "extLst"])


@on_file(Sections)
def _read(deck: Deck, probe: Sections) -> SectionList:
    numbers = {entry.get("id"): number for number, (entry, _) in enumerate(deck.entries, 1)}
    sections = [
        Section(
            name=section.get("name", ""),
            slide=min(
                filter(None, (numbers.get(each.get("id")) for each in section.iter(f"{P14}sldId"))), default=None
            ),
        )
        for section in deck.root.iterfind(f"{_LIST}/{P14}section")
    ]
    return SectionList(sections=sections)


@on_file(InsertSection)
def _insert(deck: Deck, edit: InsertSection) -> None:
    listed = _edit_list(deck)
    id = stable_guid(edit.name, [each.get("id") for each in listed])
    members = _members(section := listed.makeelement(f"{P14}section", name=edit.name, id=id))
    if edit.slide and not len(listed):
        for entry, _ in deck.entries:
            etree.SubElement(members, f"{P14}sldId", id=entry.get("id", ""))
    elif edit.slide:
        for first in [each for each in listed.iter(f"{P14}sldId") if each.get("id") == deck.slide_id(edit.slide)]:
            members.extend([first, *first.itersiblings()])
    listed.insert(edit.section - 1, section)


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
        detach(ensure_child(deck.root, f"{_LIST}/.."))
