"""Calling an object through GetIDsOfNames and Invoke.

win32com's attribute access would turn a busy or dead application into an AttributeError.
"""

import contextlib
import importlib
import threading
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from functools import cache
from typing import Any

from office_mcp.com.hresults import ComFailure

_METHOD, _GET, _PUT = 1, 2, 4
_US_ENGLISH = 1033
_FIRST_PAUSE, _LONGEST_PAUSE = 0.02, 0.5

OMITTED = object()
"""Skips an optional argument."""

_patience = threading.local()


@cache
def pythoncom() -> Any:
    return importlib.import_module("pythoncom")


@contextlib.contextmanager
def retrying_until(deadline: float) -> Iterator[None]:
    earlier, _patience.deadline = getattr(_patience, "deadline", 0), deadline
    try:
        yield
    finally:
        _patience.deadline = earlier


def retry_while_busy(member: str, call: Callable[[], Any]) -> Any:
    """Make one call, again while Office rejects it as busy. Only that call is repeated, since repeating a batch would
    repeat its edits.
    """
    pause = _FIRST_PAUSE
    while True:
        try:
            return call()
        except pythoncom().com_error as error:
            failure = ComFailure(member, *error.args[:3])
        if not failure.busy or time.monotonic() + pause > getattr(_patience, "deadline", 0):
            raise failure
        time.sleep(pause)
        pause = min(pause * 2, _LONGEST_PAUSE)


def _to_com_value(value: object) -> object:
    if isinstance(value, ComObject):
        return value.dispatch
    if isinstance(value, datetime):
        # pywin32 would shift a time without a zone to UTC. Office keeps wall-clock times.
        return value.replace(tzinfo=UTC)
    return pythoncom().ArgNotFound if value is OMITTED else value


def colour_number(colour: str) -> int:
    """Office's number for a #RRGGBB colour, with red in the lowest byte."""
    return int.from_bytes(bytes.fromhex(colour.removeprefix("#")), "little")


class ComObject:
    """A COM object, for its application's thread only. Grids are tuples of rows, and cross as one SAFEARRAY."""

    def __init__(self, dispatch: Any, ids: dict[str, int] | None = None) -> None:
        """Objects of one type may share `ids`, the numbers of the members that were looked up."""
        self.dispatch = dispatch
        self._ids = {} if ids is None else ids
        self.kept: dict[object, Any] = {}
        """What handlers reached from here. A document's is emptied before each read and after each primitive."""

    def get(self, member: str, *arguments: object) -> Any:
        """Read a property or call a method."""
        return self._invoke(member, _METHOD | _GET, arguments)

    def put(self, member: str, value: object, *indexes: object) -> None:
        """`indexes` are the arguments of a property that takes some."""
        self._invoke(member, _PUT, (*indexes, value))

    def child(self, member: str, *arguments: object) -> "ComObject":
        found = self.get(member, *arguments)
        assert isinstance(found, ComObject), f"{member} is not an object"
        return found

    def item(self, collection: str, key: int | str) -> "ComObject":
        return self.child(collection).child("Item", key)

    def items(self, collection: str) -> list["ComObject"]:
        members = self.child(collection)
        return [members.child("Item", index) for index in range(1, members.get("Count") + 1)]

    def _invoke(self, member: str, kind: int, arguments: tuple[object, ...]) -> Any:
        if member not in self._ids:
            self._ids[member] = retry_while_busy(member, lambda: self.dispatch.GetIDsOfNames(member))
        values = [_to_com_value(argument) for argument in arguments]
        # Excel reads number formats and formulas in the caller's locale, so it is stated instead of the user's.
        result = retry_while_busy(
            member, lambda: self.dispatch.Invoke(self._ids[member], _US_ENGLISH, kind, True, *values)
        )
        if isinstance(result, pythoncom().TypeIIDs[pythoncom().IID_IDispatch]):
            return ComObject(result)
        return datetime.combine(result.date(), result.time()) if isinstance(result, datetime) else result
