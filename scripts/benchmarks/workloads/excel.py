"""An item is a block of three rows with a heading and a formula, on one sheet. Operations on sheets add as many."""

from pathlib import Path

import openpyxl

from workloads import PICTURE, TEXT_FILE, Each, Json, Once, Workloads


def build(path: Path, items: int) -> list[Json]:
    book = openpyxl.Workbook()
    sheet = book.worksheets[0]
    sheet.title = "S"
    for item in range(items):
        sheet.append(["k", "n", "m", "day", "text"])
        sheet.append(["a b", 1, f"=B{_row(item) + 1}+1", "3/4/2026", " 12"])
        sheet.append(["c d", 2, 3, None, "13"])
        sheet.append([])
        sheet.append([])
    book.save(path)
    return [{"op": "recalculate"}]


def _row(item: int) -> int:
    return 5 * item + 1


def _area(item: int, first: str = "A", last: str = "E") -> str:
    return f"S!{first}{_row(item)}:{last}{_row(item) + 2}"


def _cell(item: int, column: str = "A") -> str:
    return f"S!{column}{_row(item) + 1}"


def _block(**arguments: object) -> Each:
    return Each(lambda i: {"range": _area(i), **arguments})


def _on_cell(after: str | None = None, **arguments: object) -> Each:
    return Each(lambda i: {"cell": _cell(i), **arguments}, after)


def _on_sheet(after: str = "add_sheet", **arguments: object) -> Each:
    return Each(lambda i: {"sheet": f"T{i}", **arguments}, after)


def _on_table(after: str = "create_table", **arguments: object) -> Each:
    return Each(lambda i: {"table": f"Table_{i}", **arguments}, after)


def _line(after: str | None = None, step: int = 2, **arguments: object) -> Each:
    return Each(lambda i: {"sheet": "S", "at": step * i + 6, **arguments}, after)


def _amounts(item: int) -> Json:
    return {"range": _area(item), "amount": "n"}


_SECOND_ROW = [{"column": "n", "value": 2}]
_FILTER = [{"column": "n", "operator": "at_least", "values": [2]}]
_RULE = {"kind": "cell_value", "operator": "less_than", "values": [2], "format": {"bold": True}}

