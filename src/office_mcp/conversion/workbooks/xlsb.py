"""Excel's binary workbooks ([MS-XLSB]). The package is like an .xlsx file's, with records in place of most XML."""

from office_mcp.conversion.binary import Cursor
from office_mcp.conversion.result import Conversion
from office_mcp.conversion.workbooks.binary_formulas import FormulaContext, SheetSpan, Tokens
from office_mcp.conversion.workbooks.content import SHEET_STATES, Name, SheetContent, WorkbookContent
from office_mcp.conversion.workbooks.writer import write_workbook
from office_mcp.conversion.workbooks.xlsb_records import iter_records, read_tokens
from office_mcp.conversion.workbooks.xlsb_sheets import SheetReader, read_notes, read_table
from office_mcp.conversion.workbooks.xlsb_styles import read_formats
from office_mcp.ooxml.package import Package

_SHARED_STRING, _NAME, _PROPERTIES, _SHEET, _CALCULATION, _VIEW = 19, 39, 153, 156, 157, 158
_ADD_IN_FUNCTION, _SHEET_SPANS, _PROTECTION = 361, 362, 534
_BOOKS = {355: "other", 357: "own", 358: "own", 667: "add_in"}
_HIDDEN, _PROCEDURE, _BUILT_IN = 0x01, 0x0E, 0x20
_FEATURE_PARTS = {
    **dict.fromkeys(("vbaProject", "xlMacrosheet", "xlIntlMacrosheet", "dialogsheet"), "macros"),
    **dict.fromkeys(("connections", "powerPivotData"), "connections"),
    **dict.fromkeys(("slicer", "timeline", "ctrlProp", "control", "oleObject"), "drawings"),
    "chartsheet": "chart_sheets",
    "externalLink": "linked_workbooks",
    "pivotTable": "pivots",
    "sheetMetadata": "dynamic_arrays",
    "threadedComment": "comments",
}


def read(content: bytes) -> Conversion:
    package = Package.open(content)
    reader = _WorkbookReader(package)
    reader.read()
    conversion = write_workbook(reader.workbook, package)
    project = package.related(package.main_part, "vbaProject")
    conversion.macro_project = package.read(project) if project else None
    return conversion


class _WorkbookReader:
    def __init__(self, package: Package) -> None:
        self.workbook = WorkbookContent(formats=read_formats(package))
        self._package = package
        self._context = FormulaContext(is_xlsb=True)
        self._parts: list[str] = []
        self._definitions: list[tuple[Name, Tokens]] = []
        self._active = 0

    def read(self) -> None:
        package, workbook, context = self._package, self.workbook, self._context
        for kind, record in iter_records(package, package.main_part):
            self._read_record(kind, record)
        workbook.active = context.sheets[self._active] if self._active < len(context.sheets) else None
        self._note_features(package.main_part)
        sheets = list(zip(workbook.sheets, self._parts, strict=True))
        for sheet, part in sheets:
            tables = dict(read_table(package, link.target) for link in package.relationships(part, "table"))
            sheet.tables, context.tables = list(tables.values()), context.tables | tables
        for name, stored in self._definitions:
            workbook.names.append(name._replace(formula=context.text(stored, name.sheet, None)))
        records = iter_records(package, package.related(package.main_part, "sharedStrings"))
        strings = [Cursor(record.data, 1).wide_text() for kind, record in records if kind == _SHARED_STRING]
        for sheet, part in sheets:
            SheetReader(sheet, context, strings, workbook.left_out).read(package, part)
            sheet.notes = read_notes(package, package.related(part, "comments"))
            self._note_features(part)
        # A drawing may show a pivot chart, a slicer or a control, whose other parts are not carried over.
        can_copy_drawings = not any(workbook.left_out[each] for each in ("drawings", "pivots", "linked_workbooks"))
        for sheet, part in sheets:
            drawing = package.related(part, "drawing")
            sheet.drawing = drawing if can_copy_drawings else None
            workbook.left_out["drawings"] += drawing != sheet.drawing

    def _note_features(self, part: str) -> None:
        kinds = [link.kind for link in self._package.relationships(part)]
        self.workbook.left_out.update(_FEATURE_PARTS[kind] for kind in kinds if kind in _FEATURE_PARTS)

    def _read_record(self, kind: int, record: Cursor) -> None:
        workbook, context = self.workbook, self._context
        if kind == _SHEET:
            self._read_sheet_entry(record)
        elif kind == _NAME:
            self._read_name(record)
        elif kind in _BOOKS:
            context.books.append(_BOOKS[kind])
        elif kind == _ADD_IN_FUNCTION:
            context.add_in_functions.setdefault(len(context.books) - 1, []).append(record.wide_text())
        elif kind == _SHEET_SPANS:
            context.spans += [SheetSpan(*record.unpack("Iii")) for _ in range(record.number("I"))]
        elif kind == _PROPERTIES:
            workbook.date1904 = bool(record.number("I") & 1)
        elif kind == _VIEW:
            self._active = record.number("24xI")
        elif kind == _PROTECTION:
            workbook.left_out["protection"] += bool(record.number("4xH"))
        elif kind == _CALCULATION:
            mode, rounds, delta, flags = record.unpack("4xIId4xB")
            workbook.manual_calculation, workbook.iteration = mode == 0, (rounds, delta) if flags & 0x04 else None

    def _read_sheet_entry(self, record: Cursor) -> None:
        state = record.number("I4x")
        link, name = self._package.relationship(self._package.main_part, record.wide_text()), record.wide_text()
        self._context.sheets.append(name)
        if link and link.kind == "worksheet":
            self.workbook.sheets.append(SheetContent(name, SHEET_STATES[state]))
            self._parts.append(link.target)

    def _read_name(self, record: Cursor) -> None:
        flags, scope = record.unpack("Ixi")
        text, stored = record.wide_text(), read_tokens(record)
        if flags & _BUILT_IN and not text.startswith("_xlnm."):
            text = f"_xlnm.{text}"
        name = Name(text, None, self._context.sheets[scope] if scope >= 0 else None, bool(flags & _HIDDEN))
        self._context.names.append(name)
        if stored.tokens and not flags & _PROCEDURE and not text.startswith(("_xlfn.", "_xlpm.", "_xleta.", "_xlop.")):
            self._definitions.append((name, stored))
