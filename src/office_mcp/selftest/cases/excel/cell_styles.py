"""Named cell styles, and several areas at once."""

from typing import Any

from office_mcp.model.arguments import Json
from office_mcp.selftest.case import Case
from office_mcp.selftest.cases.excel.builders import op, values


def facts(workbook: Any, content: bytes) -> Json:
    """Excel keeps a built-in style that was once used, so only the user's own are listed."""
    # Some programs leave a cell's style undefined.
    names = dict(enumerate(workbook.named_styles))
    return {
        "own_styles": sorted(style.name for style in workbook._named_styles if style.builtinId is None),
        "styles": {
            sheet.title: {
                cell.coordinate: names.get(cell._style.xfId)
                for cell in sheet._cells.values()
                if cell._style and cell._style.xfId
            }
            for sheet in workbook.worksheets
        },
    }


def _shows(book: Json) -> bool:
    looks = book["looks"]["Sheet1"]
    return bool(
        book["own_styles"] == ["Key figure", "Old"]
        and book["styles"]["Sheet1"] == {"A1": "Key figure", "C1": "Key figure", "A3": "Good", "E1": "Old"}
        and looks["A1"] == {"font": ["bold"], "fill": "#FFF2CC", "horizontal": "center", "bottom": "thin #000000"}
        and looks["A3"] == {"font": ["italic"], "color": "#006100", "fill": "#C6EFCE"}
        and looks["E1"] == {"fill": "#00FF00"}
    )


CASES = [
    Case(
        "define and apply named styles",
        [
            op("define_style", name="Key figure", bold=True, fill_color="#FFF2CC", borders=[{"edges": ["bottom"]}]),
            op("define_style", name="old", fill_color="#00FF00"),
            op("delete_style", name="Spare"),
            op("format_range", range="A1, C1", style="key figure"),
            op("format_range", range="A3", style="good", italic=True),
        ],
        _shows,
        setup=[
            values("A1", [[1]]),
            op("define_style", name="Old", fill_color="#FF0000"),
            op("define_style", name="Spare", number_format="0.0"),
            op("format_range", range="A1", horizontal_alignment="center", italic=True),
            op("format_range", range="E1", style="Old"),
        ],
        covers=["put_cell_style", "apply_cell_styles"],
        batches=3,
        undo="lossy",
    )
]
