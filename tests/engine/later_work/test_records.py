"""An undo or a plan never lands on another record that has come to be at the same address."""

import copy
import random

import openpyxl
import pytest
from docx.oxml.ns import qn
from openpyxl.comments import Comment
from openpyxl.styles import Font

from tests.project.plans import MONDAY, add, task, update

INVOICES = [["Client", "Region", "Status"], ["Cora", "North", None], ["Abel", "North", "paid"], ["Bea", "South", None]]
LIST = {"op": "set_values", "range": "A1", "values": INVOICES}
MARK = {"op": "set_values", "range": "C2", "values": [["paid"]]}


def sort(column):
    return {"op": "sort", "range": "A1:C4", "by": [{"column": column}]}


def rows(held):
    return [list(row) for row in held.now().book.active.iter_rows(min_row=2, max_col=3, values_only=True)]


def test_undoing_a_mark_after_a_sort_leaves_the_other_records_mark(hold, agent):
    held = hold("excel", LIST)
    edit, sorting = agent.edit(held.path, MARK).edit, agent.edit(held.path, sort("Client")).edit
    refusal = agent.call("office_undo", edit=edit)
    assert refusal.code == "CONFLICT" and "moved" in refusal.message
    assert rows(held) == [["Abel", "North", "paid"], ["Bea", "South", None], ["Cora", "North", "paid"]]
    agent.undo(edit=sorting)
    agent.undo(edit=edit)
    assert rows(held) == INVOICES[1:]


def test_undoing_a_files_sort_after_later_work_brings_back_formats_notes_and_formulas(agent, folder):
    book = openpyxl.Workbook()
    for row in [["Client", "Earlier"], ["Cora", None], ["Bea", "=A2"], ["Abel", "=A1"], *[["Dan", 1]] * 3000]:
        book.active.append(row)
    book.active["A2"].font, book.active["A3"].comment = Font(bold=True), Comment("Chase", "")
    book.save(path := folder / "list.xlsx")
    edit = agent.edit(path, {"op": "sort", "range": "A1:B3004", "by": [{"column": "Client"}]}).edit
    assert openpyxl.load_workbook(path).active["B2"].value == "=#REF!"
    agent.edit(path, {"op": "format_range", "range": "A2", "italic": True})
    undo = agent.undo(edit=edit)
    sheet = openpyxl.load_workbook(path).active
    assert [[cell.value for cell in row] for row in sheet["A2:B4"]] == [["Cora", None], ["Bea", "=A2"], ["Abel", "=A1"]]
    assert sheet["A2"].font.b and sheet["A3"].comment.text == "Chase" and sheet["A4"].font.i and not sheet["A2"].font.i
    assert undo.data["warnings"] == []
    agent.edit(path, {"op": "set_values", "range": "H1", "values": [[1]]})
    agent.undo(edit=undo.edit)
    sheet = openpyxl.load_workbook(path).active
    assert [cell.value for cell in sheet["A"][1:4]] == ["Abel", "Bea", "Cora"] and sheet["A4"].font.b


def test_a_plan_does_not_land_on_the_record_that_a_sort_or_an_insertion_put_there(hold, agent):
    held, cell = hold("excel", LIST), {"cell": "C2", "text": "Chase"}
    planned = [
        MARK,
        {"op": "set_note"} | cell,
        {"op": "add_comment"} | cell,
        {"op": "hide_rows", "sheet": "Sheet1", "at": 2},
    ]
    planned += [
        {"op": "format_range", "range": "A2:C2", "bold": True},
        {"op": "define_name", "name": "Due", "refers_to": "C2"},
    ]
    plans = [agent.preview(held.path, operation).plan for operation in planned]
    agent.edit(held.path, {"op": "sort", "range": "A1:C4", "by": [{"column": "Region", "descending": True}]})
    assert [agent.call("office_edit", plan=plan).code for plan in plans] == ["STALE_PLAN"] * len(plans)
    plan = agent.preview(held.path, MARK).plan
    agent.edit(held.path, {"op": "insert_columns", "sheet": "Sheet1", "at": "C"})
    assert agent.call("office_edit", plan=plan).code == "STALE_PLAN"


def test_editing_the_same_record_or_sorting_rows_that_are_treated_alike_stops_nothing(hold, agent):
    held = hold("excel", LIST)
    plan = agent.preview(held.path, MARK).plan
    with held.by_hand() as workbook:
        workbook.book.active["A2"], workbook.book.active["A5"] = "Cora Ltd", "Dan"
    edit = agent.call("office_edit", plan=plan).succeeded().edit
    with held.by_hand() as workbook:
        workbook.book.active["B2"], workbook.book.active["C1"] = "South", "State"
    agent.undo(edit=edit)
    edit = agent.edit(held.path, {"op": "format_range", "range": "A2:C4", "bold": True}).edit
    agent.edit(held.path, sort("Client"))
    agent.undo(edit=edit)
    assert rows(held)[2] == ["Cora Ltd", "South", None] and not held.now().book.active["A2"].font.b


