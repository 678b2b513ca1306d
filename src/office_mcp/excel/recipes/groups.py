"""Grouping, ungrouping and collapsing rows and columns."""

from collections.abc import Iterator, Sequence
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from office_mcp.errors import Code, OfficeError
from office_mcp.excel.cells.addresses import WHOLE_SHEET, Area
from office_mcp.excel.cells.axes import Axis, limit_of, span_of, with_span
from office_mcp.excel.cells.rows_and_columns import Column, Count, RowNumber, band_label, line_band, number_of
from office_mcp.excel.primitives.filters import FilterOf
from office_mcp.excel.primitives.groups import (
    MOST_LEVELS,
    LevelChange,
    LevelSpan,
    OutlineLevels,
    SetOutlineLevels,
    SetSummarySide,
    SummarySide,
)
from office_mcp.excel.primitives.shared.empty_cells import require_few_empty
from office_mcp.excel.primitives.shared.resolving import sheet_named
from office_mcp.excel.primitives.sizes import SetSizes, SizeChange, Sizes
from office_mcp.excel.primitives.workbook import TablePlaces
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation, Recipe

Level = Annotated[int, Field(ge=1, le=MOST_LEVELS + 1)]


def _label(axis: Axis, span: LevelSpan) -> str:
    return band_label(axis, with_span(WHOLE_SHEET, axis, (span.first, span.last)))


def _relevel(sheet: str, axis: Axis, spans: Sequence[LevelSpan], step: int) -> SetOutlineLevels:
    changes = [LevelChange(first=s.first, last=s.last, level=max(s.level + step, 0)) for s in spans]
    return SetOutlineLevels(sheet=sheet, axis=axis, spans=changes)


def _filtered_areas(document: Document, sheet: str) -> list[Area]:
    """Where a filter may be what hides a row."""
    tables = {table.name: table.area for table in document.read(TablePlaces()).tables if table.sheet == sheet}
    filters = {name: document.read(FilterOf(sheet=sheet, table=name)) for name in (None, *tables)}
    return [Area.of(tables[name] if name else each.area or "A1") for name, each in filters.items() if each.criteria]


def _show(document: Document, sheet: str, axis: Axis, spans: Sequence[LevelSpan]) -> Iterator[SetSizes]:
    """Shows the hidden lines of these spans, except where a filter applies."""
    probes = [Sizes(sheet=sheet, axis=axis, first=span.first, last=span.last) for span in spans]
    hidden = [each for state in document.read_all(probes) for each in state.stretches if each.hidden]
    filtered = _filtered_areas(document, sheet) if hidden and axis == "rows" else []
    hidden = [
        each for each in hidden if not any(area.top <= each.last and each.first <= area.bottom for area in filtered)
    ]
    if hidden:
        yield SetSizes(
            sheet=sheet, axis=axis, sizings=[SizeChange(first=s.first, last=s.last, to="shown") for s in hidden]
        )


class _OnLines(Recipe):
    axis: ClassVar[Axis]

    sheet: str
    """The sheet's name."""

    def _span(self) -> tuple[int, int]:
        raise NotImplementedError

    def _group(self, document: Document, collapsed: bool, summary_after: bool | None) -> Iterator[Operation]:
        sheet, axis, (first, last) = sheet_named(document, self.sheet), self.axis, self._span()
        if axis == "rows" and not self.force:
            require_few_empty(document, sheet, [Area(first, 1, last, 1)], "Name only the rows in use.")
        spans = document.read(OutlineLevels(sheet=sheet, axis=axis, first=first, last=last)).spans
        if (level := max(span.level for span in spans) + 1) > MOST_LEVELS:
            message = f"Excel nests groups at most {MOST_LEVELS} deep."
            raise OfficeError(Code.LIMIT_EXCEEDED, message, fix=f"Use ungroup_{axis} first.")
        lines = {axis: _label(axis, LevelSpan(first=first, last=last, level=level))}
        document.report.change(f"{axis}_grouped", sheet=sheet, **lines, level=level, collapsed=collapsed)
        for beside, edge in ((first - 1, spans[0]), (last + 1, spans[-1])):
            probe = OutlineLevels(sheet=sheet, axis=axis, first=beside, last=beside)
            if 1 <= beside <= limit_of(axis) and document.read(probe).spans[0].level > edge.level:
                message = "Excel joins groups that touch. Leave the line with a total or heading between them."
                document.report.warn("groups_joined", message, sheet=sheet, **lines)
        if summary_after not in (None, document.read(SummarySide(sheet=sheet, axis=axis)).after):
            yield SetSummarySide(sheet=sheet, axis=axis, after=bool(summary_after))
        yield _relevel(sheet, axis, spans, 1)
        if collapsed:
            yield SetSizes(sheet=sheet, axis=axis, sizings=[SizeChange(first=first, last=last, to="hidden")])

    def _ungroup(self, document: Document, all_levels: bool) -> Iterator[Operation]:
        sheet, axis, (first, last) = sheet_named(document, self.sheet), self.axis, self._span()
        found = document.read(OutlineLevels(sheet=sheet, axis=axis, first=first, last=last)).spans
        if not (spans := [span for span in found if span.level]):
            document.report.warn("nothing_to_do", f"Those {axis} are in no group.", sheet=sheet)
            return
        lines = {axis: _label(axis, LevelSpan(first=spans[0].first, last=spans[-1].last, level=0))}
        document.report.change(f"{axis}_ungrouped", sheet=sheet, **lines)
        yield _relevel(sheet, axis, spans, -MOST_LEVELS if all_levels else -1)
        # They would otherwise stay hidden, with no button to show them.
        yield from _show(document, sheet, axis, [span for span in spans if all_levels or span.level == 1])


