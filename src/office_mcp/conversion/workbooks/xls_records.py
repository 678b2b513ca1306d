"""What xlrd does not give of an .xls file: formulas, names, settings, and the features that are left out."""

import struct
from collections.abc import Collection, Iterator

from office_mcp.conversion.binary import Cursor
from office_mcp.conversion.workbooks.binary_formulas import FormulaContext, SheetSpan, Tokens
from office_mcp.conversion.workbooks.content import Formula, Name, SheetContent, WorkbookContent
from office_mcp.conversion.workbooks.sheet_formulas import SheetFormulas
from office_mcp.conversion.workbooks.writer import legal_sheet_names
from office_mcp.excel.cells.addresses import Area

_FORMULA, _END, _CALCULATION_COUNT, _CALCULATION_MODE, _DELTA, _ITERATION = 0x06, 0x0A, 0x0C, 0x0D, 0x10, 0x11
_PROTECT, _EXTERN_SHEET, _NAME, _EXTERN_NAME, _WINDOW = 0x12, 0x17, 0x18, 0x23, 0x3D
_CONTINUE = b"\x3c\0"
_OBJECT, _SHEET, _SUPPORTING_BOOK, _ARRAY, _DATA_TABLE, _SHARED, _BEGIN = 0x5D, 0x85, 0x1AE, 0x221, 0x236, 0x4BC, 0x809
_OWN_BOOK, _ADD_IN = 0x0401, 0x3A01
_DROPDOWN, _NOTE = 0x14, 0x19
_SHEET_KINDS = {1: "macros", 2: "chart_sheets", 6: "macros"}
_FEATURES = {0x9D: "filters", 0xB0: "pivots", 0x1B0: "conditional_formats", 0x879: "conditional_formats"}
_FEATURES |= {0x1BE: "validations", 0x872: "tables", 0x878: "tables", 0x1AD: "connections", 0x876: "connections"}
_FEATURES |= {0xAF: "scenarios"}
# fmt: off
BUILT_IN_NAMES = (
    "Consolidate_Area", "Auto_Open", "Auto_Close", "Extract", "Database", "Criteria", "Print_Area", "Print_Titles",
    "Recorder", "Data_Form", "Auto_Activate", "Auto_Deactivate", "Sheet_Title", "_FilterDatabase",
)
# fmt: on
_HIDDEN, _PROCEDURE, _BUILT_IN = 0x01, 0x0E, 0x20


def _iter_records(stream: bytes, position: int) -> Iterator[tuple[int, Cursor]]:
    """The records of the substream that begins here, without those of the charts inside it."""
    depth = 0
    while position + 4 <= len(stream):
        kind, pieces = struct.unpack_from("<H", stream, position)[0], list[bytes]()
        while not pieces or (position + 4 <= len(stream) and stream[position : position + 2] == _CONTINUE):
            end = position + 4 + struct.unpack_from("<H", stream, position + 2)[0]
            pieces.append(stream[position + 4 : end])
            position = end
        depth += (kind == _BEGIN) - (kind == _END)
        if depth <= 0:
            return
        if depth == 1:
            yield kind, Cursor(b"".join(pieces))


def hiding_records(stream: bytes, kinds: Collection[int]) -> bytes:
    """The stream with these records given a type that no reader knows. Every offset stays as it is."""
    hidden, position = bytearray(stream), 0
    while position + 4 <= len(stream):
        kind, length = struct.unpack_from("<HH", stream, position)
        if kind in kinds:
            hidden[position : position + 2] = b"\xff\x7f"
        position += 4 + length
    return bytes(hidden)


def _tokens(record: Cursor, length: int | None = None) -> Tokens:
    end = (record.number("H") if length is None else length) + record.position
    return Tokens(record.data[record.position : end], record.data[end:])


def _area(record: Cursor) -> Area:
    top, bottom, left, right = record.unpack("HHBB")
    return Area(top + 1, left + 1, bottom + 1, right + 1)


