"""What a colleague may do to a document, by libraries that the product does not use.

Each kind of change has its `places` in a stand-in's document and a way to `plant` a mark at one. A mark serves as a
text or as a colour. `marks_in` finds those that still show.
"""

import base64
import copy
import io
import re
from collections.abc import Callable
from dataclasses import dataclass

from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import RGBColor as WordColour
from docx.text.paragraph import Paragraph
from lxml import etree
from openpyxl.cell.cell import MergedCell
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment
from openpyxl.formatting.rule import FormulaRule
from openpyxl.styles import PatternFill
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.formula import DataTableFormula
from PIL import Image
from pptx.dml.color import RGBColor
from pptx.opc.package import Part
from pptx.opc.packuri import PackURI
from pptx.util import Pt

from tests.hosts.excel.comments import Comment as Thread

MARKS = [f"7E57{number:02X}" for number in range(256)]
_MARK = re.compile("7E57[0-9A-F]{2}")


@dataclass(frozen=True)
class Change:
    places: Callable
    plant: Callable


def picture():
    Image.new("RGB", (8, 8), "red").save(stream := io.BytesIO(), "PNG")
    stream.seek(0)
    return stream


def _cells(wanted=lambda cell: True):
    def places(workbook):
        grids = [sheet.iter_rows(1, min(sheet.max_row + 1, 9), 1, 6) for sheet in workbook.book.worksheets]
        cells = [cell for grid in grids for row in grid for cell in row]
        return [cell for cell in cells if not isinstance(cell, MergedCell) and wanted(cell)]

    return places


def _is_typeable(cell):
    """Excel refuses typing in a pivot table, and in part of a data table."""
    reports = [CellRange(pivot.location.ref) for pivot in cell.parent._pivots]
    entries = (each.value for each in cell.parent._cells.values())
    reports += [CellRange(entry.ref) for entry in entries if isinstance(entry, DataTableFormula)]
    return all(map(CellRange(cell.coordinate).isdisjoint, reports))


def _has_words(cell):
    return type(cell.value) is str and cell.data_type == "s" and cell.value[1:] and _is_typeable(cell)


def _type(workbook, cell, mark):
    cell.value = mark


def _unremarked(workbook):
    taken = {(each.sheet, thread.place) for each in workbook.worksheets.items for thread in each.threads}
    return _cells(lambda cell: not cell.comment and (cell.parent, (cell.row, cell.column)) not in taken)(workbook)


def _link_cell(workbook, cell, mark):
    value, cell.hyperlink = cell.value, f"https://example.com/{mark}"
    cell.value = value


def _validate(workbook, cell, mark):
    cell.parent.add_data_validation(DataValidation("list", f'"{mark}"', sqref=cell.coordinate))


def _unvalidated(cell):
    return not any(cell.coordinate in each.sqref for each in cell.parent.data_validations.dataValidation)


def _colour_first_letter(workbook, cell, mark):
    cell.value = CellRichText(TextBlock(InlineFont(color=f"FF{mark}"), cell.value[0]), cell.value[1:])


def _put_picture(workbook, cell, mark):
    worksheet = workbook.worksheet_of(cell.parent)
    shape, place = (
        worksheet.shapes.add_image(base64.b64encode(picture().read()).decode()),
        worksheet.get_range(cell.coordinate),
    )
    shape.name, shape.left, shape.top = mark, place.left + 1, place.top + 1


def _sheets(workbook):
    return workbook.book.worksheets


EXCEL = {
    "value": Change(_cells(lambda cell: cell.value is None and _is_typeable(cell)), _type),
    "retyped": Change(_cells(lambda cell: cell.value is not None and _is_typeable(cell)), _type),
    "note": Change(_unremarked, lambda _, cell, mark: setattr(cell, "comment", Comment(mark, "Ann"))),
    "comment": Change(
        _unremarked, lambda book, cell, mark: Thread(book.worksheet_of(cell.parent), (cell.row, cell.column), mark)
    ),
    "link": Change(_cells(lambda cell: not cell.hyperlink), _link_cell),
    "fill": Change(_cells(), lambda _, cell, mark: setattr(cell, "fill", PatternFill("solid", f"FF{mark}"))),
    "number format": Change(_cells(), lambda _, cell, mark: setattr(cell, "number_format", f'0"{mark}"')),
    "word in colour": Change(_cells(_has_words), _colour_first_letter),
    "validation": Change(_cells(_unvalidated), _validate),
    "conditional format": Change(
        _cells(),
        lambda _, cell, mark: cell.parent.conditional_formatting.add(cell.coordinate, FormulaRule([f'A1="{mark}"'])),
    ),
    "picture": Change(lambda workbook: _cells(lambda cell: cell.column < 4 and cell.row < 6)(workbook), _put_picture),
    "header": Change(_sheets, lambda _, sheet, mark: setattr(sheet.oddHeader.center, "text", mark)),
}


