"""The files that one edit creates. The journal lists them with their hashes, in place of a snapshot."""

import contextlib
import os
from collections.abc import Mapping
from pathlib import Path

from office_mcp.engine.services import Services
from office_mcp.engine.store.journal import Entry, Status
from office_mcp.errors import OfficeError
from office_mcp.ooxml import disk

NEW_FILES = "new_files"


def new_files_of(services: Services, entry: Entry) -> dict[Path, str] | None:
    """Each file's hash as it was created. None for an entry of another kind."""
    stored = services.journal.detail(entry, NEW_FILES)
    return stored and {Path(name): digest for name, digest in stored.items()}


def remove_unchanged(files: Mapping[Path, str]) -> list[Path]:
    """Remove those that are as they were created, and return those that stay."""
    for path, digest in files.items():
        with contextlib.suppress(OSError, OfficeError):
            disk.discard_leftovers(path)
            if disk.hash_of(path) == digest:
                path.unlink()
    return [path for path in files if os.path.lexists(path)]


def settle_new_files(files: Mapping[Path, str]) -> Status:
    """After a crash. Files are created in order, so all were if the last was. Otherwise the others are removed."""
    if os.path.lexists(list(files)[-1]):
        return "applied"
    return "partial" if remove_unchanged(files) else "failed"
