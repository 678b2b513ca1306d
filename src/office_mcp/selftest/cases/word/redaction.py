"""Redacting."""

from office_mcp.selftest.cases.word.documents import on_redline

CASES = [
    on_redline(
        "redact",
        {"op": "redact", "find": ["100%", "fees"]},
        lambda d: d["markup"][0] == "Capped at [-[REDACTED]][+50%] of [REDACTED].",
        "redact",
        file_only="Office.js cannot reach all that a file holds.",
        not_on_com="Word keeps what is removed in its undo list and its recovery files.",
    ),
]
