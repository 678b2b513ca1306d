"""What changed between two versions, apart from what merely moved."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from office_mcp.excel.analysis.attribution.versions import Mapping, Version, match_versions
from office_mcp.excel.cells.addresses import Ref
from office_mcp.excel.formulas.spelling import comparable
from office_mcp.excel.package.calculation.dependencies.runs import consecutive
from office_mcp.excel.package.cell_markup import Cell

Side = Literal[0, 1]
OLD: Side = 0
NEW: Side = 1


@dataclass(frozen=True, eq=False)
class CellChange:
    """A cell whose entry differs. Each pair is for the old version and for the new."""

    refs: tuple[Ref, Ref]
    cells: tuple[Cell, Cell]
    swapped: tuple[Cell, Cell] | None
    """What each version needs in that cell to calculate as the other does. None if one of them cannot hold that."""

    @property
    def is_input(self) -> bool:
        return not (self.cells[OLD].formula or self.cells[NEW].formula)


@dataclass(frozen=True, eq=False)
class Block:
    """Neighbouring rows or columns, or a sheet, that only one version has."""

    side: Side
    noun: Literal["rows", "columns", "sheet"]
    cells: list[Ref]


@dataclass
class Changes:
    """All that differs between two versions."""

    forward: Mapping
    backward: Mapping
    cells: list[CellChange] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    definitions: list[str] = field(default_factory=list)
    """The names and tables that stand for something else, in lower case."""

    @property
    def size(self) -> int:
        return len(self.cells) + sum(len(block.cells) for block in self.blocks)


def _same_formula(old: str, new: str, homes: tuple[str, str], changes: Changes) -> bool:
    """A range that has only gained new lines, or lost deleted ones, is the same range."""
    moved = changes.forward.formula(old, homes[OLD])
    if moved == new:
        return True
    back = changes.backward.formula(new, homes[NEW])
    if moved is None or back is None:
        return False
    trimmed = changes.forward.formula(back, homes[OLD])
    return comparable(moved) in (comparable(new), trimmed and comparable(trimmed)) or comparable(back) == comparable(
        old
    )


def _in_other(cell: Cell, home: str, mapping: Mapping) -> Cell | None:
    if not cell.formula:
        return Cell(cell.value)
    formula = mapping.formula(cell.formula, home)
    return None if formula is None else Cell(formula=formula)


def _compare(was: Ref, now: Ref, changes: Changes) -> CellChange | None:
    old, new = changes.forward.source, changes.forward.target
    before, after = old.cell(was), new.cell(now)
    in_array = was in old.in_arrays, now in new.in_arrays
    if before.formula and after.formula:
        if _same_formula(before.formula, after.formula, (was.sheet, now.sheet), changes):
            return None
    elif not before.formula and not after.formula:
        # What an array fills is a result, not an entry.
        one, other = (None if filled else cell.value for cell, filled in zip((before, after), in_array, strict=True))
        if one == other and isinstance(one, bool) == isinstance(other, bool):
            return None
    for_old, for_new = _in_other(after, now.sheet, changes.backward), _in_other(before, was.sheet, changes.forward)
    swapped = (for_old, for_new) if for_old and for_new and not any(in_array) else None
    return CellChange((was, now), (before, after), swapped)


def _iter_blocks(mapping: Mapping, side: Side) -> Iterator[Block]:
    for name, cells in mapping.source.cells.items():
        if (sheet := mapping.sheets.get(name.casefold())) is None:
            yield Block(side, "sheet", [Ref.cell(name, *place) for place in cells])
            continue
        rows, columns = (
            {line: first for first, last in consecutive(sorted(lines.lost)) for line in range(first, last + 1)}
            for lines in (sheet.rows, sheet.columns)
        )
        found: dict[tuple[Literal["rows", "columns"], int], list[Ref]] = defaultdict(list)
        for row, column in cells if rows or columns else ():
            if row in rows:
                found["rows", rows[row]].append(Ref.cell(name, row, column))
            elif column in columns:
                found["columns", columns[column]].append(Ref.cell(name, row, column))
        yield from (Block(side, noun, refs) for (noun, _), refs in found.items())


def _iter_pairs(forward: Mapping, backward: Mapping) -> Iterator[tuple[Ref, Ref]]:
    """Each cell that both versions have a place for, and that either has filled."""
    for name, cells in backward.source.cells.items():
        for now in (Ref.cell(name, *place) for place in cells):
            if was := backward.cell(now):
                yield was, now
    for name, cells in forward.source.cells.items():
        for was in (Ref.cell(name, *place) for place in cells):
            if (place := forward.cell(was)) and place.area[:2] not in forward.target.cells[place.sheet]:
                yield was, place


def _changes(forward: Mapping, backward: Mapping) -> Changes:
    changes = Changes(forward, backward, blocks=[*_iter_blocks(forward, OLD), *_iter_blocks(backward, NEW)])
    changes.cells = [change for pair in _iter_pairs(forward, backward) if (change := _compare(*pair, changes))]
    old, new = forward.source.definitions, forward.target.definitions
    for name in sorted(old.keys() | new.keys()):
        if name not in old or name not in new or not _same_formula(old[name], new[name], ("", ""), changes):
            changes.definitions.append(name)
    return changes


def find_changes(old: Version, new: Version) -> Changes:
    """Matches rows and columns by what they hold, unless matching them by address needs fewer changes."""
    aligned = _changes(*match_versions(old, new, by_address=False))
    sheets = [*aligned.forward.sheets.values(), *aligned.backward.sheets.values()]
    if all(sheet.rows.is_identity and sheet.columns.is_identity for sheet in sheets):
        return aligned
    # Relabelled rows or a rolling window of months can look like an insertion and a deletion.
    return min(aligned, _changes(*match_versions(old, new, by_address=True)), key=lambda changes: changes.size)
