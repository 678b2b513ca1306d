"""Figures that no link keeps, and that look like what a source used to hold. The wording that it knows is English."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from office_mcp.links.figures import MONTHS, Figure, figures_in, is_date
from office_mcp.links.places import Passage
from office_mcp.links.records import EarlierValue
from office_mcp.links.status import LinkStatus
from office_mcp.links.value_text import ENGLISH
from office_mcp.model.arguments import Json

_MONTH = re.compile(rf"\b(?:{MONTHS})\b")
_PERIODS = r"(?:day|week|month|quarter|half|year|period)"
_EARLIER = rf"\b(?:(?:prior|previous|preceding|last)[\s-]+{_PERIODS}|{_PERIODS}\s+(?:ago|earlier|before))\b"
_LABEL = re.compile(rf"{_EARLIER}|\b(?:previously|formerly|restated|budget|target|forecast)\b", re.IGNORECASE)
_HEADING = re.compile(r"\b(?:prior|previous|PY|PM|LY|LM)\b", re.IGNORECASE)
_COMPARISON = r"\b(?:from|against|versus|vs\.?|compared\s+(?:with|to)|than|on|over|above|below)"
_INTRODUCED = re.compile(r"\b(?:from|against|versus|vs\.?|compared\s+(?:with|to))\s+(?:about\s+)?$", re.IGNORECASE)
_COMPARED_LATER = re.compile(rf"(?:{_COMPARISON}|\b(?:up|down|and|but))\b.*", re.IGNORECASE | re.DOTALL)
_COMPARED_EARLIER = re.compile(r".*\b(?:to|and|but|now)\b", re.IGNORECASE | re.DOTALL)
_OPENING = re.compile(rf"(?:^|[.!?]\s+)((?:(?:in|for)\s+)?(?:the\s+|a\s+)?(?:{_EARLIER}|{MONTHS})),[^,;.]*$", re.I)
_BREAK = re.compile(r"[,;\n\v]|[.!?](?:\s|$)|\s[–—-]\s")
_ROUGHLY = re.compile(r"(?:\b(?:about|around|roughly|some|nearly|almost|approximately|approx\.)\s+|~\s?)$", re.I)
_CONTEXT = 60


@dataclass(frozen=True)
class _Mention:
    passage: Passage
    figure: Figure
    before: str
    after: str
    """The text as far as the next figure on each side."""

    @property
    def is_linked(self) -> bool:
        return self.passage.is_linked(self.figure)

    @property
    def clause(self) -> str:
        """The words that say what this figure is, without those that say what it is compared with."""
        before = _COMPARED_EARLIER.sub("", _BREAK.split(self.before)[-1].rpartition("(")[2])
        after = _COMPARED_LATER.sub("", _BREAK.split(self.after)[0])
        opening = _OPENING.search(self.before)
        after = after if ")" in after else after.partition("(")[0]
        return f"{opening[1] if opening else ''} {before} | {after} | {self.passage.headings}"

    @property
    def months(self) -> set[str]:
        return {month[:3] for month in _MONTH.findall(self.clause)}

    @property
    def is_of_the_past(self) -> bool:
        return bool(_INTRODUCED.search(self.before) or _LABEL.search(self.clause) or _HEADING.search(self.clause))


def _mentions(passage: Passage, statuses: Sequence[LinkStatus]) -> Iterator[_Mention]:
    styles = sorted({status.link.separators for status in statuses} or {ENGLISH})
    for separators in styles:
        text = passage.text
        figures = [figure for figure in figures_in(text, separators) if not is_date(text, figure)]
        starts, ends = [0, *(figure.end for figure in figures)], [*(figure.start for figure in figures[1:]), len(text)]
        for figure, start, end in zip(figures, starts, ends, strict=False):
            yield _Mention(passage, figure, text[start : figure.start][-200:], text[figure.end : end][:200])


def _fits(mention: _Mention, earlier: EarlierValue) -> bool:
    """Words such as "fell by" carry the sign. One digit fits too much, unless it is exact and has a unit."""
    figure = mention.figure
    gap, tolerance = abs(abs(figure.value) - abs(earlier.value)), max(figure.tolerance, earlier.tolerance)
    if len(figure.digits) < 2:
        return gap <= 1e-9 * abs(figure.value) and (figure.has_unit or abs(figure.value) >= 1000)
    if _ROUGHLY.search(mention.before):
        tolerance = max(tolerance, 0.5 * abs(figure.value) / int(figure.digits))
    return gap <= tolerance * (1 + 1e-9)


def _old_values(status: LinkStatus) -> list[EarlierValue]:
    now = set(status.reading.numbers) if status.reading else set(status.link.values)
    return [*(EarlierValue(value=value) for value in status.link.values if value not in now), *status.link.earlier]


def _current_months(passages: Sequence[Passage], mentions: Sequence[_Mention]) -> set[str]:
    """Returns the months that the document is about: those in its opening, and those beside its linked figures."""
    opening = next((passage.text for passage in passages if passage.text.strip()), "")
    return {month[:3] for month in _MONTH.findall(opening)}.union(
        *(each.months for each in mentions if each.is_linked and not (each.passage.headings or each.is_of_the_past))
    )


def leftovers(passages: Sequence[Passage], statuses: Sequence[LinkStatus]) -> tuple[list[Json], list[Json]]:
    """Returns the unlinked old values to look at, and those that their wording marks as earlier figures."""
    mentions = [mention for passage in passages for mention in _mentions(passage, statuses)]
    present = _current_months(passages, mentions)
    histories = [(status, _old_values(status)) for status in sorted(statuses, key=lambda f: f.link.kind != "figure")]
    suspect: dict[tuple[int, int], Json] = {}
    labelled: dict[tuple[int, int], Json] = {}
    for mention in (mention for mention in mentions if not mention.is_linked):
        for status, old in histories:
            now = status.reading.numbers if status.reading else []
            match = next((earlier for earlier in old if _fits(mention, earlier)), None)
            if match is None or any(_fits(mention, EarlierValue(value=value)) for value in now):
                continue
            figure, text = mention.figure, mention.passage.text
            facts = {"text": figure.text, **mention.passage.where, "link": status.link.name, "old_value": match.value}
            if status.link.kind == "figure" and now:
                facts["now"] = figure.format_like(now[0])
            facts["context"] = text[max(figure.start - _CONTEXT, 0) : figure.end + _CONTEXT]
            listed = labelled if mention.is_of_the_past or mention.months - present else suspect
            listed.setdefault((id(mention.passage), figure.start), facts)
            break
    return list(suspect.values()), list(labelled.values())
