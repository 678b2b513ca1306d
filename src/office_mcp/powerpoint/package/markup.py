"""PresentationML's names and units."""

import re

from lxml import etree

from office_mcp.common.units import EMU_PER_POINT, POINTS_PER_UNIT
from office_mcp.ooxml import xml
from office_mcp.ooxml.xml import Element
from office_mcp.powerpoint.geometry import Box

PRESENTATION = "http://schemas.openxmlformats.org/presentationml/2006/main"
P, A, R = f"{{{PRESENTATION}}}", f"{{{xml.DRAWING}}}", f"{{{xml.RELATIONSHIPS}}}"
P14 = "{http://schemas.microsoft.com/office/powerpoint/2010/main}"
MC = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"
NAMESPACES = f'xmlns:a="{xml.DRAWING}" xmlns:r="{xml.RELATIONSHIPS}" xmlns:p="{PRESENTATION}"'
TYPE = "application/vnd.openxmlformats-officedocument"
TREE_HEAD = '<p:nvGrpSpPr><p:cNvPr id="1" name=""/><p:cNvGrpSpPr/><p:nvPr/></p:nvGrpSpPr><p:grpSpPr/>'
FILLS = ["noFill", "solidFill", "gradFill", "blipFill", "pattFill", "grpFill"]


def fragment(markup: str) -> Element:
    return xml.parse(f"<p:x {NAMESPACES}>{markup}</p:x>")[0]


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def detach(element: Element) -> None:
    if (parent := element.getparent()) is not None:
        parent.remove(element)


def ensure_child(parent: Element, path: str) -> Element:
    """Returns a child that the schema requires, which is made if the file's writer left it out."""
    found = parent.find(path)
    return etree.SubElement(parent, path) if found is None else found


def parse_flag(value: str | None) -> bool:
    return value in ("1", "true")


def points(value: str | None, default: float = 0) -> float:
    """Parses a length in EMU, or with its unit as Strict files may give it."""
    if not value:
        return default
    if (unit := value[-2:]) in POINTS_PER_UNIT:
        return float(value[:-2]) * POINTS_PER_UNIT[unit]
    return float(value) / EMU_PER_POINT


def parse_percentage(value: str | None, default: float = 1) -> float:
    """Returns a fraction. Strict files write a half as 50%, the others as 50000."""
    if not value:
        return default
    return float(value[:-1]) / 100 if value.endswith("%") else float(value) / 100_000


def emu(length: float) -> str:
    return str(round(length * EMU_PER_POINT))


def read_box(transform: Element | None, offset: str = "off", extent: str = "ext") -> Box | None:
    corner, size = (None if transform is None else transform.find(f"{A}{name}") for name in (offset, extent))
    if corner is None or size is None:
        return None
    return Box(points(corner.get("x")), points(corner.get("y")), points(size.get("cx")), points(size.get("cy")))


def write_box(transform: Element, box: Box, offset: str = "off", extent: str = "ext") -> None:
    order = ["off", "ext", "chOff", "chExt"]
    xml.child_in_order(transform, f"{A}{offset}", order).attrib.update({"x": emu(box.left), "y": emu(box.top)})
    xml.child_in_order(transform, f"{A}{extent}", order).attrib.update({"cx": emu(box.width), "cy": emu(box.height)})


def box_markup(box: Box) -> str:
    return f'<a:off x="{emu(box.left)}" y="{emu(box.top)}"/><a:ext cx="{emu(box.width)}" cy="{emu(box.height)}"/>'


def relationship_ids_in(root: Element) -> set[str]:
    """The relationship ids that a tree mentions. SmartArt names its drawing in another part, so that is not here."""
    return {str(id) for id in root.xpath("descendant-or-self::*/@r:*", namespaces={"r": xml.RELATIONSHIPS})}


def remove_references(root: Element, ids: set[str]) -> None:
    """Remove whatever refers to these relationships, and the containers that cannot stand empty."""
    for picture in root.iter(f"{A}blip"):
        for name in [name for name in (f"{R}embed", f"{R}link") if picture.get(name) in ids]:
            del picture.attrib[name]
    for element in [each for each in root.iter(etree.Element) if each.get(f"{R}id") in ids]:
        parent = element.getparent()
        detach(element)
        if parent is not None and local_name(parent) == "ext" and not len(parent):
            detach(parent)


def part_name_pattern(part: str) -> str:
    """A pattern for `Package.free_name` that names parts like this one."""
    stem, _, extension = part.replace("{", "").replace("}", "").rpartition(".")
    return f"{re.sub(r'[0-9]+$', '', stem)}{{}}.{extension}"


def properties_of(holder: Element, name: str) -> Element:
    """Returns a run's `rPr` or a paragraph's `pPr`, which is made if it has none."""
    if (found := holder.find(A + name)) is None:
        holder.insert(0, found := holder.makeelement(A + name))
    return found
