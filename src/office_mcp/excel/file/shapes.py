"""Text boxes and shapes in a package."""

from bisect import bisect_left

from lxml import etree

from office_mcp.common.colours import THEME_COLOURS
from office_mcp.common.units import EMU_PER_POINT
from office_mcp.excel.cells.addresses import Area, cell_name
from office_mcp.excel.file.drawings import (
    drawing_part,
    fragment,
    measure_drawing,
    place_drawing,
    remove_drawing,
)
from office_mcp.excel.package.drawings import D, StoredDrawing, drawing_index, maintaining_drawings
from office_mcp.excel.package.markup import is_true
from office_mcp.excel.package.measurements import Ruler, rulers
from office_mcp.excel.package.shape_markup import has_one_font, read_look, set_look
from office_mcp.excel.package.workbook import Sheet, Workbook
from office_mcp.excel.primitives.drawings import Box
from office_mcp.excel.primitives.shapes import (
    GEOMETRIES,
    TEXT_BOX,
    PutShape,
    ShapeFacts,
    ShapeLook,
    ShapeNames,
    ShapeNamesState,
    Shapes,
    ShapesState,
)
from office_mcp.model.app import on_file
from office_mcp.ooxml.charts.markup import A
from office_mcp.ooxml.theme import ensure_theme
from office_mcp.ooxml.xml import Element

_TYPES = {geometry.stored: name for name, geometry in GEOMETRIES.items()}
# Without this, LibreOffice does not give the text the theme's font.
_STYLE = (
    "<xdr:style>"
    + "".join(
        f'<a:{name}Ref idx="0"><a:scrgbClr r="0" g="0" b="0"/></a:{name}Ref>' for name in ("ln", "fill", "effect")
    )
    + '<a:fontRef idx="minor"><a:schemeClr val="tx1"/></a:fontRef></xdr:style>'
)
_STATED = {"left": ("off", "x"), "top": ("off", "y"), "width": ("ext", "cx"), "height": ("ext", "cy")}


def _shapes_on(sheet: Sheet | None, name: str | None) -> list[StoredDrawing]:
    if sheet is None or (part := sheet.workbook.package.related(sheet.part, "drawing")) is None:
        return []
    return drawing_index(sheet.workbook.package, part).shapes(name)


def _type(shape: Element) -> str:
    if any(is_true(each.get("txBox")) for each in shape.iter(f"{D}cNvSpPr")):
        return TEXT_BOX
    stored = next((each.get("prst", "") for each in shape.iter(f"{A}prstGeom")), "freeform")
    return _TYPES.get(stored, stored)


def _with_hidden_before(sheet: Sheet, cell: Area) -> Area:
    def first_at(ruler: Ruler, number: int) -> int:
        return bisect_left(range(number), ruler.distance_to(number - 1) - 0.01, key=ruler.distance_to) + 1

    columns, rows = rulers(sheet)
    return cell._replace(top=first_at(rows, cell.top), left=first_at(columns, cell.left))


def _facts(sheet: Sheet, drawn: StoredDrawing) -> ShapeFacts:
    shape, corner = drawn.element, drawn.anchor.find(f"{D}from")
    at = None if corner is None else cell_name(*(int(corner.findtext(D + name) or 0) + 1 for name in ("row", "col")))
    stated = {
        side: round(int(each.get(attribute, 0)) / EMU_PER_POINT, 2)
        for side, (tag, attribute) in _STATED.items()
        for each in shape.iterfind(f"{D}spPr/{A}xfrm/{A}{tag}")
    }
    measured = measure_drawing(sheet, drawn).box
    return ShapeFacts(
        name=drawn.name,
        type=_type(shape),
        look=ShapeLook.model_construct(**read_look(shape)),
        is_plain=has_one_font(shape),
        is_grouped=drawn.is_grouped,
        shows=shape.get("textlink") or None,
        box=measured.model_copy(update={"at": at}),
        corner_cells=_with_hidden_before(sheet, Area.of(at)) if at else None,
        stated_box=Box.model_validate(stated) if stated.get("width") else measured,
    )


@on_file(Shapes)
def _read(workbook: Workbook, probe: Shapes) -> ShapesState:
    sheet = workbook.find(probe.sheet)
    return ShapesState(shapes=[_facts(sheet, drawn) for drawn in _shapes_on(sheet, probe.name)] if sheet else [])


@on_file(ShapeNames)
def _names(workbook: Workbook, probe: ShapeNames) -> ShapeNamesState:
    return ShapeNamesState(names=[drawn.name for drawn in _shapes_on(workbook.find(probe.sheet), None)])


def _add(sheet: Sheet, name: str, type: str) -> None:
    package, part = sheet.workbook.package, drawing_part(sheet)
    index, is_text_box = drawing_index(package, part), type == TEXT_BOX
    shape = fragment(
        '<xdr:sp macro="" textlink=""><xdr:nvSpPr><xdr:cNvPr/><xdr:cNvSpPr/></xdr:nvSpPr><xdr:spPr><a:xfrm>'
        '<a:off x="0" y="0"/><a:ext cx="0" cy="0"/></a:xfrm>'
        f'<a:prstGeom prst="{"rect" if is_text_box else GEOMETRIES[type].stored}"><a:avLst/></a:prstGeom></xdr:spPr>'
        f'{_STYLE}<xdr:txBody><a:bodyPr vertOverflow="clip" horzOverflow="clip" wrap="square" rtlCol="0"/><a:lstStyle/>'
        '<a:p><a:endParaRPr sz="1100"/></a:p></xdr:txBody></xdr:sp>'
    )
    shape[0][0].attrib.update({"id": str(index.highest_id + 1), "name": name})
    if is_text_box:
        shape[0][1].set("txBox", "1")
    anchor = etree.SubElement(package.edit(part), f"{D}oneCellAnchor")
    anchor.extend([shape, anchor.makeelement(f"{D}clientData")])
    index.add(anchor)


@on_file(PutShape)
def _put(workbook: Workbook, put: PutShape) -> None:
    sheet, look = workbook.sheet(put.sheet), put.look.given()
    if any(look.get(name) in THEME_COLOURS for name in ("fill_color", "line_color", "font_color")):
        ensure_theme(workbook.package, "xl")
    with maintaining_drawings(workbook.package, drawing_part(sheet)):
        if put.type:
            _add(sheet, put.name, put.type)
        drawn = _shapes_on(sheet, put.name)[-1]
        if put.delete:
            remove_drawing(sheet, drawn)
            return
        workbook.package.edit(drawn.part)
        set_look(drawn.element, look)
        if put.box != Box():
            place_drawing(sheet, drawn, put.box)
            now = measure_drawing(sheet, drawn)
            for offset in drawn.element.iterfind(f"{D}spPr/{A}xfrm/{A}off"):
                offset.attrib.update(
                    {"x": str(round(now.left * EMU_PER_POINT)), "y": str(round(now.top * EMU_PER_POINT))}
                )
