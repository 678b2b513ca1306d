"""Old and foreign formats are read and converted, are never written, and say what was not read."""

import io
import os
import random
import shutil
import tempfile
import zipfile
from pathlib import Path

import docx
import openpyxl
import pptx
import pytest
from python_calamine import CalamineWorkbook

from office_mcp.conversion.formats import convert
from office_mcp.errors import OfficeError
from office_mcp.ooxml.formats import app_of
from tests.conversion.samples.make import FORMULAS
from tests.support.packages import new_findings

ROWS = [["Müller", 120.5, {"date": "2026-04-03"}, True], ["東京", 80, {"date": "2026-05-01"}, False]]


@pytest.fixture(autouse=True)
def samples(folder):
    zipfile.ZipFile(Path(__file__).with_name("samples") / "samples.zip").extractall(folder)


def exported(agent, source, extension):
    reply = agent.call("office_export", document=source, target=(target := source.with_suffix(extension))).succeeded()
    assert not new_findings(None, target.read_bytes())
    (warning,) = reply.data["warnings"]
    return target, warning


def refused_view(agent, path, view, **options):
    reply = agent.call("office_read", document=path, view=view, options=options)
    assert reply.code == "UNSUPPORTED_OPERATION" and "office_export" in reply.fix, reply
    return reply


@pytest.mark.parametrize("name", ["book.xls", "book.ods"])
def test_a_workbook_gives_its_values_formulas_and_formats(agent, folder, name):
    original = (path := folder / name).read_bytes()
    assert agent.read(path, "range", range="'Q1 & Q2'!A2:D3")["values"] == ROWS
    assert agent.read(path, "range", range="Model!A6")["values"] == [[{"error": "#DIV/0!"}]]
    assert "Model!A6" in str(agent.read(path, "audit"))
    assert agent.read(path, "goal_seek", output="Model!A1", target=401, input="Model!D1")["found"]
    assert "validations" in refused_view(agent, path, "rules").message
    refused_view(agent, path, "objects")

    target, warning = exported(agent, path, ".xlsx")
    assert warning["left_out"] == ["validations"] and "page_setup" in warning["never_read"]
    book = openpyxl.load_workbook(target)
    data, model = book["Q1 & Q2"], book["Model"]
    # LibreOffice writes FALSE as a call, and as the number 0 in an .xls file.
    found = {cell: model[cell].value.replace("FALSE()", "FALSE").replace(",2,0)", ",2,FALSE)") for cell in FORMULAS}
    assert found == FORMULAS
    assert (model["C1"].value.ref, model["C1"].value.text) == ("C1:C2", "='Q1 & Q2'!B2:B3*2")
    assert (data["A1"].font.b, data["A1"].fill.fgColor.rgb, data["B2"].number_format) == (True, "FFFFFF00", "#,##0.00")
    assert (data["B2"].comment.text, str(model.merged_cells), book["Old"].sheet_state) == ("Checked", "E1:F1", "hidden")
    assert book.defined_names["Rate"].value == "Model!$D$1"

    write = {"op": "set_values", "range": "Model!D1", "values": [[1]]}
    assert agent.edit(target, write).data["effects"][0]["after"] == 401
    for reply in (agent.refused(path, write), agent.call("office_create", document=path.with_stem("new"))):
        assert reply.code == "READ_ONLY" and "office_export" in reply.fix
    assert path.read_bytes() == original


def test_a_formula_that_was_not_read_stops_the_views_that_would_miss_it(agent, folder):
    path = folder / "linked.xls"
    for view, options in {"audit": {}, "formulas": {}, "range": {"range": "Model!G1", "formulas": True}}.items():
        assert refused_view(agent, path, view, **options).quote == ["Model!G1"]
    overview = agent.read(path)
    assert "inputs" not in overview and not any("formulas" in sheet for sheet in overview["sheets"])
    assert overview["warnings"][0]["cells_without_formulas"] == ["Model!G1"]


def test_sql_joins_across_formats(agent, folder):
    sources = {name: {"document": str(folder / f"book.{name}"), "range": "'Q1 & Q2'"} for name in ("xls", "ods")}
    query = "SELECT Name, xls.Amount + ods.Amount FROM xls JOIN ods USING (Name) ORDER BY 2"
    answer = agent.read(agent.create(folder / "new.xlsx"), "sql", query=query, sources=sources)
    assert answer["rows"] == [["東京", 160], ["Müller", 241]]
    assert {Path(warning["source"]).name for warning in answer["warnings"]} == {"book.xls", "book.ods"}


def test_a_document_gives_its_text_numbers_tables_and_review(agent, folder):
    paragraphs = agent.read(path := folder / "contract.doc", "text")["paragraphs"]
    assert [(each["text"], each.get("number"), each.get("level")) for each in paragraphs[:4]] == [
        ("Payment", None, 1),
        ("Invoices are sent monthly.", "1.", None),
        ("Zoë pays in € 😀.", "2.", None),
        ("Pay within sixty days.", None, None),
    ]
    assert paragraphs[-1]["hidden"] == ["the fallback price"]
    assert agent.read(path, "tables")["tables"][0]["values"] == [["Fees", None, "Total"], ["1", "2", "3"]]
    changes = [(each["type"], each["author"], each["text"]) for each in agent.read(path, "changes")["changes"]]
    assert changes == [("deletion", "Counterparty", "thirty"), ("insertion", "Counterparty", "sixty")]
    (comment,) = agent.read(path, "comments")["comments"]
    assert (comment["author"], comment["text"], comment["on"]) == ("Buyer", "Too long", " days.")
    assert "protection" not in agent.read(path)
    refused_view(agent, path, "objects")
    assert agent.call("office_render", document=path).code == "UNSUPPORTED_OPERATION"
    assert agent.call("office_export", document=path, target=folder / "a.pdf").code == "UNSUPPORTED_OPERATION"
    converted = docx.Document(exported(agent, path, ".docx")[0])
    assert converted.sections[0].header.paragraphs[0].text == "Draft for review"


