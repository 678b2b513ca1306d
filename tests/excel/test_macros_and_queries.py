"""Macros and queries are read, an edit warns when it takes away a name that they use, and Excel refreshes them."""

import base64
import io
import struct
import zipfile

import pytest
from pyopenvba import ExcelFile, PowerPointFile, WordFile

from office_mcp.ooxml.package import Package

MACRO = """Sub Auto_Open()
    ' Worksheets("Notes") is no longer used
    MsgBox "Notes were saved"
    Worksheets("inputs").Range("Rate").Value = Range("Sales[Amount]").Count
End Sub"""
SECTION = '''section Section1;
[ Description = "a ] and a ;" ]
shared #"Net ""sales""" = let
    Source = Excel.CurrentWorkbook(){[Name="Sales"]}[Content], // not [Region];
    Typed = Table.TransformColumnTypes(Source, {{"Amount", type number}})
in Typed;
shared ByRegion = Table.Group(#"Net ""sales""", {"Region"}, {});
shared Other = Odbc.Query("dsn=x;pwd=hunter2", "select 1; select [Region]");
'''
CONNECTIONS = """<connections xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">
<connection id="1" name="Query - ByRegion" type="5" refreshedVersion="8" refreshOnLoad="1">
<dbPr connection="Provider=Microsoft.Mashup.OleDb.1;Data Source=$Workbook$;Location=ByRegion" command="SELECT *"/>
</connection><connection id="2" name="Ledger" type="1" refreshedVersion="8">
<dbPr connection="PWD=hunter2;DSN=ledger" command="SELECT 1"/></connection></connections>"""


def with_macro(kind, path, code):
    with kind.create_new(path) as file:
        file.set_module("Module1", code.replace("\n", "\r\n"))
        file.save()
    return path


def add_queries(path):
    """As [MS-QDEFF] 2.2 lays them out: a version, a length and a zip, in base64, in a part in UTF-16."""
    with zipfile.ZipFile(inner := io.BytesIO(), "w") as parts:
        parts.writestr("Formulas/Section1.m", SECTION.replace("\n", "\r\n"))
    stream = base64.b64encode(struct.pack("<II", 0, len(inner.getvalue())) + inner.getvalue()).decode()
    item = (
        f'<?xml version="1.0" encoding="utf-16"?><DataMashup xmlns="http://schemas.microsoft.com/DataMashup">{stream}'
    )
    package = Package.open(path.read_bytes())
    package.put("customXml/item9.xml", f"{item}</DataMashup>".encode("utf-16"))
    package.relate(package.main_part, "customXml/item9.xml", "customXml")
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.connections+xml"
    package.put("xl/connections.xml", CONNECTIONS.encode(), kind)
    package.relate(package.main_part, "xl/connections.xml", "connections")
    path.write_bytes(package.to_bytes())


def mentions(reply):
    found = [each for each in reply.data["warnings"] if each["kind"] == "named_in_code"]
    return {each["name"]: [(at.get("module") or at["query"], at["line"]) for at in each["mentions"]] for each in found}


@pytest.fixture
def book(agent, folder):
    agent.edit(
        path := with_macro(ExcelFile, folder / "book.xlsm", MACRO),
        *({"op": "add_sheet", "name": name} for name in ("Inputs", "Notes")),
        {"op": "set_values", "range": "Inputs!A1", "values": [["Region", "Amount", "Memo"], ["N", 1, "x"]]},
        {"op": "create_table", "range": "Inputs!A1:C2", "name": "Sales"},
        {"op": "define_name", "name": "Rate", "refers_to": "=Inputs!$E$1"},
    )
    add_queries(path)
    return path


def test_macros_and_queries_are_read(agent, book):
    module = next(each for each in agent.read(book, "macros")["modules"] if each["name"] == "Module1")
    assert (module["procedures"], module["run_by_office"]) == (["Auto_Open"], ["Auto_Open"])
    assert agent.read(book, "macros", module="module1")["lines"] == MACRO.split("\n")
    assert "Module1" in agent.call("office_read", document=book, view="macros", options={"module": "x"}).quote

    net, by_region, other, ledger = queries = agent.read(book, "queries")["queries"]
    assert (net["name"], net["sources"]) == ('Net "sales"', [{"table": "Sales"}])
    assert (by_region["connection"], by_region["refreshes_on_open"]) == ("Query - ByRegion", True)
    assert (other["sources"][0]["function"], ledger["kind"], ledger["command"]) == ("Odbc.Query", "odbc", "SELECT 1")
    assert "hunter2" not in str(queries)
    assert agent.read(book, "queries", query='Net "sales"')["lines"][-1] == "in Typed"


