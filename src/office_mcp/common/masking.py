"""Keeping passwords out of free text that is stored, such as an edit's intent or a caller's code."""

import re
from collections.abc import Iterable, Iterator

MASK = "[password not kept]"
_SHORTEST_INSIDE_A_WORD = 4
_LITERAL = re.compile(
    r"""(?ix) ( (?: (?:passw(?:or)?d|pwd) \w* ["']? \]? \s* (?::=|[=(:]) | \.(?:un)?protect\b \s* \(? ) \s* [bru]? )
              (["']) (?: \\. | (?!\2)[^\\\n] )* \2"""
)
_CONNECTION_STRING = re.compile(r"""(?i)(;\s*(?:password|pwd)=)[^;"'\s]+""")


def iter_passwords(arguments: object) -> Iterator[str]:
    """The text under the keys `password` and `other_passwords`, in an object or a list of them."""
    for item in arguments if isinstance(arguments, (list, tuple)) else [arguments]:
        if isinstance(item, dict) and isinstance(password := item.get("password"), (str, int)) and password:
            yield str(password)
        if isinstance(item, dict) and isinstance(others := item.get("other_passwords"), list):
            yield from (str(other) for other in others if other)


def mask_passwords(text: str, passwords: Iterable[str]) -> str:
    """A very short password is masked only where it stands alone."""
    patterns = [
        re.escape(each) if len(each) >= _SHORTEST_INSIDE_A_WORD else rf"(?<!\w){re.escape(each)}(?!\w)"
        for each in sorted(set(passwords), key=len, reverse=True)
    ]
    return re.sub("|".join([re.escape(MASK), *patterns]), MASK, text)


def mask_passwords_in_code(code: str) -> str:
    """Python or VBA, with the literals masked that it names as passwords."""
    return _CONNECTION_STRING.sub(rf"\1{MASK}", _LITERAL.sub(rf"\1\2{MASK}\2", code))
