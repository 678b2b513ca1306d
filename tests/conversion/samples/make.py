"""Makes the samples again: our own documents, saved by LibreOffice in the old formats. Run it from this folder."""

import datetime
import subprocess
import tempfile
import zipfile
from pathlib import Path

import docx
import openpyxl
import pptx
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from openpyxl.comments import Comment
from openpyxl.styles import Font, PatternFill
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.formula import ArrayFormula

FORMULAS = {
    "A1": "=SUM('Q1 & Q2'!B2:B3)*(1+Rate)",
    "A2": '=IF(A1>=100,"say ""yes""",-A1%)',
    "A3": "=VLOOKUP(\"Müller\",'Q1 & Q2'!$A$2:$B$3,2,FALSE)",
    "A4": "=SUM('Q1 & Q2'!B:B)",
    "A5": "=SUMPRODUCT({1,2;3,4})",
    "A6": "=1/0",
    "A7": "=EDATE('Q1 & Q2'!C2,1)",
    "A8": "=CHOOSE(2,A1,A$3,$A4)",
    **{f"B{row}": f"=A{row}*2" for row in (3, 4, 5)},
}


def workbook(path, linked=False):
    book = openpyxl.Workbook()
    data, model = book.active, book.create_sheet("Model")
    data.title = "Q1 & Q2"
    data.append(["Name", "Amount", "Due", "Paid"])
    data.append(["Müller", 120.5, datetime.date(2026, 4, 3), True])
    data.append(["東京", 80, datetime.date(2026, 5, 1), False])
    data["A1"].font, data["A1"].fill = Font(bold=True), PatternFill("solid", fgColor="FFFF00")
    data["B2"].number_format, data["B2"].comment = "#,##0.00", Comment("Checked", "Audit")
    data.add_data_validation(DataValidation("whole", "0", operator="greaterThan", sqref="B2:B3"))
    for cell, formula in FORMULAS.items():
        model[cell] = formula
    model["C1"] = ArrayFormula("C1:C2", "='Q1 & Q2'!B2:B3*2")
    model["D1"] = 0.25
    model.merge_cells("E1:F1")
    if linked:
        model["G1"] = "='[other.xlsx]Sheet1'!A1"
    book.defined_names["Rate"] = DefinedName("Rate", attr_text="Model!$D$1")
    book.create_sheet("Old").sheet_state = "hidden"
    book.save(path)


def document(path):
    made = docx.Document()
    made.sections[0].header.paragraphs[0].text = "Draft for review"
    made.add_heading("Payment", 1)
    for text in ("Invoices are sent monthly.", "Zoë pays in € 😀."):
        made.add_paragraph(text, "List Number")
    clause = made.add_paragraph("Pay within ")
    by = f'{nsdecls("w")} w:author="Counterparty" w:date="2026-04-03T10:00:00Z"'
    clause._p.append(parse_xml(f'<w:del {by} w:id="1"><w:r><w:delText>thirty</w:delText></w:r></w:del>'))
    clause._p.append(parse_xml(f'<w:ins {by} w:id="2"><w:r><w:t>sixty</w:t></w:r></w:ins>'))
    made.add_comment(clause.add_run(" days."), "Too long", "Buyer")
    table = made.add_table(2, 3)
    table.cell(0, 0).merge(table.cell(0, 1))
    for (row, column), text in {(0, 0): "Fees", (0, 2): "Total", (1, 0): "1", (1, 1): "2", (1, 2): "3"}.items():
        table.cell(row, column).text = text
    made.add_paragraph("See ").add_run("the fallback price").font.hidden = True
    made.save(path)


def deck(path):
    made = pptx.Presentation()
    first, second = (made.slides.add_slide(made.slide_layouts[layout]) for layout in (1, 5))
    first.shapes.title.text, first.placeholders[1].text = "Results", "Revenue grew\nIn Zürich"
    first.placeholders[1].text_frame.paragraphs[1].level = 1
    first.notes_slide.notes_text_frame.text = "Pause here"
    second.shapes.title.text = "Backup"
    second.shapes.add_textbox(914400, 1828800, 2743200, 914400).text = "Source: ledger"
    second.element.set("show", "0")
    made.save(path)


def main():
    jobs = [("book.xlsx", workbook, "xls"), ("book.xlsx", workbook, "ods"), ("contract.docx", document, "doc")]
    jobs += [("linked.xlsx", lambda path: workbook(path, linked=True), "xls"), ("deck.pptx", deck, "ppt")]
    with tempfile.TemporaryDirectory() as scratch, zipfile.ZipFile("samples.zip", "w", zipfile.ZIP_DEFLATED) as packed:
        for name, make, extension in jobs:
            make(source := Path(scratch, name))
            profile = f"-env:UserInstallation={Path(scratch, 'profile').as_uri()}"
            command = ["soffice", profile, "--headless", "--convert-to", extension, source.name]
            subprocess.run(command, cwd=scratch, check=True, timeout=120)
            packed.write(saved := source.with_suffix(f".{extension}"), saved.name)


if __name__ == "__main__":
    main()
