"""The slicers and timelines that filter nothing once a sheet's pivot tables are gone."""

from collections.abc import Iterator
from typing import NamedTuple

from office_mcp.excel.package.elements import discard
from office_mcp.excel.package.formula_sites import related_parts
from office_mcp.excel.package.markup import R_ID
from office_mcp.excel.package.workbook import Sheet
from office_mcp.ooxml.xml import Element


class Control(NamedTuple):
    """A slicer or a timeline."""

    kind: str
    sheet: Sheet
    part: str
    element: Element

    @property
    def name(self) -> str:
        return self.element.get("name", "")


def controls_serving_only(sheet: Sheet) -> Iterator[Control]:
    """Those on other sheets whose pivot tables are all on this one. A cube's slicer can serve formulas, and stays."""
    workbook, package = sheet.workbook, sheet.workbook.package
    caches = {
        cache.get("name")
        for cache in map(package.xml, related_parts(package, workbook.part, "slicerCache", "timelineCache"))
        if {each.get("tabId") for each in cache.iter("{*}pivotTable")} == {sheet.entry.get("sheetId")}
        and cache.find(".//{*}olap") is None
    }
    for other in (other for other in workbook.sheets if caches and other is not sheet):
        for kind in ("slicer", "timeline"):
            for part in related_parts(package, other.part, kind):
                yield from (
                    Control(kind, other, part, each) for each in package.xml(part) if each.get("cache") in caches
                )


def unlist(extensions: Element, id: str) -> None:
    """Remove a relationship's entry from the lists in an `extLst`, and the list if that was its last."""
    for entry in extensions.findall(f"*/*/*[@{R_ID}='{id}']"):
        is_alone = entry.getprevious() is None and entry.getnext() is None
        discard(next(entry.iterancestors()) if is_alone else entry)


def remove_control(control: Control) -> None:
    """Remove it with its frame. Its cache stays."""
    sheet, package = control.sheet, control.sheet.workbook.package
    tag = "{*}slicer" if control.kind == "slicer" else "{*}timeslicer"
    for drawing in related_parts(package, sheet.part, "drawing"):
        for mark in [each for each in package.xml(drawing).iter(tag) if each.get("name") == control.name]:
            root = package.edit(drawing)
            # The frame goes with its anchor, unless it is one of a group of shapes.
            for holder in mark.iterancestors():
                if (parent := holder.getparent()) is not None and (
                    parent is root or str(parent.tag).endswith("}grpSp")
                ):
                    parent.remove(holder)
                    break
    package.edit(control.part).remove(control.element)
    for link in package.relationships(sheet.part, control.kind):
        if link.target == control.part and not len(package.xml(control.part)):
            unlist(sheet.child("extLst"), link.id)
            package.unrelate(sheet.part, link.id)
