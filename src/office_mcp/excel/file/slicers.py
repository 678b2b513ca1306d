"""Slicers in a package, as [MS-XLSX] has them: a cache, a control on a sheet, a frame in its drawing, and a name."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, count
from typing import NamedTuple

from lxml import etree

from office_mcp.excel.file.drawings import drawing_part, fragment, measure_drawing, place_drawing, remove_drawing
from office_mcp.excel.file.names import find_name, store_name
from office_mcp.excel.package.drawings import D, StoredDrawing, drawing_index, maintaining_drawings
from office_mcp.excel.package.formula_sites import related_parts
from office_mcp.excel.package.markup import R_ID, X, decode_text, element, encode_attribute
from office_mcp.excel.package.pivots.changes import choose_items
from office_mcp.excel.package.pivots.definition import X14
from office_mcp.excel.package.pivots.description import split_items
from office_mcp.excel.package.pivots.family import filtered_keys, hide_items
from office_mcp.excel.package.pivots.filters import hidden_items
from office_mcp.excel.package.pivots.refreshing import recomputing
from office_mcp.excel.package.pivots.sharing import share_cache
from office_mcp.excel.package.pivots.stored import (
    StoredPivot,
    control_parts,
    current_source,
    definition_of,
    find_pivot,
    maintaining_pivots,
    pivot_index,
)
from office_mcp.excel.package.reference_updates.slicers import unlist
from office_mcp.excel.package.workbook import Sheet, Workbook
from office_mcp.excel.primitives.drawings import Box
from office_mcp.excel.primitives.names import SetName
from office_mcp.excel.primitives.slicers import (
    PivotItems,
    PivotItemsState,
    PivotName,
    PutSlicer,
    Slicer,
    Slicers,
    SlicersState,
)
from office_mcp.model.app import on_file
from office_mcp.ooxml import xml
from office_mcp.ooxml.relationships import Relationship
from office_mcp.ooxml.xml import Element

_S = f"{{{X14}}}"
_LINK = "http://schemas.microsoft.com/office/2007/relationships/{}"
_CONTENT_TYPE = "application/vnd.ms-excel.{}+xml"
_DRAWN = "http://schemas.microsoft.com/office/drawing/2010/slicer"
_CACHE_ID = "{725AE2AE-9491-48be-B2B4-4EB974FC3084}"
_WORKBOOK_LIST = "{BBE1A952-AA13-448e-AADC-164F8A28A991}"
_SHEET_LIST = "{A8765BA9-456A-4dab-B4F3-ACF838C121DE}"
# Excel wants extensions in the order of [MS-XLSX] 2.2.4. These come before the lists of slicers.
_EARLIER = ("pivotCaches", "conditionalFormattings", "dataValidations", "sparklineGroups")
_FRAME = (
    '<mc:AlternateContent xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006">'
    '<mc:Choice xmlns:a14="http://schemas.microsoft.com/office/drawing/2010/main" Requires="a14">'
    '<xdr:graphicFrame macro=""><xdr:nvGraphicFramePr><xdr:cNvPr/><xdr:cNvGraphicFramePr/></xdr:nvGraphicFramePr>'
    '<xdr:xfrm><a:off x="0" y="0"/><a:ext cx="0" cy="0"/></xdr:xfrm>'
    f'<a:graphic><a:graphicData uri="{_DRAWN}"><sle:slicer xmlns:sle="{_DRAWN}"/></a:graphicData></a:graphic>'
    '</xdr:graphicFrame></mc:Choice><mc:Fallback><xdr:sp macro="" textlink=""><xdr:nvSpPr><xdr:cNvPr id="0" name=""/>'
    '<xdr:cNvSpPr/></xdr:nvSpPr><xdr:spPr><a:xfrm><a:off x="0" y="0"/><a:ext cx="0" cy="0"/></a:xfrm>'
    '<a:prstGeom prst="rect"><a:avLst/></a:prstGeom><a:ln w="9525"><a:solidFill><a:prstClr val="gray"/></a:solidFill>'
    "</a:ln></xdr:spPr><xdr:txBody><a:bodyPr/><a:p><a:r><a:t>This slicer needs Excel 2010 or later.</a:t></a:r></a:p>"
    "</xdr:txBody></xdr:sp></mc:Fallback></mc:AlternateContent>"
)


class _Stored(NamedTuple):
    sheet: Sheet
    part: str
    control: Element
    cache: Relationship
    """The workbook's link to its cache."""
    drawn: StoredDrawing | None

    @property
    def name(self) -> str:
        return self.control.get("name", "")

    @property
    def field(self) -> str:
        return decode_text(self.sheet.workbook.package.xml(self.cache.target).get("sourceName", ""))

    @property
    def pivots(self) -> list[StoredPivot]:
        workbook = self.sheet.workbook
        known = pivot_index(workbook).by_key
        return [known[key] for key in filtered_keys(workbook.package.xml(self.cache.target)) if key in known]


