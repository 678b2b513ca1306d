"""The changes that can reach an output, grouped into causes, and how a reply describes them."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass

from office_mcp.excel.analysis.attribution.changes import NEW, OLD, Block, CellChange, Changes
from office_mcp.excel.analysis.attribution.versions import Version
from office_mcp.excel.analysis.survey import LazyGrid
from office_mcp.excel.analysis.tracing import Tracer
from office_mcp.excel.cells.addresses import Ref, bounding_area
from office_mcp.excel.cells.text import sample_value
from office_mcp.excel.cells.values import Stored, tidy, to_typed_value
from office_mcp.excel.formulas.references import relative_form
from office_mcp.excel.formulas.spelling import from_file
from office_mcp.model.arguments import Json

MOST_CAUSES = 24
_LONGEST_TEXT = 200
_VOLATILE = frozenset({"NOW", "TODAY", "RAND", "RANDBETWEEN", "RANDARRAY", "CELL", "INFO"})


@dataclass
class Reach:
    """The changes that an output depends on in either version."""

    groups: list[list[CellChange]]
    """Those that can be tried alone."""
    blocks: list[Block]
    tied: list[CellChange]
    """Those that come with the layout, such as a formula that refers to a new row."""
    definitions: list[str]
    outside: list[str]
    """What else it reads, whose earlier state is not known."""


def _cells_within(cells: Iterable[Ref], areas: Iterable[Ref]) -> set[Ref]:
    columns: dict[str, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for cell in sorted(cells):
        columns[cell.sheet][cell.area.left].append(cell.area.top)
    found: set[Ref] = set()
    for sheet, area in areas:
        for column, rows in columns[sheet].items():
            if area.left <= column <= area.right:
                inside = slice(bisect_left(rows, area.top), bisect_right(rows, area.bottom))
                found.update(Ref.cell(sheet, row, column) for row in rows[inside])
                del rows[inside]
    return found


def _copies(change: CellChange) -> Hashable:
    """The same for a formula that was changed and filled along."""
    if not (formula := change.cells[NEW].formula):
        return change
    return change.refs[NEW].sheet, relative_form(formula, *change.refs[NEW].area[:2])


_GROUPINGS: Sequence[Callable[[CellChange], Hashable]] = (
    _copies,
    lambda change: (change.is_input, change.refs[NEW].sheet, change.refs[NEW].area.top),
    lambda change: (change.is_input, change.refs[NEW].sheet, change.refs[NEW].area.left),
    lambda change: (change.is_input, change.refs[NEW].sheet),
    lambda change: change.is_input,
)


def _group(changes: Sequence[CellChange]) -> list[list[CellChange]]:
    """As finely as MOST_CAUSES allows. Formulas come last, since they are the dearest to switch."""
    groups: dict[Hashable, list[CellChange]] = {}
    for key in _GROUPINGS:
        groups = {}
        for change in changes:
            groups.setdefault(key(change), []).append(change)
        if len(groups) <= MOST_CAUSES:
            break
    return sorted(groups.values(), key=lambda group: not group[0].is_input)


def reach_of(changes: Changes, output: tuple[Ref, Ref]) -> Reach:
    """Call it before any trial, which rewrites formulas."""
    read, names, outside = [], set[str](), set[str]()
    for side, version in enumerate((changes.forward.source, changes.forward.target)):
        tracer = Tracer(version.workbook.calculation.graph(), None)
        tracer.precedents(output[side])
        changed = [change.refs[side] for change in changes.cells]
        changed += [cell for block in changes.blocks if block.side == side for cell in block.cells]
        # With other inputs, OFFSET or INDIRECT may lead to any of them.
        read.append(set(changed) if tracer.computed else _cells_within(changed, [output[side], *tracer.read]))
        for run in tracer.runs:
            names |= run.parsed.names
            outside |= (run.parsed.functions & _VOLATILE) | ({"another workbook"} if run.parsed.external else set())
    cells = [change for change in changes.cells if change.refs[OLD] in read[OLD] or change.refs[NEW] in read[NEW]]
    return Reach(
        _group([change for change in cells if change.swapped]),
        [block for block in changes.blocks if not read[block.side].isdisjoint(block.cells)],
        [change for change in cells if not change.swapped],
        [name for name in changes.definitions if name in names],
        sorted(outside),
    )


class Describer:
    """Words changes for a reply. Addresses are the later version's, except for what was removed."""

    def __init__(self, old: Version, new: Version) -> None:
        self._versions = old, new
        self._grids = [{sheet.name: LazyGrid(sheet) for sheet in each.workbook.sheets} for each in (old, new)]

    def place(self, cells: Sequence[Ref], side: int = NEW) -> Json:
        if len({cell.sheet for cell in cells}) > 1:
            return {"sheets": list(dict.fromkeys(cell.sheet for cell in cells))}
        ref = Ref(cells[0].sheet, bounding_area(cell.area for cell in cells))
        label = self._grids[side][ref.sheet].label(ref.area)
        return {"range": str(ref)} | ({"label": label} if label else {})

    def value(self, value: Stored, ref: Ref, side: int) -> object:
        version = self._versions[side]
        code = version.workbook.styles.number_format(version.cell(ref).style)
        value = tidy(float(f"{value:.15g}")) if isinstance(value, float) else value
        return sample_value(to_typed_value(value, code, version.workbook.date1904), _LONGEST_TEXT)

    def _entry(self, change: CellChange, side: int) -> object:
        if formula := change.cells[side].formula:
            return sample_value(from_file(formula), _LONGEST_TEXT)
        return self.value(change.cells[side].value, change.refs[side], side)

    def cells(self, group: Sequence[CellChange]) -> Json:
        facts: Json = {"kind": "input" if group[0].is_input else "formula"}
        facts |= self.place([change.refs[NEW] for change in group])
        entries = {"before": self._entry(group[0], OLD), "after": self._entry(group[0], NEW)}
        return facts | ({"cells": len(group), "first": entries} if group[1:] else entries)

    def block(self, block: Block) -> Json:
        version = self._versions[block.side]
        facts = {"kind": f"{block.noun}_{'added' if block.side == NEW else 'removed'}"}
        texts = (cell.value for cell in map(version.cell, block.cells) if isinstance(cell.value, str))
        label = {"label": sample_value(text, _LONGEST_TEXT)} if (text := next(texts, None)) else {}
        return facts | self.place(block.cells, block.side) | label

    def definition(self, name: str) -> Json:
        before, after = (sample_value(each.definitions.get(name), _LONGEST_TEXT) for each in self._versions)
        spellings = (each.name for version in self._versions for each in version.workbook.names())
        spelt = next((each for each in spellings if each.casefold() == name), name)
        return {"kind": "name", "name": spelt, "before": before, "after": after}