WORKLOADS = Workloads(
    "xlsx",
    build,
    {
        "set_values": Each(lambda i: {"range": _cell(i, "G"), "values": [[i]]}),
        "set_formulas": Each(lambda i: {"range": _cell(i, "G"), "formulas": [[f"={_cell(i, 'B')}*2"]]}),
        "clear_range": _block(force=True),
        "copy_range": Each(lambda i: {"source": _area(i), "destination": f"S!H{_row(i)}"}),
        "move_range": Each(lambda i: {"range": _area(i), "to": f"S!H{_row(i)}"}),
        "fill_range": Each(lambda i: {"source": _area(i, "E"), "range": _area(i, "E", "G")}),
        "replace_text": _block(find="a b", replace="e f"),
        "sort": _block(by=[{"column": "n", "descending": True}]),
        "merge_cells": Each(lambda i: {"range": _area(i, "G", "H")}),
        "unmerge_cells": Each(lambda i: {"range": _area(i, "G", "H")}, "merge_cells"),
        "define_name": Each(lambda i: {"name": f"Name_{i}", "refers_to": _cell(i)}),
        "delete_name": Each(lambda i: {"name": f"Name_{i}"}, "define_name"),
        "set_note": _on_cell(text="From the plan."),
        "delete_note": _on_cell("set_note"),
        "set_hyperlink": _on_cell(url="https://example.com/plan"),
        "remove_hyperlinks": Each(lambda i: {"range": _cell(i)}, "set_hyperlink"),
        "add_comment": _on_cell(text="Why?"),
        "reply_to_comment": _on_cell("add_comment", text="Because."),
        "resolve_comment": _on_cell("add_comment"),
        "delete_comment": _on_cell("add_comment"),
        "add_sheet": Each(lambda i: {"name": f"T{i}"}),
        "set_tab_color": _on_sheet(color="#112233"),
        "set_page": _on_sheet(orientation="landscape", pages_wide=1, print_area="A1:E9", footer="{page}"),
        "set_sheet_view": _on_sheet(gridlines=False, zoom=85, active_cell="B2"),
        "add_sparklines": Each(lambda i: {"range": _cell(i, "G"), "data": f"B{_row(i) + 1}:C{_row(i) + 1}"}),
        "delete_sparklines": Each(lambda i: {"range": _cell(i, "G")}, "add_sparklines"),
        "group_rows": _line(step=5, count=2, collapsed=True),
        "ungroup_rows": _line("group_rows", step=5, count=2),
        "group_columns": _line(collapsed=True),
        "ungroup_columns": _line("group_columns"),
        "show_outline_level": _on_sheet(rows=1),
        "define_style": Each(lambda i: {"name": f"Style {i}", "fill_color": f"#{i:06X}"}),
        "delete_style": Each(lambda i: {"name": f"Style {i}"}, "define_style"),
        "set_rich_text": _on_cell(runs=[{"text": "a ", "bold": True}, {"text": "b"}]),
        "format_text": _block(find="a b", bold=True),
        "add_text_box": Each(lambda i: {"at": _cell(i, "G"), "text": "Note", "name": f"Box {i}"}),
        "add_shape": Each(lambda i: {"at": _cell(i, "G"), "text": "Next"}),
        "format_shape": Each(lambda i: {"shape": f"Box {i}", "bold": True}, "add_text_box"),
        "delete_shape": Each(lambda i: {"shape": f"Box {i}"}, "add_text_box"),
        "protect_workbook": Once(lambda n: {}),
        "unprotect_workbook": Once(lambda n: {}, "protect_workbook"),
        "freeze_panes": _on_sheet(rows=1),
        "protect_sheet": _on_sheet(),
        "unprotect_sheet": _on_sheet("protect_sheet"),
        "hide_sheet": _on_sheet(),
        "show_sheet": _on_sheet("hide_sheet"),
        "move_sheet": _on_sheet(position=1),
        "rename_sheet": Each(lambda i: {"sheet": f"T{i}", "name": f"U{i}"}, "add_sheet"),
        "copy_sheet": Each(lambda i: {"sheet": f"T{i}", "name": f"U{i}"}, "add_sheet"),
        "delete_sheet": _on_sheet(force=True),
        "import_csv": _on_sheet(path=TEXT_FILE),
        "register_template": Each(lambda i: {"sheet": f"T{i}", "name": f"Form {i}", "inputs": ["B2"]}, "import_csv"),
        "add_sheet_from_template": Each(lambda i: {"template": f"Form {i}", "name": f"U{i}"}, "register_template"),
        "repair_from_template": Each(lambda i: {"sheet": f"U{i}", "template": f"Form {i}"}, "add_sheet_from_template"),
        "clear_template_inputs": Each(lambda i: {"sheet": f"T{i}", "template": f"Form {i}"}, "register_template"),
        "unregister_template": Each(lambda i: {"template": f"Form {i}"}, "register_template"),
        "format_range": Each(lambda i: {"range": _area(i), "fill_color": f"#{i:06d}"}),
        "copy_formats": Each(lambda i: {"source": _area(i), "destination": f"S!H{_row(i)}"}, "format_range"),
        "improve_readability": _block(),
        "add_grouped_header": Each(
            lambda i: {"range": f"T{i}!A1:B3", "groups": [{"label": "Facts", "columns": "A:B"}]}, "import_csv"
        ),
        "autofit": _block(),
        "set_row_height": Each(lambda i: {"range": f"S!{_row(i)}:{_row(i)}", "height": 30}),
        "set_column_width": Each(lambda i: {"range": f"S!{openpyxl.utils.get_column_letter(2 * i + 1)}1", "width": 40}),
        "hide_rows": _line(),
        "show_rows": _line("hide_rows"),
        "hide_columns": _line(),
        "show_columns": _line("hide_columns"),
        "insert_rows": _line(),
        "delete_rows": Each(lambda i: {"sheet": "S", "at": _row(i) + 3 - i}),
        "insert_columns": _line(),
        "delete_columns": _line(step=1),
        "add_conditional_format": _block(**_RULE),
        "clear_conditional_formats": Each(lambda i: {"range": _area(i)}, "add_conditional_format"),
        "set_validation": Each(lambda i: {"range": _area(i), "kind": "list", "values": ["a", f"b{i}"]}),
        "clear_validation": Each(lambda i: {"range": _area(i)}, "set_validation"),
        "create_table": Each(lambda i: {"range": _area(i), "name": f"Table_{i}"}),
        "update_table": _on_table(style="TableStyleLight1"),
        "append_table_rows": _on_table(rows=[{"k": "e f", "n": 3}]),
        "update_table_rows": _on_table(key=["k"], rows=[{"k": "c d", "n": 3}]),
        "convert_table_to_range": _on_table(),
        "set_filter": Each(lambda i: {"range": f"Table_{i}", "filters": _FILTER}, "create_table"),
        "clear_filter": _on_table("set_filter"),
        "add_chart": Each(lambda i: {"kind": "column", "data": _area(i, last="C"), "name": f"Chart {i}"}),
        "update_chart": Each(lambda i: {"chart": f"Chart {i}", "title": "Sales"}, "add_chart"),
        "delete_chart": Each(lambda i: {"chart": f"Chart {i}"}, "add_chart"),
        "add_image": Each(lambda i: {"path": PICTURE, "at": _cell(i), "name": f"Logo {i}", "alt_text": "A square"}),
        "delete_image": Each(lambda i: {"image": f"Logo {i}"}, "add_image"),
        "add_pivot_table": Each(
            lambda i: {
                "source": _area(i),
                "at": f"S!H{_row(i)}",
                "name": f"Pivot{i}",
                "rows": ["k"],
                "values": [{"field": "n"}],
            }
        ),
        "refresh_pivot_tables": Each(lambda i: {"name": f"Pivot{i}"}, "add_pivot_table"),
        "update_pivot_table": Each(lambda i: {"name": f"Pivot{i}", "layout": "compact"}, "add_pivot_table"),
        "add_slicer": Each(
            lambda i: {"pivot_tables": [f"Pivot{i}"], "field": "k", "name": f"K{i}", "at": _cell(i, "L")},
            "add_pivot_table",
        ),
        "update_slicer": Each(lambda i: {"name": f"K{i}", "selected": ["a b"]}, "add_slicer"),
        "delete_slicer": Each(lambda i: {"name": f"K{i}"}, "add_slicer"),
        "add_data_table": Each(
            lambda i: {"range": f"S!B{_row(i) + 3}:C{_row(i) + 4}", "column_input": _cell(i, "B")},
            preparation=lambda n: {
                "op": "set_formulas",
                "range": "S!B1",
                "formulas": [
                    row
                    for top in map(_row, range(n))
                    for row in (["n", "m"], [1, f"=B{top + 1}+1"], [2, 3], [None, f"=C{top + 1}"], [5, None])
                ],
            },
        ),
        "delete_pivot_table": Each(lambda i: {"name": f"Pivot{i}"}, "add_pivot_table"),
        "trim_text": _block(),
        "change_case": _block(columns=["k"], case="upper"),
        "affix_text": _block(columns=["k"], prefix="INV-"),
        "map_values": _block(columns=["k"], mapping={"a b": "North"}),
        "fill_blanks": _block(columns=["day"], source="above"),
        "parse_dates": _block(columns=["day"], order="dmy"),
        "parse_numbers": _block(columns=["text"]),
        "normalize_headers": _block(case="title"),
        "reorder_columns": _block(order=["text", "day"]),
        "remove_duplicates": _block(columns=["k"]),
        "move_exceptions": Each(lambda i: {"range": _area(i), "rules": [{"column": "n", "max": 1}], "to": f"Odd {i}"}),
        "derive_column": _block(source="k", into="first", pattern=r"\w"),
        "join_columns": _block(columns=["k", "text"], into="both"),
        "split_column": _block(column="k", delimiter=" ", into=["first", "second"]),
        "write_summary": Each(
            lambda i: {
                "range": _area(i),
                "group_by": ["k"],
                "aggregates": [{"function": "sum", "column": "n"}],
                "to": f"Sum {i}",
            }
        ),
        "replace_pattern": _block(columns=["k"], pattern=r"\s", replace="-"),
        "update_rows_where": _block(where=_SECOND_ROW, values={"k": "e f"}),
        "delete_rows_where": _block(where=_SECOND_ROW),
        "lookup_columns": Each(
            lambda i: {"range": _area(i), "source": {"range": _area(0)}, "keys": ["k"], "columns": ["day"]}
        ),
        "unpivot": Each(lambda i: {"range": _area(i, last="C"), "keep": ["k"], "to": f"Long {i}"}),
        "write_reconciliation": Each(
            lambda i: {"left": _amounts(i), "right": _amounts(0), "passes": [{"keys": ["k"]}], "to": f"Check {i}"}
        ),
        "write_sql": Each(lambda i: {"query": f"SELECT k FROM Table_{i}", "to": f"Query {i}"}, "create_table"),
        "seek_goal": Each(lambda i: {"output": _cell(i, "C"), "target": 9, "input": _cell(i, "B")}),
        "write_sensitivity": Each(
            lambda i: {
                "output": _cell(i, "C"),
                "rows": {"input": _cell(i, "B"), "values": [2, 3]},
                "to": f"S!H{_row(i)}",
            }
        ),
        "import_result": Each(lambda i: {"path": f"/outputs/{TEXT_FILE}", "range": f"S!H{_row(i)}"}),
        "restore_cells": Each(lambda i: {"backup": "$edit", "range": _area(i, "G", "G")}, "set_values"),
        "set_calculation": Each(lambda i: {"max_iterations": 100 + i}),
        "recalculate": Once(lambda n: {}),
        "set_theme": Once(lambda n: {"colors": {"accent1": "#0B5C4D"}, "fonts": {"body": "Arial"}}),
        "clean_document": Once(lambda n: {}, "set_note"),
        "save": Once(lambda n: {}),
    },
    needing_office=frozenset({"refresh_connections"}),
)
