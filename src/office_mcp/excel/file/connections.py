"""A package's data connections."""

from office_mcp.excel.package.power_query import read_connections
from office_mcp.excel.package.workbook import Workbook
from office_mcp.excel.primitives.connections import Connections, ConnectionsState, ConnectionState
from office_mcp.model.app import on_file


@on_file(Connections)
def _read(workbook: Workbook, _: Connections) -> ConnectionsState:
    stored = [each for each in read_connections(workbook.package) if each.name != "ThisWorkbookDataModel"]
    return ConnectionsState(connections=[ConnectionState(name=each.name, query=each.query) for each in stored])
