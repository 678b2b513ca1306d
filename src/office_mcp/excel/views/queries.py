"""Power Query queries and data connections."""

import re
from collections import defaultdict

from office_mcp.common.masking import mask_passwords_in_code
from office_mcp.errors import Code, OfficeError
from office_mcp.excel.cells.text import excerpt
from office_mcp.excel.package.power_query import Connection, Query, read_connections, read_queries, unquoted
from office_mcp.excel.package.workbook import Workbook
from office_mcp.model.arguments import Json
from office_mcp.model.document import Document
from office_mcp.model.view import Paging, View

_TEXT = r'"(?:[^"]|"")*"'
_OWN_TABLE = re.compile(rf"Excel\.CurrentWorkbook\(\)\s*\{{\s*\[\s*Name\s*=\s*({_TEXT})")
_OUTSIDE = re.compile(
    r"\b(\w+\.(?:Contents|Files|Databases?|DataSource|Query|Feed|Tables|Catalogs?|BrowserContents|Blobs|Dataflows))"
    rf"\(\s*({_TEXT})?"
)
_LONGEST_LISTED = 1_500


def _sources(query: Query) -> list[Json]:
    own = [{"table": unquoted(name)} for name in dict.fromkeys(_OWN_TABLE.findall(query.code))]
    calls = dict.fromkeys(_OUTSIDE.findall(mask_passwords_in_code(query.code)))
    return own + [{"function": function} | ({"from": unquoted(where)} if where else {}) for function, where in calls]


def _destinations(workbook: Workbook) -> dict[str, list[str]]:
    """By each connection's id, the tables and sheets that it fills."""
    package, found = workbook.package, defaultdict(list)
    for sheet in workbook.sheets:
        tables = [link.target for link in package.relationships(sheet.part, "table") if link.target in package]
        for owner, name in (
            (sheet.part, sheet.name),
            *((part, package.xml(part).get("displayName", "")) for part in tables),
        ):
            for link in package.relationships(owner, "queryTable"):
                found[package.xml(link.target).get("connectionId", "")].append(name)
    return found


def _connection(connection: Connection, destinations: list[str]) -> Json:
    facts = {
        "name": connection.name,
        "kind": connection.kind,
        "source": excerpt(mask_passwords_in_code(f";{connection.source}")[1:], _LONGEST_LISTED),
        "command": excerpt(connection.command, _LONGEST_LISTED),
        "loads_to": destinations,
        "refreshes_on_open": connection.refreshes_on_open,
    }
    return {name: fact for name, fact in facts.items() if fact}


def _query(query: Query, connections: list[Connection], destinations: dict[str, list[str]]) -> Json:
    own = [connection for connection in connections if connection.query == query.name]
    formula = mask_passwords_in_code(query.formula)
    facts = {
        "name": query.name,
        "kind": "power_query",
        "sources": _sources(query),
        "formula": formula[:_LONGEST_LISTED],
        "length": len(formula) if len(formula) > _LONGEST_LISTED else None,
        "connection": own[0].name if own else None,
        "loads_to": [name for connection in own for name in destinations.get(connection.id, ())],
        "refreshes_on_open": any(connection.refreshes_on_open for connection in own),
    }
    return {name: fact for name, fact in facts.items() if fact}


class Queries(View, Paging):
    """The Power Query queries, each with its M `formula`, its `sources` and the tables that it `loads_to`, and then the
    other data connections. A formula that is cut short has its `length`. Passwords are masked, and nothing is fetched.
    """

    view = "queries"

    query: str | None = None
    """A query's name, for its whole formula by `lines`."""

    def render(self, document: Document) -> Json:
        workbook = document.file(Workbook)
        queries = read_queries(workbook.package)
        if self.query is not None:
            return self._one(queries, self.query)
        connections, destinations = read_connections(workbook.package), _destinations(workbook)
        names = {query.name for query in queries}
        others = [_connection(each, destinations.get(each.id, [])) for each in connections if each.query not in names]
        return self.paged("queries", [_query(query, connections, destinations) for query in queries] + others)

    def _one(self, queries: list[Query], name: str) -> Json:
        for query in queries:
            if query.name.casefold() == name.casefold():
                return {"query": query.name} | self.paged("lines", mask_passwords_in_code(query.formula).split("\n"))
        names, fix = [query.name for query in queries], "Name one of these, or leave out `query`."
        raise OfficeError(Code.ITEM_NOT_FOUND, "The workbook has no such query. It has:", quote=names, fix=fix)
