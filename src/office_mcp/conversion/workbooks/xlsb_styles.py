"""The cell formats of an .xlsb file."""

from office_mcp.conversion.binary import Cursor
from office_mcp.conversion.workbooks import content as model
from office_mcp.conversion.workbooks.content import CellFormat, Colour, Fill, Font, Line
from office_mcp.conversion.workbooks.xlsb_records import iter_records
from office_mcp.ooxml.package import Package

_FONT, _NUMBER_FORMAT, _FILL, _BORDER, _FORMAT, _BEGIN_CELL_FORMATS, _END_CELL_FORMATS = 43, 44, 45, 46, 47, 617, 618
_INDEXED, _RGB, _THEME = 1, 2, 3


def _colour(record: Cursor) -> Colour:
    kind, index, tint, rgb = record.unpack("BBh3sx")
    attribute = {_INDEXED: f'indexed="{index}"', _RGB: f'rgb="FF{rgb.hex().upper()}"', _THEME: f'theme="{index}"'}
    colour = attribute.get(kind >> 1, "")
    return f'{colour} tint="{max(tint / 32767, -1):.6f}"' if colour and tint else colour


def _font(record: Cursor) -> Font:
    height, flags, weight, underline = record.unpack("HHH2xB3x")
    colour = _colour(record)
    record.take(1)
    bold, italic, strike = weight >= 700, bool(flags & 0x02), bool(flags & 0x08)
    return Font(record.wide_text(), height / 20, bold, italic, strike, model.UNDERLINES.get(underline, ""), colour)


def _fill(record: Cursor) -> Fill:
    """A gradient, whose number is beyond the patterns', is left out."""
    pattern = record.number("I")
    return Fill(model.PATTERNS[pattern], _colour(record), _colour(record)) if pattern < len(model.PATTERNS) else Fill()


def _borders(record: Cursor) -> tuple[Line, ...]:
    record.take(1)
    top, bottom, left, right = (Line(model.LINE_STYLES[record.number("Bx")], _colour(record)) for _ in range(4))
    return left, right, top, bottom


def read_formats(package: Package) -> list[CellFormat]:
    codes: dict[int, str] = {}
    fonts, fills, borders, formats, in_cell_formats = [], [], [], [], False
    for kind, record in iter_records(package, package.related(package.main_part, "styles")):
        if kind == _NUMBER_FORMAT:
            id = record.number("H")
            codes[id] = record.wide_text()
        elif kind == _FONT:
            fonts.append(_font(record))
        elif kind == _FILL:
            fills.append(_fill(record))
        elif kind == _BORDER:
            borders.append(_borders(record))
        elif kind in (_BEGIN_CELL_FORMATS, _END_CELL_FORMATS):
            in_cell_formats = kind == _BEGIN_CELL_FORMATS
        elif kind == _FORMAT and in_cell_formats:
            code, font, fill, border, rotation, indent, flags = record.unpack("2x4HBBH")
            look = codes.get(code, code), fonts[font], fills[fill], borders[border]
            alignment = model.HORIZONTAL[flags & 7], model.VERTICAL[flags >> 3 & 7], bool(flags & 0x40)
            formats.append(CellFormat(*look, *alignment, indent, rotation, locked=bool(flags & 0x1000)))
    return formats
