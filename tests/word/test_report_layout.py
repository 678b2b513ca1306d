"""Sections, watermarks, table looks, protection, house templates and joined documents."""

import docx
from docx.enum.section import WD_ORIENTATION
from docx.shared import Pt, RGBColor

from office_mcp.word.package.protection import legacy_key
from tests.support.packages import new_findings
from tests.support.shared import SHARED
from tests.support.wordml import field, write


def op(name, /, **arguments):
    return {"op": name, **arguments}


def created(agent, path, markdown):
    agent.edit(agent.create(path), op("insert_markdown", markdown=markdown))
    return path


def is_valid(before, path):
    return not (SHARED / "schemas").exists() or new_findings(before, path.read_bytes()) == []


def right_stops(path):
    return [
        round(each.header.paragraphs[0].paragraph_format.tab_stops[-1].position.pt)
        for each in docx.Document(path).sections
    ]


def test_a_landscape_part_has_a_header_that_fits_and_can_be_joined_again(agent, folder):
    path = created(agent, folder / "a.docx", "One\n\nWide\n\nThree")
    before = path.read_bytes()
    agent.edit(path, op("set_header", text="Old\tRight"), op("set_watermark", text="DRAFT"))
    turn = agent.edit(path, op("set_page", paragraph="Wide", through="Wide", orientation="landscape"))
    assert right_stops(path) == [451, 698, 451]

    agent.edit(path, op("replace_text", find="One", replace="First"))
    agent.undo(edit=turn.edit)
    assert right_stops(path) == [451] and [each.text for each in docx.Document(path).paragraphs] == [
        "First",
        "Wide",
        "Three",
    ]

    agent.edit(path, op("set_page", paragraph="Wide", orientation="landscape"), op("set_header", text="New\tRight"))
    assert right_stops(path) == [451, 698]
    assert [each["text"] for each in agent.read(path, "objects", kind="watermark")["objects"]] == ["DRAFT", "DRAFT"]
    assert is_valid(before, path)

    agent.edit(path, op("delete_section_break", keep="previous"), op("set_watermark", text=""))
    assert right_stops(path) == [451] and docx.Document(path).sections[0].orientation == WD_ORIENTATION.PORTRAIT
    assert agent.read(path, "objects", kind="watermark")["objects"] == []
    assert agent.refused(path, op("delete_section_break")).code == "ITEM_NOT_FOUND"


def test_a_removed_section_break_comes_back_with_its_header_after_later_work(agent, folder):
    path = created(agent, folder / "a.docx", "One\n\nTwo\n\nThree\n\nFour")
    agent.edit(path, op("insert_break", kind="next_page", after=1), op("set_footer", text="Both"))
    agent.edit(path, op("set_header", text="First", section=1), op("set_header", text="Second", section=2))
    removal = agent.edit(path, op("delete_section_break"))
    assert [each["was"] for each in removal.data["effects"] if each["kind"] == "header_removed"] == ["First"]
    agent.edit(path, op("replace_text", find="Four", replace="Later"))
    agent.undo(edit=removal.edit)
    shown = [(each.header.paragraphs[0].text, each.footer.paragraphs[0].text) for each in docx.Document(path).sections]
    assert shown == [("First", "Both"), ("Second", "Both")]


def test_a_tracked_removal_of_a_section_break_leaves_no_paragraph_of_its_own(agent, folder):
    def state():
        document = docx.Document(path)
        shown = [(each.text, each.style.name) for each in document.paragraphs]
        return shown, len(document.sections), len(document.element.xpath("//w:ins | //w:del"))

    path = created(agent, folder / "a.docx", "> One\n\n# Two {.landscape}\n\nThree")
    paragraphs = [("One", "Quote"), ("Two", "Heading 1"), ("Three", "Normal")]
    assert state() == (paragraphs, 2, 0)
    removal = agent.edit(path, op("delete_section_break", track=True))
    for resolve, sections in (("reject_changes", 2), ("accept_changes", 1)):
        agent.edit(path, op(resolve))
        assert state() == (paragraphs, sections, 0)
        agent.undo(path)
    agent.edit(path, op("set_properties", title="Later"))
    agent.undo(edit=removal.edit)
    assert state() == (paragraphs, 2, 0)


