"""Formatting a range."""

from collections.abc import Iterable, Iterator

from office_mcp.errors import Code, OfficeError
from office_mcp.excel.cells.addresses import MAX_ROWS, Area, Ref
from office_mcp.excel.cells.format_properties import Border, FormatProperties
from office_mcp.excel.primitives.cell_styles import ApplyCellStyles
from office_mcp.excel.primitives.formats import AreaFormat, Formats, SetFormats, is_open_ended
from office_mcp.excel.primitives.shared.empty_cells import require_few_empty
from office_mcp.excel.primitives.shared.resolving import resolve_areas, within_used
from office_mcp.excel.recipes.cell_styles import style_named
from office_mcp.model.arguments import Json
from office_mcp.model.document import Document
from office_mcp.model.operation import Operation, Recipe


class FormatRange(Recipe, FormatProperties):
    """Format cells. Properties that are left out stay as they are."""

    op = "format_range"
    example = {
        "range": "Model!A1:F1",
        "bold": True,
        "fill_color": "#DDEBF7",
        "borders": [{"edges": ["bottom"], "style": "medium"}],
    }

    range: str
    """Cells, whole rows or columns, a name, or a table's column; or several with commas, as in `Model!A1:F1,A9:F9`."""
    style: str | None = None
    """A named cell style, such as Heading 1, Input, Total or one from define_style. The other properties go on top."""
    borders: list[Border] = []
    """Where two name the same edge, the later one holds. Each area gets its own."""

    def lower(self, document: Document) -> Iterator[Operation]:
        refs = resolve_areas(document, self.range)
        properties = [*self._settings(), *(name for name in ("borders", "style") if getattr(self, name))]
        if not properties:
            fix = f"Give at least one of: {', '.join(FormatProperties.model_fields)}, borders, style."
            raise OfficeError(Code.INVALID_ARGUMENT, "There is no format to apply.", fix=fix)
        style = self.style and style_named(document, self.style)[0]
        document.report.change("range_formatted", range=",".join(map(str, refs)), properties=properties)
        for ref in refs:
            if style:
                self._require_few_empty(document, ref.sheet, [ref.area])
                yield ApplyCellStyles(sheet=ref.sheet, areas=[(str(ref.area), style)])
            yield from self._format(document, ref)

    def _settings(self) -> Json:
        return self.model_dump(include=set(FormatProperties.model_fields), exclude_none=True)

    def _require_few_empty(self, document: Document, sheet: str, areas: Iterable[Area]) -> None:
        if not self.force:
            fix = "Name whole columns such as A:E, or from a row to the sheet's end, such as A2:E1048576."
            require_few_empty(document, sheet, filter(None, map(_stored_part, areas)), fix)

    def _format(self, document: Document, ref: Ref) -> Iterator[Operation]:
        (sheet, area), settings = ref, self._settings()
        if self.number_format and not document.can.format_numbers_in_whole_lines and is_open_ended(area):
            message = "Office.js sets no number format on whole rows or columns, so only those cells in use got it."
            document.report.warn("used_cells_only", message, range=str(ref))
            numbers = {"number_format": settings.pop("number_format")}
            if used := within_used(document, ref):
                yield SetFormats(sheet=sheet, paints=[AreaFormat(area=str(used.area), settings=numbers)])
        paints = [AreaFormat(area=str(area), settings=settings)] if settings else []
        if self.indent and self.horizontal_alignment is None:
            paints[:0] = _aligned_for_indent(document, ref)
        lines = {side: border.line for border in self.borders for side in border.sides(area)}
        paints += [AreaFormat(area=str(strip), settings={side: line}) for (strip, side), line in lines.items()]
        self._require_few_empty(document, sheet, (Area.of(paint.area) for paint in paints))
        if paints:
            yield SetFormats(sheet=sheet, paints=paints)


def _stored_part(area: Area) -> Area | None:
    """The cells that a file stores a format for. Most of a row takes one, and most of a column none."""
    if not is_open_ended(area):
        return area
    return None if area.bottom == MAX_ROWS and area.height > MAX_ROWS / 2 else area.resized(area.height, 1)


def _aligned_for_indent(document: Document, ref: Ref) -> list[AreaFormat]:
    name = "horizontal_alignment"
    layer = document.read(Formats(range=str(ref), properties=[name])).layers[name]
    indentable = ("left", "right", "distributed")
    return [AreaFormat(area=area, settings={name: "left"}) for area, value in layer if value not in indentable]
