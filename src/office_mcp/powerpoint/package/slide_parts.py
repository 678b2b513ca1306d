"""Slides, layouts and masters, and their shapes with what those inherit."""

from collections.abc import Iterator
from functools import cached_property

from office_mcp.ooxml.package import Package
from office_mcp.ooxml.xml import Element
from office_mcp.powerpoint.arguments import ShapePath
from office_mcp.powerpoint.geometry import Box
from office_mcp.powerpoint.package.markup import (
    MC,
    A,
    P,
    box_markup,
    ensure_child,
    fragment,
    local_name,
    parse_flag,
    points,
    read_box,
)
from office_mcp.powerpoint.package.text import text_of
from office_mcp.powerpoint.package.theme import Theme, fill_in
from office_mcp.powerpoint.probes import FOOTER_ROLES, ShapeKind

_ROLES = {
    "title": "title",
    "ctrTitle": "title",
    "subTitle": "subtitle",
    "body": "body",
    "obj": "content",
    "chart": "chart",
    "tbl": "table",
    "pic": "picture",
    "clipArt": "picture",
    "dgm": "smart_art",
    "media": "media",
    "dt": "date",
    "ftr": "footer",
    "hdr": "header",
    "sldNum": "slide_number",
}
TEXT_ROLES = ("title", "subtitle", "body", "content", *FOOTER_ROLES)
_SHAPES = (
    *(f"{P}{name}" for name in ("sp", "grpSp", "graphicFrame", "cxnSp", "pic", "contentPart")),
    f"{MC}AlternateContent",
)
_GRAPHICS: dict[str, ShapeKind] = {"table": "table", "chart": "chart", "chartex": "chart", "diagram": "smart_art"}
_PARENTS = {"sld": "slideLayout", "sldLayout": "slideMaster", "notes": "notesMaster"}


class SlidePart:
    """A slide, layout, master or notes page. Make one afresh after changing its shapes or its layout."""

    def __init__(self, package: Package, part: str, root: Element | None = None) -> None:
        self.package = package
        self.part = part
        self.root = package.xml(part) if root is None else root

    @cached_property
    def parent(self) -> "SlidePart | None":
        part = self.package.related(self.part, _PARENTS.get(local_name(self.root), "no parent"))
        return SlidePart(self.package, part) if part else None

    @property
    def lineage(self) -> list["SlidePart"]:
        return [self, *(self.parent.lineage if self.parent else ())]

    @cached_property
    def theme(self) -> Theme:
        part = self.package.related(self.lineage[-1].part, "theme")
        paths = (f"{P}clrMapOvr/{A}overrideClrMapping", f"{P}clrMap")
        maps = (
            dict(found.attrib)
            for slide_part in self.lineage
            for path in paths
            for found in slide_part.root.iterfind(path)
        )
        return Theme(self.package.xml(part) if part else None, next(maps, {}))

    @property
    def name(self) -> str:
        own = ensure_child(self.root, f"{P}cSld").get("name", "")
        return own or (self.theme.name if local_name(self.root) == "sldMaster" else "")

    @property
    def tree(self) -> Element:
        return ensure_child(ensure_child(self.root, f"{P}cSld"), f"{P}spTree")

    @cached_property
    def shapes(self) -> list["Shape"]:
        return [Shape(self, node, (at,), None) for at, node in enumerate(self.tree.iterchildren(*_SHAPES))]

    def walk(self) -> Iterator["Shape"]:
        for shape in self.shapes:
            yield from shape.walk()

    def at(self, path: ShapePath) -> "Shape":
        shape = self.shapes[path[0]]
        for position in path[1:]:
            shape = shape.children[position]
        return shape

    def count_shapes(self) -> int:
        return len(list(self.tree.iterchildren(*_SHAPES)))

    def read_at(self, path: ShapePath) -> "Shape":
        """Like `at`, without reading the other shapes. The result is not one of `shapes`."""
        shape = Shape(self, list(self.tree.iterchildren(*_SHAPES))[path[0]], (path[0],), None)
        for position in path[1:]:
            shape = shape.children[position]
        return shape

    @property
    def hidden(self) -> bool:
        return not parse_flag(self.root.get("show", "1"))

    @property
    def size(self) -> Box:
        size = self.package.xml(self.package.main_part).find(f"{P}sldSz")
        return Box(0, 0, 720, 540) if size is None else Box(0, 0, points(size.get("cx")), points(size.get("cy")))

    @property
    def background(self) -> str | None:
        """The background as #RRGGBB, or None unless it is one plain colour."""
        for slide_part in self.lineage:
            if (reference := slide_part.root.find(f"{P}cSld/{P}bg/{P}bgRef")) is not None:
                return self.theme.paint(self.theme.style(reference), self.theme.colour(reference))
            if (properties := slide_part.root.find(f"{P}cSld/{P}bg/{P}bgPr")) is not None:
                return self.theme.paint(fill_in(properties))
        return "#FFFFFF"

    @property
    def background_colours(self) -> list[str]:
        """The background's one colour, or those of its gradient. A picture is taken to be near `background1`."""
        if plain := self.background:
            return ["#FFFFFF" if plain == "none" else plain]
        found = (each.root.find(f"{P}cSld/{P}bg/*") for each in self.lineage)
        own = next(each for each in found if each is not None)
        fill, base = (self.theme.style(own), self.theme.colour(own)) if own.tag == f"{P}bgRef" else (own, None)
        stops = [] if fill is None else [self.theme.colour(stop, base) for stop in fill.iter(f"{A}gs")]
        return list(filter(None, stops or [base or self.theme.slot_colour("bg1")]))

    def free_id(self) -> int:
        ids = (each.get("id", "") for each in self.root.iter(f"{P}cNvPr"))
        return max((int(id) for id in ids if id.isdigit() and int(id) < 2**31 - 1), default=1) + 1


