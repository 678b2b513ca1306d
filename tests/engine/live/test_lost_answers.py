"""What Office did is reported truly, however little of its answer is usable."""

import pytest
from mcp import Client

from office_mcp.bridge.addin import AddinDocument
from office_mcp.bridge.connection import Connection
from office_mcp.errors import Code, OfficeError
from office_mcp.model.live import OutcomeUnknown
from tests.support.small_edits import cells, lines, put, say, type_into


def lose_next_answer(monkeypatch, landed):
    write = AddinDocument.write

    def silent(document, command):
        monkeypatch.setattr(AddinDocument, "write", write)
        if landed:
            write(document, command)
        raise OutcomeUnknown(OfficeError(Code.COMMAND_TIMEOUT, "Office did not answer."))

    monkeypatch.setattr(AddinDocument, "write", silent)


@pytest.mark.parametrize("landed", [False, True])
def test_a_first_step_that_changes_nothing_does_not_hide_the_others(agent, office, folder, monkeypatch, landed):
    pane = office.open(agent.create(folder / "a.xlsx"))
    type_into(pane, "A1", 1)
    lose_next_answer(monkeypatch, landed)
    both = {"op": "set_values", "range": "Sheet1!A1", "values": [[1, 2]]}
    reply = agent.call("office_edit", document=pane.path, operations=[put("A1", 1), both])
    assert cells(pane) == ({"A1": 1, "B1": 2} if landed else {"A1": 1})
    assert reply.ok if landed else "unchanged" in reply.message


def test_a_read_back_that_cannot_be_understood_is_asked_for_again(agent, office, folder, monkeypatch):
    pane, send = office.open(agent.create(folder / "a.docx")), AddinDocument._send

    def garbled(document, command, seconds):
        answer = send(document, command, seconds)
        return answer | {"readings": [{}]} if command["kind"] == "write" else answer

    monkeypatch.setattr(AddinDocument, "_send", garbled)
    agent.edit(pane.path, say("Once"))
    assert lines(pane) == ["Once"]


def test_a_request_id_holds_when_a_synced_document_has_been_closed(agent, office, folder, onedrive):
    library = onedrive.library(folder / "Finance - Documents", "https://example.test/sites/Finance/Shared Documents")
    address = "https://example.test/sites/Finance/Shared%20Documents/a.docx"
    pane = office.open(path := agent.create(library / "a.docx"), url=address, fresh=True)
    first = agent.edit(path, say("Once"), request_id="r")
    path.write_bytes(pane.export())
    office.close(pane)
    assert agent.edit(path, say("Once"), request_id="r").edit == first.edit
    assert lines(path) == ["Once"]


def test_half_an_emoji_in_a_cell_does_not_bar_reading_or_replacing_it(agent, office, folder, portal):
    """`=LEFT("😀", 1)` gives one."""
    pane = office.open(agent.create(folder / "a.xlsx"), fresh=True)
    type_into(pane, "A1", r"\ud83d HALF")
    halve = """() => {
        const stringify = JSON.stringify;
        JSON.stringify = (data) => stringify(data, (_, v) => typeof v === "string" ? v.replace("HALF", "\\ud83d") : v);
    }"""
    portal.call(pane.page.evaluate, halve)
    assert agent.read(pane.path, "range", range="A1")["values"] == [["\\ud83d \ufffd"]]
    agent.edit(pane.path, put("A1", 1))
    assert cells(pane) == {"A1": 1}
    office.close(pane)


def test_a_very_long_timeout_is_usable(connect, office, folder):
    agent = connect(OFFICE_MCP_COMMAND_TIMEOUT_SECONDS=86_400)
    agent.edit(office.open(agent.create(folder / "a.xlsx")).path, put("A1", 1))


def test_a_client_that_leaves_does_not_cut_off_another_of_the_same_server(agent, office, folder, portal, monkeypatch):
    """Over SSE, each client runs the server's lifespan."""
    pane, request = office.open(agent.create(folder / "a.docx")), Connection.request

    def interrupted(connection, method, path, body=None, *seconds):
        if body and body["command"]["kind"] == "write":
            with portal.wrap_async_context_manager(Client(agent.client.server)):
                pass
        return request(connection, method, path, body, *seconds)

    monkeypatch.setattr(Connection, "request", interrupted)
    agent.edit(pane.path, say("Once"))
    assert lines(pane) == ["Once"]
