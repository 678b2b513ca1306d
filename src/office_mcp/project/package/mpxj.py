"""MPXJ, in a child process that starts on first use and is replaced if it dies or runs out of time."""

import atexit
import contextlib
import json
import subprocess
import sys
import threading
from functools import lru_cache
from pathlib import Path
from typing import Literal

from office_mcp.errors import Code, OfficeError
from office_mcp.extras import has_project_extra, missing_extra
from office_mcp.model.arguments import Json
from office_mcp.model.storage import CannotSettle

SECONDS = 120.0
"""For waiting one's turn, and again for the job, which includes starting Java."""
INSTALL = f"Tell the user: {missing_extra('project')} Then restart the server."

Dates = tuple[str | None, ...]
"""Start, finish, early start, early finish, late start and late finish."""


class MpxjProcess:
    """The child process that runs MPXJ, one job at a time."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._turn = threading.Lock()

    @property
    def pid(self) -> int | None:
        return self._process.pid if self._process else None

    def ask(self, job: str, content: bytes, purpose: str) -> tuple[Json, bytes]:
        if not has_project_extra():
            raise CannotSettle(Code.UNSUPPORTED_OPERATION, f"{purpose} needs the `project` extra.", fix=INSTALL)
        if not self._turn.acquire(timeout=SECONDS):
            raise CannotSettle(Code.COMMAND_TIMEOUT, "MPXJ is busy with another plan.", fix="Try again shortly.")
        try:
            head, answer = self._exchange(job, content, purpose)
            if head.get("error") == "start":
                self.stop()
                fix = f"{INSTALL} Where that brings no Java, install Java 17 or later and set JAVA_HOME."
                message = f"{purpose} needs Java, which did not start."
                raise CannotSettle(Code.UNSUPPORTED_OPERATION, message, quote=head["cause"], fix=fix)
            return head, answer
        finally:
            self._turn.release()

    def _exchange(self, job: str, content: bytes, purpose: str) -> tuple[Json, bytes]:
        if self._process is None or self._process.poll() is not None:
            self.stop()
            command = [sys.executable, "-P", str(Path(__file__).with_name("mpxj_process.py"))]
            hidden = getattr(subprocess, "CREATE_NO_WINDOW", 0)
            self._process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, creationflags=hidden
            )
        process, late = self._process, threading.Event()
        assert process.stdin and process.stdout

        def give_up() -> None:
            late.set()
            process.kill()

        watch = threading.Timer(SECONDS, give_up)
        watch.daemon = True
        watch.start()
        try:
            # A child that cannot start says why and leaves, without reading.
            with contextlib.suppress(OSError):
                process.stdin.write(json.dumps({"job": job, "size": len(content)}).encode() + b"\n" + content)
                process.stdin.flush()
            head: Json = json.loads(process.stdout.readline() or "{}")
            if len(answer := process.stdout.read(head.get("size", 0))) == head.get("size"):
                return head, answer
        finally:
            watch.cancel()
        self.stop()
        if late.is_set():
            message = f"{purpose} took more than {SECONDS:g} seconds."
            raise CannotSettle(Code.COMMAND_TIMEOUT, message, fix="Try again, or open the plan in Project.")
        fix = "Try again; if that fails, the server's log has Java's own message."
        raise CannotSettle(Code.GENERAL_EXCEPTION, f"{purpose} failed, because Java stopped.", fix=fix)

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            with contextlib.suppress(OSError), process:
                process.kill()


CHILD = MpxjProcess()
atexit.register(CHILD.stop)


def convert(content: bytes) -> bytes:
    """Converts a .mpp file to Project XML. Raises PASSWORD_PROTECTED or DOCUMENT_UNREADABLE."""
    head, answer = CHILD.ask("convert", content, "Reading a .mpp file")
    if "password" in head.get("cause", "").lower():
        fix = "Ask the user to open it in Project, or to save a copy without the password."
        raise OfficeError(Code.PASSWORD_PROTECTED, "The plan is protected by a password.", fix=fix)
    if "error" in head:
        fix = "Open the file in Project and save it again, as .mpp or as XML."
        message = "The file is damaged, or is not a Project plan."
        raise OfficeError(Code.DOCUMENT_UNREADABLE, message, quote=head["cause"][:300], fix=fix)
    return answer


def convert_primavera(content: bytes, job: Literal["xer", "primavera_xml"]) -> bytes:
    """Converts Primavera's XML, or a .xer file in UTF-8, to Project XML. Raises DOCUMENT_UNREADABLE."""
    head, answer = CHILD.ask(job, content, "Reading a Primavera file")
    if "error" in head:
        message, fix = "The file is damaged, or holds no Primavera project.", "Export the project from Primavera again."
        raise OfficeError(Code.DOCUMENT_UNREADABLE, message, quote=head["cause"][:300], fix=fix)
    return answer


class Unschedulable(CannotSettle):
    """MPXJ ran, and refused this plan."""


@lru_cache(4)
def schedule(request: bytes) -> dict[int, Dates]:
    """Each task's dates, by unique id. Applying a preview asks the same questions again, so the last are kept."""
    head, answer = CHILD.ask("schedule", request, "Scheduling without Project")
    if "error" in head:
        fix = "Open the plan in Project and make the edit there."
        message = "This plan cannot be scheduled without Project."
        raise Unschedulable(Code.UNSUPPORTED_OPERATION, message, quote=head["cause"][:300], fix=fix)
    ids, *columns = (line.split(", ") for line in answer.decode().split("\n"))
    # Java leaves out seconds that are zero.
    stamps = {text: None if text == "null" else f"{text}:00"[:19] for column in columns for text in set(column)}
    return {int(uid): tuple(map(stamps.get, dates)) for uid, *dates in zip(ids, *columns, strict=True) if uid}
