import json
import threading
import time
from unittest import mock

import pytest

from office_mcp.engine.engine import Engine
from tests.compat.workbook.case import op, put
from tests.compat.workbook.support import Caller, patch
from tests.support.small_edits import eventually

PRICE = {"patches": [patch("March!C2", values=[[6]])]}


@pytest.fixture(params=["closed", "opened"])
def either(request):
    return request.getfixturevalue(request.param)


def test_preview_apply_repeat_and_roll_back(either):
    prepared = either.run(mode="prepare").was("SUCCESS")
    context = prepared["continuation"]
    assert context["freshness"]["workbookId"] == str(either.path) and "leases" in prepared.answer["collaboration"]
    preview = either.call(mode="preview_update", values=PRICE, continuation=context).was("PREVIEW_READY")
    assert (preview["nextAction"], preview["taskOutcome"]) == ("call_apply_update", "preview_ready")
    assert preview["changes"] == [{"sheetName": "March", "cell": "C2", "before": 5, "after": 6}]
    assert preview["proof"] == [{"sheetName": "March", "range": "C2"}]
    assert f"confirmationToken: {preview['confirmationToken']}" in preview.texts[0]
    operation = {"operationId": preview["operationId"]}
    assert either.call(mode="operation_status", **operation).answer["state"] == "previewed"
    either.call(mode="apply_update", confirmationToken="wrong", **operation).was("NEEDS_INPUT")
    assert either.cells("March!C2") == [5]

    done = either.apply(preview).was("SUCCESS")
    assert (done["mode"], done["taskOutcome"], done.answer["rollbackAvailable"]) == (
        "apply_update",
        "apply_complete",
        True,
    )
    assert either.cells("March!C2") == [6]
    either.type("March!C3", 70)
    assert either.apply(preview).was("SUCCESS")["transactionId"] == done["transactionId"]
    assert either.call(mode="operation_status", **operation).answer["state"] == "applied"
    either.call(mode="cancel_operation", **operation).was("VALIDATION_FAILED")

    either.call(mode="rollback", target={"entity": done["transactionId"]}).was("SUCCESS")
    assert either.cells("March!C2:C3") == [5, 70]
    either.apply(preview).was("STALE_CONTEXT")


def test_only_an_edit_to_a_target_cell_makes_a_preview_stale(either):
    preview = either.preview("write_values", values=PRICE)
    either.type("March!C2", 50)
    stale = either.apply(preview).was("STALE_CONTEXT")
    assert (stale["nextAction"], stale["telemetry"]["targetFingerprintStatus"]) == ("retry_after_refresh", "changed")
    assert either.call(mode="operation_status", operationId=preview["operationId"]).answer["state"] == "failed"
    assert either.cells("March!C2") == [50]

    preview = either.preview("write_values", values=PRICE)
    for neighbour in ("March!B2", "March!C3", "March!H20", "Raw!A1"):
        either.type(neighbour, 8)
    either.apply(preview).was("SUCCESS")
    assert either.cells("March!B2:C2") == [8, 6]


@pytest.mark.parametrize(
    "shift",
    [
        op("insert_rows", sheet="March", at=2),
        op("insert_columns", sheet="March", at="A"),
        op("sort", range="March!A1:E5", by=[{"column": "Item"}]),
    ],
    ids=lambda shift: shift["op"],
)
def test_a_preview_is_stale_once_its_empty_cell_belongs_to_another_row_or_column(closed, shift):
    closed.edit(put("March!E1", ["Note", "Checked"]))
    preview = closed.preview("write_values", values={"patches": [patch("March!F3", values=[["Bolts are right"]])]})
    closed.edit(shift)
    assert "moved" in closed.apply(preview).was("STALE_CONTEXT")["summary"]
    assert closed.cells("March!F3") == [None]


