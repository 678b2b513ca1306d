"""Files that need a password to open ([MS-OFFCRYPTO]). They are decrypted and encrypted in memory only."""

import io
import zipfile
import zlib
from collections.abc import Sequence
from functools import lru_cache
from types import SimpleNamespace
from typing import Any

from office_mcp.errors import Code, OfficeError
from office_mcp.ooxml.archive import COMPOUND_FILE, Member, damaged_file_error, read_members, write_members

BUILT_IN_PASSWORDS = ("VelvetSweatshop", "/01Hannes Ruescher/01")
"""Excel and PowerPoint encrypt some protected files with these, and open them without asking."""

_CERTIFICATE_KEY = b'uri="http://schemas.microsoft.com/office/2006/keyEncryptor/certificate"'
_MINI_STREAM_LIMIT = 4096
_DECK_STREAM, _KEY_RECORD = "PowerPoint Document", b"\x14\x2f"
_CONTENT_TYPES = "[Content_Types].xml"


def missing_password(document: str) -> OfficeError:
    fix = "Ask the user for it, and pass it as `password` to a tool that has that argument."
    message = "The file is encrypted, and needs its password."
    return OfficeError(Code.PASSWORD_PROTECTED, message, quote=document, fix=fix)


def wrong_password(document: str) -> OfficeError:
    fix = "Ask the user for it again; capitals and spaces count. Further files' passwords go in `other_passwords`."
    return OfficeError(Code.PASSWORD_PROTECTED, "The password is wrong for this file.", quote=document, fix=fix)


def _cannot_decrypt() -> OfficeError:
    message = "The file is damaged, or is encrypted by a method that cannot be read here."
    fix = "Ask the user to save it again in a current Office, with a password."
    return OfficeError(Code.DOCUMENT_UNREADABLE, message, fix=fix)


def is_encrypted(content: bytes) -> bool:
    """Whether it is encrypted with a password, in a modern format or a 97-2003 one. A sensitivity label is none."""
    if not content.startswith(COMPOUND_FILE):
        return False
    import msoffcrypto

    try:
        return bool(msoffcrypto.OfficeFile(io.BytesIO(content)).is_encrypted())
    except Exception:
        # The library raises errors of many kinds for a file that it cannot parse. Opening the file will say why.
        return False


def find_password(content: bytes, passwords: Sequence[str]) -> str | None:
    """The first of these, or else of Office's own, that opens an encrypted file."""
    return next((each for each in (*passwords, *BUILT_IN_PASSWORDS) if decrypt(content, each) is not None), None)


@lru_cache(maxsize=6)
def decrypt(content: bytes, password: str) -> bytes | None:
    """The file without its encryption, or None if the password is wrong. Raises OfficeError if it is damaged."""
    import msoffcrypto
    from msoffcrypto.exceptions import DecryptionError, InvalidKeyError

    plain = io.BytesIO()
    try:
        file = msoffcrypto.OfficeFile(io.BytesIO(content))
        file.load_key(password=password)
        _decrypt_into(plain, file)
    except InvalidKeyError as error:
        if plain.getvalue().startswith(b"PK\3\4"):
            raise damaged_file_error("the password is right, but the content is cut short") from error
        return None
    except DecryptionError as error:
        if "password" in str(error).lower():
            return None
        raise _cannot_decrypt() from error
    except Exception as error:
        raise _cannot_decrypt() from error
    return plain.getvalue()


def _decrypt_into(plain: io.BytesIO, file: Any) -> None:
    from msoffcrypto.format import doc97, xls97

    if file.format == "ppt97":
        _decrypt_deck(plain, file)
        return
    # The library would build the decrypted .doc or .xls file in a temporary file on the disk.
    doc97.tempfile = xls97.tempfile = SimpleNamespace(TemporaryFile=io.BytesIO)
    file.decrypt(plain)


def _decrypt_deck(plain: io.BytesIO, file: Any) -> None:
    """The library's own method takes a .ppt file's records to be stored in order, and spoils a deck where they are not.

    Each record is encrypted alone, with its id as the block's number ([MS-PPT] 2.3.7).
    """
    import olefile
    from msoffcrypto.format.ppt97 import construct_persistobjectdirectory
    from msoffcrypto.method.rc4_cryptoapi import DocumentRC4CryptoAPI

    def decrypted(id: int, stored: bytes) -> bytes:
        key = file.key, file.salt, file.keySize
        result: bytes = DocumentRC4CryptoAPI.decrypt(*key, io.BytesIO(stored), blocksize=len(stored), block=id).read()
        return result

    file.file.seek(0)
    plain.write(file.file.read())
    container = olefile.OleFileIO(plain, write_mode=True)
    stream = bytearray(container.openstream(_DECK_STREAM).read())
    for id, start in construct_persistobjectdirectory(file.data).items():
        if (header := bytes(stream[start : start + 8]))[2:4] != _KEY_RECORD:
            end = start + 8 + int.from_bytes(decrypted(id, header)[4:], "little")
            stream[start:end] = decrypted(id, bytes(stream[start:end]))
    container.write_stream(_DECK_STREAM, bytes(stream))


def encrypt(package: bytes, password: str) -> bytes:
    """Encrypt a package as Office has since 2013, with AES-256 and SHA-512. The result is decrypted as a check."""
    from msoffcrypto.method.ecma376_agile import ECMA376Agile

    package = _padded(package)
    encrypted: bytes = ECMA376Agile.encrypt(password, io.BytesIO(package))
    if decrypt(encrypted, password) != package:
        raise OfficeError(Code.INTERNAL_ERROR, "The encrypted file does not read back, so it was not written.")
    return encrypted


def require_password_only(content: bytes) -> None:
    """Refuse a file that a certificate opens too, such as an employer's recovery key. Saving would drop that key."""
    if _CERTIFICATE_KEY in content:
        message = "A certificate can open this file as well as the password, and saving it here would drop that key."
        raise OfficeError(Code.UNSUPPORTED_OPERATION, message, fix="Ask the user to open it with the Office Live pane.")


def _padded(package: bytes) -> bytes:
    """msoffcrypto-tool writes a damaged file for a very small package, so one part gets spaces after its XML."""
    if len(package) > _MINI_STREAM_LIMIT:
        return package
    members = read_members(package)
    content = members[_CONTENT_TYPES].content() + b" " * _MINI_STREAM_LIMIT
    stored = Member((content,), zlib.crc32(content), len(content), zipfile.ZIP_STORED)
    return write_members(members | {_CONTENT_TYPES: stored})
