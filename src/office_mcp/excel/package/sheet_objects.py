"""What lies on a sheet besides its cells: shapes, text boxes, controls, slicers, sparklines, headers and footers."""

import html
import re
from collections.abc import Iterator

from lxml import etree

from office_mcp.excel.cells.addresses import cell_name
from office_mcp.excel.cells.header_codes import decode_section
from office_mcp.excel.package import vml
from office_mcp.excel.package.formula_sites import related_parts
from office_mcp.excel.package.markup import R_ID, X, decode_text, is_true
from office_mcp.excel.package.workbook import Workbook
from office_mcp.model.arguments import Json
from office_mcp.ooxml.charts.markup import A, text_of
from office_mcp.ooxml.charts.parts import chart_part_of
from office_mcp.ooxml.charts.texts import chart_texts
from office_mcp.ooxml.diagrams import diagram_parts, diagram_text
from office_mcp.ooxml.equations import to_latex
from office_mcp.ooxml.package import Package
from office_mcp.ooxml.xml import Element

_DRAWN = {"sp": "shape", "cxnSp": "connector", "pic": "picture", "graphicFrame": "object", "contentPart": "ink"}
_UNREAD = ("picture", "ink", "object", "embedded_object", "background_picture", "activex_control")
_CONTROLS = {
    "Button": "button",
    "Checkbox": "check_box",
    "Radio": "option_button",
    "Drop": "drop_down",
    "List": "list_box",
    "Spin": "spin_button",
    "Scroll": "scroll_bar",
    "Label": "label",
    "GBox": "group_box",
    "Edit": "edit_box",
}
_PAGES = {"odd": "all", "even": "even", "first": "first"}


def _local_name(element: Element) -> str:
    return etree.QName(element).localname


def objects_on(workbook: Workbook, part: str, tree: Element) -> list[Json]:
    """The objects on a worksheet or a chart sheet. Each has a `kind`; facts that do not apply are left out."""
    package = workbook.package
    found = [
        *(
            each
            for drawing in related_parts(package, part, "drawing")
            for each in _drawing_objects(workbook, part, drawing)
        ),
        *(each for drawing in related_parts(package, part, "vmlDrawing") for each in _controls(package, drawing)),
        *_in_sheet(tree, {link.id for link in package.relationships(part) if link.kind == "ctrlProp"}),
    ]
    return [
        {name: fact for name, fact in each.items() if fact not in (None, "", [])}
        | ({"unread": True} if each["kind"] in _UNREAD else {})
        for each in found
    ]


def _drawing_objects(workbook: Workbook, sheet: str, drawing: str) -> Iterator[Json]:
    package = workbook.package
    targets = {link.id: link.target for link in package.relationships(drawing)}
    for element in package.xml(drawing).iter(*(f"{{*}}{name}" for name in _DRAWN)):
        identity = element.find("*/{*}cNvPr")
        # A control's twin here is only its outline; the legacy drawing has its state.
        twin = element.find("*/{*}cNvPr//{*}compatExt") is not None
        if identity is None or twin or next(element.iterancestors("{*}Fallback"), None) is not None:
            continue
        owners = [
            identity,
            *(each for group in element.iterancestors("{*}grpSp") for each in group.iterfind("*/{*}cNvPr")),
        ]
        links = (targets.get(link.get(R_ID, "")) for link in element.iter(f"{A}hlinkClick"))
        yield {
            "kind": "text_box"
            if element.find("*/{*}cNvSpPr[@txBox='1']") is not None
            else _DRAWN[_local_name(element)],
            "name": identity.get("name"),
            "at": _corner(element),
            "text": "\n".join(map(text_of, element.iterfind("{*}txBody"))).strip(),
            "equations": [to_latex(each) for each in element.iter("{*}oMath")],
            "shows": element.get("textlink")
            or next((each.get("cellRange") for each in element.iter("{*}cameraTool")), None),
            "alt_text": identity.get("descr") or identity.get("title"),
            "links": list(dict.fromkeys(filter(None, links))),
            "screen_tips": [str(tip) for tip in element.xpath(".//@tooltip") if tip],
            "macro": element.get("macro"),
            "hidden": any(is_true(each.get("hidden")) for each in owners) or None,
        } | (_frame_object(workbook, sheet, drawing, element) if _local_name(element) == "graphicFrame" else {})


def _corner(element: Element) -> str | None:
    for marker in (found for anchor in element.iterancestors() for found in anchor.iterfind("{*}from")):
        return cell_name(*(int(float(marker.findtext(f"{{*}}{name}", "0"))) + 1 for name in ("row", "col")))
    return None


def _frame_object(workbook: Workbook, sheet: str, drawing: str, frame: Element) -> Json:
    package = workbook.package
    if chart := chart_part_of(package, drawing, frame):
        data = list(dict.fromkeys(each.text for each in package.xml(chart).iter("{*}f") if each.text))
        # Without cells behind it, a chart's cache is all there is.
        own = not data or any(each.startswith("[") for each in data)
        return {"kind": "chart", "text": "\n".join(chart_texts(package, chart, cached=own)), "data": data[:20]}
    if parts := diagram_parts(package, drawing, frame):
        return {"kind": "smart_art", "text": "\n".join(diagram_text(package.xml(part)) for part in parts)}
    names = {each.get("name") for each in frame.iter("{*}slicer", "{*}timeslicer")}
    for part in related_parts(package, sheet, "slicer", "timeline"):
        for control in (each for each in package.xml(part) if each.get("name") in names):
            return {
                "kind": _local_name(control),
                "text": control.get("caption"),
                **_selection(workbook, control.get("cache")),
            }
    return {}


