"""Charts and pictures."""

import io
from typing import Any

from lxml import etree
from PIL import Image

from office_mcp.model.arguments import Json
from office_mcp.selftest.projection.chart_options import axis_settings, bin_settings, series_looks
from office_mcp.selftest.projection.excel.parts import link_id, links_of, parts_of, sheet_parts

EMU = 12_700


def chart_facts(workbook: Any, root: Any) -> Json:
    def cells(owner: Any, *tags: str) -> str:
        formula = next((text for tag in tags if (text := owner.findtext(f".//{{*}}{tag}//{{*}}f"))), "")
        named = workbook.defined_names.get(formula)
        return (named.attr_text if named else formula).replace("$", "").replace("'", "")

    def title(owner: Any) -> str | None:
        return "".join(each.text or "" for each in owner.iterfind("{*}title//{*}t")) or owner.findtext("{*}title//{*}v")

    def setting(tag: str) -> str | None:
        return next((each.get("val") or each.get("pos") for each in root.iter(f"{{*}}{tag}")), None)

    series = sorted(root.iter("{*}ser"), key=lambda each: int(each.find("{*}order").get("val")))
    kind = ["+".join(each.get("layoutId") for each in root.iter("{*}series"))]
    # Of a combination, the plot of its first series.
    for plot in [each.getparent() for each in series[:1]]:
        kind = [
            etree.QName(plot).localname,
            *(each.get("val") for each in plot.iterchildren("{*}barDir", "{*}grouping")),
        ]
    return {
        "kind": kind,
        "title": title(root.find("{*}chart")),
        "axis_titles": sorted(filter(None, map(title, root.iter("{*}catAx", "{*}dateAx", "{*}valAx")))),
        "series": [
            (cells(each, "cat", "xVal", "strDim"), cells(each, "val", "yVal", "numDim"))
            for each in (*series, *root.iter("{*}data"))
        ],
        "looks": series_looks(root),
        "axes": axis_settings(root),
        "bins": bin_settings(root),
        "totals": [int(each.get("val")) + 1 for each in root.iterfind(".//{*}subtotals/{*}idx")],
        "legend": setting("legendPos") or setting("legend"),
        "labels": any(
            each.get("val", "1") == "1" for each in root.iter("{*}showVal", "{*}showPercent", "{*}dataLabels")
        ),
    }


def facts(workbook: Any, content: bytes) -> Json:
    parts, found = parts_of(content), {}
    for sheet, part in sheet_parts(parts, "drawing").items():
        links = links_of(parts, part)
        drawing: Any = etree.fromstring(parts[part])
        for anchor in drawing.iter("{*}oneCellAnchor", "{*}twoCellAnchor"):
            identity, size, start = anchor.find(".//{*}cNvPr"), anchor.find("{*}ext"), anchor.find("{*}from")
            seen: Json = {"from": [int(start.findtext(f"{{*}}{name}")) for name in ("col", "row")]}
            seen["size"] = size is not None and [round(int(size.get(name)) / EMU) for name in ("cx", "cy")]
            for link in anchor.iter("{*}chart", "{*}blip"):
                target = parts[links[link_id(link)][1]]
                picture = link.tag.endswith("blip")
                seen |= (
                    {"pixels": Image.open(io.BytesIO(target)).size, "alt": identity.get("descr") or ""}
                    if picture
                    else chart_facts(workbook, etree.fromstring(target))
                )
            found[f"{sheet}!{identity.get('name')}"] = seen
    return {"drawings": found}