@pytest.mark.seeded
@pytest.mark.parametrize("backend", ["file"])
def test_after_any_reordering_a_mark_goes_on_or_off_its_own_record_or_not_at_all(hold, agent, seed):
    chance, held = random.Random(seed), hold("excel")

    def write(records):
        with held.by_hand() as workbook:
            (sheet := workbook.book.active).delete_rows(1, 999)
            for number, record in enumerate([INVOICES[0], *records], 1):
                for column, value in enumerate(record, 1):
                    sheet.cell(number, column, value)

    for trial in range(8):
        undoing, count = trial % 2, chance.choice([3, 6, 150])
        records = [[f"Client {n}", chance.choice("NS"), "paid" if undoing else None] for n in range(count)]
        (ours := chance.choice(records))[2] = None
        write(records)
        mark = MARK | {"range": f"C{(at := records.index(ours)) + 2}"}
        call = {"edit": agent.edit(held.path, mark).edit} if undoing else {"plan": agent.preview(held.path, mark).plan}
        ours[2] = "paid" if undoing else None
        if chance.random() < 0.5:
            chance.shuffle(records)
        if chance.random() < 0.3:
            records.insert(chance.randrange(count), ["New", "N", ours[2]])
        if chance.random() < 0.3:
            records.remove(chance.choice(records))
        if records and chance.random() < 0.5:
            chance.choice(records)[1] = "E"
        write(records)
        reply = agent.call("office_undo" if undoing else "office_edit", **call)
        assert reply.ok == (records[at : at + 1] == [ours]), (trial, reply)
        ours[2] = ours[2] if not reply.ok else None if undoing else "paid"
        assert rows(held) == records


def swap(first, second):
    second.addnext(copy.deepcopy(first))
    first.getparent().replace(first, second)


def test_a_twin_paragraph_or_a_twin_cell_is_not_taken_for_the_one_that_was_meant(hold, agent):
    terms = {"op": "insert_paragraphs", "text": "Fees\nOpen\nTerm\nAgreed\nLaw\nOpen\nEnd"}
    table = {"op": "insert_table", "values": [["Client", "Status"], ["Cora", "due"], ["Abel", "paid"], ["Bea", "due"]]}
    held = hold("word", terms, table)

    def cell(row):
        return {"op": "set_cells", "row": row, "column": 2, "values": [["paid"]]}

    def agree(paragraph):
        return {"op": "replace_text", "find": "Open", "replace": "Agreed", "paragraph": paragraph}

    plans = [agent.preview(held.path, operation).plan for operation in (agree(2), cell(2))]
    edits = [agent.edit(held.path, operation).edit for operation in (agree(6), cell(4))]
    with held.by_hand() as document:
        paragraphs, lines = (list(document.docx.element.body.iter(qn(tag))) for tag in ("w:p", "w:tr"))
        swap(paragraphs[2], paragraphs[4])
        swap(lines[2], lines[3])
    assert [agent.call("office_undo", edit=edit).code for edit in edits] == ["CONFLICT"] * 2
    with held.by_hand() as document:
        document.docx.paragraphs[0].insert_paragraph_before("Scope")
        document.docx.paragraphs[1].insert_paragraph_before("Open")
        document.docx.element.body.remove(document.docx.paragraphs[4]._p)
        document.docx.element.body.remove(document.docx.paragraphs[4]._p)
        document.docx.tables[0].cell(1, 0).text, document.docx.tables[0].cell(3, 0).text = "Abel", "Cora"
    assert [agent.call("office_edit", plan=plan).code for plan in plans] == ["STALE_PLAN"] * 2


def test_a_duplicate_of_a_slide_is_not_taken_for_the_slide(hold, agent):
    held = hold(
        "powerpoint", *[{"op": "add_slide", "title": title, "body": body} for title, body in ("Ax", "By", "Az")]
    )
    plan = agent.preview(held.path, {"op": "set_text", "slide": 1, "shape": "title", "text": "C"}).plan
    with held.by_hand() as presentation:
        presentation.entries.insert(0, presentation.entries[2])
    assert agent.call("office_edit", plan=plan).code == "STALE_PLAN"
    edit = agent.edit(held.path, {"op": "set_text", "slide": 3, "shape": "title", "text": "A"}).edit
    with held.by_hand() as presentation:
        presentation.entries.insert(0, presentation.entries[2])
    assert agent.call("office_undo", edit=edit).code == "CONFLICT"
    assert [slide.shapes.title.text for slide in held.now().deck.slides] == ["A"] * 3


@pytest.mark.parametrize("backend", ["file", "com"])
def test_a_task_of_the_same_name_is_not_taken_for_the_task(hold, agent):
    held = hold("project", MONDAY, add(task("Build"), task("Review"), task("Ship"), task("Review")))
    agent.edit(held.path, update(4, notes="Signed"))
    edit = agent.edit(held.path, update(2, notes="Signed")).edit
    agent.edit(held.path, {"op": "move_task", "task": 2, "after": 4})
    agent.edit(held.path, {"op": "move_task", "task": 4, "after": 1})
    assert agent.call("office_undo", edit=edit).code == "CONFLICT"
    assert [row.Notes for row in sorted(held.now().rows, key=lambda row: row.ID)] == ["", "Signed", "", "Signed"]