class _SlicerIndex:
    """The slicers of pivot tables."""

    def __init__(self, workbook: Workbook) -> None:
        self.by_name: dict[str, _Stored] = {}
        """Folded to lower case."""
        self.by_cache: dict[str, list[_Stored]] = defaultdict(list)
        package = workbook.package
        roots = {
            link: package.xml(link.target)
            for link in package.relationships(workbook.part, "slicerCache")
            if link.target in package
        }
        caches = {root.get("name"): link for link, root in roots.items() if root.find(f".//{_S}tabular") is not None}
        for sheet in workbook.sheets if caches else ():
            frames = {
                each.name: each
                for part in related_parts(package, sheet.part, "drawing")
                for each in _frames(package.xml(part), part)
            }
            for part in related_parts(package, sheet.part, "slicer"):
                for control in (each for each in package.xml(part) if each.get("cache") in caches):
                    self.add(
                        _Stored(sheet, part, control, caches[control.get("cache")], frames.get(control.get("name", "")))
                    )

    def add(self, stored: _Stored) -> None:
        self.by_name[stored.name.casefold()] = stored
        self.by_cache[stored.cache.target].append(stored)

    def remove(self, stored: _Stored) -> None:
        del self.by_name[stored.name.casefold()]
        self.by_cache[stored.cache.target].remove(stored)


def _frames(tree: Element, part: str) -> Iterator[StoredDrawing]:
    for mark in tree.iter(f"{{{_DRAWN}}}slicer"):
        anchor = next(each for each in mark.iterancestors() if str(each.tag).endswith("Anchor"))
        yield StoredDrawing(mark.get("name", ""), "chart", part, next(mark.iterancestors(f"{D}graphicFrame")), anchor)


def _selected(workbook: Workbook, pivot: StoredPivot, field: str, only_if_placed: bool = False) -> list[str]:
    table = definition_of(workbook, pivot)
    shown, hidden = split_items(table, at := table.field_named(field))
    return shown if hidden and (at in table.placed or not only_if_placed) else []


@on_file(PivotItems)
def _items(workbook: Workbook, probe: PivotItems) -> PivotItemsState:
    return PivotItemsState(
        selected=_selected(workbook, find_pivot(workbook, probe.sheet, probe.name), probe.field, True)
    )


def _describe(stored: _Stored) -> Slicer:
    pivots = stored.pivots
    return Slicer(
        name=stored.name,
        sheet=stored.sheet.name,
        caption=decode_text(stored.control.get("caption", "")),
        field=stored.field,
        pivot_tables=[PivotName(sheet=pivot.sheet.name, name=pivot.name) for pivot in pivots],
        selected=_selected(stored.sheet.workbook, pivots[0], stored.field) if pivots else [],
        box=measure_drawing(stored.sheet, stored.drawn).box if stored.drawn else Box(),
    )


