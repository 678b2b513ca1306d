"""The charts and pictures that a sheet's drawing part lists."""

from collections import defaultdict
from contextlib import AbstractContextManager
from functools import partial
from typing import Any, Literal, NamedTuple

from office_mcp.excel.package.workbook import Sheet
from office_mcp.ooxml.charts.parts import chart_part_of
from office_mcp.ooxml.package import Package
from office_mcp.ooxml.xml import Element

DrawingKind = Literal["chart", "image", "shape"]


DRAWING_NAMESPACE = "http://schemas.openxmlformats.org/drawingml/2006/spreadsheetDrawing"
D = f"{{{DRAWING_NAMESPACE}}}"


_ANCHORS = [f"{D}{kind}Anchor" for kind in ("twoCell", "oneCell", "absolute")]


class StoredDrawing(NamedTuple):
    """A chart or a picture in a drawing part, with its anchor."""

    name: str
    kind: DrawingKind
    part: str
    """The drawing's."""
    element: Element
    anchor: Element

    @property
    def is_grouped(self) -> bool:
        return next(self.element.iterancestors(f"{D}grpSp"), None) is not None


def _shape_name(shape: Element) -> str:
    return next((each.get("name") or f"Shape {each.get('id')}" for each in shape.iter(f"{D}cNvPr")), "")


class DrawingIndex:
    """The charts, pictures and shapes of one drawing part."""

    def __init__(self, package: Package, part: str) -> None:
        self._package, self._part = package, part
        self._by_kind: dict[DrawingKind, dict[Element, StoredDrawing]] = {"chart": {}, "image": {}}
        self._by_name: dict[str, dict[Element, StoredDrawing]] = defaultdict(dict)
        self._shapes: dict[str, dict[Element, StoredDrawing]] = defaultdict(dict)
        self.measured: dict[Element, tuple[object, Any]] = {}
        """For whoever measures them: by element, what it was measured with and the outcome."""
        self.highest_id = 1
        self.add(package.xml(part))

    def add(self, tree: Element) -> None:
        """All that is in this part of the drawing."""
        self.highest_id = max([self.highest_id, *(int(each.get("id", 0)) for each in tree.iter(f"{D}cNvPr"))])
        for element in tree.iter(f"{D}graphicFrame", f"{D}pic"):
            anchor, identity = next(element.iterancestors(*_ANCHORS), None), element.find(f"*/{D}cNvPr")
            picture = element.tag == f"{D}pic"
            if anchor is None or identity is None or next(element.iterancestors("{*}Fallback"), None) is not None:
                continue
            if picture or chart_part_of(self._package, self._part, element):
                name = identity.get("name") or f"{'Picture' if picture else 'Chart'} {identity.get('id')}"
                drawn = StoredDrawing(name, "image" if picture else "chart", self._part, element, anchor)
                self._by_kind[drawn.kind][element] = self._by_name[name][element] = drawn
        for element in tree.iter(f"{D}sp"):
            anchor, identity = next(element.iterancestors(*_ANCHORS), None), element.find(f"*/{D}cNvPr")
            # A form control, and the stand-in for a slicer or a newer chart, are shapes only in their markup.
            is_own = (
                next(element.iterancestors("{*}Fallback"), None) is None and element.find(".//{*}compatExt") is None
            )
            if anchor is not None and identity is not None and is_own:
                name = _shape_name(element)
                self._shapes[name.casefold()][element] = StoredDrawing(name, "shape", self._part, element, anchor)

    def shapes(self, name: str | None) -> list[StoredDrawing]:
        """The text boxes and shapes of that name, whatever its case, or all of them for None."""
        found = self._shapes.values() if name is None else [self._shapes.get(name.casefold(), {})]
        return [drawn for alike in found for drawn in alike.values()]

    def remove(self, tree: Element) -> None:
        for element in tree.iter(f"{D}sp"):
            self._shapes[_shape_name(element).casefold()].pop(element, None)
        for element in tree.iter(f"{D}graphicFrame", f"{D}pic"):
            for drawings in self._by_kind.values():
                if drawn := drawings.pop(element, None):
                    del self._by_name[drawn.name][element]

    def named(self, name: str | None) -> list[StoredDrawing]:
        """The drawings of that name, or all of them for None."""
        if name is None:
            return [*self._by_kind["chart"].values(), *self._by_kind["image"].values()]
        return sorted(self._by_name[name].values(), key=lambda each: each.kind)


def drawing_index(package: Package, part: str) -> DrawingIndex:
    return package.memo.get((DrawingIndex, part), partial(DrawingIndex, package, part))


def maintaining_drawings(package: Package, part: str) -> AbstractContextManager[DrawingIndex]:
    """Wrap an edit that tells `drawing_index` of each drawing that it adds, moves or removes."""
    return package.memo.maintaining((DrawingIndex, part), partial(DrawingIndex, package, part))


def drawings_on(sheet: Sheet | None, name: str | None = None) -> list[StoredDrawing]:
    """A sheet's charts and then its pictures, in the order that Office.js lists them."""
    if sheet is None or (part := sheet.workbook.package.related(sheet.part, "drawing")) is None:
        return []
    return drawing_index(sheet.workbook.package, part).named(name)