def test_readability_offers_what_it_only_does_when_asked(closed):
    closed.edit(put("Raw!D3", ["Leeds"], ["York"], ["York"]), op("create_table", range="Raw!A1:E5", name="People"))
    closed.edit(put("Raw!H1", ["Key"], ["a"]), op("create_table", range="Raw!H1:H2", name="Keys"))
    offered = closed.preview("improve_visual_readability", "Raw", {"styleDepth": "comprehensive"})
    buckets = [*dict.fromkeys(each["bucket"] for each in offered.answer["suggestions"])]
    assert buckets == ["freeze_panes", "validation"]
    before, ids = closed.path.read_bytes(), {key: offered[key] for key in ("operationId", "confirmationToken")}
    opted = closed.call(**ids, values={"visualReadability": {"applySuggestionBuckets": ["freeze_panes", "notes"]}})
    sheet = closed.book()["Raw"]
    assert (sheet.freeze_panes, sheet.data_validations.count) == ("A2", 0)
    assert opted.answer["changeCount"] > offered.answer["changeCount"] > 0
    assert any("did not offer" in warning and "notes" in warning for warning in opted["warnings"])
    closed.call(mode="rollback", transactionId=opted["transactionId"]).was("SUCCESS")
    assert closed.path.read_bytes() == before
    closed.do("improve_visual_readability", "Raw", {"styleDepth": "comprehensive"})
    assert (closed.book()["Raw"].freeze_panes, closed.book()["Raw"].data_validations.count) == (None, 0)
    closed.do("improve_visual_readability", "Raw", {"applySuggestionBuckets": buckets})
    sheet = closed.book()["Raw"]
    assert sheet.freeze_panes == "A2" and "D2:D5" in [str(rule.sqref) for rule in sheet.data_validations.dataValidation]


def test_print_ready_fits_a_sheet_to_one_page_across(closed):
    closed.do("improve_visual_readability", "Raw", {"presentationMode": "print_ready"})
    sheet = closed.book()["Raw"]
    assert sheet.sheet_properties.pageSetUpPr.fitToPage
    assert (sheet.page_setup.fitToWidth, sheet.page_setup.fitToHeight) == (1, 0)


def test_cells_in_use_are_left_to_the_user(closed):
    closed.edit(put("Lists!A6", ["Mine"]))
    for action, target, values in (
        ("add_dropdown_option", "Invoices[Customer]", {"option": "Cray"}),
        ("copy_table_structure", "Invoices", {"targetSheetName": "Raw"}),
    ):
        assert "in use" in closed.run(action, target, values).was("NEEDS_INPUT")["summary"]


def test_the_seeds_grouped_header_example_runs_as_written(opened):
    example = """{
      "mode": "preview_update",
      "intent": { "action": "grouped_header" },
      "target": { "sheetName": "Invoices", "tableName": "InvoicesTable" },
      "values": {
        "stylePreservationMode": "none",
        "groupedHeader": {
          "groups": [
            { "label": "Status", "startColumn": "A", "endColumn": "B" },
            { "label": "Job Details", "startColumn": "C", "endColumn": "E" }
          ]
        }
      }
    }"""
    opened.apply(opened.call("excel.agent.run", **json.loads(example)).was("PREVIEW_READY")).was("SUCCESS")
    sheet = opened.book()["Invoices"]
    assert [sheet[cell].value for cell in ("A1", "C1", "A2", "F3")] == ["Status", "Job Details", "Status", "=E3*Rate"]
    assert sorted(map(str, sheet.merged_cells)) == ["A1:B1", "C1:E1"]
    assert sheet.tables["InvoicesTable"].ref == "A2:F5"


def test_status_says_whether_there_is_a_workbook_to_work_on(closed, opened):
    absent = closed.call(mode="status").was("NEEDS_INPUT")
    assert (absent.answer["connectionState"], absent["nextAction"]) == ("disconnected", "ask_user")
    assert closed.call(mode="answer").was("NEEDS_INPUT")["nextAction"] == "ask_user"
    assert closed.run(mode="status").was("SUCCESS").answer["connectionState"] == "ready"
    opened.edit(op("take_lease", range="March"))
    ready = opened.call(request="Is Excel connected?").was("SUCCESS").answer
    assert [each["workbookName"] for each in ready["workbooks"]] == ["invoices.xlsx"]
    assert len(ready["collaboration"]["leases"]) == 1


def test_open_workbooks_of_one_name_are_told_apart(opened, office, folder, invoices):
    opened.run(mode="prepare").was("SUCCESS")
    (folder / "other").mkdir()
    (twin := folder / "other/invoices.xlsx").write_bytes(invoices)
    Caller(opened.agent, twin, pane := office.open(twin, fresh=True)).type("March!A2", "Washers")
    unsure = opened.call(target={"workbookName": "Invoices"}, mode="prepare").was("AMBIGUOUS_TARGET")
    assert {each["workbookId"] for each in unsure["candidates"]} == {str(opened.path), str(twin)}
    chosen = {"candidateId": f"workbook:{pane.id}", "sheetName": "March", "range": "A2"}
    assert opened.call(target=chosen).answer["values"] == [["Washers"]]


