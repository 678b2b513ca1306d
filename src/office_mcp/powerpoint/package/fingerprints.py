"""Lists all that a slide or a shape holds, by kind, to detect later work on it. A kind of which there is nothing has an
empty list.
"""

import copy
import itertools
from collections.abc import Iterator, Mapping, Sequence

from lxml import etree

from office_mcp.ooxml.fingerprints import drawing_content, iter_without_extensions, linked_content
from office_mcp.ooxml.xml import Element
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.package.inheritance import TextFrame
from office_mcp.powerpoint.package.markup import A, P, local_name
from office_mcp.powerpoint.package.notes import notes_page
from office_mcp.powerpoint.package.shape_states import shape_format, shape_state
from office_mcp.powerpoint.package.slide_copies import replacement_losses
from office_mcp.powerpoint.package.slide_parts import Shape, SlidePart

Contents = dict[str, list[object]]

# An undo sets these back to what they were, as fixed values where they were inherited. So on a shape with text they
# count only where they make it look different.
_INHERITABLE = ("sz", "b", "i", "u", "algn", "anchor", "rot", "typeface", "val", "w")
_INHERITABLE_ELEMENTS = tuple(f"{A}{name}" for name in ("solidFill", "noFill", "gradFill", "ln", "latin"))
# Proofing marks, languages and ids change with no edit, so they are not here.
_OTHERS = ("strike", "baseline", "cap", "marL", "flipH", "flipV", "prst", "char", "gridSpan", "rowSpan", "firstRow")
_FRAME = ("numCol", "spcCol", "lIns", "tIns", "rIns", "bIns", "marR")
_SWITCHES = ("buNone", "buAutoNum", "highlight", "outerShdw", "glow")
_LINKS = (f"{A}hlinkClick", f"{A}hlinkHover", f"{A}hlinkMouseOver")
_FORMATS = (f"{P}spPr", f"{A}bodyPr", f"{A}pPr", f"{A}tblPr", f"{A}tcPr")
_SHAPE_LOOK = ("fill_color", "fill_type", "line_color", "line_width", "align", "anchor", "rotation")


def _settings(properties: Element | None, names: Sequence[str] = (*_INHERITABLE, *_OTHERS)) -> list[object]:
    elements = () if properties is None else iter_without_extensions(properties)
    found = ((local_name(each), [(name, each.get(name)) for name in names if each.get(name)]) for each in elements)
    return [(name, values) for name, values in found if values or name in _SWITCHES]


def _links(slide_part: SlidePart, element: Element) -> list[object]:
    links = iter_without_extensions(element, *_LINKS)
    return [(each.get("action"), linked_content(slide_part.package, slide_part.part, each)) for each in links]


def _as_inherited(shape: Shape) -> Shape:
    node = copy.deepcopy(shape.node)
    for properties in list(node.iter(*_FORMATS, f"{A}rPr", f"{A}xfrm")):
        etree.strip_attributes(properties, *_INHERITABLE)
        properties[:] = [each for each in properties if each.tag not in _INHERITABLE_ELEMENTS]
    return Shape(shape.slide_part, node, shape.path, shape.group)


def _differences(own: Mapping[str, object], inherited: Mapping[str, object]) -> list[object]:
    return [(name, value) for name, value in own.items() if value != inherited[name]]


def character_formats(shape: Shape) -> list[str]:
    """Returns the direct formatting and the link of each character. A line's or paragraph's end has none."""
    looks: list[list[object]] = []
    if shape.text is not None:
        for own, inherited in zip(*(TextFrame(each).paragraphs for each in (shape, _as_inherited(shape))), strict=True):
            for run, plain in zip(own.runs, inherited.runs, strict=True):
                looks += [_differences(vars(run), vars(plain))] * len(run.text.replace("\v", ""))
    names, pending, found = _OTHERS if looks else (*_INHERITABLE, *_OTHERS), iter(looks), list[str]()
    for paragraph in shape.element.iter(f"{A}p"):
        for element in paragraph.iterchildren(f"{A}r", f"{A}fld", f"{A}br"):
            others = [*_settings(element.find(f"{A}rPr"), names), *_links(shape.slide_part, element)]
            characters = ([*next(pending, ()), *others] for _ in element.findtext(f"{A}t", ""))
            found += [""] if local_name(element) == "br" else [repr(each) if each else "" for each in characters]
        found.append("")
    return found


