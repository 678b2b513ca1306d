"""Making an .xlsx package from what a reader found."""

import re

from office_mcp.conversion.properties import write_properties
from office_mcp.conversion.result import Conversion, unreadable
from office_mcp.conversion.workbooks.checks import drop_unusable_formulas
from office_mcp.conversion.workbooks.content import CellFormat, SheetContent, WorkbookContent
from office_mcp.conversion.workbooks.escaping import attribute_markup, text_markup
from office_mcp.conversion.workbooks.sheet_markup import sheet_content_markup, table_markup
from office_mcp.conversion.workbooks.style_markup import has_refused_code, styles_markup
from office_mcp.excel.cells.addresses import cell_name, quoted_sheet
from office_mcp.excel.file import comments as _handlers  # noqa: F401 - it has the handler that writes a note.
from office_mcp.excel.package.markup import CONTENT_TYPE, MAIN
from office_mcp.excel.package.workbook import Workbook
from office_mcp.excel.primitives.comments import SetNoteText
from office_mcp.model.app import edit_file
from office_mcp.model.report import Report
from office_mcp.ooxml import xml
from office_mcp.ooxml.formats import FORMATS
from office_mcp.ooxml.package import Package
from office_mcp.ooxml.text import escape, printable

_MAIN_PART = "xl/workbook.xml"
_NAMESPACES = f'xmlns="{MAIN}" xmlns:r="{xml.RELATIONSHIPS}"'
_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_NEVER_READ = ("page_setup", "cell_styles", "formats_within_cells", "properties")
_NOT_IN_A_SHEET_NAME = re.compile(r"[\x00-\x1f\[\]:*?/\\]|^'|'$")
_LONGEST_SHEET_NAME = 31


def legal_sheet_names(names: list[str]) -> list[str]:
    """Other programs allow names that Excel does not."""
    legal: dict[str, str] = {}
    for name in names:
        stem = candidate = _NOT_IN_A_SHEET_NAME.sub("_", name[:_LONGEST_SHEET_NAME]) or "Sheet"
        number = 1
        while candidate.casefold() in legal:
            number += 1
            candidate = f"{stem[: _LONGEST_SHEET_NAME - 5]} ({number})"
        legal[candidate.casefold()] = candidate
    return list(legal.values())


def write_workbook(workbook: WorkbookContent, source: Package | None = None) -> Conversion:
    """`source` has the XML parts that can be copied as they are: drawings, the theme and the properties."""
    if not workbook.sheets:
        raise unreadable("The workbook has no worksheet.", "Open it in Excel.")
    without_formulas = drop_unusable_formulas(workbook)
    workbook.left_out["formats"] += sum(map(has_refused_code, workbook.formats))
    writer = _Writer(workbook, source)
    writer.write()
    never_read = tuple(each for each in _NEVER_READ if each != "properties" or source is None)
    return Conversion(writer.package.to_bytes(), ".xlsx", workbook.left_out, never_read, without_formulas)