def test_a_context_follows_an_open_workbook_that_is_saved_under_another_name(opened, invoices):
    context = opened.run(mode="prepare")["workbookContextId"]
    opened.pane.application.url = str(opened.path.with_name("renamed.xlsx"))
    for price in (6, 7):
        done = opened.call(workbookContextId=context, values={"patches": [patch("March!C2", values=[[price]])]})
        assert done.was("SUCCESS")["workbookContextId"] == context
    assert opened.cells("March!C2") == [7] and opened.path.read_bytes() == invoices


def test_a_small_plain_write_is_applied_at_once_without_fetching_the_workbook(opened):
    done = opened.run(values=PRICE).was("SUCCESS")
    assert done["telemetry"]["autoApplied"] and opened.pane.application.transfers == 0
    assert opened.cells("March!C2") == [6]


@pytest.mark.parametrize(
    ("target", "values", "arguments", "reason"),
    [
        ("March!C2", [[6]], {"autoApply": False}, "preview_requested"),
        ("March!C2", [[6]], {"mode": "preview_update"}, "preview_requested"),
        ("March!C2", [[6]], {"request": "Clear the old price"}, "request_asks_for_more"),
        ("March!F1:F17", [[1]], {}, "too_many_cells"),
        ("March!C2", [["=1+1"]], {}, "not_plain_values"),
        ("March[Price]", [[6]], {}, "not_plain_values"),
        ("March!B2", [[1, None]], {}, "blanks_cells"),
        ("March!B1", [["Count"]], {}, "overwrites_header"),
        ("Invoices!B1", [["Number"]], {}, "overwrites_header"),
        ("March!D2", [[1]], {}, "overwrites_formula"),
    ],
)
def test_anything_more_is_previewed(closed, invoices, target, values, arguments, reason):
    reply = closed.run(values={"patches": [patch(target, values=values)]}, **arguments).was("PREVIEW_READY")
    assert reply["telemetry"]["safetyDecision"] == f"preview:{reason}"
    assert closed.content() == invoices


def test_the_operator_or_the_agent_can_turn_auto_apply_off(closed, connect, folder, invoices):
    (path := folder / "book.xlsx").write_bytes(invoices)
    Caller(connect(tools="workbook", OPEN_WORKBOOK_AGENT_AUTO_APPLY=0), path).run(values=PRICE).was("PREVIEW_READY")
    closed.run("set_permissions", values={"requireConfirmationFor": ["valeus"]}).was("VALIDATION_FAILED")
    confirming = closed.preview("set_permissions", values={"permissions": {"requireConfirmationFor": ["values"]}})
    assert closed.run("get_permissions").answer["permissions"]["requireConfirmationFor"] == []
    closed.apply(confirming).was("SUCCESS")
    closed.run(values=PRICE).was("PREVIEW_READY")


def test_an_agent_cannot_grant_itself_more_than_the_policy(connect, folder, invoices):
    (path := folder / "book.xlsx").write_bytes(invoices)
    caller = Caller(connect(tools="workbook", OFFICE_MCP_POLICY="edit"), path)
    grant = {
        "allowWrites": True,
        "allowDestructiveActions": True,
        "scopeToWorkbook": True,
        "requireConfirmationFor": [],
    }
    assert (
        caller.run("set_permissions", values={"permissions": grant}).was("VALIDATION_FAILED").code
        == "PERMISSION_DENIED"
    )
    assert caller.run("delete_sheet", "Raw").was("VALIDATION_FAILED")["nextAction"] == "ask_user"
    assert path.read_bytes() == invoices


@pytest.mark.parametrize(
    ("limit", "code"),
    [
        (op("set_permissions", access="read"), "WRITES_DISABLED"),
        (op("set_permissions", access="edit"), "DESTRUCTIVE_ACTION_BLOCKED"),
        (op("set_permissions", only=["Raw"]), "SHEET_SCOPE_BLOCKED"),
        (op("set_permissions", only=["Units"]), "REGION_SCOPE_BLOCKED"),
        (op("lock_region", range="March!C2"), "LOCKED_REGION_BLOCKED"),
    ],
)
def test_a_denial_has_the_contracts_code(closed, limit, code):
    preview = closed.preview("clear_values", "March!C2")
    closed.edit(limit)
    assert closed.apply(preview).was("VALIDATION_FAILED").code == code
    assert closed.cells("March!C2") == [5]


