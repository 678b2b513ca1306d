"""Formatting and placing shapes."""

from office_mcp.common.scripts import Script, scripts_in
from office_mcp.ooxml import xml
from office_mcp.ooxml.xml import Element
from office_mcp.powerpoint.arguments import TEXT_STYLES, ShapeStyle
from office_mcp.powerpoint.geometry import Box, bounding_box
from office_mcp.powerpoint.package.inheritance import ALIGNMENTS, ANCHORS
from office_mcp.powerpoint.package.markup import (
    FILLS,
    A,
    P,
    detach,
    emu,
    ensure_child,
    fragment,
    local_name,
    points,
    properties_of,
    write_box,
)
from office_mcp.powerpoint.package.placeholders import pin_position
from office_mcp.powerpoint.package.slide_parts import Shape
from office_mcp.powerpoint.package.text import RUNS, level_of, run_text, runs_between
from office_mcp.powerpoint.package.theme import FONT_ELEMENTS, fill_in, fill_markup

_EFFECTS = ["effectLst", "effectDag"]
_SHAPE_ORDER = [*FILLS, "ln", *_EFFECTS, "scene3d", "sp3d", "extLst"]
_LINE_ORDER = [*FILLS, "prstDash", "custDash", "round", "bevel", "miter", "headEnd", "tailEnd", "extLst"]
_RUN_ORDER = [*FILLS, *_EFFECTS, "highlight", "uLnTx", "uLn", "uFillTx", "uFill", "latin", "ea", "cs", "sym"]
_RUN_ORDER += ["hlinkClick", "hlinkMouseOver", "rtl", "extLst"]
_MARKS = {"bullet": '<a:buChar char="•"/>', "number": '<a:buAutoNum type="arabicPeriod"/>', "none": "<a:buNone/>"}
_PARAGRAPH_ORDER = ["buFont", "buNone", "buAutoNum", "buChar", "buBlip", "tabLst", "defRPr", "extLst"]
HANGING_INDENT = 22


def _paint(holder: Element, colour: str, order: list[str]) -> None:
    if (earlier := fill_in(holder)) is not None:
        holder.remove(earlier)
    xml.insert_in_order(holder, fill_markup(colour), order)


def _style_run(properties: Element, style: ShapeStyle, scripts: set[Script]) -> None:
    if style.font_size:
        properties.set("sz", str(round(style.font_size * 100)))
    for name, value in (("b", style.bold), ("i", style.italic)):
        if value is not None:
            properties.set(name, str(int(value)))
    if style.underline is not None:
        properties.set("u", "sng" if style.underline else "none")
    if style.font_color:
        _paint(properties, style.font_color, _RUN_ORDER)
    if style.font:
        for script in {"latin", *scripts}:
            font = xml.child_in_order(properties, f"{A}{FONT_ELEMENTS[script]}", _RUN_ORDER)
            font.attrib.clear()
            font.set("typeface", style.font)


def _set_bullets(paragraph: Element, bullets: str) -> None:
    properties = properties_of(paragraph, "pPr")
    for mark in [each for each in properties if local_name(each) in _PARAGRAPH_ORDER[:5]]:
        detach(mark)
    if bullets == "bullet":
        xml.insert_in_order(properties, fragment('<a:buFont typeface="Arial"/>'), _PARAGRAPH_ORDER)
    xml.insert_in_order(properties, fragment(_MARKS[bullets]), _PARAGRAPH_ORDER)
    hang = 0 if bullets == "none" else HANGING_INDENT
    properties.attrib.update({"marL": emu(level_of(paragraph) * HANGING_INDENT + hang), "indent": emu(-hang)})


def _style_characters(runs: list[Element], whole_paragraphs: list[Element], style: ShapeStyle) -> None:
    scripts = scripts_in("".join(map(run_text, runs)))
    for run in runs:
        _style_run(properties_of(run, "rPr"), style, scripts)
    for paragraph in whole_paragraphs:
        if paragraph.find(f"{A}endParaRPr") is not None or paragraph.find(f"{A}r") is None:
            _style_run(ensure_child(paragraph, f"{A}endParaRPr"), style, scripts)


