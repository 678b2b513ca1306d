"""Matching the rows, or the columns, of two versions of a sheet."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

Pair = tuple[int, int]


class Line(NamedTuple):
    """A row or a column that is not empty."""

    number: int
    label: Hashable | None
    content: Hashable


@dataclass(frozen=True)
class LineMap:
    """Where the lines of one version are in the other. An empty map moves nothing."""

    pairs: Mapping[int, int]
    lost: frozenset[int] = frozenset()
    """The lines with content that the other version lacks."""

    @cached_property
    def _paired(self) -> list[int]:
        return sorted(self.pairs)

    @cached_property
    def is_identity(self) -> bool:
        return not self.lost and all(here == there for here, there in self.pairs.items())

    def to(self, number: int) -> int | None:
        """An empty line keeps its distance from the paired one before it, as far as there is room."""
        if number in self.pairs or number in self.lost:
            return self.pairs.get(number)
        at = bisect_left(self._paired, number)
        before = self._paired[at - 1] if at else 0
        moved = self.pairs.get(before, 0) + number - before
        return max(1, min(moved, self.pairs[self._paired[at]] - 1)) if at < len(self._paired) else moved

    def span(self, first: int, last: int) -> Pair | None:
        """Where a range's ends are, once the lost lines at its edges are left out."""
        while first in self.lost and first < last:
            first += 1
        while last in self.lost and last > first:
            last -= 1
        start, end = self.to(first), self.to(last)
        return (start, end) if start and end else None


def _longest_rising(pairs: Sequence[Pair]) -> list[Pair]:
    """The most pairs that are in the same order on both sides. They come sorted by the first side."""
    ends: list[int] = []
    last_of_length: list[Pair] = []
    previous: dict[Pair, Pair | None] = {}
    for pair in pairs:
        at = bisect_left(ends, pair[1])
        previous[pair] = last_of_length[at - 1] if at else None
        ends[at : at + 1], last_of_length[at : at + 1] = [pair[1]], [pair]
    chain, link = [], last_of_length[-1] if last_of_length else None
    while link:
        chain.append(link)
        link = previous[link]
    return chain[::-1]


def _unique_matches(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Pair]:
    old_counts, new_counts = Counter(old), Counter(new)
    positions = {key: at for at, key in enumerate(new) if key is not None and new_counts[key] == old_counts[key] == 1}
    return _longest_rising([(at, positions[key]) for at, key in enumerate(old) if key in positions])


def _common_ends(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Pair]:
    shorter = min(len(old), len(new))
    start = next((at for at in range(shorter) if old[at] != new[at]), shorter)
    end = next((at for at in range(shorter - start) if old[-1 - at] != new[-1 - at]), shorter - start)
    return [*((at, at) for at in range(start)), *((len(old) - at, len(new) - at) for at in range(end, 0, -1))]


def _in_order(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Pair]:
    return [(at, at) for at in range(len(old))] if len(old) == len(new) else []


# From the surest sign to the weakest. Each works in the gaps that the earlier ones leave.
_PASSES: Sequence[tuple[str, Callable[[Sequence[Hashable], Sequence[Hashable]], list[Pair]]]] = (
    ("label", _unique_matches),
    ("content", _unique_matches),
    ("content", _common_ends),
    ("label", _unique_matches),
    ("label", _common_ends),
    ("number", _in_order),
)


def _iter_pairs(old: Sequence[Line], new: Sequence[Line], level: int = 0) -> Iterator[Pair]:
    if not old or not new or level == len(_PASSES):
        return
    key, match = _PASSES[level]
    old_at = new_at = 0
    for one, other in match([getattr(line, key) for line in old], [getattr(line, key) for line in new]):
        yield from _iter_pairs(old[old_at:one], new[new_at:other], level + 1)
        yield old[one].number, new[other].number
        old_at, new_at = one + 1, other + 1
    yield from _iter_pairs(old[old_at:], new[new_at:], level + 1)


def align(old: Sequence[Line], new: Sequence[Line]) -> tuple[LineMap, LineMap]:
    """The maps from the old version to the new, and back. The lines are in order."""
    pairs = dict(_iter_pairs(old, new))
    # Between two lines that are as far apart as they were, nothing was inserted: a line was filled in or cleared.
    anchors = [(0, 0), *pairs.items()]
    for (old_start, new_start), (old_end, new_end) in pairwise(anchors):
        if 1 < old_end - old_start == new_end - new_start:
            pairs |= zip(range(old_start + 1, old_end), range(new_start + 1, new_end), strict=True)
    back = {there: here for here, there in pairs.items()}
    return LineMap(pairs, _unpaired(old, pairs)), LineMap(back, _unpaired(new, back))


def _unpaired(lines: Iterable[Line], pairs: Mapping[int, int]) -> frozenset[int]:
    return frozenset(line.number for line in lines if line.number not in pairs)
