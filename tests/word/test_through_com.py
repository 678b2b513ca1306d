"""Word through COM, against the stand-in in this process. tests/windows crosses real COM."""

import io

import docx
import pytest
from docx.oxml.ns import qn

from office_mcp.selftest.case import cases_of, runs_on_com, was_misread
from office_mcp.selftest.projection import project
from office_mcp.selftest.projection.comparison import differences
from tests.hosts.com.object_model import ComRefusal
from tests.support.wordml import (
    bookmark,
    clause,
    commented,
    content,
    control,
    field,
    note,
    p,
    r,
    read,
    revision,
    row,
    table,
    write,
)

LONG = "The Supplier^ shall, " * 15 + "in time"
TAGGED = '<w:tag w:val="law"/><w:id w:val="5"/>'
BOX = (
    '<w:r><w:pict><shape xmlns="urn:schemas-microsoft-com:vml"><w:txbxContent>{}</w:txbxContent></shape></w:pict></w:r>'
)
SECTION = '<w:sectPr><w:pgSz w:w="12240" w:h="15840"/><w:pgMar w:top="1440" w:right="1440" w:bottom="1440" w:left="1440"/></w:sectPr>'  # noqa: E501


def cell(*blocks, properties=""):
    return f"<w:tc><w:tcPr>{properties}</w:tcPr>{''.join(blocks)}</w:tc>"


def merged():
    top = cell(p("Tall"), properties='<w:vMerge w:val="restart"/>') + cell(p("Upper"))
    below = cell(p(), properties="<w:vMerge/>") + cell(p("Lower"))
    nesting = cell(p("Ahead"), table(row("Inner", "")), p("Behind"), p("Further")) + cell(p("Corner"))
    return table(row("x", "y")).replace(
        row("x", "y"), "".join(f"<w:tr>{each}</w:tr>" for each in (top, below, nesting))
    )


def thorny(path):
    """Everything that makes Word's positions and paragraph counts differ from ours."""
    link = f'<w:hyperlink w:anchor="_Ref1">{r("linked words")}</w:hyperlink>'
    return write(
        path,
        clause(bookmark("_Ref1", "Scope of work")),
        p(
            "😀 See ",
            field(r"REF _Ref1 \r", "1"),
            r(" unseen", "<w:vanish/>"),
            " and 𝒳 ",
            revision("del", "old "),
            "fees.",
        ),
        p(
            "Under ",
            control("English", properties=TAGGED),
            " law, ",
            link,
            note(1),
            " apply ",
            commented(0, "here"),
            ".",
        ),
        p(r("Shouted title", "<w:caps/>"), BOX.format(p("Boxed words"))),
        table(row("", "Plain"), row(p("Two") + p("lines"), "")),
        p("Between"),
        merged(),
        p("First section ends", properties=SECTION),
        clause("Second clause"),
        p("Closing"),
        header="Draft terms",
        comments=["Why?"],
        footnotes=["<w:r><w:footnoteRef/></w:r>" + r(" Save for fraud.")],
    )


def replace(find, new, **more):
    return {"op": "replace_text", "find": find, "replace": new, **more}


def body(source):
    return docx.Document(io.BytesIO(content(source))).element.body


def bookmarked(source):
    """Each bookmark's current text."""
    found, inside = {}, {}
    for each in body(source).iter(*map(qn, ("w:bookmarkStart", "w:t", "w:bookmarkEnd"))):
        if each.tag == qn("w:bookmarkStart"):
            found[inside.setdefault(each.get(qn("w:id")), each.get(qn("w:name")))] = ""
        elif each.tag == qn("w:t"):
            found |= {name: found[name] + each.text for name in inside.values()}
        else:
            del inside[each.get(qn("w:id"))]
    return found


def prepared(case, agent, folder):
    path = agent.create(folder / "case.docx")
    if case.build:
        case.build(path)
    if case.setup:
        agent.edit(path, *case.setup)
    return path


