"""Where the edits of different reviewers cannot all stand."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence

from office_mcp.word.package.redline.comparing import Proposal, spell_nodes
from office_mcp.word.package.redline.content import Container, Node, Paragraph


def _outcome(proposal: Proposal) -> tuple[object, ...]:
    return tuple(proposal.deleted), spell_nodes(proposal.inserted), proposal.format


def _iter_claims(proposal: Proposal) -> Iterator[tuple[Node, str]]:
    """The nodes that a proposal deletes or reformats, and the places before nodes where it puts or removes text."""
    if proposal.format is not None:
        yield proposal.anchor, "format"
        return
    covered = [each for node in proposal.deleted for each in node.walk()]
    yield from ((each, "deletes") for each in covered)
    first = proposal.deleted[0] if proposal.deleted else None
    inner = [each for each in covered if each is not first]
    yield from ((each, "removes the place") for each in inner)
    if proposal.inserted:
        is_block = isinstance(proposal.inserted[0], Paragraph | Container) or proposal.inserted[0].key == "¶"
        yield proposal.anchor, "adds a block" if is_block else "adds"


def _clash(one: tuple[Proposal, str], other: tuple[Proposal, str]) -> bool:
    if one[0].change.source == other[0].change.source or _outcome(one[0]) == _outcome(other[0]):
        return False
    claims = {one[1], other[1]}
    if claims == {"deletes"}:
        return bool(one[0].inserted or other[0].inserted)
    return claims in ({"format"}, {"adds"}, {"adds", "removes the place"}, {"adds a block", "removes the place"})


def find_conflicts(proposals: Sequence[Proposal]) -> list[list[Proposal]]:
    """The proposals that clash, grouped by paragraph. Equal edits, and new paragraphs in the same place, do not."""
    claims = defaultdict(list)
    for proposal in proposals:
        for node, claim in _iter_claims(proposal):
            claims[node].append((proposal, claim))
    groups: dict[object, dict[int, Proposal]] = {}
    for rivals in claims.values():
        for one, other in itertools.combinations(rivals, 2):
            if _clash(one, other):
                groups.setdefault(one[0].paragraph, {}).update({id(each[0]): each[0] for each in (one, other)})
    return [list(group.values()) for group in groups.values()]
