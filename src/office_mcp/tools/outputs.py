"""The tools that make pictures and files from a document."""

from typing import TYPE_CHECKING

from pydantic import Field

from office_mcp.engine.outcome import Call, Outcome
from office_mcp.rendering.requests import ExportOptions, RenderOptions
from office_mcp.tools.documents import DocumentName
from office_mcp.tools.passwords import PasswordTool
from office_mcp.tools.tool import READS, Hints

if TYPE_CHECKING:
    from office_mcp.engine.engine import Engine


class Render(PasswordTool):
    """See a document as a PNG picture: a slide, a contact sheet of the deck, a page, a range, a sheet with its
    charts, or a plan's Gantt chart. Office draws an open document; a closed one, except a plan, needs LibreOffice."""

    tool, tool_title, hints = "office_render", "Show a picture", READS

    document: DocumentName
    options: RenderOptions = Field(default_factory=RenderOptions)
    """What to show, as an object or as JSON text."""

    def run(self, engine: "Engine", call: Call) -> Outcome:
        return engine.render(call, self.document, self.options)


class Export(PasswordTool):
    """Write a document, open or closed, to a PDF, PNG, CSV (Excel, Project), JSON or .xlsx (Project), Markdown (Word)
    or a copy, chosen by the target's extension. An open document's unsaved changes are included. It converts .xls,
    .xlsb, .ods, .doc, .ppt and .xer. It replaces a file only with overwrite."""

    tool, tool_title, hints = "office_export", "Export a document", Hints(destructive=True)

    document: DocumentName
    target: str = Field(min_length=1)
    """The path to write, ending in .pdf, .png, .csv, .json, .md or one of the app's own extensions."""
    options: ExportOptions = Field(default_factory=ExportOptions)
    """As an object or as JSON text."""

    def run(self, engine: "Engine", call: Call) -> Outcome:
        return engine.export(call, self.document, self.target, self.options)
