"""Adding, changing and deleting native charts."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from typing import Annotated, Literal

from pydantic import Field, field_validator

from office_mcp.errors import Code, OfficeError
from office_mcp.excel.cells.addresses import MAX_COLUMNS, Ref, cell_name
from office_mcp.excel.cells.values import Value, is_number
from office_mcp.excel.primitives.cells import read_values
from office_mcp.excel.primitives.charts import (
    ChartFacts,
    ChartNamed,
    ChartOptionsOf,
    ChartOutline,
    ChartSource,
    PutChart,
    block_of,
)
from office_mcp.excel.primitives.colours import colour_value
from office_mcp.excel.primitives.drawings import Box, Drawings, find_drawing
from office_mcp.excel.primitives.live.chart_options import for_open_workbook, needs_amount, theme_colours_in
from office_mcp.excel.primitives.shared.empty_cells import data_range
from office_mcp.excel.primitives.shared.objects import ObjectName, require_unprotected
from office_mcp.excel.primitives.workbook import UsedRange
from office_mcp.excel.recipes.chart_sources import (
    LONGEST_TITLE,
    MOST_SERIES,
    SeriesGiven,
    source_from_block,
    source_from_lines,
)
from office_mcp.excel.recipes.drawings import PlacementArguments, new_name
from office_mcp.model.arguments import Json, NumberFormat
from office_mcp.model.chart_options import Axis, ChartOptions, DateGiven, SeriesLook, settings_of
from office_mcp.model.chart_rules import Plotted, check_options, number_series, series_as_drawn
from office_mcp.model.charts import ChartLook, ChartLookArguments, reported, warn_of_negative_values
from office_mcp.model.colours import warn_of_fixed_colour
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation, Recipe
from office_mcp.ooxml.charts.content import ONE_SERIES_KINDS, SLICED_KINDS, ChartKind
from office_mcp.ooxml.charts.parts import with_defaults

_SIZE = {"width": 480, "height": 288}
_GAP = 15
_MOST_POINTS_CHECKED = 32_000


class ChartArguments(PlacementArguments, ChartLookArguments):
    """The arguments that `add_chart` and `update_chart` share."""

    data: str | None = None
    """A range or a table, with its headers and its category labels, which are recognised as text, dates or years."""
    series_in: Literal["columns", "rows"] = "columns"
    """How the series lie in `data`."""
    series: list[SeriesGiven] | None = Field(default=None, min_length=1, max_length=MOST_SERIES)
    """With `values`, all the series, instead of `data`. Without, only those to be styled, by `name`."""
    categories: str | None = None
    """With `series`, the range of the labels, or of the x values of a scatter or bubble chart."""
    number_format: NumberFormat | None = None
    """For the value axis and the labels, such as `#,##0`. By default that of the cells."""
    totals: list[Annotated[int, Field(ge=1)]] | None = None
    """The points of a waterfall that are totals, counting from 1. Not through the pane."""

    @field_validator("title", "category_title", "value_title")
    @classmethod
    def _fits_excel(cls, title: str | None) -> str | None:
        if title and len(title) > LONGEST_TITLE:
            raise ValueError(f"a title has at most {LONGEST_TITLE} characters")
        return title

    def checked_look(self, document: Document, kind: str) -> ChartLook:
        if self.totals is not None and kind != "waterfall":
            raise OfficeError(Code.INVALID_ARGUMENT, "Only a waterfall has `totals`.")
        if kind in ("pie", "doughnut", "radar", "treemap") and (self.category_title or self.value_title):
            raise OfficeError(Code.INVALID_ARGUMENT, "This kind of chart has no axis titles.")
        if self.totals and not document.can.mark_waterfall_totals:
            fix = "Leave out `totals` and ask the user to choose Set as Total on those bars, or edit the closed file."
            raise OfficeError(Code.UNSUPPORTED_OPERATION, "Office.js cannot mark a waterfall's totals.", fix=fix)
        return self.look

    def source(self, document: Document, kind: str) -> ChartSource | None:
        if self.data is not None and (self._gives_values or self.categories):
            fix = "With `data`, `series` can only style the series that it finds, by `name`."
            raise OfficeError(
                Code.INVALID_ARGUMENT, "Give `data`, or `series` with `categories`, and not both.", fix=fix
            )
        if self.data is not None:
            source = source_from_block(document, data_range(document, self.data), self.series_in == "rows", kind)
        elif self.series and self._gives_values:
            source = source_from_lines(document, self.series, self.categories, kind)
        elif self.categories:
            raise OfficeError(Code.INVALID_ARGUMENT, "`categories` goes with `series` that have `values`.")
        else:
            return None
        if kind in ONE_SERIES_KINDS and len(source.series) > 1:
            fix = "Give only the labels and one line of values, and `series_in` if they lie in rows."
            raise OfficeError(Code.INVALID_ARGUMENT, f"A {kind} chart has one series.", fix=fix)
        if kind == "pie" and len(source.series) > 1:
            document.report.warn("series_not_shown", "A pie chart shows only its first series.")
        if kind in ("treemap", "funnel", "pareto"):
            warn_of_negative_values(document.report, kind, _numbers(document, source.series[0].values))
        return source

    @property
    def _gives_values(self) -> bool:
        return any(each.values is not None or each.sizes is not None for each in self.series or ())

    @property
    def bounds(self) -> list[object]:
        axes = filter(None, (self.category_axis, self.value_axis, self.secondary_axis))
        return [bound for axis in axes for bound in (axis.min, axis.max)]

    @property
    def gives_options(self) -> bool:
        styled = any(each.look_settings() or each.values is None for each in self.series or ())
        return styled or bool(self.chart_settings().keys() - {"number_format", "data_labels"})

    def options(
        self,
        document: Document,
        chart: Plotted,
        source: ChartSource | ChartFacts,
        look: ChartLook,
        kind: str | None = None,
    ) -> tuple[ChartOptions | None, Json]:
        """The options for the primitive, and what a preview says of them. `kind` is a new one for the whole chart."""
        looks: Mapping[int, SeriesLook] = dict(enumerate(self.series or ()))
        if not self._gives_values:
            looks = number_series([(each.name, each) for each in self.series or ()], chart.names)
        options = check_options(chart, self.chart_settings(), looks, document.report, kind)
        if not document.is_live:
            return options, reported(options)
        if needs_amount(options) and not document.can.size_error_bars:
            fix = "Choose the kind standard_error, or edit the closed file."
            raise OfficeError(Code.UNSUPPORTED_OPERATION, "Office.js cannot give error bars an amount.", fix=fix)
        for name in sorted(theme_colours_in(settings_of(options))):
            warn_of_fixed_colour(document.report, name, colour_value(document, name))
        block = block_of(source.series[0].values) if source.series else None
        spelt = _with_bars_from_top(options, chart.kind)
        drawn, shared = series_as_drawn(chart, options), look.model_dump(exclude_none=True)
        return for_open_workbook(document, spelt, drawn, block.area.size if block else 0, shared), reported(options)


def _with_bars_from_top(options: ChartOptions | None, earlier_kind: str) -> ChartOptions | None:
    """Excel keeps an axis's direction when columns become bars, which would then read from the bottom."""
    if not options or not options.kind or options.kind.endswith("bar") == earlier_kind.endswith("bar"):
        return options
    across = options.category_axis or Axis()
    if options.kind in SLICED_KINDS or across.reverse is not None:
        return options
    return options.model_copy(
        update={"category_axis": across.model_copy(update={"reverse": options.kind.endswith("bar")})}
    )


