"""Text in a cell whose parts have different fonts."""

import io
import warnings
from itertools import groupby
from typing import Any

import openpyxl

from office_mcp.model.arguments import Json
from office_mcp.selftest.case import Case
from office_mcp.selftest.cases.excel.builders import has, op, values
from office_mcp.selftest.projection.excel.formats import html_colour
from office_mcp.selftest.projection.excel.parts import parts_of

_UNDERLINES = ("single", "double", "single_accounting", "double_accounting")


def _look(font: Any) -> str:
    words = [font.b and "bold", font.i and "italic", font.strike and "strike", font.u, font.vertAlign]
    return " ".join(filter(None, [*words, html_colour(font.color).replace("#000000", "")]))


def _runs(cell: Any) -> list[list[str]]:
    parts = [(str(part), _look(getattr(part, "font", cell.font))) for part in cell.value]
    return [["".join(text for text, _ in alike), look] for look, alike in groupby(parts, lambda part: part[1])]


def facts(workbook: Any, content: bytes) -> Json:
    if any(b"<rPr" in part for part in parts_of(content).values()):
        with warnings.catch_warnings(action="ignore"):
            workbook = openpyxl.load_workbook(io.BytesIO(content), rich_text=True)
    rich = {
        sheet.title: [c for c in sheet._cells.values() if isinstance(c.value, list)] for sheet in workbook.worksheets
    }
    return {
        "runs": {
            sheet: {
                cell.coordinate: runs
                for cell in cells
                if (runs := _runs(cell)) != [[str(cell.value), _look(cell.font)]]
            }
            for sheet, cells in rich.items()
        }
    }


CASES = [
    Case(
        "format parts of a cell's text, and keep them in a replacement",
        [
            op("replace_text", range="A1", find="Acme", replace="Apex Group"),
            op("format_text", range="A2", find="2", script="superscript", font_color="red"),
            op(
                "set_rich_text",
                cell="A3",
                runs=[{"text": "H"}, {"text": "2", "script": "subscript"}]
                + [{"text": "O", "underline": underline} for underline in _UNDERLINES],
            ),
        ],
        has(
            runs={
                "A1": [["Client: ", ""], ["Apex Group", "bold"], [" Ltd", "italic"]],
                "A2": [["😀 m", ""], ["2", "superscript #FF0000"]],
                "A3": [["H", ""], ["2", "subscript"]]
                + [["O", word] for word in ("single", "double", "singleAccounting", "doubleAccounting")],
            }
        ),
        setup=[
            op(
                "set_rich_text",
                cell="A1",
                runs=[{"text": "Client: "}, {"text": "Acme", "bold": True}, {"text": " Ltd", "italic": True}],
            ),
            values("A2", [["😀 m2"]]),
        ],
        covers=["set_text_runs"],
        batches=3,
    )
]