def _selection(workbook: Workbook, cache_name: str | None) -> Json:
    """What a slicer or a timeline filters by. A table's slicer shows that table's filter."""
    package = workbook.package
    caches = map(package.xml, related_parts(package, workbook.part, "slicerCache", "timelineCache"))
    if (cache := next((each for each in caches if each.get("name") == cache_name), None)) is None:
        return {}
    facts: Json = {"field": cache.get("sourceName")}
    for period in cache.iterfind("{*}state/{*}selection"):
        facts["selected"] = [period.get("startDate"), period.get("endDate")]
    for listed in cache.iter("{*}tabular"):
        entries = list(listed.iter("{*}i"))
        chosen = [int(each.get("x", "0")) for each in entries if is_true(each.get("s"))]
        items = _pivot_items(workbook, listed.get("pivotCacheId"), facts["field"]) if len(chosen) < len(entries) else []
        facts["selected"] = [items[at] for at in chosen if at < len(items)][:50]
    return facts


def _pivot_items(workbook: Workbook, cache_id: str | None, field: str) -> list[str]:
    for root in map(workbook.package.xml, related_parts(workbook.package, workbook.part, "pivotCacheDefinition")):
        if any(each.get("pivotCacheId") == cache_id for each in root.iter("{*}pivotCacheDefinition")):
            fields = (each for each in root.iter(f"{X}cacheField") if each.get("name") == field)
            return [decode_text(item.get("v", "")) for each in fields for item in each.iterfind(f"{X}sharedItems/*")]
    return []


def _controls(package: Package, drawing: str) -> Iterator[Json]:
    for shape in vml.iter_shapes(package.read(drawing)):
        found = re.search(rb"""ObjectType=["'](\w+)""", shape.markup)
        kind = found[1].decode() if found else "Note"
        if kind in ("Note", "Pict"):
            continue
        caption = re.search(rb"<(?:\w+:)?textbox\b.*?>(.*)</(?:\w+:)?textbox>", shape.markup, re.DOTALL)
        words = re.sub(r"<[^>]*>", "", caption[1].decode(errors="replace").replace("<br", " <br")) if caption else ""
        anchor, selected = shape.anchor, shape.field("Sel") if kind in ("Drop", "List") else None
        ticks = {"1": True, "2": "mixed"}
        yield {
            "kind": _CONTROLS.get(kind, "shape"),
            "at": anchor and cell_name(anchor[2] + 1, anchor[0] + 1),
            "text": " ".join(html.unescape(words).split()),
            "checked": ticks.get(shape.field("Checked") or "", False) if kind in ("Checkbox", "Radio") else None,
            "value": shape.field("Val") if kind in ("Spin", "Scroll") else None,
            "selected_item": int(selected) if selected and selected.isdecimal() else None,
            "list": html.unescape(shape.field("FmlaRange") or ""),
            "linked_cell": html.unescape(shape.field("FmlaLink") or ""),
            "macro": html.unescape(shape.field("FmlaMacro") or ""),
            "hidden": bool(re.search(rb"visibility:\s*hidden", shape.markup)) or None,
        }


def _in_sheet(tree: Element, form_controls: set[str]) -> Iterator[Json]:
    for margin in tree.iterfind(f"{X}headerFooter/*"):
        pages, kind = _local_name(margin)[:-6], _local_name(margin)[-6:].lower()
        if text := decode_section(decode_text(margin.text or "")).strip():
            yield {"kind": kind, "pages": _PAGES.get(pages), "text": text}
    for group in tree.iter("{*}sparklineGroup"):
        for line in group.iter("{*}sparkline"):
            yield {"kind": "sparkline", "at": line.findtext("{*}sqref"), "data": [line.findtext("{*}f")]}
    # The newer form of each comes first, and the older repeats it.
    for tag, kind, label in (("oleObject", "embedded_object", "progId"), ("control", "activex_control", "name")):
        forms = {each.get("shapeId"): each for each in reversed(list(tree.iter(f"{X}{tag}")))}
        for each in reversed(forms.values()):
            if each.get(R_ID) not in form_controls:
                yield {
                    "kind": kind,
                    "name": each.get(label),
                    "at": next(map(_corner, each.iterfind("*/{*}anchor/*")), None),
                }
    for scenario in tree.iter(f"{X}scenario"):
        inputs = {each.get("r"): each.get("val") for each in scenario}
        yield {
            "kind": "scenario",
            "name": scenario.get("name"),
            "text": decode_text(scenario.get("comment", "")),
            "inputs": inputs,
        }
    if tree.find(f"{X}picture") is not None:
        yield {"kind": "background_picture"}
