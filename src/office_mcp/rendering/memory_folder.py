"""A folder that is kept in memory, for a program that can read a decrypted document only from a file."""

import contextlib
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

from office_mcp.errors import Code, OfficeError
from office_mcp.ooxml.disk import translate_os_errors
from office_mcp.settings import Settings

_PREFIX = "office-live-"
_SHARED_MEMORY = "/dev/shm"


def memory_root(settings: Settings) -> Path | None:
    """Where such folders are made. None if the system has no place for them."""
    if settings.memory_dir:
        return settings.memory_dir
    if sys.platform == "linux":
        mounts = psutil.disk_partitions(all=True)
        if any(each.mountpoint == _SHARED_MEMORY and each.fstype == "tmpfs" for each in mounts):
            return Path(_SHARED_MEMORY)
    return None


def _no_memory_root() -> OfficeError:
    return OfficeError(
        Code.UNSUPPORTED_OPERATION,
        "Drawing this encrypted document would put a readable copy of it on the disk.",
        fix="Ask the user to open it in Office with the Office Live pane, or to set OFFICE_MCP_MEMORY_DIR to a folder "
        "on a RAM disk or an encrypted disk.",
    )


@contextlib.contextmanager
def memory_folder(settings: Settings) -> Iterator[Path]:
    """A private folder that is removed afterwards. Raises UNSUPPORTED_OPERATION if the system has no place for one."""
    if (root := memory_root(settings)) is None:
        raise _no_memory_root()
    with translate_os_errors(root):
        _remove_abandoned(root, older_than=max(3600, 2 * settings.render_timeout_seconds))
        folder = Path(tempfile.mkdtemp(prefix=_PREFIX, suffix=".job", dir=root))
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _remove_abandoned(root: Path, older_than: float) -> None:
    """Remove what a killed server left."""
    for folder in root.glob(f"{_PREFIX}*.job"):
        with contextlib.suppress(OSError):
            if folder.stat().st_mtime < time.time() - older_than:
                shutil.rmtree(folder)
