"""The operations and checks that an edit was asked for, as the journal keeps them for an export."""

from collections.abc import Callable
from typing import Any

from office_mcp.common.keyring import current_keyring
from office_mcp.common.masking import iter_passwords, mask_passwords
from office_mcp.engine.transaction.parsing import Transaction
from office_mcp.model.arguments import Json

REQUEST = "request"
"""The name of the entry's detail."""
WITHHELD = {"withheld": "Ask the user for this value."}
"""Stands for a secret. No argument accepts it, so an operation cannot run until it is replaced."""
# Far more than a reply can hold. Storing a bulk write twice would slow it for nothing.
_LARGEST_OPERATION = 200_000


def _rough_size(value: object) -> int:
    """In characters of JSON, taking a list's items to be as long as the shorter of its first and last."""
    if isinstance(value, list) and value:
        last = [_rough_size(value[-1])] if value[1:] else []
        return len(value) * min([_rough_size(value[0]), *last])
    if isinstance(value, dict):
        return sum(map(_rough_size, value.values()))
    return len(value) + 2 if isinstance(value, str) else 2


def withhold(arguments: Json, is_secret: Callable[[str], bool]) -> Json:
    """An operation or a check with WITHHELD for each text that holds a secret. Its `password` is left alone."""

    def visit(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: visit(each) for name, each in value.items()}
        if isinstance(value, list):
            return list(map(visit, value))
        return WITHHELD if isinstance(value, str) and is_secret(value) else value

    kept = ("op", "check", "document", "password")
    return {name: value if name in kept else visit(value) for name, value in arguments.items()}


def request_detail(transaction: Transaction) -> Json:
    """The detail to record with an edit. The journal itself hashes each `password`."""
    if any(_rough_size(vars(operation)) > _LARGEST_OPERATION for _, operation in transaction.operations):
        return {REQUEST: {"too_large": True}}
    request = transaction.as_request()
    stored = {"operations": request.operations, "expect": request.expect}
    # Only now is a password's text known, and so where else the call repeats it.
    if passwords := [*iter_passwords(request.operations), *current_keyring().given]:
        stored = {
            name: [withhold(item, lambda text: mask_passwords(text, passwords) != text) for item in items]
            for name, items in stored.items()
        }
    return {REQUEST: stored}
