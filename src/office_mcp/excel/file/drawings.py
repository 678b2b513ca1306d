"""A sheet's drawing part: the frames of its charts, and its pictures."""

import base64
from typing import Any

from lxml import etree

from office_mcp.common.units import EMU_PER_POINT
from office_mcp.errors import Code, OfficeError
from office_mcp.excel.cells.addresses import Area
from office_mcp.excel.package.drawings import (
    DRAWING_NAMESPACE,
    D,
    StoredDrawing,
    drawing_index,
    drawings_on,
    maintaining_drawings,
)
from office_mcp.excel.package.markup import R_ID
from office_mcp.excel.package.measurements import rulers
from office_mcp.excel.package.workbook import Sheet, Workbook
from office_mcp.excel.primitives.drawings import (
    Box,
    Drawing,
    DrawingPresent,
    Drawings,
    DrawingsState,
    Image,
    PresenceState,
    PutImage,
    StoredImage,
    StoredImageState,
)
from office_mcp.model.app import on_file
from office_mcp.ooxml import xml
from office_mcp.ooxml.charts.content import EXTENDED_KINDS
from office_mcp.ooxml.charts.markup import SHARED, A, R
from office_mcp.ooxml.charts.parts import with_fallback
from office_mcp.ooxml.pictures import decode_picture
from office_mcp.ooxml.xml import Element

_LINKS: Any = etree.XPath("descendant-or-self::*/@r:*", namespaces={"r": xml.RELATIONSHIPS}, smart_strings=False)
_RECTANGLE = (
    '<a:xfrm><a:off x="0" y="0"/><a:ext cx="0" cy="0"/></a:xfrm><a:prstGeom prst="rect"><a:avLst/></a:prstGeom>'
)


def fragment(markup: str) -> Element:
    return xml.parse(f'<x xmlns:xdr="{DRAWING_NAMESPACE}" {SHARED}>{markup}</x>')[0]


def _corner(sheet: Sheet, marker: Element) -> tuple[float, float]:
    column, across, row, down = (int(marker.findtext(f"{D}{name}") or 0) for name in ("col", "colOff", "row", "rowOff"))
    columns, rows = rulers(sheet)
    return columns.distance_to(column) + across / EMU_PER_POINT, rows.distance_to(row) + down / EMU_PER_POINT


def _lengths(anchor: Element, tag: str, *names: str) -> list[float]:
    found = anchor.find(f"{D}{tag}")
    return [0 if found is None else int(found.get(name, 0)) / EMU_PER_POINT for name in names]


def measure_drawing(sheet: Sheet, drawn: StoredDrawing) -> Drawing:
    start, end = drawn.anchor.find(f"{D}from"), drawn.anchor.find(f"{D}to")
    left, top = _lengths(drawn.anchor, "pos", "x", "y") if start is None else _corner(sheet, start)
    width, height = _lengths(drawn.anchor, "ext", "cx", "cy")
    if end is not None:
        right, bottom = _corner(sheet, end)
        width, height = right - left, bottom - top
    sides = {"left": left, "top": top, "width": width, "height": height}
    return Drawing(name=drawn.name, kind=drawn.kind, **{side: round(length, 2) for side, length in sides.items()})


def place_drawing(sheet: Sheet, drawn: StoredDrawing, box: Box) -> None:
    """An anchor that stretches with its cells goes on doing so."""
    if drawn.is_grouped:
        fix = "Ask the user to move the group, or to ungroup it."
        raise OfficeError(Code.INVALID_OPERATION, "That is part of a group, so it cannot be moved alone.", fix=fix)
    now, anchor = measure_drawing(sheet, drawn).box.model_dump(), drawn.anchor
    columns, rows = rulers(sheet)
    if box.at:
        cell = Area.of(box.at)
        now |= {"left": columns.distance_to(cell.left - 1), "top": rows.distance_to(cell.top - 1)}
    now |= box.model_dump(exclude_none=True)

    def marker(name: str, x: float, y: float) -> Element:
        # Sums of fractions may fall a hair short of a cell's edge.
        (column, across), (row, down) = columns.index_at(x + 1e-6), rows.index_at(y + 1e-6)
        fields = {
            "col": column,
            "colOff": round(across * EMU_PER_POINT),
            "row": row,
            "rowOff": round(down * EMU_PER_POINT),
        }
        return fragment(
            f"<xdr:{name}>{''.join(f'<xdr:{tag}>{at}</xdr:{tag}>' for tag, at in fields.items())}</xdr:{name}>"
        )

    sheet.workbook.package.edit(drawn.part)
    drawing_index(sheet.workbook.package, drawn.part).measured.pop(drawn.element, None)
    size = {"cx": str(round(now["width"] * EMU_PER_POINT)), "cy": str(round(now["height"] * EMU_PER_POINT))}
    if anchor.tag == f"{D}twoCellAnchor":
        extent = marker("to", now["left"] + now["width"], now["top"] + now["height"])
    else:
        anchor.tag, extent = f"{D}oneCellAnchor", anchor.makeelement(f"{D}ext", size)
    for old in list(anchor.iterchildren(*(f"{D}{name}" for name in ("from", "to", "pos", "ext")))):
        anchor.remove(old)
    anchor[0:0] = [marker("from", now["left"], now["top"]), extent]
    for own in anchor.iterfind(f".//{D}spPr/{A}xfrm/{A}ext"):
        own.attrib.update(size)