def _cells(document: Document, reference: str | None) -> list[Value]:
    """The first cells of a chart's reference, or none if it is not one block of this workbook."""
    if (ref := block_of(reference)) is None:
        return []
    area = ref.area._replace(bottom=min(ref.area.bottom, ref.area.top + _MOST_POINTS_CHECKED))
    return [value for row in read_values(document, Ref(ref.sheet, area)) for value in row]


def _numbers(document: Document, reference: str) -> list[float | None]:
    return [each if isinstance(each, int | float) and is_number(each) else None for each in _cells(document, reference)]


def _plotted(document: Document, kind: str, source: ChartSource | ChartFacts) -> Plotted:
    return Plotted(
        kind=kind,
        names=[each.name for each in source.series],
        values=lambda place: _numbers(document, source.series[place].values),
        has_categories=source.categories is not None,
        has_words=lambda: any(isinstance(each, str) for each in _cells(document, source.categories)),
    )


def _beside_the_data(document: Document, sheet: str) -> dict[str, object]:
    used = document.read(UsedRange(sheet=sheet)).area
    bottoms = [each.top + each.height + _GAP for each in document.read(Drawings(sheet=sheet)).drawings]
    at = cell_name(used.top, min(used.right + 2, MAX_COLUMNS)) if used else "B2"
    return {"at": at, "top": round(max(bottoms)) if bottoms else None}


