"""The runs of a cell's text in a package."""

from copy import deepcopy
from functools import cache

from lxml import etree

from office_mcp.excel.cells.addresses import Area
from office_mcp.excel.cells.format_properties import ThemeColor
from office_mcp.excel.package.cell_markup import Cell
from office_mcp.excel.package.colours import Colours
from office_mcp.excel.package.markup import RichText, X, decode_text, element, encode_text, string_item
from office_mcp.excel.package.sizes import forget_fitted_heights
from office_mcp.excel.package.style_properties import font_of, runs_of, with_font
from office_mcp.excel.package.workbook import Sheet, Workbook
from office_mcp.excel.primitives.rich_text import (
    CellText,
    MixedFonts,
    MixedFontsState,
    RunFont,
    SetTextRuns,
    TextRun,
    TextRuns,
    TextRunsState,
    join_runs,
)
from office_mcp.model.app import on_file
from office_mcp.ooxml import xml
from office_mcp.ooxml.theme import ensure_theme
from office_mcp.ooxml.xml import Element

_AFTER_SCRIPT = ("vertAlign", "sz", "color", "rFont", "family", "charset", "scheme")
_XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"


def _run_font(font: Element, colours: Colours) -> RunFont:
    script = next((each.get("val") for each in font.iterfind(f"{X}vertAlign")), "baseline")
    tied = [
        ThemeColor(index=int(c.get("theme", 0)), tint=float(c.get("tint", 0)))
        for c in font.iterfind(f"{X}color[@theme]")
    ]
    extras = {"script": "none" if script == "baseline" else script, "theme_color": tied[0] if tied else None}
    return RunFont.model_validate(font_of(font, colours) | extras)


def _cell_text(cell: Cell, own: RunFont, colours: Colours) -> CellText:
    if cell.formula or not isinstance(cell.value, str):
        return CellText(font=own, runs=[])
    if not isinstance(cell.value, RichText):
        return CellText(font=own, runs=join_runs([TextRun(text=cell.value, font=own)]))
    item, runs = runs_of(cell.value.markup), []
    for part in (item, *item.iterfind(f"{X}r")):
        font = part.find(f"{X}rPr")
        text = decode_text(part.findtext(f"{X}t") or "")
        runs.append(TextRun(text=text, font=own if font is None else _run_font(font, colours)))
    return CellText(font=own, runs=join_runs(runs), has_phonetics=item.find(f"{X}rPh") is not None)


def _cell_at(sheet: Sheet, address: str) -> Cell:
    area = Area.of(address)
    return sheet.cell(area.top, area.left)._replace(style=sheet.styles(area)[0][0])


def _read_cells(workbook: Workbook, name: str, addresses: list[str]) -> dict[str, CellText]:
    if (sheet := workbook.find(name)) is None:
        return {}
    colours = Colours(workbook)
    own = cache(lambda style: _run_font(workbook.styles.part_of(style, "font"), colours))
    cells = {address: _cell_at(sheet, address) for address in addresses}
    return {address: _cell_text(cell, own(cell.style), colours) for address, cell in cells.items()}


@on_file(TextRuns)
def _runs(workbook: Workbook, probe: TextRuns) -> TextRunsState:
    return TextRunsState(cells=_read_cells(workbook, probe.sheet, probe.cells))


@on_file(MixedFonts)
def _mixed(workbook: Workbook, probe: MixedFonts) -> MixedFontsState:
    cells = _read_cells(workbook, probe.sheet, probe.cells)
    return MixedFontsState(cells=[address for address, cell in cells.items() if len(cell.runs) > 1])


def _run_properties(cell_font: Element, own: RunFont, font: RunFont) -> Element:
    """A run inherits nothing, so this starts as a copy of the cell's font."""
    properties = element("rPr")
    properties.extend(map(deepcopy, cell_font))
    for name in properties.iterfind(f"{X}name"):
        name.tag = f"{X}rFont"
    properties = with_font(
        properties, {name: value for name, value in font.shown.items() if value != getattr(own, name)}
    )
    if font.theme_color != own.theme_color:
        etree.strip_elements(properties, f"{X}color")
        colour = element("color", rgb=f"FF{font.font_color[1:]}")
        if tied := font.theme_color:
            colour = element("color", theme=str(tied.index), **{"tint": repr(tied.tint)} if tied.tint else {})
        xml.insert_in_order(properties, colour, _AFTER_SCRIPT)
    etree.strip_elements(properties, f"{X}vertAlign")
    if font.script != "none":
        xml.insert_in_order(properties, element("vertAlign", val=font.script), _AFTER_SCRIPT)
    return properties


def _value(workbook: Workbook, cell: Cell, runs: list[TextRun]) -> str:
    cell_font = workbook.styles.part_of(cell.style, "font")
    own = _run_font(cell_font, Colours(workbook))
    guides = (
        list(runs_of(cell.value.markup).iter(f"{X}rPh", f"{X}phoneticPr")) if isinstance(cell.value, RichText) else []
    )
    if not guides and all(run.font == own for run in runs):
        return "".join(run.text for run in runs)
    item = element("is")
    for run in runs:
        written = etree.SubElement(item, f"{X}r")
        # Excel gives only a first run the cell's font.
        if run is not runs[0] or run.font != own:
            written.append(_run_properties(cell_font, own, run.font))
        etree.SubElement(written, f"{X}t", {_XML_SPACE: "preserve"}).text = encode_text(run.text)
    item.extend(guides)
    etree.cleanup_namespaces(item)
    return string_item(etree.tostring(item, encoding="UTF-8").partition(b">")[2].removesuffix(b"</is>"))


@on_file(SetTextRuns)
def _set_runs(workbook: Workbook, change: SetTextRuns) -> None:
    sheet, written = workbook.sheet(change.sheet), []
    for address, runs in change.cells.items():
        cell, area = _cell_at(sheet, address), Area.of(address)
        # Black and white need no theme.
        if any(run.font.theme_color and run.font.theme_color.index > 1 for run in runs):
            ensure_theme(workbook.package, "xl")
        if "font_size" in change.varying:
            forget_fitted_heights(sheet, area, max(run.font.font_size for run in runs))
        written.append((area.top, area.left, cell._replace(value=_value(workbook, cell, runs))))
    sheet.write(written)
