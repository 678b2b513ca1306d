"""Updating fields, captions and tables of contents."""

import docx
import pytest

from office_mcp.selftest.cases.word.markup import level, p
from tests.support.packages import parts_of
from tests.support.pictures import pdf_texts
from tests.support.quick import skip_in_quick_tier
from tests.support.wordml import bookmark, clause, field, write

BEGIN, SEPARATE, END = (f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end"))


def heading(text, level=1):
    return p(text, properties=f'<w:outlineLvl w:val="{level - 1}"/>')


def texts(agent, path):
    return [each["text"] for each in agent.read(path, "text")["paragraphs"]]


def words_contents(*lines):
    """As Word stores a table of contents: in a control, with the field's end in a paragraph of its own."""
    code = r'<w:r><w:instrText> TOC \o "1-3" \h \z \u </w:instrText></w:r>'
    paragraphs = [p(BEGIN, code, SEPARATE, lines[0]), *map(p, lines[1:]), p(END)]
    return f"<w:sdt><w:sdtPr/><w:sdtContent>{''.join(paragraphs)}</w:sdtContent></w:sdt>"


@pytest.fixture
def without_layout(connect, tmp_path):
    return connect(OFFICE_MCP_LIBREOFFICE=str(tmp_path / "absent"))


def test_every_kind_of_number_and_reference_is_worked_out(agent, folder):
    path = write(
        folder / "a.docx",
        heading("One"),
        p(bookmark("First", "Figure ", field(r"SEQ Figure \* ARABIC", "?"))),
        p(
            field(r"SEQ figure \* ROMAN", "9"),
            " ",
            field(r"SEQ Figure \c", "9"),
            " ",
            field(r"SEQ Table \r 5 \* alphabetic", "9"),
        ),
        p(field(r"SEQ Step \s 1", "9"), field(r"SEQ Step \s 1", "9")),
        heading("Two"),
        p(field(r"SEQ Step \s 1", "9"), '<w:fldSimple w:instr="SEQ Figure"><w:r><w:t>9</w:t></w:r></w:fldSimple>'),
        clause(bookmark("Cap", "The cap")),
        p(field(r"REF First \h \* Upper", "x"), " ", field(r"REF Cap \r \h", "7"), " ", field("TITLE", "old")),
        p(field(r"REF Gone \h", "kept"), " ", field(r"REF Cap \p", "below")),
        p(field("SEQ Other", "7").replace('"begin"', '"begin" w:fldLock="1"')),
    )
    before = path.read_bytes()
    plan = agent.preview(path, {"op": "set_properties", "title": "New"}, {"op": "update_fields"})
    assert path.read_bytes() == before
    assert plan.kinds("warnings") == ["cross_reference_broken", "field_needs_update"]
    agent.call("office_edit", plan=plan.plan).succeeded()
    assert texts(agent, path) == [
        "One",
        "Figure 1",
        "II 2 e",
        "12",
        "Two",
        "13",
        "The cap",
        "FIGURE 1 1 New",
        "kept below",
        "7",
    ]
    assert agent.edit(path, {"op": "update_fields"}).data["changes"][0]["count"] == 0


def test_a_relative_number_leaves_out_the_levels_that_it_shares(agent, folder):
    def item(depth, *parts):
        return p(*parts, properties=f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="90"/></w:numPr>')

    references = field(r"REF A \r \w", "(c)"), " ", field(r"REF A \w", "(c)"), " ", field(r"REF A \w", "(a)")
    blocks = item(0, "One"), item(1, bookmark("A", "Target")), item(1, *references)
    path = write(folder / "a.docx", *blocks, levels=level(0) + level(1, "lowerLetter", "(%2)"))
    agent.edit(path, {"op": "update_fields"})
    assert texts(agent, path)[2] == "(a) 1(a) (a)"


def test_a_new_caption_renumbers_later_ones_as_tracked_changes(agent, folder):
    path = write(folder / "a.docx", "Intro", "See ", "End")
    agent.edit(
        path,
        {"op": "insert_table", "values": [["A"]], "caption": "Late", "bookmark": "Late", "after": "See"},
        {"op": "insert_cross_reference", "find": "See ", "bookmark": "Late", "shows": "text"},
    )
    before = texts(agent, path)
    assert before[1:3] == ["See Table 1", "Table 1. Late"]
    agent.edit(path, {"op": "insert_caption", "label": "Table", "text": "Early", "after": 1, "track": True})
    assert texts(agent, path)[1:4] == ["Table 1. Early", "See Table 2", "Table 2. Late"]
    agent.edit(path, {"op": "reject_changes"})
    assert texts(agent, path) == before


@pytest.mark.parametrize("track", [False, True])
def test_without_a_layout_no_page_number_is_made_up(without_layout, folder, track):
    agent = without_layout
    path = write(folder / "a.docx", words_contents("Old", "Older"), heading("One"), heading("Two", 2), "Text")
    receipt = agent.edit(path, {"op": "update_fields", "track": track})
    assert "field_needs_update" in receipt.kinds("warnings")
    assert "pages_from" not in receipt.data["changes"][0]
    if track:
        agent.edit(path, {"op": "accept_changes"})
    assert [each for each in texts(agent, path) if each] == ["One\t", "Two\t", "One", "Two", "Text"]
    body = docx.Document(path).element.body
    assert len(body.xpath(".//w:fldChar[@w:dirty]")) == 1
    assert len(body.xpath(".//w:fldChar[@w:fldCharType='begin']")) == len(
        body.xpath(".//w:fldChar[@w:fldCharType='end']")
    )
    assert track or len(body.xpath("w:sdt//w:hyperlink")) == 2


def test_page_numbers_follow_each_sections_numbering_and_an_export_has_new_headings(agent, folder):
    skip_in_quick_tier("LibreOffice")
    path = agent.create(folder / "a.docx")
    agent.edit(
        path,
        {"op": "insert_markdown", "markdown": "Title\n\n# Preface {.newpage}\n\n# One\n\n# Two\n\nLate"},
        {"op": "insert_table_of_contents", "after": 1},
        {"op": "insert_break", "kind": "next_page", "before": 7},
        {"op": "insert_break", "kind": "odd_page", "before": 9},
        {"op": "set_page", "section": 1, "page_number_format": "lower_roman"},
        {"op": "set_page", "section": 2, "first_page_number": 1},
    )
    assert texts(agent, path)[1:4] == ["Preface\tii", "One\t1", "Two\t3"]

    agent.edit(path, {"op": "format_paragraphs", "find": "Late", "style": "Heading 1"})
    before = parts_of(path.read_bytes())
    reply = agent.call("office_export", document=path, target=folder / "a.pdf").succeeded()
    assert reply.kinds("changes") == ["fields_updated"] and "Late" in pdf_texts(folder / "a.pdf")[0]
    assert parts_of(path.read_bytes()) == before


def test_what_cannot_be_worked_out_is_left_whole_and_named(agent, folder):
    path = write(
        folder / "a.docx",
        p(bookmark("First", field("SEQ Figure", "?"))),
        p(field("SEQ Figure First", "1")),
        p(field("SEQ Figure", "?")),
        p(bookmark("Claim", "Let ", "<m:oMath><m:r><m:t>x</m:t></m:r></m:oMath>", " be")),
        p(field("REF Claim", "old")),
        p(field("=SUM(ABOVE)", "5"), field("FILENAME", "b.docx"), field("First", "7")),
    )
    reply = agent.edit(path, {"op": "update_fields", "pages": False})
    assert texts(agent, path) == ["1", "1", "2", "Let  be", "old", "5b.docx7"]
    (warning,) = reply.data["warnings"]
    codes = ["SEQ Figure First", "REF Claim", "=SUM(ABOVE)", "FILENAME", "First"]
    assert [each["code"] for each in warning["fields"]] == codes
