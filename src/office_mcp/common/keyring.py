"""The passwords that one call was given, and whether the call has met an encrypted document."""

import contextlib
from collections.abc import Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field


@dataclass(repr=False)
class Keyring:
    """It lasts for one call, so a password that one client gave never opens a file for another."""

    given: Sequence[str] = ()
    used: set[str] = field(default_factory=set)
    """Those that have opened something. What the call stores is sealed with all of them."""
    is_confidential: bool = False
    """The call has to do with an encrypted document, so nothing that it stores may be readable."""
    encrypted_documents: dict[str, str | None] = field(default_factory=dict)
    """By each one's key, its password, or None if the call lacks it."""

    def note_used(self, password: str) -> None:
        self.used.add(password)
        self.is_confidential = True


_current: ContextVar[Keyring | None] = ContextVar("keyring", default=None)


@contextlib.contextmanager
def using_passwords(passwords: Sequence[str]) -> Iterator[Keyring]:
    """Surrounds one call, on the thread that runs it."""
    token = _current.set(keyring := Keyring(passwords))
    try:
        yield keyring
    finally:
        _current.reset(token)


def current_keyring() -> Keyring:
    """The running call's keyring, or an empty one outside a call."""
    return _current.get() or Keyring()
