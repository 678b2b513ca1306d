"""Finding the documents inside the roots that have links, without opening them in full."""

import os
import re
import stat
import time
import zipfile
import zlib
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lxml import etree

from office_mcp.errors import OfficeError
from office_mcp.links.records import NAMESPACE, Link, load_links
from office_mcp.ooxml import xml
from office_mcp.ooxml.archive import COMPOUND_FILE
from office_mcp.settings import Settings

SEARCH_SECONDS = 1.0
MOST_ENTRIES = 20_000
"""Files and folders of any kind."""
_MOST_CACHED = 50_000
_LARGEST_PART = 20_000_000
_EXTENSIONS = (".docx", ".docm", ".pptx", ".pptm", ".ppsx", ".ppsm")
_SKIPPED_FOLDERS = ("node_modules", "__pycache__", "AppData", "$RECYCLE.BIN")
_CUSTOM_XML = re.compile(r"customXml/item[0-9]*\.xml", re.IGNORECASE)
# Windows' FILE_ATTRIBUTE_RECALL_ON_DATA_ACCESS and macOS's SF_DATALESS: reading such a file downloads it.
_RECALLED_ON_ACCESS, _DATALESS = 0x400000, 0x40000000


@dataclass(frozen=True)
class SavedLinks:
    """The sources that a saved file's links name, or why that is not known."""

    sources: frozenset[str] = frozenset()
    obstacle: str | None = None


def read_saved_links(path: Path) -> list[Link]:
    """Reads only a zip's directory and its custom XML. A file that is no sound zip has no links.

    Raises OSError, or OfficeError for links that are damaged or of a later release.
    """
    parts = []
    try:
        with zipfile.ZipFile(path) as archive:
            for member in archive.infolist():
                if _CUSTOM_XML.fullmatch(member.filename) and member.file_size <= _LARGEST_PART:
                    with archive.open(member) as stream:
                        start = stream.read(1000)
                        # Office may store a part as UTF-16.
                        if NAMESPACE.encode() in start.replace(b"\0", b""):
                            parts.append(etree.tostring(xml.parse(start + stream.read()), encoding="unicode"))
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
        return []
    return load_links(parts)


def _inspect(path: Path) -> SavedLinks:
    with path.open("rb") as stream:
        if stream.read(len(COMPOUND_FILE)) == COMPOUND_FILE:
            return SavedLinks(obstacle="It is encrypted.")
    try:
        return SavedLinks(frozenset(link.workbook for link in read_saved_links(path)))
    except OfficeError as error:
        return SavedLinks(obstacle=error.message)


def _is_online_only(status: os.stat_result) -> bool:
    attributes = getattr(status, "st_file_attributes", 0) & (_RECALLED_ON_ACCESS | stat.FILE_ATTRIBUTE_OFFLINE)
    return bool(attributes or getattr(status, "st_flags", 0) & _DATALESS)


@dataclass
class Search:
    """What a search of the roots found."""

    linked: list[Path] = field(default_factory=list)
    unknown: dict[Path, str] = field(default_factory=dict)
    """The files that may have links, with the reason why they were not read."""
    stopped: str | None = None
    """Why it ended before it had seen everything."""


class LinkIndex:
    """Remembers what each file links to for as long as its size and time stay the same."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._known: dict[Path, tuple[tuple[int, int], SavedLinks]] = {}

    def saved_links(self, path: Path) -> SavedLinks:
        try:
            status = path.stat()
            if _is_online_only(status):
                return SavedLinks(obstacle="It is stored only in the cloud.")
            version, known = (status.st_size, status.st_mtime_ns), self._known.get(path)
            if known is None or known[0] != version:
                if len(self._known) >= _MOST_CACHED:
                    self._known.clear()
                self._known[path] = known = version, _inspect(path)
        except OSError:
            return SavedLinks(obstacle="It cannot be read.")
        return known[1]

    def documents_linked_to(self, sources: Sequence[Path]) -> Search:
        """Searches outwards from the sources' folders, so a search that stops early has seen the likeliest places."""
        search, deadline = Search(), time.monotonic() + SEARCH_SECONDS
        for count, entry in enumerate(self._iter_entries(sources)):
            if count >= MOST_ENTRIES or time.monotonic() > deadline:
                limit = f"{MOST_ENTRIES:,} files and folders" if count >= MOST_ENTRIES else f"{SEARCH_SECONDS:g} s"
                search.stopped = f"The search for linked documents stopped at its limit of {limit}."
                break
            is_document = entry.name.lower().endswith(_EXTENSIONS) and not entry.name.startswith(("~$", "."))
            if is_document and entry.is_file(follow_symlinks=False):
                saved = self.saved_links(path := Path(entry.path))
                if saved.obstacle:
                    search.unknown[path] = saved.obstacle
                elif any(source_of(self._settings, path, each) in sources for each in saved.sources):
                    search.linked.append(path)
        return search

    def _iter_entries(self, sources: Sequence[Path]) -> Iterator[os.DirEntry[str]]:
        seen: set[Path] = set()
        around = sorted((distance, folder) for source in sources for distance, folder in enumerate(source.parents))
        for start in [*(folder for _, folder in around), *self._settings.allowed_roots]:
            pending = deque([start])
            while pending:
                # Resolving shows where a junction leads.
                folder = Path(os.path.realpath(pending.popleft()))
                if folder in seen or not self._settings.allows(folder):
                    continue
                seen.add(folder)
                try:
                    with os.scandir(folder) as entries:
                        for entry in entries:
                            is_skipped = entry.name.startswith(".") or entry.name in _SKIPPED_FOLDERS
                            if entry.is_dir(follow_symlinks=False) and not is_skipped:
                                pending.append(Path(entry.path))
                            yield entry
                except OSError:
                    continue


def source_of(settings: Settings, document: Path, stored: str) -> Path | None:
    """The file that a link in this document names. None if that is no usable path."""
    try:
        return settings.resolve(str(document.parent / stored))
    except OfficeError:
        return None
