"""Inserted Markdown, pictures, notes, fields, links and content controls."""

from office_mcp.model.arguments import Json
from office_mcp.selftest.case import Case
from office_mcp.selftest.cases.word.documents import MARKDOWN, THREE_LINES, png

NUMBERED_LINES: list[Json] = [*THREE_LINES, {"op": "set_list", "paragraph": 1, "through": 3, "kind": "legal"}]
HEADINGS = [{"op": "insert_markdown", "markdown": "Intro\n\n# One\n\n## Two\n\nText"}]


CASES = [
    Case(
        "insert Markdown",
        [{"op": "insert_markdown", "markdown": MARKDOWN, "after": 1}],
        lambda d: (
            d["styled"]["Fees"] == "Heading 1" and d["tables"] == [[["A", "B"], ["1", "2"]]] and len(d["lists"]) == 2
        ),
        setup=THREE_LINES,
        covers=["insert_blocks"],
    ),
    Case(
        "fill a blank document with Markdown",
        [{"op": "insert_markdown", "markdown": MARKDOWN}],
        lambda d: (
            d["paragraphs"][0] == "Fees" and d["paragraphs"][-1] == "Last" and d["links"] == ["https://example.com/a"]
        ),
        covers=["insert_blocks"],
        batches=2,
    ),
    Case(
        "insert tracked Markdown",
        [{"op": "insert_markdown", "markdown": "## Fees\n\n*Due*", "before": 3, "track": True}],
        lambda d: d["markup"][2:4] == ["[+Fees][+¶]", "[+Due][+¶]"],
        setup=THREE_LINES,
        covers=["insert_blocks"],
    ),
    Case(
        "insert a picture with a caption",
        [{"op": "insert_image", "base64": png(), "alt_text": "A flag", "width": 144, "after": 1, "caption": "Flag"}],
        lambda d: d["pictures"] == [(144, 72, "A flag")] and d["styled"] == {"Flag": "Caption"},
        setup=THREE_LINES,
        covers=["insert_blocks"],
    ),
    Case(
        "put a picture in the place of text",
        [{"op": "insert_image", "base64": png(), "at": {"find": "the notice", "position": "replace"}}],
        lambda d: d["pictures"] == [(72, 36, "")] and d["paragraphs"][1] == "See clause  and .",
        setup=THREE_LINES,
        covers=["insert_inline"],
    ),
    Case(
        "insert a footnote",
        [{"op": "insert_footnote", "find": "notice", "text": "In writing."}],
        lambda d: d["other_markup"] == [" In writing."],
        setup=THREE_LINES,
        covers=["insert_inline"],
    ),
    Case(
        "insert a cross-reference",
        [{"op": "insert_cross_reference", "find": "See clause ", "target": "Liability", "track": True}],
        lambda d: d["markup"][1] == "See clause [+3] and the notice." and d["fields"] == [r"REF _Ref900000001 \n \h"],
        setup=NUMBERED_LINES,
        covers=["insert_inline", "set_bookmarks"],
    ),
    Case(
        "insert a table of contents",
        [{"op": "insert_table_of_contents", "after": 1, "pages": False}],
        lambda d: d["paragraphs"][1:3] == ["One\t", "Two\t"] and d["links"] == d["bookmarks"] != [],
        setup=HEADINGS,
        covers=["insert_blocks", "set_bookmarks"],
    ),
    Case(
        "link text",
        [{"op": "add_link", "find": "notice", "address": "https://example.com/a b"}],
        lambda d: d["links"] == ["https://example.com/a%20b"],
        setup=THREE_LINES,
        covers=["wrap_text"],
    ),
    Case(
        "put a control around text",
        [{"op": "insert_content_control", "find": "notice", "position": "around", "tag": "Kind", "kind": "plain_text"}],
        lambda d: d["controls"] == {"Kind": ("notice", "filled")} and d["control_kinds"] == {"Kind": "text"},
        setup=THREE_LINES,
        covers=["wrap_text"],
    ),
    Case(
        "insert a drop-down list",
        [
            {
                "op": "insert_content_control",
                "paragraph": 3,
                "tag": "Cap",
                "kind": "dropdown",
                "choices": ["50%", "100%"],
            }
        ],
        lambda d: d["controls"] == {"Cap": ("[Cap]", "empty")},
        setup=THREE_LINES,
        covers=["insert_inline"],
    ),
]
