"""Moving a deck on to the masters of another."""

from collections.abc import Mapping, Sequence

from office_mcp.common.colours import contrast_ratio, to_channels
from office_mcp.ooxml.xml import Element
from office_mcp.powerpoint.geometry import Box, bounding_box
from office_mcp.powerpoint.package.deck import Deck
from office_mcp.powerpoint.package.layout.faults import faults_of
from office_mcp.powerpoint.package.layout_matching import typed_title
from office_mcp.powerpoint.package.markup import A, P, R, detach, ensure_child, fragment, read_box
from office_mcp.powerpoint.package.placeholders import fit_to_layout
from office_mcp.powerpoint.package.resetting import follow_layout_place, has_layout_place, reset_text
from office_mcp.powerpoint.package.scaling import (
    fit_to_slide_size,
    fitted_area,
    graphic_parts,
    place_scaled,
    scale_shape,
    write_slide_size,
)
from office_mcp.powerpoint.package.slide_copies import adopt_masters
from office_mcp.powerpoint.package.slide_parts import Shape, SlidePart
from office_mcp.powerpoint.package.theme import SLOTS
from office_mcp.powerpoint.probes import FOOTER_ROLES

THEME_FONTS = {"heading": "+mj-lt", "body": "+mn-lt"}
_LEAST_SCALE = 0.6
_FULL_BLEED = 0.9
_GAP = 4
_LEAST_CONTRAST = 2
_SHRUNK_SIZES = (90, 80, 70)


def _is_grey(colour: str) -> bool:
    channels = to_channels(colour)
    return max(channels) - min(channels) < 0.03


def _tie_colour(colour: Element, slot: str) -> None:
    """Its children, which lighten it or make it transparent, stay."""
    colour.tag = f"{A}schemeClr"
    colour.attrib.clear()
    colour.set("val", slot)


def _tie_to_theme(slide: SlidePart, colours: Mapping[str, str], fonts: Mapping[str, str]) -> int:
    """Replaces fixed colours and fonts by the theme's: those that are given, and those that only repeat the theme.

    Returns how many there were.
    """
    theme, package, count = slide.theme, slide.package, 0
    values = {value: slot for slot in reversed(SLOTS.values()) if (value := theme.slot_colour(slot))}
    # White on a coloured box must stay white, whatever the new background is.
    slots = {value: slot for value, slot in values.items() if not _is_grey(value)}
    slots |= {value: SLOTS[name] for value, name in colours.items()}
    faces = {theme.font(reference).casefold(): reference for reference in THEME_FONTS.values()}
    faces |= {face.casefold(): THEME_FONTS[role] for face, role in fonts.items()}
    graphics = [package.edit(part) for shape in slide.shapes for part in graphic_parts(shape)]
    for root in (slide.root, *graphics):
        for colour in list(root.iter(f"{A}srgbClr")):
            if slot := slots.get(f"#{colour.get('val', '').upper()}"):
                _tie_colour(colour, slot)
                count += 1
        for font in root.iter(f"{A}latin"):
            if reference := faces.get(font.get("typeface", "").casefold()):
                font.attrib.clear()
                font.set("typeface", reference)
                count += 1
    return count


def _keep_text_readable(slide: SlidePart) -> None:
    """Text that stands straight on the new background, and would vanish in it, takes a colour that shows."""
    if not (background := slide.background) or background == "none":
        return
    slot = max(("tx1", "bg1"), key=lambda each: contrast_ratio(slide.theme.slot_colour(each) or background, background))
    for at, shape in enumerate(slide.shapes):
        if shape.text and shape.fill == "none" and not any(_is_behind(each, shape) for each in slide.shapes[:at]):
            for fill in shape.node.findall(f".//{A}rPr/{A}solidFill"):
                if (colour := slide.theme.colour(fill)) and contrast_ratio(colour, background) < _LEAST_CONTRAST:
                    fill[:] = [fragment(f'<a:schemeClr val="{slot}"/>')]


def _shrink_overflowing_text(slide: SlidePart) -> None:
    """As PowerPoint's "Shrink text on overflow" would, which it does only when someone types."""

    def overflowing() -> list[Shape]:
        fresh = SlidePart(slide.package, slide.part)
        ids = {fault.facts.get("shape") for fault in faults_of(fresh) if fault.kind == "text_overflow"}
        return [shape for shape in fresh.shapes if shape.id in ids and has_layout_place(shape)]

    for percent in _SHRUNK_SIZES:
        if not (shapes := overflowing()):
            return
        for settings in (each for shape in shapes for each in shape.element.iterfind(f"{P}txBody/{A}bodyPr")):
            settings[:] = [fragment(f'<a:normAutofit fontScale="{percent * 1000}"/>')]


def _is_behind(other: Shape, shape: Shape) -> bool:
    is_drawn = other.text is None or other.fill != "none"
    return is_drawn and other.box.contains(Box(*shape.box.centre, 0, 0))


def _is_content(shape: Shape) -> bool:
    size, box = shape.slide_part.size, shape.box
    is_backdrop = box.width > _FULL_BLEED * size.width and box.height > _FULL_BLEED * size.height
    return shape.role not in ("title", *FOOTER_ROLES) and not is_backdrop and size.contains(Box(*box.centre, 0, 0))


def _room(slide: SlidePart) -> Box:
    """Between a title at the top and the footers."""
    size, shapes = slide.size, slide.shapes
    titles = [shape.box for shape in shapes if shape.role == "title" and shape.box.bottom < size.height * 0.4]
    top = max((box.bottom + _GAP for box in titles), default=0)
    offered = slide.parent.shapes if slide.parent else []
    feet = [shape.box.top for shape in offered if shape.role in FOOTER_ROLES and shape.box.top > size.height * 0.8]
    return Box(0, top, size.width, min([size.height, *feet]) - top)


