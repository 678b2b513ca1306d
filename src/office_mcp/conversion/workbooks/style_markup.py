"""The styles part of a converted workbook."""

from collections.abc import Iterable, Sequence

from office_mcp.common.number_formats import number_format_fault
from office_mcp.conversion.workbooks.content import CellFormat, Colour, Fill, Font, Line
from office_mcp.conversion.workbooks.escaping import attribute_markup
from office_mcp.excel.package.markup import MAIN

_FIRST_CUSTOM_FORMAT = 164
_SIDES = ("left", "right", "top", "bottom")


def _colour(tag: str, colour: Colour) -> str:
    return f"<{tag} {colour}/>" if colour else ""


def _font(font: Font) -> str:
    flags = [f"<{tag}/>" for tag, is_on in (("b", font.bold), ("i", font.italic), ("strike", font.strike)) if is_on]
    underline = f'<u val="{font.underline}"/>' if font.underline else ""
    size, name = min(max(font.size, 1), 409), attribute_markup(font.name[:31] or Font().name)
    face = f'<sz val="{size:g}"/>{_colour("color", font.colour)}<name val="{name}"/>'
    return f"<font>{''.join(flags)}{underline}{face}</font>"


def _fill(fill: Fill) -> str:
    colours = (
        "" if fill.pattern == "none" else _colour("fgColor", fill.foreground) + _colour("bgColor", fill.background)
    )
    return f'<fill><patternFill patternType="{fill.pattern}">{colours}</patternFill></fill>'


def _border(lines: Sequence[Line]) -> str:
    sides = (
        f'<{side} style="{line.style}">{_colour("color", line.colour)}</{side}>' if line.style else f"<{side}/>"
        for side, line in zip(_SIDES, lines, strict=True)
    )
    return f"<border>{''.join(sides)}<diagonal/></border>"


def _alignment(format: CellFormat) -> str:
    settings = {
        "horizontal": format.horizontal != "general" and format.horizontal,
        "vertical": format.vertical != "bottom" and format.vertical,
        "textRotation": format.rotation,
        "wrapText": int(format.wrap),
        "indent": format.indent,
    }
    attributes = "".join(f' {name}="{value}"' for name, value in settings.items() if value)
    return f"<alignment{attributes}/>" if attributes else ""


def _list(tag: str, items: Iterable[str]) -> str:
    listed = list(items)
    return f'<{tag} count="{len(listed)}">{"".join(listed)}</{tag}>' if listed else ""


def has_refused_code(format: CellFormat) -> bool:
    """Whether its number format is one for which Excel would call the file damaged."""
    return isinstance(format.number_format, str) and number_format_fault(format.number_format) is not None


def styles_markup(formats: Sequence[CellFormat]) -> str:
    """The part, with these formats in this order. The first is the workbook's default."""
    codes: dict[str, int] = {}
    fonts: dict[str, int] = {}
    # Excel takes the first two fills to be these, whatever the file says.
    fills = {_fill(Fill()): 0, _fill(Fill("gray125")): 1}
    borders = {_border(CellFormat().borders): 0}
    entries = []
    for format in formats:
        code = 0 if has_refused_code(format) else format.number_format
        ids = {
            "numFmtId": codes.setdefault(code, _FIRST_CUSTOM_FORMAT + len(codes)) if isinstance(code, str) else code,
            "fontId": fonts.setdefault(_font(format.font), len(fonts)),
            "fillId": fills.setdefault(_fill(format.fill), len(fills)),
            "borderId": borders.setdefault(_border(format.borders), len(borders)),
        }
        applied = ("NumberFormat", "Font", "Fill", "Border", "Alignment", "Protection")
        attributes = [f'{name}="{id}"' for name, id in ids.items()] + [f'apply{name}="1"' for name in applied]
        protection = "" if format.locked else '<protection locked="0"/>'
        entries.append(f'<xf xfId="0" {" ".join(attributes)}>{_alignment(format)}{protection}</xf>')
    lists = {
        "numFmts": [f'<numFmt numFmtId="{id}" formatCode="{attribute_markup(code)}"/>' for code, id in codes.items()],
        "fonts": list(fonts),
        "fills": list(fills),
        "borders": list(borders),
        "cellStyleXfs": ['<xf numFmtId="0" fontId="0" fillId="0" borderId="0"/>'],
        "cellXfs": entries,
        "cellStyles": ['<cellStyle name="Normal" xfId="0" builtinId="0"/>'],
    }
    return f'<styleSheet xmlns="{MAIN}">{"".join(_list(tag, items) for tag, items in lists.items())}</styleSheet>'
