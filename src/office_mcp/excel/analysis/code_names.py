"""The names in a workbook that macros and queries can use."""

import re
from collections.abc import Iterator

from office_mcp.excel.analysis.features import charts, pivot_tables
from office_mcp.excel.package.markup import X
from office_mcp.excel.package.power_query import read_queries
from office_mcp.excel.package.workbook import Workbook
from office_mcp.model.arguments import Json
from office_mcp.model.code_mentions import CodeNames, NamedThing, declare_code_names, mention
from office_mcp.ooxml.package import Package


def _named_things(workbook: Workbook) -> set[NamedThing]:
    things = {NamedThing("sheet", entry.get("name", "")) for entry in workbook.entries}
    things |= {NamedThing("name", name.name) for name in workbook.names()}
    for table in workbook.tables().values():
        things |= {NamedThing("table", table.name), *(NamedThing("column", each, table.name) for each in table.columns)}
    for sheet in workbook.sheets:
        things |= {NamedThing("chart", chart["name"]) for chart in charts(workbook.package, sheet.part)}
        things |= {NamedThing("pivot_table", pivot["name"]) for pivot in pivot_tables(sheet)}
        things |= {NamedThing("code_name", each.get("codeName", "")) for each in sheet.tree.iterfind(f"{X}sheetPr")}
    return {thing for thing in things if thing.name}


def _literal(name: str) -> str:
    return re.escape('"' + name.replace('"', '""') + '"')


def _iter_in_queries(package: Package, thing: NamedThing) -> Iterator[Json]:
    """A query reaches its own workbook only through Excel.CurrentWorkbook, which has the tables and names."""
    if thing.kind not in ("table", "name", "column"):
        return
    queries, taken = read_queries(package), re.compile(rf"\bName\s*=\s*{_literal(thing.owner or thing.name)}")
    readers = [query for query in queries if "Excel.CurrentWorkbook" in query.code and taken.search(query.code)]
    pattern = taken
    if thing.kind == "column":
        pattern = re.compile(rf"{_literal(thing.name)}|\[{re.escape(thing.name)}\]")
        # The list grows as it is walked, to the queries that build on these.
        for reader in readers:
            used = re.compile(rf"#{_literal(reader.name)}|(?<![\w.\"]){re.escape(reader.name)}(?![\w.\"])")
            readers += [query for query in queries if query not in readers and used.search(query.code)]
    for query in readers:
        for number, line in enumerate(query.code.split("\n"), 1):
            if pattern.search(line):
                yield mention(number, line, query=query.name)


declare_code_names(
    "excel",
    CodeNames(
        _named_things,
        ("set_tab", "delete_sheet", "set_name", "put_table", "put_chart", "put_pivot_table"),
        _iter_in_queries,
    ),
)
