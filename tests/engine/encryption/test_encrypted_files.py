"""Encrypted files are read, edited and undone with their password, and nothing of them is stored readable."""

import base64
import io
import json
import logging
import os
import re
import tempfile
import zipfile
from unittest import mock

import docx
import msoffcrypto
import openpyxl
import pptx
import psutil
import pytest

from office_mcp.chat.conversation import Conversation, Message
from office_mcp.errors import Code, OfficeError
from office_mcp.rendering import approximate, libreoffice
from office_mcp.settings import Settings
from tests.support.quick import skip_in_quick_tier

PASSWORD, OTHER = "Pässword-7f3a ключ", "second-91c2"
SECRET, NEW_SECRET, INTENT, SHEET = "Zanzibar-4471", "Quokka-9902", "Marmalade-1187", "Wombat5530"
PLANTED = (PASSWORD, OTHER, SECRET, NEW_SECRET, INTENT, SHEET)
KEY = {"password": PASSWORD}


def encrypt(path, save, password=PASSWORD):
    """Made without the product. The padding keeps the package above the size that the library mishandles."""
    save(plain := io.BytesIO())
    with zipfile.ZipFile(plain, "a") as package:
        package.comment = b" " * 4096
    with path.open("wb") as encrypted:
        msoffcrypto.OfficeFile(plain).encrypt(password, encrypted)
    return path


def decrypted(path, password=PASSWORD):
    file = msoffcrypto.OfficeFile(io.BytesIO(path.read_bytes()))
    file.load_key(password=password, verify_password=True)
    file.decrypt(plain := io.BytesIO(), verify_integrity=True)
    return plain


def workbook(path, password=PASSWORD):
    book = openpyxl.Workbook()
    book.active.title = SHEET
    book.active.append([SECRET, 20, "=B1*2"])
    return encrypt(path, book.save, password)


def document(path):
    made = docx.Document()
    made.add_paragraph(f"{SECRET} pays 20 dollars.")
    return encrypt(path, made.save)


def deck(path):
    made = pptx.Presentation()
    made.slides.add_slide(made.slide_layouts[0]).shapes.title.text = SECRET
    return encrypt(path, made.save)


