"""The cells whose text is formatted in parts."""

from office_mcp.excel.analysis.fingerprints.contents import rich_text
from office_mcp.excel.analysis.records import sheet_first
from office_mcp.excel.cells.addresses import cell_name
from office_mcp.excel.package.workbook import Workbook
from office_mcp.excel.primitives.rich_text import CellText, TextRuns
from office_mcp.excel.primitives.shared.resolving import resolve
from office_mcp.model.app import read_file
from office_mcp.model.arguments import Json
from office_mcp.model.document import Document
from office_mcp.model.view import Paging, View


def _runs(cell: CellText) -> list[Json]:
    own = cell.font.shown
    return [
        {"text": run.text} | {name: value for name, value in run.font.shown.items() if value != own[name]}
        for run in cell.runs
    ]


class RichTextView(Paging, View):
    """The cells whose text has several fonts. Their `runs` say how each part differs from the cell's font, as
    set_rich_text takes them."""

    view = "rich_text"
    example = {"range": "Report"}

    range: str
    """A sheet, table or range."""

    def render(self, document: Document) -> Json:
        workbook, (sheet, area) = document.file(Workbook), resolve(document, sheet_first(document, self.range))
        addresses = [cell_name(*place) for place in rich_text(workbook.sheet(sheet), area)]
        cells = read_file(workbook, TextRuns(sheet=sheet, cells=addresses)).cells
        found = [{"cell": address, "runs": _runs(cell)} for address, cell in cells.items() if cell.is_rich]
        return {"sheet": sheet} | self.paged("cells", found)