def like_a_file(agent, com, path, operations, undo="exact", loses=(), **word):
    start = path.read_bytes()
    agent.edit(path, *operations)
    result = project("word", path.read_bytes())
    path.write_bytes(start)
    vars(document := com.open(path)).update(word)
    opened, preferences = project("word", document.export()), document.preferences
    receipt = agent.call("office_edit", plan=agent.preview(path, *operations).plan).succeeded()
    assert receipt.head["backend"] == "com" and project("word", document.export()) == result
    assert not was_misread(receipt.data["warnings"])
    assert len(document.Application.UndoRecord.names) == 1
    if undo != "none":
        agent.undo(path)
        assert differences(opened, project("word", document.export()), loses if undo == "lossy" else ()) == []
        assert document.preferences == preferences
    return document


@pytest.mark.parametrize("case", [pytest.param(c, id=c.name) for c in cases_of("word") if runs_on_com("word", c)])
def test_conformance(case, com, agent, folder, assumptions):
    like_a_file(agent, com, prepared(case, agent, folder), case.operations, case.undo, case.loses)


THORNY_EDITS = {
    "past a field, hidden text and a deletion": replace("𝒳 fees", "𝒴 costs"),
    "hidden text": replace("unseen", "secret", track=True),
    "inside a control": replace("English", "Scots"),
    "across a control, a link and a note": replace("law, linked words apply", "rule, those terms hold", track=True),
    "under a comment": replace("here", "there"),
    "capitals": replace("Shouted", "Quiet"),
    "all of a field": replace("See 1", "Compare"),
    "all of a field, tracked": {"op": "delete_text", "find": "See 1", "track": True},
    "a word between spaces": {"op": "delete_text", "find": "and", "story": "body"},
    "a text box": replace("Boxed", "Framed"),
    "a note's format": {"op": "format_text", "find": "fraud", "italic": True},
    "a note's second paragraph": {"op": "insert_paragraphs", "text": "More.", "story": "footnote:1"},
    "a header's second paragraph": {"op": "insert_paragraphs", "text": "More.", "story": "header", "track": True},
    "an empty cell": {"op": "set_cells", "table": 1, "row": 1, "column": 1, "values": [["Filled"]]},
    "beside a merged cell": replace("Lower", "Nether", track=True),
    "a nested table": replace("Inner", "Core"),
    "after a nested table": {"op": "format_paragraphs", "find": "Further", "align": "right", "track": True},
    "a paragraph before a table": {"op": "insert_paragraphs", "text": "One\nTwo", "after": "Between"},
    "a paragraph in a cell": {"op": "insert_paragraphs", "text": "Third", "after": "lines", "track": True},
    "Markdown in a cell": {"op": "insert_markdown", "markdown": "## Fees\n\n*Due*", "after": "Corner"},
    "a row of a merged table": {"op": "insert_rows", "table": 2, "values": [["a", "b"]]},
    "a nested row": {"op": "insert_rows", "table": 3, "values": [["a", "b"]]},
    "after a section break": {"op": "insert_paragraphs", "text": "New", "after": "First section"},
    "a section's last paragraph": {"op": "format_paragraphs", "find": "First section", "align": "center"},
    "ahead of a bookmark": {"op": "insert_paragraphs", "text": "Preamble", "before": 1},
    "a bookmark's last word": replace("work", "supply"),
    "moving a bookmark": {"op": "move_paragraphs", "paragraph": 1, "after": "Second clause"},
    "another kind of list": {"op": "set_list", "find": "Second clause", "kind": "roman"},
    "a footnote in a cell": {"op": "insert_footnote", "find": "Plain", "text": "Noted."},
    "a comment over cells' text": {"op": "add_comment", "find": "Upper", "text": "Check."},
}
OTHER_WORD = {"in_balloons": True, "shows_field_codes": True, "runs_xml_on": True, "codes_hide_results": True}
SENSITIVE = [
    "past a field, hidden text and a deletion",
    "across a control, a link and a note",
    "all of a field",
    "Markdown in a cell",
    "a footnote in a cell",
    "moving a bookmark",
]


