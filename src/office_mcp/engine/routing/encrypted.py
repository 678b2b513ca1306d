"""Which of a call's documents are encrypted, and opening and closing their files with the call's passwords."""

import contextlib
from pathlib import Path

from office_mcp.common.keyring import current_keyring
from office_mcp.engine.routing.synced import is_address, synced_copy
from office_mcp.engine.routing.targets import Target
from office_mcp.errors import OfficeError
from office_mcp.ooxml import disk, encryption
from office_mcp.ooxml.archive import COMPOUND_FILE
from office_mcp.ooxml.formats import CONVERTED, FORMATS


def note_encryption(target: Target) -> None:
    """Tell the keyring if the document's file is encrypted, before anything about the call is stored.

    A missing or wrong password is refused only when the file is opened, since some calls need none.
    """
    keyring = current_keyring()
    if target.key in keyring.encrypted_documents or not (content := _encrypted_file(target)):
        return
    password = None
    with contextlib.suppress(OfficeError):
        password = encryption.find_password(content, keyring.given)
    if password in encryption.BUILT_IN_PASSWORDS:
        return
    keyring.is_confidential, keyring.encrypted_documents[target.key] = True, password
    if password:
        keyring.note_used(password)


def _encrypted_file(target: Target) -> bytes | None:
    path = synced_copy(target.name) if is_address(target.name) else Path(target.name)
    if not (path and path.is_absolute() and path.suffix.lower() in FORMATS.keys() | CONVERTED.keys()):
        return None
    with contextlib.suppress(OSError, OfficeError):
        if path.is_file():
            with path.open("rb") as stream:
                if stream.read(len(COMPOUND_FILE)) == COMPOUND_FILE:
                    return content if encryption.is_encrypted(content := disk.read_bytes(path)) else None
    return None


def is_encrypted_document(target: Target) -> bool:
    note_encryption(target)
    return target.key in current_keyring().encrypted_documents


def unlock(content: bytes, name: str) -> tuple[bytes, str | None]:
    """A file's bytes without encryption, and the password if it had one. Raises PASSWORD_PROTECTED."""
    if not encryption.is_encrypted(content):
        return content, None
    keyring = current_keyring()
    if (password := encryption.find_password(content, keyring.given)) is None:
        keyring.is_confidential = True
        raise encryption.wrong_password(name) if keyring.given else encryption.missing_password(name)
    if password not in encryption.BUILT_IN_PASSWORDS:
        keyring.note_used(password)
    plain = encryption.decrypt(content, password)
    assert plain is not None
    return plain, password


def require_encrypted_copy(target: Target, content: bytes) -> None:
    """Refuse to store a readable copy of an open document whose file is encrypted."""
    if target.live and is_encrypted_document(target) and not encryption.is_encrypted(content):
        error = encryption.wrong_password if current_keyring().given else encryption.missing_password
        refusal = error(target.name)
        refusal.message = f"This stores a copy of the document. {refusal.message}"
        raise refusal