def test_page_set_up_and_table_formats_are_tracked(agent, folder):
    def state():
        document = docx.Document(path)
        marks = len(document.element.xpath("//w:sectPrChange | //w:tblPrChange | //w:tcPrChange | //w:trPrChange"))
        formats = document.element.xpath("//w:tbl/w:tblPr/w:jc/@w:val | //w:body/w:sectPr/w:pgNumType/@w:start")
        return document.sections[0].orientation, right_stops(path), formats, marks

    path = created(agent, folder / "a.docx", "One\n\n| a |\n|---|\n| 1 |\n\nEnd")
    agent.edit(path, op("set_header", text="Left\t\tRight"), op("set_tracking", on=True))
    before, earlier = path.read_bytes(), state()
    page = op("set_page", orientation="landscape", first_page_number=3)
    edit = agent.edit(path, page, op("format_table", align="center", fill_color="red", row=2, widths=[90]))
    assert not edit.kinds("warnings") and is_valid(before, path)
    agent.edit(path, op("accept_changes"))
    assert state() == (WD_ORIENTATION.LANDSCAPE, [698], ["center", "3"], 0)
    agent.undo(path)
    agent.edit(path, op("reject_changes"))
    assert state() == earlier
    agent.undo(path)
    agent.edit(path, op("set_properties", title="Later"))
    agent.undo(edit=edit.edit)
    assert state() == earlier


def test_a_table_style_shows_and_only_numbers_are_aligned(agent, folder):
    path = agent.create(folder / "a.docx")
    before = path.read_bytes()
    rows = [
        ["Year", "Fee", "Change", "Code", "Date"],
        [2026, "£1,200.50", "(4.5%)", "A1", "2026-01-31"],
        [2027, "n/a", "-3", "7", ""],
    ]
    agent.edit(
        path,
        op("insert_table", values=rows, align_numbers=True),
        op("format_table", style="Grid Table 4", borders="outline", total_row=True),
    )
    (table,) = docx.Document(path).tables
    assert [cell.paragraphs[0].alignment is not None for cell in table.rows[0].cells] == [
        False,
        True,
        True,
        False,
        False,
    ]
    assert table.style.name == "Grid Table 4" and not table._tbl.xpath(".//w:shd")
    listed = agent.read(path, "tables")["tables"][0]
    assert listed["borders"] == ["top", "left", "bottom", "right"] and listed["total_row"] and is_valid(before, path)


def test_a_password_is_words_own_hash_and_is_stored_nowhere(agent, folder, tmp_path):
    # The standard's example.
    assert legacy_key("Example") == "7EEDCE64"
    path, password = created(agent, folder / "a.docx", "Text"), "Pelican crossing"
    before = path.read_bytes()
    plan = agent.preview(path, op("protect_document", password=password)).plan
    agent.call("office_edit", plan=plan).succeeded()
    assert agent.read(path)["protection"] == "readOnly" and is_valid(before, path)
    assert agent.refused(path, op("insert_paragraphs", text="More")).code == "READ_ONLY"
    for wrong in ({}, {"password": "Pelican"}):
        assert agent.refused(path, op("unprotect_document", **wrong)).code == "PASSWORD_PROTECTED"
    agent.edit(path, op("unprotect_document", password=password), op("insert_paragraphs", text="More"))
    stored = b"".join(each.read_bytes() for each in tmp_path.rglob("*") if each.is_file())
    assert b"Pelican" not in stored and "Pelican".encode("utf-16-le") not in stored