@pytest.mark.parametrize(
    ("name", "word"),
    [pytest.param(name, {}, id=name) for name in THORNY_EDITS]
    + [pytest.param(name, OTHER_WORD, id=f"{name}, in another Word") for name in SENSITIVE],
)
def test_an_edit_finds_its_place(name, word, com, agent, folder, assumptions):
    document = like_a_file(agent, com, thorny(folder / "thorny.docx"), [THORNY_EDITS[name]], **word)
    assert bookmarked(document) == {"_Ref1": "Scope of work"}


def test_a_sentence_too_long_for_find_is_replaced(com, agent, folder):
    document = com.open(path := write(folder / "long.docx", p(LONG, ". Done.")))
    agent.edit(path, replace(LONG, "Gone"))
    assert read(document)["paragraphs"] == ["Gone. Done."]


def test_five_tracked_replacements_at_once_all_land(com, agent, folder):
    blocks = (p(r("due within thi", "<w:i/>"), r(f"rty ({n}) days", "<w:b/>")) for n in range(5))
    document = com.open(path := write(folder / "five.docx", *blocks))
    edits = [replace(f"thirty ({n})", f"sixty ({n})", track=True) for n in range(5)]
    assert all(
        call.result(120).ok for call in [agent.start("office_edit", document=path, operations=[e]) for e in edits]
    )
    assert read(document)["markup"] == [f"due within [-thirty][+sixty] ({n}) days" for n in range(5)]
    assert agent.read(path, "text")["paragraphs"][0]["text"] == "due within sixty (0) days"


def test_comments_survive_replacing_and_accepting_their_text(com, agent, folder):
    blocks = p(commented(0, revision("ins", "Added"))), "Old wording"
    document = com.open(path := write(folder / "talk.docx", *blocks, comments=["Why?"]))
    agent.edit(path, {"op": "reply_to_comment", "id": agent.read(path, "comments")["comments"][0]["id"], "text": "So."})
    agent.edit(path, {"op": "add_comment", "paragraph": 2, "text": "Reword."})
    agent.edit(path, {"op": "replace_text", "paragraph": 2, "replace": "New text", "track": True})
    agent.call("office_edit", plan=agent.preview(path, {"op": "accept_changes"}).plan).succeeded()
    found = read(document)
    assert found["markup"] == ["Added", "New text"]
    threads = {(each["text"], each["on"]) for each in found["comments"]}
    assert threads == {("Why?", "Added"), ("So.", "Added"), ("Reword.", "New text")}


def test_a_bookmark_stays_on_its_clause(com, agent, folder):
    document = com.open(path := write(folder / "marked.docx", "First", clause(bookmark("_Ref1", "Scope")), "Last"))
    agent.edit(path, {"op": "insert_paragraphs", "text": "Plain", "after": 1, "track": True})
    agent.edit(path, {"op": "insert_markdown", "markdown": "# Rich", "before": "Scope"})
    agent.edit(path, {"op": "insert_break", "kind": "next_page", "before": "Scope"})
    agent.edit(path, replace("Scope", "Services"))
    assert bookmarked(document) == {"_Ref1": "Services"}
    assert [each.get("number") for each in agent.read(path, "text")["paragraphs"] if each.get("number")] == ["1."]


def test_reads_agree_with_the_file_and_change_nothing(com, agent, folder):
    path = thorny(folder / "thorny.docx")
    reads = [("text", {}), ("text", {"offset": 10}), ("find", {"find": "e", "story": "body", "limit": 200})]
    reads += [("find", {"find": text}) for text in ("Shouted", "fraud", "Boxed", "old")]
    expected = [agent.read(path, view, **options) for view, options in reads]
    document = com.open(path)
    before = project("word", document.export()), document.preferences
    assert [agent.read(path, view, **options) for view, options in reads] == expected
    assert agent.call("office_read", document=path, view="find", options={"find": "x", "story": "footer"}).code
    assert (project("word", document.export()), document.preferences) == before
    assert not body(document).xpath(".//w:footerReference")


