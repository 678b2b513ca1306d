"""Finding, starting, calling and stopping the sidecar."""

import contextlib
import os
import subprocess
import sys
import threading
import time
from http import HTTPStatus
from typing import Any

import psutil
from filelock import FileLock, Timeout

from office_mcp import __version__
from office_mcp.bridge.connection import Connection, NoAnswer
from office_mcp.errors import Code, OfficeError
from office_mcp.install.ports import port_taken
from office_mcp.settings import Settings
from office_mcp.sidecar.state import VERSION_HEADER, SidecarState, last_failure, note_failure
from office_mcp.storage import private_folder

_START_SECONDS = 30
_POLL_SECONDS = 0.02


def _release(version: str) -> list[int]:
    return [int(number) for number in version.split(".")[:3] if number.isdigit()]


def _alive(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def _foreign() -> OfficeError:
    return OfficeError(
        Code.SIDECAR_ERROR,
        "The sidecar in the state folder is another product's, or has another certificate.",
        fix="Quit the program that started it, or unset MCP_OFFICE_SIDECAR_STATE so that we use our own folder.",
    )


class SidecarClient:
    """Finds or starts the user's sidecar, and keeps the connection to it."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._connection: Connection | None = None
        self._turn = threading.RLock()
        self._child: subprocess.Popen[bytes] | None = None

    def running(self) -> Connection | None:
        """The connection to the sidecar, or None if none runs. It never starts one."""
        with self._turn:
            state = SidecarState.read(self._settings)
            if state is None or state.pid == os.getpid() or not _alive(state.pid):
                return None
            if self._connection is None or self._connection.state != state:
                self._connection = self._identify(state)
            return self._connection

    def _identify(self, state: SidecarState) -> Connection | None:
        try:
            connection = Connection(self._settings, state)
        except OSError as error:
            raise _foreign() from error
        try:
            answer = connection.request("GET", "/sidecar/identify")
        except NoAnswer as error:
            connection.close()
            if error.has_other_certificate:
                raise _foreign() from error
            # The pid belongs to some other process by now.
            return None
        connection.version = answer.headers.get(VERSION_HEADER, "")
        if not connection.version:
            connection.close()
            if SidecarState.read(self._settings) != state:
                return None
            if answer.status == HTTPStatus.UNAUTHORIZED:
                fix = f"End the sidecar (process {state.pid}); the next call starts a new one."
                raise OfficeError(Code.UNAUTHORIZED, "The sidecar refuses the token in its state file.", fix=fix)
            raise _foreign()
        return connection

    def forget(self) -> None:
        with self._turn:
            self._connection = None

    def ensure_running(self) -> Connection:
        if self._settings.sidecar_disable == "1":
            raise OfficeError(Code.CONNECTION_DISABLED, "The connection to open documents is switched off.")
        connection = self.running()
        if connection and not self._settings.host_managed and _release(connection.version) < _release(__version__):
            connection = None if self.stop(only_if_idle=True) else connection
        if connection:
            return connection
        if self._settings.host_managed:
            return self._await_host()
        try:
            with FileLock(private_folder(self._settings.sidecar_dir) / "sidecar-start.lock", timeout=_START_SECONDS):
                return self.running() or self._spawn()
        except Timeout as error:
            raise OfficeError(Code.SIDECAR_NOT_RUNNING, "Another server is still starting the sidecar.") from error

    def _await_host(self) -> Connection:
        """A host writes its pid into `sidecar.lock` while it starts the sidecar."""
        deadline = time.monotonic() + _START_SECONDS
        with contextlib.suppress(OSError, ValueError):
            lock = self._settings.sidecar_dir / "sidecar.lock"
            while _alive(int(lock.read_bytes())) and time.monotonic() < deadline and not self.running():
                time.sleep(_POLL_SECONDS)
        if connection := self.running():
            return connection
        raise self._failure(0, "The host has not started the sidecar.", "Restart the host application.")

    def _spawn(self) -> Connection:
        began, folder = time.time(), self._settings.sidecar_dir
        # -P keeps the working folder, which may hold anyone's files, off the import path.
        command = [sys.executable, "-P", "-m", "office_mcp", "sidecar", "--on-demand", "--state-dir", str(folder)]
        port = {"OFFICE_MCP_SIDECAR_PORT": str(self._settings.sidecar_port or "")}
        with (folder / "sidecar.log").open("wb") as log:
            options: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": log}
            options |= {"cwd": folder, "env": os.environ | port}
            self._child = child = _start_detached(command, options)
        while time.time() - began < _START_SECONDS:
            if connection := self.running():
                return connection
            if child.poll() is not None:
                if last_failure(self._settings, began) is None:
                    note_failure(self._settings, "child-crashed")
                raise self._failure(began, "The sidecar stopped while starting; see sidecar.log in the state folder.")
            time.sleep(_POLL_SECONDS)
        child.kill()
        note_failure(self._settings, "spawn-timeout")
        raise OfficeError(Code.SIDECAR_NOT_RUNNING, f"The sidecar did not start within {_START_SECONDS} s.")

    def _failure(self, since: float, message: str, fix: str | None = None) -> OfficeError:
        return {
            "port-in-use": port_taken(),
            "cert-failed": OfficeError(Code.CERT_NOT_TRUSTED, "The sidecar has no usable certificate."),
            "office-access-blocked": OfficeError(Code.OFFICE_ACCESS_BLOCKED, "macOS blocks Office's add-in folder."),
            "office-setup-timeout": OfficeError(Code.OFFICE_SETUP_TIMEOUT, "Setting up the add-in timed out."),
        }.get(last_failure(self._settings, since) or "", OfficeError(Code.SIDECAR_NOT_RUNNING, message, fix=fix))

    def stop(self, only_if_idle: bool = False) -> bool:
        """Whether a sidecar of ours was running and has now ended."""
        if (connection := self.running()) is None:
            return False
        with contextlib.suppress(NoAnswer):
            if not connection.request("POST", "/sidecar/stop" + ("?if-idle" if only_if_idle else "")).is_success:
                return False
        self.close()
        deadline = time.monotonic() + _START_SECONDS
        while _alive(connection.state.pid):
            if time.monotonic() > deadline:
                fix = f"End process {connection.state.pid}."
                raise OfficeError(Code.SIDECAR_ERROR, "The sidecar does not stop.", fix=fix)
            time.sleep(_POLL_SECONDS)
        return True

    def close(self) -> None:
        with self._turn:
            if self._connection:
                self._connection.close()
            self._connection = None


def _start_detached(command: list[str], options: dict[str, Any]) -> "subprocess.Popen[bytes]":
    """Clients kill a server's whole process group or job, and other servers may need the sidecar still."""
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        try:
            return subprocess.Popen(command, creationflags=flags | subprocess.CREATE_BREAKAWAY_FROM_JOB, **options)
        except PermissionError:
            return subprocess.Popen(command, creationflags=flags, **options)
    return subprocess.Popen(command, start_new_session=True, **options)