class RecordReader:
    """Adds to a workbook whose worksheets xlrd has read, from the stream of an Excel 97 or later file."""

    def __init__(self, stream: bytes, workbook: WorkbookContent) -> None:
        self._stream = stream
        self._workbook = workbook
        self._context = FormulaContext(is_xlsb=False)
        self._worksheet_offsets: dict[int, int] = {}
        """By each one's position among sheets of all kinds."""
        self._name_records: list[Cursor] = []
        self._active = 0

    def read(self) -> None:
        for kind, record in _iter_records(self._stream, 0):
            self._read_global(kind, record)
        context, workbook = self._context, self._workbook
        context.sheets = legal_sheet_names(context.sheets)
        workbook.active = context.sheets[self._active] if self._active < len(context.sheets) else None
        self._read_names()
        for sheet, (position, offset) in zip(workbook.sheets, self._worksheet_offsets.items(), strict=True):
            sheet.name = context.sheets[position]
            self._read_sheet(sheet, offset)

    def _read_global(self, kind: int, record: Cursor) -> None:
        context = self._context
        if kind == _SHEET:
            offset, _, sheet_kind = record.unpack("IBB")
            if sheet_kind:
                self._workbook.left_out[_SHEET_KINDS.get(sheet_kind, "macros")] += 1
            else:
                self._worksheet_offsets[len(context.sheets)] = offset
            context.sheets.append(record.biff_text("B"))
        elif kind == _SUPPORTING_BOOK:
            context.books.append({_OWN_BOOK: "own", _ADD_IN: "add_in"}.get(record.unpack("HH")[1], "other"))
            self._workbook.left_out["linked_workbooks"] += context.books[-1] == "other"
        elif kind == _EXTERN_NAME and context.books[-1:] == ["add_in"]:
            name = Cursor(record.data, 6).biff_text("B")
            context.add_in_functions.setdefault(len(context.books) - 1, []).append(name)
        elif kind == _EXTERN_SHEET:
            count = min(record.number("H"), len(record.data) // 6)
            context.spans += [SheetSpan(*record.unpack("Hhh")) for _ in range(count)]
        elif kind == _NAME:
            self._name_records.append(record)
        elif kind == _WINDOW:
            self._active = record.number("10xH")
        else:
            self._note_feature(kind, record)

    def _read_names(self) -> None:
        context, definitions = self._context, []
        for record in self._name_records:
            flags, characters, length, scope = record.unpack("HxBH2xH4x")
            text = record.utf16(characters) if record.number("B") & 1 else record.take(characters).decode("latin-1")
            if flags & _BUILT_IN and text and ord(text[0]) < len(BUILT_IN_NAMES):
                text = f"_xlnm.{BUILT_IN_NAMES[ord(text[0])]}"
            sheet = context.sheets[scope - 1] if 0 < scope <= len(context.sheets) else None
            context.names.append(name := Name(text, None, sheet, bool(flags & _HIDDEN)))
            # A name without a formula stands for a function, or is one that a formula uses and nobody defined.
            if length and not flags & _PROCEDURE and not text.startswith(("_xlfn.", "_xlpm.")):
                definitions.append((name, _tokens(record, length)))
        self._workbook.names = [
            name._replace(formula=context.text(stored, name.sheet, None)) for name, stored in definitions
        ]

    def _read_sheet(self, sheet: SheetContent, offset: int) -> None:
        formulas, settings = SheetFormulas(self._context, sheet), {}
        for kind, record in _iter_records(self._stream, offset):
            if kind == _FORMULA:
                row, column = record.unpack("HH16x")
                formulas.add((row + 1, column + 1), _tokens(record))
            elif kind == _SHARED:
                formulas.add_shared(_tokens(Cursor(record.data, 8)))
            elif kind == _ARRAY:
                formulas.add_array(_area(record), _tokens(Cursor(record.data, 12)))
            elif kind == _DATA_TABLE:
                self._read_data_table(sheet, formulas, record)
            elif kind in (_CALCULATION_COUNT, _CALCULATION_MODE, _DELTA, _ITERATION):
                settings[kind] = record.number("d" if kind == _DELTA else "h")
            else:
                self._note_feature(kind, record)
        formulas.finish()
        self._workbook.manual_calculation |= settings.get(_CALCULATION_MODE) == 0
        if settings.get(_ITERATION):
            self._workbook.iteration = settings.get(_CALCULATION_COUNT, 100), settings.get(_DELTA, 0.001)

    @staticmethod
    def _read_data_table(sheet: SheetContent, formulas: SheetFormulas, record: Cursor) -> None:
        area = _area(record)
        flags, *inputs = record.unpack("5H")
        first, second = (inputs[0] + 1, inputs[1] + 1), (inputs[2] + 1, inputs[3] + 1)
        formulas.add_data_table(area, first, second if flags & 0x08 else None, by_row=bool(flags & 0x04))
        has_deleted_input = flags & 0x30
        if has_deleted_input:
            sheet.formulas[area.top, area.left] = Formula(None)

    def _note_feature(self, kind: int, record: Cursor) -> None:
        left_out = self._workbook.left_out
        if kind in _FEATURES:
            left_out[_FEATURES[kind]] += 1
        elif kind == _PROTECT:
            left_out["protection"] += any(record.data)
        elif kind == _OBJECT:
            left_out["drawings"] += int.from_bytes(record.data[4:6], "little") not in (_DROPDOWN, _NOTE)
