"""Pictures and files from a Project plan."""

import json
from collections import Counter
from collections.abc import Callable

from office_mcp.errors import Code, OfficeError
from office_mcp.model.arguments import Json
from office_mcp.model.document import Document
from office_mcp.project.analysis.field_values import link_text
from office_mcp.project.fields import ASSIGNMENT, PLAN, RESOURCE, TASK, Catalogue
from office_mcp.project.package.primavera import is_primavera
from office_mcp.project.package.storage import as_xml, is_binary
from office_mcp.project.probes import Links, Properties, Tasks
from office_mcp.project.views import tables
from office_mcp.project.views.plan import calendar_rows, distinct_calendars
from office_mcp.rendering import csv_text, pages, raster
from office_mcp.rendering.gantt import Gantt
from office_mcp.rendering.requests import (
    ExportOptions,
    ExportResult,
    Format,
    RenderedPicture,
    RenderOptions,
    RenderResult,
    RenderSource,
)

_CSV_FIELDS = ["wbs", *tables.TASK_FIELDS, "predecessors", "work", "cost"]
_JSON_VERSION = 1


def render(source: RenderSource, options: RenderOptions) -> RenderResult:
    options.only("Project", "page", "baseline", "filter", "outline_level", "width")
    chart = Gantt(source.document, options.baseline, options.filter, options.outline_level)
    [page] = pages.select_pages("page", options.page or 1, 0, chart.pages)
    rows, image = chart.rows_of(page), raster.page_picture(chart.pdf([page], trimmed=True), 1, options.width)
    facts = {"kind": "gantt", "page": page, "first_id": rows[0]["id"], "last_id": rows[-1]["id"]}
    facts |= {"baseline": options.baseline} if chart.has_baseline else {}
    return RenderResult("builtin", [RenderedPicture(image, facts)], {"pages": chart.pages})


def _pdf(source: RenderSource, options: ExportOptions) -> ExportResult:
    if source.live and (options.baseline, options.filter, options.outline_level) == (0, "tasks", None):
        renderer, pdf = pages.whole_pdf(source)
    else:
        chart = Gantt(source.document, options.baseline, options.filter, options.outline_level)
        renderer, pdf = "builtin", chart.pdf(range(1, chart.pages + 1))
    return ExportResult(renderer, pdf, {"pages": raster.page_count(pdf)})


def _every_task(document: Document, fields: list[str]) -> list[Json]:
    return list(tables.task_rows(document, fields, [row["id"] for row in document.read(Tasks(fields=())).rows]))


def _csv(source: RenderSource, options: ExportOptions) -> ExportResult:
    tasks, notes = _every_task(source.document, options.fields or _CSV_FIELDS), Counter[str]()

    def field(name: str, value: object) -> str:
        if isinstance(value, list):
            value = ",".join(map(link_text, value))
        if not isinstance(value, str):
            return "" if value is None else str(value).upper().replace(".", options.decimal)
        if name in TASK and TASK[name].kind == "date":
            return value.replace("T", " ")
        text, note = csv_text.protect_field(value, options.protect_text)
        notes.update([note] if note else [])
        return text

    asked = [name if name in tables.LINK_FIELDS else TASK.lookup(name).name for name in options.fields or _CSV_FIELDS]
    columns = [each for name in dict.fromkeys(["id", "unique_id", *asked]) for each in (name, f"{name}_minutes")]
    columns = [name for name in columns if (name in tasks[0] if tasks else not name.endswith("_minutes"))]
    rows = [columns, *([field(name, task[name]) for name in columns] for task in tasks)]
    for kind, count in notes.items():
        source.document.report.warn(kind, csv_text.NOTES[kind], count=count)
    content = csv_text.encode_csv(rows, options.delimiter)
    return ExportResult("builtin", content, {"rows": len(tasks), "columns": len(columns)})


def _without_unused(catalogue: Catalogue, rows: list[Json]) -> list[Json]:
    """Leave out the custom fields and baselines that no row has."""
    optional = [field for field in catalogue.values() if field.custom or field.name.startswith("baseline")]
    unused = {f.name for f in optional if not any(row.get(f"{f.name}_minutes", row.get(f.name)) for row in rows)}
    return [{name: row[name] for name in row if name.removesuffix("_minutes") not in unused} for row in rows]


def _json(source: RenderSource, options: ExportOptions) -> ExportResult:
    document = source.document
    tasks = _every_task(document, options.fields or list(TASK))
    whole = {
        "version": _JSON_VERSION,
        "properties": document.read(Properties(fields=tuple(PLAN))).values,
        "calendars": calendar_rows(document, distinct_calendars(document)),
        "tasks": tasks if options.fields else _without_unused(TASK, tasks),
        "links": tables.link_rows(document, document.read(Links()).links),
        "resources": _without_unused(RESOURCE, tables.resource_rows(document, list(RESOURCE))),
        "assignments": _without_unused(ASSIGNMENT, tables.assignment_rows(document, list(ASSIGNMENT))),
    }
    return ExportResult("builtin", json.dumps(whole, ensure_ascii=False, indent=1).encode(), {"tasks": len(tasks)})


def _workbook(source: RenderSource, options: ExportOptions) -> ExportResult:
    from office_mcp.rendering.plan_workbook import plan_workbook

    content, rows = plan_workbook(source.document, options.fields)
    return ExportResult("builtin", content, {"rows": rows})


def _xml(source: RenderSource, options: ExportOptions) -> ExportResult:
    content = source.document.content()
    if source.live:
        message = "The XML has the catalogue's fields, but no splits, daily figures, rate tables, views or macros."
        source.document.report.warn("not_exported", message)
    elif is_binary(content):
        source.document.report.warn("not_exported", "Project XML cannot hold the plan's views, formatting or macros.")
    elif is_primavera(content):
        message = "Project XML cannot hold Primavera's activity codes, second constraints or scheduling options."
        source.document.report.warn("not_exported", message)
    return ExportResult("builtin", as_xml(content))


def _binary_copy(source: RenderSource, extension: str) -> ExportResult:
    if source.live or not source.document.name.lower().endswith(extension):
        fix = "Export to .xml, which Project opens. For a plan that is open, use save_plan_as."
        raise OfficeError(Code.UNSUPPORTED_OPERATION, f"Only Project can write a {extension} file.", fix=fix)
    return ExportResult("builtin", source.document.content())


def exporter(extension: str, options: ExportOptions) -> tuple[Format, Callable[[RenderSource], ExportResult]]:
    if extension in (".mpp", ".mpt"):
        options.only("a copy", "overwrite")
        return "copy", lambda source: _binary_copy(source, extension)
    makers: dict[str, tuple[Format, Callable[[RenderSource, ExportOptions], ExportResult], tuple[str, ...]]] = {
        ".pdf": ("pdf", _pdf, ("baseline", "filter", "outline_level")),
        ".csv": ("csv", _csv, ("fields", "delimiter", "decimal", "protect_text")),
        ".json": ("json", _json, ("fields",)),
        ".xlsx": ("workbook", _workbook, ("fields",)),
        ".xml": ("copy", _xml, ()),
    }
    if extension not in makers:
        reason = "Project has not opened MPX since its 2010 release. " if extension == ".mpx" else ""
        fix = f"{reason}End the target in one of: {', '.join(makers)}, .png. Project opens .xml."
        raise OfficeError(Code.INVALID_ARGUMENT, "project cannot be exported to that.", quote=extension, fix=fix)
    kind, make, allowed = makers[extension]
    options.only(f"a plan's {extension} export", "overwrite", *allowed)
    return kind, lambda source: make(source, options)