class _Writer:
    def __init__(self, workbook: WorkbookContent, source: Package | None) -> None:
        self.package = Package.empty()
        self._workbook = workbook
        self._source = source
        self._strings: dict[str, int] = {}
        self._formats: dict[CellFormat, int] = {}
        self._styles = [
            self._formats.setdefault(each, len(self._formats)) for each in workbook.formats or [CellFormat()]
        ]
        self._tables = 0
        visible = [sheet for sheet in workbook.sheets if sheet.state == "visible"] or workbook.sheets
        self._active = next((sheet for sheet in visible if sheet.name == workbook.active), visible[0])
        self._active.state = "visible"

    def write(self) -> None:
        package = self.package
        package.put(_MAIN_PART, b"", FORMATS[".xlsx"][1])
        package.relate("", _MAIN_PART, "officeDocument")
        ids = [self._add_sheet(sheet, number) for number, sheet in enumerate(self._workbook.sheets, 1)]
        self._add(_MAIN_PART, "xl/styles.xml", "styles", styles_markup(list(self._formats)))
        strings = "".join(f'<si><t xml:space="preserve">{text_markup(text)}</t></si>' for text in self._strings)
        self._add(_MAIN_PART, "xl/sharedStrings.xml", "sharedStrings", f'<sst xmlns="{MAIN}">{strings}</sst>')
        package.put(_MAIN_PART, (_DECLARATION + self._workbook_markup(ids)).encode())
        if self._source:
            self._copy_related(self._source.main_part, _MAIN_PART, "theme")
            for kind in ("core", "extended", "custom"):
                self._copy_related("", "", f"{kind}-properties")
        write_properties(package, self._workbook.properties)
        self._add_notes()

    def _add(self, owner: str, part: str, kind: str, markup: str) -> str:
        self.package.put(part, (_DECLARATION + markup).encode(), CONTENT_TYPE.format(kind))
        return self.package.relate(owner, part, kind)

    def _add_sheet(self, sheet: SheetContent, number: int) -> str:
        part = f"xl/worksheets/sheet{number}.xml"
        markup = sheet_content_markup(sheet, sheet is self._active, self._styles, self._strings)
        markup += self._hyperlinks(sheet, part)
        if sheet.drawing:
            markup += f'<drawing r:id="{self.package.relate(part, self._copy(sheet.drawing), "drawing")}"/>'
        tables = ""
        for table in sheet.tables:
            self._tables += 1
            id = self._add(part, f"xl/tables/table{self._tables}.xml", "table", table_markup(table, self._tables))
            tables += f'<tablePart r:id="{id}"/>'
        markup += tables and f"<tableParts>{tables}</tableParts>"
        return self._add(_MAIN_PART, part, "worksheet", f"<worksheet {_NAMESPACES}>{markup}</worksheet>")

    def _hyperlinks(self, sheet: SheetContent, part: str) -> str:
        entries = ""
        for area, address, place in sheet.hyperlinks:
            id = address and self.package.relate(part, printable(address), "hyperlink", external=True)
            attributes = (id and f' r:id="{id}"') + (place and f' location="{attribute_markup(place)}"')
            entries += attributes and f'<hyperlink ref="{area}"{attributes}/>'
        return entries and f"<hyperlinks>{entries}</hyperlinks>"

    def _workbook_markup(self, ids: list[str]) -> str:
        workbook = self._workbook
        positions = {sheet.name: position for position, sheet in enumerate(workbook.sheets)}
        sheets = "".join(
            f'<sheet name="{attribute_markup(sheet.name)}" sheetId="{number}" state="{sheet.state}" r:id="{id}"/>'
            for number, (sheet, id) in enumerate(zip(workbook.sheets, ids, strict=True), 1)
        )
        names = ""
        for name in workbook.names:
            if name.sheet is None or name.sheet in positions:
                scope = "" if name.sheet is None else f' localSheetId="{positions[name.sheet]}"'
                attributes = f'name="{attribute_markup(name.name)}"{scope} hidden="{name.hidden:d}"'
                names += f"<definedName {attributes}>{escape(name.formula or '')}</definedName>"
        names = names and f"<definedNames>{names}</definedNames>"
        calculation = ' calcMode="manual"' if workbook.manual_calculation else ""
        if workbook.iteration:
            calculation += ' iterate="1" iterateCount="{}" iterateDelta="{}"'.format(*workbook.iteration)
        return (
            f'<workbook {_NAMESPACES}><workbookPr date1904="{workbook.date1904:d}"/>'
            f'<bookViews><workbookView activeTab="{positions[self._active.name]}"/></bookViews>'
            f"<sheets>{sheets}</sheets>{names}<calcPr{calculation}/></workbook>"
        )

    def _copy_related(self, source_owner: str, owner: str, kind: str) -> None:
        assert self._source
        for link in self._source.relationships(source_owner, kind):
            if link.target in self._source:
                self.package.relate(owner, self._copy(link.target), link.type)

    def _copy(self, part: str) -> str:
        """Copy a part of the source, with all that it relates to."""
        assert self._source
        if part in self._source and part not in self.package:
            self.package.put(part, self._source.member(part), self._source.content_type(part))
            for link in self._source.relationships(part):
                target = link.target if link.external else self._copy(link.target)
                self.package.relate(part, target, link.type, external=link.external, id=link.id)
        return part

    def _add_notes(self) -> None:
        if any(sheet.notes for sheet in self._workbook.sheets):
            model = Workbook(self.package)
            for sheet in self._workbook.sheets:
                for row, column, author, text in sheet.notes:
                    cell = f"{quoted_sheet(sheet.name)}!{cell_name(row, column)}"
                    edit_file(model, SetNoteText(cell=cell, text=text, author=printable(author)))
            model.settle(Report())