def test_a_document_of_many_tables_is_surveyed_from_one_copy(com, agent, folder):
    path = write(folder / "tables.docx", *(f"{table(row(f'c{n}', ''))}{p(f'p{n}')}" for n in range(40)))
    like_a_file(agent, com, path, [replace("c39", "Last"), replace("p38", "Late")])
    # Only the few tables around the edits are asked, for the neighbours that tell the undo which paragraph is meant.
    assert com.calls.count("Table.Rows") < 40


def test_a_small_edit_takes_only_its_own_paragraphs(com, agent, folder, monkeypatch):
    blocks = [*(f"P{n}" for n in range(200)), table(row("A", "B")), p(revision("del", "old"), "End")]
    document = com.open(path := write(folder / "long.docx", *blocks, header="Draft"))
    copied, flatten = [], document.content.flat_package
    monkeypatch.setattr(
        document.content, "flat_package", lambda some, part: copied.append(len(some)) or flatten(some, part)
    )
    assert agent.read(path, "text", offset=150, limit=2)["paragraphs"][0]["text"] == "P150"
    agent.edit(path, replace("P120", "Changed"))
    assert read(document)["paragraphs"][120] == "Changed"
    assert max(copied) <= 2 and "Document.WordOpenXML" not in com.calls


def test_the_selection_is_told_in_our_own_offsets(com, agent, folder):
    document = com.open(path := thorny(folder / "thorny.docx"))

    def select(first, last):
        text = "".join(unit.text[:1] or "\0" for unit in document.Content.units)
        document.Range(text.index(first), text.index(last) + len(last)).Select()
        found = agent.read(path, "selection")
        return [found[fact] for fact in ("text", "paragraph", "through", "start", "end")]

    assert select("fees", "English") == ["fees.\nUnder English", 2, 3, 21, 13]
    assert select("Behind", "Behi") == ["Behi", 18, 18, 0, 4]
    document.range_of(document.content.docx.sections[0].header._element, 0, 5).Select()
    assert agent.read(path, "selection")["text"] == "Draft"


def test_a_tracked_edit_is_signed_by_its_author_and_the_users_selection_stays(com, agent, folder):
    document = com.open(path := write(folder / "fees.docx", "Thirty days", table(row("A", "B")), "End"))
    document.Range(0, 6).Select()
    preferences, signed = document.preferences, {"author": "A. Lawyer"}
    rows = {"op": "insert_rows", "values": [["C", "D"]]}
    agent.edit(path, replace("days", "weeks", **signed), rows | signed)
    agent.edit(path, {"op": "add_comment", "find": "End", "text": "Why?"} | signed)
    assert set(body(document).xpath(".//@w:author")) == {"A. Lawyer"}
    assert agent.read(path, "comments")["comments"][0]["author"] == "A. Lawyer"
    assert document.preferences == preferences and agent.read(path, "selection")["text"] == "Thirty"


def test_a_change_that_word_signs_with_another_name_is_taken_back(com, agent, folder):
    document = com.open(path := write(folder / "fees.docx", "Thirty days"))
    document.content.author = lambda: "The Account"
    assert agent.refused(path, replace("days", "weeks", author="A. Lawyer")).code == "CHECK_FAILED"
    assert read(document)["markup"] == ["Thirty days"]


