"""Live edits under what real Excel is reported to do, and where that is uncertain, under the opposite too."""

import io
import shutil
from pathlib import Path

import openpyxl
import pytest
from openpyxl.pivot.cache import CacheSource
from openpyxl.styles import Border, Font, PatternFill, Side
from openpyxl.styles.colors import Color

from tests.hosts.excel import autocorrect, switches
from tests.hosts.excel.ranges import Range
from tests.hosts.excel.rules import formats_of
from tests.hosts.officejs.batches import OfficeRefusal
from tests.hosts.profiles import COM, MAC, PERPETUAL, WINDOWS
from tests.support.shared import shared_path
from tests.support.small_edits import cells, put, quoted, say

SALES = [
    {"op": "set_values", "range": "A1", "values": [["Item", "Units", "Twice", "Free"], ["a", 1], ["b", 2], ["c", 3]]},
    {"op": "create_table", "range": "A1:D4", "name": "Sales"},
    {"op": "set_formulas", "range": "C2:C4", "formulas": "=B2*2"},
]


def formula(cell, text):
    return {"op": "set_formulas", "range": cell, "formulas": text}


def sheet_of(document):
    return openpyxl.load_workbook(io.BytesIO(document.export()))["Sheet1"]


def facts(reply, section, kind):
    (item,) = [item for item in reply.data[section] if item["kind"] == kind]
    return item


def on(*profiles):
    return pytest.mark.parametrize("profile", profiles, ids=lambda profile: profile.name)


@pytest.fixture
def opened(agent, office, com, folder):
    def open_workbook(profile, *setup, path=None):
        path = path or agent.create(folder / "a.xlsx")
        if setup:
            agent.edit(path, *setup)
        return com.open(path) if profile is COM else office.open(path, profile)

    return open_workbook


@on(WINDOWS, COM)
def test_rows_that_a_filter_hides_are_written_formatted_deleted_and_restored(agent, opened, profile):
    rows = [["Region", "Units"], ["West", 1], ["East", 2], ["East", 3], ["West", 4], ["West", 5]]
    west = {"op": "set_filter", "range": "A1:B6", "filters": [{"column": "Region", "values": ["West"]}]}
    book = opened(profile, {"op": "set_values", "range": "A1", "values": rows}, west)

    def units(attribute="value"):
        return [getattr(cell, attribute) for cell in sheet_of(book)["B"][1:]]

    agent.edit(book.path, {"op": "set_values", "range": "B2", "values": [[10], [20], [30], [40], [50]]})
    assert units() == [10, 20, 30, 40, 50]
    agent.undo(book.path)
    assert units() == [1, 2, 3, 4, 5]
    agent.edit(book.path, {"op": "format_range", "range": "B2:B6", "number_format": "0.0"})
    assert units("number_format") == ["0.0"] * 5
    everything = {"op": "set_filter", "range": "A1:B6", "filters": [{"column": "Region", "values": ["East"]}]}
    agent.edit(book.path, everything, {"op": "set_values", "range": "B2", "values": [[6], [7], [8], [9], [10]]})
    assert units() == [6, 7, 8, 9, 10]
    agent.edit(book.path, {"op": "delete_rows", "sheet": "Sheet1", "at": 2, "count": 3, "force": True})
    assert units() == [9, 10]


def test_a_misplaced_write_is_never_passed_off_as_stored_differently(agent, opened, monkeypatch):
    book, enter = opened(MAC), Range._enter
    monkeypatch.setattr(Range, "_enter", lambda self, grid: enter(self, grid[::-1]))
    reply = agent.refused(book.path, formula("A1", [["=SUM(B10:B2)"], ["=SUM(B2:B11)"]]))
    # Someone's sort would leave the same cells, so they are named and left.
    assert reply.code == "PARTIAL" and [each["cell"] for each in quoted(reply)["unexpected"]] == [
        "Sheet1!A1",
        "Sheet1!A2",
    ]


@on(WINDOWS, COM)
def test_a_formula_in_a_table_stays_in_its_cell(agent, opened, profile):
    book = opened(profile, *SALES)
    start = cells(book)
    for operation, changed in [
        (formula("D3", "=B3+1"), {"D3": "=B3+1"}),
        (formula("C3", "=B3*9"), {"C3": "=B3*9"}),
        (formula("D2", [["=1+1"], ["=2+2"], ["=3+3"]]), {"D2": "=1+1", "D3": "=2+2", "D4": "=3+3"}),
    ]:
        assert "column_filled" not in agent.edit(book.path, operation).kinds("effects")
        assert cells(book) == start | changed
        agent.undo(book.path)
        assert cells(book) == start


