"""A small .xlsb file, written here from the record layouts of [MS-XLSB] 2.4. calamine confirms that it is one."""

import datetime
import struct
import zipfile

import openpyxl
from python_calamine import CalamineWorkbook

RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
PACKAGE = "http://schemas.openxmlformats.org/package/2006"
ROWS = [["Müller 東京", 120.5, 80.0, datetime.date(2026, 4, 3)], ["Total", 200.5, -12.34, True]]


def seven_bits_at_a_time(number):
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + seven_bits_at_a_time(number >> 7)


def record(kind, *fields):
    body = b"".join(fields)
    return seven_bits_at_a_time(kind) + seven_bits_at_a_time(len(body)) + body


def text(words):
    encoded = words.encode("utf-16-le")
    return struct.pack("<I", len(encoded) // 2) + encoded


def row(number):
    return record(0, struct.pack("<IIH3xI", number, 0, 300, 0))


def cell(kind, column, *fields, style=0):
    return record(kind, struct.pack("<II", column, style), *fields)


def workbook_part():
    sheet = record(156, struct.pack("<II", 0, 1), text("sheet"), text("Ledger"))
    properties = record(153, struct.pack("<II", 0, 0), text(""))
    return b"".join([record(131), properties, record(143), sheet, record(144), record(132)])


def sheet_part():
    relative = 0xC000
    # PtgArea for B1:C1, then PtgAttrSum.
    tokens = struct.pack("<BIIHH", 0x25, 0, 0, relative | 1, relative | 2) + struct.pack("<BBH", 0x19, 0x10, 0)
    cells = [
        row(0),
        cell(7, 0, struct.pack("<I", 0)),
        cell(5, 1, struct.pack("<d", 120.5)),
        cell(2, 2, struct.pack("<i", 80 << 2 | 2)),
        cell(5, 3, struct.pack("<d", 46115), style=1),
        row(1),
        cell(6, 0, text("Total")),
        cell(9, 1, struct.pack("<dHI", 200.5, 0, len(tokens)), tokens, struct.pack("<I", 0)),
        # An RK number that is a whole number of hundredths.
        cell(2, 2, struct.pack("<i", -1234 << 2 | 3)),
        cell(4, 3, b"\1"),
    ]
    dimension = record(148, struct.pack("<4I", 0, 1, 0, 3))
    return b"".join([record(129), dimension, record(145), *cells, record(146), record(130)])


def styles_part():
    def group(begin, *records):
        return record(begin, struct.pack("<I", len(records))) + b"".join(records) + record(begin + 1)

    font = record(43, struct.pack("<HHH15x", 220, 0, 400), text("Calibri"))
    formats = [record(47, struct.pack("<5HBBH2x", 0, code, 0, 0, 0, 0, 0, 0x1010)) for code in (0, 14)]
    groups = (
        group(611, font),
        group(603, record(45, bytes(68))),
        group(613, record(46, bytes(51))),
        group(617, *formats),
    )
    return b"".join([record(278), *groups, record(279)])


def relationships(*links):
    body = "".join(f'<Relationship Id="{id}" Type="{RELATIONSHIPS}/{kind}" Target="{to}"/>' for id, kind, to in links)
    return f'<Relationships xmlns="{PACKAGE}/relationships">{body}</Relationships>'


def write_ledger(path):
    parts = {
        "[Content_Types].xml": f'<Types xmlns="{PACKAGE}/content-types">'
        '<Default Extension="bin" ContentType="application/vnd.ms-excel.sheet.binary.macroEnabled.main"/>'
        '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/></Types>',
        "_rels/.rels": relationships(("book", "officeDocument", "xl/workbook.bin")),
        "xl/_rels/workbook.bin.rels": relationships(
            ("sheet", "worksheet", "worksheets/sheet1.bin"),
            ("styles", "styles", "styles.bin"),
            ("strings", "sharedStrings", "sharedStrings.bin"),
        ),
        "xl/workbook.bin": workbook_part(),
        "xl/worksheets/sheet1.bin": sheet_part(),
        "xl/styles.bin": styles_part(),
        "xl/sharedStrings.bin": record(159, struct.pack("<II", 1, 1))
        + record(19, b"\0", text(ROWS[0][0]))
        + record(160),
    }
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)


def test_a_binary_workbook_is_read_and_converted_but_never_written(agent, folder):
    write_ledger(path := folder / "ledger.xlsb")
    assert CalamineWorkbook.from_path(path).get_sheet_by_name("Ledger").to_python() == ROWS
    assert agent.read(path, "range", range="A1:D2")["values"] == [[*ROWS[0][:3], {"date": "2026-04-03"}], ROWS[1]]
    assert agent.refused(path, {"op": "set_values", "range": "A1", "values": [[1]]}).code == "READ_ONLY"
    agent.call("office_export", document=path, target=(target := folder / "ledger.xlsx")).succeeded()
    assert CalamineWorkbook.from_path(target).get_sheet_by_name("Ledger").to_python() == ROWS
    assert openpyxl.load_workbook(target)["Ledger"]["B2"].value == "=SUM(B1:C1)"