def test_an_edit_warns_only_of_the_names_that_code_uses(agent, book):
    def header(cell):
        return {"op": "set_values", "range": f"Inputs!{cell}", "values": [["Renamed"]]}

    in_macro = [("Module1", 4)]
    expected = [
        ({"op": "rename_sheet", "sheet": "Inputs", "name": "Data"}, {"Inputs": in_macro}),
        ({"op": "rename_sheet", "sheet": "Inputs", "name": "INPUTS"}, {}),
        ({"op": "delete_sheet", "sheet": "Notes"}, {}),
        ({"op": "delete_name", "name": "Rate"}, {"Rate": in_macro}),
        ({"op": "update_table", "table": "Sales", "name": "Orders"}, {"Sales": [*in_macro, ('Net "sales"', 2)]}),
        (header("A1"), {"Region": [("ByRegion", 1)]}),
        (header("B1"), {"Amount": [*in_macro, ('Net "sales"', 3)]}),
        (header("C1"), {}),
    ]
    assert [(operation, mentions(agent.preview(book, operation))) for operation, _ in expected] == expected
    assert mentions(agent.edit(book, expected[0][0])) == {"Inputs": in_macro}


def test_a_direct_edit_of_an_open_workbook_warns_too(agent, com, book):
    project, held = Package.open(book.read_bytes()).read("xl/vbaProject.bin"), com.open(book)
    export = held.export

    def with_project():
        """The stand-in does not keep macros."""
        package = Package.open(export())
        package.put("xl/vbaProject.bin", project, "application/vnd.ms-office.vbaProject")
        package.relate(package.main_part, "xl/vbaProject.bin", "vbaProject")
        return package.to_bytes()

    held.export = with_project
    reply = agent.edit(book, {"op": "rename_sheet", "sheet": "Inputs", "name": "D"})
    assert (reply.head["backend"], mentions(reply)) == ("com", {"Inputs": [("Module1", 4)]})


def test_word_and_powerpoint_warn_too(agent, folder):
    letter = with_macro(WordFile, folder / "a.docm", 'Sub A()\nActiveDocument.Bookmarks("Client").Select\nEnd Sub')
    agent.edit(
        letter, {"op": "insert_paragraphs", "text": "Acme"}, {"op": "add_bookmark", "name": "Client", "find": "Acme"}
    )
    assert mentions(agent.edit(letter, {"op": "delete_bookmark", "name": "Client"})) == {"Client": [("Module1", 2)]}

    deck = agent.create(folder / "plain.pptx")
    agent.edit(deck, {"op": "add_slide", "title": "One"}, {"op": "add_slide", "title": "Two"})
    name = agent.read(deck, "shapes", slide=2)["shapes"][0]["name"]
    source = with_macro(PowerPointFile, folder / "a.pptm", f'Sub A()\nSlides(2).Shapes("{name}").Delete\nEnd Sub')
    agent.edit(source, {"op": "copy_slide", "source": str(deck), "slide": 2})
    last = agent.read(source)["slide_count"]
    assert mentions(agent.edit(source, {"op": "delete_slide", "slide": last})) == {name: [("Module1", 2)]}


def test_only_excel_for_windows_refreshes_and_only_where_allowed(agent, connect, com, folder):
    from tests.hosts.com.excel.connections import WorkbookConnection

    allowed, path = connect(OFFICE_MCP_ALLOW_EXTERNAL_CONTENT="1"), agent.create(folder / "open.xlsx")
    refresh = {"op": "refresh_connections", "connections": ["net sales"]}
    assert "Excel for Windows" in allowed.refused(path, refresh).fix
    book = com.open(path)
    sales = WorkbookConnection(book, "Net sales", lambda: setattr(book.ActiveSheet.Range("A1"), "Value2", 7))
    book.connections = [sales, WorkbookConnection(book, "Payroll", None)]
    assert agent.refused(path, refresh | {"force": True}).code == "PERMISSION_DENIED"
    assert "cannot reverse" in allowed.refused(path, refresh).message
    assert allowed.refused(path, refresh | {"connections": ["x"]}).quote == ["Net sales", "Payroll"]
    assert "Only save can share" in allowed.refused(path, refresh, {"op": "add_sheet", "name": "Late"}).message

    plan = allowed.preview(path, refresh).plan
    assert agent.read(path, "range", range="A1")["values"] == [[None]]
    edit = allowed.call("office_edit", plan=plan).succeeded()
    assert edit.data["changes"][0]["connections"] == ["Query - Net sales"]
    assert agent.read(path, "range", range="A1")["values"] == [[7]]
    assert sales.OLEDBConnection.BackgroundQuery and book.Application.DisplayAlerts
    assert allowed.undo(edit=edit.edit, force=True).kinds("changes") == ["snapshot_saved"]
    failure = allowed.refused(path, {"op": "refresh_connections", "force": True})
    assert failure.code == "PARTIAL" and "Insufficient Connection Information" in failure.message
