"""Requests to one run of the sidecar."""

import json
import os
import ssl
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import urllib3
from urllib3.exceptions import ConnectTimeoutError, HTTPError, ReadTimeoutError

from office_mcp.install.certificates import Certificates
from office_mcp.settings import Settings
from office_mcp.sidecar.state import SERVER_HEADER, SidecarState

_QUICK_SECONDS = 2
_KEPT_CONNECTIONS = 8


@dataclass(frozen=True)
class Answer:
    """The sidecar's response."""

    status: int
    headers: Mapping[str, str]
    body: bytes

    @property
    def is_success(self) -> bool:
        return self.status < 300

    def json(self) -> Any:
        return json.loads(self.body)


class NoAnswer(Exception):
    """A request got no response."""

    def __init__(self, cause: HTTPError) -> None:
        super().__init__(str(cause))
        self.timed_out = isinstance(cause, ReadTimeoutError)
        self.has_other_certificate = any(isinstance(each, ssl.SSLCertVerificationError) for each in cause.args)
        self.may_have_arrived = not (isinstance(cause, ConnectTimeoutError) or self.has_other_certificate)


class Connection:
    """One run of the sidecar, whose certificate is verified."""

    def __init__(self, settings: Settings, state: SidecarState) -> None:
        self.state = state
        self.version = ""
        # A live edit makes several requests, so the client must be a light one.
        self._pool = urllib3.HTTPSConnectionPool(
            "127.0.0.1",
            state.port,
            maxsize=_KEPT_CONNECTIONS,
            headers={"Authorization": f"Bearer {state.token}", SERVER_HEADER: str(os.getpid())},
            ssl_context=ssl.create_default_context(cafile=Certificates.of(settings).authority),
            retries=False,
        )

    def request(self, method: str, path: str, body: Any = None, seconds: float = _QUICK_SECONDS) -> Answer:
        """It is sent once, whatever happens. Raises `NoAnswer`."""
        content = None if body is None else json.dumps(body, ensure_ascii=False, allow_nan=False).encode()
        # Sending counts as connecting, and a large command may take longer than a connection should.
        timeout = urllib3.Timeout(connect=seconds, read=seconds)
        try:
            response = self._pool.urlopen(method, path, content, timeout=timeout)
        except HTTPError as error:
            raise NoAnswer(error) from error
        return Answer(response.status, response.headers, response.data)

    def close(self) -> None:
        self._pool.close()
