"""Deciding which paragraphs, tables, rows and cells of two versions are each other's counterparts."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from office_mcp.word.package.redline.alignment import Pairs, best_pairs, certain_matches, iter_gaps
from office_mcp.word.package.redline.content import Container, Inline, Node, Paragraph
from office_mcp.word.package.redline.reading import FIELD_END
from office_mcp.word.package.wordml import w

_FEWEST_WORDS_MOVED = 3
_LEAST_SHARED = 0.25
"""Of the words of both paragraphs, for one to count as an edit of the other."""
_LEAST_CONTAINED = 0.6
"""Of the words of the shorter one, likewise; and of a paragraph's words, for it to count as split off."""


@dataclass
class Step:
    """Counterparts, several where paragraphs were split or joined. One side is empty for an insertion or deletion."""

    old: list[Node]
    new: list[Node]
    move: int | None = None
    """A number that the two ends of a move share."""


def _open_fields(node: Node) -> Sequence[str]:
    return node.open_fields if isinstance(node, Paragraph) else ()


class _Unit:
    """A block; or all the blocks of a long field such as a table of contents, whose two ends must share one fate."""

    def __init__(self, nodes: list[Node]) -> None:
        self.nodes = nodes
        fields = [list(keys) for keys in map(_open_fields, nodes) if keys]
        self.kind = f"{fields}" if fields else nodes[0].key
        self.key = self.kind + "¶".join(each.content_key for each in nodes if isinstance(each, Inline | Container))

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset().union(*(each.words for each in self.nodes))

    @cached_property
    def bookmarks(self) -> set[str | None]:
        markers = (marker for each in self.nodes if isinstance(each, Paragraph) for marker in each.all_markers)
        return {each.get(w("name")) for each in markers if each.tag == w("bookmarkStart")} - {"_GoBack"}

    @property
    def is_plain_paragraph(self) -> bool:
        return not self.kind

    @property
    def can_move(self) -> bool:
        """Word tracks no move of a note or a section break, and one of pending text could not be told apart."""
        paragraph = self.nodes[0]
        if not (self.is_plain_paragraph and isinstance(paragraph, Paragraph)) or paragraph.end.section is not None:
            return False
        is_simple = not any(piece.flows or piece.insertion is not None for piece in paragraph.iter_pieces())
        has_control = next(paragraph.end.paragraph.iter(w("sdt")), None) is not None
        return is_simple and not has_control and len(self.words) >= _FEWEST_WORDS_MOVED


def _units(nodes: Sequence[Node]) -> list[_Unit]:
    groups: list[list[Node]] = []
    depth = 0
    for node in nodes:
        if not depth:
            groups.append([])
        groups[-1].append(node)
        for key in _open_fields(node):
            depth = max(0, depth - 1) if key == FIELD_END else depth + 1
    return list(map(_Unit, groups))


def _similarity(old: _Unit, new: _Unit) -> float:
    """About how many words stay unmarked if the two are paired. 0 if they should not be."""
    if old.kind != new.kind:
        return 0
    if old.key == new.key:
        return len(old.words) + 0.5
    shared, sizes = len(old.words & new.words), (len(old.words), len(new.words))
    if shared and (2 * shared >= _LEAST_SHARED * sum(sizes) or shared >= _LEAST_CONTAINED * min(sizes)):
        return shared + shared / sum(sizes)
    return 0.25 if old.bookmarks & new.bookmarks else 0


