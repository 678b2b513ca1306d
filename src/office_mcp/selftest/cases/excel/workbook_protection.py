"""The protection of a workbook's structure."""

from typing import Any

from office_mcp.model.arguments import Json
from office_mcp.selftest.case import Case
from office_mcp.selftest.cases.excel.builders import op


def facts(workbook: Any, content: bytes) -> Json:
    return {"structure_protected": bool(workbook.security and workbook.security.lockStructure)}


CASES = [
    Case(
        "protect a workbook",
        [op("protect_workbook", password="pw")],
        lambda book: book["structure_protected"],
        covers=["set_workbook_protection"],
    )
]