@on(COM)
def test_a_column_that_excel_fills_all_the_same_is_reported_and_undone(agent, opened, profile, monkeypatch):
    book = opened(profile, *SALES)
    start = cells(book)
    monkeypatch.setattr(autocorrect, "may_fill", lambda column: True)
    reply = agent.edit(book.path, formula("D3", "=B3+1"))
    assert facts(reply, "effects", "column_filled")["range"] == "Sheet1!D2:D4" and cells(book)["D4"] == "=B4+1"
    agent.undo(book.path)
    assert cells(book) == start

    agent.edit(book.path, formula("D3", "=B3+1"), {"op": "insert_rows", "sheet": "Sheet1", "at": 1})
    agent.undo(book.path)
    assert cells(book) == start

    edit = agent.edit(book.path, formula("D3", "=B3+1")).edit
    agent.edit(book.path, put("D4", "later work"))
    assert agent.call("office_undo", edit=edit).code == "CONFLICT"


def test_a_fill_that_replaces_content_is_taken_back(agent, opened, monkeypatch):
    book = opened(WINDOWS, *SALES)
    start = cells(book)
    monkeypatch.setattr(autocorrect, "may_fill", lambda column: True)
    reply = agent.refused(book.path, formula("B2", "=9*9"))
    assert reply.code == "CHECK_FAILED" and "AutoCorrect" in reply.fix and cells(book) == start


@on(WINDOWS, PERPETUAL, COM)
def test_a_table_that_grows_over_a_write_is_reported_and_shrinks_with_undo(agent, opened, profile):
    book, grows = opened(profile, *SALES), profile.has(switches.TABLES_EXPAND)
    start = cells(book)
    assert "table_may_expand" in agent.preview(book.path, put("A5", "d")).kinds("warnings")
    for operations, area in [
        ([put("A5", "d")], "A1:D5"),
        ([put("E3", 1)], "A1:E4"),
        ([put("A5", "d"), put("A6", "e")], "A1:D6"),
    ]:
        reply = agent.edit(book.path, *operations)
        grown = [effect["range"] for effect in reply.data["effects"] if effect["kind"] == "table_expanded"]
        assert grown == ([f"Sheet1!{area}"] if grows else [])
        agent.undo(book.path)
        assert (sheet_of(book).tables["Sales"].ref, cells(book)) == ("A1:D4", start)


@on(WINDOWS, COM)
def test_undo_does_not_draw_a_note_under_a_table_into_it(agent, opened, profile):
    book = opened(profile, *SALES, put("A5", "Source: ledger"))
    start = cells(book)
    agent.edit(book.path, {"op": "clear_range", "range": "A5"})
    agent.undo(book.path)
    assert (sheet_of(book).tables["Sales"].ref, cells(book)) == ("A1:D4", start)


@on(MAC, COM)
def test_what_a_formula_brings_with_it_is_reported(agent, opened, profile):
    book = opened(profile, put("B2", 5), {"op": "format_range", "range": "B2", "number_format": "0.0%"})
    reply = agent.edit(book.path, formula("D1", "=SUM(B10:B2)"), formula("F1", "=SEQUENCE(3)"))
    (difference,) = facts(reply, "warnings", "stored_differently")["differences"]
    assert difference == {"cell": "Sheet1!D1", "asked": "=SUM(B10:B2)", "stored": "=SUM(B2:B10)"}
    assert facts(reply, "effects", "formula_spilled")["range"] == "Sheet1!F1:F3"
    if profile.has(switches.FORMULAS_TAKE_FORMATS):
        assert facts(reply, "effects", "number_format_taken")["cells"] == [
            {"cell": "Sheet1!D1", "number_format": "0.0%"}
        ]
    agent.undo(book.path)
    assert cells(book) == {"B2": 5} and sheet_of(book)["D1"].number_format == "General"


@on(WINDOWS, MAC)
def test_fills_are_told_apart_however_the_pattern_reads(agent, opened, profile):
    def fill(range, colour):
        return {"op": "format_range", "range": range, "fill_color": colour}

    def fills():
        return [cell.fill.patternType and cell.fill.fgColor.rgb for cell in sheet_of(book)["A1:D1"][0]]

    book = opened(profile, fill("A1", "#FFFFFF"), fill("C1:D1", "#00FF00"))
    assert "read_back_from_copy" not in agent.edit(book.path, fill("A1:D1", "#FF0000")).kinds("warnings")
    assert fills() == ["FFFF0000"] * 4
    agent.undo(book.path)
    assert fills() == ["FFFFFFFF", None, "FF00FF00", "FF00FF00"]
    losses = agent.edit(book.path, fill("F1:H700", "#FF0000")).data["warnings"]
    assert ["white fills" in loss["message"] for loss in losses] == [True] * profile.has(switches.NULL_FILL_PATTERN)


