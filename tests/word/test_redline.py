"""Comparing with a revised document, and combining reviewers' copies."""

import shutil

import docx
import pytest
from PIL import Image

from tests.support.packages import new_findings
from tests.support.redlines import marked_words, resolved
from tests.support.wordml import (
    bookmark,
    clause,
    commented,
    content,
    control,
    field,
    level,
    note,
    p,
    r,
    read,
    revision,
    row,
    table,
    write,
)

MOVED = "Notices are given in writing."


def redline(agent, original, revised, **arguments):
    before = original.read_bytes()
    reply = agent.edit(original, {"op": "redline", "revised": str(revised), **arguments})
    return reply, before


def assert_holds(result, original, revised):
    assert resolved(result, accept=True) == resolved(revised, accept=True)
    assert resolved(result, accept=False) == resolved(original, accept=False)


def markup(agent, path, story="body"):
    return [each["text"] for each in agent.read(path, "text", version="markup", story=story)["paragraphs"]]


def warning(reply, kind):
    return next(each for each in reply.data["warnings"] if each["kind"] == kind)


def test_every_kind_of_difference_is_tracked_word_by_word(agent, folder):
    original = write(
        folder / "sent.docx",
        clause(bookmark("_Ref1", MOVED)),
        clause("The ", r("Supplier", "<w:b/>"), " provides the Services.", note(1)),
        clause("Pay within thi", "rty (30) days. Interest runs at four per cent."),
        p("See clause ", field(r"REF _Ref1 \r", "1"), " and the law of ", control("England"), "."),
        table(row("Item", "Price"), row("Support", "1,200"), row("Travel costs", "at cost")),
        "Signed.",
        header="Draft agreement",
        footnotes=["As amended in May."],
    )
    revised = write(
        folder / "returned.docx",
        clause("The ", r("Supplier", "<w:i/>"), " provides the Services.", note(1)),
        clause("Pay within sixty (60) days."),
        clause("Interest runs at four per cent."),
        clause(bookmark("_Ref1", MOVED)),
        p("See clause ", field(r"REF _Ref1 \r", "4"), " and the law of ", control("Scotland"), "."),
        table(row("Item", "Price", "Unit"), row("Support", "1,500", "month")),
        p(commented(0, "Signed.")),
        p("By ", control("the Customer", properties='<w:tag w:val="party"/>'), note(2)),
        header="Final agreement",
        footnotes=["As amended in June.", "In counterparts."],
        comments=["By whom?"],
    )
    reply, before = redline(agent, original, revised, author="Them")
    assert_holds(original.read_bytes(), before, revised.read_bytes())
    assert not new_findings(before, original.read_bytes())
    assert markup(agent, original)[2:6] == [
        "Pay within {--thirty--}{++sixty++} ({--30--}{++60++}) days.{-- --}{++¶++}",
        "Interest runs at four per cent.",
        f"{{++{MOVED}¶++}}",
        "See clause {--1--}{++4++} and the law of {--England--}{++Scotland++}.",
    ]
    assert markup(agent, original, "footnote:1") == ["As amended in {--May--}{++June++}."]
    assert markup(agent, original, "header") == ["{--Draft--}{++Final++} agreement"]
    types = reply.data["changes"][0]["types"]
    assert (types["move"], types["formatting"], types["row_deletion"], types["cell_insertion"]) == (1, 1, 1, 2)
    assert [each["text"] for each in agent.read(original, "comments")["comments"]] == ["By whom?"]
    assert "not_tracked" not in reply.kinds("warnings")
    for verb, wanted in (("accept", revised.read_bytes()), ("reject", before)):
        copy = shutil.copyfile(original, folder / f"{verb}.docx")
        agent.edit(copy, {"op": f"{verb}_changes"})
        assert resolved(copy.read_bytes(), accept=True) == resolved(wanted, accept=True)
        assert [each["text"] for each in agent.read(copy, "bookmarks")["bookmarks"] or [{"text": MOVED}]] == [MOVED]
        assert b"customXml" not in docx.Document(copy).part.blob


def test_pictures_links_sections_and_new_headers(agent, folder):
    def build(name, colour, later):
        Image.new("RGB", (8, 8), colour).save(folder / "logo.png")
        document = docx.Document()
        document.add_paragraph("Cover")
        document.add_picture(str(folder / "logo.png"))
        if later:
            document.add_section().header.is_linked_to_previous = False
            document.sections[1].header.paragraphs[0].text = "Schedule"
            document.sections[1].left_margin = 300_000
        document.add_paragraph("Visit our site.", style="List Number" if later else None)
        document.save(folder / name)
        agent.edit(folder / name, {"op": "add_link", "find": "site", "address": f"https://example.com/{colour}"})
        return (folder / name).read_bytes()

    one, other = build("one.docx", "red", False), build("other.docx", "blue", True)
    for first, second in ((one, other), (other, one)):
        (folder / "one.docx").write_bytes(first)
        (folder / "other.docx").write_bytes(second)
        redline(agent, folder / "one.docx", folder / "other.docx")
        assert_holds((folder / "one.docx").read_bytes(), first, second)
        assert not new_findings(first, (folder / "one.docx").read_bytes())
        assert marked_words((folder / "one.docx").read_bytes()) <= 3


