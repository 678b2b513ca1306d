"""Matching two sequences in order. Each function returns pairs of positions, rising on both sides."""

import bisect
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

Pairs = list[tuple[int, int]]

# Pairing by similarity looks this far to either side of the diagonal, which keeps a rewritten document linear.
_BAND = 60


def iter_gaps(pairs: Pairs, old: range, new: range) -> Iterator[tuple[range, range]]:
    """The unmatched stretches before each pair and after the last. They may be empty."""
    low, first = old.start, new.start
    for high, last in [*pairs, (old.stop, new.stop)]:
        yield range(low, high), range(first, last)
        low, first = high + 1, last + 1


def common_ends(before: Sequence[str], after: Sequence[str], old: range, new: range) -> tuple[Pairs, range, range]:
    """The equal items at the start and the end of two stretches, and what lies between them."""
    most = min(len(old), len(new))
    head = next((count for count in range(most) if before[old[count]] != after[new[count]]), most)
    tail = next((count for count in range(most - head) if before[old[~count]] != after[new[~count]]), most - head)
    pairs = [(old[count], new[count]) for count in (*range(head), *range(-tail, 0))]
    return pairs, old[head : len(old) - tail], new[head : len(new) - tail]


def longest_common(before: Sequence[str], after: Sequence[str]) -> Pairs:
    """A longest common subsequence, with each row of the usual table held as the bits of one integer."""
    places: dict[str, int] = {}
    for position, key in enumerate(before):
        places[key] = places.get(key, 0) | 1 << position
    rows = [full := (1 << len(before)) - 1]
    for key in after:
        matches = rows[-1] & places.get(key, 0)
        rows.append(((rows[-1] + matches) | (rows[-1] - matches)) & full)
    pairs, old, new = [], len(before), len(after)
    while old and new:
        # A set bit says that this item of `before` adds nothing to the length.
        if rows[new] >> (old - 1) & 1:
            old -= 1
        elif not rows[new - 1] >> (old - 1) & 1:
            new -= 1
        else:
            old, new = old - 1, new - 1
            pairs.append((old, new))
    return pairs[::-1]


def _longest_rising(pairs: Pairs) -> Pairs:
    ends: list[int] = []
    lengths = []
    for _, new in pairs:
        lengths.append(length := bisect.bisect(ends, new))
        ends[length : length + 1] = [new]
    found, wanted = [], len(ends) - 1
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == wanted:
            found.append(pair)
            wanted -= 1
    return found[::-1]


def certain_matches(before: Sequence[str], after: Sequence[str]) -> Pairs:
    """Equal items that occur once on each side and keep their order, with the equal items next to them."""
    found: Pairs = []
    pending = [(range(len(before)), range(len(after)))]
    while pending:
        ends, old, new = common_ends(before, after, *pending.pop())
        ours, theirs = Counter(before[at] for at in old), Counter(after[at] for at in new)
        places = {after[at]: at for at in new if theirs[after[at]] == 1 and len(after[at]) > 1}
        unique = _longest_rising(
            [(at, places[before[at]]) for at in old if before[at] in places and ours[before[at]] == 1]
        )
        found += ends + unique
        if unique:
            pending += [gap for gap in iter_gaps(unique, old, new) if all(gap)]
    return sorted(found)


def best_pairs(old: Sequence[int], new: Sequence[int], score: Callable[[int, int], float]) -> Pairs:
    """The pairs with the highest total score. Two items with a score of 0 are never paired."""
    if not (old and new):
        return []
    reach = _BAND + min(abs(len(old) - len(new)), 4 * _BAND)
    chains: list[tuple[float, int, int, int]] = [(0.0, 0, 0, 0)]
    # For each count of new items, the best chain that uses no more than those. Later counts are added as needed.
    best = [0]
    for row, ours in enumerate(old):
        middle = row * len(new) // len(old)
        low, high = max(0, middle - reach), min(len(new), middle + reach + 1)
        best += [best[-1]] * (high + 1 - len(best))
        diagonal = best[low]
        for column in range(low, high):
            above, left = best[column + 1], best[column]
            winner = left if chains[left][0] > chains[above][0] else above
            if (gain := score(ours, new[column])) and chains[diagonal][0] + gain > chains[winner][0]:
                chains.append((chains[diagonal][0] + gain, ours, new[column], diagonal))
                winner = len(chains) - 1
            diagonal, best[column + 1] = above, winner
    pairs, link = [], best[-1]
    while link:
        _, ours, theirs, link = chains[link]
        pairs.append((ours, theirs))
    return pairs[::-1]
