"""Making the grid and headings that LibreOffice prints look as they do on Excel's screen."""

import ctypes

import pypdfium2

_GRID, _HEADING_LINE, _HEADING_FILL = (212, 212, 212, 255), (190, 190, 190, 255), (243, 243, 243, 255)
_PRINTED_WIDTH, _SHOWN_WIDTH = 0.11, 0.5
_LINE_POINTS, _BOX_POINTS = 2, 5


def _is_printed_grid(drawn: pypdfium2.PdfObject) -> bool:
    """LibreOffice prints these as black hairlines with mitred joins. Borders and drawings have round ones."""
    raw = pypdfium2.raw
    if drawn.type != raw.FPDF_PAGEOBJ_PATH or raw.FPDFPageObj_GetLineJoin(drawn) != raw.FPDF_LINEJOIN_MITER:
        return False
    channels, width, fills, strokes = (
        [ctypes.c_uint() for _ in range(4)],
        ctypes.c_float(),
        ctypes.c_int(),
        ctypes.c_int(),
    )
    raw.FPDFPageObj_GetStrokeColor(drawn, *channels)
    raw.FPDFPageObj_GetStrokeWidth(drawn, width)
    raw.FPDFPath_GetDrawMode(drawn, fills, strokes)
    is_black = not any(channel.value for channel in channels[:3])
    return is_black and bool(strokes.value) and not fills.value and 0 < width.value <= _PRINTED_WIDTH


def soften_grid(page: pypdfium2.PdfPage) -> None:
    """Turn the gridlines grey and put them under the fills and borders, and shade the headings."""
    raw, objects = pypdfium2.raw, list(page.get_objects(max_depth=0))
    for drawn in filter(_is_printed_grid, objects):
        points = raw.FPDFPath_CountSegments(drawn)
        if points == _LINE_POINTS:
            raw.FPDFPageObj_SetStrokeColor(drawn, *_GRID)
            raw.FPDFPageObj_SetStrokeWidth(drawn, _SHOWN_WIDTH)
            raw.FPDFPage_RemoveObject(page, drawn)
            raw.FPDFPage_InsertObjectAtIndex(page, drawn, 0)
        elif points == _BOX_POINTS:
            raw.FPDFPageObj_SetStrokeColor(drawn, *_HEADING_LINE)
            # The last box is the frame around everything.
            if drawn is not objects[-1]:
                raw.FPDFPageObj_SetFillColor(drawn, *_HEADING_FILL)
                raw.FPDFPath_SetDrawMode(drawn, raw.FPDF_FILLMODE_ALTERNATE, True)
