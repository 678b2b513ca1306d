"""Sparklines."""

from collections.abc import Iterator
from typing import Any

from lxml import etree

from office_mcp.model.arguments import Json
from office_mcp.selftest.case import Case
from office_mcp.selftest.cases.excel.builders import has, op, values
from office_mcp.selftest.projection.excel.parts import link_id, links_of, parts_of

_MARKS = ("markers", "high", "low", "first", "last", "negative", "displayXAxis")


def _sparklines(sheet: bytes) -> Iterator[tuple[str, str]]:
    for group in etree.fromstring(sheet).iter("{*}sparklineGroup") if b"sparkline" in sheet else ():
        words = [group.get("type", "line"), group.get("displayEmptyCellsAs", "zero")]
        words += [group.get(f"{end}AxisType", "individual") for end in ("min", "max")]
        words += [each.get("rgb") or each.get("theme", "") for each in group.iterfind("{*}colorSeries")]
        words += [mark for mark in _MARKS if group.get(mark) == "1"]
        for line in group.iter("{*}sparkline"):
            yield line.findtext("{*}sqref", ""), " ".join([line.findtext("{*}f", ""), *words])


def facts(workbook: Any, content: bytes) -> Json:
    parts = parts_of(content)
    links, entries = links_of(parts, "xl/workbook.xml"), etree.fromstring(parts["xl/workbook.xml"]).iter("{*}sheet")
    return {"sparklines": {each.get("name"): dict(_sparklines(parts[links[link_id(each)][1]])) for each in entries}}


CASES = [
    Case(
        "draw sparklines",
        [
            op("add_sparklines", range="D1:D2", data="A1:B2", marks=["markers", "high", "low"], minimum="shared"),
            op(
                "add_sparklines", range="A4:B4", data="A1:B2", kind="column", color="red", empty_cells="zero", maximum=9
            ),
            op("add_sparklines", range="E1", data="A1:B1", kind="win_loss", marks=["first", "last", "axis"])
            | {"empty_cells": "connect", "maximum": "shared"},
            op("delete_sparklines", range="F:F"),
        ],
        has(
            sparklines={
                "D1": "Sheet1!A1:B1 line gap group individual 4 markers high low",
                "D2": "Sheet1!A2:B2 line gap group individual 4 markers high low",
                "A4": "Sheet1!A1:A2 column zero individual custom FFFF0000 negative",
                "B4": "Sheet1!B1:B2 column zero individual custom FFFF0000 negative",
                "E1": "Sheet1!A1:B1 stacked span individual group 4 first last displayXAxis",
            }
        ),
        setup=[values("A1", [[1, -2], [3, 4]]), op("add_sparklines", range="F1", data="A1:B1")],
        covers=["put_sparklines"],
        file_only="Office.js has no sparklines.",
    )
]