def test_pending_changes_stay_and_what_cannot_be_tracked_is_named(agent, folder):
    original = write(
        folder / "a.docx", clause("Capped at ", revision("del", "all"), revision("ins", "half of"), " fees.")
    )
    revised = write(folder / "b.docx", clause("Capped at twice of ", revision("ins", "the "), "fees."), levels=level(0))
    agent.edit(revised, {"op": "define_style", "name": "Normal", "font_size": 14})
    reply, before = redline(agent, original, revised, author="Us")
    assert_holds(original.read_bytes(), before, revised.read_bytes())
    changes = [
        (each["author"] == "Us", each["type"], each["text"]) for each in agent.read(original, "changes")["changes"]
    ]
    assert [each[1:] for each in changes if each[0]] == [
        ("deletion", "half"),
        ("insertion", "twice"),
        ("insertion", " the"),
    ]
    assert (False, "deletion", "all") in changes
    assert {"earlier_changes_kept", "revised_changes_accepted"} <= set(reply.kinds("warnings"))
    assert warning(reply, "not_tracked")["differences"] == [{"what": "style_definitions", "names": ["Normal"]}]
    assert "nothing_changed" in redline(agent, original, revised)[0].kinds("warnings")
    assert (
        agent.refused(original, {"op": "redline", "revised": str(agent.create(folder / "x.xlsx"))}).code
        == "INVALID_ARGUMENT"
    )


def test_references_that_the_revision_renumbered_raise_no_warning(agent, folder):
    original = write(folder / "a.docx", clause("Fees are due."), clause("Section 1 survives the end."))
    revised = write(folder / "b.docx", *map(clause, ("Wholly new.", "Fees are due.", "Section 2 survives the end.")))
    reply, _ = redline(agent, original, revised)
    assert reply.kinds("effects") == ["clauses_renumbered"] and not reply.data["warnings"]


def test_a_difference_that_cannot_be_tracked_is_refused(agent, folder):
    original = write(folder / "a.docx", "Terms.", "End.")
    revised = write(folder / "b.docx", "Terms.", '<w:altChunk r:id="rId99"/>', "End.")
    before = original.read_bytes()
    assert agent.refused(original, {"op": "redline", "revised": str(revised)}).code == "UNSUPPORTED_OPERATION"
    assert original.read_bytes() == before


def test_a_previewed_redline_is_undone_after_later_work(agent, folder):
    original, revised = (
        write(folder / "a.docx", "Pay in May.", "End."),
        write(folder / "b.docx", "Pay in June.", "New.", "End."),
    )
    plan = agent.preview(original, {"op": "redline", "revised": str(revised)}).plan
    edit = agent.call("office_edit", plan=plan).succeeded().edit
    agent.edit(original, {"op": "replace_text", "find": "End", "replace": "Signed", "author": "Us"})
    revised.unlink()
    agent.undo(edit=edit)
    assert read(original)["markup"] == ["Pay in May.", "[-End][+Signed]."]


def test_undo_spares_what_was_written_in_a_new_row(agent, folder):
    original = write(folder / "a.docx", table(row("Support", "9")), "End.")
    reply, _ = redline(agent, original, write(folder / "b.docx", table(row("Support", "9"), row("Travel", "")), "End."))
    agent.edit(original, {"op": "set_cells", "table": 1, "row": 2, "column": 2, "values": [["7"]], "track": False})
    assert agent.call("office_undo", edit=reply.edit).code == "CONFLICT"


