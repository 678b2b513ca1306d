"""Changes sections."""

from office_mcp.com.dispatch import ComObject
from office_mcp.com.handlers import on_com
from office_mcp.powerpoint.primitives.sections import InsertSection, NameSection, RemoveSection


@on_com(InsertSection)
def _insert(deck: ComObject, edit: InsertSection) -> None:
    if edit.slide:
        deck.child("SectionProperties").get("AddBeforeSlide", edit.slide, edit.name)
    else:
        deck.child("SectionProperties").get("AddSection", edit.section, edit.name)


@on_com(NameSection)
def _rename(deck: ComObject, edit: NameSection) -> None:
    deck.child("SectionProperties").get("Rename", edit.section, edit.name)


@on_com(RemoveSection)
def _remove(deck: ComObject, edit: RemoveSection) -> None:
    deck.child("SectionProperties").get("Delete", edit.section, False)
