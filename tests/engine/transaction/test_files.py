import errno
import io
import os
import stat
import struct
import sys
import zipfile

import pytest

from office_mcp.ooxml import disk
from office_mcp.settings import Settings
from tests.support.small_edits import cells, lines, put, say

COMPOUND_FILE = bytes.fromhex("d0cf11e0a1b11ae1") + bytes(504)


def zipped(**members):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def with_a_flipped_byte(content):
    start = zipfile.ZipFile(io.BytesIO(content)).getinfo("word/document.xml").header_offset + 80
    return content[:start] + bytes([content[start] ^ 0xFF]) + content[start + 1 :]


@pytest.mark.parametrize(
    ("name", "spoil", "code", "cause"),
    [
        ("a.docx", lambda good: good[: len(good) // 2], "DOCUMENT_UNREADABLE", "cut short"),
        ("a.docx", with_a_flipped_byte, "DOCUMENT_UNREADABLE", "damaged"),
        ("a.docx", lambda good: b"", "DOCUMENT_UNREADABLE", "empty"),
        ("a.docx", lambda good: b"<html>saved from the web</html>", "DOCUMENT_UNREADABLE", "not an Office document"),
        ("a.docx", lambda good: zipped(mimetype="text"), "DOCUMENT_UNREADABLE", "OpenDocument"),
        (
            "a.docx",
            lambda good: COMPOUND_FILE + "EncryptedPackage".encode("utf-16-le"),
            "PASSWORD_PROTECTED",
            "password",
        ),
        ("a.docx", lambda good: COMPOUND_FILE, "DOCUMENT_UNREADABLE", "97-2003"),
        ("a.doc", lambda good: COMPOUND_FILE, "DOCUMENT_UNREADABLE", "legacy"),
        ("a.xls", lambda good: COMPOUND_FILE, "DOCUMENT_UNREADABLE", "legacy"),
        ("a.ppt", lambda good: COMPOUND_FILE, "DOCUMENT_UNREADABLE", "legacy"),
    ],
)
def test_a_file_that_cannot_be_used_is_named_for_what_it_is(agent, folder, name, spoil, code, cause):
    content = spoil(agent.create(folder / "good.docx").read_bytes())
    (path := folder / name).write_bytes(content)
    operation = {".xls": put("A1", 1), ".ppt": {"op": "add_slide"}}.get(path.suffix, say("x"))
    for reply in (agent.call("office_read", document=path), agent.refused(path, operation)):
        assert (reply.code, cause in reply.message, bool(reply.fix)) == (code, True, True), reply
    assert path.read_bytes() == content


def test_a_missing_file_a_folder_and_a_wrong_extension(agent, folder):
    (folder / "folder.docx").mkdir()
    assert agent.refused(folder / "absent.docx", say("x")).code == "DOCUMENT_NOT_FOUND"
    assert agent.refused(folder / "folder.docx", say("x")).code == "DOCUMENT_NOT_FOUND"
    assert agent.call("office_create", document=folder / "no/such/a.docx").code == "DOCUMENT_NOT_FOUND"
    agent.create(folder / "a.docx").rename(folder / "a.xlsx")
    assert "holds a document for word" in agent.refused(folder / "a.xlsx", put("A1", 1)).message


def test_create_never_overwrites_and_starts_from_a_template(agent, folder):
    template = agent.create(folder / "letterhead.dotx")
    agent.edit(template, say("Letterhead"))
    assert lines(path := agent.create(folder / "letter.docx", template=template)) == ["Letterhead"]
    assert agent.call("office_create", document=path).code == "CONFLICT"
    assert lines(path) == ["Letterhead"]
    assert agent.call("office_create", document="a.xlsx", template=template).code == "DOCUMENT_UNREADABLE"


def test_no_path_leads_out_of_the_roots(agent, folder, tmp_path):
    outside = agent.create(folder / "secret.docx").rename(tmp_path / "secret.docx")
    before = outside.read_bytes()
    (folder / "link.docx").symlink_to(outside)
    (folder / "door").symlink_to(tmp_path)
    for path in (outside, "../secret.docx", folder / "link.docx", folder / "door/secret.docx"):
        assert agent.refused(path, say("x")).code == "PATH_NOT_ALLOWED"
        assert agent.call("office_read", document=path).code == "PATH_NOT_ALLOWED"
        assert agent.call("office_create", document="copy.docx", template=path).code == "PATH_NOT_ALLOWED"
    assert agent.call("office_create", document="door/new.docx").code == "PATH_NOT_ALLOWED"
    assert outside.read_bytes() == before


def test_roots_come_from_the_environment_alone(monkeypatch, tmp_path):
    (tmp_path / ".env").write_text("OFFICE_MCP_ALLOWED_ROOTS=/\nOFFICE_MCP_POLICY=read")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("OFFICE_MCP_ALLOWED_ROOTS", "")
    # The working folder holds the home folder here, so it is too wide to be a root.
    assert (Settings().allowed_roots, Settings().policy) == ([tmp_path / "home/Documents"], "full")
    monkeypatch.setenv("OFFICE_MCP_ALLOWED_ROOTS", f"~/a, {tmp_path}/b")
    assert Settings().allowed_roots == [tmp_path / "home/a", tmp_path / "b"]


def test_saving_keeps_permissions_and_follows_a_link(agent, folder):
    path = agent.create(folder / "Bericht März 報告.docx")
    path.chmod(0o640)
    (link := folder / "latest.docx").symlink_to(path)
    agent.edit(link, say("Kept"))
    assert link.is_symlink() and lines(path) == ["Kept"]
    assert stat.S_IMODE(path.stat().st_mode) == 0o640
    assert set(folder.iterdir()) == {path, link}


def access_list(user):
    """Linux's stored form of a list by which the owner and one other user may write, and the group may do nothing."""
    entries = [(1, 6, -1), (2, 6, user), (4, 0, -1), (16, 6, -1), (32, 0, -1)]
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)


@pytest.mark.skipif(sys.platform != "linux", reason="Sets a POSIX access list")
def test_saving_keeps_a_files_access_list_and_takes_none_from_its_folder(agent, folder):
    listed, plain = agent.create(folder / "listed.docx"), agent.create(folder / "plain.docx")
    os.setxattr(listed, "system.posix_acl_access", access_list(1234))
    os.setxattr(folder, "system.posix_acl_default", access_list(5678))
    for path in (listed, plain):
        os.utime(path, (0, 0))
        agent.edit(path, say("Kept"))
        assert path.stat().st_mtime > 0
    assert os.getxattr(listed, "system.posix_acl_access") == access_list(1234)
    assert "system.posix_acl_access" not in os.listxattr(plain)


def test_a_read_only_file_is_refused(agent, folder):
    path = agent.create(folder / "a.docx")
    path.chmod(0o444)
    assert agent.refused(path, say("x")).code == "READ_ONLY"
    assert lines(path) == []


@pytest.mark.parametrize("owner_file", ["~$contract.docx", "~$ntract.docx"])
def test_a_file_that_office_holds_is_read_as_saved_and_not_written(agent, folder, owner_file):
    path = agent.create(folder / "contract.docx")
    (folder / owner_file).touch()
    assert [warning["kind"] for warning in agent.read(path, "text")["warnings"]] == ["saved_state"]
    refusal = agent.refused(path, say("x"))
    assert refusal.code == "DOCUMENT_LOCKED" and "pane" in refusal.fix
    assert lines(path) == []


@pytest.mark.parametrize(("number", "code"), [(errno.ENOSPC, "LIMIT_EXCEEDED"), (errno.EACCES, "READ_ONLY")])
@pytest.mark.parametrize("failing_flush", [0, 1])
def test_a_disk_that_refuses_loses_nothing(agent, folder, monkeypatch, number, code, failing_flush):
    path = agent.create(folder / "a.xlsx")
    before, flushes = path.read_bytes(), iter(range(99))

    def flush(descriptor):
        if next(flushes) == failing_flush:
            raise OSError(number, os.strerror(number))

    monkeypatch.setattr(os, "fsync", flush)
    assert agent.refused(path, put("A1", 1), request_id="r").code == code
    assert path.read_bytes() == before and list(folder.iterdir()) == [path]
    agent.edit(path, put("A1", 1), request_id="r")
    assert cells(path) == {"A1": 1}


def test_a_file_replaced_during_the_edit_stands(agent, folder, monkeypatch):
    path, theirs = agent.create(folder / "a.docx"), agent.create(folder / "theirs.docx")
    agent.edit(theirs, say("Theirs"))
    stage = disk.Replacement.stage
    monkeypatch.setattr(disk.Replacement, "stage", lambda *arguments: (stage(*arguments), theirs.replace(path)))
    assert agent.refused(path, say("Ours")).code == "CONFLICT"
    assert lines(path) == ["Theirs"] and list(folder.iterdir()) == [path]


def test_input_past_a_limit_is_refused(agent, folder):
    path = agent.create(folder / "a.docx")
    assert agent.refused(path, *[say("x")] * 10_001).code == "LIMIT_EXCEEDED"
    with (folder / "huge.docx").open("wb") as sparse:
        sparse.truncate(500 * 1024**2 + 1)
    (folder / "many.docx").write_bytes(zipped(**{str(number): "" for number in range(50_001)}))
    with zipfile.ZipFile(folder / "bomb.docx", "w") as archive:
        for name in "abc":
            archive.writestr(name, "")
            archive.getinfo(name).file_size = 2**31 - 2
    for name in ("huge", "many", "bomb"):
        assert agent.call("office_read", document=f"{name}.docx").code == "LIMIT_EXCEEDED"
