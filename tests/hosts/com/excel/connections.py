"""Data connections. Sources: the pages on WorkbookConnection.Refresh, OLEDBConnection.BackgroundQuery and Refreshing,
and Application.CalculateUntilAsyncQueriesDone. A test gives a workbook its `connections`, with what each one fetches.
"""

from tests.hosts.com.applications import Application, Collection
from tests.hosts.com.excel.workbook import Workbook
from tests.hosts.com.object_model import ComRefusal, constant
from tests.hosts.members import members_of


class OLEDBConnection:
    def __init__(self, query):
        self.Connection = f'OLEDB;Provider=Microsoft.Mashup.OleDb.1;Data Source=$Workbook$;Location="{query}"'
        self.BackgroundQuery, self.Refreshing = True, False


class WorkbookConnection:
    def __init__(self, workbook, query, fetch):
        """`fetch` is None for a source that asks for a sign-in."""
        self.workbook, self.fetch = workbook, fetch
        self.Name, self.OLEDBConnection = f"Query - {query}", OLEDBConnection(query)
        self.Type = constant("excel", "XlConnectionType", "xlConnectionTypeOLEDB")

    def Refresh(self):
        if self.fetch is None:
            alerts = self.workbook.Application.DisplayAlerts
            raise ComRefusal("A dialog would have opened." if alerts else "Insufficient Connection Information")
        if self.OLEDBConnection.BackgroundQuery:
            self.OLEDBConnection.Refreshing = True
        else:
            self.fetch()


@members_of(Workbook)
class _:
    connections = ()
    Connections = property(lambda self: Collection("Connections", list(self.connections)))


@members_of(Application)
class _:
    def CalculateUntilAsyncQueriesDone(self):
        """A refresh that was started in the background is not modelled as ever ending."""
