"""Text boxes and shapes."""

from typing import Any

from lxml import etree

from office_mcp.model.arguments import Json
from office_mcp.selftest.case import Case
from office_mcp.selftest.cases.excel.builders import op
from office_mcp.selftest.projection.excel.parts import parts_of, sheet_parts


def _shape(shape: Any) -> Json:
    def colour(path: str) -> str | None:
        return next((each.get("val") for each in shape.iterfind(f"{path}/{{*}}solidFill/*")), None)

    def stated(path: str, attribute: str, usual: str = "") -> str:
        return str(next((each.get(attribute, usual) for each in shape.iterfind(path)), usual))

    return {
        "outline": stated(".//{*}prstGeom", "prst"),
        "text": ["".join(each.text or "" for each in line.iter("{*}t")) for line in shape.iter("{*}p")],
        "colours": [colour("{*}spPr"), colour("{*}spPr/{*}ln"), colour(".//{*}rPr")],
        "font": [stated(".//{*}rPr", "sz", "1100"), stated(".//{*}rPr", "b", "0")],
        "aligned": [stated(".//{*}pPr", "algn", "l"), stated(".//{*}bodyPr", "anchor", "t")],
    }


def facts(workbook: Any, content: bytes) -> Json:
    parts = parts_of(content)
    return {
        "shapes": {
            f"{sheet}!{next(shape.iter('{*}cNvPr')).get('name')}": _shape(shape)
            for sheet, part in sheet_parts(parts, "drawing").items()
            for shape in etree.fromstring(parts[part]).iterfind("*/{*}sp")
        }
    }


def _shows(book: Json) -> bool:
    note, arrow = book["shapes"]["Sheet1!Note"], book["shapes"]["Sheet1!Shape 1"]
    return bool(
        len(book["shapes"]) == 3
        and (note["text"], note["font"], note["aligned"]) == (["R&D <up>", "=1"], ["1400", "1"], ["just", "b"])
        and (arrow["outline"], arrow["colours"]) == ("rightArrow", ["1F3864", "FF0000", "FFFFFF"])
        and book["drawings"]["Sheet1!Note"] == {"from": [1, 8], "size": [200, 60]}
    )


CASES = [
    Case(
        "add, change and delete shapes",
        [
            op(
                "add_shape",
                type="right_arrow",
                at="D2",
                text="Next",
                fill_color="#1F3864",
                line_color="red",
                line_width=2,
            ),
            op(
                "add_text_box",
                text="Source",
                left=300,
                top=90,
                align="right",
                italic=True,
                font="Arial",
                alt_text="Where from",
            ),
            op(
                "format_shape",
                shape="note",
                text="R&D <up>\n=1",
                font_size=14,
                bold=True,
                align="justify",
                anchor="bottom",
            )
            | {"at": "B9", "width": 200, "height": 60},
            op("delete_shape", shape="Old"),
        ],
        _shows,
        setup=[
            op("add_text_box", text="Draft", name="Note"),
            op("add_shape", name="Old", text="Old", fill_color="red"),
        ],
        covers=["put_shape"],
        batches=4,
        undo="lossy",
    )
]