def test_a_leased_range_is_a_conflict_and_the_same_preview_applies_afterwards(connect, folder, invoices):
    (path := folder / "book.xlsx").write_bytes(invoices)
    caller, other = Caller(connect(tools="workbook"), path), connect(OFFICE_MCP_AGENT="auditor")
    preview = caller.preview("write_values", values=PRICE)
    other.edit(path, op("take_lease", range="March"))
    refused = caller.apply(preview).was("CONFLICT")
    assert (refused.code, refused.answer["error"]["details"]["agent"]) == ("LOCK_CONFLICT", "auditor")
    other.edit(path, op("release_lease"))
    caller.apply(preview).was("SUCCESS")

    restarted = Caller(connect(tools="workbook"), path).apply(preview).was("NOT_FOUND")
    assert "it was applied" in restarted["summary"] and restarted["transactionId"]


def test_a_running_apply_is_in_progress_and_is_written_once(closed):
    preview = closed.preview("append_table_rows", "InvoicesTable", {"rows": [["Open", "A-4"]]})
    ids = {key: preview[key] for key in ("operationId", "confirmationToken")}
    release, apply = threading.Event(), Engine.apply
    with mock.patch.object(Engine, "apply", lambda *given: release.wait(60) and apply(*given)):
        first = closed.start(**ids)
        eventually(lambda: closed.call(mode="operation_status", **ids).status == "IN_PROGRESS")
        closed.call(**ids).was("IN_PROGRESS")
        release.set()
        first.result(60).was("SUCCESS")
    assert closed.cells("Invoices!B5:B6") == ["A-4", None]


def test_a_cancelled_or_expired_preview_cannot_be_applied(closed, invoices):
    cancelled, expired = (closed.preview("write_values", values=PRICE) for _ in range(2))
    closed.call(mode="preview_update", operationId=expired["operationId"], values=PRICE).was("VALIDATION_FAILED")
    closed.call(mode="cancel_operation", operationId=cancelled["operationId"]).was("SUCCESS")
    closed.apply(cancelled).was("NOT_FOUND")
    with mock.patch("time.time", return_value=time.time() + 31 * 60):
        closed.apply(expired).was("NOT_FOUND")
    closed.call(mode="apply_update").was("NEEDS_INPUT")
    closed.call(workbookContextId="wbctx_gone").was("STALE_CONTEXT")
    assert closed.content() == invoices


def test_rolling_back_under_later_work_needs_a_token_for_the_chain(closed):
    first, second = (closed.write("March!C2", [[price]])["transactionId"] for price in (6, 7))
    latest = closed.run(request="Undo that").was("NEEDS_INPUT").answer["transactions"]
    assert [each["transactionId"] for each in latest] == [second, first]
    refused = closed.call(mode="rollback", transactionId=first).was("CONFLICT")
    assert refused.code == "ROLLBACK_CONFLICT" and closed.cells("March!C2") == [7]
    done = closed.call(mode="rollback", transactionId=first, confirmationToken=refused["confirmationToken"])
    assert done.was("SUCCESS").answer["rolledBack"] == [second, first]
    assert closed.cells("March!C2") == [5]


def test_rolling_back_what_has_expired_offers_no_chain(closed):
    # A snapshot stays while another test's workbook has the same content.
    closed.write("March!C2", [[4711]])
    first, _ = (closed.write("March!C2", [[price]])["transactionId"] for price in (6, 7))
    closed.agent.edit(closed.path, {"op": "prune_backups", "keep": 0})
    refused = closed.call(mode="rollback", transactionId=first).was("CONFLICT")
    assert refused.code == "ROLLBACK_UNAVAILABLE" and closed.cells("March!C2") == [7]


def test_rollback_in_an_open_workbook_brings_back_a_table_with_its_totals(opened):
    opened.edit(op("update_table", table="InvoicesTable", totals={"Amount": "sum"}))
    before = opened.cells("Invoices!A1:F6")
    done = opened.do("reorder_table_columns", "InvoicesTable", {"columnOrder": ["Id", "Status"]})
    opened.call(mode="rollback", transactionId=done["transactionId"]).was("SUCCESS")
    assert opened.cells("Invoices!A1:F6") == before
    assert opened.book()["Invoices"].tables.items() == [("InvoicesTable", "A1:F5")]


def test_rollback_never_takes_the_users_later_work(closed):
    done = closed.write("March!C2", [[6]])
    closed.type("March!C2", 60)
    refused = closed.call(mode="rollback", transactionId=done["transactionId"]).was("CONFLICT")
    assert "confirmationToken" not in refused and closed.cells("March!C2") == [60]


