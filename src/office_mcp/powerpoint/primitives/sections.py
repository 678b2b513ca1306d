"""The primitives that add, rename and remove sections, which count from 1."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

from office_mcp.model.document import Document, Probe, State
from office_mcp.model.operation import Inverse, Primitive, not_kept


class Section(State):
    """A section's name, and the number of its first slide unless it is empty."""

    name: str
    slide: int | None


class SectionList(State):
    """The deck's sections, in order."""

    sections: list[Section]


class Sections(Probe[SectionList]):
    """Lists the sections."""

    probe = "sections"
    state = SectionList


class SectionAt(Probe[SectionList]):
    """Lists only the section at one position, if there is one."""

    probe = "section"
    state = SectionList

    section: int


class SectionEdit(Primitive):
    """Changes the section at one position."""

    public: ClassVar[bool] = False

    section: int

    def targets(self) -> Sequence[Probe[Any]]:
        return [SectionAt(section=self.section)]

    def disturbs(self, probe: Probe[Any]) -> bool:
        return isinstance(probe, Sections | SectionAt)

    def found(self, document: Document) -> Section | None:
        return next(iter(document.read(SectionAt(section=self.section)).sections), None)


class InsertSection(SectionEdit):
    """Starts a section at a slide, or adds an empty one. A deck's first section starts at its first slide."""

    op = "insert_section"

    name: str
    slide: int | None

    def inverse(self, document: Document) -> Inverse:
        return Inverse([RemoveSection(section=self.section)])

    def confirm(self, document: Document) -> None:
        if (found := self.found(document)) != Section(name=self.name, slide=self.slide):
            raise not_kept(self, found=found and found.model_dump())


class NameSection(SectionEdit):
    """Renames a section."""

    op = "name_section"

    name: str

    def inverse(self, document: Document) -> Inverse | None:
        earlier = self.found(document)
        return Inverse([NameSection(section=self.section, name=earlier.name)]) if earlier else None

    def confirm(self, document: Document) -> None:
        if (found := self.found(document)) is None or found.name != self.name:
            raise not_kept(self, found=found and found.name)


class RemoveSection(SectionEdit):
    """Removes a section. Its slides join the one before."""

    op = "remove_section"

    leaves: int = 0

    def targets(self) -> Sequence[Probe[Any]]:
        return [Sections()]

    def bind(self, document: Document) -> Self:
        return self.model_copy(update={"leaves": len(document.read(Sections()).sections) - 1})

    def inverse(self, document: Document) -> Inverse | None:
        earlier = self.found(document)
        return Inverse([InsertSection(section=self.section, **earlier.model_dump())]) if earlier else None

    def confirm(self, document: Document) -> None:
        if (left := len(document.read(Sections()).sections)) != self.leaves:
            raise not_kept(self, sections=left)
