"""Captions, and updating fields."""

from pathlib import Path

from office_mcp.selftest.case import Case
from office_mcp.selftest.cases.word.markup import p, write

REPORT = "Intro\n\n# One\n\nSee here.\n\nEnd"
LATE_TABLE = {
    "op": "insert_table",
    "values": [["A"], ["b"]],
    "caption": "Late",
    "bookmark": "Late",
    "after": "See here",
}


def _with_outdated_contents(path: Path) -> None:
    begin, separate, end = (f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end"))
    code = '<w:r><w:instrText>TOC \\o "1-3" \\h</w:instrText></w:r>'
    headings = [p(text, properties='<w:pStyle w:val="Heading1"/>') for text in ("One", "End")]
    write(path, p("Intro"), p(begin, code, separate, "Gone\t4"), p(end), *headings, p("Text"))


CASES = [
    Case(
        "renumber captions and their references",
        [{"op": "insert_caption", "label": "Table", "text": "Early", "after": "Intro"}],
        lambda d: (
            {"Table 1. Early", "See Table 2here.", "Table 2. Late"} <= set(d["paragraphs"])
            and d["bookmarked"] == {"Late": "Table 2"}
        ),
        setup=[
            {"op": "insert_markdown", "markdown": REPORT},
            LATE_TABLE,
            {"op": "insert_cross_reference", "find": "See ", "bookmark": "Late", "shows": "text"},
        ],
        covers=["insert_blocks", "rewrite_paragraphs"],
        batches=2,
    ),
    Case(
        "update a table of contents",
        [{"op": "update_fields", "pages": False}],
        lambda d: d["paragraphs"][1:4] == ["One\t", "End\t", ""] and d["links"] == d["bookmarks"],
        build=_with_outdated_contents,
        covers=["set_bookmarks", "insert_blocks", "remove_paragraphs"],
        batches=2,
    ),
]
