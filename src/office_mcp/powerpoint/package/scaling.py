"""Scaling a slide's shapes together with their text, and changing the size of a deck's slides."""

from collections.abc import Iterator, Sequence

from office_mcp.ooxml import xml
from office_mcp.ooxml.xml import Element
from office_mcp.powerpoint.geometry import Box
from office_mcp.powerpoint.package.deck import ORDER, Deck
from office_mcp.powerpoint.package.inheritance import TextFrame
from office_mcp.powerpoint.package.markup import A, P, R, emu, points, read_box, write_box
from office_mcp.powerpoint.package.placeholders import pin_position
from office_mcp.powerpoint.package.slide_parts import Shape, SlidePart
from office_mcp.powerpoint.package.text import RUNS

_INSETS = {"bodyPr": ("lIns", "tIns", "rIns", "bIns"), "tcPr": ("marL", "marT", "marR", "marB")}
_USUAL_INSETS = (7.2, 3.6, 7.2, 3.6)
_PARAGRAPHS = (f"{A}pPr", *(f"{A}lvl{number}pPr" for number in range(1, 10)))
_LENGTHS: dict[str, Sequence[str]] = {
    **dict.fromkeys(_PARAGRAPHS, ("marL", "marR", "indent")),
    **{f"{A}{tag}": names for tag, names in _INSETS.items()},
    f"{A}tab": ("pos",),
}
_FULL_BLEED = 0.9


def _font_size(hundredths: float) -> str:
    return str(min(max(round(hundredths), 100), 400_000))


def scale_text(root: Element, scale: float) -> None:
    """Scales the font sizes, spacing, indents and margins that an element states."""
    if scale == 1:
        return
    for each in root.iter(f"{A}rPr", f"{A}defRPr", f"{A}endParaRPr"):
        if size := each.get("sz"):
            each.set("sz", _font_size(float(size) * scale))
    for each in root.iter(f"{A}spcPts"):
        each.set("val", str(min(round(float(each.get("val", "0")) * scale), 158_400)))
    for each in root.iter(*_LENGTHS):
        for name in (name for name in _LENGTHS[str(each.tag)] if each.get(name)):
            each.set(name, emu(points(each.get(name)) * scale))


def _text_frames(shape: Shape) -> Iterator[tuple[Element, TextFrame]]:
    if shape.body is not None:
        yield shape.body, TextFrame(shape)
    for cell in (cell for row in shape.cells for cell in row):
        for body in cell.iterfind(f"{A}txBody"):
            yield body, TextFrame(shape, cell)


def state_text_sizes(shape: Shape) -> None:
    """Writes out the font sizes and margins that a shape and its members inherit, so that they can be scaled."""
    for member in shape.walk():
        for body, frame in _text_frames(member):
            for paragraph, resolved in zip(body.iterfind(f"{A}p"), frame.paragraphs, strict=True):
                runs = [
                    xml.child_in_order(run, f"{A}rPr", ["rPr", "pPr", "t"]) for run in paragraph.iterchildren(*RUNS)
                ]
                runs = runs or [xml.child_in_order(paragraph, f"{A}endParaRPr", ["endParaRPr"])]
                for properties, run in zip(runs, resolved.runs, strict=True):
                    properties.set("sz", str(round(run.size * 100)))
            for settings in body.iterfind(f"{A}bodyPr") if body is member.body else ():
                settings.attrib.update(dict(zip(_INSETS["bodyPr"], map(emu, frame.insets), strict=True)))
        for cell in (cell for row in member.cells for cell in row):
            settings = xml.child_in_order(cell, f"{A}tcPr", ["tcPr", "extLst"])
            for name, usual in zip(_INSETS["tcPr"], _USUAL_INSETS, strict=True):
                settings.set(name, settings.get(name) or emu(usual))


def graphic_parts(shape: Shape) -> Iterator[str]:
    """The parts that hold the text and colours of the charts and SmartArt in a shape."""
    package, source = shape.slide_part.package, shape.slide_part.part
    named = shape.node.iterfind(f".//{A}graphicData/*")
    pending = [each.get(f"{R}id") or each.get(f"{R}dm", "") for each in named]
    for id in pending:
        link = package.relationship(source, id)
        if link and link.target in package and link.kind in ("chart", "chartEx", "diagramData", "diagramDrawing"):
            yield link.target
            pending += [each.get("relId", "") for each in package.xml(link.target).iter("{*}dataModelExt")]


