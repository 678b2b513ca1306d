"""Named cell styles."""

from collections import defaultdict

from office_mcp.excel.analysis.records import sheet_first
from office_mcp.excel.cells.built_in_styles import BUILT_IN_STYLES
from office_mcp.excel.cells.format_properties import PLAIN, SIDES
from office_mcp.excel.package.cell_styles import styles_by_format
from office_mcp.excel.package.workbook import Workbook
from office_mcp.excel.primitives.cell_styles import CellStyle, StyleNames
from office_mcp.excel.primitives.shared.resolving import resolve
from office_mcp.model.app import read_file
from office_mcp.model.arguments import Json
from office_mcp.model.document import Document
from office_mcp.model.view import Paging, View

_MOST_RANGES = 50


def _describe(workbook: Workbook, name: str) -> Json:
    definition = read_file(workbook, CellStyle(name=name)).definition
    settings = definition.settings if definition else {}
    own = {
        f"border_{key}" if key in SIDES else key: value for key, value in settings.items() if value != PLAIN.get(key)
    }
    return {"name": name, "built_in": name in BUILT_IN_STYLES, "sets": definition.parts if definition else [], **own}


class StylesView(Paging, View):
    """The workbook's named cell styles, with their formats. `available` names Excel's other built-in ones."""

    view = "styles"

    range: str | None = None
    """A sheet, table or range. Then only its styles are listed, each with the `ranges` that have it."""

    def render(self, document: Document) -> Json:
        workbook = document.file(Workbook)
        if self.range is None:
            names = sorted(set(styles_by_format(workbook).values()), key=str.casefold)
            available = [name for name in BUILT_IN_STYLES if name not in names]
            return {"available": available} | self.paged("styles", [_describe(workbook, name) for name in names])
        ref, places = resolve(document, sheet_first(document, self.range)), defaultdict[str, list[str]](list)
        for area, name in read_file(workbook, StyleNames(range=str(ref))).areas:
            places[name].append(area)
        styles = [
            _describe(workbook, name) | {"ranges": areas[:_MOST_RANGES], "range_count": len(areas)}
            for name, areas in places.items()
        ]
        return {"range": str(ref)} | self.paged("styles", styles)
