"""A chart on a sheet as each back end makes, changes and removes it."""

import hashlib
from collections.abc import Sequence
from typing import Any, get_args

from pydantic import Field

from office_mcp.excel.cells.addresses import Ref, parse_area, split_sheet
from office_mcp.excel.primitives.drawings import Box, Drawings
from office_mcp.excel.primitives.live.chart_options import for_open_workbook, needs_amount
from office_mcp.excel.primitives.shared.scope import Scope, ScopedPrimitive, ScopedProbe
from office_mcp.model.arguments import Json
from office_mcp.model.chart_options import ChartOptions, is_absent
from office_mcp.model.chart_settings import earlier_options, missing_options, options_to_rebuild
from office_mcp.model.charts import ChartLook
from office_mcp.model.document import Document, Probe, State
from office_mcp.model.operation import Inverse, not_kept
from office_mcp.ooxml.charts.content import ChartKind


class SeriesSource(State):
    """The name and the cells of one series."""

    name: str
    values: str
    name_cell: str | None = None
    sizes: str | None = Field(default=None, exclude_if=is_absent)


class ChartSource(State):
    """The cells that a chart draws, as ranges with their sheets."""

    series: list[SeriesSource]
    categories: str | None
    by_rows: bool = False
    block: str | None = None
    """A range from which Excel makes exactly these series, with their names linked to their cells."""


class ChartLookState(ChartLook, State):
    """A chart's titles, legend and labels."""


class ChartFacts(State):
    """A stored chart's kind, title and ranges."""

    kind: str
    title: str
    series: list[SeriesSource]
    categories: str | None


class ChartState(State):
    """The answer to `ChartNamed`."""

    chart: ChartFacts | None

    def fingerprint(self) -> str:
        # A series' name follows its cell.
        ranges = self.chart and [self.chart.categories, *(each.values for each in self.chart.series)]
        return hashlib.sha256(repr(ranges).encode()).hexdigest()[:32]


class OutlineState(State):
    """The answer to `ChartOutline`."""

    kind: str | None
    """None if there is no such chart."""
    title: str
    series: int

    def fingerprint(self) -> str:
        # Excel has more words for kinds than a file has.
        return State.fingerprint(self.model_copy(update={"kind": self.kind and "some"}))


class ChartOutline(ScopedProbe[OutlineState]):
    """A chart's kind, title and series, as far as an open workbook can tell them cheaply."""

    probe = "chart_outline"
    state = OutlineState

    sheet: str
    name: str

    def reads(self) -> Sequence[Scope]:
        return [Scope("drawings", self.sheet)]


def block_of(reference: str | None) -> Ref | None:
    """The cells of a chart's reference, or None unless it is one block in this workbook."""
    sheet, rest = split_sheet((reference or "").removeprefix("="))
    area = parse_area(rest)
    return Ref(sheet, area) if sheet and area and "[" not in sheet and "!$" not in sheet else None


def plain_reference(reference: str | None) -> str | None:
    return str(block_of(reference) or (reference or "").removeprefix("=")) or None


class ChartNamed(ScopedProbe[ChartState]):
    """A chart in full. Office.js flags reading a series' range as a write, so a pane answers from the file's bytes."""

    probe = "chart"
    state = ChartState

    sheet: str
    name: str

    def reads(self) -> Sequence[Scope]:
        return [Scope("charts", self.sheet), Scope("drawings", self.sheet)]


class ChartLookOf(ScopedProbe[ChartLookState]):
    """A chart's `ChartLook`. An open workbook answers from its bytes."""

    probe = "chart_look"
    state = ChartLookState

    sheet: str
    name: str

    def reads(self) -> Sequence[Scope]:
        return [Scope("charts", self.sheet), Scope("drawings", self.sheet)]


class ChartOptionsState(State):
    """The answer to `ChartOptionsOf`."""

    settings: Json
    """As `read_options` gives them. Empty if there is no such chart."""
    date1904: bool = False


class ChartOptionsOf(ScopedProbe[ChartOptionsState]):
    """The options of a chart's series and axes. An open workbook answers from its bytes."""

    probe = "chart_options"
    state = ChartOptionsState

    sheet: str
    name: str

    def reads(self) -> Sequence[Scope]:
        return [Scope("charts", self.sheet), Scope("drawings", self.sheet)]


def _source_of(chart: ChartFacts | None) -> ChartSource | None:
    blocks = [block_of(each.values) for each in chart.series] if chart else []
    if not chart or not blocks or not all(blocks) or (chart.categories and not block_of(chart.categories)):
        return None
    by_rows = any(block and block.area.width > 1 for block in blocks)
    return ChartSource(series=chart.series, categories=chart.categories, by_rows=by_rows)


