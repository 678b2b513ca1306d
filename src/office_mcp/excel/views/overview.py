"""A first look at a workbook."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from office_mcp.excel.analysis import features
from office_mcp.excel.analysis.records import title_rows
from office_mcp.excel.analysis.regions import regions
from office_mcp.excel.analysis.survey import LazyGrid, Survey
from office_mcp.excel.cells.addresses import Area, Ref, bounding_area
from office_mcp.excel.cells.blocks import join_blocks
from office_mcp.excel.cells.names import DefinedName
from office_mcp.excel.cells.text import excerpt, is_year, sample_value, text_of
from office_mcp.excel.cells.values import Date, Value
from office_mcp.excel.package.calculation.dependencies.graph import Graph
from office_mcp.excel.package.calculation.dependencies.runs import FormulaRun
from office_mcp.excel.package.workbook import Sheet, Workbook
from office_mcp.excel.primitives.calculation import CalculationMode, IterationSettings
from office_mcp.excel.primitives.shared.resolving import sheet_named
from office_mcp.excel.primitives.workbook import Book, Names, TablePlaces, UsedRange
from office_mcp.limits import REPLY_AIM
from office_mcp.model.app import read_file
from office_mcp.model.arguments import Json
from office_mcp.model.document import Document
from office_mcp.model.live import CopyUnavailable
from office_mcp.model.view import Paging, View, compact


class Detail(NamedTuple):
    """How many items of each kind the overview lists."""

    per_sheet: int
    headers: int
    per_workbook: int


_DETAILS = (
    Detail(20, 40, 40),
    Detail(8, 25, 25),
    Detail(4, 15, 15),
    Detail(2, 10, 8),
    Detail(1, 6, 5),
    Detail(0, 0, 3),
)
_LARGEST_INPUT = 24
_MOST_CANDIDATES = 3_000


def _brief(value: Value) -> object:
    return sample_value(value.strip() if isinstance(value, str) else value, 40)


def _region(grid: LazyGrid, area: Area) -> Json:
    columns = area.columns[: _DETAILS[0].headers + 1]
    rows = [[grid.at(row, column).value for column in columns] for row in area.rows[:4]]
    facts: Json = {"range": str(area)}
    if area.height == 1 or area.width == 1:
        return facts | {"starts": _brief(rows[0][0])}
    if titles := title_rows(rows):
        facts["title"] = excerpt(" ".join(text_of(value) for value in rows[0]).strip())
    first = [value for value in rows[titles] if value is not None]
    if len(first) > 1 and all(isinstance(value, str | Date) or is_year(value) for value in first):
        facts |= {"header_row": area.top + titles, "headers": list(map(_brief, rows[titles]))}
        titles += 1
    labels = [grid.at(row, area.left).value for row in area.rows[titles:][: _DETAILS[0].headers + 1]]
    calculated = any(grid.at(row, area.right).calculated for row in area.rows[:4]) or "headers" not in facts
    if labels and area.height <= 60 and calculated and all(isinstance(label, str | None) for label in labels):
        facts["labels"] = [_brief(label) for label in labels if label]
    return facts


def _sheet(survey: Survey, sheet: Sheet, formulas: int) -> Json:
    tables = [table for table in survey.tables if table.sheet == sheet.name]
    found = regions(sheet)
    loose = [area for area in found if not any(table.ref.area.covers(area) for table in tables)]
    largest = sorted(loose, key=lambda area: -area.size)[: _DETAILS[0].per_sheet]
    charts = features.charts(survey.workbook.package, sheet.part)
    facts = {
        "name": sheet.name,
        "visibility": {"hidden": "hidden", "veryHidden": "very_hidden"}.get(sheet.entry.get("state", ""), "visible"),
        "used": str(bounding_area(found)) if found else None,
    }
    optional = {
        "protected": sheet.protected,
        "formulas": formulas,
        "tables": [{"name": table.name, "range": table.area, "headers": table.columns} for table in tables],
        "regions": [_region(survey.grids[sheet.name], area) for area in largest] + [{}] * (len(loose) - len(largest)),
        "charts": [{key: fact for key, fact in chart.items() if key != "data"} for chart in charts],
        "pivot_tables": features.pivot_tables(sheet),
        "features": features.sheet_features(sheet),
    }
    return facts | {key: fact for key, fact in optional.items() if fact}


def _inputs(survey: Survey, sheet: str | None) -> list[Ref]:
    """Typed values that formulas read singly or in short ranges. The most used come first."""
    uses: Counter[Ref] = Counter()
    for run in survey.graph.runs:
        for reach in map(run.reach, run.parsed.links):
            if reach.area.size <= _LARGEST_INPUT and sheet in (None, reach.sheet):
                uses[reach] += run.count
    weights: Counter[Ref] = Counter()
    for reach, count in uses.most_common(_MOST_CANDIDATES):
        for row, column, held in survey.grids[reach.sheet].within(reach.area):
            if not held.calculated and (reach.area.size == 1 or not isinstance(held.value, str)):
                weights[Ref.cell(reach.sheet, row, column)] += count if reach.area.size == 1 else 1
    cells = list(weights)
    # Each row keeps its own label, and a named cell its name.
    joined = join_blocks(((cell.area.top, survey.names_by_range.get(cell)), cell) for cell in cells)
    ranked = sorted(
        joined, key=lambda block: (block[0] not in survey.names_by_range, -max(weights[cells[at]] for at in block[1]))
    )
    return [ref for ref, _ in ranked]


def _unread(graph: Graph, run: FormulaRun) -> Iterator[tuple[int, int]]:
    reaches = [reader.read(link, *rows) for link, (reader, *rows) in graph.links_into(run.ref)]
    if run.array and reaches:
        return
    start = run.top
    for read in sorted(reaches):
        if read.top > start:
            yield start, read.top - 1
        start = max(start, read.bottom + 1)
    if start <= run.bottom:
        yield start, run.bottom


def _outputs(survey: Survey, sheet: str | None) -> list[tuple[Ref, FormulaRun]]:
    """Results that no formula reads. Named and single ones come first, and those built on other formulas."""
    graph = survey.graph
    runs = [run for run in graph.runs if run.parsed.links and sheet in (None, run.ref.sheet)]
    parts = [(run, run.part(*rows)) for run in runs for rows in _unread(graph, run)]
    joined = [(ref, parts[min(members)][0]) for ref, members in join_blocks((run.pattern, ref) for run, ref in parts)]

    def rank(output: tuple[Ref, FormulaRun]) -> tuple[bool, bool, int]:
        ref, run = output
        built_on = sum(any(graph.runs_in(read)) for read in run.read_by(run.top)[:5])
        return ref not in survey.names_by_range, ref.area.size > 1, -built_on

    return sorted(joined[:_MOST_CANDIDATES], key=rank) + joined[_MOST_CANDIDATES:]


def _name(survey: Survey, name: DefinedName) -> Json:
    facts: Json = {"name": name.name, "refers_to": excerpt(name.formula)} | (
        {"sheet": name.sheet} if name.sheet else {}
    )
    if (ref := survey.named_ref(name)) and ref.area.size == 1:
        facts |= {key: fact for key, fact in survey.describe(ref).items() if key in ("value", "doubt")}
    return facts


def _cut(facts: Json, most: dict[str, int], totals: dict[str, int] | None = None) -> Json:
    """Shorten the lists, and say under `more` how many of each are left out."""
    short = {key: fact[: most[key]] if key in most else fact for key, fact in facts.items()}
    lengths = {key: len(facts[key]) for key in most if key in facts} | (totals or {})
    more = {key: length - len(short[key]) for key, length in lengths.items() if length > len(short[key])}
    return short | ({"more": more} if more else {})


def _cut_sheet(sheet: Json, detail: Detail) -> Json:
    sheet = _cut(sheet, dict.fromkeys(("tables", "regions", "charts", "pivot_tables"), detail.per_sheet))
    for key in {"tables", "regions"} & sheet.keys():
        sheet[key] = [_cut_block(block, detail.headers) for block in sheet[key]]
    return {key: fact for key, fact in sheet.items() if fact != []}


def _cut_block(block: Json, most: int) -> Json:
    lists = {key: [*block[key][:most], "…"] for key in ("headers", "labels") if len(block.get(key, ())) > most}
    return block | lists


class Overview(Paging, View):
    """The sheets, hidden ones too, with their tables, regions, headers, charts and other features; the defined names;
    the typed `inputs` that formulas use most; the `outputs` that no formula reads; and the settings of `calculation`.
    Lists are shortened to fit, and `more` counts what was left out. Pages are of sheets."""

    view = "overview"

    sheet: str | None = None
    """Only this sheet, which leaves room for more detail."""

    def render(self, document: Document) -> Json:
        try:
            workbook = document.file(Workbook)
        except CopyUnavailable as error:
            missing = "Regions, formulas, charts, pivot tables, inputs and outputs"
            document.report.warn("incomplete", f"{missing} are not listed, because {error.why}.")
            return self._from_probes(document)
        survey = Survey(workbook)
        only = workbook.sheet(self.sheet).name if self.sheet else None
        chosen = [sheet for sheet in workbook.sheets if only in (None, sheet.name)]
        formulas: Counter[str] = Counter()
        for run in survey.graph.runs:
            formulas[run.ref.sheet] += run.count
        sheets = [_sheet(survey, sheet, formulas[sheet.name]) for sheet in islice(chosen[self.offset :], self.limit)]
        whole, totals = self._workbook(survey, only)
        for detail in _DETAILS:
            rest = _cut(whole, dict.fromkeys(totals, detail.per_workbook), totals)
            listed = [_cut_sheet(sheet, detail) for sheet in sheets]
            if len(compact([listed, rest])) <= REPLY_AIM - 1_500:
                break
        listed, page = self.page(listed, len(chosen))
        protection = {"structure_protected": True} if read_file(workbook, Book()).structure_protected else {}
        return {"sheets": listed, **rest, **protection, "page": page}

    def _from_probes(self, document: Document) -> Json:
        book, most = document.read(Book()), _DETAILS[1]
        only = sheet_named(document, self.sheet) if self.sheet else None
        chosen = [sheet for sheet in book.sheets if only in (None, sheet.name)]
        shown = chosen[self.offset :][: self.limit]
        used = document.read_all([UsedRange(sheet=sheet.name) for sheet in shown])
        tables, sheets = document.read(TablePlaces()).tables, []
        for sheet, extent in zip(shown, used, strict=True):
            own = [table for table in tables if table.sheet == sheet.name][: most.per_sheet]
            listed = [{"name": t.name, "range": t.area, "headers": t.columns[: most.headers]} for t in own]
            sheets.append(sheet.model_dump() | {"used": extent.area and str(extent.area), "tables": listed})
        names = [name for name in document.read(Names()).names if not name.hidden][: most.per_workbook]
        sheets, page = self.page(sheets, len(chosen))
        named = [{"name": name.name, "formula": excerpt(name.formula, 120)} for name in names]
        return {"sheets": sheets, "names": named, "active_sheet": book.active, "page": page}

    def _workbook(self, survey: Survey, only: str | None) -> tuple[Json, dict[str, int]]:
        workbook, most = survey.workbook, _DETAILS[0].per_workbook
        names = [name for name in survey.names if not name.hidden]
        if only:
            names = [name for name in names if only in (name.sheet, (ref := survey.named_ref(name)) and ref.sheet)]
        inputs, outputs = _inputs(survey, only), _outputs(survey, only)
        facts: Json = {
            "names": [_name(survey, name) for name in names[:most]],
            "inputs": [survey.describe(ref) for ref in inputs[:most]],
            "outputs": [survey.describe(ref, run) for ref, run in outputs[:most]],
        }
        for output in facts["outputs"]:
            output["formula"] = excerpt(output["formula"], 120)
        calculation = read_file(workbook, CalculationMode()).model_dump()
        calculation |= read_file(workbook, IterationSettings()).model_dump()
        notable = {
            "manual_calculation": calculation["mode"] == "manual",
            "iterative_calculation": calculation["iterate"],
        }
        optional = {
            "calculation": calculation,
            "active_sheet": workbook.active and workbook.active.name,
            "chart_sheets": list(features.chart_sheets(workbook)),
            "linked_workbooks": [excerpt(target, 120) for target in survey.linked_workbooks.values()][:10],
            "features": features.workbook_features(workbook) + [name for name, is_on in notable.items() if is_on],
        }
        totals = {"names": len(names), "inputs": len(inputs), "outputs": len(outputs)}
        return facts | {key: fact for key, fact in optional.items() if fact}, totals