def test_rollback_to_a_backup_is_previewed_and_restores_the_exact_file(closed, invoices):
    (backup,) = closed.do("delete_sheet", "Raw").answer["backupIds"]
    preview = closed.call(mode="rollback", target={"entity": backup}).was("PREVIEW_READY")
    closed.call(mode="rollback", target={"entity": backup}, confirmationToken=preview["confirmationToken"]).was(
        "SUCCESS"
    )
    assert closed.content() == invoices


def test_validate_without_an_action_checks_the_workbook(closed):
    assert closed.run(mode="validate").was("SUCCESS")["telemetry"]["validationStatus"] == "passed"
    broke = closed.do("write_formulas", values={"patches": [patch("March!D2", formulas=[["=1/0"]])]})
    assert (broke.answer["validationOk"], broke.answer["validationIssueCount"]) == (False, 2)
    closed.run(mode="validate").was("VALIDATION_FAILED")


def test_a_loss_needs_force_and_says_so(closed):
    refused = closed.run("delete_sheet", "Lists").was("VALIDATION_FAILED")
    assert "values.force" in refused["requiredFollowup"]["instruction"]
    closed.do("delete_sheet", "Lists", {"force": True})
    assert "Lists" not in closed.book()


def test_an_edit_with_nothing_to_do_is_no_preview(closed):
    reply = closed.run("trim_whitespace", "March").was("SUCCESS")
    assert (reply["nextAction"], reply.answer["operationCount"]) == ("answer_now", 0) and "operationId" not in reply


def test_a_top_level_payload_is_turned_into_the_call_that_works(closed):
    refused = closed.run("write_values", "March!C2", {"values": [[6]]}).was("NEEDS_INPUT")
    assert refused.answer["code"] == "CANONICAL_PATCH_REQUIRED"
    closed.apply(closed.call(**refused["suggestedOperation"]).was("PREVIEW_READY")).was("SUCCESS")
    assert closed.cells("March!C2") == [6]


def test_neighbouring_fragments_are_redirected_to_one_call(closed):
    closed.preview("write_values", values=PRICE)
    second = {"patches": [patch("March!C3", values=[[8]])]}
    redirect = closed.run("write_values", values=second, mode="preview_update").was("NEEDS_WORKFLOW_REDIRECT")
    closed.apply(closed.run(**redirect["suggestedOperation"])).was("SUCCESS")
    assert closed.cells("March!C2:C3") == [6, 8]


def test_values_that_are_missing_unknown_or_doubtful_are_named(closed, invoices):
    assert "newSheetName" in closed.run("rename_sheet", "Raw").was("NEEDS_INPUT")["requiredFollowup"]["instruction"]
    stray = closed.run(values={"patches": [patch("March!C2", values=[[6]], colour="red")]}).was("PREVIEW_READY")
    assert "values.patches[].colour" in stray["warnings"][0]
    assert "day first" in closed.run(values={"patches": [patch("Raw!B2", values=[["03/04/2026"]])]})["summary"]
    closed.run(values={"patches": [patch("March!D2", values=[[10]], formulas=[["=B2*C2"]])]}).was("NEEDS_INPUT")
    closed.run(values={"patches": [patch("March!F2", formulas=[["SUM(B2:B5)"]])]}).was("PREVIEW_READY")
    closed.run("set_permissions", values={"scope": {"sheetNames": ["Raw"], "regionNames": ["Units"]}}).was(
        "NEEDS_INPUT"
    )
    rejected = closed.run("read_value").was("VALIDATION_FAILED").answer
    assert (rejected["kind"], rejected["nearest"][0]) == ("intent_rejected", "read_values")
    assert "restore_file_backup" in json.dumps(rejected["actions"])
    closed.run("clear_values", "March!C2", mode="answer").was("NEEDS_INPUT")
    assert closed.content() == invoices


def test_aliases_mean_their_action(closed):
    closed.do("add_dropdown_option", "Invoices!A2", {"option": "Late"})
    closed.do("swap_columns", "Raw", {"columnOrder": ["Joined", "Code"]})
    assert closed.run("read_data_validation", "Invoices!A3").answer["options"] == ["Open", "Paid", "Late"]
    assert closed.cells("Raw!B1:E1") == ["Code", "Paid", "Town", "Joined"]
    closed.edit(put("Raw!A9", ["x"]))
    assert closed.preview("remove_row", {"sheetName": "Raw", "row": 9}).answer["action"] == "delete_rows"
