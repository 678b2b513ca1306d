"""Comparing with a revised document."""

from pathlib import Path

from office_mcp.selftest.case import Case
from office_mcp.selftest.cases.word.markup import p, row, table, write


def versions(path: Path) -> None:
    write(path, p("Pay within thirty days."), p("Signed."))
    write(path.with_name("revised.docx"), p("Pay within sixty days."), p("Interest is due."), p("Signed."))


def tables(path: Path) -> None:
    write(path, table(row("Support")), p("Signed."))
    write(path.with_name("revised.docx"), table(row("Support"), row("Travel")), p("Signed."))


CASES = [
    Case(
        "redline",
        [{"op": "redline", "revised": "revised.docx", "author": "Them"}],
        lambda document: document["markup"][0] == "Pay within [-thirty][+sixty] days.",
        build=versions,
        covers=["restore_paragraphs"],
        batches=3,
    ),
    Case(
        "redline of a table",
        [{"op": "redline", "revised": "revised.docx"}],
        lambda document: any("[+Travel]" in each for each in document["markup"]),
        build=tables,
        covers=["track_differences"],
        file_only="Office.js cannot put marked-up rows into a table.",
        not_on_com="Word cannot put marked-up rows into a table.",
    ),
]
