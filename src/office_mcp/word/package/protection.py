"""The hash by which Word knows the password of Restrict Editing (ECMA-376 part 4, documentProtection).

Word first reduces a password to the 32-bit key of its binary format, and then hashes that key's hexadecimal form.
"""

import base64
import hashlib
from collections.abc import Mapping

from office_mcp.ooxml.passwords import password_opens, slow_digest

_LONGEST = 15
# The key starts from one of these, by the password's length.
_SEEDS = (
    0xE1F0,
    0x1D0F,
    0xCC9C,
    0x84C0,
    0x110C,
    0x0E10,
    0xF1CE,
    0x313E,
    0x1872,
    0xE139,
    0xD40F,
    0x84F9,
    0x280C,
    0xA96A,
    0x4EC3,
)
_POLYNOMIAL = 0x1021
_ALGORITHMS = {"3": "MD5", "4": "SHA-1", "12": "SHA-256", "13": "SHA-384", "14": "SHA-512"}


def legacy_key(password: str) -> str:
    """The key's four bytes in hexadecimal, lowest first."""
    units = password.encode("utf-16-le")[: 2 * _LONGEST]
    letters = [low or high for low, high in zip(units[::2], units[1::2], strict=True)]
    high, low, mask = _SEEDS[len(letters) - 1], 0, _POLYNOMIAL
    for letter in reversed(letters):
        # The standard's table has these successive states of a CRC register, without every eighth.
        for bit in range(8):
            high ^= mask if bit < 7 and letter >> bit & 1 else 0
            mask = (mask << 1 & 0xFFFF) ^ (_POLYNOMIAL if mask & 0x8000 else 0)
    for byte in [*reversed(letters), len(letters)]:
        low = (low >> 14 & 1 | low << 1 & 0x7FFF) ^ byte
    return (high << 16 | low ^ 0xCE4B).to_bytes(4, "little").hex().upper()


def protection_verifier(password: str, occasion: str) -> dict[str, str]:
    """The attributes of a `w:documentProtection`. `occasion` gives the salt, so that a plan can be made again."""
    salt = base64.b64encode(hashlib.sha256(occasion.encode()).digest()).decode()[:16]
    return {
        "cryptProviderType": "rsaAES",
        "cryptAlgorithmClass": "hash",
        "cryptAlgorithmType": "typeAny",
        "cryptAlgorithmSid": "14",
        "cryptSpinCount": "100000",
        "hash": slow_digest(legacy_key(password), salt),
        "salt": base64.b64encode(salt.encode()).decode(),
    }


def lifts_protection(password: str | None, attributes: Mapping[str, str]) -> bool:
    """Whether the password, or the lack of one, fits a `w:documentProtection` with these attributes."""
    if not (attributes.get("hash") or attributes.get("hashValue")):
        return True
    if not password:
        return False
    if attributes.get("hashValue"):
        return any(password_opens(each, attributes) for each in (password, legacy_key(password)))
    names = {"hashValue": "hash", "saltValue": "salt", "spinCount": "cryptSpinCount"}
    verifier = {ours: attributes.get(theirs, "") for ours, theirs in names.items()}
    algorithm = _ALGORITHMS.get(attributes.get("cryptAlgorithmSid", "4"), "")
    return password_opens(legacy_key(password), verifier | {"algorithmName": algorithm})
