"""One document for each row of a list: all of them or none."""

import datetime

import docx
import openpyxl
import pytest

from office_mcp.errors import Code, OfficeError
from office_mcp.ooxml import disk
from office_mcp.selftest.cases.word.form_fields import TICK_BOX, form_field
from tests.support.packages import new_findings, parts_of
from tests.support.wordml import field, p, read, write

MERGE = {"op": "mail_merge", "data": "list.csv", "target": "out/Letter {{name}}.docx"}


@pytest.fixture
def letter(folder):
    (folder / "out").mkdir()
    (folder / "list.csv").write_bytes(
        "Name;Fee;Due;Paid\r\nZoë;007;03.04.2026;true\r\n\r\n../Bo: B;;soon;false\r\n".encode("utf-8-sig")
    )
    return write(
        folder / "letter.docx",
        p("Dear ", field("MERGEFIELD Name", "«Name»"), ", you owe {{fee}} by {{due}}."),
        p(field(r'MERGEFIELD Due \@ "d MMMM yyyy"', "«Due»"), " ", field(r'MERGEFIELD Fee \# "0.0"', "«Fee»")),
        p(form_field("Paid", TICK_BOX)),
        settings='<w:trackRevisions/><w:mailMerge><w:mainDocumentType w:val="formLetters"/></w:mailMerge>',
    )


def made(folder):
    return sorted(each.name for each in (folder / "out").iterdir())


def test_a_csv_file_is_previewed_merged_and_undone(agent, folder, letter):
    before, preview = letter.read_bytes(), agent.preview(letter, MERGE)
    assert preview.data["changes"][0]["count"] == 2 and not made(folder)
    assert next(each["cells"] for each in preview.data["warnings"] if "cells" in each) == [{"row": 4, "column": "Fee"}]
    reply = agent.call("office_edit", plan=preview.plan).succeeded()
    assert made(folder) == ["Letter Zoë.docx", "Letter _Bo_ B.docx"] and letter.read_bytes() == before
    first = folder / "out/Letter Zoë.docx"
    assert read(first)["markup"][0] == "Dear Zoë, you owe 007 by 03.04.2026."
    assert docx.Document(first).element.xpath("//w:checkBox/w:checked[not(@w:val = 0)]")
    assert b"mailMerge" not in parts_of(first.read_bytes())["word/settings.xml"]
    assert not new_findings(before, first.read_bytes())
    assert agent.call("office_edit", plan=preview.plan).data["repeated"]
    assert agent.refused(letter, MERGE).code == "CONFLICT"

    agent.edit(first, {"op": "replace_text", "find": "Dear", "replace": "Hello"})
    assert agent.call("office_undo", edit=reply.edit).code == "CONFLICT" and len(made(folder)) == 2
    agent.undo(first)
    agent.undo(letter)
    assert not made(folder) and agent.call("office_undo", edit=reply.edit).code == "CONFLICT"


def test_cells_are_merged_as_shown_unless_the_field_has_a_format(agent, folder, letter):
    book = openpyxl.Workbook()
    book.active.append(["Name", "Fee", "Due", "Paid"])
    book.active.append(["Ann", 1234.56, datetime.date(2026, 4, 3), True])
    book.active["B2"].number_format, book.active["C2"].number_format = '"£"#,##0.00', "dd/mm/yyyy"
    book.save(folder / "list.xlsx")
    plan = agent.preview(letter, MERGE | {"data": "list.xlsx"}).plan
    agent.edit(letter, MERGE | {"data": "list.xlsx", "target": "out/{{row}}.docx"})
    texts = [each.text for each in docx.Document(folder / "out/2.docx").paragraphs]
    assert texts[:2] == ["Dear Ann, you owe £1,234.56 by 03/04/2026.", "3 April 2026 1234.6"]
    book.active["B2"] = 5
    book.save(folder / "list.xlsx")
    assert agent.call("office_edit", plan=plan).code == "STALE_PLAN"


def test_any_failure_leaves_no_file(agent, folder, letter, monkeypatch):
    for arguments, code in (
        ({"target": "out/same.docx"}, "CONFLICT"),
        ({"target": "out/{{nobody}}.docx"}, "ITEM_NOT_FOUND"),
        ({"target": "out/{{row}}.xlsx"}, "INVALID_ARGUMENT"),
        ({"target": "../{{row}}.docx"}, "PATH_NOT_ALLOWED"),
        ({"data": "letter.docx"}, "INVALID_ARGUMENT"),
    ):
        assert agent.refused(letter, MERGE | arguments).code == code
    assert agent.refused(letter, MERGE, {"op": "save"}).code == "INVALID_ARGUMENT"
    create, failures = disk.create, [OfficeError(Code.PERMISSION_DENIED, "The disk is full."), RuntimeError("crash")]

    def create_only_the_first(path, *rest):
        if made(folder):
            raise failures.pop(0)
        create(path, *rest)

    monkeypatch.setattr(disk, "create", create_only_the_first)
    assert agent.refused(letter, MERGE).code == "PERMISSION_DENIED" and not made(folder)
    assert agent.call("office_edit", document=letter, operations=[MERGE]).code == "INTERNAL_ERROR"
    agent.call("office_history").succeeded()
    assert not made(folder)
