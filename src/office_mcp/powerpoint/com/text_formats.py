"""Formats words, paragraphs and text frames."""

from collections.abc import Mapping

from office_mcp.com.dispatch import ComObject
from office_mcp.com.handlers import on_com
from office_mcp.powerpoint.com.formatting import paint_colour
from office_mcp.powerpoint.com.objects import MSO_FALSE, MSO_TRUE, follow_members, shape_at, tri_state
from office_mcp.powerpoint.com.text_ranges import characters, text_range_of
from office_mcp.powerpoint.package.rich_text import ParagraphStyle, RunStyle
from office_mcp.powerpoint.package.text_formats import FrameStyle
from office_mcp.powerpoint.primitives.text_formats import StyleText

_ALIGNMENTS = {"left": 1, "center": 2, "right": 3, "justify": 4}
_NUMBERINGS = {"a.": 0, "A.": 1, "1)": 2, "1.": 3, "i.": 6, "I.": 7, "a)": 9}
"""PpNumberedBulletStyle."""
_AUTO_SIZES = {"none": 0, "resize": 1, "shrink": 2}
_PP_BULLET_NONE, _PP_BULLET_UNNUMBERED, _PP_BULLET_NUMBERED = range(3)
_PP_MOUSE_CLICK, _PP_ACTION_NONE = 1, 0


def put_given(target: ComObject, settings: Mapping[str, object]) -> None:
    """Sets the members whose values are not None."""
    for member, value in settings.items():
        if value is not None:
            target.put(member, tri_state(value) if isinstance(value, bool) else value)


def _style_words(shape: ComObject, text: str, start: int, end: int, style: RunStyle) -> None:
    words = characters(text_range_of(shape), text, start, end)
    font = words.child("Font")
    put_given(font, {"Bold": style.bold, "Italic": style.italic, "Underline": style.underline, "Size": style.size})
    put_given(font, {"Name": style.font, "BaselineOffset": None if style.baseline is None else style.baseline / 100})
    if style.colour:
        paint_colour(font.child("Color"), style.colour.colour)
    if style.strike is not None:
        newer = characters(follow_members(shape, "TextFrame2.TextRange"), text, start, end)
        newer.child("Font").put("Strike", int(style.strike))
    if style.link:
        words.item("ActionSettings", _PP_MOUSE_CLICK).child("Hyperlink").put("Address", style.link)
    elif style.link is not None:
        words.item("ActionSettings", _PP_MOUSE_CLICK).put("Action", _PP_ACTION_NONE)


def _style_bullet(bullet: ComObject, style: ParagraphStyle) -> None:
    if style.bullet in _NUMBERINGS:
        put_given(bullet, {"Type": _PP_BULLET_NUMBERED, "Style": _NUMBERINGS[style.bullet], "StartValue": style.start})
    elif style.bullet:
        bullet.put("Type", _PP_BULLET_UNNUMBERED)
        bullet.child("Font").put("Name", "Arial")
        bullet.put("Character", ord(style.bullet))
    elif style.bullet is not None:
        bullet.put("Type", _PP_BULLET_NONE)
    if style.bullet_colour:
        bullet.put("UseTextColor", MSO_FALSE)
        paint_colour(follow_members(bullet, "Font.Color"), style.bullet_colour.colour)


def _style_paragraph(shape: ComObject, at: int, style: ParagraphStyle) -> None:
    words = text_range_of(shape).child("Paragraphs", at + 1, 1)
    put_given(words, {"IndentLevel": None if style.level is None else style.level + 1})
    paragraph = words.child("ParagraphFormat")
    put_given(paragraph, {"Alignment": _ALIGNMENTS.get(style.align or "")})
    # A line rule says whether the distance is in lines or in points.
    spacings = [
        ("Within", style.line, MSO_TRUE),
        ("Before", style.before, MSO_FALSE),
        ("After", style.after, MSO_FALSE),
    ]
    for place, amount, in_lines in spacings:
        if amount is not None:
            put_given(paragraph, {f"LineRule{place}": in_lines, f"Space{place}": float(amount)})
    _style_bullet(paragraph.child("Bullet"), style)
    if style.margin is not None:
        newer = follow_members(shape, "TextFrame2.TextRange").child("Paragraphs", at + 1, 1).child("ParagraphFormat")
        put_given(newer, {"LeftIndent": float(style.margin), "FirstLineIndent": float(style.indent or 0)})


def _style_frame(frame: ComObject, style: FrameStyle) -> None:
    if style.columns or style.column_gap is not None:
        put_given(frame.child("Column"), {"Number": style.columns, "Spacing": style.column_gap})
    sides = ("MarginLeft", "MarginTop", "MarginRight", "MarginBottom")
    put_given(frame, dict(zip(sides, style.margins or (), strict=False)))
    put_given(frame, {"WordWrap": style.wrap, "AutoSize": _AUTO_SIZES.get(style.fit or "")})


@on_com(StyleText)
def _style(deck: ComObject, change: StyleText) -> None:
    shape = shape_at(deck, change.slide, change.path)
    for at, style in change.paragraphs:
        _style_paragraph(shape, at, style)
    for run in change.runs:
        _style_words(shape, change.text, run.start, run.end, run.style)
    _style_frame(shape.child("TextFrame2"), change.frame)
