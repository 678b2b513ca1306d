"""Headings whose number is not read as a clause's, and labels that only look like one."""

import re

# Such as "Annex I(B)", "Schedule 1 to Supplement", or one that also has an automatic number.
_TITLE = re.compile(r"\s*([A-Za-z]+)\s+[“\"]?(\w+)[”\"]?(?:\(\w+\))*\s*(?:$|[:–—-]|\s(?:to (?:the )?)?[A-Z])")
_LONGEST_TITLE = 80
_FILING_NUMBER = re.compile(r"(?:[1-4]|10|99)\.\d+(?:\.\d+)?(?:\(\w+\))*")


def parse_title(text: str) -> tuple[str, str] | None:
    """The word and the number of a short line that may be a heading."""
    found = _TITLE.match(text) if len(text) < _LONGEST_TITLE else None
    return (found[1], found[2]) if found else None


def is_filing_label(series: str, shown: str) -> bool:
    """Whether it is the number under which a contract is filed with a regulator, such as "Exhibit 10.7"."""
    return series == "exhibit" and bool(_FILING_NUMBER.fullmatch(shown))