def style_text(body: Element, style: ShapeStyle, spans: list[tuple[int, int]] | None = None) -> None:
    """Formats a text body, or only the characters in `spans` and the paragraphs that hold them."""
    runs = [run for span in spans for run in runs_between(body, *span)] if spans else list(body.iter(*RUNS))
    paragraphs = [each for each in body.iterfind(f"{A}p") if not spans or any(run.getparent() is each for run in runs)]
    if style.styles().keys() & (TEXT_STYLES - {"align", "anchor", "bullets"}):
        _style_characters(runs, [] if spans else paragraphs, style)
    for paragraph in paragraphs:
        if style.align:
            properties_of(paragraph, "pPr").set("algn", ALIGNMENTS[style.align])
        if style.bullets:
            _set_bullets(paragraph, style.bullets)
    if style.font_size and not spans:
        for shrunk in body.iterfind(f"{A}bodyPr/{A}normAutofit"):
            shrunk.attrib.clear()


def body_of(shape: Shape) -> Element:
    """Returns the shape's text body, which is made if the shape has never held text."""
    if (body := shape.body) is None:
        body = fragment("<p:txBody><a:bodyPr/><a:lstStyle/><a:p/></p:txBody>")
        xml.insert_in_order(shape.element, body, ["txBody", "extLst"])
    return body


def apply_style(shape: Shape, style: ShapeStyle, spans: list[tuple[int, int]] | None = None) -> None:
    for name, value in (("name", style.name), ("descr", style.alt_text)):
        if value is not None:
            for identity in (each for form in shape.forms for each in form.iterfind(f"*/{P}cNvPr")):
                identity.set(name, value)
    if style.rotation is not None:
        pin_position(shape).set("rot", str(round(style.rotation % 360 * 60_000)))
    if (properties := shape.element.find(f"{P}spPr")) is not None:
        if style.fill_color:
            _paint(properties, style.fill_color, _SHAPE_ORDER)
        if style.line_color or style.line_width is not None:
            line = xml.child_in_order(properties, f"{A}ln", _SHAPE_ORDER)
            if style.line_width is not None:
                line.set("w", emu(style.line_width))
            if style.line_color:
                _paint(line, style.line_color, _LINE_ORDER)
    if not style.styles().keys() & TEXT_STYLES:
        return
    for cell in (cell for row in shape.cells for cell in row):
        style_text(properties_of(cell, "txBody"), style)
        if style.anchor:
            xml.child_in_order(cell, f"{A}tcPr", ["tcPr", "extLst"]).set("anchor", ANCHORS[style.anchor])
    if shape.text is not None:
        style_text(body_of(shape), style, spans)
        if style.anchor:
            properties_of(body_of(shape), "bodyPr").set("anchor", ANCHORS[style.anchor])


def move_shape(shape: Shape, box: Box) -> None:
    """`box` is on the slide, also for a member of a group."""
    before, group = shape.own_box, shape.group
    own = box.map_between(group.box, group.inner_box) if group else box
    write_box(pin_position(shape), own)
    if shape.table is not None:
        for tag, side, old, new in (("gridCol", "w", before.width, own.width), ("tr", "h", before.height, own.height)):
            for line in shape.table.iter(A + tag) if old and abs(old - new) > 0.01 else ():
                line.set(side, emu(points(line.get(side)) * new / old))
    refit_groups(group)


def refit_groups(group: Shape | None) -> None:
    """Draw each enclosing group's frame around its members again, moving none of them."""
    while group and group.children:
        inner = bounding_box(child.own_box for child in group.children)
        outer, transform = inner.map_between(group.inner_box, group.own_box), pin_position(group)
        write_box(transform, outer)
        write_box(transform, inner, "chOff", "chExt")
        group = group.group
