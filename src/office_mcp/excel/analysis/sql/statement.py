"""A query's text, rewritten where SQLite would silently give another answer than a spreadsheet."""

import re
from collections.abc import Iterator

from office_mcp.excel.analysis.sql.operands import ARITHMETIC, wrap_operands

REQUIRE_NUMBER = "require_number"
"""The SQL function that every value passes on its way into a sum or an average."""
REQUIRE_OPERAND = "require_operand"
"""Likewise on its way into arithmetic."""

_TOKEN = re.compile(
    r"""--[^\n]*|/\*.*?(?:\*/|\Z)|'(?:[^']|'')*+'|"(?:[^"]|"")*+"|`(?:[^`]|``)*+`|\[[^\]]*+\]|\w+|\s+|<>|[<>]=|.""",
    re.DOTALL,
)
_ADDING_FUNCTIONS = ("sum", "total", "avg")
_FUNCTIONS_OF_FIGURES = (*_ADDING_FUNCTIONS, "min", "max", "abs", "round", "date", "datetime", "julianday")
_ORDERINGS = ("<", ">", "<=", ">=", "between")


def quote_name(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def _unquote(token: str) -> str:
    if len(token) < 2 or token[0] not in '"`[':
        return token
    return token[1:-1] if token[0] == "[" else token[1:-1].replace(token[0] * 2, token[0])


class Statement:
    """One query, as tokens."""

    def __init__(self, query: str) -> None:
        tokens = [" " if token.startswith(("--", "/*")) else token for token in _TOKEN.findall(query)]
        # SQLite takes a misspelt name in double quotes for text, but not one in backticks.
        self._tokens = [quote_name(_unquote(token)) if token[0] == '"' and token[1:] else token for token in tokens]
        self.words = [_unquote(token).lower() for token in self._tokens if not token.isspace()]
        """The tokens other than spaces, in lower case, with names unquoted."""

    @property
    def text(self) -> str:
        return "".join(self._tokens)

    def with_spreadsheet_arithmetic(self) -> str:
        """The query with divisions that keep their fraction, and sums and arithmetic that check their values."""
        parts: list[str] = []
        closings: list[str] = []
        previous = ""
        for token in wrap_operands(self._tokens, REQUIRE_OPERAND):
            word = token.lower()
            if word == "(" and previous in _ADDING_FUNCTIONS:
                parts += ["(", f"{REQUIRE_NUMBER}("]
                closings.append("))")
            elif word == "(":
                parts.append(token)
                closings.append(")")
            elif word == ")" and closings:
                parts.append(closings.pop())
            elif word in ("distinct", "all") and previous == "(" and closings[-1] == "))":
                parts.insert(-1, f"{token} ")
            elif not (token.isspace() and previous == "("):
                parts.append(" * 1.0 /" if word == "/" else token)
            previous = previous if token.isspace() else word
        return "".join(parts)

    def _uses(self, name: str) -> Iterator[tuple[list[str], list[str]]]:
        """For each mention of a column, the four words on either side, nearest first, without its table's name."""
        words = [*[""] * 6, *self.words, *[""] * 4]
        for at, word in enumerate(words):
            if word == name.lower() and words[at + 1] not in ("(", "."):
                start = at - 2 if words[at - 1] == "." else at
                yield words[start - 4 : start][::-1], words[at + 1 : at + 5]

    def calculates_with(self, name: str, is_date: bool) -> bool:
        """Whether a column stands directly in arithmetic, a comparison by size, or a function of numbers or dates."""
        for sides in self._uses(name):
            before = sides[0]
            if before[0] == "(" and before[1] in _FUNCTIONS_OF_FIGURES:
                return True
            if is_date and before[0] == "," and before[3] == "strftime":
                return True
            for operator, operand, *_ in sides:
                # A number that is compared with text in quotes is meant as text.
                if operator in ARITHMETIC or (operator in _ORDERINGS and (is_date or not operand.startswith("'"))):
                    return True
        return False