class Shape:
    """A shape on a slide, layout or master, with the position and formatting that it inherits."""

    def __init__(self, slide_part: SlidePart, node: Element, path: ShapePath, group: "Shape | None") -> None:
        self.slide_part = slide_part
        self.node = node
        """What stands in the tree: the shape, or a choice between forms of it."""
        self.path = path
        self.group = group
        self.forms = (node.findall("*/*") or [node]) if node.tag == f"{MC}AlternateContent" else [node]
        self.element = self.forms[0]
        identity = self.element.find("*/{*}cNvPr")
        self.identity = node.makeelement(f"{P}cNvPr") if identity is None else identity
        self.id, self.name = self.identity.get("id", ""), self.identity.get("name", "")
        self.placeholder = self.element.find(f"*/{P}nvPr/{P}ph")
        self.role = None if self.placeholder is None else _ROLES.get(self.placeholder.get("type", "obj"), "other")

    @cached_property
    def children(self) -> list["Shape"]:
        nodes = self.element.iterchildren(*_SHAPES) if self.element.tag == f"{P}grpSp" else ()
        return [Shape(self.slide_part, node, (*self.path, at), self) for at, node in enumerate(nodes)]

    def walk(self) -> Iterator["Shape"]:
        yield self
        for child in self.children:
            yield from child.walk()

    @cached_property
    def kind(self) -> ShapeKind:
        match local_name(self.element):
            case "sp" if self.role:
                return "placeholder"
            case "sp":
                marks = self.element.find(f"{P}nvSpPr/{P}cNvSpPr")
                boxed = marks is not None and parse_flag(marks.get("txBox"))
                return "text_box" if boxed else "shape"
            case "pic":
                played = any(local_name(each).endswith("File") for each in self.element.iterfind(f"*/{P}nvPr/*"))
                return "media" if played else "picture"
            case "graphicFrame":
                uris = [data.get("uri", "") for data in self.element.iterfind(f"{A}graphic/{A}graphicData")]
                return _GRAPHICS.get("".join(uris).rpartition("/")[2], "other")
            case "grpSp":
                return "group"
            case "cxnSp":
                return "connector"
        return "other"

    @cached_property
    def lineage(self) -> list["Shape"]:
        """The shape, then the placeholders of the layout and the master that it inherits from."""
        parent = self.slide_part.parent
        if self.placeholder is None or parent is None:
            return [self]
        offered = [shape for shape in parent.shapes if shape.placeholder is not None]
        role = self.role if parent.parent or self.role in ("title", *FOOTER_ROLES) else "body"
        by_role = [shape for shape in offered if shape.role == role]
        by_index = [shape for shape in offered if parent.parent and shape.index == self.index]
        fitting = [shape for shape in by_index if shape in by_role] or by_index or by_role
        return [self, *(fitting[0].lineage if fitting else ())]

    @property
    def index(self) -> str | None:
        return None if self.placeholder is None else self.placeholder.get("idx", "0")

    @property
    def properties(self) -> Element | None:
        return next(self.element.iterchildren(f"{P}spPr", f"{P}grpSpPr"), None)

    @property
    def transform(self) -> Element | None:
        properties = self.properties
        return self.element.find("{*}xfrm") if properties is None else properties.find(f"{A}xfrm")

    @property
    def inherited_transform(self) -> Element | None:
        return next((shape.transform for shape in self.lineage if read_box(shape.transform)), None)

    @property
    def own_box(self) -> Box:
        """The shape's position in its group's coordinates."""
        return read_box(self.inherited_transform) or Box(0, 0, 0, 0)

    @property
    def inner_box(self) -> Box:
        """The coordinates that a group's members use."""
        return read_box(self.transform, "chOff", "chExt") or self.own_box

    @property
    def box(self) -> Box:
        """The shape's position on the slide, before any rotation."""
        return self.own_box.map_between(self.group.inner_box, self.group.box) if self.group else self.own_box

    @property
    def rotation(self) -> float:
        transform = self.inherited_transform
        return 0 if transform is None else float(transform.get("rot", "0")) / 60_000 % 360

    @property
    def body(self) -> Element | None:
        return self.element.find(f"{P}txBody")

    @property
    def text(self) -> str | None:
        if local_name(self.element) != "sp" or self.role not in (None, *TEXT_ROLES):
            return None
        return text_of(self.body)

    @property
    def is_empty_placeholder(self) -> bool:
        """Whether it is a placeholder that holds nothing. An equation, or a picture as its fill, is not in `text`."""
        held = (self.element.find(path) for path in (f"{P}txBody//{{*}}oMath", f"{P}spPr/{A}blipFill"))
        return self.kind == "placeholder" and not (self.text or "").strip() and all(each is None for each in held)

    @property
    def table(self) -> Element | None:
        return self.element.find(f"{A}graphic/{A}graphicData/{A}tbl")

    @property
    def cells(self) -> list[list[Element]]:
        return [] if self.table is None else [row.findall(f"{A}tc") for row in self.table.iterfind(f"{A}tr")]

    @property
    def cell_texts(self) -> list[list[str]]:
        return [[text_of(cell.find(f"{A}txBody")) for cell in row] for row in self.cells]

    @property
    def alt_text(self) -> str:
        return self.identity.get("descr", "")

    def _paint_sources(self, own: str, reference: str) -> Iterator[tuple[Element | None, str | None]]:
        """Each source of the fill or the line, nearest first, with the colour that stands in for the theme's."""
        for shape in self.lineage:
            yield shape.element.find(own), None
            for picked in shape.element.iterfind(f"{P}style/{A}{reference}"):
                yield self.slide_part.theme.style(picked), self.slide_part.theme.colour(picked)

    def _paint(self, own: str, reference: str) -> str | None:
        for holder, stand_in in self._paint_sources(own, reference):
            fill = holder if holder is not None and local_name(holder).endswith("Fill") else fill_in(holder)
            if fill is not None:
                return self.slide_part.theme.paint(fill, stand_in)
        return "none"

    @property
    def fill(self) -> str | None:
        return self._paint(f"{P}spPr", "fillRef")

    @property
    def line_colour(self) -> str | None:
        return self._paint(f"{P}spPr/{A}ln", "lnRef")

    @property
    def line_width(self) -> float:
        widths = (line.get("w") for line, _ in self._paint_sources(f"{P}spPr/{A}ln", "lnRef") if line is not None)
        return points(next(filter(None, widths), None), 0.75)


def identity_markup(slide: SlidePart, noun: str) -> str:
    id = slide.free_id()
    return f'<p:cNvPr id="{id}" name="{noun} {id - 1}"/>'


def graphic_frame(slide: SlidePart, noun: str, box: Box, graphic: Element) -> Element:
    frame = fragment(
        f"<p:graphicFrame><p:nvGraphicFramePr>{identity_markup(slide, noun)}<p:cNvGraphicFramePr/><p:nvPr/>"
        f"</p:nvGraphicFramePr><p:xfrm>{box_markup(box)}</p:xfrm></p:graphicFrame>"
    )
    frame.append(graphic)
    return frame
