"""Views of tables, charts, pivot tables and rules."""

from office_mcp.excel.cells.addresses import Area, Ref, parse_areas
from office_mcp.excel.cells.tables import body_of
from office_mcp.excel.cells.values import as_json
from office_mcp.excel.primitives.cells import Cells, pages
from office_mcp.excel.primitives.charts import ChartLookOf, ChartNamed, ChartOptionsOf
from office_mcp.excel.primitives.conditional_formats import SheetRules
from office_mcp.excel.primitives.drawings import Drawings
from office_mcp.excel.primitives.filters import FilterOf
from office_mcp.excel.primitives.pivots import Pivot, PivotDetails, Pivots, pivot_places
from office_mcp.excel.primitives.rich_values import with_rich_values
from office_mcp.excel.primitives.shared.resolving import resolve, sheet_named
from office_mcp.excel.primitives.slicers import Slicers
from office_mcp.excel.primitives.tables import TableNamed, table_named
from office_mcp.excel.primitives.validations import SheetValidations
from office_mcp.excel.primitives.workbook import Book
from office_mcp.excel.recipes.table_rows import calculated_columns
from office_mcp.model.arguments import Json
from office_mcp.model.chart_settings import with_options
from office_mcp.model.document import Document
from office_mcp.model.view import Paging, View

# More than a reply holds.
_PAGE_CELLS = 8_000

_ITEMS_LISTED = 50
_PLAIN_VALUE = (("number_format", "General"), ("show_as", "value"))


def _sheets(document: Document, sheet: str | None) -> list[str]:
    return [sheet_named(document, sheet)] if sheet else [each.name for each in document.read(Book()).sheets]


class TableView(View, Paging):
    """A table's columns, settings and rows. Rows that a filter hides are included."""

    view = "table"
    example = {"table": "Sales", "limit": 50}

    table: str
    """Its name."""

    def render(self, document: Document) -> Json:
        table = table_named(document, self.table)
        (sheet, body), shape = body_of(table), document.read(TableNamed(name=table.name)).table
        rest = body._replace(
            top=body.top + self.offset,
            bottom=min(body.bottom, body.top + self.offset + (self.limit or body.height) - 1),
        )
        fetched = Ref(sheet, next(pages(rest, _PAGE_CELLS))) if rest.on_sheet else None
        found = document.read(Cells(range=str(fetched))) if fetched else None
        values = with_rich_values(document, fetched, found.values) if fetched and found else []
        rows, page = self.page(([*map(as_json, row)] for row in values), body.height)
        formulas = calculated_columns(document, Ref(sheet, body))
        facts: Json = {"table": table.name, "range": str(table.ref), "columns": table.columns}
        facts |= {"style": (shape and shape.style) or "none", "first_row": rest.top}
        if formulas:
            facts["calculated"] = {table.columns[at]: formula for at, formula in formulas.items()}
        if criteria := document.read(FilterOf(sheet=sheet, table=table.name)).criteria:
            facts["filtered_by"] = [table.columns[each.column] for each in criteria if each.column < len(table.columns)]
        if table.totals:
            last = Ref(sheet, Area.at(body.bottom + 1, body.left, 1, body.width))
            facts["totals"] = [*map(as_json, document.read(Cells(range=str(last))).values[0])]
        if found and (
            doubts := {cell: doubt for cell, doubt in found.doubts.items() if Area.of(cell).top < rest.top + len(rows)}
        ):
            facts["doubts"] = doubts
        return facts | {"rows": rows, "page": page}


def _chart(document: Document, sheet: str, name: str) -> Json:
    if (chart := document.read(ChartNamed(sheet=sheet, name=name)).chart) is None:
        return {}
    look = {
        key: value for key, value in document.read(ChartLookOf(sheet=sheet, name=name)) if value not in (None, "", [])
    }
    options = document.read(ChartOptionsOf(sheet=sheet, name=name))
    return with_options(look | chart.model_dump(exclude_none=True), options.settings, options.date1904)


