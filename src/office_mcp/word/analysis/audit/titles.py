"""Headings whose number is not read as a clause's, and labels that only look like one."""

import re
from collections.abc import Iterable

from office_mcp.word.package.clauses import NumberedLine

# Such as "Annex I(B)", "Schedule 1 to Supplement", or one that also has an automatic number.
_TITLE = re.compile(r"\s*([A-Za-z]+)\s+[“\"]?(\w+)[”\"]?(?:\(\w+\))*\s*(?:$|[:–—-]|\s(?:to (?:the )?)?[A-Z])")
_LONGEST_TITLE = 80
_MOST_SMALL_WORDS = 2
_FILING_NUMBER = re.compile(r"(?:[1-4]|10|99)\.\d+(?:\.\d+)?(?:\(\w+\))*")


def parse_title(text: str) -> tuple[str, str] | None:
    """The word and the number of a short line that may be a heading."""
    found = _TITLE.match(text) if len(text) < _LONGEST_TITLE else None
    return (found[1], found[2]) if found else None


def may_be_heading(text: str) -> bool:
    """Whether a line is short and is no sentence."""
    return (
        len(text) < _LONGEST_TITLE and len(re.findall(r"\b[a-z]{2,}", text)) <= _MOST_SMALL_WORDS and text[-1:] != "."
    )


def shows_label(label: str, passage: str) -> bool:
    """Whether a clause's label, such as `c` or `4.2`, stands in the text other than as a reference."""
    sign = re.escape(label).replace(r"\.", r"\.0?")
    if "." in label:
        pattern = rf"(?:^\W*|[.:;]\s+)(?:[A-Za-z]+\s)?{sign}\.?\s*[A-Z(“\"\[]"
    elif label.isdecimal():
        pattern = rf"^\W*(?:(?i:section|article|clause)\s)?{sign}(?:[.):]?\s*[A-Z]|[.)]\s)|[.:;]\s+\(?{sign}[.)]\s"
    else:
        pattern = rf"^\W*(?:[A-Za-z]+\s)?{sign}(?:[.):\t]|\s*$|\s[–—-])|(?<![\d)])\({sign}\)|[.:;]\s+{sign}[.)]\s"
    return re.search(pattern, passage, re.MULTILINE) is not None


def labelled_text(lines: Iterable[NumberedLine]) -> str:
    """The lines as a reader sees them, with their automatic numbers."""
    return "\n".join(f"{line.label}\t{line.text}" if line.label else line.text for line in lines)


def is_filing_label(series: str, shown: str) -> bool:
    """Whether it is the number under which a contract is filed with a regulator, such as "Exhibit 10.7"."""
    return series == "exhibit" and bool(_FILING_NUMBER.fullmatch(shown))