@on_file(Slicers)
def _slicers(workbook: Workbook, probe: Slicers) -> SlicersState:
    index = workbook.memo.get((workbook, _SlicerIndex), partial(_SlicerIndex, workbook))
    found: Iterable[_Stored | None] = index.by_name.values()
    if probe.name:
        found = [index.by_name.get(probe.name.casefold())]
    elif probe.pivot:
        caches = control_parts(workbook, [find_pivot(workbook, probe.pivot.sheet, probe.pivot.name)])
        found = [each for cache in caches for each in index.by_cache[cache]]
    return SlicersState(slicers=[_describe(each) for each in found if each])


def _extension(extensions: Element, uri: str, name: str) -> Element:
    """The element of that name in the extension with that id. Both are made if they are absent."""
    if (found := extensions.find(f"*[@uri='{uri}']/{_S}{name}")) is not None:
        return found
    earlier = [
        at for at, each in enumerate(extensions, 1) if len(each) and each[0].tag in [f"{_S}{tag}" for tag in _EARLIER]
    ]
    extensions.insert(max(earlier, default=0), extension := element("ext", uri=uri))
    return etree.SubElement(extension, f"{_S}{name}", nsmap={"x14": X14})


def _add_cache(workbook: Workbook, field: str, pivots: list[StoredPivot]) -> Relationship:
    """Its name is also a defined name."""
    assert pivots[0].cache
    package, stem = workbook.package, "Slicer_" + re.sub(r"\W", "_", field)[:200]
    names = chain(
        [stem], (f"{stem}{number}" for number in count(len(package.relationships(workbook.part, "slicerCache"))))
    )
    name = next(each for each in names if find_name(workbook, each, None) is None)
    store_name(workbook, SetName(name=name, sheet=None, formula="=#N/A"))
    pivot_cache = package.edit(pivots[0].cache)
    extensions = xml.child_in_order(pivot_cache, f"{X}extLst", ("cacheSource", "cacheFields", "extLst"))
    identity = _extension(extensions, _CACHE_ID, "pivotCacheDefinition")
    if identity.get("pivotCacheId", "0") == "0":
        identity.set("pivotCacheId", str(zlib.crc32(f"{pivots[0].cache}{name}".encode()) >> 1))
    root = etree.Element(f"{_S}slicerCacheDefinition", name=name, sourceName=encode_attribute(field), nsmap={None: X14})
    listed = etree.SubElement(root, f"{_S}pivotTables")
    for tab, table in (pivot.key for pivot in pivots):
        etree.SubElement(listed, f"{_S}pivotTable", tabId=tab, name=table)
    etree.SubElement(etree.SubElement(root, f"{_S}data"), f"{_S}tabular", pivotCacheId=identity.get("pivotCacheId", ""))
    package.put(
        part := package.free_name("xl/slicerCaches/slicerCache{}.xml"), root, _CONTENT_TYPE.format("slicerCache")
    )
    link = package.relate(workbook.part, part, _LINK.format("slicerCache"))
    etree.SubElement(
        _extension(workbook.child("extLst"), _WORKBOOK_LIST, "slicerCaches"), f"{_S}slicerCache", {R_ID: link}
    )
    for pivot in pivots:
        pivot_index(workbook).controls[pivot.key].append(part)
    return Relationship(link, _LINK.format("slicerCache"), part, external=False)