def test_hours_that_a_mac_misreports_are_kept_and_restored(agent, opened):
    book = opened(MAC)
    assert (
        agent.edit(book.path, {"op": "format_range", "range": "A1", "number_format": "hh:mm"}).kinds("warnings") == []
    )
    for operation in (formula("A1", "=1/3"), {"op": "format_range", "range": "A1", "number_format": "0"}):
        agent.edit(book.path, operation)
        agent.undo(book.path)
        assert sheet_of(book)["A1"].number_format == "hh:mm"


def test_only_the_regions_own_date_format_may_read_back_as_the_short_date(agent, opened, monkeypatch):
    book = opened(PERPETUAL)
    reply = agent.edit(book.path, {"op": "format_range", "range": "A1", "number_format": "dd/mm/yyyy"})
    (difference,) = facts(reply, "warnings", "stored_differently")["differences"]
    assert (difference["asked"], difference["stored"]) == ("dd/mm/yyyy", "m/d/yyyy")
    monkeypatch.setattr(Range, "number_format", Range.number_format.setter(lambda self, codes: None))
    assert (
        agent.refused(book.path, {"op": "format_range", "range": "A1", "number_format": "mm/dd/yyyy"}).code
        == "CHECK_FAILED"
    )


@on(WINDOWS, COM)
def test_manual_calculation_is_named_and_checks_see_current_results(agent, opened, profile, folder):
    book = opened(profile, put("A1", 1), formula("B1", "=1/A1"), {"op": "set_calculation", "mode": "manual"})
    if profile is COM:
        book.calculate_manually()
    assert "manual_calculation" in agent.edit(book.path, put("A1", 2)).kinds("warnings")
    stale = agent.read(book.path, "range", range="B1")
    assert stale["values"] == [[1]] and [each["kind"] for each in stale["warnings"]] == ["manual_calculation"]
    assert [each["kind"] for each in agent.read(book.path, "audit")["warnings"]] == ["manual_calculation"]
    exported = agent.call("office_export", document=str(book.path), target=str(folder / "a.csv"))
    assert "manual_calculation" in exported.kinds("warnings")
    link = {"op": "link_figure", "find": "1", "workbook": str(book.path), "range": "Sheet1!B1"}
    assert "manual_calculation" in agent.edit(agent.create(folder / "a.docx"), say("Rate 1"), link).kinds("warnings")
    reply = agent.refused(book.path, put("A1", 0), expect=[{"check": "no_formula_errors"}])
    assert reply.code == "CHECK_FAILED" and cells(book)["A1"] == 2


@on(WINDOWS, COM)
def test_auto_save_is_named(agent, opened, profile):
    book = opened(profile)
    assert agent.edit(book.path, put("A1", 1)).kinds("warnings") == []
    (book.content if profile is COM else book.document).auto_save = True
    assert agent.edit(book.path, put("A1", 2)).kinds("warnings") == ["saved_automatically"]


@on(WINDOWS, COM)
def test_replacing_a_picture_in_a_cell_needs_consent_and_undo_never_types_an_error(agent, opened, profile, folder):
    source = shared_path("corpus/xlsx/calamine_pictures_in_cell_and_over_cell.xlsx")
    book = opened(profile, path=shutil.copyfile(source, folder / "a.xlsx"))
    assert agent.read(book.path, "range", range="A3")["values"] == [[{"picture": "Some text"}]]
    copying = {"op": "copy_range", "source": "A3", "destination": "H9"}
    assert agent.refused(book.path, copying).code == "UNSUPPORTED_OPERATION"
    for operation in (put("A3", 1), {"op": "delete_rows", "sheet": "Sheet1", "at": 3}):
        assert "force" in agent.refused(book.path, operation).fix
    assert {"rich_values_replaced", "not_reversible"} <= {
        *agent.edit(book.path, put("A3", 1, force=True)).kinds("warnings")
    }
    assert agent.call("office_undo", document=str(book.path)).code == "CONFLICT" and cells(book)["A3"] == 1


@pytest.mark.parametrize("backend", ["addin", "com", "file"])
def test_undo_keeps_theme_colours_or_says_that_it_cannot(agent, opened, folder, backend):
    workbook, accent = openpyxl.load_workbook(path := agent.create(folder / "a.xlsx")), Color(theme=5, tint=0.4)
    cell = workbook["Sheet1"]["B2"]
    cell.font, cell.fill, cell.border = (
        Font(color=accent),
        PatternFill("solid", accent),
        Border(top=Side("thin", accent)),
    )
    workbook.save(path)
    book = opened(COM if backend == "com" else WINDOWS, path=path) if backend != "file" else None
    red = {"font_color": "#FF0000", "fill_color": "#FF0000", "borders": [{"edges": ["top"], "color": "#FF0000"}]}
    reply = agent.edit(path, {"op": "format_range", "range": "B2:C2", **red})
    agent.edit(path, put("F9", "later work"))
    undone = agent.undo(edit=reply.edit)
    if backend == "addin":
        assert "theme" in facts(reply, "warnings", "not_exactly_reversible")["message"]
        assert "not_restored" in undone.kinds("warnings")
    else:
        cell = (sheet_of(book) if book else openpyxl.load_workbook(path)["Sheet1"])["B2"]
        assert [cell.font.color, cell.fill.fgColor, cell.border.top.color] == [accent] * 3
        assert reply.kinds("warnings") == undone.kinds("warnings") == []


