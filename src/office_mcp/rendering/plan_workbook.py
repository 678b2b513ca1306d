"""A plan's tables as a workbook, with real dates and numbers."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta

from office_mcp.common.number_formats.dates import EPOCH
from office_mcp.excel.cells.addresses import cell_name
from office_mcp.excel.package.markup import CONTENT_TYPE, MAIN
from office_mcp.model.arguments import Json
from office_mcp.model.document import Document
from office_mcp.ooxml import xml
from office_mcp.ooxml.formats import FORMATS
from office_mcp.ooxml.package import Package
from office_mcp.ooxml.text import escape, printable
from office_mcp.project.addressing import time_units_of
from office_mcp.project.analysis.field_values import describe_link, fields_to_read, link_text
from office_mcp.project.analysis.link_sources import heading_of
from office_mcp.project.fields import ASSIGNMENT, RESOURCE, TASK, Catalogue, Kind
from office_mcp.project.probes import Assignments, Links, Resources, Tasks
from office_mcp.project.views import tables

_TASK_FIELDS = ("wbs", *tables.TASK_FIELDS, "predecessors", "work", "cost", "baseline_start", "baseline_finish")
_MAIN_PART = "xl/workbook.xml"
_LONGEST_TEXT = 32_767
_HEADING, _DATE, _PERCENT, _MONEY = 1, 2, 3, 4
_STYLE_OF: dict[Kind, int] = {"date": _DATE, "percent": _PERCENT, "units": _PERCENT, "money": _MONEY, "rate": _MONEY}
_UNIT_OF: dict[Kind, str] = {"duration": " (days)", "work": " (hours)", "rate": " (an hour)"}
_STYLES = (
    f'<styleSheet xmlns="{MAIN}"><numFmts><numFmt numFmtId="164" formatCode="yyyy\\-mm\\-dd\\ hh:mm"/></numFmts>'
    '<fonts><font><sz val="11"/><name val="Calibri"/></font>'
    '<font><b/><sz val="11"/><name val="Calibri"/></font></fonts>'
    '<fills><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>'
    '<borders><border/></borders><cellStyleXfs><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>'
    '<cellXfs><xf xfId="0" numFmtId="0"/><xf xfId="0" numFmtId="0" fontId="1" applyFont="1"/>'
    + "".join(f'<xf xfId="0" numFmtId="{code}" applyNumberFormat="1"/>' for code in (164, 9, 4))
    + '</cellXfs><cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>'
)

Cells = list[list[tuple[object, int]]]
"""Rows of values, each with its style."""


def _table(catalogue: Catalogue | None, names: Sequence[str], rows: Sequence[Json], day: float) -> Cells:
    kinds: dict[str, Kind] = {
        name: catalogue[name].kind if catalogue and name in catalogue else "text" for name in names
    }

    def value(row: Json, name: str) -> object:
        if kinds[name] == "date":
            return row[name] and (datetime.fromisoformat(row[name]) - EPOCH) / timedelta(days=1)
        is_elapsed = name == "leveling_delay" or (name == "duration" and row["elapsed"])
        size = {"duration": 1440 if is_elapsed else day, "work": 60, "percent": 100, "units": 100}.get(kinds[name])
        return row[name] / size if size else row[name]

    headings = [
        (heading_of(name).replace("Id", "ID").replace(" id", " ID").replace("Wbs", "WBS"), name) for name in names
    ]
    return [
        [(heading + _UNIT_OF.get(kinds[name], ""), _HEADING) for heading, name in headings],
        *([(value(row, name), _STYLE_OF.get(kinds[name], 0)) for name in names] for row in rows),
    ]


def _tables(document: Document, fields: Sequence[str]) -> dict[str, Cells]:
    scale, links = time_units_of(document), document.read(Links()).links
    columns = [name if name in tables.LINK_FIELDS else TASK.lookup(name).name for name in ("id", "unique_id", *fields)]
    wanted = fields_to_read(TASK, ["name", *(name for name in columns if name not in tables.LINK_FIELDS)])
    tasks = {
        row["id"]: row | {"predecessors": "", "successors": ""} for row in document.read(Tasks(fields=wanted)).rows
    }
    link_rows = []
    for link in links:
        facts, ends = describe_link(link, scale), {"predecessor": link.predecessor, "successor": link.successor}
        for column, own, other in (
            ("predecessors", link.successor, link.predecessor),
            ("successors", link.predecessor, link.successor),
        ):
            tasks[own][column] = ",".join(filter(None, (tasks[own][column], link_text(facts | {"id": other}))))
        named = {end: tasks[row]["name"] for end, row in ends.items()} | {f"{end}_id": row for end, row in ends.items()}
        link_rows.append({"lag": None} | named | facts)
    resources = {row["id"]: row for row in document.read(Resources(fields=tables.RESOURCE_FIELDS)).rows}
    assignments = [
        row
        | {"task_id": row["task"], "task": tasks[row["task"]]["name"], "resource": resources[row["resource"]]["name"]}
        for row in document.read(Assignments(fields=tables.ASSIGNMENT_FIELDS)).rows
    ]
    link_columns = ("predecessor_id", "predecessor", "successor_id", "successor", "type", "lag")
    return {
        "Tasks": _table(TASK, list(dict.fromkeys(columns)), list(tasks.values()), scale.day),
        "Links": _table(None, link_columns, link_rows, scale.day),
        "Resources": _table(RESOURCE, ("id", *tables.RESOURCE_FIELDS), list(resources.values()), scale.day),
        "Assignments": _table(
            ASSIGNMENT, ("task_id", "task", "resource", *tables.ASSIGNMENT_FIELDS), assignments, scale.day
        ),
    }


def _cell_markup(address: str, value: object, style: int) -> str:
    if value is None or value == "":
        return ""
    if isinstance(value, str):
        # Excel would read `_x0041_` as the letter A.
        text = re.sub("_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", escape(printable(value[:_LONGEST_TEXT])))
        return f'<c r="{address}" s="{style}" t="inlineStr"><is><t xml:space="preserve">{text}</t></is></c>'
    if isinstance(value, bool):
        return f'<c r="{address}" t="b"><v>{value:d}</v></c>'
    return f'<c r="{address}" s="{style}"><v>{value}</v></c>'


def _sheet_markup(cells: Cells) -> str:
    widths = [
        min(max(16 if style == _DATE else len(str(value)) for value, style in column), 50) + 4
        for column in zip(*cells, strict=True)
    ]
    columns = "".join(
        f'<col min="{n}" max="{n}" width="{width}" customWidth="1"/>' for n, width in enumerate(widths, 1)
    )
    rows = "".join(
        f'<row r="{row}">{"".join(_cell_markup(cell_name(row, n), *cell) for n, cell in enumerate(line, 1))}</row>'
        for row, line in enumerate(cells, 1)
    )
    pane = '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>'
    return (
        f'<worksheet xmlns="{MAIN}"><sheetViews><sheetView workbookViewId="0">{pane}</sheetView></sheetViews>'
        f"<cols>{columns}</cols><sheetData>{rows}</sheetData>"
        f'<autoFilter ref="A1:{cell_name(len(cells), len(widths))}"/></worksheet>'
    )


def _package(sheets: Mapping[str, Cells]) -> bytes:
    package, entries = Package.empty(), ""

    def add(part: str, kind: str, markup: str) -> str:
        package.put(part, xml.serialise(xml.parse(markup)), CONTENT_TYPE.format(kind))
        return package.relate(_MAIN_PART, part, kind)

    package.put(_MAIN_PART, b"", FORMATS[".xlsx"][1])
    package.relate("", _MAIN_PART, "officeDocument")
    for number, (name, cells) in enumerate(sheets.items(), 1):
        id = add(f"xl/worksheets/sheet{number}.xml", "worksheet", _sheet_markup(cells))
        entries += f'<sheet name="{name}" sheetId="{number}" r:id="{id}"/>'
    add("xl/styles.xml", "styles", _STYLES)
    body = f"<bookViews><workbookView/></bookViews><sheets>{entries}</sheets>"
    workbook = xml.parse(f'<workbook xmlns="{MAIN}" xmlns:r="{xml.RELATIONSHIPS}">{body}</workbook>')
    package.put(_MAIN_PART, xml.serialise(workbook))
    return package.to_bytes()


def plan_workbook(document: Document, fields: Sequence[str] | None) -> tuple[bytes, dict[str, int]]:
    """Returns the .xlsx file, and the number of rows on each sheet. `fields` are the tasks'."""
    sheets = _tables(document, fields or _TASK_FIELDS)
    return _package(sheets), {name: len(cells) - 1 for name, cells in sheets.items()}
