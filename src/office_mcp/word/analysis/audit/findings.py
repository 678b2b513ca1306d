"""What the checks of an audit report."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from office_mcp.model.arguments import Json
from office_mcp.word.package.clauses import NumberedLine

Kind = Literal[
    "reference_missing",
    "reference_stale",
    "amount_mismatch",
    "numbering_gap",
    "term_defined_twice",
    "term_undefined",
    "term_unused",
    "placeholder",
]


@dataclass(frozen=True)
class Finding:
    """A likely fault, at a stretch of one paragraph's text."""

    kind: Kind
    line: NumberedLine
    start: int
    end: int
    facts: Json = field(default_factory=dict)
    doubt: str | None = None
    """Why the document gives too little evidence for it. Such a finding is listed only on request."""


def doubt_all(findings: Sequence[Finding], doubt: str | None) -> list[Finding]:
    """Give a doubt about the whole document to the findings that have none of their own."""
    return [replace(each, doubt=each.doubt or doubt) for each in findings]