def _make_way_for_title(slide: SlidePart) -> None:
    """Moves the shapes that have their own place down, and shrinks them if need be, so that they clear the title."""
    placed = [shape for shape in slide.shapes if read_box(shape.transform) and _is_content(shape)]
    room = _room(slide)
    if not placed or not room.top or (used := bounding_box(shape.box for shape in placed)).top >= room.top - _GAP:
        return
    scale = min(1, (max(room.bottom, min(used.bottom, slide.size.height)) - room.top) / max(used.height, 1))
    if scale >= _LEAST_SCALE and used.width:
        target = used.centred_box(used.width * scale, used.height * scale)._replace(top=room.top)
        for shape in placed:
            scale_shape(shape, used, target)


def _follows_layout(shape: Shape, is_alone: bool) -> bool:
    """A body with a place of its own has usually made room for other shapes, so among those it keeps it."""
    if shape.kind != "placeholder" or not has_layout_place(shape):
        return False
    return is_alone or shape.role in ("title", "subtitle", *FOOTER_ROLES) or not read_box(shape.transform)


def _pin_crowded_bodies(slide: SlidePart) -> None:
    """Where text shares its slide with other shapes, they all keep their places beside each other."""
    for shape in slide.shapes:
        if _is_content(shape) and shape.role and not shape.is_empty_placeholder and not read_box(shape.transform):
            place_scaled(shape, shape.box, 1)


def _settle_in_layout(slide: SlidePart, is_alone: bool, proportions: Mapping[str, Box]) -> None:
    for shape in slide.shapes:
        if _follows_layout(shape, is_alone):
            follow_layout_place(shape)
            reset_text(shape)
        elif shape.kind == "placeholder" and has_layout_place(shape):
            reset_text(shape, keep_layout=True)
        elif is_alone and shape.id in proportions and has_layout_place(shape):
            own, place = proportions[shape.id], shape.lineage[1].box
            if shape.kind == "table":
                place_scaled(shape, place._replace(height=own.height), 1)
            else:
                box = (
                    place
                    if shape.kind == "chart"
                    else min(fitted_area(own, place), place.centred_box(*own[2:]), key=lambda each: each.width)
                )
                place_scaled(shape, box, box.width / own.width if shape.kind == "smart_art" else 1)
    _make_way_for_title(slide)
    _keep_text_readable(slide)
    _shrink_overflowing_text(slide)


def _promote_typed_title(deck: Deck, number: int) -> None:
    if typed := typed_title(deck.edit(number)):
        ensure_child(typed.element, f"*/{P}cNvSpPr").attrib.pop("txBox", None)
        ensure_child(typed.element, f"*/{P}nvPr").insert(0, fragment('<p:ph type="title"/>'))
        for style in typed.element.findall(f"{P}style"):
            detach(style)
        deck.pending_report.effect("title_recognised", slide=number, shape=typed.id)


def _move_slide(deck: Deck, number: int, layout: SlidePart, before: Box, after: Box, refits: bool) -> None:
    if refits and any(shape.role == "title" for shape in layout.shapes):
        _promote_typed_title(deck, number)
    slide, package = deck.edit(number), deck.package
    is_alone = all(shape.role for shape in slide.shapes if _is_content(shape))
    if refits:
        if not is_alone:
            _pin_crowded_bodies(slide)
        fit_to_layout(slide, layout, add_missing=False)
        fit_to_slide_size(SlidePart(package, slide.part), before, after)
    proportions = {each.id: each.box for each in slide.shapes if each.kind != "placeholder" and min(each.box[2:]) > 0}
    earlier = [link.id for link in package.relationships(slide.part, "slideLayout")]
    package.relate(slide.part, layout.part, "slideLayout")
    package.unrelate(slide.part, *earlier)
    if refits:
        if slide.root.find(f"{P}cSld/{P}bg") is None:
            for mapping in slide.root.findall(f"{P}clrMapOvr"):
                mapping[:] = [fragment("<a:masterClrMapping/>")]
        write_slide_size(deck, after)
        _settle_in_layout(SlidePart(package, slide.part), is_alone, proportions)
        write_slide_size(deck, before)


def _drop_masters(deck: Deck, count: int) -> None:
    package, listed = deck.package, ensure_child(deck.package.edit(deck.part), f"{P}sldMasterIdLst")
    entries = listed.findall(f"{P}sldMasterId")[:count]
    ids = [
        *(entry.get(f"{R}id", "") for entry in entries),
        *(each.id for each in package.relationships(deck.part, "theme")),
    ]
    for entry in entries:
        detach(entry)
    if theme := package.related(deck.masters[0].part, "theme"):
        package.relate(deck.part, theme, "theme")
    package.unrelate(deck.part, *ids)


def swap_template(
    deck: Deck,
    design: Deck,
    layouts: Sequence[tuple[int, int]],
    colours: Mapping[str, str],
    fonts: Mapping[str, str],
    refits: bool,
) -> None:
    """`layouts` has each slide's master and layout in `design`. Without `refits`, the slides' markup stays."""
    before, after = (SlidePart(each.package, each.part).size for each in (deck, design))
    deck.edit_design()
    earlier, masters, tied = len(deck.masters), adopt_masters(deck, design), 0
    offered = [deck.layouts(master) for master in masters]
    for number, (master, layout) in enumerate(layouts, 1):
        tied += _tie_to_theme(deck.edit(number), colours, fonts) if refits else 0
        _move_slide(deck, number, offered[master][layout], before, after, refits)
    write_slide_size(deck, after)
    _drop_masters(deck, earlier)
    if tied:
        deck.pending_report.effect("tied_to_theme", count=tied)