def test_a_house_template_drops_stray_fonts_and_keeps_emphasis(agent, folder):
    house = created(agent, folder / "house.docx", "# Sample")
    agent.edit(
        house,
        op("define_style", name="Normal", font="Georgia"),
        op("define_style", name="House Note", italic=True),
        op("number_headings", levels=1),
        op("set_header", text="Harbour Ltd\t{PAGE}"),
        op("set_page", margins=54),
    )
    messy = docx.Document()
    messy.add_heading("Scope", 1).runs[0].font.color.rgb = RGBColor(0, 128, 0)
    paragraph = messy.add_paragraph()
    for text, name in (("Late", "Comic Sans MS"), ("ü", "Wingdings")):
        font = paragraph.add_run(text).font
        font.name, font.size, font.bold, font.color.rgb = name, Pt(12), True, RGBColor(200, 0, 0)
    messy.add_paragraph("Aside", "Intense Quote")
    messy.add_paragraph("Item", "List Number")
    messy.add_paragraph().add_run("Looks like a heading").font.size = Pt(20)
    messy.save(path := folder / "messy.docx")
    before = path.read_bytes()

    receipt = agent.edit(path, op("apply_template", template=house, styles={"Intense Quote": "House Note"}))
    assert receipt.data["changes"][0]["fonts_dropped"] == {"Comic Sans MS": 1}
    assert receipt.kinds("warnings") == ["styles_not_in_template", "possible_headings"]
    result = docx.Document(path)
    late, tick = (run.font for run in result.paragraphs[1].runs)
    assert (late.name, late.size, late.bold, str(late.color.rgb), tick.name) == (
        None,
        None,
        True,
        "C80000",
        "Wingdings",
    )
    assert result.paragraphs[0].runs[0].font.color.rgb is None and result.paragraphs[2].style.name == "House Note"
    assert result.styles["Normal"].font.name == "Georgia" and result.sections[0].left_margin.pt == 54
    assert result.sections[0].header.paragraphs[0].text == "Harbour Ltd\t1"
    assert [each.get("number") for each in agent.read(path, "text")["paragraphs"]] == ["1", None, None, "1.", None]
    assert is_valid(before, path)

    agent.edit(path, op("insert_paragraphs", text="Later"))
    agent.undo(edit=receipt.edit)
    result = docx.Document(path)
    assert result.paragraphs[1].runs[0].font.name == "Comic Sans MS" and result.styles["Normal"].font.name is None


def test_joined_documents_keep_their_own_references_notes_and_landscape_pages(agent, folder):
    draft = "{0} see @tbl:a.[^n]\n\n# {0} wide {1}\n\nTable: {0} {{#tbl:a}}\n\n| A |\n|---|\n\nEnd.\n\n[^n]: {0} note"
    path, other = (
        created(agent, folder / f"{name}.docx", draft.format(name, turn))
        for name, turn in (("Ours", ""), ("Theirs", "{.landscape}"))
    )
    before = path.read_bytes()
    receipt = agent.edit(path, op("insert_document", source=other))
    assert receipt.data["changes"][0]["bookmarks_renamed"] == {"tbl_a": "tbl_a_1"} and receipt.data["warnings"] == []
    result = docx.Document(path)
    shown = [each.text for each in result.paragraphs if "Table" in each.text]
    assert shown == ["Ours see Table 1.", "Table 1. Ours", "Theirs see Table 2.", "Table 2. Theirs"]
    assert [each.orientation for each in result.sections] == [WD_ORIENTATION.PORTRAIT, WD_ORIENTATION.LANDSCAPE]
    assert agent.read(path, "text", story="footnote:2")["paragraphs"][0]["text"] == " Theirs note" and is_valid(
        before, path
    )

    fetching = write(folder / "fetching.docx", f"<w:p>{field('INCLUDETEXT other.docx', 'x')}</w:p>")
    assert agent.refused(path, op("insert_document", source=fetching)).code == "PERMISSION_DENIED"
