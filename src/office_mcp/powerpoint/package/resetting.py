"""Taking away what a slide's placeholders set for themselves, so that they follow their layout again."""

from lxml import etree

from office_mcp.powerpoint.package.markup import FILLS, A, P, detach, local_name, read_box
from office_mcp.powerpoint.package.placeholders import new_placeholder, stack_on_top
from office_mcp.powerpoint.package.slide_parts import Shape, SlidePart
from office_mcp.powerpoint.probes import FOOTER_ROLES

_SYMBOL_CHARSET = "2"
_RUN_LOOK = ("ln", *FILLS, "effectLst", "effectDag", "latin", "ea", "cs")
_PARAGRAPH_LOOK = ("lnSpc", "spcBef", "spcAft", "buClr", "buSzPct", "buSzPts")


def has_layout_place(shape: Shape) -> bool:
    """Whether it is a placeholder to which the slide's layout gives a place."""
    is_orphan = shape.index == "4294967295"
    return not is_orphan and any(read_box(each.transform) for each in shape.lineage[1:])


def follow_layout_place(shape: Shape) -> None:
    """Only for a placeholder of text. Any other would be distorted."""
    for form in shape.forms:
        for transform in form.findall(f"{P}spPr/{A}xfrm"):
            detach(transform)


def reset_text(shape: Shape, keep_layout: bool = False) -> None:
    """Bold, italics, links, bullets' marks and a colour on only some words mean something, so they stay.

    With `keep_layout`, sizes, alignment and spacing stay too, for text that was fitted to a place of its own.
    """
    for body in shape.node.iter(f"{P}txBody"):
        for settings in () if keep_layout else body.iterchildren(f"{A}bodyPr", f"{A}lstStyle"):
            settings.clear()
        runs = [run.find(f"{A}rPr/{A}solidFill") for run in body.iter(f"{A}r") if run.findtext(f"{A}t", "").strip()]
        colours = {None if fill is None else etree.tostring(fill, with_tail=False) for fill in runs}
        look = [name for name in _RUN_LOOK if name != "solidFill" or len(colours) < 2]
        for properties in body.iter(f"{A}rPr", f"{A}endParaRPr"):
            etree.strip_attributes(properties, "spc", "kern", "cap", *(() if keep_layout else ("sz",)))
            # Symbols and equations are other characters in another font.
            properties[:] = [
                each
                for each in properties
                if local_name(each) not in look
                or each.get("charset") == _SYMBOL_CHARSET
                or each.get("typeface") == "Cambria Math"
            ]
        for properties in () if keep_layout else body.iter(f"{A}pPr"):
            has_own_mark = any(local_name(each) in ("buNone", "buAutoNum", "buChar", "buBlip") for each in properties)
            etree.strip_attributes(properties, "algn", *(() if has_own_mark else ("marL", "indent")))
            properties[:] = [each for each in properties if local_name(each) not in _PARAGRAPH_LOOK]


def reset_placeholders(slide: SlidePart) -> None:
    """Resets the place and formatting of each placeholder of text, and brings back the layout's that are missing."""
    shapes = [shape for shape in slide.shapes if has_layout_place(shape)]
    for shape in (shape for shape in shapes if shape.kind == "placeholder"):
        follow_layout_place(shape)
        reset_text(shape)
        for properties in shape.element.iterfind(f"{P}spPr"):
            properties[:] = [each for each in properties if local_name(each) == "blipFill"]
    used = [shape.lineage[1] for shape in shapes]
    for offered in slide.parent.shapes if slide.parent else ():
        if offered.role not in (None, *FOOTER_ROLES) and offered not in used:
            stack_on_top(slide.tree, new_placeholder(offered, slide.free_id()))
