"""Pairing the headers and footers of two versions, section by section."""

from collections.abc import Iterator, Mapping

from office_mcp.ooxml import xml
from office_mcp.ooxml.xml import RELATIONSHIPS, Element
from office_mcp.word.package.document import ParsedDocument
from office_mcp.word.package.importing import copy_part
from office_mcp.word.package.stories import BODY, HEADER_FOOTER_REFERENCES, Story
from office_mcp.word.package.word_file import WordFile
from office_mcp.word.package.wordml import W, detach, local_name, make, w

Slot = tuple[str, str]
"""`header` or `footer`, and the pages that show it."""
Shown = dict[Slot, str]

_RELATIONSHIP_ID = f"{{{RELATIONSHIPS}}}id"
_CONTENT_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.{}+xml"


def _references(section: Element) -> dict[Slot, Element]:
    references = section.iterchildren(*HEADER_FOOTER_REFERENCES)
    return {(local_name(each).removesuffix("Reference"), each.get(w("type"), "default")): each for each in references}


def shown_by_section(file: ParsedDocument) -> dict[Element, Shown]:
    """The parts that each section shows, its own or those of the sections before it."""
    found: dict[Element, Shown] = {}
    shown: Shown = {}
    for section in Story(BODY, file.main_part, file.body).sections():
        links = {
            slot: file.package.relationship(file.main_part, reference.get(_RELATIONSHIP_ID, ""))
            for slot, reference in _references(section).items()
        }
        shown = shown | {slot: link.target for slot, link in links.items() if link and link.target in file.package}
        found[section] = shown
    return found


class HeaderPairer:
    """Word tracks what a header holds but not which section shows it. So a section gets one of its own wherever either
    version has a new one there: a copy of what it showed, or an empty one, on which the difference is then tracked.
    """

    def __init__(self, file: WordFile, before: Mapping[Element, Shown]) -> None:
        self._file = file
        self._before = before
        self._used: set[str] = set()

    def pairs(self, revised: Mapping[Element, Shown]) -> Iterator[tuple[str, str | None]]:
        """Our parts with their counterparts. `revised` has what each section that stays or is new shows there."""
        inherited: dict[Slot, tuple[str | None, str | None]] = {}
        slots = sorted({slot for each in (*self._before.values(), *revised.values()) for slot in each})
        for section in Story(BODY, self._file.main_part, self._file.body).sections():
            for slot in slots:
                was, becomes = inherited.get(slot, (None, None))
                old = self._before[section].get(slot) if section in self._before else was
                new = revised[section].get(slot) if section in revised else becomes
                if (old, new) == (was, becomes) and slot not in _references(section):
                    continue
                part = self._own_part(section, slot, old)
                if section in revised:
                    yield part, new
                # A section that is deleted takes its header along, so the next must not rely on it.
                inherited[slot] = (old, new if section in revised else "")

    def _own_part(self, section: Element, slot: Slot, old: str | None) -> str:
        package, kind = self._file.package, slot[0]
        if old and old not in self._used and slot in _references(section):
            self._used.add(old)
            return old
        part = package.free_name(f"word/{kind}{{}}.xml")
        if old:
            copy_part(package, old, package, part)
            self._separate_ids(package.edit(part))
        else:
            tag = {"header": "hdr", "footer": "ftr"}[kind]
            package.put(part, xml.parse(f'<w:{tag} xmlns:w="{W}"><w:p/></w:{tag}>'), _CONTENT_TYPE.format(kind))
        if (earlier := _references(section).get(slot)) is not None:
            detach(earlier)
        section.insert(0, reference := make(f"{kind}Reference", type=slot[1]))
        reference.set(_RELATIONSHIP_ID, package.relate(self._file.main_part, part, kind))
        return part

    def _separate_ids(self, root: Element) -> None:
        for marker in list(root.iter(w("bookmarkStart"), w("bookmarkEnd"))):
            detach(marker)
        for drawing in root.iter("{*}docPr"):
            drawing.set("id", str(2**30 + self._file.new_id()))
