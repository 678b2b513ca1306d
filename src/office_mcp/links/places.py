"""What Word and PowerPoint each supply: finding a link's places, and writing to them."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from office_mcp.links.content import Content
from office_mcp.links.figures import Figure
from office_mcp.links.link_parts import StoredLinks, WriteLinks
from office_mcp.links.records import DeckPlace, Link, WordPlace, dump_links, load_links
from office_mcp.model.arguments import Json
from office_mcp.model.charts import Plot
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation


@dataclass(frozen=True)
class LinkTarget:
    """One place of a link, as the document has it now."""

    where: Json
    content: Content
    place: WordPlace | DeckPlace


@dataclass(frozen=True)
class Passage:
    """A piece of a document's text, which is searched for figures that no link keeps."""

    where: Json
    text: str
    linked: Sequence[tuple[int, int]] = ()
    """The stretches of the text that links keep."""
    headings: str = ""
    """Those of a table cell's row and column."""
    corner: str = ""
    """The first cell of its table, which often gives the unit."""
    is_margin: bool = False
    """It is in a header or footer, where a bare number counts pages."""

    def is_linked(self, figure: Figure) -> bool:
        return any(start < figure.end and figure.start < end for start, end in self.linked)


TargetT = TypeVar("TargetT", bound=LinkTarget)


class LinkPlaces(ABC, Generic[TargetT]):
    """Finds and writes the places of one document's links. Word and PowerPoint each implement it."""

    def __init__(self, document: Document) -> None:
        self.document = document

    def links(self) -> list[Link]:
        return load_links(self.document.read(StoredLinks()).parts)

    def store_links(self, links: Sequence[Link]) -> Operation:
        """Returns the primitive that makes these the document's links."""
        return WriteLinks(xml=dump_links(links))

    @abstractmethod
    def find(self, link: Link) -> list[TargetT]:
        """Returns the link's places. There are several where the user has copied a figure along with its mark."""

    @abstractmethod
    def write_content(self, link: Link, targets: Sequence[TargetT], content: Content) -> Iterator[Operation]: ...

    def link_after_write(self, link: Link, targets: Sequence[TargetT], content: Content) -> Link:
        """Returns the link as it must be stored to find those places once they hold the content."""
        return link

    def remove_marks(self, link: Link) -> Iterator[Operation]:
        """Yields the operations that remove the link's marks from the document."""
        return iter(())

    def facts(self, link: Link) -> Json:
        """Returns further facts for the report of a refresh."""
        return {}

    @abstractmethod
    def charts(self) -> Iterator[tuple[Json, Plot]]:
        """Yields each chart's place and data."""

    @abstractmethod
    def passages(self, found: Sequence[tuple[Link, TargetT]]) -> Iterator[Passage]:
        """Yields all the document's text, in reading order."""