@pytest.mark.parametrize(
    ("operation", "label", "spared"),
    [
        (replace("one", "four", all=True, author="A. Lawyer"), "Range.Delete", 1),
        (replace("one", "four", all=True), "Range.InsertAfter", 1),
        (replace("one", "four", all=True), "Range.Delete", 0),
        ({"op": "insert_paragraphs", "text": "A\nB", "after": 1}, "Range.InsertAfter", 0),
        ({"op": "insert_markdown", "markdown": "# A\n\nB", "after": 1}, "Range.InsertXML", 0),
        ({"op": "insert_markdown", "markdown": "# A\n\nB", "after": 1}, "Range.Delete", 0),
        ({"op": "insert_markdown", "markdown": "# A\n\nB"}, "Range.InsertXML", 0),
        ({"op": "move_paragraphs", "paragraph": 1, "after": 2}, "Range.InsertXML", 0),
        ({"op": "move_paragraphs", "paragraph": 1, "after": 2}, "Range.Delete", 1),
        ({"op": "delete_paragraphs", "paragraph": 3}, "Paragraph.Format=", 0),
        ({"op": "format_text", "find": "two", "bold": True, "italic": True, "track": True}, "Font.Italic=", 0),
    ],
)
def test_a_refusal_half_way_leaves_the_document_and_the_users_settings(operation, label, spared, com, agent, folder):
    document = com.open(path := write(folder / "three.docx", "one two", "one three", "End"))
    before = read(document), document.preferences

    def refuse_once(called):
        if called == label and com.calls.count(label) == spared + 1:
            raise ComRefusal("This command is not available.", 0x800A11FD)

    com.before_call = refuse_once
    assert agent.refused(path, operation).code == "INVALID_OPERATION"
    assert (read(document), document.preferences) == before and not document.Application.UndoRecord.recording


def test_styles_are_found_in_a_german_word(com, agent, folder):
    document = com.open(path := write(folder / "german.docx", "Eins", "Zwei"))
    document.style_names = {"Normal": "Standard", "Heading 1": "Überschrift 1", "Heading 2": "Überschrift 2"}
    agent.edit(path, {"op": "format_paragraphs", "paragraph": 1, "style": "Heading 1"})
    agent.edit(path, {"op": "format_paragraphs", "paragraph": 2, "style": "Überschrift 2"})
    agent.edit(path, {"op": "define_style", "name": "Klausel", "bold": True})
    found = project("word", document.export())
    assert found["styled"] == {"Eins": "Heading 1", "Zwei": "Heading 2"}
    assert found["definitions"]["Klausel"][0] == "Normal"


def test_a_section_gets_a_header_of_its_own(com, agent, folder):
    path = write(folder / "parts.docx", "One", "Two", "Three", header="Shared")
    agent.edit(path, *({"op": "insert_break", "kind": "next_page", "before": text} for text in ("Two", "Three")))
    document = like_a_file(agent, com, path, [{"op": "set_header", "text": "Own", "section": 2}], undo="none")
    sections = docx.Document(io.BytesIO(document.export())).sections
    assert [each.header.paragraphs[0].text for each in sections] == ["Shared", "Own", "Shared"]


def test_a_thread_is_answered_resolved_and_deleted(com, agent, folder):
    document = com.open(path := write(folder / "talk.docx", p(commented(0, "Cap")), comments=["Too high."]))

    def do(op, **arguments):
        id = agent.read(path, "comments")["comments"][0]["id"]
        agent.call("office_edit", plan=agent.preview(path, {"op": op, "id": id, **arguments}).plan).succeeded()
        return [(each["text"], each["reply"], each["resolved"]) for each in read(document)["comments"]]

    assert do("reply_to_comment", text="Why?") == [("Too high.", False, False), ("Why?", True, False)]
    agent.undo(path)
    assert do("resolve_comment") == [("Too high.", False, True)]
    assert do("delete_comment") == []


@pytest.mark.parametrize("case", [pytest.param(c, id=c.name) for c in cases_of("word") if c.not_on_com])
def test_what_com_cannot_do_is_refused_before_writing(case, com, agent, folder):
    document = com.open(path := prepared(case, agent, folder))
    assert agent.refused(path, *case.operations).code == "UNSUPPORTED_OPERATION"
    assert document.Application.UndoRecord.names == []