def test_a_deck_gives_its_titles_texts_and_notes(agent, folder):
    slides = agent.read(path := folder / "deck.ppt", "slides")["slides"]
    assert [(each["title"], each["text"], each.get("hidden")) for each in slides] == [
        ("Results", "Revenue grew\nIn Zürich", None),
        ("Backup", "Source: ledger", True),
    ]
    assert "layout" not in slides[0]
    refused_view(agent, path, "layout_check")
    target, warning = exported(agent, path, ".pptx")
    first, second = pptx.Presentation(target).slides
    assert first.notes_slide.notes_text_frame.text == "Pause here" and "drawings" in warning["never_read"]
    assert [paragraph.level for paragraph in first.shapes[1].text_frame.paragraphs] == [0, 1]
    assert second.shapes[1].top.pt == 144


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("bank.xls", b"\xef\xbb\xbf<html><table><tr><td>1", "web page"),
        ("bank.xls", "Date\tAmount\n".encode("utf-16"), "plain text"),
        ("bank.xls", b'<?xml version="1.0"?><Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet">', "XML"),
        ("letter.doc", b"{\\rtf1 Dear", "RTF"),
        ("letter.ppt", b"", "empty"),
        ("contract.xls", "contract.doc", "for word"),
    ],
)
def test_a_file_under_a_wrong_name_is_named_for_what_it_is(agent, folder, name, content, cause):
    (path := folder / name).write_bytes((folder / content).read_bytes() if isinstance(content, str) else content)
    reply = agent.call("office_read", document=path)
    assert reply.code == "DOCUMENT_UNREADABLE" and cause in reply.message, reply


@pytest.mark.seeded
def test_a_damaged_file_is_read_or_refused_but_never_crashes(folder, seed):
    chance = random.Random(seed)
    for path in (folder / "book.xls", folder / "contract.doc"):
        for _ in range(15):
            content = bytearray(path.read_bytes())
            for _ in range(8):
                content[chance.randrange(512, len(content))] = chance.randrange(256)
            try:
                assert zipfile.is_zipfile(io.BytesIO(convert(bytes(content), app_of(path)).content))
            except OfficeError as error:
                assert error.code.name == "DOCUMENT_UNREADABLE"


def office_samples():
    """Files that only Office can write, from tafia/calamine, apache/poi and JanMarvin/openxlsx-data."""
    if "OFFICE_SAMPLES" not in os.environ:
        pytest.skip("OFFICE_SAMPLES does not name a folder with the files that these tests name")
    return Path(os.environ["OFFICE_SAMPLES"])


def test_binary_workbooks_that_excel_wrote_have_the_values_that_calamine_reads(agent, folder):
    """LibreOffice cannot write .xlsb, so there is no sample of our own."""
    for source in sorted(office_samples().glob("*.xlsb")):
        target, _ = exported(agent, shutil.copyfile(source, folder / source.name), ".xlsx")
        theirs, ours = CalamineWorkbook.from_path(source), CalamineWorkbook.from_path(target)
        for name in ours.sheet_names:
            assert ours.get_sheet_by_name(name).to_python() == theirs.get_sheet_by_name(name).to_python(), source
    formulas = [row[0].value for row in openpyxl.load_workbook(folder / "issues.xlsx")["datatypes"]["A3:A4"]]
    assert formulas == ['=CONCATENATE("a","b")', "=A1>A2"]
    sheet = openpyxl.load_workbook(folder / "formula_checks.xlsx")["Sheet2"]
    assert (sheet.tables["Table1"].ref, sheet["E4"].value) == ("A1:E4", "=SUM(Table1[[#This Row],[a]:[b]])")


@pytest.mark.parametrize(
    ("name", "password", "text"),
    [
        ("password.xls", "password", "Лист1"),
        ("protected_passtika.xlsb", "tika", "You can't see me"),
        ("password_tika_binaryrc4.doc", "tika", "encrypted Word"),
        ("Password_Protected-hello.ppt", "hello", "This is a protected document"),
        ("bug53475-password-is-solrcell.docx", "solrcell", "password protected"),
    ],
)
def test_files_that_office_encrypted_open_with_their_passwords(agent, folder, monkeypatch, name, password, text):
    monkeypatch.setattr(tempfile, "tempdir", str(folder / "no temporary file may be made"))
    path = shutil.copyfile(office_samples() / "encrypted" / name, folder / name)
    assert "password is wrong" in agent.call("office_read", document=path, password="guess").message
    view = {"view": "range", "options": {"range": "A1:B2"}} if ".xl" in name else {}
    assert text in str(agent.call("office_read", document=path, password=password, **view).succeeded())
