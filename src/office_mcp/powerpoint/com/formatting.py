"""Formatting and placing shapes, and reading how they look."""

import contextlib
from collections.abc import Iterable

from office_mcp.com.applications import temporary_setting
from office_mcp.com.dispatch import ComObject, colour_number
from office_mcp.com.handlers import on_com
from office_mcp.common.scripts import scripts_in
from office_mcp.model.arguments import Json
from office_mcp.powerpoint.arguments import TEXT_STYLES, ShapeStyle
from office_mcp.powerpoint.com.cells import cells_of
from office_mcp.powerpoint.com.objects import MSO_FALSE, MSO_TRUE, SIDES, box_of, follow_members, shape_at, tri_state
from office_mcp.powerpoint.com.text_ranges import characters, text_in
from office_mcp.powerpoint.geometry import Box
from office_mcp.powerpoint.package.formatting import HANGING_INDENT
from office_mcp.powerpoint.primitives.formatting import StyleShapes
from office_mcp.powerpoint.probes import ShapeFormat, ShapeState

MSO_AUTO_SIZE_NONE = 0
TEXT_SHAPE_KINDS = ("placeholder", "text_box", "shape")
_THEME_COLOURS = {f"accent{number}": 4 + number for number in range(1, 7)}
_THEME_COLOURS |= {"hyperlink": 11, "followed_hyperlink": 12, "text1": 13, "background1": 14, "text2": 15}
_THEME_COLOURS |= {"background2": 16}
_ALIGNMENTS = {"left": 1, "center": 2, "right": 3, "justify": 4}
_ANCHORS = {"top": 1, "middle": 3, "bottom": 4}
_BULLETS = {"none": 0, "bullet": 1, "number": 2}
_FILLS = {1: "Solid", 2: "Pattern", 3: "Gradient", 4: "PictureAndTexture", 5: "SlideBackground", 6: "PictureAndTexture"}
_SWITCHES = {"bold": "Bold", "italic": "Italic", "underline": "Underline"}
_SCRIPT_FONTS = {"east_asian": "NameFarEast", "complex": "NameComplexScript"}
_PP_BULLET_ARABIC_PERIOD = 3
_SAME_PLACE = 0.01


def paint_colour(colour_format: ComObject, colour: str) -> None:
    if colour in _THEME_COLOURS:
        colour_format.put("ObjectThemeColor", _THEME_COLOURS[colour])
    else:
        colour_format.put("RGB", colour_number(colour))


def _colour_in(colour_format: ComObject) -> str:
    return "#" + (int(colour_format.get("RGB")) & 0xFFFFFF).to_bytes(3, "little").hex().upper()


def _style_words(words: ComObject, style: ShapeStyle) -> None:
    styles = style.styles()
    if styles.keys() & {"font", "font_size", "font_color", *_SWITCHES}:
        font = words.child("Font")
        settings = {"Name": style.font, "Size": style.font_size}
        if style.font:
            scripts = scripts_in(text_in(words))
            settings |= {member: style.font for script, member in _SCRIPT_FONTS.items() if script in scripts}
        settings |= {member: tri_state(styles[name]) for name, member in _SWITCHES.items() if name in styles}
        for member, value in settings.items():
            if value is not None:
                font.put(member, value)
        if style.font_color:
            paint_colour(font.child("Color"), style.font_color)
    if style.align:
        words.child("ParagraphFormat").put("Alignment", _ALIGNMENTS[style.align])
    if style.bullets:
        bullet = follow_members(words, "ParagraphFormat.Bullet")
        bullet.put("Type", _BULLETS[style.bullets])
        if style.bullets == "bullet":
            bullet.child("Font").put("Name", "Arial")
            bullet.put("Character", ord("•"))
        elif style.bullets == "number":
            bullet.put("Style", _PP_BULLET_ARABIC_PERIOD)


def _hang(shape: ComObject, paragraphs: Iterable[int], hang: float) -> None:
    """Unlike the ribbon's button, the bullet's own properties leave the text up against the mark."""
    words = follow_members(shape, "TextFrame2.TextRange")
    for number in paragraphs:
        paragraph = words.child("Paragraphs", number + 1, 1).child("ParagraphFormat")
        paragraph.put("LeftIndent", float((paragraph.get("IndentLevel") - 1) * HANGING_INDENT + hang))
        paragraph.put("FirstLineIndent", float(-hang))


