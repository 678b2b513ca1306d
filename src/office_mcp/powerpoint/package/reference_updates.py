"""Removes the animations, connector ends and comment anchors that point at what an edit has deleted."""

import copy

from lxml import etree

from office_mcp.model.report import Report
from office_mcp.ooxml.charts.parts import chart_part_of, read_chart
from office_mcp.ooxml.xml import Element
from office_mcp.powerpoint.package.comments import release_comments
from office_mcp.powerpoint.package.markup import MC, A, P, detach, local_name
from office_mcp.powerpoint.package.slide_parts import Shape, SlidePart

_EQUATION = "{http://schemas.microsoft.com/office/drawing/2010/main}m"


def _remove_animation(mention: Element) -> None:
    nodes = mention.iterancestors(f"{P}par", f"{P}seq", f"{P}audio", f"{P}video")
    node = mention if local_name(mention).startswith("bld") else next(nodes, None)
    # Lists of steps may not be empty, so the last member takes its container with it.
    while node is not None and (parent := node.getparent()) is not None:
        parent.remove(node)
        if len(parent) or local_name(parent) not in ("childTnLst", "tnLst", "bldLst"):
            break
        steps = parent.iterancestors(f"{P}par", f"{P}seq", f"{P}timing")
        node = parent if local_name(parent) == "bldLst" else next(steps, None)


def remove_animations(slide: SlidePart, ids: set[str]) -> bool:
    """Removes all that these shapes play or set off. Returns whether there was any."""
    mentions = [each for each in slide.root.iterfind(f".//{P}timing//*[@spid]") if each.get("spid") in ids]
    for mention in mentions:
        _remove_animation(mention)
    return bool(mentions)


def remove_shape_references(slide: SlidePart, ids: set[str], number: int, report: Report) -> None:
    """Removes references to deleted shapes. PowerPoint asks to repair a slide whose animations name a shape that is
    gone.
    """
    glued = [each for each in slide.root.iter(f"{A}stCxn", f"{A}endCxn") if each.get("id") in ids]
    connectors = [each.get("id") for glue in glued for each in glue.iterfind(f"../../{P}cNvPr")]
    for glue in glued:
        detach(glue)
    if connectors:
        report.effect("connectors_detached", slide=number, shapes=list(dict.fromkeys(connectors)))
    if remove_animations(slide, ids):
        report.effect("animation_removed", slide=number)
    if count := release_comments(slide.package, slide.part, ids):
        report.effect("comments_moved_to_slide", slide=number, count=count)


def _chart_sizes(shape: Shape) -> tuple[int, int] | None:
    """Returns the numbers of a chart's series and categories."""
    package = shape.slide_part.package
    part = chart_part_of(package, shape.slide_part.part, shape.element)
    if part is None:
        return None
    series = read_chart(package, part).data.series
    return len(series), max((len(each.values) for each in series), default=0)


def trim_animations(slide: SlidePart, number: int, report: Report) -> None:
    """Removes the animations of paragraphs, series and categories that are gone."""
    shapes, gone = {shape.id: shape for shape in slide.walk()}, []
    for target in slide.root.iterfind(f".//{P}timing//{P}spTgt"):
        if (shape := shapes.get(target.get("spid", ""))) is None:
            continue
        for span in target.iter(f"{P}pRg"):
            last = len(shape.element.findall(f"{P}txBody/{A}p")) - 1
            if int(span.get("st", "0")) > last:
                gone.append(target)
            elif int(span.get("end", "0")) > last:
                span.set("end", str(last))
        for element in target.iter(f"{A}chart"):
            indexes = (int(element.get(name, "-1")) for name in ("seriesIdx", "categoryIdx"))
            if any(index >= size for index, size in zip(indexes, _chart_sizes(shape) or (), strict=False)):
                gone.append(target)
    for target in gone:
        _remove_animation(target)
    if gone:
        report.effect("animation_removed", slide=number)


def refresh_fallback(shape: Shape) -> None:
    """Beside a shape with an equation, PowerPoint keeps a picture of all its text for older readers.

    After a change to that text they get the words instead, without the equation.
    """
    plain = copy.deepcopy(shape.element)
    etree.strip_elements(plain, _EQUATION)
    for fallback in shape.node.iterfind(f"{MC}Fallback"):
        fallback[:] = [plain]
