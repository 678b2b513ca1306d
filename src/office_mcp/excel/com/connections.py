"""Refreshing data connections through COM."""

import contextlib

from office_mcp.com.applications import temporary_setting
from office_mcp.com.dispatch import ComObject
from office_mcp.com.handlers import on_com
from office_mcp.excel.package.power_query import query_in
from office_mcp.excel.primitives.connections import Connections, ConnectionsState, ConnectionState, RefreshConnections

_XL_OLEDB, _XL_ODBC, _XL_MODEL = 1, 2, 7
_DETAILS = {_XL_OLEDB: "OLEDBConnection", _XL_ODBC: "ODBCConnection"}


def _details(connection: ComObject) -> ComObject | None:
    member = _DETAILS.get(connection.get("Type"))
    return connection.child(member) if member else None


def _state(connection: ComObject) -> ConnectionState:
    details = _details(connection)
    query, is_refreshing = (
        (query_in(str(details.get("Connection"))), details.get("Refreshing")) if details else (None, False)
    )
    return ConnectionState(name=connection.get("Name"), query=query, is_refreshing=is_refreshing)


@on_com(Connections)
def _read(book: ComObject, _: Connections) -> ConnectionsState:
    return ConnectionsState(
        connections=[_state(each) for each in book.items("Connections") if each.get("Type") != _XL_MODEL]
    )


@on_com(RefreshConnections)
def _refresh(book: ComObject, refresh: RefreshConnections) -> None:
    application = book.child("Application")
    # Without alerts, a source that asks for a sign-in fails, where its dialog would block Excel.
    with temporary_setting(application, "DisplayAlerts", False):
        for name in refresh.connections or ():
            connection = book.item("Connections", name)
            details = _details(connection)
            # A refresh in the background would return at once, and its failure would go unseen.
            with temporary_setting(details, "BackgroundQuery", False) if details else contextlib.nullcontext():
                connection.get("Refresh")
        application.get("CalculateUntilAsyncQueriesDone")
