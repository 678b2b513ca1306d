"""An item is a heading, four paragraphs and a small table."""

import uuid
from pathlib import Path

import docx

from workloads import CHART, GRID, PICTURE, WORKBOOK, Each, Json, Once, Workloads

_PARAGRAPHS_IN_AN_ITEM = 11
_OTHER = "other.docx"
_REVISED, _FEES = "revised.docx", "fees.csv"


def build(path: Path, items: int) -> list[Json]:
    document = docx.Document()
    heading = document.styles["Heading 1"].style_id
    for item in range(items):
        document.add_paragraph(f"Title {item}t")._p.style = heading
        document.add_paragraph(f"The Supplier shall deliver ref{item}x and keep records of each delivery.")
        document.add_paragraph(f"The fee {item}f is {{{{fee}}}} a month.")
        document.add_paragraph(f"Spare {item}s")
        for cell, text in zip(document.add_table(3, 2)._cells, (text for row in GRID for text in row), strict=True):
            cell.text = text
        document.add_paragraph("End of the clause.")
    document.save(str(path))
    document.save(str(path.with_name(_OTHER)))
    for text in document.element.xpath("//w:t[contains(., 'records')]"):
        text.text = text.text.replace("records", "full accounts")
    document.save(str(path.with_name(_REVISED)))
    path.with_name(_FEES).write_text("fee,client\n1200,Acme\n900,Apex\n", encoding="utf-8")
    return []


def _at(item: int, **arguments: object) -> Json:
    return {"find": f"ref{item}x", **arguments}


def _after(item: int, **arguments: object) -> Json:
    return {"after": f"ref{item}x", **arguments}


def _table(item: int, **arguments: object) -> Json:
    return {"table": item + 1, **arguments}


def _source(item: int, cells: str) -> Json:
    return {"workbook": WORKBOOK, "range": f"S!{cells}", "name": f"Link{item}"}


def _changed(item: int) -> Json:
    return {"paragraph": _PARAGRAPHS_IN_AN_ITEM * item + 2, "all": True}


def _comment(item: int, **arguments: object) -> Json:
    return {"id": f"$comment{item}", **arguments}


def _numbered_clauses(items: int) -> Json:
    lines = (f"{number}. This is subject to Section {number % items + 1}." for number in range(1, items + 1))
    return {"op": "insert_markdown", "markdown": "\n".join(lines)}


