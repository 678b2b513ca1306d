"""The runs of a cell's text through COM."""

from office_mcp.com.dispatch import ComObject
from office_mcp.com.handlers import on_com
from office_mcp.excel.cells.addresses import Area
from office_mcp.excel.com.formats import paint
from office_mcp.excel.com.ranges import find_sheet, range_on, sheet_of
from office_mcp.excel.primitives.rich_text import MixedFonts, MixedFontsState, RunFont, SetTextRuns

_FONT_MEMBERS = ("Bold", "Italic", "Color", "Underline", "Strikethrough", "Name", "Size", "Superscript", "Subscript")


@on_com(MixedFonts)
def _mixed(book: ComObject, probe: MixedFonts) -> MixedFontsState:
    sheet = find_sheet(book, probe.sheet)
    fonts = {cell: range_on(sheet, Area.of(cell)).child("Font") for cell in probe.cells} if sheet else {}
    # A property that differs within the text is Null.
    return MixedFontsState(cells=[cell for cell, font in fonts.items() if None in map(font.get, _FONT_MEMBERS)])


def _set_font(characters: ComObject, font: RunFont, names: list[str]) -> None:
    for name in dict.fromkeys("font_color" if name == "theme_color" else name for name in names):
        if name != "script":
            paint(characters, Area.at(1, 1), name, getattr(font, name), font.theme_color)
        elif font.script != "none":
            characters.child("Font").put(font.script.capitalize(), True)
        else:
            characters.child("Font").put("Superscript", False)
            characters.child("Font").put("Subscript", False)


@on_com(SetTextRuns)
def _set_runs(book: ComObject, change: SetTextRuns) -> None:
    for address, runs in change.cells.items():
        cell, start = range_on(sheet_of(book, change.sheet), Area.of(address)), 1
        for run in runs:
            length = len(run.text.encode("utf-16-le")) // 2
            _set_font(cell.child("Characters", start, length), run.font, change.varying)
            start += length
