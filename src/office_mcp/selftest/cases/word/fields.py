"""Captions, and updating fields."""

from office_mcp.selftest.case import Case

REPORT = "Intro\n\n# One\n\nSee here.\n\nEnd"
LATE_TABLE = {
    "op": "insert_table",
    "values": [["A"], ["b"]],
    "caption": "Late",
    "bookmark": "Late",
    "after": "See here",
}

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
        setup=[
            {"op": "insert_markdown", "markdown": REPORT},
            {"op": "insert_table_of_contents", "after": 1, "pages": False},
            {"op": "format_paragraphs", "find": "End", "style": "Heading 1"},
        ],
        covers=["set_bookmarks", "insert_blocks", "remove_paragraphs"],
        batches=2,
    ),
]
