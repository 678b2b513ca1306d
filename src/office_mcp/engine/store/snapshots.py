"""Whole documents as they were, kept by content hash."""

import math
import time
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path, PureWindowsPath
from typing import Literal

from office_mcp.engine.store.journal import Journal
from office_mcp.engine.store.sealing import is_sealed, seal, unseal
from office_mcp.ooxml.disk import content_hash, translate_os_errors
from office_mcp.ooxml.formats import APPS
from office_mcp.settings import Settings
from office_mcp.storage import write_private

DAY = 86_400
_RECENT_SHARE = 10
_HASH_IN_NAME, _LONGEST_STEM = 16, 60
_OWNERS = """SELECT hash, key FROM snapshots JOIN parts ON snapshot = hash JOIN entries ON id = entry
             WHERE NOT pinned AND status != 'failed' GROUP BY hash, key ORDER BY max(seq) DESC"""
_PENDING = "SELECT snapshot FROM entries JOIN parts ON entry = id WHERE status = 'pending' AND snapshot IS NOT NULL"


def fair_share(sizes: Mapping[str, int], owners: Iterable[tuple[str, str]], count: int, space: int) -> set[str]:
    """Which snapshots fit, when the documents that have the most give up their oldest first.

    `sizes` is by hash, and `owners` pairs a hash with a document's key. Both have the newest first.
    """
    depths: dict[str, int] = {}
    totals: dict[str, int] = {}
    depth_of, total_of = Counter[str](), Counter[str]()
    for digest, key in owners:
        if digest in sizes:
            depth_of[key] += 1
            total_of[key] += sizes[digest]
            depths[digest] = min(depth_of[key], depths.get(digest, depth_of[key]))
            totals[digest] = min(total_of[key], totals.get(digest, total_of[key]))
    # After a batch over hundreds of files, the document in hand would otherwise be left with one step to go back.
    recent = set(list(sizes)[: max(1, count // _RECENT_SHARE)])
    counted = sorted(sizes, key=lambda digest: (digest not in recent, depths.get(digest, len(sizes))))[:count]
    newest = next(iter(sizes))
    staying, space = {newest}, space - sizes[newest]
    for digest in sorted(counted, key=lambda digest: (depths.get(digest) != 1, totals.get(digest, math.inf))):
        if digest != newest and sizes[digest] <= space:
            staying.add(digest)
            space -= sizes[digest]
    return staying


class Snapshots:
    """The folder of snapshots, with its index in the journal."""

    def __init__(self, settings: Settings, journal: Journal) -> None:
        self._settings = settings
        self._journal = journal
        self._folder = settings.state_dir / "snapshots"

    def keep(self, digest: str, content: bytes, sealed: bool = False) -> None:
        """`sealed` encrypts it with the call's passwords."""
        with self._journal.writing() as database:
            database.execute(
                "INSERT INTO snapshots VALUES (?, ?, ?, 0) ON CONFLICT (hash) DO UPDATE SET at = excluded.at",
                (digest, len(content), time.time()),
            )
        if (kept := self._stored(digest)) is None or content_hash(kept) != digest:
            with translate_os_errors(self._folder):
                write_private(self._folder / digest, seal(content) if sealed else content)
        if self._settings.backup_dir and not sealed:
            self._copy_to(self._settings.backup_dir, digest, content)

    def _copy_to(self, folder: Path, digest: str, content: bytes) -> None:
        """The operator's copy is named after its document, and found again by the start of its hash."""
        for name, app in self._journal.query("SELECT name, app FROM parts WHERE snapshot = ? LIMIT 1", digest):
            document = PureWindowsPath(name)
            # An open document that was never saved has only an id.
            suffix = document.suffix or next(ending for ending, owner in APPS.items() if owner == app)
            copy = folder / f"{document.stem[:_LONGEST_STEM]}.{digest[:_HASH_IN_NAME]}{suffix}"
            if not copy.exists():
                with translate_os_errors(folder):
                    write_private(copy, content)

    def content(self, digest: str | None) -> bytes | None:
        """The snapshot's bytes, or None if it was pruned, is damaged or cannot be read. Raises PASSWORD_PROTECTED for
        a sealed one.
        """
        content = self._stored(digest) if digest else None
        if content is not None and is_sealed(content):
            content = unseal(content)
        return content if content is not None and content_hash(content) == digest else None

    def _stored(self, digest: str) -> bytes | None:
        try:
            return (self._folder / digest).read_bytes()
        except OSError:
            return None

    def state(self, digest: str) -> Literal["intact", "damaged", "missing"]:
        if self.content(digest) is not None:
            return "intact"
        return "damaged" if (self._folder / digest).exists() else "missing"

    def discard_unused(self, digests: Collection[str]) -> None:
        """Of these, remove the ones whose every backup has been deleted."""
        used = """SELECT 1 FROM parts JOIN entries ON id = entry LEFT JOIN backup_marks USING (entry, key)
                  WHERE snapshot = ? AND status != 'failed' AND mark IS NOT 'deleted'"""
        with self._journal.writing() as database:
            for digest in digests:
                if not database.execute(used, (digest,)).fetchone():
                    self.discard([digest])

    def prune(self, sparing: Collection[str | None] = ()) -> None:
        """Delete the snapshots beyond the limits of count, age and size.

        The newest stays, like those in `sparing`, so that the latest edit can be undone whatever its size.
        """
        settings = self._settings
        if settings.keep_all_snapshots:
            return
        oldest = time.time() - settings.snapshot_days * DAY
        with self._journal.writing() as database:
            database.execute("DELETE FROM details WHERE at < ?", (oldest,))
            rows = database.execute("SELECT hash, size, at FROM snapshots WHERE NOT pinned ORDER BY at DESC").fetchall()
            sizes = {digest: size for digest, size, at in rows if at >= oldest}
            staying = set(sizes)
            if len(sizes) > settings.snapshot_count or sum(sizes.values()) > settings.snapshot_bytes:
                owners = database.execute(_OWNERS).fetchall()
                staying = fair_share(sizes, owners, settings.snapshot_count, settings.snapshot_bytes)
            staying.update(digest for (digest,) in database.execute(_PENDING))
            self.discard([digest for digest, _, _ in rows[1:] if digest not in staying and digest not in sparing])

    def discard(self, digests: Collection[str]) -> None:
        with self._journal.writing() as database:
            database.executemany("DELETE FROM snapshots WHERE hash = ?", [(digest,) for digest in digests])
            for digest in digests:
                (self._folder / digest).unlink(missing_ok=True)
            if self._settings.backup_dir and digests:
                marks = {digest[:_HASH_IN_NAME] for digest in digests}
                for copy in self._settings.backup_dir.glob("*.*.*"):
                    if copy.stem.rpartition(".")[2] in marks:
                        copy.unlink(missing_ok=True)

    def discard_unfinished(self, digest: str | None) -> None:
        """Remove what a killed writer left of a snapshot."""
        for staged in self._folder.glob(f"{digest}.*.tmp"):
            staged.unlink(missing_ok=True)