def _formats(shape: Shape) -> Iterator[object]:
    names = (*(_INHERITABLE if shape.text is None else ()), *_OTHERS, *_FRAME)
    yield from filter(None, (_settings(each, names) for each in iter_without_extensions(shape.element, *_FORMATS)))
    if shape.text is not None:
        own, inherited = (
            shape_format(each).model_dump(include=set(_SHAPE_LOOK)) for each in (shape, _as_inherited(shape))
        )
        yield from _differences(own, inherited)
    yield from (format for format, _ in itertools.groupby(character_formats(shape)) if format)


def _animations(slide_part: SlidePart, shapes: Sequence[Shape]) -> list[object]:
    """Returns the effect of each animation of these shapes."""
    ids = {each.id for shape in shapes for each in shape.walk()}
    targets = (each for each in slide_part.root.iter(f"{P}spTgt") if each.get("spid") in ids)
    return [
        [node.get("presetID") for node in each.iterancestors(f"{P}cTn") if node.get("presetID")] for each in targets
    ]


def shape_contents(slide_part: SlidePart, shapes: Sequence[Shape]) -> Contents:
    every = [each for shape in shapes for each in shape.walk() if not each.children]
    graphic = [
        each for each in every if local_name(each.element) != "sp" or each.element.find(f".//{A}blip") is not None
    ]
    # A new placeholder may take its layout's description.
    inherited = {each.alt_text for each in slide_part.parent.shapes} if slide_part.parent else set()
    return {
        "text or shapes": [shape_state(shape).fingerprint() for shape in shapes],
        "formatting": [each for shape in every for each in _formats(shape)],
        "pictures or charts": [drawing_content(slide_part.package, slide_part.part, each.element) for each in graphic],
        "alternative text": [each.alt_text for each in every if each.alt_text not in {"", *inherited}],
        "links": [link for shape in shapes for link in _links(slide_part, shape.element)],
        "animations": _animations(slide_part, shapes),
    }


def _comments(slide: SlidePart) -> list[object]:
    parts = [link.target for link in slide.package.relationships(slide.part) if link.kind == "comments"]
    roots = [slide.package.xml(part) for part in parts if part in slide.package]
    return [each.text for root in roots for each in root.iter(f"{P}text", f"{A}t")]


def _transitions(slide_part: SlidePart) -> list[object]:
    return [
        [local_name(each) for each in transition]
        for transition in iter_without_extensions(slide_part.root, f"{P}transition")
    ]


def slide_contents(deck: Deck, number: int) -> Contents:
    if number > len(deck):
        return {}
    slide = deck.slide(number)
    page, background = notes_page(slide), slide.root.find(f"{P}cSld/{P}bg")
    written = [shape for shape in page.shapes if shape.role == "body" or not shape.role] if page else []
    # A new slide starts with its layout's transition.
    inherited = _transitions(slide.parent) if slide.parent else []
    settings: list[object] = [each for each in _transitions(slide) if each not in inherited]
    if background is not None:
        settings += [*_settings(background), *linked_content(slide.package, slide.part, background)]
    return shape_contents(slide, slide.shapes) | {
        "notes": [shape_contents(page, [shape]) for shape in written if page and shape.text != ""],
        "comments": _comments(slide),
        "the slide's settings": [*settings, *(["hidden"] if slide.hidden else [])],
        "what refers to the slide": [each for each in replacement_losses(deck, number) if each != "its comments"],
    }