@on(WINDOWS, COM)
def test_a_write_into_a_merge_is_refused_before_anything_is_written(agent, opened, profile, monkeypatch):
    book, entered = opened(profile, put("A1", "Title"), {"op": "merge_cells", "range": "A1:C2"}), []
    enter = Range._enter
    monkeypatch.setattr(Range, "_enter", lambda self, grid: entered.append(grid) or enter(self, grid))
    reply = agent.refused(book.path, put("B2", 1))
    assert quoted(reply) == {"merge": "Sheet1!A1:C2", "use": "Sheet1!A1"} and entered == []
    agent.edit(book.path, {"op": "unmerge_cells", "range": "A1"}, put("B2", 1))
    assert cells(book) == {"A1": "Title", "B2": 1}


def test_an_edit_is_not_called_a_failure_because_the_user_then_starts_typing(agent, opened):
    book = opened(WINDOWS)

    async def start_typing():
        book.application.refusal = OfficeRefusal("InvalidOperationInCellEditMode")

    book.application.after_write = start_typing
    reply = agent.refused(book.path, put("A1", 1), request_id="r")
    assert "Office took the edit" in reply.message and "typing" in reply.message
    book.application.refusal = None
    assert agent.edit(book.path, put("A1", 1), request_id="r").edit == reply.edit
    assert book.application.writing_batches == 1


def test_a_deletion_of_the_last_rows_that_excel_ignores_is_no_success(agent, opened, monkeypatch):
    """office-js#994."""
    book = opened(COM, *SALES)
    start = cells(book)
    monkeypatch.setattr(Range, "delete", lambda self, direction: None)
    reply = agent.refused(book.path, {"op": "delete_rows", "sheet": "Sheet1", "at": 4})
    assert reply.code == "CHECK_FAILED" and cells(book) == start


def test_a_refresh_that_may_overwrite_a_cell_needs_consent_and_keeps_a_copy(agent, opened):
    pivot = {"op": "add_pivot_table", "source": "Sales", "at": "F1", "rows": ["Item"], "values": [{"field": "Units"}]}
    book, refresh = opened(COM, *SALES, pivot, put("G6", "Checked by Ann")), {"op": "refresh_pivot_tables"}
    assert {"pivot_may_overwrite", "not_reversible"} <= {*agent.preview(book.path, refresh).kinds("warnings")}
    assert "force" in agent.refused(book.path, refresh).fix
    agent.edit(book.path, refresh | {"force": True})
    (saved,) = agent.undo(book.path, force=True).data["changes"]
    assert cells(Path(saved["path"]))["G6"] == "Checked by Ann"
    # Once the copy shows that it would, no consent is enough.
    agent.edit(book.path, {"op": "append_table_rows", "table": "Sales", "rows": [["d", 4]]})
    assert "G6" in agent.refused(book.path, refresh | {"force": True}).message
    assert cells(book)["G6"] == "Checked by Ann"


def test_rules_and_pivot_tables_that_office_js_cannot_read_bar_nothing_else(agent, opened, monkeypatch):
    def above(number):
        return {"op": "add_conditional_format", "range": "B2:B4", "kind": "cell_value", "values": [number]}

    def thresholds():
        return sorted(rule.formula[0] for each in sheet_of(book).conditional_formatting for rule in each.rules)

    pivot = {"op": "add_pivot_table", "source": "Sales", "at": "F1", "rows": ["Item"], "values": [{"field": "Units"}]}
    book = opened(WINDOWS, *SALES, pivot, above(1), above(2))
    sheet = book.document.worksheets.get_item("Sheet1")
    formats_of(sheet)[0].rule.from_dialog = True
    assert agent.edit(book.path, above(3)).kinds("warnings") == [] and thresholds() == ["1", "2", "3"]
    with monkeypatch.context() as ignoring:
        ignoring.setattr(type(formats_of(sheet)[0]), "delete", lambda rule: None)
        assert agent.call("office_undo", document=str(book.path)).code == "CHECK_FAILED"
    agent.undo(book.path)
    assert thresholds() == ["1", "2"]
    sheet.pivot_tables.items[0].stored.cache.cacheSource = CacheSource("external", connectionId=1)
    assert [each["source"] for each in agent.read(book.path, "pivots")["pivots"]] == [None]
