"""Masking, in a stored conversation, the passwords that its tool calls carry."""

import json
from collections.abc import Iterator
from pathlib import Path

from office_mcp.common.masking import MASK, iter_passwords, mask_passwords
from office_mcp.model.arguments import decode_json_text
from office_mcp.storage import write_private


def passwords_in(arguments: object) -> Iterator[str]:
    """The passwords in a call's arguments, at any depth, also inside a structure that a model sent as text."""
    found = decode_json_text(arguments) if isinstance(arguments, str) and "password" in arguments else arguments
    if isinstance(found, dict):
        yield from (password for password in iter_passwords(found) if password != MASK)
        found = list(found.values())
    for inner in found if isinstance(found, list) else ():
        yield from passwords_in(inner)


def opens_encrypted_file(arguments: str) -> bool:
    """Whether a call has a file's password, as opposed to one in an operation, such as a sheet's."""
    return any(iter_passwords(decode_json_text(arguments)))


def masked_line(line: str, passwords: set[str]) -> str:
    """A stored message with these passwords masked, in its text and in its calls."""
    if not passwords or not isinstance(message := decode_json_text(line), dict):
        return line
    forms = set(passwords)
    # A call's arguments are JSON text, which may hold more JSON text.
    for _ in range(2):
        forms |= {json.dumps(form, ensure_ascii=escaped)[1:-1] for form in forms for escaped in (True, False)}
    message["text"] = mask_passwords(message.get("text", ""), forms)
    for call in message.get("calls", []):
        call["arguments"] = mask_passwords(call["arguments"], forms)
    return json.dumps(message)


def mask_file(path: Path, known: set[str]) -> None:
    """Mask the passwords throughout a stored conversation.

    The user types a password before any call shows what it is, so earlier lines are rewritten too.
    """
    lines = path.read_text("utf-8", "replace").split("\n")
    if passwords := known | {password for line in lines for password in passwords_in(line)}:
        write_private(path, "\n".join(masked_line(line, passwords) for line in lines).encode())