class _OnRows(_OnLines):
    axis = "rows"

    at: RowNumber
    """The first row."""
    count: Count = 1
    """How many."""

    def _span(self) -> tuple[int, int]:
        return span_of(line_band("rows", self.at, self.count), "rows")


class _OnColumns(_OnLines):
    axis = "columns"

    at: Column
    """The first column, by its letters or its number."""
    count: Count = 1
    """How many."""

    def _span(self) -> tuple[int, int]:
        return span_of(line_band("columns", number_of(self.at), self.count), "columns")


class GroupRows(_OnRows):
    """Group detail rows in an outline, so that a button collapses them. Leave their total out. Groups may nest."""

    op = "group_rows"
    example = {"sheet": "Model", "at": 4, "count": 3, "collapsed": True}

    collapsed: bool = False
    """Also hide them."""
    summary: Literal["below", "above"] | None = None
    """Where the totals and buttons of all the sheet's groups are. The task pane cannot change it."""

    def lower(self, document: Document) -> Iterator[Operation]:
        return self._group(document, self.collapsed, None if self.summary is None else self.summary == "below")


class GroupColumns(_OnColumns):
    """Group detail columns in an outline, so that a button collapses them. Leave their total out. Groups may nest."""

    op = "group_columns"
    example = {"sheet": "Model", "at": "B", "count": 3}

    collapsed: bool = False
    """Also hide them."""
    summary: Literal["right", "left"] | None = None
    """Where the totals and buttons of all the sheet's groups are. The task pane cannot change it."""

    def lower(self, document: Document) -> Iterator[Operation]:
        return self._group(document, self.collapsed, None if self.summary is None else self.summary == "right")


class UngroupRows(_OnRows):
    """Take rows out of their innermost group. Those that are then in no group are shown."""

    op = "ungroup_rows"
    example = {"sheet": "Model", "at": 4, "count": 3}

    all: bool = False
    """Out of every group."""

    def lower(self, document: Document) -> Iterator[Operation]:
        return self._ungroup(document, self.all)


class UngroupColumns(_OnColumns):
    """Take columns out of their innermost group. Those that are then in no group are shown."""

    op = "ungroup_columns"
    example = {"sheet": "Model", "at": "B", "count": 3}

    all: bool = False
    """Out of every group."""

    def lower(self, document: Document) -> Iterator[Operation]:
        return self._ungroup(document, self.all)


class ShowOutlineLevel(Recipe):
    """Collapse or expand all of a sheet's groups, as the numbered buttons of its outline do. For one group, hide or
    show its rows or columns."""

    op = "show_outline_level"
    example = {"sheet": "Model", "rows": 1}

    sheet: str
    """The sheet's name."""
    rows: Level | None = None
    """1 collapses every group of rows, 2 expands only the outermost, and 8 expands all."""
    columns: Level | None = None
    """The same for columns."""

    @model_validator(mode="after")
    def _names_a_level(self) -> Self:
        if not self.rows and not self.columns:
            raise ValueError("give `rows` or `columns`")
        return self

    def lower(self, document: Document) -> Iterator[Operation]:
        sheet = sheet_named(document, self.sheet)
        levels: dict[Axis, int | None] = {"rows": self.rows, "columns": self.columns}
        for axis, level in ((axis, level) for axis, level in levels.items() if level):
            spans = document.read(OutlineLevels(sheet=sheet, axis=axis, first=1, last=limit_of(axis))).spans
            if not any(span.level for span in spans):
                document.report.warn("nothing_to_do", f"The sheet has no groups of {axis}.", sheet=sheet)
                continue
            hidden = [SizeChange(first=s.first, last=s.last, to="hidden") for s in spans if s.level >= level]
            count = sum(each.last - each.first + 1 for each in hidden)
            document.report.change("outline_level_shown", sheet=sheet, axis=axis, level=level, hidden=count)
            yield from _show(document, sheet, axis, [span for span in spans if 0 < span.level < level])
            if hidden:
                yield SetSizes(sheet=sheet, axis=axis, sizings=hidden)