def readable_forms(content):
    """The bytes, and whatever they hold as a zip or in base64."""
    yield content
    if zipfile.is_zipfile(io.BytesIO(content)):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            yield from map(archive.read, archive.namelist())
    for run in re.findall(rb"[A-Za-z0-9+/]{40,}", content):
        yield base64.b64decode(run[: len(run) // 4 * 4])


def leaks(root):
    spellings = [text.encode(code) for text in PLANTED for code in ("utf-8", "utf-16-le", "unicode_escape")]
    return {
        (path.relative_to(root), spelling)
        for path in root.rglob("*")
        if path.is_file()
        for form in readable_forms(path.read_bytes())
        for spelling in spellings
        if spelling in form
    }


@pytest.fixture
def watched(connect, tmp_path, monkeypatch, caplog):
    """A server that keeps every optional copy, and whose temporary files and log are all inside `tmp_path`."""
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    monkeypatch.setenv("TMPDIR", str(temporary))
    caplog.set_level(logging.DEBUG, "office_mcp")
    yield connect(
        tools="core,python",
        OFFICE_MCP_BACKUP_DIR=tmp_path / "backups",
        OFFICE_MCP_AUDIT_DB_PATH=tmp_path / "audit.sqlite3",
    )
    (tmp_path / "log").write_text("\n".join(record.getMessage() for record in caplog.get_records("call")), "utf-8")
    assert leaks(tmp_path) == set()


def test_the_search_for_leaks_finds_them(agent, folder, tmp_path):
    path = agent.create(folder / "plain.xlsx")
    agent.edit(path, {"op": "set_values", "range": "A1", "values": [[SECRET]]})
    agent.undo(path)
    assert {name.parts[1][:7] for name, _ in leaks(tmp_path)} > {"journal"}


@pytest.mark.parametrize(
    ("name", "make", "text_of"),
    [
        ("a.xlsx", workbook, lambda plain: openpyxl.load_workbook(plain).active["A1"].value),
        ("a.docx", document, lambda plain: docx.Document(plain).paragraphs[0].text.split()[0]),
        ("a.pptx", deck, lambda plain: pptx.Presentation(plain).slides[0].shapes.title.text),
    ],
)
def test_preview_apply_history_export_and_undo_leave_nothing_readable(watched, folder, name, make, text_of):
    original = (path := make(folder / name)).read_bytes()
    assert SECRET in str(watched.call("office_read", document=path, view="find", options={"find": SECRET}, **KEY))
    change = {"op": "replace_text", "find": SECRET, "replace": NEW_SECRET}
    # The parsed file is in the server's cache by now, which must not spare the password.
    for arguments, cause in (({}, "needs its password"), ({"password": OTHER}, "password is wrong")):
        read = watched.call("office_read", document=path, **arguments)
        for reply in (read, watched.refused(path, change, intent=INTENT, **arguments)):
            assert (reply.code, cause in reply.message) == ("PASSWORD_PROTECTED", True), reply
    plan = watched.preview(path, change, **KEY).plan
    assert watched.call("office_edit", plan=plan).code == "PASSWORD_PROTECTED" and path.read_bytes() == original
    edit = watched.call("office_edit", plan=plan, intent=f"{INTENT} {PASSWORD}", **KEY).succeeded().edit
    assert text_of(decrypted(path)) == NEW_SECRET

    assert "intent" not in watched.call("office_history", document=path).data["entries"][0]
    assert watched.call("office_history", id=edit).code == "PASSWORD_PROTECTED"
    receipt = watched.call("office_history", id=edit, **KEY).succeeded().data
    assert receipt["changes"] and receipt["entry"]["intent"] == f"{INTENT} [password not kept]"

    watched.call("office_export", document=path, target=(copy := path.with_stem("copy")), **KEY).succeeded()
    assert text_of(decrypted(copy)) == NEW_SECRET
    assert watched.call("office_undo", edit=edit).code == "PASSWORD_PROTECTED"
    watched.undo(path, **KEY)
    assert path.read_bytes() == original


def test_undo_keeps_later_work_and_other_stores_hold_nothing_either(watched, connect, folder):
    path = workbook(folder / "a.xlsx")
    write = {"op": "set_values", "range": "B1", "values": [[21]]}
    first = watched.edit(path, write, request_id="one", **KEY)
    assert first.data["effects"][0]["after"] == 42
    assert watched.edit(path, write, request_id="one", **KEY).data["repeated"]
    watched.edit(path, {"op": "set_values", "range": "A2", "values": [[NEW_SECRET]]}, **KEY)
    connect().undo(edit=first.edit, **KEY)
    sheet = openpyxl.load_workbook(decrypted(path)).active
    assert (sheet["B1"].value, sheet["A2"].value) == (20, NEW_SECRET)

    backup = watched.edit(path, {"op": "create_backup"}, **KEY).data["changes"][0]["backup"]
    watched.edit(path, {"op": "restore_backup", "backup": backup, "to": str(folder / "back.xlsx")}, **KEY)
    assert (folder / "back.xlsx").read_bytes() == path.read_bytes()
    assert "encrypted" in watched.refused(path, {"op": "lock_region", "range": f"{SHEET}!A1"}, **KEY).message

    # A readable export is the user's own file, but the snapshot of one that is replaced is ours.
    export = {"document": path, "target": (table := folder / "out.csv"), "options": {"overwrite": True}} | KEY
    assert watched.call("office_export", **export).kinds("warnings") == ["not_encrypted"]
    table.write_text(f"{SECRET} earlier")
    watched.undo(edit=watched.call("office_export", **export).edit, **KEY)
    assert table.read_text() == f"{SECRET} earlier"
    table.unlink()


def test_links_and_sql_reach_a_workbook_with_another_password(watched, folder):
    source, path = workbook(folder / "source.xlsx", OTHER), document(folder / "report.docx")
    both = KEY | {"other_passwords": [OTHER]}
    link = {"op": "link_figure", "find": "20", "workbook": str(source), "range": f"{SHEET}!B1"}
    assert watched.refused(path, link, **KEY).code == "PASSWORD_PROTECTED"
    watched.edit(path, link, **both)
    watched.edit(source, {"op": "set_values", "range": "B1", "values": [[35]]}, password=OTHER)
    watched.edit(path, {"op": "refresh_links"}, **both)
    assert "35" in docx.Document(decrypted(path)).element.xml.split("sdtContent")[1]
    sql = {"query": "SELECT B FROM far", "sources": {"far": {"document": str(source), "header": False}}}
    plain = watched.create(folder / "plain.xlsx")
    assert watched.call("office_read", document=plain, view="sql", options=sql, password=OTHER).data["rows"] == [[35]]


def test_libreoffice_works_in_memory(watched, folder, tmp_path, monkeypatch):
    skip_in_quick_tier("LibreOffice")
    path, run, seen = document(folder / "a.docx"), libreoffice._run, []

    def watching(command, job, *limits):
        status = run(command, job, *limits)
        seen.append((job, leaks(tmp_path)))
        return status

    monkeypatch.setattr(libreoffice, "_run", watching)
    assert watched.call("office_render", document=path, **KEY).succeeded().data["pages"] == 1
    ((job, on_disk),) = seen
    assert job.is_relative_to("/dev/shm") and not job.parent.exists() and not on_disk


def test_the_approximate_renderer_works_in_memory_or_not_at_all(watched, folder, monkeypatch):
    path, seen = document(folder / "a.docx"), []

    def watching(settings, report, job, *work):
        seen.append(job)
        raise OfficeError(Code.CANCELLED, "Its folder is all that this test needs.")

    monkeypatch.setattr(approximate, "is_needed", lambda source: True)
    monkeypatch.setattr(approximate, "_run", watching)
    watched.call("office_render", document=path, **KEY)
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: [])
    assert "OFFICE_MCP_MEMORY_DIR" in watched.call("office_render", document=path, **KEY).fix
    assert [job.parent.as_posix() for job in seen] == ["/dev/shm"]


def test_files_are_encrypted_and_decrypted_only_on_request(agent, folder):
    new = agent.create(folder / "new.xlsx", **KEY)
    assert openpyxl.load_workbook(decrypted(new)).sheetnames == ["Sheet1"]
    assert agent.call("office_create", document=folder / "b.xlsx", template=new).code == "PASSWORD_PROTECTED"
    agent.call(
        "office_export", document=new, target=(plain := folder / "plain.xlsx"), options={"encrypt": False}, **KEY
    )
    assert agent.call("office_read", document=plain, **KEY).kinds("warnings") == ["password_unused"]
    export = {"document": plain, "target": folder / "again.xlsx", "options": {"encrypt": True}}
    assert agent.call("office_export", **export).code == "INVALID_ARGUMENT"
    assert agent.call("office_export", **export, password=OTHER).data["encrypted"]
    assert decrypted(folder / "again.xlsx", OTHER).getvalue().startswith(b"PK")
    new.write_bytes(new.read_bytes()[:-6000])
    assert agent.call("office_read", document=new, **KEY).code == "DOCUMENT_UNREADABLE"


def test_the_chat_stores_nothing_once_it_has_a_files_password(tmp_path, environment):
    with mock.patch.dict(os.environ, environment):
        conversation = Conversation(Settings())
    conversation.add(Message(role="user", text=f"Open it with {OTHER}"))
    call = {"id": "1", "name": "office_read", "arguments": json.dumps({"document": "a.xlsx", "password": OTHER})}
    conversation.add(Message(role="assistant", calls=[call]))
    conversation.add(Message(role="tool", answers="1", text=SECRET))
    assert len(conversation.messages) == 3 and not leaks(tmp_path)


def test_an_open_document_whose_file_is_encrypted_leaves_nothing_readable(watched, com, folder):
    path = workbook(folder / "a.xlsx")
    encrypted = path.read_bytes()
    path.write_bytes(decrypted(path).getvalue())
    com.open(path)
    path.write_bytes(encrypted)
    watched.edit(path, {"op": "set_values", "range": "A1", "values": [[NEW_SECRET]]}, intent=INTENT)
    watched.undo(path)
    assert watched.read(path, "range", range="A1")["values"] == [[SECRET]]
    assert watched.refused(path, {"op": "create_backup"}).code == "PASSWORD_PROTECTED"
    watched.edit(path, {"op": "create_backup"}, **KEY)
    watched.edit(path, {"op": "add_sheet", "name": "Other"})
    deletion = {"op": "delete_sheet", "sheet": SHEET, "force": True}
    assert watched.refused(path, deletion).code == "PASSWORD_PROTECTED"
    watched.edit(path, deletion, **KEY)


def test_a_misspelt_path_does_not_leave_the_intent_readable(watched, folder):
    write = {"op": "set_values", "range": "A1", "values": [[SECRET]]}
    assert watched.refused(folder / "misspelt.xlsx", write, intent=INTENT, **KEY).code == "DOCUMENT_NOT_FOUND"