def style_text(shape: ComObject, style: ShapeStyle, spans: list[tuple[int, int]] | None = None) -> None:
    frame = shape.child("TextFrame")
    words = frame.child("TextRange")
    text = text_in(words) if spans or style.bullets else ""
    for part in [characters(words, text, *span) for span in spans] if spans else [words]:
        _style_words(part, style)
    if style.bullets:
        spans = spans or [(0, len(text))]
        lines = [range(text[:start].count("\n"), text[:end].count("\n") + 1) for start, end in spans]
        _hang(
            shape,
            sorted({number for each in lines for number in each}),
            0 if style.bullets == "none" else HANGING_INDENT,
        )
    if style.anchor:
        frame.put("VerticalAnchor", _ANCHORS[style.anchor])


def apply_style(shape: ComObject, style: ShapeStyle, spans: list[tuple[int, int]] | None = None) -> None:
    turn = None if style.rotation is None else style.rotation % 360
    for member, value in (("Name", style.name), ("AlternativeText", style.alt_text), ("Rotation", turn)):
        if value is not None:
            shape.put(member, value)
    # Giving a line a width shows it, so its colour, which may be none, comes after.
    if style.line_width is not None:
        shape.child("Line").put("Weight", style.line_width)
    for member, colour in (("Fill", style.fill_color), ("Line", style.line_color)):
        if colour:
            paint = shape.child(member)
            paint.put("Visible", tri_state(colour != "none"))
            if colour != "none":
                if member == "Fill":
                    paint.get("Solid")
                paint_colour(paint.child("ForeColor"), colour)
    if style.styles().keys() & TEXT_STYLES:
        if shape.get("HasTable"):
            for cell in cells_of(shape.child("Table")):
                style_text(cell, style)
        else:
            style_text(shape, style, spans)


def move_shape(shape: ComObject, box: Box) -> None:
    def move() -> bool:
        pairs = zip(SIDES, box, box_of(shape), strict=True)
        sides = [(side, float(wanted)) for side, wanted, now in pairs if abs(wanted - now) > _SAME_PLACE]
        resized = any(side in SIDES[2:] for side, _ in sides)
        locked = resized and shape.get("LockAspectRatio")
        with temporary_setting(shape, "LockAspectRatio", MSO_FALSE) if locked else contextlib.nullcontext():
            for side, wanted in reversed(sides):
                shape.put(side, wanted)
        return resized

    # A shape that resizes to fit its text springs back.
    if move() and shape.get("HasTextFrame") and abs(shape.get("Height") - box.height) > _SAME_PLACE:
        shape.child("TextFrame2").put("AutoSize", MSO_AUTO_SIZE_NONE)
        move()


@on_com(StyleShapes)
def _style(deck: ComObject, change: StyleShapes) -> None:
    for each in change.shapes:
        shape = shape_at(deck, change.slide, each.path)
        apply_style(shape, each, each.spans)
        if each.box:
            move_shape(shape, each.box)


def _font_of(words: ComObject) -> Json:
    font = words.child("Font")
    switches = {name: font.get(member) == MSO_TRUE for name, member in _SWITCHES.items()}
    size, colour = round(font.get("Size"), 2), _colour_in(font.child("Color"))
    return {"font": font.get("Name"), "font_size": size, "font_color": colour, **switches}


def _text_look(shape: ComObject) -> Json:
    """Reads the text's formatting run by run, because what a range with several sizes or colours answers is not
    documented.
    """
    frame = shape.child("TextFrame")
    words = frame.child("TextRange")
    runs = [words.child("Runs", number, 1) for number in range(1, words.child("Runs").get("Count") + 1)]
    fonts = [_font_of(run) for run in [run for run in runs if text_in(run).strip("\n\v")] or [words]]
    alignment, anchor = words.child("ParagraphFormat").get("Alignment"), frame.get("VerticalAnchor")
    return {name: value for name, value in fonts[0].items() if all(font[name] == value for font in fonts)} | {
        "align": next((name for name, code in _ALIGNMENTS.items() if code == alignment), None),
        "anchor": next((name for name, code in _ANCHORS.items() if code == anchor), None),
    }


def shape_format(shape: ComObject, state: ShapeState) -> ShapeFormat:
    facts: Json = {"rotation": round(shape.get("Rotation") % 360, 2), "alt_text": shape.get("AlternativeText")}
    if state.kind in (*TEXT_SHAPE_KINDS, "connector", "picture"):
        line = shape.child("Line")
        facts["line_color"] = "none"
        if line.get("Visible"):
            facts |= {"line_color": _colour_in(line.child("ForeColor")), "line_width": round(line.get("Weight"), 2)}
    if state.kind in TEXT_SHAPE_KINDS:
        fill = shape.child("Fill")
        kind = facts["fill_type"] = _FILLS.get(fill.get("Type")) if fill.get("Visible") else "NoFill"
        if kind in ("Solid", "NoFill"):
            facts["fill_color"] = _colour_in(fill.child("ForeColor")) if kind == "Solid" else "none"
    return ShapeFormat.model_validate(facts | ({} if state.text is None else _text_look(shape)))
