"""Explaining each changed output by the changes that caused it."""

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from office_mcp.excel.analysis.attribution.causes import Describer, Reach, reach_of
from office_mcp.excel.analysis.attribution.changes import NEW, OLD, Block, CellChange, Side, find_changes
from office_mcp.excel.analysis.attribution.shares import divide
from office_mcp.excel.analysis.attribution.trials import MixedVersions
from office_mcp.excel.analysis.attribution.versions import Version
from office_mcp.excel.cells.addresses import Ref, parse_area, split_sheet
from office_mcp.excel.cells.values import Stored, is_number, tidy
from office_mcp.excel.package.calculation.engine.grids import values_agree
from office_mcp.excel.package.calculation.solver import Result
from office_mcp.excel.package.workbook import Workbook
from office_mcp.model.arguments import Json

SECONDS = 30
_MOST_PARTS = 8
_MOST_BLOCKS = 24
_NOT_CALCULATED = (
    "A formula that it depends on cannot be calculated outside Excel, or its stored result is out of date."
)


class _Unexplained(Exception):
    """An output's change cannot be divided. The argument says why."""


@dataclass(frozen=True)
class Output:
    """A cell of both versions, with its result in each."""

    refs: tuple[Ref, Ref]
    results: tuple[Result, Result]
    name: str | None

    @property
    def is_calculated(self) -> bool:
        return all(result.doubt != "not_calculated" for result in self.results)

    @property
    def has_moved(self) -> bool:
        return not values_agree(self.results[OLD].value, self.results[NEW].value)


def _rounded(number: float) -> int | float:
    return tidy(float(f"{number:.12g}"))


def _number(value: Stored, reason: str) -> float:
    if value is not None and not (isinstance(value, int | float) and is_number(value)):
        raise _Unexplained(reason)
    return value or 0


def _named_cells(workbook: Workbook) -> dict[Ref, str]:
    named = {}
    for name in workbook.names():
        sheet, rest = split_sheet(name.formula[1:])
        owner, area = workbook.find(sheet or ""), parse_area(rest)
        if owner and area and area.size == 1 and not name.name.startswith("_"):
            named[Ref(owner.name, area)] = name.name
    return named


class Explainer:
    """Compares two workbooks, which must be private copies: trials write to them."""

    def __init__(self, old: Workbook, new: Workbook) -> None:
        self._deadline = time.monotonic() + SECONDS
        self._old, self._new = Version(old), Version(new)
        self._changes = find_changes(self._old, self._new)
        self._names = _named_cells(new)
        self._describe = Describer(self._old, self._new)

    def output_at(self, now: Ref) -> Output | None:
        """None if the earlier version has no such cell."""
        if (was := self._changes.backward.cell(now)) is None:
            return None
        return Output((was, now), (_result(self._old, was), _result(self._new, now)), self._names.get(now))

    def changed_outputs(self, within: Ref | None) -> list[Output]:
        """The named results and those that no formula reads, if they differ or may. In a range, every result counts."""
        graph, found = self._new.workbook.calculation.graph(), []
        overwritten = {change.refs[NEW] for change in self._changes.cells if change.cells[OLD].formula}
        formulas = {
            Ref.cell(sheet, *place)
            for sheet, cells in self._new.cells.items()
            for place, cell in cells.items()
            if cell.formula
        }
        for ref in formulas | overwritten | self._new.in_arrays:
            output = self.output_at(ref) if within is None or within.overlaps(ref) else None
            if output is None or (output.is_calculated and not output.has_moved):
                continue
            if within or output.name or not any(graph.readers(*graph.region(ref), loose=False)):
                found.append(output)
        order = {name: position for position, name in enumerate(self._new.cells)}
        return sorted(
            found,
            key=lambda each: (not each.is_calculated, not each.name, order[each.refs[NEW].sheet], each.refs[NEW].area),
        )

    def explain(self, outputs: Sequence[Output]) -> list[Json]:
        """Call it once: it leaves the workbooks changed."""
        # Labels and dependencies are read before any trial.
        prepared = [_Explanation(self._describe, output, reach_of(self._changes, output.refs)) for output in outputs]
        mixed = MixedVersions(self._changes, [output.refs for output in outputs], self._deadline)
        return [each.calculate(mixed, position) for position, each in enumerate(prepared)]


def _result(version: Version, ref: Ref) -> Result:
    value = version.cell(ref).value
    return version.workbook.calculation.result(ref) if value is None else Result(value)


