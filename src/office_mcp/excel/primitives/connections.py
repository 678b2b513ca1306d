"""Refreshing Power Query queries and other data connections, which only Excel itself can do."""

from collections.abc import Sequence
from typing import Annotated, Any, Self

from pydantic import Field

from office_mcp.errors import Code, OfficeError
from office_mcp.excel.primitives.shared.scope import ANYTHING, Scope, ScopedPrimitive, ScopedProbe
from office_mcp.model.document import Document, Probe, State
from office_mcp.model.operation import not_kept

_ONLY_THROUGH_COM = (
    "Ask the user to open the workbook in Excel for Windows, inside the allowed roots, or to choose Data, Refresh All."
)


class ConnectionState(State):
    """One data connection."""

    name: str
    query: str | None
    """The Power Query query that it loads."""
    is_refreshing: bool = False


class ConnectionsState(State):
    """The answer to `Connections`."""

    connections: list[ConnectionState]


class Connections(ScopedProbe[ConnectionsState]):
    """The workbook's data connections, without the data model's own."""

    probe = "connections"
    state = ConnectionsState

    def reads(self) -> Sequence[Scope]:
        return [Scope("connections")]


class RefreshConnections(ScopedPrimitive):
    """Have Excel for Windows fetch the data of Power Query queries and other connections again, and wait for it. It
    needs an open workbook and OFFICE_MCP_ALLOW_EXTERNAL_CONTENT. It cannot be reversed, and only save can share its
    call."""

    op = "refresh_connections"
    example = {"connections": ["Sales"]}
    destructive = True
    is_opaque = True

    connections: Annotated[list[str], Field(min_length=1)] | None = None
    """Names of queries or connections, from the queries view. By default all."""

    def bind(self, document: Document) -> Self:
        if not document.settings.allow_external_content:
            fix = "Only the user can allow this, by setting OFFICE_MCP_ALLOW_EXTERNAL_CONTENT."
            raise OfficeError(Code.PERMISSION_DENIED, "Refreshing fetches data from outside the workbook.", fix=fix)
        if not document.can.refresh_connections:
            message = (
                "Only Excel for Windows can refresh queries for a program. An add-in cannot, nor can a closed file."
            )
            raise OfficeError(Code.UNSUPPORTED_OPERATION, message, fix=_ONLY_THROUGH_COM)
        present = document.read(Connections()).connections
        if not present:
            raise OfficeError(
                Code.ITEM_NOT_FOUND, "The workbook has no data connection.", fix="Nothing needs refreshing."
            )
        chosen = [_find(present, name) for name in self.connections] if self.connections else present
        if busy := [each.name for each in chosen if each.is_refreshing]:
            raise OfficeError(Code.CONFLICT, "Excel is still refreshing these.", quote=busy, fix="Try again shortly.")
        names = list(dict.fromkeys(each.name for each in chosen))
        document.report.change("connections_refreshed", connections=names)
        message = "What the sources hold now is not known beforehand, so the cells that change are not listed."
        document.report.warn("effects_unknown", message)
        return self.model_copy(update={"connections": names})

    def targets(self) -> Sequence[Probe[Any]]:
        return [Connections()]

    def changes(self) -> Sequence[Scope]:
        return [Scope(ANYTHING)]

    def confirm(self, document: Document) -> None:
        """Excel answers a failed refresh with an error, and the data may rightly be as it was."""
        finished = {each.name for each in document.read(Connections()).connections if not each.is_refreshing}
        if unfinished := [name for name in self.connections or () if name not in finished]:
            raise not_kept(self, unfinished=unfinished)


def _find(present: Sequence[ConnectionState], name: str) -> ConnectionState:
    for connection in present:
        if name.casefold() in (connection.name.casefold(), (connection.query or "").casefold() or None):
            return connection
    names = [each.query or each.name for each in present]
    raise OfficeError(Code.ITEM_NOT_FOUND, "The workbook has no such query or connection. It has:", quote=names)