WORKLOADS = Workloads(
    "docx",
    build,
    {
        "insert_text": Each(lambda i: _at(i, text=" by email")),
        "replace_text": Each(lambda i: _at(i, replace=f"order {i}", track=True)),
        "accept_changes": Each(_changed, "replace_text"),
        "reject_changes": Each(_changed, "replace_text"),
        "delete_text": Each(_at),
        "format_text": Each(lambda i: _at(i, bold=True)),
        "format_paragraphs": Each(lambda i: _at(i, align="center")),
        "insert_paragraphs": Each(lambda i: _after(i, text="A new clause.")),
        "insert_markdown": Once(
            lambda n: {"markdown": "## Fees\n\nDue **monthly**.\n\n- One\n- Two\n\nEnd.\n\n" * 2 * n}
        ),
        "delete_paragraphs": Each(_at),
        "move_paragraphs": Each(lambda i: _after(i, find=f"Spare {i}s")),
        "set_list": Each(lambda i: _at(i, kind="number")),
        "insert_break": Each(lambda i: _after(i, kind="next_page")),
        "set_header": Each(lambda i: {"section": i + 1, "text": f"Part {i}"}, "insert_break"),
        "set_footer": Each(lambda i: {"section": i + 1, "text": f"Part {i}"}, "insert_break"),
        "set_page": Each(lambda i: {"section": i + 1, "margins": 54}, "insert_break"),
        "add_comment": Each(lambda i: _at(i, text="Why?")),
        "reply_to_comment": Each(lambda i: _comment(i, text="Because."), "add_comment"),
        "resolve_comment": Each(_comment, "add_comment"),
        "delete_comment": Each(_comment, "add_comment"),
        "add_bookmark": Each(lambda i: _at(i, name=f"Mark{i}")),
        "delete_bookmark": Each(lambda i: {"name": f"Mark{i}"}, "add_bookmark"),
        "insert_cross_reference": Each(
            lambda i: {"find": f"fee {i}f", "bookmark": f"Mark{i}", "shows": "text"}, "add_bookmark"
        ),
        "update_cross_references": Once(lambda n: {}, "insert_cross_reference"),
        "convert_references_to_fields": Once(lambda n: {}, preparation=_numbered_clauses),
        "add_link": Each(lambda i: _at(i, address=f"https://example.com/{i}")),
        "insert_field": Each(lambda i: _at(i, code="DOCPROPERTY Client", result="Harbour")),
        "insert_footnote": Each(lambda i: _at(i, text="As amended.")),
        "insert_content_control": Each(lambda i: _at(i, position="around", tag=f"Tag{i}")),
        "set_content_control": Each(lambda i: {"control": f"Tag{i}", "value": "Scotland"}, "insert_content_control"),
        "insert_image": Each(lambda i: _after(i, path=PICTURE, alt_text="A square")),
        "insert_chart": Each(lambda i: _after(i, alt_text="Two bars", **CHART)),
        "update_chart": Each(lambda i: {"chart": i + 1, "title": "Sales", "categories": ["c", "d"]}, "insert_chart"),
        "insert_table": Each(lambda i: _after(i, values=GRID)),
        "set_cells": Each(lambda i: _table(i, row=2, column=2, values=[["7"]])),
        "insert_rows": Each(lambda i: _table(i, values=[["c", "3"]])),
        "insert_columns": Each(_table),
        "delete_rows": Each(lambda i: _table(i, at=2)),
        "delete_columns": Each(lambda i: _table(i, at=2)),
        "merge_cells": Each(lambda i: _table(i, row=1, column=1, columns=2, force=True)),
        "format_table": Each(lambda i: _table(i, row=1, fill_color="#DDE6F0")),
        "delete_table": Each(lambda i: _table(0)),
        "link_figure": Each(lambda i: _at(i, **_source(i, "B2"))),
        "link_table": Each(lambda i: _table(i, **_source(i, "A1:B3"))),
        "link_chart": Each(lambda i: {"chart": i + 1, **_source(i, "A1:B3")}, "insert_chart"),
        "link_figures": Once(lambda n: {"workbook": WORKBOOK}),
        "refresh_links": Once(lambda n: {}, "link_figure"),
        "unlink": Each(lambda i: {"links": [f"Link{i}"]}, "link_figure"),
        "define_style": Each(lambda i: {"name": f"Clause {i}", "bold": True}),
        "set_properties": Each(lambda i: {"custom": {f"Matter{i}": "2026"}}),
        "set_tracking": Each(lambda i: {"on": i % 2 == 0}),
        "fill_template": Once(lambda n: {"values": {"fee": "1,200"}}),
        "insert_table_of_contents": Once(lambda n: {"after": 1, "pages": False}),
        "insert_equation": Each(lambda i: _after(i, latex=r"\frac{a}{b}", numbered=True)),
        "insert_document": Once(lambda n: {"source": _OTHER}),
        "apply_template": Once(lambda n: {"template": _OTHER}),
        "number_headings": Once(lambda n: {}),
        "set_watermark": Once(lambda n: {"text": "DRAFT"}, "set_header"),
        "delete_section_break": Each(lambda i: {}, "insert_break"),
        "protect_document": Once(lambda n: {}),
        "unprotect_document": Once(lambda n: {}, "protect_document"),
        "insert_caption": Each(lambda i: _after(i, text="Deliveries")),
        "update_fields": Once(lambda n: {"pages": False}, "insert_caption"),
        "set_theme": Once(lambda n: {"colors": {"accent1": "#0B5C4D"}, "fonts": {"body": "Arial"}}),
        "redact": Once(lambda n: {"find": "Supplier"}),
        "redline": Once(lambda n: {"revised": _REVISED}),
        "combine_reviews": Once(lambda n: {"copies": [{"revised": _REVISED, "author": name} for name in "AB"]}),
        "mail_merge": Once(lambda n: {"data": _FEES, "target": f"merged {uuid.uuid4()} {{{{row}}}}.docx"}),
        "clean_document": Once(lambda n: {}, "add_comment"),
        "save": Once(lambda n: {}),
    },
)
