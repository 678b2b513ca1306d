"""Finding the operands of arithmetic in a query's tokens, so that their values can be checked as it runs."""

from collections.abc import Sequence

ARITHMETIC = ("+", "-", "*", "/", "%")
# These can stand beside a sign or a `*` without being its operand, as in `SELECT * FROM` and `THEN -1`.
_KEYWORDS = frozenset(
    {"select", "distinct", "all", "from", "where", "on", "by", "having", "limit", "offset", "as", "values"}
    | {"and", "or", "not", "is", "in", "between", "like", "glob", "escape", "case", "when", "then", "else"}
)


def _is_value(word: str) -> bool:
    """Whether a token is a name or a literal."""
    return word not in _KEYWORDS and (word[0].isalnum() or word[0] in "_'`[")


def _ends_value(word: str) -> bool:
    """END closes a CASE only after a value. Elsewhere it is a column's name."""
    return word == ")" or _is_value(word)


def _closing_positions(words: Sequence[str]) -> dict[int, int]:
    """For the position of each bracket and each CASE, that of its `)` or END."""
    closings, opened = dict[int, int](), list[int]()
    for at, word in enumerate(words):
        if word in ("(", "case"):
            opened.append(at)
        elif opened and (word == ")" or (word == "end" and words[opened[-1]] == "case" and _ends_value(words[at - 1]))):
            closings[opened.pop()] = at
    return closings


def _last_of_operand(words: Sequence[str], closings: dict[int, int], start: int) -> int:
    """Where a name, a call, a bracket or a CASE ends, with its window and its collation."""
    last = closings.get(start, start)
    while last + 2 < len(words):
        following = words[last + 1]
        if following == "(" and last == start:
            last = closings.get(last + 1, last + 1)
        elif following in (".", "collate") or (following in ("filter", "over") and words[last] == ")"):
            last = closings.get(last + 2, last + 2)
        else:
            break
    return last


def wrap_operands(tokens: Sequence[str], function: str) -> list[str]:
    """The tokens with a call of `function` around each operand of arithmetic, except numbers that are written out."""
    positions = [at for at, token in enumerate(tokens) if not token.isspace()]
    words = [tokens[at].lower() for at in positions]
    closings, padded = _closing_positions(words), [*words, "", ""]
    before, after = dict[int, list[str]](), dict[int, list[str]]()
    # The words of an operand's outermost level start no other. Those inside its brackets do.
    taken = set(closings.values())
    for start, word in enumerate(words):
        if start in taken or padded[start - 1] == "in" or not (start in closings or _is_value(word)):
            continue
        last = _last_of_operand(words, closings, start)
        at = start
        while at <= last:
            taken.add(at)
            at = closings.get(at, at) + 1
        is_left = padded[last + 1] in ARITHMETIC and padded[last + 2] != ">" and words[last] != "*"
        if (is_left or padded[start - 1] in ARITHMETIC) and not word[0].isdigit():
            before[positions[start]], after[positions[last]] = [" ", function, "("], [")"]
    return [part for at, token in enumerate(tokens) for part in (*before.get(at, ()), token, *after.get(at, ()))]
