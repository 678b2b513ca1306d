"""Clause numbers that skip or repeat."""

import re
from collections.abc import Iterator
from dataclasses import replace

from office_mcp.word.analysis.audit.findings import Finding
from office_mcp.word.analysis.audit.titles import is_filing_label
from office_mcp.word.package.clauses import Clause, Number
from office_mcp.word.package.list_numbers import format_list_number
from office_mcp.word.package.typed_references import ClauseIndex

# A longer jump is more likely a line that starts with a quantity, or a quotation from another document.
_LONGEST_GAP = 5
_ORDINALS = {
    format: {format_list_number(value, format): value for value in range(1, 100)}
    for format in ("lowerLetter", "upperLetter", "lowerRoman", "upperRoman")
}
_FURTHER_LABEL = re.compile(r"(?<=[\d.)])\s?\(\w+\)")
_CONTENTS_ENTRY = re.compile(r"(?:\t|\.{4})\s*\d+\s*$")


def _ordinals(part: str) -> dict[str, int]:
    """A part's value in each format that it may have: `i` is the ninth letter, or a Roman one."""
    if part.isdecimal():
        return {"decimal": int(part)}
    return {format: values[part] for format, values in _ORDINALS.items() if part in values}


def _is_gap(previous: str | None, part: str) -> bool:
    now = _ordinals(part)
    before = dict.fromkeys(now, 0) if previous is None else _ordinals(previous)
    steps = [now[format] - before[format] for format in now.keys() & before.keys()]
    return 1 not in steps and 1 not in now.values() and any(abs(step) <= _LONGEST_GAP for step in steps)


def _runs_in(part: str, passage: str) -> bool:
    """Whether the number before this one stands within the text, as the (a) of "Scope. (a) The Agent" does."""
    earlier = [format_list_number(value - 1, format) for format, value in _ordinals(part).items() if value > 1]
    return any(re.search(rf"(?:^|[.:;,]\s+|\band\s|\bor\s)\({each}\)", passage, re.MULTILINE) for each in earlier)


def _with_implied_parents(clause: Clause, typed: str) -> list[Clause]:
    """A paragraph that starts "6. (a)" is clause 6 as well as its first subdivision."""
    implied = len(_FURTHER_LABEL.findall(typed))
    parents = [
        replace(clause, number=clause.number[:-count], shown=clause.shown.rsplit("(", count)[0])
        for count in range(implied, 0, -1)
    ]
    return [*(each for each in parents if each.number), clause]


def find_numbering_gaps(index: ClauseIndex) -> Iterator[Finding]:
    """Each clause that does not follow the sibling before it, or is its parent's first without starting at one."""
    latest: dict[tuple[str, Number], Clause] = {}
    """By series and parent: the latest child, or the parent itself while it has none."""
    positions: dict[Clause, int] = {}
    typed = {at: index.lines[at].text.removesuffix(each.body) for at, each in index.clauses.items()}
    every = ((at, each) for at, own in index.clauses.items() for each in _with_implied_parents(own, typed[at]))
    for position, clause in every:
        line, positions[clause] = index.lines[position], position
        if _CONTENTS_ENTRY.search(line.text) or is_filing_label(clause.series, clause.shown):
            continue
        if previous := latest.get((clause.series, clause.number[:-1])):
            is_sibling = len(previous.number) == len(clause.number)
            passage = (each.text for each in index.lines[positions[previous] : position])
            is_gap = _is_gap(previous.number[-1] if is_sibling else None, clause.number[-1])
            if is_gap and not _runs_in(clause.number[-1], "\n".join(passage)):
                yield Finding("numbering_gap", line, 0, len(line.text) - len(clause.body), {"follows": previous.name})
        latest[clause.series, clause.number[:-1]] = latest[clause.series, clause.number] = clause
