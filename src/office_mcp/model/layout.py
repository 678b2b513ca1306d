"""What a layout of a document tells: how many pages it has, and where its internal links lead."""

from dataclasses import dataclass


@dataclass(frozen=True)
class PageLink:
    """A link from one page to another. Pages count from 1, whatever number they show."""

    line: str
    """The text of its line, from the left edge of the page to its end."""
    page: int
    target: int


@dataclass(frozen=True)
class Layout:
    """A document as `office` or `libreoffice` laid it out."""

    renderer: str
    pages: int
    links: list[PageLink]