def _shown_in_workbook(workbook):
    for worksheet in workbook.worksheets.items:
        sheet = worksheet.sheet
        for cell in (cell for row in sheet.iter_rows() for cell in row if not isinstance(cell, MergedCell)):
            yield repr(cell.value), cell.comment and cell.comment.text, cell.hyperlink and cell.hyperlink.target
            yield cell.fill.fgColor.rgb, cell.number_format
        yield [thread.content for thread in worksheet.threads], sheet.oddHeader.center.text
        yield [each.formula1 for each in sheet.data_validations.dataValidation if each.sqref]
        yield [rule.formula for each in sheet.conditional_formatting for rule in each.rules]
        yield [shape.name for shape in worksheet.shapes.items]


def _paragraphs(document):
    return [Paragraph(each, document.docx._body) for each in document.docx.element.body.iter(qn("w:p"))]


def _runs(document):
    return [run for paragraph in _paragraphs(document) for run in paragraph.runs if run.text]


def _link_run(document, run, mark):
    id = document.docx.part.relate_to(f"https://example.com/{mark}", RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
    run.element.addprevious(link := parse_xml(f'<w:hyperlink {nsdecls("w", "r")} r:id="{id}"/>'))
    link.append(run.element)


def _bookmark_run(document, run, mark):
    id = document.next_id()
    run.element.addprevious(parse_xml(f'<w:bookmarkStart {nsdecls("w")} w:id="{id}" w:name="b{mark}"/>'))
    run.element.addnext(parse_xml(f'<w:bookmarkEnd {nsdecls("w")} w:id="{id}"/>'))


def _control_run(document, run, mark):
    properties = f'<w:sdtPr><w:tag w:val="{mark}"/><w:id w:val="{document.next_id()}"/></w:sdtPr>'
    run.element.addprevious(control := parse_xml(f"<w:sdt {nsdecls('w')}>{properties}<w:sdtContent/></w:sdt>"))
    control[1].append(run.element)


def _add_picture(document, paragraph, mark):
    paragraph.add_run().add_picture(picture())._inline.docPr.set("descr", mark)


def _track_insertion(document, paragraph, mark):
    run = paragraph.add_run(mark).element
    run.addprevious(insertion := document.mark("ins"))
    insertion.append(run)


def _add_equation(document, paragraph, mark):
    paragraph._p.append(parse_xml(f"<m:oMath {nsdecls('m')}><m:r><m:t>{mark}</m:t></m:r></m:oMath>"))


def _add_twin(document, paragraph, mark):
    paragraph.insert_paragraph_before(mark)


def _in_body(*tags):
    return lambda document: list(document.docx.element.body.iter(*map(qn, tags)))


def _footnotes(document):
    notes = [part for part in document.xml_parts() if part.partname.endswith("notes.xml")]
    return [text for part in notes for text in part.element.iter(qn("w:t"))]


WORD = {
    "text": Change(_paragraphs, lambda _, paragraph, mark: paragraph.add_run(mark)),
    "paragraph": Change(_paragraphs, _add_twin),
    "comment": Change(_runs, lambda document, run, mark: document.docx.add_comment(run, mark, "Ann")),
    "picture": Change(_paragraphs, _add_picture),
    "description": Change(_in_body("wp:docPr"), lambda _, picture, mark: picture.set("descr", mark)),
    "footnote's text": Change(_footnotes, lambda _, text, mark: setattr(text, "text", text.text + mark)),
    "link": Change(_runs, _link_run),
    "bookmark": Change(_runs, _bookmark_run),
    "content control": Change(_runs, _control_run),
    "colour": Change(_runs, lambda _, run, mark: setattr(run.font.color, "rgb", WordColour.from_string(mark))),
    "tracked insertion": Change(_paragraphs, _track_insertion),
    "equation": Change(_paragraphs, _add_equation),
}


def _shown_in_document(document):
    body, part = document.docx.element.body, document.docx.part
    yield etree.tostring(body), body.xpath("string(.)")
    yield [part.rels[link.get(qn("r:id"))].target_ref for link in body.iter(qn("w:hyperlink")) if link.get(qn("r:id"))]
    cited = {int(each.get(qn("w:id"))) for each in body.iter(qn("w:commentReference"))}
    yield [comment.text for comment in document.docx.comments if comment.comment_id in cited] if cited else []
    yield [text.text for text in _footnotes(document)]


def _slides(presentation):
    return list(presentation.deck.slides)


def _shapes(presentation):
    return [shape for slide in presentation.deck.slides for shape in slide.shapes]


def _frames(shape):
    if getattr(shape, "has_table", False):
        return [cell.text_frame for cell in shape.table.iter_cells()]
    return [shape.text_frame] if shape.has_text_frame else []


def _text_runs(presentation):
    frames = [frame for shape in _shapes(presentation) for frame in _frames(shape)]
    return [run for frame in frames for paragraph in frame.paragraphs for run in paragraph.runs if run.text[1:]]


def _last_letter(run):
    """Split off, so that the text is no longer uniform."""
    run._r.addnext(last := copy.deepcopy(run._r))
    run.text, last.text = run.text[:-1], run.text[-1]
    return type(run)(last, run._parent)


def comment_on_slide(presentation, slide, mark):
    namespace = "http://schemas.openxmlformats.org/presentationml/2006/main"
    markup = f'<cmLst xmlns="{namespace}"><cm authorId="0" idx="1"><pos x="1" y="1"/><text>{mark}</text></cm></cmLst>'
    kind = "application/vnd.openxmlformats-officedocument.presentationml.comments+xml"
    part = Part(PackURI(f"/ppt/comments/comment{mark}.xml"), kind, slide.part.package, markup.encode())
    slide.part.relate_to(part, RELATIONSHIP_TYPE.COMMENTS)


def _colour_background(presentation, slide, mark):
    slide.background.fill.solid()
    slide.background.fill.fore_color.rgb = RGBColor.from_string(mark)


def _fill(presentation, shape, mark):
    shape.fill.solid()
    shape.fill.fore_color.rgb = RGBColor.from_string(mark)


def _series(presentation):
    charts = [shape.chart for shape in _shapes(presentation) if getattr(shape, "has_chart", False)]
    return [series.format for chart in charts for series in chart.series]


def _write_notes(presentation, slide, mark):
    slide.notes_slide.notes_text_frame.text += mark


POWERPOINT = {
    "text": Change(_text_runs, lambda _, run, mark: setattr(run, "text", run.text + mark)),
    "notes": Change(_slides, _write_notes),
    "comment": Change(_slides, comment_on_slide),
    "picture": Change(
        _slides, lambda _, slide, mark: setattr(slide.shapes.add_picture(picture(), Pt(9), Pt(9)), "name", mark)
    ),
    "letter in colour": Change(
        _text_runs, lambda _, run, mark: setattr(_last_letter(run).font.color, "rgb", RGBColor.from_string(mark))
    ),
    "link": Change(
        _text_runs, lambda _, run, mark: setattr(_last_letter(run).hyperlink, "address", f"https://example.com/{mark}")
    ),
    "fill": Change(lambda presentation: [each for each in _shapes(presentation) if hasattr(each, "fill")], _fill),
    "series' colour": Change(_series, _fill),
    "description": Change(_shapes, lambda _, shape, mark: shape.element[0][0].set("descr", mark)),
    "background": Change(_slides, _colour_background),
}


def _shown_in_deck(presentation):
    for slide in presentation.deck.slides:
        yield (markup := etree.tostring(slide.element).decode())
        for link in slide.part.rels.values():
            if link.is_external:
                yield link.target_ref if f'"{link.rId}"' in markup else ""
            elif link.reltype.endswith(("notesSlide", "comments", "chart")):
                yield link.target_part.blob


def _set(member):
    return lambda plan, row, mark: setattr(row, member, mark)


def _tasks(plan):
    return [task for task in plan.rows if task]


PROJECT = {
    "task's notes": Change(_tasks, _set("Notes")),
    "contact": Change(_tasks, _set("Contact")),
    "link to a page": Change(_tasks, _set("Hyperlink")),
    "resource's notes": Change(lambda plan: plan.resources, _set("Notes")),
    "group": Change(lambda plan: plan.resources, _set("Group")),
    "assignment's notes": Change(lambda plan: plan.assignments, _set("Notes")),
}


def _shown_in_plan(plan):
    yield [(task.Notes, task.Contact, task.Hyperlink) for task in _tasks(plan)]
    yield [(each.Notes, each.Group) for each in plan.resources], [each.Notes for each in plan.assignments]


CHANGES = {"excel": EXCEL, "word": WORD, "powerpoint": POWERPOINT, "project": PROJECT}
_SHOWN = {
    "excel": _shown_in_workbook,
    "word": _shown_in_document,
    "powerpoint": _shown_in_deck,
    "project": _shown_in_plan,
}


def marks_in(app, document):
    return set(_MARK.findall(repr(list(_SHOWN[app](document)))))