def _add_control(sheet: Sheet, name: str, cache: Relationship) -> _Stored:
    package = sheet.workbook.package
    listed = _extension(sheet.child("extLst"), _SHEET_LIST, "slicerList")
    if link := package.relationship(sheet.part, listed[0].get(R_ID, "")) if len(listed) else None:
        part = link.target
    else:
        part = package.free_name("xl/slicers/slicer{}.xml")
        package.put(part, etree.Element(f"{_S}slicers", nsmap={None: X14}), _CONTENT_TYPE.format("slicer"))
        etree.SubElement(listed, f"{_S}slicer", {R_ID: package.relate(sheet.part, part, _LINK.format("slicer"))})
    cache_name = package.xml(cache.target).get("name", "")
    control = etree.SubElement(package.edit(part), f"{_S}slicer", name=name, cache=cache_name, rowHeight="241300")
    drawing, frame = drawing_part(sheet), fragment(_FRAME)
    next(frame.iter(f"{D}cNvPr")).attrib.update(
        {"id": str(drawing_index(package, drawing).highest_id + 1), "name": name}
    )
    next(frame.iter(f"{{{_DRAWN}}}slicer")).set("name", name)
    anchor = etree.SubElement(package.edit(drawing), f"{D}oneCellAnchor")
    anchor.extend([frame, anchor.makeelement(f"{D}clientData")])
    drawing_index(package, drawing).add(anchor)
    return _Stored(sheet, part, control, cache, next(_frames(anchor, drawing)))


def _remove(index: _SlicerIndex, stored: _Stored) -> None:
    sheet, workbook, package = stored.sheet, stored.sheet.workbook, stored.sheet.workbook.package
    index.remove(stored)
    if stored.drawn:
        remove_drawing(sheet, stored.drawn)
    package.edit(stored.part).remove(stored.control)
    for link in package.relationships(sheet.part, "slicer"):
        if link.target == stored.part and not len(package.xml(stored.part)):
            unlist(sheet.child("extLst"), link.id)
            package.unrelate(sheet.part, link.id)
    if not index.by_cache[stored.cache.target]:
        for pivot in stored.pivots:
            pivot_index(workbook).controls[pivot.key].remove(stored.cache.target)
        store_name(workbook, SetName(name=stored.control.get("cache", ""), sheet=None, formula=None))
        unlist(workbook.child("extLst"), stored.cache.id)
        package.unrelate(workbook.part, stored.cache.id)


def _filter(workbook: Workbook, pivot: StoredPivot, name: str, selected: list[str] | None, is_new: bool) -> None:
    with recomputing(workbook, pivot) as family:
        source, table = current_source(workbook, family.cache.root), family.tables[pivot.key]
        family.match_columns(source)
        family.load(source)
        field = table.field_named(name)
        if selected is not None:
            choose_items(family, table, field, selected, hide=not selected)
        elif is_new:
            with family.filtering(table, field):
                hide_items(table, field, hidden_items(table, field) if field in table.placed else set(), False)


def _add(sheet: Sheet, put: PutSlicer, field: str) -> _Stored:
    workbook = sheet.workbook
    host, *others = (find_pivot(workbook, each.sheet, each.name) for each in put.pivot_tables)
    for other in (other for other in others if other.cache != host.cache):
        share_cache(workbook, other, host)
    return _add_control(sheet, put.name, _add_cache(workbook, field, [host, *others]))


@on_file(PutSlicer)
def _put(workbook: Workbook, put: PutSlicer) -> None:
    sheet = workbook.sheet(put.sheet)
    with (
        maintaining_pivots(workbook),
        workbook.memo.maintaining((workbook, _SlicerIndex), partial(_SlicerIndex, workbook)) as index,
        maintaining_drawings(workbook.package, drawing_part(sheet)),
    ):
        if put.field:
            index.add(_add(sheet, put, put.field))
        stored = index.by_name[put.name.casefold()]
        field, pivots = stored.field, stored.pivots
        if put.caption:
            workbook.package.edit(stored.part)
            stored.control.set("caption", encode_attribute(put.caption))
        if put.box != Box() and stored.drawn:
            place_drawing(sheet, stored.drawn, put.box)
        if put.delete:
            _remove(index, stored)
        if pivots and (put.field or put.delete or put.selected is not None):
            _filter(workbook, pivots[0], field, put.selected, bool(put.field))