class ChartsView(View, Paging):
    """The charts and pictures on worksheets, with their places in points and each chart's ranges and options."""

    view = "charts"

    sheet: str | None = None
    """Only this sheet."""

    def render(self, document: Document) -> Json:
        sheets = _sheets(document, self.sheet)
        states = document.read_all([Drawings(sheet=sheet) for sheet in sheets])
        placed = [(sheet, each) for sheet, state in zip(sheets, states, strict=True) for each in state.drawings]
        charts = [(sheet, each) for sheet, each in placed if each.kind == "chart"]
        described = [
            {"sheet": sheet, **each.model_dump(), **_chart(document, sheet, each.name)} for sheet, each in charts
        ]
        images = [{"sheet": sheet, **each.model_dump()} for sheet, each in placed if each.kind == "image"]
        return self.paged("charts", described + images)


class PivotsView(View, Paging):
    """The pivot tables, with their sources and their settings as update_pivot_table takes them, and their slicers.
    The `range` view gives their figures."""

    view = "pivots"

    def render(self, document: Document) -> Json:
        pivots = document.read(Pivots()).pivots
        slicers = [
            each.model_dump(exclude={"box"}) | {"selected": each.selected[:_ITEMS_LISTED]}
            for each in (document.read(Slicers()).slicers if pivots else ())
        ]
        listed = self.paged("pivots", [_pivot_facts(document, each) for each in pivots])
        return listed | ({"slicers": slicers} if slicers else {})


def _pivot_facts(document: Document, pivot: Pivot) -> Json:
    place = pivot_places(document, pivot.sheet, pivot.name)[pivot.name]
    facts: Json = {"name": pivot.name, "sheet": pivot.sheet, "range": str(place), "source": pivot.source}
    facts |= pivot.fields.model_dump(exclude_none=True)
    if found := document.read(PivotDetails(sheet=pivot.sheet, name=pivot.name)).description:
        settings = found.settings.model_dump(exclude_defaults=True)
        for value, outline in zip(settings["values"], facts["values"], strict=False):
            value.setdefault("function", outline["function"])
        settings["values"] = [
            {name: fact for name, fact in value.items() if (name, fact) not in _PLAIN_VALUE}
            for value in settings["values"]
        ]
        for entry in settings.get("items", ()):
            for side in (side for side in ("show", "hide") if len(entry.get(side, ())) > _ITEMS_LISTED):
                entry |= {side: entry[side][:_ITEMS_LISTED], "count": len(entry[side])}
        facts |= settings | ({"set_in_excel": found.other} if found.other else {})
    return facts


class RulesView(View, Paging):
    """Data validations and conditional formats. Formulas are as the top-left corner of all a rule's ranges sees
    them."""

    view = "rules"
    example = {"range": "Inputs!B2:B9"}

    range: str | None = None
    """Only rules that touch these cells. The whole workbook by default."""
    sheet: str | None = None
    """Only this sheet."""

    def render(self, document: Document) -> Json:
        within = resolve(document, self.range) if self.range else None
        rules: list[Json] = []
        for sheet in [within.sheet] if within else _sheets(document, self.sheet):
            validations = document.read(SheetValidations(sheet=sheet)).validations
            listed = [("validation", each.areas, each.rule.model_dump(exclude_defaults=True)) for each in validations]
            for each in document.read(SheetRules(sheet=sheet)).rules:
                rule = (
                    each.rule.model_dump(exclude_defaults=True)
                    if each.rule
                    else {"kind": "other", "stored_as": each.type}
                )
                listed.append(("conditional_format", each.areas, rule))
            rules += [
                {"type": kind, "sheet": sheet, "ranges": areas.split(), **rule}
                for kind, areas, rule in listed
                if not within or any(map(within.area.overlaps, parse_areas(areas)))
            ]
        return self.paged("rules", rules)
