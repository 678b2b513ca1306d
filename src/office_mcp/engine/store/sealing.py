"""Encrypting what is stored about an encrypted document, with the passwords of the call that stores it.

Sealed bytes have one layer for each password: a header, a salt, a nonce, and the AES-256-GCM ciphertext of the next
layer. The key comes from the password and the salt by scrypt.
"""

import hashlib
import os
import secrets
from functools import lru_cache

from office_mcp.common.keyring import current_keyring
from office_mcp.errors import Code, OfficeError

_BY_PASSWORD, _BY_PROCESS = b"office-live sealed 1p", b"office-live sealed 1t"
_SALT_BYTES, _NONCE_BYTES = 16, 12
# One salt for all that this process seals, so that it derives each password's key once.
_SALT = secrets.token_bytes(_SALT_BYTES)
# For a document that is open in Office and whose password the call lacks. What it seals is lost with the process.
_PROCESS_KEY = secrets.token_bytes(32)


@lru_cache(maxsize=64)
def _key(password: str, salt: bytes) -> bytes:
    return hashlib.scrypt(password.encode(), salt=salt, n=2**15, r=8, p=1, maxmem=64 * 1024**2, dklen=32)


def is_sealed(content: bytes) -> bool:
    return content.startswith((_BY_PASSWORD, _BY_PROCESS))


def seal(content: bytes) -> bytes:
    """Encrypt it so that it opens only with all the passwords that the running call has used."""
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

    keyring = current_keyring()
    layers = [(_BY_PASSWORD, _key(password, _SALT)) for password in sorted(keyring.used)]
    if not layers or None in keyring.encrypted_documents.values():
        layers.append((_BY_PROCESS, _PROCESS_KEY))
    for header, key in layers:
        nonce = os.urandom(_NONCE_BYTES)
        content = header + _SALT + nonce + AESGCM(key).encrypt(nonce, content, header)
    return content


def unseal(content: bytes) -> bytes | None:
    """What was sealed, or None if its key ended with another process. Raises PASSWORD_PROTECTED."""
    keyring = current_keyring()
    while is_sealed(content):
        header, rest = content[: len(_BY_PASSWORD)], content[len(_BY_PASSWORD) :]
        salt, rest = rest[:_SALT_BYTES], rest[_SALT_BYTES:]
        if header == _BY_PROCESS:
            keyring.is_confidential = True
            if (opened := _open(_PROCESS_KEY, header, rest)) is None:
                return None
        else:
            opened = _open_with_passwords(header, salt, rest)
        content = opened
    return content


def _open_with_passwords(header: bytes, salt: bytes, layer: bytes) -> bytes:
    keyring = current_keyring()
    for password in keyring.given:
        if (opened := _open(_key(password, salt), header, layer)) is not None:
            keyring.note_used(password)
            return opened
    cause = "A password is wrong or missing" if keyring.given else "It needs the password"
    message = f"What was kept of that call is encrypted, like its documents. {cause}."
    fix = "Repeat the call with `password`, and any `other_passwords`, as that call had them."
    raise OfficeError(Code.PASSWORD_PROTECTED, message, fix=fix)


def _open(key: bytes, header: bytes, layer: bytes) -> bytes | None:
    from cryptography.exceptions import InvalidTag
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

    try:
        return AESGCM(key).decrypt(layer[:_NONCE_BYTES], layer[_NONCE_BYTES:], header)
    except (InvalidTag, ValueError):
        return None


def keyed_digest(digest: str) -> str:
    """In a confidential call, a digest against which nobody without the passwords can test a guess at the content."""
    keyring = current_keyring()
    if not keyring.is_confidential:
        return digest
    secret = "\0".join(sorted(keyring.used)) or _PROCESS_KEY.hex()
    return _key(secret, digest.encode()).hex()
