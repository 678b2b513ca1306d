"""A workbook's preview names what it would make stale in documents that are not in the call."""

import shutil

import docx
import pptx
import pytest
from pptx.util import Inches

from office_mcp.engine.transaction import consequences
from office_mcp.links import discovery
from tests.links.linking import TEXTS, link, states
from tests.support.small_edits import say

RISE = {"op": "set_values", "range": "Sheet1!B2", "values": [[1_260_000]]}


@pytest.fixture
def report(agent, folder, book):
    document = docx.Document()
    document.add_paragraph("It was a fair month. Revenue was 1.20m in all. Costs were 850,000.")
    table = document.add_table(4, 3)
    for row, texts in zip(table.rows, TEXTS, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    document.save(path := folder / "Report.docx")
    agent.edit(
        path,
        link("figure", book, "Revenue", find="1.20m", name="Revenue"),
        link("figure", book, "Sheet1!B3", find="850,000", paragraph=1, name="Costs"),
        link("table", book, "Sheet1!A1:C4", table=1, name="Table"),
    )
    return path


@pytest.fixture
def deck(agent, folder, book):
    slides = pptx.Presentation()
    for text in ("Welcome", "Revenue reached 1.2m"):
        box = slides.slides.add_slide(slides.slide_layouts[6]).shapes.add_textbox(0, 0, Inches(5), Inches(1))
        box.text_frame.text = text
    (folder / "board").mkdir()
    slides.save(path := folder / "board/Board.pptx")
    agent.edit(path, link("figure", book, "Revenue", slide=2, find="1.2m", name="Revenue"))
    return path


def linked(agent, book, *operations, **arguments):
    return agent.preview(book, *operations, **arguments).data.get("linked_documents")


def test_sentences_and_slides_are_named_and_the_offered_operations_refresh_them(agent, book, report, deck):
    preview = agent.preview(book, RISE)
    found = preview.data["linked_documents"]
    places = {each["document"]: each["places"] for each in found["affected"]}
    figure, table = places[str(report)]
    assert (figure["sentence"], figure["paragraph"]) == ("Revenue was 1.20m in all.", 1)
    assert (figure["shows"], figure["expected"]) == ("1.20m", "1.26m")
    assert table["rows_new"] == [["Revenue", "1,260,000", "1,180,000"]]
    assert [(each["slide"], each["sentence"]) for each in places[str(deck)]] == [(2, "Revenue reached 1.2m")]
    assert [(each["kind"], each["count"]) for each in preview.data["warnings"]] == [("links_made_stale", 3)]

    assert linked(agent, book, RISE, *found["refresh"]) is None
    edit = agent.edit(book, RISE, *found["refresh"], expect=["links_current"])
    assert "Revenue was 1.26m" in docx.Document(report).element.xpath("string(.)")
    assert pptx.Presentation(deck).slides[1].shapes[0].text_frame.text == "Revenue reached 1.3m"

    # The plan is of the workbook alone.
    agent.undo(edit=edit.edit)
    deck.unlink()
    agent.edit(report, {"op": "unlink", "all": True})
    agent.call("office_edit", plan=preview.plan).succeeded()


def test_only_what_this_edit_changes_is_named(agent, book, report, deck):
    assert linked(agent, book, {"op": "insert_rows", "sheet": "Sheet1", "at": 1, "count": 2}) is None
    rounded_away = linked(agent, book, RISE | {"values": [[1_200_400]]})
    assert [each["link"] for document in rounded_away["affected"] for each in document["places"]] == ["Table"]

    agent.edit(book, RISE)
    assert ("Revenue", "stale") in states(agent, deck)
    assert linked(agent, book, RISE | {"range": "Sheet1!H9"}) is None
    broken = linked(agent, book, {"op": "delete_name", "name": "Revenue", "force": True})
    assert {each["state"] for document in broken["affected"] for each in document["places"]} == {"source_missing"}
    assert "refresh" not in broken


def test_what_cannot_be_read_or_written_is_said_and_spoils_nothing(agent, folder, book, report, deck, tmp_path_factory):
    agent.create(secret := folder / "Secret.docx", password="open-sesame")
    (folder / "Broken.pptx").write_bytes(b"PK\x03\x04 and no more")
    shutil.copy(report, outside := tmp_path_factory.mktemp("outside") / "Outside.docx")
    (folder / "Shortcut.docx").symlink_to(outside)
    agent.edit(deck, {"op": "set_permissions", "access": "read"})

    preview = agent.preview(book, RISE, password="open-sesame")
    found = preview.data["linked_documents"]
    assert found["not_checked"] == [{"document": str(secret), "reason": "It is encrypted."}]
    refusals = {each["document"]: "cannot_refresh" in each for each in found["affected"]}
    assert refusals == {str(report): False, str(deck): True}
    assert found["refresh"] == [{"document": str(report), "op": "refresh_links", "links": ["Revenue", "Table"]}]
    agent.call("office_edit", plan=preview.plan).succeeded()


def test_the_search_is_cached_and_says_when_it_stopped(agent, book, report, monkeypatch):
    assert linked(agent, book, RISE)["affected"]
    monkeypatch.setattr(discovery, "read_saved_links", lambda path: 1 / 0)
    assert linked(agent, book, RISE)["affected"]

    monkeypatch.setattr(consequences, "CHECK_SECONDS", 0)
    assert [each["document"] for each in linked(agent, book, RISE)["not_checked"]] == [str(report)]
    report.write_bytes(report.read_bytes() + b" ")
    assert linked(agent, book, RISE) == {"stopped": "Checking linked documents failed unexpectedly."}
    monkeypatch.setattr(discovery, "MOST_ENTRIES", 1)
    assert "limit of 1 files and folders" in linked(agent, book, RISE)["stopped"]


def test_a_link_that_an_open_document_has_not_saved_is_found(office, agent, folder, book):
    agent.edit(path := agent.create(folder / "Open.docx"), say("Revenue was 1.20m."))
    office.open(path)
    office.open(book)
    agent.edit(path, link("figure", book, "Revenue", find="1.20m"))
    (affected,) = linked(agent, book, RISE)["affected"]
    assert (affected["document"], affected["places"][0]["expected"]) == (str(path), "1.26m")
