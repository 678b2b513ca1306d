"""Text boxes and shapes through COM."""

from office_mcp.com.dispatch import ComObject, colour_number
from office_mcp.com.handlers import on_com
from office_mcp.excel.com.drawings import ANY_BOX, place_shape
from office_mcp.excel.com.ranges import sheet_of, undone_on_failure
from office_mcp.excel.primitives.shapes import GEOMETRIES, TEXT_BOX, PutShape

_MSO_FALSE, _MSO_TRUE, _MSO_HORIZONTAL = 0, -1, 1
# MsoThemeColorIndex.
_THEME_COLOURS = {f"accent{number}": 4 + number for number in range(1, 7)} | {"hyperlink": 11, "followed_hyperlink": 12}
_THEME_COLOURS |= {"text1": 13, "background1": 14, "text2": 15, "background2": 16}
_ALIGNMENTS = {"left": 1, "center": 2, "right": 3, "justify": 4}
_ANCHORS = {"top": 1, "middle": 3, "bottom": 4}


def _paint(owner: ComObject, colour: str) -> None:
    """A FillFormat or a LineFormat."""
    owner.put("Visible", _MSO_FALSE if colour == "none" else _MSO_TRUE)
    if colour in _THEME_COLOURS:
        owner.child("ForeColor").put("ObjectThemeColor", _THEME_COLOURS[colour])
    elif colour != "none":
        owner.child("ForeColor").put("RGB", colour_number(colour))


def _format_text(frame: ComObject, put: PutShape) -> None:
    look, text = put.look, frame.child("TextRange")
    if look.text is not None:
        text.put("Text", look.text)
    if look.anchor:
        frame.put("VerticalAnchor", _ANCHORS[look.anchor])
    if look.align:
        text.child("ParagraphFormat").put("Alignment", _ALIGNMENTS[look.align])
    font = text.child("Font")
    for member, value in (("Name", look.font), ("Size", look.font_size), ("Bold", look.bold), ("Italic", look.italic)):
        if value is not None:
            font.put(member, -value if isinstance(value, bool) else value)
    if look.font_color:
        _paint(font.child("Fill"), look.font_color)


def _format(sheet: ComObject, shape: ComObject, put: PutShape) -> None:
    look = put.look
    if look.fill_color:
        shape.child("Fill").get("Solid")
        _paint(shape.child("Fill"), look.fill_color)
    # A width would bring back a line that was taken away, so it comes first.
    if look.line_width:
        shape.child("Line").put("Weight", look.line_width)
    if look.line_color:
        _paint(shape.child("Line"), look.line_color)
    if look.alt_text is not None:
        shape.put("AlternativeText", look.alt_text)
    _format_text(shape.child("TextFrame2"), put)
    place_shape(sheet, shape, put.box)


@on_com(PutShape)
def _put(book: ComObject, put: PutShape) -> None:
    sheet = sheet_of(book, put.sheet)
    if put.delete:
        sheet.item("Shapes", put.name).get("Delete")
    elif put.type is None:
        _format(sheet, sheet.item("Shapes", put.name), put)
    else:
        method, kind = (
            ("AddTextbox", _MSO_HORIZONTAL) if put.type == TEXT_BOX else ("AddShape", GEOMETRIES[put.type].com)
        )
        shape = sheet.child("Shapes").child(method, kind, *ANY_BOX)
        with undone_on_failure(lambda: shape.get("Delete")):
            shape.put("Name", put.name)
            _format(sheet, shape, put)