def drawing_part(sheet: Sheet) -> str:
    package = sheet.workbook.package
    if (part := package.related(sheet.part, "drawing")) is None:
        part = package.free_name("xl/drawings/drawing{}.xml")
        root = xml.parse(f'<xdr:wsDr xmlns:xdr="{DRAWING_NAMESPACE}" {SHARED}/>')
        package.put(part, root, "application/vnd.openxmlformats-officedocument.drawing+xml")
        sheet.child("drawing").set(R_ID, package.relate(sheet.part, part, "drawing"))
    return part


def _add(sheet: Sheet, content: Element, name: str, description: str, box: Box) -> None:
    package, part = sheet.workbook.package, drawing_part(sheet)
    root, id = package.edit(part), drawing_index(package, part).highest_id + 1
    for identity in content.iter(f"{D}cNvPr"):
        identity.attrib.update({"id": str(id), "name": name} | ({"descr": description} if description else {}))
    anchor = etree.SubElement(root, f"{D}oneCellAnchor")
    anchor.extend([content, anchor.makeelement(f"{D}clientData")])
    drawing_index(package, part).add(anchor)
    place_drawing(sheet, drawings_on(sheet, name)[0], box)


def add_frame(sheet: Sheet, graphic: Element, name: str, description: str, box: Box, kind: str) -> None:
    frame = fragment(
        '<xdr:graphicFrame macro=""><xdr:nvGraphicFramePr><xdr:cNvPr/><xdr:cNvGraphicFramePr/></xdr:nvGraphicFramePr>'
        '<xdr:xfrm><a:off x="0" y="0"/><a:ext cx="0" cy="0"/></xdr:xfrm></xdr:graphicFrame>'
    )
    frame.append(graphic)
    notice = fragment(
        f'<xdr:sp macro="" textlink=""><xdr:nvSpPr><xdr:cNvPr/><xdr:cNvSpPr/></xdr:nvSpPr><xdr:spPr>{_RECTANGLE}'
        "</xdr:spPr><xdr:txBody><a:bodyPr/><a:p><a:r><a:t>This chart needs Excel 2016 or later.</a:t></a:r></a:p>"
        "</xdr:txBody></xdr:sp>"
    )
    _add(sheet, with_fallback(frame, notice, kind) if kind in EXTENDED_KINDS else frame, name, description, box)


def remove_drawing(sheet: Sheet, drawn: StoredDrawing) -> None:
    package, doomed = sheet.workbook.package, drawn.element if drawn.is_grouped else drawn.anchor
    root = package.edit(drawn.part)
    while not drawn.is_grouped and (outer := doomed.getparent()) is not None and outer is not root:
        doomed = outer
    drawing_index(package, drawn.part).remove(doomed)
    if (parent := doomed.getparent()) is not None:
        parent.remove(doomed)
    links = set(_LINKS(doomed))
    for id in links.difference(_LINKS(root)) if links else ():
        package.unrelate(drawn.part, id)
    if not len(root):
        entry = sheet.child("drawing")
        sheet.tree.remove(entry)
        package.unrelate(sheet.part, entry.get(R_ID, ""))


@on_file(Drawings)
def _drawings(workbook: Workbook, probe: Drawings) -> DrawingsState:
    sheet = workbook.find(probe.sheet)
    if sheet is None or not (found := drawings_on(sheet, probe.name)):
        return DrawingsState(drawings=[])
    measured, current = drawing_index(workbook.package, found[0].part).measured, rulers(sheet)
    for each in found:
        if each.element not in measured or measured[each.element][0] is not current:
            measured[each.element] = current, measure_drawing(sheet, each)
    return DrawingsState(drawings=[measured[each.element][1] for each in found])


@on_file(DrawingPresent)
def _present(workbook: Workbook, probe: DrawingPresent) -> PresenceState:
    return PresenceState(count=len(drawings_on(workbook.find(probe.sheet), probe.name)))


@on_file(StoredImage)
def _stored_image(workbook: Workbook, probe: StoredImage) -> StoredImageState:
    package = workbook.package
    for drawn in drawings_on(workbook.find(probe.sheet), probe.name):
        ids = [blip.get(f"{R}embed") for blip in drawn.element.iter(f"{A}blip")]
        for link in package.relationships(drawn.part):
            if link.id in ids and package.content_type(link.target) in ("image/png", "image/jpeg"):
                description = next(drawn.element.iter(f"{D}cNvPr")).get("descr", "")
                content = base64.b64encode(package.read(link.target)).decode()
                return StoredImageState(image=Image(base64=content, alt_text=description, box=Box()))
    return StoredImageState(image=None)


@on_file(PutImage)
def _put_image(workbook: Workbook, put: PutImage) -> None:
    sheet = workbook.sheet(put.sheet)
    with maintaining_drawings(workbook.package, drawing_part(sheet)):
        if put.image is None:
            remove_drawing(sheet, drawings_on(sheet, put.name)[-1])
        else:
            _add_image(sheet, put.name, put.image)


def _add_image(sheet: Sheet, name: str, image: Image) -> None:
    stored = decode_picture(image.base64).store(sheet.workbook.package, "xl/media")
    id = sheet.workbook.package.relate(drawing_part(sheet), stored, "image")
    picture = fragment(
        '<xdr:pic><xdr:nvPicPr><xdr:cNvPr/><xdr:cNvPicPr><a:picLocks noChangeAspect="1"/></xdr:cNvPicPr></xdr:nvPicPr>'
        f'<xdr:blipFill><a:blip r:embed="{id}"/><a:stretch><a:fillRect/></a:stretch></xdr:blipFill>'
        f"<xdr:spPr>{_RECTANGLE}</xdr:spPr></xdr:pic>"
    )
    _add(sheet, picture, name, image.alt_text, image.box)