class _Pairer:
    def __init__(self, old: Sequence[Node], new: Sequence[Node]) -> None:
        self._old, self._new = _units(old), _units(new)
        self._left: dict[int, int] = {}
        self._arrived: dict[int, int] = {}

    def steps(self, find_moves: bool) -> Iterator[Step]:
        whole = range(len(self._old)), range(len(self._new))
        pairs = certain_matches([each.key for each in self._old], [each.key for each in self._new])
        if find_moves:
            self._find_moves(list(iter_gaps(pairs, *whole)))
        for pair_up in (self._by_similarity, self._by_position):
            pairs = sorted(pairs + [pair for gap in iter_gaps(pairs, *whole) if all(gap) for pair in pair_up(*gap)])
        gaps = [(list(old), list(new)) for old, new in iter_gaps(pairs, *whole)]
        groups = [
            self._with_split_parts(pair, *around) for pair, around in zip(pairs, itertools.pairwise(gaps), strict=True)
        ]
        for (gone, added), group in itertools.zip_longest(gaps, groups):
            yield from (Step([node], [], self._left.get(at)) for at in gone for node in self._old[at].nodes)
            yield from (Step([], [node], self._arrived.get(at)) for at in added for node in self._new[at].nodes)
            if group:
                yield from self._matched(*group)

    def _find_moves(self, gaps: Sequence[tuple[range, range]]) -> None:
        leaving = defaultdict(list)
        for number, (old, _) in enumerate(gaps):
            for at in old:
                leaving[self._old[at].key].append((number, at))
        for number, (_, new) in enumerate(gaps):
            for at in new:
                origins = leaving.get(self._new[at].key)
                # An equal paragraph in the same gap can simply stay.
                if origins and all(gap != number for gap, _ in origins) and self._can_move(origins[0][1], at):
                    self._left[origins.pop(0)[1]] = self._arrived[at] = at

    def _can_move(self, old: int, new: int) -> bool:
        return self._old[old].can_move and self._new[new].can_move

    def _unmoved(self, old: range, new: range) -> tuple[list[int], list[int]]:
        return [at for at in old if at not in self._left], [at for at in new if at not in self._arrived]

    def _by_similarity(self, old: range, new: range) -> Pairs:
        return best_pairs(
            *self._unmoved(old, new), lambda ours, theirs: _similarity(self._old[ours], self._new[theirs])
        )

    def _by_position(self, old: range, new: range) -> Pairs:
        """Pair what is left where it has the same shape, such as a cell whose figure changed."""
        ours, theirs = self._unmoved(old, new)
        if [self._old[at].kind for at in ours] == [self._new[at].kind for at in theirs]:
            return list(zip(ours, theirs, strict=True))

        def is_same_container(one: int, other: int) -> float:
            first, second = self._old[one], self._new[other]
            if first.kind == second.kind == "<table>":
                return float(len(first.nodes[0].children) == len(second.nodes[0].children))
            return float(first.kind == second.kind not in ("", "<row>"))

        return best_pairs(ours, theirs, is_same_container)

    def _with_split_parts(
        self, pair: tuple[int, int], before: tuple[list[int], list[int]], after: tuple[list[int], list[int]]
    ) -> tuple[list[int], list[int]]:
        """Extend a pair by the neighbours that were split from it or joined to it, which leave their gaps."""
        group = [pair[0]], [pair[1]]
        units, moved = (self._old, self._new), (self._left, self._arrived)
        if not self._old[pair[0]].is_plain_paragraph or not any((*before, *after)):
            return group
        for side in (0, 1):
            spare = set(units[1 - side][pair[1 - side]].words - units[side][pair[side]].words)
            for gap, nearest in ((after[side], 0), (before[side], -1)):
                while (
                    gap and gap[nearest] not in moved[side] and (unit := units[side][gap[nearest]]).is_plain_paragraph
                ):
                    own = unit.words - units[side][pair[side]].words
                    if not own or len(own & spare) < _LEAST_CONTAINED * len(own):
                        break
                    spare -= own
                    group[side].append(gap.pop(nearest))
        return sorted(group[0]), sorted(group[1])

    def _matched(self, ours: list[int], theirs: list[int]) -> Iterator[Step]:
        old = [node for at in ours for node in self._old[at].nodes]
        new = [node for at in theirs for node in self._new[at].nodes]
        if not _open_fields(old[0]):
            yield Step(old, new)
            return
        marks = ([at for at, node in enumerate(nodes) if _open_fields(node)] for nodes in (old, new))
        pairs = list(zip(*marks, strict=True))
        for (gone, added), pair in itertools.zip_longest(iter_gaps(pairs, range(len(old)), range(len(new))), pairs):
            yield from pair_nodes(old[gone.start : gone.stop], new[added.start : added.stop], find_moves=False)
            if pair:
                yield Step([old[pair[0]]], [new[pair[1]]])


def pair_nodes(old: Sequence[Node], new: Sequence[Node], find_moves: bool) -> list[Step]:
    """Every node of both versions in reading order, with its counterparts."""
    return list(_Pairer(old, new).steps(find_moves))
