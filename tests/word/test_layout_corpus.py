"""Every kind of layout edit on real documents."""

import shutil

from office_mcp.selftest.cases.word.documents import MARKDOWN, png
from tests.support.libreoffice import convert_all
from tests.support.packages import new_findings
from tests.support.shared import shared_path

VIEWS = ("tables", "styles", "formatting", "content_controls", "properties", "bookmarks", "sections", "pages")
EDITS = [
    {"op": "insert_markdown", "markdown": f"Zebra crossing\n\n{MARKDOWN}\n\n![A flag](data:image/png;base64,{png()})"},
    {"op": "format_text", "find": "Zebra", "italic": True, "font": "Georgia", "track": True},
    {"op": "define_style", "name": "Our clause", "left_indent": 20, "bold": True},
    {"op": "format_paragraphs", "find": "Zebra", "style": "Our clause", "align": "right"},
    {"op": "set_list", "find": "Zebra", "kind": "legal"},
    {"op": "insert_footnote", "find": "Zebra", "text": "A note."},
    {"op": "insert_cross_reference", "find": "crossing", "target": "Zebra"},
    {"op": "insert_content_control", "find": "Zebra", "position": "before", "tag": "Ours", "kind": "date"},
    {"op": "insert_content_control", "find": "Zebra", "position": "before", "tag": "Box", "kind": "checkbox"},
    {"op": "set_content_control", "control": "Ours", "value": "2026-04-03"},
    {"op": "insert_table_of_contents", "before": "Zebra", "pages": False},
    {"op": "insert_break", "kind": "next_page", "before": "Zebra"},
    {"op": "insert_rows", "at": 1},
    {"op": "insert_columns", "at": 2, "track": False},
    {"op": "delete_columns", "at": 1, "track": False},
    {"op": "format_table", "fill_color": "#EEEEEE", "header_rows": 1, "align": "left"},
    {"op": "delete_rows", "at": 2, "track": True},
    {"op": "set_footer", "text": "Ours\t{PAGE}", "force": True},
    {"op": "set_header", "text": "Even", "pages": "even", "section": 2, "force": True},
    {"op": "set_page", "orientation": "landscape", "margins": 60},
    {"op": "set_properties", "title": "Ours", "company": "Harbour", "custom": {"Matter": 14}},
]
REPORT_EDITS = [
    {"op": "set_watermark", "text": "DRAFT"},
    {"op": "format_paragraphs", "paragraph": 1, "direction": "right_to_left", "tab_stops": [{"position": 50}]},
    {
        "op": "insert_markdown",
        "markdown": "# H {.landscape}\n\n$a^2$[^1]\n\nTable: T\n\n|a|b|\n|-|-|\n|x|1|\n\n[^1]: N",
    },
    {"op": "format_table", "style": "Grid Table 4", "borders": "all", "total_row": True, "align_numbers": True},
    {"op": "delete_section_break"},
    {"op": "update_fields"},
    {"op": "protect_document"},
]


def test_the_corpus_takes_every_edit_and_still_opens(agent, folder, tmp_path):
    edited, faults = [], {}
    for source in sorted(shared_path("corpus/docx").glob("*.do??")):
        path = shutil.copyfile(source, folder / source.name)
        for view in VIEWS:
            agent.read(path, view)
        reply = agent.call("office_edit", document=path, operations=EDITS)
        if reply.ok:
            edited.append(path)
        if found := new_findings(source.read_bytes(), path.read_bytes()) or (
            reply.code not in (None, "READ_ONLY") and reply
        ):
            faults[source.name] = found
    assert not faults, "\n".join(f"{name}: {fault}" for name, fault in faults.items())
    assert len(edited) > 35
    opened = convert_all(edited, "txt:Text (encoded):UTF8", tmp_path / "opened")
    lost = [
        path.name
        for path, text in zip(edited, opened, strict=True)
        if not text or "Zebra" not in text.read_text("utf-8")
    ]
    assert lost == []


def test_the_corpus_takes_report_edits_and_can_be_joined_or_serve_as_a_template(connect, folder, tmp_path):
    agent, faults = connect(OFFICE_MCP_LIBREOFFICE=str(tmp_path / "absent")), {}
    house = agent.create(folder / "house.docx")
    agent.edit(
        house, {"op": "insert_markdown", "markdown": f"---\nheader: Ours\nnumber-sections: true\n---\n{MARKDOWN}"}
    )
    for source in sorted(shared_path("corpus/docx").glob("*.docx")):
        theirs = shutil.copyfile(source, folder / "theirs.docx")
        inherited = new_findings(house.read_bytes(), source.read_bytes())
        for start, excused, operations in (
            (source, [], [{"op": "apply_template", "template": house, "force": True}, *REPORT_EDITS]),
            (house, inherited, [{"op": "insert_document", "source": theirs}]),
            (house, inherited, [{"op": "apply_template", "template": theirs, "force": True}]),
        ):
            path = shutil.copyfile(start, folder / "edited.docx")
            reply = agent.call("office_edit", document=path, operations=operations)
            found = [each for each in new_findings(start.read_bytes(), path.read_bytes()) if each not in excused]
            if found or reply.code not in (None, "READ_ONLY"):
                faults[source.name, operations[0]["op"]] = found or reply
    assert not faults, "\n".join(f"{name}: {fault}" for name, fault in faults.items())