class PutChart(ScopedPrimitive):
    """With a `kind`, add a chart; with `delete`, remove it; otherwise change what is given."""

    op = "put_chart"
    public = False

    sheet: str
    name: str
    kind: ChartKind | None = None
    source: ChartSource | None = None
    look: ChartLook = ChartLook()
    box: Box | None = None
    delete: bool = False
    options: ChartOptions | None = Field(default=None, exclude_if=is_absent)

    def targets(self) -> Sequence[Probe[Any]]:
        probes: list[Probe[Any]] = [ChartOutline(sheet=self.sheet, name=self.name)]
        if not self.kind:
            probes += [ChartNamed(sheet=self.sheet, name=self.name)] if self.source else []
            probes += [Drawings(sheet=self.sheet, name=self.name)] if self.box else []
        return probes

    def inverse(self, document: Document) -> Inverse | None:
        if self.kind:
            return Inverse([PutChart(sheet=self.sheet, name=self.name, delete=True)])
        outline, source = document.read(ChartOutline(sheet=self.sheet, name=self.name)), None
        if self.delete or self.source:
            source = _source_of(document.read(ChartNamed(sheet=self.sheet, name=self.name)).chart)
            if source is None:
                return None
        back: Json = {"sheet": self.sheet, "name": self.name, "source": source}
        if self.delete or self.box:
            back["box"] = document.read(Drawings(sheet=self.sheet, name=self.name)).drawings[0].box
        changed = set(self.look.model_dump(exclude_none=True))
        look = ChartLook(title=outline.title)
        if self.delete or changed - {"title"}:
            look = document.read(ChartLookOf(sheet=self.sheet, name=self.name)).look
        if self.delete:
            return self._rebuilding(document, back, look)
        if self.options:
            settings = self._settings(document)
            options = earlier_options(self.options, settings, self.source is not None)
            if options is None or (needs_amount(options) and not document.can.size_error_bars):
                return None
            back["options"] = (
                for_open_workbook(document, options, settings["series"], 0, {}) if document.is_live else options
            )
        earlier = look.model_dump(include=changed)
        if "number_format" in changed:
            earlier["number_format"] = look.number_format or "General"
        old, new = ([each.name for each in side.series] if side else [] for side in (source, self.source))
        kept = new[: len(old)] == old and self.look.data_labels is not False
        loses = None if kept else "the formatting of series or labels that were dropped, or the links of series' names"
        if document.is_live and self.options and (self.options.kind or self.options.series):
            loses = loses or "the series' ties to theme colours, or formatting of theirs that has no option"
        return Inverse([PutChart(**back, look=ChartLook(**earlier))], loses)

    def _settings(self, document: Document) -> Json:
        return document.read(ChartOptionsOf(sheet=self.sheet, name=self.name)).settings

    def _rebuilding(self, document: Document, back: Json, look: ChartLook) -> Inverse | None:
        settings = self._settings(document)
        kind, options = settings.get("first_kind", settings["kind"]), options_to_rebuild(settings)
        if kind not in get_args(ChartKind) or (options is None and settings["kind"] == "combination"):
            return None
        if needs_amount(options) and not document.can.size_error_bars:
            return None
        if document.is_live:
            drawn = [{"kind": each["kind"], "axis": each["axis"]} for each in settings["series"]]
            options = for_open_workbook(document, options, drawn, 0, {})
        totals = look.totals if document.can.mark_waterfall_totals else None
        look = look.model_copy(update={"totals": totals or None})
        again = PutChart(**back, kind=kind, look=look, options=None if options == ChartOptions() else options)
        return Inverse([again], "the deleted chart's formatting")

    def changes(self) -> Sequence[Scope]:
        return [Scope("drawings", self.sheet)]

    def confirm(self, document: Document) -> None:
        found = document.read(ChartOutline(sheet=self.sheet, name=self.name))
        if (found.kind is None) != self.delete or not (self.delete or self._matches(document, found)):
            raise not_kept(self, chart=self.name, found=found.model_dump())
        if self.options and (missing := missing_options(self.options, self._settings(document))):
            raise not_kept(self, chart=self.name, options=missing)

    def _matches(self, document: Document, found: OutlineState) -> bool:
        if self.source and (not self.kind or not document.is_live):
            chart = document.read(ChartNamed(sheet=self.sheet, name=self.name)).chart
            if not chart or [each.values for each in chart.series] != [each.values for each in self.source.series]:
                return False
        return (
            (not self.source or len(self.source.series) == found.series)
            and (
                self.kind in (None, found.kind) or bool(self.options and any(each.kind for each in self.options.series))
            )
            and self.look.title in (None, found.title)
            and (not self.box or document.read(Drawings(sheet=self.sheet, name=self.name)).drawings[0].fits(self.box))
        )
