"""Which places of a document an edit to their source would leave out of date."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from office_mcp.links.content import digest_of
from office_mcp.links.places import LinkPlaces, Passage
from office_mcp.links.records import Link
from office_mcp.links.status import LinkStatus, statuses_of
from office_mcp.model.arguments import Json

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[^a-z0-9\s])|(?<=。)|[\n\v]")
_AROUND_A_FIGURE = 120
_SAMPLE_ROWS = 3


def _outcome(status: LinkStatus) -> str:
    return status.state if status.wanted is None else digest_of(status.wanted)


def iter_affected(before: LinkPlaces[Any], after: LinkPlaces[Any], link: Link) -> Iterator[LinkStatus]:
    """Yields the link's places that are not current after the edit, unless they were just as wrong before it.

    `before` and `after` are one document, which reads its sources without and with the edit.
    """
    statuses = list(statuses_of(after, link))
    if any(status.state != "current" for status in statuses):
        for was, now in zip(statuses_of(before, link), statuses, strict=False):
            if now.state != "current" and _outcome(was) != _outcome(now):
                yield now


def _sentence(status: LinkStatus, passages: Sequence[Passage]) -> str | None:
    if status.target is None or not isinstance(figure := status.target.content, str):
        return None
    for passage in (each for each in passages if status.target.where.items() <= each.where.items()):
        for start in (start for start, _ in passage.linked if passage.text.startswith(figure, start)):
            text, end = passage.text, start + len(figure)
            breaks = [found.end() for found in _SENTENCE_END.finditer(text)]
            first = max([0, start - _AROUND_A_FIGURE, *(at for at in breaks if at <= start)])
            last = min([end + _AROUND_A_FIGURE, *(at for at in breaks if at >= end)])
            return text[first:last].strip()
    return None


def describe_affected(places: LinkPlaces[Any], statuses: Sequence[LinkStatus]) -> list[Json]:
    """Each as the links view gives it, with the sentence around a figure and fewer of a table's rows."""
    figures = [(status.link, status.target) for status in statuses if status.target and status.link.kind == "figure"]
    passages = [passage for passage in places.passages(figures) if passage.linked] if figures else []
    described = []
    for status in statuses:
        facts = {name: fact for name, fact in status.describe().items() if name not in ("format", "value")}
        facts |= {name: facts[name][:_SAMPLE_ROWS] for name in ("rows_gone", "rows_new") if name in facts}
        sentence = _sentence(status, passages)
        described.append(facts | ({"sentence": sentence} if sentence else {}))
    return described