def place_scaled(shape: Shape, box: Box, scale: float) -> None:
    """Moves a top-level shape, and scales its table, the text that states its size, and its charts and SmartArt."""
    before = shape.own_box
    across, down = (new / old if old else 1 for new, old in zip(box[2:], before[2:], strict=True))
    write_box(pin_position(shape), box)
    for form in shape.forms[1:]:
        for transform in (*form.iterfind(f"*/{A}xfrm"), *form.iterfind(f"{P}xfrm")):
            write_box(transform, box)
    for tag, side, factor in (("gridCol", "w", across), ("tr", "h", down)):
        for line in shape.node.iter(f"{A}{tag}"):
            line.set(side, emu(points(line.get(side)) * factor))
    scale_text(shape.node, scale)
    for part in graphic_parts(shape) if scale != 1 else ():
        scale_text(root := shape.slide_part.package.edit(part), scale)
        # SmartArt's drawing has its shapes in the frame's coordinates.
        for each in (*root.iterfind(".//{*}sp/{*}txXfrm"), *root.iterfind(f".//{{*}}sp/{{*}}spPr/{A}xfrm")):
            write_box(each, Box(*(side * scale for side in read_box(each) or Box(0, 0, 0, 0))))


def scale_shape(shape: Shape, source: Box, target: Box) -> None:
    """Moves a shape from one area to another of the same proportions, with all its text in scale."""
    scale = target.width / source.width
    if abs(scale - 1) < 0.005:
        scale = 1
    else:
        state_text_sizes(shape)
    place_scaled(shape, shape.box.map_between(source, target), scale)


def fitted_area(before: Box, after: Box) -> Box:
    """The largest area with the proportions of `before`, in the middle of `after`."""
    scale = min(after.width / before.width, after.height / before.height)
    return after.centred_box(before.width * scale, before.height * scale)


def fit_to_slide_size(slide: SlidePart, before: Box, after: Box) -> None:
    """For a slide that comes from a deck of another size. Placeholders that follow their layout go on doing so."""
    target = fitted_area(before, after)
    for shape in slide.shapes if before != after else ():
        if read_box(shape.transform):
            scale_shape(shape, before, target)
        else:
            scale_text(shape.node, target.width / before.width)


def _resized_box(shape: Shape, before: Box, after: Box, scale: float, is_template: bool) -> Box:
    """The design stretches with the slide. What stands on a slide keeps its proportions, and so does a logo."""
    box = shape.box
    if not is_template and not shape.role:
        return box.map_between(before, after.centred_box(before.width * scale, before.height * scale))
    stretched = box.map_between(before, after)
    bleeds = box.width > _FULL_BLEED * before.width or box.height > _FULL_BLEED * before.height
    if shape.kind in ("picture", "media", "smart_art", "other") and not (is_template and bleeds):
        return stretched.centred_box(box.width * scale, box.height * scale)
    return stretched


def write_slide_size(deck: Deck, size: Box) -> None:
    stated = xml.child_in_order(deck.package.edit(deck.part), f"{P}sldSz", ORDER)
    # Its `type` named the earlier size.
    stated.attrib.clear()
    stated.attrib.update({"cx": emu(size.width), "cy": emu(size.height)})


def resize_slides(deck: Deck, after: Box, scale: float) -> None:
    """`scale` is for text and for what keeps its proportions. The earlier size with its reciprocal reverses this."""
    before = SlidePart(deck.package, deck.part).size
    deck.edit_design()
    slides = [deck.edit(number) for number in range(1, len(deck) + 1)]
    # From the slides up, so that each still inherits the earlier places.
    templates = [each for master in deck.masters for each in (*deck.layouts(master), master)]
    for slide_part in (*slides, *templates):
        root = deck.package.edit(slide_part.part)
        for shape in slide_part.shapes:
            if read_box(shape.transform) or shape.kind == "picture":
                place_scaled(shape, _resized_box(shape, before, after, scale, slide_part in templates), scale)
            else:
                scale_text(shape.node, scale)
        for styles in root.iterfind(f"{P}txStyles"):
            scale_text(styles, scale)
    for styles in deck.package.edit(deck.part).iterfind(f"{P}defaultTextStyle"):
        scale_text(styles, scale)
    write_slide_size(deck, after)
