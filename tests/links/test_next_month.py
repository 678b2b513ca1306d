"""Exporting a journalled transaction, and running it again on other files."""

import shutil

import docx
import openpyxl

from tests.links.linking import REFRESH, link
from tests.support import released
from tests.support.small_edits import say


def exported(agent, id, **arguments):
    return agent.call("office_history", id=id, section="operations", **arguments)


def test_a_month_runs_again_on_new_files_with_its_checks(agent, folder, book):
    document = docx.Document()
    document.add_paragraph("Revenue was 1.20m.")
    document.save(report := folder / "March.docx")
    agent.edit(report, link("figure", book, "Revenue", find="1.20m"))
    for month, revenue in (("march", 1_260_000), ("april", 1_310_000)):
        (folder / f"{month}.csv").write_text(f"Month,Revenue\n{month},{revenue}\n", encoding="utf-8")
    shutil.copy(book, new_book := folder / "data/April.xlsx")
    shutil.copy(report, new_report := folder / "April.docx")
    edit = agent.edit(
        book,
        {"op": "import_csv", "path": "march.csv", "sheet": "Import"},
        {"op": "set_formulas", "range": "Sheet1!B2", "formulas": [["=Import!B2"]]},
        {"op": "set_values", "range": "Sheet1!F9", "values": [["march.csv"]]},
        REFRESH | {"document": report},
        expect=["links_current", "no_formula_errors"],
    ).edit

    same = exported(agent, edit).succeeded().data
    assert same["operations"][-1] == {"document": str(report), "op": "refresh_links"}
    assert {each["path"] for each in same["files"]} == {str(book), str(report), str(folder / "march.csv")}
    pairs = [(book, new_book), ("March.docx", new_report), ("march.csv", "april.csv")]
    again = exported(agent, edit, replace=[{"old": old, "new": new} for old, new in pairs]).succeeded().data
    checks = [(each["document"], each["check"]) for each in again["expect"]]
    assert checks == [(str(new_report), "links_current"), (str(new_book), "no_formula_errors")]
    untouched = book.read_bytes(), report.read_bytes()
    agent.call("office_edit", operations=again["operations"], expect=again["expect"]).succeeded()
    assert "Revenue was 1.31m." in docx.Document(new_report).element.xpath("string(.)")
    sheet = openpyxl.load_workbook(new_book, data_only=True)["Sheet1"]
    assert (sheet["B2"].value, sheet["F9"].value) == (1_310_000, "march.csv")
    assert (book.read_bytes(), report.read_bytes()) == untouched

    moved = exported(agent, edit, replace=[{"old": "data", "new": "next"}]).succeeded().data
    assert (
        moved["operations"][0]["document"] == moved["operations"][-1]["workbook"] == str(folder / "next/Monthly.xlsx")
    )
    assert exported(agent, edit, replace=[{"old": "Typo.xlsx", "new": new_book}]).code == "ITEM_NOT_FOUND"
    assert exported(agent, edit, replace=[{"old": book, "new": folder.parent / "x.xlsx"}]).code == "PATH_NOT_ALLOWED"
    assert exported(agent, agent.undo(edit=edit).edit).code == "INVALID_OPERATION"


def test_no_secret_is_exported_and_the_operations_do_not_run_without_it(agent, book):
    plan = agent.preview(
        book,
        {"op": "set_values", "range": "Sheet1!F1", "values": [["It is hunter22", "https://a.example/?token=t0ps3"]]},
        {"op": "protect_sheet", "sheet": "Sheet1", "password": "hunter22"},
    ).plan
    edit = agent.call("office_edit", plan=plan, expect=["no_formula_errors"]).succeeded().edit
    agent.undo(edit=edit)
    for id, checks in ((plan, 0), (edit, 1)):
        data = exported(agent, id).succeeded().data
        assert "hunter22" not in str(data) and "t0ps3" not in str(data)
        assert len(data["expect"]) == checks
        assert [(each["kind"], each["operations"]) for each in data["warnings"]] == [("secrets_withheld", [1, 2])]
        for operation in data["operations"]:
            assert agent.refused(book, operation).code == "INVALID_ARGUMENT"


def test_redacted_words_are_not_exported(agent, folder):
    agent.edit(path := agent.create(folder / "a.docx"), say("The buyer is Heron Holdings."))
    edit = agent.edit(path, {"op": "redact", "find": ["Heron Holdings"]}).edit
    assert "Heron" not in str(exported(agent, edit).succeeded().data)


def test_a_bulk_write_is_refused_whole(agent, book):
    for rows in (400, 4_000):
        edit = agent.edit(book, {"op": "set_values", "range": "Sheet1!H1", "values": [[f"{rows:0100}"]] * rows}).edit
        assert "larger than a reply" in str(exported(agent, edit))


def test_the_first_release_has_plans_that_export_and_edits_that_say_why_not(connect, folder, tmp_path_factory):
    released.install(state := tmp_path_factory.mktemp("state"), folder)
    agent = connect(OFFICE_MCP_STATE_DIR=state, OFFICE_MCP_AGENT="released")
    case = next(case for case in released.CASES if case.backend == "file" and case.app == "excel")
    data = exported(agent, case.plan).succeeded().data
    case.place(folder, case.before)
    replayed = agent.call("office_edit", operations=data["operations"]).succeeded().edit
    from_plan = exported(agent, case.edit).succeeded().data
    assert (from_plan["operations"], from_plan["warnings"][0]["kind"]) == (data["operations"], "checks_from_preview")
    edits = agent.call("office_history", kind="edit", limit=400).data["entries"]
    direct = next(each["id"] for each in edits if "plan" not in each and each["id"] != replayed)
    assert "first release" in str(exported(agent, direct))
    assert released.PASSWORD not in str(exported(agent, released.KEPT["plan"]).succeeded().data)