def test_reviewers_keep_their_names_and_comments_and_conflicts_are_listed(agent, folder):
    texts = ["Pay within thirty days.", "The cap is the Fees.", "Either party may end this at will.", "Signed today."]
    base, anna, ben = (write(folder / f"{name}.docx", *map(clause, texts)) for name in ("base", "anna", "ben"))
    agent.edit(
        anna,
        {"op": "replace_text", "find": "thirty", "replace": "sixty", "author": "Anna"},
        {"op": "replace_text", "find": "the Fees", "replace": "twice the Fees", "author": "Anna"},
        {"op": "replace_text", "find": "Signed", "replace": "Agreed", "author": "Her trainee"},
        {"op": "delete_paragraphs", "find": "at will", "author": "Anna"},
        {"op": "add_comment", "find": "cap", "text": "Too low.", "author": "Anna"},
    )
    comment = agent.read(anna, "comments")["comments"][0]["id"]
    agent.edit(anna, {"op": "reply_to_comment", "id": comment, "text": "Agreed.", "author": "Her trainee"})
    agent.edit(
        ben,
        {"op": "replace_text", "find": "thirty", "replace": "ten"},
        {"op": "replace_text", "find": "the Fees", "replace": "twice the Fees"},
        {"op": "replace_text", "find": "at will", "replace": "for cause"},
        {"op": "add_comment", "find": "Pay", "text": "Cash flow.", "author": "Ben"},
    )
    before = base.read_bytes()
    reply = agent.edit(
        base, {"op": "combine_reviews", "copies": [{"revised": str(anna)}, {"revised": str(ben), "author": "Ben"}]}
    )
    assert resolved(base.read_bytes(), accept=False) == resolved(before, accept=False)
    assert not new_findings(before, base.read_bytes())
    inserted = [
        (each["author"], each["text"]) for each in agent.read(base, "changes")["changes"] if each["type"] == "insertion"
    ]
    assert inserted == [
        ("Anna", "sixty"),
        ("Ben", "ten"),
        ("Anna", "twice "),
        ("Ben", "for cause"),
        ("Her trainee", "Agreed"),
    ]
    first, second = warning(reply, "conflicts")["places"]
    assert first["clause"] == "1." and first["proposals"] == [
        {"author": "Anna", "deletes": "thirty", "inserts": "sixty"},
        {"author": "Ben", "deletes": "thirty", "inserts": "ten"},
    ]
    assert [each["author"] for each in second["proposals"]] == ["Anna", "Ben"]
    threads = agent.read(base, "comments")["comments"]
    assert [(each["author"], [reply["text"] for reply in each.get("replies", [])]) for each in threads] == [
        ("Ben", []),
        ("Anna", ["Agreed."]),
    ]


@pytest.mark.parametrize("route", ["office", "com"])
def test_an_open_document_takes_a_redline_of_its_paragraphs(route, request, folder):
    host, agent = request.getfixturevalue(route), request.getfixturevalue("agent")
    original = write(
        folder / "a.docx", clause("Pay in May."), clause("No refunds are given."), table(row("1,200")), "End."
    )
    revised = write(
        folder / "b.docx", clause("New terms apply here."), clause("Pay in June."), table(row("1,500")), "End.", "More."
    )
    wider = write(
        folder / "c.docx", clause("Pay in May."), clause("No refunds are given."), table(row("1,200"), row("9")), "End."
    )
    before, opened = original.read_bytes(), host.open(original)
    assert agent.refused(original, {"op": "redline", "revised": str(wider)}).code == "UNSUPPORTED_OPERATION"
    reply = agent.edit(original, {"op": "redline", "revised": str(revised), "author": "Them"})
    assert reply.head["backend"] != "file"
    assert_holds(content(opened), before, revised.read_bytes())
    agent.undo(original)
    assert resolved(content(opened), accept=True) == resolved(before, accept=True)
    agent.edit(
        original, {"op": "insert_paragraphs", "after": "No refunds", "text": "(a) Nor later.", "style": "Normal"}
    )
    assert agent.read(original, "find", find="later")["matches"][0]["clause"] == "2(a)"
    assert [each.get("clause") for each in agent.read(original, "text")["paragraphs"][:3]] == [None, None, "2(a)"]


@pytest.mark.parametrize("verb", ["accept", "reject"])
def test_changes_resolved_in_one_call_end_as_in_separate_calls(agent, folder, verb):
    texts = [f"Clause {number} says the Supplier keeps records." for number in range(8)]
    edited = [each.replace("keeps", f"shreds {n}") for n, each in enumerate(texts) if n != 2]
    together = write(folder / "a.docx", *texts)
    redline(agent, together, write(folder / "b.docx", *edited[:4], "Something wholly new.", *edited[4:]))
    apart, last = shutil.copyfile(together, folder / "c.docx"), agent.read(together, "changes")["changes"][-1]["id"]
    choices = [{"paragraph": 1}, {"ids": [last]}, {"paragraph": 1}, *({"paragraph": n} for n in (3, 4, 6, 5, 2))]
    operations = [{"op": f"{verb}_changes", **each} for each in choices]
    assert agent.refused(together, *operations, operations[1]).message.startswith("Operation 9:")
    counts = [each["count"] for each in agent.edit(together, *operations).data["changes"]]
    assert counts == [agent.edit(apart, each).data["changes"][0]["count"] for each in operations]
    assert markup(agent, together) == markup(agent, apart)
