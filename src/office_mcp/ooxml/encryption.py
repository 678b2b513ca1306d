"""Files that need a password to open ([MS-OFFCRYPTO]). They are decrypted and encrypted in memory only."""

import io
import struct
from collections.abc import Sequence
from functools import lru_cache

from office_mcp.errors import Code, OfficeError
from office_mcp.ooxml.archive import COMPOUND_FILE, damaged_file_error

BUILT_IN_PASSWORDS = ("VelvetSweatshop", "/01Hannes Ruescher/01")
"""Excel and PowerPoint encrypt some protected files with these, and open them without asking."""

_CERTIFICATE_KEY = b'uri="http://schemas.microsoft.com/office/2006/keyEncryptor/certificate"'
_MINI_STREAM_LIMIT = 4096
_END_OF_ZIP = b"PK\5\6"


def missing_password(document: str) -> OfficeError:
    fix = "Ask the user for it, and pass it as `password` to a tool that has that argument."
    message = "The file is encrypted, and needs its password."
    return OfficeError(Code.PASSWORD_PROTECTED, message, quote=document, fix=fix)


def wrong_password(document: str) -> OfficeError:
    fix = "Ask the user for it again; capitals and spaces count. Further files' passwords go in `other_passwords`."
    return OfficeError(Code.PASSWORD_PROTECTED, "The password is wrong for this file.", quote=document, fix=fix)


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
        file.decrypt(plain)
    except InvalidKeyError as error:
        if plain.getvalue().startswith(b"PK\3\4"):
            raise damaged_file_error("the password is right, but the content is cut short") from error
        return None
    except DecryptionError as error:
        if "password" in str(error).lower():
            return None
        fix = "Ask the user to save it again in a current Office, with a password."
        message = "The file is encrypted by a method that cannot be read here."
        raise OfficeError(Code.DOCUMENT_UNREADABLE, message, fix=fix) from error
    except Exception as error:
        raise damaged_file_error("its encrypted content cannot be read") from error
    return plain.getvalue()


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
    """msoffcrypto-tool writes a damaged file for a very small package, so that gets a zip comment of spaces."""
    has_no_comment = package[-22:-18] == _END_OF_ZIP
    if len(package) > _MINI_STREAM_LIMIT or not has_no_comment:
        return package
    return package[:-2] + struct.pack("<H", _MINI_STREAM_LIMIT) + b" " * _MINI_STREAM_LIMIT