class _Explanation:
    """One output's explanation. Its causes are the groups of changed cells, and then the layout."""

    def __init__(self, describe: Describer, output: Output, reach: Reach) -> None:
        self._output, self._reach = output, reach
        self._facts = describe.place([output.refs[NEW]]) | ({"name": output.name} if output.name else {})
        if output.refs[OLD] != output.refs[NEW]:
            self._facts["was_at"] = str(output.refs[OLD])
        for key, side in (("before", OLD), ("after", NEW)):
            self._facts[key] = describe.value(output.results[side].value, output.refs[side], side)
        self._groups = list(map(describe.cells, reach.groups))
        self._parts = [
            *map(describe.block, reach.blocks[:_MOST_BLOCKS]),
            *(describe.cells([change]) for change in reach.tied[:_MOST_PARTS]),
            *map(describe.definition, reach.definitions[:_MOST_PARTS]),
        ]
        self._estimated = any(result.doubt for result in output.results)

    def calculate(self, mixed: MixedVersions, position: int) -> Json:
        self._mixed, self._position = mixed, position
        try:
            return self._facts | self._divide()
        except (_Unexplained, TimeoutError) as obstacle:
            reason = str(obstacle) or f"Calculation stopped at its limit of {SECONDS} seconds. Name fewer `outputs`."
            return self._facts | {"unexplained": reason, "depends_on": [*self._groups, *self._parts][:_MOST_BLOCKS]}

    def _value(self, layout: Side, applied: set[CellChange], without: Block | None = None) -> float:
        result = self._mixed.results(layout, applied, without)[self._position]
        if result.doubt == "not_calculated":
            raise _Unexplained(_NOT_CALCULATED)
        self._estimated |= result.doubt is not None
        return _number(result.value, "With only some of the changes made, it gives an error or text.")

    def _divide(self) -> Json:
        if not self._output.is_calculated:
            raise _Unexplained("A version stores no result for it, and it cannot be calculated outside Excel.")
        reason = "It is not a number in both versions, so there are no shares."
        before, after = (_number(result.value, reason) for result in self._output.results)
        self._facts["change"] = _rounded(change := after - before)
        groups, layout = self._reach.groups, len(self._reach.groups)

        def result(causes: frozenset[int]) -> float:
            applied = {each for cause in causes - {layout} for each in groups[cause]}
            return self._value(NEW if layout in causes else OLD, applied)

        amounts, method = divide(layout + 1, result)
        noise = 1e-11 * max(abs(before), abs(after), *map(abs, amounts))
        causes = list(zip(self._groups, amounts, strict=False))
        if abs(amounts[layout]) > noise:
            causes += self._layout_causes(amounts[layout])
        # Recalculating a version should give what it stores.
        if abs(rest := change - math.fsum(amount for _, amount in causes)) > 1000 * noise:
            causes.append(({"kind": "unexplained", "reason": "Recalculation does not give the stored result."}, rest))
        listed = [
            facts
            | {"amount": _rounded(amount)}
            | ({"share": _rounded(amount / change)} if self._output.has_moved else {})
            for facts, amount in sorted(causes, key=lambda cause: -abs(cause[1]))
            if abs(amount) > noise
        ]
        return {"causes": listed, "method": method} | ({"estimate": True} if self._estimated else {})

    def _layout_causes(self, amount: float) -> Iterator[tuple[Json, float]]:
        parts = self._parts[:_MOST_PARTS]
        if self._reach.outside or not parts:
            reason = "No changed entry accounts for it: it may depend on positions or hidden rows, or be out of date."
            if self._reach.outside:
                reason = f"It depends on {', '.join(self._reach.outside)}, whose earlier state is not known."
            yield {"kind": "unexplained", "reason": reason} | ({"parts": parts} if parts else {}), amount
        elif len(parts) == 1:
            yield parts[0], amount
        elif fractions := self._block_fractions():
            yield from ((facts, amount * fraction) for facts, fraction in zip(self._parts, fractions, strict=False))
        else:
            count = len(self._reach.blocks) + len(self._reach.tied) + len(self._reach.definitions)
            yield {"kind": "together", "count": count, "parts": parts}, amount

    def _block_fractions(self) -> list[float] | None:
        """Each added or removed block's part of the layout's effect, if emptying them in turn accounts for it all."""
        if len(self._reach.blocks) > _MOST_BLOCKS:
            return None
        applied = {change for group in self._reach.groups for change in group}
        ends = self._value(OLD, applied), self._value(NEW, applied)
        try:
            effects = [
                (ends[block.side] - self._value(block.side, applied, block)) * (1 if block.side == NEW else -1)
                for block in self._reach.blocks
            ]
        except _Unexplained:
            return None
        total = math.fsum(effects)
        adds_up = not values_agree(*ends) and math.isclose(total, ends[NEW] - ends[OLD], rel_tol=1e-7)
        return [effect / total for effect in effects] if adds_up else None