class AddChart(Recipe, ChartArguments):
    """Add a native chart, linked to its cells. By default it goes to the right of the data, under other charts."""

    op = "add_chart"
    example = {"kind": "column", "data": "Sales!A1:C13", "title": "Revenue by month"}

    kind: ChartKind
    """The kind of chart."""
    sheet: str | None = None
    """Where it goes, if `at` names no sheet. That of the data by default."""
    name: ObjectName | None = None
    """`Chart 1` and so on by default."""

    def lower(self, document: Document) -> Iterator[Operation]:
        if (source := self.source(document, self.kind)) is None:
            raise OfficeError(Code.INVALID_ARGUMENT, "A chart needs `data` or `series`.")
        first = Ref.of(source.series[0].values)
        if max(self.totals or [0]) > first.area.size:
            raise OfficeError(Code.INVALID_ARGUMENT, f"`totals` counts points, and there are {first.area.size}.")
        sheet, box = self.sheet_and_box(document, self.sheet or first.sheet)
        require_unprotected(document, sheet)
        defaults = _SIZE | ({} if box.at else _beside_the_data(document, sheet))
        look = replace(self.checked_look(document, self.kind).for_package(), title=self.title or "")
        name = new_name(document, sheet, self.name, "Chart")
        chart = _plotted(document, self.kind, source)
        if any(isinstance(bound, DateGiven) for bound in self.bounds):
            chart = replace(chart, date1904=document.read(ChartOptionsOf(sheet=sheet, name=name)).date1904)
        whole_look = ChartLook(**asdict(with_defaults(self.kind, len(source.series), look)))
        options, asked = self.options(document, chart, source, whole_look)
        facts = _source_facts(source) | asked
        document.report.change("chart_added", sheet=sheet, name=name, chart_kind=self.kind, **facts)
        yield PutChart(
            sheet=sheet,
            name=name,
            kind=self.kind,
            source=source,
            look=whole_look,
            box=Box(**defaults | box.model_dump(exclude_none=True)),
            options=options,
        )


def _source_facts(source: ChartSource) -> dict[str, object]:
    return {
        "series": [each.model_dump(exclude={"name_cell"}) for each in source.series],
        "categories": source.categories,
    }


class UpdateChart(Recipe, ChartArguments):
    """Change a chart's data, kind, titles, legend, labels, series, axes, place or size. All else stays as it is."""

    op = "update_chart"
    example = {"chart": "Chart 1", "data": "Sales!A1:C14"}

    chart: str
    """Its name, from the `charts` view."""
    sheet: str | None = None
    """Needed only if several sheets have a chart of that name."""
    kind: ChartKind | None = None
    """Another kind for the whole chart. Not to or from bubble, waterfall, histogram, pareto, box, treemap or funnel."""

    def _options(
        self, document: Document, sheet: str, name: str, source: ChartSource | None
    ) -> tuple[ChartOptions | None, Json]:
        if not (self.gives_options or self.kind or self.data_labels):
            return None, {}
        earlier = document.read(ChartOptionsOf(sheet=sheet, name=name))
        if (facts := document.read(ChartNamed(sheet=sheet, name=name)).chart) is None:
            raise OfficeError(Code.INVALID_OPERATION, "The chart's own part is missing from the file.")
        # An open workbook leaves each series' look in its place, whatever the names.
        names = [each.name for each in (source if source and document.is_live else facts).series]
        chart = _plotted(document, facts.kind, source or facts)
        chart = replace(chart, earlier=earlier.settings, earlier_names=names, date1904=earlier.date1904)
        return self.options(document, chart, source or facts, self.look, self.kind)

    def lower(self, document: Document) -> Iterator[Operation]:
        sheet, found = find_drawing(document, "chart", self.chart, self.sheet)
        kind = self.kind or document.read(ChartOutline(sheet=sheet, name=found.name)).kind or ""
        home, box = self.sheet_and_box(document, sheet)
        if home != sheet:
            fix = "Add a chart on the other sheet, and delete this one."
            raise OfficeError(Code.INVALID_ARGUMENT, "A chart cannot move to another sheet.", fix=fix)
        source, look = self.source(document, kind), self.checked_look(document, kind)
        options, asked = self._options(document, sheet, found.name, source)
        if source is None and box == Box() and look == ChartLook() and not options and not self.kind:
            raise OfficeError(Code.INVALID_ARGUMENT, "Nothing was given to change.")
        document.report.change(
            "chart_updated",
            sheet=sheet,
            name=found.name,
            **(_source_facts(source) if source else {}),
            **look.model_dump(exclude_none=True),
            **asked,
        )
        yield PutChart(
            sheet=sheet, name=found.name, source=source, look=look, box=None if box == Box() else box, options=options
        )


class DeleteChart(Recipe):
    """Delete a chart. Its data stays."""

    op = "delete_chart"
    example = {"chart": "Chart 1"}
    destructive = True

    chart: str
    """Its name, from the `charts` view."""
    sheet: str | None = None
    """Needed only if several sheets have a chart of that name."""

    def lower(self, document: Document) -> Iterator[Operation]:
        sheet, found = find_drawing(document, "chart", self.chart, self.sheet)
        document.report.change("chart_deleted", sheet=sheet, name=found.name)
        yield PutChart(sheet=sheet, name=found.name, delete=True)
